"""Makes the grid of a scanned table agree with its text, since a scan may lose any of its lines."""

import math
import re
import statistics
from itertools import pairwise

from portal_extract.readers import intervals
from portal_extract.readers.pdf.lines.rows import FIGURE, MARKER, is_marker, occupied, rows_of, usual_size
from portal_extract.readers.pdf.lines.segments import WIDE_GAP, Segment
from portal_extract.readers.pdf.page import PdfPage, UnreadArea
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.stacked_rows import entries, split_band, split_stacked_rows

UNSURE_CELLS = "which cell each text of the table above belongs to"
DIAGRAM = "how the texts of a diagram are connected"
_LEVEL = 0.45  # in ems: lines of two cells that are closer are on one row
_CHANNEL = 1.5  # in ems: white that is so wide, all the way down a column, parts two columns. Figures need less.
_FEWEST_ROWS, _MOST_ROWS = 3, 0.6  # that must have text on both sides of it: a count, and a share
_MOST_AMOUNTS = 0.8  # the share of a column's texts that are figures, each level with its item
_LEADER = re.compile(r"(?:\. ?){3}")  # the dots from an item to its amount
_SAME_PITCH = 0.15  # the share by which the step between two rows may differ from the table's usual one
_LEAST_DIGITS = 2  # of one of two figures in a cell. Two single digits may be a number and the mark of a note.


def is_recognised(grid: TableGrid) -> bool:
    return any(segment.confidence is not None for segment in grid.segments())


def fit_to_text(grid: TableGrid, page: PdfPage) -> TableGrid:
    """Split the cells that hold several rows or columns. If a scanned table is still in doubt, the page says so."""
    if grid.is_drawing:
        page.unread.append(UnreadArea(grid.box, DIAGRAM, density=0))
        return grid
    if not is_recognised(grid):
        return split_stacked_rows(grid)
    for column in reversed(range(len(grid.xs) - 1)):
        _split_column(grid, column)
    for cell in [cell for cell in grid.cells if cell.colspan > 1]:
        _split_wide_cell(grid, cell)
    for start, end in reversed(intervals.merged(((cell.row, cell.row + cell.rowspan) for cell in grid.cells), 0)):
        block = [cell for cell in grid.cells if start <= cell.row < end]
        if _has_figure_on_each_line(block) or any(_labels_amounts(cell, grid) for cell in block):
            _give_each_line_a_row(grid, int(start), int(end))
    grid = split_stacked_rows(grid)
    _split_level_bands(grid)
    for cell in [cell for cell in grid.cells if cell.rowspan > 1]:
        _split_tall_cell(grid, cell)
    if any(holds_several_figures(cell) or _holds_several_rows(cell, grid) for cell in grid.cells):
        flag(grid, page)
    return grid


def flag(grid: TableGrid, page: PdfPage) -> None:
    page.unread.append(UnreadArea(grid.box, UNSURE_CELLS, density=0))


def holds_several_figures(cell: GridCell) -> bool:
    figures = [s.text for s in cell.segments if FIGURE.fullmatch(s.text) and not is_marker(s)]
    is_most = len(figures) > max(1, len(cell.segments) / 2)
    return is_most and max(sum(map(str.isdigit, figure)) for figure in figures) >= _LEAST_DIGITS


def _holds_several_rows(cell: GridCell, grid: TableGrid) -> bool:
    """Whether it has a separate entry for each row that it spans, though they are not level with those rows."""
    if cell.rowspan == 1 or not cell.segments:
        return False
    return sum(not MARKER.match(entry[0][0].logical()) for entry in entries(cell, grid)) >= cell.rowspan


def _split_column(grid: TableGrid, column: int) -> None:
    """Where white runs all the way down a column, with text on both sides of it."""
    own = [cell for cell in grid.cells if cell.column == column and cell.colspan == 1]
    if not (segments := [segment for cell in own for segment in cell.segments]):
        return
    lines = [line for cell in own for line in rows_of(cell.segments)]
    size = usual_size(segments)
    for (_, left), (right, _) in reversed(list(pairwise(occupied(segments, WIDE_GAP * size)))):
        x = (left + right) / 2
        parted = [line for line in lines if line[0].left < x < line[-1].right]
        is_list = any(all(is_marker(line[end]) for line in parted) for end in (0, -1))
        is_clear = right - left >= _CHANNEL * size or all(FIGURE.fullmatch(s.text) for line in parted for s in line)
        if len(parted) >= max(_FEWEST_ROWS, _MOST_ROWS * len(lines)) and is_clear and not is_list:
            _insert_border(grid, column, x)


def _insert_border(grid: TableGrid, column: int, x: float) -> None:
    grid.xs = [*grid.xs[: column + 1], x, *grid.xs[column + 1 :]]
    for cell in list(grid.cells):
        if cell.column > column:
            cell.column += 1
        elif cell.column == column and cell.colspan == 1:
            grid.cells.append(GridCell(cell.row, column + 1, cell.rowspan, 1, [s for s in cell.segments if s.left > x]))
            cell.segments = [segment for segment in cell.segments if segment.left <= x]
        elif cell.column + cell.colspan > column:
            cell.colspan += 1


def _split_wide_cell(grid: TableGrid, cell: GridCell) -> None:
    """Where a cell that spans columns has separate texts in two of them, and none that runs across."""
    columns = range(cell.column, cell.column + cell.colspan)
    parts = [[s for s in cell.segments if grid.xs[at] <= s.left and s.right <= grid.xs[at + 1]] for at in columns]
    if sum(map(len, parts)) == len(cell.segments) and sum(map(bool, parts)) > 1:
        grid.cells.remove(cell)
        grid.cells += [GridCell(cell.row, at, cell.rowspan, 1, part) for at, part in zip(columns, parts, strict=True)]


