"""Monday is text that a reader can open, and Friday is a superseded clause that nothing opens."""

import pytest

import portal_extract
from portal_extract.reasons import Reason
from tests.readers.html.pages import lines, page, read

SCRIPT = '<script src="site.js"></script>'
NEW, OLD = "Return reserved tools by Monday.", "Return all tools by Friday."
STALE = f'<p class="x" style="display:none">{OLD}</p>'


def text(main, css="", head=SCRIPT, **options):
    return "\n".join(lines(page(f"<p>Loans end on Tuesday.</p>{main}", css, head), **options))


def twice(item):
    return item.replace("N", "1").replace("{}", "Pay five.") + item.replace("N", "2").replace("{}", NEW)


@pytest.mark.parametrize(
    ("main", "css"),
    [
        (twice('<div><a onclick="go(this)">Part N</a><div class=b>{}</div></div>'), ".b{height:0;overflow:hidden}"),
        (twice("<div><div class=h>Part N</div><div class=b>{}</div></div>"), ".h{cursor:pointer}.b{display:none}"),
        (twice("<div class=i><h2>Part N</h2><div class=b>{}</div></div>"), ".b{display:none}.i.on .b{display:block}"),
        (twice("<dl><dt><a href=#>Part N</a><dd style='display:none'>{}</dl>"), ""),
        (twice("<h3>Part N</h3><div class=faq-answer>{}</div>"), ".faq-answer{display:none}"),
        (twice("<button>Part N</button><div class=b>{}</div>"), ".b{max-height:0;overflow:hidden}"),
        (twice("<table><tr onclick='t(N)'><td>Part N<tr hidden><td>{}</table>"), ""),
        (f"<div><button aria-expanded=false>More</button><div hidden>{NEW}</div></div>", ""),
        (f"<div><button @click='o=!o'>More</button><div x-show=o style='display:none'>{NEW}</div></div>", ""),
        (f"<p><a href=\"javascript:show('m')\">More</a></p><p>Between.</p><div id=m hidden>{NEW}</div>", ""),
        (f"<p>Also<span class=r>: {NEW}</span></p><div hidden>Sunday too.</div><button>Read more</button>", ""),
        (f"<div class=swiper-wrapper><p class=s>One.<p class=s hidden>{NEW}</div>", ""),
        (f"<div class=owl-carousel>{NEW}</div>", ".owl-carousel{display:none}.owl-carousel.owl-loaded{display:block}"),
        (f"<p data-aos=fade-up>{NEW}", "[data-aos^=fade]{opacity:0}"),
        (f"<p class=elementor-invisible>{NEW}", ".elementor-invisible{visibility:hidden}"),
        (f"<p style='opacity:0;transform:translateY(20px)'>{NEW}", ""),
        (f"<p class=u>{NEW}", ".u{opacity:0;transition:opacity 1s}.u.seen{opacity:1}"),
        (f"<div><p class=v>One.<p class=v hidden>{NEW}</div><p><button>‹</button><button>›</button>", ""),
    ],
)
def test_a_panel_opens_by_its_signs_and_the_clause_after_it_does_not(main, css):
    found = text(main + STALE, css)
    assert "Monday" in found
    assert "Friday" not in found


@pytest.mark.parametrize(
    ("main", "css"),
    [
        (f"<input type=checkbox id=c hidden><label for=c>More</label><p class=b>{NEW}", ":checked~.b{display:block}"),
        (f"<a href=#m>More</a><p id=m class=b>{NEW}", ".b:target{display:block}"),
    ],
)
def test_a_stylesheet_alone_can_open_a_panel_if_its_control_is_visible(main, css):
    css = ".b{display:none}" + css
    assert "Monday" in text(main, css, head="")
    assert "Monday" not in text(main, css + "label,a{display:none}", head="")


