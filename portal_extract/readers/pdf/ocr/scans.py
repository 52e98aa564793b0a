"""Scanned pages: of a PDF, or of an image file."""

from collections.abc import Iterable, Iterator

from portal_extract.model import Options, Problem
from portal_extract.readers.pdf.ocr import engine
from portal_extract.readers.pdf.page import Page
from portal_extract.reasons import Reason

_USUAL_LANGUAGES = ("ar", "fa", "fr", "en")
_LEAST_CONFIDENCE = 0.75


def require_engine(options: Options) -> None:
    """Which languages a page needs is known only once it has been looked at, and looking needs the engine."""
    if not engine.installed_languages():
        engine.require(options.languages or _USUAL_LANGUAGES)


def recognise_pdf_page(data: bytes, index: int, options: Options) -> Page:
    """Read the page at `index`, from 0, as it is displayed."""
    require_engine(options)
    from portal_extract.readers.pdf.ocr import images, recognition

    return recognition.recognise(images.render(data, index, options.limits), index + 1, options.languages)


def recognise_images(data: bytes, options: Options) -> Iterator[Page]:
    """Read every page of a TIFF, PNG or JPEG file."""
    require_engine(options)
    from portal_extract.readers.pdf.ocr import images, recognition

    for number, grey in enumerate(images.frames(data, options.limits), 1):
        yield recognition.recognise(grey, number, options.languages)


def verdict(pages: Iterable[Page]) -> Problem | None:
    """Why the recognised text of these pages cannot be delivered, if it cannot."""
    for page in pages:
        read = [(unit.confidence, unit.right - unit.left) for unit in page.units if unit.confidence is not None]
        if width := sum(width for _, width in read):
            confidence = sum(confidence * width for confidence, width in read) / width
            if confidence < _LEAST_CONFIDENCE:
                message = f"page {page.number} was recognised with a confidence of {confidence:.0%}"
                return Problem(Reason.LOW_CONFIDENCE, f"{message}, under the {_LEAST_CONFIDENCE:.0%} needed")
    return None
