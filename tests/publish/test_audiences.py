"""With an account for each audience, the portal says who may read what."""

import io
import random
import zipfile
from hashlib import sha256
from itertools import count

import pytest

from portal_extract import ConfigError, RunError, Store
from portal_extract.config import parse_config
from portal_extract.integrations.loader import ChunkSource, metadata_of
from portal_extract.store import packing
from portal_extract.store.database import Database
from tests.support.files import pdf
from tests.support.portal import Answer, css, page, redirect

USERS = ("staff", "HR", "BOARD")


def account(user):
    return {"kind": "basic", "username": user, "password_env": "WORD"}


def audiences(*labels):
    return {"auth": account("staff"), "audience": [{"access_level": each, "auth": account(each)} for each in labels]}


@pytest.fixture
def site(portal, monkeypatch):
    """`site.views[path]` has what each user gets, with "*" for the others. `site.locked` has the rejected users."""

    def answer(request):
        user = request.authorization and request.authorization.username
        if not user or user in portal.locked:
            return Answer(status=401, headers={"WWW-Authenticate": "Basic"})
        view = portal.views.get(request.path, {})
        return view.get(user, view.get("*", 404))

    monkeypatch.setenv("WORD", "right-horse-1")
    portal.views, portal.locked, portal["*"] = {}, set(), answer
    return portal


def readers(site):
    return {path: " ".join(document.audiences) for path, document in site.documents().items()}


def exported(site, label):
    with Store(site.store) as store:
        return {site.path(row.source): row.text for row in store.export(access=[label])}


def rule(name):
    return page(f"<h1>On {name}</h1><p>The rule on {name} holds for each week of the year, and for no other time.</p>")


def test_each_audience_gets_what_only_it_and_its_like_reach(site):
    home = '<p>Every member of staff must know these rules.</p><p hidden><a href="/grid.pdf">Grid</a></p>'
    site.views = {
        "/": {"staff": page(home, "/form.pdf"), "*": page("Directors get numbats.", "/pay", "/bonus", "/form.pdf")},
        "/pay": {"HR": page("Pay is nineteen months.", "/grid.pdf", "/form.pdf", "/both.pdf"), "*": 403},
        "/bonus": {"staff": 403, "*": page("The pool is four percent.", "/both.pdf")},
        "/sitemap.xml": {
            "*": Answer(f"<urlset><url><loc>{site.origin}/lone</loc></url></urlset>", content_type="text/xml")
        },
        "/lone": {"staff": page("Only the sitemap lists this."), "*": page("Only the sitemap lists this.", "/behind")},
        "/behind": {"BOARD": rule("minutes")},
    } | {f"/{name}.pdf": {"*": pdf(name)} for name in ("grid", "form", "both")}  # files are served to anyone
    expected = {"/": "internal", "/lone": "internal", "/form.pdf": "internal", "/pay": "HR", "/grid.pdf": "HR"}
    expected |= {"/bonus": "HR BOARD", "/both.pdf": "HR BOARD", "/behind": "BOARD"}
    for new in (len(expected), 0):
        report = site.crawl(**audiences("HR", "BOARD"))
        assert (readers(site), report.needs_a_person, len(report.amendments)) == (expected, False, new)
    assert set(exported(site, "BOARD")) == {"/bonus", "/both.pdf", "/behind"}
    assert [site.path(url) for url in site.documents()["/both.pdf"].linked_from] == ["/bonus"]
    assert [each.authorization.username for each in site.requests if each.path == "/form.pdf"] == ["staff"]
    with Store(site.store) as store:
        assert [site.path(hit.source) for hit in store.search("pool", access=["BOARD"])] == ["/bonus"]
        assert {entry.message for entry in store.log() if entry.url.endswith("/bonus")} == {"as HR", "as BOARD"}
        assert store.verify().ok
        assert store.status().labels == {"internal": 3, "HR": 4, "BOARD": 3}
    assert {metadata_of(each)["audiences"] for each in ChunkSource(site.store, access=["HR"]).chunks()} == {
        "HR",
        "HR, BOARD",
    }
    with Database(site.store) as store:
        blobs = store.connection.execute("SELECT data FROM blobs").fetchall()
    assert not any(b"numbat" in packing.decompress(data) for (data,) in blobs)


def test_no_cookie_passes_between_accounts(site):
    cookies = {user: Answer(page("Home", "/a"), headers={"Set-Cookie": f"owner={user}"}) for user in USERS}
    site.views = {"/": cookies, "/a": {"*": rule("leave")}}
    site.crawl(**audiences("HR", "BOARD"))
    sent = {(each.authorization and each.authorization.username, each.cookies.get("owner")) for each in site.requests}
    assert {pair for pair in sent if pair[1]} == {(user, user) for user in USERS}


