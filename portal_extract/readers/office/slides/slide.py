"""The text of one slide: its title, then its shapes, tables and charts."""

from collections.abc import Iterator

from portal_extract.model import Element
from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.drawing.graphics import GRAPHIC_TAGS, graphic
from portal_extract.readers.office.drawing.paint import CLEAR
from portal_extract.readers.office.drawing.text import TextBodyContext, read_text
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import EMU_PER_POINT, A, Node, P, all_text, attribute, integer, is_true
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.pictures import Extent, is_picture_object, object_gap, read_picture
from portal_extract.readers.office.slides.order import reading_order
from portal_extract.readers.office.slides.scene import Scene, SlideShape
from portal_extract.readers.office.slides.table_styles import style_fill
from portal_extract.readers.office.slides.templates import MARGINALS, TITLES, Template, placeholder_type
from portal_extract.readers.office.transcript import SourceCell, SourceRow, SourceTable
from portal_extract.text.bidi import direction_counts
from portal_extract.text.cells import Cell
from portal_extract.text.tables import build_table

_MOST_PANELS = 300  # a slide with more shapes is a drawing


class Slide:
    def __init__(
        self, part: Part, root: Node, template: Template, screen: Frame, table_styles: Node, findings: Findings
    ) -> None:
        self._table_styles = table_styles
        self._part = part
        self._template = template
        self._findings = findings
        self._scene = Scene(part, root, template, screen)
        self._backgrounds = root.findall(f"{P}cSld/{P}bg//{A}blip")
        self._extent = _extent(screen)

    def read(self) -> None:
        shapes = [shape for shape in self._scene.shapes if _has_content(shape.node) and self._is_shown(shape)]
        titles = [shape for shape in shapes if placeholder_type(shape.node) in TITLES]
        others = [shape for shape in shapes if placeholder_type(shape.node) not in TITLES]
        findings = self._findings
        for shape in titles:
            with findings.transcript.group("title"):
                text = " ".join(element.text.replace("\n", " ") for element in self._text(shape))
            if text:
                findings.elements.append(Element("Title", text, findings.page, level=1, where=self._where(shape)))
                findings.elements += self._warnings(shape)
        for image in self._backgrounds:
            where = f"slide {findings.page}, background"
            findings.elements += read_picture(image, self._part, where, self._extent, findings)
        for shape in self._in_order(others):
            with findings.transcript.group(_name(shape) or "shape"):
                elements = list(self._read_shape(shape))
                findings.elements += [*elements, *self._warnings(shape)] if elements else []

    def _in_order(self, shapes: list[SlideShape]) -> list[SlideShape]:
        """A painted panel keeps together the shapes that stand on it. Those with no known place come last."""
        wanted, scene = set(shapes), self._scene.shapes
        frames = {depth: shape.frame for depth, shape in enumerate(scene) if shape.frame and shape in wanted}
        panels = {
            depth: frame
            for depth, shape in enumerate(scene[:_MOST_PANELS])
            if (frame := shape.frame) and shape.fill != CLEAR and any(map(frame.holds, frames.values()))
        }
        right_to_left, left_to_right = direction_counts("".join(all_text(shape.node) for shape in shapes))
        order = reading_order(frames | panels, right_to_left > left_to_right)
        return [scene[depth] for depth in order if depth in frames] + [shape for shape in shapes if not shape.frame]

    def _warnings(self, shape: SlideShape) -> list[Element]:
        return [self._findings.gap(kind.value, self._where(shape)) for kind in self._scene.doubts(shape)]

    def _is_shown(self, shape: SlideShape) -> bool:
        if why := MARGINALS.get(placeholder_type(shape.node)):
            self._findings.furniture(self._where(shape), why, all_text(shape.node))
        elif why := self._scene.why_hidden(shape):
            self._findings.hide(self._where(shape), why, all_text(shape.node))
        return not why

    def _where(self, shape: SlideShape) -> str:
        return f'slide {self._findings.page}, "{_name(shape)}"'

    def _read_shape(self, shape: SlideShape) -> Iterator[Element]:
        findings, node, where = self._findings, shape.node, self._where(shape)
        extent = _extent(shape.frame)
        if node.tag == P + "sp":
            yield from self._text(shape)
        for image in _pictures_of(node):
            yield from read_picture(image, self._part, where, extent, findings)
        for content in node.iterfind(f"{A}graphic/{A}graphicData/*"):
            if content.tag == A + "tbl":
                yield self._table(content, where, self._scene.under(shape))
            elif content.tag in GRAPHIC_TAGS:
                yield from graphic(content, self._part, findings, where)
            elif content.tag == P + "oleObj" and is_picture_object(content.get("progId", "")):
                for image in content.iter(A + "blip"):
                    yield from read_picture(image, self._part, where, extent, findings)
            elif content.tag == P + "oleObj":
                is_icon = is_true(content.get("showAsIcon"))
                yield object_gap(content.get("progId", ""), where, extent, findings, is_icon=is_icon)

    def _text(self, shape: SlideShape) -> list[Element]:
        palette = self._scene.palette
        ink = "".join(palette.colour(font) for font in shape.node.iterfind(f"{P}style/{A}fontRef") if len(font))
        styles = self._template.list_styles(shape.node, shape.ancestors)
        setting = TextBodyContext(self._where(shape), palette, self._scene.behind(shape), styles, ink)
        return read_text(shape.node.find(P + "txBody"), setting, self._findings)

    def _table(self, table: Node, where: str, under: str) -> Element:
        """A right-to-left table is stored with its first-read cell first, like any other."""
        transcript, rows = self._findings.transcript, list[list[Cell]]()
        drawn = SourceTable(where, [], is_true(attribute(table, A + "tblPr", "rtl")))
        transcript.add(drawn)
        for row in table.iterfind(A + "tr"):
            rows.append([])
            drawn.rows.append(SourceRow([]))
            for column, node in enumerate(row.iterfind(A + "tc")):
                drawn.rows[-1].cells.append(drawn_cell := SourceCell(column, [], continues=is_true(node.get("vMerge"))))
                with transcript.into(drawn_cell.blocks):
                    palette = self._scene.palette
                    fill = palette.fill(node.find(A + "tcPr"))
                    fill = fill or style_fill(node, len(rows) - 1, column, self._table_styles, palette)
                    rows[-1] += filter(None, [self._cell(node, where, under if fill == CLEAR else fill)])
        header_rows = int(is_true(attribute(table, A + "tblPr", "firstRow")))
        element = build_table(rows, self._findings.limits, header_rows=header_rows)
        element.page, element.where = self._findings.page, where
        return element

    def _cell(self, node: Node, where: str, behind: str) -> Cell | None:
        if is_true(node.get("hMerge")) or is_true(node.get("vMerge")):
            self._findings.hide(where, "covered by a merged cell", all_text(node))
            return None
        setting = TextBodyContext(where, self._scene.palette, behind)
        text = " ".join(element.text for element in read_text(node.find(A + "txBody"), setting, self._findings))
        return Cell(text, integer(node.get("gridSpan"), 1), integer(node.get("rowSpan"), 1))


def _has_content(shape: Node) -> bool:
    return shape.tag in (P + "pic", P + "graphicFrame") or bool(all_text(shape) or _pictures_of(shape))


def _name(shape: SlideShape) -> str:
    return attribute(shape.node, f"*/{P}cNvPr", "name")


def _pictures_of(shape: Node) -> list[Node]:
    """The image of a picture, or the one that fills a shape."""
    return shape.findall(f"{P}blipFill/{A}blip") + shape.findall(f"{P}spPr/{A}blipFill/{A}blip")


def _extent(frame: Frame | None) -> Extent:
    return Extent(frame.width / EMU_PER_POINT, frame.height / EMU_PER_POINT) if frame else Extent()
