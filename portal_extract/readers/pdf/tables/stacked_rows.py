"""Tables that are ruled between their columns but not between their rows, so that one band holds many rows."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from portal_extract.readers import intervals
from portal_extract.readers.pdf.lines.rows import (
    FIGURE,
    MARKER,
    Row,
    first_word_width,
    is_marker,
    rows_of,
    runs_right_to_left,
)
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.row_starts import WIDEST_LEADING

_DIGITS = re.compile(r"\d+")
_ENDING = re.compile(r"(?:\. ?){3}|:$")  # the dots from an item to its amount, or the colon of a label
_GROUPED = re.compile(r"\d\D\d{3}\D\d{3}")  # too long for the rest of a number
_PADDING = 1.0  # in ems, on the two sides of a cell together
_MOST_BY_CHANCE = 4  # rows that a text which wraps may be level with, one line each
_FEWEST_BLOCKS = 3  # two cells may well have a second paragraph each
_LEVEL = 0.4  # in ems: lines of two cells that are closer than this are on one row


def split_stacked_rows(grid: TableGrid) -> TableGrid:
    """Split each band in which a cell lists figures level with the entries of another, or blank lines part rows."""
    bands: defaultdict[int, list[GridCell]] = defaultdict(list)
    for cell in grid.cells:
        if cell.rowspan == 1:
            bands[cell.row].append(cell)
    for row in sorted(bands, reverse=True):  # from the bottom, so that the rows above keep their numbers
        listing = [cell for cell in bands[row] if len(cell.segments) > 1 and not cell.segments[0].angle]
        if len(listing) > 1 and len(tops := _row_tops(listing, grid) or _block_tops(listing)) > 1:
            _split_band(grid, row, tops, [cell for cell in bands[row] if not _spans_rows(cell, tops, grid)])
    return grid


def _figures(cell: GridCell, grid: TableGrid) -> list[float]:
    """The baselines of its lines that are one figure each. Two that fill a narrow cell are one number that wraps."""
    lines = [line[0] for line in rows_of(cell.segments) if len(line) == 1]
    shapes = {_DIGITS.sub("0", line.text) for line in lines}
    have_one_unit = len(shapes) == 1 < len(lines) and "0" in shapes.pop()  # as "4 weeks" and "12 weeks" have
    figures = [line for line in lines if (have_one_unit or FIGURE.fullmatch(line.text)) and not is_marker(line)]
    wraps = len(figures) == 2 and len(figures[1].text) <= len(figures[0].text) and not _GROUPED.search(figures[1].text)
    wraps = wraps and figures[1].baseline - figures[0].baseline < WIDEST_LEADING * figures[0].size
    wraps = wraps and grid.width_of(cell) - figures[0].right + figures[0].left < 2 * _PADDING * figures[0].size
    return [] if wraps or len(figures) < 0.6 * len(lines) else [figure.baseline for figure in figures]


def entries(cell: GridCell, grid: TableGrid) -> list[list[Row]]:
    """Its lines, each joined by those that wrap from it."""
    lines = rows_of(cell.segments)
    found = [[lines[0]]]
    for above, line in pairwise(lines):
        first = line[-1] if line[0].rtl_letters else line[0]
        room = grid.width_of(cell) - (above[-1].right - above[0].left) - _PADDING * first.size
        near = first.baseline - above[0].baseline < 2 * first.size
        has_ended = any(_ENDING.search(segment.logical()) for segment in above)
        if near and not has_ended and room < first_word_width(first) and not MARKER.match(first.logical()):
            found[-1].append(line)
        else:
            found.append([line])
    return found


def _row_tops(cells: list[GridCell], grid: TableGrid) -> list[float]:
    """Where each row begins, or nothing if the band is one row."""
    values = max(cells, key=lambda cell: len(_figures(cell, grid)))
    if len(figures := _figures(values, grid)) < 2:
        return []
    reach = _LEVEL * values.segments[0].size
    best: list[float] = []
    for cell in (cell for cell in cells if cell is not values):
        own = _figures(cell, grid)
        spans = [(y, y) for y in own] or [(e[0][0].baseline, e[-1][0].baseline) for e in entries(cell, grid)]
        held = [[y for y in figures if first - reach < y < last + reach] for first, last in spans]
        if sum(map(bool, held)) >= max(2, 0.7 * len(figures)):
            inside = {y for found in held for y in found[:1]}
            tops = sorted([*(first for first, _ in spans), *(y for y in figures if y not in inside)])
            best = max(best, tops, key=len)
    return [top - reach for top in best]


def _block_tops(cells: list[GridCell]) -> list[float]:
    """Where each row begins, if blank lines part all cells into as many texts, and those are level."""
    size = cells[0].segments[0].size
    first, *others = (
        intervals.merged([(s.baseline, s.baseline) for s in c.segments], WIDEST_LEADING * size) for c in cells
    )
    if len(first) < _FEWEST_BLOCKS or any(len(blocks) != len(first) for blocks in others):
        return []
    offset = max(abs(one[0] - other[0]) for blocks in others for one, other in zip(first, blocks, strict=True))
    return [top - _LEVEL * size for top, _ in first] if offset < _LEVEL * size else []


def _spans_rows(cell: GridCell, tops: list[float], grid: TableGrid) -> bool:
    """Whether it is one text that belongs to all the rows: it wraps beside them, or it heads the band."""
    if not cell.segments or len(_figures(cell, grid)) > 1 or len(own := entries(cell, grid)) > 1:
        return False
    if len(own[0]) == len(tops):  # it has one line for each row
        if len(tops) > _MOST_BY_CHANCE or len({line[0].logical().split()[0] for line in own[0]}) == 1:
            return False  # the lines of a text that wraps do not begin alike
        cell.segments[0].doubtful += (cell.segments[0].logical(),)
    if len(own[0]) > 1:
        return len(tops) > 2 or " " in own[0][0][0].text
    return cell.column == (len(grid.xs) - 2 if runs_right_to_left(grid.segments(), False) else 0)


def _split_band(grid: TableGrid, row: int, tops: list[float], listing: list[GridCell]) -> None:
    added, parts = len(tops) - 1, []
    for cell in grid.cells:
        if any(cell is other for other in listing):
            pieces = [cell, *(GridCell(row + 1 + index, cell.column, 1, cell.colspan) for index in range(added))]
            segments, cell.segments = cell.segments, []
            for segment in segments:
                pieces[max(bisect_right(tops, segment.baseline) - 1, 0)].segments.append(segment)
            parts += pieces[1:]
        elif cell.row > row:
            cell.row += added
        elif cell.row + cell.rowspan > row:
            cell.rowspan += added
    grid.cells += parts
