"""SharePoint's claims sign-in, which answers a client that is no browser with 403 and a header."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from portal_extract import RunError
from portal_extract.diagnose.survey import survey
from tests.support.portal import Answer, page, redirect

LOGIN = "/_forms/default.aspx"


@pytest.fixture
def farm(portal, monkeypatch):
    def home(request):
        if "FedAuth" in request.cookies:
            return page("Leave is thirty days.", "/_layouts/15/SignOut.aspx")
        return Answer(status=403, headers={"X-Forms_Based_Auth_Required": portal.origin + LOGIN})

    def login(request):
        if request.form.get("pass") == "right-horse-1":
            return Answer(status=302, headers={"Location": "/", "Set-Cookie": "FedAuth=abcdefgh12345678; Path=/"})
        return '<title>Sign In</title><form method="post"><input name="user"><input type="password" name="pass"></form>'

    monkeypatch.setenv("WORD", "right-horse-1")
    portal["/"], portal[LOGIN] = home, login
    return portal


def account(kind):
    return {"kind": kind, "username": "reader", "password_env": "WORD"}


def test_the_form_that_the_header_names_is_used(farm):
    farm.crawl(auth=account("form"))
    assert farm.documents()["/"].text == "Leave is thirty days."


def test_windows_sign_in_asks_for_its_challenge(farm):
    offers = []

    class Handler(BaseHTTPRequestHandler):  # werkzeug's server drops a header whose name has an underscore
        def do_GET(self):
            offers.append(self.headers.get("Authorization", ""))
            self.send_response(401 if self.headers["X-FORMS_BASED_AUTH_ACCEPTED"] == "f" else 403)
            self.send_header("WWW-Authenticate", "NTLM")
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(RunError, match="HTTP 401"):
            farm.crawl(start_urls=[f"http://127.0.0.1:{server.server_port}/"], auth=account("ntlm"))
        server.shutdown()
    assert any(offer.startswith("NTLM ") for offer in offers)


def test_online_is_said_to_need_cookies_or_a_token(farm, other):
    farm[LOGIN] = redirect(f"{other.origin}/authorize?client_id=1", 302)
    scheme = survey(farm.origin, None, {}, print).scheme
    assert (scheme.kind, scheme.preset, "Online" in scheme.evidence) == ("cookies", "sharepoint", True)
    for kind in ("form", "basic"):
        with pytest.raises(RunError, match='Online needs kind = "cookies" or "bearer"'):
            farm.crawl(auth=account(kind))
