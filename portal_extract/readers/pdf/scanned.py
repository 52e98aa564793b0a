"""Recognises pages of PDF and image files, and gives them the form that layout takes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from portal_extract.errors import refusal
from portal_extract.extraction.workers import cores, report_progress
from portal_extract.model import MAX_UNREAD_SHARE, Box, Limits, Options, Problem, Reading
from portal_extract.readers.ocr import tesseract
from portal_extract.readers.ocr.result import ILLEGIBLE, PageImage, RecognisedLine, RecognisedPage
from portal_extract.readers.pdf.geometry import multiply, transform, turning
from portal_extract.readers.pdf.layout.document import condense, lay_out
from portal_extract.readers.pdf.lines.segments import find_segments
from portal_extract.readers.pdf.page import PdfPage, RulingLine, Unit, UnreadArea
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.reasons import Reason

if TYPE_CHECKING:
    import pypdfium2
    from PIL import Image

    from portal_extract.readers.ocr.blobs import Pixels

_SLANT = 0.25  # across for each unit of height: between the usual italic angles of 11 and 18 degrees
_WELL_READ = 0.85  # mean confidence
_TITLE_HEIGHT = 80  # points: a taller picture is more than a title
_AROUND_PICTURE = 3  # points
_MOST_THREADS = 3  # more would only wait for the interpreter's lock
_GREY = 24  # of 255: the channels of a grey scan differ by less


def read_image_file(data: bytes, options: Options) -> Reading:
    """Every page of a TIFF, PNG, JPEG, WebP or GIF file."""
    tesseract.require_engine(options.languages)
    from portal_extract.readers.ocr import images, recognition

    def read(number: int, image: PageImage) -> PageText:
        page = PdfPage(number, image.width, image.height)
        return condense(_add(page, recognition.recognise(image, options.languages)))

    count = len(decoders := images.pages(data, options.limits))
    frames = enumerate((decode() for decode in decoders), 1)
    pages: list[PageText] = []
    # Threads will do, as OpenCV, onnxruntime and Tesseract do most of the work. Few pages are decoded at a time.
    with ThreadPoolExecutor(threads := min(cores(), _MOST_THREADS)) as pool:
        while batch := [pool.submit(read, *frame) for frame in islice(frames, 2 * threads)]:
            for future in batch:
                pages.append(future.result())
                report_progress(len(pages), count)
    return refuse_if_illegible(lay_out(pages, options.limits))


def refuse_if_illegible(reading: Reading) -> Reading:
    """A file that is unread because it was badly scanned gets its own reason, which a reviewer may overrule."""
    pages = sorted({gap.page or 1 for gap in reading.gaps if gap.reason.startswith(ILLEGIBLE)})
    if pages and reading.unread_share > MAX_UNREAD_SHARE:
        message = f"{reading.unread_share:.0%} of it cannot be read; the first illegible print is on page {pages[0]}"
        reading.problem = Problem(Reason.LOW_CONFIDENCE, message)
    return reading


def read_picture(picture: "Image.Image", options: Options) -> Reading:
    """What a picture says. It has no elements if it is an ornament, and a Gap for what cannot be read."""
    from portal_extract.readers.ocr import triage

    if not triage.may_hold_text(picture):
        return Reading()
    tesseract.require_engine(options.languages)
    from portal_extract.readers.ocr import images, recognition

    image = images.page_image(picture)
    recognised = recognition.recognise(image, options.languages, is_page=False)
    return lay_out([condense(_add(PdfPage(1, image.width, image.height), recognised))], options.limits)


def recognise_pdf_page(
    data: bytes, index: int, options: Options, within: Box | None = None, layer: Sequence[Unit] = ()
) -> PdfPage:
    """Read the page at `index`, from 0, or one box of it as it is displayed. `layer` is a scanner's own reading."""
    tesseract.require_engine(options.languages)
    from portal_extract.readers.ocr import recognition, text_layer

    with _open_page(data, index, options.limits) as (source, (width, height)):
        left, top, right, bottom = within or (0, 0, width, height)
        room = _AROUND_PICTURE
        box = max(left - room, 0), max(top - room, 0), min(right + room, width), min(bottom + room, height)
        if box[2] - box[0] < room or box[3] - box[1] < room:
            return PdfPage(index + 1, width, height)
        image = PageImage(box[2] - box[0], box[3] - box[1], lambda scale: _draw(source, box, scale))
        recognised = recognition.recognise(image, options.languages, is_page=within is None)
        if within and image.height < _TITLE_HEIGHT and _confidence(recognised) < _WELL_READ:
            upright = PageImage(image.width, image.height, lambda scale: _unslanted(_draw(source, box, scale)))
            retried = recognition.recognise(upright, options.languages, is_page=False)
            recognised = max(recognised, retried, key=_confidence) if retried.lines else recognised
    if layer:
        text_layer.compare(recognised.lines, [segment.logical() for segment in find_segments(list(layer))])
    x, y, _, _ = transform(box, turning(recognised.turns, width, height))
    return _add(PdfPage(index + 1, width, height), recognised, x, y)


