"""The paragraphs of a shape or of a table cell."""

import re
from itertools import groupby

from msgspec import Struct

from portal_extract.model import Element
from portal_extract.readers.office.drawing.paint import CLEAR, Palette
from portal_extract.readers.office.ooxml.characters import after, after_struck, bullet, tidy
from portal_extract.readers.office.ooxml.colours import UNKNOWN_FILL, blends, camouflaged
from portal_extract.readers.office.ooxml.counters import counter
from portal_extract.readers.office.ooxml.equations import equation
from portal_extract.readers.office.ooxml.findings import STRUCK, Findings
from portal_extract.readers.office.ooxml.markup import A, M, Node, attribute, inherited, integer
from portal_extract.text.symbols import BULLET, pasted_symbols

_BULLETS = tuple(A + name for name in ("buNone", "buAutoNum", "buChar", "buBlip"))
_RUNS = (A + "r", A + "fld")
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
_LEVELS = 9
_SMALLEST = 100  # hundredths of a point


class TextBodyContext(Struct):
    """What surrounds a text body."""

    where: str
    palette: Palette
    behind: str = UNKNOWN_FILL
    list_styles: list[Node] = []  # those that it inherits, the nearest first
    ink: str = ""  # from the shape's style, which overrides them


class _OutlineLevel:
    """What the paragraphs at one level of a text body inherit."""

    def __init__(self, number: int, body: Node, setting: TextBodyContext) -> None:
        tag = f"{A}lvl{number}pPr"
        own = [node for style in body.iterchildren(A + "lstStyle") for node in style.iterchildren(tag)]
        others = [node for style in setting.list_styles for node in style.iterchildren(tag)]
        self.layers = own + others
        self._own, self._inherited = _defaults(own), _defaults(others)
        self._setting = setting
        self._why_hidden = _why_hidden(self._own, self._inherited, setting)

    def why_hidden(self, run: Node) -> str:
        looks = [look for look in run.iterchildren(A + "rPr") if len(look) or look.get("sz") or look.get("strike")]
        return _why_hidden(looks + self._own, self._inherited, self._setting) if looks else self._why_hidden


def read_text(body: Node | None, setting: TextBodyContext, findings: Findings) -> list[Element]:
    if body is None:
        return []
    elements = []
    counts: dict[int, tuple[tuple[str, int], int]] = {}  # by level: the scheme with its start, and the latest number
    levels: dict[int, _OutlineLevel] = {}
    for paragraph in body.iterchildren(A + "p"):
        own, number = list(paragraph.iterchildren(A + "pPr")), level_of(paragraph)
        level = levels.get(number) or levels.setdefault(number, _OutlineLevel(number, body, setting))
        findings.transcript.start_paragraph()
        logged = len(findings.removed)
        text = _paragraph_text(paragraph, level, setting.where, findings)
        # A paragraph whose text is dropped still takes its number.
        marker = _marker(own + level.layers, number, counts) if text or len(findings.removed) > logged else ""
        findings.transcript.end_paragraph(setting.where, marker if text else "")
        if text:
            element = Element("NarrativeText", f"{marker} {text}".lstrip(), findings.page, where=setting.where)
            if marker:
                element.type, element.level, element.marker = "ListItem", number, marker
            elements.append(element)
    return elements


def level_of(paragraph: Node) -> int:
    return min(max(integer(attribute(paragraph, A + "pPr", "lvl")) + 1, 1), _LEVELS)


def _defaults(levels: list[Node]) -> list[Node]:
    return [node for level in levels for node in level.iterchildren(A + "defRPr")]


def _paragraph_text(paragraph: Node, level: _OutlineLevel, where: str, findings: Findings) -> str:
    pieces: list[str] = []
    struck = last_script = ""  # of the run before the present one
    for why, nodes in groupby(paragraph, lambda node: level.why_hidden(node) if node.tag in _RUNS else ""):
        if why:
            dropped = "".join(node.findtext(A + "t", "") for node in nodes)
            findings.hide(where, why, dropped)
            struck = dropped if why == STRUCK else ""
            pieces += [] if struck else [" "]
            continue
        for node in nodes:
            if text := _node_text(node, where, findings):
                baseline = integer(attribute(node, A + "rPr", "baseline"))
                script = "superscript" if baseline > 0 else "subscript" if baseline else ""
                text = after(pieces, text, script, last_script)
                pieces.append(after_struck("".join(pieces[-1:]), struck, text) if struck else text)
                findings.transcript.keep(pieces[-1], where)
                struck, last_script = "", script
    return tidy("".join(pieces))


def _node_text(node: Node, where: str, findings: Findings) -> str:
    if node.tag == A + "br":
        return "\n"
    if node.tag not in _RUNS:
        return "".join(map(equation, node.iter(M + "oMath")))
    if findings.converted and node.get("type", "").startswith("datetime"):
        findings.furniture(where, "field that changes each time the file is opened", "DATE")
        return ""
    text = node.findtext(A + "t", "")
    return text if text.isascii() else pasted_symbols(text, attribute(node, f"{A}rPr/{A}sym", "typeface"))


def _why_hidden(own: list[Node], others: list[Node], setting: TextBodyContext) -> str:
    strike = inherited(own + others, "strike", "noStrike")
    return _why_invisible(own, others, setting) or ("" if strike == "noStrike" else STRUCK)


def _why_invisible(own: list[Node], others: list[Node], setting: TextBodyContext) -> str:
    layers, palette = own + others, setting.palette
    if (size := inherited(layers, "sz")) and integer(size) <= _SMALLEST:
        return "text too small to read"
    for layer in layers:
        has_outline = palette.fill(layer.find(A + "ln")) not in ("", CLEAR)
        if has_outline or layer.find(f"{A}effectLst/*") is not None or layer.find(A + "hlinkClick") is not None:
            return ""  # an outline, a shadow or a link's own colour brings it out
    ink = next(filter(None, [*map(palette.fill, own), setting.ink, *map(palette.fill, others)]), "")
    if ink == CLEAR:
        return "transparent text"
    highlights = (palette.colour(mark) for layer in layers for mark in layer.iterfind(A + "highlight"))
    behind = next(highlights, setting.behind)
    return camouflaged(behind) if blends(ink, behind) else ""


def _marker(layers: list[Node], level: int, counts: dict[int, tuple[tuple[str, int], int]]) -> str:
    """Count a paragraph. Any other kind of paragraph at its level, or above it, ends a numbered series."""
    node = next((found for layer in layers for found in layer.iterchildren(*_BULLETS)), None)
    series, latest = counts.get(level, (None, 0))
    for deeper in range(level, _LEVELS + 1):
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
