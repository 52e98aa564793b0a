"""What is new on a page and not in its delivered text: a banner, an aside, a footer or a picture that cannot be read.

It may say that the regulation is repealed, so it is news unless the whole site has it, or it changes by itself.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple

from portal_extract.config import rule_for
from portal_extract.extraction.extract import extract_source
from portal_extract.model import Passage, Problem
from portal_extract.publish.run import OpenRun
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store import packing
from portal_extract.store.packing import LeftOut
from portal_extract.store.records import Margins, Page
from portal_extract.text.cleaning import quoted
from portal_extract.text.fingerprint import most_copies

_CHANGES_IN_A_ROW = 3  # as for a line of the text
_FEWEST_WITNESSES = 3  # pages that show what the whole site does
_QUOTED = 2  # passages in a message


class _Change(NamedTuple):
    come: set[str]  # the hashes of passages
    gone: set[str]


class Notices:
    def __init__(self, run: OpenRun, pages: list[Page]) -> None:
        """`pages` are those whose latest text is exported."""
        self._run = run
        self._pages = [page for page in pages if page.media_type == formats.HTML]
        self._parsed = cache(packing.left_out_in)  # most pages leave out the same footer and nothing else
        self.margins: dict[str, Margins | None] = {}  # the new value of Page.margins
        self._news: dict[str, set[str]] = {}
        self._due = [page for page in self._pages if page.url in run.due]  # for a full download
        self._uses, self._due_uses = self._count(self._pages, _name), self._count(self._due, _name)
        self._frame_of = cache(self._frame_of_account)
        changes = {page.url: change for page in self._pages if (change := self._change(page))}
        swaps = [min(map(len, changes.get(page.url, ((), ())))) for page in self._pages]
        swaps_everywhere = median_low(swaps) if len(swaps) >= _FEWEST_WITNESSES else 0
        for page in self._pages:
            if change := changes.get(page.url):
                self._note(page, change, swaps_everywhere)
            elif page.margins and page.margins.changes < _CHANGES_IN_A_ROW and run.kind == "crawl":
                self.margins[page.url] = Margins(page.margins.extraction, page.margins.reported)

    def news(self, page: Page) -> Problem | None:
        if news := self._news.get(page.url):
            found = (each for each in self._read(page, page.snapshot) if packing.exact_hash(each.text) in news)
            named = [f"the picture {each.text}" if each.kind == "picture" else quoted(each.text) for each in found]
            return Problem(Reason.NEW_NOTICE, f"it now shows, outside its text: {'; '.join(named[:_QUOTED])}")
        return None

    def still_shown(self, page: Page) -> Problem | None:
        """A case stays open while the page shows what was reported."""
        margins, earlier = self.margins.get(page.url, page.margins), self._run.had_case(page.url, Reason.NEW_NOTICE)
        return Problem(earlier.reason, earlier.message) if earlier and margins and margins.reported else None

    def _passages(self, extraction: int | None) -> list[LeftOut]:
        """What a rule drops was left out on purpose. A few words with a figure are mostly a counter."""
        found = self._parsed(self._run.texts.extraction(extraction).asides)
        return [each for each in found if each.kind not in ("rule", "figure")]

    def _read(self, page: Page, snapshot: int | None) -> list[Passage]:
        """The store has only the hashes of passages."""
        run, options = self._run, rule_for(self._run.config, page.url, page.marks).options
        return extract_source(run.store.source(run.texts.snapshot(snapshot)), formats.HTML, options).left_out

    def _change(self, page: Page) -> _Change | None:
        """What is not the site's among the passages that have come, and all that have gone."""
        run, before = self._run, self._run.published.get(page.url)
        if before is None:
            return None
        last = page.margins.extraction if page.margins else before.extraction
        old, new = run.texts.extraction(last), run.texts.extraction(page.extraction)
        if old.asides == new.asides:
            return None
        earlier, passages = self._passages(last), self._passages(page.extraction)
        come = self._only_in(passages, earlier) - self._frame_of(page.account)
        if come and (old.extractor, old.options) != (new.extractor, new.options):
            # Another rule or release leaves out other passages, so the published bytes are read as they are today.
            is_same_page = run.texts.is_same_bytes(before, page)
            come -= come if is_same_page else {packing.exact_hash(p.text) for p in self._read(page, before.snapshot)}
        return _Change(come, self._only_in(earlier, passages))

    def _only_in(self, passages: list[LeftOut], others: list[LeftOut]) -> set[str]:
        """The page's own passages that it lacks at the other time."""
        keys = {each.key for each in others}
        return {each.exact for each in passages if self._is_own(each, keys)} - {each.exact for each in others}

    def _is_own(self, passage: LeftOut, other_keys: set[str]) -> bool:
        """`other_keys` are those of the page at the other time. With one of them, only the figures have changed."""
        uses, pages = self._uses[_name(passage)], len(self._pages)
        if passage.kind != "picture" and passage.key in other_keys:
            return uses <= most_copies(pages)
        # A page's ETag may not follow the site's frame. A new frame then shows only on this crawl's full downloads.
        due_uses, due = self._due_uses[_name(passage)], len(self._due)
        return not (uses > max(1, pages / 2) or (due >= _FEWEST_WITNESSES and due_uses > due / 2))

    def _frame_of_account(self, account: str) -> set[str]:
        """An audience's pages have a frame of their own, such as a greeting, which comes with that audience's copy."""
        pages = [page for page in self._pages if page.account == account]
        uses = self._count(pages, attrgetter("exact")) if len(pages) < len(self._pages) else Counter()
        return {exact for exact, count in uses.items() if count > max(1, len(pages) / 2)}

    def _count(self, pages: list[Page], name: Callable[[LeftOut], str]) -> Counter[str]:
        """On how many of these pages each passage stands."""
        return Counter(each for page in pages for each in set(map(name, self._passages(page.extraction))))

    @cached_property
    def _restless_keys(self) -> set[str]:
        """Those of the passages that some page has seen change by themselves, such as a line with today's date."""
        return {
            each.key
            for page in self._pages
            if page.margins and page.margins.changes >= _CHANGES_IN_A_ROW
            for each in self._passages(page.margins.extraction)
            if each.exact in page.margins.latest and each.exact not in page.margins.reported and each.kind != "picture"
        }

    def _note(self, page: Page, change: _Change, swaps_everywhere: int) -> None:
        assert page.extraction
        earlier = page.margins or Margins(page.extraction)
        moved_again = change.gone.intersection(earlier.latest)
        changes = earlier.changes + 1 if moved_again else 1
        by_itself = max(
            len(moved_again) if changes >= _CHANGES_IN_A_ROW else 0, min(swaps_everywhere, len(change.gone))
        )
        passages = self._passages(page.extraction)
        unknown = change.come - {each.exact for each in passages if each.key in self._restless_keys}
        if unknown and len(change.come) > by_itself:
            self._news[page.url] = change.come
        shown = {each.exact for each in passages}
        reported = shown.intersection(earlier.reported) | self._news.get(page.url, set())
        self.margins[page.url] = Margins(page.extraction, sorted(reported), sorted(change.come), changes)


def _name(passage: LeftOut) -> str:
    """Pictures are often told apart by a number alone, to which a key is blind."""
    return passage.exact if passage.kind == "picture" else passage.key
