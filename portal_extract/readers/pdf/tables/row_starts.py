"""Where the rows of a table start, if neither rules nor the order of drawing tell. A scan has no such order.

Each way of cutting the lines into rows has a cost: the evidence against it. The cheapest is chosen.
"""

from bisect import bisect
from itertools import chain, pairwise

from portal_extract.readers.pdf.lines.rows import FIGURE, MARKER, Interval, first_word_width, runs_right_to_left
from portal_extract.readers.pdf.lines.segments import Segment

Cells = dict[int, Segment]  # of one line, by column

# Lengths are in ems.
WIDEST_LEADING = 2.3  # lines further apart are not those of one cell
_SLACK, _SCANNED_SLACK = 0.15, 0.3  # by how much the leading of one cell varies
_OVERLAP = 0.9  # lines that are closer are in one row, unless one is a merged cell's
_FULL, _SINGLE_SPACED = 5, 1.5  # the most room at the end of a line that wraps, and its step
_LEVEL, _ITEM_SPACE = 0.35, 0.4
_MOST_LINES = 30  # in one row
# Costs, fitted on ruled tables of real files. That of a row is 1, so lines are joined unless more speaks against it.
# Of joining a line to the one above it in its column:
_GOES_ON, _WRAPS, _MAY_WRAP, _HAS_ROOM, _IMPOSSIBLE = -0.3, 0.1, 0.55, 1.1, 8.0
_NEW_LABEL = 1.7  # in the first column, where the line above has room
# Of a row:
_OUT_OF_LINE = 0.6  # for each cell that is level neither with the top nor with the middle of the others
_EMPTY = 0.6  # times the share of its cells that are empty
_CLOSE_ROW = 0.4  # it is as close as a wrapped line, in a table that sets its rows apart
_OVERLAPPING = 1.0


def row_starts(lines: list[Cells], columns: list[Interval], size: float) -> set[int]:
    """The index of the first line of each row."""
    stacks = [[line[column] for line in lines if column in line] for column in range(len(columns))]
    steps = [below.baseline - above.baseline for stack in stacks for above, below in pairwise(stack)]
    slack = _SCANNED_SLACK if any(segment.is_recognised for segment in lines[0].values()) else _SLACK
    widest = min(max(min(steps, default=0), size) + slack * size, WIDEST_LEADING * size)
    first = len(columns) - 1 if runs_right_to_left(chain(*stacks), False) else 0
    joins: dict[int, float] = {}
    for index, (stack, (left, right)) in enumerate(zip(stacks, columns, strict=True)):
        width = right - left if any(" " in segment.text for segment in stack) else float("inf")
        for above, below in pairwise(stack):
            cost = _join_cost(above, below, width, widest, size)
            joins[id(below)] = _NEW_LABEL if cost == _HAS_ROOM and index == first else cost
    cuts = _cut_costs(lines, size, widest)
    best = [(0.0, 0)]  # for the first so many lines: their cost, and where their last row starts
    for end in range(1, len(lines) + 1):
        options = []
        for start in reversed(range(max(end - _MOST_LINES, 0), end)):
            cost = _row_cost(lines[start:end], len(columns), joins, size)
            options.append((best[start][0] + cuts[start] + cost, start))
            if cost >= _IMPOSSIBLE:
                break
        best.append(min(options))
    found, start = set(), len(lines)
    while start:
        found.add(start := best[start][1])
    return found


def _join_cost(above: Segment, below: Segment, width: float, widest_step: float, size: float) -> float:
    """A text wraps if its line had no room for the next word."""
    step, room = below.baseline - above.baseline, width - (above.right - above.left)
    upper, lower = above.logical(), below.logical()
    is_lower_case = lower[0].islower() and not MARKER.match(lower)
    breaks_off = (upper[-1].isalpha() or upper[-1] in ",-") and room < _FULL * size
    # Spaced lines that both open in lower case may be cells that all do.
    reach = _SINGLE_SPACED * size if upper[0].islower() else max(_SINGLE_SPACED * size, widest_step)
    if is_lower_case and breaks_off and step < reach:
        return _GOES_ON
    if FIGURE.fullmatch(upper) and FIGURE.fullmatch(lower):
        return _IMPOSSIBLE
    if MARKER.match(lower) and not lower[0].isalnum() and step < widest_step + _ITEM_SPACE * size:
        return _MAY_WRAP  # the next item of a list in the cell
    if step > widest_step:
        return _IMPOSSIBLE
    if upper.endswith(":") and lower.endswith(":"):
        return _HAS_ROOM  # two labels
    if upper.endswith((",", "،")) or (is_lower_case and not upper[0].islower()):
        return _WRAPS
    if FIGURE.fullmatch(lower) or room > first_word_width(below):
        return _HAS_ROOM
    return _MAY_WRAP if lower[0].isupper() or lower[0].isdigit() or len(lower) > len(upper) / 2 else _WRAPS


def _cut_costs(lines: list[Cells], size: float, widest_step: float) -> list[float]:
    """Of starting a row at each line."""
    baselines = [min(segment.baseline for segment in line.values()) for line in lines]
    steps = [below - above for above, below in pairwise(baselines)]
    sets_apart = sum(step > widest_step for step in steps) > 1
    costs, fullest = [0.0], max(map(len, lines))
    for step, line in zip(steps, lines[1:], strict=True):
        is_close = sets_apart and step <= widest_step and (len(line) < fullest or step < _SINGLE_SPACED * size)
        costs.append(1 + _OVERLAPPING if step < _OVERLAP * size else 1 + _CLOSE_ROW if is_close else 1)
    return costs


def _row_cost(lines: list[Cells], columns: int, joins: dict[int, float], size: float) -> float:
    cells = [[line[column] for line in lines if column in line] for column in {c for line in lines for c in line}]
    tops = [cell[0].baseline for cell in cells]
    middles = [(cell[0].baseline + cell[-1].baseline) / 2 for cell in cells]
    level = max(_most_level(tops, _LEVEL * size), _most_level(middles, _LEVEL * size))
    cost = sum(joins[id(segment)] for cell in cells for segment in cell[1:])
    return cost + _OUT_OF_LINE * (len(cells) - level) + _EMPTY * (1 - len(cells) / columns)


def _most_level(heights: list[float], reach: float) -> int:
    heights.sort()
    return max(bisect(heights, height + reach) - index for index, height in enumerate(heights))
