"""Where shapes lie on a slide."""

from typing import NamedTuple, Self

from portal_extract.readers.office.drawing.covers import HALF_TURN
from portal_extract.readers.office.ooxml.markup import A, Node, P, attribute, integer


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def meets(self, other: Self) -> bool:
        is_level = self.top <= other.bottom and other.top <= self.bottom
        return is_level and self.left <= other.right and other.left <= self.right

    def holds(self, other: Self) -> bool:
        is_high = self.top <= other.top and self.bottom >= other.bottom
        return is_high and self.left <= other.left and self.right >= other.right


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
        across = (outer.right - outer.left) / (inner.right - inner.left)
        down = (outer.bottom - outer.top) / (inner.bottom - inner.top)
        left, right = (outer.left + (x - inner.left) * across for x in (frame.left, frame.right))
        top, bottom = (outer.top + (y - inner.top) * down for y in (frame.top, frame.bottom))
        frame = Frame(left, top, right, bottom)
    return frame
