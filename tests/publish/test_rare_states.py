"""What publishing does in states that take several nights, or an upgrade, to come about."""

import pytest

from portal_extract import Store
from portal_extract.config import parse_config
from portal_extract.crawl.engine import run as crawl_run
from portal_extract.model import Removal
from portal_extract.publish import forms
from portal_extract.publish.lost_stylesheets import shows_hidden_text
from portal_extract.publish.publisher import settle
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import TextLine
from portal_extract.store.writer import Writer
from tests.audit.test_erasure_limits import serve
from tests.publish.test_accounts import CUT, FORM
from tests.publish.test_guards import prose
from tests.publish.test_inheritance import LEAVE, canonical, cases, sitemap
from tests.publish.test_moves import LINKS
from tests.publish.test_restrictions import FIRST, PAY
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

LONG_AGO = "2001-01-01T00:00:00Z"


def sql(portal, statement):
    with Writer(portal.store) as store:
        return store.rows(statement)


def reasons(portal, *paths):
    return [portal.log()[path]["reason"] for path in paths]


def test_a_failing_page_is_no_alias_by_the_text_that_it_had(portal):
    serve(portal, {"/a": page(LEAVE, head=canonical("/b")), "/b": page(LEAVE.replace("thirty", "ten"))})
    serve(portal, {"/a": 500, "/b": page(LEAVE)})
    assert portal.documents()["/a"].stale


def test_a_hidden_or_unlinked_address_keeps_its_own_reason_and_a_dead_redirect_is_forgotten(portal):
    serve(portal, {"/a": pdf("Fees"), "/b": page(PAY), "/c": page(FIRST), "/go": redirect("/gone")})
    portal.pages |= {
        "/": page('<p>Home</p><a hidden href="/a">Fees</a>', "/b"),
        "/a": 404,
        "/c": page(PAY, head=canonical("/b")),
    }
    portal.crawl(accept_removals=True)
    assert reasons(portal, "/go") == ["redirect"]
    portal.crawl(accept_removals=True)
    assert (reasons(portal, "/a", "/c"), "/go" in portal.paths) == (["not_found", "alias"], False)


def test_a_page_that_only_an_interrupted_crawl_was_led_to_is_logged_as_unlinked(portal):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(crawl_run, "settle", lambda *_, **__: 1 / 0)
        serve(portal, {"/a": page(LEAVE), "/b": 404})
    portal["/"] = page("Home")
    portal.crawl()
    assert reasons(portal, "/a", "/b") == ["unlinked", "not_found"]


def test_a_rule_that_takes_a_page_out_is_the_reason_unless_the_page_is_gone(portal):
    serve(portal, {"/a": page(LEAVE), "/b": page(PAY)})
    rules = [{"match": "/a", "index": False}, {"match": "/b", "index": False}, {"match": "/", "drop": [".none"]}]
    serve(portal, {"/a": 404, "/b": 500}, rule=rules)
    assert reasons(portal, "/a", "/b") == ["not_found", "not_indexed"]
    assert sql(portal, "SELECT change FROM publications WHERE run = 2") == [("removed",)] * 2


def test_a_document_that_turns_into_a_sitemap_leaves(portal):
    serve(portal, {"/map": page(LEAVE)})
    serve(portal, {"/map": sitemap(portal, "/")}, accept_removals=True)
    assert set(portal.documents()) == {"/"}


def test_a_move_follows_the_redirect_that_has_the_same_text_and_keeps_its_date(portal):
    serve(portal, {"/a": page(LEAVE), "/b": page(LEAVE)})
    sql(portal, f"UPDATE publications SET changed_at = '{LONG_AGO}'")
    serve(portal, {"/a": redirect("/z"), "/b": redirect("/z"), "/c": page(LEAVE), "/z": page(LEAVE)})
    documents = portal.documents()
    assert (documents["/c"].moved_from, documents["/z"].changed_at) == (None, LONG_AGO)


def test_a_listing_that_was_published_leaves_unasked_and_a_form_does_not(portal):
    pages = {"/same": page(LINKS), "/old": page(LINKS.replace("Part", "Book")), "/shut": page(LEAVE)}
    serve(portal, pages, rule=[{"match": "*", "index": True}], exclude=["/?part=*"])
    sql(portal, "UPDATE publications SET changed_at = NULL WHERE url NOT LIKE '%/same'")  # as in format 1
    serve(portal, pages | {"/old": page(LINKS.replace("Part", "Tome")), "/shut": FORM}, exclude=["/?part=*"])
    assert set(portal.documents()) == {"/", "/shut"}


