"""Tables whose cells are filled rectangles, with white lines or white paper between them."""

from collections import defaultdict

from portal_extract.model import Box
from portal_extract.readers.pdf.page import RulingLine
from portal_extract.readers.pdf.tables.grids import merge_rules

_NEAR = 3.0  # points
_STRIP = 16  # points: the height of the strips that shades are indexed by


def rules_between_shades(white_rules: list[RulingLine], shades: list[Box]) -> list[RulingLine]:
    """The white lines that a reader sees, because some of their length lies on shading or along its edge."""
    if not white_rules or not shades:
        return []
    strips: defaultdict[int, list[Box]] = defaultdict(list)
    for left, top, right, bottom in shades:
        for strip in _strips(top - _NEAR, bottom + _NEAR):
            strips[strip].append((left - _NEAR, top - _NEAR, right + _NEAR, bottom + _NEAR))
    seen = []
    for rule in merge_rules(white_rules):
        left, top, right, bottom = rule.box
        near = (box for strip in _strips(top, bottom) for box in strips.get(strip, ()))
        if any(box[0] < right and box[1] < bottom and left < box[2] and top < box[3] for box in near):
            seen.append(rule)
    return seen


def _strips(top: float, bottom: float) -> range:
    return range(int(top // _STRIP), int(bottom // _STRIP) + 1)
