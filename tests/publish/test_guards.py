"""Each guard of credibility.py and versions.py has a case that it alone decides."""

import pytest

from portal_extract.model import Content, Element
from portal_extract.publish.credibility import TextChange, first_doubt
from tests.support.files import pdf
from tests.support.portal import Answer, css, page, redirect

KINDS = {"#": "Title", "-": "ListItem", "`": "CodeSnippet"}


def text(*lines):
    """A line that starts with #, - or ` is a heading, a list item or code."""
    elements = [Element(KINDS.get(line[0], "NarrativeText"), line.lstrip("#-`")) for line in lines]
    return Content(elements, title=elements[0].text if elements[0].type == "Title" else None)


def prose(stem, count):
    """So many different words."""
    return " ".join(f"{chr(97 + n % 26)}{chr(97 + n // 26)}{stem}" for n in range(count))


OLD, NEW, MORE = prose("old", 60), prose("new", 60), prose("more", 200)
HALF = prose("old", 30)
FAILED, REFUSED = "The content could not be loaded.", "You are not authorized to access this page."


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (["#Leave", "Ten days."], ["#Leave"], "only its headings"),
        (["#Leave", OLD], ["#Leave", prose("old", 29)], "has shrunk"),
        (["#Leave", OLD], ["#Canteen", NEW], "another document"),
        (["#Leave", "#Rule 1", OLD], ["#Leave", NEW], "another document"),
        (["#Leave", "Staff get thirty days of leave."], ["#Leave", "Palvelu ei toimi."], "a few words"),
        (["#Leave", MORE], ["#Leave", MORE, FAILED], "reads like an error"),
        (["#Leave", MORE, HALF], ["#Leave", MORE, REFUSED], "reads like an error"),
        (["#Leave", MORE, FAILED, HALF], ["#Leave", MORE, "The content could not be shown.", FAILED], "reads like"),
        (["#Leave", MORE, REFUSED, HALF], ["#Leave", MORE, f"{REFUSED}!"], "reads like an error"),
        (["Access denied to all our guests."], ["Access denied."], "reads like an error"),
        (["#Leave", OLD], ["#Leave", f"{NEW} maintenance"], "reads like an error"),
        (["#Leave", OLD], ["#Leave", f"{NEW} aaold maintenance"], "reads like an error"),
        (["#Leave", HALF], ["#Leave", f"{prose('new', 20)} maintenance"], "reads like an error"),
        (["#Leave", HALF], ["#Leave", f"{prose('new', 20)} aaold server maintenance"], "reads like an error"),
        (["#Leave", "Ten days.", "Ask us.", "By post."], ["#Leave", "Server maintenance 5"], "reads like an error"),
        (["#Leave", HALF, prose("two", 20)], ["#Leave", HALF, "Server maintenance"], "reads like an error"),
    ],
)
def test_a_change_that_one_guard_holds(old, new, message):
    assert message in TextChange(text(*old), text(*new)).doubt().message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["#Leave"], ["#Holidays"]),
        (["#Leave", "Staff get ten days, and more when ill."], ["#Leave", "Staff rest."]),
        (["#Leave", OLD], ["#Leave", prose("old", 31)]),
        (["#Leave", OLD], ["#Leave", NEW]),
        (["#Leave", OLD], ["#Canteen", f"{HALF} {prose('new', 30)}"]),
        (["#Leave", OLD], ["#Canteen", MORE]),
        (["#Leave", OLD], ["#Leave rules", NEW]),
        (["#Leave", OLD], [NEW]),
        ([OLD], ["#Leave", NEW]),
        (["#Leave", HALF], ["#Canteen", prose("new", 30)]),
        (["#Leave", "#Rule 1", OLD], ["#Leave", "#Rule 1", NEW]),
        (["#Leave", "#Rule 1", OLD], ["#Leave", *NEW.split()]),
        (["#Leave", "Staff get thirty days of leave."], ["#Leave", "Now 21."]),
        (["#Leave", "Thirty days a year."], ["#Leave", "None."]),
        (["#Leave", "Staff get thirty days of leave."], ["#Leave", "Everyone rests for three whole weeks now."]),
        (["#Leave", prose("old", 20)], ["#Leave", prose("new", 13)]),
        (["#Leave", OLD], ["#Leave", MORE, FAILED]),
        (["#Leave", MORE], ["#Leave", MORE, f"`{FAILED}"]),
        (["#Leave", OLD], ["#Leave", NEW, f"`{FAILED}"]),
        (["#Leave", MORE], ["#Leave", MORE, f"-{FAILED}"]),
        (["#Leave", MORE], ["#Leave", MORE, REFUSED]),
        (["#Leave", MORE], ["#Leave", MORE, "#Article 9", FAILED]),
        (["#Leave", MORE], ["#Leave", MORE, OLD, FAILED]),
        (["#Leave", MORE, HALF], ["#Leave", MORE, NEW, REFUSED]),
        (["#Leave", MORE, FAILED], ["#Leave", MORE, FAILED, "Its content could not be loaded."]),
        (["#Leave", MORE, "The shuttle runs."], ["#Leave", MORE, "The shuttle is temporarily unavailable."]),
        (["#Leave", MORE, "The shuttle runs."], ["#Leave", MORE, "Sorry!", "The shuttle is temporarily unavailable."]),
        (["#Lifts", f"{OLD} maintenance"], ["#Lifts", f"{NEW} maintenance"]),
        (["#Leave", HALF], ["#Leave", f"{prose('new', 20)} aaold maintenance"]),
        (["#Leave", MORE, HALF], ["#Leave", MORE, "Server maintenance"]),
        (["#Leave", HALF, prose("two", 20)], ["#Leave", HALF, f"{prose('new', 20)} server maintenance"]),
        (["#Leave", prose("old", 10), "Ask us first."], ["#Leave", prose("old", 10), "Maintenance"]),
        (["#Leave", prose("old", 14), prose("two", 10)], ["#Leave", prose("old", 14), "Server maintenance"]),
    ],
)
def test_a_change_that_one_guard_lets_through(old, new):
    assert TextChange(text(*old), text(*new)).doubt() is None


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ([NEW], "another type"),
        ([prose("new", 160)], "another document"),
        ([MORE, NEW], None),
        ([prose("old", 90)], None),
    ],
)
def test_a_page_in_place_of_a_file(new, message):
    old = text(prose("old", 100))
    assert TextChange(old, text(*new)).doubt() is None
    doubt = TextChange(old, text(*new)).doubt(is_other_type=True)
    assert message in doubt.message if message else doubt is None


