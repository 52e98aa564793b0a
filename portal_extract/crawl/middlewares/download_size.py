"""The limit on downloads. Films and the like are left after their first bytes, whatever their size."""

import re
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, StopDownload
from scrapy.http import Response

from portal_extract.crawl.engine.configuration import scope_of
from portal_extract.errors import DocumentError, over_limit
from portal_extract.model import Limits

_MEDIA = re.compile(
    rb"RIFF....(?:WAVE|AVI )|\0\0..ftyp|\x1aE\xdf\xa3|OggS\0|ID3[\2-\4]"
    rb"|0&\xb2u\x8ef|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|MZ.\0|\x7fELF",
    re.S,
)
_BEGUN, _PEEK = "body_begun", "peek"  # request.meta


class DownloadSizeMiddleware:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(scope_of(crawler).config.limits)
        crawler.signals.connect(middleware._look_at_first_bytes, signals.bytes_received)
        return middleware

    def process_request(self, request: Request) -> None:
        request.meta.pop(_BEGUN, None)

    def _look_at_first_bytes(self, data: bytes, request: Request) -> None:
        meta = request.meta
        if meta.get("purpose") == "document" and _BEGUN not in meta:
            meta[_BEGUN] = True
            if _PEEK in meta or _MEDIA.match(data):
                raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        if _PEEK in request.meta and not _MEDIA.match(response.body):
            raise self._too_large(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, DownloadCancelledError):
            return None
        if request.meta.get("purpose") != "document" or _BEGUN in request.meta or _PEEK in request.meta:
            raise self._too_large(request)
        # Refused for its Content-Length, before any of its bytes could show that it is no document.
        meta = request.meta | {_PEEK: True, "download_maxsize": 0}
        return request.replace(headers={"Accept-Encoding": "identity"}, meta=meta)

    def _too_large(self, request: Request) -> DocumentError:
        key = "stylesheet_mb" if request.meta.get("purpose") == "stylesheet" else "download_mb"
        return over_limit(key, getattr(self._limits, key), "the download has more MB")
