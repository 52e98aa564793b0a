"""What one account's odd answer says of who may read a document."""

import pytest

from portal_extract import Store
from portal_extract.config import parse_config
from portal_extract.config.rules import PRIVATE_LABEL
from portal_extract.publish.audiences import Audiences
from portal_extract.publish.publisher import settle
from portal_extract.publish.run import OpenRun
from portal_extract.store.database import Database
from portal_extract.store.writer import Writer
from tests.publish.test_audiences import account, audiences, exported, readers, rule, site  # noqa: F401
from tests.publish.test_inheritance import LEAVE, PRIVATE, sitemap
from tests.publish.test_restrictions import FIRST, HR, LINK, PAY, WELCOME
from tests.support.files import pdf
from tests.support.portal import Answer, css, page, redirect

pytestmark = pytest.mark.usefixtures("site")
PROMPT = page('<form method="post"><label>Password</label><input type="password" name="p"><button>OK</button></form>')
FORM = page("<h1>Preferences</h1><p>This page lets you change your settings.</p><input><input>")
NOTICE = page("This service is temporarily unavailable. Please try again later.")
NO_MAIN = "<!doctype html><div>Ceci est pour les membres.</div>"
CUT = "<html><body><main><h1>On pay</h1><p>The rule on pay holds for each week of the ye"
LISTING = page("<ul>" + "".join(f'<li><a href="/{name}">On {name}</a></li>' for name in "abcdef") + "</ul>")


def serve(portal, **answers):
    portal.views = {"/": {"*": page("Home", "/pay")}, "/pay": answers}
    return portal.crawl(**audiences("HR", "BOARD"))


@pytest.mark.parametrize("was_open", [False, True])
@pytest.mark.parametrize(
    "refusal", [FORM, PROMPT, NO_MAIN, page("Ceci est pour les membres.")], ids=["form", "prompt", "bare", "notice"]
)
def test_a_refusal_under_http_200_closes_what_another_account_reads(portal, refusal, was_open):
    if was_open:
        serve(portal, staff=rule("pay"), HR=rule("pay"))
    serve(portal, staff=refusal, HR=rule("pay"))
    assert (readers(portal)["/pay"], "each week" in exported(portal, "HR")["/pay"]) == ("HR", True)


@pytest.mark.parametrize("place", [" a month", "ty days"])
def test_an_answer_that_is_cut_short_closes_nothing(portal, place):
    whole = page(LEAVE)
    serve(portal, staff=whole, HR=whole)
    report = serve(portal, staff=whole.partition(place)[0], HR=whole)
    assert "a month ahead" in exported(portal, "internal")["/pay"]
    assert [case.reason for case in report.cases] == ["cut_short"]


@pytest.mark.parametrize("rest", ["<p>Members only", "", "<p>Staff get thirty…</p></main>"])
def test_a_script_that_stops_with_a_refusal_or_with_no_word_and_a_whole_teaser_do_close(portal, rest):
    whole = page(LEAVE)
    serve(portal, staff=whole, HR=whole)
    serve(portal, staff=whole.partition("<p>")[0] + rest, HR=whole)
    assert readers(portal)["/pay"] == "HR"


@pytest.mark.parametrize(
    ("notice_for", "refused", "label"), [("staff", 6, "internal"), ("staff", 1, "HR"), ("*", 1, "HR")]
)
def test_a_notice_on_the_start_page_explains_many_refusals_and_not_one(portal, notice_for, refused, label):
    paths, closed = ["/leave", "/loans", "/keys", "/meals", "/gifts", "/travel"], [f"/hr/{n}" for n in range(5)]
    portal.views = {"/": {"*": page("Welcome to the rules.", *paths, *closed)}}
    portal.views |= {path: {"*": rule(path)} for path in paths} | {path: {"HR": rule(path)} for path in closed}
    portal.crawl(**audiences("HR"))
    expected = readers(portal) | dict.fromkeys(paths[:refused], label)
    portal.views["/"][notice_for] = NOTICE
    for path in paths[:refused]:
        portal.views[path]["staff"] = 403
    portal.crawl(**audiences("HR"))
    assert readers(portal) == expected


