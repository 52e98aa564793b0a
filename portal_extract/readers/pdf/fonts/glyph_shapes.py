"""What the outline of a glyph shows, whatever its code claims. Lengths are in ems."""

import math
from itertools import pairwise
from typing import NamedTuple

from portal_extract.readers.pdf.fonts.program import Bounds, Contour, bounds_of, crossings, signed_area


class Dots(NamedTuple):
    """The small parts that stand apart from the body of a letter."""

    above: bool
    below: bool
    flat: bool  # the one above is a flat stroke, like a madda and unlike a hamza
    least: int  # the number of dots, of which more may touch each other


_DASHES = frozenset("-‐‑‒–—―−─━¯\xad")
_THICKEST_BAR = 0.25
_WIDEST_DOTS, _TALLEST_DOTS = 0.4, 0.3
_BASELINE, _MIDDLE_OF_TOOTH = 0.05, 0.1  # heights
_FLAT = 1.8  # width to height
_DOTTED_ABOVE, _DOTTED_BELOW = frozenset("تثخذزشضظغفقنةأآؤئژۀ\u064b"), frozenset("بجپچإي")
_DOT_COUNTS = dict.fromkeys("تقةي", 2) | dict.fromkeys("ثشپچژ", 3)
# The stroke or the sign of these may stand apart or not, and the Persian yeh has dots only inside a word.
_DOTS_VARY = frozenset("كکگءی")


def may_be_bar(bounds: Bounds, width: float) -> bool:
    """A quick test that spares most glyphs the unpacking of their outline."""
    left, bottom, right, top = bounds
    return width > 0 and 0.03 < top - bottom < _THICKEST_BAR and left <= 0.005 and right >= width - 0.005


def is_kashida(contours: list[Contour], width: float, claimed: str) -> bool:
    """A flat bar on the baseline. Dashes lie above it, though so do the joins of some fonts."""
    if len(contours) != 1:
        return False
    points = contours[0]
    _, bottom, _, top = bounds_of(points)
    is_flat = all(min(y - bottom, top - y) < 0.01 for x, y in points if 0.15 * width < x < 0.8 * width)
    return is_flat and -0.06 < bottom < (0.06 if claimed in _DASHES else 0.2)


def ends_word(bounds: Bounds, letter: str) -> bool:
    """Whether it leaves a margin where it would join the next. So may the lam of a lam-alef, but it has no bowl."""
    left, bottom, *_ = bounds
    return 0.012 < left < 0.12 and (letter != "ل" or bottom < -0.1)


def reaches_next(bounds: Bounds) -> bool:
    """Whether its ink touches the glyph on its left."""
    return bounds[0] < 0.003


def is_raised(bounds: Bounds) -> bool:
    return bounds[1] > 0.25


def is_small(bounds: Bounds) -> bool:
    """No larger than a vowel mark or the dots of a letter."""
    left, bottom, right, top = bounds
    return right - left < _WIDEST_DOTS and top - bottom < _TALLEST_DOTS


def is_dot(contour: Contour) -> bool:
    """A disc or a diamond, unlike the slanted stroke of a vowel mark."""
    left, bottom, right, top = bounds_of(contour)
    width, height = right - left, top - bottom
    return 0.05 < width < 0.2 and 0.75 < height / width < 1.33 and abs(signed_area(contour)) > 0.45 * width * height


def is_full_stop(contours: list[Contour]) -> bool:
    """The Arabic zero is a dot too, but above the baseline."""
    return len(contours) == 1 and is_dot(contours[0]) and -0.06 < bounds_of(contours[0])[1] < 0.05


def vowel_mark(bounds: Bounds, contours: list[Contour]) -> str:
    """The Arabic mark that one or two slanted strokes, or a loop, stand for. An empty string for other shapes."""
    is_above = bounds[1] > 0.1
    if 0 < len(contours) <= 2 and all(map(_is_slanted_stroke, contours)):
        return ("\u064e\u064b" if is_above else "\u0650\u064d")[len(contours) - 1]
    if is_above and len(contours) == 2 and signed_area(contours[0]) * signed_area(contours[1]) < 0:
        outer = max(contours, key=lambda contour: abs(signed_area(contour)))
        if is_dot(outer) and abs(signed_area(outer)) > 0.7 * (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]):
            return "\u0652"
        return "\u064f" if bounds[2] - bounds[0] < 1.2 * (bounds[3] - bounds[1]) else ""
    return ""


