"""Sorts what was read on a page into text, ornaments and gaps. Lengths are pixels."""

import math
import re
from bisect import bisect
from typing import NamedTuple

import numpy as np

from portal_extract.readers.ocr import signs
from portal_extract.readers.ocr.blobs import PixelBox, strokes_of
from portal_extract.readers.ocr.boxes import clusters, distances, holds, overlaps, union
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.result import ILLEGIBLE, UNREAD, MarkedArea, RecognisedWord, Stroke

# Confidences.
_FAINT = 0.25  # a reading that is less sure is not even logged
_LEGIBLE = 0.5  # the share of a line's words that must be right for it to be delivered
_PLAIN = 0.8  # a line this sure is text wherever it stands
_POOR_PAGE = 0.7
_SCRIBBLED = 0.4  # the share of a line that the network takes for a drawing, from which it is no print
# Shares of the page.
_HEAD, _FOOT = 0.11, 0.91  # letterheads lie outside these
_DEEP_HEAD = 0.2  # small print reaches further down, as in a registry's label or a motto
_EDGE = 0.025  # staples and punched holes lie within this
_PAGE_LINE = 0.65  # no line of a letterhead is so wide
_LONGEST_ORNAMENT = 0.7
# Lengths, in the page's usual font size.
_PRINT_SIZES = 0.45, 1.8  # of running text
_SMALL_PRINT, _CAPTION_SIZE = 0.7, 0.85
_DISPLAY_SIZE = 1.3  # larger words inside a drawing are part of a logo
_LONG_LINE = 7  # about three words. Signatures and the words of a logo are shorter.
_SAME_ROW, _NEXT_ROW = 0.3, 2.4  # between baselines
_NEXT_LABEL = 12  # the same, in a form
_NEXT_WORD, _NEXT_COLUMN = 4, 12  # between two things in one row
_NEXT_CELLS = 5  # above and below, where a column has no rules
_TALLEST_IN_CELL = 2.5
_INDENT = 3
_LEAST_INK = 0.3, 0.45  # the shorter and the longer side of a letter. Anything smaller is dust.
_SMALL_LETTER = 0.15, 0.25  # the same for what is all that a cell holds
_ZERO, _ROUND = (0.11, 0.36), 1.7  # the least and greatest side of a dot; its longer side over its shorter
_THINNEST_DIGIT = 0.09  # the streaks of a scanner are thinner
_HEAVIEST_BAR, _FLAT = 0.6, 1.15  # and its greatest height over its usual one
_SOLID = 0.8  # the share of ink between its edges. Small capitals and figures are as level, but hollow.
_CLEAR = 0.4  # above and below a mark that belongs to no other line
_SPECK = 1.2  # an illegible mark that is smaller is dirt, and is not logged
_EMBLEM, _STAMP = 2, 2.5  # their least width and height
_BESIDE_MARK = 1.5  # illegible lines so near a stamp or an emblem are its legend
_USUAL_SIZE = 30  # pixels, for a page with no line
_SLENDEREST_ORNAMENT = 8  # its length over its width
_TITLE_SHAPE = 5  # its least width over its height
_SHORT_WORD, _FEW_WORDS, _FEW_LETTERS = 3, 3, 7  # letters; the words of a logo; the letters that a scribble may give
_FEW_LINES = 4  # so many long lines that cannot be read are the content of a page, whatever they look like
_BODY_LINE = 0.45  # of the widest plain line. Names under signatures and the lines of a letterhead are shorter.
_DATE = re.compile(r"\d ?[/.-] ?\d{1,2} ?[/.-] ?\d")
_NUMBER = re.compile(r"\d[\d\W]*")
_DIGIT_LOOKALIKES = dict.fromkeys("lI!|/[]()ا", 1) | {"؛": 4, "ه": 5, "•": 0}
_CELL_SIGNS = frozenset(signs.TICK + "-%٪+*=/•")  # a blot reads as some other sign
_MARK, _LETTERHEAD = "a signature, stamp, logo or handwriting", "a letterhead or logo"


