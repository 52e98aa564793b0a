"""Footnotes: which lines they are, and which paragraph each belongs to."""

import re
import unicodedata
from collections import defaultdict
from itertools import dropwhile
from operator import itemgetter
from typing import TypeGuard

from portal_extract.readers.pdf.layout.gaps import PlacedGap
from portal_extract.readers.pdf.layout.paragraph_breaks import NOTE_MARK, Paragraph
from portal_extract.readers.pdf.lines.profile import DocumentProfile, Line
from portal_extract.readers.pdf.tables.assembly import JoinedTable

Block = Paragraph | JoinedTable | PlacedGap
SMALL_PRINT = 0.93  # times the body size
_FOOT = 0.75  # of the page's height: notes reach further down than this
_SHORT_RULE = 0.7  # of the column's width
_STARS = re.compile(r"\*+")
_NUMBER = re.compile(r"[(\[]?(\d{1,4})")


def footnote_lines(flow: list[Line], profile: DocumentProfile) -> set[int]:
    """Small print that ends a column, from its first note mark or its separator on."""
    columns: defaultdict[int, list[Line]] = defaultdict(list)
    for line in flow:
        columns[line.column].append(line)
    small = SMALL_PRINT * profile.body_size
    return {id(line) for lines in columns.values() for line in (*_tagged(lines, small), *_untagged(lines, small))}


def _tagged(lines: list[Line], small: float) -> list[Line]:
    """Word tags the lists and further paragraphs of a note as if they were in the body."""
    rest = list(dropwhile(lambda line: line.main.tag.role != "Footnote", lines))
    if all(line.main.size < min(1.05 * rest[0].main.size, small) for line in rest):
        return rest
    return [line for line in rest if line.main.tag.role == "Footnote"]


def _untagged(lines: list[Line], small: float) -> list[Line]:
    if lines[-1].main.bottom <= _FOOT * lines[0].page.height:
        return []
    start = len(lines)
    while start and lines[start - 1].main.size < small and lines[start - 1].main.tag.role in ("", "Title"):
        start -= 1  # a note may quote another text with its heading
    for index in range(start, len(lines)):
        line = lines[index]
        is_set_off = not index or line.main.top - lines[index - 1].main.bottom > line.main.size
        # A plain number may also open an item of a list.
        has_mark = NOTE_MARK.match(line.text) and (is_set_off or not line.text[0].isdecimal())
        is_in_picture = line.main.is_recognised and not all(other.main.is_recognised for other in lines)
        if (has_mark or (index == start and is_set_off and _is_under_separator(line))) and not is_in_picture:
            return lines[index:]
    return []


def _is_under_separator(line: Line) -> bool:
    """A note that goes on from the page before has no mark, but a short rule from the margin stands over it."""
    (left, right), main = line.margins, line.main
    rules = (
        r for r in line.page.rules if 0 < main.top - r.at < main.size and r.end - r.start < _SHORT_RULE * (right - left)
    )
    return any(min(abs(rule.start - left), abs(rule.end - right)) < main.size for rule in rules)


def after_their_marks(blocks: list[Block]) -> list[Block]:
    """Move each note after the block that refers to it, so that both are in the same section."""
    referrers: dict[tuple[int, int], int] = {}
    for index, block in enumerate(blocks):
        if not _is_note(block):
            referrers |= dict.fromkeys(_marks(block), index)
    placed, last_note = [], None
    for index, block in enumerate(blocks):
        place = index
        if _is_note(block):
            first = block.lines[0]
            if (number := _number(first)) is not None:
                place = referrers.get((first.page.number, number), index)
            elif stars := _STARS.match(first.text):
                place = referrers.get((first.page.number, -len(stars[0])), index)
            elif last_note is not None and not NOTE_MARK.match(first.text):
                place = last_note  # a further paragraph of that note
            last_note = place
        placed.append((place, _is_note(block), block))
    return [block for *_, block in sorted(placed, key=itemgetter(0, 1))]


def _is_note(block: Block) -> TypeGuard[Paragraph]:
    return isinstance(block, Paragraph) and block.footnote


def _marks(block: Block) -> list[tuple[int, int]]:
    """The page and the value of each raised number. Asterisks count as negative numbers."""
    if isinstance(block, PlacedGap):
        return []
    if isinstance(block, JoinedTable):
        return [(page.number, mark) for grid, page in block.parts for s in grid.segments() for mark in s.raised]
    stars = [(line.page.number, -len(s)) for line in block.lines if "*" in line.text for s in _STARS.findall(line.text)]
    return stars + [(line.page.number, mark) for line in block.lines for segment in line.row for mark in segment.raised]


def note_numbers(blocks: list[Block]) -> set[tuple[int, int]]:
    """The page and the number of each note."""
    firsts = (block.lines[0] for block in blocks if _is_note(block))
    return {(line.page.number, number) for line in firsts if (number := _number(line)) is not None}


def _number(first: Line) -> int | None:
    found = _NUMBER.match(unicodedata.normalize("NFKC", first.text[:6]))
    return int(found[1]) if found else None
