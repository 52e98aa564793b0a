import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal_extract.model import Limits, Sheet
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.links import Links, resolve
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.readers.html.links.discovery import outline
from portal_extract.readers.html.style.sheet_list import gather
from tests.readers.html.pages import URL


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("a#part", "http://portal.test/rules/a"),
        ("?id=1", "http://portal.test/rules/page?id=1"),
        (" ..\\..\\a b\n.pdf ", "http://portal.test/a%20b.pdf"),
        ("//PORTAL.test:80/%2e/é", "http://portal.test/%C3%A9"),
        ("//faß.example/", "http://xn--fa-hia.example/"),
        ("javascript:go()", ""),
        ("file:///a", ""),
        ("http://[bad/", ""),
    ],
)
def test_links_resolve_as_in_a_browser(href, expected):
    assert resolve(URL, href) == expected


@given(
    st.lists(st.sampled_from(["/", "/", ".", "a", "1", "-", "_", "xn--", "http://a.b", "https://", ":80"]), max_size=7)
)
def test_the_shortcut_for_plain_links_agrees_with_the_full_parser(pieces):
    href = "".join(pieces)
    assert Links(parse(b""), URL).absolute(href) == resolve(URL, href)


def test_outline():
    html = (
        '<base href="/b/"><link rel="canonical" href="c"><link rel="stylesheet" href="s"><style>@import "i";</style>'
        '<meta name="robots" content="NOINDEX,follow"><meta http-equiv="refresh" content="0; url=r">'
        '<a href="a#1"></a><a href="a#2"></a><a href="mailto:x@portal.test"></a><iframe src="f"></iframe>'
    )
    found, base = outline(ParsedPage(parse(html.encode()), URL)), "http://portal.test/b/"
    assert (found.links, found.frames, found.sheets) == (
        [base + "a", base + "f"],
        [base + "f"],
        [base + "s", base + "i"],
    )
    assert (found.canonical, found.refresh, found.noindex) == (base + "c", base + "r", True)


def test_gather_asks_for_each_sheet_once_and_never_for_an_ignored_one():
    first, second, icons = (f"http://portal.test/{name}" for name in ("a", "b", "icons"))
    steps = gather([first, first], Limits(), lambda url: url == icons)
    assert next(steps) == [first]
    assert steps.send([Sheet(first, b'@import "b"; @import "icons";')]) == [second]
    with pytest.raises(StopIteration) as finished:
        steps.send([Sheet(second, b'@import "a";')])
    assert set(finished.value.value) == {first, second, icons}


def found_in(html, encoding="utf-8"):
    return outline(ParsedPage(parse(html.encode(encoding), f"text/html; charset={encoding}"), URL))


GUID = "0a1b2c3d-0000-4000-8000-00000000000f"


@pytest.mark.parametrize(
    ("html", "paths"),
    [
        ("""<a href="javascript:window.open('/a.pdf','w','width=9')">x</a>""", ["/a.pdf"]),
        ("""<b ondblclick="window.open(`/a.pdf`)">x</b>""", ["/a.pdf"]),
        ("""<b onclick="window.open('/files/' + 'a.pdf')">x</b>""", ["/files/a.pdf"]),
        ("<form action=/a.pdf><button>x</button></form><form method=post action=/b.pdf><button>", ["/a.pdf"]),
        ("""<button onclick="location.href = 'view?id=3'">x</button>""", ["/rules/view?id=3"]),
        ("""<span onclick='RefreshPageTo(event, "\\u002fl.aspx?p=2")'>x</span>""", ["/l.aspx?p=2"]),
        ("""<a href="#" onclick="get('files/a b.docx')">x</a>""", ["/rules/files/a%20b.docx"]),
        ("<table><tr data-href=/r/7><td>x</table><div data-url=/api/like></div>", ["/r/7"]),
        ("<select onchange='location=this.value'><option value=''><option value=/a.pdf></select>", ["/a.pdf"]),
        ("""<select onchange="location='/y/'+this.value+'.html'"><option value=7></select>""", ["/y/7.html"]),
        (
            "<form action=/l><input type=hidden name=k value=a>"
            "<select name=y onchange='this.form.submit()'><option value=7></select></form>",
            ["/l?k=a&y=7"],
        ),
        ("<iframe src=about:blank data-src=/a.pdf></iframe>", ["/a.pdf"]),
        ("<iframe src='/pdfjs/web/viewer.html?file=%2Fa%2520b.pdf#page=2'></iframe>", ["/a%20b.pdf"]),
        ("<a href='/ViewerJS/#../a.odt'>x</a>", ["/a.odt"]),
        ("<a href='https://docs.google.com/gview?embedded=true&url=http://portal.test/a.doc'>x</a>", ["/a.doc"]),
        ("<a href='/hr/_layouts/15/WopiFrame.aspx?sourcedoc=/hr/No%20%235.docx'>x</a>", ["/hr/No%20%235.docx"]),
        (
            f"<a href='/:w:/r/hr/_layouts/15/Doc.aspx?sourcedoc=%7B{GUID.upper()}%7D&action=default'>x</a>",
            [f"/hr/_layouts/15/download.aspx?UniqueId={GUID}"],
        ),
        ("<a href='/hr/_layouts/15/start.aspx#/SitePages/A.aspx'>x</a>", ["/hr/SitePages/A.aspx"]),
        ("<a href='/viewer.php?file=12'>x</a>", ["/viewer.php?file=12"]),
        # None of these is a link to read.
        ("""<button onclick="if(confirm('Sure?'))location='/r/7/x'">x</button>""", []),
        ("""<a href="#" onclick="location='/view?id='+id">x</a>""", []),
        ("""<a href=/a onclick="count('/downloads/a.pdf')">x</a>""", ["/a"]),
        ("<a href=/r/7/archive data-method=POST>x</a><a href=/r/7 data-method=get>x</a>", ["/r/7"]),
        ("<select name=country><option value=fr><option value=ma></select>", []),
        ("<meta http-equiv=refresh content='900;url=/expired'>", []),
    ],
)
def test_addresses_in_scripts_and_behind_viewers(html, paths):
    assert found_in(html).links == [f"http://portal.test{path}" for path in paths]


@pytest.mark.parametrize(
    ("html", "controls"),
    [
        ("""<a href="javascript:__doPostBack('grid','Page$2')">2</a>""", ["pager"]),
        ("""<a href="#" onclick="goToPage(3)">التالي</a>""", ["pager"]),
        ("<form method=post><input type=submit value='Télécharger'></form>", ["download"]),
        ("""<table><tr><td><a href="javascript:__doPostBack('r3','')">Leave rules</a></table>""", ["postback"]),
        ("""<a href="javascript:__doPostBack('grid','Sort$Name')">Name</a>""", []),
        ("""<a href="#" onclick="slide(2)">2</a><form><button>Search</button></form>""", []),
    ],
)
def test_controls_that_may_lead_to_documents_are_noted(html, controls):
    assert found_in(html).controls == controls


def test_a_query_is_sent_in_the_encoding_of_its_page():
    assert found_in("<a href='/ب?n=ب'>x</a>", "cp1256").links == ["http://portal.test/%D8%A8?n=%C8"]


def test_a_slow_refresh_replaces_a_notice_but_not_a_text():
    refresh = "<meta http-equiv=refresh content='5; url=/new'>"
    assert found_in(f"{refresh}<main>This page has moved.</main>").refresh == "http://portal.test/new"
    long = found_in(f"{refresh}<main>{'Tools are due on Tuesday. ' * 20}</main>")
    assert (long.refresh, long.links) == (None, ["http://portal.test/new"])
