"""A number that may have lost a digit is doubtful, however sure the network is of the rest."""

import re

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from portal_extract.readers.ocr import lines, numbers, signs
from portal_extract.readers.ocr.languages import Languages
from portal_extract.readers.ocr.network import ALPHABET, BLANK
from portal_extract.readers.ocr.places import Places
from portal_extract.readers.ocr.plausibility import Plausibility
from portal_extract.readers.ocr.read_line import ReadLine
from portal_extract.readers.ocr.regions import LineSorter
from portal_extract.readers.ocr.result import RecognisedWord, Stroke
from portal_extract.readers.ocr.strokes import Strokes
from portal_extract.readers.ocr.tesseract import Tesseract
from portal_extract.readers.ocr.words import LineReader
from tests.readers.ocr.samples import needs_ocr, text_of
from tests.readers.ocr.test_pages import ARABIC, RIGHT, STEP, TOP, font, page_of, scanned
from tests.support.programs import need

pytestmark = needs_ocr
LEFT = 50
PROSE = (
    "Every member shall return the tools before the end of the day",
    "and no tool may leave the building without written consent",
    "from the manager, who reviews these rules once in each year.",
)


def printed(text):
    ink = Image.new("L", (400, 100))
    ImageDraw.Draw(ink).text((LEFT, 60), text, 255, font(), "ls")
    (image,) = lines.within(np.array(ink), 0, 0, 22)
    return np.array(ink), image


def word(image, text, before=""):
    return RecognisedWord(text, *(LEFT - image.x + font().getlength(part) for part in (before, before + text)), 1)


@pytest.mark.parametrize(("reading", "is_doubtful"), [("٥٤٠٠", False), ("٥٤٠", True)])
def test_a_zero_that_no_word_holds_raises_a_doubt(reading, is_doubtful):
    ink, image = printed("٥٤٠٠")
    numbers.check([ReadLine(image, [number := word(image, reading)])], ink, [])
    assert number.doubtful == is_doubtful


def test_a_rule_beside_a_number_is_no_lost_digit():
    ink, image = printed("٥٤٠٠")
    ink[:, LEFT - 7 : LEFT - 5] = 255
    numbers.check([ReadLine(image, [number := word(image, "٥٤٠٠")])], ink, [Stroke(False, LEFT - 6, 0, 100)])
    assert not number.doubtful


@pytest.mark.parametrize(("first", "is_doubtful"), [("l", True), ("[", True), ("(", False), ("-", False)])
def test_a_sign_that_may_be_a_worn_digit_raises_a_doubt(first, is_doubtful):
    ink, image = printed("150")
    words = [word(image, "1"), word(image, "50", "1")]
    words[0].text = first
    numbers.check([ReadLine(image, words)], ink, [])
    assert words[1].doubtful == is_doubtful


def test_dust_under_a_number_is_no_zero():
    ink, _ = printed("١٢")
    ink[68:72, LEFT + 34 : LEFT + 38] = 255
    assert Strokes(ink).glyphs(4, 0, 400) == 2


def test_a_run_of_zeros_is_counted_in_the_ink():
    _, image = printed("٧٣٠٠٠٠")
    *_, lost, _ = (character.frame for runs in image.first_reading for run in runs for character in run.characters)
    image.frames.characters[lost - 1 : lost + 3] = np.eye(len(ALPHABET))[BLANK]
    del image.first_reading
    image.look_again = lambda *_, **__: image.frames  # every look misses that zero
    (number,) = LineReader(image, Languages([image], ("ar",)), Tesseract()).read()
    assert (number.text, number.doubtful) == ("٧٣٠٠٠", True)


def latin_page(*lines):
    """Prose, and then these lines."""
    page = page_of([])
    for row, line in enumerate((*PROSE, *lines)):
        ImageDraw.Draw(page).text((100, TOP + STEP * row), line, "black", latin_font(), "ls")
    return page


def latin_font(size=32):
    return ImageFont.truetype(need("/usr/share/fonts/truetype/noto/NotoSans-Regular.ttf", "fonts-noto-core"), size)


def doubts(extraction):
    return [word for element in extraction.content.elements for word in element.doubtful]


@pytest.mark.parametrize("line", ["Amending $100 to $760 and $6,000 to $0", "Amending 115 € to 32 € in each month"])
def test_a_currency_sign_is_no_digit(line):
    extraction = scanned(latin_page(line))
    assert line in text_of(extraction)
    assert doubts(extraction) == []


def test_a_dollar_sign_that_is_as_low_as_the_digits_may_be_a_five():
    ink, image = printed("550")
    words = [word(image, "5"), word(image, "50", "5")]
    words[0].text = "$"
    numbers.check([ReadLine(image, words)], ink, [])
    assert words[1].doubtful


def test_french_ordinals_and_accented_capitals():
    lines = "RÈGLEMENT DE LA SOCIÉTÉ", "Il est applicable à partir du 1er mai pour les membres et les invités"
    page = page_of([])
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((60, TOP + STEP * row), line, "black", latin_font(28), "ls")
    assert text_of(scanned(page)).split() == " ".join(lines).split()


