"""Extracting the stored snapshots again, offline, under the current rules."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.arguments import effective_config, recorded_config
from portal_extract.audit.diff import SectionDiff, section_diffs
from portal_extract.audit.words import quoted
from portal_extract.config import Config, rule_for
from portal_extract.config.rules import default_label, matching_rules, own_label
from portal_extract.crawl.engine.scope import Scope
from portal_extract.errors import RunError, UsageError
from portal_extract.model import Content
from portal_extract.publish.extraction_service import ExtractionService
from portal_extract.publish.publisher import settle
from portal_extract.publish.report import RunReport
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.reasons import Reason
from portal_extract.store.database import Database
from portal_extract.store.lock import write_lock
from portal_extract.store.queries import Queries
from portal_extract.store.records import Event, Extracted, Page
from portal_extract.store.search_index import Progress
from portal_extract.store.writer import Writer
from portal_extract.text.render import plain_text
from portal_extract.utils import urls

T = TypeVar("T")
_AT_ONCE = 16  # enough to keep the workers busy
_JUDGED = (None, Reason.EXPECTATION_FAILED, Reason.NOT_INDEXED)


class Replayed(Struct):
    """A snapshot that now reads otherwise."""

    url: str
    reason_before: Reason | None  # None: it gave text
    reason: Reason | None
    message: str | None
    text_sha256_before: str | None
    text_sha256: str | None
    notes: list[str]  # changes of title, date or label
    sections: list[SectionDiff]  # where it gave text both times


class Replay(Struct):
    replayed: int = 0
    reproduced: int = 0  # with the same outcome as before
    passed_over: int = 0  # documents in the export whose latest fetch kept no bytes
    changes: list[Replayed] = []
    report: RunReport | None = None  # of the run that applied it


def outside_any_loop(work: Callable[[], T]) -> T:
    """Examining runs an event loop, which a thread that has one already, as a notebook's does, cannot."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work).result()
    return work()


def refuse_unsettled(store: Queries, *events: Event) -> None:
    """Settling would publish an interrupted run's pages, perhaps under other labels than that run meant for them."""
    if run := store.unsettled_work(events):
        raise RunError(f"run {run} was interrupted and has pages that are not yet published; crawl first")


def is_replayable(store: Database, page: Page) -> bool:
    """Only a verdict on the stored bytes can be revised offline; one on the fetch cannot."""
    if page.role != "document" or page.snapshot is None:
        return False
    return page.reason in _JUDGED or bool(page.extraction and store.extraction(page.extraction).reason == page.reason)


def examine_again(
    store: Database,
    config: Config,
    examiner: ExtractionService,
    pages: Sequence[Page],
    on_examined: Callable[[Page, Visit], None],
) -> None:
    waiting, scope = iter(pages), Scope(config)

    async def work() -> None:
        for page in waiting:
            assert page.snapshot
            visit = Visit(page.url, fetched_at=page.fetched_at, http_status=page.http_status, target=page.target)
            visit.snapshot = examiner.under_current_config(store.snapshot(page.snapshot))
            visit.navigation, visit.fingerprint = store.navigation(page), page.fingerprint
            visit.etag, visit.modified, visit.read_under = page.etag, page.modified, page.read_under
            visit.known = page
            await examiner.examine(visit)
            visit.note_findings(scope.keys, partial(store.navigation, page))
            on_examined(page, visit)

    async def work_together() -> None:
        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))

    with store.errors():
        asyncio.run(work_together())


def replay(store: Queries, config: Config | None, patterns: Sequence[str], apply: bool, progress: Progress) -> Replay:
    replayer = _Replayer(recorded_config(store), effective_config(store, config), progress)
    if not apply:
        return replayer.replay(store, tuple(patterns), lambda visit: None)
    if patterns:
        raise UsageError("a replay that is applied covers every document, so that the store follows one set of rules")
    with write_lock(store.folder), Writer(store.folder) as writer:
        refuse_unsettled(store, "fetch")  # an interrupted replay is simply done again
        run = OpenRun(writer, replayer.config, "replay")
        try:
            result = replayer.replay(writer, (), run.record)
        except KeyboardInterrupt:
            run.abort("interrupted")
            raise
        result.report = settle(run)
    return result


