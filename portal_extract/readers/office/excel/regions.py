"""Splitting a sheet into titles, tables and notes, so that each row stays under its own header."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from portal_extract.model import Element
from portal_extract.readers.office.excel.grid import SheetGrid, SheetRow
from portal_extract.readers.office.ooxml.characters import tidy
from portal_extract.text.cells import Cell, is_figure
from portal_extract.text.table_headers import SAMPLE_ROWS, are_names, count_header_rows
from portal_extract.text.tables import build_table, plain_table

_SAMPLE = 20  # rows that tell what a column holds
_LONGEST_TITLE = 120
_DEEPEST_TITLE = 6
_NOTE_WORDS = 4

Block = list[SheetRow]


def lay_out(grid: SheetGrid) -> list[Element]:
    elements = []
    for stack in _stacked(grid.rows, grid):
        sides = _side_by_side(stack, grid)
        for block in [block for side in sides for block in _stacked(side, grid)] if len(sides) > 1 else sides:
            elements += _elements(block, grid)
    return elements


def _stacked(rows: list[SheetRow], grid: SheetGrid) -> Iterator[Block]:
    """Blocks from top to bottom: each a table with the lines above and below it."""
    start, reach = 0, -1
    body: list[SheetRow] = []  # the rows of this block that have several cells
    columns: set[int] = set()
    for place, row in enumerate(rows):
        if len(row.cells) > 1:
            gap = row.index - reach - 1
            is_apart = gap > 0 or (gap == 0 and body and body[-1] is not rows[place - 1])
            if body and (
                row.index in grid.table_starts or (is_apart and _opens_table(rows, place, body, columns, gap))
            ):
                cut = _first_caption(rows, place)
                yield rows[start:cut]
                start, body, columns = cut, [], set()
            body.append(row)
            columns.update(row.cells)
        reach = max(reach, grid.bottom(row))
    if rows:
        yield rows[start:]


def _first_caption(rows: list[SheetRow], header: int) -> int:
    """Of the lone cells between two tables, those after the widest gap belong to the second."""
    first = header
    while len(rows[first - 1].cells) == 1:
        first -= 1
    return max(range(first, header + 1), key=lambda place: rows[place].index - rows[place - 1].index)


def _opens_table(rows: list[SheetRow], place: int, body: list[SheetRow], columns: set[int], gap: int) -> bool:
    """Whether a row that stands apart from the table above is the header of another."""
    row, last = rows[place], body[-1]
    if columns.isdisjoint(row.cells):
        return True
    if not _could_be_header(row) or _is_like_a_data_row(rows, place, body, columns):
        return False
    figures = _figure_columns(body[-_SAMPLE:])
    if not figures.isdisjoint(row.cells) or not columns.issuperset(row.cells):
        return gap > 0 or row.is_emphasised or row.cells == body[0].cells or _figures_follow(rows, place)
    if len(body) == 1:
        return gap > 1 or (row.is_emphasised and not last.is_emphasised)
    has_followers = place + 1 < len(rows) and len(rows[place + 1].cells) > 1
    is_far = row.index - last.index > 2 and gap > 0
    return has_followers and (is_far or _figures_follow(rows, place) or (row.is_emphasised and not last.is_emphasised))


def _is_like_a_data_row(rows: list[SheetRow], place: int, body: list[SheetRow], columns: set[int]) -> bool:
    """Whether it fits the columns above and is not formatted like their header."""
    row, header = rows[place], body[0]
    if not columns.issuperset(row.cells) or len(body) < 2 or row.is_emphasised:
        return False
    is_alone = place + 1 == len(rows) or rows[place + 1].index > row.index + 1
    is_set_apart = row.index > body[-1].index + 2
    return (header.is_emphasised and not is_set_apart) or (is_alone and body[1].index == header.index + 1)


def _figures_follow(rows: list[SheetRow], place: int) -> bool:
    return not _figure_columns(rows[place + 1 : place + 4]).isdisjoint(rows[place].cells)


def _could_be_header(row: SheetRow) -> bool:
    return are_names(list(row.cells.values()))


def _figure_columns(rows: list[SheetRow]) -> set[int]:
    balance: dict[int, int] = {}
    for row in rows:
        for column, text in row.cells.items():
            balance[column] = balance.get(column, 0) + (2 if is_figure(text) else -1)
    return {column for column, votes in balance.items() if votes > 0}


def _columns(rows: list[SheetRow]) -> list[int]:
    return sorted(set[int]().union(*[row.cells for row in rows]))


def _side_by_side(block: Block, grid: SheetGrid) -> list[Block]:
    """An empty column separates two tables if each has labels of its own."""
    body = [row for row in block if len(row.cells) > 1]
    columns = _columns(body)
    if len(body) < 2 or columns[-1] - columns[0] < len(columns):
        return [block]
    figures = _figure_columns(body[:_SAMPLE])
    bridges = {
        (column, grid.span(row, column).right) for row in body if row.index in grid.spans for column in row.cells
    }
    cuts: list[int] = []
    for place, (left, right) in enumerate(pairwise(columns), 1):
        has_room = place - bisect_left(columns, cuts[-1] if cuts else 0) > 1 and len(columns) - place > 1
        is_open = not grid.spacers.issuperset(range(left + 1, right))
        if has_room and is_open and right not in figures and not any(a <= left < b for a, b in bridges):
            cuts.append(right)
    sides: list[Block] = [[] for _ in range(len(cuts) + 1)]
    for row in block:
        parts: dict[int, dict[int, str]] = {}
        for column, text in row.cells.items():
            parts.setdefault(bisect_right(cuts, column), {})[column] = text
        for side, cells in parts.items():
            sides[side].append(SheetRow(row.index, cells, row.number, row.is_emphasised))
    return sides


def _elements(block: Block, grid: SheetGrid) -> list[Element]:
    wide = [place for place, row in enumerate(block) if len(row.cells) > 1]
    if not wide:
        return [_line(row, grid, may_be_title=row is not block[-1]) for row in block]
    first, end = wide[0], wide[-1] + 1
    left = min(min(block[place].cells) for place in wide[:_SAMPLE])
    while first and _is_group_header(block[first - 1], block[first], left, grid):
        first -= 1
    while end < len(block) and _is_short_row(block[end], block[end - 1], left, grid):
        end += 1
    above = [_line(row, grid, may_be_title=True) for row in block[:first]]
    for level, title in enumerate([line for line in above if line.type == "Title"], 2):
        title.level = min(level, _DEEPEST_TITLE)  # so that the table's section names them all
    return [
        *above,
        _table(block[first:end], grid),
        *(_line(row, grid, may_be_title=False) for row in block[end:]),
    ]


def _is_group_header(row: SheetRow, below: SheetRow, left: int, grid: SheetGrid) -> bool:
    """Whether a single cell heads some of the columns. A title would span them all."""
    (column,) = row.cells
    span = grid.span(row, column)
    return span.bottom >= below.index or (span.bottom + 1 == below.index and left < column <= max(below.cells))


def _is_short_row(row: SheetRow, above: SheetRow, left: int, grid: SheetGrid) -> bool:
    """Whether a single cell under a table is one of its rows, and not a note."""
    ((column, text),) = row.cells.items()
    if row.index > grid.bottom(above) + 1 or grid.span(row, column).right > column:
        return False
    return column > left or len(text.split()) < _NOTE_WORDS


def _line(row: SheetRow, grid: SheetGrid, *, may_be_title: bool) -> Element:
    ((column, text),) = row.cells.items()
    text, where = tidy(text), grid.place([row], column, column)
    stands_out = row.is_emphasised or grid.span(row, column).right > column
    if may_be_title and stands_out and len(text) <= _LONGEST_TITLE and text[-1] not in ".؛;" and not is_figure(text):
        return Element("Title", text, level=2, where=where)
    return Element("NarrativeText", text, where=where)


def _table(rows: list[SheetRow], grid: SheetGrid) -> Element:
    columns = _columns(rows)
    grid.check_size(len(rows) * len(columns))
    is_named = _could_be_header(first := rows[0]) or first.is_emphasised or first.index in grid.table_starts
    sample = list(_merged_rows(rows[:SAMPLE_ROWS], columns, grid))
    header_rows = count_header_rows(sample, int(is_named and len(rows) > 1))
    if any(row.index in grid.spans for row in rows):
        table = build_table(_merged_rows(rows, columns, grid), grid.limits, header_rows=header_rows)
    else:
        texts = [[row.cells.get(column, "") for column in columns] for row in rows]
        table = plain_table(texts, header_rows=header_rows)
    table.where = grid.place(rows, columns[0], columns[-1])
    return table


def _merged_rows(rows: list[SheetRow], columns: list[int], grid: SheetGrid) -> Iterator[list[Cell]]:
    """Spans are counted in the rows and columns that are kept."""
    indexes = [row.index for row in rows]
    covered_until = [-1] * len(columns)
    for place, row in enumerate(rows):
        cells = []
        for position, column in enumerate(columns):
            if covered_until[position] >= row.index:
                continue
            cells.append(Cell(row.cells.get(column, ""), bold=row.is_emphasised))
            if row.index in grid.spans and column in row.cells:
                span = grid.span(row, column)
                end = bisect_right(columns, span.right)
                cells[-1].colspan, cells[-1].rowspan = end - position, bisect_right(indexes, span.bottom) - place
                covered_until[position:end] = [span.bottom] * (end - position)
        yield cells