class ReadLine(NamedTuple):
    image: LineImage
    words: list[RecognisedWord]

    @property
    def confidence(self) -> float:
        """The share of its ink that is in words which are right."""
        words = [word for word in self.words if word.text[0].isalnum() or word.text == UNREAD] or self.words
        width = sum(word.right - word.left for word in words)
        right = sum(word.confidence * (word.right - word.left) for word in words)
        return right / width * min(1.1 - self.image.drawn, 1) if width else 0

    @property
    def letters(self) -> int:
        return sum(len(word.text) for word in self.words if word.text[0].isalnum())

    @property
    def has_word(self) -> bool:
        """Scribbles read as letters and signs, but seldom as a word or a long number."""
        return any(len(word.text) >= _SHORT_WORD and word.confidence > _LEGIBLE for word in self.words)

    @property
    def has_digit(self) -> bool:
        return any(word.text[0].isdigit() for word in self.words)

    @property
    def is_plain_number(self) -> bool:
        return self.confidence >= _PLAIN and not any(word.text[0].isalpha() for word in self.words)

    @property
    def is_sign(self) -> bool:
        return bool(self.words) and all(word.text in _CELL_SIGNS and word.confidence >= _LEGIBLE for word in self.words)

    def replace(self, text: str, confidence: float) -> None:
        left, _, right, _ = (edge - self.image.x for edge in self.image.box)
        self.words[:] = [RecognisedWord(text, left, right, confidence, doubtful=confidence < _PLAIN)]

    @property
    def text(self) -> str:
        words = self.words[::-1] if self.image.arabic > self.image.latin else self.words
        return " ".join(word.text for word in words)


class SortedLines(NamedTuple):
    text: list[ReadLine]
    ornaments: list[MarkedArea]
    unread: list[MarkedArea]


def _without(lines: list[ReadLine], others: list[ReadLine]) -> list[ReadLine]:
    taken = set(map(id, others))
    return [line for line in lines if id(line) not in taken]


def _zero_of(lines: list[ReadLine]) -> str:
    """In the script of their digits, if most of them are numbers."""
    texts = [line.text for line in lines if line.letters]
    zeros = [chr(ord(text[0]) - int(text[0])) for text in texts if _NUMBER.fullmatch(text)]
    return zeros[0] if len(zeros) > max(len(texts) / 2, 1) else ""


