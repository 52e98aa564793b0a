"""A run under way, which records each visit."""

from collections import Counter
from collections.abc import Container

import msgspec

from portal_extract.config import Config
from portal_extract.config.rules import matching_rules
from portal_extract.config.schema import Rule
from portal_extract.model import Problem
from portal_extract.publish import validators
from portal_extract.publish.report import RunReport, outcome_of
from portal_extract.publish.texts import Texts
from portal_extract.publish.visit import Visit
from portal_extract.reasons import HELD_VERSIONS, Reason, Status
from portal_extract.store import retention
from portal_extract.store.records import Case, Change, Counts, Entry, Event, Page, Publication, RunKind
from portal_extract.store.writer import Writer
from portal_extract.utils import urls

# These are found only when a run is published. While the content stands, later fetches are logged with the same one.
_SETTLED = (
    *HELD_VERSIONS,
    Reason.ALIAS,
    Reason.HIDDEN_LINK,
    Reason.LABEL_CONFLICT,
    Reason.ONLY_TEASERS,
    Reason.UNCLEAR_QUOTATION,
    Reason.NOT_INDEXED,
)
_TOLD_BY_MESSAGE = (Reason.HAS_GAPS, Reason.NEW_NOTICE, Reason.OBSOLETE, Reason.OUTDATED_COPY)  # another one is news


def recorded_config(config: Config) -> dict[str, object]:
    """What an auditor or a replay needs of the config. Nothing here leads to a secret."""
    kept = ("include", "exclude", "allow", "preset", "languages", "access_level", "wider_labels", "stylesheet_origins")
    table = {key: getattr(config, key) for key in (*kept, "ignore_stylesheets", "limits", "rule", "expect")}
    table["audience"] = [{"access_level": audience.access_level} for audience in config.audience]
    fetch = {"obey_robots": config.fetch.obey_robots, "obey_noindex": config.fetch.obey_noindex}
    return {"start_urls": [urls.masked(url) for url in config.start_urls], **table, "fetch": fetch}


