"""PDFs whose fonts lie about their glyphs, or say nothing."""

import random
import re
import subprocess

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString

from portal_extract.readers.pdf import parallel
from portal_extract.readers.pdf.fonts import letter_parts, solver
from portal_extract.readers.pdf.fonts.voting import DrawnGlyph, Sighting, vote
from portal_extract.text.render import plain_text
from tests.readers.ocr.samples import needs_ocr, pdf, read, share_of_numbers, share_of_words, text_of, truth, words
from tests.readers.ocr.spoiling import legacy, private, remapped, shuffled
from tests.readers.pdf.embedding import embedded, fixture
from tests.readers.pdf.writing import extract, shown, stream, write
from tests.support.files import pdf as standard_font_pdf
from tests.support.programs import need

ARABIC = [
    "تلتزم الشركة بدفع مكافأة الموظف خلال ١٧٥ يوما من تاريخ الحكم.",
    "يكون لكل شريك حق التصويت، وتكتب المحكمة ذلك في سجل المركز.",
    "لا يجوز أن تزيد المدة على ٣٠ يوما كحد أقصى، ويمكن تجديد الترخيص.",
    "يقدم الطلب إلى مكتب الوزارة مع الوثائق المطلوبة قبل نهاية الشهر.",
    "تشكل اللجنة بقرار من الوزير، وتعقد اجتماعاتها في مقر الإدارة.",
]
PERSIAN = ["مبلغ قرارداد پس از تصویب شورا بطور قطعی ۶۶۰ میلیون ریال است.", "گزارش‌های شهرداری چاپ می‌شود."]
ENGLISH = [
    "The officer shall notify each employee of the final decision within 30 days.",
    "Every request must state the reason, the amount and the date of payment.",
    "The committee keeps a record of its meetings for 7 years, under rule 1985.",
]


def says(data):
    return " ".join(shown(data).split())


def doubts(data):
    return [word for element in extract(data).content.elements for word in element.doubtful or ()]


@pytest.fixture
def no_recogniser(monkeypatch):
    monkeypatch.setattr(solver.GlyphSolver, "_recognise", lambda _, glyphs: pytest.fail(f"looked at {glyphs}"))


@pytest.fixture
def without_ocr_extra(monkeypatch):
    monkeypatch.setattr(solver, "find_spec", lambda _: None)


@pytest.mark.parametrize("tables", [(), ("cmap",)])
@pytest.mark.parametrize("lines", [ARABIC, PERSIAN, ENGLISH])
def test_a_sound_map_is_left_alone(lines, tables, no_recogniser):
    data = embedded(lines, tables=tables)
    assert says(data) == " ".join(lines)
    assert not doubts(data)


@pytest.mark.parametrize("table", ["cmap", "post", "GSUB"])
@pytest.mark.parametrize("seed", range(3))
def test_the_fonts_own_tables_overrule_a_shuffled_map(table, seed, no_recogniser):
    def shuffle(texts):
        chance = random.Random(seed)
        return {form: chance.choice([*texts.values(), ""]) if chance.random() < 0.4 else texts[form] for form in texts}

    assert says(embedded(ARABIC, tables=[table], spoil=shuffle)) == " ".join(ARABIC)


def sign_of(font_name, code, width=800):
    font = f"/S << /Subtype /TrueType /BaseFont /A+{font_name} /FirstChar 65 /Widths [{width}] /ToUnicode 3 0 R >>"
    mapped = stream(f"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <41> <{code}> endbfchar")
    return says(write("BT /S 12 Tf 72 400 Td (A) Tj /F 12 Tf ( Tools) Tj ET", fonts=font, objects=[mapped]))


@pytest.mark.parametrize(
    ("code", "width", "sign"),
    [("f0a7", 460, "•"), ("f0fc", 830, "✓"), ("f06e", 760, "•"), ("f06e", 520, "ν"), ("f0be", 990, "─")],
)
def test_libreoffice_gives_the_codes_of_two_fonts_of_signs(code, width, sign):
    assert sign_of("OpenSymbol", code, width) == f"{sign} Tools"