@pytest.mark.parametrize("answer", [CUT, page("<h1>On pay</h1><p>It is repealed.</p>"), NO_MAIN, 500, LISTING])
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


@pytest.mark.parametrize(("label", "expected"), [("HR", "HR"), ("BOARD", "BOARD"), ("UNION", None)])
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


@pytest.mark.parametrize("is_file", [False, True])
def test_a_document_that_shrinks_for_every_account_is_held(portal, is_file):
    articles = [f"Staff of grade {n} get {20 + n} days of paid leave in a year." for n in range(9)]
    for lines in (articles, articles[:2]):
        file = Answer("\n\n".join(lines), content_type="text/plain")
        serve(portal, **{"*": file if is_file else page("".join(f"<p>{line}</p>" for line in lines))})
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


@pytest.mark.parametrize(("first", "second", "expected"), [(403, None, "HR"), (None, 403, "HR BOARD")])
def test_a_page_that_loses_its_link_gains_no_reader_and_keeps_those_who_still_get_it(portal, first, second, expected):
    serve(portal, HR=rule("pay"), **{"*": first or rule("pay")})
    portal.views = {"/": {"*": page("Home")}, "/pay": {"staff": second or rule("pay"), "*": rule("pay")}}
    portal.crawl(**audiences("HR", "BOARD"))
    assert readers(portal)["/pay"] == expected


def test_a_hidden_link_opens_no_file_when_the_ordinary_account_misses_a_start_page(portal):
    link = '<p>Read the rules.</p><p{}><a href="/grid.pdf">Grid</a></p>'.format
    portal.views = {"/": {"staff": page(link(" hidden")), "HR": page(link(""))}, "/grid.pdf": {"*": pdf("Grid")}}
    portal.views["/more"] = {"staff": 500, "HR": rule("desks")}
    portal.crawl(**audiences("HR"), start_urls=[f"{portal.origin}/", f"{portal.origin}/more"])
    assert readers(portal)["/grid.pdf"] == "HR"


def test_an_audience_that_gets_a_list_of_links_in_its_place_does_not_get_the_text(portal):
    for _ in range(2):
        serve(portal, staff=403, HR=rule("pay"), BOARD=LISTING)
    assert readers(portal)["/pay"] == "HR"


@pytest.mark.parametrize(("first", "second"), [("", "<p>Bonuses are paid in March.</p>"), ("<p>Ask first.</p>", "")])
def test_an_audience_that_is_not_heard_holds_up_no_text_whose_lines_it_has_all_had(portal, first, second):
    serve(portal, staff=403, HR=page(LEAVE + first), BOARD=page(LEAVE + first + second))
    portal.locked = {"BOARD"}
    serve(portal, staff=403, HR=page(LEAVE + second))
    document = portal.documents()["/pay"]
    assert (document.audiences, document.stale) == (["HR", "BOARD"], False)
    assert ("Bonuses" in document.text, "Ask first" in document.text) == (bool(second), False)


def test_a_list_of_links_in_its_place_gives_the_ordinary_account_no_restricted_text(portal):
    serve(portal, staff=403, HR=rule("pay"))
    serve(portal, staff=LISTING, HR=rule("pay"))
    assert "each week" not in str(exported(portal, "internal"))


@pytest.mark.parametrize(("more", "expected"), [(rule("desks"), "HR BOARD"), (500, "HR")], ids=["complete", "partial"])
def test_an_audience_gains_a_restricted_document_only_in_a_complete_crawl(portal, more, expected):
    config = audiences("HR", "BOARD") | {"start_urls": [f"{portal.origin}/", f"{portal.origin}/more"]}
    portal.views = {"/": {"*": page("Home", "/pay")}, "/more": {"*": rule("desks")}, "/pay": {"HR": rule("pay")}}
    portal.crawl(**config)
    portal.views["/pay"]["BOARD"], portal.views["/more"]["BOARD"] = rule("pay"), more
    portal.crawl(**config)
    assert readers(portal)["/pay"] == expected


