"""The hashes that make the store tamper-evident. They are part of the store format."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence

GENESIS = bytes(32)
_encode = json.JSONEncoder(separators=(",", ":")).encode


def digest(values: Sequence[object]) -> str:
    """Of a row's columns."""
    return hashlib.sha256(_encode(values).encode()).hexdigest()


def link(previous: bytes, entry: Sequence[object], snapshot: str | None, extraction: str | None) -> bytes:
    """The hash of a log entry: its columns from `seq` to `url_key`, and the digests of its evidence."""
    return hashlib.sha256(previous + _encode([*entry, snapshot, extraction]).encode()).digest()


def seal(previous: bytes, run: Sequence[object], publications: Iterable[Sequence[object]]) -> bytes:
    """The head after a run: its columns from `id` to `last_seq`, and every column of what it published."""
    head = hashlib.sha256(previous + _encode(run).encode())
    for publication in publications:
        head.update(_encode(publication).encode())
    return head.digest()


def url_key(url: str) -> int:
    return zlib.crc32(url.encode())
