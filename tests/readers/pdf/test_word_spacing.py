"""Spaces and half-spaces, from glyphs placed as Word, Distiller and browsers place them."""

import pytest

from portal_extract.model import Limits
from portal_extract.readers.pdf.layout.document import condense, lay_out
from portal_extract.readers.pdf.page import UNKNOWN, PdfPage, Unit


def glyphs(visual, x=100.0, y=300, size=12):
    """Each glyph is 6 points wide."""
    return [
        Unit(glyph, x + 6 * n, y - 0.8 * size, x + 6 * n + 6, y + 0.2 * size, y, size) for n, glyph in enumerate(visual)
    ]


def read(units):
    for order, unit in enumerate(units, 1):
        unit.order = order
    return lay_out([condense(PdfPage(1, 600, 800, units))], Limits())


def text_of(units):
    return "\n".join(element.text for element in read(units).elements)


@pytest.mark.parametrize("x", [124, 127, 130, 136, 172, 178])
def test_a_space_drawn_under_ink_is_no_space(x):
    assert text_of(glyphs(" ", x) + glyphs("طقف 03/29578 مقر")) == "رقم 03/29578 فقط"


def test_a_space_that_takes_no_room_in_its_turn_is_a_half_space():
    assert text_of(glyphs("دوش ") + glyphs("یم", 118)) == "می\u200cشود"


def test_a_hamza_that_is_drawn_apart_makes_one_letter_with_its_seat():
    hamza = Unit("\u0654", 115, 290, 115, 302, 300, 12)
    assert text_of([*glyphs("دح"), hamza, *glyphs("ا", 112)]) == "أحد"


def test_letters_spaced_to_fill_a_line_stay_one_word():
    spaced = [unit for n, letter in enumerate("tion") for unit in glyphs(letter, 215.8 + 7.8 * n)]
    assert text_of(glyphs("a b c d the associa") + spaced) == "a b c d the association"


def test_even_gaps_narrower_than_a_space_part_the_words_of_a_line_with_no_spaces():
    words = ["ددرگ", "رداص", "دیاب", "رارق"]
    assert text_of([unit for n, word in enumerate(words) for unit in glyphs(word, 100 + 25.4 * n)]) == (
        "قرار باید صادر گردد"
    )


def test_a_narrow_gap_parts_a_figure_from_its_word():
    assert text_of(glyphs("لایر") + glyphs("250 غلبم", 125.8)) == "مبلغ 250 ریال"


def test_arabic_has_no_half_space():
    assert text_of(glyphs("ةكرشلا ") + glyphs("يف", 136)) == "في الشركة"


def test_letters_that_join_are_one_word_however_far_apart():
    assert text_of(glyphs("\ufee2", 100) + glyphs("\ufed7ر", 110)) == "رقم"


@pytest.mark.parametrize("mark", ["3", "٣"])
def test_a_note_mark_stays_apart_from_an_article_number(mark):
    assert text_of(glyphs(mark, 100, 295, 8) + glyphs("١٦ ةدام", 106)) == "مادة ١٦³"


def test_an_unknown_glyph_is_reported_after_its_paragraph():
    reading = read(glyphs(f"The fee is 2{UNKNOWN} dinars a day."))
    paragraph, gap = reading.elements
    assert (paragraph.doubtful, gap.type) == ((f"2{UNKNOWN}",), "Gap")
    assert 0 < reading.unread_share < 0.1


def test_a_line_of_unknown_glyphs_is_a_gap_in_its_place():
    lines = ["The fee is due in March.", UNKNOWN * 20, "It is paid at the office."]
    reading = read([unit for n, line in enumerate(lines) for unit in glyphs(line, y=80 + 150 * n)])
    assert [element.type for element in reading.elements] == ["NarrativeText", "Gap", "NarrativeText"]


def test_a_glyph_without_text_leaves_no_space():
    assert text_of(glyphs(["ي", "", *"ساردلا"])) == "الدراسي"
