"""Destroying the bytes and texts of erased URLs, so that no file of the store holds them."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from portal_extract.errors import StoreError
from portal_extract.reasons import Reason
from portal_extract.store import chain, search_index
from portal_extract.store.database import Database, columns
from portal_extract.store.records import Extracted
from portal_extract.store.retention import ErasedEvidence, Erasure
from portal_extract.store.writer import Writer, to_row

_SHA256 = re.compile(r"[0-9a-f]{64}")


def blank_row(record: Extracted) -> list[object]:
    """What stays of an erased extraction: its hashes, and how it was made. With no key it is never reused."""
    blank = Extracted("", record.extractor, record.options, Reason.ERASED, "it was erased", record.selector)
    row = dict(zip(Extracted.__struct_fields__, to_row(blank), strict=True))
    return list((row | {"text_sha256": record.text_sha256, "identity": record.identity}).values())


def destroy(store: Writer, erased: dict[str, Erasure], evidence: ErasedEvidence, referrers: Collection[str]) -> None:
    """Call it inside the transaction that logs the erasure, and `scrub` after it. `referrers` are blobs that go too."""
    store.connection.execute("PRAGMA secure_delete = ON")
    for extraction in evidence.extractions:
        store.rewrite_extraction(extraction, blank_row(store.extraction(extraction)))
    # Publishing may cut a page's teasers anew and then keep the earlier cut. No URL cites such a text, so all go.
    cited = "SELECT extraction FROM log WHERE extraction NOT NULL UNION SELECT extraction FROM publications"
    store.connection.execute(f"DELETE FROM extractions WHERE id NOT IN ({cited})")
    for erasure in erased.values():
        _hash_messages(store, erasure)
    needed = set(_needed_blobs(store, erased, evidence.snapshots)).difference(referrers)
    stored = [sha256 for (sha256,) in store.connection.execute("SELECT sha256 FROM blobs")]
    store.delete_blobs(sha256 for sha256 in stored if sha256 not in needed)
    search_index.refill(store)


def _hash_messages(store: Writer, erasure: Erasure) -> None:
    """A message may quote the document. The hash of an entry of format 1 covers its message, which must stay."""
    sql = """SELECT seq, message FROM log WHERE url_key = ? AND url = ? AND seq > ? AND seq < ?
        AND message NOT NULL AND event NOT IN ('erase', 'lift')"""
    bounds = (chain.url_key(erasure.url), erasure.url, store.last_seq_of_format_1(), erasure.seq)
    for seq, message in store.connection.execute(sql, bounds).fetchall():
        store.connection.execute("UPDATE log SET message = ? WHERE seq = ?", (chain.erased_message(message), seq))


def _needed_blobs(store: Database, erased: dict[str, Erasure], erased_snapshots: Collection[int]) -> Iterator[str]:
    """Every hash that a row which stays holds. The others are erased ones, and the links of earlier fetches."""
    execute = store.connection.execute
    for snapshot, sha256, sheets in execute("SELECT id, sha256, sheets FROM snapshots"):
        if snapshot in erased_snapshots:  # its pictures go with it
            yield from (sheet.sha256 for sheet in store.snapshot(snapshot).sheets.values() if not sheet.is_picture)
        else:
            yield from (sha256, *_SHA256.findall(sheets))
    for row in execute(f"SELECT {columns(Extracted)} FROM extractions WHERE reason IS NOT 'erased'"):
        record = dict(zip(Extracted.__struct_fields__, row, strict=True))
        del record["text_sha256"]  # that of a plain text file is the hash of its bytes too
        yield from _SHA256.findall(repr(record))
    for url, run, referrers in execute("SELECT url, run, referrers FROM publications WHERE referrers NOT NULL"):
        if url not in erased or run > erased[url].run:
            yield referrers
    for (state,) in execute("SELECT state FROM pages"):
        yield from _SHA256.findall(state)


def keep_sentences(store: Writer, url: str, texts: Iterable[dict[int, int]]) -> None:
    """For each version, the hashes by which a near copy is known."""
    rows = [(url, json.dumps(sorted(text.items()))) for text in texts if text]
    store.connection.executemany("INSERT OR IGNORE INTO erased_sentences VALUES (?, ?)", rows)


def forget_sentences(store: Writer, url: str) -> None:
    store.connection.execute("DELETE FROM erased_sentences WHERE url = ?", (url,))


def referrers_named_by(store: Database, urls: Collection[str]) -> list[str]:
    """The blobs of Referrers whose link text one of these pages may have given."""
    sql = "SELECT DISTINCT referrers FROM publications JOIN blobs ON sha256 = referrers"
    stored = {blob: store.referrers_in(blob) for (blob,) in store.connection.execute(sql)}
    return sorted(blob for blob, each in stored.items() if each.link_text and not {*each.linked_from}.isdisjoint(urls))


def scrub(store: Writer) -> None:
    """Rewrite the file without its free pages, and empty the write-ahead log. Both may hold old copies."""
    with store.errors():
        store.connection.execute("VACUUM")
        is_busy = store.value("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_busy:
        raise StoreError(
            f"the text is erased, but a program that is reading {store.path} keeps old copies of it in the files; "
            "stop that program, and run the same erase again"
        )
