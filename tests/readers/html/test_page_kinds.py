import pytest

from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.readers.html.links.discovery import outline
from portal_extract.readers.html.links.page_kinds import page_kind

NAMES = ("leave", "travel", "loans", "training")
RULE = "<p>Tools are due on Tuesday.</p>"


def each(template):
    return "".join(template.format(name=name, n=number) for number, name in enumerate(NAMES, 1))


LINKS = f"<ul>{each('<li><a href=/{name}>On {name}</a></li>')}</ul>"
EDITS = each("<li>1{n}:30 <a href=/{name}>{name}</a> edited by clerk: a new article {n}</li>")
TEASERS = each("<article><h2><a href=/{name}>{name}</a></h2><p>Staff may ask for {name} once a…</p></article>")
LOGIN = "<form><p>This content is protected by a password.</p><label>Password <input type=password></label></form>"


def kind_of(main, path="/page", title="Portal"):
    url, tree = f"http://portal.test{path}", parse(f"<title>{title}</title><main>{main}</main>".encode())
    return page_kind(tree, url, links=outline(ParsedPage(tree, url)).links)


@pytest.mark.parametrize(
    ("kind", "main", "path"),
    [
        ("listing", f"<h1>Regulations</h1>{LINKS}", "/"),
        ("listing", f"<h1>اللوائح</h1>{TEASERS}<p>Page 2</p>", "/news/page/2"),
        (
            "listing",
            "<table><tr><th>Name<th>Size" + each("<tr><td><a href={name}.pdf>x</a><td>{n}2 kB, 2024-05-0{n}"),
            "/f/",
        ),
        ("listing", "<h1>March 2027</h1><p>No events</p><a href=?month=2027-04>Next</a>", "/events?month=2027-03"),
        (
            "activity",
            f"<h1>Recent changes</h1><p>This page lists the edits of the last month.</p><ul>{EDITS}</ul>",
            "/rc",
        ),
        ("activity", "<h1>Timeline</h1><p>0 edits found.</p><a href=?d=7>7</a><a href=?d=30>30</a>", "/timeline"),
        ("history", f"<h1>History of Leave</h1><ul>{EDITS}</ul>", "/h?name=Leave"),
        ("password prompt", f"<h1>Minutes</h1>{LOGIN}", "/minutes"),
        (
            "password prompt",
            "<p>Ce contenu est protégé par un mot de passe.</p><form><input type=password></form>",
            "/m",
        ),
        ("form", "<h1>Preferences</h1><p>This page lets you change your settings.</p><input><input>", "/p"),
        ("file page", "<p>No preview. <a href=/raw/a.docx>Download</a> it instead.</p>", "/attachment/a.docx"),
        ("old revision", f"<p>This is an old revision of this page.</p>{RULE}", "/w?id=leave&at=7"),
        ("old revision", f"<p>Vous consultez une ancienne version de cette page.</p>{RULE}", "/conges/3"),
        ("old revision", f"<h2>Artifact 5f3a9c1e77</h2>{RULE}", "/artifact/5f3a9c1e"),
    ],
)
def test_pages_that_are_no_documents(kind, main, path):
    assert kind_of(main, path) == kind