@contextmanager
def _open_page(data: bytes, index: int, limits: Limits) -> Iterator[tuple["pypdfium2.PdfPage", tuple[float, float]]]:
    import pypdfium2

    from portal_extract.readers.ocr.images import check_size
    from portal_extract.readers.pdf.content.rendering import PDFIUM

    # The lock is held for each call alone, so that other threads can draw pages while this one is recognised.
    with ExitStack() as stack:
        try:
            with PDFIUM:
                document = pypdfium2.PdfDocument(data)
                stack.callback(_close, document)
                page = document[index]
                for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                    columns, rows = picture.get_px_size()
                    check_size(columns, rows, index + 1, limits)
                size = page.get_size()
        except pypdfium2.PdfiumError as error:
            raise refusal(Reason.CORRUPT, f"page {index + 1} cannot be drawn: {error}") from None
        yield page, size


def _close(document: "pypdfium2.PdfDocument") -> None:
    from portal_extract.readers.pdf.content.rendering import PDFIUM

    with PDFIUM:
        document.close()


def _draw(page: "pypdfium2.PdfPage", box: Box, scale: float) -> "Pixels":
    """In grey if the page has no colour, which saves all later steps two thirds of their work."""
    import numpy as np
    import pypdfium2

    from portal_extract.readers.pdf.content.rendering import PDFIUM

    left, top, right, bottom = box
    size = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
    with PDFIUM, closing(pypdfium2.PdfBitmap.new_native(*size, pypdfium2.raw.FPDFBitmap_BGR)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        place = (round(length * scale) for length in (-left, -top, *page.get_size()))
        flags = pypdfium2.raw.FPDF_ANNOT | pypdfium2.raw.FPDF_REVERSE_BYTE_ORDER
        pypdfium2.raw.FPDF_RenderPageBitmap(bitmap, page, *place, 0, flags)
        pixels = bitmap.to_numpy()
        red, green, blue = (pixels[::5, ::5, channel].astype(np.int16) for channel in range(3))
        has_colour = max(np.abs(red - green).max(), np.abs(blue - green).max()) > _GREY
        return np.array(pixels if has_colour else pixels[..., 1], np.uint8)


def _confidence(recognised: RecognisedPage) -> float:
    """The mean of its words. With none, it is 0 if there is unread print and 1 for an ornament."""
    scores = [word.confidence for line in recognised.lines for word in line.words]
    return sum(scores) / len(scores) if scores else float(not recognised.unread)


def _unslanted(pixels: "Pixels") -> "Pixels":
    """Word makes an Arabic title italic by leaning its letters, and the recogniser knows only upright ones."""
    import cv2
    import numpy as np

    height, width = pixels.shape[:2]
    shear = np.array([[1, _SLANT, -_SLANT * height / 2], [0, 1, 0]])
    return np.asarray(cv2.warpAffine(pixels, shear, (width, height), borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _add(page: PdfPage, recognised: RecognisedPage, x: float = 0, y: float = 0) -> PdfPage:
    """Turn a displayed page as the recognised part was turned, and put that part's top left corner at (x, y)."""

    def moved(box: Box) -> Box:
        return box[0] + x, box[1] + y, box[2] + x, box[3] + y

    page.turns = recognised.turns
    if page.turns % 2:
        page.width, page.height = page.height, page.width
    page.units = _units(recognised.lines, x, y)
    for turns, lines in recognised.sideways.items():
        to_page = multiply(turning(-turns, recognised.height, recognised.width), (1, 0, 0, 1, x, y))
        page.add_slanted(-90 * turns, _units(lines), to_page)
    for horizontal, at, start, end in recognised.rules:
        along, across = (x, y) if horizontal else (y, x)
        page.rules.append(RulingLine(horizontal, at + across, start + along, end + along))
    page.removed = [page.removal("ornament", area.what, area.text, moved(area.box)) for area in recognised.ornaments]
    page.removed += [page.removal("struck", area.what, area.text, moved(area.box)) for area in recognised.struck]
    page.unread = [UnreadArea(moved(area.box), area.what, area.density) for area in recognised.unread]
    return page


def _units(lines: list[RecognisedLine], x: float = 0, y: float = 0) -> list[Unit]:
    return [
        Unit(
            word.text,
            *(word.left + x, line.top + y, word.right + x, line.bottom + y),
            line.baseline + y,
            line.size,
            bold=line.bold,
            confidence=word.confidence,
            doubtful=word.doubtful,
        )
        for line in lines
        for word in line.words
    ]
