"""Where shapes lie on a slide."""

from portal_extract.readers.office.drawing.covers import HALF_TURN
from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.ooxml.markup import A, Node, P, attribute, integer


def transform_of(shape: Node) -> Node | None:
    return next(shape.iterfind(f"*/{A}xfrm"), shape.find(P + "xfrm"))


def frame_of(transform: Node | None, offset: str = "off", extent: str = "ext") -> Frame | None:
    if transform is None or transform.find(A + offset) is None:
        return None
    left, top = (integer(attribute(transform, A + offset, axis)) for axis in "xy")
    width, height = (integer(attribute(transform, A + extent, side)) for side in ("cx", "cy"))
    return Frame(left, top, left + width, top + height)


def is_turned(transform: Node | None) -> bool:
    return transform is not None and integer(transform.get("rot")) % HALF_TURN != 0


def placed(frame: Frame | None, groups: tuple[Node, ...]) -> Frame | None:
    """A frame inside groups, the innermost first, on the slide. None where a turned group makes that uncertain."""
    for group in groups:
        transform = transform_of(group)
        outer, inner = frame_of(transform), frame_of(transform, "chOff", "chExt")
        if frame is None or transform is None or outer is None or inner is None or not inner.area:
            continue
        if any(transform.get(name, "0") not in ("0", "false") for name in ("rot", "flipH", "flipV")):
            return None
        across, down = outer.width / inner.width, outer.height / inner.height
        left, right = (outer.left + (x - inner.left) * across for x in (frame.left, frame.right))
        top, bottom = (outer.top + (y - inner.top) * down for y in (frame.top, frame.bottom))
        frame = Frame(left, top, right, bottom)
    return frame
