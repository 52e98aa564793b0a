"""The order of a crawl: the start URLs, all that they and the sitemaps lead to, then every other known URL."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from time import monotonic

from portal_extract.crawl.auth.cookies import CookieMiddleware
from portal_extract.crawl.engine import redirects
from portal_extract.crawl.engine.audience_crawl import OPEN
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.frontier import Frontier, QueuedUrl
from portal_extract.crawl.engine.series import SeriesLimiter
from portal_extract.crawl.engine.start_urls import start_url_failure
from portal_extract.crawl.engine.trial import Trial, TrialBudget
from portal_extract.crawl.engine.visitor import NO_FILE, Visitor
from portal_extract.crawl.filters.languages import LanguageLinks
from portal_extract.crawl.filters.not_followed import NotFollowed
from portal_extract.crawl.filters.versions import VersionFilter
from portal_extract.crawl.middlewares.robotstxt import RobotsTxtMiddleware
from portal_extract.crawl.middlewares.throttle import ThrottleMiddleware
from portal_extract.errors import DocumentError
from portal_extract.model import Problem
from portal_extract.publish.addresses import follow
from portal_extract.publish.audiences import Audiences
from portal_extract.publish.report import outcome_of
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import Navigation, Page, Role
from portal_extract.utils import urls

_REFUSALS_AT_ONCE = 500  # in one transaction
_GONE = (Reason.NOT_FOUND, Reason.FORBIDDEN, Reason.SOFT_404, Reason.NOT_A_DOCUMENT)


class Scheduler:
    def __init__(
        self,
        fetcher: Fetcher,
        run: OpenRun,
        visitor: Visitor,
        submit: Callable[[Visit], Awaitable[None]],
        trial: Trial | None,
        audiences: Audiences | None,
    ) -> None:
        """`submit` sends a visit through the item pipelines, and returns once it is recorded.

        `audiences` is given if the account is an audience's.
        """
        self.scope, self._config = fetcher.scope, fetcher.config
        self._run, self._visitor, self._submit, self._audiences = run, visitor, submit, audiences
        self._robots, self._throttle = RobotsTxtMiddleware.of(fetcher.crawler), ThrottleMiddleware.of(fetcher.crawler)
        self._trial = TrialBudget(trial) if trial else None
        visitor.on_links_found = self._follow_links_of_start
        if trial:
            visitor.spare_the_portal()
        self._not_followed, self._versions = NotFollowed(), VersionFilter(run.store.ever_published())
        self._series = SeriesLimiter(self.scope, run, self._not_followed)
        self._languages, self._cookies = LanguageLinks(), CookieMiddleware.of(fetcher.crawler)
        self._guessed_sitemaps: set[str] = set()
        self._passed_over: dict[str, str] = {}
        self._parts: dict[str, str] = {}  # the later pages of paginated texts, each with its first page
        self._refused: list[Visit] = []
        self._to_ask_again: list[QueuedUrl] | None = []  # None once they have been asked
        self._last_gone = 0.0
        self._unrecorded_starts: dict[str, asyncio.Task[None]] = {}  # whose links are being fetched already
        self._tasks: asyncio.TaskGroup
        self.frontier = Frontier(self._config.fetch.concurrency)
        self.fetched = 0
        self._problems: dict[str, Problem] = {}  # of the URLs that start URLs lead to
        self.answered = False

    async def walk(self) -> None:
        for start in self.scope.starts:
            self.frontier.claim(start.key)
            self.frontier.add(QueuedUrl(start))
        await self._drain()
        self._follow(await self._sitemaps(), "sitemap")
        await self._drain()
        indexes = [url for url, page in self._run.pages.items() if page.role == "sitemap"]
        self._follow([url for url in indexes if not self._visitor.connector.is_index(url)], "sitemap")
        lasting = (page for page in self._run.pages.values() if not (page.renews or page.is_renewed))
        self._follow([page.url for page in lasting if page.role != "sitemap" and not urls.is_member(page.url)])
        await self._finish_links()
        while links := self._languages.release():
            self._to_ask_again = []
            self._follow(links)
            await self._finish_links()
        self._follow(filter(urls.is_member, self._run.pages))  # after the files and pages that hold them
        await self._drain()
        self._retire(indexes)
        self._log_the_rest()

    def start_failures(self) -> list[str]:
        """One for each start URL that could not be fetched."""
        moves = {url: page.target for url, page in self._run.pages.items() if page.target and page.run == self._run.id}
        ends = {start.key: follow(moves, start.key) for start in self.scope.starts}
        causes = (start_url_failure(self._config, key, end, self._problems.get(end)) for key, end in ends.items())
        return [cause for cause in causes if cause]

    def failures(self) -> list[str]:
        """The causes for which the walk is not complete."""
        outages = [problem.message for url, problem in self._throttle.given_up.items() if self.scope.is_portal(url)]
        return self.start_failures() + outages

    async def _finish_links(self) -> None:
        await self._drain()
        await self._ask_again()
        await self._choose_versions()

    def _retire(self, indexes: list[str]) -> None:
        """An API still answers for a hidden library or an archived space. Once nothing names it, it is not asked."""
        problem = Problem(Reason.EXCLUDED, "the platform no longer lists it")
        self._refused += (Visit(url, "sitemap", problem=problem) for url in indexes if self.frontier.claim(url))

    async def _ask_again(self) -> None:
        """A firewall or a deployment may answer 403 or 404 for a moment, so one such answer removes no document."""
        waiting, self._to_ask_again = self._to_ask_again, None
        if waiting:
            await asyncio.sleep(self._last_gone + self._config.fetch.retries - monotonic())  # a second for each retry
            for queued in waiting:
                self.frontier.add(queued)
            await self._drain()

    def _put_off(self, queued: QueuedUrl, visits: list[Visit]) -> bool:
        """Whether these visits are set aside unrecorded, since they say for the first time that a document is gone."""
        problem, pages = visits[-1].problem, (self._run.pages.get(visit.url) for visit in visits)
        if self._to_ask_again is None or not problem or problem.reason not in _GONE or queued.role != "document":
            return False
        if not any(page and (page.url in self._run.published or page.reason == Reason.NOT_INDEXED) for page in pages):
            return False
        self.frontier.seen -= {visit.url for visit in visits} - {queued.address.key}
        self._to_ask_again.append(queued)
        self._last_gone = monotonic()
        return True

    async def _choose_versions(self) -> None:
        """Fetch the newest of each set of numbered versions, unless the address without a number gave a document."""
        while decided := list(self._versions.decide(self._page_at)):
            for key, why, current in decided:
                if why and self.frontier.claim(key):
                    self._refused.append(Visit(key, problem=Problem(Reason.ACTION_LINK, why), target=current))
            self._follow([key for key, why, _ in decided if not why], is_decided=True)
            await self._drain()

    def _page_at(self, key: str) -> Page | None:
        page, passed = self._run.pages.get(key), {key}
        while page and page.target and page.target not in passed:
            passed.add(page.target)
            page = self._run.pages.get(page.target)
        return page

    def _log_the_rest(self) -> None:
        """Log the links that every page passed over and the parts of paginated texts, and open the cases."""
        for key, why in self._passed_over.items():
            if self.frontier.claim(key):
                problem = self.scope.refusal(key) or Problem(Reason.ACTION_LINK, why)
                self._refused.append(Visit(key[: self._config.limits.url_length], problem=problem))
        for part, first in self._parts.items():
            problem = Problem(Reason.ALIAS, f"it is a part of {first}")
            self._refused.append(Visit(part, http_status=200, problem=problem, target=first))
        self._log_refusals()
        for key in self._languages.left_uncrawled(self._run.pages, self._cookies.language_switches):
            self._not_followed.note_controls(key, ["language"])
        self._run.not_followed = self._not_followed.cases(self._run.pages)

    async def _drain(self) -> None:
        try:
            async with asyncio.TaskGroup() as self._tasks:
                self._start_more()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        self._log_refusals()

    def _start_more(self) -> None:
        while queued := self.frontier.take():
            self._tasks.create_task(self._process(queued))

    async def _sitemaps(self) -> list[str]:
        found = []
        for origin in dict.fromkeys(urls.origin(start.url) for start in self.scope.starts):
            origin = self.scope.upgraded.get(origin, origin)
            named = [url for url in await self._robots.sitemaps(origin) if url.startswith(("http://", "https://"))]
            guessed = [] if named else [f"{origin}/sitemap.xml"]
            self._guessed_sitemaps.update(guessed)
            found += named or guessed
        return self.scope.register(found)

    def _follow(self, keys: Iterable[str], role: Role = "document", *, is_decided: bool = False) -> None:
        """Queue the URLs that are new to this run, and log those that are refused."""
        seen = self.frontier.seen
        for key in [key for key in keys if key not in seen]:
            address = self.scope.address_of(key)
            if problem := (self.scope.origin_refusal if role == "sitemap" else self.scope.refusal)(address.url):
                self._refused.append(Visit(key[: self._config.limits.url_length], role, problem=problem))
                if problem.reason == Reason.ACTION_LINK and self.scope.is_included(key):
                    self._not_followed.note_refusal(key, problem.message)
            elif urls.is_masked(address.url) and not urls.is_member(key):
                continue  # its token is not stored, but a page may yet give it
            elif role == "document" and self._waits(key, is_decided=is_decided):
                continue
            else:
                self.frontier.add(QueuedUrl(address, role))
            self.frontier.claim(key)
        if len(self._refused) >= _REFUSALS_AT_ONCE:
            self._log_refusals()

    def _waits(self, key: str, *, is_decided: bool) -> bool:
        """For the page's other versions to be known, or for the turn of its language."""
        if not is_decided and self._must_wait(key):
            return True
        return not urls.is_member(key) and self._languages.holds_back(key)

    def _must_wait(self, key: str, *, from_stream: bool = False) -> bool:
        if "#" in key or not (from_stream or "?" in key or "/+" in key) or urls.matches(self._config.allow, key):
            return False
        return self._versions.holds_back(key, from_stream=from_stream)

    def _log_refusals(self) -> None:
        self._run.record(*(visit for visit in self._refused if not self._count_outside_link(visit)))
        self._refused.clear()

    def _count_outside_link(self, visit: Visit) -> bool:
        """A link to another origin is logged when it is first seen, and from then on only counted."""
        run, is_outside = self._run, visit.problem and visit.problem.reason == Reason.OTHER_ORIGIN
        if not is_outside or visit.role != "document" or visit.url in run.pages or not run.store.is_logged(visit.url):
            return False
        run.skipped[Reason.OTHER_ORIGIN] += 1
        run.outcomes[visit.url] = outcome_of(visit.problem)
        return True

    async def _process(self, queued: QueuedUrl) -> None:
        visits = await self._through_redirects(queued)
        if not self._put_off(queued, visits):
            await self._record(queued, visits)
        self.frontier.finish(queued)
        self._start_more()

    async def _record(self, queued: QueuedUrl, visits: list[Visit]) -> None:
        last = visits[-1]
        is_file = last.snapshot is not None and last.snapshot.media_type != formats.HTML
        self.frontier.downloaded(queued, len(last.data or b""), is_file=is_file)
        self._start_more()
        # A run may be cut short at any moment, and only the page that leads to a document can vouch for it.
        if self._unrecorded_starts and last.url not in self._unrecorded_starts:
            await asyncio.wait(self._unrecorded_starts.values())
        for visit in visits:
            await self._submit(visit)
            self._unrecorded_starts.pop(visit.url, None)
            self._follow_links_of(visit)
        self.fetched += 1

    async def _through_redirects(self, queued: QueuedUrl) -> list[Visit]:
        """A visit for each URL on the way. One may come twice, as when a cookie is set in between; the last counts."""
        visits: dict[str, Visit] = {}

        async def hop(queued: QueuedUrl) -> tuple[None, QueuedUrl | None]:
            visit = await self._visit(queued)
            visits.pop(visit.url, None)
            visits[visit.url] = visit
            if not visit.target or not (self.frontier.claim(visit.target) or visit.target in visits):
                return None, None
            return None, QueuedUrl(self.scope.address_of(visit.target))

        try:
            await redirects.follow(queued, hop)
        except DocumentError as error:
            last = next(reversed(visits.values()))
            last.problem, last.target = error.problem, None
        return list(visits.values())

    async def _visit(self, queued: QueuedUrl) -> Visit:
        key, url = queued.address
        origin = urls.origin(url)
        problem = self.scope.refusal(url) if queued.role == "document" else None
        problem = problem or self._throttle.given_up.get(origin) or await self._robots.refusal(url)
        problem = problem or self._series.refusal(key)
        if self._trial and not problem and not self.scope.is_start_target(key):
            problem = self._trial.refusal(queued)
        if self._audiences and not problem and self._audiences.is_open_file(key):
            problem = OPEN
        visit = Visit(key, queued.role, problem=problem) if problem else await self._visitor.visit(queued)
        if self._audiences and self._audiences.is_open_page(key, None):
            visit.again = None  # that this copy differs from the published one is no reason to fetch it twice
        if visit.problem and self.scope.is_start_target(key):
            self._problems[key] = visit.problem
        else:
            self._problems.pop(key, None)
        if not problem:
            self.answered |= visit.snapshot is not None
            await self._throttle.note_outcome(origin, visit.problem)
        return visit

    def _follow_links_of_start(self, visit: Visit) -> None:
        """Other pages' links wait for the trap filter to see their text. No trap leads to a start page."""
        is_first_answer = visit.url not in self._unrecorded_starts  # a changed page may be fetched twice
        if self.scope.is_start_target(visit.url) and is_first_answer and (task := asyncio.current_task()):
            self._unrecorded_starts[visit.url] = task
            self._follow_links_of(visit)
            self._start_more()

    def _follow_links_of(self, visit: Visit) -> None:
        navigation = visit.navigation
        page = self._run.pages.get(visit.url)
        if navigation is None and page and visit.problem and visit.problem.reason.status == Status.FAILED:
            navigation = self._run.store.navigation(page)  # the links of its last answer stand in
        navigation = navigation or Navigation()
        self.scope.actions.update(navigation.actions)
        if visit.http_status and visit.url not in self._unrecorded_starts:  # the filters need its text
            self._series.learn(visit, navigation)
        self._note_what_is_left(visit, navigation)
        self._follow(navigation.sitemaps, "sitemap")
        links = navigation.links
        if navigation.kind == "activity":
            links = [key for key in links if not (self.scope.admits(key) and self._must_wait(key, from_stream=True))]
        self._follow(links)
        if navigation.canonical and self.scope.is_portal(navigation.canonical):
            self._follow([navigation.canonical])

    def _note_what_is_left(self, visit: Visit, navigation: Navigation) -> None:
        self._not_followed.note_controls(visit.url, navigation.controls)
        for key in filter(self.scope.is_included, navigation.titled_actions):
            if action := self.scope.refusal(key):
                self._not_followed.note(key, f"its address looks like {action.message}, but its label names a document")
        if visit.problem == NO_FILE:
            self._not_followed.note_controls(visit.url.partition("#")[0], ["download"])
        self._languages.note_page(visit.url, navigation.links)
        self._passed_over |= navigation.passed_over
        self._follow([key for key in navigation.passed_over if urls.matches(self._config.allow, key)])
        for part in navigation.parts:
            if self._parts.get(visit.url) != part:
                self._parts.setdefault(part, visit.url)
                self.frontier.claim(part)
        problem = visit.problem
        if visit.role != "sitemap" or problem is None or problem.reason.status != Status.FAILED:
            return
        lists_documents = navigation.links or navigation.sitemaps or visit.url not in self._guessed_sitemaps
        if lists_documents and urls.origin(visit.url) not in self._throttle.given_up:
            self._not_followed.note(visit.url, f"a list of documents could not be read: {problem.message}", "index")
