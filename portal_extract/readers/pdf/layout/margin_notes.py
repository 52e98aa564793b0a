"""What laws print beside their text: line numbers, and headings or notes in the margin. None makes a table."""

import re
from itertools import pairwise
from operator import attrgetter

from portal_extract.readers.pdf.lines.profile import LineRole
from portal_extract.readers.pdf.lines.rows import Row, is_marker, rows_of, without
from portal_extract.readers.pdf.lines.segments import Segment, removal
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.text.openers import opens_division
from portal_extract.text.sentences import ends_sentence

Notes = dict[tuple[int, LineRole], list[Row]]  # by the id of the segment that they stand beside
_SMALL = 0.75  # times the size of the text: labels and cells are larger
_LEAST_NUMBERED = 5  # lines, on the page that shows a document to have line numbers
_RULED_PAPER = 20  # numbers at even steps, whether or not a line stands beside them
_EVERY = (1, 5, 10)  # lines from one number to the next
_MOST_RUNS = 3  # on one page: the count may start again
_SAME_EDGE = 0.7  # in ems
_MOST_DIGITS = 4
_MANY = 0.25  # of the pages
_BODY = 0.4  # of the page's width: the least for a line of running text
_HEADING = 0.25  # and the most for a side heading
_HEADING_LINES, _HEADING_STEP = 7, 1.5  # the most lines of one, and ems from each to the next
_BESIDE = 0.6  # in ems, between its baseline and that of the text
_SECTION = re.compile(r"\d{1,3}[A-Z]?\. ?(?:[—–-]|\(\d|[A-ZÀ-Ý«“\"])")


def remove_line_numbers(pages: list[PageText]) -> None:
    columns = [(text, column) for text in pages for column in _counting_columns(text.segments)]
    proven = {id(column): column[-1] for text, column in columns if _numbers_lines(column, text)}
    # A page of headings or a last page cannot show what its numbers are, but the other pages can, if they are many.
    usual = {round(last.right): last for last in proven.values() if len(proven) >= _MANY * len(pages)}
    for text, column in columns:
        if id(column) in proven or any(_are_aligned(column[-1], number) for number in usual.values()):
            text.page.removed += [removal(text.page, number, "furniture", "a line number") for number in column]
            text.segments = without(column, text.segments)


def _counting_columns(segments: list[Segment]) -> list[list[Segment]]:
    """The numbers that start or end rows, one under the other, where they count upwards in even steps."""
    if not any(map(_is_number, segments)):
        return []
    runs: list[list[Segment]] = []
    for row in rows_of(segment for segment in segments if not segment.angle):
        for number in filter(_is_number, [row[0], row[-1]][: len(row)]):
            if run := next((run for run in runs if _follows(run[-1], number)), None):
                run.append(number)
            else:
                runs.append([number])
    # Page numbers in a table of contents count upwards too, but with many jumps.
    return [run for run in runs if sum(_are_aligned(run[0], other[0]) for other in runs) <= _MOST_RUNS]


def _is_number(segment: Segment) -> bool:
    return segment.text.isdecimal() and len(segment.text) <= _MOST_DIGITS


def _follows(above: Segment, below: Segment) -> bool:
    return int(below.text) - int(above.text) in _EVERY and _are_aligned(above, below)


def _are_aligned(above: Segment, below: Segment) -> bool:
    return abs(below.right - above.right) < _SAME_EDGE * below.size


def _numbers_lines(numbers: list[Segment], text: PageText) -> bool:
    """Whether they count printed lines, and not the items of a list or the rows of a table."""
    counted = int(numbers[-1].text) - int(numbers[0].text) + 1
    if counted < _LEAST_NUMBERED:
        return False
    top, bottom = numbers[0].top, numbers[-1].bottom + 0.3 * numbers[0].size
    rows = rows_of(segment for segment in without(numbers, text.segments) if top < segment.baseline < bottom)
    distances = [below.baseline - above.baseline for above, below in pairwise(numbers)]
    ruled_paper = len(numbers) >= _RULED_PAPER and max(distances) - min(distances) < 1 and numbers[0].text == "1"
    if not rows or not (ruled_paper or abs(len(rows) - counted) <= 0.1 * counted):
        return False
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    running = sum(_runs_on(row, below, left, right) for row, below in pairwise(rows))
    return right - left > _BODY * text.page.width and running >= max(2, 0.3 * len(rows))


