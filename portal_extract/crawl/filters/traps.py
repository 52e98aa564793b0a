"""Cuts endless series of pages, such as calendars and growing paths.

A page is productive if it has new text, or new links that leave its series. Its links are trusted and always fetched.
Any other page is empty. A link that only continues the series of an empty page counts against that series' budget.
A series with new words on every page has no empty ones, so each series also has a length that no real one reaches.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from portal_extract.crawl.filters.url_patterns import UrlPattern, numbers_in, pattern_of

MAX_EMPTY_PAGES = 40
_MAX_IN_FLIGHT = 20  # on top of those: requests that are still in flight
_LIST_PAGES = 2000  # of one wording in a row, whose items bring no new text either
_INDEX_LINKS = 12  # more than a pager shows at once
_LONGEST_CHAIN = 1000  # pages that only lead to each other, as by "next"; a list's new items start the count again
_LARGEST_CALENDAR, _LARGEST_SERIES = 2000, 20_000  # pages that only their own series links to
_DEEP = 8  # slashes in a path


@dataclass(slots=True)
class _Series:
    empty: set[str] = field(default_factory=set)
    in_flight: set[str] = field(default_factory=set)
    finds: int = 0  # pages with new text that only an empty page led to
    length: int = 0  # the fetched pages that only carried it on

    @property
    def exhausted(self) -> bool:
        wasted = len(self.empty) - self.finds
        return wasted >= MAX_EMPTY_PAGES or wasted + len(self.in_flight) >= MAX_EMPTY_PAGES + _MAX_IN_FLIGHT


@dataclass(slots=True)
class _TrackedPage:
    url: str
    pattern: UrlPattern
    series: _Series
    parent: "_TrackedPage | None" = None
    trusted: bool = True
    fetched: bool = False
    productive: bool = False
    fingerprint: str | None = None
    steps: int = 0  # the links within its series that lead to it; 0 if a page of another kind does


class TrapGuard:
    def __init__(self) -> None:
        self._pages: dict[str, _TrackedPage] = {}
        self._series: defaultdict[UrlPattern | str, _Series] = defaultdict(_Series)
        self._first_with_text: dict[str, str] = {}
        self._patterns: set[UrlPattern] = set()
        self._lists: Counter[UrlPattern] = Counter()

    def refusal(self, url: str) -> str | None:
        """Why the URL is not fetched, or None; asked just before it is sent."""
        page = self._pages.get(url)
        if page is None or page.trusted or page.fetched or url in page.series.in_flight:
            return None
        if page.series.exhausted:
            return f"it carries on a series in which {MAX_EMPTY_PAGES} pages brought no new text and no other links"
        page.series.in_flight.add(url)
        return None

    def over_budget(self, url: str) -> str | None:
        """Why the URL is not fetched although its series still brings new words, or None."""
        page = self._pages.get(url)
        if page is None or page.fetched or not page.steps:
            return None
        if page.steps > _LONGEST_CHAIN:
            return f"it comes after {_LONGEST_CHAIN:,} pages that only lead to each other"
        budget = _LARGEST_CALENDAR if page.pattern.dated else _LARGEST_SERIES
        if page.series.length >= budget:
            return f"it carries on a series of {budget:,} pages that nothing else links to"
        return None

    def may_be_document(self, url: str) -> bool:
        """Whether a URL that was cut is numbered, as circulars are, and follows a page that has text."""
        page = self._pages[url]
        if page.parent is None or page.parent.fingerprint is None:
            return False
        return page.pattern == page.parent.pattern and not page.pattern.dated and bool(numbers_in(url))

    def hear(self, url: str, fingerprint: str | None, links: list[str]) -> None:
        """Note what a fetched URL brought. Passing the last crawl's pages first keeps a cut where it was."""
        page = self._pages.get(url) or self._add(url, pattern_of(url), None)
        page.series.in_flight.discard(url)
        page.fingerprint = fingerprint
        new_text = self._has_new_text(page)
        patterns = {link: pattern_of(link) for link in links if link not in self._pages}
        continuations = self._continuations(page, patterns, links, new_text)
        leads_out = self._leads_out(
            page, {link: pattern for link, pattern in patterns.items() if link not in continuations}
        )
        page.productive = page.productive or new_text or leads_out
        if not page.fetched:
            self._count(page, new_text)
            page.series.length += bool(page.steps)
        page.fetched = True
        for link, pattern in patterns.items():
            found = self._add(link, pattern, page)
            if link in continuations:
                found.series, found.trusted = page.series, False
                found.steps = 1 if leads_out else page.steps + 1
        if page.productive:
            for found in map(self._pages.__getitem__, links):
                # A month with an event in it is no reason to fetch its thirty empty days.
                found.trusted = found.trusted or leads_out or not (page.pattern.dated and found.pattern.dated)
                if not page.steps and found.series is not page.series:
                    found.steps = 0

    def _add(self, url: str, pattern: UrlPattern, parent: _TrackedPage | None) -> _TrackedPage:
        # A calendar's month, week and day views share one budget.
        key = pattern.path.partition("#")[0].rstrip("/") if pattern.dated else pattern
        self._patterns.add(pattern)
        page = self._pages[url] = _TrackedPage(url, pattern, self._series[key], parent)
        return page

    def _has_new_text(self, page: _TrackedPage) -> bool:
        segments = page.pattern.path.split("/")
        if page.fingerprint is None or len(segments) - len(set(segments)) > _DEEP:  # a loop may echo its own path
            return False
        return self._first_with_text.setdefault(page.fingerprint, page.url) == page.url

    def _count(self, page: _TrackedPage, new_text: bool) -> None:
        if new_text and page.parent:
            page.parent.series.finds += not (page.trusted and page.parent.productive)
            self._lists.pop(page.parent.pattern, None)
        elif not page.productive and not page.trusted:
            page.series.empty.add(page.url)

    def _continuations(
        self, page: _TrackedPage, patterns: dict[str, UrlPattern], links: list[str], new_text: bool
    ) -> set[str]:
        """Those of a page's new links that continue its series."""
        parent = page.parent
        if parent and not new_text and _grows(page, parent, links):
            page.series = parent.series
            return {link for link in patterns if link.startswith(_folder(page.url)) or _depth(link) > _depth(page.url)}
        if parent and _only_adds_a_date(page, parent):  # a calendar in the margin, which every page carries
            page.series = self._series[page.pattern._replace(path="")]
        counts = Counter(patterns.values())
        return {link for link, pattern in patterns.items() if self._continues(page, link, pattern, counts[pattern])}

    def _continues(self, page: _TrackedPage, link: str, pattern: UrlPattern, count: int) -> bool:
        """`count` is how many of the page's new links have this pattern."""
        if _refines(page.pattern, pattern):
            return True
        if count == 1 and pattern not in self._patterns:  # a title, unless the same text comes under each
            return _repeats_parent(page) and _folder(link) == _folder(page.url)
        if page.pattern.dated and pattern.dated:
            return True
        if pattern == page.pattern:
            return page.fingerprint is not None or count <= _INDEX_LINKS
        return page.parent is not None and pattern == page.parent.pattern and count <= 2  # two kinds that take turns

    def _leads_out(self, page: _TrackedPage, others: dict[str, UrlPattern]) -> bool:
        """Whether some new link is more than another view of this page, as /share?page=7 is of /list?page=7."""
        own = numbers_in(page.url)
        if all(own and pattern in self._patterns and numbers_in(link) == own for link, pattern in others.items()):
            return False
        self._lists[page.pattern] += page.fingerprint is not None
        return self._lists[page.pattern] <= _LIST_PAGES


