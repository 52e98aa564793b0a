"""Decompressing answers. Scrapy's own middleware returns what it can of a cut stream, as if that were the page."""

import asyncio
import sys
import zlib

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

_CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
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
        codings = [name for name in map(str.strip, named) if name in _CODINGS]
        if not (codings and response.body):
            return response
        if len(codings) > 1:
            raise refusal(Reason.HTTP_ERROR, "the answer is compressed several times over")
        max_size = request.meta.get("download_maxsize", self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        task = (codings[0], response.body, max_size)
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


def _decode(coding: str, data: bytes, max_size: int) -> tuple[bytes, bool]:
    """The body, and whether the stream reached its end. It may be made of several members or frames."""
    pieces, room, is_whole = [], max_size or sys.maxsize - 1, True
    while data and is_whole:
        piece, is_whole, data = _first_member(coding, data, room + 1)
        pieces.append(piece)
        if (room := room - len(piece)) < 0:
            raise DownloadCancelledError(f"the answer decompresses to more than {max_size:,} bytes")
    return b"".join(pieces), is_whole


def _first_member(coding: str, data: bytes, most: int) -> tuple[bytes, bool, bytes]:
    """About `most` bytes of it at most, whether it came to its end, and the members that follow."""
    if coding == "br":
        decoder = brotli.Decompressor()
        return decoder.process(data, output_buffer_limit=most), decoder.is_finished(), b""
    if coding == "zstd":
        frame = zstd.ZstdDecompressor()
        return frame.decompress(data, most), frame.eof, frame.unused_data
    if coding == "deflate":  # some servers leave out the zlib header (RFC 1950, section 2.2)
        has_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
        stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        return stream.decompress(data, most), stream.eof, b""
    # As in browsers, gzip's trailer is not checked, and bytes after the last member are ignored.
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    piece, rest = stream.decompress(_after_gzip_header(data), most), stream.unused_data[_GZIP_TRAILER:]
    return piece, stream.eof, rest if rest.startswith(_GZIP) else b""


def _after_gzip_header(data: bytes) -> bytes:
    if not _GZIP.startswith(data[:3]):
        raise zlib.error("no gzip header")
    flags, rest = int.from_bytes(data[3:4]), data[10:]
    if flags & _FEXTRA:
        rest = rest[2 + int.from_bytes(rest[:2], "little") :]
    for text_field in (_FNAME, _FCOMMENT):
        if flags & text_field:
            rest = rest.partition(b"\0")[2]
    return rest[2:] if flags & _FHCRC else rest