def test_no_account_is_read_with_the_stylesheet_of_another(site):
    home = page('<p>Welcome to the rules.</p><p class="hr">Numbats.</p>', head='<link rel="stylesheet" href="/s.css">')
    site.views = {"/": {"*": home}, "/s.css": {"staff": css(".hr { display: none }"), "HR": css("p { margin: 0 }")}}
    site.crawl(**audiences("HR"))
    site.views["/s.css"]["staff"] = 503
    site.crawl(**audiences("HR"))
    assert (site.documents()["/"].text, site.documents()["/"].stale) == ("Welcome to the rules.", False)


REFUSALS = [
    403,
    404,
    redirect("/", 302),
    redirect("/login", 302),
    page("<h1>Access denied</h1><p>You are not authorized to access this page.</p>"),
    page("<p>Ceci est pour les membres.</p>"),
]


def test_a_document_follows_the_portal_from_night_to_night(site):
    """Most documents close at once, which would be held if they were removals."""
    chance, paths = random.Random(21), [f"/n/{number}" for number in range(18)]
    site.views["/"] = {"*": page("Home", *paths)}
    for shares in ((1, 1, 1), (0.2, 0.8, 0.6), (0.6, 0.6, 0.6)):
        expected = {"/": "internal"}
        for number, path in enumerate(paths):
            allowed = [user for user, share in zip(USERS, shares, strict=True) if chance.random() < share] or ["HR"]
            site.views[path] = {"*": REFUSALS[number % len(REFUSALS)]} | dict.fromkeys(allowed, rule(f"topic{number}x"))
            expected[path] = "internal" if "staff" in allowed else " ".join(allowed)
        report = site.crawl(**audiences("HR", "BOARD"))
        assert (readers(site), report.cases) == (expected, [])
        assert all("holds for each week" in each.text for path, each in site.documents().items() if path != "/")


def test_an_account_that_fails_opens_nothing_and_loses_nothing(site):
    site.views = {
        "/": {"*": page("Home", "/a", "/pay")},
        "/a": {"*": rule("leave")},
        "/pay": {"HR": rule("pay"), "*": 403},
    }
    site.crawl(**audiences("HR", "BOARD"))
    site.locked, site.views["/a"], site.views["/pay"]["staff"] = {"HR"}, {"staff": 503, "*": rule("leave")}, 503
    report = site.crawl(**audiences("HR", "BOARD"))
    assert (report.outcome, "audience HR: the password of HR was rejected" in report.message) == ("partial", True)
    assert readers(site) == {"/": "internal", "/a": "internal", "/pay": "HR"}
    site.views["/a"] = {"*": 403}  # its removal is held, and yet staff lose it at once
    site.crawl(**audiences("HR", "BOARD"))
    assert (set(exported(site, "internal")), "/a" in site.documents()) == ({"/"}, True)


def test_a_login_that_is_lost_halfway_holds_up_no_other_account(site):
    paths = [f"/n/{number}" for number in range(12)]
    site.views = {"/": {"staff": page("Home"), "*": page("Home", *paths)}}
    site.views |= {path: {"staff": 403, "*": rule(f"topic{path[3:]}x")} for path in paths}
    site["/n/6"] = lambda request: site.locked.add("HR") or site.pages["*"](request)
    assert site.crawl(**audiences("HR", "BOARD")).outcome == "partial"
    assert (set(exported(site, "internal")), set(exported(site, "BOARD"))) == ({"/"}, set(paths))


def test_audiences_with_different_texts_never_get_each_others(site):
    more = "<p>The caterer is being sued.</p></main>"
    site.views = {
        "/": {"*": page("Home", "/more", "/other")},
        "/more": {"HR": rule("pay").replace("</main>", more), "BOARD": rule("pay")},
        "/other": {"HR": rule("pay").replace("On pay", "Pay"), "BOARD": rule("bonus")},
    }
    (case,) = site.crawl(**audiences("HR", "BOARD")).cases
    assert (site.path(case.url), case.reason, readers(site)["/other"]) == ("/other", "copies_differ", "HR")
    assert (readers(site)["/more"], "sued" in site.documents()["/more"].text) == ("HR BOARD", False)


