"""Access labels. Any label but the default one is restricted.

A rule that names a document decides its label. Every other document collects restricted labels from four places: its
own earlier runs, its other addresses, the documents whose text it has, and the pages through which it is reached.
Nothing is ever taken away here, except by a person's accepted case.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property

import msgspec

from portal_extract.config.rules import PRIVATE_LABEL, default_label, known_labels
from portal_extract.config.schema import Config
from portal_extract.model import Problem
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.restricted_text import RestrictedText
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import flat, lines_of
from portal_extract.readers.formats import named_like_a_file
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import ORDINARY, Page
from portal_extract.utils import urls

_HOME_ITSELF = ("?", "index.", "default.")
_NONE: frozenset[str] = frozenset()


class Labels:
    def __init__(
        self,
        run: OpenRun,
        addresses: Addresses,
        graph: LinkGraph,
        *,
        named: Mapping[str, str],
        moved: Mapping[str, str],
        held: Collection[str],
        text_of: Callable[[str], int | None],
        is_complete: bool,
    ) -> None:
        """`named` has the labels that rules and private marks give, and `held` the URLs whose new text is in doubt.

        `text_of` gives the extraction that a URL would export.
        """
        self._run, self._pages, self._addresses, self._graph = run, run.pages, addresses, graph
        self._named, self._moved, self._held, self._text_of = named, moved, held, text_of
        self._is_complete = is_complete
        self.default = default_label(run.config)
        self.text = RestrictedText(run)
        self._starts = {urls.masked(url) for url in run.config.start_urls}
        self._default_of_run = cache(self._recorded_default)
        self._labels = {url: frozenset([label]) for url, label in named.items() if label != self.default}
        self._remembered = {url: kept for url in run.pages if url not in named and (kept := self._memory(url))}
        self._evidence: defaultdict[str, set[str]] = defaultdict(set)  # the labels that this run gives cause for
        self._certain: set[str] = set()  # restricted by a redirect, a canonical link or the pages that lead to it
        self._sources: defaultdict[str, set[str]] = defaultdict(set)  # the restricted documents it takes a label from
        self._open: set[str] = set()  # reached through open pages alone
        self._offered: set[str] = set()  # a start URL, or linked from an open page
        self._labels |= self._remembered
        self._audiences: dict[str, tuple[str, ...]] = {}
        self.is_observed = any(page.audiences for page in run.pages.values())
        if self.is_observed:
            self._observe()
        elif self._labels:
            self._spread()

    # What the publisher asks.

    def of(self, url: str) -> frozenset[str]:
        """One label, or the several restricted ones that disagree."""
        labels = self._labels.get(url, _NONE)
        if len(labels) == 2 and PRIVATE_LABEL in labels:
            # A private mark names no audience, so it is no conflict. The label that the document had wins.
            had = self._remembered.get(url, _NONE)
            return had if len(had) == 1 else labels - {PRIVATE_LABEL}
        return labels or frozenset([self.default])

    def restricted(self, url: str) -> frozenset[str]:
        return self.of(url) - {self.default}

    def audiences(self, url: str) -> tuple[str, ...]:
        """Every label under which it is exported."""
        return self._audiences.get(url) or (min(self.of(url)),)

    def may_show(self, url: str, other: str) -> bool:
        """Whether all who may read `other` may read `url`."""
        return not self.restricted(url) or (
            len(self.of(url)) == 1 and {*self.audiences(other)} <= {*self.audiences(url)}
        )

    def _observe(self) -> None:
        for url, page in self._pages.items():
            if page.audiences and (url not in self._named or ORDINARY not in page.audiences):
                self._labels.pop(url, None)
                if page.audiences != (ORDINARY,):
                    self._audiences[url] = page.audiences
                    self._labels[url] = frozenset(page.audiences[:1])

    def is_supported(self, url: str, label: str) -> bool:
        """Whether this run still gives cause for a label, so that it is not merely remembered."""
        return label in self._evidence.get(url, ())

    def to_remember(self, page: Page) -> tuple[str, ...]:
        """A URL keeps its labels only if it has, or had, a text of its own."""
        has_own_text = self._text_of(page.url) or (page.extraction and page.url not in self._held and not page.is_gone)
        if has_own_text or page.labels or page.url in self._run.published:
            return tuple(sorted(self.restricted(page.url)))
        return ()

    def released_from(self, page: Page) -> tuple[str, ...]:
        """The restricted documents whose text or links a person has ruled not to restrict this one."""
        if page.url not in self._run.accepted_labels:
            return page.released_from
        return tuple(sorted({*page.released_from, *self._sources.get(page.url, ())}))

    def conflict(self, url: str) -> Problem | None:
        """Why a document cannot be exported under any label yet."""
        if len(labels := self.of(url)) > 1:
            return Problem(Reason.LABEL_CONFLICT, f"its restricted sources disagree: {', '.join(sorted(labels))}")
        if url in self._run.published or url in self._named or url in self._run.accepted_labels:
            return None
        if url not in self._labels and self._misses_restricted_pages:
            why = "no crawl has reached the restricted pages yet, and it may copy or quote one"
            return Problem(Reason.LABEL_CONFLICT, f"{why}; let a crawl run to its end")
        if url in self._open or self.is_observed:
            return None
        # This account may be shut out of a page for good. That holds up only the files that no page at all links to.
        waits_for_forbidden = url not in self._labels and self._graph.is_file(url)
        for page in self._unread:
            if page.url != url and self.of(page.url) != labels and (waits_for_forbidden or not page.is_gone):
                why = f"no open page links to it, and {urls.readable(page.url)} could not be read, which may make it"
                return Problem(Reason.LABEL_CONFLICT, f"{why}: {', '.join(sorted(self.of(page.url)))}")
        return None

    def kept(self, url: str) -> Problem | None:
        """The case of a document that stays restricted although open pages lead to it. A person may open it."""
        if url not in self._labels or url in self._named or url in self._certain or url not in self._offered:
            return None
        source = min(self._sources.get(url, ()), default=None)
        why = f"because of {urls.readable(source)}" if source else "as it was before"
        return Problem(Reason.LABEL_KEPT, f"it stays {', '.join(self.of(url))}, {why}, although open pages lead to it")

    # Memory.

    def _memory(self, url: str) -> frozenset[str]:
        if url in self._run.accepted_labels:
            return _NONE
        labels, before = set(self._pages[url].labels), self._run.published.get(url)
        # A store of format 1 has the label in the publication alone.
        if before and before.changed_at is None and before.access_level != self._default_of_run(before.run):
            labels.add(before.access_level)
        return frozenset(self._renamed.get(label, label) for label in labels) - {self.default}

    def _recorded_default(self, run: int) -> str:
        return default_label(msgspec.json.decode(self._run.store.config_of(run), type=Config))

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """A label that has left the config is renamed if the rules now give all its documents one restricted label."""
        known = known_labels(self._run.config)
        now: defaultdict[str, set[str]] = defaultdict(set)
        for url, before in self._run.published.items():
            if url in self._named and before.access_level not in known:
                now[before.access_level].add(self._named[url])
        return {old: min(new) for old, new in now.items() if len(new) == 1 and self.default not in new}

    def _was_open(self, url: str) -> bool:
        return url in self._run.published and url not in self._remembered

    # Spreading. Each step only adds labels, so the loop ends.

    def _spread(self) -> None:
        is_growing = True
        while is_growing:
            is_growing = self._spread_to_other_addresses() | self._spread_along_links() | self._spread_to_copies()

    def _give(self, url: str, source: str, *, is_certain: bool) -> bool:
        """Pass the labels of `source` on to `url`, and say whether that added any."""
        if url in self._named or url == source or url not in self._pages:
            return False
        if not is_certain:
            self._sources[url].add(source)
            if url in self._run.accepted_labels or source in self._pages[url].released_from:
                return False
        else:
            self._certain.add(url)
        before = self._labels.get(url, _NONE)
        self._evidence[url] |= self._labels[source]
        self._labels[url] = before | self._labels[source]
        return self._labels[url] != before

    def _spread_to_other_addresses(self) -> bool:
        added = False
        for url in self._addresses.moves:
            if url in self._labels and self._is_name_of(url, end := self._addresses.end(url).url):
                added |= self._give(end, url, is_certain=url in self._named)
        for url, successor in self._moved.items():
            if url in self._labels:
                added |= self._give(successor, url, is_certain=False)
        for url, page in self._pages.items():
            # The canonical link of an error page says nothing about the document.
            if page.canonical and url not in self._held and page.has_text:
                canonical = self._addresses.end(page.canonical).url
                if canonical in self._labels and url not in self._starts:
                    added |= self._give(url, canonical, is_certain=True)
        return added

    def _is_name_of(self, url: str, end: str) -> bool:
        """Whether a restricted URL that leads on is an address of the document there, and not just sent away."""
        if url in self._held or end in self._held or self._is_sent_home(url, end):
            return False
        if url not in self._named:
            return url in self._remembered and not self._was_open(end)
        is_redirect = self._pages[url].target is not None
        if is_redirect and self._was_open(end) and not self._graph.is_file(end):
            return not (self._addresses.is_temporary(url) or self._pages[url].snapshot)
        return True

    def _is_sent_home(self, url: str, target: str) -> bool:
        """Portals redirect a deleted page to their home page. That does not make the home page restricted."""
        is_home = target in self.homes or target == f"{urls.origin(target)}/"
        return is_home and not (url.startswith(target) and url.removeprefix(target).lower().startswith(_HOME_ITSELF))

    @cached_property
    def homes(self) -> set[str]:
        return {self._addresses.end(start).url for start in self._starts if start not in self._named}

    def _page_links(self, url: str) -> list[str]:
        """A sitemap lists open and restricted documents alike, so it is no path to either."""
        return self._graph.links(url) if self._pages[url].role == "document" else []

    def _shown_links(self, url: str) -> list[str]:
        return self._graph.shown_links(url) if self._pages[url].role == "document" else []

    @cached_property
    def _entrances(self) -> set[str]:
        """Where a reader comes in. If the start URLs are sitemaps, that is at any page that they list."""
        pages = {url for url in self._starts if self._addresses.end(url).role == "document"}
        listed = self._graph.reach(self._starts, lambda url: [] if self._page_links(url) else self._graph.links(url))
        entrances = pages or {url for url in listed if not self._graph.is_file(url)}
        return entrances | {url for url, label in self._named.items() if label == self.default}

    @cached_property
    def _linked(self) -> set[str]:
        return self._graph.reach(self._entrances, self._page_links)

    def _spread_along_links(self) -> bool:
        """Restrict whatever can only be reached through restricted pages."""
        graph, restricted = self._graph, set(self._labels)
        self._open = graph.reach(self._entrances, self._shown_links, avoid=restricted)
        behind = graph.reach(restricted, self._page_links, avoid=self._open)
        # A page that only a sitemap lists, and that no restricted page leads to, is open too.
        unlinked = self._pages.keys() - behind - self._open - self._addresses.moves.keys()
        from_unlinked = {link for url in unlinked for link in self._shown_links(url)}
        # Its links open a page, but not a new file: it may be that file's preview.
        opened = (url for url in from_unlinked if not graph.is_file(url) or url not in behind or self._was_open(url))
        self._open |= graph.reach(opened, self._shown_links, avoid=restricted | self._open)
        self._offered = self._entrances.union(from_unlinked, *map(self._shown_links, self._open))
        for url in self._offered & self._addresses.moves.keys():
            self._offered.add(self._addresses.end(url).url)

        added, stack = False, list(restricted)
        while stack:
            source = stack.pop()
            # When the start page loses its links in an outage, a restricted page's menu must not claim the portal.
            may_tighten = source in self._linked or not self._pages[source].labels
            for url in self._page_links(source):
                if url in self._open:
                    added |= self._is_attached_to(url, source) and self._give(url, source, is_certain=False)
                elif self._was_open(url) and not may_tighten:
                    continue
                elif url in self._offered:
                    added |= url not in self._labels and self._give(url, source, is_certain=False)
                elif self._give(url, source, is_certain=True):
                    added = True
                    stack.append(url)
        return added

    def _is_attached_to(self, url: str, source: str) -> bool:
        """Whether a new file is in a restricted page's text, and no open page's author has chosen to offer it."""
        if not self._graph.is_file(url) or url in self._run.published or not self._content_links(source, url):
            return False
        holders = (page for page in self._open if url in self._shown_links(page))
        return not any(page in self._addresses.moves or self._offers(page, url) for page in holders)

    def _offers(self, url: str, file: str) -> bool:
        """A file that comes to a restricted page and an open list in one night may be listed by a program.

        So after the first crawl, only a link inside a sentence counts.
        """
        names, extraction = self._content_links(url, file), self._pages[url].extraction
        if not (names and self._run.published):
            return bool(names)
        lines = lines_of(self._run.texts.content(extraction)) if extraction else []
        sentences = [line.text for line in lines if line.type == "NarrativeText" and line.text.endswith((".", ":"))]
        return any(name in text and flat(name) != flat(text) for name in names for text in sentences)

    def _content_links(self, url: str, target: str) -> list[str]:
        """The texts of the links to `target` in a page's content."""
        page = self._pages[url]
        anchors = self._run.texts.anchors(page.snapshot, page.extraction) if page.snapshot else []
        return [each.text for each in anchors if each.is_in_content and self._addresses.end(each.target).url == target]

    def _spread_to_copies(self) -> bool:
        """Restrict each document that has the text of a restricted one, also of an earlier or removed version."""
        if not any([self.text.add(url, self._versions(url)) for url in self._labels]):  # noqa: C419  # each must run
            return False
        added = False
        for url in self._pages:
            if url in self._named or url in self.homes or not (extraction := self._text_of(url)):
                continue
            same = self.text.with_same_text(extraction)
            for source in sorted((same | self.text.copied_by(extraction) | self.text.amended_by(extraction)) - {url}):
                # A listing that links to the document and quotes it is no copy: it loses its teaser instead.
                if source not in same and self._content_links(url, source):
                    continue
                if source in self._named or not self.text.was_open_first(url, source, self.text.body(extraction)):
                    added |= self._give(url, source, is_certain=False)
        return added

    def _versions(self, url: str) -> Iterable[int]:
        page = self._pages[url]
        if current := self._text_of(url):
            yield current
        elif page.extraction and url not in self._held:  # it is in review, or is gone and was never published
            yield page.extraction
        yield from (each.extraction for each in self._run.store.publications_of(url).values())

    @cached_property
    def _misses_restricted_pages(self) -> bool:
        """Whether every crawl so far has stopped before it had read the pages that the rules restrict."""
        config, store = self._run.config, self._run.store
        rules = [rule for rule in config.rule if rule.access_level not in (None, self.default)]
        if self._is_complete or not rules or any((r.kind, r.outcome) == ("crawl", "complete") for r in store.runs()):
            return False
        unfetched = {link for page in self._pages.values() for link in store.navigation(page).links} - set(self._pages)
        patterns = tuple(rule.match for rule in rules)
        return not self._labels or any(urls.matches(patterns, link) for link in unfetched)

    @cached_property
    def _unread(self) -> list[Page]:
        """The restricted pages whose present links are not known."""
        pages = (self._pages[url] for url in sorted(self._labels) if url in self._linked)
        return [
            page
            for page in pages
            if not (self._graph.is_file(page.url) or named_like_a_file(page.url)) and self._is_unread(page)
        ]

    def _is_unread(self, page: Page) -> bool:
        if page.url in self._held or page.reason == Reason.FORBIDDEN:
            return True
        status = page.reason.status if page.reason else Status.OK
        return status == Status.FAILED or (status == Status.NEEDS_REVIEW and not self._run.store.navigation(page).links)