@pytest.mark.parametrize(
    ("font_name", "code", "sign"),
    [
        ("Wingdings-Regular", "f0fe", "☑"),
        ("Wingdings-Regular", "f083", "③"),
        ("Wingdings-Regular", "f0d8", "•"),
        ("Wingdings2", "f052", "☑"),
        ("Wingdings#202", "f0a3", "☐"),
        ("Wingdings2", "f06a", "①"),
        ("Wingdings2", "f07e", "❿"),
        ("Wingdings3", "f071", "•"),
        ("Webdings", "f061", "✓"),
    ],
)
def test_each_font_of_signs_has_its_own_ticks_and_boxes(font_name, code, sign):
    assert sign_of(font_name, code) == f"{sign} Tools"


def test_a_map_of_empty_entries(no_recogniser):
    assert says(embedded(PERSIAN, tables=["cmap"], spoil=lambda texts: dict.fromkeys(texts, ""))) == " ".join(PERSIAN)


def test_digits_come_as_they_are_drawn(no_recogniser):
    claims = {"١": "7", "٧": "1", "٥": "5"}
    assert says(embedded(ARABIC, tables=["cmap"], claims=claims)) == " ".join(ARABIC)


@pytest.mark.parametrize(("form", "claim"), [("ﻛ", "آ"), ("ﻜ", " "), ("ﺘ", "ل"), ("ﻘ", "\ue000")])
def test_the_words_mend_one_wrong_glyph(form, claim, no_recogniser):
    data = embedded(ARABIC, claims={form: claim})
    assert says(data) == " ".join(ARABIC)
    assert not doubts(data)


def test_the_words_mend_a_latin_letter(no_recogniser):
    assert says(embedded(ENGLISH, claims={"m": "q"})) == " ".join(ENGLISH)


def test_a_kashida_is_dropped_whatever_it_claims(no_recogniser):
    stretched = [line.replace("الشركة", "الشـــركة") for line in ARABIC]
    assert says(embedded(stretched, claims={"ـ": "ر"})) == " ".join(ARABIC)


def test_a_lam_alef_that_claims_a_lam_with_tanwin(no_recogniser):
    lines = [*ARABIC, "يعد القرار معمولا به."]
    text = says(embedded([line.replace("لا يجوز", "يمنع") for line in lines], claims={"ﻻ": "لً"}))
    assert text.endswith("يعد القرار معمولاً به.")


@needs_ocr
@pytest.mark.parametrize(("lines", "pair"), [(ARABIC, "١٧"), (ARABIC, "٣٥"), (ENGLISH, "37"), (ENGLISH, "15")])
def test_swapped_digits_are_noticed_by_their_outlines(lines, pair):
    assert says(embedded(lines, claims=zip(pair, pair[::-1], strict=True))) == " ".join(lines)


def test_swapped_digits_are_doubtful_where_nothing_can_read_them(without_ocr_extra):
    assert "70" in doubts(embedded(ENGLISH, claims={"3": "7", "7": "3"}))


def test_an_unsettled_glyph_is_a_gap_and_the_rest_is_delivered(without_ocr_extra):
    content = extract(embedded(ARABIC, claims={"٧": "\ue000"})).content
    text = plain_text(content.elements)
    assert len(content.gaps) == 1
    assert ARABIC[1] in text
    assert "١٥" not in text


def test_a_painted_soft_hyphen_is_a_hyphen():
    assert shown(write("BT /F 12 Tf 72 400 Td (10\xad15 days) Tj ET")) == "10-15 days"
    assert says(embedded(["within 10-15 days"], claims={"-": "\xad"})) == "within 10-15 days"


def test_sound_glyphs_of_another_script_are_left_alone(no_recogniser):
    lines = ["Каждый служащий обязан ежегодно подтверждать свою должность", "Заявление подаётся руководителю лично"]
    assert says(embedded(lines, claims={"ё": "\ue000"})).startswith(lines[0] + " Заявление")


