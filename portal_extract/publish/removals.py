"""Which published documents have left the portal or moved, and which of those removals are held."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from urllib.parse import urlsplit

from portal_extract.model import Problem
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.failures import is_mass
from portal_extract.publish.run import OpenRun
from portal_extract.publish.versions import Versions
from portal_extract.publish.wording import flat
from portal_extract.reasons import REPEALS, Reason
from portal_extract.store.records import PROMPTS, Page, Publication
from portal_extract.text.render import plain_text
from portal_extract.utils import urls

HOLDS = (Reason.REMOVAL_HELD, *REPEALS)  # the cases that `crawl --accept-removals` confirms

_SAME_WORDS = 0.6  # the share that a page keeps when it is amended and moved in one night
_MOST_NAMESAKES = 5  # a title or file name that more new pages share identifies none of them


class Removals:
    def __init__(self, run: OpenRun, addresses: Addresses, versions: Versions, withdrawn: dict[str, Problem]) -> None:
        """`withdrawn` is what the config takes out."""
        self._run, self._addresses, self.versions, self._withdrawn = run, addresses, versions, withdrawn
        self.in_doubt = not run.is_complete or versions.shows_outage
        self._without_new_text = versions.held.keys() | addresses.moves.keys()
        candidates = run.published.keys() - withdrawn.keys() - versions.held.keys()
        self._left = left = set(filter(addresses.has_left, candidates))
        # The new URL of each document that lives on under one.
        self.moved = self._successors(left)
        self.lost = {url for url in left if url not in self.moved and not self._has_same_text_at_end(url)}
        self.held = self._to_hold(self.lost)

    def add_unreached(self, unreached: Iterable[str]) -> None:
        """Count as lost what no link that a reader sees leads to. The link graph finds it, and needs `held` first."""
        published = {url for url in unreached if url in self._run.published}
        self.lost |= published - self._withdrawn.keys() - self._left
        self.held |= self._to_hold(self.lost)

    def is_removed(self, url: str) -> bool:
        return url in self._withdrawn or ((url in self._left or url in self.lost) and url not in self.held)

    def text_of(self, url: str) -> int | None:
        """The extraction that a URL would export: its new one, or its last good one."""
        return None if self.is_removed(url) else self._run.standing_text(url, self._without_new_text)

    def _has_same_text_at_end(self, url: str) -> bool:
        end = self._addresses.end(url)
        return end.has_text and self._run.texts.is_same(self._run.published[url], end)

    def _successors(self, left: set[str]) -> dict[str, str]:
        """A new URL succeeds an old one that redirects to it alone, or whose text it has."""
        run, moved = self._run, {}
        if not left:
            return {}
        unusable = run.published.keys() | self._without_new_text
        new = {url: page for url, page in run.pages.items() if page.has_text and url not in unusable}
        ends = {url: self._addresses.end(url).url for url in left}
        arrivals = Counter(ends.values())
        by_name: defaultdict[object, list[Page]] = defaultdict(list)
        for _, page in sorted(new.items()):
            for name in self._names(page):
                by_name[name].append(page)
        for url in sorted(left):
            before = run.published[url]
            if ends[url] in new and (arrivals[ends[url]] == 1 or self._has_same_text_at_end(url)):
                moved[url] = ends[url]
                continue
            namesakes = (page for name in self._names(before) for page in by_name[name][:_MOST_NAMESAKES])
            if successor := next((page for page in namesakes if page.url in new and self._is_like(before, page)), None):
                moved[url] = new.pop(successor.url).url
        return moved

    def _names(self, version: Page | Publication) -> list[object]:
        """What a moved document keeps, from the surest sign to the weakest."""
        extracted, address = self._run.texts.as_read(version.extraction), urlsplit(urls.without_digests(version.url))
        file_name = address.path.rstrip("/").rpartition("/")[2], address.query
        return [name for name in (extracted.text_sha256, extracted.fingerprint, file_name, extracted.title) if name]

    def _is_like(self, before: Publication, page: Page) -> bool:
        texts = self._run.texts
        if texts.is_same(before, page):
            return True
        old, new = texts.content(before.extraction), texts.content(page.extraction)
        old_words, new_words = (Counter(flat(plain_text(each.elements)).split()) for each in (old, new))
        shared = (old_words & new_words).total()
        return old.title == new.title and shared >= _SAME_WORDS * max(old_words.total(), new_words.total())

    def _to_hold(self, losses: set[str]) -> set[str]:
        if self._run.accepts_removals:
            return {url for url in losses if self.in_doubt and not self._run.had_case(url, *HOLDS)}
        documents = len(self._run.published.keys() - self._withdrawn.keys())
        is_mass_removal = is_mass(len(losses), documents)
        # A held removal stays held on later runs, however few are left, until a person confirms it.
        held_before = {url for url in losses if self._run.had_case(url, Reason.REMOVAL_HELD)}
        held = losses if self.in_doubt or is_mass_removal else held_before | set(filter(self._is_shut, losses))
        return held - self._run.accepted

    def _is_shut(self, url: str) -> bool:
        """Whether a document now shows a password prompt, a form or only links, and so is taken for no document."""
        page, before = self._run.pages[url], self._run.published[url]
        if page.reason != Reason.NOT_INDEXED or not (kind := self._run.store.navigation(page).kind):
            return False
        # Format 1 published listings too, and a later release may know one that this release did not.
        is_new_answer = bool(page.snapshot) and not self._run.texts.is_same_bytes(before, page)
        return is_new_answer and (before.changed_at is not None or kind in PROMPTS)
