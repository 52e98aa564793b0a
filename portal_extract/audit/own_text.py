"""The text that is not delivered and that no other page holds. `review` shows all of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from portal_extract.audit.arguments import recorded_config
from portal_extract.audit.history import source_of
from portal_extract.audit.patterns import spread
from portal_extract.audit.stored_pages import StoredPages
from portal_extract.extraction.extract import extract_source
from portal_extract.model import Passage
from portal_extract.publish.lost_prose import own_passages
from portal_extract.publish.texts import Texts
from portal_extract.publish.withholding import ErasedText
from portal_extract.publish.wording import flat, lines_of, sentences, word_count
from portal_extract.readers.formats import HTML, named_like_a_document
from portal_extract.readers.html.left_out import unlinked_text
from portal_extract.readers.html.links.page_content import READ_MORE
from portal_extract.reasons import Reason
from portal_extract.store import retention
from portal_extract.store.packing import LeftOut, exact_hash
from portal_extract.store.queries import Queries
from portal_extract.store.records import KIND_NAMES, Case, Page
from portal_extract.text.fingerprint import most_copies
from portal_extract.text.repeal import may_be_notice
from portal_extract.text.sentences import opens_exception

MOST_READ = 200  # pages that one review reads again for one purpose
_SAMPLE = 20  # pages, to see what a site repeats
_MOST_TEXTS = 1024  # in memory at once
_SHORTEST_QUOTATION = 3  # words; fewer stand in any text by chance, so they need a whole line or a longer neighbour
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d]) (?=[^\W\d])")
# The pages that are left out for their form. A stream or an old revision is left out for what its text is.
_LEFT_OUT_BY_FORM = {KIND_NAMES[kind] for kind in ("listing", "form", "password prompt")}


class Said(NamedTuple):
    """A document's text, as `flat` gives it."""

    text: str
    lines: frozenset[str]
    joined: str  # with no space between two letters

    def holds(self, words: str) -> bool:
        """An excerpt may stop inside a word, but not inside a number. WordPress runs its lines together."""
        end = " " if words[-1].isdigit() else ""
        is_joined = f" {words.partition(' ')[0]} " in self.text and _BETWEEN_LETTERS.sub("", words) + end in self.joined
        return f" {words}{end}" in self.text or (words[0].isalpha() and is_joined)


