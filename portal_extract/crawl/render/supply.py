"""Fetching for the browser, with the crawl's own downloader, login and origin limit."""

import re
from functools import partial

from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.session import ANONYMOUS, SCRIPT_DATA
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.redirects import redirected
from portal_extract.crawl.engine.responses import is_outage
from portal_extract.errors import DocumentError, refusal
from portal_extract.model import MEGABYTE
from portal_extract.reasons import Reason
from portal_extract.utils.urls import masked, matches, origin

_VISITOR_COUNTERS = re.compile(
    r"https?://[\w.-]*\.(?:google-analytics\.com|googletagmanager\.com|clarity\.ms|hotjar\.com|applicationinsights"
    r"\.azure\.com|monitor\.azure\.com|cloudflareinsights\.com)/|[^?]*/(?:matomo|piwik)\.(?:js|php)(?:\?|$)"
)
_FORGERY_TOKEN = re.compile("[cx]srf", re.I)
_CRAWLERS_OWN_HEADERS = ("user-agent", "accept-language", "accept-encoding", "content-length", "host", "cookie")
_KEPT_BYTES = 64 * MEGABYTE


class Supply:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher, self._config = fetcher, fetcher.config
        self._kept: dict[str, Response] = {}  # scripts and stylesheets, which pages share
        self._kept_bytes = 0

    def ignores(self, url: str) -> bool:
        return bool(_VISITOR_COUNTERS.match(url)) or matches(self._config.ignore_scripts, url)

    def allows(self, url: str) -> bool:
        return matches(self._config.allow, url)

    def tokens(self, page: Response) -> list[tuple[str, str]]:
        """The cookies against request forgery, which scripts copy into a header. They are shown no other."""
        request = Request(page.url)
        self._fetcher.session.jar.add_cookie_header(request)
        pairs = (pair.partition("=") for pair in (request.headers.get("Cookie") or b"").decode("latin-1").split("; "))
        return [(name, value) for name, _, value in pairs if _FORGERY_TOKEN.search(name)]

    async def stylesheet(self, asked: BrowserRequest) -> Response:
        """An empty one if it cannot be read: the extractor judges that, as it does for any page."""
        try:
            return await self._fetch(asked, self._config.stylesheet_origins)
        except DocumentError:
            return Response(asked.url, headers={"Content-Type": "text/css"})

    async def code_or_data(self, asked: BrowserRequest) -> Response:
        """What a reader's browser would get. If that is unknown, so is the page."""
        try:
            response = await self._fetch(asked, self._config.script_origins)
        except DocumentError as error:
            raise unavailable(asked.url, f"cannot be fetched ({error})") from None
        if is_outage(response) or response.status in (401, 403):
            raise unavailable(asked.url, f"answers HTTP {response.status}")
        if login_detection.is_login_page(response):
            raise unavailable(asked.url, "answers with a login page")
        return response

    async def _fetch(self, asked: BrowserRequest, other_origins: tuple[str, ...]) -> Response:
        is_shared = asked.resource_type in ("script", "stylesheet")
        if is_shared and asked.url in self._kept:
            return self._kept[asked.url]
        headers = {name: value for name, value in asked.headers.items() if name not in _CRAWLERS_OWN_HEADERS}
        seconds = min(self._config.fetch.timeout, self._config.limits.seconds)  # not long after its page is given up
        meta = {"purpose": "resource", "download_timeout": seconds, SCRIPT_DATA: not is_shared}
        request = Request(asked.url, method=asked.method, headers=headers, body=asked.post_data_buffer, meta=meta)
        permitted = partial(self._permitted, other_origins)
        # The browser would follow a redirect by itself, unseen.
        response = await self._fetcher.follow(permitted(request), lambda *hop: permitted(redirected(*hop)))
        if is_shared and response.status == 200 and self._kept_bytes + len(response.body) <= _KEPT_BYTES:
            self._kept[asked.url] = response.replace(request=None)
            self._kept_bytes += len(response.body)
        return response

    def _permitted(self, other_origins: tuple[str, ...], request: Request) -> Request:
        scope, place = self._fetcher.scope, origin(request.url)
        if scope.is_portal(request.url):
            # Queries are often posted. The other methods only change things.
            if request.method not in ("GET", "HEAD", "POST"):
                raise refusal(Reason.ACTION_LINK, f"{request.method} would change the portal")
            if scope.changes_state(request.url):
                raise refusal(Reason.ACTION_LINK, "it may change the portal; if it only reads, add it to allow")
            return request
        if place not in other_origins:
            raise refusal(Reason.OTHER_ORIGIN, f'to allow its origin, add script_origins = ["{place}"]')
        if request.method != "GET":
            raise refusal(Reason.OTHER_ORIGIN, "nothing is sent to another origin")
        return Request(request.url, meta=request.meta | {ANONYMOUS: True})


def unavailable(url: str, cause: str) -> DocumentError:
    address = url.partition("?")[0].partition(";")[0]
    pattern = f"{address}*" if address.startswith("http") else f"*{address.partition(':')[2]}*"
    return refusal(
        Reason.SCRIPT_UNAVAILABLE,
        f"the page's scripts ask for {masked(url)}, which {cause}; "
        f'if it adds no text, add ignore_scripts = ["{pattern}"]',
    )
