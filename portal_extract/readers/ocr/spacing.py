"""Tells the spaces within a line of text from the gutters between columns. Layout goes by their width alone."""

from itertools import pairwise

from portal_extract.readers.ocr.result import RecognisedLine, RecognisedWord, Stroke

# Lengths are in font sizes.
_USUAL_SPACE, _WIDE_SPACE, _WIDEST_SPACE = 0.35, 0.65, 3.0
_TYPED_SPACE = 1.0
_NARROWEST_GUTTER, _GUTTER = 0.45, 0.85  # between figures; and one that layout sees as such
_SAME_ROW, _NEXT_ROW = 0.4, 2.6  # between baselines
_ROWS = (-_SAME_ROW, _SAME_ROW), (-_NEXT_ROW, -_SAME_ROW), (_SAME_ROW, _NEXT_ROW)
_FEW_WORDS = 5
_Words = list[RecognisedWord]


def settle_spaces(lines: list[RecognisedLine], rules: list[Stroke]) -> None:
    """Make each gap that may be either plainly a space or plainly a gutter, by the rows above and below."""
    walls = [rule for rule in rules if not rule.horizontal]
    edges = []
    for line in lines:
        row, *others = (_words_within(lines, line, *reach) for reach in _ROWS)
        own = set(map(id, line.words))
        for word, following in pairwise(row):
            left, right = word.right, following.left
            if id(word) not in own or not _NARROWEST_GUTTER < (right - left) / line.size < _WIDEST_SPACE:
                continue
            if any(left - 2 < wall.at < right + 2 and wall.start < line.baseline < wall.end for wall in walls):
                continue
            if width := _plain_width(word, following, row, others, line.size):
                edges.append((word, max(right - width * line.size, word.left + 1)))
    for word, right in edges:
        word.right = round(right, 2)


def _plain_width(
    word: RecognisedWord, following: RecognisedWord, row: _Words, others: list[_Words], size: float
) -> float | None:
    """A gutter goes on in the rows above or below. A space in justified text does not."""
    gap = following.left - word.right
    openings = [found for words in others if (found := _opening(words, word.right, following.left)) is not None]
    is_between_figures = word.text[-1].isdigit() and following.text[0].isdigit()
    if is_between_figures and gap < _GUTTER * size and min(openings, default=0) > _NARROWEST_GUTTER * size:
        return _GUTTER  # columns of figures stand close
    if gap <= _WIDE_SPACE * size:
        return None
    # Typewritten spaces are wide, and two may stand above each other. Then one row across them is enough.
    opening = (min if gap < _TYPED_SPACE * size else max)(openings, default=0)
    is_space = opening < _WIDE_SPACE * size if openings else _is_like_other_spaces(gap, row)
    return _USUAL_SPACE if is_space or _is_label(word, following, row, size) else None


def _words_within(lines: list[RecognisedLine], line: RecognisedLine, start: float, end: float) -> list[RecognisedWord]:
    """The words of the nearest row whose baseline is within these distances of this line's."""
    found = [other for other in lines if start < (other.baseline - line.baseline) / line.size < end]
    nearest = min((abs(other.baseline - line.baseline) for other in found), default=0)
    level = (other for other in found if abs(other.baseline - line.baseline) < nearest + _SAME_ROW * line.size)
    return sorted((word for other in level for word in other.words), key=lambda word: word.left)


def _opening(words: list[RecognisedWord], left: float, right: float) -> float | None:
    """The widest clear part of a gap in another row. None if that row ends before the gap, and so says nothing."""
    if not words or words[0].left > left or words[-1].right < right:
        return None
    return max((min(b.left, right) - max(a.right, left) for a, b in pairwise(words)), default=0)


def _is_like_other_spaces(gap: float, row: list[RecognisedWord]) -> bool:
    """Justification stretches all the spaces of a line of words alike."""
    alike = [a for a, b in pairwise(row) if 0.75 < (b.left - a.right) / gap < 1.33 and a.text.isalpha()]
    return len(alike) > 3


def _is_label(word: RecognisedWord, following: RecognisedWord, row: list[RecognisedWord], size: float) -> bool:
    """A number before a tab and a line of words opens an item of a list, and no row of a table."""
    is_outer_number = (word is row[0] and word.text.isdigit()) or (following is row[-1] and following.text.isdigit())
    wide = sum(b.left - a.right > _WIDE_SPACE * size for a, b in pairwise(row))
    return is_outer_number and wide == 1 and len(row) > _FEW_WORDS
