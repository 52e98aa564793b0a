"""What real portals do: languages in cookies, consent pages, frames, endless calendars and numbered revisions."""

import random
import threading
from itertools import count

import pytest

from portal_extract import Store
from portal_extract.config import parse_config
from portal_extract.crawl.filters import traps
from portal_extract.crawl.filters.languages import language_chosen_by
from tests.support.portal import Answer, page, redirect

RULES = {"en": "Leave is asked for in writing.", "fr": "Le congé se demande par écrit."}


def cases(report):
    return {case.reason.value: case.message for case in report.cases}


@pytest.mark.parametrize(
    ("address", "language"),
    [
        ("/leave?lang=fr", "fr"),
        ("/Home/SetCulture?culture=ar-SA&returnUrl=%2F", "ar-sa"),
        ("/c/portal/update_language?languageId=fa_IR", "fa_ir"),
        ("/lang/en", "en"),
        ("/language/switch/fr", "fr"),
        ("/ToggleLanguage.aspx", "other"),
        ("/fr/conges", None),
        ("/language/policy", None),
        ("/culture/rules-of-the-arts-club", None),
        ("/view?title=language", None),
    ],
)
def test_links_that_choose_a_language(address, language):
    assert language_chosen_by(f"https://portal.test{address}") == language


def bilingual(portal, switch, keeps):
    """`keeps` is where the choice is kept: in a cookie, or on the server."""
    session = {}

    def answer(request):
        asked = request.args.get("lang") or ("fr" if request.path.startswith("/fr/") else None)
        headers = {"Set-Cookie": f"site_lang={asked}; Path=/"} if asked and keeps == "cookie" else {}
        if request.path == "/" and not asked and not request.cookies:
            session.clear()
            headers = {"Set-Cookie": "visitor=1"}
        if asked and keeps == "server":
            session["lang"] = asked
        if request.path == "/setlang":
            return Answer(status=302, headers=headers | {"Location": request.args["back"]})
        path = request.path.removeprefix("/fr")
        if path not in ("/", "/1", "/2", "/3"):
            return 404
        language = asked or request.cookies.get("site_lang") or session.get("lang", "en")
        following = {"/": "/1", "/1": "/2"}.get(path, "/3")
        return Answer(page(f"{RULES[language]} {path}", switch.format(path=path), following), headers=headers)

    portal["*"] = answer


@pytest.mark.parametrize(
    ("switch", "keeps", "has_both"),
    [
        ("{path}?lang=fr", "cookie", True),
        ("{path}?lang=fr", "server", True),
        ("/fr{path}", "cookie", True),
        ("/setlang?lang=fr&back={path}", "cookie", False),
        ("/setlang?lang=fr&back={path}", "server", False),
    ],
)
def test_a_language_link_changes_no_other_address(portal, switch, keeps, has_both):
    bilingual(portal, switch, keeps)
    report = portal.crawl(fetch={"concurrency": 1})
    texts = {path: document.text for path, document in portal.documents().items()}
    assert all(texts[path].startswith(RULES["en"]) for path in ("/", "/1", "/2", "/3"))
    assert sum(text.startswith(RULES["fr"]) for text in texts.values()) == (4 if has_both else 0)
    assert ("not_followed" in cases(report)) != has_both


def test_the_other_language_is_crawled_from_its_link(portal):
    bilingual(portal, "/setlang?lang=en&back={path}", "cookie")
    portal.crawl(start_urls=[f"{portal.origin}/setlang?lang=fr&back=/"])
    assert portal.documents()["/3"].text.startswith(RULES["fr"])


BANNER = "<p>This site uses cookies to count its visitors.</p><form method=post><button>Accept all</button></form>"


@pytest.mark.parametrize("in_place", [True, False])
def test_a_consent_page_is_no_document_and_its_remedy_works(portal, monkeypatch, in_place):
    def walled(text):
        wall = page(f"<h1>Before you go on</h1>{BANNER}")
        portal["/consent"] = wall
        return lambda request: text if request.cookies.get("ok") else wall if in_place else redirect("/consent", 302)

    portal["/"], portal["/leave"] = walled(page("Welcome to the rules.", "/leave")), walled(page(RULES["en"]))
    assert 'kind = "cookies"' in cases(portal.crawl())["consent_required"]
    assert not portal.documents()
    monkeypatch.setenv("CONSENT", "ok=1")
    assert not portal.crawl(auth={"kind": "cookies", "cookies_env": "CONSENT"}).cases
    assert "consent_required" in cases(portal.crawl())
    assert portal.documents()["/leave"].text == RULES["en"]


def test_a_rule_with_a_banner_or_an_accept_button_is_a_document(portal):
    rule = "<p>Leave is asked for in writing. The head of the unit answers within a week.</p>"
    portal["/"] = page(BANNER + rule, "/charter")
    portal["/charter"] = page(f"{rule}<form method=post><button>I accept</button></form>")
    assert not portal.crawl().cases
    assert portal.documents().keys() == {"/", "/charter"}


def test_a_frameset_is_a_listing(portal):
    portal["/"] = "<html><frameset><frame src=/leave><noframes>Your browser has no frames.</noframes></frameset>"
    portal["/leave"] = page(RULES["en"])
    assert not portal.crawl().cases
    assert portal.documents().keys() == {"/leave"}


