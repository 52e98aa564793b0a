"""From the image of a page to flat, level ink on an even background, with letters of a known height."""

from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from portal_extract.readers.ocr import lattice, polarity, tracks
from portal_extract.readers.ocr.blobs import (
    Blobs,
    Pixels,
    closed,
    dilated,
    enlarged,
    grey_of,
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
_MOST_SKEW = 12  # degrees


class PreparedPage(NamedTuple):
    image: Pixels  # grey or RGB, level, with its lines running across
    ink: Pixels
    letter: float  # the usual height of a letter in pixels; 0 if there is none
    scale: float  # pixels per point
    turns: int  # 0, or 1 if it was turned clockwise
    rules: list[Stroke]  # of its tables, which are no longer in `ink`


def prepare(page: PageImage, turns: int | None = None, known_letter: float = 0) -> PreparedPage:
    """Without `turns`, the page is turned by a quarter if its lines seem to run down. `known_letter` is points."""
    scale = min(_FIRST_SCALE, _LONGEST_FIRST_SIDE / max(page.width, page.height))
    image = page.draw(scale)
    darken = polarity.darkening(shrunk(grey_of(image), 2))
    image = darken(image)
    ink = ink_of(grey_of(image), _USUAL_LETTER)
    degrees = _skew(ink)
    if turns is None:
        turns = int(_runs_down(level(shrunk(ink, 2), degrees, 0)))
    blobs = Blobs(strokes_of(ink))
    if turns:
        blobs.width, blobs.height = blobs.height, blobs.width
    if not (letter := known_letter * scale or blobs.letter_height()):
        return PreparedPage(turned(image, turns), turned(ink, turns), 0, scale, turns, [])
    if is_redrawn := not _SMALLEST_LETTER <= letter <= _LARGEST_LETTER:
        factor = min(_USUAL_LETTER / letter, _MOST_ENLARGEMENT, (_MOST_PIXELS / ink.size) ** 0.5)
        scale, letter = scale * factor, letter * factor
        image = darken(page.draw(scale))
    image = turned(level(image, degrees), turns)
    grey = grey_of(image).copy()
    fills = polarity.invert_fills(grey, letter)
    ruled = polarity.with_outlines(grey, fills, letter)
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


def _views(grey: Pixels, letter: float) -> tuple[tracks.View, tracks.View]:
    return tracks.View(grey, letter, horizontal=True), tracks.View(grey, letter, horizontal=False)


def _moved(image: Pixels, source: NDArray[np.int16]) -> Pixels:
    """By whole pixels, which blurs nothing."""
    return cast(Pixels, cv2.remap(image, source, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))


def turned(image: Pixels, turns: int) -> Pixels:
    codes = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)
    return cast(Pixels, cv2.rotate(image, codes[turns - 1])) if turns else image


def darkness_of(image: Pixels, letter: float) -> Pixels:
    """How much darker each pixel is than the paper around it, in each channel."""
    side = _WIDEST_STROKE * letter / _SHRINK
    paper = enlarged(closed(shrunk(image, _SHRINK), side, side), _SHRINK, image)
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
        above = cv2.subtract(darkness, enlarged(grain, _SHRINK, darkness))
        darkness = cast(Pixels, cv2.min(darkness, cv2.add(above, above)))
        peaks = _peaks(darkness)
    inked = peaks[peaks > max(cv2.threshold(peaks, 0, 255, cv2.THRESH_OTSU)[0], _FAINTEST_INK / 2)]
    least = max(_FAINTEST_SHARE * float(np.median(inked)) if len(inked) else 255, _FAINTEST_INK)
    reach = letter / _SHRINK
    nearby = cv2.blur(np.maximum(dilated(peaks, 0.7 * reach, 1.5 * reach), np.uint8(least)), kernel(reach, reach).shape)
    share = cv2.divide(darkness, enlarged(cast(Pixels, nearby), _SHRINK, darkness), scale=255)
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