def test_words_that_are_struck_out_are_not_lost():
    assert TextChange(text(OLD), text("aaold maintenance"), struck_words=59).doubt() is None


@pytest.mark.parametrize(
    ("lines", "is_held"),
    [
        ([FAILED], True),
        (["#Error", f"{HALF} server database"], True),
        ([HALF, "server database", FAILED], True),
        ([HALF, FAILED], False),
        ([f"{HALF} error server database"], False),
        (["Error", f"{HALF} server database"], False),
        (["#Article 1", FAILED], False),
        (["#Error", f"{MORE} server database"], False),
    ],
)
def test_a_text_with_no_earlier_version(lines, is_held):
    assert bool(first_doubt(text(*lines))) == is_held


def html(body, title="Leave", head=""):
    return f"{page(f'<h1>{title}</h1><p>{body}</p>', head=head)}</body></html>"


def held(portal, *nights):
    """The reason of each case after the last night. The home page links to every page of a night."""
    for pages in nights:
        portal.pages = {"/": page("Home", *(path for path in pages if "." not in path))} | pages
        report = portal.crawl()
    return {portal.path(case.url): case.reason for case in report.cases}


SHEET = '<link rel="stylesheet" href="/site.css">'
WITH_DRAFT = f"{OLD}</p><p class=draft>By Friday."
HIDES = {"/site.css": css(".draft { display: none }")}
CUT = f"<!doctype html><html><body><main><h1>Leave</h1><div><p>{OLD} The fine is 15"
THREE = {path: html(prose(path[1:], 60)) for path in ("/a", "/b", "/c")}


