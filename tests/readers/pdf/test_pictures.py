"""Ornaments are logged, unreadable content is a gap, and all ink is accounted for."""

import random

import pypdfium2
import pytest
from PIL import Image, ImageDraw

from portal_extract.model import Limits
from portal_extract.readers.ocr import tesseract
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.content.page_content import Drawing
from portal_extract.reasons import Reason
from tests.readers.ocr.samples import needs_ocr
from tests.readers.pdf.ink import unaccounted_ink
from tests.readers.pdf.regulations import FIXTURES
from tests.readers.pdf.writing import extract, lines, stream, text, write

PROSE = [
    "Members may borrow the tools of the workshop for one week at a time, and",
    "shall return them cleaned and whole to the keeper, who notes their state in",
    "the register and may refuse a further loan to a member who is often late",
    "or who has damaged a tool and has not paid for its repair within a month.",
] * 3
RATES = [
    "The daily rate for a saw is 25 dinars.",
    "The daily rate for a drill is 40 dinars.",
    "Late returns cost double.",
]


def image(picture):
    entries = f"/Subtype /Image /Width {picture.width} /Height {picture.height} /ColorSpace /DeviceGray"
    return stream(picture.convert("L").tobytes(), entries + " /BitsPerComponent 8", packed=True)


def photographed(content, box=(0, 0, 600, 800), dpi=200):
    page = pypdfium2.PdfDocument(write(content))[0].render(dpi / 72).to_pil()
    return page.crop([edge * dpi // 72 for edge in box])


def logo():
    picture = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(picture).ellipse((10, 10, 190, 190), outline=0, width=12)
    ImageDraw.Draw(picture).regular_polygon((100, 100, 60), 5, fill=60)
    return picture


def place(left, top, right, bottom, name="A"):
    return f"q {right - left} 0 0 {bottom - top} {left} {800 - bottom} cm /{name} Do Q\n"


def document(pages, *pictures):
    names = " ".join(f"/{name} {3 + index} 0 R" for index, name in enumerate("AB"[: len(pictures)]))
    return write(*pages, resources=f"/XObject << {names} >>", objects=[image(picture) for picture in pictures])


def read(data):
    """Also checks the invariant."""
    extraction = extract(data)
    assert unaccounted_ink(data, extraction) == []
    return extraction


def kinds(extraction):
    return [element.type for element in extraction.content.elements]


@pytest.fixture
def no_recogniser(monkeypatch):
    monkeypatch.setattr(tesseract, "installed_languages", lambda: pytest.fail("the recogniser was started"))


@pytest.mark.usefixtures("no_recogniser")
@pytest.mark.parametrize("box", [(40, 20, 90, 70), (250, 90, 350, 190), (400, 500, 520, 620), (150, 420, 450, 720)])
def test_a_logo_or_seal_is_logged_without_recognition(box):
    extraction = read(document([lines(PROSE, y=220) + place(*box)], logo()))
    assert (extraction.problem, extraction.content.gaps) == (None, [])
    assert [(found.kind, found.page, found.box) for found in extraction.removed] == [("ornament", 1, box)]


@pytest.mark.usefixtures("no_recogniser")
def test_a_letterhead_with_print_is_not_recognised():
    letterhead = photographed(lines(RATES, y=20), (60, 0, 360, 60))
    extraction = read(document([place(150, 60, 450, 120) + lines(PROSE)] * 2, letterhead))
    assert [found.kind for found in extraction.removed] == ["ornament"] * 2


@pytest.mark.usefixtures("no_recogniser")
def test_a_signature_drawn_as_curves_is_logged():
    signature = "300 300 m 320 360 340 240 360 300 c 380 350 390 260 420 310 c S"
    assert [found.kind for found in read(write(lines(PROSE) + signature)).removed] == ["ornament"]


@pytest.mark.usefixtures("no_recogniser")
def test_the_shadow_of_a_heading_is_not_recognised():
    heading = text("Lending of tools to members of the workshop", y=400, size=16)
    shadow = photographed("0.6 g " + heading, (62, 375, 400, 415))
    extraction = read(document([lines(PROSE) + place(62, 375, 400, 415) + heading], shadow))
    assert extraction.content.elements[-1].text == "Lending of tools to members of the workshop"
    assert [found.why for found in extraction.removed] == ["the shadow of text"]


@needs_ocr
def test_rates_in_a_picture_are_read_in_their_place():
    rates = photographed(lines(RATES, y=20, step=18), (60, 0, 360, 70))
    page = lines(PROSE) + place(60, 400, 360, 470) + text("These rates apply from March.", y=500)
    texts = [element.text for element in read(document([page], rates)).content.elements]
    assert "40 dinars" in " ".join(texts[1:-1])
    assert texts[-1] == "These rates apply from March."


@needs_ocr
def test_the_name_and_post_of_a_signer_in_a_small_picture_are_read():
    signer = photographed(lines(["Nadia Karam", "General Secretary"], y=20, step=18), (60, 0, 190, 60))
    extraction = read(document([lines(PROSE) + place(360, 400, 490, 460)], signer))
    assert "Nadia Karam General Secretary" in " ".join(element.text for element in extraction.content.elements)


@needs_ocr
def test_a_picture_that_cannot_be_read_is_a_gap():
    rates = photographed(lines(RATES * 2, y=14, step=11, size=7), (60, 0, 260, 80), dpi=300)
    smudged = rates.resize((rates.width // 6, rates.height // 3))
    page = lines(PROSE) + place(60, 400, 260, 480) + text("These rates apply from March.", y=500)
    extraction = read(document([page], smudged))
    assert extraction.problem is None
    assert "Gap" in kinds(extraction)[1:-1]
    assert extraction.content.gaps[0].page == 1


@pytest.mark.usefixtures("no_recogniser")
def test_a_captioned_figure_with_labels_is_a_gap():
    labels = photographed(lines(RATES, y=20, step=18), (60, 0, 360, 70))
    page = lines(PROSE) + place(60, 400, 360, 470) + text("Figure 2: The workshop", y=490)
    extraction = read(document([page], labels))
    assert [element.text for element in extraction.content.elements][1:] == [
        "[unread: a figure with labels, page 1]",
        "Figure 2: The workshop",
    ]


@needs_ocr
def test_a_dim_photograph_of_a_page_does_not_vanish():
    scan = photographed(lines(PROSE[:4]))
    photograph = photographed(lines(RATES, step=20)).convert("L").point(lambda shade: 40 + shade // 3)
    extraction = read(document([place(0, 0, 600, 800), place(0, 0, 600, 800, "B")], scan, photograph))
    assert {element.page for element in extraction.content.elements} == {1, 2}


def outlined(x, letters):
    """A blob for each letter that is not a space."""
    paths = ""
    for letter in letters:
        paths += f"{x + 1} 400 m {x + 1} 415 {x + 11} 415 {x + 11} 400 c h " * (letter != " ")
        x += 12
    return paths + "f\n"


@pytest.mark.usefixtures("no_recogniser")
@pytest.mark.parametrize(("letters", "delivered"), [("1111 11111", True), ("111", False), ("1111111111111111", False)])
def test_transparent_text_counts_only_over_its_own_outlines(letters, delivered):
    title = outlined(72, letters) + "q /Clear gs " + text("Loan rules", size=20, font="M")
    data = write(lines(PROSE) + title + "Q", resources="/ExtGState << /Clear << /ca 0 >> >>")
    hidden = [found.text for found in Drawing(PdfFile(data, Limits()), 0).page().removed]
    assert hidden == ([] if delivered else ["Loan rules"])


def test_a_nul_between_tokens_is_white_space():
    data = write(text("One."), text("Two."), text("Three."))
    second = data.index(b"/Parent 2 0 R", data.index(b"(One.)"))
    spoilt = data[:second] + b"/Parent 2\x000 R" + data[second + 13 :]
    assert [element.text for element in read(spoilt).content.elements] == ["One.", "Two.", "Three."]


def test_a_page_that_is_not_a_page_is_refused():
    data = write(text("One."), text("Two.")).replace(
        b"/Type /Page /Parent 2 0 R /Contents", b"/Type /Font /Parent 2 0 R /Comments", 1
    )
    assert extract(data).problem.reason == Reason.CORRUPT


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.pdf"))[::3], ids=lambda path: path.stem)
def test_all_ink_of_the_samples_is_accounted_for(path):
    assert read(path.read_bytes()).content.elements


def test_the_check_notices_what_is_left_out():
    data = document([lines(PROSE) + text("Except on Mondays.", y=500) + place(40, 20, 90, 70)], logo())
    extraction = read(data)
    del extraction.content.elements[-1], extraction.removed[:]
    assert {kind for _, kind, _ in unaccounted_ink(data, extraction)} == {"text", "artwork"}


@needs_ocr
def test_a_leaning_arabic_title_in_a_picture_is_read(chromium):
    title = "قانون حماية حقوق العمال"
    style = 'font: bold 40px "Noto Naskh Arabic"; margin: 0; padding: 9px 0; text-align: center; width: 520px'
    printed = chromium(f"<body style='margin: 0'><p style='{style}; transform: skewX(-19deg)'>{title}")
    picture = pypdfium2.PdfDocument(printed)[0].render(3).to_pil().crop((0, 0, 1170, 195))
    extraction = extract(document([lines(PROSE, y=400) + place(105, 250, 495, 315)], picture))
    assert extraction.content.elements[0].text == title


@needs_ocr
def test_a_heading_in_a_picture_at_the_top_of_a_later_page_is_read():
    heading = photographed(text("Table of offences and penalties", 70, 20, 16), (60, 0, 310, 30))
    extraction = extract(document([lines(PROSE), place(170, 35, 420, 65) + lines(PROSE[1:])], heading))
    assert "offences and penalties" in " ".join(element.text for element in extraction.content.elements)


@needs_ocr
def test_a_title_in_a_picture_is_read_on_a_first_page_with_little_embedded_text():
    title = photographed(text("Table of offences and penalties", 70, 20, 16), (60, 0, 310, 30))
    extraction = extract(document([place(170, 90, 420, 120) + text("Valid from March.", y=300)], title))
    assert "offences and penalties" in extraction.content.elements[0].text


def foliage():
    """Like the leaves or the brickwork of a photograph, its strokes pass for illegible print."""
    chance, picture = random.Random(1), Image.linear_gradient("L").resize((900, 1200)).point(lambda s: 60 + s // 2)
    for _ in range(9000):
        x, y = chance.randrange(900), chance.randrange(1200)
        ImageDraw.Draw(picture).line((x, y, x + chance.randint(-9, 9), y + 14), chance.randrange(255), 2)
    return picture


@needs_ocr
def test_a_cover_photograph_does_not_get_the_pages_after_it_refused():
    extraction = extract(document([place(0, 0, 600, 800), lines(PROSE)], foliage()))
    assert extraction.problem is None
    assert [element.type for element in extraction.content.elements if element.page == 1] == ["Gap"]


@needs_ocr
def test_an_illegible_scan_before_pages_of_text_is_still_a_gap():
    scan = photographed(lines(PROSE * 2, size=9, step=12))
    smudged = scan.resize((scan.width // 7, scan.height // 4))
    assert extract(document([place(0, 0, 600, 800), lines(PROSE)], smudged)).content.gaps


@needs_ocr
def test_a_back_cover_with_a_logo_and_a_space_is_no_gap():
    cover = Image.new("L", (900, 1200), 255)
    cover.paste(logo(), (650, 950))
    extraction = extract(document([lines(PROSE), place(0, 0, 600, 800) + text(" ")], cover))
    assert (extraction.problem, extraction.content.gaps) == (None, [])


@needs_ocr
def test_a_flourish_between_articles_is_no_gap():
    flourish, chance = Image.new("L", (720, 64), 255), random.Random(1)
    for x in range(10, 690, 22):
        box = x, chance.randrange(8, 24), x + 17, chance.randrange(40, 56)
        ImageDraw.Draw(flourish).arc(box, start := chance.randrange(360), start + 250, fill=0, width=4)
    once, thrice = (
        extract(document([lines(PROSE) + "".join(place(200, y, 380, y + 16) for y in ys)], flourish)).content.gaps
        for ys in ([450], [450, 520, 590])
    )
    assert (bool(once), thrice) == (True, [])


@pytest.mark.usefixtures("no_recogniser")
def test_a_watermark_that_moves_from_page_to_page_is_an_ornament():
    mark = photographed(lines(RATES * 3, y=300, step=30, size=24)).point(lambda grey: 160 + grey * 95 // 255)
    pages = [place(50, top, 550, top + 600) + lines(PROSE * 2, y=200) for top in (90, 100)]
    assert "Gap" not in kinds(read(document(pages, mark)))