@pytest.mark.parametrize(("target", "label"), [("/", "HR"), ("/maintenance", "internal"), ("/down", "internal")])
def test_a_redirect_during_maintenance_takes_no_document_from_an_audience(portal, target, label):
    portal.views = {"/": {"*": page("Welcome to the rules.", "/leave", "/keys")}, "/leave": {"*": rule("leave")}}
    portal.views |= {"/keys": {"*": rule("keys")}, "/down": {"*": 503}}
    portal.views["/maintenance"] = {"*": page("The site is down for maintenance.")}
    portal.crawl(**audiences("HR"))
    portal.views["/"]["staff"], portal.views["/leave"]["staff"] = NOTICE, redirect(target, 302)
    portal.crawl(**audiences("HR"))
    assert (readers(portal)["/leave"], "each week" in exported(portal, label)["/leave"]) == (label, True)


def two_starts(portal):
    return audiences("HR") | {"start_urls": [f"{portal.origin}/", f"{portal.origin}/more"]}


@pytest.mark.parametrize(
    ("home", "more", "refused", "label"),
    [(NOTICE, 404, 1, "internal"), (CUT, CUT, 6, "HR")],
    ids=["a notice in a partial crawl", "a cut start page"],
)
def test_when_a_fault_of_the_start_page_explains_refusals(portal, home, more, refused, label):
    paths = ["/leave", "/loans", "/keys", "/meals", "/gifts", "/travel"]
    portal.views = {"/": {"*": page("Welcome to the rules.", *paths)}, "/more": {"*": rule("desks")}}
    portal.views |= {path: {"*": rule(path)} for path in paths}
    portal.crawl(**two_starts(portal))
    portal.views["/"]["staff"], portal.views["/more"]["staff"] = home, more
    for path in paths[:refused]:
        portal.views[path]["staff"] = 403
    portal.crawl(**two_starts(portal))
    assert readers(portal)["/leave"] == label


def test_an_account_whose_start_page_shows_a_notice_gains_no_restricted_document(portal):
    portal.views = {"/": {"*": page("Welcome to the rules.", "/pay")}, "/pay": {"HR": rule("pay")}}
    portal.crawl(**audiences("HR"))
    portal.views["/"]["staff"] = NOTICE.replace("<nav>", '<nav><a href="/pay">link</a>')
    portal.views["/pay"]["staff"] = rule("pay")
    portal.crawl(**audiences("HR"))
    assert readers(portal)["/pay"] == "HR"


def test_a_partial_crawl_gives_an_audience_what_is_new_and_what_was_open(portal):
    portal.views = {"/": {"*": page("Home", "/pay", "/new")}, "/more": {"*": rule("desks")}, "/pay": {"*": rule("pay")}}
    portal.crawl(**two_starts(portal))
    portal.views |= {"/pay": {"staff": 403, "HR": rule("pay")}, "/new": {"HR": rule("bonus")}}
    portal.views["/more"]["HR"] = 500
    portal.crawl(**two_starts(portal))
    assert set(exported(portal, "HR")) == {"/pay", "/new"}


def test_a_label_whose_rule_is_deleted_leaves_only_with_a_fresh_text_of_the_ordinary_account(portal):
    answers = {"/fresh": rule("/fresh"), "/failed": 500, "/held": NOTICE}
    portal.views = {"/": {"*": page("Home", *answers)}} | {path: {"*": rule(path)} for path in answers}
    portal.crawl(**audiences("HR"), rule=[{"match": path, "access_level": "LEGAL"} for path in answers])
    with Store(portal.store) as store:
        store.replay(parse_config(portal.config(**audiences("HR"))), apply=True)
    assert set(exported(portal, "LEGAL")) == set(answers)
    portal.views |= {path: {"*": answer} for path, answer in answers.items()}
    portal.crawl(**audiences("HR"))
    assert set(exported(portal, "LEGAL")) == {"/failed", "/held"}


