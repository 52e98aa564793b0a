"""How a paragraph or a run looks, once its styles and its own properties are put together."""

import re

from msgspec import Struct

from portal_extract.readers.office.ooxml.colours import UNKNOWN_FILL
from portal_extract.readers.office.ooxml.markup import (
    Node,
    W,
    attribute,
    inherited,
    integer,
    is_false,
    is_true,
    local_name,
)

VAL = W + "val"
Properties = dict[str, str]

_BODY_TEXT = 9  # the outline level of what is no heading
_DEFAULT_SIZE = 20  # half points, where no style gives one
_TINY = 2  # half points: the least size that Word offers
_HIGHLIGHTS = {"black": "000000", "white": "FFFFFF", "yellow": "FFFF00", "red": "FF0000", "blue": "0000FF"}
_W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
_EFFECTS = (
    *(W + name for name in ("outline", "shadow", "emboss", "imprint")),
    *(_W14 + name for name in ("textFill", "glow")),
)
_FONTS, _SHADING, _NUMBERING, _FRAME, _ASCII = W + "rFonts", W + "shd", W + "numPr", W + "framePr", W + "ascii"
# Properties that are read by their w:val. One without it is a switch that is on.
_SIMPLE = {
    W + name: name
    for name in (
        *("rStyle", "vanish", "specVanish", "color", "highlight", "vertAlign", "sz", "szCs", "rtl", "del", "moveFrom"),
        *("strike", "dstrike", "pStyle", "outlineLvl", "pageBreakBefore", "sectPr", "b", "bCs", "u", "cs"),
        *("jc", "bidi"),
    )
} | dict.fromkeys(_EFFECTS, "effect")
_COMPOUND = frozenset({_FONTS, _SHADING, _NUMBERING, _FRAME})


class RunLook(Struct, frozen=True):
    hidden: str  # why, if it is
    is_tiny: bool
    colour: str
    fill: str
    script: str
    font: str
    is_struck: bool
    is_bold: bool
    is_underlined: bool  # but not by a character style, as a link is
    size: float  # in points


class ParagraphLook(Struct, frozen=True):
    style: str
    heading: int  # its rank, or 0
    contents_level: int  # of an entry in a table of contents, or 0
    list_id: str
    list_level: int | None
    fill: str
    starts_page: bool
    ends_section: bool
    is_drop_cap: bool
    alignment: str
    is_rtl: bool


def properties(node: Node | None) -> Properties:
    """The children of a w:rPr or w:pPr that affect what is read."""
    found: Properties = {}
    for child in () if node is None else node:
        tag = child.tag
        if tag in _SIMPLE:
            found[_SIMPLE[tag]] = child.get(VAL, "1")
        elif tag not in _COMPOUND:
            continue
        elif tag == _FONTS:
            if font := child.get(_ASCII):
                found["font"] = font
        elif tag == _SHADING:
            found["fill"] = shading(child)
        elif tag == _NUMBERING:
            found |= {local_name(item): item.get(VAL, "") for item in child}
        else:
            found["dropCap"] = child.get(W + "dropCap", "none")
    return found


def shading(node: Node | None) -> str:
    """The colour that a w:shd paints; none is the empty string."""
    pattern = "nil" if node is None else node.get(VAL, "clear")
    if node is None or pattern == "nil":
        return ""
    if pattern != "clear":
        return UNKNOWN_FILL
    fill = node.get(W + "fill", "auto").upper()
    return UNKNOWN_FILL if fill == "AUTO" and node.get(W + "themeFill") else fill.replace("AUTO", "")


def _table_fills(style: Node, *, has_ink: bool) -> dict[str, str]:
    fills = {}
    for region in (style, *style.iterfind(W + "tblStylePr")):
        name = "wholeTable" if region is style else region.get(W + "type", "")
        if has_ink and region is not style and region.find(f"{W}rPr/{W}color") is not None:
            fills[name] = UNKNOWN_FILL  # it also overrides the style's text colour, which `WordStyles.run` ignores
        elif fill := shading(region.find(f"{W}tcPr/{W}shd")) or shading(region.find(f"{W}tblPr/{W}shd")):
            fills[name] = fill
    return fills


class _Style(Struct):
    name: str = ""
    run: Properties = {}
    paragraph: Properties = {}
    fills: dict[str, str] = {}  # of a table style, by the part of the table


