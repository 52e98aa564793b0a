"""Narrows the wide spaces within a line of text, which layout would take for gaps between columns."""

from itertools import pairwise

from portal_extract.readers.ocr.result import RecognisedLine, RecognisedWord, Stroke

# Lengths are in font sizes.
_USUAL_SPACE, _WIDE_SPACE, _WIDEST_SPACE = 0.35, 0.65, 3.0
_TYPED_SPACE = 1.0
_SAME_ROW, _NEXT_ROW = 0.4, 2.6  # between baselines
_ROWS = (-_SAME_ROW, _SAME_ROW), (-_NEXT_ROW, -_SAME_ROW), (_SAME_ROW, _NEXT_ROW)
_FEW_WORDS = 5


def close_wide_spaces(lines: list[RecognisedLine], rules: list[Stroke]) -> None:
    """A gutter goes on in the rows above or below. A space in justified text does not."""
    walls = [rule for rule in rules if not rule.horizontal]
    closings = []
    for line in lines:
        row, above, below = (_words_within(lines, line, *reach) for reach in _ROWS)
        for word, following in pairwise(row):
            left, right = word.right, following.left
            if not _WIDE_SPACE < (right - left) / line.size < _WIDEST_SPACE or all(word is not w for w in line.words):
                continue
            if any(left - 2 < wall.at < right + 2 and wall.start < line.baseline < wall.end for wall in walls):
                continue
            openings = [_opening(words, left, right) for words in (above, below)]
            known = [opening for opening in openings if opening is not None]
            # Typewritten spaces are wide, and two may stand above each other. Then one row across them is enough.
            opening = (min if right - left < _TYPED_SPACE * line.size else max)(known, default=0)
            is_space = opening < _WIDE_SPACE * line.size if known else _is_like_other_spaces(right - left, row)
            if is_space or _is_label(word, following, row, line.size):
                closings.append((word, right - _USUAL_SPACE * line.size))
    for word, right in closings:
        word.right = round(right, 2)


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