def test_an_open_text_that_stays_as_stale_goes_to_the_audience_that_still_reaches_it(portal):
    serve(portal, **{"*": rule("pay")})
    serve(portal, HR=LISTING, **{"*": 403})
    assert (readers(portal)["/pay"], portal.documents()["/pay"].stale) == ("HR", True)


def test_the_labels_of_one_privileged_account_stand_until_the_portal_says_otherwise(portal):
    later = {
        "/open": {"*": 500},
        "/hr/down": {"*": 500},
        "/hr/half": {"staff": 500, "HR": rule("half")},
    }
    portal.views = {path: {"*": rule(path.rpartition("/")[2])} for path in later}
    portal.views |= {"/": {"*": page("Home", *later, "/hr/grid.pdf", "/lone.pdf")}}
    portal.views |= {"/hr/grid.pdf": {"*": pdf("Grid")}, "/lone.pdf": {"*": pdf("Staff are shown no link to it")}}
    portal.crawl(auth=account("HR"), rule=HR)
    portal.views |= later | {"/": {"*": page("Home", "/hr/down", "/hr/half")}}
    portal.crawl(**audiences("HR"))
    assert set(exported(portal, "internal")) == {"/", "/open"}
    assert set(exported(portal, "HR")) == {"/hr/down", "/hr/half", "/hr/grid.pdf"}
    assert not portal.documents()["/hr/half"].stale


def test_restrictions_are_inferred_again_once_a_privileged_account_takes_over(portal):
    portal.views = {"/": {"*": page("Home", "/hr/pay")}}
    portal.crawl(auth=account("staff") | {"ordinary_account": True})
    portal.views |= {"/hr/pay": {"HR": page(PAY, "/grid.pdf")}, "/grid.pdf": {"HR": pdf("Grid")}}
    portal.crawl(auth=account("HR"), rule=HR)
    assert readers(portal) == {"/": "internal", "/hr/pay": "HR", "/grid.pdf": "HR"}


def test_an_audience_is_asked_for_a_sitemap_that_is_empty_for_staff(portal):
    portal.views = {"/": {"*": page("Home")}, "/pay": {"HR": rule("pay")}}
    portal.views["/sitemap.xml"] = {"staff": sitemap(portal), "HR": sitemap(portal, "/pay")}
    portal.crawl(**audiences("HR"))
    assert readers(portal) == {"/": "internal", "/pay": "HR"}


def test_a_cut_answer_to_one_audience_is_no_other_copy(portal):
    serve(portal, staff=403, **{"*": rule("pay")})
    assert not serve(portal, staff=403, HR=CUT, BOARD=rule("pay")).cases
    assert (readers(portal)["/pay"], portal.documents()["/pay"].stale) == ("HR BOARD", False)


def test_a_part_is_no_sound_copy_unless_another_account_gets_the_whole(portal):
    whole = page(LEAVE + "<p>The directors share a fund of nineteen months of pay.</p>" * 3)
    serve(portal, staff=403, **{"*": whole})
    serve(portal, staff=403, HR=page(LEAVE), BOARD=500)
    assert portal.documents()["/pay"].stale


def test_a_login_form_that_visitors_come_to_get_closes_what_an_audience_reads(portal):
    portal.pages = {"/": page("Home", "/pay"), "/pay": rule("pay")}
    portal.crawl(audience=audiences("HR")["audience"])
    portal["/pay"] = lambda request: rule("pay") if request.authorization else PROMPT
    portal.crawl(audience=audiences("HR")["audience"])
    assert readers(portal) == {"/": "internal", "/pay": "HR"}


def test_a_partial_crawl_of_the_ordinary_account_closes_nothing_that_it_does_not_find(portal):
    portal.views = {"/": {"*": page("Home", "/leave")}, "/more": {"*": rule("desks")}, "/leave": {"*": rule("leave")}}
    portal.crawl(auth=account("staff"))
    portal.views |= {"/more": {"*": 500}, "/leave": {"*": 404}}
    portal.crawl(**two_starts(portal))
    assert readers(portal)["/leave"] == "internal"


