"""Follows thin, straight lines across a whole page, however faint, broken or bent they are.

Each direction has a view of the page in which its lines run across. A column of a view is the mean of STEP pixels along
the line, which evens out grain and dither. Its rows are pixels.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from portal_extract.readers.ocr.blobs import Pixels, closed, dilated, opened

STEP = 4
Flags = NDArray[np.bool_]
_FAINTEST_LINE = 9  # of 255, against the paper on both sides
_FAINTEST_SHADE = 12  # of 255, between a shaded cell and its neighbour
_HEAVY_INK = 130
_SIDE_OFFSET, _SIDE_ROWS = 5, 5  # pixels: the strip on each side of a line that is looked at
# The most ink that these strips may hold, as shares of the line's. One may hold text, or the twin of a double border.
_CLEAR_SIDE, _BUSY_SIDE = 0.25, 0.5
# Lengths are in letter heights.
_WIDEST_INK = 1.3  # whatever is dark for longer is shading, or a line of the other direction
_SHORTEST_PIECE = 1.6  # longer than an alef or a digit one
_SHORTEST_HEAVY = 10  # no word is solid for so long, so such a run is a line however thick or crowded it is
_DRIFT, _LONGEST_BREAK = 0.25, 12  # between two pieces of one line: across it, and along it
_BEND_CELL = 1.5  # the mesh on which slopes are averaged
_BEND_REACH = 1.5, 3  # in cells of that mesh: how far a slope holds along its line, and across it
_LEAST_BEND = 0.15  # a page that is less out of true stays as it is
_STEEPEST = 0.2  # a piece that climbs faster is part of a signature or a ring
_LEAST_RULED = 6  # lengths of _SHORTEST_PIECE, in pieces of twice that or more, from which a bend can be told


class Piece(NamedTuple):
    start: int  # column
    rows: NDArray[np.float64]  # of its middle, in each column

    @property
    def end(self) -> int:
        return self.start + len(self.rows)


def _narrowed(image: Pixels, horizontal: bool) -> Pixels:
    height, width = image.shape
    if horizontal:
        cut, size = image[:, : max(width // STEP, 1) * STEP], (max(width // STEP, 1), height)
        return cast(Pixels, cv2.resize(cut, size, interpolation=cv2.INTER_AREA))
    cut, size = image[: max(height // STEP, 1) * STEP], (width, max(height // STEP, 1))
    return cast(Pixels, cv2.transpose(cv2.resize(cut, size, interpolation=cv2.INTER_AREA)))


def _beside(image: Pixels, offset: int) -> tuple[Pixels, Pixels]:
    """For each pixel, the one so many rows above it and the one so many rows below."""
    padded = cast(Pixels, cv2.copyMakeBorder(image, offset, offset, 0, 0, cv2.BORDER_REPLICATE))
    return padded[: len(image)], padded[2 * offset :]


def _ridges(shades: Pixels, letter: float) -> Pixels:
    """1 along the middle of each thin dark line with paper on both sides, and along each edge of shading."""
    paper = closed(shades, _WIDEST_INK * letter, 1)
    darkness = cast(Pixels, cv2.subtract(paper, shades))
    above, below = _beside(cast(Pixels, cv2.blur(darkness, (1, _SIDE_ROWS))), _SIDE_OFFSET)
    busier, clearer = cv2.max(above, below), cv2.min(above, below)
    needed = cv2.max(
        cv2.convertScaleAbs(busier, alpha=1 / _BUSY_SIDE), cv2.convertScaleAbs(clearer, alpha=1 / _CLEAR_SIDE)
    )
    is_line = darkness >= np.maximum(needed, _FAINTEST_LINE)
    is_edge = (cv2.absdiff(*_beside(paper, 2)) >= _FAINTEST_SHADE) & (busier < _FAINTEST_SHADE)
    heavy = opened((darkness > _HEAVY_INK).view(np.uint8), 1, _SHORTEST_HEAVY * letter / STEP)
    return cast(Pixels, (is_line | is_edge).view(np.uint8) | heavy)


class View:
    """The lines of one direction."""

    def __init__(self, grey: Pixels, letter: float, *, horizontal: bool) -> None:
        self.horizontal, self.letter = horizontal, letter
        self.ridges = _ridges(_narrowed(grey, horizontal), letter)

    def columns(self, letters: float) -> int:
        return max(round(letters * self.letter / STEP), 1)

    @cached_property
    def pieces(self) -> list[Piece]:
        """From left to right."""
        long = opened(dilated(self.ridges, 3, 1), 1, self.columns(_SHORTEST_PIECE))
        found = []
        for contour in cv2.findContours(long, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, width, height = cv2.boundingRect(contour)
            own = np.zeros((height, width), np.uint8)
            cv2.drawContours(own, [contour], 0, (1,), cv2.FILLED, offset=(-left, -top))
            found.append(Piece(left, top + np.arange(height) @ own / np.maximum(own.sum(0), 1)))
        return sorted(found, key=lambda piece: piece.start)

    @cached_property
    def tracks(self) -> list["Track"]:
        return _follow(self)

    def bend(self) -> NDArray[np.float32] | None:
        """How many pixels its lines lie off true, on a coarse mesh. None if they are straight, or too few to tell."""
        span, cell = self.columns(_SHORTEST_PIECE), _BEND_CELL * self.letter
        shape = int(len(self.ridges) / cell) + 1, int(self.ridges.shape[1] * STEP / cell) + 1
        slopes, weights = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        for start, rows in (piece for piece in self.pieces if len(piece.rows) >= 2 * span):
            slope = (rows[span:] - rows[:-span]) / (span * STEP)
            at = np.flatnonzero(np.abs(slope) < _STEEPEST)
            place = (rows[at] / cell).astype(int), ((start + at + span / 2) * STEP / cell).astype(int)
            np.add.at(slopes, place, slope[at])
            np.add.at(weights, place, 1)
        if weights.sum() < _LEAST_RULED * span:
            return None
        along, across = _BEND_REACH
        total, weight = (cv2.GaussianBlur(mesh, (0, 0), along, sigmaY=across) for mesh in (slopes, weights))
        rise = total / (weight + 0.01) * cell  # far from any line, nothing moves
        offsets = np.cumsum(rise, 1) - rise / 2
        offsets -= offsets[:, [shape[1] // 2]]
        if np.abs(offsets[weights > 0]).max() < _LEAST_BEND * self.letter:
            return None
        return cast(NDArray[np.float32], (offsets if self.horizontal else offsets.T).astype(np.float32))


def unbending(across: View, down: View, shape: tuple[int, ...]) -> NDArray[np.int16] | None:
    """Where each pixel of the flattened page comes from, as `cv2.remap` takes it. None for a page that lies flat."""
    bends = down.bend(), across.bend()
    if all(bend is None for bend in bends):
        return None
    source = np.empty((*shape[:2], 2), np.int16)
    places = np.arange(shape[1], dtype=np.int16), np.arange(shape[0], dtype=np.int16)[:, None]
    for axis, (bend, place) in enumerate(zip(bends, places, strict=True)):
        # In sixteenths of a pixel until they are enlarged, since whole numbers are faster.
        offsets = np.zeros((1, 1), np.int16) if bend is None else np.rint(16 * bend + 8).astype(np.int16)
        source[..., axis] = place + np.right_shift(cv2.resize(offsets, (shape[1], shape[0])), 4)
    return source


@dataclass
class Track:
    """Pieces that continue each other. Its flags and rows run from edge to edge of the page."""

    view: View
    pieces: list[Piece]

    @property
    def start(self) -> int:
        """In pixels, as `end` and `at` are."""
        return self.pieces[0].start * STEP

    @property
    def end(self) -> int:
        return self.pieces[-1].end * STEP

    @cached_property
    def at(self) -> float:
        return float(np.median(np.concatenate([piece.rows for piece in self.pieces])))

    @cached_property
    def seen(self) -> Flags:
        flags = np.zeros(self.view.ridges.shape[1], bool)
        for piece in self.pieces:
            flags[piece.start : piece.end] = True
        return flags

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        """Straight through each break, and level beyond its ends."""
        known = np.zeros(len(self.seen))
        for piece in self.pieces:
            known[piece.start : piece.end] = piece.rows
        columns = np.flatnonzero(self.seen)
        return np.rint(np.interp(np.arange(len(known)), columns, known[columns])).astype(np.intp)

    def along(self, image: Pixels, first: int, last: int) -> Flags:
        """Where an image of its view has anything, from `first` to `last` rows off the track."""
        rows = (self.rows + np.arange(first, last + 1)[:, None]).clip(0, len(image) - 1)
        return cast(Flags, image[rows, np.arange(len(self.rows))].any(0))


def inked(strokes: Pixels, horizontal: bool) -> Pixels:
    """1 where a view has any stroke."""
    return (_narrowed(strokes * 255, horizontal) > 0).view(np.uint8)


def _follow(view: View) -> list[Track]:
    """Join each piece to the one before it that leads to it most nearly."""
    tracks: list[Track] = []
    ends, last_rows = np.zeros(len(view.pieces)), np.zeros(len(view.pieces))
    near = view.columns(1)
    for piece in view.pieces:
        gaps = piece.start - ends[: len(tracks)]
        drifts = np.abs(last_rows[: len(tracks)] - piece.rows[:near].mean())
        fits = (gaps > -near) & (gaps < view.columns(_LONGEST_BREAK)) & (drifts < _DRIFT * view.letter)
        if fits.any():
            tracks[index := int(np.where(fits, drifts, np.inf).argmin())].pieces.append(piece)
        else:
            index = len(tracks)
            tracks.append(Track(view, [piece]))
        ends[index], last_rows[index] = piece.end, piece.rows[-near:].mean()
    return tracks
