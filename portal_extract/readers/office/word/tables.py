"""Word tables. A right-to-left one is stored with its rightmost cell first."""

import re
from collections.abc import Callable, Iterable, Iterator

from portal_extract.model import Element
from portal_extract.readers.office.ooxml.findings import OMISSION
from portal_extract.readers.office.ooxml.markup import TWIPS_PER_POINT, Node, W, all_text, integer, is_on
from portal_extract.readers.office.pictures import note_recognition
from portal_extract.readers.office.transcript import SourceCell, SourceRow, SourceTable
from portal_extract.readers.office.word.runs import ParagraphContext, WordDocument, unshown
from portal_extract.readers.office.word.styles import VAL, shading
from portal_extract.readers.office.word.table_styles import TableStyle
from portal_extract.text.bidi import RIGHT_TO_LEFT
from portal_extract.text.cells import Cell, all_bold
from portal_extract.text.layout_tables import lays_out_text
from portal_extract.text.tables import build_table

ReadFlow = Callable[[Iterable[Node], ParagraphContext, list[Element]], None]
_AFTER_THE_TABLE = ("Footnote", "Gap")
_LATIN_WORD = re.compile("[A-Za-z]{4}")  # a grade or a code is shorter
_CELL_MARGINS = 11  # points: Word's default, left and right together


def read_table(node: Node, document: WordDocument, outer: ParagraphContext, read_flow: ReadFlow) -> list[Element]:
    """The table, then the notes that its cells refer to and the gaps in them. One that lays out text gives that."""
    table = _Table(node, document, outer, read_flow)
    for row in table.members(node, W + "tr"):
        table.add_row(row)
    if table.width <= 1 or lays_out_text(table.rows, has_header=table.header_rows > 0):
        return table.content
    header_rows = table.header_rows or int(table.style.has("firstRow") and len(table.rows) > 1)
    element = build_table(table.rows_as_read(), document.findings.limits, header_rows=header_rows)
    element.where = table.where
    note_recognition(element, table.content)
    element.page = next((item.page for item in table.content), None)
    element.anchor = next((item.anchor for item in table.content if item.anchor), None)
    following = [item for item in table.content if item.type in _AFTER_THE_TABLE]
    return [element, *following] if element.text else following


def _settings(owner: Node, tag: str) -> dict[object, Node]:
    return {item.tag: item for holder in owner.iterchildren(tag) for item in holder}


def _cell_text(elements: list[Element]) -> str:
    text = " ".join([item.text for item in elements if item.type not in _AFTER_THE_TABLE])
    has_gap = OMISSION not in text and any(item.type == "Gap" for item in elements)
    return f"{text} {OMISSION}".strip() if has_gap else text


