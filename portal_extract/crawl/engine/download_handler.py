"""The download handler: verified TLS, proxies, and credentials added as a request is sent."""

import re
import ssl
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from functools import cached_property, partial
from io import BytesIO
from time import monotonic
from typing import TYPE_CHECKING, Any

import aiohttp
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    ResponseDataLossError,
    StopDownload,
)
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from twisted.python.failure import Failure
from yarl import URL

from portal_extract.crawl.auth.session import Credentials
from portal_extract.crawl.auth.tls import tls_refusal
from portal_extract.crawl.engine.configuration import fetcher_of
from portal_extract.crawl.engine.connections import new_session
from portal_extract.errors import LoginError

if TYPE_CHECKING:
    from portal_extract.crawl.auth.handshake import Handshakes

# How films, sound, programs and archives that are not opened begin.
_MEDIA = re.compile(
    rb"RIFF....(?:WAVE|AVI )|\0\0..ftyp|\x1aE\xdf\xa3|OggS\0|ID3[\2-\4]"
    rb"|0&\xb2u\x8ef|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|MZ.\0|\x7fELF",
    re.S,
)


class PortalDownloadHandler(BaseDownloadHandler):
    lazy = True  # it needs the event loop

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._access = fetcher_of(crawler).session
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._session = new_session(max_connections=0)  # no limit: Scrapy's downloader has one
        self._exits = AsyncExitStack()
        self._exits.push_async_callback(self._session.close)

    async def download_request(self, request: Request) -> Response:
        credentials = self._access.credentials_for(request)
        timeout = request.meta.get("download_timeout", self._timeout)
        send, started = partial(self._send, request, credentials, timeout), monotonic()
        try:
            async with (
                self._handshakes.answer(request.url, credentials, send)
                if credentials and credentials.kind in ("ntlm", "negotiate")
                else await send(self._session, {})
            ) as answer:
                if answer.status == 407 and self._access.proxy_for(request.url).url:
                    raise self._proxy_refusal(request.url)
                request.meta["download_latency"] = monotonic() - started
                return await self._read(request, answer)
        except aiohttp.ClientPayloadError:
            raise ResponseDataLossError("the connection closed before the whole answer had come") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._explained(error, request.url, timeout) from None  # aiohttp's errors hold the headers

    async def _read(self, request: Request, answer: aiohttp.ClientResponse) -> Response:
        """The body, within DOWNLOAD_MAXSIZE. A handler of Scrapy's two download signals may stop it."""
        headers, body = Headers(answer.raw_headers), BytesIO()
        length = int(given) if (given := headers.get("Content-Length") or b"").isdigit() else None
        limit = request.meta.get("download_maxsize", self._max_size)
        stop = self._signal(signals.headers_received, request, headers=headers, body_length=length)
        while not stop and (chunk := await answer.content.readany()):
            if not body.tell() and request.meta.get("purpose") == "document" and _MEDIA.match(chunk):
                stop = StopDownload(fail=False)  # it is no document, whatever its size
            body.write(chunk)
            stop = self._signal(signals.bytes_received, request, data=chunk) or stop
            if not stop and limit and max(length or 0, body.tell()) > limit:
                raise DownloadCancelledError(f"the answer has more than {limit:,} bytes")
        data = body.getvalue()
        kind = responsetypes.from_args(headers=headers, url=request.url, body=data)
        response = kind(request.url, answer.status, headers, data, flags=["download_stopped"] if stop else None)
        if stop and stop.fail:
            stop.response = response
            raise stop
        return response

    def _signal(self, signal: object, request: Request, **arguments: object) -> StopDownload | None:
        results = self.crawler.signals.send_catch_log(signal, request=request, spider=self.crawler.spider, **arguments)
        errors = (result.value for _, result in results if isinstance(result, Failure))
        return next((error for error in errors if isinstance(error, StopDownload)), None)

    def _send(
        self,
        request: Request,
        credentials: Credentials | None,
        timeout: float,
        client: aiohttp.ClientSession,
        extra_headers: dict[str, str],
    ) -> Awaitable[aiohttp.ClientResponse]:
        url = URL(request.url, encoded=True)
        proxy = self._access.proxy_for(request.url)
        options: dict[str, Any] = {"proxy": proxy.url}
        added = extra_headers | (credentials.headers if credentials else {})
        if url.scheme == "https":
            options |= {"ssl": self._access.tls_for(request.url), "proxy_headers": proxy.headers or None}
        else:
            added |= proxy.headers  # with no tunnel, the proxy reads the request's own headers
            if proxy.url and proxy.url.startswith("https:"):
                options["ssl"] = self._access.tls_for(proxy.url)
        replaced = {name.lower() for name in added}  # a rendered page's script may have set its own
        own = [
            (name.decode(), value.decode(errors="replace"))
            for name, values in request.headers.items()
            for value in values
            if name.decode().lower() not in (*replaced, "proxy-authorization")
        ]
        return client.request(
            request.method,
            url.with_user(None) if "@" in url.raw_authority else url,
            data=request.body or None,
            headers=[*own, *added.items()],
            timeout=aiohttp.ClientTimeout(total=timeout),
            allow_redirects=False,
            **options,
        )

    @cached_property
    def _handshakes(self) -> "Handshakes":
        from portal_extract.crawl.auth.handshake import Handshakes

        handshakes = Handshakes()
        self._exits.push_async_callback(handshakes.close)
        return handshakes

    def _explained(self, error: Exception, url: str, timeout: float) -> Exception:
        host = URL(url, encoded=True).host_port_subcomponent or url
        proxy = self._access.proxy_for(url).url
        if isinstance(error, TimeoutError):
            return DownloadTimeoutError(f"no whole answer from {host} within {timeout:g} seconds")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            if error.status == 407:
                return self._proxy_refusal(url)
            return DownloadFailedError(f"the proxy {proxy} answered {error.status} when asked for {host}")
        if isinstance(error.__cause__, ssl.SSLError) and not isinstance(error.__cause__, ssl.SSLEOFError):
            return tls_refusal(host, error.__cause__)
        if isinstance(error, aiohttp.ClientConnectorError):
            peer = f"the proxy {proxy}" if proxy else host
            if isinstance(error, aiohttp.ClientConnectorDNSError):
                return CannotResolveHostError(f"cannot look up the name of {peer}")
            return DownloadConnectionRefusedError(f"cannot connect to {peer}: {error.strerror or 'no answer'}")
        if isinstance(error, aiohttp.ClientResponseError):
            return DownloadFailedError(f"the answer from {host} is not valid HTTP")
        return DownloadFailedError(f"the connection to {host} failed: {error}")

    def _proxy_refusal(self, url: str) -> LoginError:
        proxy = self._access.proxy_for(url)
        problem = "rejected the account" if proxy.headers else "wants an account"
        return LoginError(f"the proxy {proxy.url} {problem}: see proxy_username and proxy_password_env under [fetch]")

    async def close(self) -> None:
        await self._exits.aclose()