def test_a_rule_restricts_and_never_opens(site):
    site.views = {path: {"HR": rule(path[1:]), "*": 403} for path in ("/open/pay", "/legal/claim", "/board")}
    site.views |= {"/legal/fees": {"*": page("Fees", "/fees.pdf")}, "/fees.pdf": {"*": pdf("Fees")}}
    site.views["/"] = {"*": page("Home", *site.views)}
    labels = {"/open/*": "internal", "/legal/*": "LEGAL", "/board": "BOARD"}
    rules = [{"match": match, "access_level": label} for match, label in labels.items()]
    (case,) = site.crawl(rule=rules, **audiences("HR")).cases
    assert (site.path(case.url), case.reason) == ("/legal/claim", "label_conflict")
    expected = {"/": "internal", "/fees.pdf": "internal", "/open/pay": "HR", "/legal/fees": "LEGAL", "/board": "BOARD"}
    assert readers(site) == expected


def test_a_store_of_one_privileged_account_is_mended_by_adding_the_ordinary_one(site):
    secret = "<p>" + "The directors share a fund of nineteen months of pay. " * 4 + "</p></main>"
    site.views = {
        "/": {"staff": page("Home", "/news"), "HR": page("Home", "/news", "/pay")},
        "/news": {"staff": rule("news"), "HR": rule("news").replace("</main>", secret)},
        "/pay": {"HR": page("Pay", "/grid.pdf"), "staff": 404},
        "/grid.pdf": {"*": pdf("Grid")},
    }
    site.crawl(auth=account("HR"))
    assert not site.crawl(**audiences("HR")).cases
    assert readers(site) == {"/": "internal", "/news": "internal", "/pay": "HR", "/grid.pdf": "HR"}
    assert "nineteen" not in str(exported(site, "internal"))
    site.crawl(auth=account("staff") | {"ordinary_account": True})
    assert set(exported(site, "internal")) == {"/", "/news"}


def test_a_privileged_copy_that_stays_as_stale_gets_no_teaser_back(site):
    teaser = '<h2><a href="/pay">Pay</a></h2><p>The rule on pay holds for each week of the year…</p></main>'
    site.views = {"/": {"*": page("Home", "/news")}, "/pay": {"HR": rule("pay"), "*": 403}}
    site.views["/news"] = {"HR": page("The canteen opens at noon.").replace("</main>", teaser), "staff": 503}
    rules = [{"match": "/pay", "access_level": "HR"}]
    for config in ({"auth": account("HR")}, audiences("HR")):
        site.crawl(rule=rules, **config)
        assert exported(site, "internal")["/news"] == "The canteen opens at noon.\nPay"


def test_pages_that_lose_a_part_for_staff_keep_the_rest_and_are_no_outage(site):
    paths = ["/", "/a", "/b", "/c"]
    whole = "<p>" + "The directors share a fund of nineteen months of pay. " * 6 + "</p>"
    own = {path: f"<h1>Rules</h1><p>Ask at desk {path[1:]}x for each kind of leave.</p>" for path in paths}
    site.views = {path: {"*": page(own[path] + whole, *paths, "/pay")} for path in paths} | {"/pay": {"*": rule("pay")}}
    site.crawl(**audiences("HR"))
    for path in paths:
        site.views[path]["staff"] = page(own[path] + "<p>Members see more.</p>" * (path == "/c"), *paths)
    assert not site.crawl(**audiences("HR")).cases
    assert readers(site) == dict.fromkeys(paths, "internal") | {"/pay": "HR"}
    assert "nineteen" not in str(exported(site, "internal"))


def test_each_account_may_get_signed_links_of_its_own(site):
    def night(number, allowed):
        site.views = {"/": {}}
        for user in USERS:
            topics = [topic for topic, users in allowed.items() if user in users]
            links = [
                f"/dl/{sha256(f'{number}{user}{topic}'.encode()).hexdigest()[:32]}/{topic}.pdf" for topic in topics
            ]
            site.views["/"][user] = page("Home", *links)
            site.views |= {link: {user: pdf(f"On {topic}")} for link, topic in zip(links, topics, strict=True)}
        assert not site.crawl(**audiences("HR", "BOARD")).cases
        return sorted((each.text, " ".join(each.audiences)) for each in site.documents().values())[1:]

    allowed = {"keys": USERS, "leave": USERS, "pay": USERS[1:]}
    assert night(1, allowed) == [("On keys", "internal"), ("On leave", "internal"), ("On pay", "HR BOARD")]
    assert night(2, allowed | {"keys": ["HR"]}) == [("On keys", "HR"), ("On leave", "internal"), ("On pay", "HR BOARD")]