def _is_slanted_stroke(contour: Contour) -> bool:
    """Thin, and rising to the right."""
    left, bottom, right, top = bounds_of(contour)
    if right - left < 0.07 or top == bottom:
        return False
    return all(abs((x - left) / (right - left) - (y - bottom) / (top - bottom)) < 0.55 for x, y in contour)


def is_bullet(bounds: Bounds, contours: list[Contour]) -> bool:
    """A full disc or square, raised to the middle of the line."""
    left, bottom, right, top = bounds
    is_even = 0.12 < right - left < 0.5 and abs(right - left - top + bottom) < 0.03
    middle, radius = ((left + right) / 2, (bottom + top) / 2), (right - left) / 2
    is_full = len(contours) == 1 and all(math.dist(point, middle) > 0.9 * radius for point in contours[0])
    return is_even and is_full and 0.1 < bottom < 0.35


def dots(contours: list[Contour]) -> Dots | None:
    """None if the outline does not tell."""
    if not contours:
        return None
    bodies, parts = _bodies_and_small_parts(contours)
    above = below = flat = False
    for left, bottom, right, top in map(bounds_of, parts):
        x, y = (left + right) / 2, (bottom + top) / 2
        heights = [height for body in bodies for height, _ in crossings([(b, a) for a, b in body], x)]
        if any(bottom < height < top for height in heights) or (heights and min(heights) < y < max(heights)):
            return None  # a stroke that overlaps the body, or a dot inside a bowl
        if y > max(heights, default=_BASELINE):
            above = True
            flat |= right - left > _FLAT * (top - bottom)
        else:
            below = True
    return Dots(above, below, flat, sum(map(is_dot, parts)))


def _bodies_and_small_parts(contours: list[Contour]) -> tuple[list[Contour], list[Contour]]:
    """Holes are left out. A tooth may be smaller than its dots, but lies nearer to the baseline."""
    areas = list(map(signed_area, contours))
    largest = max(areas, key=abs)
    inked = [contour for contour, area in zip(contours, areas, strict=True) if area * largest > 0]
    bodies = [contour for contour in inked if not is_small(bounds_of(contour))]
    bodies = bodies or [min(inked, key=lambda contour: abs(sum(bounds_of(contour)[1::2]) / 2 - _MIDDLE_OF_TOOTH))]
    return bodies, [contour for contour in inked if not any(contour is body for body in bodies)]


def may_be(found: Dots | None, text: str) -> bool:
    """Whether Arabic letters have their dots and hamzas where an outline has small parts."""
    if found is None or not _DOTS_VARY.isdisjoint(text):
        return True
    if found.above and ("أ" if found.flat else "آ") in text:
        return False
    if found.least > max(sum([_DOT_COUNTS.get(letter, 1) for letter in text]), 1):
        return False
    return found[:2] == (not _DOTTED_ABOVE.isdisjoint(text), not _DOTTED_BELOW.isdisjoint(text))


def coverage(contours: list[Contour], columns: int, rows: int) -> list[float]:
    """The inked share of each cell of a grid that is laid over the glyph's bounds."""
    left, bottom, right, top = bounds_of(*contours)
    cells = [0.0] * (columns * rows)
    step = (right - left) / columns or 1
    for line in range(2 * rows):
        y = bottom + (line + 0.5) * (top - bottom) / (2 * rows)
        turns = sorted(turn for contour in contours for turn in crossings(contour, y))
        winding = 0
        for (start, direction), (end, _) in pairwise(turns):
            winding += direction
            first, last = (start - left) / step, (end - left) / step
            for column in range(int(first), min(int(last) + 1, columns)) if winding else ():
                cells[line // 2 * columns + column] += (min(last, column + 1) - max(first, column)) / 2
    return cells
