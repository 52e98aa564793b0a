"""From the units of one stretch of a line to its letters and spaces, still from left to right."""

import math
import re
import statistics
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from portal_extract.readers.pdf.characters import (
    DUAL_JOINING,
    JOINS_BACK,
    SUPERSCRIPT,
    TATWEEL,
    WORD_GAP,
    ZWNJ,
    fold,
    is_mark,
)
from portal_extract.readers.pdf.page import OMITTED, Unit
from portal_extract.text.bidi import RIGHT_TO_LEFT
from portal_extract.text.locales import ARABIC_LETTERS

_WIDER_WORD_GAP = 0.17  # Arabic letters that do not join may be kerned apart, and so may any if spaces are drawn
_NARROWEST_SPACE, _EVEN_GAPS = 0.08, 3  # in ems, and how many gaps of one width show them to be spaces
_LONG_WORD = 10  # letters
_ROOM = 0.05  # in ems: letters that are closer than this touch
_ROUNDING = 0.05  # points by which producers misplace glyphs
_TOUCHING = 0.01  # points between the pieces of one recognised word
_MOST_MARKS = 2
_INNER_KASHIDA = re.compile(f"{TATWEEL}+(?=[{ARABIC_LETTERS}])")
_SPACING_ACCENTS = {"´": "\u0301", "`": "\u0300", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "¸": "\u0327"}


def spell(letters: list[Unit], blanks: list[Unit], size: float, baseline: float, spacing: float) -> Sequence[str]:
    """`blanks` are the line's space glyphs from left to right. Without right-to-left text, a plain string."""
    if len(letters) == 1 and letters[0].is_run:
        return fold(letters[0].text)
    drawn = "".join([unit.text for unit in letters])
    if not _SPACING_ACCENTS.keys().isdisjoint(drawn):
        letters = _combine_accents(letters)
    arabic = bool(RIGHT_TO_LEFT.search(drawn))
    glyphs: list[str] = []
    for unit, space in zip(letters, _spaces(letters, blanks, size, spacing, arabic), strict=True):
        if space and glyphs and glyphs[-1] != " ":
            glyphs.append(space)
        text = _small_text(unit, size, baseline) if unit.size < size else fold(unit.text)
        if unit.is_run:
            glyphs += text
        elif text != OMITTED:
            glyphs.append(text)
    if glyphs[-1:] == [" "]:  # before text that is struck out
        glyphs.pop()
    if arabic:
        return _without_kashida(glyphs)
    return "".join(glyphs) if letters[0].confidence is None else glyphs


def _spaces(letters: list[Unit], blanks: list[Unit], size: float, spacing: float, arabic: bool) -> list[str]:
    """What stands on the left of each letter: a space, a half-space or nothing."""
    if arabic:
        least = _arabic_word_gap(letters, blanks, size) * size
    else:
        least = (_WIDER_WORD_GAP if len(blanks) > _EVEN_GAPS else WORD_GAP) * size + spacing
    narrow = WORD_GAP * size if arabic else math.inf
    starts = [blank.left for blank in blanks] + [math.inf]
    spaces, edge, index = [""], letters[0].right, bisect_right(starts, letters[0].left)
    for previous, unit in pairwise(letters):
        gap, first = unit.left - edge, index
        while starts[index] <= unit.left + _ROUNDING:
            index += 1
        if unit.confidence is not None or previous.confidence is not None:  # recognised words
            spaces.append(" " if gap > _TOUCHING else "")
        elif gap > narrow and _are_digit_and_letter(unit.text, previous.text):
            spaces.append(" ")  # no kerning parts a digit from a letter
        elif index > first or gap > least or (arabic and _is_parted(unit.text, previous.text)):
            spaces.append(_between(previous, unit, gap / size, gap > least, blanks[first:index], len(blanks) > 1))
        else:
            spaces.append("")
        if unit.right > edge:
            edge = unit.right
    return spaces


def _small_text(unit: Unit, size: float, baseline: float) -> str:
    """Raised digits of any script become superscripts, or 10³ would read as 103."""
    text = fold(unit.text)
    if text.isdecimal() and is_raised(unit, size, baseline):
        return "".join([str(int(digit)) for digit in text]).translate(SUPERSCRIPT)
    return text


def _arabic_word_gap(letters: list[Unit], blanks: list[Unit], size: float) -> float:
    """In ems. TeX draws no spaces, and may shrink the gaps of a line below the usual width, but all alike."""
    if len(blanks) < max(_EVEN_GAPS, len(letters) / _LONG_WORD):  # then they are half-spaces
        gaps = Counter(round((b.left - a.right) / size, 2) for a, b in pairwise(letters))
        usual, count = next((pair for pair in gaps.most_common() if pair[0] > _NARROWEST_SPACE), (0, 0))
        if _EVEN_GAPS <= count < gaps[0]:
            return min(_WIDER_WORD_GAP, usual - _ROOM / 2)
    return _WIDER_WORD_GAP


def _are_digit_and_letter(one: str, other: str) -> bool:
    return (one.isdecimal() and other.isalpha()) or (one.isalpha() and other.isdecimal())


