"""Finds the lines outside tables, such as underlines and frames, and rubs them out of the ink."""

from typing import Literal

import cv2
import numpy as np

from portal_extract.readers.ocr.blobs import Blobs, PixelBox, Pixels, closed, dilated, opened, stroke_width, strokes_of
from portal_extract.readers.ocr.result import Stroke

# Lengths are in letter heights.
_LONG, _THIN = 2.5, 0.45
_SHORTEST_BORDER = 1.9  # in a frame: the side of a low cell
_SHORTEST_UNDERLINE = 3.2  # where letters touch it. A flat run within a word is shorter, or has no letters above it.
_SHORTEST_LONE_BORDER = 5  # a vertical line that letters touch
_FLAT_WORD = 6  # no flat stroke of a word is longer
_LARGEST_STAMP = 16
_SLENDER = 13  # the height of a border over its thickness. The letters of a title are stouter.
_BAR, _BAR_TILT = 0.35, 1 / 60  # the box of a lone line is at most so thick, and this share of its length more
_RUN_TILT = 1 / 40  # the same share for a straight run within a blob, which may be a letter height thick
_SMALLEST_FRAME = 10  # its width and height together
_FRAME_INK = 0.3  # the most that a frame fills of its box
_ABOVE, _BELOW = 0.75, 0.4  # how far from a line its letters are looked for
_UNDERLINED = 0.5  # share of a line's length that has letters just above it
_Shape = Literal["bar", "frame", "letters"]  # of a blob: a lone line, joined lines, or print that a line may touch


def _is_underline(strokes: Pixels, box: PixelBox, letter: float) -> bool:
    """Letters float above an underline. They rise out of a kashida, and stand clear of most borders."""
    left, top, right, bottom = box
    above = strokes[max(top - round(_ABOVE * letter), 0) : top, left:right]
    if strokes[bottom : bottom + round(_BELOW * letter), left:right].any(0).mean() > _UNDERLINED:
        return False  # it strikes the letters out
    return len(above) > 2 and float((above[:-1].any(0) & (above[-1] == 0)).mean()) > _UNDERLINED


def rub_out(ink: Pixels, line: Pixels, *, horizontal: bool) -> None:
    """Strokes that cross a horizontal line, such as the tails of underlined letters, stay whole."""
    if horizontal:
        rest = strokes_of(ink) & (1 - line)
        reach = min(int(line.sum(0).max()), 9) + 1
        one_sided = np.ones((reach, 3), np.uint8)
        below, above = (np.asarray(cv2.dilate(rest, one_sided, anchor=(1, row)), np.uint8) for row in (0, reach - 1))
        line = line & (1 - (below & above))
    ink[line > 0] = 0


def _rub_out_double_line(ink: Pixels, blob: Pixels, runs: Pixels, letter: float) -> Pixels:
    """The band that it covered. A tail that was kept across it would take the dots of the words below."""
    band = opened(closed(runs, _BAR * letter, 1), _BAR * letter, 1)
    touching_letters = dilated(blob & (1 - band), 3, 1)
    ink[band > touching_letters] = 0
    return band


def _candidates(blobs: Blobs, letter: float) -> list[tuple[int, _Shape]]:
    """The blobs that may hold a line."""
    width, height = blobs.width, blobs.height
    is_tall, is_wide = height > _LONG * letter, width > _LONG * letter
    thickness = blobs.area / np.maximum(width, height)
    lies = is_wide & (height < _BAR * letter + _BAR_TILT * width)
    stands = is_tall & (height > _SLENDER * thickness) & (width < _BAR * letter + _BAR_TILT * height)
    is_bar = (thickness < _THIN * letter) & (lies | stands)
    is_hollow = blobs.area < _FRAME_INK * width * height
    is_frame = is_tall & is_wide & is_hollow & (width + height > _SMALLEST_FRAME * letter)
    is_large = (width > _SHORTEST_UNDERLINE * letter) | (height > _SHORTEST_LONE_BORDER * letter)
    return [
        (blob, "frame" if is_frame[blob] else "bar" if is_bar[blob] else "letters")
        for blob in np.flatnonzero(is_bar | is_frame | is_large).tolist()
    ]


def _sift(
    runs: Pixels, corner: tuple[int, int], shape: _Shape, strokes: Pixels, letter: float, *, horizontal: bool
) -> list[Stroke]:
    """Clear the straight runs of a blob that are no lines. Of the others, all but underlines are returned."""
    found = []
    for contour in cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        left, top = corner[0] + x, corner[1] + y
        box = left, top, left + width, top + height
        is_underline = horizontal and shape != "frame" and _is_underline(strokes, box, letter)
        # Words that touch a frame are part of its blob, and bold ones have flat strokes of their own.
        is_border = shape == "bar" or (shape == "frame" and width > min(_FLAT_WORD * letter, runs.shape[1] / 2))
        is_thick = min(width, height) > letter + _RUN_TILT * max(width, height)
        if is_thick or (horizontal and not is_border and not is_underline):
            runs[y : y + height, x : x + width] = 0
        elif not horizontal:
            found.append(Stroke(False, left + width / 2, top, top + height))
        elif not is_underline:
            found.append(Stroke(True, top + height / 2, left, left + width))
    return found


def lift_rules(ink: Pixels, blobs: Blobs, letter: float) -> tuple[list[Stroke], bool]:
    """The ruling lines, without underlines, and whether any ink was rubbed out."""
    strokes, rules, is_changed = strokes_of(ink), [], False
    for blob, shape in _candidates(blobs, letter):
        left, top, right, bottom = blobs.box(blob)
        left, top, right, bottom = box = max(left - 2, 0), max(top - 3, 0), right + 2, bottom + 3
        thick = dilated(mask := blobs.mask(blob, box), 3, 3)
        across, down = (_SHORTEST_UNDERLINE, _SHORTEST_LONE_BORDER) if shape == "letters" else (_SHORTEST_BORDER,) * 2
        may_be_stamp = shape == "frame" and max(thick.shape) < _LARGEST_STAMP * letter
        if may_be_stamp and stroke_width(mask) > max(_BAR * letter, len(mask) / _SLENDER):
            continue  # a word of a title, with its joins drawn out
        for horizontal, runs in ((True, opened(thick, 1, across * letter)), (False, opened(thick, down * letter, 1))):
            found = _sift(runs, (left, top), shape, strokes, letter, horizontal=horizontal)
            # The flatter parts of a ring or a signature are no ruling lines.
            side = thick.shape[1] if horizontal else thick.shape[0]
            is_curved = all(rule.end - rule.start < side / 2 for rule in found)
            # A frame has a side at its edge. Short strokes within are letters that join two underlines.
            is_within = not horizontal and all(
                left + letter < at < right - letter and end - start < _SHORTEST_LONE_BORDER * letter
                for _, at, start, end in found
            )
            if runs.any() and not (may_be_stamp and is_curved) and not is_within:
                if horizontal and shape == "frame" and len(mask) < _SHORTEST_LONE_BORDER * letter:
                    runs &= 1 - _rub_out_double_line(ink[top:bottom, left:right], mask, runs, letter)
                rub_out(ink[top:bottom, left:right], runs, horizontal=horizontal)
                rules += found
                is_changed = True
    return rules, is_changed
