"""Cookies, for the named origins alone."""

from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.auth.session import ANONYMOUS, EPOCH
from portal_extract.crawl.engine.lenient_http import cookie_text
from portal_extract.crawl.middlewares.base import PortalMiddleware


class CookieMiddleware(PortalMiddleware):
    """Unlike Scrapy's it needs no list of public suffixes, since no other origin can set or read a cookie."""

    def process_request(self, request: Request) -> None:
        request.headers.pop(b"Cookie", None)  # a retry or a redirect copies headers
        if len(self.session.jar) and self._takes_cookies(request):
            self.session.jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        request.headers.pop(b"Cookie", None)
        # A late answer to a lost login sets an anonymous cookie, which would undo the new sign-in.
        is_current = request.meta.get(EPOCH) == self.session.epoch
        if b"Set-Cookie" in response.headers and is_current and self._takes_cookies(request):
            cookies = list(map(cookie_text, response.headers.getlist(b"Set-Cookie")))
            self.session.jar.extract_cookies(Response(response.url, headers={"Set-Cookie": cookies}), request)
        return response

    def _takes_cookies(self, request: Request) -> bool:
        return not request.meta.get(ANONYMOUS) and self.session.trusts(request.url)
