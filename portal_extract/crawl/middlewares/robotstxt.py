"""robots.txt, as RFC 9309 has it."""

from collections.abc import Awaitable

from protego import Protego
from scrapy import Request

from portal_extract.crawl.engine.client import OUTAGES, request_for
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.crawl.middlewares.throttle import LONGEST_PAUSE, ThrottleMiddleware
from portal_extract.crawl.settings import BOT_NAME
from portal_extract.errors import DocumentError, refusal
from portal_extract.model import Problem
from portal_extract.reasons import Reason
from portal_extract.utils import urls

_BOUND = ("document", "sitemap", "probe")  # a stylesheet is a part of its page
_ADVICE = "mend it, or set obey_robots = false under [fetch]"


class RobotsTxtMiddleware(PortalMiddleware):
    async def process_request(self, request: Request) -> None:
        if request.meta.get("purpose", "document") in _BOUND and (problem := await self.refusal(request.url)):
            raise refusal(problem.reason, problem.message)

    async def refusal(self, url: str) -> Problem | None:
        if not self.config.fetch.obey_robots:
            return None
        rules = await self._rules(url)
        if isinstance(rules, Problem):
            return rules
        return None if rules.can_fetch(url, BOT_NAME) else Problem(Reason.ROBOTS, "robots.txt forbids it")

    async def sitemaps(self, url: str) -> list[str]:
        """Those that the origin's robots.txt names."""
        rules = await self._rules(url)
        return [] if isinstance(rules, Problem) else list(rules.sitemaps)

    def _rules(self, url: str) -> Awaitable[Protego | Problem]:
        origin = urls.origin(url)
        return self.fetcher.once(("robots", origin), lambda: self._read(origin))

    async def _read(self, origin: str) -> Protego | Problem:
        """A missing file allows everything. One that cannot be reached allows nothing."""
        try:
            response = await self.fetcher.get(request_for(f"{origin}/robots.txt", "robots"))
        except DocumentError as error:
            return error.problem if error.reason in OUTAGES else Protego.parse("")
        if response.status >= 500 or response.status == 429:
            return Problem(Reason.HTTP_ERROR, f"robots.txt answers HTTP {response.status}; {_ADVICE}")
        rules = Protego.parse(response.body.decode("utf-8-sig", "replace") if response.status == 200 else "")
        if self.config.fetch.obey_robots and (delay := rules.crawl_delay(BOT_NAME)):
            if delay > LONGEST_PAUSE:
                return Problem(Reason.HTTP_ERROR, f"robots.txt asks for pauses of {delay:,.0f} seconds; {_ADVICE}")
            ThrottleMiddleware.of(self.crawler).slow_down(origin, delay)
        return rules
