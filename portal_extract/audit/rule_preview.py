"""What another config would do to the stored pages, worked out before anyone replays it."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

from msgspec import Struct

from portal_extract.audit.diff import SectionDiff, section_diffs
from portal_extract.audit.history import source_of
from portal_extract.audit.own_text import OwnText
from portal_extract.audit.replay import is_replayable
from portal_extract.audit.stored_pages import StoredPages
from portal_extract.config import Config
from portal_extract.extraction.extract import Extraction
from portal_extract.model import Options, Passage, Problem, Source
from portal_extract.publish.expectations import misses
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store.queries import Queries
from portal_extract.store.records import Page
from portal_extract.utils import urls

# broken: a delivered page would give no text. undismissed: a page that a person dismissed would be delivered.
Effect = Literal["broken", "undismissed", "changed", "delivered", "still_open", "same"]
Extract = Callable[[list[tuple[Source, Options]]], list[Extraction]]


class PageEffect(Struct):
    url: str
    effect: Effect
    snapshot: int
    problem: Problem | None = None
    sections: list[SectionDiff] = []
    lost: list[Passage] = []  # its own text that would be left out


class RulePreview:
    def __init__(self, store: Queries, before: Config, after: Config, pattern: str) -> None:
        self._store = store
        self._config, self._after = after, StoredPages(store, after)
        earlier = StoredPages(store, before)
        matching = (page for url, page in sorted(store.pages().items()) if urls.matches((pattern,), url))
        # Those for which the two configs give different selectors.
        self.pages = [
            page
            for page in matching
            if page.media_type == formats.HTML
            and page.reason != Reason.NOT_INDEXED
            and is_replayable(store, page)
            and earlier.options(page.url) != self._after.options(page.url)
        ]

    @cached_property
    def _own(self) -> OwnText:
        return OwnText(self._store)

    def effects(self, pages: list[Page], extract: Extract) -> list[PageEffect]:
        """`extract` reads several pages, so that the caller can choose the processes that do it."""
        inputs = [(source_of(self._store, page.snapshot or 0), self._after.options(page.url)) for page in pages]
        open_urls = {case.url for case in self._store.open_cases()}
        return [
            self._effect(page, reading, page.url in open_urls)
            for page, reading in zip(pages, extract(inputs), strict=True)
        ]

    def _effect(self, page: Page, reading: Extraction, is_open: bool) -> PageEffect:
        store, problem = self._store, reading.problem
        expected = [expect for expect in self._config.expect if urls.matches((expect.match,), page.url)]
        if not problem and (missed := "; ".join(misses(expected, reading.content.elements))):
            problem = Problem(Reason.EXPECTATION_FAILED, missed)
        result = PageEffect(page.url, "same", page.snapshot or 0, problem)
        result.lost = self._own.among(page.url, (p for p in reading.left_out if p.kind != "picture" and not problem))
        if page.reason:
            is_dismissed = not is_open and store.case(page.url) is not None
            result.effect = "still_open" if problem else "undismissed" if is_dismissed else "delivered"
        elif problem:
            result.effect = "broken"
        elif page.extraction:
            stored = store.content(store.extraction(page.extraction))
            result.sections = section_diffs(stored, reading.content, page.url, formats.HTML)
            result.effect = "changed" if result.sections else "same"
        return result
