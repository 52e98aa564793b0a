"""A run's credentials, cookies and certificates, and the origins that may receive them."""

import ssl
from dataclasses import dataclass, field
from http.cookiejar import DefaultCookiePolicy

from scrapy import Request
from scrapy.http.cookies import CookieJar

from portal_extract.config.access import Auth
from portal_extract.crawl.auth.proxy import Proxy, proxy_for
from portal_extract.crawl.auth.secrets import basic, read_secret
from portal_extract.crawl.auth.tls import tls_context
from portal_extract.crawl.engine.scope import Scope
from portal_extract.errors import ConfigError
from portal_extract.utils.urls import origin

ANONYMOUS = "anonymous"  # request.meta: send neither credentials nor cookies
EPOCH = "login_epoch"  # request.meta: the number of the login under which it was sent
SCRIPT_DATA = "script_data"  # request.meta: a rendered page's script asks for it


@dataclass(frozen=True)
class Credentials:
    kind: str
    username: str
    secret: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)

    @classmethod
    def read(cls, auth: Auth) -> "Credentials":
        username = auth.username or ""
        secret = (
            read_secret("auth.password", auth.password_env, auth.password_file)
            or read_secret("auth.token", auth.token_env, auth.token_file).strip()
            or read_secret("auth.cookies", auth.cookies_env, auth.cookies_file)
        )
        headers = {}
        if auth.kind == "basic":
            headers = {"Authorization": basic(username, secret)}
        elif auth.kind == "bearer":
            headers = {"Authorization": f"Bearer {secret.removeprefix('Bearer ')}"}
        elif auth.header:
            headers = {auth.header: secret}
        if not all(value.isprintable() for value in headers.values()):
            raise ConfigError(f"the token in {auth.token_env or auth.token_file} must be one line of text")
        return cls(auth.kind, username, secret, headers)


class Session:
    """Requests never hold a credential: the transport asks here as it sends, so no redirect can carry one."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.credentials: Credentials | None = None  # those that are sent with each request
        self.configured: Credentials | None = None  # also a form's password, which is sent once
        self.epoch = 0
        self.jar = _empty_jar()
        self._connection, auth = scope.config.fetch, scope.config.auth
        self._only = {origin(url) for url in auth.origins} if auth else set()
        self._login = {origin(auth.login_url)} if auth and auth.login_url else set()
        self._contexts: dict[bool, ssl.SSLContext] = {}
        self._proxies: dict[str, Proxy] = {}

    def reset(self) -> None:
        """Forget the cookies. Answers still on their way belong to the epoch before."""
        self.epoch += 1
        self.jar = _empty_jar()

    def trusts(self, url: str) -> bool:
        """Whether `url` may be sent cookies and shown the client certificate."""
        host = origin(url)
        if host in self.scope.upgraded:  # it has moved to https, so nothing goes to it in the clear again
            return False
        return host in self._only or host in self._login or self.scope.is_portal(url)

    def may_receive_secret(self, url: str) -> bool:
        if not self._only:
            return self.trusts(url) and self.scope.is_portal(url)
        return origin(url) in {self.scope.upgraded.get(host, host) for host in self._only}

    def may_receive_form(self, url: str) -> bool:
        return self.may_receive_secret(url) or (self.trusts(url) and origin(url) in self._login)

    def credentials_for(self, request: Request) -> Credentials | None:
        # A request that was already queued must not try a password while another is finding out if it is right.
        if self.credentials is None or request.meta.get(ANONYMOUS) or request.meta.get(EPOCH) != self.epoch:
            return None
        return self.credentials if self.may_receive_secret(request.url) else None

    def tls_for(self, url: str) -> ssl.SSLContext:
        identified = bool(self._connection.client_cert) and self.trusts(url)
        if identified not in self._contexts:
            self._contexts[identified] = tls_context(self._connection, identified=identified)
        return self._contexts[identified]

    def proxy_for(self, url: str) -> Proxy:
        host = origin(url)
        if host not in self._proxies:
            self._proxies[host] = proxy_for(url, self._connection)
        return self._proxies[host]


def _empty_jar() -> CookieJar:
    # A cookie with no Domain is for its host alone, as in browsers.
    return CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
