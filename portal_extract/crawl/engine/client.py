"""Asking Scrapy's downloader for one URL, with every failure as an error of ours."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser

from portal_extract.config import Config, rule_for
from portal_extract.crawl.auth.session import Session
from portal_extract.crawl.engine import redirects
from portal_extract.crawl.engine.responses import checked, header, redirect_target
from portal_extract.crawl.engine.scope import Scope
from portal_extract.errors import PortalExtractError, RunError, over_limit, refusal
from portal_extract.model import Limits
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.reasons import Reason

T = TypeVar("T")
OUTAGES = (Reason.NETWORK_ERROR, Reason.TLS_ERROR, Reason.HTTP_ERROR)
_trees: WeakKeyDictionary[Response, LexborHTMLParser] = WeakKeyDictionary()


class SpiderClosingError(RunError):
    """Scrapy is closing the spider, so nothing more can be fetched. It says nothing about the URL."""


def request_for(url: str, purpose: str, headers: dict[str, str] | None = None, **meta: object) -> Request:
    """The middlewares go by `purpose`: document, stylesheet, robots, sitemap, login, probe or resource."""
    return Request(url, headers=headers, meta={"purpose": purpose, "verbatim_url": True, **meta})


def tree_of(response: Response) -> LexborHTMLParser:
    """A page's tree, parsed once however many middlewares look at it. Raises LimitError."""
    if response not in _trees:
        limits = response.meta.get("limits", Limits()) if response.request else Limits()
        _trees[response] = parse(response.body, header(response, "Content-Type"), limits)
    return _trees[response]


def parsed_page(response: Response) -> ParsedPage:
    return ParsedPage(tree_of(response), response.url)


def release_tree(response: Response) -> None:
    """A tree is ten times the size of its page."""
    _trees.pop(response, None)


class Fetcher:
    """One account's access to the portal. A crawler has one, which its middlewares and its spider share."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self.crawler, self.config, self.scope = crawler, config, Scope(config)
        self.session = Session(self.scope)
        # Requests wait here and not in the downloader, so that a Retry-After holds them all back.
        self.turn = asyncio.Semaphore(config.fetch.concurrency)
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    def once(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Future[T]:
        """Start the work, unless that was done for this key. It goes on if one who waits for it is cancelled."""
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(work())
        return asyncio.shield(self._tasks[key])

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def document(self, url: str) -> Response:
        """In its turn, and rendered if its rule says so. Raises DocumentError unless the answer holds a document."""
        async with self.turn:
            return checked(await self.get(request_for(url, "document", render=rule_for(self.config, url).render)))

    async def get(self, target: str | Request, *, follow: bool = True) -> Response:
        """The answer, whatever its status. Raises DocumentError if there is none, or if a hop is refused."""
        request = request_for(target, "probe") if isinstance(target, str) else target
        return await (self.follow(request, redirects.redirected) if follow else self._download(request))

    async def follow(self, first: Request, next_request: Callable[[Request, int, str], Request | None]) -> Response:
        """`next_request(request, status, target)` says how to follow a redirect, or with None to stop at it."""

        async def hop(request: Request) -> tuple[Response, Request | None]:
            as_asked = request.copy()  # the middlewares add to the request what holds for this hop alone
            response = await self._download(request)
            target = redirect_target(response)
            return response, next_request(as_asked, response.status, target) if target else None

        return await redirects.follow(first, hop)

    async def _download(self, request: Request) -> Response:
        self._check_open()
        request.meta["limits"] = self.config.limits
        try:
            return await self.crawler.engine.download_async(request)
        except PortalExtractError:
            raise
        except DownloadCancelledError:
            key = "stylesheet_mb" if request.meta.get("purpose") == "stylesheet" else "download_mb"
            raise over_limit(key, getattr(self.config.limits, key), "the download has more MB") from None
        except Exception as error:  # one bad URL never ends a run
            self._check_open()
            raise refusal(Reason.NETWORK_ERROR, str(error) or type(error).__name__) from error

    def _check_open(self) -> None:
        if self.crawler.engine.state in (EngineState.SPIDER_CLOSING, EngineState.STOPPING, EngineState.STOPPED):
            raise SpiderClosingError("the spider was closed")
