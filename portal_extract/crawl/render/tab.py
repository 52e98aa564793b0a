"""Running one page until it is complete, and writing it down."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, JSHandle, Page
from scrapy.http import HtmlResponse, Response

from portal_extract.crawl.render import RENDERING, Rendering
from portal_extract.crawl.render.relay import Relay
from portal_extract.utils.urls import route_of

# The page's clock is wound on in steps, and only while it waits for nothing, so its time-outs do not fire.
_PAGE_MILLISECONDS = 5000
_STEP_MILLISECONDS = 500
_LAST_LOOK_SECONDS = 0.1
_MOST_PAGES = 500  # of a page's lists


class Tab:
    def __init__(self, context: BrowserContext, relay: Relay, restart_clock: Callable[[], None]) -> None:
        """Each page of a list has the whole time limit."""
        self._restart_clock = restart_clock
        self._context = context
        self._relay = relay
        self._announced = 0
        self._unanswered: set[str] = set()

    async def render(self, most_bytes: int) -> Response:
        work = asyncio.create_task(self._run(most_bytes))
        try:
            await asyncio.wait((work, self._relay.verdict), return_when=asyncio.FIRST_COMPLETED)
            return self._relay.verdict.result() if self._relay.verdict.done() else work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _run(self, most_bytes: int) -> Response:
        shell = self._relay.shell
        page = await self._open()
        await page.goto(shell.url)
        await self._complete(page)
        self._relay.is_clicking = True
        rendering = shell.meta[RENDERING] = Rendering(shell)
        async for _ in self._turn_pages(page, rendering, more=True):
            await self._scroll_to_end(page)
        html = await self._markup(page)
        room = most_bytes - len(html.encode())
        async for _ in self._turn_pages(page, rendering, more=False):
            later = await self._markup(page)
            if (room := room - len(later.encode()) - 2 * len(shell.url)) < 0:
                rendering.is_cut = True
                break
            rendering.later_pages.append(later)
        headers = shell.headers.copy()
        for name in ("ETag", "Last-Modified", "Content-Length"):  # they describe the shell
            headers.pop(name, None)
        headers["Content-Type"] = "text/html; charset=utf-8"
        return HtmlResponse(shell.url, headers=headers, body=html, encoding="utf-8", request=shell.request)

    async def _markup(self, page: Page) -> str:
        snapshot = await page.evaluate_handle(_script("snapshot.js"), self._relay.shell.url)
        await self._open_panels(page, snapshot)
        return str(await snapshot.evaluate("snapshot => snapshot.markup()"))

    async def _turn_pages(self, page: Page, rendering: Rendering, *, more: bool) -> AsyncIterator[None]:
        """Click "Load more" or "Next", and pause each time that this shows something new."""
        shown: set[int] = set()
        start = _without_page(page.url)
        for _ in range(_MOST_PAGES):
            seen = self._announced
            if not (before := await page.evaluate(_script("pager.js"), more)):
                return
            shown.add(hash(before))
            await self._answer_click(page, seen)
            if _without_page(page.url) != start:  # "Next" led to the next document
                return
            state = await page.evaluate("__portalExtract.listState()")
            if hash(state) not in shown:
                rendering.has_paged = True
                self._restart_clock()
                yield
            elif state != before:  # it has come round to its first page
                return
        rendering.is_cut = True

    async def _open(self) -> Page:
        await self._context.add_init_script(_script("watch.js"))
        await self._context.clock.install()
        page = await self._context.new_page()
        await self._relay.attach(page)
        # Unlike intercepted requests, these events keep their order with the answers to what we evaluate.
        events = await self._context.new_cdp_session(page)
        events.on("Network.requestWillBeSent", self._on_request)
        for name in ("responseReceived", "loadingFailed"):
            events.on(f"Network.{name}", lambda event: self._unanswered.discard(event["requestId"]))
        await events.send("Network.enable")
        return page

    def _on_request(self, event: dict[str, Any]) -> None:
        is_worker = not event["loaderId"]  # its answer is announced elsewhere
        if event.get("type") in ("Script", "XHR", "Fetch", "Stylesheet") and not is_worker:
            self._announced += 1
            self._unanswered.add(event["requestId"])

    async def _complete(self, page: Page) -> None:
        for _ in range(_PAGE_MILLISECONDS // _STEP_MILLISECONDS):
            await self._scroll_to_end(page)
            await self._context.clock.run_for(_STEP_MILLISECONDS)
        while True:
            seen = self._announced + self._relay.asked
            await self._scroll_to_end(page)
            await asyncio.sleep(_LAST_LOOK_SECONDS)
            await page.evaluate("0")
            if self._announced + self._relay.asked == seen:
                return

    async def _open_panels(self, page: Page, snapshot: JSHandle) -> None:
        """Click each tab and accordion, since a script may fetch or build its text only then."""
        opener = await snapshot.evaluate_handle(_script("open.js"))
        while True:
            seen = self._announced
            if not await opener.evaluate("opener => opener.clickNext()"):
                return
            await self._answer_click(page, seen)
            if await opener.evaluate("opener => opener.noteOpened()"):
                await self._answer_click(page, seen)

    async def _answer_click(self, page: Page, seen: int) -> None:
        """Returns once the page has had its time, with every request answered. `seen` counts the earlier ones."""
        for _ in range(_PAGE_MILLISECONDS // _STEP_MILLISECONDS):  # a page that polls is never idle
            await self._context.clock.run_for(_STEP_MILLISECONDS)
            await page.evaluate("__portalExtract.frame()")
            while self._is_waiting:
                await asyncio.sleep(0.01)
            if self._announced == seen:
                return
            seen = self._announced
            await asyncio.sleep(_LAST_LOOK_SECONDS)  # for the body of the answer to arrive

    async def _scroll_to_end(self, page: Page) -> None:
        """Returns at the foot of the page, with every request answered."""
        while True:
            has_moved = await page.evaluate("__portalExtract.scrollOn()")
            if not (has_moved or self._is_waiting):
                return
            while self._is_waiting:
                await asyncio.sleep(0.01)

    @property
    def _is_waiting(self) -> bool:
        return bool(self._unanswered or self._relay.pending)


def _without_page(url: str) -> str:
    """An address without what a pager may add to it: a query, an anchor, or /page/2."""
    place = url.partition("#")[0].partition("?")[0] + route_of(url).partition("?")[0]
    return re.sub(r"/page[/-]?\d+", "", place).rstrip("/")


@cache
def _script(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8").rstrip(";\n")
