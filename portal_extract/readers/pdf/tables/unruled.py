"""Finding the tables that only white space, shading, horizontal rules or the structure tree set out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from portal_extract.readers.pdf.lines.rows import (
    FIGURE,
    LEADER,
    Interval,
    Row,
    is_marker,
    occupied,
    runs_right_to_left,
    usual_size,
    without,
)
from portal_extract.readers.pdf.lines.segments import WIDE_GAP, Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.tables.agreement import flag, holds_several_figures, is_recognised
from portal_extract.readers.pdf.tables.cells import (
    columns_under,
    crosses,
    find_columns,
    is_bold_above_plain,
    join_wrapped,
    make_grid,
    widen,
)
from portal_extract.readers.pdf.tables.grids import TableGrid
from portal_extract.readers.pdf.tables.row_starts import WIDEST_LEADING
from portal_extract.text.openers import read_opener

# Lengths are in ems.
_WIDEST_STEP = 3.6  # from one row to the next
_WIDER_STEP, _WRAPPED_STEP = 1.5, 0.9  # of the widest step so far: the most for a row, and for the rest of a cell
_LARGER = 1.15  # a line in larger type is no row
_CLEAR_GAP, _FEW_ROWS = 1.5, 3
_SAME_EDGE, _RAISED = 0.25, 0.25
_MOST, _ALIGNED_COLUMNS = 0.6, 0.75  # shares: of a table's columns or a column's cells; of the columns that line up
_CLAUSE = re.compile(r"\d+(?:[.-]\d+)+(?:\(\w+\))*")  # as 16.4.2 or 5-8(F)(1), which hangs beside its text
_PLAIN_COLUMNS = 2  # labels and their values read the same, however their lines are joined


def tagged_grids(segments: list[Segment], page: PdfPage) -> tuple[list[TableGrid], list[Segment]]:
    """The tables that the structure tree names, and the other segments."""
    tables: defaultdict[int, defaultdict[int, Row]] = defaultdict(lambda: defaultdict(list))
    for segment in segments:
        if segment.tag.row:
            tables[segment.tag.table][segment.tag.row].append(segment)
    grids = []
    for table in tables.values():
        rows = sorted(table.values(), key=lambda row: min(segment.top for segment in row))
        rows = _repeated_header(rows[0], segments) + rows
        columns = find_columns(rows)
        tall = max(s.bottom for s in rows[0]) - min(s.top for s in rows[0]) > 0.3 * page.height
        if len(columns) > 1 and (len(rows) > 1 or not tall):  # one tall row only lays out the page
            grids.append(make_grid(rows, columns, page))
    return grids, without(chain.from_iterable(map(TableGrid.segments, grids)), segments)


def _repeated_header(first: Row, segments: list[Segment]) -> list[Row]:
    """The tree holds a header once. Its repeats stand above the table's later parts with no tag."""
    top = min(segment.top for segment in first)
    above = [s for s in segments if not s.tag.block and not s.tag.row and top - 4 * s.size < s.baseline < top]
    return [above] if len(occupied(above, 1)) > 1 else []


def split_tables(rows: list[Row], page: PdfPage) -> Iterator[Row | TableGrid]:
    """The rows of one column of text, with those that line up as a table replaced by it."""
    done = seed = 0
    while seed < len(rows):
        end = _aligned_until(rows, seed) if _has_cells(rows[seed]) else seed
        if end > seed + 1 and _is_table(rows[seed:end], columns := find_columns(rows[seed:end]), page):
            start = seed
            while start > done and _is_top_of_tall_cell(rows[start - 1], rows[start:end], columns):
                start -= 1
            yield from rows[done:start]
            yield _flagged_if_guessed(make_grid(join_wrapped(rows[start:end], columns, page), columns, page), page)
            done = seed = end
        else:
            seed = max(seed + 1, end - 20)  # a long stretch that is no table is not tried from each of its lines
    yield from rows[done:]


