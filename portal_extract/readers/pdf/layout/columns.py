"""Reading order: cutting a page into columns of text, around the titles and tables that span them."""

import statistics
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from portal_extract.readers.pdf.layout.column_order import are_columns, are_facing_pages
from portal_extract.readers.pdf.lines.rows import Interval, occupied, runs_right_to_left, usual_size
from portal_extract.readers.pdf.lines.segments import WIDE_GAP, Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.tables.columns import share_rows
from portal_extract.readers.pdf.tables.grids import TableGrid

Item = Segment | TableGrid
_Strip = list[Item]  # items that overlap vertically
_SPREAD = 1.25  # times its height: the least width of a sheet of two pages
_APART = 0.5  # in ems: so much more space than usual sets a line apart
_RULED_GUTTER = 0.4  # in ems: columns stand closer where a rule parts them
_SMALL, _LARGE = 0.9, 1.1  # times the usual size
_FEW_LINES = 3
_MOST_TRIED = 16  # gutters. If none of the tallest separates columns, the page is a table or a drawing.


class _Gutter(Struct):
    left: float
    right: float
    first: int  # of the strips that it runs through
    end: int


def columns_of(items: list[Item], page: PdfPage, right_to_left: bool) -> Iterator[list[Item]]:
    """Groups of items that each read from the top down, in reading order."""
    pending = [items]
    while pending:
        if part := pending.pop():
            pieces = _cut(part, page, right_to_left)
            if pieces:
                pending += reversed(pieces)
            else:
                yield part


def _cut(items: list[Item], page: PdfPage, right_to_left: bool) -> list[list[Item]]:
    """What lies above the tallest gutter, its two sides, and what lies below. Nothing if there is no gutter."""
    segments = segments_in(items)
    if len(segments) < 3:
        return []
    size, strips = usual_size(segments), _strips(items)
    gutters = _gutters(strips, (_RULED_GUTTER if page.has_column_rule else WIDE_GAP) * size)
    refused: list[_Gutter] = []
    for gutter in nlargest(_MOST_TRIED, gutters, key=lambda gutter: sum(map(len, strips[gutter.first : gutter.end]))):
        rtl = runs_right_to_left(segments_in(_flat(strips[gutter.first : gutter.end])), right_to_left)
        if _is_fold(gutter, strips, page):
            halves = _sides(gutter, items, rtl)
            if are_facing_pages(segments_in(halves[0]), segments_in(halves[1]), size):
                return list(halves)
        _trim(gutter, strips, rtl, size)
        inside = _flat(strips[gutter.first : gutter.end])
        first, second = _sides(gutter, inside, rtl)
        parted = first and second and are_columns(_text_of(first), _text_of(second), size)
        # Two gutters that part no columns of text are a table's, and so is a shorter one beside them.
        is_in_table = sum(other.first < gutter.first and gutter.end < other.end for other in refused) > 1
        is_table = parted and (is_in_table or share_rows(segments_in(first), segments_in(second), size))
        if parted and not is_table and not _is_ruled_across(gutter, inside, page):
            return [_flat(strips[: gutter.first]), first, second, _flat(strips[gutter.end :])]
        refused.append(gutter)
    return []


def _is_fold(gutter: _Gutter, strips: list[_Strip], page: PdfPage) -> bool:
    """Whether it runs down the middle of a sheet that is wide enough to hold two pages."""
    is_in_middle = gutter.left < page.width / 2 < gutter.right and page.width > _SPREAD * page.height
    is_full_height = gutter.end - gutter.first == len(strips)
    return is_in_middle and is_full_height and not _is_ruled_across(gutter, _flat(strips), page)


def _sides(gutter: _Gutter, items: list[Item], rtl: bool) -> tuple[list[Item], list[Item]]:
    """The side that is read first, and the other."""
    left = [item for item in items if item.right <= gutter.left]
    right = [item for item in items if item.right > gutter.left]
    return (right, left) if rtl else (left, right)


