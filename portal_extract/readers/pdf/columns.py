"""Reading order: cutting a page into columns of text, around the titles and tables that span them."""

import statistics
from bisect import bisect
from collections.abc import Iterator
from heapq import nlargest
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter

from msgspec import Struct

from portal_extract.readers.pdf.grids import Grid
from portal_extract.readers.pdf.page import Page
from portal_extract.readers.pdf.rows import (
    MARKER,
    Interval,
    Row,
    is_marker,
    occupied,
    rows_of,
    runs_right_to_left,
    usual_size,
)
from portal_extract.readers.pdf.segments import WIDE_GAP, Segment

Item = Segment | Grid
_Strip = list[Item]  # items that overlap vertically
_NARROWEST_COLUMN = 7  # in ems
_MOST_TRIED = 16  # gutters: where so many of the tallest part no columns, the page is a table or a drawing


class _Gutter(Struct):
    left: float
    right: float
    first: int  # of the strips that it runs through
    end: int


def columns_of(items: list[Item], page: Page, right_to_left: bool) -> Iterator[list[Item]]:
    """Groups of items that each read from the top down, in reading order."""
    pending = [items]
    while pending:
        if part := pending.pop():
            pieces = _cut(part, page, right_to_left)
            if pieces:
                pending += reversed(pieces)
            else:
                yield part


def _cut(items: list[Item], page: Page, right_to_left: bool) -> list[list[Item]]:
    """What lies above the tallest gutter, its two sides, and what lies below. Nothing if there is no gutter."""
    segments = _segments(items)
    if len(segments) < 4:
        return []
    size, strips = usual_size(segments), _strips(items)
    gutters = _gutters(strips, WIDE_GAP * size)
    for gutter in nlargest(_MOST_TRIED, gutters, key=lambda gutter: sum(map(len, strips[gutter.first : gutter.end]))):
        backwards = runs_right_to_left(_segments(_flat(strips[gutter.first : gutter.end])), right_to_left)
        _trim(gutter, strips, backwards, size)
        inside = _flat(strips[gutter.first : gutter.end])
        left, right = [i for i in inside if i.right <= gutter.left], [i for i in inside if i.right > gutter.left]
        first, second = (right, left) if backwards else (left, right)
        if _are_columns(first, second, size) and not _is_ruled_across(gutter, inside, page):
            return [_flat(strips[: gutter.first]), first, second, _flat(strips[gutter.end :])]
    return []


def _segments(items: list[Item]) -> list[Segment]:
    return [item for item in items if isinstance(item, Segment)]


def _flat(strips: list[_Strip]) -> list[Item]:
    return [item for strip in strips for item in strip]


def _strips(items: list[Item]) -> list[_Strip]:
    strips: list[_Strip] = []
    middle = float("-inf")
    for item in sorted(items, key=attrgetter("top")):
        if item.top > middle:
            strips.append([])
            middle = (item.top + item.bottom) / 2
        strips[-1].append(item)
    return strips


def _gutters(strips: list[_Strip], least: float) -> list[_Gutter]:
    """Each gap within a strip, or between it and the next, followed up and down for as long as it stays open."""
    spans = [occupied(strip, least) for strip in strips]
    gutters: list[_Gutter] = []
    for index, strip in enumerate(strips):
        staggered = len(spans[index]) == 1 and index + 1 < len(strips)
        for (_, left), (right, _) in pairwise(
            occupied(strip + strips[index + 1], least) if staggered else spans[index]
        ):
            if any(g.first <= index < g.end and g.left < right and g.right > left for g in gutters):
                continue
            gutter = _Gutter(left, right, index, index + 1)
            while gutter.end < len(strips) and _narrow(gutter, spans[gutter.end], least):
                gutter.end += 1
            while gutter.first and _narrow(gutter, spans[gutter.first - 1], least):
                gutter.first -= 1
            gutters.append(gutter)
    return [gutter for gutter in gutters if gutter.end - gutter.first > 1]


def _narrow(gutter: _Gutter, spans: list[Interval], least: float) -> bool:
    edges = [gutter.left, *(x for span in spans if span[1] > gutter.left and span[0] < gutter.right for x in span)]
    left, right = max(zip(edges[::2], [*edges[1::2], gutter.right], strict=True), key=lambda gap: gap[1] - gap[0])
    if right - left < least:
        return False
    gutter.left, gutter.right = left, right
    return True