def _flagged_if_guessed(grid: TableGrid, page: PdfPage) -> TableGrid:
    """A scan has no order of drawing, so without rules only spacing tells a wrapped cell from the next row.

    Labels that are scattered over a mostly empty grid are more likely those of a diagram.
    """
    body = [cell for cell in grid.cells if cell.row]
    is_guessed = len(grid.xs) > _PLAIN_COLUMNS + 1 and any(len(cell.segments) > 1 for cell in body)
    is_scattered = is_guessed and sum(bool(cell.segments) for cell in body) < _MOST * len(body)
    is_uneven = any(cell.colspan > 1 or holds_several_figures(cell) for cell in body)
    if is_scattered or (is_recognised(grid) and (is_guessed or is_uneven)):
        flag(grid, page)
    return grid


def _has_cells(row: Row) -> bool:
    if len(row) < 2 or all(segment.monospace for segment in row) or _has_leader(row):
        return False
    label, text = row[:: -1 if row[0].rtl_letters else 1][:2]
    is_clause = _CLAUSE.fullmatch(label.text) and text.rtl_letters + text.ltr_letters
    return len(row) > 2 or not (is_marker(row[0]) or is_marker(row[-1]) or is_clause)


def _has_leader(row: Row) -> bool:
    return any(LEADER.search(segment.text) for segment in row)


def _aligned_until(rows: list[Row], start: int) -> int:
    """The end of the rows that keep clear the gaps between the columns of the first ones."""
    size = usual_size(rows[start])
    spans = occupied(rows[start], WIDE_GAP * size)
    end, step, latest = start + 1, 0.0, max(segment.order for segment in rows[start])
    for index in range(start + 1, len(rows)):
        row, distance = rows[index], rows[index][0].baseline - rows[index - 1][0].baseline
        is_far = distance > max(_WIDEST_STEP * size, _WIDER_STEP * step)
        if is_far or _is_other_text(row, rows[index - 1], size) or not (spans := _spans_with(row, spans, size)):
            break
        if len(row) > 1:
            end, step, latest = index + 1, max(step, distance), max(latest, *(segment.order for segment in row))
        elif end == index and distance < WIDEST_LEADING * size:
            # It is the rest of a wrapped cell, unless it opens a paragraph.
            is_wrapped = row[0].order < latest or distance < _WRAPPED_STEP * step or not _at_margin(row[0], spans)
            end = index + 1 if is_wrapped else end
    return end


def _is_other_text(row: Row, above: Row, size: float) -> bool:
    if row[0].size > _LARGER * size or _has_leader(row) or _is_note(row):
        return True
    # A centred heading may stand under a middle column, like the rest of a wrapped cell.
    return len(row) == 1 and is_bold_above_plain(row, above) and bool(read_opener(row[0].logical()))


def _is_note(row: Row) -> bool:
    """A small raised number and its text, as under a table."""
    mark, *rest = sorted(row, key=lambda segment: len(segment.text))
    if len(rest) != 1 or mark.is_recognised or not mark.text.isdecimal():
        return False
    return _LARGER * mark.size < rest[0].size and rest[0].baseline - mark.baseline > _RAISED * mark.size


def _spans_with(row: Row, spans: list[Interval], size: float) -> list[Interval]:
    """The columns with one more row. There are none if it does not keep to them."""
    crossing = [segment for segment in row if crosses(segment, spans)]
    may_be_merged_cell = len(crossing) == 1 and len(row) > 1 and len(spans) > 2
    if crossing and not may_be_merged_cell:
        return []
    widened = widen(spans, (segment for segment in row if segment not in crossing), size / 2)
    is_list_item = len(row) > 1 and not _has_cells(row) and not _fills(row, spans)
    return [] if len(widened) < len(spans) or is_list_item else widened


def _fills(row: Row, spans: list[Interval]) -> bool:
    """Whether what looks like a list item has its parts in different columns."""
    return len({columns_under(segment, spans)[0] for segment in row}) == len(row) and all(
        any(segment.left < right and segment.right > left for left, right in spans) for segment in row
    )


