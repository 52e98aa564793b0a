"""The portal's links as they stand at the end of a run. Nothing here depends on the order of the crawl."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec.structs import replace

from portal_extract.publish.addresses import Addresses, follow
from portal_extract.publish.run import OpenRun
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store.records import Navigation, Page

# A page that is skipped for one of these was read, and its links count.
READ_FOR_LINKS = (Reason.NOT_INDEXED, Reason.DROPPED, Reason.ERASED, Reason.SITEMAP, Reason.OTHER_ACCOUNT)


def _standing_links(run: OpenRun, held: Collection[str], page: Page) -> Navigation:
    """The links that a page shows to any account."""
    own = _links_of_answer(run, held, page)
    if not page.others:
        return own
    answers = [own, *(_links_of_answer(run, held, answer) for answer in page.others.values())]
    links = [link for answer in answers for link in answer.links + answer.sitemaps]
    links += [answer.target for answer in page.others.values() if answer.target]
    shown = {link for answer in answers for link in set(answer.links) - set(answer.hidden)}
    hidden = [link for answer in answers for link in answer.hidden if link not in shown]
    return replace(own, links=list(dict.fromkeys(links)), hidden=hidden)


def _links_of_answer(run: OpenRun, held: Collection[str], page: Page) -> Navigation:
    """A page that is held, in review or failing keeps the links of its last good version too."""
    if page.is_gone and page.reason not in READ_FOR_LINKS and page.url not in held:
        return Navigation()
    navigation = run.store.navigation(page)
    is_erased = page.reason == Reason.ERASED or page.url in run.withheld  # whatever it answered this time
    if is_erased and page.role == "document":  # so a file that it alone offers leaves the export
        return replace(navigation, hidden=navigation.links)
    is_in_doubt = page.url in held or (page.reason is not None and not page.is_gone)
    if not (is_in_doubt and page.good_navigation):
        return navigation
    good = run.store.navigation(replace(page, navigation=page.good_navigation))
    links = list(dict.fromkeys(good.links + navigation.links))
    return replace(navigation, links=links, hidden=good.hidden + navigation.hidden)


class LinkGraph:
    def __init__(self, run: OpenRun, addresses: Addresses, held: Collection[str], pages: Mapping[str, Page]) -> None:
        """`held` are the URLs whose latest answer is in doubt."""
        self.addresses, self._pages, moves = addresses, pages, addresses.moves
        self.roots = run.starts | {url for url, page in pages.items() if page.role == "sitemap"}
        # Links to unknown URLs are left out. The strings are those of `pages`, so a large menu costs little memory.
        self._links: dict[str, list[str]] = {}
        self._hidden: dict[str, set[str]] = {}
        self._files: set[str] = set()
        self.obsolete_links: list[tuple[str, str, str]] = []  # the page, where its link leads, and the link's label
        for url, page in pages.items():
            navigation = _standing_links(run, held, page)
            links = [pages[link].url for link in navigation.links + navigation.sitemaps if link in pages]
            self._links[url] = [*links, target] if (target := moves.get(url, "")) in pages else links
            for link, label in navigation.obsolete_links.items():
                if link not in navigation.hidden and (end := follow(moves, link)) != url:
                    self.obsolete_links.append((url, end, label))
            if navigation.hidden:
                self._hidden[url] = set(navigation.hidden)
            if page.media_type not in (None, formats.HTML) or navigation.kind in ("archive", "portfolio"):
                self._files.add(url)

    def is_file(self, url: str) -> bool:
        return url in self._files

    def links(self, url: str) -> list[str]:
        return self._links[url]

    def shown_links(self, url: str) -> list[str]:
        """The links that a reader can follow."""
        hidden = self._hidden.get(url)
        return [link for link in self._links[url] if link not in hidden] if hidden else self._links[url]

    def reach(
        self, roots: Iterable[str], links: Callable[[str], Iterable[str]] | None = None, avoid: Collection[str] = ()
    ) -> set[str]:
        """The known URLs that these lead to, with themselves. The walk does not enter those in `avoid`."""
        reached = {url for url in roots if url in self._pages and url not in avoid}
        stack, links = list(reached), links or self.links
        while stack:
            found = [link for link in links(stack.pop()) if link not in reached and link not in avoid]
            reached.update(found)
            stack += found
        return reached

    def file_links(self, among: Iterable[str]) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """For each file, the pages among these that show a link to it, and those that hide one."""
        shown: defaultdict[str, set[str]] = defaultdict(set)
        hidden: defaultdict[str, set[str]] = defaultdict(set)
        moves = self.addresses.moves
        for url in among:
            # A sitemap shows nothing to a reader, and a redirect only passes a link on.
            for link in self._links[url] if self._pages[url].role == "document" else ():
                if (end := follow(moves, link)) in self._files and link != moves.get(url):
                    (hidden if link in self._hidden.get(url, ()) else shown)[end].add(url)
        return dict(shown), dict(hidden)


class Reach:
    """What the portal leads to."""

    def __init__(self, run: OpenRun, graph: LinkGraph) -> None:
        self.linked, addresses = graph.reach(graph.roots), graph.addresses

        # The URLs to keep: also those that were ever published, and the redirects that lead to any of them.
        self.wanted = self.linked | graph.reach(run.store.ever_published(), avoid=self.linked)
        redirects = addresses.moves.keys() - addresses.passing_names.keys()
        self.wanted |= {url for url in redirects if addresses.end(url).url in self.wanted}

        # For each file, the pages that show a link to it. A file that only hidden content links to is hidden.
        self.shown_on, hidden_on = graph.file_links(self.wanted)
        was_hidden = {url for url, page in run.pages.items() if page.is_hidden and graph.is_file(url)}
        self.hidden = (hidden_on.keys() | was_hidden) - self.shown_on.keys() - run.starts
        self.hidden |= self._members_of(self.hidden)
        # An erased page's links count as hidden. A person has taken these files out, so their removal is never held.
        erased = {url for url, page in run.pages.items() if page.reason == Reason.ERASED}
        self.of_erased = {url for url in self.hidden if not erased.isdisjoint(hidden_on.get(url, ()))}
        self.of_erased |= self._members_of(self.of_erased)

        # Whether a start page has no content and leads to no document, as a bare maintenance page does.
        blank = {end.url for end in map(addresses.end, run.starts) if end.reason in (Reason.NO_MAIN, Reason.EMPTY_MAIN)}
        self.is_start_blank = bool(blank) and self.linked.isdisjoint(run.published.keys() - run.starts - blank)

    def _members_of(self, files: set[str]) -> set[str]:
        return {url for url, holders in self.shown_on.items() if holders <= files} if files else set()
