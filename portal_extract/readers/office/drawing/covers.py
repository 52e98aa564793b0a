"""What a shape does to the text that lies under it, in any of the three programs."""

import io
from enum import Enum
from weakref import WeakKeyDictionary

from portal_extract.readers.office.drawing.images import RASTERS
from portal_extract.readers.office.drawing.paint import CLEAR, Palette
from portal_extract.readers.office.ooxml.colours import BLACK, WHITE, blends
from portal_extract.readers.office.ooxml.markup import A, Node, R, all_text, attribute, integer
from portal_extract.readers.office.ooxml.package import Package, Part

HALF_TURN = 10_800_000  # in the unit of a shape's `rot`
THICKEST_RULE = 7  # points: a thinner shape is a line, and covers no letter
_BOXES = ("rect", "roundRect")
_LINES = ("line", "straightConnector1")
_OPAQUE = 255
_MOST_PIXELS = 4_000_000  # a larger picture is judged by its header alone, since decoding it is slow


class CoverKind(Enum):
    """Each value is the gap that warns of such a shape, where it is not known which words it lies on."""

    MASK = "a blank rectangle, which may cover some of the words near here"  # black, or white with no outline
    OPAQUE = "a box or picture, which may cover some of the words near here"
    LINE = "a drawn line, which may strike out some of the words near here"


def cover_kind(looks: Node, part: Part, palette: Palette) -> CoverKind | None:
    """Of the shape with this spPr. None if it is turned, or text may show through it."""
    geometry = attribute(looks, A + "prstGeom", "prst")
    if integer(attribute(looks, A + "xfrm", "rot")) % HALF_TURN or (shape := looks.getparent()) is None:
        return None
    if geometry in _LINES:
        has_arrow = any(end.get("type", "none") != "none" for end in looks.iter(A + "headEnd", A + "tailEnd"))
        return None if has_arrow or palette.fill(looks.find(A + "ln")) == CLEAR else CoverKind.LINE
    if geometry not in _BOXES:
        return None
    for owner in (shape, looks):
        if (image := owner.find(f"{{*}}blipFill/{A}blip")) is not None:
            is_plain = all(effect.tag == A + "extLst" for effect in image)
            return picture_cover_kind(part.target(image.get(R + "embed"))) if is_plain else None
    return box_kind(shape, palette.opaque_fill(looks), palette.has_outline(looks))


def box_kind(shape: Node, fill: str | None, has_outline: bool) -> CoverKind | None:
    """Of a rectangle, whose `fill` is None if text may show through it."""
    if fill is None:
        return None
    has_mask_colour = blends(fill, BLACK) or (blends(fill, WHITE) and not has_outline)
    return CoverKind.MASK if has_mask_colour and not all_text(shape) else CoverKind.OPAQUE


_picture_kinds = WeakKeyDictionary[Package, dict[str, CoverKind | None]]()


def picture_cover_kind(part: Part) -> CoverKind | None:
    """A file may show one picture on every page, so each is decoded once."""
    known = _picture_kinds.setdefault(part.package, {})
    if part.name not in known:
        known[part.name] = _decoded_kind(part)
    return known[part.name]


def _decoded_kind(part: Part) -> CoverKind | None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(part.data() if part.exists else b""), formats=RASTERS) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None if image.has_transparency_data else CoverKind.OPAQUE
            colours = image.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):  # a drawing, which may be transparent
        return None
    *channels, (least_opacity, _) = (band.getextrema() for band in colours.split())
    if least_opacity != _OPAQUE:
        return None
    darkest, lightest = (bytes(ends).hex().upper() for ends in zip(*channels, strict=True))
    return CoverKind.MASK if blends(darkest, WHITE) or blends(lightest, BLACK) else CoverKind.OPAQUE