class _Replayer:
    def __init__(self, config_before: Config, config: Config, progress: Progress) -> None:
        self._config_before, self.config, self._progress = config_before, config, progress

    def replay(self, store: Database, patterns: tuple[str, ...], record: Callable[[Visit], None]) -> Replay:
        published = {publication.url: publication for publication in store.published()}
        chosen = [page for url, page in store.pages().items() if not patterns or urls.matches(patterns, url)]
        if patterns and not chosen:
            raise UsageError(f"no stored URL matches {', '.join(patterns)}")
        pages = [page for page in chosen if is_replayable(store, page)]
        result = Replay(passed_over=len(published.keys() & {page.url for page in chosen} - {p.url for p in pages}))

        def on_examined(page: Page, visit: Visit) -> None:
            if change := self._compare(store, page, visit):
                result.changes.append(change)
            record(visit)
            result.replayed += 1
            self._progress("documents", result.replayed, len(pages))

        def pages_of(name: str) -> Callable[[int, int], None]:
            return lambda done, total: self._progress(f"pages of {name}", done, total)

        with closing(ExtractionService(store, self.config, published, pages_of, reuse=False)) as examiner:
            examine_again(store, self.config, examiner, pages, on_examined)
        result.reproduced = result.replayed - len(result.changes)
        result.changes.sort(key=lambda change: change.url)
        return result

    def _labels(self, page: Page, visit: Visit) -> tuple[str, str]:
        """The label before and after. A restricted one stays unless a rule names the document."""
        marks = visit.navigation.marks if visit.navigation else None
        named = own_label(self.config, matching_rules(self.config, page.url, marks), marks)
        kept = ", ".join(page.labels)
        before = kept or rule_for(self._config_before, page.url, page.marks).access_level
        return before or default_label(self._config_before), named or kept or default_label(self.config)

    def _compare(self, store: Database, page: Page, visit: Visit) -> Replayed | None:
        reason, message = (visit.problem.reason, visit.problem.message) if visit.problem else (None, None)
        old = store.extraction(page.extraction) if page.extraction and not page.reason else None
        new = visit.packed.record if visit.packed and not reason else None
        change = Replayed(page.url, page.reason, reason, message, _hash_of(old), _hash_of(new), [], [])
        if old and new and visit.packed:
            change.notes = _differences(access_level=self._labels(page, visit))
            if old.content != new.content:
                _describe(change, store.content(old), store.content(visit.packed), page.media_type or "")
        elif new and visit.packed:
            change.notes = [f"it reads {quoted(plain_text(store.content(visit.packed).elements))}"]
        return change if page.reason != reason or change.notes or change.sections else None


def _hash_of(extracted: Extracted | None) -> str | None:
    return extracted.text_sha256 if extracted else None


def _differences(**pairs: tuple[object, object]) -> list[str]:
    return [f"{key} goes from {before} to {after}" for key, (before, after) in pairs.items() if before != after]


def _describe(change: Replayed, before: Content, after: Content, media_type: str) -> None:
    change.sections = section_diffs(before, after, change.url, media_type)
    notes = _differences(title=(before.title, after.title), updated_at=(before.updated_at, after.updated_at))
    if notes or change.sections:
        change.notes += notes
    elif _without_divisions(before) != _without_divisions(after):
        change.notes.append("only its layout changes: pages, anchors or kinds of block")


def _without_divisions(content: Content) -> Content:
    """Stores of formats 1 and 2 do not record them, which is no change to the document."""
    return replace(content, elements=[replace(e, division=None, number=None, article=None) for e in content.elements])