@pytest.mark.parametrize(
    ("nights", "cases"),
    [
        pytest.param([{"/a": html(OLD)}, {"/a": CUT}], {"/a": "cut_short"}, id="cut"),
        pytest.param([{"/a": CUT}], {"/a": "cut_short"}, id="new_and_cut"),
        pytest.param([{"/a": html(FAILED)}], {"/a": "error_page"}, id="new_error"),
        pytest.param(
            [{"/a": html(WITH_DRAFT, head=SHEET)} | HIDES, {"/a": html(WITH_DRAFT)}],
            {"/a": "stylesheet_lost"},
            id="sheet_gone",
        ),
        pytest.param(
            [
                {"/a": html(WITH_DRAFT, head=SHEET)} | HIDES,
                {path: html(WITH_DRAFT, path, SHEET.replace("site", "main")) for path in ("/a", "/b")},
            ],
            {"/a": "stylesheet_lost", "/b": "stylesheet_lost"},
            id="sheet_broken",
        ),
        pytest.param(
            [{"/a": html(OLD)}, {"/a": redirect("/AccessDenied.aspx", 302), "/AccessDenied.aspx": html(NEW)}],
            {"/a": "error_page", "/AccessDenied.aspx": "error_page"},
            id="sent_to_error",
        ),
        pytest.param(
            [{"/a": html(OLD)}, {"/a": redirect("/maintenance.html"), "/maintenance.html": html(NEW)}],
            {},
            id="moved_for_good",
        ),
        pytest.param(
            [{"/a": html(OLD)}, {"/a": redirect("/maintenance.html", 302), "/maintenance.html": html(MORE)}],
            {},
            id="sent_to_a_long_text",
        ),
        pytest.param(
            [
                {"/a": html(OLD), "/b": html("Keys are lent.", "Keys")},
                {"/a": redirect("/b"), "/b": html("Keys are lent.", "Keys")},
            ],
            {},
            id="merged",
        ),
        pytest.param(
            [{"/a": html(OLD)}, {"/a": Answer(NEW, content_type="text/plain")}], {"/a": "error_page"}, id="type"
        ),
        pytest.param([{"/a": html(OLD)}, {"/a": html(f"aaold <del>{OLD}</del>")}], {}, id="struck"),
        pytest.param(
            [{"/a": html(OLD)}, {"/a": html("Palvelu ei toimi."), "/b": html("Palvelu ei toimi.", "Keys")}],
            {"/a": "content_lost", "/b": "content_lost"},
            id="new_with_held_text",
        ),
        pytest.param(
            [{"/a": html(OLD)}, {"/b": html("Palvelu ei toimi.")}], {"/b": "content_lost"}, id="moved_and_lost"
        ),
        pytest.param(
            [
                THREE,
                {path: html(NEW) for path in ("/a", "/b", "/c")},
                {"/a": html(NEW)} | {path: html(prose(path[1:], 60)) for path in ("/b", "/c")},
            ],
            {"/a": "same_text"},
            id="outage_lasts_on_one",
        ),
        pytest.param([THREE, THREE | dict.fromkeys(["/a", "/b"], html(NEW))], {}, id="two_turn_alike"),
        pytest.param([dict.fromkeys(THREE, html(f"{MORE} maintenance"))], {}, id="long_copies"),
        pytest.param(
            [{"/a": '<div id="app">Please wait</div><script src="/app.js"></script>'}], {"/a": "no_main"}, id="loading"
        ),
        pytest.param([THREE, dict.fromkeys(THREE, CUT)], dict.fromkeys(THREE, "cut_short"), id="all_cut_alike"),
        pytest.param(
            [
                {"/a": html(prose("old", 15) + " more" * 12)},
                {"/a": redirect("/maintenance.pdf", 302), "/maintenance.pdf": pdf(prose("old", 15))},
            ],
            {},
            id="sent_to_a_file",
        ),
        pytest.param(
            [{"/a": html(OLD)}, {"/a": html("Palvelu ei toimi."), "/b": html(FAILED, "Keys")}],
            {"/a": "content_lost", "/b": "error_page"},
            id="new_error_beside_a_held_text",
        ),
        pytest.param([THREE, THREE | {"/a": 404, "/d": html("Palvelu ei toimi.")}], {}, id="a_common_title_is_no_move"),
    ],
)
def test_a_guard_that_needs_more_than_the_two_texts(portal, nights, cases):
    assert held(portal, *nights) == cases


def test_a_confirmation_covers_no_text_that_was_not_held_before(portal):
    held(portal, {"/a": html(OLD)})
    portal["/a"] = html(FAILED)
    assert [case.reason for case in portal.crawl(accept_removals=True).cases] == ["error_page"]


def test_a_new_page_of_one_line_is_not_held_with_another_page_s_notice(portal):
    notice = "<p>Palvelu ei toimi.</p>"
    assert held(portal, {"/a": html(OLD)}, {"/a": page(notice), "/b": page("Keys are lent.")}) == {"/a": "content_lost"}


def test_a_stylesheet_that_the_config_comes_to_ignore_holds_no_page(portal):
    held(portal, {"/a": html(WITH_DRAFT, head=SHEET)} | HIDES)
    portal["/a"] = html(f"{WITH_DRAFT} Ask first.", head=SHEET)
    assert not portal.crawl(ignore_stylesheets=["/site.css"]).cases
    assert "Friday" in portal.documents()["/a"].text
