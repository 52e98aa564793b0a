"""Questions about a page that only its rendering can answer."""

import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from typing import cast
from weakref import WeakKeyDictionary

import pypdfium2
from msgspec import Struct
from PIL import Image, ImageChops

from portal_extract.errors import refusal
from portal_extract.model import Box
from portal_extract.readers.pdf.content.canvas import Canvas, Colour
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.reasons import Reason

PDFIUM = threading.Lock()  # it is not thread-safe
_SCALE = 1.5  # pixels to a point
_LONGEST_SIDE = 3000  # pixels
_VISIBLE_DIFFERENCE = 12  # of 255
_STROKE_CONTRAST = 32  # of 255: enough for print in a dim photograph, and more than the grain of a scan
_PALE = 170  # of 255: a page with nothing darker is blank or badly faded
_DIMMEST_PAPER, _SHADING = 48, 64  # of 255: its shade in a dim photograph, and how far that varies
_LEAST_PAPER = 0.7  # real scans are over 0.85 bare paper, and pictures on covers under 0.6
_STRIP = 180  # pixels: lines are counted in strips so narrow that a tilt does not blur them together
_PRINT_EDGES = 26  # pixels of a row that lie at the edge of a stroke: a rule or a drawing has fewer than a few words
_DENSEST = 0.3  # the share of a row that suffices in a picture as narrow as one word
_LINE_HEIGHTS = range(4, 61)  # pixels
_MOST_BACKDROPS = 4
_TEXT = (pypdfium2.raw.FPDF_PAGEOBJ_TEXT,)
_ALL_BUT_IMAGES = (*_TEXT, pypdfium2.raw.FPDF_PAGEOBJ_PATH, pypdfium2.raw.FPDF_PAGEOBJ_SHADING)


class _Shared(Struct):
    """What the pages of one file have in common."""

    backdrops: dict[Hashable, Image.Image] = {}
    marks: dict[Hashable, bool] = {}


_SHARED: WeakKeyDictionary[PdfFile, _Shared] = WeakKeyDictionary()


