"""Where the rows of a table start, if neither rules nor the order of drawing tell. A scan has no such order.

Each way of cutting the lines into rows has a cost: the evidence against it. The cheapest is chosen.
"""

from itertools import chain, pairwise

from portal_extract.readers.pdf.lines.rows import FIGURE, Interval, first_word_width, runs_right_to_left
from portal_extract.readers.pdf.lines.segments import Segment

Cells = dict[int, Segment]  # of one line, by column

# Lengths are in ems.
WIDEST_LEADING = 2.3  # lines further apart are not those of one cell
_SLACK, _SCANNED_SLACK = 0.15, 0.3  # by how much the leading of one cell varies
_OVERLAP = 0.9  # lines that are closer cannot be in two rows
_FULL, _SINGLE_SPACED = 5, 1.4  # the most room at the end of a line that wraps, and its step
_LEVEL = 0.35
_MOST_LINES = 30  # in one row
# Costs. That of a row is 1, so lines are joined unless the evidence against it weighs more.
_WRAPS, _MAY_WRAP, _HAS_ROOM, _IMPOSSIBLE = 0.1, 0.55, 1.1, 4.0  # of joining a line to the one above in its column
_NEW_LABEL = 1.7  # the same in the first column, where the line above has room
_OUT_OF_LINE = 0.5  # a cell that is level neither with the top nor with the middle of its row
_LONE_CELL = 0.5  # a row that has no other
_CLOSE_ROW = 0.6  # a row that is as close as a wrapped line, in a table that sets its rows apart


def row_starts(lines: list[Cells], columns: list[Interval], size: float) -> set[int]:
    """The index of the first line of each row."""
    stacks = [[line[column] for line in lines if column in line] for column in range(len(columns))]
    steps = [below.baseline - above.baseline for stack in stacks for above, below in pairwise(stack)]
    slack = _SCANNED_SLACK if any(segment.is_recognised for segment in lines[0].values()) else _SLACK
    widest = min(max(min(steps, default=0), size) + slack * size, WIDEST_LEADING * size)
    joins: dict[int, float] = {}
    first = len(columns) - 1 if runs_right_to_left(chain(*stacks), False) else 0
    for stack, (left, right) in zip(stacks, columns, strict=True):
        width = right - left if any(" " in segment.text for segment in stack) else float("inf")
        joins |= {id(below): _join_cost(above, below, width, widest) for above, below in pairwise(stack)}
    joins |= {id(label): _NEW_LABEL for label in stacks[first][1:] if joins[id(label)] == _HAS_ROOM}
    cuts = _cut_costs(lines, size, widest)
    best = [(0.0, 0)]  # for the first so many lines: their cost, and where their last row starts
    for end in range(1, len(lines) + 1):
        options = []
        for start in reversed(range(max(end - _MOST_LINES, 0), end)):
            cost = _row_cost(lines[start:end], joins, size)
            options.append((best[start][0] + cuts[start] + cost, start))
            if cost >= _IMPOSSIBLE:
                break
        best.append(min(options))
    found, start = set(), len(lines)
    while start:
        found.add(start := best[start][1])
    return found


def _join_cost(above: Segment, below: Segment, width: float, widest_step: float) -> float:
    """A text wraps if its line had no room for the next word."""
    step = below.baseline - above.baseline
    goes_on = (
        below.text[0].islower() and above.text[-1].isalpha() and width - (above.right - above.left) < _FULL * above.size
    )
    if goes_on and step < _SINGLE_SPACED * below.size:
        return 0
    if step > widest_step or all(FIGURE.fullmatch(s.text) for s in (above, below)):
        return _IMPOSSIBLE
    if all(segment.logical().endswith(":") for segment in (above, below)):
        return _HAS_ROOM  # two labels
    if above.logical().endswith((",", "،")) or (below.text[0].islower() and not above.text[0].islower()):
        return _WRAPS
    if FIGURE.fullmatch(below.text) or width - (above.right - above.left) > first_word_width(below):
        return _HAS_ROOM
    return _MAY_WRAP if below.text[0].isupper() or len(below.text) > len(above.text) / 2 else _WRAPS


def _cut_costs(lines: list[Cells], size: float, widest_step: float) -> list[float]:
    """Of starting a row at each line."""
    baselines = [min(segment.baseline for segment in line.values()) for line in lines]
    steps = [below - above for above, below in pairwise(baselines)]
    close = _CLOSE_ROW if sum(step > widest_step for step in steps) > 1 else 0
    return [0, *(_IMPOSSIBLE if step < _OVERLAP * size else 1 if step > widest_step else 1 + close for step in steps)]


def _row_cost(lines: list[Cells], joins: dict[int, float], size: float) -> float:
    cells = [[line[column] for line in lines if column in line] for column in {c for line in lines for c in line}]
    extents = [(cell[0].baseline, cell[-1].baseline) for cell in cells]
    first, last = min(top for top, _ in extents), max(bottom for _, bottom in extents)
    off_top = sum(top - first > _LEVEL * size for top, _ in extents)
    off_middle = sum(abs(top + bottom - first - last) / 2 > _LEVEL * size for top, bottom in extents)
    cost = sum(joins[id(segment)] for cell in cells for segment in cell[1:])
    cost += _OUT_OF_LINE * min(off_top, off_middle)
    return cost + _LONE_CELL if len(cells) == 1 else cost
