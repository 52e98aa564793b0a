"""Delivered pages that look like listings. They say something of their own, so only a person may leave them out."""

from statistics import median

from portal_extract.audit.stored_pages import StoredPages
from portal_extract.publish.listings import ENTRIES_ON_A_PAGE, LONGEST_ENTRY
from portal_extract.publish.texts import Texts
from portal_extract.publish.wording import flat, lines_of
from portal_extract.readers.html.links.page_content import MIN_ENTRIES, MIN_SENTENCE_WORDS
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.store.records import Page
from portal_extract.text.openers import is_article_heading

_MOST_READ = 200  # pages, in one review
_LONGEST_INTRODUCTION = 40  # words before the first entry
_LEAST_LABEL_SHARE = 0.4  # of a line, for its link to be what the line is about
_SPREAD = 2  # times the usual entry, with `_PAGER` words more: a longer one is the page's own text
_PAGER = 15


def probable_listings(stored: StoredPages, delivered: list[str]) -> list[str]:
    """Those that no rule has decided on. A start page is none, since it has the site's own words too."""
    texts, everything = Texts(stored.store, stored.config.limits), stored.store.pages()
    starts = {everything[url].target or url for url in stored.config.start_urls if url in everything}
    words_per_link = {}
    for page in (stored.pages[url] for url in delivered if url in stored.pages and url not in starts):
        if page.has_text and page.extraction and not stored.rule_that_sets("index", page.url):
            links = min(len(everything.keys() & stored.store.navigation(page).links), ENTRIES_ON_A_PAGE)
            words_per_link[page.url] = (texts.extraction(page.extraction).words or 0) / (links or 1)
    likely = sorted(
        (url for url, words in words_per_link.items() if words <= LONGEST_ENTRY), key=words_per_link.__getitem__
    )
    return sorted(url for url in likely[:_MOST_READ] if _is_all_entries(stored.pages[url], everything, texts))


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
    for line in lines_of(texts.content(page.extraction)):
        text = flat(line.text)
        if name := next((each for each in names if each in text and len(each) >= _LEAST_LABEL_SHARE * len(text)), None):
            under = entries.setdefault(names[name], [])
        elif is_article_heading(line.text):
            return False
        else:
            under += text.split()
    if len(entries) < MIN_ENTRIES or len(introduction) > _LONGEST_INTRODUCTION or RULE_WORDS & {*introduction}:
        return False
    usual, longest = median(sizes := [len(words) for words in entries.values()]), max(sizes)
    return usual >= MIN_SENTENCE_WORDS and longest <= min(LONGEST_ENTRY, _SPREAD * usual + _PAGER)
