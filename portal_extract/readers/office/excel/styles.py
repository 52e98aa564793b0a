"""How a cell looks: its number format, its ink and its fill."""

from msgspec import Struct

from portal_extract.readers.office.number_formats import NumberFormat, number_format
from portal_extract.readers.office.ooxml.colours import UNKNOWN_FILL, WHITE, indexed_colour, relit, rgb
from portal_extract.readers.office.ooxml.markup import Node, S, attribute, integer, is_false, real
from portal_extract.text.symbols import is_symbol_font

# The short date follows the reader's own machine, so it is given in the one form that cannot be misread.
_BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    **dict.fromkeys((5, 6, 37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40), "#,##0.00;(#,##0.00)"),
    12: "# ?/?",
    13: "# ??/??",
    14: "yyyy-mm-dd",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((41, 42), '#,##0;(#,##0);"-"'),
    **dict.fromkeys((43, 44), '#,##0.00;(#,##0.00);"-"'),
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
}
# LibreOffice writes the short date in the American order, which many would read as another day.
_CONVERTED_SHORT_DATES = {"m/d/yyyy": _BUILT_IN[14], r"m/d/yyyy\ h:mm": _BUILT_IN[22]}
_THEME_SLOTS = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")
_SYSTEM_INK, _SYSTEM_PAPER = 64, 65


class CellStyle(Struct, frozen=True):
    format: NumberFormat
    ink: str
    fill: str
    is_emphasised: bool
    is_struck: bool
    symbol_font: str


class Overlay(Struct, frozen=True):
    """What a conditional format changes."""

    format: NumberFormat | None = None
    ink: str = ""
    fill: str = ""
    is_struck: bool | None = None


def font_switch(font: Node | None, name: str) -> bool | None:
    """None if the font does not say."""
    node = None if font is None else font.find(S + name)
    return None if node is None else not is_false(node.get("val"))


class WorkbookStyles:
    def __init__(self, root: Node, theme: dict[str, str], *, from_1904: bool, converted: bool) -> None:
        self._respelt = _CONVERTED_SHORT_DATES if converted else {}
        self._from_1904 = from_1904
        self._theme = theme
        self._palette = [rgb(node.get("rgb")) for node in root.iterfind(f"{S}colors/{S}indexedColors/*")]
        self._codes = _BUILT_IN | {
            integer(node.get("numFmtId")): node.get("formatCode", "") for node in root.iterfind(f"{S}numFmts/*")
        }
        self._fonts, self._fills, self._cells, self._overlays = (
            dict(enumerate(root.iterfind(f"{S}{name}/*"))) for name in ("fonts", "fills", "cellXfs", "dxfs")
        )
        self._table_styles = {node.get("name"): node for node in root.iterfind(f"{S}tableStyles/*")}

    def table_fills(self, name: str) -> dict[str, str] | None:
        """Of each part of a table style that the file defines. None for any other name."""
        if (style := self._table_styles.get(name)) is None:
            return None
        return {part.get("type", ""): self.overlay(integer(part.get("dxfId"), -1)).fill for part in style}

    def look(self, index: str | None) -> CellStyle:
        node = self._cells.get(integer(index))
        settings = {} if node is None else dict(node.items())
        font = self._fonts.get(integer(settings.get("fontId")))
        fill = self._fill(self._fills.get(integer(settings.get("fillId"))), "fgColor", "none")
        is_emphasised = bool(font_switch(font, "b")) or fill not in ("", WHITE)
        code = self._codes.get(integer(settings.get("numFmtId")), "General")
        code = self._respelt.get(code.removeprefix("[$-409]"), code)
        return CellStyle(
            number_format(code, self._from_1904),
            self.ink(font),
            fill or WHITE,
            is_emphasised,
            bool(font_switch(font, "strike")),
            name if is_symbol_font(name := attribute(font, S + "name")) else "",
        )

    def overlay(self, node: Node | int) -> Overlay:
        """From a dxf element, or its index."""
        found = self._overlays.get(node) if isinstance(node, int) else node
        if found is None:
            return Overlay()
        code = attribute(found, S + "numFmt", "formatCode")
        fill = self._fill(found.find(S + "fill"), "bgColor", "solid")
        font = found.find(S + "font")
        return Overlay(
            number_format(code, self._from_1904) if code else None, self.ink(font), fill, font_switch(font, "strike")
        )

    def ink(self, font: Node | None) -> str:
        """The colour of a font or of a run; an automatic one is the empty string."""
        return "" if font is None else self._colour(font.find(S + "color"))

    def _fill(self, node: Node | None, side: str, default_pattern: str) -> str:
        if node is None or not len(node):
            return ""
        pattern = node[0].get("patternType", default_pattern) if node[0].tag == S + "patternFill" else "gradient"
        if pattern == "solid":
            return self._colour(node[0].find(S + side)) or UNKNOWN_FILL
        return "" if pattern == "none" else UNKNOWN_FILL

    def _colour(self, node: Node | None) -> str:
        if node is None:
            return ""
        if (index := integer(node.get("theme"), -1)) in range(len(_THEME_SLOTS)):
            colour = self._theme.get(_THEME_SLOTS[index], WHITE if index == 0 else f"theme {index}")
        elif node.get("rgb"):
            colour = rgb(node.get("rgb"))
        elif (index := integer(node.get("indexed"), _SYSTEM_INK)) in range(_SYSTEM_INK):
            colour = self._palette[index] if index < len(self._palette) else indexed_colour(index)
        else:
            colour = WHITE if index == _SYSTEM_PAPER else ""
        tint = real(node.get("tint"))
        return relit(colour, 1 - abs(tint), max(tint, 0)) if tint else colour
