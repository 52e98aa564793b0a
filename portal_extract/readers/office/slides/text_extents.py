"""Where on a slide a shape's words lie, at the least. A file stores the shape's frame, which is often mostly empty."""

import math
from collections.abc import Iterator

from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.drawing.text import level_of
from portal_extract.readers.office.ooxml.markup import A, Node, P, all_text, attribute, inherited, integer, is_true

_SIZE_UNIT = 127  # EMUs in a hundredth of a point
_USUAL_SIZE = 1800
_LETTER_WIDTH, _LINE_HEIGHT = 0.42, 1.2  # ems, at the low end of common fonts
_SIDE_INSET, _TOP_INSET = 91_440, 45_720  # the usual ones
_FULL_SCALE = 100_000
_SHARES = {"ctr": 0.5, "r": 1, "b": 1}  # of the spare room that comes before the text, by its alignment


def line_frames(shape: Node, frame: Frame, ancestors: list[Node], list_styles: list[Node]) -> list[Frame]:
    """One for each line of a text box or placeholder, or for each filled cell of a table."""
    if (table := shape.find(f"{A}graphic/{A}graphicData/{A}tbl")) is not None:
        return list(_cell_lines(table, frame))
    if (body := shape.find(P + "txBody")) is None:
        return []
    settings = (node for each in (shape, *ancestors) for node in each.iterfind(f"{P}txBody/{A}bodyPr"))
    return _lines(body, frame, inherited(settings, "anchor"), [*body.iterfind(A + "lstStyle"), *list_styles])


def _cell_lines(table: Node, frame: Frame) -> Iterator[Frame]:
    widths = [integer(column.get("w")) for column in table.iterfind(f"{A}tblGrid/{A}gridCol")]
    is_rtl, top = is_true(attribute(table, A + "tblPr", "rtl")), frame.top
    for row in table.iterfind(A + "tr"):
        start, bottom = 0, top + integer(row.get("h"))
        for cell, width in zip(row.iterfind(A + "tc"), widths, strict=False):
            left = frame.right - start - width if is_rtl else frame.left + start
            box, anchor = Frame(left, top, left + width, bottom), attribute(cell, A + "tcPr", "anchor")
            for body in cell.iterfind(A + "txBody"):
                yield from _lines(body, box, anchor, [])
            start += width
        top = bottom


def _lines(body: Node, frame: Frame, anchor: str, list_styles: list[Node]) -> list[Frame]:
    scale = integer(attribute(body, f"{A}bodyPr/{A}normAutofit", "fontScale"), _FULL_SCALE) / _FULL_SCALE
    left, room, height = frame.left + _SIDE_INSET, frame.width - 2 * _SIDE_INSET, 0.0
    lines = []
    for paragraph in body.iterfind(A + "p") if room > 0 else ():
        level = f"{A}lvl{level_of(paragraph)}pPr"
        layers = [*paragraph.iterfind(A + "pPr"), *(node for style in list_styles for node in style.iterfind(level))]
        looks = [*paragraph.iterfind(f"*/{A}rPr"), *(node for layer in layers for node in layer.iterfind(A + "defRPr"))]
        em = integer(inherited(looks, "sz"), _USUAL_SIZE) * _SIZE_UNIT * scale
        share = _SHARES.get(inherited(layers, "algn"), 0)
        text = all_text(paragraph)
        length = len(text) * _LETTER_WIDTH * em
        for number in range(min(max(math.ceil(length / room), 1), len(text) or 1)):
            width = min(length - number * room, room)
            start = left + (room - width) * share
            lines += [Frame(start, height, start + width, height + _LINE_HEIGHT * em)] if text else []
            height += _LINE_HEIGHT * em
    top = frame.top + _TOP_INSET + (frame.height - 2 * _TOP_INSET - height) * _SHARES.get(anchor, 0)
    return [line.lowered(top) for line in lines]
