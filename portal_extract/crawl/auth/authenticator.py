"""Logging in: send the secret once, and check that the portal accepted it."""

from urllib.parse import urlsplit

from scrapy.http import Response

from portal_extract.config.access import Auth
from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.login_client import LoginResponse, visit
from portal_extract.crawl.auth.session import Credentials
from portal_extract.crawl.auth.session_probe import SessionProbe
from portal_extract.crawl.engine.client import Fetcher, tree_of
from portal_extract.crawl.engine.responses import is_outage, is_page, redirect_target
from portal_extract.errors import LoginError, refusal
from portal_extract.presets import load_preset
from portal_extract.reasons import Reason
from portal_extract.utils.urls import masked, origin

_CHALLENGED_KINDS = ("basic", "ntlm", "negotiate")
_ERROR_NOTICE = '[role=alert], [class*="error" i], [id*="error" i], .alert-danger'


class Authenticator:
    def __init__(self, fetcher: Fetcher, auth: Auth) -> None:
        self.fetcher, self.auth, self._session, config = fetcher, auth, fetcher.session, fetcher.config
        self.probes: dict[str, SessionProbe] = {}  # by origin
        self._saw_marker = False
        self._credentials = self._session.configured = Credentials.read(auth)
        self._preset = load_preset(config.preset)
        self._markers = list(filter(None, (auth.logged_in, self._preset.logged_in, login_detection.LOGOUT_CONTROL)))
        self._start_url = config.start_urls[0]
        check_urls: dict[str, str] = {}
        for url in (auth.check_url, *config.start_urls):
            if url and (auth.kind in ("form", "cookies") or self._session.may_receive_secret(url)):
                check_urls.setdefault(origin(url), url)
        self._check_urls = list(check_urls.values())

    @property
    def password_withheld(self) -> bool:
        """Whether the password is held back until a page asks for it."""
        return self.auth.kind in _CHALLENGED_KINDS and self._session.credentials is None

    @property
    def is_verified(self) -> bool:
        """Whether the secret is known to be right. A wrong one, sent again, could lock the account."""
        return self._saw_marker or bool(self.probes)

    async def log_in(self) -> None:
        """The first login. Each origin is fetched logged out and logged in, to learn how the two differ."""
        if self.auth.check_url and self._start_url.startswith("http:"):
            await self._visit(self._start_url)  # learn of a move to https before a secret is sent
        logged_out_responses = [await self._visit(url) for url in self._check_urls]
        landing = None
        if self.auth.kind == "form":
            landing = await self._submit_form(next((v for v in logged_out_responses if v.url == self._start_url), None))
        elif self.auth.kind == "cookies":
            self._import_cookies()
        else:
            self._session.credentials = self._credentials
        responses_differ = False
        for logged_out in logged_out_responses:
            logged_in = await self._visit(logged_out.url)
            if not await self.add_probe(logged_out, logged_in):
                self._raise_if_refused(logged_in.end)
            before, after = logged_out.end, logged_in.end
            responses_differ |= (before.status, before.body) != (after.status, after.body)
        if not self.probes:
            self._verify_by_marker(landing)
            if self.auth.kind in _CHALLENGED_KINDS and not responses_differ:
                # Nothing has checked the password. Sent with every request, a wrong one would be tried many times.
                self._session.credentials = None

    async def try_password(self, url: str, logged_out: Response) -> None:
        """Present the password that was held back, to the first page that asks for one."""
        self._session.credentials = self._credentials
        self._session.epoch += 1
        logged_in = await self._visit(url)
        if logged_in.end.status == 401:
            raise self.rejection(logged_in.end)
        await self.add_probe(LoginResponse(url, (), logged_out), logged_in)

    async def log_in_again(self) -> None:
        """Restore a lost login, or raise LoginError."""
        if self.auth.kind != "form":
            raise LoginError(f"the portal no longer accepts {self._secret_name()}: {self._remedy()}")
        self._session.reset()
        await self._submit_form(None)
        for probe in list(self.probes.values()):
            if not probe.is_logged_in(end := (await self._visit(probe.url)).end):
                raise LoginError(f"the login was lost, and signing in again failed: {self.rejection(end)}")

    async def add_probe(self, logged_out: LoginResponse, logged_in: LoginResponse) -> bool:
        """Keep this page as its origin's session probe, if it differs when logged out."""
        probe = SessionProbe.of(logged_out, logged_in, self._markers)
        if probe is None:
            return False
        # Words that change at every visit, such as a quotation of the day, say nothing of the login.
        if probe.notice and probe.is_logged_in((await visit(self.fetcher, probe.url, anonymous=True)).end):
            return False
        self.probes[origin(logged_in.url)] = probe
        return True

    def rejection(self, response: Response) -> LoginError:
        target = redirect_target(response)
        answer = f"leads to {origin(target)}" if target else f"answers HTTP {response.status}"
        if response.status == 200:
            asks_again = login_detection.is_login_page(response)
            answer = "still asks to sign in" if asks_again else "does not show that we are signed in"
        remedy, offered = self._remedy(), login_detection.offered_schemes(response)
        if offered and self.auth.kind not in (scheme.lower() for scheme in offered):
            remedy += f", and kind under [auth] (the server offers {', '.join(offered)!r})"
        elif login_detection.is_sharepoint_sign_in(response.url) and self.auth.kind in _CHALLENGED_KINDS:
            advice = login_detection.SHAREPOINT_ADVICE
            return LoginError(f'{masked(response.url)} takes no "{self.auth.kind}": {advice}')
        elif response.status == 403 or (target and self.auth.kind != "form"):
            remedy += "; if this page is closed to the account, set check_url under [auth] to one that it can read"
        notice = self._notice(response)
        return LoginError(f"{self._secret_name()} was rejected: {masked(response.url)} {answer}{notice}; {remedy}")

    async def _visit(self, url: str) -> LoginResponse:
        """At its https origin, if it has moved there. An outage says nothing of the login, so it is an error."""
        if moved := self.fetcher.scope.upgraded.get(origin(url)):
            url = moved + urlsplit(url)._replace(scheme="", netloc="").geturl()
        answer = await visit(self.fetcher, url)
        if is_outage(end := answer.end):
            raise refusal(Reason.HTTP_ERROR, f"{masked(end.url)} answers HTTP {end.status}")
        return answer

    async def _submit_form(self, start_response: LoginResponse | None) -> LoginResponse:
        from portal_extract.crawl.auth.form import FormLogin

        login = FormLogin(self.auth, self.fetcher, self._preset.login_url)
        landing = await login.submit(self._credentials.secret, start_response)
        end = landing.end
        if is_outage(end):
            raise LoginError(f"the login form at {masked(landing.url)} answers HTTP {end.status}")
        asks_again = login_detection.is_login_page(end) or (end.status in (400, 401, 403, 422) and not landing.targets)
        self._saw_marker = any(login_detection.shows(end, marker) for marker in self._markers)
        if asks_again and not self._saw_marker:
            raise self.rejection(end)
        return landing

    def _import_cookies(self) -> None:
        from portal_extract.crawl.auth.cookie_export import read_cookies

        source = str(self.auth.cookies_file or self.auth.cookies_env)
        self._session.reset()
        for cookie in read_cookies(self._credentials.secret, source, urlsplit(self._start_url).hostname or ""):
            self._session.jar.set_cookie(cookie)

    def _raise_if_refused(self, response: Response) -> None:
        target = redirect_target(response)
        # A portal that has moved is not a login failure; the spider reports it.
        has_moved = target and response.status in (301, 308) and not login_detection.is_login_url(target)
        if login_detection.turns_away(response) and not has_moved:
            raise self.rejection(response)

    def _verify_by_marker(self, landing: LoginResponse | None) -> None:
        """The start page is public, so only the page after the form can show that the login worked."""
        if self._saw_marker:
            return
        if landing and login_detection.has_login_form(landing.end):
            raise self.rejection(landing.end)
        expected = self.auth.logged_in or (self.auth.kind in ("form", "cookies") and self._preset.logged_in)
        if expected:
            raise LoginError(
                f"{self._secret_name()} was not accepted, or logged_in = {expected!r} does not show the login "
                f"at {masked(self._check_urls[0])}; {self._remedy()}, or set logged_in and check_url under [auth]"
            )

    def _notice(self, response: Response) -> str:
        """The portal's own words, such as "account locked"."""
        nodes = tree_of(response).css(_ERROR_NOTICE) if self.auth.kind == "form" and is_page(response) else []
        notice = next((text for node in nodes if 0 < len(text := " ".join(node.text().split())) < 300), "")
        echoes = " ".join(self._credentials.secret.split()) in notice
        return f" ({notice!r})" if notice and not echoes else ""

    def _secret_name(self) -> str:
        if self.auth.kind == "cookies":
            return "the exported session"
        if self.auth.kind in ("bearer", "header"):
            return "the token"
        return f"the password of {self.auth.username}" if self.auth.username else "the current user's sign-in"

    def _remedy(self) -> str:
        auth = self.auth
        if auth.kind == "cookies":
            return f"sign in with a browser and export its cookies to {auth.cookies_file or auth.cookies_env} again"
        source = auth.password_env or auth.password_file or auth.token_env or auth.token_file
        return f"check {source or 'the ticket with klist'}"
