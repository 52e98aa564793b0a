"""Which digit an outline looks like. Words cannot show that a map swaps two digits, but their shapes do.

scripts/make_digit_templates.py makes the templates from freely licensed fonts.
"""

import json
import math
from functools import cache
from importlib.resources import files

from portal_extract.readers.pdf.fonts.glyph_shapes import coverage
from portal_extract.readers.pdf.fonts.program import Contour, bounds_of

TEMPLATES = files(__package__) / "digit_templates.json"
_COLUMNS, _ROWS = 5, 7
# So many times nearer to another digit: true of 98% of wrong claims, and of 2 in 585 sound digits of real fonts.
_CLEARLY_NEARER = 1.3
_UNLIKE = 0.7  # further from its templates than any of those sound digits


def features(contours: list[Contour]) -> list[float]:
    """Where the ink lies, whatever the weight of the font, then the glyph's proportion and whether it is a mere dot."""
    cells = coverage(contours, _COLUMNS, _ROWS)
    length = math.hypot(*cells) or 1
    left, bottom, right, top = bounds_of(*contours)
    width, height = right - left, top - bottom
    return [*(cell / length for cell in cells), 0.5 * min(width / (height or 1), 1), 0.4 * (height < 0.28)]


@cache
def _templates() -> dict[int, list[list[float]]]:
    """By value, in all three sets of digits: Persian fonts draw their own in the slots of the Western ones."""
    listed: dict[str, list[list[int]]] = json.loads(TEMPLATES.read_text("utf-8"))
    return {int(value): [[part / 100 for part in shape] for shape in shapes] for value, shapes in listed.items()}


def distances(contours: list[Contour]) -> dict[int, float]:
    shape = features(contours)
    return {value: min([math.dist(shape, other) for other in others]) for value, others in _templates().items()}


def rules_out(contours: list[Contour] | None, digit: str) -> bool:
    """Whether the outline is clearly that of another digit, or of none."""
    if not contours:
        return False
    found = distances(contours)
    return found[int(digit)] > min(_CLEARLY_NEARER * min(found.values()) + 0.03, _UNLIKE)


def nearest(contours: list[Contour] | None) -> int | None:
    if not contours:
        return None
    found = distances(contours)
    return min(found, key=found.__getitem__)
