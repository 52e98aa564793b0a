"""Puts the lines, tables and gaps of all pages in reading order."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby
from operator import attrgetter

from portal_extract.readers.pdf.layout.columns import Item, columns_of, segments_in
from portal_extract.readers.pdf.layout.gaps import PlacedGap, with_gaps
from portal_extract.readers.pdf.layout.margin_notes import Notes, take_margin_notes
from portal_extract.readers.pdf.layout.parallel_text import are_translations, translated_columns
from portal_extract.readers.pdf.lines.profile import DocumentProfile, Line, LineRole
from portal_extract.readers.pdf.lines.rows import Interval, Row, rows_of, runs_right_to_left, without
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.readers.pdf.tables.assembly import JoinedTable
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.readers.pdf.tables.unruled import split_tables, tagged_grids
from portal_extract.text.cells import Cell
from portal_extract.text.layout_tables import lays_out_text

_Part = Line | JoinedTable
_SAME_COLUMN = 30  # points by which the two edges of a column may differ between pages, in all


class Flow:
    def __init__(self, pages: list[PageText], profile: DocumentProfile) -> None:
        self._pages = pages
        self._profile = profile
        self._numbers = count()  # of columns
        self._text_margins = _text_margins(pages)
        self._narrow: list[Interval] = []  # the margins of the last page that had several columns
        # The second language of a bilingual text waits until the first has ended, so that each reads on in one piece.
        self._translation: list[_Part] = []
        self._last_table: JoinedTable | None = None  # if nothing has come after it
        self._last_was_layout = False

    def __iter__(self) -> Iterator[Line | JoinedTable | PlacedGap]:
        for text in self._pages:
            page = text.page
            rtl = runs_right_to_left(text.segments, self._profile.right_to_left)
            for row in rows_of(text.asides):
                yield from self._lines([row], page, rtl, role="aside")
            yield from with_gaps(list(self._page(text, rtl)), page)
            for segment in text.segments:
                if segment.angle:
                    yield from self._lines([[segment]], page, rtl)
        yield from self._end_translation()

    def _page(self, text: PageText, rtl: bool) -> Iterator[_Part]:
        page = text.page
        upright = [segment for segment in text.segments if not segment.angle]
        notes = take_margin_notes(upright, text)
        tagged, upright = tagged_grids(upright, page)
        columns = list(columns_of([*upright, *text.grids, *tagged], page, rtl))
        margins = list(map(_margins, columns))
        if len(columns) > 1:
            self._narrow = margins
        elif columns and not notes:
            margins = [_lone_margins(margins[0], self._narrow, self._text_margins[_format(page)])]
        for index, items in enumerate(columns):
            parts = self._column(items, margins[index], page, rtl, notes)
            if index and _are_parallel(columns[index - 1], items):
                self._translation += list(parts)
                continue
            is_original = index + 1 < len(columns) and _are_parallel(items, columns[index + 1])
            for part in parts:
                if not is_original and not (isinstance(part, Line) and part.has_translation):
                    yield from self._end_translation()
                yield part
        for rows in notes.values():  # their lines turned out to be in a table
            yield from self._lines(rows, page, rtl, role="aside")

    def _end_translation(self) -> Iterator[_Part]:
        parts, self._translation = self._translation, []
        if parts and isinstance(parts[0], Line):
            parts[0].role = parts[0].role or "first"
        yield from parts

    def _column(self, items: list[Item], margins: Interval, page: PdfPage, rtl: bool, notes: Notes) -> Iterator[_Part]:
        number = next(self._numbers)
        rtl = runs_right_to_left(segments_in(items), rtl)
        for part in _stack(items, page):
            if not isinstance(part, TableGrid):
                self._last_table = None
                yield from self._beside(part, notes, "heading", page, rtl)
                yield _line(part, page, number, margins, rtl, self._profile)
                yield from self._beside(part, notes, "aside", page, rtl)
            elif sides := translated_columns(part):
                if not part.ruled:  # its rows are not used, so no doubt about them is left
                    page.unread[:] = [area for area in page.unread if area.box != part.box]
                original, translation = sides[:: -1 if self._profile.right_to_left else 1]
                for line in self._cells(original, page):
                    line.has_translation = True
                    yield line
                self._translation += self._cells(translation, page)
            else:
                yield from self._grid(part, page, number, runs_right_to_left(part.segments(), rtl))

    def _beside(self, row: Row, notes: Notes, role: LineRole, page: PdfPage, rtl: bool) -> Iterator[Line]:
        for segment in row if notes else ():
            yield from self._lines(notes.pop((id(segment), role), []), page, rtl, role)

    def _grid(self, grid: TableGrid, page: PdfPage, column: int, rtl: bool) -> Iterator[_Part]:
        """A table, or the text of one that only lays it out. What goes on from the page before is of the same kind."""
        filled = sorted((cell for cell in grid.cells if cell.segments), key=attrgetter("column"), reverse=rtl)
        rows = [list(cells) for _, cells in groupby(sorted(filled, key=attrgetter("row")), attrgetter("row"))]
        goes_on = self._last_table is not None and self._last_table.continues_in(grid, column)
        if not (goes_on and self._last_was_layout):
            texts = [[Cell(_text_of(cell.segments, rtl)) for cell in row] for row in rows]
            self._last_was_layout = lays_out_text(texts, has_header=True) and not (goes_on and len(rows) < 2)
        self._last_table = JoinedTable(grid, page, column)
        if not (self._last_was_layout or grid.is_drawing):
            yield self._last_table
        elif grid.is_drawing:  # each box has its own margins
            for cell in (cell for row in rows for cell in row):
                lines = self._lines(rows_of(cell.segments), page, rtl)
                lines[0].role = "first"
                yield from lines
        elif not grid.ruled and all(len(row[0].segments) == 1 for row in rows if len(row) > 1):
            yield from self._cells(_hanging_points(rows), page)
        else:
            yield from self._cells([rows_of(cell.segments) for row in rows for cell in row], page)

    def _cells(self, cells: list[list[Row]], page: PdfPage) -> list[Line]:
        """Cells as one column of text. Each opens a paragraph, except that the first may go on from the page before."""
        rows = [row for cell in cells for row in cell]
        lines = self._lines(rows, page, self._profile.right_to_left)
        firsts = {id(cell[0]) for cell in cells[1:]}
        for line in lines:
            if id(line.row) in firsts:
                line.role = "first"
        return lines

    def _lines(self, rows: list[Row], page: PdfPage, rtl: bool, role: LineRole = "") -> list[Line]:
        """Rows as a column of their own."""
        if not rows:
            return []
        segments = [segment for row in rows for segment in row]
        number, margins, rtl = next(self._numbers), _margins([*segments]), runs_right_to_left(segments, rtl)
        lines = [_line(row, page, number, margins, rtl, self._profile) for row in rows]
        for line in lines:
            line.role = role
        return lines


def _hanging_points(rows: list[list[GridCell]]) -> list[list[Row]]:
    """The lines of each point. With no rules the rows were only guessed, so a point goes on up to the next label."""
    points: list[list[Segment]] = []
    for row in rows:
        if len(row) > 1 or not points:
            points.append([])
        points[-1] += [segment for cell in row for segment in cell.segments]
    return list(map(rows_of, points))


def _text_of(segments: list[Segment], rtl: bool) -> str:
    return " ".join([segment.logical() for row in rows_of(segments) for segment in row[:: -1 if rtl else 1]])


def _are_parallel(first: list[Item], second: list[Item]) -> bool:
    """Whether two columns stand side by side in different languages."""
    one, other = segments_in(first), segments_in(second)
    if min(len(one), len(other)) < 4 or min(sum(len(s.text) for s in side) for side in (one, other)) < 200:
        return False  # a letterhead
    beside = min(s.top for s in other) < max(s.bottom for s in one) - one[0].size
    return beside and are_translations(one, other)


def _format(page: PdfPage) -> tuple[int, int]:
    return round(page.width), page.number % 2  # facing pages may mirror their margins


def _text_margins(pages: list[PageText]) -> dict[tuple[int, int], Interval]:
    """How far lines usually reach, since a page of short lines does not show it."""
    extents: defaultdict[tuple[int, int], list[Interval]] = defaultdict(list)
    for text in pages:
        extents[_format(text.page)].append(_margins([*text.segments]) if text.segments else (text.page.width, 0))
    return {key: _without_outliers(found, len(found) // 3) for key, found in extents.items()}


def _margins(items: list[Item]) -> Interval:
    """The edges of a column, leaving out the odd line that sticks out."""
    texts = segments_in(items) or items
    return _without_outliers([(item.left, item.right) for item in texts], len(texts) // 15)


def _without_outliers(spans: list[Interval], count: int) -> Interval:
    return sorted(left for left, _ in spans)[count], sorted(right for _, right in spans)[-1 - count]


def _lone_margins(own: Interval, narrow: list[Interval], usual: Interval) -> Interval:
    """A page's only column is as wide as its text usually is, unless it is the last of a set of columns."""
    if any(abs(own[0] - left) + abs(own[1] - right) < _SAME_COLUMN for left, right in narrow):
        return own
    return min(own[0], usual[0]), max(own[1], usual[1])


def _stack(items: list[Item], page: PdfPage) -> Iterator[Row | TableGrid]:
    """One column from the top down."""
    segments = segments_in(items)
    for grid in sorted((item for item in items if isinstance(item, TableGrid)), key=attrgetter("top")):
        above = [s for s in segments if s.top < grid.top + s.size]  # a heading may stand beside the first row
        yield from split_tables(rows_of(above), page)
        yield grid
        segments = without(above, segments)
    yield from split_tables(rows_of(segments), page)


def _line(row: Row, page: PdfPage, column: int, margins: Interval, column_rtl: bool, profile: DocumentProfile) -> Line:
    main = row[0] if len(row) == 1 else max(row, key=lambda segment: len(segment.text))
    line = Line(row, main, page, column, margins, column_rtl)
    own, other = sum(s.rtl_letters for s in row), sum(s.ltr_letters for s in row)
    if not column_rtl:
        own, other = other, own
    # A line in the other script has the column's direction if it stands at the column's starting edge alone.
    if other > 4 * own and (line.indent > line.slack + main.size or (line.slack < main.size and not own)):
        line.right_to_left = not column_rtl
    line.text = profile.logical([row], line.right_to_left)[0]
    return line