def indesign(texts, widths, content):
    """A font whose codes, from 1, have these texts and these widths."""
    pairs = " ".join(f"<{code:02x}> <{text.encode('utf-16-be').hex()}>" for code, text in enumerate(texts, 1))
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(texts)} beginbfchar {pairs} endbfchar"
    font = f"/A << /Type /Font /Subtype /Type1 /BaseFont /Manal /FirstChar 1 /Widths [{widths}] /ToUnicode 3 0 R >>"
    return write(f"BT /A 12 Tf 300 400 Td {content} ET", fonts=font, objects=[stream(cmap)])


def test_letters_that_indesign_draws_in_two_parts(no_recogniser):
    # The tail of the seen and the sheen is one glyph, their heads have no text, and a hamza has no width.
    texts, widths = ["س", "\ufffd", "\ufffd", "و", "ؤ", "ن", "م", "ر", " "], "300 400 400 500 0 500 500 400 300"
    sheen = "/Span <</ActualText <FEFFFFFD0634> >> BDC <0401> Tj EMC"
    content = f"<060405> Tj {sheen} <0309 0704010208 09 0704010208 07 09 07010208> Tj"
    assert says(indesign(texts, widths, content)) == "رسم مرسوم رسوم شؤون"


def test_actual_text_on_a_space_is_not_seen():
    content = "<01> Tj /Span <</ActualText (7) >> BDC <02> Tj EMC <0304> Tj"
    assert says(indesign("1 no", "500 300 500 500", content)) == "1 no"


@needs_ocr
def test_the_slash_of_a_date_survives_in_a_font_of_unknown_glyphs():
    lines = [*ARABIC, "صدر القرار بتاريخ ٢٣/٣/١٤٣٨ه ويعمل به من ١٥/٦/١٤٤٢ه"]
    assert len(re.findall(r"\d+/\d/\d+", says(embedded(lines, spoil=private)))) == 2


def test_a_number_comes_in_one_script_where_the_font_has_one_glyph_for_all(no_recogniser):
    assert says(embedded(PERSIAN, tables=["cmap", "digits"], claims={"۶": "6"})) == " ".join(PERSIAN)


def test_a_font_that_shows_only_loan_words_is_left_alone(no_recogniser):
    lines = ["Moudawana ijtihad firach iqrar sadaq nasab bounouwwa hadana", "Khol tatliq nafaqa kafala wilaya tamlik"]
    assert says(embedded(lines)) == " ".join(lines)


def test_a_bullet_of_no_known_meaning(no_recogniser):
    assert says(embedded(["• " + ENGLISH[0]], claims={"•": "\ue000"})) == "• " + ENGLISH[0]


def test_a_glyph_that_first_shows_late_in_a_long_file_is_mended_however_the_pages_are_shared(monkeypatch):
    pages = [
        [f"{line[:-1]} {'٠١٢٣٤٥٦٧٨٩'[number % 10] * (1 + number // 10)}" for line in ARABIC] for number in range(26)
    ]
    pages[-1] += ["يعاقب على الغياب وتغيير العنوان بالغرامة المستغرقة للمبلغ الصغير."]
    data = embedded(*pages, claims={"ﻛ": "آ", "ﻐ": "ن"})
    alone = says(data)
    assert pages[-1][-1] in alone
    assert "آ" not in alone
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_WORTH_SHARING", 0.0001)
    monkeypatch.setattr(parallel, "_SAMPLE", 0)
    assert says(data) == alone


def test_a_result_does_not_depend_on_the_files_read_before(without_ocr_extra):
    damaged = embedded(ARABIC, claims={"٧": "\ue000"})
    first = extract(damaged).content
    extract(embedded(ARABIC, tables=["cmap"]))
    assert extract(damaged).content == first