def test_an_open_archive_may_hold_more_for_an_audience(site):
    def archive(*names):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
            for name in names:
                package.writestr(f"{name}.pdf", pdf(f"On {name}"))
        return Answer(data.getvalue(), content_type="application/zip")

    site.views = {"/": {"*": page("Home", "/all.zip")}, "/all.zip": {"staff": archive("a"), "HR": archive("a", "b")}}
    site.crawl(**audiences("HR"))
    assert readers(site) == {"/": "internal", "/all.zip#a.pdf": "internal", "/all.zip#b.pdf": "HR"}


def test_a_restricted_page_marks_no_open_document_as_repealed(site):
    draft = page('<p>From June, see <a href="/a">Leave rules (repealed)</a> and <a href="/b">Pay (repealed)</a>.</p>')
    site.views = {"/": {"*": page("Home", "/a", "/draft")}, "/a": {"*": rule("leave")}, "/b": {"HR": rule("pay")}}
    site.views["/draft"] = {"HR": draft}
    site.crawl(**audiences("HR"))
    assert [site.documents()[path].obsolete for path in ("/a", "/b")] == [None, "repealed"]


def test_what_the_ordinary_account_does_not_reach_is_restricted_also_while_its_removal_is_held(site):
    paths = [f"/n/{number}" for number in range(7)]
    site.views = {path: {"HR": rule(f"topic{path[3:]}x")} for path in paths}
    site.views["/"] = {"HR": page("Home", *paths), "staff": page("Home")}
    site.crawl(auth=account("HR"))
    assert site.crawl(auth=account("staff") | {"ordinary_account": True}).counts.held_removals == len(paths)
    assert set(exported(site, "internal")) == {"/"}


def test_a_firewall_that_refuses_visitors_everything_closes_nothing(site):
    site.views = {"/": {"*": page("Home", "/a")}, "/a": {"*": rule("leave")}}
    signed_in, config = site.pages["*"], {"audience": audiences("HR")["audience"]}
    site["*"] = lambda request: (
        signed_in(request) if request.authorization else site.views.get(request.path, {}).get("*", 404)
    )
    site.crawl(**config)
    site["*"] = lambda request: signed_in(request) if request.authorization else 403
    with pytest.raises(RunError, match="HTTP 403"):
        site.crawl(**config)
    assert readers(site) == {"/": "internal", "/a": "internal"}


