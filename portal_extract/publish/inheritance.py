"""How a restriction passes to a document that no rule names: by its other addresses, its text and the way to it.

Each step only adds labels. Only a person's accepted case stops one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.link_places import LinkPlaces
from portal_extract.publish.removals import Removals
from portal_extract.publish.restricted_text import RestrictedText, Version
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Reason
from portal_extract.text.sentences import ends_sentence
from portal_extract.utils import urls

_HOME_ITSELF = ("?", "index.", "default.")


@dataclass
class Inheritance:
    run: OpenRun
    graph: LinkGraph
    removals: Removals
    text: RestrictedText
    labels: dict[str, frozenset[str]]  # of the restricted documents; it grows here
    named: Collection[str]  # by a rule or a mark, so that they inherit nothing
    opened: Collection[str]  # by a person, in this run

    def __post_init__(self) -> None:
        self._pages, self._starts, self.addresses = self.run.pages, self.run.starts, self.graph.addresses
        self.held, self.text_of = self.removals.versions.held, self.removals.text_of
        self._was_open = self.run.published.keys() - (self.labels.keys() - set(self.named))
        self.evidence: defaultdict[str, set[str]] = defaultdict(set)  # the labels that this run gives cause for
        self.sources: defaultdict[str, set[str]] = defaultdict(set)  # of the labels that a person may overrule
        self.certain: set[str] = set()  # restricted by a redirect, a canonical link or the pages that lead to it
        self.open: set[str] = set()  # reached through open pages alone
        self.offered: set[str] = set()  # a start URL, or linked from an open page

    def spread(self) -> None:
        is_growing = bool(self.labels)
        while is_growing:
            is_growing = self.to_other_addresses() | self._along_links() | self._to_copies()

    def _give(self, url: str, source: str, *, is_certain: bool) -> bool:
        """Pass the labels of `source` on to `url`, and say whether that added any."""
        if url in self.named or url == source or url not in self._pages:
            return False
        if is_certain:
            self.certain.add(url)
        else:
            self.sources[url].add(source)
            if url in self.opened or source in self._pages[url].released_from:
                return False
        before = self.labels.get(url, frozenset())
        self.evidence[url] |= self.labels[source]
        self.labels[url] = before | self.labels[source]
        return self.labels[url] != before

    def to_other_addresses(self) -> bool:
        added = False
        for url in self.addresses.moves:
            if url in self.labels and self._is_name_of(url, end := self.addresses.end(url).url):
                added |= self._give(end, url, is_certain=url in self.named)
        for url, successor in self.removals.moved.items():
            if url in self.labels:
                added |= self._give(successor, url, is_certain=False)
        for url, page in self._pages.items():
            # The canonical link of an error page says nothing about the document.
            if page.canonical and url not in self.held and page.has_text:
                canonical = self.addresses.end(page.canonical).url
                if canonical in self.labels and url not in self._starts:
                    added |= self._give(url, canonical, is_certain=True)
        return added

    def _is_name_of(self, url: str, end: str) -> bool:
        """Whether a restricted URL that leads on is an address of the document there, and not just sent away."""
        if url in self.held or end in self.held or self._is_sent_home(url, end):
            return False
        if url not in self.named:
            return bool(self._pages[url].labels) and end not in self._was_open
        if self._pages[url].target and end in self._was_open and not self.graph.is_file(end):
            return not (self.addresses.is_temporary(url) or self._pages[url].snapshot)
        return True

    def _is_sent_home(self, url: str, target: str) -> bool:
        """Portals redirect a deleted page to their home page. That does not make the home page restricted."""
        is_home = target in self.addresses.homes or target == f"{urls.origin(target)}/"
        return is_home and not url.removeprefix(target).lower().startswith(_HOME_ITSELF)

    def _page_links(self, url: str) -> list[str]:
        """A sitemap lists open and restricted documents alike, so it is no path to either."""
        return self.graph.links(url) if self._pages[url].role == "document" else []

    def _shown_links(self, url: str) -> list[str]:
        return self.graph.shown_links(url) if self._pages[url].role == "document" else []

    @cached_property
    def _entrances(self) -> set[str]:
        """Where a reader comes in. If the start URLs are sitemaps, that is at any page that they list."""
        pages = {url for url in self._starts if self.addresses.end(url).role == "document"}
        listed = self.graph.reach(self._starts, lambda url: [] if self._page_links(url) else self.graph.links(url))
        entrances = pages or {url for url in listed if not self.graph.is_file(url)}
        return entrances | {url for url in self.named if url not in self.labels}

    @cached_property
    def linked(self) -> set[str]:
        return self.graph.reach(self._entrances, self._page_links)

    def _find_open_pages(self) -> None:
        graph, end = self.graph, self.addresses.end
        # An alias shows the links of its document, which are no open way if that is restricted.
        aliases = (url for url in self.addresses.moves if self._pages[url].has_text and end(url).url in self.labels)
        restricted = {*self.labels, *aliases}
        self.open = graph.reach(self._entrances, self._shown_links, avoid=restricted)
        behind = graph.reach(restricted, self._page_links, avoid=self.open)
        # A page that only a sitemap lists, and that no restricted page leads to, is open too.
        unlinked = self._pages.keys() - behind - self.open - self.addresses.moves.keys()
        from_unlinked = {link for url in unlinked for link in self._shown_links(url)}
        # Its links open a page, but not a new file: it may be that file's preview.
        opened = (url for url in from_unlinked if not graph.is_file(url) or url not in behind or url in self._was_open)
        self.open |= graph.reach(opened, self._shown_links, avoid=restricted | self.open)
        self.offered = self._entrances.union(from_unlinked, *map(self._shown_links, self.open))
        self.offered |= {end(url).url for url in self.offered & self.addresses.moves.keys()}

    def _along_links(self) -> bool:
        """Restrict what can only be reached through restricted pages, and what is attached to them."""
        self._find_open_pages()
        added, stack = False, list(self.labels)
        attached: list[tuple[str, str]] = []
        while stack:
            source = stack.pop()
            # When the start page loses its links in an outage, a restricted page's menu must not claim the portal.
            may_tighten = source in self.linked or not self._pages[source].labels
            for url in self._page_links(source):
                if url in self.open:
                    attached += [(url, source)] if self._is_attached_to(url, source) else []
                elif url in self._was_open and not may_tighten:
                    continue
                elif url in self.offered:
                    added |= url not in self.labels and self._give(url, source, is_certain=False)
                elif self._give(url, source, is_certain=True):
                    added = True
                    stack.append(url)
        cited = self._cited_by_open_pages({url for url, _ in attached})
        for url, source in attached:
            added |= url not in cited and self._give(url, source, is_certain=False)
        return added

    def _is_attached_to(self, url: str, source: str) -> bool:
        """Whether a new document is linked from a restricted page's text.

        At the first crawl every page is new, and a restricted one may cite any open one. So then only files count.
        """
        # A page that waits for its quotations was given its label in an earlier run, as a published one was.
        is_new = url not in self.run.published and not self.run.had_case(url, Reason.UNCLEAR_QUOTATION)
        if not is_new or not self.text_of(url) or url in self._entrances:
            return False
        is_annex = self.graph.is_file(url) or bool(self.run.published and self.text_of(source))
        return is_annex and url in self._places(source).names

    def _cited_by_open_pages(self, wanted: set[str]) -> set[str]:
        """Those that an author chose to offer, by a link inside a sentence. A list or a menu may be generated."""
        cited = set()
        for url in self.open if wanted else ():
            if linked := wanted.intersection(self.addresses.end(link).url for link in self._shown_links(url)):
                places = self._places(url)
                paragraphs = (line.text for line in places.lines if line.type == "NarrativeText")
                prose = list(filter(ends_sentence, paragraphs))
                names = ((target, name) for target in linked for name in places.names.get(target, ()) if name)
                cited |= {target for target, name in names if any(name in text[:-1] != name for text in prose)}
        return cited

    def _places(self, url: str) -> LinkPlaces:
        extraction = self._pages[url].extraction
        return self.text.places(Version(url, extraction)) if extraction else LinkPlaces([], [])

    def _to_copies(self) -> bool:
        """Restrict each document that has the text of a restricted one, also of an earlier or removed version."""
        unindexed = [url for url in self.labels if url not in self.text]
        for url in unindexed:
            self.text.add(url, self._versions(url))
        added = False
        for url in self._pages if unindexed else ():
            if url in self.named or url in self.addresses.homes or not (extraction := self.text_of(url)):
                continue
            same = self.text.with_same_text(extraction)
            for source in sorted(same.union(self.text.copied_by(extraction)) - {url}):
                # A listing that links to the document and quotes it is no copy: it loses its teaser instead.
                if source not in same and source in self._places(url).names:
                    continue
                if source in self.named or not self.text.was_open_first(url, source, self.text.wording(extraction)):
                    added |= self._give(url, source, is_certain=False)
        return added

    def _versions(self, url: str) -> Iterable[int]:
        page = self._pages[url]
        if current := self.text_of(url):
            yield current
        elif page.extraction and url not in self.held:  # it is in review, or is gone and was never published
            yield page.extraction
        yield from (each.extraction for each in self.run.store.publications_of(url).values())
