"""What the portal leads to at the end of a run."""

from portal_extract.publish.addresses import Addresses
from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.run import OpenRun
from portal_extract.reasons import Reason


class Reach:
    def __init__(self, run: OpenRun, addresses: Addresses, graph: LinkGraph) -> None:
        sitemaps = {url for url, page in run.pages.items() if page.role == "sitemap"}
        self.linked = graph.reach(run.starts | sitemaps)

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
