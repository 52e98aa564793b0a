"""The columns, rows and merged cells of a table that has no full grid of lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import attrgetter, itemgetter

from portal_extract.model import Box
from portal_extract.readers import intervals
from portal_extract.readers.pdf.lines.rows import (
    FIGURE,
    Interval,
    Row,
    occupied,
    usual_size,
    without,
)
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.page import PdfPage, RulingLine
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.row_starts import row_starts

_CENTRED = 0.3  # in ems: how far the middle of a merged cell's text may be from that of its rows
_FEWEST_ROWS = 4  # that show a column to be empty under its header
_SAME_TOP = 0.1  # points
_MOST_LINES_IN_BAND = 5  # with more, on average, the rules set off groups of rows


def crosses(segment: Segment, spans: list[Interval]) -> bool:
    return len(_overlapped(spans, segment.left, segment.right)) > 1


def _overlapped(spans: list[Interval], left: float, right: float) -> range:
    return range(bisect_right(spans, left, key=itemgetter(1)), bisect_left(spans, right, key=itemgetter(0)))


def widen(spans: list[Interval], segments: Iterable[Segment], least_gap: float) -> list[Interval]:
    return intervals.merged([*spans, *((segment.left, segment.right) for segment in segments)], least_gap)


def find_columns(rows: list[Row]) -> list[Interval]:
    """The fullest rows set the columns, so that a merged cell does not fuse two of them."""
    gap = 0.5 * usual_size(rows[0])
    spans: list[Interval] = []
    for row in sorted(rows, key=lambda row: -len(occupied(row, gap))):
        widened = widen(spans, (segment for segment in row if not crosses(segment, spans)), gap)
        if len(widened) >= len(spans):
            spans = widened
    return _with_their_headers(spans, rows)


def _with_their_headers(spans: list[Interval], rows: list[Row]) -> list[Interval]:
    """A header may keep to one side of its column and the cells under it to the other, with no overlap."""
    if len(rows) < _FEWEST_ROWS:
        return spans
    headed = {column for segment in rows[0] for column in columns_under(segment, spans)}
    filled = {columns_under(s, spans)[0] for row in rows[1:] for s in row if not crosses(s, spans)}
    for column in headed - filled:
        if beside := {column - 1, column + 1} & (filled - headed):
            first = min(column, min(beside, key=lambda other: abs(sum(spans[other]) - sum(spans[column]))))
            merged = [*spans[:first], (spans[first][0], spans[first + 1][1]), *spans[first + 2 :]]
            return _with_their_headers(merged, rows)
    return spans


def columns_under(segment: Segment, columns: list[Interval]) -> range:
    if hit := _overlapped(columns, segment.left + 1, segment.right - 1):
        return hit
    nearest = min(range(len(columns)), key=lambda i: abs(sum(columns[i]) - segment.left - segment.right))
    return range(nearest, nearest + 1)


def join_wrapped(lines: list[Row], columns: list[Interval], page: PdfPage) -> list[Row]:
    """Rows of cells from lines of text: by the order of drawing, else by rules and shading, else by spacing."""
    cells = [{columns_under(segment, columns)[0]: segment for segment in line} for line in lines]
    bands = _bands(lines, columns, page)
    known = _drawn_rows(lines, columns) or (bands if _are_rows(bands, lines, columns, page) else [])
    if known:
        starts = {index for index in range(1, len(lines)) if known[index] != known[index - 1]}
    else:
        starts = row_starts(cells, columns, usual_size(lines[0]))
    rows, above = [list(lines[0])], dict(cells[0])
    for index in range(1, len(lines)):
        line, here = lines[index], cells[index]
        ends_header = (len(rows) == 1 or not known) and is_bold_above_plain(rows[-1], line)
        stacks_figures = any(_both_figures(above[column], here[column]) for column in here if column in above)
        if index in starts or ends_header or stacks_figures or bands[index] != bands[index - 1]:
            rows.append([])
            above = {}
        rows[-1] += line
        above |= here
    return rows


def is_bold_above_plain(above: Row, below: Row) -> bool:
    return all(segment.bold for segment in above) and not any(segment.bold for segment in below)


def _are_rows(bands: list[int], lines: list[Row], columns: list[Interval], page: PdfPage) -> bool:
    """Whether rules part all the rows. Those that keep to the columns of figures leave out the labels of groups."""
    if len(set(bands)) <= max(2, len(lines) / _MOST_LINES_IN_BAND):
        return False
    left, right = columns[0][1], columns[-1][0]
    return bool(page.shades) or any(r.horizontal and r.start < left and r.end > right for r in page.rules)


def _bands(lines: list[Row], columns: list[Interval], page: PdfPage) -> list[int]:
    """For each line, how many rules and edges of shading lie above it in the table."""
    left, right, size = columns[0][0], columns[-1][1], usual_size(lines[0])
    least = min(end - start for start, end in columns)
    edges = [(rule.at, rule.start, rule.end) for rule in page.rules if rule.horizontal]
    edges += [(y, box[0], box[2]) for box in page.shades if box[3] - box[1] > size for y in (box[1], box[3])]
    baselines = [line[0].baseline for line in lines]
    borders = []
    for y, start, end in edges:
        near = lines[bisect_left(baselines, y - 0.2 * size - 2) : bisect_right(baselines, y + 0.8 * size + 2)]
        underlines = any(s.left - 2 < start and end < s.right + 2 for line in near for s in line)
        if start < right and end > left and end - start > least and not underlines:
            borders.append(y)
    borders.sort()
    return [bisect_left(borders, baseline - 0.6 * size) for baseline in baselines]


def _drawn_rows(lines: list[Row], columns: list[Interval]) -> list[int]:
    """The row of each line, if the producer finished each cell before the next and each row before the next."""
    segments = sorted((segment for line in lines for segment in line if segment.order), key=attrgetter("order"))
    moves = [
        (columns_under(after, columns)[0] - columns_under(before, columns)[0], after.baseline - before.baseline)
        for before, after in pairwise(segments)
    ]
    if not any(down < -0.3 * segments[0].size for _, down in moves):
        return []  # drawn line by line
    forward = sum(across for across, down in moves if down < 1)
    numbers = list(accumulate((across * forward < 0 < down for across, down in moves), initial=0))
    tops: dict[int, float] = {}
    for number, segment in zip(numbers, segments, strict=True):
        tops[number] = min(tops.get(number, segment.top), segment.top)
    if len(tops) < 2 or any(above >= below for above, below in pairwise(tops.values())):
        return []
    row_of = {id(segment): number for number, segment in zip(numbers, segments, strict=True)}
    return list(accumulate((max(row_of.get(id(segment), 0) for segment in line) for line in lines), max))


def _both_figures(above: Segment, below: Segment) -> bool:
    return bool(FIGURE.fullmatch(above.text) and FIGURE.fullmatch(below.text))


def make_grid(rows: list[Row], columns: list[Interval], page: PdfPage) -> TableGrid:
    table = [_row_cells(number, row, columns) for number, row in enumerate(rows)]
    top, bottom = min(s.top for s in rows[0]), max(s.bottom for s in rows[-1])
    # On a scan, the missing part of a rule may only be worn away.
    rules = [rule for rule in page.rules if top < rule.at < bottom and not rows[0][0].is_recognised]
    cells = list(table[0])
    hanging = {cell.column: cell for cell in cells}
    for (above, below), row in zip(pairwise(rows), table[1:], strict=True):
        for cell in row:
            upper = hanging.get(cell.column)
            if upper and _is_one_cell(upper, cell, above, below, columns[cell.column], rules, page.shades):
                upper.rowspan += 1
                upper.segments += cell.segments
            else:
                cells.append(cell)
                hanging |= {cell.column + offset: cell for offset in range(cell.colspan)}
    xs = [columns[0][0], *((left[1] + right[0]) / 2 for left, right in pairwise(columns)), columns[-1][1]]
    return TableGrid(xs, top, bottom, cells, ruled=False)


def _row_cells(number: int, row: Row, columns: list[Interval]) -> list[GridCell]:
    placed: list[GridCell] = []
    for span, segment in sorted(((columns_under(s, columns), s) for s in row), key=lambda pair: pair[0].start):
        if not placed or span.start >= placed[-1].column + placed[-1].colspan:
            placed.append(GridCell(number, span.start))
        placed[-1].colspan = max(placed[-1].colspan, span.stop - placed[-1].column)
        placed[-1].segments.append(segment)
    covered = {cell.column + offset for cell in placed for offset in range(cell.colspan)}
    for cell in placed:  # the structure tree says how many columns a cell spans, but not which
        while cell.colspan < cell.segments[0].tag.spans[1]:
            sides = [cell.column + cell.colspan, cell.column - 1][:: -1 if cell.segments[0].rtl_letters else 1]
            if not (free := [column for column in sides if 0 <= column < len(columns) and column not in covered]):
                break
            covered.add(free[0])
            cell.column, cell.colspan = min(cell.column, free[0]), cell.colspan + 1
    return placed + [GridCell(number, column) for column in range(len(columns)) if column not in covered]


def _is_underline(rule: RulingLine, row: Row) -> bool:
    return any(segment.left - 2 < rule.start and rule.end < segment.right + 2 for segment in row)


def _is_one_cell(
    upper: GridCell,
    lower: GridCell,
    above: Row,
    below: Row,
    column: Interval,
    rules: list[RulingLine],
    shades: list[Box],
) -> bool:
    """An empty cell is part of its neighbour if they share a shade, no rule parts them, or the text is centred."""
    if (upper.column, upper.colspan) != (lower.column, lower.colspan) or bool(upper.segments) == bool(lower.segments):
        return False
    if upper.segments and upper.rowspan < upper.segments[0].tag.spans[0]:
        return True
    own, x = upper.segments or lower.segments, sum(column) / 2
    above, below = without(own, above), without(own, below)
    if not (above and below):
        return False
    start, end = max(s.baseline for s in above), min(s.top for s in below)  # of the white between the two rows
    if any(_shades_both(shade, x, start, end, above) for shade in shades):
        return True
    rules = [rule for rule in rules if not _is_underline(rule, above)]
    if any(start + 1 < rule.at < end for rule in rules):
        crossing = [rule.at for rule in rules if rule.start < x < rule.end]  # accounts rule only their figures
        return bool(crossing) and not any(start + 1 < at < end for at in crossing)
    top, bottom = _extent(own)
    if lower.segments and abs(top - end) < _SAME_TOP:
        return False  # it starts level with its own row
    return abs(_extent(above)[0] + _extent(below)[1] - (top + bottom)) < 2 * _CENTRED * own[0].size


def _extent(segments: Row) -> Interval:
    return min(segment.top for segment in segments), max(segment.bottom for segment in segments)


def _shades_both(shade: Box, x: float, start: float, end: float, above: Row) -> bool:
    """Whether a shade runs from one row into the next, in the column at `x` alone."""
    left, top, right, bottom = shade
    if not (top < start < end < bottom and left < x < right and top < above[0].top):
        return False
    return not any(left < segment.left and segment.right < right for segment in above)