@pytest.mark.parametrize(
    ("main", "css"),
    [
        (f"<h3>Article 9</h3><div class=b>{OLD}</div>", ".b{display:none}"),
        (f"<button onclick='window.print()'>Print</button><div hidden>{OLD}</div>", ""),
        (f"<a href=/other>Other page</a><div class=faq hidden>{OLD}</div>", ""),
        (f"<a href=#m>Earlier wording</a><p>Between.</p><div id=m hidden>{OLD}</div>", ""),
        (f"<button hidden onclick='t(this)'>More</button><div class=collapse hidden>{OLD}</div>", ""),
        (f"<button hidden onclick=\"t('m')\">More</button><div id=m class=collapse hidden>{OLD}</div>", ""),
        (f"<button aria-controls=m>More</button><div hidden>{OLD}</div><div id=m hidden>Now.</div>", ""),
        (twice(f"<div><h3 onclick='t(this)'>Part N</h3>{STALE}<div class=collapse hidden>Now.</div></div>"), ""),
        (twice(f"<div><h3 onclick='t(this)'>Part N</h3><div class=collapse hidden>Now.{STALE}</div></div>"), ""),
        (twice(f"<h3>Article N</h3>{STALE}<p>Now.</p>"), ""),
        (f"<p class=v>Now.<p class='v w'>{OLD}", ".w{display:none}.w.on{display:block}"),
        (f"<p class=g>{OLD}", "p{transition:opacity 1s}.g{opacity:0}"),
        (f"<p>See<span class=t>{OLD}</span>", ".t{display:none}p:hover .t{display:inline}"),
        (f"<button>Send</button><div class=form-success hidden>{OLD}</div>", ""),
    ],
)
def test_what_nothing_opens_stays_out_and_raises_no_doubt(main, css):
    assert "Friday" not in text(main, css)


@pytest.mark.parametrize(
    ("main", "script"),
    [
        (twice("<dl class=q><dt>Part N<dd hidden>{}</dl>"), "$('.q dt').click(function(){$(this).next().toggle()})"),
        (
            f"<div class=r><span>A</span><span>B</span></div><div class=v>One.</div><div class=v hidden>{NEW}</div>",
            "document.querySelectorAll('.r span').forEach((s,n)=>s.onclick=()=>go(n))",
        ),
        (f"<div id=m style='display:none'>{NEW}</div>", "document.getElementById('m').style.display='block'"),
        (f"<div class=m hidden>{NEW}</div>", "$(function(){ $('.m').show(); })"),
        (f"<style>.m{{display:none}}.js .m{{display:block}}</style><p class=m>{NEW}", "root.className='js'"),
    ],
)
def test_an_inline_script_tells_what_it_opens(main, script):
    found = text(f"{main}<p>Signed.</p>{STALE}", head=f"<script>{script}</script>")
    assert "Monday" in found
    assert "Friday" not in found


def test_what_a_script_shows_under_a_condition_needs_a_decision():
    script = "<script>if (late) { document.getElementById('m').hidden = false }</script>"
    assert read(page(f"<p>Tuesday<p id=m hidden>{NEW}", head=script)).problem.reason == Reason.VISIBILITY_UNKNOWN


def test_a_link_that_opens_another_window_is_no_control():
    link = """<div><a href="" onclick="setLink('17', this)" target="_blank">Decision 17</a></div>"""
    dates = '<div class="date" style="display:none">Issued on 3 January 1999</div>' * 2
    assert lines(page(f"{link}{dates}<p>Due on Tuesday.</p>", head=SCRIPT)) == ["Decision 17", "Due on Tuesday."]


def test_no_sign_counts_on_a_page_without_scripts():
    assert "Monday" not in text(twice("<button>Part N</button><div class=collapse hidden>{}</div>"), head="")


@pytest.mark.parametrize(
    "main",
    [
        f"<button>Fees</button><div class=b hidden>{NEW}</div>",
        twice("<h3>Article N</h3><div class=b hidden>{}</div>"),
        f"<p><button>A</button><button>B</button></p><p class='b tab'>One.<p class=b hidden>{NEW}<p class=b hidden>3",
    ],
)
def test_one_sign_sends_the_page_to_review_until_a_rule_decides(main):
    main = main.replace("<p class=b hidden>", "<p class='b tab' hidden>")
    problem = read(page(main, head=SCRIPT)).problem
    assert problem.reason == Reason.VISIBILITY_UNKNOWN
    assert NEW in problem.message
    assert "Monday" in text(main, keep=(".b",))
    assert "Monday" not in text(main, drop=(".b",))