class _Table:
    def __init__(self, node: Node, document: WordDocument, outer: ParagraphContext, read_flow: ReadFlow) -> None:
        self._document = document
        self._read_flow = read_flow
        self._outer_fill = outer.fill
        self._above: dict[int, Cell] = {}  # by first column, those that the next row may continue
        document.tables += 1
        self.where = f"table {document.tables}"
        self.style = TableStyle(node, document.styles)
        self.rows: list[list[Cell]] = []
        self._row_ends: list[int] = []  # the column after each row's last cell
        self.content: list[Element] = []
        self.header_rows = 0
        self.width = 0
        self._transcript = document.findings.transcript
        self._is_from_right = is_on(node.find(f"{W}tblPr/{W}bidiVisual"))
        self._drawn = SourceTable(self.where, [], self._is_from_right)
        self._transcript.add(self._drawn)

    def members(self, parent: Node, tag: str) -> Iterator[Node]:
        """Rows or cells, also those inside content controls."""
        for node in parent:
            if node.tag == tag:
                yield node
            elif node.tag in (W + "sdt", W + "sdtContent", W + "customXml", W + "ins", W + "moveTo", W + "del"):
                if why := unshown(node):
                    self._drop(why, node)
                    if tag == W + "tc":  # it keeps its place in the row
                        yield from (_emptied(cell) for cell in node.findall(f"{W}sdtContent/{tag}"))
                else:
                    yield from self.members(node, tag)

    def add_row(self, row: Node) -> None:
        settings = _settings(row, W + "trPr")
        if W + "del" in settings or is_on(settings.get(W + "hidden")):
            drawn = SourceCell(0, [], max(len(row.findall(W + "tc")), 1))
            self._drawn.rows.append(SourceRow([drawn]))
            with self._transcript.into(drawn.blocks):
                self._drop("tracked deletion of a table row" if W + "del" in settings else "hidden table row", row)
            return
        if is_on(settings.get(W + "tblHeader")) and self.header_rows == len(self.rows):
            self.header_rows += 1
        column = max(integer(settings[W + "gridBefore"].get(VAL)), 0) if W + "gridBefore" in settings else 0
        cells = [Cell("", column)] if column else []
        above, self._above = self._above, {}
        layout = self._document.layout
        start = end = layout.position
        drawn_row = SourceRow([])
        self._drawn.rows.append(drawn_row)
        for count, node in enumerate(self.members(row, W + "tc"), 1):
            layout.move_to(*start)  # each cell of a row records the page breaks that cross the row
            drawn = SourceCell(column, [])
            if self._transcript.enabled:
                drawn_row.cells.append(drawn)
                with self._transcript.into(drawn.blocks):
                    self._add_cell(node, drawn, cells, above)
            else:
                self._add_cell(node, drawn, cells, above)
            column += drawn.span
            end = max(end, layout.position)
            self.width = max(self.width, count)
        layout.move_to(*end)
        self.rows.append(cells)
        self._row_ends.append(column)

    def rows_as_read(self) -> list[list[Cell]]:
        """An English or French table is read from the left, even if an Arabic template stores it from the right."""
        text = " ".join(item.text for item in self.content if item.type != "Gap") if self._is_from_right else ""
        if RIGHT_TO_LEFT.search(text) or not _LATIN_WORD.search(text):
            return self.rows
        widest = max(self._row_ends)
        return [
            row[::-1] if end == widest else [Cell("", widest - end), *row[::-1]]
            for row, end in zip(self.rows, self._row_ends, strict=True)
        ]

    def _add_cell(self, node: Node, drawn: SourceCell, cells: list[Cell], above: dict[int, Cell]) -> None:
        settings, column = _settings(node, W + "tcPr"), drawn.column
        span = drawn.span = max(integer(settings[W + "gridSpan"].get(VAL)), 1) if W + "gridSpan" in settings else 1
        down, across = settings.get(W + "vMerge"), settings.get(W + "hMerge")
        if down is not None and down.get(VAL) != "restart" and column in above:
            self._above[column] = above[column]
            above[column].rowspan += 1
            drawn.continues = True
            self._drop("covered by a merged cell", node)
        elif across is not None and across.get(VAL) != "restart" and cells:
            cells[-1].colspan += span
            self._drop("covered by a merged cell", node)
        elif W + "cellDel" in settings:
            cells.append(Cell("", span))
            self._drop("tracked deletion of a table cell", node)
        else:
            elements: list[Element] = []
            self._read_flow(node, context := self._context(node, settings, column), elements)
            self.content += elements
            cells.append(Cell(_cell_text(elements), span, 1, elements, all_bold(elements), context.fill or None))
            if down is not None:
                self._above[column] = cells[-1]

    def _context(self, cell: Node, settings: dict[object, Node], column: int) -> ParagraphContext:
        fill = shading(settings.get(W + "shd")) or self.style.fill(cell, len(self.rows), column, self.header_rows)
        size = settings.get(W + "tcW")
        twips = integer(size.get(W + "w")) if size is not None and size.get(W + "type") == "dxa" else 0
        return ParagraphContext(
            self.style.name, fill or self._outer_fill, max(twips / TWIPS_PER_POINT - _CELL_MARGINS, 0)
        )

    def _drop(self, why: str, node: Node) -> None:
        self._document.findings.hide(f"{self.where}, row {len(self.rows) + 1}", why, all_text(node))


def _emptied(cell: Node) -> Node:
    cell[:] = cell.findall(W + "tcPr")
    return cell
