"""What one cell displays."""

import re
from datetime import datetime, timedelta
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.errors import refusal
from portal_extract.readers.office.drawing.paint import Palette
from portal_extract.readers.office.excel.calculation import Results, calculate
from portal_extract.readers.office.excel.references import cell_name
from portal_extract.readers.office.excel.styles import CellStyle, WorkbookStyles, font_switch
from portal_extract.readers.office.ooxml.characters import after, after_struck
from portal_extract.readers.office.ooxml.colours import blends, camouflaged, theme_colours
from portal_extract.readers.office.ooxml.findings import STRUCK, Findings
from portal_extract.readers.office.ooxml.markup import Node, S, attribute, is_true, real
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.reasons import Reason
from portal_extract.text.symbols import is_symbol_font, symbols

_TEXT, _RUN = S + "t", S + "r"
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class TextRun(Struct, gc=False):
    text: str
    ink: str | None  # None: that of its cell
    is_struck: bool | None  # likewise


# A string whose runs have fonts of their own is kept as runs, since some may not show.
Text = str | list[TextRun]


class DisplayedValue(Struct, gc=False):
    text: str
    dropped: list[tuple[str, str, int]] = []  # the reason, the text, and its offset in `text`


class Worksheet(Struct):
    part: Part
    name: str
    index: int
    is_hidden: bool
    hidden_rows: set[int] = set()
    hidden_columns: set[int] = set()
    widths: list[float] = []  # in characters, by column
    heights: dict[int, float] = {}  # in points, of the rows that have their own
    usual_height: float = 15

    def width(self, column: int) -> float:
        return self.widths[column] if 0 <= column < len(self.widths) else 0

    def height(self, row: int) -> float:
        return self.heights.get(row, self.usual_height)

    def cell_name(self, row: int, column: int) -> str:
        return f"{self.name}!{cell_name(row, column)}"


class Workbook:
    """What all the sheets of a file share."""

    def __init__(self, main: Part, root: Node, findings: Findings) -> None:
        self.findings = findings
        self._from_1904 = is_true(attribute(root, S + "workbookPr", "date1904"))
        self.is_calculated_on_opening = is_true(attribute(root, S + "calcPr", "fullCalcOnLoad"))
        theme = theme_colours(main.related_xml("theme"))
        self.palette = Palette(theme)
        self.styles = WorkbookStyles(
            main.related_xml("styles"), theme, from_1904=self._from_1904, converted=findings.converted
        )
        self._package = main.package
        self._results: Results | None = None
        self._strings: list[Text] = []
        for part in [part for part in main.related("sharedStrings") if part.exists][:1]:
            self._strings = [self.rich_text(item) for item in part.stream(S + "sst") if item.tag == S + "si"]

    def result(self, sheet: Worksheet, row: int, column: int) -> tuple[str | None, str | None] | None:
        """The value and type of a formula that has no stored result. None if it cannot be calculated."""
        if self._results is None:
            self._results = calculate(self._package, sheet.cell_name(row, column), self.findings)
        return self._results.get((sheet.index, row, column))

    def shared(self, index: str) -> Text:
        try:
            return self._strings[abs(int(index))]
        except (ValueError, IndexError):
            raise refusal(Reason.CORRUPT, f"a cell holds string {index[:20]}, which the file does not have") from None

    def rich_text(self, item: Node) -> Text:
        """The text of an si or is element, without its phonetic guide."""
        if len(item) == 1 and (only := item[0]).tag == _TEXT:
            return unescaped(only.text or "")
        runs, pieces, last_script = [], list[str](), ""
        for node in item.iterchildren(_TEXT, _RUN):
            font = node.find(S + "rPr")
            text = unescaped((node.text if node.tag == _TEXT else node.findtext(_TEXT)) or "")
            script = attribute(font, S + "vertAlign").replace("baseline", "")
            name = attribute(font, S + "rFont")
            text = after(pieces, symbols(text, name) if is_symbol_font(name) else text, script, last_script)
            pieces.append(text)
            last_script = script
            looks = (None, None) if font is None else (self.styles.ink(font), bool(font_switch(font, "strike")))
            runs.append(TextRun(text, *looks))
        return runs if any(run.ink is not None for run in runs) else "".join(pieces)

    def serial(self, timestamp: str) -> str:
        """A date that is stored in ISO 8601, as the number of days that other files store."""
        epoch = datetime(1904, 1, 1) if self._from_1904 else datetime(1899, 12, 30)
        if timestamp.lstrip("T")[2:3] == ":":
            timestamp = f"{epoch:%Y-%m-%d}T{timestamp.lstrip('T')}"
        try:
            return repr((datetime.fromisoformat(timestamp).replace(tzinfo=None) - epoch) / timedelta(days=1))
        except ValueError:
            return timestamp


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def plain(value: Text) -> str:
    return value if isinstance(value, str) else "".join(run.text for run in value)


def display(value: Text, is_number: bool, look: CellStyle) -> DisplayedValue:
    if isinstance(value, str) and look.symbol_font and not is_number:
        value = symbols(value, look.symbol_font)
    whole = plain(value)
    text = look.format.stored(whole) if is_number else look.format.text(whole)
    if not text or (not is_number and whole.strip() not in text):
        return DisplayedValue(text, [("hidden by its number format", whole, 0)])
    ink = look.format.colour(real(whole) if is_number else None)
    look = replace(look, ink=ink) if ink else look
    if isinstance(value, str):
        return DisplayedValue("", [(why, text, 0)]) if (why := _why_dropped(look, None, None)) else DisplayedValue(text)
    # The format's colour overrides that of each run too.
    return _without_dropped_runs([replace(run, ink=None) for run in value] if ink else value, look)


def _why_dropped(look: CellStyle, ink: str | None, is_struck: bool | None) -> str:
    if blends(look.ink if ink is None else ink, look.fill):
        return camouflaged(look.fill)
    return STRUCK if (look.is_struck if is_struck is None else is_struck) else ""


def _without_dropped_runs(value: list[TextRun], look: CellStyle) -> DisplayedValue:
    kept, dropped, struck = "", [], ""
    for why, runs in groupby(value, lambda run: _why_dropped(look, run.ink, run.is_struck)):
        joined = "".join(run.text for run in runs)
        if why:
            dropped.append((why, joined, len(kept.lstrip())))
            kept += "" if why == STRUCK else " "
        else:
            kept += after_struck(kept, struck, joined)
        struck = joined if why == STRUCK else ""
    return DisplayedValue(look.format.text(kept) if kept.strip() else "", dropped)
