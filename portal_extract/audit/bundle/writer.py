"""Making the bundle of one version."""

import io
import zipfile
from collections import defaultdict
from mimetypes import guess_extension
from typing import NamedTuple

import msgspec
from msgspec import Struct

from portal_extract.audit import history
from portal_extract.audit.bundle import format as bundle
from portal_extract.audit.bundle.format import Proof, ProvedRecord, RunSeal
from portal_extract.audit.bundle.page import printable_page
from portal_extract.audit.bundle.verifier import check_files
from portal_extract.errors import StoreError, UsageError
from portal_extract.model import Element
from portal_extract.readers import formats
from portal_extract.store import chain, merkle, seals
from portal_extract.store.queries import Queries
from portal_extract.store.records import Extracted, Snapshot
from portal_extract.store.views import LogEntry, Version
from portal_extract.text.normalize import normalize
from portal_extract.text.sections import SEPARATOR

_LISTED_SECTIONS = 8


class _Record(NamedTuple):
    kind: str  # "entry" or "publication"
    number: int
    run: int


class Bundle(Struct):
    data: bytes  # the ZIP file
    url: str
    run: int  # the one that published the version
    access_level: str
    head: str  # the latest that it verifies against
    quotes_restricted: bool  # the original bytes hold a teaser of a document with a narrower label


def make_bundle(store: Queries, given: str, run: int | None, at: str | None, section: str | None) -> Bundle:
    with store.reading():
        shown = history.show(store, given, run, at)
        version, document = shown.version, shown.document
        if version is None or document is None:
            raise UsageError(f"{given} had no delivered text then, or it was erased; `portal-extract show` says which")
        original = bundle.ORIGINAL + _suffix(store.snapshot(version.snapshot).media_type)
        last_seq = shown.latest.seq if shown.latest else None
        later = _later_bytes(store, version, last_seq)
        files = {bundle.TEXT: document.text.encode()}
        files[bundle.CONTENT] = store.blob(store.extraction(version.extraction).content or "")
        sources: dict[str, Version | LogEntry] = {"": version, bundle.LATEST: later} if later else {"": version}
        extractions = [store.extraction(source.extraction or 0) for source in sources.values()]
        quotes_restricted = any(each.kind == "teaser" for row in extractions for each in store.removals(row))
        for folder, source in sources.items():
            files |= _evidence_files(store, source, folder, original)
            if quotes_restricted:
                files.pop(folder + bundle.REMOVED, None)  # it says which documents those are
        wanted = [_Record("publication", version.id, version.run), *_entries(store, version, later, last_seq)]
        records, previous_head, run_seals = _prove(store, wanted)
        sections = _sections(document.elements, section) if section else []
        place = wanted.index(_Record("entry", later.seq, later.run)) if later else 0
        proof = Proof(2, original, sections, records, previous_head, run_seals, place)
        files = {bundle.PAGE: printable_page(proof, files), bundle.PROOF: _indented(proof)} | files
        latest = store.last_finished_run()
        if faults := check_files(files, latest.head if latest else None).faults:
            raise StoreError(f"the store does not prove this version: {faults[0]}; run `portal-extract verify`")
    head = bundle.heads_of(proof)[-1]
    return Bundle(_zipped(files), version.url, version.run, version.access_level, head, quotes_restricted)


def _suffix(media_type: str) -> str:
    """A page is saved as text, so that a double click runs none of its scripts."""
    return ".html.txt" if media_type == formats.HTML else guess_extension(media_type) or ".bin"


def _later_bytes(store: Queries, version: Version, last_seq: int | None) -> LogEntry | None:
    """The last fetch by then that gave the version's text, if from other bytes. Hidden text may have been added."""
    fetch = next(history.fetches_of_text(store, version, last_seq), None)
    if not (fetch and fetch.snapshot):
        return None
    # A renewed link or a new date in a header makes a new snapshot of the same bytes.
    first, later = store.snapshot(version.snapshot), store.snapshot(fetch.snapshot)
    return fetch if (first.sha256, first.sheets) != (later.sha256, later.sheets) else None