@pytest.mark.parametrize(
    "main",
    [
        "<nav><button aria-controls=a>Staff</button><button aria-controls=b>Students</button></nav>"
        "<p id=a>Five.<p id=b hidden>Two.",
        "<ul><li><a href=#a>Staff</a><li><a href=#b>Students</a></ul>"
        "<p id=a class=tab>Five.<p id=b class=tab hidden>Two.",
        "<button onclick=t(0)>Staff</button><button onclick=t(1)>Students</button>"
        "<p class=p>Five.<p class=p hidden>Two.",
        "<ul><li>Staff<li>Students</ul><div><div class=pane>Five.</div><div class=pane hidden>Two.</div></div>",
        "<ul><li data-tab=a>Staff<li data-tab=b>Students</ul><div><p id=a>Five.<p id=b hidden>Two.</div>",
        "<style>.p,input{display:none}#r:checked~#a,#s:checked~#b{display:block}</style>"
        "<div><input type=radio id=r checked><label for=r>Staff</label>"
        "<input type=radio id=s><label for=s>Students</label>"
        "<p id=a class=p>Five.<p id=b class=p>Two.</div>",
    ],
)
def test_each_label_comes_before_its_own_panel(main):
    extraction = read(page(main, head=SCRIPT))
    assert [each.text for each in extraction.content.elements] == ["Staff", "Five.", "Students", "Two."]
    assert [each for each in extraction.removed if each.kind != "furniture" or "Staff" in each.text] == []


def test_a_tab_whose_label_is_hidden_stays_out():
    tabs = "<ul><li onclick=t(0)>Staff<li onclick=t(1) hidden>Old<li onclick=t(2)>Students</ul>"
    found = text(f"{tabs}<div><p class=p>Five.<p class=p hidden>{OLD}<p class=p hidden>Two.</div>")
    assert found.endswith("Staff\nFive.\nStudents\nTwo.")


def test_panels_inside_panels_open():
    inner = twice("<button>Item N</button><div class=collapse hidden>{}</div>")
    assert "Monday" in text(f"<h2 onclick='t(this)'>Part</h2><div hidden>{inner}</div>")


def test_keeping_a_part_of_what_fades_in_loses_none_of_the_rest():
    main = "<div data-aos=fade-up><p>Tools are due on Monday.</p><footer>The Director</footer></div>"
    assert text(main, "[data-aos^=fade]{opacity:0}", keep=("footer",)).endswith("Monday.\nThe Director")


def test_a_page_that_fades_in_as_a_whole_is_read():
    css = "body{opacity:0}body.loaded{opacity:1}"
    assert text("", css) == "Loans end on Tuesday."
    assert read(page("<p>Tuesday", "body{opacity:0}", SCRIPT)).problem.reason == Reason.NO_MAIN


@pytest.mark.parametrize(
    ("inside", "after", "shown"), [("{}", "", True), ("", "{}", False), ("<nav>{}</nav>", "", False)]
)
def test_a_dialog_is_content_only_if_the_content_has_its_control(inside, after, shown):
    control = "<button aria-controls=d>Open</button>"
    html = page(f"<p>Tuesday{inside.format(control)}<div id=d role=dialog hidden>Monday</div>") + after.format(control)
    assert ("Monday" in lines(html)) == shown


