"""One run from end to end: lock the store, sign in, crawl the portal, publish."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from twisted.python.failure import Failure

from portal_extract.config.schema import Audience
from portal_extract.crawl.auth.middleware import LoginMiddleware
from portal_extract.crawl.engine.audience_crawl import keep_links_alone, separate_session
from portal_extract.crawl.engine.client import Fetcher, SpiderClosingError
from portal_extract.crawl.engine.pending_items import PendingItems
from portal_extract.crawl.engine.scheduler import Scheduler
from portal_extract.crawl.engine.trial import Trial
from portal_extract.crawl.engine.visitor import Visitor
from portal_extract.crawl.items import PageItem
from portal_extract.crawl.middlewares.throttle import ThrottleMiddleware
from portal_extract.crawl.pages.workers import page_workers
from portal_extract.crawl.signals import run_finished
from portal_extract.errors import ConfigError, LoginError, PortalExtractError, RunError, StoreError, UnreachableError
from portal_extract.extraction.workers import WorkerPool
from portal_extract.model import Problem
from portal_extract.publish.accounts import AccountRun
from portal_extract.publish.audiences import Audiences, uses_accounts
from portal_extract.publish.extraction_service import ExtractionService
from portal_extract.publish.publisher import settle
from portal_extract.publish.renewed_links import record_renewals
from portal_extract.publish.report import RunReport
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.publish.withholding import Withholding
from portal_extract.readers import formats
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.reasons import Reason
from portal_extract.store import retention
from portal_extract.store.lock import write_lock
from portal_extract.store.records import ORDINARY, Outcome, Page
from portal_extract.store.writer import Writer
from portal_extract.text.fingerprint import fingerprint
from portal_extract.utils import urls

# A commit for each URL slows a crawl of small pages. A kill loses at most this much work, and nothing published.
_SECONDS_BETWEEN_COMMITS = 1
_INTERRUPTED = "interrupted; nothing was published, and the next run reuses this one's work"


@dataclass(frozen=True)
class CrawlOptions:
    store: Path
    full: bool = False  # ignore validators
    accept_removals: bool = False
    progress: Callable[[str], None] | None = None
    trial: Trial | None = None
    workers: WorkerPool | None = None  # for pages, if they have been started already


async def _sign_in(fetcher: Fetcher) -> None:
    try:
        await LoginMiddleware.of(fetcher.crawler).sign_in()
    except UnreachableError as error:  # the run goes on without a request, to mark the documents stale
        for origin in (*map(urls.origin, fetcher.config.start_urls), *fetcher.scope.upgraded.values()):
            ThrottleMiddleware.of(fetcher.crawler).give_up(origin, Problem(Reason.NETWORK_ERROR, str(error)))


class CrawlRun:
    """When it has ended it has a report, an error, or both."""

    # These exist while `is_recording` is true.
    recorder: OpenRun  # as the account that is crawling sees it
    extractor: ExtractionService
    _fetcher: Fetcher
    _workers: WorkerPool
    _whole: OpenRun
    _audiences: Audiences | None
    _withholding: Withholding
    _snapshots_before: dict[str, int | None]

    def __init__(self, options: CrawlOptions, *, items_need_text: bool = True) -> None:
        self.options, self.items_need_text = options, items_need_text
        self.report: RunReport | None = None
        self.error: PortalExtractError | None = None
        self._examining: set[asyncio.Task[None]] = set()
        self.in_pipelines = PendingItems()
        self.is_recording = False
        self._walks: list[Scheduler] = []  # one for each account so far
        self._failed_audiences: list[str] = []
        self.task: asyncio.Task[None] | None = None

    def start(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self.task = asyncio.create_task(self._run())

    async def ended(self) -> None:
        if self.task:
            await asyncio.wait([self.task])

    async def result(self) -> None:
        """Wait for the end, and raise what a fault in our own code raised."""
        await self.ended()
        if self.task and not self.task.cancelled():
            self.task.result()

    def interrupt(self) -> None:
        """As `stop` with no message, but also before the run has started."""
        if self.task is None:
            self.error = RunError(_INTERRUPTED)
        self.stop(None)

    def stop(self, cut_short: str | None) -> None:
        """End early. With a message, publish what was seen as a partial run; without one, publish nothing."""
        if self.task is None or self.task.done():
            return
        try:
            if self.is_recording and cut_short:
                self._publish("partial", cut_short)
        except PortalExtractError as error:
            self.error = error
        finally:
            self.task.cancel()

    async def _run(self) -> None:
        config, folder = self._fetcher.config, self.options.store
        try:
            if not config.start_urls:
                raise ConfigError("there is nothing to crawl: give a URL, or start_urls in portal.toml")
            with write_lock(folder):
                await _sign_in(self._fetcher)  # first, so that a rejected password leaves the store as it was
                with Writer(folder) as store, store.errors():
                    self.recorder = self._whole = OpenRun(store, config, "crawl")
                    self._audiences = Audiences(self._whole) if uses_accounts(self._whole) else None
                    await self._crawl_and_publish()
        except PortalExtractError as error:
            self.error = error
        finally:
            self.in_pipelines.close()

    async def _crawl_and_publish(self) -> None:
        try:
            await self._crawl()
            self._publish(*self._outcome())
        except asyncio.CancelledError:
            if self.report is None:
                self._abort("it was interrupted")
                self.error = self.error or RunError(_INTERRUPTED)
        except Exception as error:
            self._abort(str(error))
            raise

    async def _crawl(self) -> None:
        run = self._whole
        # A refresh may have nothing to extract, so its workers wait until they are needed.
        workers = self._workers = self.options.workers or page_workers(start=not run.pages)
        self.extractor = ExtractionService(run.store, run.config, run.published, self._page_progress, workers=workers)
        self._withholding = Withholding(run)
        self._snapshots_before = {url: page.snapshot for url, page in run.pages.items()}
        run.store.group_commits()
        with closing(self.extractor):
            self.is_recording = True
            walk = asyncio.create_task(self._walk_with_each_account())
            try:
                while not (await asyncio.wait([walk], timeout=_SECONDS_BETWEEN_COMMITS))[0]:
                    run.store.commit()
                if isinstance(walk.exception(), SpiderClosingError):
                    await asyncio.Future()  # until `stop`, which is told why the spider closes
                walk.result()
            finally:
                self.is_recording = False
                for task in (walk, *self._examining):
                    task.cancel()
                await asyncio.wait([walk, *self._examining])

    async def _walk_with_each_account(self) -> None:
        run = AccountRun(self._whole, ORDINARY) if self._audiences else self._whole
        failures = await self._walk(self._fetcher, run, None)
        if self._audiences and isinstance(run, AccountRun):
            self._audiences.finish(run, is_complete=not failures)
            for audience in run.config.audience:
                await self._walk_as(audience, self._audiences)

    async def _walk_as(self, audience: Audience, audiences: Audiences) -> None:
        """An account that cannot sign in keeps its answers of the last crawl, and holds up no other."""
        run = AccountRun(self._whole, audience.access_level)
        try:
            async with separate_session(self._fetcher, audience) as fetcher:
                await _sign_in(fetcher)
                failures = await self._walk(fetcher, run, audiences)
        except (LoginError, ConfigError) as error:
            failures = [str(error)]
            await self.in_pipelines.emptied()  # or its last items would be recorded as the next account's
        self._failed_audiences += (f"audience {audience.access_level}: {failure}" for failure in failures)
        audiences.finish(run, is_complete=not failures)

    async def _walk(self, fetcher: Fetcher, run: OpenRun, audiences: Audiences | None) -> list[str]:
        """Gives the causes for which the walk is not complete."""
        visitor = Visitor(fetcher, run, self._workers, conditional=not self.options.full)
        walk = Scheduler(fetcher, run, visitor, self._submit, self.options.trial, audiences)
        self.recorder = run
        self._walks.append(walk)
        with closing(visitor):
            await walk.walk()
        record_renewals(run, run.shared_pages() if isinstance(run, AccountRun) else ())
        if run.not_followed is not None:
            self._whole.not_followed = run.not_followed | (self._whole.not_followed or {})
        return walk.failures()

    def _publish(self, outcome: Outcome, message: str | None) -> None:
        self.is_recording = False
        if self._audiences:
            self._audiences.choose()
        self._finish(settle(self._whole, outcome, message, accept_removals=self.options.accept_removals))
        self._delete_repeated_bytes()

    def _delete_repeated_bytes(self) -> None:
        """A page whose bytes differ on each fetch, as with a view state, would else add its size every night."""
        store, pages = self._whole.store, self._whole.pages
        refetched = [
            url for url, old in self._snapshots_before.items() if old and url in pages and pages[url].snapshot != old
        ]
        # The run has published. If this fails, as on a full disk, the next run does it.
        with suppress(StoreError), store.transaction(durable=True):
            store.delete_blobs(retention.dispensable_bytes(store, refetched))

    def _abort(self, message: str) -> None:
        with suppress(StoreError):  # as on a full disk: the next run closes this one
            self._finish(self.recorder.abort(message))

    def _finish(self, report: RunReport) -> None:
        self.report = report
        self._fetcher.crawler.signals.send_catch_log(run_finished, report=report)

    def _outcome(self) -> tuple[Outcome, str | None]:
        walk = self._walks[0]
        if len(failures := walk.start_failures()) == len({start.key for start in walk.scope.starts}):
            self.error = UnreachableError("\n".join(failures))
            return "partial" if walk.answered else "aborted", "; ".join(failures)
        failures = walk.failures() + self._failed_audiences
        return ("partial", "; ".join(failures)) if failures else ("complete", None)

    async def _submit(self, visit: Visit) -> None:
        await self.in_pipelines.submit(visit)
        self._tell(f"at {urls.readable(visit.url)}")

    async def _examine(self, visit: Visit) -> None:
        """In a task that ends with the run, since it may fetch the page again and must not outlive the store."""
        self._examining.add(task := asyncio.create_task(self.extractor.examine(visit)))
        await asyncio.wait([task])
        self._examining.remove(task)
        if not task.cancelled():
            task.result()

    async def extract(self, visit: Visit) -> None:
        """Extract a visit, and keep what the link filters need of the result."""
        was_fetched = visit.problem is None
        if visit.navigation is None or not was_fetched:  # a file has no links, so an erased one need not be read
            self._withholding.apply(visit)
        await self._examine(visit)
        if not (was_fetched and self.is_recording):
            return
        run = self.recorder
        page = run.pages.get(visit.url) or Page(visit.url)
        visit.note_findings(self._walks[-1].scope.keys, partial(run.store.navigation, page))
        if visit.navigation and visit.navigation.kind:  # a listing's wording is no reason to follow more of it
            visit.fingerprint = None
        elif visit.fingerprint is None and visit.data and visit.snapshot and visit.snapshot.media_type == formats.HTML:
            # A trap may be made of pages that give no text, so the trap filter gets their whole body.
            tree = parse(visit.data, visit.snapshot.content_type, run.config.limits)
            tree.strip_tags(["script", "style"])
            visit.fingerprint = fingerprint(tree.body.text(separator=" ") if tree.body else "")
        self._withholding.apply(visit)
        if self._audiences and len(self._walks) > 1 and visit.role == "document":
            content = partial(run.store.content, visit.packed) if visit.packed and not visit.problem else None
            if self._audiences.is_open_page(visit.url, content):
                keep_links_alone(visit, run.store)

    def item_passed(self, item: object) -> None:
        self._item_left(item, None)

    def item_dropped(self, item: PageItem, exception: Exception) -> None:
        self._item_left(item, Problem(Reason.DROPPED, str(exception) or "an item pipeline dropped it"))

    def _item_left(self, item: object, dropped: Problem | None) -> None:
        if not self.is_recording:
            return
        try:
            pending = self.in_pipelines.find(item)
            # A failure that a pipeline drops stays a failure, or an outage would remove documents.
            if dropped and not (pending.visit.problem and pending.is_recorded):
                self._withholding.apply(pending.visit)  # it may have been dropped before it was extracted
                pending.visit.problem = pending.visit.problem or dropped
                self.recorder.record(pending.visit)
            elif not pending.is_recorded:
                raise RunError("a subclass of StorePipeline must call its process_item, which writes the log")
        except Exception as error:
            self.in_pipelines.fail(error)
        else:
            if not pending.done.done():
                pending.done.set_result(None)

    def item_failed(self, item: PageItem, failure: Failure) -> None:
        """The run ends, since the pipeline that failed may be the one that keeps a document back."""
        if not isinstance(error := failure.value, PortalExtractError):
            error = RunError(f"an item pipeline failed on {urls.readable(item.url)}: {error!r}; nothing was published")
        self.in_pipelines.fail(error)

    def _tell(self, news: str) -> None:
        if self.options.progress:
            done, waiting = sum(w.fetched for w in self._walks), self._walks[-1].frontier.waiting
            self.options.progress(f"{done:,} done, {waiting:,} to go; {news}")

    def _page_progress(self, name: str) -> Callable[[int, int], None]:
        return lambda done, total: self._tell(f"page {done} of {total} of {name}")