def _evidence_files(store: Queries, source: Version | LogEntry, folder: str, original: str) -> dict[str, bytes]:
    assert source.snapshot and source.extraction
    snapshot, extracted = store.snapshot(source.snapshot), store.extraction(source.extraction)
    blobs = {folder + original: snapshot.sha256, folder + bundle.REMOVED: extracted.removed}
    blobs |= {bundle.sheet_name(sheet.sha256, sheet.content_type): sheet.sha256 for sheet in snapshot.sheets.values()}
    return {name: store.blob(digest) for name, digest in blobs.items() if digest} | {
        folder + bundle.SNAPSHOT: chain.as_hashed(store.stored_row(Snapshot, "snapshots", source.snapshot)),
        folder + bundle.EXTRACTION: chain.as_hashed(store.stored_row(Extracted, "extractions", source.extraction)),
    }


def _entries(store: Queries, version: Version, later: LogEntry | None, latest: int | None) -> list[_Record]:
    """The fetch that brought the bytes, what was decided about them, and the last word on the URL by the time asked."""
    log = history.own_entries(store, version, latest)
    own = [entry for entry in log if entry.snapshot == version.snapshot]
    fetches = [entry for entry in own if entry.fetched_at == version.fetched_at][:1] or own[:1]
    answers = [entry for entry in log if entry.http_status or entry.status != "skipped"]
    chosen = [*fetches, *(entry for entry in own if entry.run == version.run or entry.event == "accept"), *answers[-1:]]
    chosen += [later] if later else []
    return sorted({_Record("entry", entry.seq, entry.run) for entry in chosen if store.head_of(entry.run)})


def _prove(store: Queries, wanted: list[_Record]) -> tuple[list[ProvedRecord], str, list[RunSeal]]:
    found = seals.seals_from(store.connection, min(record.run for record in wanted))
    if not found:
        raise UsageError(
            "this store is of format 1, whose heads cannot prove one entry; run `portal-extract crawl` once"
        )
    by_seal = defaultdict(set)
    for kind, number, run in wanted:
        by_seal[max(run - found[0].run, 0)].add((kind, number))  # the first seal also covers the runs of format 1
    proved = {}
    for index, names in by_seal.items():
        secret, leaves, chosen = found[index].secret, [], {}
        for place, record in enumerate(seals.records(store.connection, found[index].run)):
            leaves.append(seals.leaf(secret, place, record))
            if (name := (record["record"], record.get("seq") or record["id"])) in names:
                chosen[place] = name, chain.encode(record)
        for (place, (name, text)), path in zip(chosen.items(), merkle.paths(leaves, list(chosen)), strict=True):
            steps = [(side, sibling.hex()) for side, sibling in path]
            proved[name] = ProvedRecord(text, seals.salt(secret, place).hex(), steps, index)
    if len(proved) < len(wanted):
        raise StoreError("a record of this version belongs to no sealed run; run `portal-extract verify`")
    previous_head = seals.head_before(store.connection, found[0].run).hex()
    run_seals = [RunSeal(seal.summary.hex(), seal.root.hex()) for seal in found]
    return [proved[kind, number] for kind, number, _ in wanted], previous_head, run_seals


def _sections(elements: list[Element], name: str) -> list[str]:
    """The heading path that a name means, with the paths under it. "Article 1" does not mean Article 12."""
    paths = [path for path in dict.fromkeys(element.section for element in elements) if path]
    parts = [path.split(SEPARATOR) for path in paths]
    headings = dict.fromkeys(SEPARATOR.join(each[:end]) for each in parts for end in range(1, len(each) + 1))
    sought = _words(name)
    matches = (
        [path for path in headings if _words(path) == sought]
        or [path for path in headings if _words(path.rpartition(SEPARATOR)[2]) == sought]
        or [path for path in headings if sought in _words(path.rpartition(SEPARATOR)[2])]
    )
    if len(matches) != 1:
        listed = "; ".join(list(matches or headings)[:_LISTED_SECTIONS]) or "none"
        problem = f"{len(matches)} sections are" if matches else "no section is"
        raise UsageError(f"{problem} named {name!r}; give one whole, such as: {listed}")
    return [path for path in paths if path == matches[0] or path.startswith(matches[0] + SEPARATOR)]


def _words(text: str) -> str:
    return f" {' '.join(''.join(c if c.isalnum() else ' ' for c in normalize(text)).split())} "


def _indented(proof: Proof) -> bytes:
    return msgspec.json.format(msgspec.json.encode(proof), indent=1)


def _zipped(files: dict[str, bytes]) -> bytes:
    """With no time of making, so that the same proof is always the same file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
