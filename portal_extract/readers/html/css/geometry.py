"""Boxes that are too small, clipped away, see-through or far off the screen, where that is certain without layout."""

import math
from typing import NamedTuple

from portal_extract.readers.html.css.cascade import Declared
from portal_extract.readers.html.css.colours import FAINT
from portal_extract.readers.html.css.lengths import HEIGHT, UNKNOWN, WIDTH, Scale, is_length, pixels
from portal_extract.readers.html.css.properties import Value
from portal_extract.readers.html.css.syntax import Token, by_comma, function, keyword, solid

FAR = 999  # pixels left or up: no layout moves text that far and means it to be read
_VERY_FAR = 3000  # to the right, where wide content lies, and for floats, which layouts pull back across the page
_NOTABLE = 200  # smaller moves are not added up
_SLIVER = 1  # pixel
_SMALL_BOX = 100  # the size that a percentage refers to inside a positioned box of unknown size
_CHARACTERS_PER_LINE = 80
_UNSIZED = ("inline", "contents", "table", "inline-table")


class Offset(NamedTuple):
    """How far a box and its ancestors have been moved."""

    x: float = 0
    y: float = 0
    cause: str = ""

    @property
    def off_screen(self) -> bool:
        return self.x <= -FAR or self.x >= _VERY_FAR or self.y <= -FAR


UNMOVED = Offset()


