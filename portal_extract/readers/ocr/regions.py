"""Sorts what was read on a page into text, ornaments and gaps. Lengths are pixels."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from portal_extract.model import Box
from portal_extract.readers.ocr import signs
from portal_extract.readers.ocr.blobs import strokes_of
from portal_extract.readers.ocr.boxes import clusters, distances, holds, overlaps
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.places import (
    DEEP_HEAD,
    INDENT,
    LEAST_INK,
    LONG_LINE,
    SAME_ROW,
    SCRIBBLED,
    Places,
)
from portal_extract.readers.ocr.read_line import FEW_LETTERS, LEGIBLE, PLAIN, SHORT_WORD, ReadLine
from portal_extract.readers.ocr.result import ILLEGIBLE, UNREAD, MarkedArea

_FAINT = 0.25  # a reading that is less sure is not even logged
_WRITTEN = 0.1  # the same for a number in handwriting
_SURE = 0.95  # large print that is less sure may have been hollowed, or measured with something that it touches
_POOR_PAGE = 0.7  # the mean confidence of its long lines
_LONGEST_ORNAMENT = 0.7  # of the page
_TITLE_WIDTH = 0.25  # of the page: an emblem is narrower
_MOSTLY = 0.8  # of its width: what a second cut must read of a line to stand for all of it
# Lengths, in the page's usual font size.
_DISPLAY_SIZE = 1.3  # larger words inside a drawing are part of a logo
_NEXT_WORD, _NEXT_COLUMN = 4, 12  # between two things in one row
_HEAVIEST_BAR, _FLAT = 0.6, 1.15  # and its greatest height over its usual one
_SOLID = 0.8  # the share of ink between its edges. Small capitals and figures are as level, but hollow.
_HAIRLINE = 0.06  # what is left of a worn rule is narrower than any letter, and reads as one
_SPECK = 1.2  # an illegible mark that is smaller is dirt, and is not logged
_EMBLEM, _STAMP = 2, 2.5  # their least width and height
_BESIDE_MARK = 1.5  # illegible lines so near a stamp or an emblem are its legend
_SLENDEREST_ORNAMENT = 8  # its length over its width
_REFERENCE = 4  # digits: a year, a date or the number of a letter has so many
_FEW_LINES = 4  # so many long lines that cannot be read are the content of a page, whatever they look like
_DATE = re.compile(r"\d ?[/.-] ?\d{1,2} ?[/.-] ?\d")
_MARK, _LETTERHEAD = "a signature, stamp, logo or handwriting", "a letterhead or logo"
_Recut = Callable[[LineImage], list[ReadLine]]


class SortedLines(NamedTuple):
    text: list[ReadLine]
    ornaments: list[MarkedArea]
    unread: list[MarkedArea]


def _without(lines: list[ReadLine], others: list[ReadLine]) -> list[ReadLine]:
    taken = set(map(id, others))
    return [line for line in lines if id(line) not in taken]


class LineSorter:
    """Whatever lies in the text area and is not delivered is a gap, unless a stamp or a signature accounts for it."""

    def __init__(self, page: Places) -> None:
        self._page, self._size = page, page.size
        prose = [line for line in page.lines if page.is_long(line)]
        right = sum(line.confidence * line.image.width for line in prose)
        # On a poor page, a line that seems half right is mostly luck.
        self._least = LEGIBLE if right >= _POOR_PAGE * sum(line.image.width for line in prose) else PLAIN

    def sort(self, drawings: Sequence[Box], coloured: list[MarkedArea], recut: _Recut) -> SortedLines:
        """`recut` gives the print that lies within an illegible line."""
        areas = [*(MarkedArea(box, _MARK) for box in drawings if self._is_compact(box)), *coloured]
        stamps = [area.box for area in areas]
        text = [line for line in self._page.lines if self._is_text(line, stamps)]
        rest = _without(self._page.lines, text)
        cut_short = self._cut_again(text, rest, recut)
        unread = self._gaps(rest, stamps, cut_short)
        marks = [line for line in rest if not any(holds(a.box, line.image.box, self._size) for a in unread)]
        boxes = [area.box for area in self._ornaments(marks, areas)]
        in_logos = [line for line in text if self._is_in_logo(line, boxes)]
        in_logos += self._captions(_without(text, in_logos), boxes)
        return SortedLines(_without(text, in_logos), self._ornaments(marks + in_logos, areas), unread)

    def _cut_again(self, text: list[ReadLine], rest: list[ReadLine], recut: _Recut) -> list[ReadLine]:
        """What a second cut reads better takes a line's place in `text`. Returns the lines that it reads in part."""
        cut_short = []
        unsure = [line for line in text if line.image.size > _DISPLAY_SIZE * self._size and line.confidence < _SURE]
        for line in unsure + [line for line in rest if line.confidence < PLAIN and not self._page.in_margin(line)]:
            found = [piece for piece in recut(line.image) if piece.confidence > max(self._least, line.confidence)]
            is_whole = sum(piece.image.width for piece in found) > _MOSTLY * line.image.width
            has_as_much = is_whole and sum(piece.letters for piece in found) >= line.letters - 1
            if has_as_much or (found and line.confidence < LEGIBLE):
                text[:], rest[:] = _without(text, [line]) + found, _without(rest, [line])
                cut_short += [] if is_whole else [line]
        return cut_short

    def _is_text(self, line: ReadLine, stamps: Sequence[Box]) -> bool:
        if not line.words or line.image.width < _HAIRLINE * self._size:
            return False
        if (line.has_word and line.confidence >= PLAIN) or self._is_sign_in_cell(line):
            return True
        if any(holds(box, line.image.box, self._size / 2) for box in stamps):
            return self._is_legible_print(line) and line.has_word and self._page.ends_paragraph(line)
        if self._is_illegible_date(line):
            return False
        if self._page.is_print(line) and _DATE.search(line.text) and line.confidence > _FAINT:
            return True  # wherever it stands, since it dates the document
        if line.letters:
            return self._is_text_by_place(line)
        if line.text in (signs.DASH, "$", "£", "€") and self._page.is_in_row(line):
            return True  # "nil", or the currency of an amount, in a table with no rules
        may_be_hole = line.text not in "-•*" and not self._page.is_in_text_area(line)  # its rim reads as brackets
        return self._is_legible_print(line) and self._page.shares_row(line, _NEXT_WORD) and not may_be_hole

    def _is_sign_in_cell(self, line: ReadLine) -> bool:
        if not self._page.is_in_cell(line):
            return False
        return line.words[0].text in (UNREAD, "+") or (line.is_sign and self._stands_alone(line))

    def _is_text_by_place(self, line: ReadLine) -> bool:
        """The less sure a reading is, the more its place must vouch for it."""
        if line.letters < SHORT_WORD and not line.has_digit:
            return self._are_letters_text(line)
        if line.confidence >= self._least and (self._page.is_print(line) or line.letters > FEW_LETTERS):
            is_number = line.has_digit and line.image.box[3] - line.image.box[1] > LEAST_INK[1] * self._size
            is_placed_number = is_number and (self._page.is_in_text_area(line) or self._page.is_among_labels(line))
            has_place = self._is_in_text(line) or self._is_cell(line) or is_placed_number
            return not self._page.is_at_edge(line) and (line.has_word or has_place or line.is_plain_number)
        if line.image.width > LONG_LINE * line.image.size or self._page.in_margin(line):
            return False
        # A cell or a paragraph's last word is delivered as doubtful, since a gap would tear the text around it.
        return self._is_cell(line) or (
            self._page.is_print(line) and self._page.has_ink(line) and self._is_in_text(line)
        )

    def _are_letters_text(self, line: ReadLine) -> bool:
        """One or two letters are what most blots read as."""
        if self._is_cell(line):
            is_framed = self._page.is_in_cell(line) or len(line.words) > 1  # by rules, or by its brackets
            return line.confidence >= LEGIBLE or (is_framed and self._page.has_ink(line))
        is_sure_word = line.letters > 1 and line.confidence >= _SURE  # as "OF", between two lines of a title
        is_in_title = is_sure_word and any(other.has_word for other in self._page.column_of(line))
        return self._is_legible_print(line) and (is_in_title or self._is_in_text(line))

    def _is_cell(self, line: ReadLine) -> bool:
        """Without rules, a cell is known by the row that it stands in."""
        if self._page.is_in_cell(line) or (self._page.is_print(line) and self._page.is_in_row(line)):
            return True
        if not line.has_digit or not self._page.shares_row(line, math.inf):
            return False
        return sum(other.has_digit and other.is_plain_number for other in self._page.column_of(line)) > 1

    def _is_in_text(self, line: ReadLine) -> bool:
        return self._page.shares_row(line, _NEXT_COLUMN) or self._page.ends_paragraph(line)

    def _is_legible_print(self, line: ReadLine) -> bool:
        return self._page.is_print(line) and line.confidence >= LEGIBLE

    def _is_illegible_date(self, line: ReadLine) -> bool:
        """The printed label of a date that is filled in by hand makes its line seem half right."""
        digits = ReadLine(line.image, [word for word in line.words if word.text[0].isdigit()])
        is_in_head = line.image.baseline < DEEP_HEAD * self._page.height and self._page.is_in_text_area(line)
        has_label = line.letters > digits.letters > FEW_LETTERS
        return is_in_head and has_label and digits.confidence < LEGIBLE and not self._page.is_in_table(line)

    def _stands_alone(self, line: ReadLine) -> bool:
        """The dot of a letter may be taken for a line of its own."""
        box, reach = line.image.box, SAME_ROW * self._size
        return not any(other.letters and overlaps(other.image.box, box, reach) for other in self._page.lines)

    def _gaps(self, rest: list[ReadLine], stamps: Sequence[Box], cut_short: list[ReadLine]) -> list[MarkedArea]:
        """`cut_short` are lines of which only a part could be read, such as a name that runs under a seal."""
        long = [line for line in rest if self._page.is_long(line)]
        is_illegible_page = len(long) >= _FEW_LINES and len(long) > len(self._page.plain)
        # A stamp or a logo may fall into pieces, of which none is tall.
        groups = clusters([line.image.box for line in _without(rest, long)], self._size, self._size / 2)
        heaps = [box for box, _ in groups if min(box[2] - box[0], box[3] - box[1]) > _STAMP * self._size]
        lost = long if is_illegible_page else [line for line in rest if self._is_lost(line, stamps, heaps)]
        lost += cut_short + self._title(_without(rest, lost))
        gaps = []
        for box, members in clusters([line.image.box for line in lost], self._size, 2 * self._size):
            what = f"{ILLEGIBLE}, {len(members)} line{'s' if len(members) > 1 else ''}"
            size = float(np.median([lost[member].image.size for member in members]))
            gaps.append(MarkedArea(box, what, density=min(self._size / size, 1) ** 2))
        return gaps

    def _is_lost(self, line: ReadLine, drawings: Sequence[Box], heaps: Sequence[Box]) -> bool:
        """Whether a line that is not delivered may be part of the document's own text."""
        page, box = self._page, line.image.box
        is_print = page.is_print(line) and not page.in_margin(line) and not page.is_in_top_corner(line)
        if is_print and line.is_phrase and line.has_word:
            return True  # a drawing gives no words
        if not page.has_ink(line) or self._is_flat(line):
            return False
        if page.is_in_table(line) and not any(overlaps(stamp, box, 0) for stamp in drawings):
            return True
        is_line_of_text = page.is_long(line) and (
            page.is_in_text_area(line) or (is_print and page.ends_paragraph(line))
        )
        is_in_emblem = not page.is_in_text_area(line) and any(holds(drawing, box, 0) for drawing in drawings)
        if is_line_of_text or self._is_reference(line) or (self._ends_line(line, heaps) and not is_in_emblem):
            return True  # even under a stamp
        if any(overlaps(stamp, box, _BESIDE_MARK * self._size) for stamp in (*drawings, *heaps)):
            return False
        if page.text_area and page.is_in_text_area(line):
            is_within = holds(page.text_area, box, 0)  # a punched hole reaches into the margin
            return self._may_be_word(line) or (self._may_be_figure(line) and (is_within or is_print))
        return is_print and (page.is_long(line) or (line.letters >= SHORT_WORD and page.is_among_labels(line)))

    def _is_flat(self, line: ReadLine) -> bool:
        """A heavy bar or a row of dots is as long as a line of print, but is low, level and solid."""
        strokes = strokes_of(line.image.segment.ink)
        heights = len(strokes) - strokes.argmax(0) - strokes[::-1].argmax(0)
        usual, tallest = np.percentile(heights[strokes.any(0)], [50, 90])
        is_long = line.image.width > LONG_LINE * self._size
        is_solid = strokes.sum() > _SOLID * heights[strokes.any(0)].sum()
        return is_long and bool(is_solid and usual < _HEAVIEST_BAR * self._size and tallest <= _FLAT * usual + 1)

    def _title(self, rest: list[ReadLine]) -> list[ReadLine]:
        """Display type or calligraphy across the middle, above the text. A masthead is apart, in the margin."""
        page = self._page
        end = page.text_area[1] if page.text_area and page.is_page else 0
        above = [line for line in rest if line.image.box[1] < end and page.has_ink(line) and not self._is_flat(line)]
        for box, members in clusters([line.image.box for line in above], self._size, self._size / 2):
            pieces = [above[member] for member in members]
            is_across = box[0] < page.width / 2 < box[2] and box[2] - box[0] > _TITLE_WIDTH * page.width
            is_by_text = any(overlaps(line.image.box, box, self._size) for line in page.plain)
            if is_across and box[3] - box[1] > self._size and (is_by_text or not any(map(page.in_margin, pieces))):
                return pieces
        return []

    def _is_reference(self, line: ReadLine) -> bool:
        """A date or a number above the text, as it is stamped or written there. It belongs to the document."""
        is_above = self._page.text_area is not None and line.image.baseline < self._page.text_area[1]
        least = _FAINT if line.image.width > _TITLE_WIDTH * self._page.width else _WRITTEN  # a band reads as digits
        is_number = line.confidence > least and sum(map(str.isdigit, line.text)) >= _REFERENCE
        return is_above and is_number and not self._page.is_small(line)

    def _ends_line(self, line: ReadLine, marks: Sequence[Box]) -> bool:
        """What is filled in after some print, or the end of a line that runs under a stamp."""
        is_apart = self._page.is_print(line) and not any(overlaps(mark, line.image.box, 0) for mark in marks)
        is_no_logo = is_apart or self._page.is_in_text_area(line) or (line.has_digit and line.letters > 1)
        is_writing = is_no_logo and self._may_be_word(line) and line.image.drawn < SCRIBBLED
        return is_writing and any(
            line.image.box[1] < other.image.baseline < line.image.box[3] + SAME_ROW * self._size
            and 0 < distances(other.image.box, line.image.box)[0] < INDENT * self._size
            and other.is_phrase
            for other in self._page.plain
        )

    def _may_be_figure(self, line: ReadLine) -> bool:
        """Ink in a row of text, unless it is a speck far from that text and between lines of prose."""
        is_in_prose = set(map(self._page.is_long, self._page.column_of(line))) == {True}
        is_speck = is_in_prose and line.image.width < _SPECK * self._size
        return self._page.shares_row(line, _NEXT_WORD if is_speck else math.inf)

    def _may_be_word(self, line: ReadLine) -> bool:
        left, top, right, bottom = line.image.box
        is_word_sized = right - left > _SPECK * self._size and bottom - top > LEAST_INK[1] * self._size
        return is_word_sized and (self._page.is_print(line) or line.letters > 0)

    def _captions(self, text: list[ReadLine], ornaments: Sequence[Box]) -> list[ReadLine]:
        """The small print under or beside an emblem in a top corner: a letterhead, or the label of a registry."""
        candidates = [
            line
            for line in text
            if self._page.is_in_top_corner(line)
            and (self._page.is_small(line) or (len(line.words) == 1 and line.has_word))
        ]
        emblems = [box for box in ornaments if min(box[2] - box[0], box[3] - box[1]) > _EMBLEM * self._size]
        emblems = [box for box in emblems if 2 * (box[2] - box[0]) < self._page.width]  # a wider one is handwriting
        groups = clusters([*(line.image.box for line in candidates), *emblems], 0.5 * self._size, 0.9 * self._size)
        with_emblem = (members for _, members in groups if members[-1] >= len(candidates))
        return [candidates[member] for members in with_emblem for member in members if member < len(candidates)]

    def _is_in_logo(self, line: ReadLine, ornaments: Sequence[Box]) -> bool:
        """One word inside a mark. Several may be a name under a seal."""
        is_apart = self._page.in_margin(line) or line.image.size > _DISPLAY_SIZE * self._size
        is_enclosed = any(holds(box, line.image.box, SAME_ROW * self._size) for box in ornaments)
        return is_apart and is_enclosed and not line.is_phrase and not self._ends_line(line, ornaments)

    def _is_compact(self, box: Box) -> bool:
        """The edges of the sheet and what is left of a frame are no ornaments."""
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        longest = min(_LONGEST_ORNAMENT * max(self._page.width, self._page.height), _SLENDEREST_ORNAMENT * short)
        return short > self._size and long < longest

    def _ornaments(self, marks: list[ReadLine], areas: list[MarkedArea]) -> list[MarkedArea]:
        """One for each group of marks, since a stamp falls into many pieces."""
        pieces = [
            MarkedArea(line.image.box, _LETTERHEAD if self._page.in_margin(line) else _MARK, legible_text([line]))
            for line in marks
        ]
        pieces += areas
        found = []
        for box, members in clusters([piece.box for piece in pieces], self._size, 0.6 * self._size):
            if max(box[2] - box[0], box[3] - box[1]) >= _SPECK * self._size:
                text = " ".join(pieces[member].text for member in members if pieces[member].text)
                found.append(MarkedArea(box, pieces[members[-1]].what, text))
        return found


def legible_text(lines: list[ReadLine]) -> str:
    """What the log keeps of an ornament."""
    return " ".join(line.text for line in lines if line.confidence > _FAINT and line.letters > 1)