class OwnText:
    def __init__(self, store: Queries) -> None:
        self._store, self._stored = store, StoredPages(store, recorded_config(store))
        self.pages, self.texts = store.pages(), Texts(store, self._stored.config.limits)
        self._erased = ErasedText(store)
        self.delivered = {each.url: each.extraction for each in store.published()}
        # The text of one that waits for a person is shown with its case.
        waiting = (
            case for case in store.open_cases() if case.extraction and self.texts.extraction(case.extraction).content
        )
        self.documents = {case.url: case.extraction or 0 for case in waiting} | self.delivered
        self.said = lru_cache(_MOST_TEXTS)(self._said)
        self.left_out, self.of, self._unlinked = cache(self._left_out), cache(self._of), cache(self._read_unlinked)

    @cached_property
    def unique(self) -> dict[str, list[LeftOut]]:
        """By URL, from the stored hashes alone."""
        return own_passages(self.pages.values(), self.texts.extraction, by_wording=False)

    def end_of(self, link: str) -> str:
        return (link in self.pages and self.pages[link].target) or link

    def targets(self, page: Page) -> Iterator[tuple[str, str]]:
        """Each link's label and end. One to another name of the portal's host is known by the document's title."""
        for anchor in self.texts.anchors(page.snapshot or 0, page.extraction):
            end = self.end_of(anchor.target)
            yield from ((anchor.text, url) for url in ([end] if end in self.pages else self._titled[anchor.text]))

    @cached_property
    def _titled(self) -> defaultdict[str | None, list[str]]:
        found = defaultdict(list)
        for url, extraction in self.documents.items():
            found[self.texts.extraction(extraction).title or None].append(url)
        return found

    def sources(self, page: Page) -> list[str]:
        """The documents that it links to."""
        ends = dict.fromkeys(end for _, end in self.targets(page))
        return [url for url in ends if url in self.documents and url != page.url]

    def not_held(self, text: str, sources: Sequence[str]) -> list[str]:
        """Those of its sentences that none of these documents has."""
        pieces = [each for each in sentences(text) if not READ_MORE.fullmatch(each)]
        long = (each for each in pieces if word_count(each) >= _SHORTEST_QUOTATION)
        quoted = {url for each in long for url in sources if self.said(url).holds(each)}
        left = (each for each in pieces if not any(self.said(url).holds(each) for url in quoted))
        return [each for each in left if not any(each in self.said(url).lines for url in sources)]

    def _said(self, url: str) -> Said:
        content = self.texts.content(self.documents[url])
        lines = [flat(content.title or ""), *(flat(line.text) for line in lines_of(content))]
        text = f" {' '.join(filter(None, lines))} "
        return Said(text, frozenset(lines), _BETWEEN_LETTERS.sub("", text))

    def _left_out(self, url: str) -> list[Passage]:
        """All that a page leaves out. The store has only the hashes, so the page is read again."""
        source = self._store.source(self._store.snapshot(self.pages[url].snapshot or 0))
        return extract_source(source, HTML, self._stored.options(url)).left_out

    def _of(self, url: str) -> list[Passage]:
        """For a page that gives text."""
        hashes = {each.exact for each in self.unique.get(url, ())}
        return self._unquoted(url, (each for each in self.left_out(url) if exact_hash(each.text) in hashes))

    def _unquoted(self, url: str, passages: Iterable[Passage]) -> list[Passage]:
        """An exception or a repeal belongs to its page, whatever other page says the same."""
        passages = list(passages)
        sources = self.sources(self.pages[url]) if passages else []
        return [
            self._masked(url, each)
            for each in passages
            if opens_exception(each.text) or may_be_notice(each.text) or self.not_held(each.text, sources)
        ]

    def _masked(self, url: str, passage: Passage) -> Passage:
        """No document vouches for an excerpt of an erased one any more, and one that is cut short has no known hash."""
        erased = self._erased
        links = self._store.navigation(self.pages[url]).links if erased.urls else ()
        if erased.urls.isdisjoint([*links, *map(self.end_of, links)]) and not erased.quoted_in(passage.text):
            return passage
        return Passage(passage.kind, "it may quote an erased document", " ".join("█" * len(passage.text.split())))

    def lost_by(self, case: Case) -> list[Passage]:
        return self.of_left_out_pages[case.url] if case.reason == Reason.NOT_INDEXED else self.of(case.url)

    def among(self, url: str, passages: Iterable[Passage]) -> list[Passage]:
        """For a reading that is not stored, and so has no hashes to compare: a sample shows what pages repeat."""
        return self._unquoted(url, (each for each in passages if each.text not in self._repeated))

    @cached_property
    def of_left_out_pages(self) -> dict[str, list[Passage]]:
        """For the listings and forms that no rule leaves out."""
        return {url: own for url in self._left_out_pages if (own := self.among(url, self._unlinked(url)))}

    @cached_property
    def _left_out_pages(self) -> list[str]:
        pages = (page for _, page in sorted(self.pages.items()) if page.logged == Reason.NOT_INDEXED and page.snapshot)
        return spread([page.url for page in pages if self._is_left_out_by_form(page)], MOST_READ)

    @cached_property
    def _repeated(self) -> set[str]:
        read = [url for url, page in self._stored.pages.items() if page.logged != Reason.NOT_INDEXED]
        sample = [*spread(read, _SAMPLE), *self._left_out_pages]
        distinct = {self._store.snapshot(self.pages[url].snapshot or 0).sha256: url for url in sample}
        uses = Counter(text for url in distinct.values() for text in {each.text for each in self._unlinked(url)})
        return {text for text, count in uses.items() if count > most_copies(len(distinct))}

    def _read_unlinked(self, url: str) -> list[Passage]:
        if retention.why_missing(self._store, snapshot := self.pages[url].snapshot or 0):
            return []
        return unlinked_text(source_of(self._store, snapshot), self._stored.options(url))

    def _is_left_out_by_form(self, page: Page) -> bool:
        kind = page.message if page.reason else KIND_NAMES["listing"]  # publishing found that it only quotes
        is_about_a_file = named_like_a_document(page.url)  # a preset calls such a page a listing
        return page.media_type == HTML and kind in _LEFT_OUT_BY_FORM and not is_about_a_file
