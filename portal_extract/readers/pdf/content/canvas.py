"""What a page's content paints, in order, before anything is judged visible or hidden."""

import math
from itertools import pairwise

from msgspec import Struct

from portal_extract.model import Box
from portal_extract.readers.pdf.fonts.font import Font
from portal_extract.readers.pdf.fonts.program import bounds_of
from portal_extract.readers.pdf.geometry import Matrix, area, intersection, transform, union
from portal_extract.readers.pdf.page import UNTAGGED, RulingLine, Tag, Unit

Colour = tuple[float, ...]  # red, green and blue from 0 to 1; empty if only rendering can tell
Subpath = list[tuple[float, float]]
BLACK: Colour = (0.0, 0.0, 0.0)
WHITE: Colour = (1.0, 1.0, 1.0)
_THIN = 3.5  # a filled bar up to this thick is a line
_PALE = 0.75  # a lighter line is part of a background pattern
_LEVEL = 0.7  # points: a line that strays less is level or upright
_ASKEW = 0.01  # so is one that strays by this share of its length, if that is less than _THIN: it was drawn by hand
_MOST_SIDES = 11  # of a shape such as an arrow, whose sides are no rules. A box with round corners has more.
_TRANSLUCENT, _OPAQUE = 0.9, 0.99  # opacity: text can be read through the first, and never through the second
_LARGEST_BULLET = 16


class State(Struct, gc=False):
    """The graphics state, with what the enclosing marked content says."""

    matrix: Matrix
    clip: Box
    clip_is_box: bool = True
    fill: Colour = BLACK
    stroke: Colour = BLACK
    fill_space: str = "Device"
    stroke_space: str = "Device"
    fill_alpha: float = 1
    stroke_alpha: float = 1
    group_alpha: float = 1
    line_width: float = 1
    blended: bool = False
    masked: bool = False
    font: Font | None = None
    size: float = 0
    character_spacing: float = 0
    word_spacing: float = 0
    stretch: float = 1
    leading: float = 0
    rise: float = 0
    mode: float = 0

    def shows_through(self, alpha: float) -> bool:
        return alpha * self.group_alpha < _TRANSLUCENT


class Marking(Struct, gc=False):
    tag: Tag = UNTAGGED
    layer_off: bool = False
    watermark: bool = False
    actual_text: str | None = None
    first_unit: int = 0


class Ink(Struct, gc=False):
    """How a unit was painted."""

    colour: Colour
    clip: Box
    shapes_below: int
    angle: int  # of its baseline, in clockwise degrees
    unseen: str  # why it left no mark, if it left none
    watermark: bool
    doubt: str = ""  # why it may have left none, which only rendering can tell
    stencil: bool = False  # it shows only through what is painted over it
    faint: bool = False  # pale or translucent, as a watermark is


class PaintedShape(Struct, gc=False):
    box: Box
    colour: Colour
    solid: bool  # opaque in the whole of its box
    translucent: bool = False
    image: int = 0  # a checksum of its data, if it is a picture


class Bar(Struct, gc=False):
    """A thin horizontal line, which may strike text out."""

    left: float
    right: float
    y: float
    thickness: float
    colour: Colour
    shapes_below: int


class VectorBullet(Struct, gc=False):
    """A small square or circle."""

    box: Box
    round: bool
    filled: bool


