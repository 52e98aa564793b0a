"""Struck-out wording, footnotes, pictures, covers and furniture that has no tag of its own."""

import pytest

from portal_extract.model import Options, TextStyle
from portal_extract.readers.html.reader import read_page
from portal_extract.reasons import Reason
from tests.readers.html.pages import lines, page, read, source

RULES = "<h1>Loans</h1><p>Return tools by Tuesday.</p><p>Kits stay in the lab.</p>"


@pytest.mark.parametrize(
    ("main", "css"),
    [
        ("<p>Notice is <del>60</del> <ins>30</ins> days", "del{text-decoration:none}"),
        ("<p>Notice is <s>60</s>30 days", ""),
        ("<p>Notice is <strike><b>60</b></strike> 30 days", ""),
        ("<p>Notice is <i class=x>60</i> 30 days", ".x{text-decoration:underline line-through red}"),
        ("<p>Notice is <i class=x>60</i> 30 days", ".x{text-decoration-line:line-through}"),
        (
            "<div class=x><p style='text-decoration:none'>60</div><p>Notice is 30 days",
            ".x{text-decoration:line-through}",
        ),
        ("<p>Notice is <s>60 <i style='display:inline-block'>30</i></s> days", ""),
        ("<p>Notice is <del>60</del> <s>30</s> days", "s{text-decoration:none}"),
    ],
)
def test_struck_out_wording_is_dropped_and_logged(main, css):
    extraction = read(page(main, css))
    assert [each.text for each in extraction.content.elements] == ["Notice is 30 days"]
    assert [(each.kind, each.text) for each in extraction.removed] == [("struck", "60")]


def test_striking_keeps_the_numbers_of_items_and_the_columns_of_cells():
    css = ".x{text-decoration:line-through}"
    assert lines(page("<ol><li class=x>a<li>b</ol>", css)) == ["2. b"]
    assert lines(page("<table><tr><td>a<td>b<td>c<tr><td>d<td class=x>e<td>f</table>", css)) == ["a\tb\tc\nd\t\tf"]
    assert lines(page("<p>a <s>b</s>"), keep=("s",)) == ["a b"]


@pytest.mark.parametrize(
    ("mark", "note"),
    [
        (  # Word
            "<a href='#_ftn1' name='_ftnref1'><span class=MsoFootnoteReference>[2]</span></a>",
            "<div><hr><div id=ftn1><p class=MsoFootnoteText>"
            "<a href='#_ftnref1' name=_ftn1>[2]</a> Not in<p>May.</div></div>",
        ),
        (  # LibreOffice
            "<a name=a1 href='#s1'><sup>2</sup></a>",
            "<div id=sdfootnote1><p class=sdfootnote><a name=s1 href='#a1'>2</a>Not in May.</div>",
        ),
        (  # Sphinx
            "<a class=footnote-reference href='#f' id=r role=doc-noteref><span>[</span>2<span>]</span></a>",
            "<aside class=footnote-list><aside class=footnote id=f role=note><span><span>[</span><a href='#r'>2</a>"
            "<span>]</span></span><p>Not in May.</aside></aside>",
        ),
        ("<a href='#f' id=r>[2]</a>", "<table id=f><tr><td><a href='#r'>[2]</a><td>Not in May.</table>"),
        (
            "<sup id=r><a href='#f'>2</a></sup>",
            "<footer>Legal<ol start=2><li id=f>Not in May. <a href='#r'>↩</a></ol></footer>",
        ),
        ("<sup><a href='#f'>2</a></sup>", "<ol class=footnotes start=2><li id=f>Not in May.</ol>"),
        ("<sup><a href='page#f' id=r>2</a></sup>", "</main><p id=f><a href='page#r'>2</a> Not in May."),
    ],
)
def test_a_note_follows_the_paragraph_that_cites_it(mark, note):
    main = f"<h2>Article 12</h2><p>Leave is 88{mark} days.<p>It is paid.<h2>Article 15</h2><p>Ask first.</p>{note}"
    found = read(page(main)).content.elements
    assert [each.type for each in found] == [
        "Title",
        "NarrativeText",
        "Footnote",
        "NarrativeText",
        "Title",
        "NarrativeText",
    ]
    assert found[1].text == "Leave is 88[2] days."
    assert found[2].text.lstrip("[2]. ") == "Not in May."
    assert "2" in found[2].text
    assert found[2].section == "Article 12"


def test_notes_of_list_items_and_cells_follow_them_in_order():
    mark, note = "<a href=#f{0} id=r{0}>{0}</a>".format, "<p id=f{0}><a href=#r{0}>{0}</a> Note.".format
    main = f"<ul><li>a{mark(1)}{mark(2)}<li>b</ul><table><tr><td>c{mark(3)}<td>d<tr><td>e<td>f</table><p>g"
    found = lines(page(main + "".join(map(note, (1, 2, 3)))))
    assert found == ["a[1][2]", "1 Note.", "2 Note.", "b", "c[3]\td\ne\tf", "3 Note.", "g"]


