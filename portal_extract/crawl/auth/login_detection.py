"""Detects login pages, login URLs and responses that refuse a visitor."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from scrapy.http import Response

from portal_extract.crawl.engine.client import tree_of
from portal_extract.crawl.engine.responses import header, is_page, redirect_target
from portal_extract.crawl.filters.login_pages import PageLogin, login_form, login_shown_by
from portal_extract.publish.error_pages import is_sign_in_label
from portal_extract.readers import formats
from portal_extract.readers.html.dom.links import resolve
from portal_extract.utils.urls import origin

# The default for `logged_in`: only a logged-in user is shown a logout link.
LOGOUT_CONTROL = ",".join(
    f'[{attribute}*="{word}" i]'
    for word in ("logout", "log-out", "logoff", "signout", "sign-out", "sign_out", "deconnexion")
    for attribute in ("href", "action", "id")
)
SHAREPOINT_ADVICE = 'SharePoint Online needs kind = "cookies" or "bearer"; a farm may also take "ntlm"'
_SHAREPOINT_SIGN_IN = re.compile(r"/_(?:forms|login|trust|windows)/(?:default\.aspx)?$", re.I)
_QUOTED = re.compile(r'"(?:\\.|[^"\\])*"')

# Around the word, as in Special:UserLogin and wp-login.php.
_PAGE_NAME = re.compile(r"(?:\w+:|wp-|do)?(?:user_?)?(.*?)(?:\.\w{2,6})?", re.I | re.S)


def without_query(url: str) -> str:
    return origin(url) + unquote(urlsplit(url).path).partition(";")[0]


def shows(response: Response, marker: str) -> bool:
    return is_page(response) and tree_of(response).css_first(marker) is not None


def is_login_url(url: str) -> bool:
    """Whether the address names a login page: /login, /wp-login.php, ?do=login, ?title=Special:UserLogin."""
    parts = urlsplit(url)
    last = unquote(parts.path).partition(";")[0].rstrip("/").removesuffix("/index.php").rpartition("/")[2]
    actions = (value for key, value in parse_qsl(parts.query) if key.lower() in ("do", "action", "title", "view"))
    names = (match[1] for name in (last, *actions) if (match := _PAGE_NAME.fullmatch(name)))
    return any(map(is_sign_in_label, names)) and not formats.named_like_a_file(url)


def is_sharepoint_sign_in(url: str) -> bool:
    return bool(_SHAREPOINT_SIGN_IN.search(urlsplit(url).path))


def claims_login_url(response: Response) -> str:
    """SharePoint answers a client that is no browser with 403, and names its login page in a header (MS-OFBA)."""
    named = header(response, "X-Forms_Based_Auth_Required") if response.status == 403 else ""
    return named and resolve(response.url, named)


def offered_schemes(response: Response) -> list[str]:
    """The names in WWW-Authenticate, as the server spells them."""
    headers = ",".join(value.decode("latin-1") for value in response.headers.getlist("WWW-Authenticate"))
    names = (part.strip().partition(" ")[0] for part in _QUOTED.sub("", headers).split(","))
    return [name for name in names if name and "=" not in name]


def has_login_form(response: Response) -> bool:
    return is_page(response) and login_form(tree_of(response)) is not None


def turns_away(response: Response) -> bool:
    """Whether the end of a visit is a refusal: by status, by sending the visitor elsewhere, or by a login page."""
    return response.status in (401, 403) or bool(redirect_target(response)) or is_login_page(response)


def login_shown(response: Response, marker: str | None = None) -> PageLogin:
    return login_shown_by(tree_of(response), marker) if is_page(response) else "neither"


def is_login_page(response: Response) -> bool:
    return login_shown(response) == "login page"


def login_link(response: Response) -> str:
    """The page's link to a login page; empty if it has none."""
    for link in tree_of(response).css("a[href]") if is_page(response) else ():
        target = resolve(response.url, link.attrs.sget("href"))
        if target and (is_login_url(target) or is_sign_in_label(link.text().strip())):
            return target
    return ""
