"""The cells that span rows of a table with no full grid of lines."""

from collections import defaultdict
from itertools import count, pairwise, takewhile

from portal_extract.readers.pdf.lines.rows import Interval, Row, without
from portal_extract.readers.pdf.page import PdfPage, RulingLine
from portal_extract.readers.pdf.tables.columns import are_level
from portal_extract.readers.pdf.tables.grids import GridCell

_CENTRED = 0.45  # in ems: how far the middle of a merged cell's text may be from that of its rows


def join_by_lines(table: list[list[GridCell]], rows: list[Row], columns: list[Interval], page: PdfPage) -> None:
    """An empty cell is part of its neighbour if the tags say so, or a rule leaves them out."""
    # On a scan, the missing part of a rule may only be worn away.
    rules = [] if rows[0][0].is_recognised else page.rules
    hanging = {cell.column: cell for cell in table[0]}
    for (above, below), cells in zip(pairwise(rows), table[1:], strict=True):
        for cell in list(cells):
            upper = hanging.get(cell.column)
            if upper and _is_one_cell(upper, cell, above, below, sum(columns[cell.column]) / 2, rules):
                _absorb(upper, cell, table)
            else:
                hanging |= {cell.column + offset: cell for offset in range(cell.colspan)}


def _absorb(upper: GridCell, lower: GridCell, table: list[list[GridCell]]) -> None:
    upper.rowspan += lower.rowspan
    upper.segments += lower.segments
    table[lower.row].remove(lower)


def _is_one_cell(upper: GridCell, lower: GridCell, above: Row, below: Row, x: float, rules: list[RulingLine]) -> bool:
    if (upper.column, upper.colspan) != (lower.column, lower.colspan) or bool(upper.segments) == bool(lower.segments):
        return False
    if upper.segments and upper.rowspan < upper.segments[0].tag.spans[0]:
        return True
    own = upper.segments or lower.segments
    above, below = without(own, above), without(own, below)
    if not (above and below and rules):
        return False
    start, end = max(s.baseline for s in above), min(s.top for s in below)  # of the white between the two rows
    top, bottom = min(s.top for s in above) - own[0].size, max(s.bottom for s in below) + own[0].size
    rules = [rule for rule in rules if not any(s.left - 2 < rule.start and rule.end < s.right + 2 for s in above)]
    crossing = [rule.at for rule in rules if rule.start < x < rule.end and (top < rule.at < bottom)]
    is_ruled = bool(crossing) and any(start + 1 < rule.at < end for rule in rules)  # accounts rule only their figures
    return is_ruled and not any(start + 1 < at < end for at in crossing)


def join_by_centring(table: list[list[GridCell]]) -> None:
    """A text spans the rows that it is centred beside. The columns that fill most rows show where those lie."""
    stacks: defaultdict[int, list[GridCell]] = defaultdict(list)
    for cell in (cell for cells in table for cell in cells if cell.colspan == 1):
        stacks[cell.column].append(cell)
    counts = {column: sum(bool(cell.segments) for cell in stack) for column, stack in stacks.items()}
    anchors = {column for column, filled in counts.items() if filled == max(counts.values())}
    rows = [[extent_of(cell.segments) for cell in cells if cell.segments and cell.column in anchors] for cells in table]
    for column in stacks.keys() - anchors:
        free = {cell.row: cell for cell in stacks[column] if cell.rowspan == 1}
        for span in _spans(free, rows):
            for row in span[1:]:
                _absorb(free[span[0]], free[row], table)


def extent_of(segments: Row) -> Interval:
    return min(segment.top for segment in segments), max(segment.bottom for segment in segments)


def _spans(cells: dict[int, GridCell], rows: list[list[Interval]]) -> list[range]:
    """A text that is level with a row may be that row's alone, unless the spans of all leave no cell empty."""
    empty = {row for row, cell in cells.items() if not cell.segments}
    found: list[tuple[range, bool]] = []
    for row in sorted(cells.keys() - empty):
        above = takewhile(empty.__contains__, count(row - 1, -1))
        below = takewhile(empty.__contains__, count(row + 1))
        extent, size = extent_of(cells[row].segments), cells[row].segments[0].size
        ends = [(end, max(bottom for _, bottom in rows[end])) for end in (row, *below) if rows[end]]
        for start in sorted(start for start in (row, *above) if rows[start] and ends):
            offset, end = min((abs(min(rows[start])[0] + bottom - sum(extent)) / 2, end) for end, bottom in ends)
            if offset < _CENTRED * size:
                found.append((range(start, end + 1), any(are_level(extent, other, size) for other in rows[row])))
                empty -= set(found[-1][0])
                break
    return [span for span, is_level in found if not is_level or not empty - {0}]
