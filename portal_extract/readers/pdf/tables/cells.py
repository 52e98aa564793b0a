"""The rows and cells of a table that has no full grid of lines."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, chain, pairwise
from operator import attrgetter

from portal_extract.readers.pdf.lines.rows import Interval, Row, is_marker, usual_size
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.tables.columns import cells_of, columns_under, is_amount
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.merged_cells import extent_of, join_by_centring, join_by_lines
from portal_extract.readers.pdf.tables.row_starts import row_starts

_MOST_LINES_IN_BAND = 5  # with more, on average, the rules set off groups of rows


def join_wrapped(lines: list[Row], columns: list[Interval], page: PdfPage) -> tuple[list[Row], bool]:
    """Rows of cells from lines of text, and whether the order of drawing, rules or shading told them, not spacing."""
    cells, bands = [cells_of(line, columns) for line in lines], _bands(lines, columns, page)
    if known := _drawn_rows(lines, columns) or (bands if _are_rows(bands, lines, columns, page) else []):
        starts = {index for index in range(1, len(lines)) if known[index] != known[index - 1]}
    else:
        starts = row_starts(cells, columns, usual_size(lines[0]))
    rows, above = [list(lines[0])], dict(cells[0])
    for index in range(1, len(lines)):
        line, here = lines[index], cells[index]
        ends_header = (len(rows) == 1 or not known) and is_bold_above_plain(rows[-1], line)
        stacks_figures = any(is_amount(above[column]) and is_amount(here[column]) for column in here.keys() & above)
        under = [id(above[column]) for column in {columns_under(s, columns)[0] for s in line} if column in above]
        ends_span = not known and len(set(under)) < len(under)  # a text across columns does not go on in each
        if index in starts or ends_header or ends_span or stacks_figures or bands[index] != bands[index - 1]:
            rows.append([])
            above = {}
        rows[-1] += line
        above |= here
    return rows, bool(known)


def is_bold_above_plain(above: Row, below: Row) -> bool:
    return all(segment.bold for segment in above) and not any(segment.bold for segment in below)


def _are_rows(bands: list[int], lines: list[Row], columns: list[Interval], page: PdfPage) -> bool:
    """Whether rules part all the rows. Those that keep to the columns of figures leave out the labels of groups."""
    if len(set(bands)) <= max(2, len(lines) / _MOST_LINES_IN_BAND):
        return False
    left, right = columns[0][1], columns[-1][0]
    return bool(page.shades) or any(r.horizontal and r.start < left and r.end > right for r in page.rules)


def _bands(lines: list[Row], columns: list[Interval], page: PdfPage) -> list[int]:
    """For each line, how many rules and edges of shading lie above it in the table."""
    left, right, size = columns[0][0], columns[-1][1], usual_size(lines[0])
    least = min(end - start for start, end in columns)
    edges = [(rule.at, rule.start, rule.end) for rule in page.rules if rule.horizontal]
    edges += [(y, box[0], box[2]) for box in page.shades if box[3] - box[1] > size for y in (box[1], box[3])]
    baselines = [line[0].baseline for line in lines]
    borders = []
    for y, start, end in edges:
        near = lines[bisect_left(baselines, y - 0.2 * size - 2) : bisect_right(baselines, y + 0.8 * size + 2)]
        underlines = any(s.left - 2 < start and end < s.right + 2 for line in near for s in line)
        if start < right and end > left and end - start > least and not underlines:
            borders.append(y)
    borders.sort()
    return [bisect_left(borders, baseline - 0.6 * size) for baseline in baselines]


def _drawn_rows(lines: list[Row], columns: list[Interval]) -> list[int]:
    """The row of each line, if the producer finished each cell before the next and each row before the next."""
    segments = sorted((segment for line in lines for segment in line if segment.order), key=attrgetter("order"))
    moves = [
        (columns_under(after, columns)[0] - columns_under(before, columns)[0], after.baseline - before.baseline)
        for before, after in pairwise(segments)
    ]
    if not any(down < -0.3 * segments[0].size for _, down in moves):
        return []  # drawn line by line
    forward = sum(across for across, down in moves if down < 1)
    numbers = list(accumulate((across * forward < 0 < down for across, down in moves), initial=0))
    tops: dict[int, float] = {}
    for number, segment in zip(numbers, segments, strict=True):
        tops[number] = min(tops.get(number, segment.top), segment.top)
    if len(tops) < 2 or any(above >= below for above, below in pairwise(tops.values())):
        return []
    row_of = {id(segment): number for number, segment in zip(numbers, segments, strict=True)}
    return list(accumulate((max(row_of.get(id(segment), 0) for segment in line) for line in lines), max))


def make_grid(rows: list[Row], columns: list[Interval], page: PdfPage) -> TableGrid:
    table = [_row_cells(number, row, columns) for number, row in enumerate(rows)]
    join_by_lines(table, rows, columns, page)
    if not rows[-1][0].tag.row:
        join_by_centring(table)
    xs = [columns[0][0], *((left[1] + right[0]) / 2 for left, right in pairwise(columns)), columns[-1][1]]
    return TableGrid(xs, extent_of(rows[0])[0], extent_of(rows[-1])[1], list(chain(*table)), ruled=False)


def _row_cells(number: int, row: Row, columns: list[Interval]) -> list[GridCell]:
    placed: list[GridCell] = []
    # In a tagged row of several paragraphs, a marker goes with its own text and not with the others' labels.
    texts = {s.tag.block: s for s in row if s.tag.row and s.tag.block and not is_marker(s)}
    spans = [columns_under(texts.get(s.tag.block, s) if len(texts) > 1 and is_marker(s) else s, columns) for s in row]
    for span, segment in sorted(zip(spans, row, strict=True), key=lambda pair: pair[0].start):
        if not placed or span.start >= placed[-1].column + placed[-1].colspan:
            placed.append(GridCell(number, span.start))
        placed[-1].colspan = max(placed[-1].colspan, span.stop - placed[-1].column)
        placed[-1].segments.append(segment)
    covered = {cell.column + offset for cell in placed for offset in range(cell.colspan)}
    for cell in placed:  # the structure tree says how many columns a cell spans, but not which
        while cell.colspan < cell.segments[0].tag.spans[1]:
            sides = [cell.column + cell.colspan, cell.column - 1][:: -1 if cell.segments[0].rtl_letters else 1]
            if not (free := [column for column in sides if 0 <= column < len(columns) and column not in covered]):
                break
            covered.add(free[0])
            cell.column, cell.colspan = min(cell.column, free[0]), cell.colspan + 1
    return placed + [GridCell(number, column) for column in range(len(columns)) if column not in covered]
