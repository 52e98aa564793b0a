"""Boxes that are moved off the screen, where that is certain without layout."""

import math
from typing import NamedTuple

from portal_extract.readers.html.css.geometry import SMALL_BOX, Box
from portal_extract.readers.html.css.lengths import HEIGHT, WIDTH
from portal_extract.readers.html.css.syntax import Token, function, solid

FAR = 999  # pixels outwards: no layout moves text that far and means it to be read
_VERY_FAR = 3000  # inwards, and so out at the other side; also for floats, which layouts pull back across the page
_NOTABLE = 200  # smaller moves are not added up
_CHARACTERS_PER_LINE = 80
_MOVING = frozenset(
    ("position", "transform", "translate", "margin-left", "margin-right", "margin-top", "padding-left", "padding-right")
)
_SHIFTING = frozenset(("transform", "translate", "top", "right", "bottom", "left"))
_SPACING = frozenset(("margin-left", "margin-right", "margin-top", "padding-left", "padding-right", "padding-top"))


class Offset(NamedTuple):
    """How far a box and its ancestors have been moved inwards from the edges that they start at."""

    across: float = 0
    down: float = 0
    cause: str = ""

    @property
    def off_screen(self) -> bool:
        return self.across <= -FAR or self.across >= _VERY_FAR or self.down <= -FAR


UNMOVED = Offset()


class _Axis:
    """A box's place on one axis, measured inwards from the edge that it is placed by."""

    def __init__(self, box: Box, edges: tuple[str, str], on_page: bool) -> None:
        """`edges` starts with the one that text starts at. A page cannot be scrolled past that one."""
        self._box = box
        self._index = int(edges[0] == "top")
        self._screen = (WIDTH, HEIGHT)[self._index]
        placing = [edge for edge in edges if box.value(edge) is not None and box.position not in ("static", "sticky")]
        self.pinned = on_page and bool(placing)
        self.edge = placing[0] if placing and box.out_of_flow else edges[0]
        self._from_start = self.edge == edges[0]
        self.size = box.size(("width", "height")[self._index], self._screen if on_page else math.nan)
        self.moves: dict[str, float] = {}
        for edge in placing[:1]:
            distance = box.length(edge, self._screen if on_page else SMALL_BOX, 0)
            self.moves[edge] = distance if edge == self.edge else -distance
        self._add_margin()
        if box.display != "inline":
            self._add_translations()
        self.distance = sum(self.moves.values())

    def _add_margin(self) -> None:
        box = self._box
        if box.display.startswith("table-") or (self._index and box.display == "inline"):
            return
        margin = box.length(f"margin-{self.edge}", default=0) + box.length(f"padding-{self.edge}", default=0)
        if not box.floats or abs(margin) >= _VERY_FAR:
            self.moves[f"margin-{self.edge}"] = margin

    def _add_translations(self) -> None:
        shifts: list[tuple[str, list[Token | None]]] = [("translate", list(self._box.value("translate") or ()))]
        for call in self._box.value("transform") or ():
            if function(call) in ("translate", "translate3d", "translatex", "translatey"):
                found = [token for token in solid(call.arguments) if token != ","]
                shifts.append(("transform", [None, *found] if function(call) == "translatey" else found))
        for name, tokens in shifts:
            if (token := [*tokens, None, None][self._index]) is None:
                continue
            if token.type == "percentage" and token.value and self.size == math.inf:
                self.size = SMALL_BOX  # any size will do, since it is moved by a share of it
            if math.isfinite(distance := self._box.pixels(token, self.size)):
                self.moves[name] = self.moves.get(name, 0) + (distance if self.edge in ("left", "top") else -distance)

    def room_outside(self) -> float:
        """The pixels between the start of the box and the screen, on a side that cannot be scrolled to."""
        fixed = self._box.position == "fixed"
        if not self.pinned:
            return 0
        if self.distance >= self._screen and (fixed or not self._from_start):
            return math.inf
        if self.distance >= 0 or not (fixed or self._from_start or self.edge == "left"):
            return 0
        return -self.distance if self.size == math.inf else math.inf if self.distance + self.size <= 0 else 0

    def notable(self) -> float:
        """A large box that is pulled back by less than its size still reaches the screen."""
        reaches = _NOTABLE < self.distance + self.size < math.inf and self.distance < 0
        return 0 if abs(self.distance) < _NOTABLE or reaches or self.edge == "bottom" else self.distance


def _is_only_spaced(box: Box) -> bool:
    """Whether it has no more than the small margins and padding that most boxes have."""
    if box.out_of_flow or not _SHIFTING.isdisjoint(box.declared):
        return False
    return all(abs(box.length(name, default=0)) < _NOTABLE / 2 for name in _SPACING.intersection(box.declared))


def offset_of(box: Box, outer: Offset, *, rtl: bool, in_positioned: bool) -> tuple[Offset, float]:
    """Where the box lies, and how many characters it could hold and still be off the screen."""
    if _MOVING.isdisjoint(box.declared) or _is_only_spaced(box):
        return outer, 0
    on_page = box.position == "fixed" or (box.out_of_flow and not in_positioned)
    across = _Axis(box, ("right", "left") if rtl else ("left", "right"), on_page)
    down = _Axis(box, ("top", "bottom"), on_page)
    if across.pinned:
        outer = outer._replace(across=0) if outer.down else UNMOVED
    beside, above = across.room_outside(), down.room_outside()
    if not (beside or above or across.notable() or down.notable()):
        return outer, 0
    moves = down.moves if above or not (beside or across.notable()) else across.moves
    name = max(moves, key=lambda name: abs(moves[name]))
    cause = f"off the screen by {box.declared[name].cause}" if name in box.declared else "off the screen by padding"
    if math.inf in (beside, above):
        return Offset(-math.inf, 0, cause), 0
    moved = Offset(
        outer.across + across.notable(), outer.down + down.notable(), outer.cause if outer.off_screen else cause
    )
    em = max(box.scale.em, 1)
    return moved, 0 if moved.off_screen else max(beside / em, above // (2 * em) * _CHARACTERS_PER_LINE)
