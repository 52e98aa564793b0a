"""Scanned tables whose rules are broken, bent, faint or missing."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from portal_extract.readers.pdf.tables.agreement import UNSURE_CELLS
from tests.readers.ocr.samples import needs_ocr
from tests.readers.ocr.test_pages import font, scanned

pytestmark = needs_ocr
FEES = [
    ["الخدمة", "الرسم", "الغرامة"],
    ["تجديد الرخصة", "٥٤٠٠", "٣٢٥"],
    ["نقل الملكية", "٧٥٠", "٤٨"],
    ["شهادة التسجيل", "٢٦٠", "٩٧"],
    ["فحص المركبة", "٣٨٥", "٦٢"],
    ["بدل فاقد", "٤٧٥", "٨٣"],
]
XS, TOP, ROW = (1000, 620, 370, 120), 200, 72  # the columns' edges, from the right
BOTTOM = TOP + ROW * len(FEES)


def text_of_cells(rows, **options):
    page = Image.new("L", (1100, 900), 255)
    for (row, column), text in np.ndenumerate(rows):
        ImageDraw.Draw(page).text((XS[column] - 30, TOP + ROW * row + 46), str(text), 0, font(), "rs", **options)
    return np.array(page)


def rules(xs=XS, rows=range(7), shade=0):
    page = np.full((900, 1100), 255, np.uint8)
    for x in xs:
        page[TOP : BOTTOM + 2, x : x + 2] = shade
    for row in rows:
        page[TOP + ROW * row : TOP + ROW * row + 2, XS[-1] : XS[0]] = shade
    return page


def broken(lines, seed):
    patches = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 48), np.uint8))
    return np.where(np.asarray(patches.resize((1100, 900), Image.Resampling.BICUBIC)) < 85, 255, lines)


def bent(page):
    shifts = np.rint(9 * np.sin(np.arange(page.shape[1]) / 190)).astype(int)
    return np.stack([np.roll(column, shift) for column, shift in zip(page.T, shifts, strict=True)], 1)


def content(*layers):
    return scanned(Image.fromarray(np.minimum.reduce(layers).astype(np.uint8))).content


def tables(*layers):
    found = content(*layers)
    assert not found.gaps
    return [element.rows for element in found.elements]


@pytest.mark.parametrize("seed", range(3))
def test_broken_and_bent_rules_still_part_the_cells(seed):
    assert tables(bent(text_of_cells(FEES)), bent(broken(rules(), seed))) == [FEES]


@pytest.mark.parametrize(
    "lines",
    [rules(shade=215), rules(xs=(1000, 620, 120)), rules(rows=(0, 1, 2, 4, 5, 6)), rules(xs=(), rows=())],
    ids=["paler than ink", "a column's rule lost", "a row's rule lost", "none"],
)
def test_the_text_completes_the_rules(lines):
    assert tables(text_of_cells(FEES), lines) == [FEES]


def test_merged_cells_of_a_worn_table_stay_merged():
    rows = [["", "", ""], *FEES[1:]]
    lines = rules()
    lines[TOP + 2 : TOP + ROW, XS[2] - 2 : XS[1] + 4] = 255
    title = Image.new("L", (1100, 900), 255)
    ImageDraw.Draw(title).text((560, TOP + 46), "جدول الرسوم والغرامات", 0, font(), "ms")
    assert tables(text_of_cells(rows), np.array(title), broken(lines, 0)) == [
        [["جدول الرسوم والغرامات"] * 3, *FEES[1:]]
    ]


def test_bold_words_that_touch_a_rule_keep_their_strokes():
    (rows,) = tables(np.roll(text_of_cells(FEES, stroke_width=1), 17, 0), rules())
    assert [row[0] for row in rows] == [row[0] for row in FEES]


def test_printed_shading_is_not_read():
    dots = np.full((900, 1100), 255)
    dots[TOP:BOTTOM, XS[3] : XS[2]] = np.random.default_rng(0).normal(190, 32, (BOTTOM - TOP, XS[2] - XS[3]))
    assert tables(text_of_cells(FEES), rules(), dots.clip(0, 255)) == [FEES]


def test_ticks_and_dashes_are_kept_and_a_seven_is_no_tick():
    marks = ["✓", "-", "٧", "✓", "-"]
    rows = [FEES[0], *([*row[:2], mark] for row, mark in zip(FEES[1:], marks, strict=True))]
    page = Image.fromarray(text_of_cells([[text.strip("✓-") for text in row] for row in rows]))
    shapes = {"✓": [(0, -9), (7, 0), (24, -24)], "-": [(6, -10), (18, -10)], "٧": []}
    for row, mark in enumerate(marks, 1):
        ImageDraw.Draw(page).line([(300 + x, TOP + ROW * row + 48 + y) for x, y in shapes[mark]], 0, 3)
    assert tables(np.array(page), rules()) == [rows]


def test_a_cell_with_two_figures_that_no_row_explains_is_a_gap():
    page = Image.fromarray(text_of_cells([*FEES[:2], [*FEES[2][:2], ""], *FEES[3:]]))
    for y, figure in ((28, "٤٨٥"), (63, "٩٣٦")):
        ImageDraw.Draw(page).text((XS[2] - 30, TOP + 2 * ROW + y), figure, 0, font(32), "rs")
    assert [gap.reason for gap in content(np.array(page), rules()).gaps] == [UNSURE_CELLS]


@pytest.mark.parametrize("seed", range(12))
def test_any_tangle_of_lines_gives_rules_that_lie_on_the_page(seed):
    from portal_extract.readers.ocr import images, preprocessing

    chance = np.random.default_rng(seed)
    page = Image.fromarray(text_of_cells(FEES)[200 : 200 + chance.integers(3, 400), chance.integers(400, 990) : 1000])
    for _ in range(chance.integers(40)):
        x, y, along, across = *chance.integers(0, page.size), chance.integers(-500, 500), chance.integers(-6, 7)
        end = (x + along, y + across) if chance.random() < 0.5 else (x + across, y + along)
        ImageDraw.Draw(page).line((x, y, *end), int(chance.integers(200)), int(chance.integers(1, 6)))
    prepared = preprocessing.prepare(images.page_image(page))
    for horizontal, at, start, end in prepared.rules:
        rows, columns = prepared.ink.shape if horizontal else prepared.ink.shape[::-1]
        assert 0 <= at <= rows
        assert 0 <= start < end <= columns


def test_zeros_next_to_a_rule_stay_in_their_number():
    page = Image.fromarray(text_of_cells([[row[0], "", ""] for row in FEES]))
    amounts = [["الرسم", "الغرامة"], *([f"{fee}٠٠٠", f"{fine}٠٠٠٠"] for _, fee, fine in FEES[1:])]
    for (row, column), text in np.ndenumerate(amounts):
        ImageDraw.Draw(page).text((XS[column + 1] - 5, TOP + ROW * row + 46), str(text), 0, font(), "rs")
    (rows,) = tables(np.array(page), rules())
    assert [row[1:] for row in rows] == amounts


def test_an_account_that_is_ruled_only_around_its_totals_has_a_row_for_each_item():
    lines = rules(rows=(0, 1, 6))
    lines[TOP + 5 * ROW : TOP + 5 * ROW + 2, XS[-1] : XS[1]] = 0
    rows = [FEES[0], ["رسوم المرور", "", ""], *FEES[2:]]
    assert tables(text_of_cells(rows), lines) == [rows]


def test_a_cell_that_holds_only_an_eastern_zero_is_not_empty():
    rows = [*FEES[:2], ["نقل الملكية", "٠", "٤٨"], *FEES[3:]]
    (table,) = content(text_of_cells(rows), rules()).elements
    assert table.rows == rows
    assert "٠" in table.doubtful


def test_a_cell_that_holds_one_tiny_letter_is_not_empty():
    page = Image.fromarray(text_of_cells([*FEES[:2], ["نقل الملكية", "", "٤٨"], *FEES[3:]]))
    ImageDraw.Draw(page).text((XS[1] - 120, TOP + 2 * ROW + 46), "ج", 0, font(17), "rs")
    found = content(np.array(page), rules())
    assert found.elements[0].rows[2][1] == "ج" or found.gaps


def test_white_text_on_a_header_and_a_column_of_other_colours_is_read():
    text, page = text_of_cells(FEES), np.full((900, 1100), 255)
    page[TOP:BOTTOM, XS[1] : XS[0]] = 135
    page[TOP : TOP + ROW, XS[-1] : XS[0]] = 60
    page = np.where(page < 255, page + (255 - page) * (1 - text / 255), text)
    assert tables(page, rules()) == [FEES]


def test_text_that_runs_up_a_cell_is_read():
    label = Image.new("L", (300, 60), 255)
    ImageDraw.Draw(label).text((150, 42), "رسوم المرور", 0, font(), "ms")
    page = Image.fromarray(text_of_cells([FEES[0], *([*row[:2], ""] for row in FEES[1:])]))
    page.paste(label.rotate(90, expand=True), (220, TOP + ROW + 30))
    lines = rules()
    lines[TOP + ROW + 2 : BOTTOM, XS[3] + 2 : XS[2]] = 255
    assert tables(np.array(page), lines) == [[FEES[0], *([*row[:2], "رسوم المرور"] for row in FEES[1:])]]


def test_ones_above_each_other_in_low_rows_are_no_border():
    rows = [[f"Article {number}", f"Before 1{number} March"] for number in range(2, 10)]
    page, face = Image.new("L", (700, 400), 255), ImageFont.load_default(24)
    draw = ImageDraw.Draw(page)
    for row, texts in enumerate(rows):
        for left, right, text in zip((100, 280), (280, 560), texts, strict=True):
            draw.rectangle((left, 80 + 25 * row, right, 105 + 25 * row), outline=0)
            draw.text((left + 12, 101 + 25 * row), text, 0, face, "ls")
    assert tables(np.array(page)) == [rows]


def test_wrapped_cells_with_no_rules_keep_to_the_row_that_they_are_centred_on():
    names = [
        "الخدمة",
        "تجديد رخصة القيادة\nبعد انتهاء مدتها",
        "نقل الملكية",
        "شهادة تسجيل المركبة\nلأول مرة",
        "بدل فاقد",
    ]
    rows = [[name, *row[1:]] for name, row in zip(names, FEES, strict=False)]
    page, top = Image.new("L", (1100, 900), 255), TOP
    for row in rows:
        height = 52 * (row[0].count("\n") + 1)
        for x, text in zip(XS, row, strict=False):
            for at, line in enumerate(lines := text.split("\n")):
                y = top + height / 2 + 52 * (at - len(lines) / 2)
                ImageDraw.Draw(page).text((x - 30, y), line, 0, font(), "rs")
        top += height
    assert content(np.array(page)).elements[0].rows == [[text.replace("\n", " ") for text in row] for row in rows]
