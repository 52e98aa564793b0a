"""Detects an expired session, so that a login page is not stored and a document is not taken for removed."""

import asyncio
from collections import Counter
from contextlib import suppress
from enum import Enum, auto
from itertools import count
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.http import Response

from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.authenticator import Authenticator
from portal_extract.crawl.auth.login_client import LoginResponse, visit
from portal_extract.crawl.auth.session import EPOCH, SCRIPT_DATA
from portal_extract.crawl.auth.session_probe import SessionProbe
from portal_extract.crawl.engine.responses import is_outage, is_page, redirect_target
from portal_extract.crawl.filters.login_pages import PageLogin
from portal_extract.errors import DocumentError, LoginError, refusal
from portal_extract.reasons import Reason
from portal_extract.utils.urls import masked, origin

RETRIES = "login_retries"  # request.meta
_MAX_RETRIES = 10
_MAX_UNVERIFIED_LOGINS = 2  # with no probe to show that they help; few, so that the account is not locked
_MAX_LOGINS_IN_A_ROW = 5  # with no good response between them
_PROBE_FIRST_PAGES, _PROBE_EVERY_NTH_PAGE = 10, 25


class LogoutSignal(Enum):
    AMBIGUOUS = auto()  # a valid session gets such responses too
    DENIAL = auto()  # 401 or 403
    LOGIN_PAGE = auto()  # or a redirect to one


