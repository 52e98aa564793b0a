"""The last transaction of a run: it decides, logs what it altered, and publishes."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from portal_extract.config.rules import labelling_rule
from portal_extract.model import Problem
from portal_extract.publish.cases import CaseList
from portal_extract.publish.likely_noise import LikelyNoise, still_awaited
from portal_extract.publish.obsolete import mark_obsolete
from portal_extract.publish.reconciliation import Reconciliation
from portal_extract.publish.referrers import referrers_of
from portal_extract.publish.removals import HOLDS
from portal_extract.publish.report import Amendment, LabelChange, RunReport, outcome_of
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import Case, Cause, Change, Counts, Entry, Outcome, Page, Publication, Referrers
from portal_extract.utils import urls
from portal_extract.utils.clock import stamp

_ONLY_TEASERS = Problem(Reason.ONLY_TEASERS, "all of its text quotes documents that have a narrower label")
_NewChange = Literal["new", "changed"] | None


def settle(
    run: OpenRun, outcome: Outcome = "complete", message: str | None = None, *, accept_removals: bool = False
) -> RunReport:
    """Publish a run. Removals are held unless it, or for a replay the latest crawl, is complete."""
    last_crawl = outcome if run.kind == "crawl" else next(r.outcome for r in run.store.runs() if r.kind == "crawl")
    run.is_complete, run.accepts_removals = last_crawl == "complete", accept_removals
    report = RunReport(run.id, outcome, Counts(), "", message)
    with run.store.transaction(durable=True):
        found = Reconciliation(run)
        _Publisher(run, found, report).publish_all()
        report.cases, report.skipped = run.store.open_cases(), dict(run.skipped)
        report.waiting = {case.url for case in report.cases if _may_wait(case, found)}
        report.failed_again = found.failures.second_time
        _count(run, report)
        report.head = run.store.finish_run(run.id, outcome, message, report.counts)
    report.restricted = {
        case.url: min(labels) for case in report.cases if (labels := found.labels.restricted(case.url))
    }
    report.outcomes = run.outcomes
    report.idle_labels = _idle_labels(run)
    return report


def _may_wait(case: Case, found: Reconciliation) -> bool:
    is_first_failure = case.url in found.failures.waiting and case.reason.status == Status.FAILED
    return is_first_failure or case.reason == Reason.UNLINKED


def _count(run: OpenRun, report: RunReport) -> None:
    counts = report.counts
    for amendment in report.amendments:
        setattr(counts, amendment.change, getattr(counts, amendment.change) + 1)
    for case in report.urgent_cases:
        if case.reason in HOLDS and case.url in run.published:
            counts.held_removals += 1
        elif case.reason.status == Status.NEEDS_REVIEW:
            counts.needs_review += 1
    counts.failed = sum(case.reason.status == Status.FAILED for case in report.cases)  # also those that wait
    counts.skipped, counts.relabelled = run.skipped.total(), len(report.relabelled)


def _idle_labels(run: OpenRun) -> list[str]:
    """The rules that set a label and give it to no URL, since they match none or a narrower rule wins."""
    idle = {rule for rule in run.config.rule if rule.access_level}
    for url in run.pages if idle else ():
        rules = [rule for rule in run.rules(url) if rule.access_level]
        idle.discard(labelling_rule(run.config, rules) or next(iter(rules), None))
    return [rule.when or rule.match for rule in run.config.rule if rule in idle]


class _Publisher:
    def __init__(self, run: OpenRun, found: Reconciliation, report: RunReport) -> None:
        self._run, self._store, self._found, self._report = run, run.store, found, report
        self._cases = CaseList(run, found)
        self._likely_noise = LikelyNoise(run)
        self._moved_from = {new: old for old, new in found.removals.moved.items()}

    def publish_all(self) -> None:
        for url, page in sorted(self._run.pages.items()):
            if url not in self._found.reach.wanted:
                self._forget(page)
            elif page.role == "document" or url in self._run.published:
                self._settle(page)
        cases = mark_obsolete(self._run, self._found.graph, self._found.labels, self._cases.finish())
        self._store.replace_cases(cases)

    def _forget(self, page: Page) -> None:
        """Drop a URL that was never published and that nothing leads to any more. A restriction is not forgotten."""
        if page.logged is None:
            self._log(page, Status.SKIPPED, Problem(Reason.UNLINKED, "nothing links to it any more"), None)
        if not page.labels:
            self._store.forget_page(page.url)

    def _settle(self, page: Page) -> None:
        before, problem = self._run.published.get(page.url), self._found.verdict(page)
        after = self._with_new_text(page, before) if problem is None else None
        if after is None:
            problem = problem or _ONLY_TEASERS
            after = before and self._without_new_text(page, before, problem)
        amendment = self._publish(before, after) if after and after.run == self._run.id else None
        if after and problem is None and after.change is None:
            self._report.counts.unchanged += 1
        if problem and problem.reason.status == Status.SKIPPED and not page.reason:
            self._run.skipped[problem.reason] += 1
        self._run.outcomes[page.url] = outcome_of(problem)
        self._log_verdict(page, problem, before, after)
        settled = replace(self._found.remembered(page), logged=problem.reason if problem else None)
        settled.awaited = self._announce(page, before, after, amendment)
        if settled != page:
            self._store.save_page(settled)
            page.logged = settled.logged
        if held := self._cases.open_for(page, problem, after):
            self._log(page, Status.SKIPPED, held, None)

    def _with_new_text(self, page: Page, before: Publication | None) -> Publication | None:
        """The state of a document whose latest answer is credible. None if nothing but teasers is left of it."""
        found = self._found
        version = before if before and self._is_same_version(before, page) else page
        if not (extraction := found.teasers.without(page.url, version)):
            return None
        (label,), audiences = found.labels.of(page.url), self._audiences(page.url)
        linked, referrers = found.is_linked(page.url), self._referrers(page)
        if isinstance(version, Publication):
            fresh = replace(version, stale=False, stale_since=None, stale_reason=None, linked=linked)
            fresh = replace(fresh, access_level=label, audiences=audiences, referrers=referrers)
            return self._carried(version, fresh, extraction)
        assert page.snapshot
        moved_from = before.moved_from if before else self._moved_from.get(page.url)
        earlier = before or self._run.published.get(moved_from or "")
        changed_at = earlier.text_since if earlier and self._is_same_text(earlier, extraction) else page.fetched_at
        state = (*self._change(page, before, extraction), page.snapshot, extraction, page.fetched_at, page.rule, label)
        after = Publication(self._run.id, page.url, *state, stale=False, linked=linked, changed_at=changed_at)
        return replace(after, moved_from=moved_from, referrers=referrers, audiences=audiences)

    def _change(self, page: Page, before: Publication | None, extraction: int) -> tuple[_NewChange, Cause | None]:
        if before is None:
            return "new", None
        old, new = self._run.texts.extraction(before.extraction), self._run.texts.extraction(extraction)
        is_same_text = old.text_sha256 == new.text_sha256
        if old.identity == new.identity:  # which a cut keeps, so another text means that a teaser has gone or come back
            return (None, None) if is_same_text else ("changed", "rule")
        is_only_a_teaser = is_same_text and extraction != page.extraction
        return (None, None) if is_only_a_teaser else ("changed", page.cause or "portal")

    def _is_same_version(self, before: Publication, page: Page) -> bool:
        """Whether the published record stands. A new rule may alter only its date or selector, which is no change."""
        if page.audiences and before.labels != self._found.labels.audiences(page.url):
            return False  # its evidence may be another account's copy
        texts = self._run.texts
        old, new = texts.as_read(before.extraction), texts.extraction(page.extraction)
        if old.identity != new.identity:
            return False
        is_reread = (old.options, old.extractor) != (new.options, new.extractor)
        return not is_reread or (old.content, old.selector) == (new.content, new.selector)

    def _without_new_text(self, page: Page, before: Publication, problem: Problem) -> Publication:
        """A published document that gave no good text leaves the export, or stays in it as stale."""
        found, url = self._found, before.url
        labels = found.labels.of(url)
        # With labels that disagree, no text is better than a text under the wrong one.
        is_label_certain = len(labels) == 1 or found.labels.is_supported(url, before.access_level)
        label = min(labels) if len(labels) == 1 or not is_label_certain else before.access_level
        stays = is_label_certain and problem is not _ONLY_TEASERS and not found.removals.is_removed(url)
        # Its latest text, which is held, may be no copy of an erased document although the published one is.
        stays = stays and not found.teasers.erased.original_of(self._run.texts, before.extraction)
        if not (stays and (extraction := found.teasers.without(page.url, before))):
            return replace(before, run=self._run.id, change="removed", cause=None, access_level=label)
        stale = replace(
            before,
            access_level=label,
            audiences=self._audiences(url),
            linked=found.is_linked(url),
            stale=True,
            stale_since=before.stale_since or (page.fetched_at if page.run == self._run.id else stamp()),
            stale_reason=self._cases.cause_of_staleness(page, problem).reason,
            referrers=self._without_narrower_pages(before),
        )
        return self._carried(before, stale, extraction)

    def _carried(self, before: Publication, after: Publication, extraction: int) -> Publication:
        """The same version. It gets a new row only if a label, a flag or a teaser has changed."""
        now = replace(after, run=self._run.id, change=None, cause=None, changed_at=before.text_since)
        if not self._is_same_text(before, extraction):
            return replace(now, change="changed", cause="rule", extraction=extraction, changed_at=stamp())
        return replace(before, change=None, cause=None) if after == before else now

    def _is_same_text(self, before: Publication, extraction: int) -> bool:
        """As exported, without teasers."""
        texts = self._run.texts
        return texts.extraction(before.extraction).text_sha256 == texts.extraction(extraction).text_sha256

    def _audiences(self, url: str) -> str | None:
        labels = self._found.labels.audiences(url)
        return msgspec.json.encode(labels).decode() if len(labels) > 1 else None

    def _referrers(self, page: Page) -> str | None:
        """A record names no page that its own readers may not read. Even an address can spell out a title."""
        found = self._found
        holders = [url for url in found.reach.shown_on.get(page.url, ()) if found.labels.may_show(url, page.url)]
        if not holders:
            # A file that loses its last link keeps its title, unless that came from a page with a narrower label.
            before = self._run.published.get(page.url)
            kept = self._store.referrers_in(self._without_narrower_pages(before) if before else None)
            return self._blob(Referrers([], kept.link_text))
        return self._blob(referrers_of(self._run, self._found.addresses, page, holders))

    def _without_narrower_pages(self, before: Publication) -> str | None:
        pages = self._store.referrers(before).linked_from
        allowed = [url for url in pages if self._found.labels.may_show(url, before.url)]
        return before.referrers if allowed == pages else self._blob(Referrers(allowed))

    def _blob(self, referrers: Referrers) -> str | None:
        return None if referrers == Referrers() else self._store.add_bytes(msgspec.json.encode(referrers))

    def _publish(self, before: Publication | None, after: Publication) -> Amendment | None:
        self._store.publish(after)
        earlier = before or self._run.published.get(after.moved_from or "")
        if earlier and earlier.labels != after.labels and after.change != "removed":
            self._report.relabelled.append(LabelChange(after.url, ", ".join(earlier.labels), ", ".join(after.labels)))
        page = self._run.pages[after.url]
        if after.change == "changed" and page.has_text and page.watched and page.watched.is_all_that_changed:
            self._report.counts.unchanged += 1
            self._report.with_new_volatile_lines.append(after.url)
        elif after.change:
            self._report.amendments.append(amendment := self._amendment(after, after.change, after.cause))
            return amendment
        return None

    def _amendment(self, version: Publication, change: Change, cause: Cause | None) -> Amendment:
        title = self._store.referrers(version).link_text or self._run.texts.extraction(version.extraction).title
        # The notification must not name a document that has moved into a restricted area.
        successor = self._found.removals.moved.get(version.url)
        label = min(self._found.labels.restricted(successor or ""), default=version.access_level)
        return Amendment(version.url, change, cause, title, label, successor)

    def _announce(
        self, page: Page, before: Publication | None, after: Publication | None, amendment: Amendment | None
    ) -> tuple[int, ...]:
        """Add what is to be notified of a document to the news. Gives the new value of Page.awaited."""
        if before and self._run.kind != "crawl" and not amendment:
            return page.awaited
        awaited = still_awaited(page)
        if amendment:
            lines = self._likely_noise.changed_lines(page, before) if before and amendment.cause == "portal" else None
            awaited = awaited | lines if lines and awaited is not None else None
        if awaited is None and (news := amendment or (after and self._amendment(after, "changed", "portal"))):
            self._report.news.append(news)
        return tuple(sorted(awaited or ()))

    def _log_verdict(
        self, page: Page, problem: Problem | None, before: Publication | None, after: Publication | None
    ) -> None:
        change: Change | None = after.change if after else None
        notes = _flag_changes(before, after)
        if change == "removed":
            if successor := self._found.removals.moved.get(page.url):
                notes.append(f"it moved to {urls.readable(successor)}")
        elif after and self._run.texts.is_derived(after.extraction):
            page = page if problem else replace(page, snapshot=after.snapshot, extraction=after.extraction)
            if self._run.kind != "review" or change:
                self._report.with_teasers.append(page.url)
                notes.append("lines that quote a document with a narrower label were dropped")
        # A text that changes although its page did not, as when a teaser is dropped, has no fetch entry to say so.
        is_unlogged = change == "removed" or page.logged or (change == "changed" and not page.cause)
        change = change if is_unlogged else None
        if change or notes or (problem and problem.reason) != page.logged:
            self._log(page, problem.reason.status if problem else Status.OK, problem, change, *notes)

    def _log(self, page: Page, status: Status, problem: Problem | None, change: Change | None, *notes: str) -> None:
        entry = Entry(self._run.id, "settle", page.url, stamp(), page.http_status, status, change=change)
        if problem:
            entry.reason, notes = problem.reason, (problem.message, *notes)
        entry.message = "; ".join(filter(None, notes)) or None
        if not page.reason:
            entry.rule, entry.snapshot, entry.extraction = page.rule, page.snapshot, page.extraction
        self._store.append(entry)


def _flag_changes(before: Publication | None, after: Publication | None) -> list[str]:
    flags = ("access_level", "audiences", "linked") if before and after else ()
    changed = [flag for flag in flags if getattr(before, flag) != getattr(after, flag)]
    return [f"{flag} went from {getattr(before, flag)} to {getattr(after, flag)}" for flag in changed]
