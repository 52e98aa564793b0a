"""Ruled tables: from a page's lines to grids of cells."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.model import Box
from portal_extract.readers.pdf.geometry import box_of, union
from portal_extract.readers.pdf.lines.rows import is_marker, rows_of, runs_right_to_left, without
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.page import PdfPage, RulingLine

_NEAR = 3.0  # points within which lines count as one, or as touching
_SHORTEST = 6.0
_UNDRAWN = 0.3  # of the side of a cell, at each end
_PAGE_BODY = 0.45  # of the page's height
_LARGEST_CELL = 3  # rows, columns and lines, all at once
_MOST_OPEN = 0.3  # of the cells. Tables of real files have under 0.1, and their diagrams more than this.
_HEADER_REACH, _FEWEST_NAMES = 1.5, 3  # ems above the frame; two texts may be a caption and a unit
_LEAST_FILLED = 0.1  # of the cells
_MOST_POSITIONS = 40_000  # a denser mesh is a drawing: no page has room for so many cells


class GridCell(Struct, gc=False):
    row: int
    column: int  # from the left
    rowspan: int = 1
    colspan: int = 1
    segments: list[Segment] = []
    open_sides: int = 0  # with no line. If it has any, it is only a part of some space that is no rectangle.


class TableGrid(Struct, gc=False):
    """A table on one page, ruled or not."""

    xs: list[float]  # the edges of its columns
    top: float
    bottom: float
    cells: list[GridCell]
    ruled: bool = True
    ys: list[float] = []  # the edges of its rows as they are ruled, before any is split

    @property
    def left(self) -> float:
        return self.xs[0]

    @property
    def right(self) -> float:
        return self.xs[-1]

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom

    @property
    def is_drawing(self) -> bool:
        """Whether it is boxes and the lines that join them. Their texts are read one after another."""
        return sum(cell.open_sides > 0 for cell in self.cells) > _MOST_OPEN * len(self.cells)

    def width_of(self, cell: GridCell) -> float:
        return self.xs[min(cell.column + cell.colspan, len(self.xs) - 1)] - self.xs[cell.column]

    def segments(self) -> list[Segment]:
        return [segment for cell in self.cells for segment in cell.segments]


def merge_rules(rules: list[RulingLine]) -> list[RulingLine]:
    """Whole lines from the pieces, dashes and doubled borders that producers draw."""
    merged: list[RulingLine] = []
    for horizontal in (True, False):
        levels: list[list[RulingLine]] = []
        for rule in sorted((rule for rule in rules if rule.horizontal == horizontal), key=attrgetter("at")):
            if levels and rule.at - levels[-1][0].at <= _NEAR:
                levels[-1].append(rule)
            else:
                levels.append([rule])
        for level in levels:
            at, line = (level[0].at + level[-1].at) / 2, None
            for rule in sorted(level, key=attrgetter("start")):
                if line and rule.start - line.end <= _NEAR:
                    line.end = max(line.end, rule.end)
                else:
                    merged.append(line := RulingLine(horizontal, at, rule.start, rule.end))
    return [rule for rule in merged if rule.end - rule.start >= _SHORTEST]


def find_grids(
    rules: list[RulingLine], segments: list[Segment], page: PdfPage
) -> tuple[list[TableGrid], list[Segment]]:
    """The tables that merged rules draw, and the segments outside them."""
    grids: list[TableGrid] = []
    if page.shades and (sides := _sides_of_bands(rules, page.shades)):
        rules = merge_rules(rules + sides)
    # Inner tables first, so that a frame around the page does not swallow them.
    for lines in sorted(_connected(rules), key=lambda lines: max(rule.end - rule.start for rule in lines)):
        for grid in _grids(lines, [grid.box for grid in grids], page.height):
            rest, boxes = _fill(grid, segments), _take_boxes(grid)
            if _is_table(grid, page.height):
                grids += [grid, *boxes]
                segments = rest if grid.is_drawing else _take_header(grid, rest)
    return grids, segments


def _sides_of_bands(rules: list[RulingLine], shades: list[Box]) -> list[RulingLine]:
    """A shaded row with no border of its own joins the parts of a table whose outer lines stop at its corners."""
    ends = {(round(rule.at / _NEAR), round(y / _NEAR)) for rule in rules if not rule.horizontal for y in rule.box[1::2]}
    sides = (RulingLine(False, x, top, bottom) for left, top, right, bottom in shades for x in (left, right))
    return [side for side in sides if all(_is_among(ends, side.at, y) for y in side.box[1::2])] if ends else []


def _is_among(points: set[tuple[int, int]], x: float, y: float) -> bool:
    return any((int(x / _NEAR) + right, int(y / _NEAR) + down) in points for right in (0, 1) for down in (0, 1))


def _connected(rules: list[RulingLine]) -> list[list[RulingLine]]:
    across = sorted((rule for rule in rules if rule.horizontal), key=attrgetter("at"))
    heights = [rule.at for rule in across]
    leader = list(range(len(across)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = index = leader[leader[index]]
        return index

    hung: list[tuple[int, RulingLine]] = []
    for rule in rules:
        if not rule.horizontal:
            reached = range(bisect_left(heights, rule.start - _NEAR), bisect_right(heights, rule.end + _NEAR))
            crossed = [i for i in reached if across[i].start - _NEAR <= rule.at <= across[i].end + _NEAR]
            for index in crossed:
                leader[find(index)] = find(crossed[0])
            hung += [(index, rule) for index in crossed[:1]]
    groups: defaultdict[int, list[RulingLine]] = defaultdict(list)
    for index, rule in [*enumerate(across), *hung]:
        groups[find(index)].append(rule)
    return [lines for lines in groups.values() if len(lines) > 2]


def _edges(lines: list[RulingLine], horizontal: bool) -> list[float]:
    """Where lines of this direction lie. The ends of the others close a table that has no outer border."""
    edges = sorted({rule.at for rule in lines if rule.horizontal == horizontal})
    others = [rule for rule in lines if rule.horizontal != horizontal]
    start, end = min(rule.start for rule in others), max(rule.end for rule in others)
    return [start] * (edges[0] - start > 2 * _NEAR) + edges + [end] * (end - edges[-1] > 2 * _NEAR)


def _grids(lines: list[RulingLine], inner: list[Box], page_height: float) -> Iterator[TableGrid]:
    if sum(rule.horizontal for rule in lines) < 2:
        return
    xs, ys = _edges(lines, False), _edges(lines, True)
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MOST_POSITIONS:
        return
    cells = _cells(lines, xs, ys)
    # A full-width cell that is most of the page, or holds a table, is the body of a framed page.
    frames = [
        cell
        for cell in cells
        if cell.colspan == len(xs) - 1
        and (
            (bottom := ys[cell.row + cell.rowspan]) - ys[cell.row] > _PAGE_BODY * page_height
            or any(ys[cell.row] < box[1] < bottom and xs[0] < box[0] < xs[-1] for box in inner)
        )
    ]
    start = 0
    for end, resume in [*((cell.row, cell.row + cell.rowspan) for cell in frames), (len(ys) - 1, 0)]:
        part = [replace(cell, row=cell.row - start) for cell in cells if start <= cell.row < end]
        if part:
            yield TableGrid(xs, ys[start], ys[end], part, ys=ys[start : end + 1])
        start = resume


def _borders(lines: list[RulingLine], along: list[float], across: list[float]) -> Iterator[tuple[int, int]]:
    """For lines of one direction: the index of each line's edge, with that of each step which it covers."""
    for rule in lines:
        index = across.index(rule.at)
        for step, (start, end) in enumerate(pairwise(along)):
            slack = _UNDRAWN * (end - start)
            if rule.start <= start + slack and rule.end >= end - slack:
                yield index, step


