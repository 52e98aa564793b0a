"""Delivered pages that look like listings. They say something of their own, so only a person may leave them out."""

from collections import Counter
from statistics import median

from portal_extract.audit.stored_pages import StoredPages
from portal_extract.publish.listings import ENTRIES_ON_A_PAGE, LONGEST_ENTRY
from portal_extract.publish.texts import Texts
from portal_extract.publish.wording import flat, lines_of
from portal_extract.readers.html.links.page_content import MIN_ENTRIES, MIN_SENTENCE_WORDS, is_sentence
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.store.records import Page
from portal_extract.text.fingerprint import tokens
from portal_extract.text.openers import is_article_heading
from portal_extract.text.sentences import ends_sentence
from portal_extract.utils import urls

_MOST_READ = 200  # pages, in one review
_LONGEST_INTRODUCTION = 40  # words before the first entry
_LEAST_LABEL_SHARE = 0.4  # of a line, for its link to be what the line is about
_SPREAD = 2  # times the usual entry, with `_PAGER` words more: a longer one is the page's own text
_PAGER = 15
_MOST_SENTENCES, _LEAST_LINKED = 0.05, 0.8  # of the lines and the words of an index


def probable_listings(stored: StoredPages, delivered: list[str]) -> list[str]:
    """Those that no rule has decided on. A start page is none, since it has the site's own words too."""
    texts, everything = Texts(stored.store, stored.config.limits), stored.store.pages()
    starts = {everything[url].target or url for url in stored.config.start_urls if url in everything}
    words_per_link, indexes = {}, set()
    for page in (stored.pages[url] for url in delivered if url in stored.pages and url not in starts):
        if page.has_text and page.extraction and not stored.rule_that_sets("index", page.url):
            links = min(len(everything.keys() & stored.store.navigation(page).links), ENTRIES_ON_A_PAGE)
            words_per_link[page.url] = (texts.extraction(page.extraction).words or 0) / (links or 1)
            if links == ENTRIES_ON_A_PAGE and _is_index(page, texts):
                indexes.add(page.url)
    likely = sorted(
        (url for url, words in words_per_link.items() if words <= LONGEST_ENTRY), key=words_per_link.__getitem__
    )
    listed = {url: page for url, page in everything.items() if url not in starts}  # "Back to the start" is no entry
    return sorted(indexes | {url for url in likely[:_MOST_READ] if _is_all_entries(stored.pages[url], listed, texts)})


def _is_index(page: Page, texts: Texts) -> bool:
    """Whether it is a long list of links to the site's pages, with few words and no sentence beside them."""
    assert page.snapshot and page.extraction
    lines = [line.text for line in lines_of(texts.content(page.extraction))]
    sentences = [line for line in lines if ends_sentence(line)]
    if len(sentences) > _MOST_SENTENCES * len(lines):  # this spares most pages a second parse
        return False
    site = f"{urls.origin(page.url)}/"
    anchors = texts.anchors(page.snapshot, page.extraction)
    own = [each for each in anchors if each.is_in_content and each.target.startswith(site) and each.target != page.url]
    if any(map(is_sentence, set(sentences) - {each.text for each in own})):
        return False
    said = Counter(tokens(" ".join(lines)))
    linked = (said & Counter(tokens(" ".join(each.text for each in own)))).total()
    return len({each.target for each in own}) >= ENTRIES_ON_A_PAGE and linked >= _LEAST_LINKED * said.total()


def _is_all_entries(page: Page, pages: dict[str, Page], texts: Texts) -> bool:
    """Whether its text is a series of the names of other documents, each with about as many words under it."""
    assert page.snapshot and page.extraction
    names: dict[str, str] = {}  # the document that each label or title stands for
    for anchor in texts.anchors(page.snapshot, page.extraction):
        target = pages.get(anchor.target)
        target = pages.get(target.target, target) if target and target.target else target
        if anchor.is_in_content and target and target.url != page.url and target.extraction:
            title = texts.extraction(target.extraction).title or ""
            names |= dict.fromkeys(filter(None, (flat(anchor.text), flat(title))), target.url)
    introduction = under = list[str]()
    entries: dict[str, list[str]] = {}  # the words under each name
    is_in_section = False  # under a heading that names no document
    for line in lines_of(texts.content(page.extraction)):
        text = flat(line.text)
        if name := next((each for each in names if each in text and len(each) >= _LEAST_LABEL_SHARE * len(text)), None):
            under, is_in_section = entries.setdefault(names[name], []), False
        elif is_article_heading(line.text) or (is_in_section and len(text.split()) >= MIN_SENTENCE_WORDS):
            return False
        else:
            under += text.split()
            is_in_section |= bool(entries) and line.type == "Title"
    if len(entries) < MIN_ENTRIES or len(introduction) > _LONGEST_INTRODUCTION or RULE_WORDS & {*introduction}:
        return False
    usual, longest = median(sizes := [len(words) for words in entries.values()]), max(sizes)
    return usual >= MIN_SENTENCE_WORDS and longest <= min(LONGEST_ENTRY, _SPREAD * usual + _PAGER)