def _is_top_of_tall_cell(row: Row, table: list[Row], columns: list[Interval]) -> bool:
    """Whether a line is the top of a tall cell, whose shorter neighbours are centred beside it."""
    if len(row) > 1 or crosses(line := row[0], columns):
        return False
    column = columns_under(line, columns)
    below = next((s for lower in table for s in lower if columns_under(s, columns) == column), None)
    if not below or below.baseline - line.baseline > WIDEST_LEADING * line.size or abs(below.size - line.size) > 0.5:
        return False
    offset = below.baseline - table[0][0].baseline > 0.3 * line.size or _is_centred(line, table, columns)
    return line.bold == below.bold and (offset or line.order > min(segment.order for segment in table[0]))


def _is_centred(top: Segment, table: list[Row], columns: list[Interval]) -> bool:
    """Whether a line as far below the table's first as this one is above it also stands alone in its column."""
    column, level = columns_under(top, columns), max(segment.baseline for segment in table[0])
    mirrored = (row for row in table if abs(row[0].baseline + top.baseline - 2 * level) < 0.3 * top.size)
    return any(len(row) == 1 and columns_under(row[0], columns) == column for row in mirrored)


def _at_margin(segment: Segment, spans: list[Interval]) -> bool:
    return segment.right > spans[-1][0] if segment.rtl_letters else segment.left < spans[0][1]


def _is_table(lines: list[Row], columns: list[Interval], page: PdfPage) -> bool:
    full = [row for row in lines if len(row) > 1]
    is_set_off, is_pair = _is_set_off(lines, page), len(columns) == 2
    if len(columns) < 2 or len(full) < (3 if is_pair and not is_set_off else 2):
        return False
    members: list[Row] = [[] for _ in columns]
    for segment in chain.from_iterable(lines):
        members[columns_under(segment, columns)[0]].append(segment)
    if is_pair and any(all(map(is_marker, column)) for column in members):
        return False  # a list
    size = usual_size(lines[0])
    if not is_set_off and (_is_justified(full) or _may_be_chance(full, columns, size)):
        return False
    # The wide spaces of justified lines may fall under each other, but only the outer edges then line up.
    aligned = [_is_aligned(column, size) for column in members if len(column) > 1]
    return len(aligned) > max(1, _MOST * len(columns)) and sum(aligned) >= _ALIGNED_COLUMNS * len(aligned)


def _may_be_chance(rows: list[Row], columns: list[Interval], size: float) -> bool:
    """A few lines of words may have narrow gaps under each other."""
    narrowest = min(right[0] - left[1] for left, right in pairwise(columns))
    has_figures = any(FIGURE.fullmatch(segment.text) for row in rows[1:] for segment in row)
    return narrowest <= _CLEAR_GAP * size and len(rows) <= _FEW_ROWS and not has_figures


def _is_justified(lines: list[Row]) -> bool:
    """A narrow column may have room for only two words, and push the second to its far edge."""
    words = [segment for row in lines for segment in row if not is_marker(segment)]
    rtl = runs_right_to_left(words, False)
    ends = [row[0].left if rtl else row[-1].right for row in lines]
    return max(ends) - min(ends) < 1 and not any(" " in word.text or FIGURE.fullmatch(word.text) for word in words)


def _is_set_off(lines: list[Row], page: PdfPage) -> bool:
    """Whether the first line is a header, by its weight or by a rule under it."""
    first, second = lines[:2]
    ruled = any(first[0].baseline < r.at < second[0].top and r.start < first[0].right < r.end for r in page.rules)
    return ruled or is_bold_above_plain(first, second)


def _is_aligned(column: Row, size: float) -> bool:
    for edges in zip(*((s.left, s.right, (s.left + s.right) / 2) for s in column), strict=True):
        middle = sorted(edges)[len(edges) // 2]
        if sum(abs(edge - middle) < _SAME_EDGE * size for edge in edges) >= max(2, _MOST * len(edges)):
            return True
    return False
