"""How far an ETag or a date is trusted. Some follow a page's own record, and not a block that it includes."""

from collections.abc import Iterable
from math import ceil

from portal_extract.store.records import Page

WEEK = 7  # crawls, within which every document is downloaded in full


def may_revalidate(page: Page) -> bool:
    return page.not_modified < WEEK - 1 and not page.has_stuck_validators


def mark_due(pages: Iterable[Page]) -> set[str]:
    """Choose this crawl's share of full downloads: the documents that have answered 304 for longest."""
    tagged = [page for page in pages if page.role == "document" and (page.etag or page.modified)]
    trusted = sorted((page for page in tagged if not page.has_stuck_validators), key=lambda page: -page.not_modified)
    due = trusted[: ceil(len(tagged) / WEEK)] if len(tagged) >= WEEK else []  # a smaller portal takes one night
    for page in due:
        page.not_modified = WEEK
    return {page.url for page in due}


def are_stuck(before: Page, page: Page) -> bool:
    """For a page whose text has changed: whether a conditional request would have missed that."""
    if page.etag or before.etag:
        return page.etag == before.etag
    return page.modified is not None and page.modified == before.modified