def _trim(gutter: _Gutter, strips: list[_Strip], backwards: bool, size: float) -> None:
    """Leave out short lines above and below the columns, which keep clear of the gutter only by chance."""

    def sides(index: int) -> set[bool]:
        return {(item.right > gutter.left) == backwards for item in strips[index]}  # True for the side read first

    def space_above(index: int) -> float:
        return min(item.top for item in strips[index]) - max(item.bottom for item in strips[index - 1])

    def drawn_before(index: int, later: int) -> bool:
        """Whether the first column had come this far down before a line of the second was drawn."""
        others = (s.order for s in _segments(strips[later]) if (s.right > gutter.left) != backwards)
        return 0 < min((s.order for s in _segments(strips[index])), default=0) < max(others, default=0)

    second = [index for index in range(gutter.first, gutter.end) if False in sides(index)]
    if len(second) < 2:
        return
    usual = statistics.median(space_above(index) for index in range(gutter.first + 1, gutter.end))
    for above, below in pairwise(second):  # a heading between two sets of columns leaves a hole in the second
        heading = below - above == 2 and all(isinstance(i, Segment) and i.size > 1.1 * size for i in strips[above + 1])
        apart = heading and min(space_above(above + 1) - 0.5 * size, space_above(below)) > max(usual, 0)
        if apart and not drawn_before(above + 1, above):
            gutter.end = above + 1
            return
    tail = [index for index in range(second[-1] + 1, gutter.end) if not drawn_before(index, second[-1])]
    if tail and drawn_before(second[-1], second[0]):
        gutter.end = tail[0]
    elif gutter.end < len(strips) and not _is_small_print(strips[gutter.end], size):
        gutter.end = next((index for index in tail if space_above(index) > usual + 0.5 * size), gutter.end)
    while gutter.first < second[1] and sides(gutter.first) == {False} and space_above(gutter.first + 1) > usual + size:
        gutter.first += 1
    while gutter.end - 1 > second[0] and _is_small_print(strips[gutter.end - 1], size) and gutter.end < len(strips):
        gutter.end -= 1  # the first of the footnotes that span the columns


def _is_small_print(strip: _Strip, size: float) -> bool:
    return all(isinstance(item, Segment) and item.size < 0.9 * size for item in strip)


def _is_ruled_across(gutter: _Gutter, inside: list[Item], page: Page) -> bool:
    top, bottom = min(item.top for item in inside), max(item.bottom for item in inside)
    across = (r for r in page.rules if r.horizontal and r.start < gutter.left and r.end > gutter.right)
    return sum(top < rule.at < bottom for rule in across) > 1


