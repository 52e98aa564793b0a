"""Bullets and check boxes that are drawn as shapes, not set in a font."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from msgspec.structs import replace

from portal_extract.readers.pdf.content.canvas import Canvas, VectorBullet
from portal_extract.readers.pdf.geometry import area, intersection
from portal_extract.readers.pdf.page import Unit

_BULLET = 0.5  # in ems: a larger shape is a check box
_REACH = 2.5
_MOST = 500  # more are the points of a chart


def drawn_characters(canvas: Canvas, units: list[Unit]) -> list[Unit]:
    """A unit for each small square or circle that stands beside text, level with it."""
    if not canvas.bullets or len(canvas.bullets) > _MOST:
        return []
    letters = sorted((unit for unit in units if unit.text.strip()), key=attrgetter("baseline"))
    baselines = [unit.baseline for unit in letters]
    found = []
    for bullet in _outermost([bullet for bullet in canvas.bullets if not _is_cell(bullet, canvas)]):
        left, top, right, bottom = bullet.box
        middle = (top + bottom) / 2
        near = letters[bisect_left(baselines, middle - 2) : bisect_right(baselines, middle + 15)]
        level = [unit for unit in near if -0.05 * unit.size < unit.baseline - middle < 0.7 * unit.size]
        if not (text := min(level, key=lambda unit: max(unit.left - right, left - unit.right), default=None)):
            continue
        if not 0 < max(text.left - right, left - text.right) < _REACH * text.size or bottom - top > 1.5 * text.size:
            continue
        name = _name(bullet, canvas, text.size)
        found.append(
            Unit(name, left, text.top, right, text.bottom, text.baseline, text.size, tag=text.tag, order=text.order)
        )
    return found


def _is_cell(bullet: VectorBullet, canvas: Canvas) -> bool:
    """The shading of a small cell is a square too, but the table's borders run along both its sides and beyond."""
    left, top, right, bottom = bullet.box
    beside = (rule for rule in canvas.rules if not rule.horizontal and rule.start < (top + bottom) / 2 < rule.end)
    longer = [rule.at for rule in beside if rule.end - rule.start > 2 * (bottom - top)]
    return all(any(abs(x - edge) < 1 for x in longer) for edge in (left, right))


def _outermost(bullets: list[VectorBullet]) -> list[VectorBullet]:
    """A box may be drawn as a fill and a frame, with a dot inside it for the choice."""
    outer: list[VectorBullet] = []
    for bullet in sorted(bullets, key=lambda bullet: bullet.box[0] - bullet.box[2]):
        if around := next((other for other in outer if area(intersection(other.box, bullet.box))), None):
            around.filled |= bullet.filled
        else:
            outer.append(replace(bullet))
    return outer


def _name(bullet: VectorBullet, canvas: Canvas, size: float) -> str:
    left, top, right, bottom = bullet.box
    if bottom - top < _BULLET * size:
        return "▪" if not bullet.round else "•" if bullet.filled else "◦"
    ticked = bullet.filled or any(left + 1 < x < right - 1 and top + 1 < y < bottom - 1 for x, y in canvas.small_marks)
    return ("●" if ticked else "○") if bullet.round else ("☑" if ticked else "☐")
