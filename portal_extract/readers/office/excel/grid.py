"""The visible cells of a sheet, before they are split into tables and paragraphs."""

from msgspec import Struct

from portal_extract.errors import over_limit
from portal_extract.model import Limits
from portal_extract.readers.office.excel.references import Area, area_name
from portal_extract.readers.office.transcript import SourcePiece


class SheetRow(Struct, gc=False):
    index: int  # hidden rows are not counted, so they leave no gap
    cells: dict[int, str]  # by column; none is empty
    number: int  # as the sheet shows it
    is_emphasised: bool = False  # every cell is bold or filled


class SheetGrid:
    def __init__(self, limits: Limits, name: str = "", *, is_transcribed: bool = False) -> None:
        self.limits = limits
        self.name = name
        self.rows: list[SheetRow] = []
        self.spans: dict[int, dict[int, Area]] = {}  # merged cells, by the index of their first row, then column
        self.spacers: set[int] = set()  # columns that are hidden, or too narrow to separate two tables
        self.table_starts: set[int] = set()  # the header rows of tables that the file itself marks out
        self.merges: list[Area] = []
        self.is_rtl = False
        # For the transcript: by row and column, the pieces of each cell with their offsets in its kept text.
        self.pieces: dict[tuple[int, int], list[tuple[int, SourcePiece]]] | None = {} if is_transcribed else None
        self._cells = 0

    def mark(self, row: int, column: int, piece: SourcePiece, offset: int = 0) -> None:
        if self.pieces is not None:
            self.pieces.setdefault((row, column), []).append((offset, piece))

    def place(self, rows: list[SheetRow], left: int, right: int) -> str:
        """The `where` of the element that is made of these rows. Their cells are marked as kept."""
        where = area_name(self.name, Area(rows[0].number, left, rows[-1].number, right))
        for row in rows if self.pieces is not None else ():
            for column, text in row.cells.items():
                self.mark(row.number, column, SourcePiece(text, "kept", where))
        return where

    def add(self, row: SheetRow) -> None:
        self.rows.append(row)
        self._cells += len(row.cells)
        self.check_size(self._cells)

    def check_size(self, cells: int) -> None:
        if cells > self.limits.table_cells:
            raise over_limit("table_cells", self.limits.table_cells, f"a sheet fills {cells:,} cells or more")

    def span(self, row: SheetRow, column: int) -> Area:
        return self.spans.get(row.index, {}).get(column) or Area(row.index, column, row.index, column)

    def bottom(self, row: SheetRow) -> int:
        """The last row that one of its cells reaches."""
        spans = self.spans.get(row.index)
        return max(self.span(row, column).bottom for column in row.cells) if spans else row.index
