"""Pages that are built by JavaScript."""

import os
import shutil
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine.responses import is_page, status_problem
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.errors import refusal
from portal_extract.reasons import Reason

if TYPE_CHECKING:
    from portal_extract.crawl.render.browser import Browser

BROWSER_VARIABLE = "PORTAL_EXTRACT_BROWSER"
RENDERING = "rendering"  # request.meta
_BROWSERS = (
    "chromium-headless-shell",  # twice as fast, having no windows
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)


@dataclass
class Rendering:
    """What the browser found besides the page itself."""

    shell: Response  # as the server sent it
    later_pages: list[str] = field(default_factory=list)  # as its pagers show them
    has_paged: bool = False
    is_cut: bool = False  # a pager goes on


def find_browser() -> str | None:
    """The system's Chromium, Chrome or Edge, or the program that PORTAL_EXTRACT_BROWSER names."""
    names = [chosen] if (chosen := os.environ.get(BROWSER_VARIABLE)) else map(os.path.expandvars, _BROWSERS)
    return next(filter(None, map(shutil.which, names)), None)


class RenderMiddleware(PortalMiddleware):
    """Replaces the body of a page asked for with meta["render"] by what its scripts make of it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._browser: Browser | None = None
        crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not request.meta.get("render") or status_problem(response) or not is_page(response):
            return response
        self._browser = self._browser or self._new_browser()
        return await LoginMiddleware.of(self.crawler).review_rendered(request, await self._browser.render(response))

    def _new_browser(self) -> "Browser":
        try:
            from portal_extract.crawl.render.browser import Browser
        except ImportError:
            raise refusal(Reason.RENDER_FAILED, "render = true needs pip install 'portal-extract[render]'") from None
        if program := find_browser():
            return Browser(program, self.fetcher)
        raise refusal(
            Reason.RENDER_FAILED,
            f"render = true needs a browser: sudo apt-get install chromium, or set {BROWSER_VARIABLE} to its path",
        )

    async def _close(self) -> None:
        if self._browser:
            await self._browser.close()
