"""The hashes that make the store tamper-evident. They are part of its format; docs/formats.md has the formulas."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Sequence

from portal_extract.errors import UsageError

GENESIS = bytes(32)
_HEAD = re.compile("[0-9a-f]{16,64}")
MESSAGE = 8  # its place among the columns of a log entry
_ERASED_MESSAGE = re.compile(r"\[erased, SHA-256 ([0-9a-f]{64})\]")
encode = json.JSONEncoder(separators=(",", ":")).encode


def without_trailing_nulls(values: Sequence[object]) -> Sequence[object]:
    """A later format adds columns at the end of a table. Left out while they are NULL, they change no old hash."""
    end = len(values)
    while end and values[end - 1] is None:
        end -= 1
    return values[:end]


def as_hashed(values: Sequence[object]) -> bytes:
    return encode(without_trailing_nulls(values)).encode()


def digest(values: Sequence[object]) -> str:
    """Of a row's columns."""
    return hashlib.sha256(as_hashed(values)).hexdigest()


def message_digest(message: object) -> str | None:
    """A message may quote a document, so the chain holds its hash, which outlasts an erasure."""
    if message is None:
        return None
    erased = _ERASED_MESSAGE.fullmatch(str(message))
    return erased[1] if erased else hashlib.sha256(str(message).encode(errors="surrogatepass")).hexdigest()


def erased_message(message: str) -> str:
    return f"[erased, SHA-256 {message_digest(message)}]"


def is_erased(message: object) -> bool:
    return isinstance(message, str) and _ERASED_MESSAGE.fullmatch(message) is not None


def link(
    previous: bytes, entry: Sequence[object], snapshot: str | None, extraction: str | None, *, format_1: bool = False
) -> bytes:
    """The hash of a log entry: its columns from `seq` to `url_key`, and the digests of its evidence."""
    values = [*entry, snapshot, extraction]
    if not format_1:
        values[MESSAGE] = message_digest(values[MESSAGE])
    return hashlib.sha256(previous + encode(values).encode()).digest()


def run_digest(previous: bytes, run: Sequence[object], publications: Iterable[Sequence[object]]) -> bytes:
    """Of a run's columns from `id` to `last_seq`, and every column of what it published. Format 1's head."""
    found = hashlib.sha256(previous + encode(run).encode())
    for publication in publications:
        found.update(encode(without_trailing_nulls(publication)).encode())
    return found.digest()


def salted(secret: bytes, data: bytes) -> bytes:
    """A hash that cannot be used to test a guess at `data`, for anyone who does not have the store."""
    return hashlib.sha256(secret + data).digest()


def head(previous_head: bytes, summary: bytes, root: bytes) -> bytes:
    """The head after a run. `summary` is its salted digest, and `root` that of the Merkle tree of its records."""
    return hashlib.sha256(b"\2" + previous_head + summary + root).digest()


def checked_head(given: str) -> str:
    """A head as a person typed it, or its start."""
    if not _HEAD.fullmatch(head := given.strip().lower()):
        raise UsageError(f"{head!r} is not a head: give its 64 hexadecimal digits, or at least the first 16")
    return head


def url_key(url: str) -> int:
    return zlib.crc32(url.encode())
