"""The keys of [auth] and [fetch], and the files that they name."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request

from portal_extract.config.access import Connection
from portal_extract.config.loading import parse_config
from portal_extract.crawl.auth.cookie_export import read_cookies
from portal_extract.crawl.auth.proxy import proxy_for
from portal_extract.crawl.auth.secrets import read_secret
from portal_extract.crawl.auth.session import Session
from portal_extract.crawl.engine.scope import Scope
from portal_extract.errors import ConfigError
from tests.auth.portal import FormGate, account, regulations


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ({"auth": {"kind": "basic", "username": "u", "password": "s3cret!"}}, 'password_env = "PORTAL_PASSWORD"'),
        ({"auth": {"kind": "bearer", "token_env": "s3cret!"}}, "name of an environment variable"),
        ({"auth": {"kind": "basic", "username": "u"}}, "add password_env"),
        ({"auth": {"kind": "form", "password_env": "P"}}, "needs username"),
        ({"auth": account("basic", password_file="p")}, "not both"),
        ({"auth": account("bearer")}, "takes no password_env"),
        ({"auth": account("form", login_url="/login")}, "whole http"),
        ({"auth": account("form", form="form[")}, "auth.form"),
        ({"auth": account("kerberos")}, "negotiate"),
        ({"auth": {"kind": "header", "header": "X-Key: s3cret!", "token_env": "T"}}, "name alone"),
        ({"fetch": {"proxy": "http://u:s3cret!@proxy.test"}}, "proxy_username"),
        ({"fetch": {"client_key": "k.pem"}}, "add client_cert"),
    ],
)
def test_a_wrong_key_is_refused_with_advice_and_without_its_secret(table, advice):
    with pytest.raises(ConfigError) as raised:
        parse_config(table)
    assert advice in str(raised.value)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_a_password_file_is_read_however_it_was_saved(tmp_path, encoding, ending):
    (tmp_path / "p").write_bytes(f" سرé {ending}".encode(encoding))
    assert read_secret("auth.password", None, tmp_path / "p") == " سرé "


def test_a_missing_secret_is_found_before_any_request(site, fetch):
    portal = site()
    with pytest.raises(ConfigError, match=r"NOT_SET, named by auth\.password_env"):
        fetch(portal.origin, auth=account("basic", password_env="NOT_SET"))
    assert portal.connections == 0


EXPORTS = {
    "cookies.txt": "# Netscape HTTP Cookie File\r\n.mail.test\tTRUE\t/\tFALSE\t0\tmail\tm\r\n"
    "#HttpOnly_HOST\tFALSE\t/\tFALSE\t0\tsession\tVALUE\r\n",
    "extension": json.dumps(
        [
            {"domain": "HOST", "name": "session", "value": "VALUE"},
            {"domain": ".mail.test", "name": "mail", "value": "m"},
        ]
    ),
    "storage state": json.dumps({"cookies": [{"domain": "HOST", "name": "session", "value": "VALUE", "expires": -1}]}),
    "header": "Cookie: session=VALUE\n",
}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_the_portal_its_own_cookies(site, fetch, tmp_path, export, host):
    gate = FormGate()
    session, portal = gate.new_session(), site(regulations(), gate)
    (tmp_path / "cookies").write_text(EXPORTS[export].replace("HOST", host).replace("VALUE", session), "utf-8-sig")
    auth = {"kind": "cookies", "cookies_file": str(tmp_path / "cookies")}
    (response,) = fetch(portal.origin.replace("127.0.0.1", host), "/loans", auth=auth)
    assert (response.status, portal.asked[-1].cookies) == (200, {"session": session})


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://portal.test/hr/leave", "hr=3; shared=1; own=2"),
        ("http://portal.test/hr/leave", "shared=1; own=2"),
        ("https://portal.test/", "shared=1; own=2"),
        ("https://files.portal.test/hr/leave", "shared=1"),
    ],
)
def test_an_exported_cookie_keeps_its_domain_path_and_secrecy(url, sent):
    export = [
        {"name": "shared", "value": "1", "domain": ".portal.test"},
        {"name": "own", "value": "2", "domain": "Portal.Test"},
        {"name": "hr", "value": "3", "path": "/hr", "secure": True},
    ]
    jar, request = Session(Scope(parse_config({}))).jar, Request(url)
    for cookie in read_cookies(json.dumps(export), "the file", "portal.test"):
        jar.set_cookie(cookie)
    jar.add_cookie_header(request)
    assert set(request.headers["Cookie"].decode().split("; ")) == set(sent.split("; "))


def test_an_exported_value_is_sent_whole_and_an_entry_for_no_host_is_passed_over():
    export = [{"name": "a", "value": "1", "domain": "::1"}, {"name": "b", "value": '"x; Domain=other.test"'}]
    (cookie,) = read_cookies(json.dumps(export), "the file", "portal.test")
    assert (cookie.name, cookie.value, cookie.domain) == ("b", '"x; Domain=other.test"', "portal.test")


@given(st.text('[]{}":,;=\t\r\n#a1.') | st.text())
def test_no_export_can_add_a_header(text):
    try:
        cookies = read_cookies(text, "the file", "portal.test")
    except ConfigError as error:
        assert str(error).startswith("the file is not")
    else:
        assert all(f"{cookie.name}{cookie.value}".isprintable() for cookie in cookies)


@pytest.mark.parametrize(
    ("no_proxy", "url", "is_direct"),
    [
        ("portal.test", "https://hr.portal.test/", True),
        (".portal.test", "https://portal.test/", True),
        ("portal.test", "https://myportal.test/", False),
        ("portal.test:8443", "https://portal.test:8443/", True),
        ("portal.test:8443", "https://portal.test/", False),
        ("192.0.2.0/24", "http://192.0.2.7/", True),
        ("*", "http://portal.test/", True),
    ],
)
def test_no_proxy(no_proxy, url, is_direct):
    proxy = proxy_for(url, Connection(proxy="http://proxy.test:3128", no_proxy=(no_proxy,)))
    assert proxy.url == (None if is_direct else "http://proxy.test:3128")


def test_an_empty_proxy_overrides_the_environments(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.test:3128")
    assert proxy_for("https://portal.test/", Connection()).url == "http://proxy.test:3128"
    assert proxy_for("https://portal.test/", Connection(proxy="")).url is None