def test_notes_that_only_line_breaks_part_are_placed_one_by_one():
    mark, note = "<sup><a href=#f{0} name=r{0}>{0}</a></sup>".format, "<a name=f{0} href=#r{0}>{0}</a>Note.<br>".format
    found = lines(page(f"<p>88{mark(1)} days<p>b{mark(2)}<p>c</p><div>{note(1)}{note(2)}</div>"))
    assert found == ["88[1] days", "1 Note.", "b[2]", "2 Note.", "c"]


@pytest.mark.parametrize(
    "main",
    [
        "<p>See Article <a href=#a>2</a><p>Between<p id=a>Text",
        "<p><a href=#a id=r>2</a><p>Between<p id=a><a href=#r>2</a> Text",
        "<p>See <a href=#a id=r>2</a><p>Between<h2 id=a><a href=#r>2</a> Text</h2>",
    ],
)
def test_cross_references_and_contents_lists_are_no_notes(main):
    found = read(page(main)).content.elements
    assert found[1].text == "Between"
    assert "[" not in found[0].text


@pytest.mark.parametrize(
    "main",
    [
        "<p>The rates are in the table below.</p><img src=a.png>",
        "<p>تحسب الرسوم كما يلي:</p><p><img src=a.png width=600 height=300></p>",
        "<img src='files/bareme-2024.png'>",
        "<figure><img src=a.png><figcaption>Table 2</figcaption></figure>",
        "<h2>Article 4</h2><p>Fees apply.</p><img src=a.png width=600>",
        "<p>The fee is <img class=math src=f.png height=20> a day.",
        "<iframe src='https://docs.example/sheet'></iframe>",
    ],
)
def test_content_that_cannot_be_read_is_a_gap(main):
    extraction = read(page(RULES + main))
    assert extraction.problem is None
    [gap], [element] = extraction.content.gaps, [each for each in extraction.content.elements if each.type == "Gap"]
    assert element.text == f"[unread: {gap.reason}, {gap.where}]"
    assert read(page(RULES + main), drop=(gap.where,)).content.gaps == []


@pytest.mark.parametrize(
    ("main", "kind"),
    [
        ("<h2>Article 4</h2><img src=logo.png alt=Crest>", "ornament"),
        ("<h2>Article 4</h2><p>Fees apply. <img src=n.png>", "ornament"),
        ("<img src=a.jpg alt='Two people at a table'>", "ornament"),
        ("<p>See the table below.</p><a href=/fees><img src=a.png></a>", "ornament"),
        ("<iframe src='https://www.youtube.com/embed/x'></iframe>", "ornament"),
        ("<iframe src=annex.pdf></iframe>", "furniture"),
    ],
)
def test_other_pictures_and_frames_are_logged(main, kind):
    extraction = read(page(RULES + main))
    assert (extraction.content.gaps, [each.kind for each in extraction.removed]) == ([], [kind])


def test_a_page_that_is_only_a_picture_goes_to_review():
    assert read(page("<h1>Decision 7</h1><img src=a.jpg>")).problem.reason == Reason.UNREADABLE_CONTENT


@pytest.mark.parametrize(
    ("css", "covered"),
    [
        ("i{inset:0}", True),
        ("i{top:0;left:0;width:100%;height:100%}", True),
        ("i{inset:0}p{position:relative}", True),
        ("div::after{content:'';position:absolute;inset:0;background:#000}", True),
        ("i{inset:0}p{position:relative;z-index:1}", False),
        ("i{inset:0;z-index:-1}", False),
        ("i{inset:0;opacity:.4}", False),
        ("i{inset:0;background:#0008}", False),
        ("i{inset:0;transform:scaleX(.1)}", False),
        ("i{inset:0;transition:opacity 1s}", False),
        ("i{inset:0 0 auto;height:2px}", False),
    ],
)
def test_text_under_an_opaque_box(css, covered):
    html = page(
        "<div><p>Friday</p><i></i></div><p>Signed", "div{position:relative}i{position:absolute;background:#000}" + css
    )
    assert lines(html) == ["Friday", "Signed"][covered:]
    assert [each.why for each in read(html).removed] == ["covered by an opaque box"] * covered


