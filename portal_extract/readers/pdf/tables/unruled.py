"""Finding the tables that only white space, shading, horizontal rules or the structure tree set out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from portal_extract.readers.pdf.lines.rows import (
    FIGURE,
    LEADER,
    Interval,
    Row,
    is_marker,
    occupied,
    rows_of,
    runs_right_to_left,
    usual_size,
    without,
)
from portal_extract.readers.pdf.lines.segments import WIDE_GAP, Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.tables.agreement import DIAGRAM, flag, holds_several_figures
from portal_extract.readers.pdf.tables.cells import is_bold_above_plain, join_wrapped, make_grid
from portal_extract.readers.pdf.tables.columns import (
    OPEN_PAGE,
    Channel,
    cells_of,
    columns_under,
    crosses,
    find_columns,
    follow,
    is_amount,
)
from portal_extract.readers.pdf.tables.grids import TableGrid
from portal_extract.readers.pdf.tables.row_starts import WIDEST_LEADING
from portal_extract.readers.pdf.tables.stacked_rows import split_stacked_rows
from portal_extract.text.openers import read_opener

# Lengths are in ems.
_WIDEST_STEP = 3.6  # from one row to the next
_WIDER_STEP, _WRAPPED_STEP = 1.5, 0.9  # of the widest step so far: the most for a row, and for the rest of a cell
_TALL_ROW = 9  # the same, to a line that fills most columns of a table that has more than two
_STAGGERED = 1.05  # lines that are closer stand side by side
_MOST_SPANNING = 2  # lines between two rows that run across columns
_MOST_TRIES = 6
_LARGER = 1.15  # a line in larger type is no row
_CLEAR_GAP, _FEW_ROWS = 1.5, 3
_SAME_EDGE, _RAISED = 0.25, 0.25
_MOST, _ALIGNED = 0.6, 0.7  # shares: of a table's columns or cells; of its texts, in the columns that line up
_MOST_CROSSED = 0.6  # the share of the channels that a merged cell may run across
_CLAUSE = re.compile(r"\d+(?:[.-]\d+)+(?:\(\w+\))*")  # as 16.4.2 or 5-8(F)(1), which hangs beside its text
_MISREAD_MARKER = re.compile(r"\(.?\)")
_ARROW = re.compile("[-−–— ]*[←→↑↓][-−–— ]*")  # a flow chart may be typed into a table
_PLAIN_COLUMNS = 2  # a label and its value read the same however they are joined, unless both wrap


def tagged_grids(segments: list[Segment], page: PdfPage) -> tuple[list[TableGrid], list[Segment]]:
    """The tables that the structure tree names, and the other segments."""
    tables: defaultdict[int, defaultdict[int, Row]] = defaultdict(lambda: defaultdict(list))
    for segment in segments:
        if segment.tag.row:
            tables[segment.tag.table][segment.tag.row].append(segment)
    grids = []
    for table in tables.values():
        rows = sorted(table.values(), key=lambda row: min(segment.top for segment in row))
        rows = _repeated_header(rows[0], segments) + rows
        columns = find_columns(rows, are_cells=True)
        tall = max(s.bottom for s in rows[0]) - min(s.top for s in rows[0]) > 0.3 * page.height
        if len(columns) > 1 and (len(rows) > 1 or not tall):  # one tall row only lays out the page
            grids.append(grid := split_stacked_rows(make_grid(rows, columns, page)))
            if len({cell.column for cell in grid.cells if any(_ARROW.fullmatch(s.text) for s in cell.segments)}) > 2:
                flag(grid, page, DIAGRAM)
    return grids, without(chain.from_iterable(map(TableGrid.segments, grids)), segments)


def _repeated_header(first: Row, segments: list[Segment]) -> list[Row]:
    """The tree holds a header once. Its repeats stand above the table's later parts with no tag."""
    top = min(segment.top for segment in first)
    above = [s for s in segments if not s.tag.block and not s.tag.row and top - 4 * s.size < s.baseline < top]
    return [above] if len(occupied(above, 1)) > 1 else []