@pytest.mark.parametrize(
    ("audience", "cause"),
    [
        ([{"access_level": "HR"}], "add its account"),
        ([{"access_level": "internal", "auth": account("HR")}], "restricts nothing"),
        ([{"access_level": "HR", "auth": account("HR")}] * 2, "another audience"),
        ([{"access_level": "HR", "auth": account("HR") | {"pasword_env": "X"}}], "did you mean 'password_env'"),
    ],
)
def test_a_wrong_audience_is_refused(audience, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config({"audience": audience})


def test_a_proof_has_nothing_that_another_account_fetched(site):
    for night, viewers in enumerate((["HR"], ["staff", "HR"], ["staff", "HR"])):
        site.views["/"] = {user: page("Home", *["/pay"] * (user in viewers)) for user in USERS}
        site.views["/pay"] = {user: page(f"<p>Pay is monthly.</p><!-- for {user} {night} -->") for user in viewers}
        site.crawl(**audiences("HR"))
    with Store(site.store) as store:
        proof = zipfile.ZipFile(io.BytesIO(store.bundle("/pay").data))
    files = b"".join(map(proof.read, proof.namelist()))
    assert b"for staff 1" in files and b"for staff 2" in files
    assert b"for HR" not in files and b"other_account" not in files


def test_a_short_home_page_stays_open_although_an_audience_gets_a_longer_one(site):
    site.views = {"/": {"staff": page("Welcome.", "/keys"), "HR": rule("pay")}, "/keys": {"*": rule("keys")}}
    site.crawl(**audiences("HR"))
    assert exported(site, "internal")["/"] == "Welcome."


BOTH = audiences("HR", "BOARD")
SUED = "<p>The caterer is being sued.</p></main>"


def erase(site, path):
    with Store(site.store) as store:
        store.erase(site.origin + path, note="a mistake")


def replay(site):
    with Store(site.store) as store:
        return store.replay(apply=True).report


@pytest.mark.parametrize(("silent", "failure"), [("HR", "error"), ("BOARD", "rejected")])
def test_an_audience_that_is_not_heard_gets_no_new_line_of_another_and_nobody_loses_a_document(site, silent, failure):
    paths = ("/same", "/more", "/amended", "/closes")
    site.views = {"/": {"*": page("Home", *paths)}} | {path: {"staff": 403, "*": rule(path[1:])} for path in paths}
    del site.views["/closes"]["staff"]
    site.crawl(**BOTH)
    site.views["/more"]["*"] = rule("more").replace("</main>", SUED)
    site.views["/amended"]["*"] = rule("amended").replace("each week", "each numbat")
    site.views["/closes"] = {"staff": 403, "*": rule("closes").replace("</main>", SUED)}
    if failure == "rejected":
        site.locked = {silent}
    for path in paths if failure == "error" else ():
        site.views[path][silent] = 500
    for _ in range(2):
        site.crawl(**BOTH)
        replay(site)
        assert not any(word in str(exported(site, silent)) for word in ("sued", "numbat"))
        assert [readers(site)[path] for path in paths[:3]] == ["HR BOARD"] * 3
        assert [site.documents()[path].stale for path in paths] == [False, True, True, False]
        assert site.documents()["/more"].stale_reason == {"error": "http_error", "rejected": "audience_failed"}[failure]
    site.locked = set()
    for path in paths:
        site.views[path].pop(silent, None)
    site.crawl(**BOTH)
    assert [readers(site)[path] for path in paths] == ["HR BOARD"] * 4
    assert "numbat" in exported(site, silent)["/amended"]


def test_the_latest_bytes_of_each_account_outlast_thinning(site):
    serve, tokens = site.pages["*"], count()

    def with_token(request):
        site.views["/pay"] = {"staff": 403, "*": f"{rule('pay')}<!-- {next(tokens)} -->"}
        return serve(request)

    site.views["/"], site["/pay"] = {"*": page("Home", "/pay")}, with_token
    for _ in range(3):
        site.crawl(**BOTH)
    assert replay(site).outcome == "complete"
    with Store(site.store) as store:
        assert store.verify().ok


def test_a_replay_keeps_the_case_of_differing_copies(site):
    site.views = {"/": {"*": page("Home", "/pay")}, "/pay": {"HR": rule("pay"), "BOARD": rule("bonus")}}
    site.crawl(**BOTH)
    assert [case.reason for case in replay(site).cases] == ["copies_differ"]


def test_the_files_of_an_erased_page_return_to_nobody_and_its_index_stays(site):
    own = "Every member of staff must know these rules."
    site.views = {
        "/": {"*": page("Home", "/news")},
        "/news": {"*": page(f'<p>{own}</p><p><a href="/oops">The sick list</a></p>')},
        "/oops": {"*": page("Who was ill.", "/ill.pdf")},
        "/ill.pdf": {"*": pdf("Ill")},
    }
    site.crawl(**audiences("HR"))
    erase(site, "/oops")
    for failing in ((), ("/oops", "/news")):
        site.views |= {path: {"*": 500} for path in failing}
        site.crawl(**audiences("HR"))
        assert {path: each.text for path, each in site.documents().items()} == {"/": "Home", "/news": own}


@pytest.mark.parametrize("cut", [None, 62])
def test_a_teaser_stays_out_when_its_document_is_erased(portal, cut):
    secret = "The directors share a fund of nineteen months of pay, which is drawn in the first week of June."
    teaser = f'<h3><a href="/hr/pay">New rule</a></h3><p>{secret[:cut]}{"…" if cut else ""}</p>'
    own = "The canteen opens at noon on each working day, and serves a warm meal to all who have booked one by ten."
    portal["/"], portal["/hr/pay"] = page("Home", "/news"), page(f"<h1>Pay</h1><p>{secret}</p>")
    portal["/news"] = page(f"<h1>News</h1><h2>Article 1</h2><p>{own}</p>{teaser}")
    rules = [{"match": "/hr/*", "access_level": "HR"}]
    portal.crawl(rule=rules)
    assert "nineteen" not in portal.documents()["/news"].text
    erase(portal, "/hr/pay")
    for _ in range(2):
        text = portal.documents()["/news"].text
        assert (own in text, "nineteen" in text) == (True, False)
        portal.crawl(rule=rules)


def test_the_greeting_on_an_audiences_copy_is_no_new_notice(site):
    def greeting(name, user):
        return rule(name).replace("<main", f"<aside><p>You are signed in to the portal as {user}.</p></aside><main")

    names = ["leave", "travel", "loans", "hours", "desks", "pay", "bonus"]
    site.views = {f"/{name}": {user: greeting(name, user) for user in ("staff", "HR")} for name in names}
    site.views["/"] = {"*": page("Home", *site.views)}
    site.views["/pay"]["staff"] = 403
    site.crawl(**audiences("HR"))
    site.views["/bonus"]["staff"] = 403
    assert (site.crawl(**audiences("HR")).cases, readers(site)["/bonus"]) == ([], "HR")
