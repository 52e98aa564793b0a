"""Reading the cookies that a browser exported."""

import json
from collections.abc import Iterator
from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from portal_extract.errors import ConfigError

_HTTP_ONLY = "#HttpOnly_"


def read_cookies(text: str, source: str, host: str) -> list[Cookie]:
    """The cookies in a Netscape cookies.txt, a JSON export, or a Cookie header copied for `host`."""
    text = text.strip("\r\n ")
    try:
        if text.startswith(("[", "{")):
            return list(_from_json(json.loads(text), host))
        if "\t" in text or text.startswith("#"):
            return list(_from_netscape(text))
        return list(_from_header(text, host))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ConfigError(f"{source} is not a Netscape cookies.txt, a JSON export or a Cookie header") from None


def _from_netscape(text: str) -> Iterator[Cookie]:
    for line in text.splitlines():
        entry = line.removeprefix(_HTTP_ONLY)
        if entry.strip() and not entry.startswith("#"):
            domain, subdomains, path, secure, _expiry, name, *value = entry.split("\t", 6)
            domain = f".{domain.lstrip('.')}" if subdomains.upper() == "TRUE" else domain
            yield from _cookie(name, "".join(value), domain, path, secure=secure.upper() == "TRUE")


def _from_json(export: Any, host: str) -> Iterator[Cookie]:
    """Browser extensions write a list; Playwright and Selenium tools put it under "cookies"."""
    for entry in export["cookies"] if isinstance(export, dict) else export:
        domain, path = entry.get("domain") or host, entry.get("path") or "/"
        yield from _cookie(entry["name"], entry["value"], domain, path, secure=entry.get("secure") is True)


def _from_header(text: str, host: str) -> Iterator[Cookie]:
    for pair in (text[7:] if text.lower().startswith("cookie:") else text).split(";"):
        if pair.strip():
            name, value = pair.strip().split("=", 1)
            yield from _cookie(name, value, host, "/", secure=False)


def _cookie(name: str, value: str, domain: str, path: str, *, secure: bool) -> Iterator[Cookie]:
    """As its host would set it, but with no expiry: exporters disagree on its unit, and the portal checks it anyway."""
    if not (name + value).isprintable():
        raise ValueError("a control character")
    host = domain.lstrip(".")
    parts = ["name=value", f"Path={path}", *["Secure"] * secure]  # its own may hold what a header would cut them at
    if host != domain and "." in host:  # a leading dot shares it with subdomains
        parts.append(f"Domain={domain}")
    with suppress(ValueError):  # a browser's whole export may have an entry for something that is no host
        request = Request(f"https://{host}/")
        for cookie in CookieJar().make_cookies(
            Response(request.url, headers={"Set-Cookie": "; ".join(parts)}), request
        ):
            cookie.name, cookie.value = name, value
            yield cookie
