"""From the image of a page to flat, level ink on an even background, with letters of a known height."""

from collections.abc import Callable
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from portal_extract.readers.ocr import lattice, tracks
from portal_extract.readers.ocr.blobs import (
    Blobs,
    Ints,
    Pixels,
    closed,
    dilated,
    indexes,
    kernel,
    opened,
    shrunk,
    strokes_of,
)
from portal_extract.readers.ocr.result import PageImage, Stroke

_FIRST_SCALE = 200 / 72  # pixels per point
_LONGEST_FIRST_SIDE = 2600  # pixels: scanners often state a page of one point for each of its pixels
_USUAL_LETTER = 24  # pixels; the network sees tall letters at about 19
_SMALLEST_LETTER, _LARGEST_LETTER = 14, 40  # outside these, the page is drawn again at another size
_MOST_ENLARGEMENT, _MOST_PIXELS = 3, 30e6
_SHRINK = 4  # for what varies slowly: the shade of the paper, the strength of the ink
_WIDEST_STROKE = 1.5  # letter heights
_FAINTEST_INK = 60  # of 255: paler strokes are not made darker, as they are grain or the other side showing through
_FAINTEST_SHARE = 0.6  # the same, as a share of the page's usual ink
_INK_CURVE = 0.14, 0.42, 0.82  # of the darkest ink nearby: paper, the edge of a thin stroke, full ink
_GRAIN_PATCH = 1.7  # letter heights: the lowest shaded row
_CLEAN_PAPER = 10  # of 255
_GRAIN_CURVE = (12, 18, 40, 70), (0, 28, 60, 0)  # from the floor of the darkness to its grain; a darker floor is print
_STANDS_OUT = 50  # of 255, from the background
_DARKEST_PAPER = 180  # of 255
_MIXED_PRINT = 0.2  # light print, as a share of dark print, from which a page has both
_MOST_SKEW = 12  # degrees
_FILL = 0.72  # a filled box is darker than this share of the paper's shade
_FILL_LETTERS, _SMALLEST_FILL = 0.2, (0.55, 0.9)  # letter heights: light strokes to close; a fill's height and width
_SQUARE, _DARK_SHARE = 0.7, 0.55  # of the box around a fill: what it covers, and what is dark
_BAND = 8  # letter heights: a wider fill is a row of a table, and a narrower one a label
_WIDEST_LABEL, _LABEL_SHADE = 20, 45  # letter heights; the percentile of its shades, since its print is crowded
_NARROWEST_CELL = 2.2  # letter heights: a narrower limb of a fill is bold print that touches it
_FILL_REACH = 1.5  # letter heights, to each side: the text within it covers less than half of a fill
_HEAVIEST_STROKE, _THICK_SHARE = 0.4, 0.25  # letter heights; and the share of a fill that is thicker
_AMONG_RULES = 0.4  # the least light print in cells, as a share of what is darker than they are
_TILT = 0.05  # of the edge of a cell on a levelled page
_BOX = 0.88  # share of its outline that a fill takes up, and of its rim that is dark


class PreparedPage(NamedTuple):
    image: Pixels  # grey or RGB, level, with its lines running across
    ink: Pixels
    letter: float  # the usual height of a letter in pixels; 0 if there is none
    scale: float  # pixels per point
    turns: int  # 0, or 1 if it was turned clockwise
    rules: list[Stroke]  # of its tables, which are no longer in `ink`


def prepare(page: PageImage, turns: int | None = None) -> PreparedPage:
    """Without `turns`, the page is turned by a quarter if its lines seem to run down."""
    scale = min(_FIRST_SCALE, _LONGEST_FIRST_SIDE / max(page.width, page.height))
    image = page.draw(scale)
    darken = _darkening(shrunk(_grey(image), 2))
    image = darken(image)
    ink = ink_of(_grey(image), _USUAL_LETTER)
    degrees = _skew(ink)
    if turns is None:
        turns = int(_runs_down(level(shrunk(ink, 2), degrees, 0)))
    blobs = Blobs(strokes_of(ink))
    if turns:
        blobs.width, blobs.height = blobs.height, blobs.width
    if not (letter := blobs.letter_height()):
        return PreparedPage(turned(image, turns), turned(ink, turns), 0, scale, turns, [])
    if is_redrawn := not _SMALLEST_LETTER <= letter <= _LARGEST_LETTER:
        factor = min(_USUAL_LETTER / letter, _MOST_ENLARGEMENT, (_MOST_PIXELS / ink.size) ** 0.5)
        scale, letter = scale * factor, letter * factor
        image = darken(page.draw(scale))
    image = turned(level(image, degrees), turns)
    grey = _grey(image).copy()
    fills = _invert_fills(grey, letter)
    ruled = _with_outlines(grey, fills, letter)
    views = _views(ruled, letter)
    if lattice.has_table(views):
        if (source := tracks.unbending(*views, grey.shape)) is not None:
            grey, views = _moved(grey, source), _views(_moved(ruled, source), letter)
            image = grey if image.ndim == 2 else _moved(image, source)
        ink = ink_of(grey, letter, has_shading=True)
    elif fills or is_redrawn:
        ink = ink_of(grey, letter)
    else:
        ink = turned(level(ink, degrees, 0), turns)
    rules = lattice.lift_tables(ink, views)
    if any(not rule.horizontal for rule in rules):  # the pieces of broken rules were measured as letters
        letter = Blobs(strokes_of(ink)).letter_height()
    return PreparedPage(image, ink, letter, scale, turns, rules)


