"""The shapes of a slide from back to front, and what each hides of the others."""

from collections.abc import Iterable, Iterator
from functools import cache

from msgspec import Struct

from portal_extract.readers.office.drawing.covers import THICKEST_RULE, CoverKind, cover_kind
from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.drawing.paint import CLEAR, Palette
from portal_extract.readers.office.ooxml.colours import UNKNOWN_FILL, WHITE
from portal_extract.readers.office.ooxml.markup import EMU_PER_POINT, A, Node, P, attribute, integer, is_false, is_true
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.slides.geometry import frame_of, is_turned, placed, transform_of
from portal_extract.readers.office.slides.templates import Template
from portal_extract.readers.office.slides.text_extents import line_frames

_SHAPES = (P + "sp", P + "pic", P + "graphicFrame", P + "cxnSp")
_MOST_COVERS = 300  # a slide with more is a drawing, and comparing each with every line would be slow
_STRIKE_BAND = 0.2  # of a line's height, on each side of its middle
_PLAIN_BACKGROUND = "1001"  # the theme's first background style


class SlideShape(Struct, eq=False):
    node: Node
    ancestors: list[Node]  # the placeholders that it inherits from
    frame: Frame | None  # None: not known
    fill: str
    is_box: bool  # an upright rectangle
    is_hidden: bool
    is_animated: bool
    depth: int = 0  # its place from the back