def test_a_series_with_new_words_on_every_page_ends_with_a_case(portal, monkeypatch):
    monkeypatch.setattr(traps, "_LONGEST_CHAIN", 15)
    letters, index_was_read = random.Random(1), threading.Event()

    def numbered(request):
        # The chain must not reach its limit, which is low here, before the index has been read.
        if request.full_path == "/circular?n=20":
            index_was_read.set()
        elif request.full_path == "/circular?n=10":
            index_was_read.wait(30)
        thought = "".join(letters.choices("abcdefgh", k=12))
        return page(f"Thought of the day: {thought}.", f"{request.path}?n={min(int(request.args['n']) + 1, 30)}")

    portal["/"] = page("Welcome", "/week?n=1", "/circular?n=1", "/index")
    portal["/index"] = page("All circulars", *(f"/circular?n={n}" for n in range(1, 31)))
    portal["/week"] = portal["/circular"] = numbered
    for _ in "first", "refresh":
        (case,) = portal.crawl().cases
        assert case.url.endswith("/week?n=*") and "exclude" in case.message
        assert [sum(path.startswith(name) for path in set(portal.paths)) for name in ("/week", "/circular")] == [16, 30]


def test_an_endless_calendar_is_left_out_with_a_case_and_a_chain_of_circulars_is_delivered(portal, monkeypatch):
    monkeypatch.setattr(traps, "_LONGEST_CHAIN", 8)
    monkeypatch.setattr("portal_extract.publish.calendars._FEWEST_PAGES", 4)
    letters = random.Random(1)

    def numbered(request):
        number, thought = int(request.args["n"]), "".join(letters.choices("abcdefgh", k=12))
        title = f"Events of {number} May 2026" if request.path == "/week" else f"Circular {number}"
        text = "Staff must come in." if number == 3 else f"The word of the day is {thought}."
        return page(f"<h1>{title}</h1><p>{text}</p>", f"{request.path}?n={number + 1}")

    portal["/"] = page("Welcome", "/week?n=1", "/circular?n=1")
    portal["/week"] = portal["/circular"] = numbered
    assert any("7 short pages with one title" in case.message for case in portal.crawl().cases)
    assert [path for path in portal.documents() if "week" in path] == ["/week?n=1", "/week?n=3"]
    assert sum("circular" in path for path in portal.documents()) == 9
    portal.crawl(rule=[{"match": "/week*", "index": True}])
    assert sum("week" in path for path in portal.documents()) == 9


def test_a_series_that_ends_is_no_calendar_and_none_is_left_out_without_a_case(portal, monkeypatch):
    monkeypatch.setattr(traps, "_LONGEST_CHAIN", 8)
    monkeypatch.setattr("portal_extract.publish.calendars._FEWEST_PAGES", 4)

    def numbered(request):
        number = int(request.args["n"])
        following = [] if (request.path, number) == ("/order", 7) else [f"{request.path}?n={number + 1}"]
        return page(f"<h1>{request.path[1:]}</h1><p>The keeper of gate {'x' * number} is named.</p>", *following)

    portal["/"] = page("Welcome", "/week?n=1", "/order?n=1")
    portal["/week"] = portal["/order"] = numbered
    portal.crawl(rule=[{"match": "/week*", "index": True}])
    assert sum("order" in path for path in portal.documents()) == 7
    with Store(portal.store) as store:
        store.replay(parse_config(portal.config()), apply=True)
        assert sum("left out as a calendar" in case.message for case in store.cases()) == 1


def test_a_calendar_that_branches_has_a_budget_too():
    guard, queue, fetched = traps.TrapGuard(), ["https://portal.test/calendar?day=1"], 0
    days, letters = count(2), random.Random(1)
    for url in queue:
        if not (guard.over_budget(url) or guard.refusal(url)):
            links = [f"https://portal.test/calendar?day={next(days)}" for _ in range(2)]
            guard.hear(url, str(letters.random()), links)
            queue += links
            fetched += 1
            assert fetched <= 2001
    assert fetched > 1000


def test_a_near_copy_at_an_address_plus_a_number_is_no_second_regulation(portal):
    text = (
        "<p>Staff may work from home on {} days of each week, once the head of their unit has agreed in writing. "
        "The institute lends a laptop, and takes it back when the agreement ends.</p>"
    )
    portal["/"] = page("Welcome", "/wiki/Home", "/wiki/Home/1", "/wiki/Home/2", "/wiki/Home/2025", "/c", "/c/1")
    portal["/wiki/Home"] = page("<h1>Home working</h1>" + text.format("three"))
    portal["/wiki/Home/1"] = page("<h2>Home working » History » Version 1</h2>" + text.format("one"))
    portal["/wiki/Home/2"] = page("<h1>Home working</h1>" + text.format("two"))
    portal["/wiki/Home/2025"] = page("<h1>Home working</h1>" + text.format("four"))
    portal["/c"], portal["/c/1"] = (page(f"<h1>Circular {n}</h1>" + text.format(n)) for n in (2, 1))
    (case,) = portal.crawl().cases
    assert portal.documents().keys() == {"/", "/wiki/Home", "/wiki/Home/2025", "/c", "/c/1"}
    assert "/wiki/Home/2 is left out" in case.message
    portal.crawl(rule=[{"match": "/wiki/Home/2", "index": True}])
    assert "/wiki/Home/2" in portal.documents()


def test_an_outside_link_is_logged_once_and_counted_in_every_run(portal):
    portal["/"] = page("Welcome", "https://elsewhere.test/a")
    assert portal.crawl().skipped["other_origin"] == 1
    assert "https://elsewhere.test/a" in portal.log()
    portal["/"] = page("Welcome", "https://elsewhere.test/a", "https://elsewhere.test/b")
    assert portal.crawl().skipped["other_origin"] == 2
    assert [url for url in portal.log() if "elsewhere" in url] == ["https://elsewhere.test/b"]
