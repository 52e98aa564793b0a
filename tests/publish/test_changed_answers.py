"""Answers that are cut, restyled or read again: no fault is published, and no amendment is held back."""

from concurrent.futures import Future

import pytest

from portal_extract import Store
from portal_extract.errors import refusal
from portal_extract.extraction.workers import WorkerPool
from portal_extract.model import Problem, Sheet
from portal_extract.publish import lost_stylesheets
from portal_extract.publish.report import RunReport, outcome_of
from portal_extract.publish.truncation import is_cut_page, is_cut_text
from portal_extract.reasons import Reason
from portal_extract.store import packing
from portal_extract.store.records import Counts
from portal_extract.store.writer import Writer
from tests.publish.test_inheritance import LEAVE, cases
from tests.publish.test_moves import TRAVEL, serve
from tests.publish.test_restrictions import FIRST, HR, LINK, PAY, WELCOME
from tests.publish.test_volatile import nights
from tests.support.files import pdf
from tests.support.portal import css, page

OPEN = "<html><body><div><p>Thirty days"


@pytest.mark.parametrize(
    ("answer", "earlier", "is_cut"),
    [
        (OPEN, None, True),
        (f"{OPEN}</p>", None, False),
        ("<html><body><p>Thirty days", None, False),
        ("<div><p>Thirty days", None, False),
        (f"{OPEN}</body>", f"{OPEN}</div></html>", False),
        (f"{OPEN}</p>", f"{OPEN}</div></html>", True),
        (f"{OPEN}</div>", f"{OPEN}</div></html>", False),
        (f"{OPEN}</div>Ask", f"{OPEN}</div></html>", True),
        (f"{OPEN}</div>Ask", f"{OPEN}</div></html>in 9 ms", True),
        (f"{OPEN}</p>", f"{OPEN}</div>", True),
        (f"{OPEN}</div>Ask", f"{OPEN}</div>", True),
        (f"{OPEN}</div>Ask", f"{OPEN}</div>Write", False),
        (f"{OPEN}</p>", f"{OPEN}.</p>", False),
    ],
)
def test_a_page_is_cut_if_it_stops_where_its_author_does_not(answer, earlier, is_cut):
    assert is_cut_page(answer.encode(), earlier and earlier.encode()) == is_cut


@pytest.mark.parametrize(
    ("kept", "lost", "is_cut"),
    [
        ("Pay 1", "5 dinars", True),
        ("Pay 15", " \n", False),
        ("Fees\n", "Pay", False),
        ("Fees", "\nPay", False),
        ("Pay 15.", " Or more.", False),
    ],
)
def test_a_text_file_is_cut_only_inside_a_sentence(kept, lost, is_cut):
    assert is_cut_text(kept.encode(), (kept + lost).encode()) == is_cut


def stored(**sheets):
    """Each is its bytes. One that starts with PNG is a picture."""
    types = {name: "image/png" if data.startswith(b"PNG") else "text/css" for name, data in sheets.items()}
    return {name: Sheet(name, data=data, sha256=data.hex(), content_type=types[name]) for name, data in sheets.items()}


@pytest.mark.parametrize(
    ("old", "new", "broken", "gone"),
    [
        (stored(a=b"p {}"), stored(a=b" "), ["a"], []),
        (stored(a=b"p {}"), stored(b=b"i {}", c=b"PNG"), [], ["a"]),
        (stored(a=b" ", c=b"PNG"), stored(b=b""), [], []),
    ],
)
def test_only_a_stylesheet_that_worked_can_be_broken_or_gone(tmp_path, old, new, broken, gone):
    with Writer(tmp_path) as store:
        assert (lost_stylesheets.newly_broken(store, old, new), lost_stylesheets.gone(store, old, new)) == (
            broken,
            gone,
        )


def sheets(*paths):
    return "".join(f'<link rel="stylesheet" href="{path}">' for path in paths)


@pytest.mark.parametrize("later", [(), ("/a.css", "/empty.css")], ids=["dropped", "edited"])
def test_an_amendment_passes_with_a_change_of_sheets_that_shows_no_hidden_text(portal, later):
    unseen = "<p hidden>By Friday</p><p hidden>* * *</p><nav>Exception for trainees</nav>"
    portal.pages = {"/": page(LEAVE + unseen, head=sheets("/a.css", "/empty.css")), "/empty.css": css("")}
    portal["/a.css"] = css("p { margin: 0 }")
    portal.crawl()
    portal["/"] = page(f"{LEAVE}<p>Exception for trainees</p>{unseen}", head=sheets(*later))
    portal["/a.css"] = css("p { margin: 1em }")
    assert (portal.crawl().cases, "trainees" in portal.documents()["/"].text) == ([], True)