class WordStyles:
    def __init__(self, root: Node) -> None:
        self._nodes = {style.get(W + "styleId", ""): style for style in root.iterfind(W + "style")}
        defaults = root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr")
        self._run_defaults = properties(defaults)
        self._paragraph_defaults = properties(root.find(f"{W}docDefaults/{W}pPrDefault/{W}pPr"))
        self._defaults_owner = root.findall(f"{W}docDefaults/{W}pPrDefault")
        self._default_ids = {
            style.get(W + "type"): name for name, style in self._nodes.items() if is_true(style.get(W + "default"))
        }
        self._language = attribute(defaults, W + "lang", VAL)
        self._styles: dict[str, _Style] = {}
        self._runs: dict[tuple[object, ...], RunLook] = {}
        self._paragraphs: dict[tuple[object, ...], ParagraphLook] = {}

    def run(self, direct: Properties, paragraph_style: str, table_style: str) -> RunLook:
        key = (paragraph_style, table_style, *direct.items())
        if key not in self._runs:
            character_style = direct.get("rStyle", self._default_ids.get("character", ""))
            layers = [self._style(name) for name in (table_style, paragraph_style, character_style)]
            merged = self._run_defaults | layers[0].run | layers[1].run | layers[2].run | direct
            highlight, font = merged.get("highlight", "none"), merged.get("font", "")
            colour = merged.get("color", "auto").upper()
            if colour == "AUTO":  # turns white on dark shading, but not on a highlight
                colour = "000000" if highlight == "black" and not table_style else ""
            is_complex = is_true(merged.get("rtl")) or is_true(merged.get("cs"))  # Arabic has its own size and weight
            size = integer(merged.get("szCs" if is_complex else "sz"))
            self._runs[key] = RunLook(
                hidden=self._why_hidden(direct, layers),
                is_tiny=0 < size <= _TINY,
                colour=colour if is_false(merged.get("effect", "0")) else "",
                fill=merged.get("fill", "") if highlight == "none" else _HIGHLIGHTS.get(highlight, UNKNOWN_FILL),
                script=merged.get("vertAlign", "").replace("baseline", ""),
                font=font,
                is_struck=is_true(merged.get("strike")) or is_true(merged.get("dstrike")),
                is_bold=is_true(merged.get("bCs" if is_complex else "b")),
                is_underlined=merged.get("u", "none") != "none" and "u" not in layers[2].run,
                size=(size if size > 0 else _DEFAULT_SIZE) / 2,
            )
        return self._runs[key]

    def _why_hidden(self, direct: Properties, layers: list[_Style]) -> str:
        """w:vanish is a toggle: two levels of style that set it cancel out (ECMA-376 part 1, 17.7.3)."""
        if "vanish" in direct:
            return "hidden text" if is_true(direct["vanish"]) else ""
        setters = [style for style in layers if "vanish" in style.run]
        hiders = [style for style in setters if is_true(style.run["vanish"])]
        if is_true(self._run_defaults.get("vanish")) and len(hiders) == len(setters):
            return "hidden by the document's defaults"
        return f'hidden by the style "{hiders[-1].name}"' if len(hiders) % 2 else ""

    def paragraph(self, direct: Properties) -> ParagraphLook:
        key = tuple(direct.items())
        if key not in self._paragraphs:
            name = direct["pStyle"] if direct.get("pStyle") in self._nodes else self._default_ids.get("paragraph", "")
            style = self._style(name)
            merged = self._paragraph_defaults | style.paragraph | direct
            outline = integer(merged.get("outlineLvl"), _BODY_TEXT)
            contents = re.fullmatch(r"toc ([1-9])", style.name.lower())
            self._paragraphs[key] = ParagraphLook(
                style=name,
                heading=outline + 1 if 0 <= outline < _BODY_TEXT else int(style.name.lower() == "title"),
                contents_level=int(contents[1]) if contents else 0,
                list_id=merged.get("numId", ""),
                list_level=integer(merged["ilvl"]) if "ilvl" in merged else None,
                fill=merged.get("fill", ""),
                starts_page=is_true(merged.get("pageBreakBefore")),
                ends_section="sectPr" in direct,
                is_drop_cap=merged.get("dropCap", "none") != "none",
                alignment=merged.get("jc", ""),
                is_rtl=is_true(merged.get("bidi")),
            )
        return self._paragraphs[key]

    def list_of(self, style: str) -> str:
        return self._style(style).paragraph.get("numId", "")

    def language_of(self, style: str) -> str:
        languages = (attribute(self._nodes[name], f"{W}rPr/{W}lang", VAL) for name in self.lineage(style))
        return next(filter(None, languages), self._language)

    def table_fills(self, table_style: str) -> dict[str, str]:
        return self._style(table_style).fills

    def paragraph_setting(self, paragraph: Node, style: str, tag: str, name: str) -> str:
        """An attribute that `ParagraphLook` leaves out because it is seldom needed, such as w:spacing's w:line."""
        owners = [paragraph, *(self._nodes[each] for each in self.lineage(style)), *self._defaults_owner]
        return inherited((node for owner in owners for node in owner.iterfind(f"{W}pPr/{W}{tag}")), W + name)

    def lineage(self, name: str) -> list[str]:
        """A style, then those that it is based on."""
        names: dict[str, None] = {}
        while name in self._nodes and name not in names:
            names[name] = None
            name = attribute(self._nodes[name], W + "basedOn", VAL)
        return list(names)

    def _style(self, name: str) -> _Style:
        if name not in self._styles:
            style = self._styles[name] = _Style()
            for ancestor in reversed(self.lineage(name)):
                node = self._nodes[ancestor]
                style.name = attribute(node, W + "name", VAL, ancestor)
                if built_in := re.fullmatch(r"heading ([1-9])", style.name.lower()):
                    style.paragraph["outlineLvl"] = str(int(built_in[1]) - 1)
                style.run |= properties(node.find(W + "rPr"))
                style.paragraph |= properties(node.find(W + "pPr"))
                style.fills |= _table_fills(node, has_ink=style.run.get("color", "auto") != "auto")
        return self._styles[name]
