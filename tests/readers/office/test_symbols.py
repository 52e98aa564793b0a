"""No private-use character reaches the text."""

import pytest

from tests.readers.office.files import Read, cell, docx, paragraph, run, worksheet, xlsx


@pytest.mark.parametrize(
    ("font", "code", "shown"),
    [("Bookshelf Symbol 7", "\uf070", "✓"), ("OpenSymbol", "\ue019", "•")],
)
def test_in_word(font, code, shown):
    assert Read(docx(paragraph("Mark ", run(code, f'<w:rFonts w:ascii="{font}"/>')))).lines == [f"Mark {shown}"]


def test_a_cell_in_a_symbol_font_and_a_sign_that_was_pasted_without_one():
    styles = '<fonts><font/><font><name val="Wingdings"/></font></fonts><cellXfs><xf/><xf fontId="1"/></cellXfs>'
    sheet = worksheet(["Item", "Lent"], ["Drill", cell("ü", 1)], ["Saw", "Yes \uf071"])
    assert Read(xlsx(sheet, styles=styles)).lines[1:] == ["Drill\t✓", "Saw\tYes ☐"]


def test_a_sign_of_an_unknown_font_is_followed_by_a_gap():
    clause = paragraph("A fee is due if the loan is ", run("\uf070", '<w:rFonts w:ascii="Unheard Of"/>'), " 30 days.")
    read = Read(docx(clause + paragraph("Tools are returned clean.")))
    assert [element.text for element in read.elements] == [
        "A fee is due if the loan is \ufffd 30 days.",
        "[unread: an unknown sign, paragraph 1]",
        "Tools are returned clean.",
    ]
