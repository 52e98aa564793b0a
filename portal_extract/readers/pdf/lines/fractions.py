"""Fractions that are set in two lines, rebuilt as one: (a+b)/4."""

from bisect import bisect_left
from operator import attrgetter

from msgspec.structs import replace

from portal_extract.readers.pdf.characters import WORD_GAP
from portal_extract.readers.pdf.lines.rows import Row, rows_of
from portal_extract.readers.pdf.lines.segments import find_segments
from portal_extract.readers.pdf.page import NO_CODE, RulingLine, Unit
from portal_extract.text.numerals import as_one_term

# All in ems. A fraction's bar is level with the middle of the sign beside it. An underline lies lower.
_LOWEST_BAR, _HIGHEST_BAR = 0.15, 0.45  # above the baseline of that sign
_BESIDE = 1.2  # from the end of the bar to that sign
_ABOVE, _BELOW = 1.0, 1.4  # from the bar to the baselines of the numerator and of the denominator
_OVERHANG = 0.5  # of the bar beyond the wider of the two, and between their middles
_SHORTEST_BAR, _LARGEST_TYPE = 3, 30  # points


def with_fractions(units: list[Unit], rules: list[RulingLine]) -> list[Unit]:
    """One unit takes the place of each fraction's glyphs. Short bars come first, as they may lie within long ones."""
    bars = [rule for rule in rules if rule.horizontal and rule.end - rule.start > _SHORTEST_BAR]
    if not bars:
        return units
    lines = sorted(units, key=attrgetter("baseline"))
    for bar in sorted(bars, key=lambda bar: bar.end - bar.start):
        level = _between(lines, bar.at, bar.at + _HIGHEST_BAR * _LARGEST_TYPE)
        sign = next((unit for unit in level if _is_beside(unit, bar)), None)
        if sign and not _meets_border(bar, rules) and (found := _fraction(bar, sign, lines)):
            fraction, parts = found
            taken = set(map(id, parts))
            units = [*(unit for unit in units if id(unit) not in taken), fraction]
            lines = sorted(units, key=attrgetter("baseline"))
    return units


def _between(lines: list[Unit], top: float, bottom: float) -> list[Unit]:
    start, end = (bisect_left(lines, y, key=attrgetter("baseline")) for y in (top, bottom))
    return lines[start:end]


def _meets_border(bar: RulingLine, rules: list[RulingLine]) -> bool:
    return any(
        not rule.horizontal and rule.start - 1 < bar.at < rule.end + 1 and bar.start - 1 < rule.at < bar.end + 1
        for rule in rules
    )


def _fraction(bar: RulingLine, sign: Unit, lines: list[Unit]) -> tuple[Unit, list[Unit]] | None:
    """The fraction around this bar, if there is one, with the units that it is made of."""
    near = _between(lines, bar.at - _ABOVE * sign.size, bar.at + _BELOW * sign.size)
    crossed = [unit for unit in near if bar.start < (unit.left + unit.right) / 2 < bar.end]
    above = [unit for unit in crossed if unit.baseline < bar.at]
    below = [unit for unit in crossed if unit.baseline >= bar.at]
    terms = [rows_of(find_segments(side)) for side in (above, below)]
    if not all(terms) or not _fits(bar, terms, _OVERHANG * sign.size):
        return None
    text = "/".join(as_one_term(" ".join(segment.logical() for row in rows for segment in row)) for rows in terms)
    is_doubtful = any(len(rows) > 1 for rows in terms) or any(unit.doubtful for unit in above + below)
    fraction = replace(sign, text=text, left=bar.start, right=bar.end, code=NO_CODE, is_run=False, doubtful=is_doubtful)
    touches = abs(bar.start - sign.right) <= WORD_GAP * sign.size
    if touches and sign.text[-1].isdecimal():  # or 1 and 1/2 would read as 11/2
        fraction.text = f" {text}"
    return fraction, above + below


def _fits(bar: RulingLine, terms: list[list[Row]], slack: float) -> bool:
    """Whether both terms are centred on the bar, and the wider one is as long as it."""
    extents = [(min(row[0].left for row in rows), max(row[-1].right for row in rows)) for rows in terms]
    are_centred = all(abs(left + right - bar.start - bar.end) < 2 * slack for left, right in extents)
    return are_centred and abs(bar.end - bar.start - max(right - left for left, right in extents)) <= 2 * slack


def _is_beside(unit: Unit, bar: RulingLine) -> bool:
    if not _LOWEST_BAR * unit.size < unit.baseline - bar.at < _HIGHEST_BAR * unit.size or not unit.text.strip():
        return False
    return -1 < max(bar.start - unit.right, unit.left - bar.end) < _BESIDE * unit.size