def test_currency_signs_that_stand_apart_from_their_amounts_are_no_gap():
    page = latin_page()
    for row, (item, amount) in enumerate([("Salaries", "6,000"), ("Printing", "1,500"), ("Postage", "9,331")], 3):
        for x, text in ((100, item), (600, "$"), (880, amount)):
            ImageDraw.Draw(page).text((x, TOP + STEP * row), text, "black", latin_font(), "ls")
    assert "Gap" not in [element.type for element in scanned(page).content.elements]


@pytest.mark.parametrize(("label", "read", "meant"), [("", "l2kl", "12kl"), ("Section", "l2", "12"), ("", "l", "l")])
def test_the_first_item_of_a_list_is_no_letter(label, read, meant):
    _, image = printed("150")
    items = [[RecognisedWord(text, at, at + 1, 1) for at, text in enumerate(f"{label} {n} .".split())] for n in read]
    numbers.check([ReadLine(image, words) for words in items], np.zeros((100, 400), np.uint8), [])
    assert [words[-2].text for words in items] == list(meant)


def test_the_rim_of_a_punched_hole_is_no_bracket():
    page = latin_page()
    ImageDraw.Draw(page).arc((25, TOP + STEP - 26, 60, TOP + STEP + 6), 110, 250, "black", 2)
    assert text_of(scanned(page)).split() == " ".join(PROSE).split()


