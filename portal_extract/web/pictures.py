"""Pages of a PDF or an image file as pictures. This runs in the workers."""

import io
from typing import TYPE_CHECKING, NamedTuple

from portal_extract.errors import refusal
from portal_extract.model import Box, Limits
from portal_extract.readers import formats
from portal_extract.reasons import Reason

if TYPE_CHECKING:
    from PIL.Image import Image

DRAWN_TYPES = (formats.PDF, *formats.IMAGES)
_LONGEST_SIDE = 2000  # pixels
_MARGIN = 18  # points around a clipping
_OUTLINE = "#17704b"


class Picture(NamedTuple):
    jpeg: bytes
    width: float  # in points, as boxes are
    height: float
    pages: int  # of the whole file


class _Drawn(NamedTuple):
    image: "Image"
    scale: float  # pixels to a point
    pages: int


def page_picture(data: bytes, media_type: str, page: int, limits: Limits) -> Picture:
    """A number past the end gives the last page."""
    image, scale, pages = _draw(data, media_type, page, limits)
    return Picture(_jpeg(image), image.width / scale, image.height / scale, pages)


def clipping(data: bytes, media_type: str, page: int, limits: Limits, boxes: list[Box]) -> bytes:
    """A strip of the page, with the boxes outlined."""
    from PIL import ImageDraw

    image, scale, _ = _draw(data, media_type, page, limits)
    gap, margin = 2 * scale, _MARGIN * scale
    for box in boxes:
        left, top, right, bottom = (edge * scale for edge in box)
        ImageDraw.Draw(image).rectangle((left - gap, top - gap, right + gap, bottom + gap), outline=_OUTLINE, width=2)
    top, bottom = scale * min(box[1] for box in boxes), scale * max(box[3] for box in boxes)
    start = min(max(top - margin, 0), image.height - 1)
    return _jpeg(image.crop((0, start, image.width, max(min(bottom + margin, image.height), start + 1))))


def _jpeg(image: "Image") -> bytes:
    written = io.BytesIO()
    image.save(written, "JPEG", quality=85)
    return written.getvalue()


def _draw(data: bytes, media_type: str, page: int, limits: Limits) -> _Drawn:
    return _pdf_page(data, page) if media_type == formats.PDF else _tiff_page(data, page, limits)


def _pdf_page(data: bytes, page: int) -> _Drawn:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            document.init_forms()
            sheet = document[min(page, len(document)) - 1]
            scale = _LONGEST_SIDE / max(sheet.get_size())
            return _Drawn(sheet.render(scale).to_pil().convert("RGB"), scale, len(document))
    except pypdfium2.PdfiumError as error:
        raise refusal(Reason.CORRUPT, str(error)) from None


def _tiff_page(data: bytes, page: int, limits: Limits) -> _Drawn:
    from PIL import Image

    from portal_extract.readers.ocr import images

    pages = len(decoders := images.pages(data, limits))
    scan = decoders[min(page, pages) - 1]()
    scale = _LONGEST_SIDE / max(scan.width, scan.height)
    return _Drawn(Image.fromarray(scan.draw(scale)).convert("RGB"), scale, pages)
