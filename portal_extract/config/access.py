"""The keys that say how to connect and sign in. They name where a secret is, and never hold one."""

import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct, field

Kind = Literal["form", "basic", "bearer", "header", "cookies", "ntlm", "negotiate"]

_PASSWORD_KEYS = ("username", "password_env", "password_file")
_TOKEN_KEYS = ("token_env", "token_file")
_KEYS_OF_KIND: dict[Kind, tuple[str, ...]] = {
    "form": (*_PASSWORD_KEYS, "form", "username_field", "password_field", "fields"),
    "basic": _PASSWORD_KEYS,
    "ntlm": _PASSWORD_KEYS,
    "negotiate": _PASSWORD_KEYS,
    "bearer": _TOKEN_KEYS,
    "header": (*_TOKEN_KEYS, "header"),
    "cookies": ("cookies_file", "cookies_env"),
}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)  # RFC 9110, section 5.1


class Connection(Struct, frozen=True, forbid_unknown_fields=True):
    """The part of [fetch] that the download handler reads."""

    ca_file: Path | None = None
    client_cert: Path | None = None  # PEM or PKCS #12
    client_key: Path | None = None
    client_password_env: str | None = None
    client_password_file: Path | None = None
    proxy: str | None = None  # "" ignores the environment's
    no_proxy: tuple[str, ...] = ()
    proxy_username: str | None = None
    proxy_password_env: str | None = None
    proxy_password_file: Path | None = None

    def __post_init__(self) -> None:
        if self.proxy:
            if "@" in self.proxy:
                raise ValueError("keep the account out of proxy: use proxy_username and proxy_password_env")
            _check_url("proxy", self.proxy)
        if not self.client_cert and (self.client_key or self.client_password_env or self.client_password_file):
            raise ValueError("a client key needs its certificate: add client_cert")
        check_source(self, "client_password", needed=False)
        check_source(self, "proxy_password", needed=bool(self.proxy_username))
        if not self.proxy_username and (self.proxy_password_env or self.proxy_password_file):
            raise ValueError("a proxy password needs proxy_username")


class Auth(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind
    origins: tuple[str, ...] = ()  # where the secret may go; by default, those of start_urls and login_url
    logged_in: str | None = None
    check_url: str | None = None  # a page that only the signed-in can read; by default, the start URL
    login_url: str | None = None
    ordinary_account: bool = False  # it reads no more than the audience of the default label
    username: str | None = None
    password_env: str | None = None
    password_file: Path | None = None
    form: str | None = None
    username_field: str | None = None
    password_field: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    header: str | None = None
    token_env: str | None = None
    token_file: Path | None = None
    cookies_env: str | None = None
    cookies_file: Path | None = None
    # Declared only so that __post_init__ can refuse them with a helpful message.
    password: Any = None
    token: Any = None

    def __post_init__(self) -> None:
        for secret in ("password", "token"):
            if getattr(self, secret) is not None:
                raise ValueError(
                    f"a {secret} does not belong in this file: put it in an environment variable and write "
                    f'{secret}_env = "PORTAL_{secret.upper()}", or in a file named by {secret}_file'
                )
        self._check_keys()
        for key, url in (("login_url", self.login_url), ("check_url", self.check_url)):
            if url is not None:
                _check_url(key, url)
        for url in self.origins:
            _check_url("origins", url)
        if self.header and not _HEADER_NAME.fullmatch(self.header):
            raise ValueError('header is the name alone, such as "X-API-Key"; its value comes from token_env')

    def _check_keys(self) -> None:
        keys = _KEYS_OF_KIND[self.kind]
        foreign = {key for others in _KEYS_OF_KIND.values() for key in others if key not in keys and getattr(self, key)}
        if foreign:
            raise ValueError(f'kind "{self.kind}" takes no {min(foreign)}; its keys are {", ".join(keys)}')
        # The Windows schemes can act as the user who runs the program.
        as_current_user = self.kind in ("ntlm", "negotiate") and not (self.password_env or self.password_file)
        if as_current_user and not self.username:
            return
        for key in ("username", "header"):
            if key in keys and not getattr(self, key):
                raise ValueError(f'kind "{self.kind}" needs {key}')
        for secret in ("password", "token", "cookies"):
            check_source(self, secret, needed=f"{secret}_env" in keys)


def check_source(table: Struct, secret: str, *, needed: bool) -> None:
    """A secret comes from a variable or from a file."""
    variable, file = getattr(table, f"{secret}_env"), getattr(table, f"{secret}_file")
    if variable and file:
        raise ValueError(f"give {secret}_env or {secret}_file, not both")
    if needed and not (variable or file):
        raise ValueError(f"add {secret}_env (the name of an environment variable) or {secret}_file")
    if variable and not (variable.isidentifier() and variable.isascii()):
        raise ValueError(f'{secret}_env is the name of an environment variable, such as "PORTAL_{secret.upper()}"')


def _check_url(key: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        whole = False
    if not whole:
        raise ValueError(f"{key} must be a whole http:// or https:// address, with no account in it")