def test_neither_a_withdrawn_page_nor_a_held_one_makes_an_old_revision(portal):
    text = f"<h1>Leave</h1><p>{prose('old', 40)} {{}}.</p>".format
    serve(portal, {"/a": page(text("one")), "/b/2": page(text("three"))})
    pages = {"/a": 500, "/a/2": page(text("two")), "/b": page(text("ten")), "/b/2": page("Access denied.")}
    serve(portal, pages, rule=[{"match": "/a", "index": False}])
    assert {"/a/2", "/b/2"} <= set(portal.documents())


def test_a_notice_without_a_main_is_held_again_after_a_failure_and_a_long_text_is_none(portal):
    text, notice = f"<p>{prose('old', 200)}</p>", "<!doctype html><div>Service unavailable. Try again later.</div>"
    copies = dict.fromkeys(["/a", "/b", "/c"], f"<!doctype html><div>{text}</div>")
    serve(portal, dict.fromkeys(copies, page(text)) | {"/n": notice})
    for answer in (500, 500, notice):
        report = serve(portal, copies | {"/n": answer})
    assert cases(portal, report) == dict.fromkeys(copies, "no_main") | {"/n": "error_page"}


def test_a_cut_answer_holds_its_new_address_and_no_whole_page_with_its_words(portal):
    whole = "The rule on pay holds for each week of the year.\n"
    serve(portal, {"/a.txt": Answer(whole, content_type="text/plain"), "/p": page(f"<h1>On pay</h1><p>{whole}</p>")})
    pages = {"/a.txt": redirect("/b.txt"), "/b.txt": Answer(whole[:-4], content_type="text/plain"), "/p": CUT}
    serve(portal, pages | {"/new": page(f"<h1>Other</h1><p>{whole[:-4]}</p>")})
    assert set(portal.documents()) == {"/", "/a.txt", "/p", "/new"}


def test_a_file_may_take_the_place_of_a_page_and_words_with_a_slash_tell_texts_apart(portal):
    pages = {f"/{name}": page(f"<p>{prose(name, 30)}</p>") for name in "abc"}
    serve(portal, pages | {"/d": page("Leave is for the director to grant.")})
    pages = {f"/{name}": page(f"<p>{prose('new', 30)} x/y{name}</p>") for name in "abc"}
    report = serve(portal, pages | {"/d": pdf("Staff get thirty days of leave in each year.")})
    assert not report.cases


def test_a_moved_page_is_judged_as_a_new_one_too(portal):
    refusal = page("<h1>Access denied</h1><p>You are not authorized to access this page.</p>")
    serve(portal, {"/a": refusal})
    with Store(portal.store) as store:
        store.accept("/a", "it is a help page")
    assert cases(portal, serve(portal, {"/a": 404, "/b": refusal}))["/b"] == "error_page"


def test_only_a_crawl_that_fetches_a_page_counts_towards_its_flapping(portal):
    for days in ("thirty", "forty"):
        serve(portal, {"/a": page(LEAVE.replace("thirty", days))})
    with Store(portal.store) as store:
        store.replay(apply=True)
    with Writer(portal.store) as store:
        settle(review := OpenRun(store, parse_config(portal.config()), "review"))
        settle(OpenRun(store, parse_config(portal.config()), "crawl"), "partial")
        assert (len(store.pages()[f"{portal.origin}/a"].recent_texts), review.is_complete) == (2, True)


def test_a_text_is_stale_since_the_run_that_made_it_so(portal):
    serve(
        portal,
        {"/hr/a": page("Annexes", "/x"), "/board/a": page("Minutes", "/x")},
        rule=[{"match": "/*/a", "access_level": "HR"}],
    )
    portal["/x"] = page(LEAVE)
    portal.crawl(rule=[{"match": "/*/a", "access_level": "HR"}])
    sql(portal, f"UPDATE pages SET state = json_set(CAST(state AS TEXT), '$.fetched_at', '{LONG_AGO}')")
    rules = [{"match": "/hr/a", "access_level": "HR"}, {"match": "/board/a", "access_level": "BOARD"}]
    with Writer(portal.store) as store:
        settle(OpenRun(store, parse_config(portal.config(rule=rules)), "replay"))
    assert portal.documents()["/x"].stale_since > LONG_AGO


def test_documents_that_share_a_clue_by_chance_are_no_family(portal, monkeypatch):
    serve(portal, {"/a.html": page(FIRST), "/a.pdf": pdf(FIRST)})
    with Writer(portal.store) as store:
        for largest, is_family in ((2, True), (1, False)):
            monkeypatch.setattr(forms, "_LARGEST_FAMILY", largest)
            families = forms.Families(store, 1, relate=True)
            assert bool(families.originals(families.form(f"{portal.origin}/a.pdf", 1), 1)) == is_family


def test_a_hidden_line_without_words_is_never_seen_to_return():
    assert not shows_hidden_text([], [TextLine(0, "NarrativeText", "Gone.", "")], [Removal("hidden", "", "", "-")])