def _runs_on(row: Row, below: Row, left: float, right: float) -> bool:
    """Whether this is a full line of text whose sentence goes on in the line below."""
    line = max(row, key=lambda segment: len(segment.text))
    room = line.left - left if line.rtl_letters else right - line.right
    is_full = room < 0.15 * (right - left) and line.right - line.left > 0.6 * (right - left)
    return is_full and not ends_sentence(line.logical()) and not below[0].text[0].isupper()


def take_margin_notes(segments: list[Segment], text: PageText) -> Notes:
    """Take the headings and the small notes in the margin out of `segments`."""
    page = text.page
    body = sorted((s for s in segments if s.right - s.left > _BODY * page.width), key=attrgetter("baseline"))
    notes: Notes = {}
    taken: list[Segment] = []
    for first in sorted(_in_margins(segments, page), key=attrgetter("baseline")) if len(body) > 1 else ():
        line = min(body, key=lambda line: abs(line.baseline - first.baseline))
        if first in taken or is_marker(first) or not (block := _block_from(first, line, segments)):
            continue
        if (id(line), "heading") not in notes and _is_side_heading(block, line, segments):
            notes[id(line), "heading"] = rows_of(block)
        elif first.size < _SMALL * line.size and _is_beside_body(first, body, text):
            below = next((line for line in body if line.bottom > first.top), line)
            notes.setdefault((id(below), "aside"), []).extend(rows_of(block))
        else:
            continue
        taken += block
    segments[:] = without(taken, segments)
    return notes


def _is_beside_body(note: Segment, body: list[Segment], text: PageText) -> bool:
    """A table may be wider than the lines of its page. What stands over it, such as its unit, is in no margin."""
    is_over_table = any(grid.left < note.right and note.left < grid.right for grid in text.grids)
    return body[0].top < note.top < body[-1].bottom and not (note.is_recognised or is_over_table)


def _in_margins(segments: list[Segment], page: PdfPage) -> list[Segment]:
    """Short texts beyond the edges that most lines keep to. A title or a footnote may span the margin."""
    narrow = [s for s in segments if s.right - s.left < _HEADING * page.width and s.rtl_letters + s.ltr_letters > 2]
    lines = [s for s in segments if s.right - s.left > _HEADING * page.width]
    left, right = (sorted(map(attrgetter(edge), lines)) for edge in ("left", "right"))
    return [s for s in narrow if s.right < left[len(lines) // 4] or s.left > right[-1 - len(lines) // 4]]


def _block_from(first: Segment, line: Segment, segments: list[Segment]) -> list[Segment]:
    """The lines that stand closely one under another, from the first. None unless the text keeps clear of them."""
    under = (s for s in segments if s.left < first.right and s.right > first.left)
    block: list[Segment] = []
    for segment in sorted((s for s in under if s.baseline > first.top - first.size), key=attrgetter("baseline")):
        if block and segment.baseline - block[-1].baseline > _HEADING_STEP * first.size:
            break
        block.append(segment)
    is_clear = all(s.right < line.left or s.left > line.right for s in block) and block[0] is first
    return block if is_clear and len(block) <= _HEADING_LINES else []


def _is_side_heading(block: list[Segment], line: Segment, segments: list[Segment]) -> bool:
    """Whether the line beside the block opens a section."""
    first = block[0]
    if abs(line.baseline - first.baseline) >= _BESIDE * line.size:
        return False
    beside = [s for s in segments if abs(s.baseline - line.baseline) < _BESIDE / 2 * line.size and s is not first]
    words = " ".join(s.logical() for s in sorted(beside, key=attrgetter("left"), reverse=line.rtl_letters > 0))
    # A label such as "Article 4" that hangs beside its text, unlike the cell of a table, has no other cells beside it.
    is_label = len(beside) == len(block) == 1 and opens_division(first.logical())
    return is_label or opens_division(words) or bool(_SECTION.match(words))