HIDINGS = ('style="display:none"', "hidden", 'style="visibility:hidden"', 'style="opacity:0"', "data-off")
WIDGET_CSS = (
    ".pane,.slide,.body{display:none}.active.pane,.active.slide,.open .body{display:block}"
    ".reveal{opacity:0}tr.row:hover{cursor:pointer}[data-off]{display:none!important}"
)


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize(
    "main",
    [
        twice("<h2>Article N</h2><p>{}<p><a href=#>Back to top</a><p HIDE>OLD"),
        twice("<h2><a href=#aN name=aN>Article N</a></h2><p HIDE>OLD<p>{}"),
        twice("<p>{}<a href=#nN>[N]</a><p HIDE>OLD") + "<p><a name=n1></a>One<p><a name=n2></a>Two",
        "<ul><li class=tab>Staff<li class=tab>Students</ul><div class='pane tab-pane active'>Five.</div>"
        f"<div class='pane tab-pane'><p>{NEW}<p HIDE>OLD</div>",
        f"<div class=slider>{twice('<div class=slide><p>{}<p HIDE>OLD</div>')}</div>",
        f"<div class=slider>{twice('<div class=slide>{}</div>')}<div class=slide HIDE>OLD</div></div>",
        f"<div class=swiper>{twice('<div class=s>{}</div>')}<div class=s HIDE>OLD</div></div>",
        f"<p class=reveal>{NEW}<p class=reveal HIDE>OLD",
        f"<button>Returns</button><div class=body HIDE>OLD</div><div class=body>{NEW}</div>",
        f"<button>Returns</button><div class=body>{NEW}</div><div class=body HIDE>OLD</div>",
        f"<p>Start.<div class=more hidden>{NEW}</div><p HIDE>OLD</p><button>Read more</button>",
        f"<table>{twice('<tr class=row><td>{}<tr class=row HIDE><td>OLD')}</table>",
    ],
)
def test_a_clause_hidden_in_or_beside_a_widget_stays_out_or_sends_the_page_to_review(main, hiding):
    extraction = read(page("<p>Tuesday.</p>" + main.replace("HIDE", hiding).replace("OLD", OLD), WIDGET_CSS, SCRIPT))
    found = " ".join(element.text for element in extraction.content.elements)
    assert "Friday" not in found
    assert extraction.problem.reason == Reason.VISIBILITY_UNKNOWN if extraction.problem else "Monday" in found


@pytest.mark.parametrize(
    ("main", "css"),
    [
        (f"<button>Phones</button><div class=faq-answer id=mobile-phone hidden>{NEW}</div>", ""),
        (f"<p class='reveal hover:shadow'>{NEW}", ".reveal{opacity:0}"),
        (f"<p class='elementor-invisible elementor-hidden-mobile'>{NEW}", ".elementor-invisible{visibility:hidden}"),
        (f"<p class=wow style='position:absolute'>{NEW}", ".wow{visibility:hidden}"),
        (f"<p>Start.<p class=rest hidden>{NEW}<p class=rest hidden>End.</p><button>Read more</button>", ""),
    ],
)
def test_a_widget_opens_whatever_else_its_names_say(main, css):
    assert "Monday" in text(main, css)


@pytest.mark.parametrize(
    "main",
    [
        f"<button>Earlier rules</button><div class=collapse id=archive hidden>{OLD}</div>",
        f"<a href=#>See the conditions</a><div class=modal hidden>{NEW}</div>",
    ],
)
def test_an_archive_or_a_dialog_after_a_control_needs_a_decision(main):
    assert read(page(main, head=SCRIPT)).problem.reason == Reason.VISIBILITY_UNKNOWN


def test_sections_that_a_script_finds_by_a_data_attribute_fade_in():
    script = (
        "<script>document.querySelectorAll('[data-in]').forEach(e => new IntersectionObserver(f).observe(e))</script>"
    )
    main = f"<p data-in=up>{NEW}<p style=opacity:0>{OLD}</p>{script}"
    shown = read(page(main, head="<style>[data-in=up]{opacity:0}</style>")).content.elements
    assert [element.text for element in shown][-1] == NEW


def test_a_bar_that_invites_to_share_is_dropped_whatever_its_links():
    bar = "<p class=share-links>{} <a href=/share/1>Send by message</a></p>"
    assert ["Send" in text(bar.format(label)) for label in ("Share this page", "Share capital:")] == [False, True]


def test_a_page_that_hides_itself_from_frames_is_read():
    guard = "<style id=guard>body{display:none!important}</style><script>if (self === top) guard.remove()</script>"
    assert text("", head=guard) == "Loans end on Tuesday."
    with pytest.raises(portal_extract.NoMainError, match='main = "#text"'):
        portal_extract.extract(f"{guard}<div id=text><p>{NEW * 9}</div>".encode())
