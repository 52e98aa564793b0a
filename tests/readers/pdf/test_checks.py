"""Results that look right and are not: their causes, and the checks that catch what is left."""

import builtins
import math
import re
from io import BytesIO

import pytest
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

from portal_extract.readers.pdf.fonts import meanings, repair
from portal_extract.readers.pdf.layout import columns
from tests.readers.ocr.samples import needs_ocr, pdf
from tests.readers.ocr.spoiling import remapped, shuffled
from tests.readers.pdf.embedding import embedded, program
from tests.readers.pdf.test_font_repair import ARABIC, doubts, says
from tests.readers.pdf.writing import elements, lines, rule, shown, stream, text, write

PROSE = [
    "Members may borrow the tools of the workshop",
    "for one week, and shall return them all cleaned",
    "to the keeper, who notes their state in the book",
    "and may refuse a loan to one who is often late.",
]
MEEM_AS_MARK = {"ﻣ": "\u064e", "ﻤ": "\u064f"}


def test_a_letter_that_claims_to_be_a_vowel_mark():
    assert says(embedded(ARABIC, claims=MEEM_AS_MARK)) == " ".join(ARABIC)


def test_the_words_of_a_font_that_no_step_could_mend_are_doubtful(monkeypatch):
    monkeypatch.setattr(meanings, "_is_letter_shaped", lambda *_: False)
    monkeypatch.setattr(repair, "_repair", lambda *_: [])
    assert not doubts(embedded(ARABIC))
    found = doubts(embedded(ARABIC, claims=MEEM_AS_MARK | {"ﺘ": "ظ"}))
    assert "الظصويت" in found
    assert "الوزارة" not in found


@needs_ocr
def test_a_repair_does_not_hang_on_how_floats_are_added(monkeypatch):
    """Python 3.12 began to add them exactly."""

    def read(add):
        def total(terms, start=0):
            terms = [start, *terms]
            return add(terms) if any(isinstance(term, float) for term in terms) else plain_sum(terms[1:], start)

        monkeypatch.setattr(builtins, "sum", total)
        return [(element.text, element.doubtful) for element in elements(data)]

    plain_sum, data = sum, remapped(pdf("ar"), shuffled)
    assert read(math.fsum) == read(lambda terms: plain_sum(reversed(terms)) * (1 + 1e-15))


def justified_line():
    """Its last words stand beyond the ends of the short lines below, as if they were a second column."""
    spaced = "".join(text(word, x, 200) for word, x in [("A loan is the taking of any tool", 72), ("out of the", 330)])
    return write(spaced + lines(["workshop by one of its members.", *PROSE], y=214))


def test_the_end_of_a_justified_line_is_no_column():
    assert shown(justified_line()).startswith("A loan is the taking of any tool out of the workshop by")


def test_words_that_are_read_apart_from_their_line_are_doubtful(monkeypatch):
    data = write(text(PROSE[0], y=200) + text("and its yard", 345, 200) + lines(PROSE[1:] * 2, y=214))
    assert not doubts(data)
    monkeypatch.setattr(columns, "are_columns", lambda *_: True)
    assert doubts(data) == ["and its yard"]


def spread(content):
    return write(content, page="/MediaBox [0 200 840 800]")


def test_a_chapter_title_on_the_facing_page_comes_first():
    data = spread(text("Chapter 2: Loans", 60, 263, size=24) + lines(PROSE * 3, x=460))
    assert " ".join(shown(data).split()) == " ".join(["Chapter 2: Loans", *PROSE * 3])


def test_a_line_from_the_side_that_is_read_within_a_paragraph_is_doubtful(monkeypatch):
    monkeypatch.setattr(columns, "_is_fold", lambda *_: False)
    monkeypatch.setattr(columns, "are_columns", lambda *_: False)
    body = lines(PROSE * 3, x=460, step=30)
    assert doubts(spread(text("Chapter 2: Loans", 60, 275) + body)) == ["Chapter 2: Loans"]


def test_values_that_were_filled_in_later_stay_beside_their_labels():
    labels = ["Name of the department :", "Yearly limit in days :", "Date of entry into force :"]
    values = ["Central archives", "96 working days", "1 March 2027"]
    [table] = elements(write(lines(labels, step=24) + lines(values, x=260, step=24)))
    assert table.rows == [list(row) for row in zip(labels, values, strict=True)]


@pytest.mark.parametrize(
    ("before", "above", "width", "expected"),
    [("Mean =", "a+b", 16, "Mean = (a+b)/4"), ("Days: 1", "1", 5, "Days: 1 1/4")],
)
def test_a_fraction_is_rebuilt_on_one_line(before, above, width, expected):
    terms = text(above, 115, 393, size=9) + text("4", 112.5 + width / 2, 406, size=9)
    assert shown(write(text(before) + terms + rule(115, 396.5, 115 + width, 396.5))) == expected


