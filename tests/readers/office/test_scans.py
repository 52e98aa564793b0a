"""Documents that hold their text as a picture."""

import io
import struct

import pytest
from PIL import Image, ImageDraw, ImageFont

from portal_extract.model import Element, Gap, Reading
from portal_extract.readers.office.transcript import pieces_in
from tests.readers.office.files import Read, docx, paragraph, pptx, slide
from tests.readers.office.test_transcript import transcribed
from tests.support.programs import need

LINES = ["Visitors sign in at the reception desk.", "Passes expire at the end of the day.", "Couriers wait outside."]


@pytest.fixture(scope="module")
def scan():
    need("tesseract", "tesseract-ocr")
    pytest.importorskip("tesserocr")
    font = ImageFont.truetype(need("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", "fonts-dejavu-core"), 46)
    image = Image.new("L", (1600, 900), "white")
    for top, line in zip((100, 180, 700), LINES, strict=True):
        ImageDraw.Draw(image).text((100, top), line, font=font)
    return png(image)


def letters(lines):
    return "".join(filter(str.isalpha, "".join(lines)))


def png(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG", dpi=(300, 300))
    return buffer.getvalue()


def pasted(side, crop="", height=None):
    size = f'<wp:extent cx="{side * 12_700}" cy="{(height or side) * 12_700}"/>'
    return paragraph(f'<w:r><w:drawing><wp:inline>{size}<a:blip r:embed="image"/>{crop}</wp:inline></w:drawing></w:r>')


def test_a_pasted_scan_is_recognised_in_its_place_as_it_is_cropped(scan):
    blocks = paragraph("Before"), pasted(450, '<a:srcRect b="50000"/>'), paragraph("After")
    read = Read(docx(*blocks, links={"image": scan}), languages=("en",))
    assert letters(read.lines) == letters(["Before", *LINES[:2], "After"])
    assert read.elements[1].confidence > 0.75


@pytest.mark.parametrize(
    "picture",
    [
        '<p:pic><p:blipFill><a:blip r:embed="image"/></p:blipFill></p:pic>',
        '<p:sp><p:spPr><a:blipFill><a:blip r:embed="image"/></a:blipFill></p:spPr></p:sp>',
    ],
)
def test_a_slide_that_is_only_a_picture_is_recognised(scan, picture):
    read = Read(pptx(slide(), (slide(picture), {"image": scan})), languages=("en",))
    assert letters(read.lines) == letters(LINES)
    assert {element.page for element in read.elements} == {2}


@pytest.mark.parametrize(("side", "image"), [(50, b"a logo"), (450, png(Image.new("RGB", (900, 900), "teal")))])
def test_logos_and_photographs_are_logged_as_ornaments(side, image):
    read = Read(docx(paragraph("Rule"), pasted(side), links={"image": image}))
    assert (read.lines, [(r.kind, r.where) for r in read.removed]) == (
        ["Rule"],
        [("ornament", "paragraph 2, picture 1")],
    )


def lettered(*lines):
    font = ImageFont.truetype("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", 40)
    image = Image.new("L", (900, 100 + 70 * len(lines)), "white")
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((50, 50 + 70 * index), line, font=font)
    return png(image)


@pytest.mark.usefixtures("scan")
def test_a_small_picture_of_rates_is_read_and_a_logo_of_that_size_is_not():
    blocks = paragraph("The daily rates are:"), pasted(216, height=58)
    rates = lettered("Managers receive 250 dinars a day", "Other staff receive 175 dinars a day")
    text = " ".join(Read(docx(*blocks, links={"image": rates}), languages=("en",)).lines)
    assert "250 dinars" in text and "175 dinars" in text
    logo = Read(
        docx(*blocks, links={"image": lettered("Ministry of Public Works", "and Transport")}), languages=("en",)
    )
    assert (logo.lines, [removal.kind for removal in logo.removed]) == (["The daily rates are:"], ["ornament"])


@pytest.mark.usefixtures("scan")
def test_a_picture_in_a_table_is_data_and_the_rows_after_it_keep_their_places():
    rows = (paragraph("Taxi"), pasted(120, height=30)), (paragraph("Bus"), paragraph("None"))
    table = "".join(f"<w:tr><w:tc>{one}</w:tc><w:tc>{other}</w:tc></w:tr>" for one, other in rows)
    data = docx(
        paragraph("Plates"), f"<w:tbl>{table}</w:tbl>", links={"image": lettered("Public transport licence plate")}
    )
    read, blocks = transcribed(data)
    assert read.tables == [[["Taxi", "Public transport licence plate"], ["Bus", "None"]]]
    assert read.elements[1].confidence > 0.5
    assert [(piece.element, piece.row) for piece in pieces_in(blocks)][1:] == [(1, 0), (1, 0), (1, 1), (1, 1)]


@pytest.mark.usefixtures("scan")
@pytest.mark.parametrize("is_first", [False, True])
def test_a_ruled_table_with_no_legible_words_is_never_taken_for_a_logo(is_first):
    image = Image.new("L", (301, 101), "white")
    for left, top in ((0, 0), (150, 0), (0, 50), (150, 50)):
        ImageDraw.Draw(image).rectangle((left, top, left + 150, top + 50), outline=0)
        ImageDraw.Draw(image).line((left + 70, top + 20, left + 75, top + 30, left + 80, top + 20), 0)
    blocks = [paragraph("The rates are paid monthly. " * 20), pasted(120, height=40)]
    read = Read(docx(*(blocks[::-1] if is_first else blocks), links={"image": png(image)}))
    assert len(read.elements) > 1


def test_a_picture_that_is_mostly_illegible_is_one_gap_beside_its_sure_passages(monkeypatch):
    gaps = [Gap("illegible print")] * 3
    texts = [Element("NarrativeText", text, confidence=0.95) for text in ("Mini ter", "Wash your hands")]
    reading = Reading([*texts, *(gap.element() for gap in gaps)], gaps=gaps, unread_share=0.6)
    monkeypatch.setattr("portal_extract.readers.pdf.scanned.read_picture", lambda picture, options: reading)
    read = Read(docx(paragraph("Rule. " * 900), pasted(300), links={"image": png(Image.new("L", (400, 400), "white"))}))
    assert [element.type for element in read.elements] == ["NarrativeText", "Gap", "NarrativeText"]
    assert read.elements[-1].text == "Wash your hands"
    assert list(read.dropped) == ["Mini ter"]


def test_a_small_metafile_that_draws_text_is_a_gap():
    metafile = bytes(18) + struct.pack("<IH", 6, 0x0521) + b"\2\0000250" + struct.pack("<IH", 3, 0)
    read = Read(docx(paragraph("The fee for a drill is ", "fixed."), pasted(40), links={"image": metafile}))
    assert [gap.where for gap in read.content.gaps] == ["paragraph 2, picture 1"]


def test_a_document_that_is_only_an_unreadable_picture_goes_to_review():
    assert Read(docx(paragraph("Annex"), pasted(450), links={"image": b"a metafile"})).reason == "unreadable_content"


def test_clip_art_in_a_cell_is_an_ornament(scan):
    image = Image.new("L", (200, 200), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((40, 5, 160, 160), outline="black", width=3)
    for left in range(20, 180, 12):  # a fence, which has the strokes of a line of print
        draw.line((left, 170, left, 190), fill="black", width=3)
    table = f"<w:tbl><w:tr><w:tc>{pasted(45)}</w:tc><w:tc>{paragraph(LINES[1])}</w:tc></w:tr></w:tbl>"
    assert Read(docx(paragraph(LINES[0]), table, links={"image": png(image)})).lines == LINES[:2]
