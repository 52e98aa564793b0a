"""Running headers, footers, page numbers and watermarks.

Losing a real line is as wrong as keeping a header. So a line goes only if it lies in a margin, apart from the
body, and there repeats, counts the pages, or is marked as an artifact.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, takewhile
from operator import attrgetter

from msgspec import Struct

from portal_extract.readers.pdf.layout.footnotes import SMALL_PRINT
from portal_extract.readers.pdf.layout.paragraph_breaks import LARGER
from portal_extract.readers.pdf.layout.references import references_in
from portal_extract.readers.pdf.lines.rows import FIGURE, Row, is_marker, rows_of
from portal_extract.readers.pdf.lines.segments import Segment, removal
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.readers.pdf.tables.grids import TableGrid
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import DivisionKind, read_opener
from portal_extract.text.structure.title_words import NOT_TITLE, names_instrument

_MARGIN = 0.16  # of the page's height
_DEEPEST = 0.3  # the same for the outermost line, where a small page is printed on larger paper
_DEEPEST_FRAME = 1.4 * _MARGIN  # the same for a table that may hold a header
_SMALLER = 1.1  # times smaller than the body
_EDGE = 0.065  # no body text comes this near the edge
_MOST_ROWS = 6
_TITLE_ROWS = 8  # a title is among so many of the first page's rows
_ROWS_OF_TABLE = 6  # so many show whether a row heads their columns
_NEAR_PAGES = 4  # before and after a page
_NUMBER_DEPTH = 0.1  # of the page's height: a bare number further in is no page number
_PLAIN_SIZE = 1.05  # times the body size, at most
_TITLE_SIZE = 1.3  # the same, at least
_TITLE_WORDS = 4  # a bold line with more, set apart from the letterhead, may be a title
_BLANK_LINE = 1.7  # ems from baseline to baseline
_BESIDE = 3  # ems from the number of a list's item to its text, at most
_LONG_RULE = 0.5  # of the page's width
_FEWEST_LETTERS = 10  # a shorter text, such as that of a cell, may come again by chance
_MOSTLY = 0.6  # of a table's segments: if so many are furniture, it is the frame of a header
_MOSTLY_BODY = 4  # times as many lines at one depth do not repeat as do
_ALIKE = 0.7  # two recognised readings of one line share so much
_NUMBER = re.compile(r"\d{1,9}")
_PAGE_COUNT = re.compile(r"\d ?(?:/|of|sur|de|من|از) ?\d")
_NOTE = re.compile(r"(?:[*†‡]+|[⁰¹²³⁴-⁹]+|\(\d{1,2}\))(?: ?[^\W\d]|$)")
_NUMBERED = "a page number"
_PAGE_WORD = r"(?:page|p\.|pg\.?|(?:ال)?صفح[ةه]|ص\.?)"
_PAGE_NUMBER = re.compile(
    rf"[-‐–—|\[( ]*(?P<word>{_PAGE_WORD} ?(?:رقم|n°)? ?[:|]? ?)?(?P<number>\d{{1,4}}|(?-i:[ivx]{{1,6}}))"
    r"(?: ?(?:/|of|sur|de|من|از) ?\d{1,4})?[-‐–—|\]) ]*",
    re.I,
)


class _MarginLine(Struct):
    """A row in a margin."""

    owner: PageText
    row: Row
    texts: list[str]
    at_top: bool
    depth: float  # from its edge of the page
    apart: bool  # space, a rule or smaller type sets it, with the rows outside it, off from the rows within
    is_ruled_off: bool
    why: dict[int, str] = {}  # by position in the row

    @property
    def size(self) -> float:
        """The largest, since the parts of a header change sides on facing pages."""
        return max(segment.size for segment in self.row)

    @property
    def page(self) -> int:
        return self.owner.page.number

    def is_within(self, share: float) -> bool:
        """Of the page's height, from its edge."""
        return self.depth < share * self.owner.page.height


