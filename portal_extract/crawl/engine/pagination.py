"""Fetching the further pages of a text that a portal has split, so that it becomes one document."""

from scrapy.http import Response

from portal_extract.config import rule_for
from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.client import Fetcher, parsed_page, tree_of
from portal_extract.errors import DocumentError, refusal
from portal_extract.model import MEGABYTE
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.links.discovery import PageLinks, outline
from portal_extract.readers.html.links.pagers import later_pages, page_number, series_of, title_without_page
from portal_extract.reasons import Status
from portal_extract.text.fingerprint import fingerprint
from portal_extract.utils import urls

_MAX_PARTS = 200  # more than any one text has; further pages are documents of their own


async def later_parts(fetcher: Fetcher, first: Response, found: PageLinks) -> list[Response]:
    """The pages that continue this one, in order. Raises DocumentError if one fails: half a text is no version."""
    series = series_of(first.url)
    offered = later_pages(found.related, series)
    if not offered:
        return []
    rule, title = rule_for(fetcher.config, first.url), title_without_page(tree_of(first))
    texts, size = {fingerprint(main_text(first, rule.options.main))}, len(first.body)
    own = page_number(first.url)
    number = own.number if own and own.first == series else -1
    parts: list[Response] = []
    while len(parts) < _MAX_PARTS and (number := min((n for n in offered if n > number), default=-1)) >= 0:
        url = fetcher.scope.address(offered[number]).url
        # A part under another rule may have another label, so it stays a document of its own.
        if not fetcher.scope.admits(url) or rule_for(fetcher.config, url) != rule:
            break
        part = await _fetch(fetcher, url)
        if part is None or title_without_page(tree_of(part)) != title:
            break
        text, size = fingerprint(main_text(part, rule.options.main)), size + len(part.body)
        if text in texts or size > fetcher.config.limits.html_mb * MEGABYTE:  # the same again: an endless pager
            break
        texts.add(text)
        parts.append(part)
        offered |= later_pages(outline(parsed_page(part)).related, series)
    return parts


async def _fetch(fetcher: Fetcher, url: str) -> Response | None:
    try:
        response = await fetcher.document(url)
    except DocumentError as error:
        if error.reason.status == Status.SKIPPED:
            return None
        raise refusal(error.reason, f"its part {urls.shown(url)}: {error}") from None
    return response if responses.is_page(response) and page_number(response.url) == page_number(url) else None


def main_text(page: Response, main: str | None) -> str:
    root = tree_of(page).css_first(main or MAINS) or tree_of(page).body
    return root.text(separator=" ") if root else ""
