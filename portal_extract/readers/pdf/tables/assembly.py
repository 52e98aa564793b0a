"""Table elements from grids, joined across pages and columns."""

from bisect import bisect
from itertools import accumulate, chain, pairwise, repeat
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.model import Box, Element, Limits, PageBox
from portal_extract.readers.pdf.geometry import box_of, union
from portal_extract.readers.pdf.lines.profile import DocumentProfile
from portal_extract.readers.pdf.lines.rows import rows_of
from portal_extract.readers.pdf.lines.segments import add_confidence, removal
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.tables.cell_text import CellReader, keeps_right_to_left
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.merged_cells import extent_of
from portal_extract.text.cells import Cell
from portal_extract.text.table_headers import SAMPLE_ROWS
from portal_extract.text.tables import build_table

_NARROWEST = 8  # points, of an empty column
_FEWEST_STEPS = 6  # merged cells make fewer


class _PlacedRow(Struct):
    cells: list[GridCell]
    boxes: list[PageBox] = []  # two if a page end cuts the row


class JoinedTable:
    """One table, in as many parts as page and column ends cut it into."""

    def __init__(self, grid: TableGrid, page: PdfPage, column: int) -> None:
        self.parts = [(grid, page)]
        self.column = column

    def continues_in(self, grid: TableGrid, column: int) -> bool:
        """Whether a grid that follows directly is more of the same table."""
        last = self.parts[-1][0]
        if column == self.column or len(grid.xs) != len(last.xs):
            return False
        if _texts(_rows(grid, set())[0]) == _texts(_rows(self.parts[0][0], set())[0]):
            return True
        if len({segment.tag.table for part in (last, grid) for segment in part.segments()} - {0}) > 1:
            return False
        if not (grid.ruled and last.ruled):  # the edges of their columns move with the length of the text
            one, other = (pairwise(x - part.left for x in part.xs) for part in (grid, last))
            return all(max(a[0], b[0]) < min(a[1], b[1]) for a, b in zip(one, other, strict=True))
        slack = 4 if all(segment.confidence is None for segment in grid.segments()) else 40
        return all(abs(a - grid.left - b + last.left) < slack for a, b in zip(grid.xs, last.xs, strict=True))

    def add(self, grid: TableGrid, page: PdfPage, column: int) -> None:
        self.parts.append((grid, page))
        self.column = column

    def to_element(self, profile: DocumentProfile, limits: Limits) -> Element:
        rows, headers = self._joined_rows()
        segments = [segment for row in rows for cell in row.cells for segment in cell.segments]
        rtl = keeps_right_to_left(segments, profile.right_to_left)
        reader = CellReader(self.parts[0][0], rtl, profile)
        shades = chain(repeat(self.parts[0][1].shades, SAMPLE_ROWS), repeat([]))
        step = -1 if rtl and not _ends_in_steps_on_the_right(self.parts[0][0]) else 1
        cells = [
            [_cell(cell, reader.text(cell), behind) for cell in row.cells[::step]]
            for row, behind in zip(rows, shades, strict=False)
        ]
        element = build_table(cells, limits, header_rows=headers)
        element.doubtful = tuple(reader.doubtful)
        shown = [row for row, texts in zip(rows, cells, strict=True) if any(cell.text.strip() for cell in texts)]
        starts = accumulate((len(line) + 1 for line in element.text.split("\n")), initial=0)
        places = [[replace(box, start=start) for box in row.boxes] for row, start in zip(shown, starts, strict=False)]
        # One box for each row comes first. The rest of any row that a page end cuts follows them.
        element.boxes = (*(boxes[0] for boxes in places), *(box for boxes in places for box in boxes[1:]))
        element.page, element.box = element.boxes[0].page, element.boxes[0].box
        add_confidence(element, segments)
        return element

    def _joined_rows(self) -> tuple[list[_PlacedRow], int]:
        """The rows of all parts without the repeats of the header, and how many of them were repeated."""
        unused = _unused_columns([grid for grid, _ in self.parts])
        rows = _placed_rows(*self.parts[0], unused)
        headers = 0
        for grid, page in self.parts[1:]:
            more = _placed_rows(grid, page, unused)
            pairs = enumerate(zip(rows, more, strict=False))
            repeated = next((index for index, (a, b) in pairs if _texts(a.cells) != _texts(b.cells)), 0)
            headers = max(headers, repeated)
            for cell in (cell for row in more[:repeated] for cell in row.cells):
                page.removed += [removal(page, s, "furniture", "a repeated table header") for s in cell.segments]
            more = more[repeated:]
            if more and _continues_row(rows[-1].cells, more[0].cells, grid):
                rest = more.pop(0)
                rows[-1].boxes += rest.boxes
                for upper, lower in zip(rows[-1].cells, rest.cells, strict=True):
                    lowest = max((segment.baseline for segment in upper.segments), default=0)
                    upper.segments = upper.segments + [replace(s, baseline=s.baseline + lowest) for s in lower.segments]
            rows += more
        return rows, headers


