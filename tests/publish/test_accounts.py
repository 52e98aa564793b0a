"""What one account's odd answer says of who may read a document."""

import pytest

from tests.publish.test_audiences import account, audiences, exported, readers, rule, site  # noqa: F401
from tests.publish.test_inheritance import LEAVE, PRIVATE
from tests.publish.test_restrictions import FIRST, HR, LINK, PAY, WELCOME
from tests.support.files import pdf
from tests.support.portal import page, redirect

pytestmark = pytest.mark.usefixtures("site")
PROMPT = page('<form method="post"><label>Password</label><input type="password" name="p"><button>OK</button></form>')
NO_MAIN = "<!doctype html><div>Ceci est pour les membres.</div>"
CUT = "<html><body><main><h1>On pay</h1><p>The rule on pay holds for each week of the ye"


def serve(portal, **answers):
    portal.views = {"/": {"*": page("Home", "/pay")}, "/pay": answers}
    return portal.crawl(**audiences("HR", "BOARD"))


@pytest.mark.parametrize("was_open", [False, True])
@pytest.mark.parametrize(
    "refusal", [PROMPT, NO_MAIN, page("Ceci est pour les membres.")], ids=["prompt", "bare", "notice"]
)
def test_a_refusal_under_http_200_closes_what_another_account_reads(portal, refusal, was_open):
    if was_open:
        serve(portal, staff=rule("pay"), HR=rule("pay"))
    serve(portal, staff=refusal, HR=rule("pay"))
    assert (readers(portal)["/pay"], "each week" in exported(portal, "HR")["/pay"]) == ("HR", True)


def test_an_answer_that_is_cut_short_closes_nothing(portal):
    whole = page(LEAVE)
    serve(portal, staff=whole, HR=whole)
    serve(portal, staff=whole.partition(" a month")[0], HR=whole)
    assert "a month ahead" in exported(portal, "internal")["/pay"]


def test_nor_do_refusals_while_the_start_page_shows_a_notice(portal):
    paths = ["/leave", "/loans", "/keys", "/meals", "/gifts", "/travel"]
    portal.views = {"/": {"*": page("Welcome to the rules.", *paths)}} | {path: {"*": rule(path)} for path in paths}
    portal.crawl(**audiences("HR"))
    portal.views["/"]["staff"] = page("This service is temporarily unavailable. Please try again later.")
    for path in paths:
        portal.views[path]["staff"] = 403
    portal.crawl(**audiences("HR"))
    assert set(exported(portal, "internal")) == {"/", *paths}


@pytest.mark.parametrize("answer", [CUT, page("<h1>On pay</h1><p>It is repealed.</p>"), NO_MAIN, 500])
def test_an_old_text_goes_to_no_audience_that_did_not_have_it(portal, answer):
    serve(portal, staff=403, HR=rule("pay"), BOARD=403)
    serve(portal, staff=403, HR=403, BOARD=answer)
    assert "each week" not in str([exported(portal, label) for label in ("internal", "HR", "BOARD")])


def test_a_page_counts_behind_a_hidden_link_and_a_file_for_those_who_see_its_link(portal):
    links = '<p>Read the rules.</p><p{}><a href="/grid.pdf">Grid</a> <a href="/leave">Leave</a></p>'
    portal.views = {"/": {"staff": page(links.format(" hidden")), "HR": page(links.format(""))}}
    portal.views |= {"/grid.pdf": {"*": pdf("Grid")}, "/leave": {"*": rule("leave")}}
    portal.crawl(**audiences("HR"))
    assert readers(portal) == {"/": "internal", "/leave": "internal", "/grid.pdf": "HR"}


def test_a_document_that_one_account_is_redirected_to_is_linked(portal):
    portal.views = {"/": {"*": page("Home", "/desk")}, "/desk": {"staff": rule("desks"), "HR": redirect("/pay", 302)}}
    portal.views["/pay"] = {"HR": rule("pay")}
    assert not portal.crawl(**audiences("HR")).cases
    assert readers(portal) == {"/": "internal", "/desk": "internal", "/pay": "HR"}


def test_nothing_opens_when_the_audiences_leave_the_config(portal):
    serve(portal, staff=403, HR=rule("pay"))
    portal.crawl(auth=account("staff"))
    assert set(exported(portal, "internal")) == {"/"}
    portal.views["/pay"] = {"*": rule("pay")}
    portal.crawl(auth=account("staff"))  # it is no longer known to be an ordinary account
    assert readers(portal)["/pay"] == "HR"


