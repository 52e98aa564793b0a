"""Decompressing answers. Scrapy's own middleware returns what it can of a cut stream, as if that were the page."""

import asyncio
import sys
import zlib
from collections.abc import Callable, Generator

import brotli
from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, ResponseDataLossError
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.errors import refusal
from portal_extract.reasons import Reason

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A decoder yields the output in pieces, and returns whether the stream reached its end.
_Pieces = Generator[bytes, None, bool]
_PIECE = 1 << 20
_IN_A_THREAD = 1 << 18  # compressed bytes; less takes no longer than handing it to a thread
_GZIP = b"\x1f\x8b\x08"
_FHCRC, _FEXTRA, _FNAME, _FCOMMENT = 2, 4, 8, 16  # RFC 1952, section 2.3.1
_GZIP_TRAILER = 8


class DecompressionMiddleware(PortalMiddleware):
    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", "gzip, deflate, br, zstd")

    async def process_response(self, request: Request, response: Response) -> Response:
        named = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1").lower().split(",")
        # Browsers ignore a name that is no coding, such as "identity", "none" or "utf-8".
        decoders = [_DECODERS[name] for name in map(str.strip, named) if name in _DECODERS]
        if not (decoders and response.body):
            return response
        if len(decoders) > 1:
            raise refusal(Reason.HTTP_ERROR, "the answer is compressed several times over")
        task = (
            decoders[0],
            response.body,
            request.meta.get("download_maxsize", self.crawler.settings.getint("DOWNLOAD_MAXSIZE")),
        )
        try:
            body, is_whole = await asyncio.to_thread(_decode, *task) if len(task[1]) > _IN_A_THREAD else _decode(*task)
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise refusal(Reason.HTTP_ERROR, "the answer does not decompress as its Content-Encoding says") from None
        # Some servers flush a whole page and never end the stream.
        if response.status == 200 and not (is_whole or body.rstrip()[-7:].lower() == b"</html>"):
            raise ResponseDataLossError("the compressed answer stops before its end")
        headers = response.headers.copy()
        del headers["Content-Encoding"]
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        return kind(response.url, response.status, headers, body, flags=response.flags, request=request)


def _decode(decoder: Callable[[bytes], _Pieces], data: bytes, max_size: int) -> tuple[bytes, bool]:
    pieces, body = decoder(data), bytearray()
    try:
        while not max_size or len(body) <= max_size:
            body += next(pieces)
    except StopIteration as end:
        return bytes(body), end.value
    raise DownloadCancelledError(f"the answer decompresses to more than {max_size:,} bytes")


def _inflate(data: bytes, window_bits: int) -> Generator[bytes, None, bytes | None]:
    """Returns what follows the stream, or None if it is cut."""
    stream = zlib.decompressobj(window_bits)
    while not stream.eof and (piece := stream.decompress(data, _PIECE)):
        yield piece
        data = stream.unconsumed_tail
    return stream.unused_data if stream.eof else None


def _deflate(data: bytes) -> _Pieces:
    """Some servers leave out the zlib header (RFC 1950, section 2.2)."""
    has_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    return (yield from _inflate(data, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)) is not None


def _gzip(data: bytes) -> _Pieces:
    """As in browsers, the trailer is not checked, and bytes after the last member are ignored."""
    if not _GZIP.startswith(data[:3]):
        raise zlib.error("no gzip header")
    while True:
        rest = yield from _inflate(_after_gzip_header(data), -zlib.MAX_WBITS)
        if rest is None or not (data := rest[_GZIP_TRAILER:]).startswith(_GZIP):
            return rest is not None


def _after_gzip_header(data: bytes) -> bytes:
    flags, rest = int.from_bytes(data[3:4]), data[10:]
    if flags & _FEXTRA:
        rest = rest[2 + int.from_bytes(rest[:2], "little") :]
    for text_field in (_FNAME, _FCOMMENT):
        if flags & text_field:
            rest = rest.partition(b"\0")[2]
    return rest[2:] if flags & _FHCRC else rest


def _brotli(data: bytes) -> _Pieces:
    stream = brotli.Decompressor()
    while not stream.is_finished() and (piece := stream.process(data, output_buffer_limit=_PIECE)):
        yield piece
        data = b""
    return bool(stream.is_finished())


def _zstd(data: bytes) -> _Pieces:
    while data:  # one frame at a time
        stream = zstd.ZstdDecompressor()
        while not stream.eof and (piece := stream.decompress(data, _PIECE)):
            yield piece
            data = b""
        if not stream.eof:
            return False
        data = stream.unused_data
    return True


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
