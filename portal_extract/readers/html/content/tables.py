"""Table elements from the cells that were read, and the content of tables that only lay out a page."""

from collections.abc import Mapping

from msgspec import Struct

from portal_extract.model import Element, Limits
from portal_extract.readers.html.content.blocks import Blocks
from portal_extract.readers.html.dom.tree import integer
from portal_extract.text.cells import Cell
from portal_extract.text.layout_tables import lays_out_text
from portal_extract.text.tables import build_table

_GROUP_ORDER = {"table-header-group": 0, "table-footer-group": 2}


class TableRow(Struct):
    group: int  # the identity of its thead, tbody or tfoot
    display: str  # of that group
    place: int  # how many elements came before it
    anchor: str | None
    cells: list[Cell] = []
    header_cells: int = 0
    may_span: bool = False

    def add(self, cell: Cell, attributes: Mapping[str, str | None]) -> None:
        self.cells.append(cell)
        if "colspan" in attributes or "rowspan" in attributes:
            columns, rows = integer(attributes.get("colspan")), integer(attributes.get("rowspan"))
            cell.colspan, cell.rowspan = columns or 1, 1 if rows is None or rows < 0 else rows
            self.may_span = True


class Rows(list[TableRow]):
    """The rows of an open table that are not yet written."""

    def __init__(self, blocks: Blocks, limits: Limits, *, layout: bool) -> None:
        self._blocks = blocks
        self._limits = limits
        self._layout = layout

    def start(self, group: int, display: str) -> None:
        blocks = self._blocks
        if blocks.runs:
            blocks.boundary()
        if self and len(blocks.elements) > self[0].place:
            self.write()
        self.append(TableRow(group, display, len(blocks.elements), blocks.anchor))
        blocks.anchor = None

    def write(self) -> None:
        """Write the table so far, before any text that came after its last cell."""
        self._blocks.boundary()
        if self:
            first, found = self[0], _table_elements(self, self._limits, layout=self._layout)
            for element in found[:1]:
                element.anchor = element.anchor or first.anchor
            self._blocks.elements[first.place : first.place] = found
            self.clear()


def _table_elements(rows: list[TableRow], limits: Limits, *, layout: bool) -> list[Element]:
    rows = sorted([row for row in rows if row.cells], key=lambda row: _GROUP_ORDER.get(row.display, 1))
    cells = [row.cells for row in rows]
    if layout or lays_out_text(cells, has_header=any(row.header_cells for row in rows)):
        return [element for row in rows for element in _unwrapped(row)]
    _end_spans_with_their_group(rows)
    header_rows = next((index for index, row in enumerate(rows) if not _is_header(row)), 0)
    return [build_table(cells, limits, header_rows=header_rows)]


def _is_header(row: TableRow) -> bool:
    corner = len(row.cells) > 1 and not row.cells[0].text.strip()
    return row.display == "table-header-group" or row.header_cells >= len(row.cells) - corner


def _unwrapped(row: TableRow) -> list[Element]:
    return [
        block for cell in row.cells for block in cell.blocks or [Element("NarrativeText", " ".join(cell.text.split()))]
    ]


def _end_spans_with_their_group(rows: list[TableRow]) -> None:
    left, group = 0, None
    for row in reversed(rows):
        left, group = left + 1 if row.group == group else 1, row.group
        for cell in row.cells if row.may_span else ():
            if cell.rowspan != 1:
                cell.rowspan = min(cell.rowspan or left, left)