class Rendering:
    def __init__(self, file: PdfFile, index: int, turns: int, canvas: Canvas) -> None:
        self._file = file
        self._shared = _SHARED.setdefault(file, _Shared())
        self._index = index
        self._turns = turns
        self._canvas = canvas

    def leaves_mark(self, box: Box, scene: Hashable) -> bool:
        """Whether the page looks any different here without its text. The answer is kept for an equal `scene`."""
        answers = self._shared.marks
        if scene is None or scene not in answers:
            with_text, without = self._crop(self._whole, box), self._crop(self._without_text, box)
            ranges = cast(Sequence[tuple[int, int]], ImageChops.difference(with_text, without).getextrema())
            answers[scene] = any(high >= _VISIBLE_DIFFERENCE for _, high in ranges)
        return answers[scene]

    def may_blend(self, box: Box, colour: Colour, *, on_pictures: bool) -> bool:
        """Whether any of what lies behind the middle line of this box may have this colour.

        With `on_pictures` nothing but pictures lies there, so all pages with the same pictures share one rendering.
        """
        middle = (box[1] + box[3]) / 2
        line = self._crop(self._backdrop if on_pictures else self._without_text, (box[0], middle, box[2], middle))
        ranges = cast(Sequence[tuple[int, int]], line.getextrema())
        return all(
            low - _VISIBLE_DIFFERENCE < 255 * own < high + _VISIBLE_DIFFERENCE
            for own, (low, high) in zip(colour, ranges, strict=True)
        )

    def is_pale(self) -> bool:
        return not any(self._artwork.histogram()[:_PALE])

    def is_paper(self, box: Box) -> bool:
        """Whether most of what is pictured here has about one shade, as a scan has and a photograph has not."""
        counts = self._crop(self._artwork, box).histogram()
        most = max(sum(counts[shade : shade + _SHADING]) for shade in range(_DIMMEST_PAPER, 256))
        return most > _LEAST_PAPER * sum(counts)

    def printed_lines(self, box: Box, *, sideways: bool = False) -> list[float]:
        """The height in points of each line of print that the pictures and drawings here seem to hold."""
        picture = self._crop(self._artwork, box)
        if sideways:
            picture = picture.transpose(Image.Transpose.TRANSPOSE)
        if min(picture.size) < _LINE_HEIGHTS.start:
            return []
        edges = ImageChops.difference(picture, ImageChops.offset(picture, 2, 0))
        edges = edges.point(lambda difference: 255 * (difference > _STROKE_CONTRAST))
        strips = max(round(picture.width / _STRIP), 1)
        shares = edges.resize((strips, picture.height), Image.Resampling.BOX).tobytes()
        heights = max((_bands(shares[strip::strips], picture.width / strips) for strip in range(strips)), key=len)
        return [height * self._canvas.width / self._artwork.width for height in heights]

    def _crop(self, image: Image.Image, box: Box) -> Image.Image:
        scale = image.width / self._canvas.width
        left, right = (min(max(round(x * scale), 0), image.width - 1) for x in box[::2])
        top, bottom = (min(max(round(y * scale), 0), image.height - 1) for y in box[1::2])
        return image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))

    @cached_property
    def _artwork(self) -> Image.Image:
        return self._without_text.convert("L")

    @cached_property
    def _without_text(self) -> Image.Image:
        return self._render(hiding=_TEXT)

    @cached_property
    def _backdrop(self) -> Image.Image:
        canvas, known = self._canvas, self._shared.backdrops
        if not all(picture.image for picture in canvas.images):  # an inline picture has no checksum
            return self._without_text
        key = (canvas.width, canvas.height, self._turns, *((p.image, p.box, p.translucent) for p in canvas.images))
        if key not in known:
            if len(known) >= _MOST_BACKDROPS:
                del known[next(iter(known))]
            known[key] = self._render(hiding=_ALL_BUT_IMAGES)
        return known[key]

    @cached_property
    def _whole(self) -> Image.Image:
        return self._render(hiding=())

    def _render(self, hiding: tuple[int, ...]) -> Image.Image:
        return render(self._file.data, self._index, self._turns, hiding)


@contextmanager
def opened(data: bytes, index: int) -> Iterator[pypdfium2.PdfDocument]:
    """The file in PDFium, in order to draw one page."""
    try:
        with PDFIUM, pypdfium2.PdfDocument(data) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        raise refusal(Reason.CORRUPT, f"page {index + 1} cannot be drawn: {error}") from error


def render(data: bytes, index: int, turns: int = 0, hiding: tuple[int, ...] = ()) -> Image.Image:
    """A page with its annotations, and without its objects of the PDFium types in `hiding`."""
    with opened(data, index) as document:
        page = document[index]
        if pypdfium2.raw.FPDFPage_Flatten(page, pypdfium2.raw.FLAT_NORMALDISPLAY) == pypdfium2.raw.FLATTEN_SUCCESS:
            page = document[index]  # loaded again, with its annotations as content
        for item in page.get_objects(list(hiding)) if hiding else ():
            pypdfium2.raw.FPDFPageObj_SetIsActive(item, False)
        scale = min(_SCALE, _LONGEST_SIDE / max(page.get_size()))
        image: Image.Image = page.render(scale, rotation=90 * turns, rev_byteorder=True).to_pil().convert("RGB")
        return image


def _bands(shares: bytes, width: float) -> list[int]:
    """The heights of the runs of rows that cross many strokes and are as tall as a line of print."""
    enough = max(255 * min(_PRINT_EDGES / width, _DENSEST), 0.3 * max(shares))
    heights = [len(list(rows)) for busy, rows in groupby(shares, lambda share: share > enough) if busy]
    return [height for height in heights if height in _LINE_HEIGHTS]
