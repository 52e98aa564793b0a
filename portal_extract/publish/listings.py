"""Listings that only their documents give away: each of their sentences stands in a document that they link to."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache

import msgspec

from portal_extract.model import Content
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.anchors import Anchor
from portal_extract.publish.quoting import RUN
from portal_extract.publish.run import OpenRun
from portal_extract.publish.texts import Texts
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
_MAX_LINES = 3 * _MAX_SOURCES  # a title, a date and a summary of each
_MAX_TITLE_WORDS = 10
_LONGEST_ENTRY = 80  # words, on average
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
    text_at = lru_cache(_MOST_TEXTS)(lambda extraction: run.store.blob(run.texts.as_read(extraction).content or ""))
    flat_text = lru_cache(_MOST_TEXTS)(
        lambda extraction: f" {flat(plain_text(run.texts.content(extraction).elements))} "
    )
    end_of = cache(lambda link: addresses.end(link).url)

    def may_quote(url: str) -> bool:
        rarest = sorted(links[url], key=lambda link: (holders[link], link))[:_MAX_SOURCES]
        sources = [text_of(end) for end in map(end_of, rarest) if end != url and end in run.pages]
        if len(set(filter(None, sources))) < _MIN_SOURCES:
            return False
        probes = _probes(run.texts.content(run.pages[url].extraction))
        return not probes or any(probe in text_at(each) for each in filter(None, sources) for probe in probes)

    # The markup alone misleads where it holds hidden or dropped text, so the delivered text and the links count too.
    doubtful = set(filter(may_quote, with_many_links(pages, links, run.texts)))
    doubtful.update(url for url, each in navigation.items() if each.may_be_listing)
    quoting = {url for url in doubtful if _only_quotes(run, addresses, run.pages[url], text_of, flat_text)}
    # One of these vouches for no other, or two that quote each other would both be left out.
    return {
        url
        for url in quoting
        if _only_quotes(
            run, addresses, run.pages[url], lambda source: None if source in quoting else text_of(source), flat_text
        )
    }


def with_many_links(pages: Sequence[Page], links: Mapping[str, set[str]], texts: Texts) -> list[str]:
    """The pages with the fewest words for each link that most others lack, in that order. It reads no text."""
    holders = Counter(link for each in links.values() for link in each)
    words_per_link = {}
    for page in pages:
        own = sum(2 * holders[link] <= len(pages) for link in links[page.url])
        if own >= MIN_ENTRIES and page.extraction:
            words_per_link[page.url] = (texts.extraction(page.extraction).words or 0) / own
    return [
        url for url in sorted(words_per_link, key=words_per_link.__getitem__) if words_per_link[url] <= _LONGEST_ENTRY
    ]


def _probes(content: Content) -> list[bytes]:
    """Words from inside its longest paragraph, as the store spells them. A page that only quotes has them elsewhere.

    Looking for them spares most pages a second parsing.
    """
    words = max((each.text for each in content.elements if each.rows is None), key=len, default="").split()
    if len(words) < _LONGER_THAN_A_LABEL:
        return []
    starts = (len(words) // 3, len(words) // 2)
    return [msgspec.json.encode(" ".join(words[start : start + RUN]))[1:-1] for start in starts]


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
    anchors = [anchor for anchor in run.texts.anchors(page.snapshot, page.extraction) if anchor.is_in_content]
    linked = {addresses.end(anchor.target).url for anchor in anchors} & run.pages.keys()
    extractions = set(filter(None, map(text_of, linked - {page.url})))
    if not _MIN_SOURCES <= len(extractions) <= _MAX_SOURCES or not _delivers_entries(lines, anchors):
        return False

    @cache
    def is_quoted(words: str) -> bool:
        return any(words in flat_text(each) for each in extractions)

    labels = {anchor.text for anchor in anchors if anchor.text}
    left: Counter[tuple[str, ...]] = Counter()
    titles = set()
    for line in lines:
        for rest in _not_quoted(line, labels, is_quoted):
            if not _is_label(rest, is_title=True, count=1):  # one sentence of its own is enough
                return False
            left[rest] += 1
            if line.type == "Title":
                titles.add(rest)
    return all(_is_label(rest, is_title=rest in titles, count=count) for rest, count in left.items())


def _delivers_entries(lines: list[TextLine], anchors: list[Anchor]) -> bool:
    """A short document lists nothing if its links lie in a block that a rule drops."""
    delivered, entries = "".join("".join(line.text for line in lines).split()), set()
    for anchor in anchors:
        if anchor.text and anchor.text.replace(" ", "") in delivered:
            entries.add(anchor.target)
            if len(entries) == _MIN_SOURCES:
                return True
    return False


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
