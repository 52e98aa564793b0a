"""The text boxes, charts and pictures that float over a sheet."""

from collections.abc import Iterator
from functools import cached_property

from portal_extract.model import Element
from portal_extract.readers.office.drawing.graphics import GRAPHIC_TAGS, graphic
from portal_extract.readers.office.drawing.paint import Palette
from portal_extract.readers.office.drawing.text import TextBodyContext, read_text
from portal_extract.readers.office.excel.cells import Worksheet
from portal_extract.readers.office.excel.covers import SheetCover, anchor_box, covers_in
from portal_extract.readers.office.excel.references import areas
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import XDR, A, Node, all_text, attribute, integer, is_true, points
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.pictures import Extent, read_picture

_LETTERHEAD_ROWS = 2
_MOST_COVERS = 500  # a sheet with more is a drawing, and comparing each pair would be slow


class Drawings:
    def __init__(self, sheet: Worksheet, palette: Palette, findings: Findings) -> None:
        self._sheet = sheet
        self._palette = palette
        self._findings = findings
        self._parts = [(part, part.xml()) for part in sheet.part.related("drawing")]

    @cached_property
    def covers(self) -> list[SheetCover]:
        """Ask after the rows are read, since it needs their heights."""
        found = [cover for part, root in self._parts for cover in covers_in(root, part, self._sheet, self._palette)]
        return found[-_MOST_COVERS:]

    def read_among(self, cells: list[Element]) -> Iterator[Element]:
        """The elements of the cells, after the shapes that start above them and before the others."""
        first = areas((cells[0].where or "").rpartition("!")[2]) if cells else []
        sheet, findings, covers = self._sheet, self._findings, self.covers
        for part, root in self._parts:
            for depth, anchor in sorted(enumerate(root), key=lambda placed: _corner(placed[1], "from")):
                where, box = f"shape at {sheet.cell_name(*_corner(anchor, 'from'))}", anchor_box(anchor, sheet)
                if sheet.is_hidden or _is_folded_away(anchor, sheet):
                    findings.hide(where, "shape on a hidden sheet, row or column", all_text(anchor))
                elif box and box.top < box.bottom and any(c.depth > depth and c.hides(box) for c in covers):
                    findings.hide(where, "covered by another shape", all_text(anchor))
                else:
                    with findings.transcript.group(where):
                        elements = list(self._read_shape(anchor, part, where))
                    if not first or _corner(anchor, "from")[0] >= first[0].top:
                        yield from cells
                        cells = []
                    yield from elements
        yield from cells

    def _read_shape(self, node: Node, part: Part, where: str) -> Iterator[Element]:
        findings = self._findings
        if is_true(attribute(node, f"*/{XDR}cNvPr", "hidden")) and not str(node.tag).endswith("Anchor"):
            findings.hide(where, "hidden shape", all_text(node))
        elif node.tag in GRAPHIC_TAGS:
            yield from graphic(node, part, findings, where)
        elif node.tag == XDR + "pic":
            extent = Extent(*(points(attribute(node, f"{XDR}spPr/{A}xfrm/{A}ext", side)) for side in ("cx", "cy")))
            for image in node.iter(A + "blip"):
                anchor = [node, *node.iterancestors()][-2]
                is_at_top = _corner(anchor, "from")[0] <= _LETTERHEAD_ROWS
                yield from read_picture(image, part, where, extent, findings, "top" if is_at_top else "flow")
        elif (body := node.find(XDR + "txBody")) is not None:
            behind = self._palette.solid(node.find(XDR + "spPr"))
            yield from read_text(body, TextBodyContext(where, self._palette, behind), findings)
        else:
            for child in node:
                yield from self._read_shape(child, part, where)


def _corner(anchor: Node, name: str) -> tuple[int, int]:
    row, column = (integer(anchor.findtext(f"{XDR}{name}/{XDR}{axis}")) + 1 for axis in ("row", "col"))
    return row, column


def _is_folded_away(anchor: Node, sheet: Worksheet) -> bool:
    """A shape that is sized with its cells shrinks to nothing when they are hidden."""
    if anchor.tag != XDR + "twoCellAnchor" or anchor.get("editAs", "twoCell") != "twoCell":
        return False
    spans = zip(_corner(anchor, "from"), _corner(anchor, "to"), strict=True)
    axes = ("rowOff", sheet.hidden_rows), ("colOff", sheet.hidden_columns)
    for (first, last), (offset, hidden) in zip(spans, axes, strict=True):
        reaches_in = integer(anchor.findtext(f"{XDR}to/{XDR}{offset}")) > 0
        if first in hidden and all(line in hidden for line in range(first, last + reaches_in)):
            return True
    return False