class Box:
    """The geometry that an element's own declarations give it."""

    def __init__(self, declared: Declared, display: str, scale: Scale) -> None:
        self._declared = declared
        self._display = display
        self._scale = scale
        self.position: str = self._value("position") or "static"
        self.out_of_flow = self.position in ("absolute", "fixed")

    def _value(self, name: str) -> Value:
        return self._declared[name].value if name in self._declared else None

    def length(self, name: str, whole: float = UNKNOWN, default: float = UNKNOWN) -> float:
        token = self._value(name)
        value = UNKNOWN if token is None else self._pixels(token, whole)
        return default if math.isnan(value) else value

    def _pixels(self, token: Token, whole: float) -> float:
        return pixels(token, Scale(self._scale.em, self._scale.rem, whole))

    def size(self, axis: str, whole: float = UNKNOWN) -> float:
        """The most that the width or height can be; infinite if nothing bounds it."""
        most = min(self.length(axis, whole, math.inf), self.length(f"max-{axis}", whole, math.inf))
        return max(most, self.length(f"min-{axis}", _SMALL_BOX, 0))

    def clips(self, axis: str) -> bool:
        own, other = ("overflow-x", "overflow-y") if axis == "width" else ("overflow-y", "overflow-x")
        # Scrolling or hiding on one axis turns `visible` on the other into `auto`.
        spreads = self._value(other) not in (None, "visible", "clip")
        return bool(self._value(own) not in (None, "visible") or spreads or self._value("contain"))

    def vanishes(self) -> str:
        """The name of the declaration that leaves nothing of the box to be seen, if there is one."""
        if self._display == "contents":
            return ""
        if self.length("opacity", 1) < FAINT:
            return "opacity"
        if any(function(call) == "opacity" and self._numbers(call)[0] < FAINT for call in self._value("filter") or ()):
            return "filter"
        if self.out_of_flow and self._value("clip") and self._clipped_away(self._value("clip")):
            return "clip"
        if any(map(self._is_empty_shape, self._value("clip-path") or ())):
            return "clip-path"
        if self._display == "inline":
            return ""
        if any(map(self._flattens, self._value("transform") or ())):
            return "transform"
        if any(abs(self._pixels(token, 1)) < FAINT for token in (self._value("scale") or ())[:2]):
            return "scale"
        return "content-visibility" if self._value("content-visibility") == "hidden" else ""

    def collapses(self) -> str:
        """The name of the declaration that shrinks a box that cuts off its content, if there is one."""
        if self._display in _UNSIZED or self._display.startswith("table-"):
            return ""
        for axis, sides in (("height", ("top", "bottom")), ("width", ("left", "right"))):
            if self.size(axis) <= _SLIVER and self.clips(axis):
                # Content shows in the padding that follows it, as in the boxes that keep an aspect ratio.
                padding = sum(self.length(f"padding-{side}", WIDTH, 0) for side in sides)
                if padding < 2 * self._scale.em:
                    return axis if self.length(axis) <= _SLIVER else f"max-{axis}"
        return ""

    def _numbers(self, call: Token, whole: float = 1) -> list[float]:
        return [self._pixels(token, whole) for token in solid(call.arguments) if token != ","] or [UNKNOWN]

    def _clipped_away(self, edges: tuple[Token, ...]) -> bool:
        top, right, bottom, left = (self._pixels(edge, UNKNOWN) for edge in edges)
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
            return bool(found) and is_length(found[0]) and self._pixels(found[0], WIDTH) <= _SLIVER
        if name == "polygon":
            points = [[self._pixels(token, WIDTH) for token in point] for point in by_comma(found) if len(point) == 2]
            return any(all(each == axis[0] for each in axis) for axis in zip(*points, strict=True))
        return False

    def _flattens(self, call: Token) -> bool:
        name = function(call)
        if name in ("scale", "scalex", "scaley", "scale3d"):
            return any(abs(factor) < FAINT for factor in self._numbers(call)[:2])
        if name == "matrix" and len(numbers := self._numbers(call)) == 6:
            return numbers[0] * numbers[3] == numbers[1] * numbers[2]
        if name in ("rotatex", "rotatey"):
            return any(
                getattr(token, "lower_unit", "") == "deg" and token.value % 180 == 90 for token in call.arguments
            )
        return False

    def _moves(self, rtl: bool, whole: tuple[float, float]) -> list[tuple[str, float, float]]:
        """Each declaration that moves the box, with how far to the right and down."""
        moves = []
        if self.position != "static" and self.position != "sticky":
            horizontal = [name for name in ("left", "right") if self._value(name) is not None]
            for name in horizontal[-1:] if rtl else horizontal[:1]:
                moves.append((name, self.length(name, whole[0], 0) * (1 if name == "left" else -1), 0.0))
            if self._value("top") is not None:
                moves.append(("top", 0, self.length("top", whole[1], 0)))
            elif self.length("bottom", whole[1], 0) >= _VERY_FAR:
                moves.append(("bottom", 0, -self.length("bottom", whole[1])))
        if not self._display.startswith("table-"):
            side, sign = ("right", -1) if rtl else ("left", 1)
            margin = self.length(f"margin-{side}", default=0) + self.length(f"padding-{side}", default=0)
            if self._value("float") in (None, "none") or abs(margin) >= _VERY_FAR:
                moves.append((f"margin-{side}", margin * sign, 0))
        if self._display != "inline":
            lift = self.length("margin-top", default=0) + self.length("padding-top", default=0)
            moves.append(("margin-top", 0, lift))
            moves += self._translations()
        return [move for move in moves if move[0] in self._declared or move[1] > 0]

    def _translations(self) -> list[tuple[str, float, float]]:
        pairs: list[tuple[str, list[Token | None]]] = [("translate", list(self._value("translate") or ()))]
        for call in self._value("transform") or ():
            if function(call) in ("translate", "translate3d", "translatex", "translatey"):
                found = [token for token in solid(call.arguments) if token != ","]
                pairs.append(("transform", [None, *found] if function(call) == "translatey" else found))
        moves = []
        for name, tokens in pairs:
            across, down = (
                0 if token is None else self._pixels(token, size if math.isfinite(size) else _SMALL_BOX)
                for token, size in zip([*tokens, None, None], (self.size("width"), self.size("height")), strict=False)
            )
            moves.append((name, across if math.isfinite(across) else 0, down if math.isfinite(down) else 0))
        return moves

    def offset(self, outer: Offset, *, rtl: bool, in_positioned: bool) -> tuple[Offset, float]:
        """Where the box lies, and how many characters fit between it and the edge of the screen that it is past."""
        on_page = self.position == "fixed" or (self.out_of_flow and not in_positioned)
        moves = self._moves(rtl, (WIDTH, HEIGHT) if on_page else (_SMALL_BOX, _SMALL_BOX))
        x, y = sum(move[1] for move in moves), sum(move[2] for move in moves)
        name = max(moves, key=lambda move: abs(move[1]) + abs(move[2]))[0] if moves else ""
        cause = f"off the screen by {self._declared[name].cause}" if name in self._declared else outer.cause
        if on_page and (self._value("left") or self._value("right")) is not None:
            outer = UNMOVED
        room = self._room_outside(x, y) if on_page else 0
        if room == math.inf:
            return Offset(-math.inf, 0, cause), 0
        # A wide or tall box that is pulled back still reaches the screen.
        x = 0 if abs(x) < _NOTABLE or -x < self.length("width") - _NOTABLE > 0 > x else x
        y = 0 if abs(y) < _NOTABLE or -y < self.length("height") - _NOTABLE > 0 > y else y
        if not x and not y and not room:
            return outer, 0
        moved = Offset(outer.x + x, outer.y + y, outer.cause if outer.off_screen else cause)
        return moved, room

    def _room_outside(self, x: float, y: float) -> float:
        width, height = self.size("width", WIDTH), self.size("height", HEIGHT)
        fixed, em = self.position == "fixed", max(self._scale.em, 1)
        if self._value("left") is not None:
            if x + width <= 0 or (fixed and x >= WIDTH):
                return math.inf
            if x < 0 and width == math.inf:
                return -x / em
        elif self._value("right") is not None and fixed and x >= width:
            return math.inf
        if self._value("top") is None:
            return 0
        if y + height <= 0 or (fixed and y >= HEIGHT):
            return math.inf
        return -y // (2 * em) * _CHARACTERS_PER_LINE if y < 0 and height == math.inf else 0
