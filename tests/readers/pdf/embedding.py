"""PDFs that embed a real font as Word does: by glyph index, with a map that the test may spoil."""

import re
from functools import cache
from io import BytesIO
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from portal_extract.readers.pdf.characters import DUAL_JOINING, JOINS_BACK, fold
from portal_extract.readers.pdf.fonts.font_tables import in_form
from tests.readers.pdf.writing import stream, write
from tests.support.programs import need

DEJAVU = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
_LAM_ALEF = {"ﻟﺎ": "ﻻ", "ﻠﺎ": "ﻼ", "ﻟﺄ": "ﻷ", "ﻠﺄ": "ﻸ", "ﻟﺈ": "ﻹ", "ﻠﺈ": "ﻺ"}


@cache
def _font():
    need(DEJAVU, "fonts-dejavu-core")
    font = TTFont(DEJAVU)
    subsetter = subset.Subsetter(subset.Options(glyph_names=True, hinting=False, drop_tables=["GPOS", "MATH", "FFTM"]))
    ranges = (range(32, 256), range(0x400, 0x460), range(0x600, 0x700), range(0xFB00, 0xFC00), range(0xFE70, 0xFEFD))
    subsetter.populate(unicodes=[point for points in ranges for point in points] + [0x2022, 0x2605])
    subsetter.subset(font)
    font.save(file := BytesIO())
    return TTFont(BytesIO(file.getvalue())), file.getvalue()


@cache
def program(tables):
    """With these of its tables: "cmap", "post" for glyph names, or "GSUB" with a cmap of plain letters only."""
    font = TTFont(BytesIO(_font()[1]))
    for table in font["cmap"].tables if "GSUB" in tables else ():
        table.cmap = {point: name for point, name in table.cmap.items() if point < 0xFB00}
    for table in font["cmap"].tables if "digits" in tables else ():  # as in Persian fonts, one glyph for all three
        persian = {digit: table.cmap.get(0x6F0 + digit) for digit in range(10)}
        table.cmap |= {zero + digit: name for digit, name in persian.items() if name for zero in (0x30, 0x660)}
    kept = {*tables, "cmap"} if "GSUB" in tables else set(tables)
    for tag in {"cmap", "post", "GSUB"} - kept:
        del font[tag]
    font.save(file := BytesIO())
    return file.getvalue()


def shaped(line):
    """The line as it stands on the page, from left to right, in presentation forms."""
    if not re.search("[ء-ي]", line):
        return line
    forms = ""
    for before, letter, after in zip(f" {line}", line, f"{line[1:]} ", strict=False):
        back, on = before in DUAL_JOINING and letter in JOINS_BACK, letter in DUAL_JOINING and after in JOINS_BACK
        forms += in_form(letter, "MEDIAL" if back and on else "FINAL" if back else "INITIAL") if back or on else letter
    forms = re.sub("|".join(_LAM_ALEF), lambda pair: _LAM_ALEF[pair[0]], forms).replace("\u200c", "")
    return re.sub(r"\d+", lambda number: number[0][::-1], forms)[::-1]


def embedded(*pages, claims=(), tables=(), spoil=None, also=""):
    """Each page is a list of lines. `claims` gives some glyphs, named by their presentation forms, a wrong text."""
    font = _font()[0]
    names, em = font.getBestCmap(), font["head"].unitsPerEm
    drawn = sorted({form for lines in pages for line in lines for form in shaped(line)})
    codes = {form: font.getGlyphID(names[ord(form)]) for form in drawn}
    widths = {form: round(font["hmtx"][names[ord(form)]][0] * 1000 / em) for form in drawn}
    texts = {form: fold(form) for form in drawn} | dict(claims)
    texts = {codes[form]: text for form, text in (spoil(texts) if spoil else texts).items() if form in codes}
    pairs = "".join(f"1 beginbfchar <{c:04x}> <{t.encode('utf-16-be').hex()}> endbfchar\n" for c, t in texts.items())
    listed = " ".join(f"{codes[form]} [{widths[form]}]" for form in drawn)
    objects = [
        "<< /Type /Font /Subtype /Type0 /BaseFont /ABCDEE+DejaVuSans /Encoding /Identity-H /ToUnicode 4 0 R"
        " /DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /ABCDEE+DejaVuSans /CIDToGIDMap /Identity"
        f" /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> /W [{listed}]"
        " /FontDescriptor << /Type /FontDescriptor /FontName /ABCDEE+DejaVuSans /Flags 32 /FontFile2 5 0 R >> >>] >>",
        stream(f"1 begincodespacerange <0000> <ffff> endcodespacerange\n{pairs}"),
        stream(program(tuple(tables)), packed=True),
    ]

    def show(line, row):
        forms = shaped(line)
        x = 60 if forms == line else 540 - sum(map(widths.get, forms)) * 0.011
        return f"BT /E 11 Tf {x:.2f} {700 - 30 * row} Td <{''.join(f'{codes[form]:04X}' for form in forms)}> Tj ET\n"

    contents = ["".join(show(line, row) for row, line in enumerate(lines)) + also for lines in pages]
    return write(*contents, fonts="/E 3 0 R", objects=objects)


def fixture(name):
    return (Path(__file__).parents[3] / "fixtures" / name).read_bytes()