def _cells(lines: list[RulingLine], xs: list[float], ys: list[float]) -> list[GridCell]:
    # The row and column of each position that has a line on its left, and above it.
    borders = {(row, column) for column, row in _borders([rule for rule in lines if not rule.horizontal], ys, xs)}
    top_borders = set(_borders([rule for rule in lines if rule.horizontal], xs, ys))
    cells: list[GridCell] = []
    taken: set[tuple[int, int]] = set()
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            if (row, column) in taken:
                continue
            right, below = column + 1, row + 1
            while right < len(xs) - 1 and (row, right) not in borders and (row, right) not in taken:
                right += 1
            while below < len(ys) - 1 and not any(
                (below, x) in top_borders or (x > column and (below, x) in borders) for x in range(column, right)
            ):
                below += 1
            taken.update((y, x) for y in range(row, below) for x in range(column, right))
            sides = [{(y, x) for y in range(row, below)} <= borders for x in (column, right) if 0 < x < len(xs) - 1]
            sides += [
                {(y, x) for x in range(column, right)} <= top_borders for y in (row, below) if 0 < y < len(ys) - 1
            ]
            cells.append(GridCell(row, column, below - row, right - column, [], sides.count(False)))
    return cells


def _fill(grid: TableGrid, segments: list[Segment]) -> list[Segment]:
    """Put segments into their cells, and return the others."""
    owners = {
        (cell.row + y, cell.column + x): cell
        for cell in grid.cells
        for y in range(cell.rowspan)
        for x in range(cell.colspan)
    }
    rest: list[Segment] = []
    left, right = grid.left, grid.right
    for segment in segments:
        cell = None
        if segment.right > left and segment.left < right and segment.angle in (0, 90, 180, 270):
            row = bisect_left(grid.ys, (segment.top + segment.bottom) / 2) - 1
            cell = owners.get((row, bisect_left(grid.xs, (segment.left + segment.right) / 2) - 1))
        (cell.segments if cell else rest).append(segment)
    return rest


