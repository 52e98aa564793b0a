"""Tables whose cells are filled rectangles, with white lines or white paper between them."""

from portal_extract.model import Box
from portal_extract.readers.pdf.geometry import area, intersection
from portal_extract.readers.pdf.page import RulingLine
from portal_extract.readers.pdf.tables.grids import merge_rules

_NEAR = 3.0  # points


def rules_between_shades(white_rules: list[RulingLine], shades: list[Box]) -> list[RulingLine]:
    """The white lines that a reader sees, because some of their length lies on shading or along its edge."""
    if not white_rules or not shades:
        return []
    seen = []
    for rule in merge_rules(white_rules):
        left, top, right, bottom = rule.box
        around = left - _NEAR, top - _NEAR, right + _NEAR, bottom + _NEAR
        if any(area(intersection(around, shade)) for shade in shades):
            seen.append(rule)
    return seen