def _has_figure_on_each_line(block: list[GridCell]) -> bool:
    """Whether rows whose rules are worn away have a figure in one column on every line, and something beside it."""
    lines = rows_of(segment for cell in block for segment in cell.segments)
    stacked = [cell for cell in block if cell.rowspan > 1 and len(rows_of(cell.segments)) > 1]
    for column in {cell.column for cell in stacked if all(FIGURE.fullmatch(s.text) for s in cell.segments)}:
        figures = rows_of(segment for cell in block if cell.column == column for segment in cell.segments)
        if len(figures) == len(lines) and all(len(line) > 1 for line in lines):
            return True
    return False


def _labels_amounts(cell: GridCell, grid: TableGrid) -> bool:
    """Whether a tall cell lists the items of an account, in which only the column of amounts is ruled across."""
    if cell.rowspan == 1 or len(lines := rows_of(cell.segments)) < _FEWEST_ROWS:
        return False
    led = sum(any(_LEADER.search(segment.text) for segment in line) for line in lines)
    if max(led, len(entries(cell, grid))) <= len(lines) / 2:
        return False  # one text that wraps
    rows = range(cell.row, cell.row + cell.rowspan)
    beside = [other for other in grid.cells if other.row in rows and other.column != cell.column]
    for column in (cell.column - 1, cell.column + cell.colspan):
        texts = [segment for other in beside if other.column == column for segment in other.segments]
        amounts = [segment for segment in texts if FIGURE.fullmatch(segment.text) and _is_level(segment, [cell])]
        if len(amounts) >= max(_FEWEST_ROWS, _MOST_AMOUNTS * len(texts), len(lines) / 2):
            return True
    return False


def _give_each_line_a_row(grid: TableGrid, start: int, end: int) -> None:
    """Replace the rows from `start` up to `end`. No cell reaches out of them."""
    own = [cell for cell in grid.cells if start <= cell.row < end]
    rows: list[dict[int, GridCell]] = []
    baseline = -math.inf
    placed = sorted(((segment, cell) for cell in own for segment in cell.segments), key=lambda pair: pair[0].baseline)
    for segment, cell in placed:
        if segment.baseline - baseline > _LEVEL * segment.size:
            rows.append({})
        baseline = segment.baseline
        part = rows[-1].setdefault(cell.column, GridCell(start + len(rows) - 1, cell.column, 1, cell.colspan))
        part.segments.append(segment)
    grid.cells = [cell for cell in grid.cells if not start <= cell.row < end]
    for cell in grid.cells:
        if cell.row >= end:
            cell.row += len(rows) - (end - start)
    for row, cells in enumerate(rows, start):
        taken = {cell.column + step for cell in cells.values() for step in range(cell.colspan)}
        grid.cells += [*cells.values(), *(GridCell(row, at) for at in range(len(grid.xs) - 1) if at not in taken)]


def _baselines(cell: GridCell) -> list[float]:
    return [line[0].baseline for line in rows_of(cell.segments)]


def _bands(grid: TableGrid) -> dict[int, list[GridCell]]:
    """The cells with text that span one row, by row."""
    bands: dict[int, list[GridCell]] = {}
    for cell in sorted(grid.cells, key=lambda cell: cell.row):
        if cell.rowspan == 1 and cell.segments:
            bands.setdefault(cell.row, []).append(cell)
    return bands


def _split_level_bands(grid: TableGrid) -> None:
    """Where every cell of a band has the same lines, as far apart as the table's rows, and one cell does not wrap."""
    bands = _bands(grid)
    single = {row: _baselines(band[0])[0] for row, band in bands.items() if all(len(_baselines(c)) == 1 for c in band)}
    if len(steps := [single[row + 1] - y for row, y in single.items() if row + 1 in single]) < _FEWEST_ROWS:
        return
    pitch = statistics.median(steps)
    for row in sorted(bands.keys() - single.keys() - {0}, reverse=True):  # a header often has two lines in each cell
        band, lines = bands[row], _baselines(bands[row][0])
        is_even = all(abs(below - above - pitch) < _SAME_PITCH * pitch for above, below in pairwise(lines))
        is_alike = len(band) > 1 and all(len(_baselines(cell)) == len(lines) for cell in band)
        if is_even and is_alike and any(len(entries(cell, grid)) == len(lines) for cell in band):
            cells = [cell for cell in grid.cells if cell.row == row and cell.rowspan == 1]
            split_band(grid, row, [y - pitch / 2 for y in lines], cells)


def _split_tall_cell(grid: TableGrid, cell: GridCell) -> None:
    """Where a cell that spans rows has one entry level with each of them."""
    if len(lines := rows_of(cell.segments)) != cell.rowspan:
        return
    bands = _bands(grid)
    is_level = all(_is_level(line[0], bands.get(row, [])) for row, line in enumerate(lines, cell.row))
    if is_level and (holds_several_figures(cell) or len(entries(cell, grid)) == len(lines)):
        grid.cells.remove(cell)
        grid.cells += [GridCell(row, cell.column, 1, cell.colspan, line) for row, line in enumerate(lines, cell.row)]


def _is_level(line: Segment, band: list[GridCell]) -> bool:
    return any(abs(s.baseline - line.baseline) < _LEVEL * line.size for cell in band for s in cell.segments)
