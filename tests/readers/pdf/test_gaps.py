"""What cannot be read is a gap or a doubt in its place. Only a letterhead or a lone sign may pass for an ornament."""

import re

import pytest

from portal_extract.model import Limits
from portal_extract.readers.ocr.network import ALPHABET
from portal_extract.readers.pdf.fonts import sampling
from portal_extract.readers.pdf.layout.document import condense, lay_out
from portal_extract.readers.pdf.page import UNKNOWN, PdfPage
from tests.readers.ocr.samples import needs_ocr
from tests.readers.ocr.spoiling import private
from tests.readers.ocr.test_doubts import with_odds
from tests.readers.pdf.embedding import embedded
from tests.readers.pdf.test_font_repair import ARABIC, ENGLISH, doubts, says
from tests.readers.pdf.test_word_spacing import glyphs, read
from tests.readers.pdf.writing import rule, text, write

LINE = "The fee is due in March, and is paid at the office."
BODY = [(LINE, 100, 300 + 14 * row) for row in range(6)]


def laid_out(*pages):
    """Each page is a list of (text, x, y)."""
    units = ([unit for line in lines for unit in glyphs(*line)] for lines in pages)
    return lay_out([condense(PdfPage(number, 600, 800, each)) for number, each in enumerate(units, 1)], Limits())


@pytest.mark.parametrize(
    "pages",
    [
        [BODY, [(UNKNOWN * 9, 100, 80), *BODY]],
        [[(UNKNOWN * 60, 100, 80), *BODY]],
        [[(LINE, 100, 60), (UNKNOWN * 9, 100, 80), *BODY]],
        [[*((UNKNOWN * 9, 100, 60 + 14 * row) for row in range(5)), *BODY]],
        [[(UNKNOWN * 9, 100, 66), (UNKNOWN * 9, 100, 80), BODY[0]]],
    ],
    ids=["later page", "wide", "under the text", "many lines", "most of the page"],
)
def test_unknown_glyphs_at_the_top_that_are_no_letterhead_are_one_gap(pages):
    reading = laid_out(*pages)
    assert (len(reading.gaps), [each for each in reading.removed if each.kind == "ornament"]) == (1, [])


@pytest.mark.parametrize(
    "heads",
    [
        [(f"Article {UNKNOWN}", 100, 140)] * 3,
        [(f"Fee {UNKNOWN}0 a day", 100, 140)] * 2,
        [(f"Fee {UNKNOWN}0 a day", 100, 250)] * 3,
        [(f"Fee {UNKNOWN}0 a day", x, 140) for x in (100, 130, 160)],
        [(f"{LINE} It is {UNKNOWN}0 a day.", 100, 140)] * 3,
    ],
    ids=["heading", "two pages", "low", "other places", "wide"],
)
def test_nor_is_each_line_with_an_unknown_glyph_that_several_pages_have(heads):
    names = ["Loans", "Books", "Tools"]
    pages = [[(f"{line} {name}", x, y), *BODY] for (line, x, y), name in zip(heads, names, strict=False)]
    assert not [each for each in laid_out(*pages).removed if each.kind == "ornament"]


def test_an_unknown_sign_is_reported_with_its_line_and_alone_is_an_ornament():
    reading = read(glyphs("Daily fee") + glyphs(UNKNOWN * 2, 400) + glyphs(UNKNOWN, y=500))
    assert ([each.kind for each in reading.removed], len(reading.gaps)) == (["ornament"], 1)
    assert UNKNOWN * 2 in " ".join(each.text for each in reading.elements)


def test_two_unreadable_blocks_are_two_gaps_each_in_its_own_column():
    def column(name, x, unread):
        texts = [UNKNOWN * 30 if row == unread else f"{name} the tools go back on the shelf" for row in range(14)]
        return [(line, x, 200 + 14 * row) for row, line in enumerate(texts)]

    reading = laid_out(column("one", 40, 10) + column("two", 320, 3))
    order = re.findall(r"one|two|unread", " ".join(each.text for each in reading.elements))
    assert order == ["one"] * 10 + ["unread"] + ["one"] * 3 + ["two"] * 3 + ["unread"] + ["two"] * 10


@pytest.mark.parametrize("is_stacked", [False, True])
def test_a_fraction_whose_term_has_two_lines_is_doubtful(is_stacked):
    terms = text("a+b", 115, 393, size=6) + text("4", 118.5, 404, size=6) + text("c+d", 115, 387, size=6) * is_stacked
    data = write(text("Mean =") + terms + rule(115, 396.5, 125, 396.5))
    assert ("/4" in says(data), bool(doubts(data))) == (True, is_stacked)


@needs_ocr
def test_swapped_digits_are_doubtful_if_the_recogniser_sees_nothing(monkeypatch):
    monkeypatch.setattr(sampling, "recognise_words", lambda *_: [])
    data = embedded(ENGLISH, claims={"3": "7", "7": "3"})
    assert set(re.findall(r"\d+", says(data))) - {"30", "7", "1985"} <= set(doubts(data))


@needs_ocr
@pytest.mark.parametrize("spoil", [private, None], ids=["no map", "other digits swapped"])
def test_a_digit_that_the_recogniser_takes_for_one_of_another_shape_is_doubtful(monkeypatch, spoil):
    def misread(odds):
        pair = list(map(ALPHABET.index, "٧٥"))
        odds[:, pair] = odds[:, pair[::-1]]

    with_odds(monkeypatch, misread)
    data = embedded(ARABIC, claims={"٣": "٠", "٠": "٣"}, spoil=spoil)
    assert "١٧٥" in says(data) or any("١" in word for word in doubts(data))
