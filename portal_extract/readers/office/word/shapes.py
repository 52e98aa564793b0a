"""What drawings, VML shapes and embedded objects show."""

import re
from collections.abc import Iterator

from portal_extract.model import Element
from portal_extract.readers.office.drawing.graphics import GRAPHIC_TAGS, graphic
from portal_extract.readers.office.ooxml.colours import NAMED_COLOURS, WHITE, rgb
from portal_extract.readers.office.ooxml.findings import PICTURE_TAGS, Findings
from portal_extract.readers.office.ooxml.markup import OFFICE, VML, WP, A, Node, W, all_text, attribute, is_true, points
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.pictures import Extent, Standing, is_picture_object, object_gap, read_picture

_POINTS = {"pt": 1.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "px": 0.75}
_VML_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,8})(pt|in|cm|mm|px)")
_LETTERHEAD_PICTURES = 3  # at most: an emblem, and the name in two languages
_VML_TEXT_BOX = "#_x0000_t202"
SHAPE_HOLDERS = (W + "drawing", W + "pict", W + "object")
_OBJECTS = (OFFICE + "OLEObject", W + "objectEmbed", W + "objectLink")


def shape_content(node: Node, part: Part, findings: Findings, where: str) -> Iterator[Node | Element]:
    """The elements of charts, SmartArt, WordArt and pictures, and the w:txbxContent of text boxes, in order."""
    if is_hidden_shape(node):
        findings.hide(where, "hidden shape", all_text(node))
    elif node.tag == W + "txbxContent":
        yield node
    elif node.tag in GRAPHIC_TAGS:
        yield from graphic(node, part, findings, where)
    elif node.tag in (VML + "textpath", A + "txSp"):
        text = " ".join(node.get("string", "").split()) or all_text(node)
        element = Element("NarrativeText", text, findings.page, where=f"{where}, WordArt")
        findings.transcript.add_elements("WordArt", [element] if text else [])
        yield element
    elif node.tag in PICTURE_TAGS:
        is_at_top = not findings.elements and findings.picture_count < _LETTERHEAD_PICTURES
        is_in_cell = next(node.iterancestors(W + "tc"), None) is not None
        standing: Standing = "top" if is_at_top else "cell" if is_in_cell else "flow"
        yield from read_picture(node, part, where, extent_of(node), findings, standing)
    elif (embedded := next(node.iterchildren(*_OBJECTS), None)) is not None and not is_picture_object(
        program := embedded.get("ProgID") or embedded.get(W + "progId", "")
    ):
        preview = next(node.iter(*PICTURE_TAGS), node)
        if not any(map(is_hidden_shape, node)):
            is_icon = (embedded.get("DrawAspect") or embedded.get(W + "drawAspect", "")).lower() == "icon"
            yield object_gap(program, where, extent_of(preview), findings, is_icon=is_icon)
    else:
        for child in node:
            yield from shape_content(child, part, findings, where)


def vml_style(shape: Node) -> dict[str, str]:
    declarations = (declaration.partition(":") for declaration in shape.get("style", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in declarations}


def vml_points(length: str | None) -> float:
    found = _VML_LENGTH.fullmatch(length or "")
    return float(found[1]) * _POINTS[found[2]] if found else 0


def is_vml_box(shape: Node) -> bool:
    return shape.tag in (VML + "rect", VML + "roundrect") or shape.get("type") == _VML_TEXT_BOX


def vml_paint(shape: Node) -> tuple[str | None, bool]:
    """Its fill, or None if anything may show through it, and whether it has an outline."""
    is_clear = shape.get("filled") in ("f", "false") or attribute(shape, VML + "fill", "opacity")
    has_outline = shape.get("stroked") not in ("f", "false") and _vml_colour(shape.get("strokecolor", "")) != WHITE
    return None if is_clear else _vml_colour(shape.get("fillcolor", "white")), has_outline


def _vml_colour(value: str) -> str:
    name = value.partition(" ")[0]  # a theme's index may follow
    return NAMED_COLOURS.get(name) or rgb(name)


def is_inline(holder: Node) -> bool:
    """Whether a w:drawing, w:pict or w:object stands in the line, as a letter does."""
    return not any(shape.tag == WP + "anchor" or vml_style(shape).get("position") == "absolute" for shape in holder)


def is_hidden_shape(node: Node) -> bool:
    if str(node.tag).startswith(VML):
        return vml_style(node).get("visibility") == "hidden"
    return any(is_true(names.get("hidden")) for names in node.iterchildren(WP + "docPr", "{*}cNvPr"))


def extent_of(node: Node) -> Extent:
    """The size of the drawing or VML shape that is this node or holds it."""
    for holder in (node, *node.iterancestors()):
        if (extent := holder.find(WP + "extent")) is not None:
            return Extent(points(extent.get("cx")), points(extent.get("cy")))
        style = vml_style(holder)
        if (found := Extent(vml_points(style.get("width")), vml_points(style.get("height")))).area:
            return found
        if holder.tag == W + "r":
            break
    return Extent()