def segments_in(items: list[Item]) -> list[Segment]:
    return [item for item in items if isinstance(item, Segment)]


def _text_of(side: list[Item]) -> list[Segment]:
    """Nothing for a side that is a table with a line or two."""
    segments = segments_in(side)
    return [] if len(segments) < min(len(side), _FEW_LINES) else segments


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
    # Gaps within a strip come first: one between two strips may be only the side of a centred title.
    for index in sorted(range(len(strips)), key=lambda index: len(spans[index]) == 1):
        staggered = len(spans[index]) == 1 and index + 1 < len(strips)
        seed = occupied(strips[index] + strips[index + 1], least) if staggered else spans[index]
        for (_, left), (right, _) in pairwise(seed):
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


def _trim(gutter: _Gutter, strips: list[_Strip], rtl: bool, size: float) -> None:
    """Leave out short lines above and below the columns, which keep clear of the gutter only by chance."""
    sides = {index: _sides(gutter, strips[index], rtl) for index in range(gutter.first, gutter.end)}
    second = [index for index in sides if sides[index][1]]
    if len(second) < 2:
        return
    usual = statistics.median(_space_above(strips, index) for index in range(gutter.first + 1, gutter.end))
    # A heading between two sets of columns leaves a hole of one line in the second column.
    for hole in [above + 1 for above, below in pairwise(second) if below - above == 2]:
        is_apart = min(_space_above(strips, hole) - _APART * size, _space_above(strips, hole + 1)) > max(usual, 0)
        is_large = all(isinstance(item, Segment) and item.size > _LARGE * size for item in strips[hole])
        if is_apart and is_large and not _was_drawn_before(strips[hole], sides[hole - 1][1]):
            gutter.end = hole
            return
    gutter.end = _end_of_columns(gutter, strips, {index: sides[index][1] for index in second}, size, usual)
    # A line far above the second column alone, such as a date, comes before both.
    while gutter.first < second[1] and not sides[gutter.first][0]:
        if _space_above(strips, gutter.first + 1) <= usual + size:
            break
        gutter.first += 1
    while second[0] + 1 < gutter.end < len(strips) and _is_small_print(strips[gutter.end - 1], size):
        gutter.end -= 1  # the first of the footnotes that span the columns


def _end_of_columns(
    gutter: _Gutter, strips: list[_Strip], second: dict[int, list[Item]], size: float, usual_space: float
) -> int:
    """What was drawn after the second column, and lies below it, follows both. `second` has that column by strip."""
    top, last = min(second), max(second)
    tail = [index for index in range(last + 1, gutter.end) if not _was_drawn_before(strips[index], second[last])]
    if not tail:
        return gutter.end
    if _was_drawn_before(strips[last], second[top]):
        return tail[0]
    if gutter.end == len(strips) or _is_small_print(strips[gutter.end], size):
        return gutter.end
    return next((index for index in tail if _space_above(strips, index) > usual_space + _APART * size), gutter.end)


def _space_above(strips: list[_Strip], index: int) -> float:
    return min(item.top for item in strips[index]) - max(item.bottom for item in strips[index - 1])


def _was_drawn_before(items: list[Item], others: list[Item]) -> bool:
    first = min((segment.order for segment in segments_in(items)), default=0)
    return 0 < first < max((segment.order for segment in segments_in(others)), default=0)


def _is_small_print(strip: _Strip, size: float) -> bool:
    return all(isinstance(item, Segment) and item.size < _SMALL * size for item in strip)


def _is_ruled_across(gutter: _Gutter, inside: list[Item], page: PdfPage) -> bool:
    top, bottom = min(item.top for item in inside), max(item.bottom for item in inside)
    across = (r for r in page.rules if r.horizontal and r.start < gutter.left and r.end > gutter.right)
    return sum(top < rule.at < bottom for rule in across) > 1
