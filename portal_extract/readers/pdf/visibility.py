"""Which painted text a reader can see. Geometry settles most of it; the rest is put to a renderer."""

from collections import defaultdict
from collections.abc import Callable

from portal_extract.model import Box
from portal_extract.readers.pdf.canvas import WHITE, Canvas, Colour, Ink, Shape
from portal_extract.readers.pdf.geometry import box_of, rotation, transform
from portal_extract.readers.pdf.page import Unit

COVERED = "covered by something drawn over it"
SAME_COLOUR = "in the colour of its background"
_MICROSCOPIC = 1.5  # points
_CONTRAST = 0.04
_STRIP = 32  # height of the strips that shapes are indexed by


class PartlyHiddenError(Exception):
    """A run of text is hidden in part, so its glyphs must be judged one by one."""


def reasons_hidden(canvas: Canvas, leaves_mark: Callable[[Box], bool]) -> list[str]:
    """For each unit, why it cannot be seen, or an empty string."""
    strips: defaultdict[int, list[tuple[int, Shape]]] = defaultdict(list)
    strip_height = max(_STRIP, canvas.height / 100)
    for order, shape in enumerate(canvas.shapes):
        for strip in range(int(shape.box[1] // strip_height), int(shape.box[3] // strip_height) + 1):
            strips[strip].append((order, shape))
    reasons = []
    for unit, ink in zip(canvas.units, canvas.inks, strict=True):
        box = transform(box_of(unit), rotation(ink.angle)) if ink.angle else box_of(unit)
        middle = (box[1] + box[3]) / 2
        reason = ink.unseen or _out_of_sight(unit, box, ink.clip, canvas)
        if not reason and ((shapes := strips.get(int(middle // strip_height))) or ink.masked or _is_pale(ink.colour)):
            reason = _obscured(unit, box, ink, shapes or [], leaves_mark)
        reasons.append(reason)
    return reasons


def _out_of_sight(unit: Unit, box: Box, clip: Box, canvas: Canvas) -> str:
    if unit.size < _MICROSCOPIC or (len(unit.text) > 3 and unit.right - unit.left < 0.05 * unit.size * len(unit.text)):
        return "too small to read"
    if _lies_in(clip, unit, box):
        return ""
    return "clipped away" if _lies_in((0, 0, canvas.width, canvas.height), unit, box) else "outside the page"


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


def _obscured(
    unit: Unit, box: Box, ink: Ink, shapes: list[tuple[int, Shape]], leaves_mark: Callable[[Box], bool]
) -> str:
    doubt = SAME_COLOUR if ink.masked else ""
    background = WHITE
    for order, shape in reversed(shapes):
        above = order >= ink.shapes_below
        if not above and not doubt and unit.is_run and not _may_blend(ink.colour, shape.colour):
            continue  # it cannot hide the run, so it does not matter whether it lies under all of it
        if (above and shape.translucent) or not _lies_in(shape.box, unit, box):
            continue
        if not above:
            background = shape.colour if shape.solid else ()
            break
        height = box[3] - box[1]
        if shape.solid and shape.box[1] <= box[1] + 0.3 * height and shape.box[3] >= box[3] - 0.3 * height:
            return COVERED
        doubt = COVERED
    if background and ink.colour:
        if _alike(ink.colour, background):
            return SAME_COLOUR
    elif _is_pale(ink.colour) or (ink.colour and not background and _alike(ink.colour, shape.colour)):
        doubt = doubt or SAME_COLOUR
    return doubt if doubt and unit.text.strip() and unit.right > unit.left and not leaves_mark(box) else ""


def _may_blend(ink: Colour, background: Colour) -> bool:
    return _is_pale(ink) or min(background or WHITE) < 0.5 or _alike(ink, background)


def _is_pale(colour: Colour) -> bool:
    return bool(colour) and min(colour) > 0.9


def _alike(one: Colour, other: Colour) -> bool:
    return len(one) == len(other) == 3 and all(abs(a - b) <= _CONTRAST for a, b in zip(one, other, strict=True))
