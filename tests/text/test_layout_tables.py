"""A regulation that is laid out as a table, in a page, a Word file and a PDF."""

import pytest

from portal_extract import extract
from tests.readers.office.files import docx, paragraph
from tests.readers.pdf.writing import rule, text, write

RULE, EXCEPTION, OTHER = "Tools return by Tuesday.", "Exception: reserved tools by Monday.", "Fines apply after that."


def as_html(rows):
    head = "".join(f"<th>{text}" for text in rows[0])
    body = "".join("<tr>" + "".join(f"<td>{text}" for text in row) for row in rows[1:])
    return f"<!DOCTYPE html><meta charset=utf-8><main><table><tr>{head}{body}</table></main>".encode()


def as_docx(rows):
    cells = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in rows)
    return docx("<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>")


@pytest.mark.parametrize("saved", [as_html, as_docx])
@pytest.mark.parametrize(
    "rows",
    [
        [["Loans"], ["Article 1"], [RULE], [EXCEPTION], ["Article 2"], [OTHER]],
        [["Article 1", RULE], ["", EXCEPTION], ["Article 2", OTHER]],
        [["Article", "Text"], ["Article 1", RULE], ["", EXCEPTION], ["Article 2", OTHER]],
        [["المادة الأولى", RULE], ["", EXCEPTION], ["المادة الثانية", OTHER]],
    ],
)
def test_an_exception_is_in_the_section_of_its_article(saved, rows):
    sections = {element.text: element.section for element in extract(saved(rows)).elements}
    assert "" != sections[RULE] == sections[EXCEPTION] != sections[OTHER]


@pytest.mark.parametrize("saved", [as_html, as_docx])
@pytest.mark.parametrize(
    "rows",
    [
        [["Breach", "Penalty"], ["Article 1", RULE], ["Article 2", OTHER]],
        [["Article 1", "100 €"], ["Article 2", "200 €"]],
        [["Article 1", "Scope"], ["Article 2", "Loans of tools"]],
        [["Article 4", RULE], ["Article 9", OTHER]],
        [["Article 1", RULE, "2020"], ["Article 2", OTHER, "2021"]],
    ],
)
def test_a_table_of_data_about_articles_stays_whole(saved, rows):
    assert [element.rows for element in extract(saved(rows)).elements] == [rows]


@pytest.mark.parametrize("saved", [as_html, as_docx])
@pytest.mark.parametrize(
    "rows",
    [
        [["Return", f"Article 1. {RULE} {EXCEPTION}"], ["Fines", f"Article 2. {OTHER}"]],
        [["Return", f"1.—(1) {RULE} {EXCEPTION}"], ["Fines", f"2.—(1) {OTHER}"]],
        [
            ["Loans", "الإعارة"],
            [f"Article 1. {RULE}", "المادة 1: تعاد الأدوات يوم الثلاثاء."],
            [f"Article 2. {OTHER}", "المادة 2: تفرض غرامة بعد ذلك."],
        ],
    ],
)
def test_side_headings_and_translations_make_no_table(saved, rows):
    elements = extract(saved(rows)).elements
    (first,), (second,) = ([e.section for e in elements if text in e.text and not e.rows] for text in (RULE, OTHER))
    assert ("1" in first, "2" in second) == (True, True)


def stacked_html(rows):
    return as_html([["<br>".join(cell) for cell in row] for row in rows])


def stacked_docx(rows):
    cells = ("".join(f"<w:tc>{''.join(map(paragraph, cell))}</w:tc>" for cell in row) for row in rows)
    return docx("<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>")


@pytest.mark.parametrize("saved", [stacked_html, stacked_docx])
@pytest.mark.parametrize(
    ("stacked", "rows"),
    [
        ([["Van"], ["Day", "Week"], ["40 €", "190 €"]], [["Van", "Day", "40 €"], ["Van", "Week", "190 €"]]),
        ([["Van"], ["Day", "Week"], ["40 €", "190 €", "600 €"]], [["Van", "Day Week", "40 € 190 € 600 €"]]),
        (
            [["Van"], ["Book early", "Bring a licence"], ["1. Warning", "2. Fine"]],
            [["Van", "Book early Bring a licence", "1. Warning 2. Fine"]],
        ),
    ],
)
def test_cells_that_stack_aligned_lines_are_several_rows(saved, stacked, rows):
    (table,) = extract(saved([[["Vehicle"], ["Term"], ["Fee"]], stacked])).elements
    assert table.rows[1:] == rows


def as_pdf(rows):
    edges = [100 + 40 * place for place in range(len(rows) + 1)]
    rules = [rule(60, y, 540, y) for y in edges] + [rule(x, edges[0], x, edges[-1]) for x in (60, 160, 540)]
    cells = [
        text(words, x, y + 24)
        for row, y in zip(rows, edges, strict=False)
        for words, x in zip(row, (66, 166), strict=True)
    ]
    return write("\n".join(rules + cells))


@pytest.mark.parametrize("saved", [as_html, as_docx, as_pdf])
def test_every_format_has_the_same_sections_and_points(saved):
    articles = extract(saved([["Article 1", RULE], ["Article 2", OTHER]])).elements
    assert [(e.text, e.article) for e in articles if e.type != "Title"] == [(RULE, "1"), (OTHER, "2")]
    points = extract(saved([["(a)", RULE], ["(b)", OTHER]])).elements
    assert [(e.type, e.text) for e in points] == [("ListItem", f"(a) {RULE}"), ("ListItem", f"(b) {OTHER}")]
    assert extract(saved([["1.", "250"], ["2.", "400"]])).elements[0].type == "Table"


@pytest.mark.parametrize("saved", [lambda rows: as_html([["<p>" + "<p>".join(c) for c in rows[0]]]), stacked_docx])
def test_one_row_of_paragraphs_is_a_page_in_columns(saved):
    elements = extract(saved([[["Present: 11", "Absent: 0"], [RULE, EXCEPTION, OTHER]]])).elements
    assert not any(element.rows for element in elements)
