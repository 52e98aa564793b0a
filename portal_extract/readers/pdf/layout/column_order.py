"""Whether the two sides of a gutter are columns to be read one after the other."""

import statistics
from bisect import bisect
from itertools import groupby, pairwise
from operator import itemgetter

from portal_extract.readers.pdf.lines.rows import (
    MARKER,
    Row,
    is_marker,
    occupied,
    rows_of,
    runs_right_to_left,
    usual_size,
)
from portal_extract.readers.pdf.lines.segments import WIDE_GAP, Segment

_NARROWEST_COLUMN = 7  # in ems
_FULL_LINE = 0.72  # of the width of its column
_LEAST_FULL, _WORDS_PER_LINE = 0.3, 3  # in prose: the share of the lines that are full, and the words of each
_CELL_GAP = 3  # in ems: a wider gap within a line parts cells
_MOST = 0.6
_SHORT_COLUMN, _FEW_ROWS = 2, 6  # lines
_LEVEL = 0.3  # in ems: baselines that differ by less are level
_WORDS_PER_LABEL = 2.3  # on average: form labels and cells have fewer words to a line, and running text more
_WIDEST_LEADING = 2.3  # in ems: double spacing. Lines further apart are separate entries.


def are_columns(first: list[Segment], second: list[Segment], size: float) -> bool:
    """Columns of running text, as against the columns of a table or the markers of a list."""
    sides = rows_of(first), rows_of(second)
    if not all(sides):  # the other side holds only tables
        return any(len(rows) > 3 and _is_prose(rows, size) for rows in sides) or not any(sides)
    shorter, longer = sorted(sides, key=len)
    are_marks = all(len(row) == 1 and (is_marker(row[0]) or row[0].text.isdecimal()) for row in sides[0])
    if are_marks or not _stand_side_by_side(shorter, longer, size):
        return False
    blocks = _drawn_blocks(*sides)
    if _are_labels_and_values(*sides, size) or _is_end_of_lines(*sides, blocks, size):
        return False
    is_beside_picture = all(s.is_recognised for s in first) != all(s.is_recognised for s in second)
    if (is_beside_picture and len(shorter) > _SHORT_COLUMN) or _were_drawn_as_columns(sides[0], blocks, size):
        return True
    if all(map(_is_list, sides)):
        return True
    is_translation = runs_right_to_left(first, False) != runs_right_to_left(second, False)
    if not is_translation and (_are_cells(blocks, size) or _share_paragraphs(first, second)):
        return False
    return _look_like_columns(sides, len(blocks), size)


def _look_like_columns(sides: tuple[list[Row], list[Row]], blocks: int, size: float) -> bool:
    """Where the order of drawing does not decide."""
    were_drawn_across = blocks > 3
    if were_drawn_across and any(_is_sparse(rows, blocks, size) for rows in sides):
        return False
    if not blocks and all(1 < len(rows) <= _FEW_ROWS and not _is_dense(rows, size) for rows in sides):
        return False  # a scan has no order of drawing, and a few lines that stand far apart are rows
    prose = [_is_prose(rows, size) for rows in sides]
    if all(prose):
        return len(sides[0]) > (_SHORT_COLUMN if len(sides[1]) > 1 else 2 * _SHORT_COLUMN)
    return not were_drawn_across and _is_short_column(sides, prose, size)


def _is_sparse(rows: list[Row], blocks: int, size: float) -> bool:
    """Whether one side has few lines, or widely spaced ones that were each drawn by themselves, as cells are."""
    return len(rows) <= _SHORT_COLUMN or (blocks > len(rows) and not _is_dense(rows, 1.3 * size))


def are_facing_pages(first: list[Segment], second: list[Segment], size: float) -> bool:
    """Whether the halves of a sheet are two pages. One of them may hold no more than the title of a chapter."""
    sides = rows_of(first), rows_of(second)
    has_prose = any(len(rows) > _SHORT_COLUMN and _is_prose(rows, size) for rows in sides)
    return has_prose and len(_drawn_blocks(*sides)) in (2, 3) and not _are_labels_and_values(*sides, size)


def _are_labels_and_values(labels: list[Row], values: list[Row], size: float) -> bool:
    """A form is drawn first and filled in later, which is the order in which two columns are drawn too."""
    if all(segment.tag.field for row in values for segment in row):
        return True
    asked = [row[0].baseline for row in labels if any(segment.logical().endswith(":") for segment in row)]
    answers = [row for row in values if not any(":" in segment.text for segment in row)]
    answered = sum(any(abs(row[0].baseline - y) < _LEVEL * size for y in asked) for row in answers)
    return answered > 1 and answered > len(values) / 2


def _is_end_of_lines(first: list[Row], second: list[Row], blocks: list[Row], size: float) -> bool:
    """Whether a line or two on one side were each drawn straight on from the other side, as justified words are."""
    across = sum(abs(a[-1].baseline - b[0].baseline) < _LEVEL * size for a, b in pairwise(blocks))
    return len(blocks) > 2 and across > 0 and min(len(first), len(second)) <= _SHORT_COLUMN


