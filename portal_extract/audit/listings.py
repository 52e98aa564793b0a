"""Delivered pages that lead to other documents and say next to nothing else. Only a person may leave them out."""

from collections.abc import Collection, Iterator

from portal_extract.audit.own_text import MOST_READ, OwnText
from portal_extract.audit.stored_pages import StoredPages
from portal_extract.publish.listings import ENTRIES_ON_A_PAGE, LONGEST_ENTRY
from portal_extract.publish.wording import flat, lines_of
from portal_extract.readers.html.links.page_content import MIN_ENTRIES, MIN_SENTENCE_WORDS, is_sentence, without_details
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.reasons import Reason
from portal_extract.store.records import Page
from portal_extract.text.openers import is_article_heading
from portal_extract.text.sentences import ends_sentence

_MOST_SENTENCES = 0.05  # of the lines of a long index
_MOST_OWN = 0.2  # of a listing's words, in labels that no document has
_LONGEST_HEADING = 10  # words
_LONGEST_LABEL = 30  # words


def probable_listings(stored: StoredPages, own: OwnText) -> dict[str, list[str]]:
    """Those that no rule has decided on, each with the labels that would go with it. A start page is none."""
    starts = set(map(own.end_of, stored.config.start_urls))
    pages = (page for url, page in stored.pages.items() if url in own.delivered and page.has_text and url not in starts)
    density = {page.url: _words_per_link(page, stored, own) for page in pages}
    likely = [url for url in density if density[url] <= LONGEST_ENTRY and not stored.rule_that_sets("index", url)]
    likely = sorted(likely, key=density.__getitem__)[:MOST_READ]
    found = {url for url in likely if _own_labels(own.pages[url], own, starts) is not None}
    # One of these vouches for no other, or two that quote each other would both go.
    labels = {url: _own_labels(own.pages[url], own, starts | found) for url in sorted(found)}
    # A pattern ignores letter case, so that for /a would take /A too.
    staying = {url.casefold() for url in own.documents if labels.get(url) is None}
    return {url: each for url, each in labels.items() if each is not None and url.casefold() not in staying}


def _words_per_link(page: Page, stored: StoredPages, own: OwnText) -> float:
    """This spares most pages a second parse. A long page counts all its links only if it has few sentences."""
    words, links = own.texts.extraction(page.extraction or 0).words or 0, len(stored.store.navigation(page).links) or 1
    if links > ENTRIES_ON_A_PAGE and LONGEST_ENTRY * ENTRIES_ON_A_PAGE < words <= LONGEST_ENTRY * links:
        lines = lines_of(own.texts.content(page.extraction or 0))
        links = links if sum(ends_sentence(line.text) for line in lines) <= _MOST_SENTENCES * len(lines) else 1
    return words / links


def _own_labels(page: Page, own: OwnText, spared: Collection[str]) -> list[str] | None:
    """The lines with words that no document but the `spared` has. None unless it is a listing, and these are few."""
    text = own.texts.extraction(page.extraction or 0)
    sources = [url for url in own.sources(page) if url not in spared]
    # The label of a link to another site, or to nothing, is the page's own text.
    links = {flat(label): end for label, end in own.targets(page) if _is_page_of_site(end, own)}
    entries, labels, own_words, quoted = set[str](), list[str](), set[str](), list[str]()
    for number, line in enumerate(lines_of(own.texts.content(page.extraction or 0))):
        if _is_on_most(flat(line.text), sources, own):  # such as a menu in the main
            continue
        pieces = list(_split_at_labels(flat(line.text), links))
        entries.update(links[each] for each in pieces if each in links and links[each] in sources)
        unlinked = [each for each in pieces if each not in links]
        quoted += [each for each in unlinked if is_sentence(each)]
        left = own.not_held(line.text, sources) if unlinked else []
        left = own.not_held("|".join(unlinked), sources) if left and unlinked != pieces else left
        words = [word for each in left for word in without_details(each)]
        is_heading = number == 0 and line.type == "Title"
        opens_with_prose = quoted and not entries  # as a post does that its neighbours quote
        if opens_with_prose or is_article_heading(line.text) or not _is_label(words, is_heading=is_heading):
            return None
        labels += [line.text] if left else []
        own_words.update(() if is_heading else words)
    # A document that a listing quotes in full has all its sentences in that one page.
    is_quoted = bool(quoted) and any(all(map(own.said(url).holds, quoted)) for url in sources)
    says_more = text.gaps or len(own_words) > _MOST_OWN * (text.words or 0)
    return None if len(entries) < MIN_ENTRIES or is_quoted or says_more else labels


def _is_page_of_site(url: str, own: OwnText) -> bool:
    return url in own.documents or (url in own.pages and own.pages[url].logged == Reason.NOT_INDEXED)


def _is_on_most(line: str, sources: list[str], own: OwnText) -> bool:
    sample = sources[:ENTRIES_ON_A_PAGE]
    return sum(line in own.said(url).lines for url in sample) > max(1, len(sample) / 2)


def _is_label(words: list[str], *, is_heading: bool) -> bool:
    """With a figure, such as a fee or a telephone number, a few words are a fact."""
    is_short = len(words) < MIN_SENTENCE_WORDS and all(map(str.isalpha, words))
    return RULE_WORDS.isdisjoint(words) and (is_short or (is_heading and len(words) <= _LONGEST_HEADING))


def _split_at_labels(text: str, labels: Collection[str]) -> Iterator[str]:
    """The labels of links in a flat text, and what stands between them."""
    words, start, place = text.split(), 0, 0
    while place < len(words):
        ends = range(min(place + _LONGEST_LABEL, len(words)), place, -1)
        if end := next((end for end in ends if " ".join(words[place:end]) in labels), None):
            yield from filter(None, (" ".join(words[start:place]), " ".join(words[place:end])))
            start = place = end
        else:
            place += 1
    yield from filter(None, [" ".join(words[start:])])