class SessionMonitor:
    """If a response may be logged out, fetches the probe URL. If the session has expired, logs in and retries."""

    def __init__(self, authenticator: Authenticator) -> None:
        self._authenticator = authenticator
        self._fetcher, self._session = authenticator.fetcher, authenticator.fetcher.session
        self._lock = asyncio.Lock()  # held to check or to sign in
        self._ready = asyncio.Event()  # cleared while signing in
        self._ready.set()
        self._failure: LoginError | None = None
        self._clock = count()
        self._last_good_check: dict[str, int] = {}  # by origin: when the last check that passed was begun
        self._pages_seen = Counter[str]()
        self._unverified_logins = 0
        self._logins_in_a_row = 0

    async def wait(self) -> None:
        """Hold a request back while signing in."""
        while not self._ready.is_set():
            await self._ready.wait()
        if self._failure:
            raise self._failure

    async def confirm(self, request: Request, response: Response) -> Request | Response:
        """Check the session after a response that cannot show its expiry, such as a rendered page."""
        await self._restore_session(request, response, LogoutSignal.AMBIGUOUS)
        return response if request.meta[EPOCH] == self._session.epoch else _retry(request)

    def marker_for(self, url: str) -> str | None:
        probe = self._authenticator.probes.get(origin(url))
        return probe.marker if probe else None

    async def review(self, request: Request, response: Response, shown: PageLogin | None) -> Request | Response:
        """`shown` is given if a worker has parsed the page."""
        probe = self._authenticator.probes.get(origin(request.url))
        if target := redirect_target(response):
            signal = self._redirect_signal(request, target, probe)
        else:
            shown = shown or login_detection.login_shown(response, self.marker_for(request.url))
            signal = self._answer_signal(request, response, shown, probe)
        if signal is None:
            self._logins_in_a_row = 0
            if probe is None and request.method == "GET":
                await self._look_for_probe(request, response)
            return response
        if signal is LogoutSignal.LOGIN_PAGE and self._is_login_url(request.url):
            raise refusal(Reason.ACTION_LINK, "this is the login page")
        await self._restore_session(request, response, signal)
        if request.meta[EPOCH] != self._session.epoch:
            return _retry(request)
        self._logins_in_a_row = 0
        if signal is LogoutSignal.LOGIN_PAGE:
            raise refusal(Reason.FORBIDDEN, "the portal asks for another sign-in, although this one is valid")
        return response

    def _redirect_signal(self, request: Request, target: str, probe: SessionProbe | None) -> LogoutSignal | None:
        if self._is_login_url(target):
            return LogoutSignal.LOGIN_PAGE
        is_login_redirect = probe and login_detection.without_query(target) in probe.login_redirects
        comes_back = unquote(urlsplit(request.url).path) in unquote(urlsplit(target).query)
        leaves = not self._session.scope.is_portal(target)
        return LogoutSignal.AMBIGUOUS if is_login_redirect or comes_back or leaves else None

    def _answer_signal(
        self, request: Request, response: Response, shown: PageLogin, probe: SessionProbe | None
    ) -> LogoutSignal | None:
        status, purpose = response.status, request.meta.get("purpose")
        if shown == "signed in" and status != 401:
            return None
        if status in (401, 403):
            return LogoutSignal.DENIAL
        if is_outage(response) or status == 304:
            return None
        if shown == "login page":
            return LogoutSignal.LOGIN_PAGE
        if probe is None:
            return None
        if status in (404, 410) and purpose == "document":  # as some portals tell logged-out visitors
            return LogoutSignal.AMBIGUOUS
        is_unmarked = probe.marker or self._authenticator.auth.logged_in
        is_misplaced = purpose in ("stylesheet", "sitemap") and status == 200
        is_doubtful = is_page(response) and (is_unmarked or is_misplaced or probe.looks_logged_out(response))
        return LogoutSignal.AMBIGUOUS if is_doubtful else None

    def _is_login_url(self, url: str) -> bool:
        login_url = self._authenticator.auth.login_url
        if login_url and login_detection.without_query(url) == login_detection.without_query(login_url):
            wanted, query = (set(unquote(urlsplit(address).query).split("&")) - {""} for address in (login_url, url))
            # A portal's home page may be its login page as well.
            if wanted <= query and (wanted or urlsplit(url).path.strip("/")):
                return True
        return login_detection.is_login_url(url)

    async def _restore_session(self, request: Request, response: Response, signal: LogoutSignal) -> None:
        """Check the session and log in if needed, once for all waiting requests. A login raises the epoch."""
        arrived, host = next(self._clock), origin(request.url)
        async with self._lock:
            if self._failure:
                raise self._failure
            if request.meta[EPOCH] != self._session.epoch or self._last_good_check.get(host, -1) > arrived:
                return
            try:
                if probe := self._authenticator.probes.get(host):
                    await self._check(host, probe)
                elif signal is not LogoutSignal.AMBIGUOUS:
                    await self._restore_without_probe(request, response)
            except LoginError as error:
                self._failure, self._session.credentials = error, None
                raise
            finally:
                self._ready.set()

    async def _check(self, host: str, probe: SessionProbe) -> None:
        begun = next(self._clock)
        answer = await visit(self._fetcher, probe.url)
        if is_outage(end := answer.end):
            raise refusal(Reason.HTTP_ERROR, f"cannot check the login: {masked(probe.url)} answers HTTP {end.status}")
        if not probe.is_logged_in(end):
            await self._sign_in_again()
        elif not all(map(self._session.scope.is_portal, answer.targets)):
            self._session.epoch += 1  # it had lapsed, and single sign-on renewed it on the way
        else:
            self._last_good_check[host] = begun

    async def _restore_without_probe(self, request: Request, response: Response) -> None:
        """Handle a refusal from an origin whose pages were all public so far, so that it has no probe."""
        is_form = self._authenticator.auth.kind == "form"
        if self._authenticator.password_withheld:
            self._ready.clear()
            await self._authenticator.try_password(request.url, response)
        elif request.meta.get(RETRIES):
            return  # refused straight after a sign-in
        elif is_form and self._authenticator.is_verified and self._unverified_logins < _MAX_UNVERIFIED_LOGINS:
            self._unverified_logins += 1
            await self._sign_in_again()
        elif not is_form and response.status != 403 and not self._authenticator.is_verified:
            raise self._authenticator.rejection(response)
        else:
            raise refusal(
                Reason.LOGIN_REQUIRED,
                "access is refused, and no page shows whether the login still holds: "
                "set check_url under [auth] to a page that only the signed-in can read",
            )

    async def _sign_in_again(self) -> None:
        self._logins_in_a_row += 1
        if self._logins_in_a_row > _MAX_LOGINS_IN_A_ROW:
            raise LoginError("the portal drops the login as soon as it is made; is this account in use elsewhere?")
        self._ready.clear()
        try:
            await self._authenticator.log_in_again()
        except DocumentError as error:
            raise LoginError(f"the login was lost, and signing in again failed: {error}") from None

    async def _look_for_probe(self, request: Request, response: Response) -> None:
        """Fetch some pages again while logged out, to find one that can serve as the session probe."""
        url, host = request.url, origin(request.url)
        is_candidate = request.meta.get("purpose") == "document" or request.meta.get(SCRIPT_DATA)
        if self._authenticator.password_withheld or response.status not in (200, 304) or not is_candidate:
            return
        self._pages_seen[host] += 1
        is_due = self._pages_seen[host] <= _PROBE_FIRST_PAGES or self._pages_seen[host] % _PROBE_EVERY_NTH_PAGE == 0
        if not (is_due or request.meta.get(RETRIES)):  # a page that was refused once is likely private
            return
        async with self._lock:
            if host in self._authenticator.probes:
                return
            with suppress(DocumentError):  # the document itself came whole; another page will serve
                logged_out = await visit(self._fetcher, url, anonymous=True)
                has_body = response.status == 200
                logged_in = LoginResponse(url, (), response) if has_body else await visit(self._fetcher, url)
                await self._authenticator.add_probe(logged_out, logged_in)


def _retry(request: Request) -> Request:
    retries = request.meta.get(RETRIES, 0) + 1
    if retries > _MAX_RETRIES:
        raise refusal(Reason.LOGIN_REQUIRED, "the login is lost each time that this URL is asked for")
    return request.replace(dont_filter=True, priority=request.priority + 1, meta=request.meta | {RETRIES: retries})