class LineSorter:
    """Whatever lies in the text area and is not delivered is a gap, unless a stamp or a signature accounts for it."""

    def __init__(self, lines: list[ReadLine], rules: list[Stroke], width: int, height: int, *, is_page: bool) -> None:
        self._lines, self._width, self._height, self._is_page = lines, width, height, is_page
        self._walls = [rule for rule in rules if not rule.horizontal]
        self._plain = [line for line in lines if line.confidence >= _PLAIN and line.letters > _SHORT_WORD]
        sizes = sorted(line.image.size for line in self._plain or lines for _ in range(line.letters + 1))
        self._size = sizes[len(sizes) // 2] if sizes else _USUAL_SIZE
        self._text_area: PixelBox | None = None
        prose = [line for line in lines if self._is_long(line)]
        right = sum(line.confidence * line.image.width for line in prose)
        # On a poor page, a line that seems half right is mostly luck.
        self._least = _LEGIBLE if right >= _POOR_PAGE * sum(line.image.width for line in prose) else _PLAIN
        self._text_area = self._find_text_area()

    def _find_text_area(self) -> PixelBox | None:
        """Around the full lines of print, and the rows in which several texts stand side by side."""
        inner = [line for line in self._plain if not self._in_margin(line) and not self._is_in_top_corner(line)]
        widest = max((line.image.width for line in inner), default=0)
        full = [line for line in inner if self._is_long(line) and line.image.width > _BODY_LINE * widest]
        baselines, reach = sorted(line.image.baseline for line in inner), _SAME_ROW * self._size
        for line in inner:
            if bisect(baselines, line.image.baseline + reach) - bisect(baselines, line.image.baseline - reach) > 2:
                full.append(line)
        # A page with no letterhead starts in the margin.
        high = (line for line in self._plain if line.image.baseline < _DEEP_HEAD * self._height)
        full += [line for line in high if line.image.width > _PAGE_LINE * self._width]
        return union([line.image.box for line in full]) if full else None

    def sort(self, drawings: list[PixelBox], coloured: list[MarkedArea]) -> SortedLines:
        areas = [*(MarkedArea(box, _MARK) for box in drawings if self._is_compact(box)), *coloured]
        stamps = list(map(_as_pixels, areas))
        for line in self._lines:
            if not self._settle_digit(line) and self._is_in_cell(line):
                self._settle_cell(line)
        text = [line for line in self._lines if self._is_text(line, stamps)]
        rest = _without(self._lines, text)
        unread = self._gaps(rest, stamps)
        marks = [line for line in rest if not any(holds(_as_pixels(a), line.image.box, self._size) for a in unread)]
        boxes = [_as_pixels(area) for area in self._ornaments(marks, areas)]
        in_logos = [line for line in text if self._is_in_logo(line, boxes)]
        in_logos += self._captions(_without(text, in_logos), boxes)
        return SortedLines(_without(text, in_logos), self._ornaments(marks + in_logos, areas), unread)

    def _settle_cell(self, line: ReadLine) -> None:
        """A cell that has ink never comes out empty: it holds a sign, or else U+FFFD."""
        if line.letters < 2 and (sign := signs.lone_sign(line.image, self._size)):
            line.replace(sign, _PLAIN)
        elif not (line.letters or line.is_sign) and (self._has_ink(line) or self._is_small_letter(line)):
            line.replace(UNREAD, 0)

    def _settle_digit(self, line: ReadLine) -> bool:
        """A digit alone may read as a letter, a sign or nothing. It is known by the numbers in its column."""
        short, long = self._sides(line)
        is_dot = short > _ZERO[0] and long < min(_ZERO[1], _ROUND * short)
        digit = 0 if is_dot else _DIGIT_LOOKALIKES.get(line.text)
        if digit is None or short < _THINNEST_DIGIT or line.has_digit:
            return False
        if not self._fills_cell(line, column := self._column_of(line)):
            return False
        # A column of zeros has few other numbers, so between rules the row may speak for it.
        has_numbers = self._is_in_table(line) and any(other.is_plain_number and other.has_digit for other in column)
        zero = _zero_of(column) or (_zero_of(self._row_of(line)) if has_numbers else "")
        if not zero or (digit != 1 and zero == "0"):
            return False
        line.replace(chr(ord(zero) + digit), _LEGIBLE)
        return True

    def _is_small_letter(self, line: ReadLine) -> bool:
        short, long = self._sides(line)
        if short <= _SMALL_LETTER[0] or long <= _SMALL_LETTER[1]:
            return False
        return self._fills_cell(line, [other for other in self._column_of(line) if other.letters])

    def _column_of(self, line: ReadLine) -> list[ReadLine]:
        """The other lines between the rules that are nearest to it. With no rules, those just above and below it."""
        left, top, right, bottom = line.image.box
        others = [other for other in self._lines if other is not line]
        if not self._is_in_table(line):
            spans = ((other, *distances(other.image.box, line.image.box)) for other in others)
            return [other for other, across, down in spans if across < 0 and down < _NEXT_CELLS * self._size]
        walls = [wall.at for wall in self._walls if wall.start < (top + bottom) / 2 < wall.end]
        start, end = max(at for at in walls if at < left), min(at for at in walls if at > right)
        inside = (other for other in others if start < (other.image.box[0] + other.image.box[2]) / 2 < end)
        return list(filter(self._is_in_table, inside))

    def _fills_cell(self, line: ReadLine, others: list[ReadLine]) -> bool:
        """Whether it is level with the text of other cells, and none of these lines of its column is near it."""
        is_alone = all(distances(other.image.box, line.image.box)[1] > _CLEAR * self._size for other in others)
        is_in_table_row = self._is_in_table(line) and len(self._row_of(line)) > 2
        return is_alone and (is_in_table_row or self._shares_row(line, math.inf))

    def _row_of(self, line: ReadLine) -> list[ReadLine]:
        middle = (line.image.box[1] + line.image.box[3]) / 2
        return [other for other in self._lines if other.letters and other.image.box[1] < middle < other.image.box[3]]

    def _is_text(self, line: ReadLine, stamps: list[PixelBox]) -> bool:
        if not line.words:
            return False
        if (line.has_word and line.confidence >= _PLAIN) or self._is_sign_in_cell(line):
            return True
        if any(holds(box, line.image.box, self._size / 2) for box in stamps):
            return self._is_legible_print(line) and line.has_word and self._ends_paragraph(line)
        if self._is_illegible_date(line):
            return False
        if self._is_date(line) and line.confidence > _FAINT:
            return True  # wherever it stands, since it dates the document
        if line.letters:
            return self._is_text_by_place(line)
        if line.text == signs.DASH and self._is_in_row(line):
            return True  # "nil", in a table with no rules
        return self._is_legible_print(line) and self._shares_row(line, _NEXT_WORD)  # a dash or a bullet

    def _is_sign_in_cell(self, line: ReadLine) -> bool:
        if not self._is_in_cell(line):
            return False
        return line.words[0].text in (UNREAD, "+") or (line.is_sign and self._stands_alone(line))

    def _is_text_by_place(self, line: ReadLine) -> bool:
        """The less sure a reading is, the more its place must vouch for it."""
        if line.letters < _SHORT_WORD and not line.has_digit:
            return self._are_letters_text(line)
        if line.confidence >= self._least and (self._is_print(line) or line.letters > _FEW_LETTERS):
            is_placed_number = line.has_digit and self._is_in_text_area(line)
            has_place = self._is_in_text(line) or self._is_cell(line) or is_placed_number
            return not self._is_at_edge(line) and (line.has_word or has_place or line.is_plain_number)
        if line.image.width > _LONG_LINE * line.image.size or self._in_margin(line):
            return False
        # A cell or a paragraph's last word is delivered as doubtful, since a gap would tear the text around it.
        return self._is_cell(line) or (self._is_print(line) and self._is_in_text(line))

    def _are_letters_text(self, line: ReadLine) -> bool:
        """One or two letters are what most blots read as."""
        if self._is_cell(line):
            return line.confidence >= _LEGIBLE or self._has_ink(line)
        return self._is_legible_print(line) and self._is_in_text(line)

    def _is_cell(self, line: ReadLine) -> bool:
        """Without rules, a cell is known by the row that it stands in."""
        if self._is_in_cell(line) or (self._is_print(line) and self._is_in_row(line)):
            return True
        if not line.has_digit or self._sides(line)[0] < _THINNEST_DIGIT or not self._shares_row(line, math.inf):
            return False
        return sum(other.has_digit and other.is_plain_number for other in self._column_of(line)) > 1

    def _is_in_text(self, line: ReadLine) -> bool:
        return self._shares_row(line, _NEXT_COLUMN) or self._ends_paragraph(line)

    def _is_legible_print(self, line: ReadLine) -> bool:
        return self._is_print(line) and line.confidence >= _LEGIBLE

    def _is_date(self, line: ReadLine) -> bool:
        return self._is_print(line) and bool(_DATE.search(line.text))

    def _is_illegible_date(self, line: ReadLine) -> bool:
        """The printed label of a date that is filled in by hand makes its line seem half right."""
        digits = ReadLine(line.image, [word for word in line.words if word.text[0].isdigit()])
        is_in_head = line.image.baseline < _DEEP_HEAD * self._height and self._is_in_text_area(line)
        has_label = line.letters > digits.letters > _FEW_LETTERS
        return is_in_head and has_label and digits.confidence < _LEGIBLE and not self._is_in_table(line)

    def _gaps(self, rest: list[ReadLine], stamps: list[PixelBox]) -> list[MarkedArea]:
        long = [line for line in rest if self._is_long(line)]
        is_illegible_page = len(long) >= _FEW_LINES and len(long) > len(self._plain)
        # A stamp or a logo may fall into pieces, of which none is tall.
        groups = clusters([line.image.box for line in _without(rest, long)], self._size, self._size / 2)
        heaps = [box for box, _ in groups if min(box[2] - box[0], box[3] - box[1]) > _STAMP * self._size]
        lost = long if is_illegible_page else [line for line in rest if self._is_lost(line, stamps, heaps)]
        return [
            MarkedArea(box, f"{ILLEGIBLE}, {len(members)} line{'s' if len(members) > 1 else ''}")
            for box, members in clusters([line.image.box for line in lost], self._size, 2 * self._size)
        ]

    def _is_lost(self, line: ReadLine, drawings: list[PixelBox], heaps: list[PixelBox]) -> bool:
        """Whether a line that is not delivered may be part of the document's own text."""
        if not self._has_ink(line) or self._is_flat(line):
            return False
        if self._is_in_table(line) and not any(overlaps(stamp, line.image.box, 0) for stamp in drawings):
            return True
        if (self._is_long(line) and self._is_line_of_text(line)) or self._is_title(line) or self._ends_line(line):
            return True  # even under a stamp
        if any(overlaps(stamp, line.image.box, _BESIDE_MARK * self._size) for stamp in (*drawings, *heaps)):
            return False
        return self._is_lost_by_place(line)

    def _is_lost_by_place(self, line: ReadLine) -> bool:
        """The further a line is from the text, the more it must look like print."""
        if self._text_area and self._is_in_text_area(line):
            is_within = holds(self._text_area, line.image.box, 0)  # a punched hole reaches into the margin
            return self._may_be_word(line) or (self._is_in_row(line) and (is_within or self._is_print(line)))
        if self._is_in_top_corner(line):
            return self._is_date(line)
        is_label = line.letters >= _SHORT_WORD and self._is_among_labels(line)
        return self._is_print(line) and (self._is_long(line) or is_label)

    def _is_flat(self, line: ReadLine) -> bool:
        """A heavy bar or a row of dots is as long as a line of print, but is low, level and solid."""
        strokes = strokes_of(line.image.segment.ink)
        heights = len(strokes) - strokes.argmax(0) - strokes[::-1].argmax(0)
        usual, tallest = np.percentile(heights[strokes.any(0)], [50, 90])
        is_long = line.image.width > _LONG_LINE * self._size
        is_solid = strokes.sum() > _SOLID * heights[strokes.any(0)].sum()
        return is_long and bool(is_solid and usual < _HEAVIEST_BAR * self._size and tallest <= _FLAT * usual + 1)

    def _is_line_of_text(self, line: ReadLine) -> bool:
        if self._is_in_text_area(line):
            return self._is_print(line) or line.letters > _FEW_LETTERS  # a heading may be unlike print
        return self._is_print(line) and self._ends_paragraph(line)

    def _is_title(self, line: ReadLine) -> bool:
        """Display type in the middle, above the text. A masthead is in the margin, and has no line close by."""
        left, top, right, bottom = line.image.box
        is_above = self._text_area is not None and top < self._text_area[1] and left < self._width / 2 < right
        is_line = right - left > max(_LONG_LINE * self._size, _TITLE_SHAPE * (bottom - top))
        if not (is_above and is_line and line.letters > _FEW_LETTERS and line.image.size > _DISPLAY_SIZE * self._size):
            return False
        return not self._in_margin(line) or any(overlaps(o.image.box, line.image.box, self._size) for o in self._plain)

    def _ends_line(self, line: ReadLine) -> bool:
        """A number that is filled in after some print, or the end of a full line that runs under a stamp."""
        has_number = any(len(word.text) > 1 and word.text[0].isdigit() for word in line.words)
        return line.image.drawn < _SCRIBBLED and any(
            line.image.box[1] < other.image.baseline < line.image.box[3] + _SAME_ROW * self._size
            and 0 < distances(other.image.box, line.image.box)[0] < _INDENT * self._size
            and ((has_number and len(other.words) > 1) or (line.has_word and self._is_in_text_area(line)))
            for other in self._plain
        )

    def _may_be_word(self, line: ReadLine) -> bool:
        left, top, right, bottom = line.image.box
        is_word_sized = right - left > _SPECK * self._size and bottom - top > _LEAST_INK[1] * self._size
        return is_word_sized and (self._is_print(line) or line.letters > 0)

    def _is_among_labels(self, line: ReadLine) -> bool:
        """A form has no full lines to mark its text area, but short ones stand near it, above and below."""
        if line.image.baseline < _DEEP_HEAD * self._height:
            return False  # such as an invocation in calligraphy, under the letterhead
        steps = [(other.image.baseline - line.image.baseline) / self._size for other in self._plain]
        return all(any(_SAME_ROW < side * step < _NEXT_LABEL for step in steps) for side in (-1, 1))

    def _captions(self, text: list[ReadLine], ornaments: list[PixelBox]) -> list[ReadLine]:
        """The small print under or beside an emblem in a top corner: a letterhead, or the label of a registry."""
        candidates = [
            line
            for line in text
            if self._is_in_top_corner(line)
            and (line.image.size < _CAPTION_SIZE * self._size or (len(line.words) == 1 and line.has_word))
        ]
        emblems = [box for box in ornaments if min(box[2] - box[0], box[3] - box[1]) > _EMBLEM * self._size]
        groups = clusters([*(line.image.box for line in candidates), *emblems], 0.5 * self._size, 0.9 * self._size)
        with_emblem = (members for _, members in groups if members[-1] >= len(candidates))
        return [candidates[member] for members in with_emblem for member in members if member < len(candidates)]

    def _is_in_logo(self, line: ReadLine, ornaments: list[PixelBox]) -> bool:
        is_apart = self._in_margin(line) or line.image.size > _DISPLAY_SIZE * self._size
        is_enclosed = any(holds(box, line.image.box, _SAME_ROW * self._size) for box in ornaments)
        return len(line.words) <= _FEW_WORDS and is_apart and is_enclosed and not self._ends_line(line)

    def _is_compact(self, box: PixelBox) -> bool:
        """The edges of the sheet and what is left of a frame are no ornaments."""
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        longest = min(_LONGEST_ORNAMENT * max(self._width, self._height), _SLENDEREST_ORNAMENT * short)
        return short > self._size and long < longest

    def _is_long(self, line: ReadLine) -> bool:
        size = max(line.image.size, _CAPTION_SIZE * self._size)
        return line.image.width > _LONG_LINE * size and not self._in_margin(line)

    def _is_wide(self, line: ReadLine) -> bool:
        """Whether it is as wide as a full line of the page's text, whatever its own size."""
        area = self._text_area
        return area is not None and line.image.width > _BODY_LINE * (area[2] - area[0])

    def _is_print(self, line: ReadLine) -> bool:
        return _PRINT_SIZES[0] < line.image.size / self._size < _PRINT_SIZES[1] and line.image.drawn < _SCRIBBLED

    def _has_ink(self, line: ReadLine) -> bool:
        short, long = self._sides(line)
        return short > _LEAST_INK[0] and long > _LEAST_INK[1]

    def _sides(self, line: ReadLine) -> list[float]:
        """Of its box, in the usual font size. The shorter is first."""
        left, top, right, bottom = line.image.box
        return sorted(((right - left) / self._size, (bottom - top) / self._size))

    def _in_margin(self, line: ReadLine) -> bool:
        head = _DEEP_HEAD if line.image.size < _SMALL_PRINT * self._size else _HEAD
        is_outside = not head * self._height < line.image.baseline < _FOOT * self._height
        return self._is_page and is_outside and not self._is_in_body(line)

    def _is_in_top_corner(self, line: ReadLine) -> bool:
        left, _, right, _ = line.image.box
        is_in_corner = line.image.baseline < _DEEP_HEAD * self._height and not left < self._width / 2 < right
        return self._is_page and is_in_corner and not self._is_in_body(line)

    def _is_at_edge(self, line: ReadLine) -> bool:
        """Staples, punched holes and the edge of the sheet read as short numbers."""
        left, top, right, bottom = line.image.box
        room = min(left, top, self._width - right, self._height - bottom)
        return self._is_page and line.letters <= _SHORT_WORD and room < _EDGE * min(self._width, self._height)

    def _is_in_text_area(self, line: ReadLine) -> bool:
        return self._text_area is not None and overlaps(self._text_area, line.image.box, 0)

    def _is_in_body(self, line: ReadLine) -> bool:
        return self._is_in_text_area(line) or self._is_in_table(line)

    def _is_in_table(self, line: ReadLine) -> bool:
        left, top, right, bottom = line.image.box
        walls = [wall.at for wall in self._walls if wall.start < (top + bottom) / 2 < wall.end]
        return len(walls) > 2 and min(walls) < left and right < max(walls)  # two may be the frame of the page

    def _is_in_cell(self, line: ReadLine) -> bool:
        """Whether it is one line of a cell's text."""
        return self._is_in_table(line) and line.image.box[3] - line.image.box[1] < _TALLEST_IN_CELL * self._size

    def _shares_row(self, line: ReadLine, reach: float) -> bool:
        return any(
            abs(other.image.baseline - line.image.baseline) < _SAME_ROW * self._size
            and distances(other.image.box, line.image.box)[0] < reach * self._size
            for other in self._plain
        )

    def _stands_alone(self, line: ReadLine) -> bool:
        """The dot of a letter may be taken for a line of its own."""
        box, reach = line.image.box, _SAME_ROW * self._size
        return not any(other.letters and overlaps(other.image.box, box, reach) for other in self._lines)

    def _is_in_row(self, line: ReadLine) -> bool:
        return self._is_in_text_area(line) and self._shares_row(line, math.inf)

    def _ends_paragraph(self, line: ReadLine) -> bool:
        """Whether it stands under a line of text, and starts where that does. Under a long one it may be indented."""
        box = line.image.box
        for other in self._plain:
            offset = min(abs(other.image.box[0] - box[0]), abs(other.image.box[2] - box[2])) / self._size
            is_next = 0 < line.image.baseline - other.image.baseline < _NEXT_ROW * self._size
            if is_next and offset < (_INDENT if self._is_wide(other) else 1):
                return True
        return False

    def _ornaments(self, marks: list[ReadLine], areas: list[MarkedArea]) -> list[MarkedArea]:
        """One for each group of marks, since a stamp falls into many pieces."""
        pieces = [
            MarkedArea(line.image.box, _LETTERHEAD if self._in_margin(line) else _MARK, legible_text([line]))
            for line in marks
        ]
        pieces += areas
        found = []
        for box, members in clusters(list(map(_as_pixels, pieces)), self._size, 0.6 * self._size):
            if max(box[2] - box[0], box[3] - box[1]) >= _SPECK * self._size:
                text = " ".join(pieces[member].text for member in members if pieces[member].text)
                found.append(MarkedArea(box, pieces[members[-1]].what, text))
        return found


def _as_pixels(area: MarkedArea) -> PixelBox:
    left, top, right, bottom = map(int, area.box)
    return left, top, right, bottom


def legible_text(lines: list[ReadLine]) -> str:
    """What the log keeps of an ornament."""
    return " ".join(line.text for line in lines if line.confidence > _FAINT and line.letters > 1)
