"""What real scans hold besides clean print: stamps, dark labels, underlines, blots and a scanner's own reading."""

import io

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from portal_extract.model import Options
from portal_extract.readers.ocr import text_layer
from portal_extract.readers.ocr.result import RecognisedLine, RecognisedWord
from portal_extract.readers.pdf.scanned import read_picture
from portal_extract.reasons import Reason
from tests.readers.ocr.samples import needs_ocr, read, share_of_words, text_of
from tests.readers.ocr.spoiling import saved
from tests.support.programs import need

pytestmark = needs_ocr
ARABIC = [
    "يلتزم الموظف بإعادة الأدوات إلى المخزن قبل نهاية الدوام",
    "ولا يجوز إخراج أي جهاز من المبنى دون موافقة مكتوبة",
    "ويتحمل المستعير قيمة الإصلاح إذا ثبت سوء الاستعمال",
    "وتراجع الإدارة هذه القواعد مرة واحدة في كل سنة مالية",
]
RIGHT, TOP, STEP = 1000, 200, 70


def font(size=34):
    return ImageFont.truetype(
        need("/usr/share/fonts/truetype/noto/NotoNaskhArabic-Regular.ttf", "fonts-noto-core"), size
    )


def page_of(lines):
    page = Image.new("RGB", (1100, 900), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((RIGHT, TOP + STEP * row), line, "black", font(), "rs")
    return page


def scanned(page, dpi=200):
    return read(saved([page.filter(ImageFilter.GaussianBlur(0.6))], "TIFF", dpi))


@pytest.mark.parametrize("dpi", [20, 72, 600])
def test_the_stated_size_of_a_page_does_not_matter(dpi):
    page_of(ARABIC).convert("L").save(file := io.BytesIO(), "PDF", resolution=dpi)
    assert share_of_words(" ".join(ARABIC), text_of(read(file.getvalue()))) > 0.94


def test_a_stamp_is_logged_and_the_print_under_it_is_read():
    stamp = Image.new("RGB", (1100, 900), "white")
    draw = ImageDraw.Draw(stamp)
    for radius in (120, 85):
        draw.ellipse((600 - radius, 390 - radius, 600 + radius, 390 + radius), outline=(60, 90, 220), width=6)
    draw.text((600, 375), "وارد", (60, 90, 220), font(44), "mm")
    extraction = scanned(ImageChops.multiply(page_of(ARABIC), stamp))
    assert share_of_words(" ".join(ARABIC), text_of(extraction)) > 0.94
    assert "وارد" not in text_of(extraction)
    assert [(removal.kind, "stamp" in removal.why) for removal in extraction.removed] == [("ornament", True)]


def test_a_large_coloured_title_is_no_stamp():
    page = page_of(["", *ARABIC])
    ImageDraw.Draw(page).text((RIGHT, 170), "دليل العمل", (200, 30, 30), font(96), "rs")
    assert text_of(scanned(page)).startswith("دليل العمل")


def test_a_white_label_on_black_is_read_with_its_line():
    page = page_of(ARABIC)
    draw = ImageDraw.Draw(page)
    draw.rectangle((RIGHT - 130, TOP + 4 * STEP - 34, RIGHT + 6, TOP + 4 * STEP + 14), "black")
    draw.text((RIGHT, TOP + 4 * STEP), "مادة ٢٧", "white", font(), "rs", stroke_width=1)
    draw.text((RIGHT - 142, TOP + 4 * STEP), "تحفظ السجلات في مكان آمن", "black", font(), "rs")
    assert "مادة ٢٧ تحفظ السجلات" in " ".join(text_of(scanned(page)).split())


def test_underlined_headings_and_numbered_items_make_no_table():
    page = page_of(["واجبات المستعير", *[""] * 4, "حقوق المستعير"])
    draw = ImageDraw.Draw(page)
    for row in (0, 5):
        draw.line((RIGHT - 215, TOP + STEP * row + 9, RIGHT, TOP + STEP * row + 9), "black", 2)
    for row, (number, line) in enumerate(zip("٢٣٤٦", ARABIC, strict=True), 1):
        draw.text((RIGHT, TOP + STEP * row), number, "black", font(), "rs")
        draw.text((RIGHT - 60, TOP + STEP * row), line, "black", font(), "rs")
    elements = scanned(page).content.elements
    assert "Table" not in [element.type for element in elements]
    assert elements[0].text == "واجبات المستعير"
    assert f"٣ {ARABIC[1]}" in " ".join(element.text for element in elements)


def test_a_zero_that_ends_a_sentence_is_a_full_stop_and_one_in_a_number_stays():
    text = text_of(scanned(page_of([*ARABIC[:2], "وتكون الغرامة ٢٥٠ دينارا عن كل يوم تأخير ٠"])))
    assert "٢٥٠ دينارا" in text
    assert text.endswith("تأخير .")


@pytest.mark.parametrize("start", [RIGHT - 760, RIGHT - 330])
def test_struck_out_print_is_dropped_and_logged(start):
    page = page_of(ARABIC)
    ImageDraw.Draw(page).line((start, TOP + STEP - 11, RIGHT, TOP + STEP - 11), "black", 2)
    extraction = scanned(page)
    assert "يجوز" not in text_of(extraction)
    assert "struck" in [removal.kind for removal in extraction.removed]
    assert ("موافقة مكتوبة" in text_of(extraction)) == (start == RIGHT - 330)


def test_two_underlined_lines_that_touch_are_not_struck():
    page = page_of(ARABIC)
    draw = ImageDraw.Draw(page)
    for y, text in ((TOP + 5 * STEP, "منشور دوري موجه إلى كافة"), (TOP + 5 * STEP + 40, "البنوك العاملة في الجمهورية")):
        draw.text((RIGHT, y), text, "black", font(), "rs", stroke_width=1)
        draw.line((RIGHT - 380, y + 9, RIGHT, y + 9), "black", 3)
    extraction = scanned(page)
    assert "البنوك العاملة" in text_of(extraction)
    assert "struck" not in [removal.kind for removal in extraction.removed]


def test_a_title_in_a_heavy_rounded_frame_is_read():
    page = page_of(["", "", *ARABIC])
    draw = ImageDraw.Draw(page)
    draw.rounded_rectangle((310, 130, 1030, 270), 25, "black")
    draw.rounded_rectangle((314, 134, 1010, 256), 22, "white")
    draw.text((990, 205), "تعميم بشأن إعارة الأجهزة والأدوات", "black", font(40), "rs")
    assert text_of(scanned(page)).startswith("تعميم بشأن إعارة")


def test_display_type_is_read_at_its_own_size():
    page = page_of(["", *ARABIC])
    heavy = ImageFont.truetype(need("/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf", "fonts-dejavu"), 130)
    ImageDraw.Draw(page).text((120, 190), "Good Order", "black", heavy, "ls", stroke_width=5)
    extraction = scanned(page)
    assert text_of(extraction).startswith("Good Order")
    assert not extraction.content.gaps


def test_coloured_text_in_the_angle_of_a_frame_is_no_stamp():
    page, gold = page_of(ARABIC[:2]), (170, 120, 20)
    draw = ImageDraw.Draw(page)
    draw.line((1070, 400, 1070, 820, 700, 820), gold, 5)
    draw.text((RIGHT, 600), ARABIC[2], gold, font(), "rs")
    assert share_of_words(" ".join(ARABIC[:3]), text_of(scanned(page))) > 0.94


def test_lines_that_touch_each_other_are_parted():
    page = page_of([])
    bold = ImageFont.truetype(need("/usr/share/fonts/truetype/noto/NotoNaskhArabic-Bold.ttf", "fonts-noto-core"), 34)
    for row, line in enumerate(ARABIC):
        ImageDraw.Draw(page).text((RIGHT, TOP + 30 * row), line, "black", bold, "rs")
    assert share_of_words(" ".join(ARABIC), text_of(scanned(page))) > 0.8


def test_a_cover_keeps_the_dots_of_its_title_among_specks():
    page, chance = Image.new("L", (1700, 2200), 255), np.random.default_rng(0)
    draw = ImageDraw.Draw(page)
    for x, y in chance.integers((50, 1500), (1650, 2150), (200, 2)).tolist():
        draw.ellipse((x, y, x + 16, y + 16), 0)
    draw.text((1550, 700), "سياسة حماية البيانات الشخصية", 0, font(130), "rs")
    assert scanned(page).content.elements[0].text == "سياسة حماية البيانات الشخصية"


def scribbled(page, left, y, length):
    turns = np.linspace(0, length / 4, 300)
    loops = zip(left + 4 * turns + 9 * np.cos(turns), y + 11 * np.sin(1.7 * turns), strict=True)
    ImageDraw.Draw(page).line(list(loops), "black", 3)
    return page


def test_writing_beside_a_line_of_the_text_is_a_gap_and_the_same_under_the_text_is_not():
    lines = [*ARABIC[:2], "وتكون مدة الإعارة", *ARABIC[2:]]
    assert scanned(scribbled(page_of(lines), 450, TOP + 2 * STEP - 8, 150)).content.gaps
    assert not scanned(scribbled(page_of(lines), 450, TOP + 7 * STEP, 150)).content.gaps


def blotted(page, box):
    page.paste(page.filter(ImageFilter.GaussianBlur(5)).crop(box).point(lambda shade: 255 * (shade > 215)), box)
    return page


def test_an_illegible_motto_in_the_letterhead_is_no_gap():
    page = page_of(["", "", *ARABIC])
    ImageDraw.Draw(page).text((RIGHT, 150), "وزارة الأشغال العامة والإسكان", "black", font(), "rs")
    extraction = scanned(blotted(page, (560, 100, 1100, 180)))
    assert not extraction.content.gaps
    assert "ornament" in [removal.kind for removal in extraction.removed]


def test_a_cover_with_white_and_black_print_gives_both():
    page = Image.new("RGB", (1100, 900), (40, 150, 160))
    for row, line in enumerate(ARABIC):
        ImageDraw.Draw(page).text((RIGHT, TOP + 2 * STEP * row), line, ("white", "black")[row % 2], font(44), "rs")
    assert share_of_words(" ".join(ARABIC), text_of(scanned(page))) > 0.9


def test_a_number_is_doubtful_when_a_second_look_finds_another(monkeypatch):
    from portal_extract.readers.ocr.lines import LineImage
    from portal_extract.readers.ocr.network import ALPHABET

    page, look_again = page_of([*ARABIC[:2], "وتكون الغرامة ٢٥٠ دينارا عن كل ٧ أيام"]), LineImage.look_again

    def taking_two_for_three(line, *edges, **options):
        frames, swapped = look_again(line, *edges, **options), [ALPHABET.index(digit) for digit in "٢٣"]
        frames.characters[:, swapped] = frames.characters[:, swapped[::-1]]
        return frames

    def doubtful_numbers():
        return {word for element in scanned(page).content.elements for word in element.doubtful if word.isdigit()}

    assert doubtful_numbers() == set()
    monkeypatch.setattr(LineImage, "look_again", taking_two_for_three)
    assert doubtful_numbers() in ({"٢٥٠"}, {"٣٥٠"})


def test_an_illegible_line_is_a_gap_in_its_place_and_the_rest_is_delivered():
    page = page_of([*ARABIC, ARABIC[0], *ARABIC])
    strip = (0, TOP + 4 * STEP - 45, 1100, TOP + 4 * STEP + 25)
    extraction = scanned(blotted(page, strip))
    before, _, after = text_of(extraction).partition("[unread: illegible print, 1 line, page 1]")
    assert min(share_of_words(" ".join(ARABIC), part) for part in (before, after)) > 0.94
    assert len(extraction.content.gaps) == 1


def test_a_page_that_is_mostly_illegible_goes_to_review():
    page = page_of(ARABIC * 2).filter(ImageFilter.GaussianBlur(5)).point(lambda shade: 255 * (shade > 215))
    assert scanned(page).problem.reason == Reason.LOW_CONFIDENCE


def test_a_low_picture_of_a_table_is_not_taken_to_lie_on_its_side():
    picture = Image.new("L", (900, 220), 255)
    draw = ImageDraw.Draw(picture)
    rows = [["الدرجة", "البدل اليومي"], ["مدير", "٢٥٠"], ["موظف", "١٧٥"]]
    for (row, column), text in np.ndenumerate(rows):
        draw.rectangle((450 - 448 * column, 2 + 72 * row, 898 - 448 * column, 74 + 72 * row), outline=0, width=2)
        draw.text((675 - 450 * column, 38 + 72 * row), str(text), 0, font(), "mm")
    assert [element.rows for element in read_picture(picture, Options()).elements] == [rows]


def recognised(text, confidence=0.99):
    words = [RecognisedWord(word, at, at + 0.8, confidence) for at, word in enumerate(text.split())]
    return RecognisedLine(words, 0, 10, 8, 10, bold=False)


def test_a_scanners_layer_raises_a_doubt_and_changes_no_number():
    lines = [recognised("Vu le décret 358 du 12 octobre 1999"), recognised("en sa séance du 26 avril 2000")]
    text_layer.compare(lines, ["Vu le décret 358 du 12 octobre 1999", "en sa séance du 20 avril 2000"])
    assert [word.text for line in lines for word in line.words if word.doubtful] == ["26"]


def test_a_layer_whose_numbers_are_mostly_wrong_is_not_heard():
    lines = [recognised("Vu le décret 358 du 12 octobre 1999")]
    text_layer.compare(lines, ["Vu le décret 853 du 21 octobre 9991"])
    assert not any(word.doubtful for word in lines[0].words)


def test_a_layer_supplies_a_known_word_for_an_unsure_one():
    lines = [recognised("sur proposbon du ministre de tutelle", 0.5)]
    text_layer.compare(lines, ["sur proposition du ministre de tutelle"])
    assert lines[0].words[1].text == "proposition"


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_header_that_runs_down_the_margin_is_read(degrees):
    header = Image.new("RGB", (600, 60), "white")
    ImageDraw.Draw(header).text((580, 42), "الجريدة الرسمية العدد ٢٩ مكرر", "black", font(), "rs")
    page = page_of(ARABIC)
    page.paste(header.rotate(degrees, expand=True), (40, 150))
    *body, last = scanned(page).content.elements
    assert last.text == "الجريدة الرسمية العدد ٢٩ مكرر"
    assert share_of_words(" ".join(ARABIC), " ".join(element.text for element in body)) > 0.94
    assert last.box[2] < min(element.box[0] for element in body)


def test_a_title_whose_joins_are_drawn_out_is_no_frame():
    page = page_of(["", *ARABIC])
    ImageDraw.Draw(page).text((750, 160), "قوانـــــين", "black", font(110), "rs", stroke_width=2)
    assert text_of(scanned(page)).startswith("قوانين")


def test_close_columns_with_a_rule_between_them_are_not_mixed():
    page, lines = Image.new("RGB", (1700, 900), "white"), [ARABIC[0], *ARABIC[1:] * 2]
    draw = ImageDraw.Draw(page)
    draw.line((850, 120, 850, 700), "black", 3)
    for row, line in enumerate(lines):
        draw.text((860, TOP + STEP * row), line, "black", font(), "ls")
        draw.text((840, TOP + STEP * row), ARABIC[0], "black", font(), "rs")
    assert share_of_words(" ".join(lines + ARABIC[:1] * 7), text_of(scanned(page))) > 0.9


def test_a_word_that_runs_under_a_signature_is_doubtful():
    page = page_of([*ARABIC, "", "مدير المخزن"])
    left, y = RIGHT - font().getlength("مدير المخزن"), TOP + 5 * STEP
    ImageDraw.Draw(page).line((left - 90, y + 160, left - 4, y - 10, left - 16, y - 14, left - 120, y - 90), "black", 4)
    assert scanned(page).content.elements[-1].doubtful == ("المخزن",)


def test_a_blank_page_with_bands_of_specks_has_no_gap():
    page, chance = Image.new("L", (1700, 2200), 255), np.random.default_rng(0)
    for x, y in chance.integers((100, 500), (1500, 1500), (8, 2)).tolist():
        for left in range(x, x + 84, 7):
            ImageDraw.Draw(page).ellipse((left, y, left + 3, y + chance.integers(3, 9)), 0)
    extraction = scanned(page)
    assert extraction.problem.reason != Reason.LOW_CONFIDENCE
