"""What can be known only when a run ends: aliases, held versions, removals, links and labels.

They are worked out in order. Each step is given the results of the steps that it needs.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from portal_extract.config.marks import find_marks
from portal_extract.config.rules import matching_rules, own_label
from portal_extract.model import Problem
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.calendars import calendar_pages, case_of_calendar
from portal_extract.publish.failures import Failures
from portal_extract.publish.labels import Labels
from portal_extract.publish.link_graph import LinkGraph, Reach
from portal_extract.publish.listings import quoting_listings
from portal_extract.publish.notices import Notices
from portal_extract.publish.numbered_copies import cases_of_copies, numbered_copies
from portal_extract.publish.permissions import Permissions
from portal_extract.publish.removals import Removals
from portal_extract.publish.run import OpenRun
from portal_extract.publish.teasers import Teasers
from portal_extract.publish.versions import Versions
from portal_extract.publish.withholding import erased_elsewhere
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store.records import KIND_NAMES, Page
from portal_extract.utils import urls

_UNLINKED_CRAWLS = 2  # a link may be missing for one night, while a page is edited
_HIDDEN = Problem(Reason.HIDDEN_LINK, "only hidden content links to it")


class Reconciliation:
    def __init__(self, run: OpenRun) -> None:
        self.run = run
        self.addresses = addresses = Addresses(run)
        self.versions = versions = Versions(run, addresses)
        named, ruled_out = _apply_rules(run, versions.held)
        self.permissions = Permissions(run)
        # The documents that the config takes out, and listings.
        self.withdrawn = withdrawn = erased_elsewhere(run, addresses) | self.permissions.drafts | ruled_out
        withdrawn |= _listings(run, addresses, withdrawn, versions.held)
        self.removals = removals = Removals(run, addresses, versions, withdrawn)
        self.graph = LinkGraph(run, addresses, removals.held | versions.held.keys(), run.pages)
        self.reach = reach = Reach(run, self.graph)
        withdrawn |= {url: _HIDDEN for url in reach.of_erased & run.published.keys() if url not in withdrawn}
        removals.add_unreached(reach.hidden)
        # Whether the run may have met an outage.
        self.in_doubt = removals.in_doubt or bool(removals.held) or reach.is_start_blank
        self.unlinked = _unlinked(run, reach, counts=run.kind == "crawl" and not self.in_doubt)
        removals.add_unreached(url for url, crawls in self.unlinked.items() if crawls >= _UNLINKED_CRAWLS)
        self.failures = Failures(run, addresses, reach.wanted)
        self.labels = Labels(run, self.graph, removals, named | self.permissions.labels)
        exported = (page for url, page in run.pages.items() if removals.text_of(url) == page.extraction)
        self.notices = Notices(run, [page for page in exported if page.has_text])
        self.teasers = Teasers(run, self.graph, self.labels, removals.text_of)

    def verdict(self, page: Page) -> Problem | None:
        """Why this URL gives no new text."""
        url = page.url
        if problem := self.withdrawn.get(url):
            return problem
        if self.unlinked.get(url) == _UNLINKED_CRAWLS and not page.is_gone and url not in self.addresses.moves:
            return Problem(Reason.NO_LONGER_LINKED, "nothing on the portal leads to it any more")
        if problem := self.versions.held.get(url):
            return problem
        if url in self.run.published and self.addresses.is_diverted(url):
            end = urls.readable(self.addresses.end(url).url)
            return Problem(Reason.HTTP_ERROR, f"it redirects for the time being to {end}, which is not fetched")
        if page.reason == Reason.REDIRECT and self.addresses.is_loop(url):
            return Problem(Reason.REDIRECT_LOOP, "its redirects lead round in a circle")
        if url in self.reach.hidden and not page.is_gone:
            return _HIDDEN
        if page.reason and not page.renews:  # else the document that it renews has the problem
            return page.problem
        if url in self.addresses.moves:
            return Problem(Reason.ALIAS, f"of {self.addresses.moves[url]}")
        return self.labels.conflict(url) or self.teasers.doubt(url)

    def is_linked(self, url: str) -> bool:
        """No document becomes unlinked during a possible outage."""
        before = self.run.published.get(url)
        return url in self.reach.linked or (self.in_doubt and before is not None and before.linked)

    def remembered(self, page: Page) -> Page:
        """The page with what later runs must know, since the links and answers that show it may be gone by then."""
        url = page.url
        page = replace(
            page,
            labels=self.labels.to_remember(page),
            released_from=self.labels.released_from(page),
            is_hidden=url in self.reach.hidden if self.graph.is_file(url) else page.is_hidden,
            margins=self.notices.margins.get(url, page.margins),
            unlinked=self.unlinked.get(url, 0),
            failures=self.failures.in_a_row.get(url, 0),
            recent_texts=self.versions.recent_texts.get(url, page.recent_texts),
        )
        # An error page or a cut answer may carry the ETag of the whole page, and 304s would then keep it for ever.
        return replace(page, etag=None, modified=None) if url in self.versions.held else page


def _unlinked(run: OpenRun, reach: Reach, *, counts: bool) -> dict[str, int]:
    """For each URL that nothing leads to, in how many complete crawls in a row. `counts` is whether this is one."""
    found = {url: page.unlinked for url, page in run.pages.items() if url not in reach.linked}
    for url in found if counts else ():
        # Without its token it cannot be asked for, so a second crawl could tell no more.
        found[url] += _UNLINKED_CRAWLS if urls.is_masked(url) or run.pages[url].is_renewed else 1
    return {url: min(crawls, _UNLINKED_CRAWLS) for url, crawls in found.items()}


def _apply_rules(run: OpenRun, held: Collection[str]) -> tuple[dict[str, str], dict[str, Problem]]:
    """The labels that the config gives by name, and the documents that it takes out.

    They hold also for a page that could not be fetched, so that an outage delays no new restriction.
    """
    named, withdrawn = {}, {}
    for url, page in run.pages.items():
        marks = _marks(run, page, is_good=page.has_text and url not in held)
        rules = matching_rules(run.config, url, marks)
        if label := own_label(run.config, rules, marks):
            named[url] = label
        if url not in run.published and not page.has_text:
            continue
        if urls.matches(run.config.exclude, url):
            withdrawn[url] = Problem(Reason.EXCLUDED, "exclude matches it")
        elif next((rule.index for rule in rules if rule.index is not None), True) is False:
            withdrawn[url] = Problem(Reason.NOT_INDEXED, "a rule sets index = false")
        if (problem := page.problem) and (problem.reason == Reason.ERASED or (url in withdrawn and page.is_gone)):
            withdrawn[url] = problem  # the fetch has logged its own reason
    return named, withdrawn


def _listings(
    run: OpenRun, addresses: Addresses, withdrawn: Collection[str], held: Collection[str]
) -> dict[str, Problem]:
    def text_of(url: str) -> int | None:
        return None if url in withdrawn or run.pages[url].is_gone else run.standing_text(url, held)

    def may_be_left_out(url: str) -> bool:
        return url not in held and not any(rule.index for rule in run.rules(url))

    kinds = dict.fromkeys(filter(may_be_left_out, quoting_listings(run, addresses, text_of)), "listing")
    copies = {url: base for url, base in numbered_copies(run, text_of).items() if may_be_left_out(url)}
    kinds |= dict.fromkeys(copies, "old revision")
    calendar = list(filter(may_be_left_out, calendar_pages(run, text_of)))
    kinds |= dict.fromkeys(calendar, "calendar")
    run.left_out = cases_of_copies(copies) | case_of_calendar(calendar)
    return {url: Problem(Reason.NOT_INDEXED, KIND_NAMES[kind]) for url, kind in kinds.items()}


def _marks(run: OpenRun, page: Page, *, is_good: bool) -> dict[str, bool]:
    """An error page or a listing lacks the document's marks, so those of the published text count too."""

    def marks_of(snapshot_id: int | None, known: Mapping[str, bool]) -> dict[str, bool]:
        def read() -> tuple[bytes, str]:
            snapshot = run.texts.snapshot(snapshot_id)
            is_page = snapshot.media_type == formats.HTML and run.store.has_blob(snapshot.sha256)
            return run.store.blob(snapshot.sha256) if is_page else b"", snapshot.content_type

        return find_marks(run.config, page.url, known, read) if snapshot_id else {}

    marks = marks_of(page.snapshot, page.marks) if page.media_type == formats.HTML else {}
    if not is_good and (before := run.published.get(page.url)):
        marks |= {mark: True for mark, matches in marks_of(before.snapshot, {}).items() if matches}
    return marks
