"""The downloader middleware that holds a run's login."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.authenticator import Authenticator
from portal_extract.crawl.auth.redaction import spellings_of_secrets
from portal_extract.crawl.auth.session import EPOCH
from portal_extract.crawl.auth.session_monitor import RETRIES, SessionMonitor
from portal_extract.crawl.auth.tls import check_certificate_was_taken
from portal_extract.crawl.engine.responses import is_page, name_for_type, status_problem
from portal_extract.crawl.filters.login_pages import PageLogin
from portal_extract.crawl.middlewares.base import PortalMiddleware
from portal_extract.errors import DocumentError, UnreachableError, refusal
from portal_extract.reasons import Reason

# In request.meta: a worker will parse the page, so `review_examined` is to judge it. In response.flags: it still must.
EXAMINED = "examined"


class SessionRenewedError(Exception):
    """The page came under a login that was lost. It must be asked for again, with this in its request.meta."""

    def __init__(self, retry: Request) -> None:
        self.meta = {RETRIES: retry.meta[RETRIES]}


class LoginMiddleware(PortalMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._monitor: SessionMonitor | None = None

    async def sign_in(self) -> None:
        """Check the connection's files and secrets, then sign in as [auth] says. Until then, requests are anonymous."""
        config = self.config
        for url in config.start_urls:  # a wrong file or variable is a fault of the config, and not of a page
            self.session.proxy_for(url)
            if config.fetch.ca_file or config.fetch.client_cert:
                self.session.tls_for(url)
        if config.auth is None:
            return
        authenticator = Authenticator(self.fetcher, config.auth)
        try:
            await authenticator.log_in()
        except DocumentError as error:
            raise UnreachableError(f"cannot sign in: {error}") from None
        self._monitor = SessionMonitor(authenticator)
        self.scope.mask_secrets(spellings_of_secrets(self.session))

    async def process_request(self, request: Request) -> None:
        if self._monitor and request.meta.get("purpose") != "login":
            await self._monitor.wait()
        request.meta[EPOCH] = self.session.epoch
        auth = self.config.auth
        if auth and auth.kind in ("ntlm", "negotiate") and self.session.may_receive_secret(request.url):
            request.headers["X-FORMS_BASED_AUTH_ACCEPTED"] = "f"  # or SharePoint offers its form, and no challenge

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        check_certificate_was_taken(response)
        purpose = request.meta.get("purpose")
        if purpose == "login" and (login_url := login_detection.claims_login_url(response)):
            return response.replace(status=302, headers={"Location": login_url}, body=b"")  # as a browser gets it
        if purpose in ("login", "robots"):
            return response
        if request.meta.get(EXAMINED) and response.status == 200 and is_page(response, name_for_type(response)):
            response.flags.append(EXAMINED)
            return response
        return await self._review(request, response)

    def marker_for(self, url: str) -> str | None:
        """The selector by which the pages of this origin show the login, if one is known."""
        return self._monitor.marker_for(url) if self._monitor else None

    async def review_examined(self, response: Response, shown: PageLogin) -> None:
        """Judge a page by what a worker saw of it, unless it was judged as it came."""
        if EXAMINED in response.flags and response.request:
            outcome = await self._review(response.request, response, shown)
            if isinstance(outcome, Request):
                raise SessionRenewedError(outcome)

    async def _review(self, request: Request, response: Response, shown: PageLogin | None = None) -> Request | Response:
        if self._monitor and self.session.trusts(request.url):
            return await self._monitor.review(request, response, shown)
        is_document = request.meta.get("purpose") == "document" and not status_problem(response)
        if is_document and (shown or login_detection.login_shown(response)) == "login page":
            raise refusal(Reason.LOGIN_REQUIRED, "the page is a login form: add [auth] to the config")
        return response

    async def review_rendered(self, request: Request, rendered: Response) -> Request | Response:
        """Judge what a page's scripts made of it. A lost login may give them empty data, and no error."""
        if login_detection.turns_away(rendered):
            return await self.process_response(request, rendered)
        return await self._monitor.confirm(request, rendered) if self._monitor else rendered
