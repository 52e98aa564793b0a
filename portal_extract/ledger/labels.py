"""Access labels. Any label but the default one is restricted."""

from collections import defaultdict
from collections.abc import Mapping

from portal_extract.config import Config, rule_for
from portal_extract.ledger.graph import LinkGraph, follow
from portal_extract.store.records import Page, Publication


class Labels:
    def __init__(
        self,
        config: Config,
        graph: LinkGraph,
        pages: Mapping[str, Page],
        moves: Mapping[str, str],
        published: Mapping[str, Publication],
    ) -> None:
        self._config, self._graph, self._pages, self._published = config, graph, pages, published
        self._default = frozenset([config.access_level])
        self._known: dict[str, frozenset[str]] = {}
        self._other_names: defaultdict[str, list[str]] = defaultdict(list)
        for url in moves:
            self._other_names[follow(moves, url)].append(url)

    def of(self, url: str) -> frozenset[str]:
        """One label, or the several restricted ones that disagree."""
        if url not in self._known:
            self._known[url] = frozenset()  # frames that hold each other add nothing
            self._known[url] = self._decide(url) or self._default
        return self._known[url]

    def _by_rule(self, *urls: str) -> frozenset[str]:
        return frozenset(label for url in urls if (label := rule_for(self._config, url).access_level))

    def _decide(self, url: str) -> frozenset[str]:
        own, other_names = self._by_rule(url), self._other_names.get(url, [])
        if labels := (own - self._default) or (self._by_rule(*other_names) - self._default) or own:
            return labels
        if not (self._graph.is_file(url) or url in self._graph.framed):
            return self._default
        for holders in (self._graph.shown_on, self._graph.hidden_on):
            pages = sorted(page for page in holders.get(url, ()) if self._pages[page].role == "document")
            if inherited := frozenset().union(*map(self.of, pages)):
                return self._default if self._default <= inherited else inherited
        earlier = (self._published[name].access_level for name in (url, *other_names) if name in self._published)
        return frozenset(earlier) - self._default
