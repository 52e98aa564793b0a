"""One pass over the rows of a worksheet."""

import re
from collections import defaultdict

from msgspec import Struct

from portal_extract.readers.office.excel.cells import (
    DisplayedValue,
    Text,
    Workbook,
    Worksheet,
    display,
    plain,
    unescaped,
)
from portal_extract.readers.office.excel.conditions import ConditionalFormat, ConditionalFormatIndex, possible_looks
from portal_extract.readers.office.excel.grid import SheetGrid, SheetRow
from portal_extract.readers.office.excel.references import LAST_COLUMN, column_number
from portal_extract.readers.office.excel.styles import CellStyle
from portal_extract.readers.office.ooxml.colours import blends
from portal_extract.readers.office.ooxml.findings import OMISSION
from portal_extract.readers.office.ooxml.markup import Node, S, attribute, integer, is_false, is_true, real
from portal_extract.text.symbols import pasted_symbols

_VALUE, _FORMULA, _INLINE = S + "v", S + "f", S + "is"
_DIGITS = "0123456789"
_LEAST_HEIGHT = 2  # points
_LEAST_WIDTH = 0.5  # characters
_SPACER_WIDTH = 4
_VOLATILE = re.compile(r"\b(?:TODAY|NOW|RAND|RANDBETWEEN|CELL|INFO)\(", re.I)
_VOLATILE_FORMULA = "formula that changes each time the file is opened"


class Dropped(Struct, gc=False):
    row: int
    column: int
    text: str
    offset: int = 0  # in the text that the cell keeps


