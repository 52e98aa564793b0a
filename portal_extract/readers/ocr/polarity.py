"""Makes light print on a dark ground dark on paper: on a whole page, a cover, a table's header or a label."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np

from portal_extract.readers.ocr.blobs import (
    Blobs,
    Ints,
    Pixels,
    closed,
    dilated,
    enlarged,
    grey_of,
    kernel,
    opened,
    shrunk,
)

_SHRINK = 4  # for the background, which varies slowly
_LEAST_PRINT = 24  # pixels that stand out on a shrunk page: about one letter
_LEAST_CONTRAST = 60  # of 255: paler print on a fill is not made fully black
_STANDS_OUT = 50  # of 255, from the background
_DARKEST_PAPER = 180  # of 255
_MIXED_PRINT = 0.2  # light print, as a share of dark print, from which a page has both
_FILL = 0.72  # a filled box is darker than this share of the paper's shade
_FILL_LETTERS, _SMALLEST_FILL = 0.2, (0.55, 0.9)  # letter heights: light strokes to close; a fill's height and width
_LOWEST_FILL = 1.5  # letter heights: a lower patch has no room for print, and is itself two bold letters
_SQUARE, _DARK_SHARE = 0.7, 0.55  # of the box around a fill: what it covers, and what is dark
_BAND = 8  # letter heights: a wider fill is a row of a table, and a narrower one a label
_WIDEST_LABEL, _LABEL_SHADE = 20, 45  # letter heights; the percentile of its shades, since its print is crowded
_NARROWEST_CELL = 2.2  # letter heights: a narrower limb of a fill is bold print that touches it
_FILL_REACH = 1.5  # letter heights, to each side: the text within it covers less than half of a fill
_HEAVIEST_STROKE, _THICK_SHARE = 0.4, 0.25  # letter heights; and the share of a fill that is thicker
_AMONG_RULES = 0.4  # the least light print in cells, as a share of what is darker than they are
_TILT = 0.05  # of the edge of a cell on a levelled page
_BOX = 0.88  # share of its outline that a fill takes up, and of its rim that is dark


def _background(grey: Pixels) -> Pixels:
    return enlarged(cast(Pixels, cv2.medianBlur(shrunk(grey, _SHRINK), 15)), _SHRINK, grey)


def _standing_out(shades: Pixels, background: Pixels) -> tuple[int, int]:
    """How many pixels are clearly lighter than their background, and how many darker."""
    deviation = shades.astype(np.int16) - background
    return int(np.count_nonzero(deviation > _STANDS_OUT)), int(np.count_nonzero(deviation < -_STANDS_OUT))


def darkening(grey: Pixels) -> Callable[[Pixels], Pixels]:
    """What makes all the print of a page darker than its background. `grey` is the page at half its size."""
    background = _background(grey)[::2, ::2]
    lighter, darker = _standing_out(grey[::2, ::2], background)
    if lighter > 2 * darker + _LEAST_PRINT / 2:
        return lambda image: 255 - image
    has_paper = np.percentile(background[::4, ::4], 90) > _DARKEST_PAPER
    return _mirrored if not has_paper and lighter > _MIXED_PRINT * darker + _LEAST_PRINT else lambda image: image


def _mirrored(image: Pixels) -> Pixels:
    """A cover may have both white and black print on a picture. Each becomes as dark as it is far from that."""
    grey = grey_of(image)
    background = cast(Pixels, cv2.resize(_background(shrunk(grey, 2)), grey.shape[::-1]))
    return cast(Pixels, 255 - cv2.convertScaleAbs(cv2.absdiff(grey, background), alpha=2))


def invert_fills(grey: Pixels, letter: float) -> list[Ints]:
    """Make light text on a dark fill dark on paper, as in a table's header or an article's label. Returns outlines."""
    half = shrunk(grey, 2)
    paper, lightest = np.percentile(half[::8, ::8], [80, 95])
    dark = (half < _FILL * lightest).view(np.uint8)
    stroke, (height, width) = _FILL_LETTERS * letter, _SMALLEST_FILL
    solid, outlines = Blobs(opened(closed(dark, stroke, stroke), height * letter, width * letter)), []
    for index in range(len(solid)):
        left, top, right, bottom = solid.box(index)
        left, top, right, bottom = box = max(left - 2, 0), max(top - 2, 0), right + 2, bottom + 2
        inside = _fill_of(solid.mask(index, box), dark[top:bottom, left:right], letter)
        if inside is None or 2 * np.count_nonzero(inside.any(1)) < _LOWEST_FILL * letter:
            continue
        part = grey[2 * top : 2 * (top + len(inside)), 2 * left : 2 * (left + inside.shape[1])]
        shades, is_label = half[top:bottom, left:right], max(part.shape) < _WIDEST_LABEL * letter
        background = _shade_of_label(shades, inside) if is_label else _shade_of_cells(shades, inside, letter)
        inside, background = (image.repeat(2, 0).repeat(2, 1) for image in (inside, background))
        core = _eroded(inside) > 0
        lighter, darker = _standing_out(part[core], background[core])
        # Bold letters are dark with light holes too, but have no unbroken, straight rim.
        rim = core & (_eroded(core.view(np.uint8)) == 0)
        has_rim = not is_label or part.shape[1] > _BAND * len(part) or np.mean(part[rim] < _FILL * lightest) > _BOX
        if has_rim and lighter > (2 if is_label else _AMONG_RULES) * darker + letter:
            contrast = _contrast(part, background, letter)[core]
            part[dilated(inside, 7, 7) > 0] = paper
            part[core] = np.clip(255 - contrast * (255 / max(np.percentile(contrast, 99.5), _LEAST_CONTRAST)), 0, 255)
            outlines += [outline + np.array([2 * left, 2 * top], np.int32) for outline in _outlines(inside)]
    return outlines


def _contrast(shades: Pixels, background: Pixels, letter: float) -> Pixels:
    """Of strokes, light or dark. Where two colours meet, the background is rounded off, but that leaves no stroke."""
    side = 2 * _HEAVIEST_STROKE * letter
    lighter = cv2.subtract(shades, cv2.max(background, opened(shades, side, side)))
    darker = cv2.subtract(cv2.min(background, closed(shades, side, side)), shades)
    return cast(Pixels, cv2.max(lighter, darker))


def _outlines(mask: Pixels) -> list[Ints]:
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [cast(Ints, cv2.approxPolyDP(contour, 2, closed=True)) for contour in contours]


def _eroded(mask: Pixels) -> Pixels:
    return cast(Pixels, cv2.erode(mask, kernel(3, 3), borderValue=(0,)))


def _fill_of(mask: Pixels, dark: Pixels, letter: float) -> Pixels | None:
    """A dark patch with its light letters, if it is a box or has the straight edges of cells. All are at half size."""
    _, _, width, height = cv2.boundingRect(mask)
    is_band = width > _BAND * height or 2 * max(width, height) > _WIDEST_LABEL * letter
    thick = mask & opened(dark, _HEAVIEST_STROKE * letter / 2, _HEAVIEST_STROKE * letter / 2)
    if np.count_nonzero(thick) < _THICK_SHARE * np.count_nonzero(mask):
        return None  # bold print between close rules
    if np.count_nonzero(mask) > _SQUARE * width * height:
        inside = cast(Pixels, cv2.fillConvexPoly(mask.copy(), cv2.convexHull(cv2.findNonZero(mask)), (1,)))
        is_fill = is_band or bool(np.count_nonzero(inside) > _BOX * width * height)
    else:
        room = round(2 * letter)
        inside = closed(np.pad(thick, room), room, room)[room:-room, room:-room].copy()
        length, narrowest = _BAND * letter / 2, _NARROWEST_CELL * letter / 2
        inside = opened(inside, 1, length) | opened(inside, length, narrowest)
        if not inside.any():
            return None
        edges = np.abs(np.concatenate([o[:, 0] - np.roll(o[:, 0], 1, 0) for o in _outlines(inside)]))
        is_straight = (edges.max(1) > letter) & (edges.min(1) < _TILT * edges.max(1))
        is_fill = is_band and edges[is_straight].sum() > _SQUARE * edges.sum()
    return inside if is_fill and dark[inside > 0].mean() >= _DARK_SHARE else None


def _shade_of_label(shades: Pixels, inside: Pixels) -> Pixels:
    return np.full_like(shades, np.percentile(shades[inside > 0], _LABEL_SHADE))


def _shade_of_cells(shades: Pixels, inside: Pixels, letter: float) -> Pixels:
    """The median around each pixel, since cells differ in colour. Outside, black and white alternate and so cancel."""
    neutral = (np.indices(shades.shape).sum(0) % 2 * 255).astype(np.uint8)
    return cast(Pixels, cv2.medianBlur(np.where(inside, shades, neutral), int(_FILL_REACH * letter) | 1))


def with_outlines(grey: Pixels, fills: list[Ints], letter: float) -> Pixels:
    """Inverting a dark row took away its edges, which are lines of its table."""
    bands = [outline for outline in fills if max(cv2.boundingRect(outline)[2:]) > _BAND * letter]
    return cast(Pixels, cv2.polylines(grey.copy(), bands, True, (0,), 2)) if bands else grey