@pytest.mark.parametrize(
    ("sheet", "rules"), [(".old { display: none }", []), ("p { margin: 0 }", [{"drop": [".old"]}])]
)
def test_a_page_with_only_new_tokens_is_read_again_under_a_new_sheet_or_rule(portal, sheet, rules):
    def night(token, sheet, rules):
        text = f'{LEAVE}<p class="old">By Friday.</p><input type="hidden" value="{token}">'
        portal.pages = {"/": page(text, head=sheets("/a.css")), "/a.css": css(sheet)}
        portal.crawl(rule=rules)
        return portal.documents()["/"].text

    assert "Friday" in night("9f8e7d6c5b4a", "p { margin: 0 }", [])
    assert "Friday" not in night("0a1b2c3d4e5f", sheet, rules)


def test_a_reading_that_ran_out_of_time_is_tried_again_on_the_same_bytes(portal, monkeypatch):
    serve(portal, {"/a.pdf": 404})
    submit, timed_out = WorkerPool.submit, Future()
    timed_out.set_exception(refusal(Reason.TIMEOUT, "no progress"))

    def time_out(pool, function, *arguments, **limits):
        return timed_out if function is packing.extract_and_pack else submit(pool, function, *arguments, **limits)

    with monkeypatch.context() as patch:
        patch.setattr(WorkerPool, "submit", time_out)
        assert cases(portal, serve(portal, {"/a.pdf": pdf("Fees")}))["/a.pdf"] == "timeout"
    assert (portal.crawl().cases, set(portal.documents())) == ([], {"/", "/a.pdf"})


def test_the_only_two_documents_do_not_yield_to_one_text(portal):
    notice = page("<p>Our teams are moving the whole intranet to its new home on this coming long weekend.</p>", "/b")
    for portal.pages in ({"/": page("Thirty days.", "/b"), "/b": page("Book ahead.")}, {"/": notice, "/b": notice}):
        report = portal.crawl()
    assert cases(portal, report) == {"/": "same_text", "/b": "same_text"}


def test_the_last_of_several_new_pages_that_show_a_notice_stays_held(portal):
    notices = dict.fromkeys(["/a", "/b", "/c"], page("Our server is having a bad day."))
    serve(portal, notices)
    assert cases(portal, serve(portal, notices | {"/a": page(LEAVE), "/b": page(TRAVEL)})) == {"/c": "error_page"}


def test_an_expected_section_that_is_missing_fails_whatever_it_must_lack(portal):
    report = serve(portal, {"/leave": page(LEAVE)}, expect=[{"match": "/leave", "section": "Fees", "absent": ["free"]}])
    assert cases(portal, report) == {"/leave": "expectation_failed"}


@pytest.mark.parametrize("is_new", [False, True])
def test_a_new_rule_makes_no_notice_of_what_a_page_had_and_hides_none(portal, is_new):
    def html(aside):
        return f"<!doctype html><main><p>The legal office keeps these rules.</p><div id=a>{LEAVE}</div></main>{aside}"

    serve(portal, {"/leave": html("")})
    aside = "<aside>This regulation was amended on 1 January 2027.</aside>" * is_new
    report = serve(portal, {"/leave": html(aside)}, rule=[{"match": "/leave", "main": "#a"}])
    messages = [case.message for case in report.cases if case.reason == "new_notice"]
    assert [("amended" in each, "legal office" in each) for each in messages] == [(True, False)] * is_new


@pytest.mark.parametrize(
    "texts",
    [
        [
            f"{first} staff must sign {last}"
            for first, last in zip("ABCDE", ["here", "below", "twice", "now", "it"], strict=True)
        ],
        ["Fee 10 views 1", "Fee 20 views 2", "Fee 20 views 3", "Fee 30 views 4"],
        [*(f"Tip: {word} today" for word in ("walk", "drink", "sleep", "read")), "Rule: sign today"],
        [*(f"Tip: {word} today" for word in ("walk", "drink", "sleep", "read")), "Tip: sign never"],
        [*(f"Tip: {word} today" for word in ("walk", "drink", "sleep", "read")), "Tip: today"],
    ],
)
def test_a_line_is_delivered_whole_if_more_than_its_moving_part_is_new_or_stands_still(texts):
    assert nights(*texts)[-1] == texts[-1]


