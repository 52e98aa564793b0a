"""Listings that only their documents give away: each of their sentences stands in a document that they link to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cache, lru_cache, partial
from itertools import chain

from portal_extract.publish.addresses import Addresses
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import TextLine, flat, lines_of, sentences
from portal_extract.readers import formats
from portal_extract.readers.html.links.page_content import (
    MIN_ENTRIES,
    MIN_SENTENCE_WORDS,
    READ_MORE,
    is_sentence,
    without_details,
)
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.store.records import Page
from portal_extract.text.openers import is_article_heading
from portal_extract.text.render import plain_text

_MIN_SOURCES = 2  # a page that repeats one document is a copy or a cover, and no list
_MAX_SOURCES = 200  # a longer listing is delivered, which loses nothing
ENTRIES_ON_A_PAGE = 25  # a longer listing is looked at only if its markup shows it
_LINES_PER_ENTRY = 3  # a title, a date and a summary
_LINES_AROUND = 10  # a heading, the names of columns and a pager
_MAX_LINES = _LINES_PER_ENTRY * _MAX_SOURCES
_MAX_TITLE_WORDS = 10
LONGEST_ENTRY = 80  # words, on average
_LONGER_THAN_A_LABEL = 25  # words; a shorter line may be the text of a link
_MOST_TEXTS = 512  # in memory at once
_LONGEST_LABEL = 500  # characters of a link's text that are looked for at the end of a longer line
_NO_LETTER = re.compile(r"\W")
_ELLIPSIS = re.compile(r"…|\.\.\.")


def quoting_listings(run: OpenRun, addresses: Addresses, text_of: Callable[[str], int | None]) -> set[str]:
    """`text_of` gives the extraction that a URL would export."""
    pages = [p for p in run.pages.values() if p.has_text and p.media_type == formats.HTML and text_of(p.url)]
    navigation = {page.url: run.store.navigation(page) for page in pages}
    links = {url: run.pages.keys() & each.links for url, each in navigation.items()}
    holders = Counter(link for each in links.values() for link in each)
    flat_text = lru_cache(_MOST_TEXTS)(
        lambda extraction: f" {flat(plain_text(run.texts.content(extraction).elements))} "
    )
    source_at = cache(lambda link: text_of(end) if (end := addresses.end(link).url) in run.pages else None)
    title_of = cache(lambda source: flat(run.texts.extraction(source).title or ""))

    def may_quote(page: Page) -> bool:
        """Most pages are ruled out by their own text and the titles of others, with no parsing."""
        assert page.extraction
        entries = min(sum(2 * holders[link] <= len(pages) for link in links[page.url]), ENTRIES_ON_A_PAGE)
        if entries < MIN_ENTRIES or (run.texts.extraction(page.extraction).words or 0) > LONGEST_ENTRY * entries:
            return False
        if len(lines := lines_of(run.texts.content(page.extraction))) > _LINES_PER_ENTRY * entries + _LINES_AROUND:
            return False
        first = next((n for n, line in enumerate(lines) if len(line.text.split()) >= _LONGER_THAN_A_LABEL), None)
        if first is None:
            return True
        # An excerpt stands under the title of its document. A paragraph under none is the page's own.
        above = flat(" ".join(line.text for line in lines[max(first - _LINES_PER_ENTRY, 0) : first + 1]))
        sources = set(filter(None, map(source_at, links[page.url]))) - {page.extraction}
        return any(title_of(source) in above for source in sources if title_of(source))

    def only_quotes(page: Page, spared: Collection[str]) -> bool:
        return _only_quotes(run, addresses, page, lambda url: None if url in spared else text_of(url), flat_text)

    # The markup alone misleads where it holds hidden or dropped text, so the delivered text and the links count too.
    doubtful = {page.url for page in pages if may_quote(page)}
    doubtful.update(url for url, each in navigation.items() if each.may_be_listing)
    quoting = {url for url in doubtful if only_quotes(run.pages[url], ())}
    # One of these vouches for no other, or two that quote each other would both be left out.
    return {url for url in quoting if only_quotes(run.pages[url], quoting)}


def _only_quotes(
    run: OpenRun,
    addresses: Addresses,
    page: Page,
    text_of: Callable[[str], int | None],
    flat_text: Callable[[int], str],
) -> bool:
    assert page.snapshot and page.extraction
    lines = lines_of(run.texts.content(page.extraction))
    # With an article's heading it is a whole regulation, whose articles have pages too.
    if len(lines) > _MAX_LINES or any(is_article_heading(line.text) for line in lines):
        return False
    # A short document lists nothing by links that a rule drops.
    delivered = "".join("".join(line.text for line in lines).split())
    shown = (anchor for anchor in run.texts.anchors(page.snapshot, page.extraction) if anchor.is_in_content)
    anchors = [anchor for anchor in shown if anchor.text and anchor.text.replace(" ", "") in delivered]
    names = defaultdict(set)  # the documents that each label or title stands for
    for anchor in anchors:
        end = addresses.end(anchor.target).url
        if end != page.url and end in run.pages and (source := text_of(end)):
            names[anchor.text].add(source)
            names[run.texts.extraction(source).title or ""].add(source)
    if not _MIN_SOURCES <= len(set().union(*names.values())) <= _MAX_SOURCES:
        return False
    vouching: list[int] = []  # the latest last: an entry may show the whole of its document

    def is_quoted(number: int, words: str) -> bool:
        """By a document that is named near that line. Any of a hundred others may have the same words by chance."""
        near = " ".join(line.text for line in lines[max(number - _LINES_AROUND, 0) : number + _LINES_PER_ENTRY])
        named = (source for name in names if name and name in near for source in names[name])
        found = next((source for source in chain(vouching[-1:], named) if words in flat_text(source)), None)
        vouching.extend([found] if found else [])
        return found is not None

    labels = {anchor.text for anchor in anchors}
    left: Counter[tuple[str, ...]] = Counter()
    headings = set()
    for number, line in enumerate(lines):
        for rest in _not_quoted(line, labels, partial(is_quoted, number)):
            if not _is_label(rest, is_title=True, count=1):  # one sentence of its own is enough
                return False
            left[rest] += 1
            if line.type == "Title":
                headings.add(rest)
    return all(_is_label(rest, is_title=rest in headings, count=count) for rest, count in left.items())


def _not_quoted(line: TextLine, labels: set[str], is_quoted: Callable[[str], bool]) -> list[tuple[str, ...]]:
    """The words of each passage that no source has, without link labels, dates and sizes."""
    text = _without_labels(line.text, labels)
    if is_sentence(text) or _ELLIPSIS.search(text):
        end = "" if _ELLIPSIS.search(text) else " "  # an excerpt may stop inside a word
        passages = [each for each in sentences(text) if not READ_MORE.fullmatch(each)]
        left = [tuple(rest) for each in passages if (rest := without_details(each)) and not is_quoted(f" {each}{end}")]
    else:
        left = [tuple(rest)] if (rest := without_details(text)) and not is_quoted(f" {flat(text)} ") else []
    return [] if left and is_quoted(f" {flat(line.text)} ") else left


def _without_labels(text: str, labels: set[str]) -> str:
    """Without the texts of links at either end."""
    while text and text not in labels:
        ends = (edge.start() for edge in _NO_LETTER.finditer(text, 0, _LONGEST_LABEL))
        rest = text[max((end for end in ends if text[:end] in labels), default=0) :].strip()
        starts = (edge.end() for edge in _NO_LETTER.finditer(rest, max(len(rest) - _LONGEST_LABEL, 0)))
        rest = rest[: next((start for start in starts if rest[start:] in labels), len(rest))].strip()
        if rest == text:
            return text
        text = rest
    return ""


def _is_label(rest: tuple[str, ...], *, is_title: bool, count: int) -> bool:
    """The page's heading, or a few words that its entries repeat, such as "Posted on"."""
    is_short = len(rest) <= _MAX_TITLE_WORDS if is_title else len(rest) < MIN_SENTENCE_WORDS and count > 1
    return is_short and all(map(str.isalpha, rest)) and RULE_WORDS.isdisjoint(rest)