def _with_outlines(grey: Pixels, fills: list[Ints], letter: float) -> Pixels:
    """Inverting a dark row took away its edges, which are lines of its table."""
    bands = [outline for outline in fills if max(cv2.boundingRect(outline)[2:]) > _BAND * letter]
    return cast(Pixels, cv2.polylines(grey.copy(), bands, True, (0,), 2)) if bands else grey


def _views(grey: Pixels, letter: float) -> tuple[tracks.View, tracks.View]:
    return tracks.View(grey, letter, horizontal=True), tracks.View(grey, letter, horizontal=False)


def _moved(image: Pixels, source: NDArray[np.int16]) -> Pixels:
    """By whole pixels, which blurs nothing."""
    return cast(Pixels, cv2.remap(image, source, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))


def turned(image: Pixels, turns: int) -> Pixels:
    codes = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)
    return cast(Pixels, cv2.rotate(image, codes[turns - 1])) if turns else image


def _grey(image: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) if image.ndim == 3 else image


def _enlarged(small: Pixels, like: Pixels, interpolation: int) -> Pixels:
    large = cv2.resize(small, None, fx=_SHRINK, fy=_SHRINK, interpolation=interpolation)[: len(like), : like.shape[1]]
    below, beside = len(like) - len(large), like.shape[1] - large.shape[1]
    return cast(Pixels, cv2.copyMakeBorder(large, 0, below, 0, beside, cv2.BORDER_REPLICATE))


def darkness_of(image: Pixels, letter: float) -> Pixels:
    """How much darker each pixel is than the paper around it, in each channel."""
    side = _WIDEST_STROKE * letter / _SHRINK
    paper = _enlarged(closed(shrunk(image, _SHRINK), side, side), image, cv2.INTER_NEAREST)
    return cast(Pixels, cv2.divide(cv2.subtract(paper, image), np.maximum(paper, 110), scale=255))


def _peaks(darkness: Pixels) -> Pixels:
    return np.ascontiguousarray(dilated(darkness, _SHRINK + 1, _SHRINK + 1)[::_SHRINK, ::_SHRINK])


def _grain(peaks: Pixels, letter: float) -> Pixels:
    """How dark the dots of printed shading get. Print has clean paper near it everywhere, and shading has none."""
    side = _GRAIN_PATCH * letter / _SHRINK
    floor = opened(cast(Pixels, cv2.blur(peaks, (3, 3))), side, side) * (opened(peaks, side, side) > _CLEAN_PAPER)
    return cast(Pixels, cv2.LUT(dilated(floor, 3, 3), np.interp(np.arange(256), *_GRAIN_CURVE).astype(np.uint8)))


def ink_of(grey: Pixels, letter: float, *, has_shading: bool = False) -> Pixels:
    """How much ink each pixel holds, from 0 on paper of any shade to 255. Faded words are made as dark as the rest."""
    darkness = cast(Pixels, cv2.GaussianBlur(darkness_of(grey, letter), (3, 3), 0.55))
    peaks = _peaks(darkness)
    if has_shading and (grain := _grain(peaks, letter)).any():
        # What is twice as dark as the grain stays as it is, or thin strokes would fade.
        above = cv2.subtract(darkness, _enlarged(grain, darkness, cv2.INTER_NEAREST))
        darkness = cast(Pixels, cv2.min(darkness, cv2.add(above, above)))
        peaks = _peaks(darkness)
    inked = peaks[peaks > max(cv2.threshold(peaks, 0, 255, cv2.THRESH_OTSU)[0], _FAINTEST_INK / 2)]
    least = max(_FAINTEST_SHARE * float(np.median(inked)) if len(inked) else 255, _FAINTEST_INK)
    reach = letter / _SHRINK
    nearby = cv2.blur(np.maximum(dilated(peaks, 0.7 * reach, 1.5 * reach), np.uint8(least)), kernel(reach, reach).shape)
    share = cv2.divide(darkness, _enlarged(cast(Pixels, nearby), darkness, cv2.INTER_NEAREST), scale=255)
    curve = np.interp(np.arange(256) / 255, _INK_CURVE, [0, 127, 255])
    return cast(Pixels, cv2.LUT(share, curve.astype(np.uint8)))


