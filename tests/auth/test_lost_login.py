"""A lost login is never content, and a refusal of one document is not a lost login."""

import pytest

from portal_extract.errors import LoginError
from portal_extract.reasons import Reason
from tests.auth.portal import (
    LOGIN_FORM,
    PASSWORD,
    RULES,
    SIGNED_IN,
    FormGate,
    Reply,
    account,
    demands,
    links,
    page,
    redirect,
    regulations,
)
from tests.auth.test_secrets import BASIC

ARTICLES = {f"/article/{n}": page(f"Article {n} is in force.", f"Article {n}", SIGNED_IN) for n in range(24)}
REFUSALS = {
    "redirect to the login": redirect("/login?next=here"),
    "redirect to a gateway": redirect("/gateway"),
    "form in place": page(LOGIN_FORM, "Sign in"),
    "notice with no form": page("<h1>Members</h1><p>This area is for staff.</p>", "Members"),
    "teaser under the same title": page("<p>Subscribers can read on.</p>"),
    "401": Reply(status=401),
    "403": Reply(status=403),
    "404": Reply(page("No such page."), 404),
}


def form(portal, **keys):
    return account("form", login_url=f"{portal.origin}/login", **keys)


@pytest.mark.parametrize("refusal", REFUSALS)
def test_all_waiting_requests_share_one_new_sign_in(site, fetch, refusal):
    gate = FormGate(REFUSALS[refusal], public=("/gateway",), expire_at={"/article/5"})
    portal = site(regulations(SIGNED_IN) | ARTICLES | {"/gateway": page("Choose your provider.")}, gate)
    responses = fetch(portal.origin, *ARTICLES, auth=form(portal), fetch={"concurrency": 8})
    assert [response.text for response in responses] == list(ARTICLES.values())
    assert gate.attempts == 2


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_lost_login_is_known_without_any_marker(site, fetch, refusal):
    gate = FormGate(REFUSALS[refusal], public=("/gateway",), expire_at={"/loans"})
    portal = site(regulations() | {"/gateway": page("Choose your provider.")}, gate)
    (response,) = fetch(portal.origin, "/loans", auth=form(portal))
    assert (RULES["/loans"] in response.text, gate.attempts) == (True, 2)


@pytest.mark.parametrize("marker", [SIGNED_IN, ""])
@pytest.mark.parametrize("refusal", ["form in place", "notice with no form", "teaser under the same title"])
def test_a_lost_login_that_only_a_worker_sees_is_renewed_once(site, crawl, refusal, marker):
    gate = FormGate(REFUSALS[refusal], expire_at={"/loans"})
    portal = site(regulations(marker), gate)
    assert not crawl(portal.origin, auth=form(portal)).needs_a_person
    assert (crawl.texts, gate.attempts) == (RULES, 2)


def test_words_that_change_at_each_visit_do_not_vouch_for_a_login(site, fetch):
    sayings = iter("abcdefgh")
    gate = FormGate(Reply(status=403), public=("/",), expire_at={"/loans"})
    portal = site(regulations() | {"/": lambda _: page(f"Saying {next(sayings)}")}, gate)
    (response,) = fetch(portal.origin, "/loans", auth=form(portal))
    assert (response.reason, "check_url" in response.message) == (Reason.LOGIN_REQUIRED, True)


def test_a_password_that_the_portal_drops_in_silence_is_not_sent_again(site, fetch):
    def gate(asked):
        return redirect("/") if asked.body else asked.path in ARTICLES and redirect("/login")

    portal = site(regulations() | {"/login": page(LOGIN_FORM)}, gate)
    assert {error.reason for error in fetch(portal.origin, *ARTICLES, auth=form(portal))} == {Reason.LOGIN_REQUIRED}
    assert [asked.method for asked in portal.asked].count("POST") == 1


def test_check_url_vouches_for_a_login_that_the_start_page_does_not_show(site, fetch):
    gate = FormGate(Reply(status=403), public=("/",), expire_at={"/article/1"})
    portal = site(regulations() | ARTICLES, gate)
    (response,) = fetch(portal.origin, "/article/1", auth=form(portal, check_url=f"{portal.origin}/loans"))
    assert (response.status, gate.attempts) == (200, 2)


def test_a_login_page_never_stands_for_a_file_or_a_stylesheet(site, crawl):
    gate = FormGate(page(LOGIN_FORM, "Sign in"), expire_at={"/hide.css", "/note.txt"})
    pages = {
        "/": page(f"<link rel=stylesheet href=/hide.css><p class=old>Friday</p>{links('/note.txt')}"),
        "/hide.css": Reply(".old { display: none }", headers={"Content-Type": "text/css"}),
        "/note.txt": Reply("By Monday.", headers={"Content-Type": "text/plain"}),
    }
    assert not crawl(site(pages, gate).origin, auth=account("form")).needs_a_person
    assert crawl.texts == {"/": RULES["/"], "/note.txt": "By Monday."}


