"""Of a large stylesheet, only the rules that a page may match are parsed. That must change no result."""

import pytest

from portal_extract.readers.html.css.matching import Matcher
from portal_extract.readers.html.css.stylesheet import compile_sheet
from tests.readers.html.generated import cascade_page
from tests.readers.html.pages import lines, page, probes, read

LINK = '<link rel="stylesheet" href="a.css">'
UNUSED = "".join(f".unused{n} .u{n}{{display:none}}" for n in range(3000))


def with_large_sheet(html):
    head, style, rest = html.partition("<style>")
    return read(head + LINK + style + rest, {"a.css": UNUSED})


def test_each_way_of_hiding_holds_beside_a_large_sheet():
    for probe in probes():
        found = with_large_sheet(probe.html).content.elements
        assert any("Probe" in element.text for element in found) == probe.seen, probe.line


@pytest.mark.parametrize("seed", range(30))
def test_random_rules_give_the_same_text_beside_a_large_sheet(seed):
    html = cascade_page(seed)
    assert with_large_sheet(html).content.elements == read(html).content.elements


def test_a_later_page_gets_the_rules_that_earlier_ones_did_not_need():
    sheets = {"a.css": UNUSED + r"main .a .md\:b,#c>p,:where(.d) [lang=fr],.É{display:none}"}
    assert lines(page("<div class=a><p>Tuesday</div>", head=LINK), sheets) == ["Tuesday"]
    for hidden in ("<p class=md:b>", "<div id=c><p>", "<div class=d><p lang=fr>", "<p class=É>"):
        for _ in range(65):  # past the point where the whole sheet is taken
            assert lines(page(f"<div class=a><p>Tuesday</p>{hidden}Friday", head=LINK), sheets) == ["Tuesday"]


def test_rules_for_other_pages_are_not_parsed():
    css = UNUSED + ".old{display:none}"
    assert lines(page("<p>Tuesday<p class=old>Friday", css)) == ["Tuesday"]
    rules = compile_sheet(css, "style element 1", False).all_rules
    assert [rule.prelude for rule in rules if rule._selectors] == [".old"]


@pytest.mark.parametrize("selector", ["[data-x='N']", "p[data-x='N']", "[data-N]", "[class~='dN']", "div [lang='N']"])
def test_attribute_selectors_are_tried_only_on_elements_that_have_the_attribute(selector, monkeypatch):
    tries, compound = [], Matcher.compound
    monkeypatch.setattr(Matcher, "compound", lambda *arguments: tries.append(1) or compound(*arguments))
    css = "".join(selector.replace("N", str(n)) + "{display:none}" for n in range(0, 400, 2))
    main = "".join(f"<div class=c{n}><p class=d{n} data-x={n} data-{n} lang={n}>w{n}</div>" for n in range(400))
    assert lines(page(main, css)) == [f"w{n}" for n in range(1, 400, 2)]
    assert len(tries) < 2000


def test_a_test_that_many_rules_repeat_is_made_once_for_each_element(monkeypatch):
    tries, pseudo = [], Matcher._pseudo
    monkeypatch.setattr(Matcher, "_pseudo", lambda *arguments: tries.append(1) or pseudo(*arguments))
    css = "".join(f"p:lang(ar){{margin-left:{n}px}}" for n in range(100))
    assert lines(page("<p>a<p>b", css)) == ["a", "b"]
    assert len(tries) < 20
