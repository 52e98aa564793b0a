"""Each cause of doubt marks its word by itself. The recognisers are made to fail in one way at a time."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from PIL import ImageDraw

from portal_extract.readers.ocr import network, tesseract, text_layer
from portal_extract.readers.ocr.network import ALPHABET, BLANK
from tests.readers.ocr.samples import needs_ocr
from tests.readers.ocr.test_pages import ARABIC, RIGHT, STEP, TOP, font, page_of, recognised, scanned
from tests.readers.pdf.test_pictures import RATES, document, photographed, place
from tests.readers.pdf.writing import elements, lines

FINE = "وتكون الغرامة {} دينارا عن كل يوم"


def read(page):
    found = scanned(page).content.elements
    return " ".join(each.text for each in found), {word for each in found for word in each.doubtful}


def with_odds(monkeypatch, change):
    """`change` alters the network's odds of each character in each frame."""
    session = network._session()

    def run(*arguments):
        characters, kinds = session.run(*arguments)
        change(characters)
        return characters, kinds

    monkeypatch.setattr(network, "_session", lambda: SimpleNamespace(run=run))


def make_sure(odds):
    odds[:] = odds == odds.max(axis=1, keepdims=True)


@needs_ocr
def test_a_number_that_every_look_reads_alike_and_none_surely(monkeypatch):
    def waver(odds):
        two, three = map(ALPHABET.index, "٢٣")
        odds[:, three] += 0.35 * odds[:, two]
        odds[:, two] *= 0.65

    with_odds(monkeypatch, waver)
    text, doubtful = read(page_of([*ARABIC[:2], FINE.format("٢٥٠")]))
    assert ("٢٥٠" in text, "٢٥٠" in doubtful) == (True, True)


@needs_ocr
@pytest.mark.parametrize(
    ("number", "marked"), [("٧٨٩٦", {"\ufffd"}), ("1", {"الغرامة", "دينارا"})], ids=["wide", "narrow"]
)
def test_a_number_that_is_read_as_nothing(monkeypatch, number, marked):
    def overlook(odds):
        digits = list(map(ALPHABET.index, network.EASTERN + network.WESTERN))
        is_digit = odds[:, digits].sum(axis=1) > 0.01
        odds[is_digit] = 0
        odds[is_digit, BLANK] = 1

    with_odds(monkeypatch, overlook)
    text, doubtful = read(page_of([*ARABIC[:2], FINE.format(number)]))
    assert (number in text, len(doubtful & marked)) == (False, 1)


@needs_ocr
def test_a_point_among_eastern_digits_may_be_a_zero(monkeypatch):
    with_odds(monkeypatch, make_sure)
    text, doubtful = read(page_of([*ARABIC[:2], FINE.format("٧٦.٨٩"), FINE.format("76.89")]))
    assert ("76.89" in text, {word for word in doubtful if word[0].isdigit()}) == (True, {"٧٦.٨٩"})


@needs_ocr
def test_two_numbers_that_stand_so_close_that_they_may_be_one(monkeypatch):
    with_odds(monkeypatch, make_sure)
    page = page_of(ARABIC[:2])
    for row, line in enumerate([FINE.format("٧٦ ٨٩"), FINE.format("٤٦     ٩٧")], 2):
        ImageDraw.Draw(page).text((RIGHT, TOP + STEP * row), line, "black", font(), "rs")
    assert {word for word in read(page)[1] if word.isdigit()} == {"٧٦", "٨٩"}


@needs_ocr
@pytest.mark.parametrize(("confidence", "is_doubtful"), [(0.65, True), (0.3, False)])
def test_a_number_that_tesseract_reads_otherwise(monkeypatch, confidence, is_doubtful):
    def misread(*arguments):
        words = read_line(*arguments)
        return [replace(word, text="23", confidence=confidence) if word.text == "25" else word for word in words]

    read_line = tesseract.Tesseract.read
    monkeypatch.setattr(tesseract.Tesseract, "read", misread)
    text, doubtful = read(photographed(lines(RATES, y=40, step=20), (40, 0, 400, 200)))
    assert ("is 25 dinars" in text, "25" in doubtful, "40" in doubtful) == (True, is_doubtful, False)


def test_the_numbers_of_a_scanners_layer_that_nothing_confirms(monkeypatch):
    monkeypatch.setattr(tesseract, "is_installed", lambda: False)
    data = document([f"{place(0, 0, 600, 800)}3 Tr\n{lines(RATES)}"], photographed(lines(RATES), dpi=72))
    assert [word for each in elements(data) for word in each.doubtful] == RATES[:2]  # each is drawn as one word


def test_a_layer_in_logical_order_raises_a_doubt_in_an_arabic_line():
    line = recognised("يوما ٢٦ لمدة ١٩٩٩ مايو ١٢ بتاريخ ٣٥٨ القرار صدر")
    text_layer.compare([line], ["صدر القرار 358 ، بتاريخ 12 مايو 1999 لمدة 20 يوما"])
    assert [word.text for word in line.words if word.doubtful] == ["٢٦"]


@pytest.mark.parametrize(("confidence", "stays"), [(0.5, True), (0.8, False)])
def test_a_layer_that_agrees_lifts_only_a_slight_doubt(confidence, stays):
    line = recognised("Vu le décret 358", confidence)
    line.words[-1].doubtful = True
    text_layer.compare([line], ["Vu le décret 358"])
    assert [word.doubtful for word in line.words] == [False, False, False, stays]


@pytest.mark.parametrize(
    ("ours", "confidence", "theirs"),
    [
        ("proposbon", 0.9, "sur proposition du ministre de tutelle"),
        ("opposition", 0.5, "sur proposition du ministre de tutelle"),
        ("proposbon", 0.5, "sur propositlon du ministre de tutelle"),
        ("proposbon", 0.5, "sur du ministre de tutelle"),
        ("proposbon", 0.5, "une tout autre ligne"),
    ],
)
def test_a_layer_replaces_no_sure_or_known_word_and_none_by_an_unknown_one(ours, confidence, theirs):
    line = recognised(f"sur {ours} du ministre de tutelle", confidence)
    text_layer.compare([line], [theirs])
    assert (line.words[1].text, line.words[1].doubtful) == (ours, False)
