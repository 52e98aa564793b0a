"""The rules that `review` derives from stored pages: a main for each template, and drops.

Each is tried on every page that it will match, and its patterns spare all the others.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from portal_extract.audit.patterns import common_folder, split_by_folder, spread, under
from portal_extract.audit.selectors import block_page, mark_of, text_under
from portal_extract.audit.stored_pages import StoredPages
from portal_extract.config.schema import Rule
from portal_extract.model import MEGABYTE
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.suggestion.blocks import BlockPage
from portal_extract.readers.html.suggestion.drops import drops_within
from portal_extract.readers.html.suggestion.guess import Guess, guess_content
from portal_extract.readers.html.suggestion.rule import templates
from portal_extract.readers.html.suggestion.weights import Site
from portal_extract.reasons import Reason

# The pages are all in memory at once, at about twenty times their size. The check for lost prose covers the rest.
_MOST_PAGES, _MOST_BYTES = 1000, 25 * MEGABYTE
_FIRST_BYTES = 2 * MEGABYTE
_ENOUGH_TO_COMPARE = 20  # pages, to see what a site repeats
_MOST_LISTINGS = 5  # that are read to see what stands around every page
_MOST_PATTERNS = 2  # for one template, before a `when` is tried
_STEM = re.compile(r"[^?]*/[^\W_]+[-_](?=[^/]*$)")  # of /index-a.html and /index-b.html


class Derived(NamedTuple):
    rules: list[Rule]  # in their order in the config: exceptions first
    tried: int  # pages
    settled: int
    sample: str  # the text of one of them
    sampled: str  # its URL
    guess: Guess | None = None


class PageRules:
    def __init__(self, stored: StoredPages) -> None:
        self._stored = stored

    def _read(
        self, addresses: Sequence[str], *, keeps_drops: bool = True, room: int = _MOST_BYTES
    ) -> dict[str, BlockPage]:
        """Past the limit on memory, a sample from all along them."""
        stored, found = self._stored, {}
        for url in dict.fromkeys([*spread(addresses, _ENOUGH_TO_COMPARE), *spread(addresses, _MOST_PAGES)]):
            if room < 0 or url not in stored.pages:
                continue
            source, options = stored.source(url), stored.options(url)
            room -= len(source.data)
            drop = options.drop if keeps_drops else options.platform_drop
            if page := block_page(source, replace(options, drop=drop)):
                found[url] = page
        return found

    @cached_property
    def _hubs(self) -> list[BlockPage]:
        """The start pages and some listings."""
        stored, pages = self._stored, self._stored.store.pages()
        starts = [pages[url].target or url for url in stored.config.start_urls if url in pages]
        listings = [url for url, page in stored.pages.items() if page.logged == Reason.NOT_INDEXED]
        return list(self._read([*starts, *spread(listings, _MOST_LISTINGS)], keeps_drops=False).values())

    def mains(
        self, addresses: Sequence[str], *, among: str | None = None, lost: Collection[str] = ()
    ) -> Derived | None:
        """`among` names the only candidates. `lost` are fingerprints of prose that their present main leaves out."""
        stored, wanted = self._stored, set(addresses)
        others = [url for url in stored.pages if url not in wanted]
        # The drops of a rule whose main these pages lack were made for another template.
        dropping = stored.rule_that_sets("drop", addresses[0])
        inherited = (dropping.drop or ()) if dropping and (lost or among or not dropping.main) else ()
        pages = self._read(addresses, keeps_drops=bool(inherited))
        nearest = under(common_folder(addresses), others) or others
        siblings = self._read(spread(nearest, _ENOUGH_TO_COMPARE)) if len(pages) < _MOST_PAGES // 10 else {}
        site = Site([*pages.values(), *siblings.values()], lost, self._hubs)
        url_of = {page: url for url, page in pages.items()}
        guess = guess_content(next(iter(pages.values()))) if pages and not (lost or among) else None
        if not (found := templates(list(pages.values()), site, among, [guess.main] if guess else [])):
            return None
        rules: list[Rule] = []
        for (main, drop, title), members in found:
            own = [url_of[page] for page in members] + ([] if rules else [url for url in addresses if url not in pages])
            hides_drops = dropping is not None or any(rule.drop for rule in rules)
            keys = Rule(main=main, drop=(*inherited, *drop) or (() if hides_drops else None), title=title)
            rules[:0] = self._for_only(sorted(own), others, keys, pages | siblings, [rule.main or "" for rule in rules])
            others = sorted([*others, *own])  # the rules of rarer templates come first, and must spare these
        first = max(found[0].pages[:_ENOUGH_TO_COMPARE], key=lambda page: page.body.content)
        sample = text_under(stored.source(url_of[first]), first.options, found[0].rule)
        settled = sum(len(template.pages) for template in found)
        return Derived(rules, len(pages), settled, sample, url_of[first], guess)

    def for_only(self, addresses: list[str], keys: Rule) -> list[Rule]:
        """Rules with these keys that match these pages and no other."""
        stored = self._stored
        others = sorted({url for url, page in stored.pages.items() if page.logged != Reason.NOT_INDEXED} - {*addresses})
        stems = Counter(found[0] for url in addresses if (found := _STEM.match(url)))
        # A whole folder needs no stem.
        shared = [
            stem
            for stem, count in stems.items()
            if count > _MOST_PATTERNS and not under(stem, others) and under(common_folder([stem]), others)
        ]
        rest = [url for url in addresses if not url.startswith(tuple(shared))]
        rules = [replace(keys, match=f"{stored.glob([stem])}*") for stem in shared]
        return rules + (self._for_only(rest, others, keys, {}, []) if rest else [])

    def _for_only(
        self, own: list[str], others: list[str], keys: Rule, read: dict[str, BlockPage], rivals: list[str]
    ) -> list[Rule]:
        """A pattern for each folder with none of the sorted `others`; else a `when`; else a rule for each page."""
        groups: list[list[str]] = []
        for group in split_by_folder(own, others):
            groups += [[url] for url in group] if under(common_folder(group), others) else [group]
        # A rendered page is not the one that is stored, so no mark can be tried on it.
        # With no main, only a class of the body can be one.
        may_have_mark = keys.main or any(page.matches("body[class]") for page in self._read(own[:1]).values())
        if len(groups) > _MOST_PATTERNS and not keys.render and may_have_mark:
            near = under(common_folder(own), others)
            read = read | self._read([url for url in (*own, *near) if url not in read])
            members, spared = ([read[url] for url in group if url in read] for group in (own, near))
            mains = [*rivals, *(page.options.main or MAINS for page in spared)]
            if members and (mark := mark_of(members, spared, keys.main, mains)):
                return [replace(keys, match=self._stored.glob(own), when=mark)]
        return [replace(keys, match=self._stored.glob(group)) for group in groups]

    def drops(self, addresses: Sequence[str]) -> tuple[dict[str, str], int]:
        """For delivered pages: the selectors of what else they should drop, and the number of pages tried."""
        for room in (_FIRST_BYTES, _MOST_BYTES):  # most calls find nothing, and end early
            pages = list(self._read(addresses, room=room).values())
            found = drops_within(pages, None, Site(pages, hubs=self._hubs))
            if not found or len(pages) == len(addresses):
                break
        return found, len(pages)
