"""Signs that are known by their shape. The network has not learnt them: it reads a tick as a seven, and ≤ as an s."""

import numpy as np

from portal_extract.readers.ocr.blobs import Blobs, Pixels, stroke_width, strokes_of
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.result import RecognisedWord

TICK, DASH = "✓", "-"
_WHOLE_SIGN = 0.85  # of the ink, in one blob
_DASH_SHAPE = 1.6  # its least width over its height
_DASH_WIDTH, _DASH_HEIGHT = (0.15, 1.5), 0.25  # in font sizes
_TICK_HEIGHT, _TICK_SHAPE = (0.35, 1.8), (0.6, 1.7)  # in font sizes; its width over its height
_BULGE = 1.4  # in widths of its stroke
# Shares of a tick's box, from the left and from the top.
_FOOT = 0.1, 0.5
_TIP = 0.75
_SHORT_ARM = 0.3, 0.8  # where its left end is. Both arms of an Eastern seven reach the top.
_READ_FOR_INEQUALITY = frozenset("sSzZ2•=<>")
_SMALLEST_ANGLE = 6  # pixels
_BAR, _BAR_ROWS = 0.8, 0.3  # the share of its width that a bar fills, and of its height in which the bar lies
_STRAIGHT_ARMS = 0.8  # the correlation of an angle's columns with their distance from its middle row


def read_inequalities(line: LineImage, words: list[RecognisedWord]) -> None:
    """An angle, with or without a bar under it, replaces the character that was read there."""
    for word in (word for word in words if word.text in _READ_FOR_INEQUALITY):
        rows, columns = np.nonzero(strokes_of(line.strokes.lift(word.left, word.right)))
        if not len(rows) or min(np.ptp(rows), np.ptp(columns)) < _SMALLEST_ANGLE:
            continue
        is_low = rows > rows.max() - _BAR_ROWS * np.ptp(rows)
        bar = rows[is_low & (np.bincount(rows)[rows] > _BAR * np.ptp(columns))]
        if (angle := rows < bar.min(initial=rows.max() + 1)).sum() < _SMALLEST_ANGLE:
            continue
        with np.errstate(invalid="ignore"):  # a straight stroke has no correlation
            opening = np.corrcoef(columns[angle], np.abs(rows[angle] - rows[angle].mean()))[0, 1]
        if abs(opening) > _STRAIGHT_ARMS:
            word.text = ("≥≤" if len(bar) else "><")[int(opening > 0)]
            word.confidence, word.doubtful = _STRAIGHT_ARMS, False
        elif word.text in "<>":
            word.doubtful = True  # a worn bar may lie under it


def read_dashes(line: LineImage, words: list[RecognisedWord]) -> None:
    """A lone dash on the baseline reads as a full stop. The last word, in reading order, may be a heavy one."""
    edges = [edge for word in words for edge in (word.left, word.right)]  # the pieces of one word share theirs
    for stop in (w for w in words[:-1] if w.text == "." and edges.count(w.left) == edges.count(w.right) == 1):
        left, right = line.strokes.extent(stop.left, stop.right)
        if 0 < _DASH_SHAPE * line.strokes.height(left, right) < right - left > _DASH_HEIGHT * line.size:
            stop.text = DASH


def lone_sign(line: LineImage, size: float) -> str:
    """The sign that is all of a line, if any. `size` is the page's usual font size."""
    blobs = Blobs(strokes_of(line.segment.ink))
    if not len(blobs) or blobs.area.max() < _WHOLE_SIGN * blobs.area.sum():
        return ""
    largest = int(blobs.area.argmax())
    shape = blobs.mask(largest, blobs.box(largest))
    height, width = shape.shape
    if width > _DASH_SHAPE * height and height < _DASH_HEIGHT * size:
        return DASH if _DASH_WIDTH[0] < width / size < _DASH_WIDTH[1] else ""
    fits = _TICK_HEIGHT[0] < height / size < _TICK_HEIGHT[1] and _TICK_SHAPE[0] < width / height < _TICK_SHAPE[1]
    return TICK if fits and _is_tick(shape) else ""


def _is_tick(shape: Pixels) -> bool:
    """A short arm down to the foot, and a long one up to the right that does not bulge as the letter reh does."""
    height, width = shape.shape
    rows, columns = np.nonzero(shape)
    foot, tip = columns[rows == height - 1].mean() + 0.5, columns[rows == 0].mean() + 0.5
    left_end = rows[columns < max(foot / 2, 1)].min()
    long_arm = foot + (tip - foot) * (1 - rows / height)
    return bool(
        _FOOT[0] < foot / width < _FOOT[1]
        and tip / width > _TIP
        and _SHORT_ARM[0] < left_end / height < _SHORT_ARM[1]
        and (columns - long_arm).max() < _BULGE * stroke_width(shape)
    )
