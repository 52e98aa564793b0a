"""Going easy on a server: delays, Retry-After, retries, and leaving alone one that is down."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http import HTTPStatus
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    ResponseDataLossError,
)
from scrapy.http import Response

from portal_extract.crawl.engine.client import OUTAGES
from portal_extract.crawl.engine.responses import error_redirect, header, moment
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.errors import DocumentError, refusal
from portal_extract.model import Problem
from portal_extract.reasons import Reason
from portal_extract.utils.urls import origin

LONGEST_PAUSE = 600  # seconds
_QUOTA_RESERVE = 10  # units of a RateLimit quota, for the requests that are in flight
_FAILURES_IN_A_ROW = 12  # more than a few broken documents give, so the portal itself is checked
_FIRST_BACKOFF = 0.25
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_RETRIED_PURPOSES = ("document", "sitemap", "stylesheet")
_TRANSIENT_ERRORS = (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    ResponseDataLossError,
)


@dataclass
class _HostThrottle:
    delay: float
    not_before: float = 0
    failures: int = 0  # in a row
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def pause(self, seconds: float) -> None:
        self.not_before = max(self.not_before, monotonic() + seconds)


class ThrottleMiddleware(PortalMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._retries = self.config.fetch.retries
        self._hosts: defaultdict[str, _HostThrottle] = defaultdict(lambda: _HostThrottle(self.config.fetch.delay))
        self.given_up: dict[str, Problem] = {}  # the origins that are asked nothing more in this run

    def give_up(self, place: str, why: Problem) -> None:
        self.given_up.setdefault(place, why)

    async def note_outcome(self, place: str, problem: Problem | None) -> None:
        """After many failures in a row, ask for a start URL. If that fails too, the portal is down."""
        host = self._hosts[place]
        host.failures = host.failures + 1 if problem and problem.reason in OUTAGES else 0
        if not (problem and host.failures) or host.failures % _FAILURES_IN_A_ROW:
            return
        starts = (start.url for start in self.scope.starts if origin(start.url) == place)
        with suppress(DocumentError):
            response = await self.fetcher.get(next(starts, f"{place}/"), follow=False)
            if response.status < HTTPStatus.TOO_MANY_REQUESTS:
                return
        self.give_up(place, Problem(problem.reason, f"the portal stopped answering: {problem.message}"))

    def delay_of(self, place: str) -> float:
        return self._hosts[place].delay

    def slow_down(self, place: str, delay: float) -> None:
        host = self._hosts[place]
        host.delay = max(host.delay, delay)
        host.pause(delay)

    async def process_request(self, request: Request) -> None:
        place = origin(request.url)
        host = self._hosts[place]
        async with host.turn:
            while place not in self.given_up and (wait := host.not_before - monotonic()) > 0:
                await asyncio.sleep(wait)
            host.not_before = monotonic() + host.delay
        if problem := self.given_up.get(place):
            raise refusal(problem.reason, problem.message)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        response.request = request  # the engine sets it too late for the middlewares after this one
        place = origin(request.url)
        if request.meta.get("purpose") in _RETRIED_PURPOSES and (target := error_redirect(response)):
            return await self._after_error_redirect(request, target) or response
        if response.status not in _TRANSIENT_STATUSES:
            self._hosts[place].pause(_quota_pause(response))
            return response
        pause = _retry_after(response)
        if pause > LONGEST_PAUSE:
            message = f"the portal answers HTTP {response.status} and asks for a pause of {pause:,.0f} seconds"
            self.give_up(place, Problem(Reason.HTTP_ERROR, message))
            return response
        self._hosts[place].pause(pause)
        # Being told when to come back is no failure, so it may happen more often.
        return await self._retry(request, self._retries + (3 if pause else 0)) or response

    async def _after_error_redirect(self, request: Request, target: str) -> Request | None:
        """SharePoint throttles a browser, and reports a fault, with a redirect. It is as good as HTTP 503."""
        if again := await self._retry(request, self._retries):
            return again
        if "/_layouts/" in target or not self.scope.admits(target):
            raise refusal(Reason.HTTP_ERROR, f"it redirects to the error page {target.partition('?')[0]}")
        return None  # the address may be a document's after all, and its text will tell

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        return await self._retry(request, self._retries) if isinstance(exception, _TRANSIENT_ERRORS) else None

    async def _retry(self, request: Request, retries: int) -> Request | None:
        done = request.meta.get("retry_times", 0)
        if request.method != "GET" or done >= retries:  # a password is never sent twice
            return None
        await asyncio.sleep(_FIRST_BACKOFF * 2 ** min(done, 5))
        return request.replace(meta=request.meta | {"retry_times": done + 1})


def _quota_pause(response: Response) -> float:
    """The seconds until a nearly spent quota is refilled. SharePoint Online says so before it starts to refuse."""
    if b"RateLimit-Remaining" not in response.headers:
        return 0
    left, reset = header(response, "RateLimit-Remaining"), header(response, "RateLimit-Reset")
    is_spent = left.isdecimal() and reset.isdecimal() and int(left) <= _QUOTA_RESERVE
    return min(int(reset), LONGEST_PAUSE) if is_spent else 0


def _retry_after(response: Response) -> float:
    """In seconds. It is given as a number or as a date (RFC 9110, section 10.2.3)."""
    value = header(response, "Retry-After")
    if value.isdecimal():
        return float(value)
    until = moment(response, "Retry-After")
    return max((until - (moment(response, "Date") or datetime.now(UTC))).total_seconds(), 0) if until else 0