@pytest.mark.parametrize(
    "main",
    [
        RULE + LINKS,
        f"<p>تعاد الأدوات يوم الثلاثاء.</p>{TEASERS}",
        f"<h1>Documents required</h1>{LINKS}",
        f"<h2>Tools are due on Tuesday.</h2>{LINKS}",
        "<table>" + each("<tr><td><a href=/{name}>{name}</a><td>{n}0 days"),
        "<table><tr><th>Form<th>Deadline" + each("<tr><td><a href=/{name}>{name}</a><td>2027-03-0{n}"),
        "<ul><li><a href=/a>A</a> allowed<li><a href=/b>B</a> refused<li><a href=/c>C</a> allowed</ul>",
        "<h1>Examinations</h1><table>" + each("<tr><td><a href=/{name}>{name}</a><td>1{n}:00<td>room {n}"),
        f'<p>If it says "this is an old version", ask the registry.</p>{RULE}',
        f"<p>Revision 3 as of 1 March 2026</p>{RULE}",
        f"<h1>Changes between version 2 and version 3</h1>{RULE}",
        f"<h1>Sports activity</h1>{RULE}<ul>" + each("<li><a href=/{name}>{name}</a> 1{n}:00"),
        "<h1>Register</h1><p>Students must register in September.</p><input><input>",
        f"<h1>Loans</h1>{RULE}<h2>Attachments</h2><ul>{EDITS}</ul>",
        RULE + LOGIN,
        "".join(each(f"<p>{{name}}{side} {{name}}{side}road</p>") for side in ("north", "south", "east", "west"))
        + LOGIN,
        "<h1>Our senators</h1>" + each("<p><a href=https://senate.test/{n}>Senator {name}</a>"),
        f"<h1>Register of interests</h1>{RULE}<input><input><select></select>",
        f"{RULE}<p>The old version is <a href=/old>in the archive</a>.</p>",
        "<p><a href=/a.pdf>The rule</a>, <a href=/b.pdf>its annex</a></p>",
    ],
)
def test_a_page_that_says_something_of_its_own_is_a_document(main):
    assert kind_of(main, "/view?id=7") is None


@pytest.mark.parametrize(
    "entry",
    [
        "<p>Staff get {n}0 days a year.</p>",
        "<time>2026-01-0{n}</time><p>Staff get {n}0 days a year.</p>",
        "<p>Bring a badge, keys, etc... to gate {n}.</p>",
    ],
)
def test_entries_with_whole_sentences_are_left_for_their_documents_to_decide(entry):
    assert kind_of(each(f"<div><h2><a href=/{{name}}>{{name}}</a></h2>{entry}</div>")) == "summaries"


def test_cards_that_are_links_may_hold_rules():
    assert kind_of(each("<a href=/{name}><h3>{name}</h3><p>Staff get {n}0 days a year.</p></a>")) == "summaries"


@pytest.mark.parametrize(("attribute", "kind"), [("", "old revision"), ("hidden", None), ("style=display:none", None)])
def test_a_notice_above_the_content_marks_an_old_revision_at_any_address(attribute, kind):
    notice = f"<div {attribute}><p><b>Note:</b> This is an <b>old version</b>. <a href=/now>Current</a></p></div>"
    assert page_kind(parse(f"{notice}<div><main>{RULE}</main></div>".encode()), "http://portal.test/old") == kind


def test_a_page_that_is_titled_after_the_file_that_it_links_to():
    main = "<p>No preview. <a href=/download/1/Form.docx>Download</a> the file instead.</p>"
    assert kind_of(main, "/attachments/1", title="Form.docx - Portal") == "file page"


def test_a_menu_that_scripts_may_add_to_is_left_for_review():
    shell = parse(f"<div>{LINKS}</div><div id=app></div><script src=app.js></script>".encode())
    assert page_kind(shell, "http://portal.test/") is None


def test_what_a_rule_drops_does_not_make_a_document():
    tree = parse(f"<main>{LINKS}<p class=help>See the manual for help with this wiki.</p></main>".encode())
    assert [page_kind(tree, "http://portal.test/", drop=drop) for drop in ((), (".help",))] == [None, "listing"]


def test_a_large_picture_beside_a_few_links_may_be_the_document():
    byline = "<h1>Calendar</h1><a href=/2026>2 May</a> <a href=/registry>Registry</a> <a href=/news>News</a>"
    pages = (f"<main>{byline}<img src=a.png width=900 height={height}></main>" for height in (200, 1200))
    assert [page_kind(parse(html.encode()), "http://portal.test/") for html in pages] == ["listing", "summaries"]
