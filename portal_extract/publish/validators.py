"""How far an ETag or a date is trusted. Some follow a page's own record, and not a block that it includes."""

from collections.abc import Iterable
from http import HTTPStatus
from math import ceil

from portal_extract.publish.texts import Texts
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


def note_answer(before: Page, page: Page, texts: Texts) -> None:
    """Count a 304, or see whether a full download shows a change that a conditional request would have missed."""
    page.not_modified = before.not_modified + 1 if page.http_status == HTTPStatus.NOT_MODIFIED else 0
    page.age = min(before.age + 1, WEEK)
    old, new = (each.etag or each.modified for each in (before, page))
    if page.not_modified or not (old and old == new and before.extraction and page.extraction):
        return
    if page.cause == "portal" and before.has_text and not before.has_stuck_validators:
        page.has_stuck_validators, page.age = True, 0
    if texts.extraction(before.extraction).asides != texts.extraction(page.extraction).asides:
        page.not_modified = WEEK  # the next crawl shows whether what lies beside its text changes by itself