def remove_furniture(pages: list[PageText], body_size: float) -> None:
    """Move it from the pages' segments to their removals. Ruled tables stay whole or go whole."""
    reaches = {at_top: _reach(pages, at_top) for at_top in (True, False)}
    margins = [list(_margin(page, at_top, reach)) for page in pages for at_top, reach in reaches.items()]
    lines = [line for margin in margins for line in margin]
    for at_top in (True, False):
        side = [line for line in lines if line.at_top == at_top]
        _mark_repeats(side, len(pages), body_size)
        _keep_headings(side, body_size)
        _mark_page_numbers(side)
    if len(pages) == 1:
        _mark_single_page(lines, body_size)
    furniture: dict[int, str] = dict(_watermarks(pages))
    for margin in margins:
        _mark_rest_of_header(margin, lines, body_size)
        furniture.update(_outermost(margin, body_size))
    kept = _first_references(margins, furniture, pages) | _title_in_header(margins[0], furniture, body_size)
    for text in pages:
        _remove(text, furniture, kept)


def _remove(text: PageText, furniture: dict[int, str], kept: set[int]) -> None:
    for grid in text.grids:
        segments = grid.segments()
        if sum(id(segment) in furniture for segment in segments) > _MOSTLY * len(segments):
            text.grids = [other for other in text.grids if other is not grid]
            text.segments += segments
    for segment in text.segments:
        if id(segment) in kept:
            text.asides.append(segment)
        elif id(segment) in furniture:
            text.page.removed.append(removal(text.page, segment, "furniture", furniture[id(segment)]))
    text.segments = [segment for segment in text.segments if id(segment) not in furniture]


def _first_references(margins: list[list[_MarginLine]], furniture: dict[int, str], pages: list[PageText]) -> set[int]:
    """A circular's own number and date may stand nowhere but in its header. Each is kept where it first appears."""
    found: dict[str, Segment] = {}
    running = {key for key, why in furniture.items() if why != _NUMBERED}
    for margin in margins:
        rows = [[pair for pair in zip(line.row, line.texts, strict=True) if id(pair[0]) in running] for line in margin]
        for segment, text in references_in(rows):
            found.setdefault(text, segment)
    if not found:
        return set()
    # It is not needed if the first page says the same in its body.
    body = "".join(s.logical() for s in pages[0].all_segments() if id(s) not in furniture).replace(" ", "")
    return {id(s) for text, s in found.items() if len(text) < 12 or text.replace(" ", "") not in body}


def _opens_with_title(body: list[Segment], body_size: float) -> bool:
    for segment in chain(*rows_of(body)[:_TITLE_ROWS]):
        text = normalize(segment.logical())
        stands_out = segment.size > LARGER * body_size or (segment.bold and names_instrument(text))
        if stands_out and not NOT_TITLE.match(text):
            return True
    return False


def _title_in_header(margin: list[_MarginLine], furniture: dict[int, str], body_size: float) -> set[int]:
    """The title may stand nowhere but in the header. It is kept on the first page, unless that opens with another."""
    if not margin or _opens_with_title([s for s in margin[0].owner.segments if id(s) not in furniture], body_size):
        return set()
    alone = [line.row for index, line in enumerate(margin) if line.apart and (not index or margin[index - 1].apart)]
    header = [segment for line in margin for segment in line.row if id(segment) in furniture]
    return {
        id(s)
        for s in header
        if names_instrument(normalize(s.logical()))
        or (s.size > _TITLE_SIZE * body_size and " " in s.text)
        or (s.bold and s.size >= body_size and s.text.count(" ") >= _TITLE_WORDS and [s] in alone)
    }


