import io
import re
import ssl
import tomllib
from base64 import b64encode
from pathlib import Path

import pytest
import trustme

from portal_extract.config import load_config, parse_config
from tests.support.portal import Answer, Portal, css, json_lines, page, redirect

LOGIN_FORM = "<h1>Sign in</h1><form method=post><input name=user><input type=password name=secret></form>"


def challenge(offer):
    return Answer(status=401, headers={"WWW-Authenticate": offer})


def texts(cli):
    cli("crawl")
    return sorted(document["text"] for document in json_lines(cli("export").out))


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (challenge('Basic realm="NTLM, Negotiate"'), "basic"),
        (challenge("Negotiate, NTLM"), "ntlm"),
        (challenge("Negotiate"), "negotiate"),
        (challenge('Bearer realm="portal"'), "bearer"),
        (challenge('Digest realm="portal"'), "cookies"),
        (LOGIN_FORM, "form"),
        (redirect("/login?next=/", 302), "form"),
        (Answer('<h1>Access denied</h1><a href="/login">Log in</a>', 403), "form"),
        (redirect("/sso/signin", 302), "cookies"),
        (redirect("http://127.0.0.1:1/authorize?client_id=portal", 302), "cookies"),
        (page("<p>Thirty days.</p>" * 50) + f"<aside>{LOGIN_FORM}</aside>", None),
    ],
)
def test_the_sign_in_scheme_is_recognised_and_no_secret_is_sent_unasked(portal, cli, answer, kind):
    portal["/"], portal["/login"], portal["/sso/signin"] = answer, LOGIN_FORM, "<div id=app></div>"
    cli("init", portal.origin)
    auth = load_config("portal.toml").auth
    assert (auth and auth.kind) == kind
    assert not any(request.method == "POST" or request.authorization for request in portal.requests)


def test_behind_a_sign_in_it_finds_the_platform_and_outside_stylesheets(portal, cli, tmp_path):
    cdn, password = Portal(tmp_path), "Basic " + b64encode(b"reader:tuesday-not-friday").decode()
    cdn["/site.css"] = css(".old { display: none }")
    generator = '<meta name=generator content="Drupal 11">'
    pages = {
        "/": page("Welcome", "/leave", "/user/logout", "/admin", head=generator),
        "/leave": page("<p>Tuesday</p><p class=old>Friday</p>", head="<link rel=stylesheet href=/all.css>"),
        "/all.css": css(f'@import "{cdn.origin}/site.css";'),
    }
    portal["*"] = lambda r: pages.get(r.path, 404) if r.headers.get("Authorization") == password else challenge("Basic")
    try:
        cli("init", portal.origin, "--username", "reader")
        config = load_config("portal.toml")
        assert (config.preset, config.stylesheet_origins) == ("drupal", (cdn.origin,))
        assert cdn.paths == []
        assert {"/user/logout", "/admin"}.isdisjoint(portal.paths)
        assert "tuesday-not" not in Path("portal.toml").read_text("utf-8")
        assert texts(cli) == ["Tuesday", "Welcome"]
    finally:
        cdn.close()


def test_pages_without_a_main_get_a_rule_to_confirm(portal, cli):
    rules = {"/": "These rules bind all staff.", "/a": "Tools are returned by Tuesday.", "/b": "Leave is thirty days."}
    for path, rule in rules.items():
        portal[path] = f"<div id=menu><a href=/a>Tools</a> <a href=/b>Leave</a></div><div id=corps><p>{rule}</p></div>"
    assert "confirm that `#corps`" in cli("init", portal.origin).err
    assert texts(cli) == sorted(rules.values())


def test_a_script_shell_gets_a_rule_to_render(portal, cli):
    portal["/"] = "<div id=app></div><script src=app.js></script>"
    cli("init", portal.origin)
    assert [rule.render for rule in load_config("portal.toml").rule] == [True]


def test_a_private_authority_is_asked_for_and_then_written_down(cli, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("our ca.pem")
    portal = Portal(tmp_path, context)
    portal["/"] = page("Welcome")
    try:
        assert "--ca-file" in cli("init", portal.origin, code=1).err
        assert "failed   TLS" in cli("doctor", portal.origin, code=1).out
        cli("init", portal.origin.removeprefix("https://"), "--ca-file", "our ca.pem")
        assert "ok       TLS" in cli("doctor").out
    finally:
        portal.close()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(404, "HTTP 404"), (403, "--username"), (redirect("http://127.0.0.1:1/new"), "leads to http://127.0.0.1:1/new")],
)
def test_a_wrong_url_is_explained_and_nothing_is_written(portal, cli, answer, cause):
    portal["/"] = answer
    assert cause in cli("init", portal.origin, code=1).err
    assert not Path("portal.toml").exists()


