"""Lenient access to PDF objects: a value of the wrong type counts as absent, as it does in viewers."""

import zlib
from abc import ABCMeta
from collections.abc import ItemsView, Iterator, Mapping
from typing import Any

from playa.pdftypes import LITERALS_FLATE_DECODE, ContentStream, PSLiteral, resolve1
from playa.utils import decode_text

from portal_extract.errors import over_limit, refusal
from portal_extract.model import MEGABYTE, Limits
from portal_extract.reasons import Reason

Dictionary = dict[str, Any]
_DENSEST = 1032  # the most that Deflate expands: two bits can stand for 258 bytes


def _part_abc_caches(base: Any) -> None:
    """playa's compiled classes share the cache of the abstract class that they derive from.

    So asking whether a dict is a ContentStream decides, for the whole process, whether it is a Mapping, and vice versa.
    """
    for derived in base.__subclasses__():
        if derived.__module__.startswith("playa."):
            if "_abc_impl" not in vars(derived):
                derived._abc_impl = vars(ABCMeta("Cache", (), {}))["_abc_impl"]
            _part_abc_caches(derived)


for _base in (Mapping, ItemsView, Iterator):
    _part_abc_caches(_base)


def dictionary(value: Any) -> Dictionary:
    value = resolve1(value)
    if isinstance(value, ContentStream):
        return value.attrs
    return value if isinstance(value, dict) else {}


def array(value: Any) -> list[Any]:
    """The items of an array, unresolved. A lone value is an array of one."""
    resolved = resolve1(value)
    if resolved is None:
        return []
    return resolved if isinstance(resolved, list) else [value]


def name(value: Any) -> str:
    value = resolve1(value)
    return value.name if isinstance(value, PSLiteral) else ""


def number(value: Any, default: float = 0) -> float:
    value = resolve1(value)
    return value if isinstance(value, int | float) else default


def numbers(value: Any, default: tuple[float, ...]) -> tuple[float, ...]:
    """An array of as many numbers as the default holds."""
    items = array(value)
    return tuple(map(number, items)) if len(items) == len(default) else default


def string(value: Any) -> str:
    value = resolve1(value)
    if not isinstance(value, bytes):
        return ""
    return value[3:].decode(errors="replace") if value.startswith(b"\xef\xbb\xbf") else decode_text(value)


def identity(reference: Any) -> int:
    """The object number behind a reference, or 0 for a direct object."""
    return getattr(reference, "objid", 0) or 0


def check_inflated_size(data: bytes | memoryview, limits: Limits) -> None:
    """Refuse a compression bomb without holding what it expands to."""
    if len(data) * _DENSEST <= limits.unzipped_mb * MEGABYTE:
        return
    inflater, size = zlib.decompressobj(), 0
    for start in range(0, len(data), 16384):
        try:
            size += len(inflater.decompress(data[start : start + 16384]))
        except zlib.error:
            return
        if size > limits.unzipped_mb * MEGABYTE:
            raise over_limit("unzipped_mb", limits.unzipped_mb, f"a stream expands to over {size // MEGABYTE:,} MB")
        if inflater.eof:
            return


def stream_bytes(value: Any, limits: Limits) -> bytes:
    """The decoded data of a stream. A damaged one is refused, since part of it would pass for the whole."""
    stream = resolve1(value)
    if not isinstance(stream, ContentStream):
        raise refusal(Reason.CORRUPT, f"stream {identity(value)} of the PDF is missing")
    data = stream.rawdata
    if stream.decipher:
        data = stream.decipher(stream.objid or 0, stream.genno or 0, data, stream.attrs)
    for method, parameters in stream.get_filters():
        if method in LITERALS_FLATE_DECODE:
            check_inflated_size(data, limits)
        try:
            if method in LITERALS_FLATE_DECODE and not parameters:
                data = _inflate(data)
            else:
                data = ContentStream({"Filter": method, "DecodeParms": parameters}, data).decode(strict=True)
        except (zlib.error, ValueError) as error:
            raise refusal(Reason.CORRUPT, f"stream {stream.objid} of the PDF is damaged") from error
    return data


def _inflate(data: bytes) -> bytes:
    """Some producers leave out the checksum, which is harmless; a wrong one means damage."""
    if not data.strip():
        return b""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    inflated = inflater.decompress(data[2:])
    checksum = inflater.unused_data[:4]
    flushed = data.rstrip(b"\r\n").endswith(b"\0\0\xff\xff")
    if not (inflater.eof or flushed) or (len(checksum) == 4 and int.from_bytes(checksum) != zlib.adler32(inflated)):
        raise zlib.error("incomplete or altered data")
    return inflated
