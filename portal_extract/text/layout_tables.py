"""Telling a table that only lays out text from a table of data, for every format."""

import re
from collections.abc import Sequence
from itertools import pairwise

from portal_extract.text.cells import Cell, unstacked
from portal_extract.text.locales import ARABIC_LETTERS
from portal_extract.text.markers import is_marker
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import DivisionKind, Opener, may_open, read_bare_number, read_opener
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.title_words import RECITAL

_TEXT_COLUMN = re.compile(r"(?i:texte?|contenu|content|provisions?|dispositions?|wording|(?:ال)?نص|متن)\b")
_ARABIC_LETTER = re.compile(f"[{ARABIC_LETTERS}]")
_LATIN_LETTER = re.compile("[A-Za-z]")
_TWO_WORDS = re.compile(r"[^\W\d]{2}\W+(?:\w+\W+)*?[^\W\d]{2}")
_SENTENCE_WORDS = 12  # so many make a sentence, even with no full stop
_SIDE_HEADING_WORDS = 20
_LONGEST_DATUM = 200  # characters in a cell of data
_ARTICLES = (DivisionKind.SECTION, DivisionKind.CLAUSE, DivisionKind.ARTICLE)  # a table is made of the last that it has


def lays_out_text(rows: Sequence[Sequence[Cell]], *, has_header: bool = False) -> bool:
    """Whether the table only frames text, or sets it beside its marker, number, side heading or translation.

    Its cells are then read in turn, as ordinary text. `has_header` says that the author marked a cell as a header.
    """
    if not (has_header and len(rows) > 1) and _is_frame(rows):
        return True
    filled = []
    for cells in rows:
        texts = [text for cell in cells if (text := cell.text.strip())]
        if len(texts) > 2:
            return False
        if texts:
            filled.append(texts)
    return any(test(filled) for test in (_has_markers, _has_number_column, _has_side_headings, _has_two_languages))


def _is_frame(rows: Sequence[Sequence[Cell]]) -> bool:
    """It has one column of text, or its cells hold the parts of a page: paragraphs, headings and other tables."""
    if all(sum(bool(cell.text.strip()) for cell in cells) < 2 for cells in rows):
        return True
    cells = [cell for row in rows for cell in row]
    contents = [_types_in(cell) for cell in cells if cell.blocks]
    if len(rows) == 1:
        return any(types not in ([], ["NarrativeText"]) for types in contents) and not unstacked(rows[0])
    if len(rows[0]) > 1 and all(cell.bold for cell in rows[0]):
        return False  # the names of its columns
    # A cell of data may hold a small table too.
    has_passage = any(len(cell.text) > _LONGEST_DATUM for cell in cells)
    return any(("Title" in types and len(types) > 1) or (has_passage and "Table" in types) for types in contents)


def _types_in(cell: Cell) -> list[str]:
    return [block.type for block in cell.blocks if block.type not in ("Footnote", "Gap")]


def _has_markers(rows: list[list[str]]) -> bool:
    """It sets markers, such as (a) and (b), beside their points, or "Vu" beside each recital.

    A numbered column of figures or names is data.
    """
    pairs = [texts for texts in rows if len(texts) == 2]
    if not pairs or not all(is_marker(label) or RECITAL.fullmatch(normalize(label)) for label, _ in pairs):
        return False
    return 2 * sum(bool(_TWO_WORDS.search(text)) or ends_sentence(text) for _, text in pairs) >= len(pairs)


def _has_number_column(rows: list[list[str]]) -> bool:
    """Its rows are articles in turn, each with sentences under it or in the cell beside it."""
    openers: list[Opener] = []
    with_text: set[int] = set()
    for texts in rows:
        opener = read_opener(texts[0]) if may_open(texts[0]) else None
        if opener and opener.number and opener.kind in _ARTICLES:
            openers.append(opener)
        elif len(texts) == 2 and not openers and not opener and not _TEXT_COLUMN.match(texts[1]):
            return False  # it names a column of data, or holds data
        if openers and _is_prose(texts[-1]):
            with_text.add(len(openers))
    kind = max((opener.kind for opener in openers), key=_ARTICLES.index, default=None)
    own = {place: opener for place, opener in enumerate(openers, 1) if opener.kind == kind}
    return _in_turn(list(own.values())) and 2 * len(with_text & own.keys()) > len(own)


def _has_side_headings(rows: list[list[str]]) -> bool:
    """A short heading stands beside each article, which starts with its number."""
    pairs = [texts for texts in rows if len(texts) == 2]
    openers = []
    for heading, text in pairs:
        opener = (read_opener(text) if may_open(text) else read_bare_number(text)) if _is_prose(text) else None
        if opener is None or not opener.number or heading.count(" ") >= _SIDE_HEADING_WORDS:
            return False
        openers.append(opener)
    return _in_turn(openers)


def _has_two_languages(rows: list[list[str]]) -> bool:
    """Each row says the same in Arabic script and in Latin script. A glossary does too, but not in sentences."""
    pairs = [texts for texts in rows if len(texts) == 2]
    sentences = [texts for texts in pairs if all(map(_is_prose, texts))]
    if not sentences or 3 * len(sentences) < len(pairs):
        return False
    return {tuple(map(_is_arabic_script, texts)) for texts in sentences} in ({(True, False)}, {(False, True)})


def _is_arabic_script(text: str) -> bool:
    return len(_ARABIC_LETTER.findall(text[:200])) > len(_LATIN_LETTER.findall(text[:200]))


def _in_turn(openers: list[Opener]) -> bool:
    """Whether there are several, and most follow the one before."""
    steps = [later.follows(earlier) for earlier, later in pairwise(openers)]
    return 2 * sum(steps) > len(steps)


def _is_prose(text: str) -> bool:
    words = len(text.split())
    return words >= _SENTENCE_WORDS or (words > 1 and ends_sentence(text) and any(map(str.isalpha, text)))
