"""The labels of each document, and the cases in which a person must choose them.

A rule that names a document decides. With an ordinary account the portal decides the rest (audiences.py). With any
other, a document keeps the restrictions that it had, and inherits more (inheritance.py).
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

import msgspec

from portal_extract.config.rules import (
    PRIVATE_LABEL,
    default_label,
    is_open,
    known_labels,
    labelling_rule,
    names_one_url,
    own_label,
)
from portal_extract.config.schema import Config
from portal_extract.model import Problem
from portal_extract.publish.inheritance import Inheritance
from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.removals import Removals
from portal_extract.publish.restricted_text import RestrictedText
from portal_extract.publish.run import OpenRun
from portal_extract.readers.formats import named_like_a_file
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import ORDINARY, Page
from portal_extract.utils import urls

_NONE: frozenset[str] = frozenset()


class Labels:
    def __init__(self, run: OpenRun, graph: LinkGraph, removals: Removals, named: Mapping[str, str]) -> None:
        """`named` has the labels that rules and private marks give."""
        self._run, self._pages, self._graph = run, run.pages, graph
        self._held, self._text_of = removals.versions.held, removals.text_of
        self.default, self._is_open = default_label(run.config), cache(lambda label: is_open(run.config, label))
        self.is_observed = any(page.audiences for page in run.pages.values())
        # A private mark is a sign of who may read a page. An ordinary account has the portal's own answer.
        self._named = {url: label for url, label in named.items() if not self.is_observed or self._is_ruled(url, label)}
        self._opened = {url for url in run.accepted_labels if run.cases_before[url].reason != Reason.UNCLEAR_QUOTATION}
        self._default_of_run = cache(self._recorded_default)
        self._remembered = {url: kept for url in run.pages if url not in self._named and (kept := self._memory(url))}
        self._labels = {url: frozenset([label]) for url, label in self._named.items() if not self._is_open(label)}
        self._audiences: dict[str, tuple[str, ...]] = {}
        self.text = RestrictedText(run, graph.addresses, self._open_text_of)
        if not self.is_observed:
            self._labels |= self._remembered | self._start_in_doubt()
        self._inherited = Inheritance(run, graph, removals, self.text, self._labels, self._named, self._opened)
        if self.is_observed:
            self._inherited.to_other_addresses()
            self._apply_audiences()
        else:
            self._inherited.spread()

    def of(self, url: str) -> frozenset[str]:
        """One label, or the several that disagree."""
        if url in self._named:
            return frozenset([self._named[url]])
        labels = self._labels.get(url, _NONE)
        if len(labels) == 2 and PRIVATE_LABEL in labels and self.default not in labels:
            # A private mark names no audience, so it is no conflict. The label that the document had wins.
            had = self._remembered.get(url, _NONE)
            return had if len(had) == 1 else labels - {PRIVATE_LABEL}
        return labels or frozenset([self.default])

    def audiences(self, url: str) -> tuple[str, ...]:
        """Every label under which it is exported."""
        return self._audiences.get(url) or (min(self.of(url)),)

    def restricted(self, url: str) -> frozenset[str]:
        return frozenset(label for label in self.of(url) if not self._is_open(label))

    def is_wide(self, url: str) -> bool:
        """Whether it is for a wider audience than the default one."""
        return self.default not in self.of(url) and not self.restricted(url)

    def may_show(self, url: str, other: str) -> bool:
        """Whether all who may read `other` may read `url`. A URL that was never fetched has the label of its rule."""
        page = self._pages.get(url)
        if page and page.reason == Reason.ERASED:
            return False
        labels = self.of(url) if page else {own_label(self._run.config, self._run.rules(url), None) or self.default}
        if all(map(self._is_open, labels)):
            return self.default not in labels or not self.is_wide(other)
        return len(labels) == 1 and set(self.audiences(other)) <= set(self._audiences.get(url, labels))

    def is_supported(self, url: str, label: str) -> bool:
        """Whether this run still gives cause for a label, so that it is not merely remembered."""
        return label in self._inherited.evidence.get(url, ()) and self.default not in self.of(url)

    def to_remember(self, page: Page) -> tuple[str, ...]:
        """A URL keeps its labels only if it has, or had, a text of its own."""
        has_own_text = self._text_of(page.url) or (page.extraction and page.url not in self._held and not page.is_gone)
        if has_own_text or page.labels or page.url in self._run.published:
            return tuple(sorted(self.restricted(page.url)))
        return ()

    def note_quotation(self, url: str, source: str) -> None:
        """A case names this source, so that accepting the case releases the page from it."""
        self._inherited.sources[url].add(source)

    def released_from(self, page: Page) -> tuple[str, ...]:
        """The restricted documents whose text or links a person has ruled not to restrict this one."""
        if page.url not in self._run.accepted_labels:
            return page.released_from
        return tuple(sorted({*page.released_from, *self._inherited.sources.get(page.url, ())}))

    def conflict(self, url: str) -> Problem | None:
        """Why a document cannot be exported under any label yet."""
        labels = self.of(url)
        if len(labels) > 1:
            why = f"its restricted sources disagree: {', '.join(sorted(labels))}"
            if self.default in labels:
                why = f"only the start page is labelled {min(labels - {self.default})}; if that audience is wider than "
                why += f"{self.default}, add it to wider_labels, and else end the rule's pattern with *"
            return Problem(Reason.LABEL_CONFLICT, why)
        if self.is_observed or url in self._run.published or url in self._named or url in self._opened:
            return None
        if url not in self._labels and self._misses_restricted_pages:
            why = "no crawl has reached the restricted pages yet, and it may copy or quote one"
            return Problem(Reason.LABEL_CONFLICT, f"{why}; let a crawl run to its end")
        # This account may be shut out of a page for good. That holds up only the files that no page at all links to.
        waits_for_forbidden = url not in self._labels and self._graph.is_file(url)
        for page in () if url in self._inherited.open else self._unread:
            if self.of(page.url) != labels and (waits_for_forbidden or not page.is_gone):
                why = f"no open page links to it, and {urls.readable(page.url)} could not be read, which may make it"
                return Problem(Reason.LABEL_CONFLICT, f"{why}: {', '.join(sorted(self.of(page.url)))}")
        return None

    def kept(self, url: str) -> Problem | None:
        """The case of a document that stays restricted although open pages lead to it. A person may open it."""
        inherited = self._inherited
        if url not in self._labels or url in self._named or url in inherited.certain or url not in inherited.offered:
            return None
        source = min(inherited.sources.get(url, ()), default=None)
        why = f"because of {urls.readable(source)}" if source else "as it was before"
        return Problem(Reason.LABEL_KEPT, f"it stays {', '.join(self.of(url))}, {why}, although open pages lead to it")

    def is_named_alone(self, url: str) -> bool:
        rule = labelling_rule(self._run.config, self._run.rules(url))
        return rule is not None and names_one_url(rule)

    def _is_ruled(self, url: str, label: str) -> bool:
        return label != PRIVATE_LABEL or any(rule.access_level == label for rule in self._run.rules(url))

    def _open_text_of(self, url: str) -> int | None:
        return self._text_of(url) if url in self._pages and self._is_open(self._named.get(url, self.default)) else None

    def _start_in_doubt(self) -> dict[str, frozenset[str]]:
        """A label on the way in alone may be a visitors' one, or the only guard of all behind it. A person must say."""
        is_unclear = all(url in self._labels and self.is_named_alone(url) for url in self._run.starts)
        return {url: self._labels[url] | {self.default} for url in self._run.starts if is_unclear}

    def _apply_audiences(self) -> None:
        for url, page in self._pages.items():
            shown, ruled = self._shown_to(page), self._labels.get(url)
            if not shown or (ruled and (ruled <= set(shown) or self.is_named_alone(url))):
                continue
            # A rule opens nothing. If its pattern gives a label that no reader has, it may be narrower or wider.
            self._named.pop(url, None)
            self._labels[url] = frozenset(shown[:1]) | (ruled or _NONE)
            self._audiences[url] = () if ruled else shown

    def _shown_to(self, page: Page) -> tuple[str, ...]:
        """The labels of the audiences that may read it; none if it is open.

        An old text is one account's copy, so it goes to no audience that it did not have.
        """
        run, remembered = self._run, self._remembered.get(page.url, _NONE)
        is_fresh = run.kind == "crawl" and page.run == run.id and not page.reason and page.url not in self._held
        if not page.audiences or ORDINARY in page.audiences:
            return () if page.audiences and is_fresh else tuple(sorted(remembered))[:1]
        if is_fresh or not remembered or not (before := run.published.get(page.url)):
            return page.audiences
        return tuple(label for label in page.audiences if label in before.labels) or (PRIVATE_LABEL,)

    def _memory(self, url: str) -> frozenset[str]:
        if url in self._opened:
            return _NONE
        labels, before = set(self._pages[url].labels), self._run.published.get(url)
        # A store of format 1 has the label in the publication alone.
        if before and before.changed_at is None and before.access_level != self._default_of_run(before.run):
            labels.add(before.access_level)
        renamed = (self._renamed.get(label, label) for label in labels)
        return frozenset(label for label in renamed if not self._is_open(label))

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
        return {old: min(new) for old, new in now.items() if len(new) == 1 and not self._is_open(min(new))}

    @cached_property
    def _misses_restricted_pages(self) -> bool:
        """Whether every crawl so far has stopped before it had read the pages that the rules restrict."""
        config, store = self._run.config, self._run.store
        patterns = tuple(
            rule.match for rule in config.rule if rule.access_level and not self._is_open(rule.access_level)
        )
        if self._run.is_complete or not patterns or store.last_complete_crawl():
            return False
        unfetched = {link for page in self._pages.values() for link in store.navigation(page).links} - set(self._pages)
        # When the portal asks for a long pause, all that was still to be fetched is recorded as failed.
        unfetched |= {url for url, page in self._pages.items() if page.status == Status.FAILED and not page.snapshot}
        return not self._labels or any(urls.matches(patterns, link) for link in unfetched)

    @cached_property
    def _unread(self) -> list[Page]:
        """The restricted pages whose present links are not known. Two of each kind decide as well as all would."""
        kinds: defaultdict[object, list[Page]] = defaultdict(list)
        for url in sorted(self._labels.keys() & self._inherited.linked) if self._labels else ():
            page = self._pages[url]
            if not (self._graph.is_file(url) or named_like_a_file(url)) and self._is_unread(page):
                kinds[self.of(url), page.is_gone].append(page)
        return [page for pages in kinds.values() for page in pages[:2]]

    def _is_unread(self, page: Page) -> bool:
        if page.url in self._held or page.reason == Reason.FORBIDDEN or page.status == Status.FAILED:
            return True
        return page.status == Status.NEEDS_REVIEW and not self._run.store.navigation(page).links
