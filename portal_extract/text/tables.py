"""Table elements: `text` shows a merged cell once, `rows` repeats it so that each row keeps its meaning."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from msgspec import Struct

from portal_extract.errors import over_limit
from portal_extract.model import Element, Limits
from portal_extract.text.cells import Cell, unstacked
from portal_extract.text.table_headers import SAMPLE_ROWS, count_header_rows

# Repeating a merged cell multiplies its text, so this many repeated characters count as one more cell.
_CHARACTERS_PER_CELL = 20


def build_table(rows: Iterable[Sequence[Cell]], limits: Limits, *, header_rows: int = 0) -> Element:
    """Lay out cells as HTML does: the input leaves out positions that a span covers.

    `header_rows` is how many the author marked. More are inferred.
    """
    rest = iter(rows)
    first = list(islice(rest, max(SAMPLE_ROWS, header_rows + 1)))
    header_rows = count_header_rows(first, header_rows)
    grid = _Grid(limits)
    for place, cells in enumerate(chain(first, rest)):
        if place >= header_rows and (stacked := unstacked(cells)) and not grid.has_hanging_cells:
            for row in stacked:
                grid.add_row(row)
        else:
            grid.add_row(cells)
    return _element(grid.filled, grid.shown, header_rows)


def plain_table(rows: list[list[str]], *, header_rows: int = 0) -> Element:
    """A table without spans. Short rows are padded."""
    cleaned = [[" ".join(text.split()) for text in row] for row in rows]
    return _element(cleaned, cleaned, header_rows)


def _element(filled: list[list[str]], shown: list[list[str]], header_rows: int) -> Element:
    """Rows that show no text of their own are left out, so `text` has exactly one line for each of `rows`."""
    lines = ["\t".join(row).rstrip("\t") for row in shown]
    rows = [row for row, line in zip(filled, lines, strict=True) if line]
    width = max(map(len, rows), default=0)
    return Element(
        "Table",
        "\n".join(filter(None, lines)),
        rows=[row if len(row) == width else row + [""] * (width - len(row)) for row in rows],
        header_rows=sum(map(bool, lines[:header_rows])),
    )


class _Hanging(Struct, gc=False):
    """A cell that reaches into later rows."""

    text: str
    first_row: int
    last_row: int


class _Grid:
    def __init__(self, limits: Limits) -> None:
        self.filled: list[list[str]] = []
        self.shown: list[list[str]] = []
        self._limits = limits
        self._hanging: dict[int, _Hanging] = {}  # by column
        self._width = 0
        self._repeated = 0

    @property
    def has_hanging_cells(self) -> bool:
        return bool(self._hanging)

    def add_row(self, cells: Sequence[Cell]) -> None:
        if self._hanging or any(cell.colspan > 1 or cell.rowspan > 1 for cell in cells):
            filled, shown = self._spread(cells)
        else:
            filled = shown = [" ".join(cell.text.split()) for cell in cells]
        self._check_size(len(filled))
        self.filled.append(filled)
        self.shown.append(shown)

    def _spread(self, cells: Sequence[Cell]) -> tuple[list[str], list[str]]:
        row, above = len(self.filled), self._hanging
        self._hanging = {column: cell for column, cell in above.items() if cell.last_row > row}
        for hanging in above.values():
            # Only rows that exist count: a rowspan past the last row is clipped.
            self._check_span(row - hanging.first_row + 1, "rows or more")
            self._repeated += len(hanging.text)
        filled: list[str] = []
        shown: list[str] = []
        for cell in cells:
            while len(filled) in above:
                filled.append(above[len(filled)].text)
                shown.append("")
            text, start, span = " ".join(cell.text.split()), len(filled), max(cell.colspan, 1)
            if span > 1:
                self._check_span(span, "columns")
                self._check_size(start + span)
                self._repeated += len(text) * (span - 1)
            filled += [text] * span
            shown += [text] + [""] * (span - 1)
            if cell.rowspan > 1:
                self._hanging |= dict.fromkeys(range(start, start + span), _Hanging(text, row, row + cell.rowspan - 1))
        rest = range(len(filled), max(above, default=-1) + 1)
        return filled + [above[column].text if column in above else "" for column in rest], shown

    def _check_span(self, span: int, unit: str) -> None:
        if span > self._limits.table_span:
            raise over_limit("table_span", self._limits.table_span, f"a table cell spans {span:,} {unit}")

    def _check_size(self, width: int) -> None:
        self._width = max(self._width, width)
        cells = self._width * (len(self.filled) + 1) + self._repeated // _CHARACTERS_PER_CELL
        if cells > self._limits.table_cells:
            raise over_limit("table_cells", self._limits.table_cells, f"a table fills {cells:,} cells or more")
