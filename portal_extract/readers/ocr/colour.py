"""Lifts stamps, signatures and logos in coloured ink off the black print under them."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from portal_extract.readers.ocr.blobs import Blobs, PixelBox, Pixels, closed, dilated, shrunk
from portal_extract.readers.ocr.preprocessing import darkness_of

_LEAST_CHROMA = 28  # of 255, between the channels of a stroke. JPEG gives black print fringes of up to about 20.
_LEAST_SHARE = 0.22  # the chroma of a coloured stroke, as a share of its darkness
_BETWEEN = 0.4, 0.68  # of the usual share in a mark: below the first is black print, above the second the mark
_TALLEST_LETTER = 3.2  # letter heights: a patch of coloured text has no taller stroke, even where two lines touch
_TALLEST_TITLE = 5  # letter heights
_WIDEST_MARK = 0.5  # of the page: anything wider is a frame or a table
_LARGEST_STAMP, _HOLLOW = 0.1, 0.1  # of the area of the page; and of its own box


class ColouredMark(NamedTuple):
    box: PixelBox
    ink: Pixels  # its coloured strokes alone


def _channels(darkness: Pixels) -> tuple[Pixels, Pixels]:
    """The darkness of the darkest channel, and how far that of the lightest is from it."""
    red, green, blue = cv2.split(darkness)
    most = cv2.max(cv2.max(red, green), blue)
    return cast(Pixels, most), cast(Pixels, cv2.subtract(most, cv2.min(cv2.min(red, green), blue)))


def lift_marks(image: Pixels, ink: Pixels, letter: float) -> list[ColouredMark]:
    """Take each coloured patch that is not shaped like text out of `ink`."""
    if image.ndim == 2:
        return []
    most, chroma = _channels(darkness_of(shrunk(image, 2), letter / 2))
    coloured = ((chroma > _LEAST_CHROMA) & (chroma > most // 3)).view(np.uint8)
    if np.count_nonzero(coloured) < letter**2 / 4:
        return []
    strokes = Blobs(closed(coloured, 3, 3))
    is_tall = (2 * strokes.height > _TALLEST_LETTER * letter) & (2 * strokes.width > letter)
    joined = closed(coloured, 0.5 * letter, 0.5 * letter)
    # The letters and words of a large title lie further apart, and must be judged together.
    for at in np.flatnonzero(is_tall & (2 * strokes.height < _TALLEST_TITLE * letter)).tolist():
        left, top, right, bottom = strokes.box(at)
        reach = (bottom - top) // 2
        joined[(top + bottom) // 2, max(left - reach, 0) : right + reach] = 1
    patches = Blobs(joined)
    tall = ((strokes.top[at], at) for at in np.flatnonzero(is_tall).tolist())
    with_tall = {int(patches.labels[row][strokes.labels[row] == at + 1].max()) - 1 for row, at in tall} - {-1}
    marks: list[ColouredMark] = []
    for patch in sorted(with_tall, key=lambda patch: -int(patches.area[patch])):
        if 2 * patches.width[patch] > _WIDEST_MARK * ink.shape[1]:
            continue
        left, top, right, bottom = (2 * edge for edge in patches.box(patch))
        left, top, right, bottom = max(left - 4, 0), max(top - 4, 0), right + 4, bottom + 4
        most, chroma = _channels(darkness_of(np.ascontiguousarray(image[top:bottom, left:right]), letter))
        share = cv2.blur(chroma.astype(np.float32), (3, 3)) / (cv2.blur(most.astype(np.float32), (3, 3)) + 8)
        part = ink[top:bottom, left:right]
        if not len(shares := share[(part > 127) & (share > _LEAST_SHARE)]):
            continue
        black, coloured_share = (float(np.median(shares)) * edge for edge in _BETWEEN)
        lifted = (part * np.clip((share - black) / (coloured_share - black), 0, 1)).astype(np.uint8)
        is_corner_of_frame = part.size > _LARGEST_STAMP * ink.size and 4 * patches.area[patch] < _HOLLOW * part.size
        if is_corner_of_frame:  # coloured text may lie in its angle
            own = dilated(patches.mask(patch, (left // 2, top // 2, right // 2, bottom // 2)), 5, 5)
            lifted *= cv2.resize(own, part.shape[::-1], interpolation=cv2.INTER_NEAREST)
        part -= lifted
        marks.append(ColouredMark((left, top, left + part.shape[1], top + len(part)), lifted))
    return marks
