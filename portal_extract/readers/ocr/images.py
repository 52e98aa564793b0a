"""The pages of image files, within the limits."""

import io
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageOps, TiffImagePlugin

from portal_extract.errors import over_limit, refusal
from portal_extract.model import Limits
from portal_extract.readers.ocr.result import PageImage
from portal_extract.readers.ocr.triage import flattened
from portal_extract.reasons import Reason

_A4_LENGTH = 842  # points
_LOWEST_DPI, _HIGHEST_DPI = 100, 2400  # that a scanner has
_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101


def check_size(width: float, height: float, number: int, limits: Limits) -> None:
    if (megapixels := width * height / 1e6) > limits.page_megapixels:
        raise over_limit("page_megapixels", limits.page_megapixels, f"page {number} has {megapixels:,.0f} megapixels")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # Pillow only warns of a TIFF that ends inside its list of pages.
            warnings.filterwarnings("error", "Corrupt EXIF|Truncated File|Possibly corrupt")
            yield
    except PIL.Image.DecompressionBombError as error:
        raise refusal(Reason.LIMIT_EXCEEDED, str(error)) from None
    except (OSError, SyntaxError, ValueError, TypeError, KeyError, EOFError, struct.error, UserWarning) as error:
        is_cut = isinstance(error, UserWarning) or "truncated" in str(error).lower()
        raise refusal(Reason.TRUNCATED if is_cut else Reason.CORRUPT, f"the image cannot be read: {error}") from None


def _size_in_points(image: PIL.Image.Image) -> tuple[float, float]:
    """Fax pixels are twice as tall as wide. Cameras and converters state 72 or 96 dpi, or none, whatever the truth."""
    across, down = (float(dpi) for dpi in image.info.get("dpi") or (0, 0))
    if not (across > 0 and down > 0 and 0.2 < across / down < 5):
        across = down = 1
    width, height = image.width * 72 / across, image.height * 72 / down
    if not _LOWEST_DPI <= max(across, down) <= _HIGHEST_DPI:
        scale = min(_A4_LENGTH / max(width, height), across / _LOWEST_DPI)
        width, height = width * scale, height * scale
    return width, height


def page_image(image: PIL.Image.Image) -> PageImage:
    (width, height), flat = _size_in_points(image), flattened(image)

    def draw(scale: float) -> NDArray[np.uint8]:
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        return np.asarray(flat.resize(size, PIL.Image.Resampling.BICUBIC, reducing_gap=2))

    return PageImage(width, height, draw)


def pages(data: bytes, limits: Limits) -> list[Callable[[], PageImage]]:
    """Each decodes one page. They share the open file, so only one may run at a time."""
    with _decoding():
        image = PIL.Image.open(io.BytesIO(data), formats=("TIFF", "PNG", "JPEG", "WEBP", "GIF"))
        count = image.n_frames if isinstance(image, TiffImagePlugin.TiffImageFile) else 1
        if count > limits.pdf_pages:
            raise over_limit("pdf_pages", limits.pdf_pages, f"the file has {count:,} pages")
        places = [0]
        for index in range(1, count):
            image.seek(index)
            if not image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                places.append(index)
    return [partial(_decode, image, place, number, limits) for number, place in enumerate(places, 1)]


def _decode(image: PIL.Image.Image, place: int, number: int, limits: Limits) -> PageImage:
    with _decoding():
        image.seek(place)
        check_size(*image.size, number, limits)
        # A phone stores a photograph as its sensor lay, and says in a tag how to turn it. Pillow turns a TIFF itself.
        return page_image(image if image.format == "TIFF" else ImageOps.exif_transpose(image))