def test_a_restricted_file_that_comes_back_without_its_link_is_not_opened(portal):
    portal.views = {"/": {"*": page("Home", "/hr/pay")}, "/hr/pay": {"*": page(PAY, "/grid.pdf")}}
    for answer in (pdf("Grid"), 404):
        portal.views["/grid.pdf"] = {"*": answer}
        portal.crawl(auth=account("HR"), rule=HR)
    portal.views |= {"/hr/pay": {"HR": page(PAY), "*": 403}, "/grid.pdf": {"*": pdf("Grid")}}
    portal.crawl(**audiences("HR"), rule=HR)
    assert set(exported(portal, "internal")) == {"/"}


def test_an_unlinked_page_is_asked_for_by_its_readers_alone_and_passes_them_on(portal):
    serve(portal, staff=403, **{"*": rule("pay")})
    portal.views = {"/": {"*": page("Home")}, "/pay": {"staff": 403, "*": rule("pay") + '<a href="/new">New</a>'}}
    portal.views["/new"] = {"staff": 403, "*": rule("bonus")}
    portal.crawl(**audiences("HR", "BOARD"))
    assert readers(portal)["/new"] == "HR BOARD"
    portal.views["/pay"]["HR"] = 404
    portal.views["/more"] = {"*": 500}  # so that the crawl counts no link as lost
    portal.crawl(**audiences("HR", "BOARD"), start_urls=[f"{portal.origin}/", f"{portal.origin}/more"])
    assert readers(portal)["/pay"] == "BOARD"
    assert {each.authorization.username for each in portal.requests if each.path == "/pay"} == {"HR", "BOARD"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"HR": 500}, {"HR": 500, "BOARD": rule("pay")}, ("BOARD", None)),
        ({"HR": rule("pay"), "BOARD": rule("pay")}, {"BOARD": 500}, ("BOARD", "http_error")),
        ({"HR": rule("pay"), "BOARD": rule("pay")}, {"HR": rule("fee"), "BOARD": 500}, ("HR BOARD", "http_error")),
        (
            {"*": rule("pay")},
            {"staff": 500, "HR": page(LEAVE + WELCOME), "BOARD": page(PAY)},
            ("internal", "http_error"),
        ),
        ({"*": rule("pay")}, {"staff": redirect("/cut", 302), "HR": rule("pay")}, ("HR", None)),
    ],
    ids=["never read", "the other is refused", "the other's is amended", "others get more", "sent away"],
)
def test_an_account_that_gets_no_text_tonight(portal, first, second, expected):
    serve(portal, **{"*": 403} | first)
    portal.views |= {"/pay": {"*": 403} | second, "/cut": {"*": CUT}}
    portal.crawl(**audiences("HR", "BOARD"))
    assert (readers(portal)["/pay"], portal.documents()["/pay"].stale_reason) == expected


def test_an_answer_of_an_earlier_night_vouches_for_no_part(portal):
    serve(portal, staff=403, **{"*": page(LEAVE + "<p>The directors share a fund of nineteen months of pay.</p>" * 3)})
    portal.locked = {"BOARD"}
    serve(portal, staff=403, HR=page(LEAVE))
    assert "nineteen" in exported(portal, "BOARD")["/pay"]


def test_a_text_that_reports_a_failure_is_no_sound_part(portal):
    serve(portal, **{"*": page(PAY)})
    serve(portal, staff=page(f"{PAY}<p>The content could not be loaded.</p>"), HR=page(PAY))
    assert "loaded" not in portal.documents()["/pay"].text


def test_a_file_names_the_listing_that_both_of_its_audiences_read(portal):
    head = '<link rel="stylesheet" href="/s.css">'
    portal.views = {"/": {"*": page("Home", "/list", head=head)}, "/s.css": {"*": css("p { margin: 0 }")}}
    portal.views |= {"/list": {"staff": 403, "*": LISTING}, "/a": {"*": pdf("Grid")}}
    for _ in range(2):
        portal.crawl(**audiences("HR", "BOARD"))
    assert portal.documents()["/a"].linked_from == [f"{portal.origin}/list"]
    assert [status for path, status in portal.answered if path == "/s.css"] == [304] * 3