def test_a_letter_drawn_as_a_body_and_its_dots(no_recogniser):
    """As Apple's system font is, here in a Type 3 font."""
    body, dot = "0 0 400 80 re 320 0 80 300 re f", "{0} {1} m {2} {3} l {0} {4} l {5} {3} l f "
    above, below = (
        dot.format(200, 450, 260, 510, 570, 140),
        [dot.format(x, -220, x + 60, -160, -100, x - 60) for x in (120, 260)],
    )
    glyphs = [f"400 0 d0 {body}", f"0 0 d0 {above}", f"0 0 d0 {''.join(below)}"]
    font = (
        "/T << /Type /Font /Subtype /Type3 /FontMatrix [.001 0 0 .001 0 0] /FontBBox [0 -300 400 700] /FirstChar 1"
        " /LastChar 3 /Widths [400 0 0] /Encoding << /Differences [1 /g1 /g2 /g3] >> /ToUnicode 3 0 R"
        " /CharProcs << /g1 4 0 R /g2 5 0 R /g3 6 0 R >> >>"
    )
    cmap = stream("1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <01> <066e> endbfchar")
    data = write("BT /T 12 Tf 400 400 Td <02010301> Tj ET", fonts=font, objects=[cmap, *map(stream, glyphs)])
    assert shown(data) == "ين"
    assert not set(letter_parts.SYMBOLS) & set(shown(data))


def test_a_blank_glyph_that_nothing_names_is_a_space(no_recogniser):
    """As in the fonts that old Windows drivers made, whose glyphs have only numbers."""
    builder, names = FontBuilder(1000, isTTF=False), [".notdef", "G03", "a"]
    builder.setupGlyphOrder(names)
    inked = [0, 0, "rmoveto", 400, 400, -400, "hlineto", "endchar"]
    builder.setupCFF("MSTT", {}, {n: T2CharString(program=inked if n == "a" else ["endchar"]) for n in names}, {})
    font = (
        "/T << /Type /Font /Subtype /Type1 /BaseFont /MSTT /FirstChar 1 /LastChar 2 /Widths [250 500]"
        " /Encoding << /Differences [1 /G03 /a] >> /FontDescriptor << /FontName /MSTT /Flags 4 /FontFile3 3 0 R >> >>"
    )
    program = stream(builder.font["CFF "].compile(builder.font), "/Subtype /Type1C")
    assert shown(write("BT /T 12 Tf 72 400 Td <020102> Tj ET", fonts=font, objects=[program])) == "a a"


def test_the_letters_of_a_bitmap_font_of_tex_go_by_their_codes(no_recogniser):
    names = [f"/a{code}" for code in range(97, 123)]
    font = (
        "/T << /Type /Font /Subtype /Type3 /FontMatrix [.001 0 0 .001 0 0] /FontBBox [0 0 500 700] /FirstChar 97"
        f" /LastChar 122 /Widths [{'500 520 ' * 13}] /Encoding << /Differences [97 {' '.join(names)}] >>"
        f" /CharProcs << {' '.join(f'{name} 3 0 R' for name in names)} >> >>"
    )
    bitmap = stream("500 0 d0 400 0 0 600 0 0 cm BI /W 1 /H 1 /IM true ID 0 EI")
    assert shown(write("BT /T 12 Tf 72 400 Td (statutes) Tj ET", fonts=font, objects=[bitmap])) == "statutes"


@needs_ocr
def test_arabic_at_the_codes_of_mac_roman_is_repaired():
    def mac_roman(texts):
        return {form: "∞Kw«"[n % 4] + "KLMNU"[n % 5] * (n % 4 > 0) for n, form in enumerate(texts)} | {" ": " "}

    assert share_of_words(" ".join(ARABIC), shown(embedded(ARABIC, spoil=mac_roman))) > 0.9


def test_codes_in_a_standard_font_are_never_taken_for_a_broken_map(no_recogniser):
    codes = "wkqa fycécqz xpki bvozèp rdyqlc cèsjgziwq vq lqsf"
    assert text_of(read(standard_font_pdf(codes))) == codes


def test_another_language_is_never_taken_for_a_broken_map(no_recogniser):
    lines = ["Los empleados deberán presentar cada solicitud antes del último día hábil.", "Ningún pago será devuelto."]
    assert says(embedded(lines)) == " ".join(lines)


