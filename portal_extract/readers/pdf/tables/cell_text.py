"""The text of a table's cells. A narrow cell may break a number or a word at any letter, with no hyphen."""

import re
from functools import cached_property

from portal_extract.readers.pdf.lines.profile import DocumentProfile
from portal_extract.readers.pdf.lines.rows import Row, rows_of, runs_right_to_left
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid
from portal_extract.text.bidi import bracket_faults

_NUMBER = re.compile(r"[\d.,٫٬/]+")
_MOST_PADDING = 1.6  # in ems, on the two sides of a cell together
_WORD_ENDINGS = "ةى.،:/)("
_MOST_BY_CHANCE = 3
_LETTER = 0.6  # in ems: the width of a digit


def keeps_right_to_left(segments: Row, is_within: bool) -> bool:
    """Latin names and codes do not turn round a table or a cell that is within right-to-left text."""
    return (is_within and any(segment.rtl_letters for segment in segments)) or runs_right_to_left(segments, is_within)


class CellReader:
    def __init__(self, grid: TableGrid, right_to_left: bool, profile: DocumentProfile) -> None:
        self.doubtful: list[str] = []
        self._grid = grid
        self._right_to_left = right_to_left
        self._profile = profile

    def text(self, cell: GridCell) -> str:
        if not cell.segments:
            return ""
        if angle := cell.segments[0].angle:
            rows = [[segment] for segment in sorted(cell.segments, key=lambda s: s.left, reverse=angle == 90)]
        else:
            rows = rows_of(cell.segments)
        rtl = self._runs_right_to_left(cell, rows)
        lines = self._profile.with_endings(self._profile.logical(rows, rtl, self.doubtful))
        for index in range(len(rows) - 1 if self._grid.ruled and not angle else 0):
            if self._breaks_within_word(rows[index], rows[index + 1], cell):
                lines[index] = lines[index].rstrip()
        text = "".join(lines)
        if len(lines) > 1 and _NUMBER.fullmatch(text):  # the page cannot rule out two numbers, one above the other
            self.doubtful.append(text)
        return text

    def _runs_right_to_left(self, cell: GridCell, rows: list[Row]) -> bool:
        """A cell of figures alone keeps the table's direction, and with it its signs and ranges."""
        rtl = keeps_right_to_left(cell.segments, self._right_to_left)
        if not rtl or self._right_to_left:
            return rtl
        # A Latin name may have a longer Arabic one in brackets. They pair up only if it is read from the left.
        from_right, from_left = (bracket_faults(" ".join(self._profile.logical(rows, x))) for x in (True, False))
        return from_right <= from_left

    def _breaks_within_word(self, above: Row, below: Row, cell: GridCell) -> bool:
        if len(above) > 1 or len(below) > 1 or above[0].tag.block != below[0].tag.block:
            return False
        upper, lower = above[0], below[0]
        if upper.ends_within_word:
            return True
        room = self._grid.width_of(cell) - (upper.right - upper.left)
        if room > min(self._padding, _MOST_PADDING * upper.size) + _LETTER * upper.size:
            return False
        if _NUMBER.fullmatch(upper.text) and _NUMBER.fullmatch(lower.text):
            return len(lower.text) <= len(upper.text)
        if self._breaks_anywhere and upper.rtl_letters:
            return upper.text[0] not in _WORD_ENDINGS
        return self._profile.are_halves_of_word(upper, lower)

    @cached_property
    def _breaks_anywhere(self) -> bool:
        """Whether the table fills each line to its last letter, as its broken numbers and joined letters show."""
        lines = [[segment.text for segment in cell.segments] for cell in self._grid.cells if len(cell.segments) > 1]
        broken = sum(segment.ends_within_word for segment in self._grid.segments())
        return broken + sum(all(map(_NUMBER.fullmatch, texts)) for texts in lines) > _MOST_BY_CHANCE

    @cached_property
    def _padding(self) -> float:
        """The least room that any line leaves in its cell."""
        return max(
            min(self._grid.width_of(cell) - (s.right - s.left) for cell in self._grid.cells for s in cell.segments), 0
        )