def _placed_rows(grid: TableGrid, page: PdfPage, unused: set[int]) -> list[_PlacedRow]:
    """The boxes of the rows with text fill the table's box, so that they also cover merged cells."""
    rows = [_PlacedRow(cells) for cells in _rows(grid, unused)]
    filled = [(row, extent) for row in rows if (extent := _vertical_extent(row.cells))]
    _, first, _, last = union([grid.box, *map(box_of, grid.segments())])
    edges = [first, *((above[1] + below[0]) / 2 for (_, above), (_, below) in pairwise(filled)), last]
    for (row, own), (top, bottom) in zip(filled, pairwise(edges), strict=False):
        segments = [segment for cell in row.cells for segment in cell.segments]
        left, right = min(grid.left, *(s.left for s in segments)), max(grid.right, *(s.right for s in segments))
        row.boxes = [PageBox(page.number, page.displayed((left, min(top, own[0]), right, max(bottom, own[1]))))]
    return rows


def _vertical_extent(row: list[GridCell]) -> tuple[float, float] | None:
    """Of the text in the cells that span the fewest rows."""
    fewest = min((cell.rowspan for cell in row if cell.segments), default=0)
    return extent_of([s for cell in row if cell.rowspan == fewest for s in cell.segments]) if fewest else None


def _continues_row(above: list[GridCell], row: list[GridCell], grid: TableGrid) -> bool:
    """Whether a page end cut one row in two: some cells have ended, and the others broke off with a full line."""
    if [(cell.column, cell.colspan, 1) for cell in above] != [(c.column, c.colspan, c.rowspan) for c in row]:
        return False
    pairs = list(zip(above, row, strict=True))
    ended = any(upper.segments and not lower.segments for upper, lower in pairs)
    return ended and all(_breaks_off(upper, grid) for upper, lower in pairs if lower.segments)


def _breaks_off(cell: GridCell, grid: TableGrid) -> bool:
    if not cell.segments:
        return False
    last, width = rows_of(cell.segments)[-1], grid.width_of(cell)
    return " " in last[0].text and last[-1].right - last[0].left > max(0.5 * width, width - 10 * last[0].size)


def _ends_in_steps_on_the_right(grid: TableGrid) -> bool:
    """A row ends where its values do. So if most end at a place of their own on the right, they start on the left."""
    filled = [cell for cell in grid.cells if cell.segments]
    ends = {cell.row: cell.column for cell in sorted(filled, key=attrgetter("column"))}
    from_left = sum(cell.column == 0 for cell in filled)
    return min(len(set(ends.values())), from_left) > max(_FEWEST_STEPS, len(ends) / 2)


def _unused_columns(parts: list[TableGrid]) -> set[int]:
    """The gaps of double borders, and the columns made by a line that borders no text."""
    filled = [cell for part in parts for cell in part.cells if cell.segments]
    edges = {x for cell in filled for x in (cell.column, cell.column + cell.colspan)}
    unused = {x for cell in filled for x in range(cell.column, cell.column + cell.colspan)} - edges
    unused |= {x for x, (left, right) in enumerate(pairwise(parts[0].xs)) if right - left < _NARROWEST}
    return unused - {cell.column for cell in filled if cell.colspan == 1}


def _rows(grid: TableGrid, unused: set[int]) -> list[list[GridCell]]:
    """A row in which no text ends is the gap of a double border, and would only repeat the merged cells beside it."""
    ends = sorted({cell.row + cell.rowspan for cell in grid.cells if cell.segments})
    rows: list[list[GridCell]] = [[] for _ in ends]
    for cell in sorted(grid.cells, key=attrgetter("column")):
        first, end = bisect(ends, cell.row), bisect(ends, cell.row + cell.rowspan)
        colspan = sum(x not in unused for x in range(cell.column, cell.column + cell.colspan))
        if first < end and (colspan or cell.segments):
            rows[first].append(GridCell(first, cell.column, end - first, max(colspan, 1), cell.segments))
    return rows


def _texts(row: list[GridCell]) -> tuple[str, ...]:
    return tuple("".join(segment.text for segment in cell.segments) for cell in row)


def _cell(cell: GridCell, text: str, shades: list[Box]) -> Cell:
    if not cell.segments:
        return Cell(text, cell.colspan, cell.rowspan)
    x, y = (cell.segments[0].left + cell.segments[0].right) / 2, cell.segments[0].baseline
    is_shaded = any(left < x < right and top < y < bottom for left, top, right, bottom in shades)
    return Cell(text, cell.colspan, cell.rowspan, (), all(s.bold for s in cell.segments), is_shaded or None)
