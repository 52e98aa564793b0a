"""What laws print beside their text: line numbers, and headings in the margin. Neither makes a table."""

import re
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from portal_extract.readers.pdf.layout.paragraph_breaks import opens_division
from portal_extract.readers.pdf.lines.rows import Row, is_marker, rows_of
from portal_extract.readers.pdf.lines.segments import Segment, removal
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.text.sentences import ends_sentence

_LEAST_NUMBERED = 5  # lines, on the page that shows a document to have line numbers
_RULED_PAPER = 20  # numbers at even steps, whether or not a line stands beside them
_EVERY = (1, 5, 10)  # lines from one number to the next
_MOST_RUNS = 3  # on one page: the count may start again
_SAME_EDGE = 0.7  # in ems
_DIGIT = 0.5  # in ems: about the width of a digit, and of the space after a line number
_BODY = 0.4  # of the page's width: the least for a line of running text
_HEADING = 0.25  # and the most for a side heading
_HEADING_LINES, _HEADING_STEP = 7, 1.5  # the most lines of one, and ems from each to the next
_BESIDE = 0.6  # in ems, between its baseline and that of the text
_SECTION = re.compile(r"\d{1,3}[A-Z]?\. ?(?:[—–-]|\(\d|[A-ZÀ-Ý«“\"])")


class _Numbered(NamedTuple):
    """A number at one end of a row."""

    number: Segment
    whole: Segment  # that holds it: the text of the line too, if the number stands close to it
    rest: list[Segment]  # what is left of `whole` without it


def remove_line_numbers(pages: list[PageText]) -> None:
    columns = [(text, column) for text in pages for column in _counting_columns(text.segments)]
    # A page of headings or a last page cannot show what its numbers are, but the other pages can.
    places = {round(column[-1].number.right) for text, column in columns if _numbers_lines(column, text)}
    for text, column in columns:
        last = column[-1].number
        if any(abs(last.right - right) < 0.6 * last.size for right in places):
            text.page.removed += [removal(text.page, found.number, "furniture", "a line number") for found in column]
            text.segments = _without(column, text.segments)


def _without(column: list[_Numbered], segments: list[Segment]) -> list[Segment]:
    rests = {id(found.whole): found.rest for found in column}
    return [part for segment in segments for part in rests.get(id(segment), [segment])]


def _counting_columns(segments: list[Segment]) -> list[list[_Numbered]]:
    """The numbers that start or end rows, one under the other, where they count upwards in even steps."""
    if not any(segment.text[0].isdecimal() or segment.text[-1].isdecimal() for segment in segments):
        return []
    rows = rows_of(segment for segment in segments if not segment.angle)
    columns = []
    for end in (0, -1):
        runs: list[list[_Numbered]] = []
        for found in filter(
            None, (_number_at(row[end], end) for row in rows if len(row) > 1 or not end or " " in row[0].text)
        ):
            run = next((run for run in runs if _follows(run[-1].number, found.number)), None)
            if run is None:
                runs.append([found])
            else:
                run.append(found)
        runs = [run for run in runs if len(run) > 1 or not run[0].rest]
        # Page numbers in a table of contents count upwards too, but with many jumps.
        columns += [run for run in runs if sum(_are_aligned(run[0].number, x[0].number) for x in runs) <= _MOST_RUNS]
    return columns


def _follows(above: Segment, below: Segment) -> bool:
    return int(below.text) - int(above.text) in _EVERY and _are_aligned(above, below)


def _are_aligned(above: Segment, below: Segment) -> bool:
    return abs(below.right - above.right) < _SAME_EDGE * below.size


def _number_at(segment: Segment, end: int) -> _Numbered | None:
    """The number at the left (0) or right (-1) end of a segment."""
    digits = segment.text.rpartition(" ")[2] if end else segment.text.partition(" ")[0]
    if len(digits) > 4 or not digits.isdecimal():
        return None
    if digits == segment.text:
        return _Numbered(segment, segment, [])
    if segment.confidence is not None:  # its glyphs are whole words
        return None
    width, length = _DIGIT * segment.size * len(digits), len(digits) + 1
    glyphs = segment.glyphs[:-length] if end else segment.glyphs[length:]
    number = replace(segment, glyphs=digits, text=digits, rtl_letters=0, ltr_letters=0)
    rest = replace(segment, glyphs=glyphs, text="".join(glyphs))
    if end:
        number.left, rest.right = segment.right - width, segment.right - width - _DIGIT * segment.size
    else:
        number.right, rest.left = segment.left + width, segment.left + width + _DIGIT * segment.size
    return _Numbered(number, segment, [rest]) if rest.text.strip() else None


