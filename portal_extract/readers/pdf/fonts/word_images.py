"""Pictures of single words for the recogniser: drawn from the font's outlines, or else cut out of the page."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
import pypdfium2
from numpy.typing import NDArray

from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.content.page_content import read_page
from portal_extract.readers.pdf.content.rendering import opened
from portal_extract.readers.pdf.fonts.census import GlyphWord, find_words, glyph_word
from portal_extract.readers.pdf.fonts.font import Font, GlyphId
from portal_extract.readers.pdf.page import NO_CODE, PdfPage, Unit

EM = 44  # pixels
ABOVE, _BELOW = 1.2, 0.6  # in ems: the room above and below the baseline
_BESIDE, _CONTEXT = 0.15, 1.5  # and beside a word; a lone sign or digit is read better among its neighbours
_SHORT_WORD = 2  # glyphs
_HEIGHT = round((ABOVE + _BELOW) * EM)
_WIDEST = 100  # ems
_FINE = 3  # outlines are filled at this many times the size, which smooths their edges
_OVERHANG = 0.6  # in ems: how far ink may reach beyond a glyph's advance
Ink8 = NDArray[np.uint8]  # light on black


class WordImage(NamedTuple):
    word: GlyphWord
    edges: list[tuple[float, float]]  # of each glyph, in ems from the left of the image
    ink: Ink8


class OutlinePainter:
    """Its words have no background, no kashidas and no neighbouring lines, and no page need be opened for them."""

    def __init__(self, fonts: Mapping[str, Font]) -> None:
        self._fonts = fonts
        self._glyphs: dict[GlyphId, Ink8] = {}

    def can_draw(self, word: GlyphWord) -> bool:
        return all(code != NO_CODE and self._fonts[key].contours(code) is not None for key, code in word)

    def draw(self, word: GlyphWord, company: GlyphWord) -> WordImage:
        """A very short word gets `company` on its right."""
        glyphs = [*word, None, *company] if len(word) <= _SHORT_WORD else list(word)
        widths = [self._width(glyph) if glyph else 0.3 for glyph in glyphs]
        starts = np.cumsum([_OVERHANG, *widths]).tolist()
        ink = np.zeros((_HEIGHT, round((starts[-1] + _OVERHANG) * EM) + 2), np.uint8)
        for glyph, start in zip(glyphs, starts, strict=False):
            if glyph:
                image, left = self._image(glyph), round((start - _OVERHANG) * EM)
                place = ink[:, left : left + image.shape[1]]
                np.maximum(place, image[:, : place.shape[1]], out=place)
        return WordImage(word, list(pairwise(starts[: len(word) + 1])), ink)

    def _width(self, glyph: GlyphId) -> float:
        return min(max(self._fonts[glyph[0]].glyphs[glyph[1]].extent, 0), 3)

    def _image(self, glyph: GlyphId) -> Ink8:
        if glyph not in self._glyphs:
            width, scale = round((self._width(glyph) + 2 * _OVERHANG) * EM), EM * _FINE
            winding = np.zeros((_HEIGHT * _FINE, width * _FINE), np.int8)
            shapes = [
                ((np.clip(contour, -9, 9) * (1, -1) + (_OVERHANG, ABOVE)) * scale).round().astype(np.int32)
                for contour in self._fonts[glyph[0]].contours(glyph[1]) or []
            ]
            for shape in shapes:  # by the nonzero rule: a contour that runs the other way is a hole only within another
                turn = 1 if cv2.contourArea(shape, oriented=True) > 0 else -1
                winding += cv2.fillPoly(np.zeros_like(winding), [shape], (turn,)).astype(np.int8)
            fine = np.where(winding, 255, 0).astype(np.uint8)
            self._glyphs[glyph] = cv2.resize(fine, (width, _HEIGHT), interpolation=cv2.INTER_AREA).astype(np.uint8)
        return self._glyphs[glyph]


def cut_out(file: PdfFile, index: int, words: list[GlyphWord], keys: set[str]) -> Iterator[WordImage]:
    """These words as a page shows them. `keys` are the fonts that they were found among."""
    page = read_page(file, index, glyphs=True)
    found = {glyph_word(units): units for units in reversed(find_words([u for u in page.units if u.font in keys]))}
    with opened(file.data, index) as document:
        drawn = document[index]
        images = [_render(drawn, page, found[word]) for word in words if word in found]
    yield from (image._replace(ink=_own_ink(image.ink)) for image in images if image)


def _render(drawn: object, page: PdfPage, units: list[Unit]) -> WordImage | None:
    main = max(units, key=lambda unit: unit.right - unit.left)
    size, scale = main.size, EM / main.size
    beside = (_CONTEXT if len(units) <= _SHORT_WORD else _BESIDE) * size
    left, right = units[0].left - beside, max(unit.right for unit in units) + beside
    width, whole = round((right - left) * scale), (round(page.width * scale), round(page.height * scale))
    if not 0 < width < _WIDEST * EM or max(whole) > 1e6:
        return None
    bitmap = pypdfium2.PdfBitmap.new_native(width, _HEIGHT, pypdfium2.raw.FPDFBitmap_Gray)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, _HEIGHT)
    x, y = -round(left * scale), -round((main.baseline - ABOVE * size) * scale)
    pypdfium2.raw.FPDF_RenderPageBitmap(bitmap, drawn, x, y, *whole, page.turns % 4, pypdfium2.raw.FPDF_ANNOT)
    edges = [((unit.left - left) / size, (unit.right - left) / size) for unit in units]
    return WordImage(glyph_word(units), edges, np.array(bitmap.to_numpy(), np.uint8).reshape(_HEIGHT, width))


def _own_ink(grey: Ink8) -> Ink8:
    """Without the background, underlines, borders, and what reaches in from the lines above and below."""
    contrast = np.abs(grey.astype(np.float32) - np.median(grey))
    ink: Ink8 = (contrast * (255 / max(float(contrast.max()), 40))).astype(np.uint8)
    baseline = round(ABOVE * EM)
    is_rule = (ink > 100).mean(1) > 0.93
    is_rule[baseline - EM // 3 : baseline + 2] = False
    ink[np.convolve(is_rule, np.ones(3), "same") > 0] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats((ink > 60).view(np.uint8))
    top, bottom = stats[:, 1], stats[:, 1] + stats[:, 3]
    from_above, from_below = top == 0, bottom == len(ink)
    is_foreign = (from_above & (from_below | (bottom < baseline - 0.4 * EM))) | (from_below & (top > baseline))
    is_foreign[0] = False
    ink[cv2.dilate(is_foreign[labels].view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = 0
    ink[ink < 40] = 0
    return ink
