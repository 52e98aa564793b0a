"""The visible cells of a worksheet."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise, product

from portal_extract.errors import refusal
from portal_extract.model import Element
from portal_extract.readers.office.drawing.covers import CoverKind
from portal_extract.readers.office.excel.cells import Workbook, Worksheet
from portal_extract.readers.office.excel.conditions import ConditionalFormat, backdrops, conditional_rules
from portal_extract.readers.office.excel.covers import CELL_EDGE, SheetCover, cell_box, with_overflow
from portal_extract.readers.office.excel.drawings import Drawings
from portal_extract.readers.office.excel.grid import SheetGrid, SheetRow
from portal_extract.readers.office.excel.references import LAST_COLUMN, Area, area_name, areas
from portal_extract.readers.office.excel.regions import lay_out
from portal_extract.readers.office.excel.rows import Dropped, RowReader
from portal_extract.readers.office.excel.table_styles import dark_areas
from portal_extract.readers.office.excel.transcribe import sheet_table
from portal_extract.readers.office.ooxml.colours import blends
from portal_extract.readers.office.ooxml.findings import OMISSION, STRUCK, Findings
from portal_extract.readers.office.ooxml.markup import Node, S
from portal_extract.readers.office.pictures import Extent, object_gap
from portal_extract.readers.office.transcript import SourcePiece, removed_piece
from portal_extract.reasons import Reason

# Guesses for weighing gaps against the text.
_CELL_LENGTH = 6
_OBJECT_SIZE = Extent(200, 60)
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[A-Z])')


def read_cells(sheet: Worksheet, book: Workbook, drawings: Drawings) -> list[Element]:
    """Also notes on `sheet` which rows and columns are hidden."""
    findings, part, name = book.findings, sheet.part, sheet.name
    reader = RowReader(sheet, book, [])
    root = reader.read()
    if sheet.is_hidden:
        cells = [Dropped(row.number, column, text) for row in reader.grid.rows for column, text in row.cells.items()]
        cells += [cell for cells in reader.dropped.values() for cell in cells]
        _log_cells(cells, name, "hidden sheet", reader.grid, findings)
        _transcribe(reader.grid, sheet, findings)
        return []
    tables = [table.xml() for table in part.related("table")]
    styled = [area for table in tables for area in dark_areas(table, book.styles)]
    rules = conditional_rules(root, book.styles) + backdrops(root, styled)
    if _may_change_text(rules, reader):  # the rules are stored after the rows, so this costs a second pass
        reader = RowReader(sheet, book, rules)
        reader.read()
    visible = _Visible(reader, drawings.covers)
    grid = visible.grid(root, tables)
    _record(reader.dropped, grid, findings)
    elements = lay_out(grid)
    if reader.unread:
        elements = _with_gaps(elements, reader.unread, grid, findings)
    _transcribe(grid, sheet, findings)
    elements += (findings.gap(cover.kind.value, where) for cover, where in visible.doubts.items())
    for embedded in root.iterfind(f"{S}oleObjects/{S}oleObject"):
        program, is_icon = embedded.get("progId", ""), embedded.get("dvAspect") == "DVASPECT_ICON"
        elements.append(object_gap(program, f"object on {name}", _OBJECT_SIZE, findings, is_icon=is_icon))
    for margin in root.iterfind(f"{S}headerFooter/*"):
        findings.furniture(name, "running header or footer", " ".join(_MARGIN_CODE.sub(" ", margin.text or "").split()))
    return elements


def _transcribe(grid: SheetGrid, sheet: Worksheet, findings: Findings) -> None:
    if grid.pieces:
        findings.transcript.add(sheet_table(grid, sheet.hidden_rows, sheet.hidden_columns))


def _with_gaps(
    elements: list[Element], unread: dict[tuple[int, int], str], grid: SheetGrid, findings: Findings
) -> list[Element]:
    """After each element with unread cells comes one gap for each kind of them."""
    result, places = [], sorted(unread)
    for element in elements:
        result += [] if element.text == OMISSION else [element]
        (area,) = areas((element.where or "").rpartition("!")[2])
        by_kind = defaultdict(list)
        for row, column in places[bisect_left(places, (area.top, 0)) : bisect_left(places, (area.bottom + 1, 0))]:
            if area.left <= column <= area.right:
                by_kind[unread[row, column]].append(Dropped(row, column, OMISSION))
        for what, cells in by_kind.items():
            where = _area_of(cells, grid)
            with findings.transcript.into([]):  # it is marked in its cells instead
                result.append(findings.gap(what, where, characters=_CELL_LENGTH * len(cells)))
            for cell in cells:
                grid.mark(cell.row, cell.column, SourcePiece("[unread]", "gap", where))
    return result


def _may_change_text(rules: list[ConditionalFormat], reader: RowReader) -> bool:
    """Whether a rule could hide a cell, show a hidden one, or change how a number is written."""
    overlays = {rule.overlay for rule in rules}
    inks = reader.inks | {overlay.ink for overlay in overlays}
    fills = reader.fills | {overlay.fill for overlay in overlays}
    for overlay in overlays:
        pairs = product([overlay.ink] if overlay.ink else inks, [overlay.fill] if overlay.fill else fills)
        if reader.dropped or overlay.format or overlay.is_struck or any(blends(ink, fill) for ink, fill in pairs):
            return True
    return False


def _record(dropped: dict[str, list[Dropped]], grid: SheetGrid, findings: Findings) -> None:
    """One removal for each reason and run of rows, so that a hidden column is not fifty thousand."""
    for why, cells in dropped.items():
        runs: list[list[Dropped]] = []
        for cell in sorted(cells, key=lambda cell: cell.row):
            if not runs or cell.row > runs[-1][-1].row + 1:
                runs.append([])
            runs[-1].append(cell)
        for run in runs:
            _log_cells(run, _area_of(run, grid), why, grid, findings)


def _area_of(cells: list[Dropped], grid: SheetGrid) -> str:
    columns = [cell.column for cell in cells]
    return area_name(grid.name, Area(cells[0].row, min(columns), cells[-1].row, max(columns)))


def _log_cells(cells: list[Dropped], where: str, why: str, grid: SheetGrid, findings: Findings) -> None:
    removal = findings.log("struck" if why == STRUCK else "hidden", where, why, " ".join(cell.text for cell in cells))
    if removal and grid.pieces is not None:
        for cell in cells:
            grid.mark(cell.row, cell.column, removed_piece(removal, cell.text), cell.offset)


class _Visible:
    """Applies merged cells, then takes out hidden rows and columns, and cells under a shape."""

    def __init__(self, reader: RowReader, covers: list[SheetCover]) -> None:
        self._covers = covers
        self.doubts: dict[SheetCover, str] = {}  # the shapes that may lie on a value, each with the first such cell
        self._merged: dict[tuple[int, int], Area] = {}  # by the cell that holds the text
        self._reader = reader
        self._grid = reader.grid
        self._rows: dict[int, SheetRow] = {}
        for row in reader.grid.rows:
            if (first := self._rows.setdefault(row.index, row)) is not row:
                first.cells |= row.cells
        self._numbers = sorted(self._rows)
        self._hidden_rows = sorted(reader.sheet.hidden_rows)
        self._covered = 0

    def grid(self, sheet: Node, tables: list[Node]) -> SheetGrid:
        for node in sheet.iterfind(f"{S}mergeCells/{S}mergeCell"):
            for area in areas(node.get("ref")):
                self._merge(area)
        grid = self._grid
        grid.rows = [row for number in sorted(self._rows) if self._keep(row := self._rows[number])]
        headed = [table for table in tables if table.get("headerRowCount") != "0"]
        grid.table_starts = {self._index(area.top) for table in headed for area in areas(table.get("ref"))}
        return grid

    def _index(self, number: int) -> int:
        """The place of a row among the visible ones; a hidden row has that of the one above."""
        return number - bisect_right(self._hidden_rows, number)

    def _merge(self, area: Area) -> None:
        """A merged cell shows its first cell's text as long as any part of it is visible."""
        reader, text = self._reader, ""
        for number in self._numbers[bisect_left(self._numbers, area.top) : bisect_right(self._numbers, area.bottom)]:
            cells = self._rows[number].cells
            width = area.right + 1 - area.left
            columns = range(area.left, area.right + 1) if width < len(cells) else list(cells)
            self._count(len(columns) + 1)
            for column in columns:
                if column in cells and area.left <= column <= area.right:
                    if (number, column) == (area.top, area.left):
                        text = cells.pop(column)
                    else:
                        reader.dropped["covered by a merged cell"].append(Dropped(number, column, cells.pop(column)))
        if not text:
            return
        top = next((row for row in range(area.top, area.bottom + 1) if row not in reader.sheet.hidden_rows), area.top)
        left = next((c for c in range(area.left, area.right + 1) if c not in reader.sheet.hidden_columns), area.left)
        self._count(top - area.top + left - area.left)
        self._rows.setdefault(top, SheetRow(top, {}, top)).cells[left] = text
        self._merged[top, left] = area
        self._grid.merges.append(area._replace(top=top, left=left))
        if top not in reader.sheet.hidden_rows:
            span = Area(self._index(top), left, self._index(area.bottom), area.right)
            self._grid.spans.setdefault(span.top, {})[left] = span

    def _count(self, cells: int) -> None:
        """Merged cells that do not overlap look at each cell about once."""
        self._covered += cells
        if self._covered > 4 * self._grid.limits.table_cells:
            raise refusal(Reason.CORRUPT, "its merged cells overlap")

    def _keep(self, row: SheetRow) -> bool:
        reader = self._reader
        if row.index in reader.sheet.hidden_rows:
            reader.dropped["hidden row"] += [Dropped(row.index, column, text) for column, text in row.cells.items()]
            return False
        if reader.sheet.hidden_columns:
            for column in [column for column in row.cells if column in reader.sheet.hidden_columns]:
                reader.dropped["hidden column"].append(Dropped(row.index, column, row.cells.pop(column)))
        if self._covers:
            self._drop_covered(row)
        row.index = self._index(row.index)
        return bool(row.cells)

    def _drop_covered(self, row: SheetRow) -> None:
        reader, number = self._reader, row.number
        covers = [cover for cover in self._covers if cover.box.top < number + 1 and cover.box.bottom > number]
        for column, next_filled in pairwise([*sorted(row.cells), LAST_COLUMN]) if covers else ():
            area = self._merged.get((number, column)) or Area(number, column, number, column)
            box = cell_box(area)
            spread = with_overflow(area, row.cells[column], reader.sheet, next_filled)
            touching = [cover for cover in covers if cover.touches(box)]
            if any(cover.hides(spread, CELL_EDGE) for cover in covers):
                reader.dropped["covered by a shape"].append(Dropped(number, column, row.cells.pop(column)))
            elif any(cover.kind is CoverKind.MASK for cover in touching):
                reader.dropped["partly covered by a shape"].append(Dropped(number, column, row.cells[column]))
                reader.unread[number, column] = "a value that a shape partly covers"
                row.cells[column] = OMISSION
            else:
                for cover in touching:
                    self.doubts.setdefault(cover, reader.sheet.cell_name(number, column))
