"""Tables that only white space, shading, horizontal rules or the structure tree set out."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from portal_extract.readers.pdf.grids import Grid, GridCell
from portal_extract.readers.pdf.page import Page
from portal_extract.readers.pdf.rows import Interval, Row, is_marker, occupied, rows_of, usual_size
from portal_extract.readers.pdf.segments import WIDE_GAP, Segment

_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")
_LEADER = re.compile(r"(?:[.·…] ?){5}")


def tagged_grids(segments: list[Segment], page: Page) -> tuple[list[Grid], list[Segment]]:
    """The tables that the structure tree names, and the other segments."""
    tables: defaultdict[int, defaultdict[int, Row]] = defaultdict(lambda: defaultdict(list))
    for segment in segments:
        if segment.tag.row:
            tables[segment.tag.table][segment.tag.row].append(segment)
    grids = {}
    for key, table in tables.items():
        rows = sorted(table.values(), key=lambda row: min(segment.top for segment in row))
        columns = _columns(rows)
        tall = max(s.bottom for s in rows[0]) - min(s.top for s in rows[0]) > 0.3 * page.height
        if len(columns) > 1 and (len(rows) > 1 or not tall):  # one tall row only lays out the page
            grids[key] = _grid(rows, columns)
    return list(grids.values()), [s for s in segments if not (s.tag.row and s.tag.table in grids)]


def split_tables(rows: list[Row], page: Page) -> Iterator[Row | Grid]:
    """The rows of one column of text, with those that line up as a table replaced by it."""
    start = 0
    while start < len(rows):
        end = _aligned_until(rows, start) if _has_cells(rows[start]) else start
        lines = rows[start:end]
        if end > start + 1 and _is_table(lines, columns := _columns(lines)):
            yield _grid(_join_wrapped(lines, columns, page), columns)
            start = end
        else:
            yield rows[start]
            start += 1


def split_body_rows(grid: Grid, page: Page) -> Grid:
    """A table ruled between its columns and under its header alone has all its rows in one band."""
    last = max(cell.row for cell in grid.cells)
    body = [cell for cell in grid.cells if cell.row == last]
    lines = rows_of(segment for cell in body for segment in cell.segments)
    listed = any(sum(bool(_FIGURE.fullmatch(s.text)) and not is_marker(s) for s in c.segments) > 2 for c in body)
    if last > 1 or not listed or len(body) < len(grid.xs) - 1:
        return grid
    columns = list(pairwise(grid.xs))
    cells = _grid(_join_wrapped(lines, columns, page), columns).cells
    for cell in cells:
        cell.row += last
    return Grid(grid.xs, grid.top, grid.bottom, [cell for cell in grid.cells if cell.row < last] + cells)


def _has_cells(row: Row) -> bool:
    if len(row) < 2 or all(segment.monospace for segment in row) or any(_LEADER.search(s.text) for s in row):
        return False
    return len(row) > 2 or not (is_marker(row[0]) or is_marker(row[-1]))


def _aligned_until(rows: list[Row], start: int) -> int:
    """The end of the rows that keep clear the gaps between the columns of the first ones."""
    size = usual_size(rows[start])
    spans = occupied(rows[start], WIDE_GAP * size)
    end, step = start + 1, 0.0
    for index in range(start + 1, len(rows)):
        row, distance = rows[index], rows[index][0].baseline - rows[index - 1][0].baseline
        if distance > max(3.6 * size, 1.5 * step) or row[0].size > 1.15 * size or _LEADER.search(row[-1].text):
            break
        crossing = [s for s in row if sum(s.left < right and s.right > left for left, right in spans) > 1]
        if crossing and (len(row) == 1 or len(crossing) > 1 or len(spans) < 3):
            break
        widened = _widen(spans, [segment for segment in row if segment not in crossing], 0.5 * size)
        if len(widened) < len(spans):
            break
        spans = widened
        if len(row) > 1:
            end, step = index + 1, max(step, distance)
        elif end == index and distance < 1.75 * size and (distance < 0.9 * step or not _at_margin(row[0], spans)):
            end = index + 1  # the rest of a wrapped cell
    return end


def _at_margin(segment: Segment, spans: list[Interval]) -> bool:
    return segment.right > spans[-1][0] if segment.rtl_letters else segment.left < spans[0][1]


def _widen(spans: list[Interval], segments: Row, least_gap: float) -> list[Interval]:
    merged: list[Interval] = []
    for left, right in sorted([*spans, *((segment.left, segment.right) for segment in segments)]):
        if merged and left - merged[-1][1] < least_gap:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    return merged


def _columns(rows: list[Row]) -> list[Interval]:
    """The fullest rows set the columns, so that a merged cell does not fuse two of them."""
    gap = 0.5 * usual_size(rows[0])
    spans: list[Interval] = []
    for row in sorted(rows, key=lambda row: -len(occupied(row, gap))):
        inside = [s for s in row if sum(s.left < right and s.right > left for left, right in spans) < 2]
        widened = _widen(spans, inside, gap)
        if len(widened) >= len(spans):
            spans = widened
    return spans


def _column_of(segment: Segment, columns: list[Interval]) -> range:
    hit = [i for i, (left, right) in enumerate(columns) if segment.left < right - 1 and segment.right > left + 1]
    if hit:
        return range(hit[0], hit[-1] + 1)
    nearest = min(range(len(columns)), key=lambda i: abs(sum(columns[i]) - segment.left - segment.right))
    return range(nearest, nearest + 1)


def _is_table(lines: list[Row], columns: list[Interval]) -> bool:
    full = [row for row in lines if len(row) > 1]
    if len(columns) < 2 or len(full) < (2 if len(columns) > 2 else 3):
        return False
    size = usual_size(lines[0])
    if _is_justified(full, size):
        return False
    members: list[Row] = [[] for _ in columns]
    for segment in (segment for row in lines for segment in row):
        members[_column_of(segment, columns)[0]].append(segment)
    # The wide spaces of justified lines may fall under each other, but only the outer edges then line up.
    aligned = [_is_aligned(column, size) for column in members if len(column) > 1]
    gaps = [right[0] - left[1] for left, right in pairwise(columns)]
    roomy = min(gaps) > 1.5 * size or len(full) > 3 or any(_FIGURE.fullmatch(s.text) for s in full[-1])
    return roomy and len(aligned) > max(1, 0.6 * len(columns)) and sum(aligned) >= 0.75 * len(aligned)


def _is_justified(rows: list[Row], size: float) -> bool:
    """Lines of a narrow column, their single words spread evenly from one edge to the other."""
    lines = [words for row in rows if len(words := [s for s in row if not is_marker(s)]) > 1]
    segments = [segment for line in lines for segment in line]
    if not lines or sum(bool(_FIGURE.fullmatch(segment.text)) for segment in segments) > 0.3 * len(segments):
        return False
    gaps = [[b.left - a.right for a, b in pairwise(line)] for line in lines]
    spreads = [*gaps, [line[0].left for line in lines], [line[-1].right for line in lines]]
    return all(max(values) - min(values) < 0.3 * size for values in spreads) and not any(
        " " in s.text for s in segments
    )


def _is_aligned(column: Row, size: float) -> bool:
    for edges in zip(*((s.left, s.right, (s.left + s.right) / 2) for s in column), strict=True):
        middle = sorted(edges)[len(edges) // 2]
        if sum(abs(edge - middle) < 0.25 * size for edge in edges) >= max(2, 0.6 * len(edges)):
            return True
    return False


def _join_wrapped(lines: list[Row], columns: list[Interval], page: Page) -> list[Row]:
    """Rows of cells from lines of text."""
    size, middle = usual_size(lines[0]), (columns[0][1] + columns[1][0]) / 2
    borders = [rule.at for rule in page.rules if rule.horizontal and rule.start < middle < rule.end]
    borders += [
        y for left, top, right, bottom in page.shades if left < columns[0][1] < right + size for y in (top, bottom)
    ]
    borders.sort()
    bands = [bisect_left(borders, line[0].baseline - 0.3 * size) for line in lines]
    cells = [{_column_of(segment, columns)[0]: segment for segment in line} for line in lines]
    # The distance from each line to the lowest one above it in the same columns, or the line before.
    steps = [below[0].baseline - above[0].baseline for above, below in pairwise(lines)]
    inner = [
        b[c].baseline - a[c].baseline for c in range(len(columns)) for a, b in pairwise(x for x in cells if c in x)
    ]
    leading = min(inner, default=0)
    spaced = sum(step > leading + 0.15 * size for step in steps) > 1
    banded = len(set(bands)) > 2 and len(set(bands)) > len(lines) / 5
    rows, above = [list(lines[0])], dict(cells[0])
    for index, step in enumerate(steps, 1):
        here = cells[index]
        shared = [(above[column], here[column], columns[column]) for column in here if column in above]
        new = bands[index] != bands[index - 1] or any(_both_figures(a, b) for a, b, _ in shared)
        if not new and not banded:
            new = step > leading + 0.15 * size or (not spaced and _starts_row(shared, len(columns)))
        if new:
            rows.append([])
            above = {}
        rows[-1] += lines[index]
        above |= here
    return rows


def _both_figures(above: Segment, below: Segment) -> bool:
    return bool(_FIGURE.fullmatch(above.text) and _FIGURE.fullmatch(below.text))


def _starts_row(shared: list[tuple[Segment, Segment, Interval]], columns: int) -> bool:
    """With nothing else to go by: a line goes on with the row only where the cells above it were full."""
    if len(shared) == columns:
        return True
    room = [
        right - left - (above.right - above.left) - first_word_width(below) for above, below, (left, right) in shared
    ]
    return len(shared) > 1 and sum(spare > 0 for spare in room) >= len(room) / 2


def first_word_width(segment: Segment) -> float:
    words = segment.text.split(" ")
    word = words[-1] if segment.rtl_letters > segment.ltr_letters else words[0]
    return (segment.right - segment.left) * (len(word) + 1) / len(segment.text)


def _grid(rows: list[Row], columns: list[Interval]) -> Grid:
    cells: list[GridCell] = []
    for number, row in enumerate(rows):
        placed: list[GridCell] = []
        for span, segment in sorted(((_column_of(s, columns), s) for s in row), key=lambda pair: pair[0].start):
            if not placed or span.start >= placed[-1].column + placed[-1].colspan:
                placed.append(GridCell(number, span.start))
            placed[-1].colspan = max(placed[-1].colspan, span.stop - placed[-1].column)
            placed[-1].segments.append(segment)
        covered = {cell.column + offset for cell in placed for offset in range(cell.colspan)}
        cells += placed + [GridCell(number, column) for column in range(len(columns)) if column not in covered]
    xs = [columns[0][0], *((left[1] + right[0]) / 2 for left, right in pairwise(columns)), columns[-1][1]]
    return Grid(xs, min(s.top for s in rows[0]), max(s.bottom for s in rows[-1]), cells, ruled=False)