@pytest.mark.parametrize(
    ("css", "options", "in_doubt"),
    [
        ("", {}, True),
        ("i{background:#000;left:90px;width:40px}", {}, True),
        ("i{background:#c00}", {}, False),
        ("i{top:100%}", {}, False),
        ("i{height:2px}", {}, False),
        ("p{position:relative;z-index:1}", {}, False),
        ("", {"drop": ("div p",)}, False),
        ("", {"keep": ("i",)}, False),
    ],
)
def test_a_blank_box_of_a_set_size_may_cover_text(css, options, in_doubt):
    patch = "div{position:relative}i{position:absolute;top:0;left:0;width:600px;height:24px;background:#fff}"
    problem = read(page("<div><p>Fee: 100</p><i>Fee: 150</i></div><p>Signed", patch + css), **options).problem
    assert (problem and problem.reason) == ("visibility_unknown" if in_doubt else None)


@pytest.mark.parametrize(
    ("main", "shown"),
    [
        ("<ol class=breadcrumb><li><a href=/>Home</a><li>Loans</ol>", []),
        ("<p id=fil-ariane><a href=/>Accueil</a> › Prêts", []),
        ("<div class=social-share>Share: <a href=//facebook.com/x>Facebook</a></div>", []),
        ("<div id=cookie-bar style='position:fixed'>We use cookies</div>", []),
        ("<div role=dialog><p>Nous déposons des cookies.<button>OK</button></div>", []),
        ("<p aria-label=Breadcrumb><a href=/>Home</a> › Loans", []),
        ("<select><option>a<option selected>b<option>c</select>", ["b"]),
        ("<select size=2><option>a<option>b</select>", ["a b"]),
        ("<div class=cookie-policy>We use cookies</div>", ["We use cookies"]),
        ("<p class=share-capital>Each share is 5.</p>", ["Each share is 5."]),
        ("<p class=social><a href=/aide.pdf>Aide sociale</a>", ["Aide sociale"]),
        ("<div class=breadcrumb-area><h1>Loans</h1><a href=/>Home</a></div>", ["Loans", "Home"]),
    ],
)
def test_furniture_is_known_by_its_name_and_its_content(main, shown):
    assert lines(page(f"<p>Tuesday</p>{main}")) == ["Tuesday", *shown]


@pytest.mark.parametrize(
    "opening", ["Exception: night staff", "<h3>À savoir</h3><p>Par dérogation", "يُستثنى من ذلك", "تبصره ۱: کارکنان"]
)
def test_an_aside_that_opens_like_an_exception_needs_a_decision(opening):
    html = page(f"<p>Tuesday</p><aside>{opening}</aside>")
    assert read(html).problem.reason == Reason.EXCEPTION_IN_ASIDE
    assert len(lines(html, keep=("aside",))) > 1
    assert lines(html, drop=("aside",)) == ["Tuesday"]


def test_an_aside_about_exceptional_leave_is_plain_furniture():
    assert lines(page("<p>Tuesday</p><aside>Exceptional leave</aside>")) == ["Tuesday"]


@pytest.mark.parametrize(
    ("main", "styles"),
    [
        ("<p align=center><b>Part</b> <strong>one</strong>:", [TextStyle(True, 12, True)]),
        ("<p><b>Note:</b> the rest of it", [TextStyle(False, 12, False)]),
        ("<p style='font:700 20px serif'>Part<p><font size=5>Two</font>", [TextStyle(True, 15), TextStyle(False, 18)]),
        ("<b>Part one</b><br><br>Text", [TextStyle(True, 12), TextStyle(False, 12)]),
    ],
)
def test_style_hints(main, styles):
    assert [each.style for each in read_page(source(page(main)), Options()).elements] == styles


COVER = 'position:absolute;inset:0;background:#fff;content:""'


@pytest.mark.parametrize(
    ("main", "css"),
    [
        ("<div class=breadcrumb-area><a href=/>Home</a><p>Loans end on Monday.</div>", ""),
        ("<ul class=social-benefits><li><a href=/a>Profit sharing, paid Monday</a><li><a href=/b>Leave</a></ul>", ""),
        ("<p class=cookie-policy style='position:sticky'>Cookies expire on Monday.", ""),
        ("<div class=c><p>Monday</div>", f".c{{position:relative}}.c::before{{{COVER};mask:linear-gradient(#0000)}}"),
        (
            "<div class=c><p>Monday</p><div style='transform:translateZ(0)'><i></i></div></div>",
            f".c{{position:relative}}i{{{COVER}}}",
        ),
    ],
)
def test_content_that_only_looks_like_furniture_or_covered_is_kept(main, css):
    assert "Monday" in " ".join(lines(page(main, css)))


@pytest.mark.parametrize(("side", "expected"), [("none", ["Before", "After"]), ("left", ["Before After"])])
def test_a_block_picture_parts_paragraphs_unless_it_floats(side, expected):
    assert lines(page(f'Before<img width=9 height=9 style="display:block;float:{side}">After')) == expected
