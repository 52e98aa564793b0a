"""Checking a bundle, with no store. Nothing in it is trusted until it leads to a head."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from portal_extract.audit.bundle import format as bundle
from portal_extract.audit.bundle.format import Proof
from portal_extract.audit.bundle.page import printable_page
from portal_extract.errors import UsageError
from portal_extract.extraction.extract import sha256
from portal_extract.model import MEGABYTE, Limits
from portal_extract.store import chain, merkle


class BundleVerdict(Struct):
    faults: list[str] = []
    url: str | None = None  # these are set only if there is no fault
    run: int | None = None
    published_at: str | None = None
    sha256: str | None = None
    text_sha256: str | None = None
    head: str | None = None  # the latest that the bundle leads to
    anchored: bool = False  # it leads to the head that was given
    later_entries: list[int] = []  # the log entries that came after that head, so that it does not prove them

    @property
    def ok(self) -> bool:
        return not self.faults


def verify_bundle(path: str | os.PathLike[str], head: str | None = None) -> BundleVerdict:
    """`head` is one that a run printed, and that did not come with the bundle."""
    head = None if head is None else chain.checked_head(head)
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > (limit := Limits().unzipped_mb) * MEGABYTE:
                return BundleVerdict([f"it unpacks to more than {limit:,} MB, which no bundle does"])
            files = {member.filename: archive.read(member) for member in members}
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        return BundleVerdict([f"it is no whole ZIP file: {error}"])
    if len(files) < len(members):  # another program might show the one that was not checked
        return BundleVerdict(["two of its files have the same name"])
    return check_files(files, head)


def check_files(files: dict[str, bytes], head: str | None) -> BundleVerdict:
    try:
        proof = msgspec.json.decode(files[bundle.PROOF], type=Proof)
        records = [json.loads(proved.record) for proved in proof.records]
        # Each step reads what the one before it has vouched for, so the first that fails ends the check.
        for step in (_record_faults, _row_faults, _file_faults, _page_faults):
            if faults := list(step(proof, records, files)):
                return BundleVerdict(faults)
    except KeyError as error:
        return BundleVerdict([f"it lacks {error.args[0]}"])
    except (msgspec.DecodeError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        return BundleVerdict([f"it is no bundle that this release reads: {error}"])
    heads = bundle.heads_of(proof)
    anchor = next((place for place, each in enumerate(heads) if head and each.startswith(head)), -1)
    if head and anchor < proof.records[0].seal:
        cause = (
            "that head is from another store, from before this version or the store's upgrade from format 1, "
            "or from after the bundle was made"
        )
        return BundleVerdict([f"it does not lead to the head {head}: it is forged, or {cause}"])
    version = records[0]
    hashes = sha256(files[proof.original]), sha256(files[bundle.TEXT])
    verdict = BundleVerdict([], version["url"], version["run"], version["published_at"], *hashes, heads[-1], bool(head))
    if head:
        verdict.later_entries = [
            r["seq"] for r, proved in zip(records, proof.records, strict=True) if proved.seal > anchor
        ]
    return verdict


def _record_faults(proof: Proof, records: list[dict[str, Any]], files: dict[str, bytes]) -> Iterator[str]:
    version = records[0]
    if version["record"] != "publication" or version["change"] == "removed":
        yield "its first record is no published version"
    for number, (proved, record) in enumerate(zip(proof.records, records, strict=True), 1):
        leaf = merkle.leaf(bytes.fromhex(proved.salt), proved.record)
        root = merkle.root_from(leaf, [(side, bytes.fromhex(sibling)) for side, sibling in proved.path])
        if root.hex() != proof.seals[proved.seal].root:
            yield f"record {number} of {bundle.PROOF} was altered"
        elif number > 1 and (record["record"], record["url"]) != ("entry", version["url"]):
            yield f"record {number} of {bundle.PROOF} is no log entry of this document"


def _row_faults(proof: Proof, records: list[dict[str, Any]], files: dict[str, bytes]) -> Iterator[str]:
    for folder, place in proof.folders.items():
        rows = {folder + bundle.SNAPSHOT: "snapshot", folder + bundle.EXTRACTION: "extraction"}
        yield from _altered(files, {name: records[place][field] for name, field in rows.items()})


def _file_faults(proof: Proof, records: list[dict[str, Any]], files: dict[str, bytes]) -> Iterator[str]:
    published = bundle.extraction_in(files)
    wanted = {bundle.TEXT: published["text_sha256"], bundle.CONTENT: published["content"]}
    checked = {bundle.PROOF, bundle.PAGE}
    for folder in proof.folders:
        snapshot, extraction = bundle.snapshot_in(files, folder), bundle.extraction_in(files, folder)
        if extraction["text_sha256"] != published["text_sha256"]:
            yield f"the bytes in {folder} gave another text"
        wanted[folder + proof.original] = snapshot["sha256"]
        if extraction["removed"] and folder + bundle.REMOVED in files:  # the page says so if it is left out
            wanted[folder + bundle.REMOVED] = extraction["removed"]
        wanted |= {snapshot["sheet_names"][url]: digest for url, digest in snapshot["sheets"].items()}
        checked |= {folder + bundle.SNAPSHOT, folder + bundle.EXTRACTION}
    yield from _altered(files, wanted)
    for name in sorted(files.keys() - wanted.keys() - checked):
        yield f"{name} was added, and nothing proves it"


def _page_faults(proof: Proof, records: list[dict[str, Any]], files: dict[str, bytes]) -> Iterator[str]:
    known = {element.get("section") for element in json.loads(files[bundle.CONTENT])["elements"]}
    if not known.issuperset(proof.sections):
        yield "it cites a section that the text does not have"
    elif files[bundle.PAGE] != printable_page(proof, files):
        yield f"{bundle.PAGE} was altered"


def _altered(files: dict[str, bytes], wanted: dict[str, str]) -> Iterator[str]:
    return (f"{name} was altered" for name, digest in wanted.items() if sha256(files[name]) != digest)