def _numbers_lines(column: list[_Numbered], text: PageText) -> bool:
    """Whether they count printed lines, and not the items of a list or the rows of a table."""
    numbers = [found.number for found in column]
    counted = int(numbers[-1].text) - int(numbers[0].text) + 1
    if counted < _LEAST_NUMBERED:
        return False
    top, bottom = numbers[0].top, numbers[-1].bottom + 0.3 * numbers[0].size
    rows = rows_of(segment for segment in _without(column, text.segments) if top < segment.baseline < bottom)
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


def take_side_headings(segments: list[Segment], page: PdfPage) -> dict[int, list[Row]]:
    """Take the headings in the margin out of `segments`. Each is given by the id of the line that it introduces."""
    body = sorted((s for s in segments if s.right - s.left > _BODY * page.width), key=attrgetter("baseline"))
    headings: dict[int, list[Row]] = {}
    taken: set[int] = set()
    for first in sorted(_in_margins(segments, page), key=attrgetter("baseline")) if len(body) > 1 else ():
        line = next((line for line in body if abs(line.baseline - first.baseline) < _BESIDE * line.size), None)
        if not line or id(first) in taken or id(line) in headings or is_marker(first):
            continue
        block = _block_from(first, segments)
        if _is_side_heading(block, first, line, segments) and not _is_under_rule(first, line, page):
            headings[id(line)] = rows_of(block)
            taken.update(map(id, block))
    segments[:] = [segment for segment in segments if id(segment) not in taken]
    return headings


def _in_margins(segments: list[Segment], page: PdfPage) -> list[Segment]:
    """Short texts beyond the edges that most lines keep to. A title or a footnote may span the margin."""
    narrow = [s for s in segments if s.right - s.left < _HEADING * page.width and s.rtl_letters + s.ltr_letters > 2]
    lines = [s for s in segments if s.right - s.left > _HEADING * page.width]
    left, right = (sorted(map(attrgetter(edge), lines)) for edge in ("left", "right"))
    return [s for s in narrow if s.right < left[len(lines) // 4] or s.left > right[-1 - len(lines) // 4]]


def _is_under_rule(first: Segment, line: Segment, page: PdfPage) -> bool:
    """Whether one rule runs above both, which makes them cells of a table."""
    above = (rule for rule in page.rules if first.top - first.size < rule.at < first.top)
    return any(rule.start < first.left < line.left < rule.end for rule in above)


def _block_from(first: Segment, segments: list[Segment]) -> list[Segment]:
    """The lines that stand closely one under another, from about the height of this one."""
    under = (s for s in segments if s.left < first.right and s.right > first.left)
    block: list[Segment] = []
    for segment in sorted((s for s in under if s.baseline > first.top - first.size), key=attrgetter("baseline")):
        if block and segment.baseline - block[-1].baseline > _HEADING_STEP * first.size:
            break
        block.append(segment)
    return block


def _is_side_heading(block: list[Segment], first: Segment, line: Segment, segments: list[Segment]) -> bool:
    """Whether the text keeps clear of the block, and the line beside it opens a section."""
    is_clear = all(s.right < line.left or s.left > line.right for s in block) and block[0] is first
    if not is_clear or len(block) > _HEADING_LINES:
        return False
    beside = [s for s in segments if abs(s.baseline - line.baseline) < _BESIDE / 2 * line.size and s is not first]
    words = " ".join(s.logical() for s in sorted(beside, key=attrgetter("left"), reverse=line.rtl_letters > 0))
    # A label such as "Article 4" that hangs beside its text, unlike the cell of a table, has no other cells beside it.
    is_label = len(beside) == len(block) == 1 and opens_division(first.logical())
    return is_label or opens_division(words) or bool(_SECTION.match(words))
