"""The review cases that a run leaves open. A URL has at most one."""

from portal_extract.model import Problem
from portal_extract.publish.lost_prose import large_losses, own_passages
from portal_extract.publish.reconciliation import Reconciliation
from portal_extract.publish.removals import HOLDS
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import Case, Page, Publication
from portal_extract.utils import urls

_GAPS_NAMED = 3


class CaseList:
    def __init__(self, run: OpenRun, found: Reconciliation) -> None:
        self._run, self._found = run, found
        self._cases: list[Case] = []
        self._losses = large_losses(run, own_passages(run.pages.values(), run.texts.extraction))

    def open_for(self, page: Page, problem: Problem | None, after: Publication | None) -> Problem | None:
        """Open the case that a settled URL needs, if any. A removal that is newly held is given back, for the log."""
        earlier = self._run.cases_before.get(page.url)
        is_exported = after is not None and after.change != "removed"
        if problem is None:
            if after and (note := self._about_delivered(page, after)):
                self._open(page, note)
        elif earlier and page.url in self._found.failures.waiting:
            self._cases.append(earlier)  # or it would be news again when the page is back
        elif problem.reason.status == Status.FAILED and is_exported and earlier and earlier.reason in HOLDS:
            self._cases.append(earlier)  # a failure confirms nothing, so the hold stands
        elif is_exported:
            self._open(page, cause := self.cause_of_staleness(page, problem))
            if cause.reason == Reason.REMOVAL_HELD and not self._run.had_case(page.url, cause.reason):
                return cause
        elif problem.reason.status != Status.SKIPPED:
            self._open(page, problem)
        return None

    def cause_of_staleness(self, page: Page, problem: Problem) -> Problem:
        """Why a document keeps its old text. For a redirect, that is the trouble at its end."""
        if page.url in self._found.removals.held:
            return Problem(Reason.REMOVAL_HELD, f"{problem.reason}: {problem.message}")
        end = self._found.addresses.end(page.url)
        if problem.reason.status == Status.SKIPPED and end.reason and end.url != page.url:
            return Problem(end.reason, f"it leads to {urls.readable(end.url)}: {end.message}")
        return problem

    def finish(self) -> list[Case]:
        self._open_unmatched_expectations()
        self._open_not_followed()
        for pattern, problem in self._found.permissions.cases.items():
            self._open(Page(pattern), problem)
        return self._cases

    def _about_delivered(self, page: Page, after: Publication) -> Problem | None:
        if not after.linked:
            return Problem(Reason.UNLINKED, "no page leads to it any more, although it still answers")
        found = self._found
        held = found.notices.news(page) or found.versions.flapping(page.url) or found.labels.kept(page.url)
        held = held or found.notices.still_shown(page)
        return held or self._run.differing_copies.get(page.url) or self._losses.get(page.url) or self._gaps(page, after)

    def _gaps(self, page: Page, after: Publication) -> Problem | None:
        if after.run != self._run.id and page.url not in self._run.cases_before:  # it had none, and has not changed
            return None
        if not self._run.texts.extraction(after.extraction).gaps:
            return None
        gaps = self._run.texts.content(after.extraction).gaps
        named = "; ".join(gap.element().text for gap in gaps[:_GAPS_NAMED])
        more = f"; and {len(gaps) - _GAPS_NAMED:,} more" * (len(gaps) > _GAPS_NAMED)
        return Problem(Reason.HAS_GAPS, f"it is delivered without these parts: {named}{more}")

    def _open(self, page: Page, problem: Problem) -> None:
        shown = self._run.pages.get(self._found.addresses.end(page.url).url, page)
        self._cases.append(self._run.case(page.url, problem, shown))

    def _open_not_followed(self) -> None:
        """Only a crawl that reached its end knows these, so any other run keeps the earlier ones."""
        if self._run.not_followed is None:
            self._cases += (case for case in self._run.cases_before.values() if case.reason == Reason.NOT_FOLLOWED)
        found = (self._run.not_followed or {}) | self._run.left_out
        for pattern in sorted(found.keys() - {case.url for case in self._cases}):
            self._open(Page(pattern), Problem(Reason.NOT_FOLLOWED, found[pattern]))

    def _open_unmatched_expectations(self) -> None:
        """A check that matches no document would otherwise pass for ever."""
        read = [url for url, page in self._run.pages.items() if not page.logged or page.logged.status != Status.SKIPPED]
        taken = {case.url for case in self._cases}
        for pattern in sorted({expect.match for expect in self._run.config.expect} - taken):
            if not any(urls.matches((pattern,), url) for url in read):
                self._open(Page(pattern), Problem(Reason.EXPECTATION_FAILED, "this [[expect]] matches no document"))
