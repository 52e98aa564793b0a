"""The crawl keeps the language that its start URLs gave it, so a plain address gives what a new reader sees."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from portal_extract.crawl.engine.responses import redirect_target
from portal_extract.crawl.filters.languages import SETTING, names_a_language
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.utils import urls

_LANGUAGE_COOKIE = re.compile(rf"\s*([^=;]*(?:{SETTING}|i18n)[^=;]*|hl)=".encode(), re.I)


class LanguageCookieMiddleware(PortalMiddleware):
    """Takes the cookie that would switch the language out of an answer, before the cookie jar sees it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._kept: set[bytes] = set()  # the names of the language cookies that the crawl has
        self._sent_to: set[str] = set()  # where plain addresses redirect, perhaps to be given a first such cookie
        self.refused: set[str] = set()  # the keys of the links that tried to switch

    def process_response(self, request: Request, response: Response) -> Response:
        if (target := redirect_target(response)) and not names_a_language(request.url):
            self._sent_to.add(target)
        if b"Set-Cookie" in response.headers:
            cookies = response.headers.getlist(b"Set-Cookie")
            response.headers[b"Set-Cookie"] = [cookie for cookie in cookies if self._allows(cookie, request)]
        return response

    def _allows(self, cookie: bytes, request: Request) -> bool:
        if not (named := _LANGUAGE_COOKIE.match(cookie)):
            return True
        key = urls.masked(request.url)
        is_chosen = request.meta.get("purpose") == "login" or self.scope.is_start_target(key)
        is_default = named[1] not in self._kept and (request.url in self._sent_to or not names_a_language(request.url))
        if is_chosen or is_default:
            self._kept.add(named[1])
        else:
            self.refused.add(key)
        return is_chosen or is_default
