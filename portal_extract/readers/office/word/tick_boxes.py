"""Tick boxes that are drawn as small squares, and the words to which they belong."""

import re

from portal_extract.readers.office.drawing.paint import Palette
from portal_extract.readers.office.ooxml.colours import is_pale
from portal_extract.readers.office.ooxml.findings import PICTURE_TAGS
from portal_extract.readers.office.ooxml.markup import A, Node, W, all_text, attribute, contains
from portal_extract.readers.office.word.fields import symbol_of
from portal_extract.readers.office.word.shapes import extent_of, is_vml_box, vml_paint
from portal_extract.text.symbols import symbols

EMPTY, TICKED = "☐", "☒"
_SMALLEST, LARGEST_BOX = 5, 22  # points, of a side
_MOST_OBLONG = 1.7  # width to height; a longer box is a field to write in
_TICKS = frozenset("xX×*√✓✔✗✘")
_INDENT = 4  # spaces: so few before a line leave no room for a box
_ROOM = re.compile(r"\s{3,}|\t")  # the blank that a typist leaves for a box


def tick_mark(shape: Node, palette: Palette) -> str:
    """The sign for a small, pale, outlined square that is empty or holds a tick. For other shapes, none."""
    shorter, longer = sorted(extent_of(shape))
    if shorter < _SMALLEST or longer > min(LARGEST_BOX, _MOST_OBLONG * shorter):
        return ""
    looks = shape.find(f"{A}graphic/{A}graphicData/{{*}}wsp/{{*}}spPr")
    if looks is not None and attribute(looks, A + "prstGeom", "prst") in ("rect", "roundRect"):
        fill, has_outline = palette.opaque_fill(looks), palette.has_outline(looks)
    elif is_vml_box(shape):
        fill, has_outline = vml_paint(shape)
    else:
        return ""
    if contains(shape, *PICTURE_TAGS) or not has_outline or (fill and not is_pale(fill)):
        return ""
    text = symbols(all_text(shape), attribute(shape, f".//{W}r/{W}rPr/{W}rFonts", W + "ascii"))
    text += "".join(map(symbol_of, shape.iter(W + "sym")))
    return TICKED if text in _TICKS else "" if text else EMPTY


def with_boxes(text: str, marks: list[str]) -> str | None:
    """The text with one box at each of its options. None unless wide blanks part it into as many as there are boxes."""
    options = [option for option in _ROOM.split(text) if option.strip()] or [""]
    if len(options) != len(marks):
        return None
    boxes_lead = len(text) - len(text.lstrip()) > max(len(text) - len(text.rstrip()), _INDENT)
    pairs = zip(marks, options, strict=True) if boxes_lead else zip(options, marks, strict=True)
    return " ".join(piece for pair in pairs for piece in pair)