def test_a_long_clause_keeps_its_words_around_one_that_moves():
    line = "The keeper on duty, who hands out all of the tools and notes each loan, is {}"
    assert nights(*map(line.format, ["Amal", "Basil", "Chen", "Dara", "Eve"]))[-1] == line.format("…")


def test_a_line_that_stops_moving_comes_back_as_an_amendment_and_replays_do_not_hasten_it(portal):
    for fee in (10, 20, 30, 40):
        portal["/"] = page(f"{LEAVE}<p>Fee: {fee}</p>")
        portal.crawl()
    with Store(portal.store) as store:
        for _ in range(7):
            store.replay(apply=True)
    causes = [[each.cause for each in portal.crawl().news] for _ in range(7)]
    assert (causes, "Fee: 40" in portal.documents()["/"].text) == ([[]] * 6 + [["portal"]], True)


@pytest.mark.parametrize("failure", [500, "<p>No main</p>"])
def test_an_amendment_is_published_although_the_fetch_that_checks_it_fails(portal, failure):
    serve(portal, {"/leave": page(LEAVE)})
    answers = [page(LEAVE.replace("thirty", "forty"))]
    serve(portal, {"/leave": lambda _: answers.pop() if answers else failure})
    assert "forty" in portal.documents()["/leave"].text


def test_a_link_names_a_file_only_with_words_that_a_reader_sees_and_that_say_something(portal):
    names = {
        "/a.pdf": "Mooring rules",
        "/b.pdf": "Fees <span hidden>withdrawn draft</span>",
        "/c-2027.pdf": "c-2027.pdf",
        "/d.pdf": "Download PDF 120 KB",
        "/e.pdf": f"{portal.origin}/e.pdf",
        "/f.pdf": "Rules on mooring " * 20,
    }
    portal.pages = {path: pdf(f"Every vessel of class {path[1]} pays at the quay.") for path in names}
    portal["/"] = page("".join(f'<p>Read <a href="{path}">{name}</a> first.</p>' for path, name in names.items()))
    portal.crawl()
    titles = {path: each.title for path, each in portal.documents().items() if path in names}
    assert titles == dict.fromkeys(names) | {"/a.pdf": "Mooring rules"}


def test_a_new_page_that_only_reads_like_a_notice_goes_through_once_accepted(portal):
    assert cases(portal, serve(portal, {"/help": page("Access denied.")})) == {"/help": "error_page"}
    with Store(portal.store) as store:
        store.accept("/help", "it explains the message")
    assert (portal.crawl().cases, "/help" in portal.documents()) == ([], True)


def test_a_run_that_is_not_complete_needs_a_person_even_with_no_case():
    assert [RunReport(1, each, Counts(), "").needs_a_person for each in ("partial", "complete")] == [True, False]


@pytest.mark.parametrize(
    "markup", ["<p>Rate: <b class=rate>{}</b></p>", "<div class=rate><p>Rate: {}</p><p>Ask us.</p></div>"]
)
def test_keep_spares_a_moving_line_that_holds_its_element_or_lies_in_it(portal, markup):
    for rate in (110, 120, 130, 140):
        portal["/"] = page(LEAVE + markup.format(rate))
        portal.crawl(rule=[{"keep": [".rate"]}])
    assert "Rate: 140" in portal.documents()["/"].text


@pytest.mark.parametrize("reason", [Reason.EXCLUDED, Reason.NOT_INDEXED])
def test_an_outcome_repeats_no_message_of_one_address(reason):
    assert outcome_of(Problem(reason, "a rule says so")) == reason


def test_a_rule_that_only_names_the_main_is_no_amendment_unless_a_teaser_goes_with_it(portal):
    texts = {"/hr/pay": PAY, "/leave": LEAVE, "/news": f"{WELCOME}{LINK}<p>{FIRST}</p>"}
    pages = {path: page(f"<div class=text>{text}</div>") for path, text in texts.items()}
    serve(portal, pages)
    for main, changed in ((".text", ["/news"]), ("main", [])):
        report = serve(portal, pages, rule=[*HR, *({"match": path, "main": main} for path in texts)])
        assert [portal.path(each.url) for each in report.amendments] == changed
