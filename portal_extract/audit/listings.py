"""Delivered pages that look like listings. They say something of their own, so only a person may leave them out."""

from portal_extract.audit.stored_pages import StoredPages
from portal_extract.publish.listings import with_many_links
from portal_extract.publish.texts import Texts
from portal_extract.publish.wording import flat, lines_of, word_count
from portal_extract.readers.html.links.page_content import MIN_ENTRIES
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.store.records import Page
from portal_extract.text.openers import is_article_heading

_MOST_READ = 200  # pages, in one review
_LONGEST_INTRODUCTION = 40  # words before the first entry
_LONGEST_SUMMARY = 80  # words under an entry
_LEAST_LABEL_SHARE = 0.4  # of a line, for its link to be what the line is about


def probable_listings(stored: StoredPages, delivered: list[str]) -> list[str]:
    """Those that no rule has decided on."""
    texts, everything = Texts(stored.store, stored.config.limits), stored.store.pages()
    pages = [stored.pages[url] for url in delivered if url in stored.pages and stored.pages[url].has_text]
    links = {page.url: everything.keys() & stored.store.navigation(page).links for page in pages}
    likely = [url for url in with_many_links(pages, links, texts) if not stored.rule_that_sets("index", url)]
    return sorted(url for url in likely[:_MOST_READ] if _is_all_entries(stored.pages[url], everything, texts))


def _is_all_entries(page: Page, pages: dict[str, Page], texts: Texts) -> bool:
    """Whether its text is a series of the names of other documents, each with a few lines at most."""
    assert page.snapshot and page.extraction
    names: dict[str, str] = {}  # the document that each label or title stands for
    for anchor in texts.anchors(page.snapshot, page.extraction):
        target = pages.get(anchor.target)
        target = pages.get(target.target, target) if target and target.target else target
        if anchor.is_in_content and target and target.url != page.url and target.extraction:
            title = texts.extraction(target.extraction).title or ""
            names |= dict.fromkeys(filter(None, (flat(anchor.text), flat(title))), target.url)
    entries, introduction, since_entry = set[str](), list[str](), 0
    for line in lines_of(texts.content(page.extraction)):
        text = flat(line.text)
        name = next((each for each in names if each in text and len(each) >= _LEAST_LABEL_SHARE * len(text)), None)
        if name:
            entries.add(names[name])
        elif not entries:
            introduction += text.split()
        since_entry = 0 if name else since_entry + word_count(text)
        if since_entry > _LONGEST_SUMMARY or (not name and is_article_heading(line.text)):
            return False
    is_plain = len(introduction) <= _LONGEST_INTRODUCTION and RULE_WORDS.isdisjoint(introduction)
    return is_plain and len(entries) >= MIN_ENTRIES
