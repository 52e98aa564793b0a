"""Cutting a section into chunks of a bounded size, at the places where the least meaning is lost."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from portal_extract.model import Element
from portal_extract.text.sections import SEPARATOR, located
from portal_extract.text.sentences import FULL_STOPS, SENTENCE_MARKS, qualifies
from portal_extract.text.table_headers import are_names

# The places to cut a paragraph, the best first. The full stop of "Art." or "No." ends no sentence.
_BETWEEN_SENTENCES = re.compile(
    rf"(?<=[{FULL_STOPS}])(?:(?<!\.)|(?<=[)»”\"]\.)|(?<=[^\W\d]{{3}}\.)(?<!\b(?i:art|sec|nos|etc|par)\.))\s+|\s*\n\s*"
)
_CUTS = [_BETWEEN_SENTENCES, *map(re.compile, (rf"(?<=[{SENTENCE_MARKS}])\s+|\t", r"(?<=[,،])\s+", r"\s+"))]
_LONGEST_HEADER_CELL = 60
_SHORTEST_LABEL = 12  # characters: enough for "Article 123"
_LOOKAHEAD = 40  # characters past the limit, to see whether an exception follows the last cut


def context_of(title: str | None, path: str, most: int) -> str:
    """The title and the heading path in `most` characters. The longest parts are shortened first."""
    labels = path.split(SEPARATOR) if path else []
    has_title = bool(title and not (labels and labels[0] == title))
    parts = [title, *labels] if title and has_title else labels
    while (room := most - len(SEPARATOR) * (len(parts) - 1)) < _SHORTEST_LABEL * len(parts) and len(parts) > 2:
        del parts[1]  # a very deep path keeps its two ends
    if sum(map(len, parts)) > room:
        for place, length in enumerate(sorted(map(len, parts))):
            if length > (share := room // (len(parts) - place)):
                parts = [part if len(part) <= share else part[: share - 1] + "…" for part in parts]
                break
            room -= length
    if has_title and len(parts) > 1:
        return f"{parts[0]}\n{SEPARATOR.join(parts[1:])}"
    return SEPARATOR.join(parts)


def split_section(elements: list[Element], room: int) -> list[list[Element]]:
    """Chunks whose plain text has `room` characters at most. A long element is replaced by its parts."""
    if _length(elements) <= room:
        return [elements]
    packer = _Packer(room)
    for group in _groups(elements):
        packer.add_group(group)
    return packer.finish()


def _length(elements: list[Element]) -> int:
    return sum([len(element.text) + 1 for element in elements]) - 1


def _qualifies(element: Element) -> bool:
    return element.type in ("Footnote", "Gap") or qualifies(element.text)


def _groups(elements: list[Element]) -> Iterator[list[Element]]:
    """What should stay together: a paragraph with its exceptions and notes, and a heading with its text."""
    group: list[Element] = []
    for element in elements:
        if group and not _qualifies(element) and group[-1].type != "Title" and not group[-1].text.endswith(":"):
            yield group
            group = []
        group.append(element)
    yield group


class _Packer:
    def __init__(self, room: int) -> None:
        self._room = room
        self._chunks: list[list[Element]] = [[]]
        self._left = room
        self._has_text = False  # the open chunk holds more than headings

    def finish(self) -> list[list[Element]]:
        return [chunk for chunk in self._chunks if chunk]

    def _start_chunk(self) -> None:
        """Headings are never left alone in a chunk."""
        if self._has_text:
            self._chunks.append([])
            self._left, self._has_text = self._room, False

    def _put(self, element: Element) -> None:
        self._chunks[-1].append(element)
        self._left -= len(element.text) + 1
        self._has_text = self._has_text or element.type != "Title" or self._left < self._room // 2

    def add_group(self, group: list[Element]) -> None:
        if _length(group) > self._left:
            self._start_chunk()
        if len(self._chunks) == 1 and not self._chunks[0] and _length(group) > self._room:
            # The section's heading is in the path too. It yields if the rest can then stay whole.
            rest = [element for element in group if element.type != "Title" or element.text not in element.section]
            group = rest if rest and _length(rest) <= self._room else group
        for place, element in enumerate(group):
            following = group[place + 1 : place + 2]
            pair = _length([element, *following])
            # The first exception stays with its rule, even if that parts it from the second.
            is_tied = _qualifies(element) and element.type != "Title" and len(element.text) <= self._left
            if pair > self._left and (element.type == "Title" or pair <= self._room) and not is_tied:
                self._start_chunk()
            self._add(element)

    def _add(self, element: Element) -> None:
        if len(element.text) > self._left:
            self._start_chunk()
        if len(element.text) <= self._left:
            self._put(element)
        elif element.rows:
            self._add_table(element, element.rows)
        else:
            self._add_text(element, element.text, 0, None)

    def _add_text(self, element: Element, text: str, offset: int, header: Element | None) -> None:
        start = 0
        while start < len(text):
            if header:
                self._put(header)
            end, following = _cut(text, start, self._left)
            part = _part(element, offset + start, offset + end)
            part.text, part.rows, part.header_rows = text[start:end], None, 0
            if element.rows or (start and element.type in ("ListItem", "Title")):
                part.type, part.marker, part.level = "NarrativeText", "", 0
            self._put(part)
            self._has_text, start = True, following
            if start < len(text):
                self._start_chunk()

    def _add_table(self, table: Element, rows: list[list[str]]) -> None:
        """Each part has the header again, and its first row has the cells that are merged into it from above."""
        lines = table.text.split("\n")
        starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        heads = table.header_rows or int(_looks_like_header(rows))
        if starts[heads] > self._left // 2 or heads >= len(rows):
            heads = 0
        row = heads
        while row < len(rows):
            filled = "\t".join(rows[row]).rstrip("\t")
            is_continued = row > heads and len(set(rows[row])) > 1 and starts[heads] + len(filled) <= self._left
            first = filled if is_continued else lines[row]
            budget = self._left - starts[heads] - len(first)
            end = row + 1 if budget < 0 else bisect_right(starts, starts[row + 1] + budget) - 1
            part = _part(table, starts[row] if row > heads else 0, starts[end] - 1)
            part.header_rows = heads
            if budget < 0:
                part.text, part.rows = "\n".join(lines[:heads]), rows[:heads]
                self._add_text(table, lines[row], starts[row], part if heads else None)
                row += 1
            else:
                part.text = "\n".join([*lines[:heads], first, *lines[row + 1 : end]])
                part.rows, row = rows[:heads] + rows[row:end], end
                self._put(part)
            if row < len(rows):
                self._start_chunk()


def _part(element: Element, start: int, end: int) -> Element:
    """A copy that stands where these characters of its text do."""
    part = located(element, start)
    first, last = part.page or 0, located(element, end - 1).page or 0
    part.boxes = tuple(piece for piece in element.boxes if first <= piece.page <= last)
    return part


def _looks_like_header(rows: list[list[str]]) -> bool:
    """Many tables mark no header row. One has short names, and no figures."""
    return (
        all(len(cell) <= _LONGEST_HEADER_CELL and not cell[:1].isdigit() for cell in rows[0])
        and all(rows[0][1:])
        and are_names(rows[0])
        and not any(cell.endswith(".") or any(map(str.isdigit, cell[-1:])) for cell in rows[0])
    )


def _cut(text: str, start: int, room: int) -> tuple[int, int]:
    """Where a part that begins at `start` ends, and where the next begins."""
    limit = start + room
    if len(text) <= limit:
        return len(text), len(text)
    for pattern in _CUTS:
        # A cut in the first quarter would leave a scrap, so a worse kind of cut is better.
        found = pattern.finditer(text, start + room // 4, limit + _LOOKAHEAD)
        cuts = [cut for cut in found if start < cut.start() <= limit]
        if pattern is _BETWEEN_SENTENCES:
            cuts = [cut for cut in cuts if not qualifies(text[cut.end() : cut.end() + _LOOKAHEAD])]
        if cuts:
            return cuts[-1].span()
    return limit, limit
