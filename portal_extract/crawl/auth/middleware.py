"""The downloader middleware that holds a run's login."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.authenticator import Authenticator
from portal_extract.crawl.auth.login_client import LoginClient
from portal_extract.crawl.auth.redaction import spellings_of_secrets
from portal_extract.crawl.auth.session import EPOCH, Session
from portal_extract.crawl.auth.session_monitor import SessionMonitor
from portal_extract.crawl.auth.tls import check_certificate_was_taken
from portal_extract.crawl.engine.client import EXAMINED, Fetcher
from portal_extract.crawl.engine.configuration import scope_of
from portal_extract.crawl.middlewares.shared import SharedMiddleware
from portal_extract.errors import DocumentError, UnreachableError, refusal
from portal_extract.reasons import Reason


class LoginMiddleware(SharedMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        scope = scope_of(crawler)
        self._monitor: SessionMonitor | None = None
        self.session = Session(scope.config, scope)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def sign_in(self, fetcher: Fetcher) -> None:
        config = fetcher.config
        for url in config.start_urls:  # a wrong file or variable is a fault of the config, and not of a page
            self.session.proxy_for(url)
            if config.fetch.ca_file or config.fetch.client_cert:
                self.session.tls_for(url)
        if config.auth is None:
            return
        authenticator = Authenticator(config, config.auth, LoginClient(fetcher, self.session))
        try:
            await authenticator.log_in()
        except DocumentError as error:
            raise UnreachableError(f"cannot sign in: {error}") from None
        self._monitor = SessionMonitor(authenticator)
        fetcher.scope.mask_secrets(spellings_of_secrets(self.session))

    async def process_request(self, request: Request) -> None:
        if self._monitor and request.meta.get("purpose") != "login":
            await self._monitor.wait()
        request.meta[EPOCH] = self.session.epoch
        auth = self.session.scope.config.auth
        if auth and auth.kind in ("ntlm", "negotiate") and self.session.may_receive_secret(request.url):
            request.headers["X-FORMS_BASED_AUTH_ACCEPTED"] = "f"  # or SharePoint offers its form, and no challenge

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        check_certificate_was_taken(response)
        purpose = request.meta.get("purpose")
        if purpose == "login" and (login_url := login_detection.claims_login_url(response)):
            return response.replace(status=302, headers={"Location": login_url}, body=b"")  # as a browser gets it
        if purpose in ("login", "robots"):
            return response
        if self._monitor and self.session.trusts(request.url):
            return await self._monitor.review(request, response)
        is_left_to_a_worker = request.meta.get(EXAMINED) and self.session.scope.config.auth is None
        is_judged_here = purpose == "document" and response.status == 200 and not is_left_to_a_worker
        if is_judged_here and login_detection.is_login_page(response):
            raise refusal(Reason.LOGIN_REQUIRED, login_detection.NO_ACCOUNT)
        return response

    async def review_rendered(self, request: Request, rendered: Response) -> Request | Response:
        """Judge what a page's scripts made of it. A lost login may give them empty data, and no error."""
        if login_detection.turns_away(rendered):
            return await self.process_response(request, rendered)
        return await self._monitor.confirm(request, rendered) if self._monitor else rendered
