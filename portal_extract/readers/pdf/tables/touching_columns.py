"""Separates columns that almost touch. A spreadsheet aligns figures to one side and words to the other."""

import statistics
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from operator import attrgetter

from portal_extract.readers.pdf.page import RulingLine, Unit

_LEAST_ROWS = 4
_MOST_TRIED = 8  # edges, so that a page of figures does not cost the square of their number
_WIDENING = 0.75  # in ems: enough for layout to see a gap between columns


def separate_touching_columns(units: list[Unit], rules: list[RulingLine]) -> None:
    """Move a column of figures away from the words beside it, where neither a space nor a line parts them."""
    edges: defaultdict[tuple[int, int], list[Unit]] = defaultdict(list)  # by the side, -1 for left, and its place
    for unit in [unit for unit in units if unit.text[-1:].isdecimal() and len(unit.text) < 16]:
        edges[-1, round(unit.left)].append(unit)
        edges[1, round(unit.right)].append(unit)
    borders = {round(rule.at) + offset for rule in rules if not rule.horizontal for offset in range(-4, 5)}
    aligned = [edge for edge, digits in edges.items() if len(digits) >= _LEAST_ROWS and edge[1] not in borders]
    if not aligned or not any(" " in unit.text for unit in units):
        return
    sides = {-1: sorted(units, key=attrgetter("right")), 1: sorted(units, key=attrgetter("left"))}
    for side, x in sorted(aligned, key=lambda edge: -len(edges[edge]))[:_MOST_TRIED]:
        digits = edges[side, x]
        if _is_column_boundary(digits, side, sides[side]):
            for figure in [_figure(digit, side, units) for digit in digits]:
                for unit in figure:
                    unit.left -= side * _WIDENING * unit.size
                    unit.right -= side * _WIDENING * unit.size


def _extent(unit: Unit, side: int) -> tuple[float, float]:
    """Its edges on an axis that runs from the figures to the words."""
    return (unit.left, unit.right) if side > 0 else (-unit.right, -unit.left)


def _is_column_boundary(digits: list[Unit], side: int, units: list[Unit]) -> bool:
    """`units` are sorted by the edge that faces the figures."""
    edge, size = statistics.median(_extent(digit, side)[1] for digit in digits), digits[0].size
    facing = attrgetter("left" if side > 0 else "right")
    start, end = sorted(bisect_left(units, side * (edge + reach * size), key=facing) for reach in (-0.05, 0.35))
    beyond = units[start:end]
    if len(beyond) < _LEAST_ROWS:
        return False
    faced = [[unit for unit in beyond if abs(unit.baseline - digit.baseline) < 0.4 * size] for digit in digits]
    parted = [
        digit
        for digit, found in zip(digits, faced, strict=True)
        if found and all(unit.text[:1].isalpha() and _extent(unit, side)[0] - edge > 0.1 * size for unit in found)
    ]
    return len(parted) >= max(_LEAST_ROWS, 0.7 * len(digits)) and all(_figure(d, side, units) for d in parted[:3])


def _figure(digit: Unit, side: int, units: list[Unit]) -> list[Unit]:
    """The glyphs of its cell. None unless an earlier cell stands well clear, as the number of a list item has none."""
    level = (unit for unit in units if abs(unit.baseline - digit.baseline) < 0.4 * digit.size)
    line = [unit for unit in level if _extent(unit, side)[0] <= _extent(digit, side)[0]]
    line.sort(key=lambda unit: -_extent(unit, side)[0])
    for count, (unit, before) in enumerate(pairwise(line), 1):
        if _extent(unit, side)[0] - _extent(before, side)[1] > (_WIDENING + 0.8) * digit.size:
            return line[:count]
    return []
