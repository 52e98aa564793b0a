"""Checks of the result, which rely on none of the steps that gave it. They only ever mark words as doubtful."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from string import punctuation

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.pdf.fonts.spelling import LATIN_TEXTS, are_names, plain
from portal_extract.readers.pdf.lines.profile import Line
from portal_extract.readers.pdf.lines.rows import Row, is_marker, occupied
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.tables.assembly import JoinedTable
from portal_extract.readers.pdf.tables.grids import TableGrid
from portal_extract.text.locales import ARABIC_LETTERS, ARABIC_MARKS

_WORD = re.compile(f"[A-Za-zÀ-ÖØ-öø-ÿ]{{2,}}|(?:[{ARABIC_LETTERS}][{ARABIC_MARKS}]*)+")
_CODE = re.compile(r"\b(?:[A-Z]{2,6}\b|[A-Za-z]{1,6}\d|https?:\S+)")  # acronyms and addresses are in no word list
_RARE_MARK = re.compile("[\u0656-\u065f]")  # of no use in Arabic or Persian prose
_SIGN_IN_WORD = re.compile('[!"#$%&()*+](?<=[A-Za-z].)(?=[a-z])')  # the sign comes first, which is quick to scan for
_LEAST_FREQUENCY = {2: -10.0, 3: -13.0, 4: -15.0}  # of a word of so many letters, as the lexicon gives it
_SAMPLED_LINES = 30  # of one font
_FEWEST_WORDS = 40  # different ones, from which the share of known words tells anything
_LEAST_KNOWN = 0.88  # sound Arabic and Persian fonts of real files give over 0.92

_WIDEST_SPACE = 2.5  # in ems, between two words of a justified line
_WIDEST_STEP = 3  # in ems, from a line to the next
_FAR_APART = 10  # in ems, between two blocks that stand side by side
_MOST_MOVED = 2  # lines between two lines of a block
_LONGEST_MARKER = 4  # letters. The markers of a list may be drawn apart from it.


def flag_unknown_words(segments: list[Segment]) -> None:
    """In a font too many of whose words are no words, some letters are wrong. Each such word is marked."""
    by_font: defaultdict[str, list[Segment]] = defaultdict(list)
    for segment in segments:
        if segment.font and not segment.monospace:
            by_font[segment.font].append(segment)
    for lines in by_font.values():
        sample = [word for segment in lines[:: len(lines) // _SAMPLED_LINES + 1] for word in _words(segment)]
        unknown = [word for word in sample if not _is_word(word)]
        if len(set(sample)) < _FEWEST_WORDS or len(unknown) <= (1 - _LEAST_KNOWN) * len(sample):
            continue
        if are_names(unknown) or lexicon.is_in_another_language(sorted(set(map(plain, unknown)))):
            continue
        for segment in lines:
            misspelt = [word for word in _words(segment) if not _is_word(word)]
            segment.doubtful = tuple(dict.fromkeys([*segment.doubtful, *misspelt]))


def flag_lost_ligatures(segments: list[Segment]) -> None:
    """Quartz gives a ligature the text of its code, from "!" on, so that "effect" reads as "e!ect"."""
    ligatures = [text for text in LATIN_TEXTS if len(text) > 1]
    for segment in segments:
        for word in segment.text.split() if _SIGN_IN_WORD.search(segment.text) else ():
            word = word.strip(punctuation)
            if _SIGN_IN_WORD.search(word) and any(lexicon.is_known(_SIGN_IN_WORD.sub(x, word)) for x in ligatures):
                segment.doubtful += (word,)


def _is_word(text: str) -> bool:
    """A wrong letter often cuts a word into pieces, and nearly every short string is some rare word."""
    word = plain(text)
    if _RARE_MARK.search(text):
        return False
    if len(word) == 1:
        return len(text) == 1  # a list's marker, unless it has a vowel
    languages = ("eng", "fra") if word < "\u0600" else ("ara", "fas")
    least = _LEAST_FREQUENCY.get(len(word), lexicon.UNKNOWN)
    return any(lexicon.frequency(word, language) >= least for language in languages)


def _words(segment: Segment) -> list[str]:
    return _WORD.findall(_CODE.sub("", segment.logical()))


def flag_moved_words(lines: list[Line]) -> None:
    """Mark what is read apart from the text that it was drawn with and stands next to. `lines` are in reading order."""
    for _, found in groupby(lines, lambda line: line.page.number):
        page = [line.row for line in found if not (line.role or line.main.angle or line.has_translation)]
        for above, below in pairwise(page):
            if len(above) > 1 < len(below) and _are_two_blocks(above, below):
                _flag(above + below)
        places = [(segment, index) for index, row in enumerate(page) for segment in row if segment.order]
        places.sort(key=lambda place: place[0].order)
        for (one, first), (other, second) in pairwise(places):
            is_level = abs(second - first) > 1 and abs(one.baseline - other.baseline) < 0.1 * one.size
            if is_level and max(other.left - one.right, one.left - other.right) < _WIDEST_SPACE * one.size:
                _flag([other])
            elif 0 < second - first <= _MOST_MOVED + 1 and _is_next_line(one, other) and _has_word(one):
                _flag(_intruders(page[first : second + 1], one, other))


def _are_two_blocks(above: Row, below: Row) -> bool:
    """Whether both lines were read across a wide gap, as between two signers. A label and its value are read so."""
    worded = [segment for segment in above + below if _has_word(segment) and ":" not in segment.text]
    return all(
        len(occupied((segment for segment in worded if segment in row), _FAR_APART * above[0].size)) > 1
        for row in (above, below, worded)
    )


def _intruders(rows: list[Row], above: Segment, below: Segment) -> list[Segment]:
    """What is read between two lines of one block, although it stands beside them and was not drawn with them."""
    between = [
        *(segment for segment in rows[0] if segment.order > below.order),
        *(segment for row in rows[1:-1] for segment in row),
        *(segment for segment in rows[-1] if segment.order < above.order),
    ]
    left, right = min(above.left, below.left) - above.size, max(above.right, below.right) + above.size
    return [segment for segment in between if (segment.right < left or segment.left > right) and _has_word(segment)]


def _has_word(segment: Segment) -> bool:
    return segment.rtl_letters + segment.ltr_letters > _LONGEST_MARKER


def flag_stray_cells(flow: Sequence[object]) -> None:
    """Mark a line of cells that stands right above or below a table and was left out of it, such as its header.

    A table of ticks alone was parted from its labels, and is marked too.
    """
    for grid in (item.parts[0][0] for item in flow if isinstance(item, JoinedTable)):
        if all(len(segment.text) == 1 and not segment.text.isdigit() for segment in grid.segments()):
            _flag(grid.segments())
    for pair in pairwise(flow):
        for table, line in (pair, pair[::-1]):
            if isinstance(table, JoinedTable) and isinstance(line, Line) and _are_cells_of(line, *table.parts[0]):
                _flag(line.row)


def _are_cells_of(line: Line, grid: TableGrid, page: PdfPage) -> bool:
    size, cells = line.main.size, [s for s in line.row if not is_marker(s) and not s.logical().endswith(":")]
    is_near = page is line.page and max(grid.top - line.main.bottom, line.main.top - grid.bottom) < _WIDEST_STEP * size
    return is_near and len(occupied(cells, _WIDEST_SPACE * size)) > 2


def _flag(segments: list[Segment]) -> None:
    for segment in segments:
        segment.doubtful += (segment.logical(),)


def _is_next_line(above: Segment, below: Segment) -> bool:
    is_under = above.left < below.right and below.left < above.right
    return is_under and 0 < below.baseline - above.baseline < _WIDEST_STEP * above.size
