"""Where a line stands on its page, and how it compares with the page's print. Lengths are pixels."""

import math
from bisect import bisect

from portal_extract.readers.ocr.blobs import PixelBox
from portal_extract.readers.ocr.boxes import distances, overlaps, union
from portal_extract.readers.ocr.read_line import PLAIN, SHORT_WORD, ReadLine
from portal_extract.readers.ocr.result import Stroke

SCRIBBLED = 0.4  # the share of a line that the network takes for a drawing, from which it is no print
# Shares of the page.
_HEAD, _FOOT = 0.11, 0.91  # letterheads lie outside these
DEEP_HEAD = 0.2  # small print reaches further down, as in a registry's label or a motto
_EDGE = 0.025  # staples and punched holes lie within this
_SMALLEST_BODY = 0.012  # a font size. With no legible line, specks may be all that there is to measure.
_PAGE_LINE = 0.65  # no line of a letterhead is so wide
# Lengths, in the page's usual font size.
_PRINT_SIZES = 0.45, 1.8  # of running text
_SMALL_PRINT, _CAPTION_SIZE = 0.7, 0.85
LONG_LINE = 7  # about three words. Signatures and the words of a logo are shorter.
SAME_ROW, _NEXT_ROW = 0.3, 2.4  # between baselines
_NEXT_LABEL = 12  # the same, in a form
_NEXT_CELLS = 5  # above and below, where a column has no rules
_TALLEST_IN_CELL = 2.5
INDENT = 3
LEAST_INK = 0.3, 0.45  # the shorter and the longer side of a letter. Anything smaller is dust.
_USUAL_SIZE = 30  # pixels, for a page with no line
_BODY_LINE = 0.45  # of the widest plain line. Names under signatures and the lines of a letterhead are shorter.


