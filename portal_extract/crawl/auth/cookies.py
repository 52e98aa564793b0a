"""Cookies, for the named origins alone.

The crawl keeps the language that its start URLs gave it, so a plain address gives what a new reader sees.
"""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from portal_extract.crawl.auth.session import ANONYMOUS, EPOCH
from portal_extract.crawl.engine.lenient_http import cookie_text
from portal_extract.crawl.engine.responses import redirect_target
from portal_extract.crawl.filters.languages import SETTING, names_a_language
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.utils import urls

_LANGUAGE_COOKIE = re.compile(rf"\s*([^=;]*(?:{SETTING}|i18n)[^=;]*|hl)=".encode(), re.I)


class CookieMiddleware(PortalMiddleware):
    """Unlike Scrapy's it needs no list of public suffixes, since no other origin can set or read a cookie."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._languages: set[bytes] = set()  # the names of the language cookies that the crawl has
        self._sent_to: set[str] = set()  # where plain addresses redirect, perhaps to be given a first such cookie
        self.language_switches: set[str] = set()  # the keys of the links whose cookie was refused

    def process_request(self, request: Request) -> None:
        request.headers.pop(b"Cookie", None)  # a retry or a redirect copies headers
        if len(self.session.jar) and self._takes_cookies(request):
            self.session.jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        request.headers.pop(b"Cookie", None)
        if (target := redirect_target(response)) and not names_a_language(request.url):
            self._sent_to.add(target)
        cookies = [cookie_text(each) for each in response.headers.getlist(b"Set-Cookie") if self._allows(each, request)]
        # A late answer to a lost login sets an anonymous cookie, which would undo the new sign-in.
        if cookies and request.meta.get(EPOCH) == self.session.epoch and self._takes_cookies(request):
            self.session.jar.extract_cookies(Response(response.url, headers={"Set-Cookie": cookies}), request)
        return response

    def _allows(self, cookie: bytes, request: Request) -> bool:
        """Any cookie but one that would switch the language."""
        if not (named := _LANGUAGE_COOKIE.match(cookie)):
            return True
        key = urls.masked(request.url)
        is_chosen = request.meta.get("purpose") == "login" or self.scope.is_start_target(key)
        is_plain = request.url in self._sent_to or not names_a_language(request.url)
        if is_chosen or (is_plain and named[1] not in self._languages):
            self._languages.add(named[1])
            return True
        self.language_switches.add(key)
        return False

    def _takes_cookies(self, request: Request) -> bool:
        return not request.meta.get(ANONYMOUS) and self.session.trusts(request.url)