def test_a_login_page_is_no_place_to_start(portal, cli):
    assert "login page" in cli("init", f"{portal.origin}/login?next=/", code=2).err


def test_an_existing_config_is_replaced_only_when_asked_and_never_lost(portal, cli):
    portal["/"] = page("Welcome")
    Path("portal.toml").write_text("# mine")
    assert "--force" in cli("init", portal.origin, code=2).err
    cli("init", portal.origin, "--force")
    cli("init", portal.origin, "--force")
    assert Path("portal.toml.bak").read_text() == "# mine"


def test_odd_characters_stay_text_and_every_example_is_a_valid_line(portal, cli):
    portal["*"] = page("Welcome")
    cli("init", f'{portal.origin}/لوائح "x"%0A\\/?utm_source=mail')
    text = Path("portal.toml").read_text("utf-8")
    assert load_config("portal.toml").start_urls == (
        f"{portal.origin}/%D9%84%D9%88%D8%A7%D8%A6%D8%AD%20%22x%22%0A%5C/",
    )
    config = parse_config(tomllib.loads(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text)))
    assert config.auth and config.rule and config.expect and config.include


def test_a_long_crawl_delay_is_announced(portal, cli):
    portal["/"], portal["/robots.txt"] = page("Welcome"), "User-agent: *\nCrawl-delay: 2.5"
    shown = cli("init", portal.origin).err
    assert "2.5 seconds between requests" in shown
    assert "1,440 requests an hour" in shown


@pytest.fixture
def accounts(portal, monkeypatch):
    """Only the user hr is shown /pay."""

    def answer(request):
        if not request.authorization or request.authorization.password != "tuesday-not-friday":
            return challenge("Basic")
        is_hr = request.authorization.username == "hr"
        pages = {"/": page("Thirty days.", *["/pay"] * is_hr), "/pay": page("Pay bands.") if is_hr else 403}
        return pages.get(request.path, 404)

    portal["*"] = answer
    monkeypatch.setenv("PORTAL_PASSWORD_HR", "tuesday-not-friday")
    return portal


def test_it_asks_for_no_secret_that_is_already_set(accounts, cli):
    shown = cli("init", accounts.origin, "--audience", "HR=hr", "--audience", "IT=it").err
    assert "set username under [auth];" in shown
    assert re.findall(r"PORTAL_PASSWORD\w*", shown) == ["PORTAL_PASSWORD_IT"]


def labelled(cli):
    cli("crawl")
    return {each["text"]: each["access_level"] for each in json_lines(cli("export").out)}


def test_with_no_answer_nothing_of_a_signed_in_account_is_internal(accounts, cli):
    assert "ordinary_account = true" in cli("init", accounts.origin, "--username", "hr", "--preview", "0").err
    assert set(labelled(cli).values()) == {"unreviewed"}


def test_audiences_are_written_from_options_or_answers_and_checked(accounts, cli, monkeypatch):
    init = ("init", accounts.origin, "--username", "reader", "--preview", "0", "--force")
    cli(*init, "--audience", "HR=hr")
    written = load_config("portal.toml")
    assert labelled(cli) == {"Thirty days.": "internal", "Pay bands.": "HR"}
    assert "the same pages" not in cli("doctor").out
    monkeypatch.setattr("sys.stdin", terminal := io.StringIO("yes\nHR\nHR=hr\n\n"))
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    cli(*init)
    assert load_config("portal.toml") == written
    cli(*init, "--audience", "HR=clerk")
    assert "[auth] and HR reach exactly the same pages" in cli("doctor").out
    monkeypatch.setenv("PORTAL_PASSWORD_HR", "wrong")
    assert "HR: the password of clerk was rejected" in cli("doctor", code=1).out


def test_labels_that_are_given_are_written(portal, cli):
    portal["/"], portal["/hr/pay"] = page("Thirty days.", "/hr/pay"), page("Pay bands.")
    cli("init", portal.origin, "--preview", "0", "--force", "--label", "/hr/*=HR")
    cli("crawl")
    assert [each["text"] for each in json_lines(cli("export", "--access", "HR").out)] == ["Pay bands."]