class Places:
    """A whole page, unlike a picture, has margins for its letterhead."""

    def __init__(self, lines: list[ReadLine], rules: list[Stroke], width: int, height: int, *, is_page: bool) -> None:
        self.lines, self.width, self.height, self.is_page = lines, width, height, is_page
        self._walls = [rule for rule in rules if not rule.horizontal]
        self.plain = [line for line in lines if line.confidence >= PLAIN and line.letters > SHORT_WORD]
        sizes = sorted(line.image.size for line in self.plain or lines for _ in range(line.letters + 1))
        least = _SMALLEST_BODY * min(width, height) if is_page and not self.plain else 0
        self.size = max(sizes[len(sizes) // 2], least) if sizes else _USUAL_SIZE
        self.text_area: PixelBox | None = None  # the margins are known by place alone while it is sought
        self.text_area = self._find_text_area()

    def _find_text_area(self) -> PixelBox | None:
        """Around the full lines of print, and the rows in which several texts stand side by side."""
        inner = [line for line in self.plain if not self.in_margin(line) and not self.is_in_top_corner(line)]
        widest = max((line.image.width for line in inner), default=0)
        full = [line for line in inner if self.is_long(line) and line.image.width > _BODY_LINE * widest]
        baselines, reach = sorted(line.image.baseline for line in inner), SAME_ROW * self.size
        for line in inner:
            if bisect(baselines, line.image.baseline + reach) - bisect(baselines, line.image.baseline - reach) > 2:
                full.append(line)
        # A page with no letterhead starts in the margin.
        high = (line for line in self.plain if line.image.baseline < DEEP_HEAD * self.height)
        full += [line for line in high if line.image.width > _PAGE_LINE * self.width]
        return union([line.image.box for line in full]) if full else None

    def is_long(self, line: ReadLine) -> bool:
        size = max(line.image.size, _CAPTION_SIZE * self.size)
        return line.image.width > LONG_LINE * size and not self.in_margin(line)

    def _is_wide(self, line: ReadLine) -> bool:
        """Whether it is as wide as a full line of the page's text, whatever its own size."""
        area = self.text_area
        return area is not None and line.image.width > _BODY_LINE * (area[2] - area[0])

    def is_print(self, line: ReadLine) -> bool:
        return _PRINT_SIZES[0] < line.image.size / self.size < _PRINT_SIZES[1] and line.image.drawn < SCRIBBLED

    def is_small(self, line: ReadLine) -> bool:
        return line.image.size < _CAPTION_SIZE * self.size

    def has_ink(self, line: ReadLine) -> bool:
        short, long = self.sides(line)
        return short > LEAST_INK[0] and long > LEAST_INK[1]

    def sides(self, line: ReadLine) -> list[float]:
        """Of its box, in the usual font size. The shorter is first."""
        left, top, right, bottom = line.image.box
        return sorted(((right - left) / self.size, (bottom - top) / self.size))

    def in_margin(self, line: ReadLine) -> bool:
        head = DEEP_HEAD if line.image.size < _SMALL_PRINT * self.size else _HEAD
        is_outside = not head * self.height < line.image.baseline < _FOOT * self.height
        return self.is_page and is_outside and not self._is_in_body(line)

    def is_in_top_corner(self, line: ReadLine) -> bool:
        left, _, right, _ = line.image.box
        is_in_corner = line.image.baseline < DEEP_HEAD * self.height and not left < self.width / 2 < right
        return self.is_page and is_in_corner and not self._is_in_body(line)

    def is_at_edge(self, line: ReadLine) -> bool:
        """Staples, punched holes and the edge of the sheet read as short numbers."""
        left, top, right, bottom = line.image.box
        room = min(left, top, self.width - right, self.height - bottom)
        return self.is_page and line.letters <= SHORT_WORD and room < _EDGE * min(self.width, self.height)

    def is_in_text_area(self, line: ReadLine) -> bool:
        return self.text_area is not None and overlaps(self.text_area, line.image.box, 0)

    def _is_in_body(self, line: ReadLine) -> bool:
        return self.is_in_text_area(line) or self.is_in_table(line)

    def is_in_table(self, line: ReadLine) -> bool:
        left, top, right, bottom = line.image.box
        walls = [wall.at for wall in self._walls if wall.start < (top + bottom) / 2 < wall.end]
        return len(walls) > 2 and min(walls) < left and right < max(walls)  # two may be the frame of the page

    def is_in_cell(self, line: ReadLine) -> bool:
        """Whether it is one line of a cell's text."""
        return self.is_in_table(line) and line.image.box[3] - line.image.box[1] < _TALLEST_IN_CELL * self.size

    def shares_row(self, line: ReadLine, reach: float) -> bool:
        return any(
            abs(other.image.baseline - line.image.baseline) < SAME_ROW * self.size
            and distances(other.image.box, line.image.box)[0] < reach * self.size
            for other in self.plain
        )

    def is_in_row(self, line: ReadLine) -> bool:
        return self.is_in_text_area(line) and self.shares_row(line, math.inf)

    def ends_paragraph(self, line: ReadLine) -> bool:
        """Whether it stands under a line of text, and starts where that does. Under a long one it may be indented."""
        box = line.image.box
        for other in self.plain:
            offset = min(abs(other.image.box[0] - box[0]), abs(other.image.box[2] - box[2])) / self.size
            is_next = 0 < line.image.baseline - other.image.baseline < _NEXT_ROW * self.size
            if is_next and offset < (INDENT if self._is_wide(other) else 1):
                return True
        return False

    def is_among_labels(self, line: ReadLine) -> bool:
        """A form has no full lines to mark its text area, but short ones stand near it, above and below."""
        if line.image.baseline < DEEP_HEAD * self.height:
            return False  # such as an invocation in calligraphy, under the letterhead
        steps = [(other.image.baseline - line.image.baseline) / self.size for other in self.plain]
        return all(any(SAME_ROW < side * step < _NEXT_LABEL for step in steps) for side in (-1, 1))

    def column_of(self, line: ReadLine) -> list[ReadLine]:
        """The other lines between the rules that are nearest to it. With no rules, those just above and below it."""
        left, top, right, bottom = line.image.box
        others = [other for other in self.lines if other is not line]
        if not self.is_in_table(line):
            spans = ((other, *distances(other.image.box, line.image.box)) for other in others)
            return [other for other, across, down in spans if across < 0 and down < _NEXT_CELLS * self.size]
        walls = [wall.at for wall in self._walls if wall.start < (top + bottom) / 2 < wall.end]
        start, end = max(at for at in walls if at < left), min(at for at in walls if at > right)
        inside = (other for other in others if start < (other.image.box[0] + other.image.box[2]) / 2 < end)
        return list(filter(self.is_in_table, inside))