def _take_boxes(grid: TableGrid) -> list[TableGrid]:
    """A box of text may touch a table, or stand in the corner that a table of steps leaves free."""
    boxes = []
    for cell in (cell for cell in grid.cells if cell.segments and cell.rowspan > _LARGEST_CELL):
        if min(cell.colspan, len(cell.segments)) > _LARGEST_CELL or (cell.open_sides > 1 and not grid.is_drawing):
            left, top, right, bottom = union(map(box_of, cell.segments))
            boxes.append(TableGrid([left, right], top, bottom, [GridCell(0, 0, segments=cell.segments)]))
            cell.segments = []
    return boxes


def _take_header(grid: TableGrid, segments: list[Segment]) -> list[Segment]:
    """Names just above the frame, one for each column or for each of some equal groups, become the first row."""
    near = [s for s in segments if 0 < grid.top - s.baseline < _HEADER_REACH * s.size and not s.angle]
    names = rows_of(near)[-1] if len(near) >= _FEWEST_NAMES else []
    if len(names) < _FEWEST_NAMES or any(is_marker(name) or ":" in name.text for name in names):
        return segments
    firsts = [bisect_left(grid.xs, name.left + _NEAR) - 1 for name in names]
    step, count = firsts[1] - firsts[0], len(grid.xs) - 1
    if step < 1:
        return segments
    # The labels of the rows come before the groups, and may have no name.
    start = firsts[0] if step == 1 else 0 if runs_right_to_left(names, False) else count - step * len(names)
    header = [GridCell(0, start + step * index, 1, step, [name]) for index, name in enumerate(names)]
    named = range(start, start + step * len(names))
    if start < 0 or named.stop > count or not all(_holds(grid, cell, cell.segments[0]) for cell in header):
        return segments
    header += [GridCell(0, column) for column in range(count) if column not in named]
    grid.cells = header + [replace(cell, row=cell.row + 1) for cell in grid.cells]
    grid.top = min(name.top for name in names)
    grid.ys = [grid.top, *grid.ys]
    return without(names, segments)


def _holds(grid: TableGrid, cell: GridCell, segment: Segment) -> bool:
    return grid.xs[cell.column] - _NEAR < segment.left and segment.right < grid.xs[cell.column + cell.colspan] + _NEAR


def _is_table(grid: TableGrid, page_height: float) -> bool:
    """The grid of a chart is mostly empty, and a box or a page border has its text in one cell."""
    filled = [cell for cell in grid.cells if cell.segments]
    if len(filled) == 2 < len(grid.cells) and grid.bottom - grid.top > 2 * _PAGE_BODY * page_height:
        return False  # the border has the page's number in another
    return len({cell.column for cell in filled}) > 1 and len(filled) > _LEAST_FILLED * len(grid.cells)