class OpenRun:
    def __init__(self, store: Writer, config: Config, kind: RunKind) -> None:
        self.store, self.config, self.kind = store, config, kind
        self.starts = {urls.masked(url) for url in config.start_urls}
        self.id = store.begin_run(kind, recorded_config(config))
        self.pages = store.pages()
        self.known_before = set(self.pages)
        self.due = validators.mark_due(self.pages.values()) if kind == "crawl" else set()
        self.sheets = store.pages(stylesheets=True)
        self.published = {publication.url: publication for publication in store.published()}
        self.cases_before = {case.url: case for case in store.cases()}
        self.withheld = retention.withheld_urls(store)
        self.texts = Texts(store, config.limits)
        self.skipped: Counter[Reason] = Counter()
        self.outcomes: dict[str, str] = {}  # of every address that the run found: see `outcome_of`
        self.not_followed: dict[str, str] | None = None  # by URL pattern, the message of its case
        self.left_out: dict[str, str] = {}  # the same for pages that were fetched, and only look like no documents
        # The URLs of the cases that a person accepts in this run: held versions and removals, and labels.
        self.accepted: set[str] = set()
        self.accepted_labels: set[str] = set()
        # Set when it is published. A run that is no crawl is as complete as the latest crawl was.
        self.is_complete = self.accepts_removals = False
        # The documents whose audiences get different texts. Only a crawl compares them anew.
        differing = (case for case in self.cases_before.values() if case.reason == Reason.COPIES_DIFFER)
        self.differing_copies = {case.url: Problem(case.reason, case.message) for case in differing if kind != "crawl"}

    def rules(self, url: str) -> list[Rule]:
        """Those that match a URL, also by the marks of its latest answer."""
        return matching_rules(self.config, url, self.pages[url].marks if url in self.pages else None)

    def redirects(self) -> dict[str, str]:
        return {url: page.target for url, page in self.pages.items() if page.target}

    def standing_text(self, url: str, held: Container[str] = ()) -> int | None:
        """The extraction of a URL's latest answer. While that fails or is held, the published one stands for it."""
        version = self.pages[url] if self.pages[url].has_text and url not in held else self.published.get(url)
        return version.extraction if version else None

    def had_case(self, url: str, *reasons: Reason) -> Case | None:
        """The case that a URL had before this run, if it has one of these reasons."""
        case = self.cases_before.get(url)
        return case if case and case.reason in reasons else None

    def case(self, url: str, problem: Problem, evidence: Page | Publication) -> Case:
        """It dates from the run that first had the same problem."""
        earlier = self.had_case(url, problem.reason)
        is_news = earlier and problem.reason in _TOLD_BY_MESSAGE and earlier.message != problem.message
        since = earlier.since_run if earlier and not is_news else self.id
        return Case(url, problem.reason, problem.message, since, evidence.snapshot, evidence.extraction)

    def record(self, *visits: Visit) -> None:
        with self.store.transaction():
            for visit in visits:
                self._record(visit)

    def _record(self, visit: Visit) -> None:
        before = (self.sheets if visit.role == "stylesheet" else self.pages).get(visit.url)
        page = self._page_after(visit, before or Page(visit.url))
        page.logged = page.reason
        if before and before.logged in _SETTLED and not page.reason and self._same_content(before, visit):
            page.logged = before.logged
        self.log(self._entry(visit, page))
        if visit.role == "document" and page.reason:
            self.outcomes[page.url] = outcome_of(page.problem)
            if page.is_gone:
                self.skipped[page.reason] += 1
        # No state is kept for a link that was refused without a request, or outside links would fill the table.
        if before or visit.http_status or visit.target or not page.is_gone:
            self.save(page)

    def _entry(self, visit: Visit, page: Page) -> Entry:
        status = page.logged.status if page.logged else Status.OK
        event: Event = "fetch" if self.kind == "crawl" else "replay"
        entry = Entry(self.id, event, visit.url, visit.fetched_at, visit.http_status, status, page.logged)
        entry.status, entry.rule = status if visit.role == "document" else Status.SKIPPED, visit.rule
        if not page.logged:
            entry.change, entry.cause = self._change(page), page.cause
        entry.snapshot = page.snapshot if visit.snapshot else None
        entry.extraction = page.extraction if visit.packed else None
        if not (visit.packed and visit.packed.record.reason):
            entry.message = page.message or None
        return entry

    def log(self, entry: Entry) -> None:
        self.store.append(entry)

    def save(self, page: Page) -> None:
        self.store.save_page(page)
        (self.sheets if page.role == "stylesheet" else self.pages)[page.url] = page

    def _page_after(self, visit: Visit, before: Page) -> Page:
        problem = visit.problem
        if problem and problem.reason == Reason.NOT_A_DOCUMENT and visit.url in self.published:
            problem = Problem(Reason.CORRUPT, "it now answers with bytes that are no document")
        page = msgspec.structs.replace(before, role=visit.role, run=self.id, fetched_at=visit.fetched_at)
        page.http_status, page.cause = visit.http_status, visit.cause
        page.reason, page.message = (problem.reason, problem.message) if problem else (None, None)
        if visit.snapshot or not problem or problem.reason.status != Status.FAILED:
            page.target = visit.target
            page.etag, page.modified, page.read_under = visit.etag, visit.modified, visit.read_under
        if visit.snapshot:
            page.snapshot = self.store.add_snapshot(visit.snapshot, visit.data)
            page.extraction = self.store.add_extraction(visit.packed) if visit.packed else None
            page.media_type, page.rule, page.fingerprint = visit.snapshot.media_type, visit.rule, visit.fingerprint
            page.watched = visit.watched
            if page.watched and not page.watched.extraction:
                page.watched.extraction = page.extraction
            if self.kind == "crawl" and visit.role == "document":
                validators.note_answer(before, page, self.texts)
        if visit.navigation is not None:
            page.canonical, page.marks = visit.navigation.canonical, visit.navigation.marks
            page.navigation = self.store.add_bytes(msgspec.json.encode(visit.navigation))
        if before.logged is None:  # whether this answer is good too is known only when the run is published
            page.good_navigation = before.navigation if before.navigation != page.navigation else None
        return page

    def _change(self, page: Page) -> Change:
        return "new" if page.url not in self.published else "changed" if page.cause else "unchanged"

    def _same_content(self, before: Page, visit: Visit) -> bool:
        identity = before.extraction and self.store.extraction(before.extraction).identity
        return visit.packed is not None and visit.packed.record.identity == identity

    def abort(self, message: str) -> RunReport:
        """End the run and publish nothing. What it recorded is reused by the next."""
        with self.store.transaction(durable=True):
            head = self.store.finish_run(self.id, "aborted", message, Counts())
        return RunReport(self.id, "aborted", Counts(), head, message)