class Scene:
    def __init__(self, part: Part, slide: Node, template: Template, screen: Frame) -> None:
        self._part = part
        self._template = template
        self._screen = screen
        layers = [slide, *template.layers]
        maps = [node for layer in layers for node in layer.iter(A + "overrideClrMapping", P + "clrMap")]
        self.palette = Palette(template.theme, dict(maps[0].items()) if maps else {})
        self._animated = {target.get("spid") for target in slide.iter(P + "spTgt")}
        self._background = self._background_of(layers)
        self.shapes = list(self._members(slide.iterfind(f"{P}cSld/{P}spTree/*"), ()))
        shown = next((count for count, layer in enumerate(layers) if is_false(layer.get("showMasterSp"))), len(layers))
        stack = [shape for nodes in template.decor[:shown][::-1] for shape in self._members(nodes, ())] + self.shapes
        for depth, shape in enumerate(stack):
            shape.depth = depth
        self._painted = [shape for shape in stack if shape.fill != CLEAR and not shape.is_hidden]
        still = (shape for shape in self.shapes if shape.frame and not shape.is_hidden and not shape.is_animated)
        self._covers = list(still)[-_MOST_COVERS:]
        self._kind = cache(self._cover_kind)  # only for shapes that lie on another, since it decodes pictures

    def why_hidden(self, shape: SlideShape) -> str:
        if shape.is_hidden:
            return "hidden shape"
        if shape.frame is None or shape.is_animated:
            return ""
        if not shape.frame.meets(self._screen):
            return "off the slide"
        boxes = (other for other, frame in self._above(shape) if shape.frame.area > 0 and frame.holds(shape.frame))
        is_covered = any(self._kind(other) in (CoverKind.MASK, CoverKind.OPAQUE) for other in boxes)
        return "covered by another shape" if is_covered else ""

    def doubts(self, shape: SlideShape) -> list[CoverKind]:
        """The kinds of the shapes that may lie on some of this one's words."""
        if shape.frame is None or shape.is_animated or not (above := list(self._above(shape))):
            return []
        styles = self._template.list_styles(shape.node, shape.ancestors)
        lines = line_frames(shape.node, shape.frame, shape.ancestors, styles)
        found = {
            kind
            for other, frame in above
            # A mask has no other use, so it counts wherever it lies on the shape, also on a picture or a chart.
            if (kind := self._partial_kind(other, frame)) is CoverKind.MASK or any(_crosses(frame, at) for at in lines)
        }
        return [kind for kind in CoverKind if kind in found]

    def _above(self, shape: SlideShape) -> Iterator[tuple[SlideShape, Frame]]:
        for other in self._covers:
            if other.depth > shape.depth and other.frame and shape.frame and other.frame.meets(shape.frame):
                yield other, other.frame

    def _cover_kind(self, shape: SlideShape) -> CoverKind | None:
        looks = shape.node.find(P + "spPr")
        if is_true(shape.node.get("useBgFill")) and shape.is_box:
            return CoverKind.OPAQUE
        return None if looks is None else cover_kind(looks, self._part, self.palette)

    def _partial_kind(self, shape: SlideShape, frame: Frame) -> CoverKind | None:
        kind, thickest = self._kind(shape), THICKEST_RULE * EMU_PER_POINT
        if frame.height < thickest:
            return kind and CoverKind.LINE
        # A slanting line on a slide joins two shapes, and a narrow shape covers no letter.
        return None if kind is CoverKind.LINE or frame.width < thickest else kind

    def behind(self, shape: SlideShape) -> str:
        """The colour on which a shape's text stands."""
        return self.under(shape) if shape.fill == CLEAR else shape.fill

    def under(self, shape: SlideShape) -> str:
        """The colour that shows where a shape paints nothing."""
        if shape.frame is None or shape.is_animated:
            return UNKNOWN_FILL
        for other in reversed(self._painted):
            if other.depth < shape.depth and (other.frame is None or other.frame.meets(shape.frame)):
                return other.fill if _is_opaque_over(other, shape.frame) else UNKNOWN_FILL
        return self._background

    def _background_of(self, layers: list[Node]) -> str:
        node = next((found for layer in layers for found in layer.iterfind(f"{P}cSld/{P}bg/*")), None)
        if node is None:
            return WHITE
        if node.tag == P + "bgRef":
            return self.palette.colour(node) if node.get("idx") == _PLAIN_BACKGROUND else UNKNOWN_FILL
        return self.palette.fill(node).replace(CLEAR, WHITE) or UNKNOWN_FILL

    def _members(self, nodes: Iterable[Node], groups: tuple[Node, ...]) -> Iterator[SlideShape]:
        for node in nodes:
            if node.tag == P + "grpSp":
                yield from self._members(node, (node, *groups))
            elif node.tag in _SHAPES:
                yield self._shape(node, groups)

    def _shape(self, node: Node, groups: tuple[Node, ...]) -> SlideShape:
        ancestors = self._template.ancestors(node)
        transform = next((found for found in map(transform_of, [node, *ancestors]) if found is not None), None)
        names = [name for owner in (node, *groups) for name in owner.iterfind(f"*/{P}cNvPr")]
        return SlideShape(
            node,
            ancestors,
            frame=None if is_turned(transform) else placed(frame_of(transform), groups),
            fill=self._fill([node, *ancestors]) if node.tag in (P + "sp", P + "cxnSp") else UNKNOWN_FILL,
            is_box=attribute(node, f"{P}spPr/{A}prstGeom", "prst") == "rect",
            is_hidden=any(is_true(name.get("hidden")) for name in names),
            is_animated=any(name.get("id") in self._animated for name in names),
        )

    def _fill(self, lineage: list[Node]) -> str:
        for node in lineage:
            if is_true(node.get("useBgFill")):
                return self._background
            if fill := self.palette.fill(node.find(P + "spPr")):
                return fill
            if integer(attribute(node, f"{P}style/{A}fillRef", "idx")):
                return UNKNOWN_FILL
        return CLEAR


def _crosses(cover: Frame, line: Frame) -> bool:
    """Whether it lies over the middle of a line, for half of the line's height in width, which is about a letter."""
    return cover.shared_width(line) > line.height / 2 and cover.is_level_with(line, _STRIKE_BAND * line.height)


def _is_opaque_over(shape: SlideShape, frame: Frame) -> bool:
    is_solid = shape.is_box and shape.fill != UNKNOWN_FILL and not shape.is_animated
    return is_solid and shape.frame is not None and shape.frame.holds(frame)