def test_the_login_may_be_lost_many_times_behind_a_public_start_page(site, crawl):
    chain = {f"/{n}": page(f"<h1>{'abcdefg'[n]}</h1>{links(f'/{(n + 1) % 7}')}") for n in range(7)}
    gate = FormGate(public=("/",), expire_at={"/2", "/3", "/4", "/6"})
    portal = site({"/": page(links("/0"))} | chain, gate)
    assert not crawl(portal.origin, auth=form(portal)).needs_a_person
    assert (set(crawl.texts), gate.attempts) == ({"/", *chain}, 5)


def test_a_password_changed_midway_is_tried_once_and_nothing_is_published(site, crawl):
    gate = FormGate()
    portal = site({"/": page(links(*ARTICLES), frame=SIGNED_IN)} | ARTICLES, gate)
    crawl(portal.origin, auth=account("form"))
    before = crawl.texts

    def change_password(_):
        gate.password, gate.attempts = "another", 0
        gate.sessions.clear()
        return page("Amended.", frame=SIGNED_IN)

    portal.pages["/article/5"] = change_password
    with pytest.raises(LoginError, match="Wrong password"):
        crawl(portal.origin, auth=account("form"))
    assert (gate.attempts, crawl.texts) == (1, before)


def test_exported_cookies_that_expire_end_the_run(site, fetch, monkeypatch):
    gate = FormGate(expire_at={"/loans"})
    monkeypatch.setenv("PORTAL_COOKIES", f"session={gate.new_session()}")
    with pytest.raises(LoginError, match="export its cookies to PORTAL_COOKIES again"):
        fetch(site(regulations(), gate).origin, "/loans", auth={"kind": "cookies", "cookies_env": "PORTAL_COOKIES"})


@pytest.mark.parametrize("kind", ["form", "basic"])
def test_a_refusal_under_a_sound_login_is_that_documents_own(site, crawl, kind):
    closed = {"/401": Reply(status=401), "/403": Reply(status=403), "/admin": redirect("/login")}
    gate = FormGate() if kind == "form" else demands("Authorization", f"Basic {BASIC}")
    portal = site(regulations() | closed | {"/": page(links("/loans", *closed))}, gate)
    assert not crawl(portal.origin, auth=account(kind)).needs_a_person
    assert set(crawl.texts) == {"/", "/loans"}
    assert [crawl.reasons[path] for path in closed] == [Reason.FORBIDDEN] * 3
    assert [asked.method for asked in portal.asked].count("POST") == (kind == "form")


@pytest.mark.parametrize("password", [PASSWORD, "mistyped"])
def test_a_password_is_held_back_until_a_page_asks_for_it(site, fetch, monkeypatch, password):
    monkeypatch.setenv("PORTAL_PASSWORD", password)
    basic = demands("Authorization", f"Basic {BASIC}")
    portal = site(regulations() | ARTICLES, lambda asked: asked.path in ARTICLES and basic(asked))
    if password == PASSWORD:
        assert {response.status for response in fetch(portal.origin, *ARTICLES, auth=account("basic"))} == {200}
        return
    with pytest.raises(LoginError, match="was rejected"):
        fetch(portal.origin, *ARTICLES, auth=account("basic"))
    assert sum("Authorization" in asked.headers for asked in portal.asked if asked.path in ARTICLES) == 1


def test_a_portal_that_drops_each_login_at_once_is_not_hammered(site, fetch):
    gate = FormGate()
    portal = site(regulations() | {"/loans": lambda _: gate.sessions.clear() or redirect("/login")}, gate)
    with pytest.raises(LoginError, match="drops the login"):
        fetch(portal.origin, "/loans", auth=account("form"))
    assert gate.attempts == 6


def test_a_sound_login_costs_no_request_per_page(site, fetch):
    portal = site(regulations(SIGNED_IN) | ARTICLES, FormGate())
    fetch(portal.origin, *ARTICLES, auth=account("form"))
    assert len(portal.asked) <= len(ARTICLES) + 6


def test_without_auth_a_login_page_is_not_content(site, fetch):
    article = page("<p>Passwords have twelve characters.</p>", frame=f"<aside>{LOGIN_FORM}</aside>")
    refused, delivered = fetch(site({"/a": page(LOGIN_FORM), "/b": article}).origin, "/a", "/b")
    assert (refused.reason, delivered.text) == (Reason.LOGIN_REQUIRED, article)