def _refines(page: UrlPattern, link: UrlPattern) -> bool:
    """Whether a link sets, changes or clears one filter of a page that has others. A number may name a document."""
    if page.path != link.path or not any(page.query & link.query):
        return False
    changed = page.query ^ link.query
    return len({pair.partition("=")[0] for pair in changed}) == 1 and not any("#" in pair for pair in changed)


def _only_adds_a_date(page: _TrackedPage, parent: _TrackedPage) -> bool:
    is_same_page = page.pattern.path == parent.pattern.path and _repeats_parent(page)
    return is_same_page and page.pattern.dated and not parent.pattern.dated


def _repeats_parent(page: _TrackedPage) -> bool:
    return page.fingerprint is not None and page.parent is not None and page.fingerprint == page.parent.fingerprint


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def _depth(url: str) -> int:
    return url.partition("?")[0].count("/") - 2


def _grows(page: _TrackedPage, parent: _TrackedPage, links: list[str]) -> bool:
    """Whether the page is its parent again, at a longer address."""
    if _depth(page.url) > _depth(parent.url):
        step = page.url.removeprefix(_folder(parent.url))
        return _repeats_parent(page) or _depth(page.url) > _DEEP or _folder(page.url) + step in links
    grandparent = parent.parent
    if grandparent is None or not grandparent.pattern.path == parent.pattern.path == page.pattern.path:
        return False
    sizes = [sum(map(len, each.pattern.query)) for each in (grandparent, parent, page)]
    return page.fingerprint == parent.fingerprint and sizes[0] < sizes[1] < sizes[2]