def split_tables(rows: list[Row], page: PdfPage) -> Iterator[Row | TableGrid]:
    """The rows of one column of text, with those that line up as a table replaced by it."""
    done = seed = 0
    tries: Counter[int] = Counter()
    while seed < len(rows):
        end = _aligned_until(rows, seed) if _has_cells(rows[seed]) or _is_staggered(rows, seed) else seed
        if end > seed + 1 and _is_table(rows[seed:end], columns := find_columns(rows[seed:end]), page):
            start = seed
            while start > done and _is_top_of_tall_cell(rows[start - 1], rows[start:end], columns):
                start -= 1
            yield from rows[done:start]
            yield _grid(rows[start:end], columns, page)
            done = seed = end
        else:
            tries[end] += 1  # a long stretch that is no table is not tried from each of its lines
            seed = seed + 1 if tries[end] < _MOST_TRIES else max(seed + 1, end - _MOST_TRIES)
    yield from rows[done:]


def _grid(lines: list[Row], columns: list[Interval], page: PdfPage) -> TableGrid:
    """The page says so if only spacing told a wrapped cell from the next row, or a merged cell from an empty one.

    Labels that are scattered over a mostly empty grid are more likely those of a diagram or a chart.
    """
    rows, known = join_wrapped(lines, columns, page)
    grid = make_grid(rows, columns, page)
    is_guessed = not known and (rows[0][0].is_recognised or not _are_plain(rows, columns))
    body = [cell for cell in grid.cells if cell.row]
    is_pair = len(columns) == _PLAIN_COLUMNS
    wrapped = Counter(cell.row for cell in (grid.cells if is_pair else body) if len(cell.segments) > 1)
    wraps = any(cells > 1 or not is_pair for cells in wrapped.values())
    is_scattered = (wraps or not known) and sum(bool(cell.segments) for cell in body) < _MOST * len(body)
    is_uneven = any(cell.colspan > 1 or cell.rowspan > 1 or holds_several_figures(cell) for cell in body)
    if is_scattered or (wraps and is_guessed) or (is_uneven and not known):
        flag(grid, page)
    return grid


def _are_plain(rows: list[Row], columns: list[Interval]) -> bool:
    """Whether each row opens with a line that fills all columns, and has no other that does."""
    counts = [[len(cells_of(line, columns)) for line in rows_of(row)] for row in rows[1:]]
    return all(first == len(columns) and first not in rest for first, *rest in counts)


def _has_cells(row: Row) -> bool:
    if len(row) < 2 or all(segment.monospace for segment in row) or _has_leader(row):
        return False
    label, text = row[:: -1 if row[0].rtl_letters else 1][:2]
    is_clause = _CLAUSE.fullmatch(label.text) and text.rtl_letters + text.ltr_letters
    return len(row) > 2 or not (is_marker(row[0]) or is_marker(row[-1]) or is_clause)


def _has_leader(row: Row) -> bool:
    return any(LEADER.search(segment.text) for segment in row)


def _is_staggered(rows: list[Row], index: int) -> bool:
    """Whether a line and the next stand side by side, as a label does that is centred beside two lines."""
    if index + 1 == len(rows):
        return False
    one, other = rows[index][0], rows[index + 1][0]
    is_close = other.baseline - one.baseline < _STAGGERED * min(one.size, other.size)
    pair = rows[index : index + 2]
    return is_close and len(occupied(chain(*pair), WIDE_GAP * one.size)) > max(map(len, pair))


def _aligned_until(rows: list[Row], start: int) -> int:
    """The end of the lines that keep the channels between the columns clear."""
    size = usual_size(rows[start])
    channels, _ = follow(OPEN_PAGE, rows[start], size)
    end, step, latest = start + 1, 0.0, max(segment.order for segment in rows[start])
    for index in range(start + 1, len(rows)):
        row, distance = rows[index], rows[index][0].baseline - rows[index - 1][0].baseline
        inner = [channel for channel in channels if channel.is_inner]
        after, crossed = follow(channels, row, size)
        is_far = distance > max(_WIDEST_STEP * size, _WIDER_STEP * step)
        is_tall_row = distance < _TALL_ROW * size and len(row) > max(_PLAIN_COLUMNS, _MOST * len(inner))
        if (is_far and not is_tall_row) or _is_other_text(row, rows[index - 1], size) or _leaves(row, inner, crossed):
            break
        if len(row) > 1 or (not crossed and (_is_staggered(rows, index - 1) or _is_staggered(rows, index))):
            resumes, is_apart = end < index or is_far, distance > step and index - start > _FEW_ROWS
            if (resumes or is_apart) and _ends_table(rows[start:end], row, channels, size, resumes, is_apart):
                break
            end, step, channels = index + 1, max(step, distance), after
            latest = max(latest, *(segment.order for segment in row))
        elif end == index and distance < WIDEST_LEADING * size and not _firm(crossed):
            # It is the rest of a wrapped cell, unless it opens a paragraph.
            if row[0].order < latest or distance < _WRAPPED_STEP * step or not _at_margin(row[0], inner):
                end, channels = index + 1, after
        elif _firm(crossed) and index - end >= _MOST_SPANNING:
            break
    return end


