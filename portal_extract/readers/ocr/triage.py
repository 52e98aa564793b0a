"""A quick look at a picture, to spare logos and photographs the recogniser. It needs no OCR library."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_LONGEST_SIDE = 900  # pixels: body text on a whole page still shows its lines at this size
_EDGE = 28  # of 255, between pixels that are two apart
_LEAST_EDGES = 10  # in a row that crosses a line of print: about two short words
_QUIET = 0.25  # a row between two lines has at most this share of the edges that the lines have
_LINE_SHAPE = 3.5  # a line of print is at least this many times as wide as it is tall
_STRIPS = 3  # a tilted page, or one in columns, shows its lines only in narrow strips
_PIECE_WIDTH, _PIECE_HEIGHTS = 64, range(3, 41)  # pixels
_PIECE_EDGES = 7  # in the busiest row of a piece; its other rows have about half as many
_CLEAR, _LINE_GAP = 0.14, 6  # a row with this share of those edges lies within so many pixels, or a line's height
_PAPER_GRAIN, _BLANK_SHARE = 4, 0.75  # of 255; and of the pixels


def flattened(image: Image.Image) -> Image.Image:
    """The picture in plain grey or RGB, with white behind what is transparent."""
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L", "I", "F") else "RGB")


def may_hold_text(image: Image.Image) -> bool:
    """Whether a picture has anything like a line of print, upright or on its side. It takes a few milliseconds."""
    return any(_has_line(part) for turn in _stroke_starts(image) for part in (turn, *np.array_split(turn, _STRIPS, 1)))


def pieces_of_print(image: Image.Image) -> int:
    """How many word-sized pieces of lines it has, each with a clear row above and below. A page has a hundred.

    Most photographs have something like one line, in a fence or a row of windows, but few have many such pieces.
    """
    strips = (np.array_split(turn, max(turn.shape[1] // _PIECE_WIDTH, 1), axis=1) for turn in _stroke_starts(image))
    return max(sum(_pieces(strip.sum(1)) for strip in turn) for turn in strips)


def is_mostly_blank(image: Image.Image) -> bool:
    """As paper is, between its strokes."""
    shades = _shades(image)
    return bool(np.mean(np.abs(shades[:, 2:] - shades[:, :-2]) <= _PAPER_GRAIN) >= _BLANK_SHARE)


def _shades(image: Image.Image) -> NDArray[np.int16]:
    grey = flattened(image).convert("L")
    return np.asarray(grey.reduce(max(min(max(grey.size) // _LONGEST_SIDE, min(grey.size) // 40), 1)), np.int16)


def _stroke_starts(image: Image.Image) -> Iterator[NDArray[np.bool_]]:
    """Along its rows, and along its columns."""
    for shades in (upright := _shades(image), upright.T):
        edges = np.abs(shades[:, 2:] - shades[:, :-2]) > _EDGE
        yield edges[:, 1:] & ~edges[:, :-1]


def _pieces(counts: NDArray[np.int64]) -> int:
    """`counts` has the edges in each row of a narrow strip."""
    found = 0
    for top, bottom in np.flatnonzero(np.diff(2 * counts >= _PIECE_EDGES, prepend=False, append=False)).reshape(-1, 2):
        height, peak = bottom - top, counts[top:bottom].max()
        if height in _PIECE_HEIGHTS and peak >= _PIECE_EDGES:
            reach = max(height, _LINE_GAP)
            above, below = counts[max(top - reach, 0) : top], counts[bottom : bottom + reach]
            found += all(side.min(initial=peak) <= _CLEAR * peak for side in (above, below))
    return found


def _has_line(edges: NDArray[np.bool_]) -> bool:
    """Whether some band of rows crosses many strokes, with quiet rows around it."""
    counts = edges.sum(1)
    busy = counts >= max(_LEAST_EDGES, _QUIET * counts.max(initial=0))
    for top, bottom in np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2):
        height = bottom - top
        around = np.concatenate([counts[max(top - height, 0) : top], counts[bottom : bottom + height]])
        stands_out = not len(around) or around.min() <= _QUIET * counts[top:bottom].max()
        if height >= 3 and stands_out and np.ptp(np.flatnonzero(edges[top:bottom].any(0))) > _LINE_SHAPE * height:
            return True
    return False
