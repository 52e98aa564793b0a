"""Telling that a document is unchanged, and the ways in which 304 Not Modified could keep a wrong text for ever."""

import re
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.engine.client import Fetcher, request_for
from portal_extract.crawl.engine.responses import moment
from portal_extract.errors import DocumentError
from portal_extract.publish.truncation import lacks_end_tag
from portal_extract.publish.validators import may_revalidate
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store.records import Page
from portal_extract.utils import urls

# Markup that no reader sees, and in which portals put the tokens of a form or a session.
_UNSEEN = re.compile(
    rb"""<(?:script\b(?:[^<]++|<(?!/script>))*+(?:</script>)?|!--(?:[^-]++|-(?!->))*+(?:-->)?"""
    rb"""|(?:style\b|meta\b(?=[^<>]*?(?:csrf|token))|input\b(?=[^<>]*?type=["']?hidden))[^<>]*)""",
    re.I,
)
_TOKEN = re.compile(rb"(?<![\w+/-])(?=[a-zA-Z_+/-]*+\d)[\w+/-]{10,}+=*")
_MOST_TOKENS = 100  # each is looked for in the page's text


def renewed_tokens(old: bytes, new: bytes) -> set[bytes] | None:
    """The tokens that a page no longer has, if they are all in which it differs. Else None."""
    before, after = _UNSEEN.finditer(old), _UNSEEN.finditer(new)
    gone, old_end, new_end = set(), 0, 0
    for was, now in zip(before, after, strict=False):
        if old[old_end : was.start()] != new[new_end : now.start()]:
            return None
        if was[0] != now[0]:
            if _TOKEN.split(was[0]) != _TOKEN.split(now[0]):
                return None
            gone |= {*_TOKEN.findall(was[0])} - {*_TOKEN.findall(now[0])}
        old_end, new_end = was.end(), now.end()
    return gone if old[old_end:] == new[new_end:] and len(gone) <= _MOST_TOKENS else None


class Revalidator:
    """Sends conditional requests, and notices a file that was replaced by one with an older date.

    A 304 to If-Modified-Since says only that the file is not newer (RFC 9110, section 13.1.3), so its date is compared.
    A server whose 304 gives no date is asked with HEAD instead, which keeps a refresh at one request for each URL.
    """

    def __init__(self, fetcher: Fetcher, *, conditional: bool) -> None:
        self._fetcher, self._conditional = fetcher, conditional
        self._with_undated_304: set[str] = set()  # origins
        self._without_head: set[str] = set()

    async def get(self, visit: Visit, request: Request, known: Page | None, read_under: str) -> Response | None:
        """None if the document is as it was `known`. The visit gets the status, and then the known validators too."""
        conditions = _conditions(known, read_under) if self._conditional else {}
        request.headers.update(conditions)
        response = await self._answer(request, follow=visit.role != "document")  # a document's hops are each a visit
        visit.http_status = response.status
        if not (response.status == HTTPStatus.NOT_MODIFIED and conditions and known):
            return response
        visit.etag, visit.modified = known.etag, known.modified
        return None

    async def _answer(self, request: Request, *, follow: bool) -> Response:
        """The answer, which has the status 304 if the document is unchanged."""
        if not (asked := request.headers.get("If-Modified-Since")):
            return await self._fetcher.get(request, follow=follow)
        origin, in_full = urls.origin(request.url), request.copy()
        del in_full.headers["If-Modified-Since"]
        dated: Response | None = None
        if origin not in self._with_undated_304:
            dated = await self._fetcher.get(request, follow=follow)
            if dated.status != HTTPStatus.NOT_MODIFIED:
                return dated
            if moment(dated, "Last-Modified") is None:
                self._with_undated_304.add(origin)
                dated = None
        dated = dated or await self._head(request)
        date = moment(dated, "Last-Modified") if dated else None
        if dated and date and date.replace(tzinfo=None) == parsedate_to_datetime(asked.decode()).replace(tzinfo=None):
            return dated.replace(status=HTTPStatus.NOT_MODIFIED)
        return await self._fetcher.get(in_full, follow=follow)

    async def _head(self, request: Request) -> Response | None:
        if (origin := urls.origin(request.url)) in self._without_head:
            return None
        # As a document, an answer with no body would look logged out.
        purpose = "stylesheet" if request.meta["purpose"] == "stylesheet" else "probe"
        head = request_for(request.url, purpose).replace(method="HEAD")
        try:
            response = await self._fetcher.get(head, follow=False)
        except DocumentError:
            return None
        if response.status in (HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED):
            self._without_head.add(origin)
        return response if response.status == HTTPStatus.OK else None


def _conditions(page: Page | None, read_under: str | None) -> dict[str, str]:
    """The headers that ask for a known URL only if it has changed."""
    if page is None or (page.read_under or "").partition(" ")[0] != read_under:
        return {}
    if page.snapshot is None and page.reason not in (Reason.NOT_A_DOCUMENT, Reason.PICTURE):  # these need none
        return {}
    if not may_revalidate(page):
        return {}
    if page.etag:  # it is the stronger of the two, and some servers wrongly let the date overrule it
        return {"If-None-Match": page.etag}
    return {"If-Modified-Since": page.modified} if page.modified else {}


def may_be_cut(response: Response, media_type: str) -> bool:
    """Whether an answer may have stopped early with no sign of it. Its validators would be those of the whole."""
    if media_type == formats.HTML:
        return lacks_end_tag(response.body)
    is_framed = b"Content-Length" in response.headers or b"Transfer-Encoding" in response.headers
    return media_type == formats.TEXT and not is_framed