class Canvas(Struct):
    width: float
    height: float
    units: list[Unit] = []
    inks: list[Ink] = []  # one for each unit
    shapes: list[PaintedShape] = []
    rules: list[RulingLine] = []
    white_rules: list[RulingLine] = []  # seen only between shaded cells
    bars: list[Bar] = []
    diagonals: list[Box] = []  # straight slanted lines, which may cross a passage out
    images: list[PaintedShape] = []
    curves: list[Box] = []  # paths that are neither rules nor rectangles: drawings, and text drawn in outlines
    bullets: list[VectorBullet] = []
    small_marks: list[tuple[float, float]] = []  # the middles of other small marks, such as ticks
    overruled: list[tuple[Unit, str]] = []  # the latest glyphs that ActualText renamed, with their own text

    def add_bullet(self, path: list[Subpath], curved: bool, filled: bool, state: State) -> bool:
        """Note a small path. True if it is a square or circle too large to be the corner of a border."""
        left, top, right, bottom = box = bounds_of(*path)
        width, height = right - left, bottom - top
        if not 2 < max(width, height) < _LARGEST_BULLET or (state.fill if filled else state.stroke) == WHITE:
            return False
        circle = curved and _is_round(box, path[0])
        regular = len(path) == 1 and (circle or (_is_rounded_box if curved else _is_rectangle)(box, path[0]))
        if regular and abs(width - height) < 0.25 * height and area(intersection(box, state.clip)):
            self.bullets.append(VectorBullet(box, circle, filled and min(state.fill or BLACK) < 0.7))
            return width > _THIN
        self.small_marks.append(((left + right) / 2, (top + bottom) / 2))
        return False

    def add_picture(self, state: State, checksum: int, *, opaque: bool) -> None:
        box = intersection(transform((0, 0, 1, 1), state.matrix), state.clip)
        if area(box):
            a, b, c, d, _, _ = state.matrix
            square = abs(a * b) + abs(c * d) < 1e-3  # else its corners are not those of its box
            solid = opaque and square and _covers_fully(state)
            self.images.append(PaintedShape(box, (), solid, state.shows_through(state.fill_alpha), checksum))
            self.shapes.append(self.images[-1])

    def add_stroke(self, path: list[Subpath], state: State) -> None:
        reach = state.line_width * math.hypot(*state.matrix[:2]) / 2
        for points in path:
            sides = [(min(a, c), min(b, d), max(a, c), max(b, d)) for (a, b), (c, d) in pairwise(points)]
            level = list(filter(_is_level, sides))
            slanted = len(sides) - len(level)
            is_polygon = slanted > 1 and len(sides) <= _MOST_SIDES and points[0] == points[-1]
            for box in () if is_polygon else level:
                self._add_rule(box, state, state.stroke, 2 * reach)
            for left, top, right, bottom in sides if reach > _THIN else ():
                bar = intersection((left - reach, top - reach, right + reach, bottom + reach), state.clip)
                if area(bar):  # broad enough to hide text, or to be its background
                    self.shapes.append(PaintedShape(bar, state.stroke, False, state.shows_through(state.stroke_alpha)))
            if slanted and state.stroke != WHITE:
                self._add_curve(bounds_of(points), state)
                if len(points) == 2 and min(state.stroke, default=0) < _PALE:
                    self.diagonals.append(bounds_of(points))

    def add_fill(self, path: list[Subpath], curved: bool, state: State) -> None:
        wide: list[tuple[Box, Subpath]] = []
        for points in path:
            box = bounds_of(points)
            is_wide = min(box[2] - box[0], box[3] - box[1]) > _THIN
            if curved or (is_wide and not _is_rectangle(box, points)):
                self._add_curve(box, state)
            if is_wide:
                wide.append((box, points))
            elif not curved:
                self._add_rule(box, state, state.fill, box[3] - box[1])
        if wide:
            self._add_areas(wide, curved, state)

    def _add_areas(self, wide: list[tuple[Box, Subpath]], curved: bool, state: State) -> None:
        boxes = [box for box, _ in wide]
        plain = not curved and all(_is_rectangle(*outline) for outline in wide)
        if plain and len(wide) == 2 and max(abs(a - b) for a, b in zip(*boxes, strict=True)) <= _THIN:
            self.add_stroke([[*wide[0][1], wide[0][1][0]]], state)  # a frame, drawn as one rectangle less another
            return
        if any(area(intersection(*pair)) for pair in pairwise(boxes)):
            plain, boxes = False, [union(boxes)]
        solid = plain and bool(state.fill) and _covers_fully(state)
        for box in boxes:
            if area(shown := intersection(box, state.clip)):
                self.shapes.append(PaintedShape(shown, state.fill, solid, state.shows_through(state.fill_alpha)))

    def _add_curve(self, box: Box, state: State) -> None:
        if area(shown := intersection(box, state.clip)):
            self.curves.append(shown)

    def _add_rule(self, box: Box, state: State, colour: Colour, thickness: float) -> None:
        horizontal = box[2] - box[0] > box[3] - box[1]
        left, top, right, bottom = intersection(box, state.clip)
        rules = self.white_rules if colour == WHITE else self.rules
        if horizontal and right > left and bottom - top > -1:
            rules.append(RulingLine(True, (top + bottom) / 2, left, right))
            self.bars.append(Bar(left, right, (top + bottom) / 2, thickness, colour, len(self.shapes)))
        elif not horizontal and bottom > top and right - left > -1:
            rules.append(RulingLine(False, (left + right) / 2, top, bottom))


def _is_level(side: Box) -> bool:
    width, height = side[2] - side[0], side[3] - side[1]
    stray = min(width, height)
    return stray < _LEVEL or stray < min(_ASKEW * max(width, height), _THIN)


def _covers_fully(state: State) -> bool:
    return state.fill_alpha * state.group_alpha > _OPAQUE and state.clip_is_box and not (state.blended or state.masked)


def _is_round(box: Box, points: Subpath) -> bool:
    """The control points of a circle all lie near its edge."""
    x, y, radius = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, (box[2] - box[0]) / 2
    return len(points) > 8 and all(0.85 * radius < math.dist(point, (x, y)) < 1.25 * radius for point in points)


def _is_rounded_box(box: Box, points: Subpath) -> bool:
    near = 0.1 * (box[2] - box[0])
    return len(points) > 12 and all(min(x - box[0], y - box[1], box[2] - x, box[3] - y) < near for x, y in points)


def clip_to(path: list[Subpath], curved: bool, state: State) -> None:
    box = bounds_of(*path)
    state.clip = intersection(state.clip, box)
    state.clip_is_box &= not curved and len(path) == 1 and _is_rectangle(box, path[0])


def _is_rectangle(box: Box, points: Subpath) -> bool:
    corners = {(x - box[0] < _LEVEL, y - box[1] < _LEVEL, box[2] - x < _LEVEL, box[3] - y < _LEVEL) for x, y in points}
    return len(corners) == 4 and all(sum(sides) == 2 for sides in corners)
