"""The files of a bundle. docs/formats.md describes them. Every later release must still verify versions 1 and 2."""

import json
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from portal_extract.readers import formats
from portal_extract.store import chain

PROOF = "proof.json"
PAGE = "index.html"
TEXT = "text.txt"
CONTENT = "content.json"
REMOVED = "removed.json"
SNAPSHOT = "records/snapshot.json"
EXTRACTION = "records/extraction.json"
ORIGINAL = "original"  # with the suffix of its type
LATEST = "latest/"  # the folder of later bytes that gave the same text, with their own records and dropped text
Hash = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
# The columns that a store's digests cover, in order. A later store format may add more after these.
_SNAPSHOT_COLUMNS = ("url", "sha256", "media_type", "content_type", "last_modified", "sheets")
_EXTRACTION_COLUMNS = (
    *("key", "extractor", "options", "reason", "message", "selector", "title"),
    *("text_sha256", "identity", "fingerprint", "content", "removed"),
)


class ProvedRecord(Struct, forbid_unknown_fields=True):
    """A log entry or a publication, and its way to the root of a run."""

    record: str  # JSON, exactly as it was hashed
    salt: Hash
    path: list[tuple[Literal["left", "right"], Hash]]
    seal: Annotated[int, Meta(ge=0)]  # its place in `seals`


class RunSeal(Struct, forbid_unknown_fields=True):
    summary: Hash
    root: Hash


class Proof(Struct, forbid_unknown_fields=True):
    bundle: Literal[1, 2]
    original: Annotated[str, Meta(pattern=r"\Aoriginal\.[a-z0-9.]{1,12}\Z")]
    sections: list[str]  # the heading paths that the page shows; none for the whole text
    records: Annotated[list[ProvedRecord], Meta(min_length=1)]  # the version's publication, then log entries
    previous_head: Hash  # before the first of `seals`
    seals: Annotated[list[RunSeal], Meta(min_length=1)]  # of each run from there on
    latest: Annotated[int, Meta(ge=0)] = 0  # the place in `records` of the fetch in LATEST; 0 if there is none

    @property
    def folders(self) -> dict[str, int]:
        """Each folder that holds an original, with the place of the record that vouches for it."""
        return {"": 0, LATEST: self.latest} if self.latest else {"": 0}


def sheet_name(digest: str, content_type: str) -> str:
    if content_type in formats.PICTURES:
        return f"pictures/{digest}.{content_type.removeprefix('image/')}"
    return f"stylesheets/{digest}.css"


def snapshot_in(files: dict[str, bytes], folder: str = "") -> dict[str, Any]:
    """`sheets` gives each stylesheet's or picture's hash by its URL, and `sheet_names` its name in the bundle."""
    row = dict(zip(_SNAPSHOT_COLUMNS, json.loads(files[folder + SNAPSHOT]), strict=False))
    sheets = {url: sheet for url, sheet in json.loads(row["sheets"]).items() if sheet["sha256"]}
    return row | {
        "sheets": {url: sheet["sha256"] for url, sheet in sheets.items()},
        "sheet_names": {url: sheet_name(sheet["sha256"], sheet["content_type"]) for url, sheet in sheets.items()},
    }


def extraction_in(files: dict[str, bytes], folder: str = "") -> dict[str, Any]:
    return dict(zip(_EXTRACTION_COLUMNS, json.loads(files[folder + EXTRACTION]), strict=False))


def heads_of(proof: Proof) -> list[str]:
    """The head after each of the proof's runs."""
    heads, head = [], bytes.fromhex(proof.previous_head)
    for seal in proof.seals:
        head = chain.head(head, bytes.fromhex(seal.summary), bytes.fromhex(seal.root))
        heads.append(head.hex())
    return heads