def _between(left: Unit, right: Unit, gap: float, wide: bool, blanks: list[Unit], has_spaces: bool) -> str:
    """A space, a half-space or nothing. `gap` is in ems, and `blanks` are the space glyphs that start at `left`.

    The page decides. Word draws the space at the end of a run wherever that run ends, often under a letter of
    another. So a space glyph counts only if it has room, or was drawn in its turn between these two letters.
    """
    room = _ROOM * right.size
    in_turn = []
    if gap > _ROOM or left.is_run or right.is_run:
        is_spaced = any(_has_room(left, blank, right, gap) for blank in blanks)
    else:  # a font may kern two letters across the space between them
        in_turn = [blank for blank in blanks if blank.left > left.left + room and _in_turn(left, blank, right)]
        is_spaced = any(right.left - blank.left > room for blank in in_turn)
    if is_spaced:
        return " "
    if not _would_join(fold(right.text), fold(left.text)):
        return " " if wide or any(blank.right > blank.left for blank in in_turn) else ""
    if joins_next(right.text):
        return ""  # justification has drawn the two apart
    if wide and (not has_spaces or _is_final(right.text)):
        return " "
    # Shaping engines draw a ZWNJ as a space that takes no room. Presentation forms show it by their shape.
    return ZWNJ if in_turn or _is_final(right.text) else ""


def _has_room(left: Unit, blank: Unit, right: Unit, gap: float) -> bool:
    if gap > _ROOM:
        return gap > 2 * _ROOM or _in_turn(left, blank, right) or 2 * gap * right.size > blank.right - blank.left
    is_in_number = left.text in ("-", "/") and right.text.isdecimal()
    if (is_in_number or not (right.is_run or right.text.isalnum())) and blank.left > right.left - _ROOM * right.size:
        return False  # it lies under a sign, or under the next part of a number such as 1-3
    return blank.left > left.right - 0.5 * left.size  # the width of a run is not exact


def _in_turn(left: Unit, blank: Unit, right: Unit) -> bool:
    """Whether the three were drawn one after another, in either direction. Marks may come between them."""
    before, after = blank.order - left.order, right.order - blank.order
    return before * after > 0 and abs(before) <= _MOST_MARKS + 1 and abs(after) <= _MOST_MARKS + 1


def is_raised(unit: Unit, size: float, baseline: float) -> bool:
    return unit.size < 0.85 * size and baseline - unit.baseline > 0.15 * size and unit.confidence is None


def letter_spacing(letters: list[Unit]) -> float:
    """The extra room between the letters of a spaced-out Latin line."""
    if len(letters) < 4 or not all(len(unit.text) == 1 and unit.text < "\u0590" for unit in letters):
        return 0
    gaps = [b.left - a.right for a, b in pairwise(letters) if a.text.isalpha() and b.text.isalpha()]
    usual = statistics.median_low(gaps) if len(gaps) > 2 else 0
    return usual if 0 < usual < 0.6 * letters[0].size else 0


def _combine_accents(letters: list[Unit]) -> list[Unit]:
    """Older TeX fonts have no accented letters: an accent is printed over the plain one."""
    for index, accent in enumerate(letters):
        if accent.text in _SPACING_ACCENTS:
            middle = (accent.left + accent.right) / 2
            for unit in letters[max(index - 1, 0) : index + 2]:
                if unit.left < middle < unit.right and len(unit.text) == 1 and unit.text.isalpha():
                    unit.text = unicodedata.normalize(
                        "NFC", unit.text.replace("ı", "i") + _SPACING_ACCENTS[accent.text]
                    )
                    accent.text = ""
                    break
    return [unit for unit in letters if unit.text]


@lru_cache(4096)
def joins_next(text: str) -> bool:
    """Whether this is the shape that a letter takes when it joins the next, so that no word ends with it."""
    return unicodedata.decomposition(_bare(text)[-1:] or " ").startswith(("<initial>", "<medial>"))


@lru_cache(16384)
def _is_parted(first: str, second: str) -> bool:
    """Whether two letters that could join have shapes that do not."""
    return _is_final(first) and _would_join(fold(first), fold(second))


@lru_cache(4096)
def _is_final(text: str) -> bool:
    """Whether this is the shape that a letter takes when it does not join the next."""
    return unicodedata.decomposition(_bare(text)[-1:] or " ").startswith(("<final>", "<isolated>"))


def _bare(text: str) -> str:
    return "".join(character for character in text if not is_mark(character))


@lru_cache(16384)
def _would_join(first: str, second: str) -> bool:
    return _bare(first)[-1:] in DUAL_JOINING and second[:1] in JOINS_BACK


def _without_kashida(glyphs: list[str]) -> list[str]:
    """A stroke that lengthens a join is dropped. One that ends a word, as in هـ, was typed."""
    if TATWEEL not in "".join(glyphs):
        return glyphs
    kept: list[str] = []
    for drawn in glyphs:
        if TATWEEL not in drawn:
            kept.append(drawn)
            continue
        glyph = _INNER_KASHIDA.sub("", drawn)
        if not kept or kept[-1][:1] not in JOINS_BACK:
            kept.append(glyph)
        elif glyph[:1] != TATWEEL or _bare(glyph).strip(TATWEEL):
            kept.append(glyph.replace(TATWEEL, ""))
    return kept
