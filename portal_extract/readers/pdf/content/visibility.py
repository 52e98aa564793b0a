"""Which painted text a reader can see. Geometry settles most of it; the rest is put to a renderer."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING

from portal_extract.model import Box
from portal_extract.readers.contrast import blends_in
from portal_extract.readers.pdf.content.canvas import WHITE, Canvas, Colour, Ink, PaintedShape
from portal_extract.readers.pdf.geometry import area, box_of, holds_centre, intersection, rotation, transform, union
from portal_extract.readers.pdf.page import Unit

if TYPE_CHECKING:
    from portal_extract.readers.pdf.content.rendering import Rendering

Render = Callable[[], "Rendering"]
_Shapes = list[tuple[int, PaintedShape]]  # each with its place in the order of painting
INVISIBLE_MODE = "drawn in the invisible render mode"
TRANSPARENT = "fully transparent"
CLIPPED = "clipped away"
MASKED = "masked out"
COVERED = "covered by something drawn over it"
SAME_COLOUR = "in the colour of its background"
_MICROSCOPIC = 1.5  # points
_FRINGE = 0.3  # of the height of a line, at its top and its foot: no word can be read from so little
_SAME_END = 0.5  # in ems, between the end of a line and that of its outlines
_SAME_LINE = 0.5  # in ems, between two baselines
_STRIP = 32  # height of the strips that shapes are indexed by
_LINE, _LEFT, _RIGHT, _IS_RUN = attrgetter("top", "size"), attrgetter("left"), attrgetter("right"), attrgetter("is_run")


class PartlyHiddenError(Exception):
    """A run of text may be hidden or struck out in part, so its glyphs must be judged one by one."""


def reasons_hidden(canvas: Canvas, render: Render) -> list[str]:
    """For each unit, why it cannot be seen, or an empty string."""
    strips: defaultdict[int, _Shapes] = defaultdict(list)
    strip_height = max(_STRIP, canvas.height / 100)
    for order, shape in enumerate(canvas.shapes):
        for strip in range(int(shape.box[1] // strip_height), int(shape.box[3] // strip_height) + 1):
            strips[strip].append((order, shape))
    reasons: list[str] = []
    for units, ink in _stretches(canvas):
        first = units[0]
        shapes = strips.get(int((first.top + first.bottom) / 2 // strip_height), [])
        if _is_plainly_visible(units, ink, shapes, render):
            reasons += [""] * len(units)
            continue
        for unit in units:
            box = transform(box_of(unit), rotation(ink.angle)) if ink.angle else box_of(unit)
            shapes = strips.get(int((box[1] + box[3]) / 2 // strip_height), [])
            reasons.append(_reason_hidden(unit, box, ink, shapes, canvas, render))
    if canvas.curves and (TRANSPARENT in reasons or INVISIBLE_MODE in reasons):
        _reveal_outlined_text(canvas, reasons)
    return reasons


def _stretches(canvas: Canvas) -> Iterator[tuple[list[Unit], Ink]]:
    """Units that were painted one after another, alike and on one line. Most can be judged together."""
    units, start = canvas.units, 0
    for (ink, _), alike in groupby(zip(canvas.inks, map(_LINE, units), strict=True)):
        end = start + len(list(alike))
        yield units[start:end], ink
        start = end


def _is_plainly_visible(units: list[Unit], ink: Ink, shapes: _Shapes, render: Render) -> bool:
    first, clip = units[0], ink.clip
    if ink.unseen or ink.doubt or ink.stencil or ink.angle or first.size < _MICROSCOPIC:
        return False
    left, right = min(map(_LEFT, units)), max(map(_RIGHT, units))
    middle = (first.top + first.bottom) / 2
    if left < clip[0] or right > clip[2] or not clip[1] <= middle <= clip[3]:
        return False
    if any(map(_IS_RUN, units)) and any(map(_is_squeezed, units)):
        return False
    if shapes and not any(unit.text.strip() for unit in units):
        return True  # spaces are not worth a rendering
    return _stands_out((left, first.top, right, first.bottom), ink, shapes, render)


def _stands_out(line: Box, ink: Ink, shapes: _Shapes, render: Render) -> bool:
    """Whether nothing opaque lies over this stretch of a line, and all that lies under it has another colour."""
    left, top, right, bottom = line
    middle = (top + bottom) / 2
    below: list[PaintedShape] = []
    for order, shape in reversed(shapes):
        box = shape.box
        if box[0] > right or box[2] < left or not box[1] <= middle <= box[3]:
            continue
        if order >= ink.shapes_below:
            if not shape.translucent:
                return False
            continue
        below.append(shape)
        if shape.solid and box[0] <= left and right <= box[2]:
            break  # nothing shows through it
    else:
        if _is_pale(ink.colour) and all(shape.colour for shape in below):
            return False  # the paper may show
    if not ink.colour or all(shape.colour for shape in below):
        return not any(blends_in(ink.colour, shape.colour) for shape in below)
    on_pictures = all(shape.image for shape in below)
    return not render().may_blend(line, ink.colour, on_pictures=on_pictures)


def _reason_hidden(unit: Unit, box: Box, ink: Ink, shapes: _Shapes, canvas: Canvas, render: Render) -> str:
    if reason := ink.unseen or _out_of_sight(unit, box, ink.clip, canvas):
        return reason
    if ink.stencil:
        painted = any(order >= ink.shapes_below and area(intersection(box, shape.box)) for order, shape in shapes)
        return "" if painted else INVISIBLE_MODE
    if _is_plainly_visible([unit], ink, shapes, render):
        return ""
    return _obscured(unit, box, ink, shapes, render) if shapes or ink.doubt or _is_pale(ink.colour) else ""


def _reveal_outlined_text(canvas: Canvas, reasons: list[str]) -> None:
    """Word draws text with a gradient or an outline as paths, and lays transparent text exactly over them."""
    lines: defaultdict[tuple[int, float], list[int]] = defaultdict(list)
    for index, (unit, ink, why) in enumerate(zip(canvas.units, canvas.inks, reasons, strict=True)):
        if why in (TRANSPARENT, INVISIBLE_MODE) and not ink.angle:
            near = (key for key in reversed(lines) if abs(key[0] - unit.baseline) < _SAME_LINE * unit.size)
            lines[next((key for key in near if key[1] == unit.size), (round(unit.baseline), unit.size))].append(index)
    curves = sorted(canvas.curves, key=itemgetter(3))
    for (baseline, size), indexes in lines.items():
        start, end = (bisect_left(curves, baseline + side * size, key=itemgetter(3)) for side in (-0.7, 0.6))
        units = [canvas.units[index] for index in indexes]
        if not _are_outlines_of([box for box in curves[start:end] if box[3] - box[1] < 2 * size], units):
            continue
        for index, unit in zip(indexes, units, strict=True):
            later = canvas.shapes[canvas.inks[index].shapes_below :]
            reasons[index] = COVERED if any(s.solid and holds_centre(s.box, unit) for s in later) else ""


def _are_outlines_of(curves: list[Box], units: list[Unit]) -> bool:
    """Whether the paths lie under the letters of this line, end where it ends, and leave its spaces open."""
    letters = [unit for unit in units if unit.text.strip() and unit.right > unit.left]
    if not letters:
        return False
    left, right, size = min(map(_LEFT, letters)), max(map(_RIGHT, letters)), letters[0].size
    curves = [box for box in curves if box[2] > left - size and box[0] < right + size]
    if not curves:
        return False
    if any(unit.is_run and len(unit.text) > 1 for unit in units):
        raise PartlyHiddenError
    start, _, end, _ = union(curves)
    return max(abs(start - left), abs(end - right)) <= _SAME_END * size and _follow_words(curves, letters, units)


def _follow_words(curves: list[Box], letters: list[Unit], units: list[Unit]) -> bool:
    left, right = min(map(_LEFT, letters)), max(map(_RIGHT, letters))
    inked = sum(any(box[0] < unit.right and unit.left < box[2] for box in curves) for unit in letters)
    spaces = [(unit.left + unit.right) / 2 for unit in units if unit.text == " " and left < unit.left < right]
    closed = sum(any(box[0] < x < box[2] for box in curves) for x in spaces)
    # Some spaces are closed, since the tail of an Arabic letter reaches under the next word.
    return inked >= 0.9 * len(letters) and closed <= 1 + 0.5 * len(spaces) and len(curves) > len(spaces)


def _is_squeezed(unit: Unit) -> bool:
    return len(unit.text) > 3 and unit.right - unit.left < 0.05 * unit.size * len(unit.text)


def _out_of_sight(unit: Unit, box: Box, clip: Box, canvas: Canvas) -> str:
    if unit.size < _MICROSCOPIC or _is_squeezed(unit):
        return "too small to read"
    if _lies_in(clip, unit, box):
        return ""
    return CLIPPED if _lies_in((0, 0, canvas.width, canvas.height), unit, box) else "outside the page"


def _lies_in(region: Box, unit: Unit, box: Box) -> bool:
    left, top, right, bottom = box
    if not region[1] <= (top + bottom) / 2 <= region[3] or right < region[0] or left > region[2]:
        return False
    if left >= region[0] and right <= region[2]:
        return True
    slack = 0.3 * unit.size
    crosses = left < region[0] - slack or right > region[2] + slack
    if crosses and unit.is_run and min(right, region[2]) - max(left, region[0]) > slack:
        raise PartlyHiddenError
    return region[0] <= (left + right) / 2 <= region[2]


def _obscured(unit: Unit, box: Box, ink: Ink, shapes: _Shapes, render: Render) -> str:
    """Why the shapes over or under a unit hide it. They are looked at from the top down."""
    near = [(order, shape) for order, shape in reversed(shapes) if shape.box[2] >= box[0] and shape.box[0] <= box[2]]
    doubt = ink.doubt
    for order, shape in near:
        if order >= ink.shapes_below and not shape.translucent and _lies_in(shape.box, unit, box):
            if _covers(shape, box):
                return COVERED
            doubt = COVERED
    ground = _ground(unit, box, ink, near, is_in_doubt=bool(doubt))
    if ground and not (ground.solid and ground.colour):  # only rendering tells its colour
        doubt = doubt or (SAME_COLOUR if _may_vanish_on(ground, box, ink.colour, render) else "")
    elif blends_in(ink.colour, ground.colour if ground else WHITE):
        return SAME_COLOUR
    return doubt if doubt and _leaves_no_mark(unit, box, ink, shapes, render) else ""


def _ground(unit: Unit, box: Box, ink: Ink, near: _Shapes, *, is_in_doubt: bool) -> PaintedShape | None:
    """The shape on which a unit stands, or None for the paper."""
    for order, shape in near:
        if order >= ink.shapes_below:
            continue
        if unit.is_run and not is_in_doubt and not _may_blend(ink.colour, shape.colour):
            # It cannot hide the run, so it does not matter under which of its glyphs it lies.
            if shape.box[0] < box[0] and shape.box[1] < box[1] and box[2] < shape.box[2] and box[3] < shape.box[3]:
                return shape
        elif _lies_in(shape.box, unit, box):
            return shape
    return None


def _leaves_no_mark(unit: Unit, box: Box, ink: Ink, shapes: _Shapes, render: Render) -> bool:
    has_ink = bool(unit.text.strip()) and unit.right > unit.left
    return has_ink and not render().leaves_mark(box, _scene(box, ink, shapes))


def _covers(shape: PaintedShape, box: Box) -> bool:
    fringe = _FRINGE * (box[3] - box[1])
    return shape.solid and shape.box[1] <= box[1] + fringe and shape.box[3] >= box[3] - fringe


def _may_vanish_on(ground: PaintedShape, box: Box, colour: Colour, render: Render) -> bool:
    if _is_pale(colour) or blends_in(colour, ground.colour):
        return True
    return bool(colour) and not ground.colour and render().may_blend(box, colour, on_pictures=False)


def _scene(box: Box, ink: Ink, shapes: _Shapes) -> Hashable:
    """All that decides whether a glyph shows, or None. A header has the same on every page, and is rendered once."""
    around = [(order >= ink.shapes_below, shape) for order, shape in shapes if area(intersection(box, shape.box))]
    if ink.doubt == MASKED or not all(shape.image or shape.colour for _, shape in around):
        return None
    return box, ink.colour, ink.clip, ink.doubt, *((above, s.box, s.colour, s.image) for above, s in around)


@lru_cache(1024)
def _may_blend(ink: Colour, background: Colour) -> bool:
    return _is_pale(ink) or min(background, default=0) < 0.5 or blends_in(ink, background)


@lru_cache(1024)
def _is_pale(colour: Colour) -> bool:
    return bool(colour) and min(colour) > 0.9
