"""Text that is struck out, and so not in force.

A strike runs through the middle of the letters and ends where they end. An underline and a kashida lie at the baseline,
and a table rule that crosses text runs on beyond it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from portal_extract.model import Box
from portal_extract.readers.contrast import blends_in
from portal_extract.readers.pdf.content.canvas import Bar, Canvas
from portal_extract.readers.pdf.content.visibility import PartlyHiddenError
from portal_extract.readers.pdf.page import Unit

STRUCK = "struck out"
_LOWEST, _HIGHEST = 0.14, 0.5  # ems above the baseline. Fonts put the strike at about 0.25, and Chromium at up to 0.45.
_THICKEST = 0.2  # in ems: a thicker line is a highlight
_OVERHANG = 1.2  # in ems: a strike also runs through the spaces at the ends of the text
_LEAST_COVERED = 0.5  # share of the line that has text under it; the rest may be a tab
_MOST_LINES = 3  # through one letter: more are hatching, or the stripes of a gradient
_LIGHT = 0.75  # a line as light as this is shading, unless the text has its colour too
_PASSAGE = 0.4  # of the page's width: a shorter diagonal divides a cell or belongs to a drawing
_PASSAGE_LINES = 2
_MOST_DIAGONALS = 200  # more are a drawing
_TALLEST = 100  # points


def mark_struck(canvas: Canvas, reasons: list[str]) -> None:
    """Set the reason of each visible unit that is struck out."""
    for box in canvas.diagonals[:_MOST_DIAGONALS]:
        if box[2] - box[0] > _PASSAGE * canvas.width:
            _cross_out(box, canvas, reasons)
    if not canvas.bars:
        return
    # Nearly all lines are borders, which pass through no row of text. These are told by the row alone.
    rows = sorted(set(map(attrgetter("baseline", "size"), canvas.units)))
    crossing = [(bar, crossed) for bar in _joined(canvas.bars) if (crossed := _crossed_rows(bar, rows))]
    if not crossing:
        return
    by_row: defaultdict[tuple[float, float], list[int]] = defaultdict(list)
    for index, (unit, ink) in enumerate(zip(canvas.units, canvas.inks, strict=True)):
        if not reasons[index] and not ink.angle:
            by_row[unit.baseline, unit.size].append(index)
    strikes: defaultdict[int, set[int]] = defaultdict(set)  # the heights of the lines through each unit
    for bar, crossed in crossing:
        under = [i for row in crossed for i in by_row[row] if _overlap(bar, canvas.units[i]) >= 0]
        if under and _is_strike(bar, under, canvas):
            for index in under:
                if _strikes(bar, canvas.units[index]):
                    strikes[index].add(round(2 * bar.y))
    for index, heights in strikes.items():
        if len(heights) <= _MOST_LINES:
            reasons[index] = STRUCK


def _cross_out(box: Box, canvas: Canvas, reasons: list[str]) -> None:
    """A line from one corner of a passage to the opposite one strikes all of it. In a chart it crosses only labels."""
    left, top, right, bottom = box
    rows: defaultdict[int, list[int]] = defaultdict(list)
    for index, (unit, ink) in enumerate(zip(canvas.units, canvas.inks, strict=True)):
        level = not ink.angle and top < (unit.top + unit.bottom) / 2 < bottom
        beside = max(left - unit.right, unit.left - right) > _OVERHANG * unit.size
        if level and not beside and reasons[index] in ("", STRUCK):
            rows[round(unit.baseline)].append(index)
    lines = [[canvas.units[index] for index in row] for row in rows.values()]
    full = [line for line in lines if sum(unit.right - unit.left for unit in line) > 0.6 * (right - left)]
    if len(full) < max(_PASSAGE_LINES, len(lines) / 2):
        return
    reach = 2 * full[0][0].size
    if min(line[0].top for line in lines) < top + reach and max(line[0].bottom for line in lines) > bottom - reach:
        for index in chain.from_iterable(rows.values()):
            reasons[index] = STRUCK


def _joined(bars: list[Bar]) -> list[Bar]:
    """Producers draw a strike piece by piece for each run of text, and a border for each cell."""
    joined: list[Bar] = []
    for bar in sorted(bars, key=lambda bar: (round(bar.y, 1), bar.left)):
        last = joined[-1] if joined else None
        if last and abs(last.y - bar.y) < 0.1 and last.left <= bar.left <= last.right + 0.6:
            joined[-1] = replace(last, right=max(last.right, bar.right), shapes_below=bar.shapes_below)
        else:
            joined.append(bar)
    return joined


def _crossed_rows(bar: Bar, rows: list[tuple[float, float]]) -> list[tuple[float, float]]:
    near = rows[bisect_left(rows, (bar.y, 0)) : bisect_right(rows, (bar.y + _HIGHEST * _TALLEST, 0))]
    return [
        (baseline, size)
        for baseline, size in near
        if _LOWEST * size < baseline - bar.y < _HIGHEST * size and bar.thickness < _THICKEST * size
    ]


def _overlap(bar: Bar, unit: Unit) -> float:
    return min(bar.right, unit.right) - max(bar.left, unit.left)


def _is_strike(bar: Bar, under: list[int], canvas: Canvas) -> bool:
    units = [canvas.units[index] for index in under]
    letters = [unit for unit in units if unit.text.strip() and _overlap(bar, unit) > 0.15 * unit.size]
    if not letters:
        return False
    reach = _OVERHANG * letters[0].size
    if bar.left < min(unit.left for unit in units) - reach or bar.right > max(unit.right for unit in units) + reach:
        return False
    if sum(_overlap(bar, unit) for unit in units) < _LEAST_COVERED * (bar.right - bar.left):
        return False
    if min(bar.colour, default=0) > _LIGHT and not blends_in(bar.colour, canvas.inks[under[0]].colour):
        return False
    x = (letters[0].left + letters[0].right) / 2
    later = (shape.box for shape in canvas.shapes[bar.shapes_below :] if shape.solid)
    return not any(box[0] < x < box[2] and box[1] < bar.y < box[3] for box in later)


def _strikes(bar: Bar, unit: Unit) -> bool:
    width, overlap = unit.right - unit.left, _overlap(bar, unit)
    if unit.is_run and len(unit.text) > 1 and 0.15 * unit.size < overlap < width - 0.15 * unit.size:
        raise PartlyHiddenError
    return overlap > 0.6 * width or not width