def _ends_table(table: list[Row], row: Row, channels: list[Channel], size: float, resumes: bool, apart: bool) -> bool:
    """For a line that `resumes` after a caption or a space, or stands further `apart` than the rows so far."""
    after, crossed = follow(channels, row, size)
    has_more_columns = len(after) > len(channels)
    has_firm_columns = any(channel.is_inner for channel in _firm(channels))
    is_reshaped = _firm(crossed) if has_firm_columns else crossed or has_more_columns
    if (resumes and is_reshaped) or (apart and _is_beside(row, channels)):
        return True
    return (resumes or has_more_columns) and _is_header(row, table)


def _is_beside(row: Row, channels: list[Channel]) -> bool:
    """Whether it has a text outside all columns so far, as a footer or a numbered heading may."""
    return row[0].right < min(c.right for c in channels) or row[-1].left > max(c.left for c in channels)


def _is_header(row: Row, above: list[Row]) -> bool:
    """Whether it opens another table: it is bold, or has only words under rows of figures."""
    last = max(reversed(above[-_FEW_ROWS:]), key=len)
    if len(row) < len(last) or _has_figures(row[:1] if runs_right_to_left(row, False) else row[-1:]):
        return False  # a total may be bold too
    has_digits = any(letter.isdigit() for segment in row for letter in segment.text)
    return is_bold_above_plain(row, last) or (_has_figures(last) and not has_digits and len(above) > 1)


def _has_figures(row: Row) -> bool:
    return any(FIGURE.fullmatch(segment.text) for segment in row)


def _firm(channels: list[Channel]) -> list[Channel]:
    """A channel that parts only one line may be a wide space of that line."""
    return [channel for channel in channels if channel.votes > 1]


def _leaves(row: Row, channels: list[Channel], crossed: list[Channel]) -> bool:
    """Whether a line runs across most channels, or is an item of a list whose marker keeps to none."""
    if len(row) == 2 and not _has_cells(row) and not any(row[0].right <= c.left < row[1].left for c in channels):
        return True
    if firm := _firm(channels):
        return len(_firm(crossed)) > _MOST_CROSSED * len(firm)
    return bool(crossed) and len(crossed) == len(channels)


def _is_other_text(row: Row, above: Row, size: float) -> bool:
    if row[0].size > _LARGER * size or _has_leader(row) or _is_note(row):
        return True
    # A centred heading may stand under a middle column, like the rest of a wrapped cell.
    return len(row) == 1 and is_bold_above_plain(row, above) and bool(read_opener(row[0].logical()))


def _is_note(row: Row) -> bool:
    """A small raised number and its text, as under a table."""
    mark, *rest = sorted(row, key=lambda segment: len(segment.text))
    if len(rest) != 1 or mark.is_recognised or not mark.text.isdecimal():
        return False
    return _LARGER * mark.size < rest[0].size and rest[0].baseline - mark.baseline > _RAISED * mark.size


def _is_top_of_tall_cell(row: Row, table: list[Row], columns: list[Interval]) -> bool:
    """Whether a line is the top of a tall cell, whose shorter neighbours are centred beside it."""
    if len(row) > 1 or crosses(line := row[0], columns):
        return False
    column = columns_under(line, columns)
    below = next((s for lower in table for s in lower if columns_under(s, columns) == column), None)
    if not below or below.baseline - line.baseline > WIDEST_LEADING * line.size or abs(below.size - line.size) > 0.5:
        return False
    is_offset = below.baseline - table[0][0].baseline > 0.3 * line.size
    is_label = column == columns_under(table[0][-1 if line.rtl_letters else 0], columns)
    return line.bold == below.bold and (is_offset or not is_label or line.order > min(s.order for s in table[0]))


