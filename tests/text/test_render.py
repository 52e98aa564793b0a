import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from portal_extract.model import Element, Limits
from portal_extract.text.cells import Cell
from portal_extract.text.render import markdown
from portal_extract.text.tables import build_table, plain_table

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [
    *"\\`*_[]()<>&~|#+-=!:;. \n1aمé\xa0",
    "```",
    "---",
    "1. ",
    "<b>",
    "&amp;",
    "&#35;",
    "![a](b)",
    "    ",
    "a://b",
]
TEXTS = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=12).map("".join).filter(str.strip)
QUICK = settings(max_examples=200)


def parsed(*elements):
    return BeautifulSoup(PARSER.render(markdown(elements)), "html.parser")


def item(marker, text, level=1):
    return Element("ListItem", f"{marker} {text}".strip(), level=level, marker=marker)


@pytest.mark.parametrize(
    ("kind", "tags"),
    [
        ("NarrativeText", ["p"]),
        ("Title", ["h1"]),
        ("ListItem", ["ul", "li"]),
        ("Footnote", ["blockquote", "p"]),
        ("CodeSnippet", ["pre", "code"]),
    ],
)
@QUICK
@given(text=TEXTS)
def test_a_parser_gives_back_the_same_text_and_no_markup(kind, tags, text):
    page = parsed(Element(kind, text, level=1))
    assert page.get_text().split() == text.split()
    assert [tag.name for tag in page.find_all() if tag.name != "br"] == tags


@QUICK
@given(st.lists(st.lists(TEXTS, min_size=2, max_size=2), min_size=1, max_size=3))
def test_a_parser_gives_back_the_same_cells(rows):
    table = plain_table(rows, header_rows=1)
    page = parsed(table)
    assert [[cell.get_text() for cell in row.find_all(["th", "td"])] for row in page("tr")] == table.rows
    assert not page.select("td *, th *")


@QUICK
@given(st.lists(st.tuples(st.sampled_from(["1.", "2.", "3.", "7.", "1)", "2)", "a)", "٣."]), st.integers(1, 14))))
def test_a_parser_displays_the_same_list_markers(items):
    displayed = []
    for entry in parsed(*(item(marker, "x", level) for marker, level in items))("li"):
        own = entry.get_text().split()[0]
        number = int(entry.parent.get("start", 1)) + len(entry.find_previous_siblings("li"))
        displayed.append(str(number) if entry.parent.name == "ol" else own[:-1])
    assert displayed == [marker[:-1] for marker, _ in items]


@pytest.mark.parametrize(
    ("elements", "expected"),
    [
        ([Element("NarrativeText", "R&D: snake_case, 1 < 2 (12.5%)")], "R&D: snake_case, 1 < 2 (12.5%)"),
        ([Element("NarrativeText", "http://a.example www.b.example c@d")], r"http\://a.example www\.b.example c\@d"),
        ([Element("Title", "Deep", level=9)], "###### Deep"),
        (
            [item("7.", "a"), item("•", "b", 2), item("8.", "c"), item("أ.", "d", 2), item("12.", "e")],
            "7. a\n   - b\n8. c\n   - أ. d\n- 12\\. e",
        ),
        ([plain_table([["a", "b"]])], "|  |  |\n| --- | --- |\n| a | b |"),
        (
            [build_table([[Cell("a", rowspan=2), Cell("b")], [Cell("c")], [Cell("note", 2)]], Limits(), header_rows=1)],
            "| a | b |\n| --- | --- |\n| a | c |\n| note |  |",
        ),
    ],
)
def test_markdown_reads_naturally(elements, expected):
    assert markdown(elements) == expected