def test_a_rare_letter_in_code_is_not_in_doubt(monkeypatch):
    monkeypatch.setattr("portal_extract.readers.pdf.fonts.repair._by_glyph", lambda *_: pytest.fail("read again"))
    lines = [
        "install the package and copy these files into another folder before you start",
        "gzip bzcat libz zless xzcat baz",
    ]
    reading = read(embedded(lines).replace(b"+DejaVuSans", b"+DejaVuMono"))
    assert text_of(reading).split() == " ".join(lines).split()
    assert not [element.doubtful for element in reading.content.elements if element.doubtful]


def mojibake(texts):
    return {code: text.encode("cp1251").decode("latin-1") for code, text in texts.items()}


def shifted(texts):
    """Glyph numbers taken for characters: "The" becomes "7KH"."""
    return {code: re.sub("[A-Za-z]", lambda letter: chr(ord(letter[0]) - 29), text) for code, text in texts.items()}


@needs_ocr
@pytest.mark.parametrize(
    ("language", "fault"),
    [("fa", private), ("fa", shuffled), ("fa", legacy), ("ar", shuffled), ("fr", private), ("en", shifted)],
)
def test_a_broken_map_is_repaired(language, fault):
    text = text_of(read(remapped(pdf(language), fault)))
    assert share_of_words(truth(language), text) >= 0.95
    assert share_of_numbers(truth(language), text) == 1


@needs_ocr
def test_shuffled_digits_are_put_right_and_sound_letters_left_alone():
    def wrong_digits(texts):
        return {code: text.translate(str.maketrans("۰۴", "۲۳")) for code, text in texts.items()}

    assert words(text_of(read(remapped(pdf("fa"), wrong_digits)))) == words(truth("fa"))


@needs_ocr
def test_a_chromium_file_that_ghostscript_rewrote(tmp_path):
    (source := tmp_path / "source.pdf").write_bytes(fixture("pdf/fa-columns-chromium-tagged.pdf"))
    command = [need("gs", "ghostscript"), "-q", "-sDEVICE=pdfwrite", "-o", "-", source]
    text = text_of(read(subprocess.run(command, check=True, capture_output=True).stdout))
    wanted = fixture("pdf/fa-columns-chromium-tagged.txt").decode()
    assert share_of_words(wanted, text) >= 0.98
    assert share_of_numbers(wanted, text) == 1


@pytest.mark.parametrize("fault", [private, mojibake])
def test_a_script_that_cannot_be_recognised_is_read_from_its_font_or_not_at_all(fault):
    lines = ["Каждый служащий обязан ежегодно подтверждать свою должность", "Заявление подаётся руководителю лично"]
    assert says(embedded(lines, spoil=fault, tables=["cmap"])) == " ".join(lines)
    assert extract(embedded(lines, spoil=fault)).problem.reason in ("broken_font_map", "ocr_unavailable")


def test_a_font_of_unknown_glyphs_asks_for_the_ocr_extra(without_ocr_extra):
    problem = extract(embedded(ARABIC, spoil=private)).problem
    assert problem.reason == "ocr_unavailable"
    assert "portal-extract[ocr]" in problem.message


@needs_ocr
@pytest.mark.parametrize("lines", [ARABIC, ENGLISH])
def test_a_font_of_unknown_glyphs_is_recognised_from_its_outlines(lines):
    assert words(says(embedded(lines, spoil=private))) == words(" ".join(lines))


def test_votes_find_a_ligature_among_glyphs_of_no_known_meaning():
    codes = {"o": 1, "ffi": 2, "c": 3, "e": 4, "r": 5, "n": 6, "t": 7}
    sightings = []
    for word in ["o ffi c e", "o ffi c e r", "c o r e", "n o t e", "t o n e", "r e n t", "o n c e", "c e n t"]:
        glyphs = tuple(DrawnGlyph(("font", codes[part]), "\ufffd", 0, 1) for part in word.split())
        seen = word.replace(" ", "")
        sightings.append(Sighting(glyphs, seen, (0.5,) * len(seen), (1,) * len(seen)))
    assert {max(texts, key=texts.get): code for (_, code), texts in vote(sightings).items()} == codes
