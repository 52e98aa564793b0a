"""The pages of a calendar that only the crawl's budget ended: hundreds of short ones, all under one title."""

import re
from collections import defaultdict
from collections.abc import Callable

from portal_extract.publish.run import OpenRun
from portal_extract.readers import formats
from portal_extract.readers.html.links.page_content import without_details
from portal_extract.readers.html.links.page_kinds import RULE_WORDS
from portal_extract.text.fingerprint import wording, words
from portal_extract.text.openers import is_article_heading
from portal_extract.utils.urls import readable

_FEWEST_PAGES = 500  # half of the longest chain that a crawl follows
_MOST_WORDS = 50  # a page with more has events on it, and is delivered
_NUMBER = re.compile(r"\d+")


def calendar_pages(run: OpenRun, text_of: Callable[[str], int | None]) -> list[str]:
    """Circulars and chapters differ in their titles, if only by a number, or an index links to them."""
    by_title = defaultdict(set)
    for url, page in run.pages.items():
        extraction = text_of(url) if page.media_type == formats.HTML else None
        if extraction and ((text := run.texts.extraction(extraction)).words or 0) <= _MOST_WORDS:
            undated = without_details(text.title or "")
            by_title[frozenset(wording(" ".join(undated))), *filter(str.isdigit, undated)].add(url)
    found = set()
    for series in (each for each in by_title.values() if len(each) >= _FEWEST_PAGES and _goes_on(run, each)):
        others = (page for url, page in run.pages.items() if url not in series and not page.target)
        chained = series.difference(*(run.store.navigation(page).links for page in others))
        found |= chained if len(chained) >= _FEWEST_PAGES else set()
    return sorted(url for url in found if not _states_a_rule(run, text_of(url) or 0))


def case_of_calendar(pages: list[str]) -> dict[str, str]:
    """Only their likeness says that they are no documents, so a person is told."""
    message = (
        f"{len(pages):,} short pages with one title lead only to each other, and are left out as a calendar; add them "
        "to exclude, or set index = true if they are documents"
    )
    return {f"{readable(pages[0])}#calendar": message} if pages else {}


def _goes_on(run: OpenRun, series: set[str]) -> bool:
    """Whether it links to one more of its kind that was not fetched. One that ends, as a sitemap's does, is real."""
    links = {link for url in series for link in run.store.navigation(run.pages[url]).links} - run.pages.keys()
    return not {_NUMBER.sub("", url) for url in series}.isdisjoint(_NUMBER.sub("", link) for link in links)


def _states_a_rule(run: OpenRun, extraction: int) -> bool:
    texts = [element.text for element in run.texts.content(extraction).elements]
    return any(map(is_article_heading, texts)) or not RULE_WORDS.isdisjoint(words(" ".join(texts)))
