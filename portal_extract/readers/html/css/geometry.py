"""Boxes that are too small, clipped away or see-through, where that is certain without layout."""

import math

from portal_extract.readers.html.css.cascade import Declared
from portal_extract.readers.html.css.colours import FAINT
from portal_extract.readers.html.css.lengths import UNKNOWN, WIDTH, Scale, is_length, pixels
from portal_extract.readers.html.css.properties import Value
from portal_extract.readers.html.css.syntax import Token, by_comma, function, keyword, solid

SMALL_BOX = 100  # pixels: what a percentage refers to in a box of unknown size
_SLIVER = 1  # pixel: a box no larger than this shows no text
_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
# Most elements have none of these properties, and skip the tests.
_VANISHING = frozenset(("opacity", "filter", "clip", "clip-path", "transform", "scale", "rotate", "content-visibility"))
_CLIPPING = frozenset(("overflow-x", "overflow-y", "contain"))
_UNSIZED = ("inline", "contents", "table", "inline-table")


class Box:
    """The geometry that an element's own declarations give it."""

    def __init__(self, declared: Declared, scale: Scale) -> None:
        self.declared = declared
        self.display: str = self.value("display") or "inline"
        self.scale = scale
        self.position: str = self.value("position") or "static"
        self.out_of_flow = self.position in ("absolute", "fixed")
        self.floats = self.value("float") not in (None, "none")

    def value(self, name: str) -> Value:
        return self.declared[name].value if name in self.declared else None

    def length(self, name: str, whole: float = UNKNOWN, default: float = UNKNOWN) -> float:
        declaration = self.declared.get(name)
        if declaration is None or (token := declaration.value) is None:
            return default
        if token.type == "dimension" and token.lower_unit == "px":
            return float(token.value)
        value = self.pixels(token, whole)
        return default if math.isnan(value) else value

    def pixels(self, token: Token, whole: float) -> float:
        return pixels(token, Scale(self.scale.em, self.scale.rem, whole))

    def size(self, axis: str, whole: float = UNKNOWN) -> float:
        """The most that the width or height can be; infinite if nothing bounds it."""
        most = min(self.length(axis, whole, math.inf), self.length(f"max-{axis}", whole, math.inf))
        return max(most, self.length(f"min-{axis}", SMALL_BOX, 0))

    def clips(self, axis: str) -> bool:
        own, other = ("overflow-x", "overflow-y") if axis == "width" else ("overflow-y", "overflow-x")
        # Scrolling or hiding on one axis turns `visible` on the other into `auto`.
        spreads = self.value(other) not in (None, "visible", "clip")
        return bool(self.value(own) not in (None, "visible") or spreads or self.value("contain"))

    def fills_container(self) -> bool:
        """Whether this positioned box reaches all four edges of its containing block."""
        for axis, edges in (("width", ("left", "right")), ("height", ("top", "bottom"))):
            at_edge = [self.length(edge, WIDTH) <= 0 for edge in edges]
            size = self.value(axis)
            is_full = size is not None and size.type == "percentage" and size.value >= 100
            is_moved = any(self.length(name, WIDTH, 0) for name in (*edges, *(f"margin-{edge}" for edge in edges)))
            if not (all(at_edge) if size is None else is_full and any(at_edge) and not is_moved):
                return False
        return True

    def vanishes(self) -> str:
        """The name of the declaration that leaves nothing of the box to be seen, if there is one."""
        if self.display == "contents" or _VANISHING.isdisjoint(self.declared):
            return ""
        if self.length("opacity", 1) < FAINT:
            return "opacity"
        if any(map(self._fades, self.value("filter") or ())):
            return "filter"
        if self.out_of_flow and self._is_clipped_away():
            return "clip"
        if any(map(self._is_empty_shape, self.value("clip-path") or ())):
            return "clip-path"
        if self.display == "inline":
            return ""
        if any(map(self._flattens, self.value("transform") or ())):
            return "transform"
        if any(abs(self.pixels(token, 1)) < FAINT for token in (self.value("scale") or ())[:2]):
            return "scale"
        if self._facing_by_rotate() == 0:
            return "rotate"
        return "content-visibility" if self.value("content-visibility") == "hidden" else ""

    def collapses(self, flex_axis: str) -> str:
        """The name of the declaration that shrinks a box that cuts off its content, if there is one."""
        if _CLIPPING.isdisjoint(self.declared) or self.display in _UNSIZED or self.display.startswith("table-"):
            return ""
        for axis, sides in (("height", ("top", "bottom")), ("width", ("left", "right"))):
            grows = axis == flex_axis and (self.value("flex-grow") or self.value("flex-basis"))
            if grows and not self.length(f"max-{axis}") <= _SLIVER:
                continue
            if self.size(axis) <= _SLIVER and self.clips(axis):
                # Content shows in the padding that follows it, as in the boxes that keep an aspect ratio.
                padding = sum(self.length(f"padding-{side}", WIDTH, 0) for side in sides)
                if padding < 2 * self.scale.em:
                    return axis if self.length(axis) <= _SLIVER else f"max-{axis}"
        return ""

    def is_turned_over(self) -> bool:
        """Whether its transforms show its back. One that is mirrored in its own plane still shows its front."""
        if self.display in ("inline", "contents") or _VANISHING.isdisjoint(self.declared):
            return False
        return math.prod(map(self._facing, self.value("transform") or ())) * self._facing_by_rotate() < 0

    def _facing(self, call: Token) -> float:
        """From 1 for the front, through 0 for the edge, to -1 for the back."""
        name = function(call)
        if name in ("rotatex", "rotatey", "rotate3d") and (found := solid(call.arguments)):
            return _facing(found[-1], self._numbers(call)[:3] if name == "rotate3d" else [1, 0, 0])
        return 1

    def _facing_by_rotate(self) -> float:
        found = self.value("rotate") or ()
        angles = [token for token in found if token.type == "dimension"]
        if len(found) not in (2, 4) or not angles or "z" in map(keyword, found):
            return 1
        return _facing(angles[0], [token.value for token in found if token.type == "number"] or [1, 0, 0])

    def _numbers(self, call: Token, whole: float = 1) -> list[float]:
        return [self.pixels(token, whole) for token in solid(call.arguments) if token != ","] or [UNKNOWN]

    def _fades(self, call: Token) -> bool:
        return function(call) == "opacity" and self._numbers(call)[0] < FAINT

    def _is_clipped_away(self) -> bool:
        if not (edges := self.value("clip")):
            return False
        top, right, bottom, left = (self.pixels(edge, UNKNOWN) for edge in edges)
        top, left = (0 if math.isnan(edge) else edge for edge in (top, left))
        return bottom - top <= _SLIVER or right - left <= _SLIVER

    def _is_empty_shape(self, shape: Token) -> bool:
        name = function(shape)
        found = solid(shape.arguments) if name else []
        if name == "inset":
            end = next((index for index, token in enumerate(found) if keyword(token)), len(found))
            shares = [token.value if token.type == "percentage" else 0 for token in found[:end]] or [0]
            top, right, bottom, left = (shares * 4)[:4] if len(shares) != 3 else (*shares, shares[1])
            return bool(top + bottom >= 100 or left + right >= 100)
        if name in ("circle", "ellipse"):
            return bool(found) and is_length(found[0]) and self.pixels(found[0], WIDTH) <= _SLIVER
        if name == "polygon":
            points = [[self.pixels(token, WIDTH) for token in point] for point in by_comma(found) if len(point) == 2]
            return any(all(each == axis[0] for each in axis) for axis in zip(*points, strict=True))
        return False

    def _flattens(self, call: Token) -> bool:
        name = function(call)
        if name in ("scale", "scalex", "scaley", "scale3d"):
            return any(abs(factor) < FAINT for factor in self._numbers(call)[:2])
        if name == "matrix" and len(numbers := self._numbers(call)) == 6:
            return numbers[0] * numbers[3] == numbers[1] * numbers[2]
        return self._facing(call) == 0


def _facing(angle: Token, axis: list[float]) -> float:
    degrees = angle.value * _DEGREES.get(angle.lower_unit, 0) if angle.type == "dimension" else 0
    length = math.hypot(*axis)
    if len(axis) != 3 or not length > 0 or not math.isfinite(degrees):
        return 1
    upright = (axis[2] / length) ** 2
    return round(upright + (1 - upright) * math.cos(math.radians(degrees)), 3)