def _are_columns(first: list[Item], second: list[Item], size: float) -> bool:
    """Columns of running text, as against the columns of a table or the markers of a list."""
    if not first or not second:
        return False
    sides = [rows_of(_segments(side)) for side in (first, second)]
    if not all(sides):
        return any(len(rows) > 3 and _is_prose(rows, size) for rows in sides) or not any(sides)
    if not _stand_side_by_side(min(sides, key=len), max(reversed(sides), key=len), size):
        return False
    blocks = _drawn_blocks(*sides)
    if (
        len(blocks) == 2
        and len(sides[0]) > 1
        and (_is_wordy(sides[0]) or _are_address_blocks(blocks[0], blocks[1], size))
    ):
        return True
    if all(_is_list(rows) for rows in sides):
        return True
    alternate = len(blocks) > 3
    if alternate and min(map(len, sides)) < 3:
        return False
    translation = runs_right_to_left(_segments(first), False) != runs_right_to_left(_segments(second), False)
    if not translation and (_rows_start_together(sides[0], sides[1], size) or _are_cells(blocks, size)):
        return False
    prose = [_is_prose(rows, size) for rows in sides]
    if all(prose):
        return (len(sides[0]) > 2 and len(sides[1]) > 1) or len(sides[0]) > 4
    if alternate:
        return False
    # The last column may hold only a few lines, and a side bar anything.
    ends_early = len(sides[0]) > 5 and sides[1][-1][0].baseline < sides[0][len(sides[0]) // 2][0].baseline
    if prose[0] and ends_early and not any(is_marker(row[0]) for row in sides[1]):
        return True
    baselines = {round(row[0].baseline) for row in sides[0]}
    level = sum(round(row[0].baseline) in baselines for row in sides[1])
    shorter = min(sides, key=len)
    return any(prose) and len(shorter) > 3 and level < 0.3 * len(shorter) and _is_dense(shorter, size)


def _stand_side_by_side(shorter: list[Row], longer: list[Row], size: float) -> bool:
    """Headings at one margin and short lines at the other leave a gap too, but take turns down the page."""
    baselines = [row[0].baseline for row in longer]
    reaches = ((row[0].baseline - 1.1 * size, row[0].baseline + 1.1 * size) for row in shorter)
    return sum(bisect(baselines, top) < bisect(baselines, bottom) for top, bottom in reaches) > 0.4 * len(shorter)


def _drawn_blocks(first: list[Row], second: list[Row]) -> list[Row]:
    """What the producer drew before each change of side: two blocks for columns, two a row for a table."""
    drawn = [(segment, rows is first) for rows in (first, second) for row in rows for segment in row if segment.order]
    drawn.sort(key=lambda pair: pair[0].order)
    return [[segment for segment, _ in block] for _, block in groupby(drawn, itemgetter(1))]


def _are_cells(blocks: list[Row], size: float) -> bool:
    """Whether each wrapped block is followed by one that starts level with it."""
    wrapped = [(a, b) for a, b in pairwise(blocks) if a[-1].baseline > max(a[0].baseline, b[0].baseline) + size]
    level = sum(abs(a[0].baseline - b[0].baseline) < 0.3 * size for a, b in wrapped)
    return level > 1 and level > 0.6 * len(wrapped)


def _are_address_blocks(one: Row, other: Row, size: float) -> bool:
    """A few short lines on either side, as in a letterhead or over two signatures, drawn one straight after another."""
    one = [segment for segment in one if segment.bottom > other[0].top]
    short = all(1 < len(block) < 8 and len(occupied(block, WIDE_GAP * size)) == 1 for block in (one, other))
    return short and other[0].order - one[-1].order < len(one[-1].text) + len(other[0].text)


def _is_wordy(rows: list[Row]) -> bool:
    """Whether lines run on into each other, unlike labels that a form fills in later."""
    texts = [segment for row in rows for segment in row if not is_marker(segment)]
    words = sum(segment.text.count(" ") + 1 for segment in texts)
    labels = sum(segment.logical().endswith(":") for segment in texts)
    return words > 2.3 * len(texts) and labels < len(texts) / 2 and _is_dense(rows, 1.15 * usual_size(texts))


def _is_prose(rows: list[Row], size: float) -> bool:
    """Whether the text fills its lines, in each of the columns that it may have itself."""
    segments = [segment for row in rows for segment in row]
    spans = occupied((segment for segment in segments if not is_marker(segment)), WIDE_GAP * size)
    for left, right in spans:
        lines = [line for row in rows if (line := [s for s in row if left <= s.left < right])]
        if len(lines) < 3 and len(spans) > 1:
            continue
        full = [line for line in lines if line[-1].right - line[0].left > 0.72 * (right - left)]
        words = sum(segment.text.count(" ") + 1 for line in full for segment in line)
        tabular = sum(any(b.left - a.right > 3 * size for a, b in pairwise(line)) for line in lines) > 0.6 * len(lines)
        if right - left < _NARROWEST_COLUMN * size or len(full) < 0.3 * len(lines) or words < 3 * len(full) or tabular:
            return False
    return bool(spans)


def _is_dense(rows: list[Row], size: float) -> bool:
    return statistics.median(below[0].baseline - above[0].baseline for above, below in pairwise(rows)) < 2 * size


def _is_list(rows: list[Row]) -> bool:
    marked = sum((len(row) > 1 and (is_marker(row[0]) or is_marker(row[-1]))) or _starts_marked(row[0]) for row in rows)
    return marked > 2 and marked > 0.6 * len(rows) and any(s.rtl_letters + s.ltr_letters > 3 for s in rows[0])


def _starts_marked(segment: Segment) -> bool:
    marker = MARKER.match(text := segment.logical())
    return bool(marker and text[marker.end() :].strip()[:1].isalpha())


def _rows_start_together(first: list[Row], second: list[Row], size: float) -> bool:
    """The cells of a table row start level, however short one was in the row before."""
    starts = []
    for rows in (first, second):
        steps = [(below[0].baseline - above[0].baseline, below[0].baseline) for above, below in pairwise(rows)]
        leading = min((step for step, _ in steps), default=0)
        starts.append({round(y): step for step, y in steps if step > leading + 0.25 * size})
    level = starts[0].keys() & starts[1].keys()
    uneven = any(abs(starts[0][y] - starts[1][y]) > size for y in level)
    return uneven and len(level) > 1 and len(level) >= 0.75 * max(map(len, starts))
