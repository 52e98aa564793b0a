"""OOXML namespaces, and reading its simple types."""

import math
from collections.abc import Iterable

from lxml import etree

Node = etree._Element
EMU_PER_POINT = 12_700
TWIPS_PER_POINT = 20
_LONGEST_INTEGER = 20  # characters; no attribute holds more than 64 bits

_STANDARD = "{http://schemas.openxmlformats.org/"
W = _STANDARD + "wordprocessingml/2006/main}"
S = _STANDARD + "spreadsheetml/2006/main}"
P = _STANDARD + "presentationml/2006/main}"
A = _STANDARD + "drawingml/2006/main}"
C = _STANDARD + "drawingml/2006/chart}"
CX = "{http://schemas.microsoft.com/office/drawing/2014/chartex}"
DGM = _STANDARD + "drawingml/2006/diagram}"
WP = _STANDARD + "drawingml/2006/wordprocessingDrawing}"
XDR = _STANDARD + "drawingml/2006/spreadsheetDrawing}"
M = _STANDARD + "officeDocument/2006/math}"
R = _STANDARD + "officeDocument/2006/relationships}"
MC = _STANDARD + "markup-compatibility/2006}"
VML = "{urn:schemas-microsoft-com:vml}"
OFFICE = "{urn:schemas-microsoft-com:office:office}"


def local_name(node: Node) -> str:
    return str(node.tag).rpartition("}")[2]


def attribute(node: Node | None, path: str, name: str = "val", default: str = "") -> str:
    """An attribute of the first element at `path`."""
    found = None if node is None else node.find(path)
    return default if found is None else found.get(name, default)


def inherited(layers: Iterable[Node], name: str, default: str = "") -> str:
    """An attribute of the nearest layer of styles that sets it."""
    return next(filter(None, (layer.get(name) for layer in layers)), default)


def contains(node: Node, *tags: str) -> bool:
    return next(node.iter(*tags), None) is not None


def integer(value: str | None, default: int = 0) -> int:
    try:
        return default if value is None or len(value) > _LONGEST_INTEGER else int(value)
    except ValueError:
        return default


def real(value: str | None, default: float = 0) -> float:
    try:
        number = float(value or "")
    except ValueError:
        return default
    return number if math.isfinite(number) else default


def points(emus: str | None) -> float:
    return integer(emus) / EMU_PER_POINT


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def is_false(value: str | None) -> bool:
    return value in ("0", "false", "off")


def is_on(switch: Node | None) -> bool:
    """Whether an element of Word's such as w:vanish is there, and not turned off (ECMA-376 part 1, 17.17.4)."""
    return switch is not None and is_true(switch.get(W + "val", "1"))


def all_text(node: Node) -> str:
    """Every word under a node, shown or not, for the record of what was dropped."""
    pieces = node.iter("{*}t", "{*}delText", "{*}text", "{*}p", "{*}br", W + "tab")
    return " ".join("".join([piece.text or " " for piece in pieces]).split())
