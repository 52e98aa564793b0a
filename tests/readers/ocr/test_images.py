"""Image files as scanners, faxes and converters write them."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from portal_extract.errors import DocumentError
from portal_extract.model import Limits
from portal_extract.readers.ocr import images, recognition
from portal_extract.reasons import Reason
from tests.readers.ocr.samples import needs_ocr
from tests.readers.ocr.spoiling import saved


def tiff(image, **options):
    image.save(file := io.BytesIO(), "TIFF", **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("size", "dpi", "wanted"),
    [
        ((400, 200), (200, 200), (144, 72)),
        ((400, 100), (200, 100), (144, 72)),  # a fax
        ((1240, 1754), (72, 72), (595, 842)),  # a stated resolution that no scanner has
    ],
)
def test_a_page_has_its_size_on_paper(size, dpi, wanted):
    assert images.pages(tiff(Image.new("1", size), dpi=dpi), Limits())[0]().draw(1).shape[::-1] == wanted


@pytest.mark.parametrize(
    ("mode", "paper", "ink"),
    [("1", 1, 0), ("I;16", 65535, 500), ("RGBA", (0, 0, 0, 0), "black"), ("CMYK", (0, 0, 0, 0), (0, 0, 0, 255))],
)
def test_ink_is_dark_and_paper_light_in_every_mode(mode, paper, ink):
    image = Image.new(mode, (20, 20), paper)
    image.paste(Image.new(mode, (10, 20), ink))
    page = images.pages(tiff(image, dpi=(300, 300)), Limits())[0]().draw(4)
    assert page[0, 0].max() < 10
    assert page[0, -1].min() > 245


def test_any_page_can_be_had_alone():
    data = saved([Image.new("L", (9, 9), shade) for shade in (10, 20, 30)], "TIFF")
    assert len(images.pages(data, Limits())) == 3
    assert images.pages(data, Limits())[2]().draw(1)[0, 0] == 30


@pytest.mark.parametrize("kept", [0.4, 0.7, 0.95])
def test_a_file_cut_short_never_gives_only_its_first_pages(kept):
    data = saved([Image.new("L", (50, 50))] * 3, "TIFF")
    with pytest.raises(DocumentError) as raised:
        [decode() for decode in images.pages(data[: int(len(data) * kept)], Limits())]
    assert raised.value.reason in (Reason.TRUNCATED, Reason.CORRUPT)


def test_too_many_pages_are_refused():
    with pytest.raises(DocumentError, match="pdf_pages"):
        images.pages(saved([Image.new("1", (9, 9))] * 3, "TIFF"), Limits(pdf_pages=2))


@needs_ocr
@settings(max_examples=40)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 30), st.floats(0, 1), st.integers(0, 99))
def test_noise_of_any_size_and_grain_is_read_without_a_fault(height, width, grain, inked, seed):
    cells = np.random.default_rng(seed).random((height // grain + 1, width // grain + 1)) > inked
    grey = np.kron(cells * 255, np.ones((grain, grain)))[:height, :width].astype(np.uint8)
    page = recognition.recognise(images.page_image(Image.fromarray(grey)), ())
    words = [word for line in page.lines for word in line.words]
    assert all(word.text and word.left < word.right and 0 <= word.confidence <= 1 for word in words)