def _is_short_column(sides: tuple[list[Row], list[Row]], prose: list[bool], size: float) -> bool:
    """The last column may hold only a few lines, and a side bar anything."""
    ends_early = len(sides[0]) > 5 and sides[1][-1][0].baseline < sides[0][len(sides[0]) // 2][0].baseline
    if prose[0] and ends_early and not any(is_marker(row[0]) for row in sides[1]):
        return True
    baselines = {round(row[0].baseline) for row in sides[0]}
    level = sum(round(row[0].baseline) in baselines for row in sides[1])
    shorter = min(sides, key=len)
    return any(prose) and len(shorter) > 3 and level < 0.3 * len(shorter) and _is_dense(shorter, size)


def _were_drawn_as_columns(first: list[Row], blocks: list[Row], size: float) -> bool:
    if len(blocks) != 2 or len(first) < 2:
        return False
    if len(blocks[0]) == 1 and len(first) > _SHORT_COLUMN:
        return False  # the end of a right-to-left line, which is drawn before its start
    return _is_wordy(first) or all(map(_is_drawn_as_table, blocks)) or _are_address_blocks(blocks[0], blocks[1], size)


def _is_drawn_as_table(block: Row) -> bool:
    """Whether one side has rows of cells that were drawn row by row, and so is a whole table by itself."""
    across = sum(abs(one.baseline - other.baseline) < _LEVEL * one.size for one, other in pairwise(block))
    return across > 1 and across > 0.2 * len(block)


def _stand_side_by_side(shorter: list[Row], longer: list[Row], size: float) -> bool:
    """Headings at one margin and short lines at the other also leave a gutter, but are never on the same line."""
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
    level = sum(abs(a[0].baseline - b[0].baseline) < _LEVEL * size for a, b in wrapped)
    are_short = len(blocks) > 3 and max(map(len, blocks)) <= 2 * _SHORT_COLUMN  # then one wrapped row is enough
    return level > (0 if are_short else 1) and level > _MOST * len(wrapped)


def _share_paragraphs(first: list[Segment], second: list[Segment]) -> bool:
    """One paragraph may run from a column into the next. Where the tags show several that do, tabs part each line."""
    return len({s.tag.block for s in first if s.tag.block} & {s.tag.block for s in second}) > 2


def _are_address_blocks(one: Row, other: Row, size: float) -> bool:
    """A few short lines on either side, as in a letterhead or over two signatures, drawn one straight after another."""
    one = [segment for segment in one if segment.bottom > other[0].top]
    short = all(1 < len(block) < 8 and len(occupied(block, WIDE_GAP * size)) == 1 for block in (one, other))
    has_words = all(any(len(segment.text) > 4 for segment in block) for block in (one, other))
    return short and has_words and other[0].order - one[-1].order < len(one[-1].text) + len(other[0].text)


def _is_wordy(rows: list[Row]) -> bool:
    """Whether lines run on into each other, unlike labels that a form fills in later."""
    texts = [segment for row in rows for segment in row if not is_marker(segment)]
    words = sum(segment.text.count(" ") + 1 for segment in texts)
    closest = min(below[0].baseline - above[0].baseline for above, below in pairwise(rows))
    labels = sum(segment.logical().endswith(":") for segment in texts)
    running = words > _WORDS_PER_LABEL * len(texts) and labels < len(texts) / 2
    return running and closest < _WIDEST_LEADING * usual_size(texts)


def _is_prose(rows: list[Row], size: float) -> bool:
    """Whether the text fills its lines, in each of the columns that it may have itself."""
    spans = occupied((segment for row in rows for segment in row if not is_marker(segment)), WIDE_GAP * size)
    for left, right in spans:
        lines = [line for row in rows if (line := [s for s in row if left <= s.left < right])]
        is_stray = len(lines) <= _SHORT_COLUMN and len(spans) > 1
        if not is_stray and not _fill_width(lines, right - left, size):
            return False
    return bool(spans)


def _fill_width(lines: list[Row], width: float, size: float) -> bool:
    full = [line for line in lines if line[-1].right - line[0].left > _FULL_LINE * width]
    if width < _NARROWEST_COLUMN * size or len(full) < _LEAST_FULL * len(lines):
        return False
    words = sum(segment.text.count(" ") + 1 for line in full for segment in line)
    parted = sum(any(b.left - a.right > _CELL_GAP * size for a, b in pairwise(line)) for line in lines)
    return words >= _WORDS_PER_LINE * len(full) and parted <= _MOST * len(lines)


def _is_dense(rows: list[Row], size: float) -> bool:
    return statistics.median(below[0].baseline - above[0].baseline for above, below in pairwise(rows)) < 2 * size


def _is_list(rows: list[Row]) -> bool:
    marked = sum(bool(MARKER.match(row[0].logical())) or is_marker(row[-1]) for row in rows)
    return marked > max(2, _MOST * len(rows)) and any(s.rtl_letters + s.ltr_letters > 3 for s in rows[0])