class RowReader:
    """Fills a grid with every row under its own number. Hidden rows and merged cells are dealt with later."""

    def __init__(self, sheet: Worksheet, book: Workbook, rules: list[ConditionalFormat]) -> None:
        self._book = book
        self._rules = ConditionalFormatIndex(rules) if rules else None
        self.sheet = sheet
        self._looks: dict[str | None, tuple[CellStyle, bool]] = {}  # each with whether it shows values as they are
        self._shows_zeros = True
        self.grid = SheetGrid(book.findings.limits, sheet.name, is_transcribed=book.findings.transcript.enabled)
        self.dropped: dict[str, list[Dropped]] = defaultdict(list)  # by the reason
        self.inks: set[str] = set()
        self.fills: set[str] = set()
        self.unread: dict[tuple[int, int], str] = {}  # by row and column: what the cell holds

    def read(self) -> Node:
        """Read the rows, and return the rest of the sheet's XML."""
        stream, number = self.sheet.part.stream(S + "sheetData"), 0
        for place, node in enumerate(stream):
            if not place:
                self._read_settings(node.getroottree().getroot())
            number = integer(node.get("r"), number + 1)
            self._read_row(node, number)
        for look, _ in self._looks.values():
            self.inks.add(look.ink)
            self.fills.add(look.fill)
        return stream.finish()

    def _read_settings(self, sheet: Node) -> None:
        self._shows_zeros = not is_false(attribute(sheet, f"{S}sheetViews/{S}sheetView", "showZeros"))
        usual = real(attribute(sheet, S + "sheetFormatPr", "defaultColWidth"), 8)
        widths = [usual] * (LAST_COLUMN + 1)
        for node in sheet.iterfind(f"{S}cols/{S}col"):
            first, last = max(integer(node.get("min")), 1), min(integer(node.get("max")), LAST_COLUMN)
            if first <= last:
                width = 0 if is_true(node.get("hidden")) else real(node.get("width"), usual)
                widths[first : last + 1] = [width] * (last + 1 - first)
        self.sheet.widths = widths
        height = attribute(sheet, S + "sheetFormatPr", "defaultRowHeight")
        self.sheet.usual_height = real(height, self.sheet.usual_height)
        self.grid.is_rtl = is_true(attribute(sheet, f"{S}sheetViews/{S}sheetView", "rightToLeft"))
        self.grid.spacers = {column for column, width in enumerate(widths) if width < _SPACER_WIDTH}
        self.sheet.hidden_columns = {column for column in self.grid.spacers if widths[column] < _LEAST_WIDTH}

    def _read_row(self, row: Node, number: int) -> None:
        if height := row.get("ht"):
            self.sheet.heights[number] = real(height, self.sheet.usual_height)
        if is_true(row.get("hidden")) or (height and self.sheet.heights[number] < _LEAST_HEIGHT):
            self.sheet.hidden_rows.add(number)
        cells, column, is_emphasised = {}, 0, True
        for cell in row[:]:
            reference = cell.get("r")
            column = column_number(reference.rstrip(_DIGITS)) if reference else column + 1
            value, is_number = self._value(cell, number, column)
            if not value:
                continue
            style = cell.get("s")
            look, is_plain = self._looks.get(style) or self._load(style)
            text = ""
            if is_plain and isinstance(value, str):
                text = look.format.stored(value) if is_number else value.strip()
            if text or (text := self._displayed_text(value, is_number, look, number, column)):
                cells[column] = text if text.isascii() else pasted_symbols(text)
                is_emphasised = is_emphasised and look.is_emphasised
        if cells:
            # One shared string may be shown a million times.
            self._book.findings.budget.spend(sum(map(len, cells.values())), "the text of the cells")
            self.grid.add(SheetRow(number, cells, number, is_emphasised))

    def _value(self, cell: Node, row: int, column: int) -> tuple[Text, bool]:
        """What the cell stores, and whether that is a number."""
        value = formula = None
        for child in cell[:]:  # a slice is twice as fast as an iterator
            tag = child.tag
            if tag == _VALUE:
                value = child.text
            elif tag == _INLINE:
                return self._book.rich_text(child), False
            elif tag == _FORMULA:
                formula = child
        kind = cell.get("t")
        if formula is not None:
            value, kind = self._result(formula.text or "", value, kind, row, column)
        if value is None:
            return "", False
        if kind is None or kind == "n":
            return value, True
        if kind == "s":
            return self._book.shared(value), False
        if kind == "d":
            return self._book.serial(value), True
        return ("TRUE" if is_true(value) else "FALSE") if kind == "b" else unescaped(value), False

    def _result(
        self, formula: str, value: str | None, kind: str | None, row: int, column: int
    ) -> tuple[str | None, str | None]:
        book, sheet = self._book, self.sheet
        # Programs that write workbooks store no result, or a zero for Excel to replace.
        is_missing = (value is None and kind != "str") or (value == "0" and book.is_calculated_on_opening)
        if (is_missing or book.findings.converted) and _VOLATILE.search(formula):
            self.dropped[_VOLATILE_FORMULA].append(Dropped(row, column, "=" + formula))
            return None, None
        if not is_missing or sheet.is_hidden:
            return value, kind
        if (result := book.result(sheet, row, column)) is None:
            self.unread[row, column] = "a formula that cannot be calculated"
        return result or (OMISSION, "str")

    def _load(self, style: str | None) -> tuple[CellStyle, bool]:
        look = self._book.styles.look(style)
        may_hide = look.format.is_coloured or look.format.changes_text or look.is_struck or blends(look.ink, look.fill)
        self._looks[style] = look, self._shows_zeros and not (may_hide or self._rules or look.symbol_font)
        return self._looks[style]

    def _displayed_text(self, value: Text, is_number: bool, look: CellStyle, row: int, column: int) -> str:
        if is_number and not self._shows_zeros and not real(plain(value), 1):
            shown = DisplayedValue("", [("the sheet shows no zeros", "0", 0)])
        else:
            rules = self._rules.at(row, column) if self._rules else []
            looks = possible_looks(look, rules, real(plain(value)) if is_number else plain(value)) if rules else [look]
            shown, *others = (display(value, is_number, possible) for possible in looks)
            is_in_sight = row not in self.sheet.hidden_rows and column not in self.sheet.hidden_columns
            if is_in_sight and any(other.text != shown.text for other in others):
                self.unread[row, column] = "a value that a conditional format may hide or change"
                shown = DisplayedValue(OMISSION, [("a conditional format may hide or change it", plain(value), 0)])
        for why, text, offset in shown.dropped:
            if text.strip():
                self._book.findings.budget.spend(len(text), "the dropped text")
                self.dropped[why].append(Dropped(row, column, text, offset))
        return shown.text.strip()
