"""The shapes that float in front of a paragraph's text, and where they lie."""

from collections.abc import Iterator

from msgspec import Struct

from portal_extract.readers.office.drawing.covers import (
    THICKEST_RULE,
    CoverKind,
    box_kind,
    cover_kind,
    picture_cover_kind,
)
from portal_extract.readers.office.ooxml.markup import VML, WP, A, Node, R, W, attribute, is_true, points
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.word.layout import Layout
from portal_extract.readers.office.word.shapes import (
    extent_of,
    is_hidden_shape,
    is_vml_box,
    vml_paint,
    vml_points,
    vml_style,
)
from portal_extract.readers.office.word.tick_boxes import tick_mark

FLOAT_TAGS = (WP + "anchor", VML + "rect", VML + "roundrect", VML + "shape", VML + "line")
_VML_PICTURE, _VML_CONNECTOR = "#_x0000_t75", "#_x0000_t32"
_ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}
_TOP_MARGIN = 72  # points: the usual one, in which there is no text


class FloatingShape(Struct):
    kind: CoverKind
    left: float | None  # in points from the left of the column; None if not known
    top: float | None  # from the top of the paragraph to which it is anchored; None if it is placed on the page
    width: float
    height: float


class Position(Struct):
    """Along one axis."""

    origin: str
    offset: float | None
    alignment: str

    @property
    def in_paragraph(self) -> float | None:
        """The offset down from the top of the paragraph, if it is placed so."""
        return self.offset if self.origin in ("paragraph", "text") else None


def floats_in(paragraph: Node, part: Part, layout: Layout, cell_width: float, is_rtl: bool) -> Iterator[FloatingShape]:
    """The upright, opaque shapes and the lines that the text does not flow around."""
    for shape in paragraph.iter(*FLOAT_TAGS):
        if next(shape.iterancestors(W + "p", W + "del", VML + "group")) is not paragraph or is_hidden_shape(shape):
            continue
        kind = _drawing_kind(shape, part, layout) if shape.tag == WP + "anchor" else _vml_kind(shape, part)
        across, down = position_of(shape)
        width, height = _line_extent(shape) if shape.tag == VML + "line" else extent_of(shape)
        is_above_text = down.origin == "page" and down.offset is not None and down.offset + height <= _TOP_MARGIN
        if kind is None or is_above_text or width < THICKEST_RULE or tick_mark(shape, layout.palette):
            continue
        if height < THICKEST_RULE:
            kind = CoverKind.LINE
        left = _left(across, width, layout, cell_width)
        if left is not None and is_rtl and layout.is_converted:  # LibreOffice measures from where the line starts
            left = (cell_width or layout.section.text_width) - left - width
        yield FloatingShape(kind, left, down.in_paragraph, width, height)


def _left(across: Position, width: float, layout: Layout, cell_width: float) -> float | None:
    is_from_column = across.origin in ("column", "margin", "text") or (across.origin == "page" and cell_width)
    if across.offset is None:
        share = _ALIGNMENTS.get(across.alignment) if is_from_column else None
        return None if share is None else share * ((cell_width or layout.section.text_width) - width)
    if is_from_column:
        return across.offset
    return across.offset - layout.section.left_margin if across.origin == "page" else None


def position_of(shape: Node) -> list[Position]:
    """Across, then down."""
    if shape.tag == WP + "anchor":
        return [_drawing_position(shape, axis) for axis in ("positionH", "positionV")]
    style = vml_style(shape)
    offsets = [vml_points(style.get("margin-left")), vml_points(style.get("margin-top"))]
    if shape.tag == VML + "line":
        offsets = [offset + min(ends) for offset, ends in zip(offsets, _line_ends(shape), strict=True)]
    return [_vml_position(style, "horizontal", offsets[0]), _vml_position(style, "vertical", offsets[1])]


def _drawing_position(anchor: Node, axis: str) -> Position:
    offset = anchor.findtext(f"{WP}{axis}/{WP}posOffset")
    origin, alignment = attribute(anchor, WP + axis, "relativeFrom"), anchor.findtext(f"{WP}{axis}/{WP}align", "")
    return Position(origin, points(offset) if offset else None, alignment)


def _vml_position(style: dict[str, str], axis: str, offset: float) -> Position:
    alignment = style.get(f"mso-position-{axis}", "absolute")
    origin = style.get(f"mso-position-{axis}-relative", "text")
    return Position(origin, offset if alignment == "absolute" else None, alignment)


def _drawing_kind(anchor: Node, part: Part, layout: Layout) -> CoverKind | None:
    looks = anchor.find(f"{A}graphic/{A}graphicData/*/{{*}}spPr")
    if looks is None or is_true(anchor.get("behindDoc")) or anchor.find(WP + "wrapNone") is None:
        return None
    return cover_kind(looks, part, layout.palette)


def _vml_kind(shape: Node, part: Part) -> CoverKind | None:
    style, form = vml_style(shape), shape.get("type")
    is_in_front = style.get("position") == "absolute" and not style.get("z-index", "").startswith("-")
    if not is_in_front or attribute(shape, "{*}wrap", "type", "none") != "none" or "rotation" in style:
        return None
    fill, has_outline = vml_paint(shape)
    if shape.tag == VML + "line" or form == _VML_CONNECTOR:
        has_arrow = any(attribute(shape, VML + "stroke", end, "none") != "none" for end in ("startarrow", "endarrow"))
        return CoverKind.LINE if has_outline and not has_arrow else None
    if form == _VML_PICTURE and (image := shape.find(VML + "imagedata")) is not None:
        return None if image.get("chromakey") else picture_cover_kind(part.target(image.get(R + "id")))
    return box_kind(shape, fill, has_outline) if is_vml_box(shape) else None


def _line_ends(line: Node) -> list[tuple[float, float]]:
    """Those across, then those down."""
    start, end = (map(vml_points, line.get(name, "").partition(",")[::2]) for name in ("from", "to"))
    return list(zip(start, end, strict=True))


def _line_extent(line: Node) -> list[float]:
    return [abs(end - start) for start, end in _line_ends(line)]