def _at_margin(segment: Segment, channels: list[Channel]) -> bool:
    if segment.rtl_letters:
        return all(segment.right > channel.right for channel in channels)
    return all(segment.left < channel.left for channel in channels)


def _is_table(lines: list[Row], columns: list[Interval], page: PdfPage) -> bool:
    cells = [cells_of(line, columns) for line in lines]
    staggered = [line for index, line in enumerate(lines[1:-1], 1) if _is_centred_between(lines, index)]
    full = [line for line in lines if len({columns_under(segment, columns)[0] for segment in line}) > 1]
    is_set_off, is_pair = _is_set_off(lines, page), len(columns) == 2
    if len(columns) < 2 or len(full) + len(staggered) < (3 if is_pair and not is_set_off else 2):
        return False
    members = [[line[column] for line in cells if column in line] for column in range(len(columns))]
    members = members[:: -1 if runs_right_to_left(chain(*lines), False) else 1]
    if is_pair and not staggered and _is_list(members):
        return False
    size = usual_size(lines[0])
    if not is_set_off and (_is_justified(full or lines) or _may_be_chance(full + staggered, columns, size)):
        return False
    return _line_up(members, size, _ALIGNED if is_pair and not is_set_off else 1 / 2)


def _line_up(members: list[Row], size: float, least: float) -> bool:
    """The wide spaces of justified lines may fall under each other, but only the outer edges then line up."""
    # The labels of amounts may wrap, or stand indented under that of a group.
    reach = 2 if sum(map(is_amount, members[-1])) > _MOST * len(members[-1]) else 1
    aligned = [len(column) for column in members if len(column) > 1 and _aligned_share(column, size, reach) >= least]
    return len(aligned) > 1 and sum(aligned) >= _ALIGNED * sum(map(len, members))


def _is_centred_between(lines: list[Row], index: int) -> bool:
    above, line, below = (row[0] for row in lines[index - 1 : index + 2])
    is_midway = abs(above.baseline + below.baseline - 2 * line.baseline) < 2 * _SAME_EDGE * line.size
    return is_midway and _is_staggered(lines, index - 1) and _is_staggered(lines, index)


def _is_list(columns: list[Row]) -> bool:
    """Whether one column holds markers, or the first the numbers of clauses. A heading's bare number may come first."""
    labels = columns[0][1:] if columns[0] and columns[0][0].text.isdecimal() else columns[0]
    is_numbered = all(is_marker(s) or _CLAUSE.fullmatch(s.text) or _MISREAD_MARKER.fullmatch(s.text) for s in labels)
    return is_numbered or any(all(map(is_marker, column)) for column in columns)


def _may_be_chance(rows: list[Row], columns: list[Interval], size: float) -> bool:
    """A few lines of words may have narrow gaps under each other."""
    narrowest = min(right[0] - left[1] for left, right in pairwise(columns))
    return narrowest <= _CLEAR_GAP * size and len(rows) <= _FEW_ROWS and not any(map(_has_figures, rows[1:]))


def _is_justified(lines: list[Row]) -> bool:
    """A narrow column may have room for only two words, and push the second to its far edge."""
    words = [segment for row in lines for segment in row if not is_marker(segment)]
    rtl = runs_right_to_left(words, False)
    ends = [row[0].left if rtl else row[-1].right for row in lines]
    return max(ends) - min(ends) < 1 and not any(" " in word.text or FIGURE.fullmatch(word.text) for word in words)


def _is_set_off(lines: list[Row], page: PdfPage) -> bool:
    """Whether the first line is a header, by its weight or by a rule under it."""
    first, second = lines[:2]
    ruled = any(first[0].baseline < r.at < second[0].top and r.start < first[0].right < r.end for r in page.rules)
    return ruled or is_bold_above_plain(first, second)


def _aligned_share(column: Row, size: float, reach: int) -> float:
    """Of its texts that have an edge or their middle right under that of one of so many before."""
    edges = [(s.left, s.right, (s.left + s.right) / 2) for s in column]
    offsets = [
        min(abs(a - b) for above in edges[max(index - reach, 0) : index] for a, b in zip(above, own, strict=True))
        for index, own in enumerate(edges[1:], 1)
    ]
    return sum(offset < _SAME_EDGE * size for offset in offsets) / len(offsets)