def test_an_underlined_heading_over_a_centred_line_is_no_fraction():
    data = write(text("See", 240) + text("Article 4", 270) + rule(270, 402, 314, 402) + text("Loans", 276, 414))
    assert "/" not in shown(data)


def numbered(shown_numbers):
    """`embedded` turns each line round, and keeps only runs of digits as they are."""
    typed = ["".join(reversed(re.split(r"(\D)", number))) for number in shown_numbers]
    return embedded([f"{number} {ARABIC[index % 5][:24]}." for index, number in enumerate(typed)], tables=["cmap"])


def numbers_of(data):
    return [word for word in shown(data).split() if word[0].isascii() and word[0].isdigit()]


@pytest.mark.parametrize(
    ("on_page", "expected"),
    [
        ("1-1 2-1 3-1 1-2 2-2", "1-1 1-2 1-3 2-1 2-2"),
        ("1-1 1-2 1-3 2-1 2-2", "1-1 1-2 1-3 2-1 2-2"),
        ("1.1 2.1 1.2.1 1.2 2.2", "1.1 1.2 1.2.1 2.1 2.2"),
        ("1-4 2-4 1-5", "4-1 4-2 5-1"),
        ("1.5 2.5 3.5 4.5", "1.5 2.5 3.5 4.5"),
        ("1/4 2/4 3/4", "1/4 2/4 3/4"),
        ("3.0 4.0 5.0 2.75 3.75 4.75 1.25 9.5", "3.0 4.0 5.0 2.75 3.75 4.75 1.25 9.5"),
    ],
)
def test_the_series_says_which_way_a_clause_number_runs(on_page, expected):
    assert numbers_of(numbered(on_page.split())) == expected.split()


def test_a_clause_number_with_no_series_is_doubtful():
    assert doubts(numbered(["3-1"])) == ["3-1"]


@pytest.mark.parametrize(
    ("on_page", "expected"),
    [(["-136", "-6,000", "-2"], ["-136", "-6,000", "-2"]), (["-1", "-2", "-3"], ["1-", "2-", "3-"])],
)
def test_a_dash_on_the_left_of_a_figure_is_a_minus_unless_the_figures_count(on_page, expected):
    [table] = [element for element in elements(ruled(on_page)) if element.rows]
    assert [row[-1] for row in table.rows] == expected


def ruled(figures):
    """Arabic lines on the right, each with a figure in the cell on its left."""
    frame = "".join(rule(60, 80 + 30 * row, 550, 80 + 30 * row) for row in range(len(figures) + 1))
    frame += "".join(rule(x, 80, x, 80 + 30 * len(figures)) for x in (60, 150, 550))
    return embedded(ARABIC[: len(figures)], tables=["cmap"], also=frame + lines(figures, y=100, step=30))


def test_a_sign_in_place_of_a_ligature_is_doubtful():
    assert list(doubts(write(text(r"It takes e!ect for the member\(s\) of R&D and Q&a.")))) == ["e!ect"]


def test_a_ligature_is_read_by_its_name_where_the_map_gives_its_code():
    font = TTFont(BytesIO(program(("cmap", "post"))))
    font.setGlyphOrder(["f_f" if name == "uniFB00" else name for name in font.getGlyphOrder()])
    table = CmapSubtable.newSubtable(6)
    table.platformID, table.platEncID, table.language, table.cmap = 1, 0, 0, {33: "f_f"}
    font["cmap"] = newTable("cmap")
    font["cmap"].tableVersion, font["cmap"].tables = 0, [table]
    font["post"].extraNames = []
    font.save(file := BytesIO())
    objects = [
        "<< /Type /Font /Subtype /TrueType /BaseFont /AAAAAD+Sans /FirstChar 33 /LastChar 33 /Widths [690]"
        " /ToUnicode 4 0 R /FontDescriptor << /FontName /AAAAAD+Sans /Flags 4 /FontFile2 5 0 R >> >>",
        stream("1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <21> <0021> endbfchar"),
        stream(file.getvalue(), packed=True),
    ]
    page = "BT /F 12 Tf 72 400 Td (All the sta) Tj /Q 12 Tf (!) Tj ET"
    assert shown(write(page, fonts="/Q 3 0 R", objects=objects)) == "All the staff"


def test_digits_that_the_map_gives_in_two_sets_are_read_in_one(monkeypatch):
    monkeypatch.setattr(meanings.FontProgram, "name", lambda _, glyph: f"arabicindicdigit{glyph}")
    assert shown(embedded([f"{ARABIC[0]} ٢٠٢٣"], claims={"٢": "2", "٣": "3"})).endswith("2023")
