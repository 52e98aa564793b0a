"""Telling a portal's sign-in scheme from its response to a logged-out request."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from portal_extract.config.access import Kind
from portal_extract.crawl.auth import login_detection
from portal_extract.crawl.auth.login_client import LoginResponse
from portal_extract.crawl.engine.responses import redirect_target
from portal_extract.crawl.filters.login_pages import SAML_REQUEST
from portal_extract.utils.urls import origin

# NTLM comes before Negotiate because it works with a password on any machine.
_CHALLENGES: dict[str, Kind] = {"NTLM": "ntlm", "Negotiate": "negotiate", "Basic": "basic", "Bearer": "bearer"}
_SINGLE_SIGN_ON = re.compile(
    r"[?&](?:SAMLRequest|client_id|wtrealm|service)=|/(?:adfs|saml2?|sso|oauth2?|oidc|cas|idp)\b", re.I
)


class Scheme(NamedTuple):
    kind: Kind
    evidence: str
    service: str | None = None  # the origin that signs people in, if it is not the portal's
    preset: str | None = None  # of the platform that asks in this way


def scheme_of(logged_out: LoginResponse) -> Scheme | None:
    """How the portal asked a logged-out visitor to sign in, if it did."""
    scheme = _scheme_of(logged_out)
    if not any(map(login_detection.is_sharepoint_sign_in, logged_out.targets)):
        return scheme
    if scheme and scheme.kind != "cookies":
        return scheme._replace(preset="sharepoint")
    evidence = f"SharePoint shows no password form ({login_detection.SHAREPOINT_ADVICE})"
    return Scheme("cookies", evidence, scheme and scheme.service, "sharepoint")


def _scheme_of(logged_out: LoginResponse) -> Scheme | None:
    end = logged_out.end
    if target := redirect_target(end):
        if _is_sign_in_service(logged_out.url, target):
            return Scheme("cookies", f"the portal sends visitors to {origin(target)} to sign in", origin(target))
        return None
    named = [name.lower() for name in login_detection.offered_schemes(end)]
    if end.status == 401 and (offered := [name for name in _CHALLENGES if name.lower() in named]):
        return Scheme(_CHALLENGES[offered[0]], f"the server offers {', '.join(offered)}")
    has_form, is_closed = login_detection.has_login_form(end), end.status in (401, 403)
    if login_detection.is_login_page(end) or (is_closed and (has_form or login_detection.login_link(end))):
        return Scheme("form", "the portal shows a login page")
    if has_form and any(map(login_detection.is_login_url, logged_out.targets)):
        return Scheme("form", "the portal sends visitors to a login page")
    if any(map(login_detection.is_login_url, logged_out.targets)) or login_detection.shows(end, SAML_REQUEST):
        return Scheme("cookies", "the portal's login page has no password form")
    if end.status == 401:
        return Scheme("cookies", "the portal answers HTTP 401 and offers no scheme that portal-extract speaks")
    return None


def _is_sign_in_service(url: str, target: str) -> bool:
    """A sign-in service is told where to send the visitor back. The portal's new address is not."""
    comes_back = urlsplit(url).netloc in unquote(urlsplit(target).query)
    return comes_back or login_detection.is_login_url(target) or bool(_SINGLE_SIGN_ON.search(target.split("/", 2)[-1]))
