"""Makes the grid of a table agree with its text. An author may leave out any of its lines, and a scan may lose it."""

from bisect import bisect
from collections import Counter
from itertools import pairwise

from portal_extract.readers.pdf.lines.rows import FIGURE, MARKER, Row, is_marker, occupied, rows_of, usual_size
from portal_extract.readers.pdf.lines.segments import WIDE_GAP
from portal_extract.readers.pdf.page import PdfPage, UnreadArea
from portal_extract.readers.pdf.tables.columns import is_amount
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.stacked_rows import entries, split_stacked_rows

UNSURE_CELLS = "which cell each text of the table above belongs to"
DIAGRAM = "how the texts of a diagram are connected"
_LEVEL = 0.45  # in ems: lines of two cells that are closer are on one row
_CHANNEL = 1.5  # in ems: white that is so wide, all the way down a column, parts two columns. Figures need less.
_FEWEST_ROWS, _MOST_ROWS = 3, 0.4  # that must have text on both sides of it: a count, and a share
_MOST_ASKEW = 0.15  # of the lines of a tall cell: its heading may be centred beside two rows
_LEAST_DIGITS = 2  # of one of two figures in a cell. Two single digits may be a number and the mark of a note.


def fit_to_text(grid: TableGrid, page: PdfPage) -> TableGrid:
    """Split the cells that hold several rows or columns. If a scanned table is still in doubt, the page says so."""
    if grid.is_drawing:
        flag(grid, page, DIAGRAM)
        return grid
    for column in reversed(range(len(grid.xs) - 1)):
        _split_column(grid, column)
    for cell in [cell for cell in grid.cells if cell.colspan > 1]:
        _split_wide_cell(grid, cell)
    for cell in [cell for cell in grid.cells if cell.rowspan > 1 and cell.segments]:
        _split_tall_cell(grid, cell)
    grid = split_stacked_rows(grid)
    if any(segment.is_recognised for segment in grid.segments()) and _is_in_doubt(grid):
        flag(grid, page)
    return grid


def flag(grid: TableGrid, page: PdfPage, reason: str = UNSURE_CELLS) -> None:
    page.unread.append(UnreadArea(grid.box, reason, density=0))


def holds_several_figures(cell: GridCell) -> bool:
    figures = [segment.text for segment in cell.segments if is_amount(segment)]
    is_most = len(figures) > max(1, len(cell.segments) / 2)
    return is_most and max(sum(map(str.isdigit, figure)) for figure in figures) >= _LEAST_DIGITS


def _is_in_doubt(grid: TableGrid) -> bool:
    """Whether a cell has several figures or an entry for each row that it spans, or a row stacks lines of digits."""
    for cell in (cell for cell in grid.cells if cell.segments):
        own = [e for e in entries(cell, grid) if not MARKER.match(e[0][0].logical())] if cell.rowspan > 1 else []
        if holds_several_figures(cell) or len(own) >= cell.rowspan:
            return True
    stacks = ((cell.row, rows_of(cell.segments)) for cell in grid.cells if cell.row and len(cell.segments) > 1)
    alike = Counter(
        (row, len(lines)) for row, lines in stacks if all(line[-1].logical()[-1].isdigit() for line in lines)
    )
    return any(lines > 1 and cells > 1 for (_, lines), cells in alike.items())


def _split_column(grid: TableGrid, column: int) -> None:
    """Where white runs all the way down a column, with text on both sides of it."""
    own = [cell for cell in grid.cells if cell.column == column and cell.colspan == 1]
    if len(segments := [segment for cell in own for segment in cell.segments]) < 2 * _FEWEST_ROWS:
        return
    lines = [line for cell in own for line in rows_of(cell.segments)]
    size = usual_size(segments)
    for (_, left), (right, _) in reversed(list(pairwise(occupied(segments, WIDE_GAP * size)))):
        x = (left + right) / 2
        parted = [line for line in lines if line[0].left < x < line[-1].right]
        is_list = any(all(is_marker(line[end]) for line in parted) for end in (0, -1))
        gaps = [b.left - a.right for line in parted for a, b in pairwise(line) if a.left < x < b.right]
        is_clear = sum(gap >= _CHANNEL * size for gap in gaps) > len(gaps) / 2
        are_figures = all(FIGURE.fullmatch(segment.text) for line in parted for segment in line)
        if len(parted) >= max(_FEWEST_ROWS, _MOST_ROWS * len(lines)) and (is_clear or are_figures) and not is_list:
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
    is_list = any(is_marker(segment) and not segment.is_recognised for segment in cell.segments)
    if sum(map(len, parts)) == len(cell.segments) and sum(map(bool, parts)) > 1 and not is_list:
        grid.cells.remove(cell)
        grid.cells += [GridCell(cell.row, at, cell.rowspan, 1, part) for at, part in zip(columns, parts, strict=True)]


def _split_tall_cell(grid: TableGrid, cell: GridCell) -> None:
    """Where a cell that spans rows has separate texts within most of them. An account rules only its amounts."""
    if len(cell.segments) < _FEWEST_ROWS and not cell.segments[0].is_recognised:
        return  # where no rule is lost, two lines are more likely a label and its unit
    rows = range(cell.row, cell.row + cell.rowspan)
    parts = [[s for s in cell.segments if bisect(grid.ys, (s.top + s.bottom) / 2) - 1 == row] for row in rows]
    texts = [rows_of(part) for part in parts if part]
    starts = {id(entry[0][0]) for entry in entries(cell, grid) if not MARKER.match(entry[0][0].logical())}
    breaks = sum(id(text[0][0]) in starts or bool(FIGURE.fullmatch(text[0][0].text)) for text in texts[1:])
    askew = sum(len(part) for row, part in zip(rows, parts, strict=True) if not _is_level(part, row, cell, grid))
    is_level = askew <= _MOST_ASKEW * len(cell.segments)
    if is_level and sum(map(len, parts)) == len(cell.segments) and 2 * breaks >= len(texts) > len(rows) / 2:
        grid.cells.remove(cell)
        grid.cells += [GridCell(row, cell.column, 1, cell.colspan, part) for row, part in zip(rows, parts, strict=True)]


def _is_level(part: Row, row: int, cell: GridCell, grid: TableGrid) -> bool:
    """Whether it has a line level with the rest of its row. The lines of a merged cell take no notice of rows."""
    others = (other for other in grid.cells if other is not cell and other.row <= row < other.row + other.rowspan)
    beside = [segment.baseline for other in others for segment in other.segments]
    return not beside or any(abs(s.baseline - baseline) < _LEVEL * s.size for s in part for baseline in beside)
