"""The paragraphs of a shape or of a table cell."""

import re

from msgspec import Struct

from portal_extract.model import Element
from portal_extract.readers.office.characters import BULLET, after, bullet, symbols, tidy
from portal_extract.readers.office.colours import UNKNOWN_FILL, blends, camouflaged
from portal_extract.readers.office.counters import counter
from portal_extract.readers.office.drawing.paint import CLEAR, Palette
from portal_extract.readers.office.equations import equation
from portal_extract.readers.office.findings import Findings
from portal_extract.readers.office.markup import A, M, Node, attribute, integer

_BULLETS = tuple(A + name for name in ("buNone", "buAutoNum", "buChar", "buBlip"))
_SCHEME = re.compile(r"(\w+?)(ParenBoth|ParenR|Period|Plain|Minus)")
_SERIES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "circleNumDb": "decimalEnclosedCircle",
    "circleNumWdWhite": "decimalEnclosedCircle",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Plain": "{}", "Minus": "{}-"}
_SMALLEST = 100  # hundredths of a point


class Setting(Struct):
    """What surrounds a text body."""

    where: str
    palette: Palette
    behind: str = UNKNOWN_FILL
    list_styles: list[Node] = []  # those that it inherits, the nearest first
    ink: str = ""  # from the shape's style, which overrides them


def read_text(body: Node, setting: Setting, findings: Findings) -> list[Element]:
    elements = []
    counts: dict[int, tuple[tuple[str, int], int]] = {}  # by level: the scheme with its start, and the latest number
    own_styles = body.findall(A + "lstStyle")
    for paragraph in body.iterfind(A + "p"):
        level = min(max(integer(attribute(paragraph, A + "pPr", "lvl")), 0), 8) + 1
        tag = f"{A}lvl{level}pPr"
        own = [node for style in own_styles for node in style.iterfind(tag)]
        inherited = [node for style in setting.list_styles for node in style.iterfind(tag)]
        text = _paragraph_text(paragraph, _defaults(own), _defaults(inherited), setting, findings)
        if text:
            marker = _marker([*paragraph.iterfind(A + "pPr"), *own, *inherited], level, counts)
            element = Element("NarrativeText", text, findings.page)
            if marker:
                element = Element("ListItem", f"{marker} {text}", findings.page, level=level, marker=marker)
            elements.append(element)
    return elements


def _defaults(levels: list[Node]) -> list[Node]:
    return [node for level in levels for node in level.iterfind(A + "defRPr")]


def _paragraph_text(
    paragraph: Node, own: list[Node], inherited: list[Node], setting: Setting, findings: Findings
) -> str:
    pieces: list[str] = []
    for node in paragraph:
        if node.tag == A + "br":
            pieces.append("\n")
        elif node.tag not in (A + "r", A + "fld"):
            pieces += map(equation, node.iter(M + "oMath"))
        elif why := _why_unseen(node.findall(A + "rPr") + own, inherited, setting):
            findings.hide(setting.where, why, node.findtext(A + "t", ""))
            pieces.append(" ")
        elif findings.converted and node.get("type", "").startswith("datetime"):
            findings.furniture(setting.where, "field that changes each time the file is opened", "DATE")
        else:
            pieces.append(_run_text(node, pieces))
    return tidy("".join(pieces))


def _run_text(run: Node, pieces: list[str]) -> str:
    text = run.findtext(A + "t", "")
    font = attribute(run, f"{A}rPr/{A}sym", "typeface")
    text = "".join(symbols(c, font) if "\uf020" <= c <= "\uf0ff" else c for c in text) if font else text
    baseline = integer(attribute(run, A + "rPr", "baseline"))
    return after(pieces, text, "superscript" if baseline > 0 else "subscript" if baseline else "")


def _why_unseen(own: list[Node], inherited: list[Node], setting: Setting) -> str:
    layers, palette = own + inherited, setting.palette
    if next((integer(layer.get("sz")) for layer in layers if layer.get("sz")), _SMALLEST + 1) <= _SMALLEST:
        return "text too small to read"
    for layer in layers:  # an outline, a shadow or a link's own colour brings it out
        outline = palette.fill(layer.find(A + "ln"))
        if (
            outline not in ("", CLEAR)
            or layer.find(f"{A}effectLst/*") is not None
            or layer.find(A + "hlinkClick") is not None
        ):
            return ""
    ink = next(filter(None, [*map(palette.fill, own), setting.ink, *map(palette.fill, inherited)]), "")
    if ink == CLEAR:
        return "transparent text"
    behind = next(
        (palette.colour(mark) for layer in layers for mark in layer.iterfind(A + "highlight")), setting.behind
    )
    return camouflaged(behind) if blends(ink, behind) else ""


def _marker(layers: list[Node], level: int, counts: dict[int, tuple[tuple[str, int], int]]) -> str:
    """Count a paragraph. Any other kind of paragraph at its level, or above it, ends a numbered series."""
    node = next((found for layer in layers for found in layer.iterchildren(*_BULLETS)), None)
    series, latest = counts.get(level, (None, 0))
    for deeper in range(level, 10):
        counts.pop(deeper, None)
    if node is None or node.tag == A + "buNone":
        return ""
    if node.tag != A + "buAutoNum":
        font = next(filter(None, (attribute(layer, A + "buFont", "typeface") for layer in layers)), "")
        return bullet(node.get("char", BULLET), font).strip()
    scheme, start = node.get("type", ""), integer(node.get("startAt"), 1)
    number = latest + 1 if series == (scheme, start) else start
    counts[level] = (scheme, start), number
    name, punctuation = found.groups() if (found := _SCHEME.fullmatch(scheme)) else ("", "Period")
    return _PUNCTUATION[punctuation].format(counter(number, _SERIES.get(name, "decimal")))
