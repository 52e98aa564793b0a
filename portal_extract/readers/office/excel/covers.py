"""Cells and shapes under another shape. Positions are in cells: 2.5 is the middle of column B."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from portal_extract.readers.office.drawing.covers import CoverKind, cover_kind
from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.drawing.paint import Palette
from portal_extract.readers.office.excel.cells import Worksheet
from portal_extract.readers.office.excel.references import LAST_COLUMN, Area
from portal_extract.readers.office.ooxml.markup import EMU_PER_POINT, XDR, Node, attribute, integer, is_true
from portal_extract.readers.office.ooxml.package import Part

_POINTS_PER_CHARACTER = 5.6  # of a column's width, in the default font
_LINE_HEIGHT = 14  # points
_LETTERS_PER_CHARACTER = 1.25  # a column's unit is a digit, which is wider than most letters
_LONGEST_REACH = 200  # rows or columns that are followed under one shape
CELL_EDGE = 0.2  # of a cell: its text cannot be read if only this much shows on a side
_MASKED_SHARE = 0.3  # of a column's width
_COVERED_SHARE = 0.5  # of a cell's width; a logo often lies on the empty end of a title's cell
_STRIKE_BAND = 0.3  # of a row's height, on each side of its middle; a line further out is a border


class SheetCover(NamedTuple):
    box: Frame
    kind: CoverKind
    depth: int  # later anchors lie over earlier ones

    def hides(self, other: Frame, edge: float = 0) -> bool:
        return self.kind is not CoverKind.LINE and self.box.holds(other, edge)

    def touches(self, cell: Frame) -> bool:
        band = _STRIKE_BAND if self.kind is CoverKind.LINE else 0
        least = _COVERED_SHARE * cell.width if self.kind is CoverKind.OPAQUE else _MASKED_SHARE
        return self.box.is_level_with(cell, band) and self.box.shared_width(cell) >= least


def anchor_box(anchor: Node, sheet: Worksheet) -> Frame | None:
    """None for a shape that is not anchored to a cell."""
    start, end = anchor.find(XDR + "from"), anchor.find(XDR + "to")
    if start is None:
        return None
    if end is not None:
        return Frame(*_corner(start, sheet), *_corner(end, sheet))
    width, height = (integer(attribute(anchor, XDR + "ext", side)) for side in ("cx", "cy"))
    return Frame(*_corner(start, sheet), *_corner(start, sheet, height, width))


def _corner(corner: Node, sheet: Worksheet, height: int = 0, width: int = 0) -> tuple[float, float]:
    """The point that lies this far below and after a corner."""
    row, column, down, across = (integer(corner.findtext(XDR + key)) for key in ("row", "col", "rowOff", "colOff"))
    return (
        _advance(column + 1, across, width, lambda number: sheet.width(number) * _POINTS_PER_CHARACTER),
        _advance(row + 1, down, height, sheet.height),
    )


def _advance(first: int, offset: int, extent: int, points_of: Callable[[int], float]) -> float:
    """An offset ends in its own row or column. An extent goes on over the next ones."""
    rest = min(offset / EMU_PER_POINT, points_of(first)) + extent / EMU_PER_POINT
    for line in range(first, first + _LONGEST_REACH):
        if rest <= (size := points_of(line)):
            return line + (rest / size if size > 0 else 0)
        rest -= size
    return first + _LONGEST_REACH


def covers_in(drawing: Node, part: Part, sheet: Worksheet, palette: Palette) -> Iterator[SheetCover]:
    for depth, anchor in enumerate(drawing):
        looks = anchor.find(f"*/{XDR}spPr")
        if looks is None or is_true(attribute(anchor, f"*/*/{XDR}cNvPr", "hidden")):
            continue
        if (box := anchor_box(anchor, sheet)) and (kind := cover_kind(looks, part, palette)):
            yield SheetCover(box, kind, depth)


def cell_box(cell: Area) -> Frame:
    return Frame(cell.left, cell.top, cell.right + 1, cell.bottom + 1)


def with_overflow(cell: Area, text: str, sheet: Worksheet, next_filled: int) -> Frame:
    """Long text runs on over the empty cells before the column `next_filled`."""
    lines = max(sheet.height(cell.top) // _LINE_HEIGHT, 1)
    right, room = cell.right + 1, sheet.width(cell.left)
    if cell[:2] == cell[2:]:
        while room * lines * _LETTERS_PER_CHARACTER < len(text) and right < min(next_filled, LAST_COLUMN):
            room += sheet.width(right)
            right += 1
    return cell_box(cell)._replace(right=right)
