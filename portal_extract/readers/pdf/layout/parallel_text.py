"""Text that is laid out like a table and is none: two languages side by side."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from portal_extract.readers.pdf.lines.rows import Row, rows_of
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.tables.grids import GridCell, TableGrid

_COMMON_WORDS = {
    "en": frozenset({"the", "of", "and", "to", "shall", "is", "be", "by", "for", "with"}),
    "fr": frozenset({"le", "la", "les", "des", "du", "et", "est", "de", "une", "par"}),
}
_WORD = re.compile(r"[a-z]+")
_DOMINANT = 4  # times as many letters or common words as the other language has
_SENTENCE = 8  # words: the cells of a glossary or a bilingual price list have fewer
_LONGER = 2.5  # times the words of a text: no translation has more
_LINE = 5  # the same where each line may have been taken for a row


def language_of(segments: Sequence[Segment]) -> str:
    """Only as much as tells a text from its translation: "rtl", "en", "fr", or "" if it is mixed or unknown."""
    rtl, ltr = sum(s.rtl_letters for s in segments), sum(s.ltr_letters for s in segments)
    if ltr <= _DOMINANT * rtl:
        return "rtl" if rtl > _DOMINANT * ltr else ""
    words = Counter(_WORD.findall(" ".join([segment.text for segment in segments[:40]])))
    english, french = (sum(words[word] for word in common) for common in _COMMON_WORDS.values())
    return "en" if english > _DOMINANT * french + 1 else "fr" if french > _DOMINANT * english + 1 else ""


def are_translations(one: Sequence[Segment], other: Sequence[Segment]) -> bool:
    languages = {language_of(one), language_of(other)}
    return len(languages) == 2 and "" not in languages


def translated_columns(grid: TableGrid) -> list[list[list[Row]]]:
    """The lines of each cell of each language from left to right, if the grid is a text beside its translation."""
    cells = sorted((cell for cell in grid.cells if cell.segments), key=attrgetter("column", "row"))
    sides = [list(side) for _, side in groupby(cells, attrgetter("column"))]
    if len(sides) != 2 or any(cell.column + cell.colspan > sides[1][0].column for cell in sides[0]):
        return []
    texts = [[segment for cell in side for segment in cell.segments] for side in sides]
    if not (_are_prose_of_one_length(sides, _SENTENCE if grid.ruled else _LINE) and are_translations(*texts)):
        return []
    if grid.ruled or texts[0][0].tag.row:
        return [[rows_of(cell.segments) for cell in side] for side in sides]
    return [[rows_of(text)] for text in texts]  # its rows were only guessed


def _are_prose_of_one_length(sides: list[list[GridCell]], least_words: int) -> bool:
    counts = [[sum(s.text.count(" ") + 1 for s in cell.segments) for cell in side] for side in sides]
    in_sentences = all(sum(words for words in side if words >= least_words) > sum(side) / 2 for side in counts)
    return in_sentences and max(map(sum, counts)) < _LONGER * min(map(sum, counts))
