"""The columns of a table that has no lines between them: the white channels that run down through its rows."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise, product
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from portal_extract.readers import intervals
from portal_extract.readers.pdf.lines.rows import FIGURE, Interval, Row, is_marker, occupied, rows_of, usual_size
from portal_extract.readers.pdf.lines.segments import Segment

_NARROWEST = 0.5  # in ems, of a channel
_APART, _LEVEL = 0.3, 0.3  # in ems: the space that parts two blocks of lines, and how far off a level one may be
_FEWEST_LEVEL, _MOST = 4, 0.7  # of the blocks beside a gutter: a count, and a share
_WIDEST_SPACE = 1.5  # in ems, of a justified line
_CURRENCIES = set("$£€S")  # accounts set them far from their amounts, and a scan may give S for $
_FEWEST_ROWS = 4  # that show a column to be empty under its header


class Channel(NamedTuple):
    left: float
    right: float
    votes: int = 0  # the lines that it parts, less those that run across it

    @property
    def is_inner(self) -> bool:
        return math.isfinite(self.right - self.left)


OPEN_PAGE = [Channel(-math.inf, math.inf)]


def follow(channels: list[Channel], row: Row, size: float) -> tuple[list[Channel], list[Channel]]:
    """The channels after one more line, from the left, and those of them that it runs across."""
    least = _NARROWEST * size
    edges = [-math.inf, *chain(*occupied(row, least)), math.inf]
    after: list[Channel] = []
    parts: defaultdict[int, list[Channel]] = defaultdict(list)  # what stays white of each channel
    for white in map(Channel, edges[::2], edges[1::2]):
        within = _overlapped(channels, white.left, white.right)
        met = [i for i in within if min(white.right, channels[i].right) - max(white.left, channels[i].left) >= least]
        for index in met:
            # The white of an empty cell speaks for the channels on its two sides, and for none between them.
            votes = int(white.is_inner and index in (met[0], met[-1]))
            left, right, _ = channels[index]
            parts[index].append(Channel(max(white.left, left), min(white.right, right), votes))
        if not met:
            after.append(white._replace(votes=1))
    for index, own in parts.items():
        widest, *rest = sorted(own, key=lambda part: part.left - part.right)
        after += [widest._replace(votes=widest.votes + channels[index].votes), *rest]
    crossed = [channel for index, channel in enumerate(channels) if index not in parts]
    return sorted(after + [c._replace(votes=c.votes - 1) for c in crossed if c.votes > 1]), crossed


def find_columns(rows: list[Row], *, are_cells: bool = False) -> list[Interval]:
    """A merged cell does not fuse two columns, and the wide spaces of a justified line do not part one.

    If the texts are known to be cells, any row that is parted shows a column.
    """
    least = _NARROWEST * usual_size(rows[0])
    return _with_their_headers(list(_parted([occupied(row, least) for row in rows], least, are_cells)), rows)


def _parted(lines: list[list[Interval]], least: float, are_cells: bool) -> Iterator[Interval]:
    pending = [lines]
    while pending:
        lines = pending.pop()
        spans = intervals.merged(chain(*lines), least)
        if len(spans) == 1 and (x := _best_channel(lines, least, are_cells)) is not None:
            spans = [(-math.inf, x), (x + least, math.inf)]
        if len(spans) == 1:
            yield spans[0]
            continue
        for left, right in reversed(spans):
            pending.append([[text for text in line if left <= text[0] and text[1] <= right] for line in lines])


def _best_channel(lines: list[list[Interval]], least: float, are_cells: bool) -> float | None:
    """The left edge of the white that parts most lines, unless more run across it."""
    gaps = [(before[1], after[0]) for line in lines for before, after in pairwise(line)]
    gap_starts, gap_ends = sorted(start for start, _ in gaps), sorted(end for _, end in gaps)
    starts, ends = sorted(text[0] for text in chain(*lines)), sorted(text[1] for text in chain(*lines))
    options = []
    for x in ends if gaps else ():
        parted = bisect_right(gap_starts, x) - bisect_left(gap_ends, x + least)
        across = bisect_left(starts, x + least) - bisect_right(ends, x)
        if parted > 0 and (are_cells or parted >= across):
            options.append((parted - across, x))
    return max(options)[1] if options else None


def _with_their_headers(spans: list[Interval], rows: list[Row]) -> list[Interval]:
    """A header may keep to one side of its column and the cells under it to the other, with no overlap."""
    if len(rows) < _FEWEST_ROWS:
        return spans
    headed = {column for segment in rows[0] for column in columns_under(segment, spans)}
    texts: defaultdict[int, list[str]] = defaultdict(list)
    for segment in (segment for row in rows for segment in row if not crosses(segment, spans)):
        texts[columns_under(segment, spans)[0]].append(segment.text)
    filled = {column for column, own in texts.items() if len(own) > (column in headed)}
    for first, (before, after) in enumerate(pairwise(spans)):
        # The last word of a justified line may stand beyond all others.
        is_stray = any(len(texts[column]) == 1 and texts[column][0].isalpha() for column in {first, first + 1} - headed)
        is_currency = set(texts[first]) <= _CURRENCIES and any(map(FIGURE.fullmatch, texts[first + 1]))
        if is_currency or (is_stray and after[0] - before[1] < _WIDEST_SPACE * rows[0][0].size):
            return _with_their_headers(_joined(spans, first), rows)
    for column in headed - filled:
        if beside := {column - 1, column + 1} & (filled - headed):
            first = min(column, min(beside, key=lambda other: abs(sum(spans[other]) - sum(spans[column]))))
            return _with_their_headers(_joined(spans, first), rows)
    return spans


def _joined(spans: list[Interval], first: int) -> list[Interval]:
    return [*spans[:first], (spans[first][0], spans[first + 1][1]), *spans[first + 2 :]]


def columns_under(segment: Segment, columns: list[Interval]) -> range:
    if hit := _overlapped(columns, segment.left + 1, segment.right - 1):
        return hit
    nearest = min(range(len(columns)), key=lambda i: abs(sum(columns[i]) - segment.left - segment.right))
    return range(nearest, nearest + 1)


def cells_of(line: Row, columns: list[Interval]) -> dict[int, Segment]:
    """The text of a line in each column, as one segment."""
    cells: dict[int, Segment] = {}
    for segment in line:
        for column in columns_under(segment, columns):
            if before := cells.get(column):
                cells[column] = replace(before, text=f"{before.text} {segment.text}", right=segment.right)
            else:
                cells[column] = segment
    return cells


def is_amount(segment: Segment) -> bool:
    return bool(FIGURE.fullmatch(segment.text)) and not is_marker(segment)


def crosses(segment: Segment, spans: list[Interval]) -> bool:
    return len(_overlapped(spans, segment.left, segment.right)) > 1


def _overlapped(spans: list[Interval] | list[Channel], left: float, right: float) -> range:
    return range(bisect_right(spans, left, key=itemgetter(1)), bisect_left(spans, right, key=itemgetter(0)))


def share_rows(first: list[Segment], second: list[Segment], size: float) -> bool:
    """Whether the blocks of lines on the two sides of a gutter are level, as cells are and columns of text are not.

    It is asked only of a scan, since the order of drawing tells better.
    """
    if any(segment.order for segment in first + second):
        return False
    sides = rows_of(first), rows_of(second)
    if _are_values(*sides, size) or _are_values(*sides[::-1], size):
        return True
    steps = sorted(below[0].baseline - above[0].baseline for rows in sides for above, below in pairwise(rows))
    if len(steps) < _FEWEST_ROWS:
        return False
    apart = max(steps[len(steps) // 4], size) + _APART * size
    stacks = [[_blocks(side, span, apart) for span in occupied(side, size)] for side in (first, second)]
    for one, other in product(*stacks):
        fewer, more = sorted((one, other), key=len)
        level = sum(any(are_level(block, beside, size) for beside in more) for block in fewer)
        if level >= max(_FEWEST_LEVEL, _MOST * len(fewer), len(more) / 2):
            return True
    return False


def _are_values(rows: list[Row], labels: list[Row], size: float) -> bool:
    """Whether most lines of one side have a figure, and each of those is level with a line of the other."""
    values = [row[0].baseline for row in rows if any(map(is_amount, row))]
    is_level = all(any(abs(label[0].baseline - y) < _LEVEL * size for label in labels) for y in values)
    return is_level and len(values) >= max(_FEWEST_LEVEL, len(rows) / 2)


def _blocks(segments: list[Segment], span: Interval, apart: float) -> list[Interval]:
    return intervals.merged([(s.baseline, s.baseline) for s in segments if span[0] <= s.left < span[1]], apart)


def are_level(one: Interval, other: Interval, size: float) -> bool:
    """Whether two texts, given by where they begin and end, have the same top or the same middle."""
    return min(abs(one[0] - other[0]), abs(sum(one) - sum(other)) / 2) < _LEVEL * size
