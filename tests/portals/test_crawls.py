"""The guards in whole crawls of a real HTTP server."""

from calendar import month_name
from urllib.parse import quote

import pytest

from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect


def reasons(portal):
    return {path: (entry["reason"], entry["message"]) for path, entry in portal.log().items() if entry["reason"]}


def test_endless_series_are_cut_within_100_pages_and_stay_cut(portal):
    def calendar(request):
        year, month = map(int, request.args["month"].split("-"))
        around = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
        return page(f"{month_name[month]} {year}: no events", *(f"?month={y}-{m + 1:02}" for y, m in around))

    portal["/"] = page("Welcome", "/events?month=2027-01", "/archive/", "/leave")
    portal["/events"] = calendar
    portal["/leave"] = page("Thirty days.")
    portal["*"] = lambda request: page("Archive", "more/") if request.path.startswith("/archive/") else 404
    assert portal.crawl().outcome == "complete"
    for series in ("/events", "/archive"):
        assert 10 < sum(path.startswith(series) for path in portal.paths) <= 100
        assert any(path.startswith(series) and why[0] == "trap" for path, why in reasons(portal).items())
    documents = portal.documents()
    assert documents["/leave"].text == "Thirty days."
    portal.crawl()
    assert portal.documents().keys() == documents.keys()


def test_hundreds_of_look_alike_circulars_behind_a_long_list_are_all_fetched(portal):
    def listing(request):
        number = int(request.args["page"])
        items = [f"/view?id={item}" for item in range(2 * number - 1, 2 * number + 1)]
        return page(f"Circulars, page {number}", *items, f"/list?page={min(number + 1, 110)}")

    portal["/"] = redirect("/list?page=1")
    portal["/list"] = listing
    portal["/view"] = lambda request: page(f"Circular {request.args['id']}: the rate is {request.args['id']} euros.")
    portal.crawl()
    expected = {f"/view?id={n}" for n in range(1, 221)} | {f"/list?page={n}" for n in range(1, 111)}
    assert portal.documents().keys() == expected


@pytest.mark.parametrize(
    "answer",
    [
        page("<h1>الصفحة غير موجودة</h1>"),
        lambda request: page(f"Nothing lives at {request.path}. Try the menu above."),
        page("You have wandered off the map. Try the menu above."),
        redirect("/oops", 302),
    ],
    ids=["a notice", "its own words", "no word of absence", "a redirect to a notice"],
)
@pytest.mark.parametrize("home", ["/", "/staff/rules"])
def test_a_soft_404_is_no_document(portal, answer, home):
    portal["/"] = redirect(home)
    portal[home] = page("Welcome to the portal.", "/leave", "/withdrawn")
    portal["/leave"] = page("A badge that is not found is replaced.")
    portal["/oops"] = page("<h1>Page introuvable</h1>")
    portal["*"] = answer
    portal.crawl()
    assert portal.documents().keys() == {home, "/leave"}
    assert "soft_404" in [reason for reason, _ in reasons(portal).values()]


@pytest.mark.parametrize("status", [200, 203])
def test_a_login_page_is_no_document_also_behind_a_proxy(portal, status):
    form = '<h1>Sign in</h1><p>Use your staff account.</p><form><input name="user"><input type="password"></form>'
    portal["/"], portal["/leave"] = page("Welcome.", "/leave"), Answer(page(form), status)
    portal.crawl()
    assert (portal.documents().keys(), reasons(portal)["/leave"][0]) == ({"/"}, "login_required")


def test_action_links_in_four_languages_are_logged_and_never_asked_for(portal):
    actions = {
        "/user/logout": "a logout link",
        "/fr/déconnexion": "a logout link",
        "/ar/تسجيل-الخروج": "a logout link",
        "/fa/خروج-از-سیستم": "a logout link",
        "/leave?action=edit": "an edit link",
        "/conges/supprimer": "a delete link",
        "/اللائحة/طباعة": "a print link",
        "/جستجو?q=مرخصی": "a search link",
        "/leave?oldid=7": "an old revision link",
    }
    titles = ["/تأشيرة-خروج", "/history-of-the-policy", "/droit-a-la-deconnexion", "/آیین-نامه-چاپ", "/rules/print"]
    portal["/"] = page("Welcome", *actions, *titles, "/moved")
    portal["/moved"] = redirect("/signout")
    for title in titles:
        portal[title] = page(f"The rule on {title}")
    portal.crawl(allow=["/rules/print"])
    actions["/signout"] = "a logout link"
    assert portal.documents().keys() == {"/", *titles}
    assert set(portal.paths).isdisjoint(actions)
    assert {path: why for path, (reason, why) in reasons(portal).items() if reason == "action_link"} == actions


def test_tracking_and_session_ids_make_no_second_document(portal):
    spellings = ["?id=3&utm_source=mail", "?fbclid=x&id=3", ";jsessionid=A1B2?id=3", "?id=3&PHPSESSID=9f86"]
    portal["/"] = page("Welcome", *(f"/view{spelling}" for spelling in spellings))
    portal["/view"] = page("Thirty days.")
    portal.crawl()
    assert [path for path in portal.paths if "view" in path] == ["/view?id=3"]


def test_frames_and_embedded_files_are_followed_but_a_hidden_link_indexes_nothing(portal):
    name = quote("تعميم.pdf")
    portal["/"] = page(
        f'<p>Rules</p><iframe src="/leave"></iframe><embed src="/{name}"><a hidden href="/old.pdf">Old</a>'
    )
    portal["/leave"] = page("Thirty days.", head='<meta name="robots" content="noindex">')
    portal["/تعميم.pdf"], portal["/old.pdf"] = pdf("By Tuesday."), pdf("By Friday.")
    portal.crawl()
    assert portal.documents().keys() == {"/", "/leave", "/تعميم.pdf"}


def test_a_platforms_tools_stay_refused_when_the_page_that_declares_it_has_not_changed(portal):
    portal["/"] = page("Welcome", "/start?do=profile", head='<meta name="generator" content="DokuWiki">')
    for status in (200, 304):
        portal.crawl()
        assert ("/", status) in portal.answered
        assert reasons(portal)["/start?do=profile"] == ("action_link", "a tool link")