def test_inequalities_are_known_by_their_shape():
    page, line = latin_page(), "Loans of ≤ 15 days or < 2 kg are free at ages ≥ 60"
    maths = ImageFont.truetype(need("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "fonts-dejavu"), 30)
    ImageDraw.Draw(page).text((100, TOP + STEP * len(PROSE)), line, "black", maths, "ls")
    assert line in text_of(scanned(page))


@pytest.mark.parametrize(
    ("text", "doubted"),
    [
        ("pendant S ans", ["S"]),
        ("s 10 jours", ["s"]),
        ("9|pm to Sam or 6|am", ["Sam"]),
        ("Sam has 6 am", []),
        ("s|'|il le|(|s|) U|.|S|. it|'|s 10 s", []),
    ],
)
def test_an_s_that_may_be_a_five_or_a_sign_is_doubtful(text, doubted):
    _, image = printed("150")
    words = [RecognisedWord(found[0], found.start(), found.end(), 1) for found in re.finditer(r"[^ |]+", text)]
    for one in words:
        one.right += text[one.right : one.right + 1] == "|"
    numbers.check([ReadLine(image, words)], np.zeros((100, 400), np.uint8), [])
    assert [one.text for one in words if one.doubtful and one.text.isalpha()] == doubted


@pytest.mark.parametrize(("size", "doubted"), [(32, []), (54, ["246"])])
def test_a_number_that_is_larger_than_its_line_was_filled_in(size, doubted):
    page = latin_page("Issued as ordinance")
    ImageDraw.Draw(page).text((415, TOP + STEP * len(PROSE)), "246", "black", latin_font(size), "ls")
    assert doubts(scanned(page)) == doubted


def test_groups_of_thousands_keep_their_order_in_an_arabic_page():
    page = page_of(ARABIC)
    ImageDraw.Draw(page).text((RIGHT, TOP + STEP * 4), "725 480", "black", latin_font(), "rs")
    extraction = scanned(page)
    assert "725 480" in text_of(extraction)
    assert "725 480" in doubts(extraction)


def test_a_column_of_eastern_zeros_is_known_by_its_rows():
    page, rows = page_of(ARABIC[:2]), [["الصنف", "العدد", "التالف", "الباقي", "المعار"]]
    rows += [
        [name, "٢٥", zero, "٤٦", "٧٨"]
        for name, zero in zip(("مطارق", "مناشير", "مفاتيح"), ("٠", "٠", "١٣"), strict=True)
    ]
    draw = ImageDraw.Draw(page)
    for (row, column), text in np.ndenumerate(rows):
        left, top = RIGHT - 170 * (column + 1), 350 + STEP * row
        draw.rectangle((left, top, left + 170, top + STEP), outline="black", width=2)
        draw.text((left + 85, top + 45), str(text), "black", font(), "ms")
    (table,) = (element for element in scanned(page).content.elements if element.rows)
    assert [row[2] for row in table.rows[1:]] == ["٠", "٠", "١٣"]


def test_a_few_rows_with_no_rules_are_read_across():
    page = latin_page()
    rows = [
        ("Members of one year", "may borrow two tools for a week"),
        ("Members of ten years", "may borrow six tools for a month"),
    ]
    for (row, column), text in np.ndenumerate([*rows, ("All of the other users", "may borrow one tool for one day")]):
        place = 100 + 430 * column, TOP + STEP * len(PROSE) + 75 * row
        ImageDraw.Draw(page).text(place, str(text), "black", latin_font(), "ls")
    assert " ".join(rows[1]) in " ".join(text_of(scanned(page)).split())


def sorted_with(text, place, size, words, stamps=(), height=1400):
    """What becomes of one more line beside the prose, if it is read as these words: text, a gap or an ornament."""
    page = latin_page("Issued under the", PROSE[0])
    ImageDraw.Draw(page).text(place, text, "black", latin_font(size), "ls")
    images = lines.within(255 - np.array(page.convert("L")), 0, 0, 22)
    own = min(images, key=lambda image: abs(image.box[0] - place[0]) + abs(image.box[3] - place[1]))
    read = [ReadLine(image, [RecognisedWord("prose", 0, 9, 1)] * 2) for image in images if image is not own]
    line = ReadLine(own, [RecognisedWord(text, at, at + 1, chance) for at, (text, chance) in enumerate(words.items())])
    found = LineSorter(Places([*read, line], [], 1100, height, is_page=True)).sort(list(stamps), [], lambda _: [])
    return "gap" if found.unread else "text" if len(found.text) > len(read) else "ornament"


@pytest.mark.parametrize(
    ("text", "place", "size", "words", "fate"),
    [
        ("Rules of Conduct", (420, 158), 70, {"Rulcs": 0.2, "Concluet": 0.1}, "gap"),
        ("Rules of Conduct", (420, 60), 70, {"Rulcs": 0.2, "Concluet": 0.1}, "ornament"),
        ("0808080808080808080808", (100, TOP + 35), 22, {}, "gap"),
        ("0231-30-2019", (800, 110), 32, {"0231": 0.4, "7019": 0.3}, "gap"),
        ("99/8/11", (800, 110), 44, {"99871": 0.17}, "gap"),
        ("the Director", (700, 800), 32, {"the": 0.9, "Dircctor": 0}, "gap"),
        ("the Director", (700, 800), 32, {"tlc": 0.3, "Dircctor": 0}, "ornament"),
    ],
    ids=[
        "display type",
        "masthead",
        "small figures",
        "a stamped reference",
        "a written date",
        "a signer",
        "a scribble",
    ],
)
def test_what_cannot_be_read_is_a_gap_unless_it_is_an_ornament(text, place, size, words, fate):
    assert sorted_with(text, place, size, words) == fate


def test_what_ends_a_line_is_no_ornament():
    place = 410, TOP + 3 * STEP
    assert sorted_with("585", place, 66, {"58/5": 0.1}, [(500, 360, 600, 440)]) == "gap"
    for chance, fate in ((0.9, "text"), (0.55, "gap")):
        assert sorted_with("the Board", place, 58, {"Board": chance}, [(400, 350, 700, 440)]) == fate


@pytest.mark.parametrize(("chance", "fate"), [(0.3, "gap"), (0.55, "text")])
def test_a_date_in_the_head_is_judged_by_its_digits(chance, fate):
    assert sorted_with("Date 12/3/1996", (700, TOP + 3 * STEP), 32, {"Date": 1, "17/8/1006": chance}, (), 2400) == fate


def test_a_decimal_comma_that_tesseract_drops_is_kept(monkeypatch):
    real = Tesseract.read

    def without_commas(*arguments):
        return [replace(found, text=found.text.replace(",", ""), confidence=0.96) for found in real(*arguments)]

    monkeypatch.setattr(Tesseract, "read", without_commas)
    extraction = scanned(latin_page("The rate is 2,5 points"))
    assert "is 2,5 points" in text_of(extraction)
    assert doubts(extraction) == ["2,5"]


def test_a_short_word_between_the_lines_of_a_title_is_text():
    page = page_of([])
    for row, line in enumerate(("BYLAWS", "OF", "THE TOOL LIBRARY", *PROSE)):
        ImageDraw.Draw(page).text((550, TOP + STEP * row), line, "black", latin_font(), "ms")
    assert text_of(scanned(page)).split()[:3] == ["BYLAWS", "OF", "THE"]


def test_a_roman_numeral_has_no_small_letter():
    page = latin_page()
    serif = ImageFont.truetype(need("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", "fonts-dejavu"), 30)
    ImageDraw.Draw(page).text((100, TOP + STEP * len(PROSE)), "Ill members pay in term Il", "black", serif, "ls")
    assert "Ill members pay in term II" in text_of(scanned(page))


def test_a_stroke_that_stands_alone_is_no_sure_one():
    assert doubts(scanned(latin_page("1", "The fee is 1 dollar"))) == ["1"]


def test_a_year_is_likelier_with_its_era_than_with_another_digit():
    score = Plausibility("ara", ["eng"], 0, has_arabic=True).score
    assert score("ـه2021") > score("42021") - 1


@pytest.mark.parametrize(("sign", "read"), [("ــ", "-"), (".", ".")])
def test_a_flat_stroke_is_no_full_stop(sign, read):
    _, image = printed(f"\u202d12 {sign}")
    words = [word(image, ".", "12 ")]
    words[0].left, words[0].right = words[0].left - 2, image.ink.shape[1]
    signs.read_dashes(image, words)
    assert words[0].text == "."  # it ends the line
    signs.read_dashes(image, [*words, RecognisedWord("12", 0, 1, 1)])
    assert words[0].text == read