def _reach(pages: list[PageText], at_top: bool) -> float:
    """How far in from this edge the margin goes, as a share of the page's height."""
    depths = sorted(
        min((s.baseline if at_top else text.page.height - s.baseline) + s.size for s in upright) / text.page.height
        for text in pages
        if (upright := [segment for segment in text.segments if not segment.angle])
    )
    usual = depths[len(depths) // 2] if depths else 0
    return usual if _MARGIN < usual < _DEEPEST else _MARGIN


def _mark_single_page(lines: list[_MarginLine], body_size: float) -> None:
    """Nothing repeats in a file of one page. Tags may tell, and so may a page number with small print beside it."""
    numbers = [line for line in lines if any(_PAGE_COUNT.search(line.texts[i]) for i in line.why)]
    for line in lines:
        at_edge = line.is_within(_EDGE) and line.size < SMALL_PRINT * body_size
        printed_by_browser = at_edge and any(abs(line.size - other.size) < 0.1 for other in numbers)
        for index, (segment, text) in enumerate(zip(line.row, line.texts, strict=True)):
            is_title = segment.bold or segment.size > _PLAIN_SIZE * body_size  # a form may have it in its header alone
            if printed_by_browser or (segment.tag.pagination and not is_title and not read_opener(text)):
                line.why.setdefault(index, "a header" if line.at_top else "a footer")


def _margin(text: PageText, at_top: bool, share: float) -> Iterator[_MarginLine]:
    """The rows near one edge, from the outside in."""
    height = text.page.height

    def depth_of(y: float) -> float:
        return y if at_top else height - y

    frames = [grid for grid in text.grids if grid.bottom < _DEEPEST_FRAME * height or grid.top > (1 - _MARGIN) * height]
    borders = (depth_of(grid.top if at_top else grid.bottom) for grid in text.grids if grid not in frames)
    first_table = min(borders, default=height)
    reach = max([share * height, *(grid.bottom for grid in frames if at_top and grid.top < height / 2)])
    segments = chain(text.segments, *map(TableGrid.segments, frames))
    rows = rows_of(s for s in segments if not s.angle and depth_of(s.baseline) < 2 * reach)[:: 1 if at_top else -1]
    depths = [*(depth_of(row[0].baseline) for row in rows), height]
    rules = [depth_of(rule.at) for rule in text.page.rules if rule.end - rule.start > _LONG_RULE * text.page.width]
    for index, row in enumerate(rows[:_MOST_ROWS]):
        depth, size, inner = depths[index], row[0].size, rows[index + 1 :]
        space = min(depths[index + 1], first_table + size) - depth
        is_body = depth > min(reach, first_table) or _heads_columns(row, inner[:_ROWS_OF_TABLE], space)
        if is_body and (text.page.number == 1 or not _is_tagged(row)):
            return
        is_ruled_off = any(0 < at - depth < min(2 * size, space) for at in rules)
        is_over_larger_type = bool(inner) and inner[0][0].size > _SMALLER * size
        is_lone_first_line = not index and len(row) == 1 and first_table > reach
        is_apart = space > _BLANK_LINE * size or is_over_larger_type or (is_ruled_off and is_lone_first_line)
        yield _MarginLine(text, row, list(map(Segment.logical, row)), at_top, depth, is_apart, is_ruled_off)


def _is_tagged(row: Row) -> bool:
    return all(segment.tag.pagination for segment in row)


def _heads_columns(row: Row, inner: list[Row], space: float) -> bool:
    """The repeated header of a table without rules is not the page's."""
    cells = list(chain(*inner))
    if len(row) < 2 or not cells:
        return False
    is_far, is_smaller = space > 3 * row[0].size, row[0].size < 0.9 * cells[0].size
    has_figures = any(FIGURE.fullmatch(cell.text) and not is_marker(cell) for cell in cells)
    looks_tabular = all(head.bold for head in row) or has_figures or len(row) > 3
    if is_far or is_smaller or not looks_tabular:
        return False
    over = [[id(head) for head in row if head.left < cell.right and head.right > cell.left] for cell in cells]
    return max(map(len, over)) == 1 and len(set(chain(*over))) > 1


def _same_place(one: _MarginLine, other: _MarginLine) -> bool:
    scanned = one.row[0].is_recognised or other.row[0].is_recognised
    level = abs(one.depth - other.depth) < (25 if scanned else 3)
    return level and abs(one.size - other.size) < (0.5 if scanned else 0.1) * one.size


def _mark_repeats(lines: list[_MarginLine], pages: int, body_size: float) -> None:
    for line in lines:
        if not line.at_top and _is_note(line):
            continue
        level = [other for other in _nearby(line, lines, _NEAR_PAGES) if _same_place(line, other)]
        for index in range(len(line.row)):
            if why := _why_repeated(line, index, level, pages, body_size):
                line.why[index] = why


def _why_repeated(line: _MarginLine, index: int, level: list[_MarginLine], pages: int, body_size: float) -> str:
    """Why this segment of the line is furniture, or "". `level` has the lines in its place on the pages near by."""
    segment, text = line.row[index], line.texts[index]
    repeats = len({other.page for other in level if any(_repeats(line, text, other, each) for each in other.texts)})
    differing = len({other.page for other in level}) - repeats  # pages with another text in its place
    is_small = segment.size < SMALL_PRINT * body_size or line.is_within(_EDGE)
    # Automatic tagging puts headers among the paragraphs, but only a header is on nearly every page.
    if segment.tag.block and not is_small and (segment.tag.row or differing or repeats < 2):
        return ""
    # Where other pages have their body, only a line that most pages repeat is a header.
    is_on_most = repeats >= differing and repeats + 1 >= min(pages, 5) / 2
    if not repeats or not (is_small or is_on_most):
        is_artifact = segment.tag.artifact and not read_opener(text)
        return "marked as an artifact" if is_small and level and is_artifact else ""
    is_plain = is_small and segment.size <= _PLAIN_SIZE * body_size and not segment.bold
    if not is_plain and not segment.tag.artifact and _may_be_body(text, repeats, pages):
        return ""
    return "a running header" if line.at_top else "a running footer"


def _keep_headings(lines: list[_MarginLine], body_size: float) -> None:
    """Short chapters may open alike on neighbouring pages, but at a depth where most others have their body."""
    counts = Counter((line.depth // body_size, bool(line.why)) for line in lines)
    for line in lines:
        level = [line.depth // body_size + step for step in (-1, 0, 1)]
        body, repeated = (sum(counts[depth, is_marked] for depth in level) for is_marked in (False, True))
        if len(line.row) == 1 and line.size > SMALL_PRINT * body_size and body > _MOSTLY_BODY * repeated:
            line.why.clear()


def _may_be_body(text: str, repeats: int, pages: int) -> bool:
    """An article's number may open several pages, and a sentence may come again on a few."""
    return bool(read_opener(text)) or (text[-1] in ".:؛" and repeats + 1 < min(pages, 4))


def _is_note(line: _MarginLine) -> bool:
    """The same footnote may stand on page after page, each time for another passage."""
    return any(segment.tag.role == "Footnote" for segment in line.row) or any(map(_NOTE.match, line.texts))


def _repeats(line: _MarginLine, text: str, other: _MarginLine, other_text: str) -> bool:
    """The same words, and each number either the same or in step with the page."""
    masked = _NUMBER.sub("", text).strip(), _NUMBER.sub("", other_text).strip()
    if line.row[0].is_recognised or other.row[0].is_recognised:
        return all(masked) and not read_opener(text) and SequenceMatcher(None, *masked).ratio() > _ALIKE
    # Annexes and articles may also follow one to a page.
    if text == other_text or masked[0] != masked[1] or read_opener(f"{text.partition(' ')[0]} 1"):
        return text == other_text
    # Facing pages have their numbers at opposite ends, so their order does not count.
    own, others = (Counter(map(int, _NUMBER.findall(each))) for each in (text, other_text))
    return {number + other.page - line.page for number in own - others} == set(others - own)


def _mark_page_numbers(lines: list[_MarginLine]) -> None:
    numbered = []
    for line in lines:
        for index in range(len(line.row)):
            if _is_page_number(line, index, lines):
                line.why[index] = _NUMBERED
                numbered.append(line)
    # The name of the chapter, which changes from page to page, may stand beside the number throughout.
    accompanied = Counter((round(line.depth), len(line.row) > 1) for line in numbered)
    for line in numbered:
        if accompanied[round(line.depth), True] > max(2, accompanied[round(line.depth), False]):
            for index in range(len(line.row)):
                line.why.setdefault(index, "beside the page number, as on other pages")


def _is_page_number(line: _MarginLine, index: int, lines: list[_MarginLine]) -> bool:
    found = _PAGE_NUMBER.fullmatch(text := line.texts[index])
    if not found:
        return False
    if found["word"] or index in line.why:
        return True
    if index not in (0, len(line.row) - 1):
        return False
    own, number = line.row[index], found["number"]
    is_beside_header = len(line.why) == len(line.row) - 1 > 0
    if is_beside_header and (line.is_ruled_off or _counts_pages(line, number, lines)):
        return True
    # Item 3 of a list may stand at the foot of page 3.
    is_item = any(0 < max(s.left - own.right, own.left - s.right) < _BESIDE * own.size for s in line.row)
    is_own = number.isdecimal() and int(number) == line.page and not is_item
    is_alone_at_foot = len(line.row) == 1 and not line.at_top and len(number) < 4  # a year has four digits
    is_in_series = len(line.row) < 3 and _counts_pages(line, text, lines)
    return line.is_within(_NUMBER_DEPTH) and (is_own or is_alone_at_foot or is_in_series)


def _counts_pages(line: _MarginLine, number: str, lines: list[_MarginLine]) -> bool:
    """Whether a neighbouring page has the next or the previous number at about the same height."""
    return number.isdecimal() and any(
        text.isdecimal() and int(text[:9]) - int(number) == other.page - line.page
        for other in _nearby(line, lines)
        if _same_place(line, other) or abs(line.depth - other.depth) < line.size / 2
        for text in other.texts
    )


def _nearby(line: _MarginLine, lines: list[_MarginLine], pages: int = 1) -> list[_MarginLine]:
    """Those at the same edge of the pages before and after it."""
    start, end = (bisect_left(lines, line.page + step, key=attrgetter("page")) for step in (-pages, pages + 1))
    return [other for other in lines[start:end] if other.page != line.page and other.at_top == line.at_top]


def _holds_known_furniture(line: _MarginLine) -> bool:
    return any(why == _NUMBERED or len(line.texts[index]) >= _FEWEST_LETTERS for index, why in line.why.items())


def _mark_rest_of_header(margin: list[_MarginLine], lines: list[_MarginLine], body_size: float) -> None:
    """A header may name the section, and so change from page to page. Its tags or its rule show how far it reaches.

    That of the first page may hold the title, and is left alone.
    """
    tagged = list(takewhile(lambda line: _is_tagged(line.row), margin))
    closed = next((margin[:end] for end, line in enumerate(margin, 1) if line.apart), [])
    header = tagged or (closed if closed and closed[-1].is_ruled_off else [])
    if not header or header[0].page == 1 or any(map(_is_note, header)):
        return
    # Facing pages may each have a header of their own.
    level = (other for other in _nearby(header[0], lines) if _same_place(header[0], other))
    if sum(map(_holds_known_furniture, level)) < 2 and not any(map(_holds_known_furniture, header)):
        return
    for line in header:
        if not (tagged or line.why or (line.at_top and (len(line.row) > 1 or line.size < SMALL_PRINT * body_size))):
            break  # the rule may be that of a footnote or of a table's row
        for index, text in enumerate(line.texts):
            if not (opener := read_opener(text)) or opener.kind is not DivisionKind.ANNEX:  # it may stand nowhere else
                line.why.setdefault(index, "part of a running header" if line.at_top else "part of a running footer")


def _outermost(margin: list[_MarginLine], body_size: float) -> Iterator[tuple[int, str]]:
    """Furniture reaches from the edge to a gap. A one-off line may stand outside it, unless that is a heading."""
    end = 0
    for index, line in enumerate(margin):
        if line.why and (line.apart or all(s.tag.artifact for s in line.row) or _NUMBERED in line.why.values()):
            end = index + 1
        elif not line.why and (index > 0 or not line.apart or line.size > LARGER * body_size):
            break
    for line in margin[:end]:
        yield from ((id(line.row[index]), why) for index, why in line.why.items())


def _watermarks(pages: list[PageText]) -> Iterator[tuple[int, str]]:
    """Slanted text that most pages repeat, or that is marked as an artifact."""
    slanted = [(text.page.number, segment) for text in pages for segment in text.segments if segment.angle]
    counts = Counter(key for _, key in {(number, _NUMBER.sub("0", segment.text)) for number, segment in slanted})
    for _, segment in slanted:
        if segment.tag.artifact or counts[_NUMBER.sub("0", segment.text)] > max(1, len(pages) / 2):
            yield id(segment), "a watermark or marginal stamp"