def test_a_run_that_stops_before_any_account_has_ended_opens_nothing(portal):
    portal.views = {"/": {"*": page("Home", "/pay", "/law")}, "/pay": {"HR": rule("pay")}, "/law": {"*": rule("law")}}
    portal.crawl(**audiences("HR"), rule=[{"match": "/law", "access_level": "LEGAL"}])
    with Writer(portal.store) as store:
        run = OpenRun(store, parse_config(portal.config(**audiences("HR"))), "crawl")
        Audiences(run).choose()
        settle(run, "partial")
    assert readers(portal) == {"/": "internal", "/pay": "HR", "/law": "LEGAL"}


def test_a_pattern_that_says_private_gives_way_to_one_audience_only(portal):
    portal.views = {"/": {"*": page("Home", "/pay")}, "/pay": {"staff": 403, "*": rule("pay")}}
    portal.crawl(**audiences("HR", "BOARD"), rule=[{"match": "/p*", "access_level": PRIVATE_LABEL}])
    assert readers(portal)["/pay"] == "HR"


def test_accounts_with_tokens_of_their_own_share_one_document(portal):
    for user, token in zip(("staff", "HR", "BOARD"), "abc", strict=True):
        portal.views.setdefault("/", {})[user] = page("Home", link := f"/dl/{token * 32}/rule")
        portal.views[link] = {user: rule("pay")}
    portal.crawl(**audiences("HR", "BOARD"))
    with Database(portal.store) as store:
        assert [page.renews[-6] for page in store.pages().values() if page.renews] == ["a", "a"]
    assert readers(portal) == {"/": "internal", f"/dl/{'a' * 32}/rule": "internal"}


def test_an_audience_s_link_renews_neither_its_own_old_one_nor_one_that_it_is_shown_too(portal):
    shared, own, old, new = (f"/dl/{token * 32}/rule" for token in "abcd")
    portal.views = {shared: {"*": rule("pay")}, own: {"HR": rule("pay")}, old: {"HR": NOTICE}, new: {"HR": NOTICE}}
    for link in (old, new):
        portal.views["/"] = {"staff": page("Home", shared), "HR": page("Home", shared, own, link)}
        portal.crawl(**audiences("HR"))
    assert (readers(portal)[own], portal.log()[new]["reason"]) == ("HR", "error_page")


def test_a_feed_that_an_erasure_has_emptied_still_offers_its_other_files(portal):
    items = "".join(
        f"<item><link>{portal.origin}{path}</link><title>{FIRST}</title></item>" for path in ("/s", "/a.pdf")
    )
    feed = Answer(f"<rss><channel>{items}</channel></rss>", content_type="application/rss+xml")
    portal.views = {"/": {"staff": page("Home"), "HR": page("Home", "/a.pdf")}, "/sitemap.xml": {"*": feed}}
    portal.views |= {"/s": {"*": page(FIRST)}, "/a.pdf": {"*": pdf("Form")}}
    portal.crawl(**audiences("HR"))
    with Store(portal.store) as store:
        assert store.erase("/s", "a mistake").feeds
    portal.crawl(**audiences("HR"))
    assert readers(portal)["/a.pdf"] == "internal"


def test_a_case_gives_a_reader_s_answer_and_not_the_copy_that_was_read_for_its_links(portal):
    serve(portal, **{"*": rule("pay")})
    portal.locked = {"HR"}
    (case,) = serve(portal, staff=403, BOARD=LISTING).cases
    assert case.message.startswith("not_indexed")


def test_an_unlinked_page_leaves_the_audience_that_finds_it_no_more(portal):
    serve(portal, staff=403, **{"*": rule("pay")})
    portal.views = {"/": {"*": page("Home")}, "/pay": {"HR": rule("pay")}}
    portal.crawl(**audiences("HR", "BOARD"))
    assert readers(portal)["/pay"] == "HR"