@pytest.mark.parametrize(
    ("rules", "label"), [([], "internal"), ([{"match": "/p*", "access_level": "restricted"}], "restricted")]
)
def test_the_ordinary_account_overrules_a_private_mark_and_no_rule(portal, rules, label):
    portal.views = {"/": {"*": page("Home", "/pay")}, "/pay": {"*": PRIVATE}, "/grid.pdf": {"*": pdf("Grid")}}
    portal.crawl(**audiences("HR"), rule=rules)
    assert readers(portal)["/pay"] == label


@pytest.mark.parametrize(("label", "expected"), [("HR", "HR"), ("UNION", None)])
def test_a_pattern_may_name_a_label_of_the_readers_and_any_other_is_a_conflict(portal, label, expected):
    portal.views = {"/": {"*": page("Home", "/pay")}, "/pay": {"staff": 403, "*": rule("pay")}}
    report = portal.crawl(**audiences("HR", "BOARD"), rule=[{"match": "/p*", "access_level": label}])
    assert [case.reason for case in report.cases] == ([] if expected else ["label_conflict"])
    assert readers(portal).get("/pay") == expected


def test_a_long_text_is_no_notice_although_an_audience_gets_another_and_longer_one(portal):
    staff, managers = (page(" ".join(f"{stem}{'o' * n}" for n in range(size))) for stem, size in (("a", 61), ("b", 70)))
    serve(portal, staff=staff, HR=managers)
    assert readers(portal)["/pay"] == "internal"


@pytest.mark.parametrize(("answer", "expected"), [(403, "BOARD"), (404, "HR BOARD")])
def test_of_a_text_that_nobody_gets_tonight_only_those_who_are_turned_away_lose_the_old_one(portal, answer, expected):
    serve(portal, staff=403, HR=rule("pay"), BOARD=rule("pay"))
    serve(portal, staff=403, HR=answer, BOARD=NO_MAIN)
    assert readers(portal)["/pay"] == expected


def test_a_restricted_file_that_loses_its_link_keeps_its_audience_although_anyone_can_fetch_it(portal):
    portal.views = {"/": {"staff": page("Home"), "HR": page("Home", "/grid.pdf")}, "/grid.pdf": {"*": pdf("Grid")}}
    portal.crawl(**audiences("HR"))
    portal.views["/"]["HR"] = page("Home")
    portal.crawl(**audiences("HR"))
    assert (readers(portal)["/grid.pdf"], portal.documents()["/grid.pdf"].stale) == ("HR", False)


def test_a_page_that_shrinks_for_every_account_is_held(portal):
    articles = [f"<p>Staff of grade {n} get {20 + n} days of paid leave in a year.</p>" for n in range(9)]
    serve(portal, **{"*": page("".join(articles))})
    serve(portal, **{"*": page("".join(articles[:2]))})
    assert (readers(portal)["/pay"], portal.documents()["/pay"].stale_reason) == ("internal", "content_lost")


def test_open_documents_that_all_turn_everyone_away_are_closed_while_their_removal_is_held(portal):
    paths = ["/leave", "/loans", "/keys", "/meals", "/gifts", "/travel"]
    portal.views = {"/": {"*": page("Home", *paths)}} | {path: {"*": rule(path)} for path in paths}
    portal.crawl(**audiences("HR"))
    portal.views |= {path: {"*": 403} for path in paths}
    assert portal.crawl(**audiences("HR")).counts.held_removals == len(paths)
    assert readers(portal) == {"/": "internal"} | dict.fromkeys(paths, "restricted")


def test_a_new_page_that_only_an_audience_gets_and_nobody_can_read_is_a_case(portal):
    report = serve(portal, staff=403, HR=NO_MAIN)
    assert ([case.reason for case in report.cases], set(report.restricted.values())) == (["no_main"], {"HR"})


def test_a_teaser_that_the_ordinary_account_is_shown_stays(portal):
    portal.views = {"/": {"*": page(f"{WELCOME}{LINK}<p>{FIRST}</p>")}, "/hr/pay": {"staff": 403, "HR": page(PAY)}}
    portal.crawl(**audiences("HR"), rule=HR)
    assert (readers(portal)["/hr/pay"], FIRST in exported(portal, "internal")["/"]) == ("HR", True)
