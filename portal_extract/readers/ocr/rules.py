"""Finds ruling lines and underlines, and rubs them out of the ink."""

import cv2
import numpy as np

from portal_extract.readers.ocr.blobs import Blobs, PixelBox, Pixels, dilated, opened, strokes_of
from portal_extract.readers.ocr.result import Stroke

# Lengths are in letter heights.
_LONG, _THIN = 2.5, 0.45
_SHORTEST_BORDER = 1.9  # in a frame: the side of a low cell
_SHORTEST_UNDERLINE = 3.2  # where letters touch it. A flat run within a word is shorter, or has no letters above it.
_SHORTEST_LONE_BORDER = 5  # a vertical line that letters touch
_FLAT_WORD = 6
_LARGEST_STAMP = 16
_SLENDER = 13  # the height of a border over its thickness. The letters of a title are stouter.
_UNDERLINED = 0.5  # share of a line's length that has letters just above it


def _is_underline(strokes: Pixels, box: PixelBox, letter: float) -> bool:
    """Letters float above an underline. They rise out of a kashida, and stand clear of most borders."""
    left, top, right, bottom = box
    above = strokes[max(top - round(0.75 * letter), 0) : top, left:right]
    if strokes[bottom : bottom + round(0.4 * letter), left:right].any(0).mean() > _UNDERLINED:
        return False  # it strikes the letters out
    return len(above) > 2 and float((above[:-1].any(0) & (above[-1] == 0)).mean()) > _UNDERLINED


def _rub_out(ink: Pixels, line: Pixels, *, horizontal: bool) -> None:
    """Strokes that cross a horizontal line, such as the tails of underlined letters, stay whole."""
    if horizontal:
        rest = strokes_of(ink) & (1 - line)
        reach = min(int(line.sum(0).max()), 9) + 1
        one_sided = np.ones((reach, 3), np.uint8)
        below, above = (np.asarray(cv2.dilate(rest, one_sided, anchor=(1, row)), np.uint8) for row in (0, reach - 1))
        line = line & (1 - (below & above))
    ink[line > 0] = 0


def lift_rules(ink: Pixels, blobs: Blobs, letter: float) -> tuple[list[Stroke], bool]:
    """The ruling lines, without underlines, and whether any ink was rubbed out."""
    tall, wide = blobs.height > _LONG * letter, blobs.width > _LONG * letter
    thickness = blobs.area / np.maximum(blobs.width, blobs.height)
    is_slender = blobs.height > _SLENDER * thickness
    bars = (thickness < _THIN * letter) & (
        (wide & (blobs.height < 0.35 * letter + blobs.width / 60))
        | (tall & is_slender & (blobs.width < 0.35 * letter + blobs.height / 60))
    )
    frames = tall & wide & (blobs.area < 0.3 * blobs.width * blobs.height) & (blobs.width + blobs.height > 10 * letter)
    touched = (blobs.width > _SHORTEST_UNDERLINE * letter) | (blobs.height > _SHORTEST_LONE_BORDER * letter)
    strokes, rules, is_changed = strokes_of(ink), [], False
    for blob in np.flatnonzero(bars | frames | touched).tolist():
        left, top, right, bottom = blobs.box(blob)
        left, top, right, bottom = box = max(left - 2, 0), max(top - 3, 0), right + 2, bottom + 3
        thick, is_plain = dilated(blobs.mask(blob, box), 3, 3), bars[blob] or frames[blob]
        across = letter * (_SHORTEST_BORDER if is_plain else _SHORTEST_UNDERLINE)
        down = letter * (_SHORTEST_BORDER if is_plain else _SHORTEST_LONE_BORDER)
        for horizontal, lines in ((True, opened(thick, 1, across)), (False, opened(thick, down, 1))):
            found = []
            for contour in cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                x, y, width, height = cv2.boundingRect(contour)
                place = x + left, y + top, x + left + width, y + top + height
                is_underline = horizontal and not frames[blob] and _is_underline(strokes, place, letter)
                # Words that touch a frame are part of its blob, and bold ones have flat strokes of their own.
                is_border = bars[blob] or (frames[blob] and width > min(_FLAT_WORD * letter, thick.shape[1] / 2))
                if min(width, height) > letter + max(width, height) / 40 or not (
                    is_border or is_underline or not horizontal
                ):
                    lines[y : y + height, x : x + width] = 0
                elif not is_underline:
                    found.append(
                        Stroke(True, place[1] + height / 2, place[0], place[2])
                        if horizontal
                        else Stroke(False, place[0] + width / 2, place[1], place[3])
                    )
            # The flatter parts of a ring or a signature are no ruling lines.
            is_curved = all(rule.end - rule.start < 0.5 * thick.shape[horizontal] for rule in found)
            if lines.any() and not (frames[blob] and is_curved and max(thick.shape) < _LARGEST_STAMP * letter):
                _rub_out(ink[top:bottom, left:right], lines, horizontal=horizontal)
                rules += found
                is_changed = True
    return rules, is_changed