def _sharpness(across: NDArray[np.float32], along: NDArray[np.float32], degrees: float) -> float:
    """How abruptly ink starts and stops from row to row, were the rows at this angle."""
    rows = across - along * np.float32(np.tan(np.radians(degrees)))
    profile = np.bincount((rows - rows.min()).astype(np.intp)).astype(float)
    return float(np.square(np.diff(profile, prepend=0, append=0)).sum())


def _skew(ink: Pixels) -> float:
    """The angle in degrees of the lines of text, whether they run across the image or down it."""
    small = shrunk(ink, 3)
    edge = min(small.shape) // 25  # the scanner's own black edges are level whatever the page is
    ys, xs = np.nonzero(small[edge : len(small) - edge, edge : small.shape[1] - edge] > 90)
    if len(ys) < 200:
        return 0
    step = len(ys) // 15_000 + 1
    # Without the jitter, the grid of the pixels would itself look like level lines.
    jitter = np.random.default_rng(0).random((2, len(ys[::step])), np.float32)
    y, x = ys[::step].astype(np.float32) + jitter[0], xs[::step].astype(np.float32) + jitter[1]
    best = 0.0
    for reach, pitch in ((_MOST_SKEW, 0.5), (0.4, 0.1)):
        angles = (best + np.arange(-reach, reach + pitch / 2, pitch)).tolist()
        best = max(angles, key=lambda angle: max(_sharpness(y, x, angle), _sharpness(x, y, -angle)))
    return best


def level(image: Pixels, degrees: float, border: float | None = None) -> Pixels:
    """Turn an image about its centre, on a canvas grown so that no corner is lost."""
    if abs(degrees) < 0.25:  # each line is straightened by itself later, and turning blurs
        return image
    height, width = image.shape[:2]
    sine = abs(np.sin(np.radians(degrees)))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    more = np.array([height * sine, width * sine]).astype(int)
    matrix[:, 2] += more / 2
    shade = np.median(image[::16, ::16], (0, 1)) if border is None else border
    size = width + int(more[0]), height + int(more[1])
    return cast(Pixels, cv2.warpAffine(image, matrix, size, borderValue=np.atleast_1d(shade).tolist()))


def _runs_down(ink: Pixels) -> bool:
    """Whether the lines of text are vertical: letters lie closer to their neighbours in a line than to other lines."""
    blobs = Blobs((ink > 90).view(np.uint8))
    short, long = np.minimum(blobs.width, blobs.height), np.maximum(blobs.width, blobs.height)
    if not (sizeable := short > 3).any():
        return False
    size = float(np.median(short[sizeable]))
    text = blobs.mask(indexes((long < 8 * size) & (blobs.area > 3)), (0, 0, ink.shape[1], len(ink)))
    text = (shrunk(text * 255, 2) > 60).view(np.uint8)
    lengths = []
    for across in (text, np.ascontiguousarray(text.T)):
        joined = Blobs(closed(across, 1, 0.6 * size + 1))
        lengths.append(int(joined.area[joined.width > 5 * joined.height].sum()))
    return lengths[1] > 1.5 * lengths[0]


def _background(grey: Pixels) -> Pixels:
    return _enlarged(cast(Pixels, cv2.medianBlur(shrunk(grey, _SHRINK), 15)), grey, cv2.INTER_NEAREST)


def _standing_out(shades: Pixels, background: Pixels) -> tuple[int, int]:
    """How many pixels are clearly lighter than their background, and how many darker."""
    deviation = shades.astype(np.int16) - background
    return int(np.count_nonzero(deviation > _STANDS_OUT)), int(np.count_nonzero(deviation < -_STANDS_OUT))


def _darkening(grey: Pixels) -> Callable[[Pixels], Pixels]:
    """What makes all the print of a page darker than its background. `grey` is the page at half its size."""
    background = _background(grey)[::2, ::2]
    lighter, darker = _standing_out(grey[::2, ::2], background)
    if lighter > 2 * darker + _USUAL_LETTER / 2:
        return lambda image: 255 - image
    has_paper = np.percentile(background[::4, ::4], 90) > _DARKEST_PAPER
    return _mirrored if not has_paper and lighter > _MIXED_PRINT * darker + _USUAL_LETTER else lambda image: image


def _mirrored(image: Pixels) -> Pixels:
    """A cover may have both white and black print on a picture. Each becomes as dark as it is far from that."""
    grey = _grey(image)
    background = cast(Pixels, cv2.resize(_background(shrunk(grey, 2)), grey.shape[::-1]))
    return cast(Pixels, 255 - cv2.convertScaleAbs(cv2.absdiff(grey, background), alpha=2))


def _invert_fills(grey: Pixels, letter: float) -> list[Ints]:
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
        if inside is None:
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
            part[core] = np.clip(255 - contrast * (255 / max(np.percentile(contrast, 99.5), _FAINTEST_INK)), 0, 255)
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
