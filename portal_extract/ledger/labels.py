"""Access labels. Any label but the default one is restricted."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from portal_extract import urls
from portal_extract.config import Config, rule_for
from portal_extract.ledger.graph import LinkGraph, follow
from portal_extract.model import Problem
from portal_extract.readers.formats import named_like_a_file
from portal_extract.reasons import Reason, Status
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
        self._moves = {url: target for url, target in moves.items() if not self._is_sent_home(url, target)}
        self._other_names: defaultdict[str, list[str]] = defaultdict(list)
        self._former_names: defaultdict[str, list[str]] = defaultdict(list)
        for url, page in pages.items():
            if url in self._moves:
                self._other_names[follow(self._moves, url)].append(url)
            elif page.led_to and (document := self.named_by(page)):
                self._former_names[document].append(url)

    def _is_sent_home(self, url: str, target: str) -> bool:
        """Portals send a deleted page up to their home page, which does not become that page by it."""
        is_home = target in self._config.start_urls or target == f"{urls.origin(target)}/"
        return is_home and target.endswith("/") and url.startswith(target) and "/" in url[len(target) :]

    def named_by(self, page: Page) -> str | None:
        """The document that a restricted URL leads to, or led to before it failed, went, or fell out of step."""
        if page.url in self._moves:
            return follow(self._moves, page.url) if self._by_rule(page.url) - self._default else None
        if not page.led_to:
            return None
        document = follow(self._moves, page.led_to)
        return document if page.reason or follow(self._moves, page.canonical or "") == document else None

    def of(self, url: str) -> frozenset[str]:
        """One label, or the several restricted ones that disagree."""
        if url not in self._known:
            self._known[url] = frozenset()  # frames that hold each other add nothing
            self._known[url] = self._by_name(url) or self._by_holders(url) or self._earlier(url) or self._default
        return self._known[url]

    def inherited(self, page: Page) -> tuple[str, ...]:
        """The restricted labels that a file or framed page keeps when it loses its last link."""
        labels = self._by_holders(page.url)
        return tuple(sorted(labels - self._default)) if labels else page.inherited

    def doubt(self, url: str) -> Problem | None:
        """Why a document's label is not certain."""
        if len(labels := self.of(url)) > 1:
            return Problem(Reason.LABEL_CONFLICT, f"the pages that lead to it disagree: {', '.join(sorted(labels))}")
        is_new_file = self._graph.is_file(url) and url not in self._published
        if is_new_file and self._unread and not (self._by_name(url) or self._by_holders(url) or self._earlier(url)):
            page, labels = self._unread[0], frozenset().union(*map(self.of, self._unread))
            why = f"no page that was read links to it, and {urls.readable(page)} failed, which may make it"
            return Problem(Reason.LABEL_CONFLICT, f"{why}: {', '.join(sorted(labels))}")
        return None

    @cached_property
    def _unread(self) -> list[str]:
        """The restricted pages whose present links are unknown."""
        failed = [url for url, page in self._pages.items() if page.reason and page.reason.status == Status.FAILED]
        pages = (url for url in failed if not (self._graph.is_file(url) or named_like_a_file(url)))
        return sorted(url for url in pages if url in self._graph.reached and self.of(url) != self._default)

    def _by_rule(self, *names: str) -> frozenset[str]:
        return frozenset(label for name in names if (label := rule_for(self._config, name).access_level))

    def _by_name(self, url: str) -> frozenset[str]:
        own = self._by_rule(url)
        others, former = (self._by_rule(*names.get(url, ())) for names in (self._other_names, self._former_names))
        return (own - self._default) or (others - self._default) or own or (former - self._default)

    def _by_holders(self, url: str) -> frozenset[str]:
        for holders in (self._graph.shown_on, self._graph.hidden_on):
            pages = {follow(self._moves, page) for page in holders.get(url, ()) if self._pages[page].role == "document"}
            if inherited := frozenset().union(*map(self.of, sorted(pages))):
                return self._default if self._default <= inherited else inherited
        return frozenset()

    def _earlier(self, url: str) -> frozenset[str]:
        names = [url, *self._other_names.get(url, ())]
        before = self._published.get(url)
        if before and before.access_level in self._default and not self._graph.is_file(url):
            names = [url]  # the page was there before a deleted file was sent to it
        labels = {label for name in names if name in self._pages for label in self._pages[name].inherited}
        if not labels and self._graph.is_file(url):
            labels = {self._published[name].access_level for name in names if name in self._published}
        return frozenset(labels) - self._default
