"""Checks each number against what stands around it. A second reading cannot show what its line has lost."""

import re
from itertools import pairwise

import numpy as np

from portal_extract.readers.ocr.blobs import Pixels
from portal_extract.readers.ocr.read_line import ReadLine
from portal_extract.readers.ocr.result import RecognisedWord, Stroke

# Lengths are in font sizes.
_NEXT_DIGIT = 0.45  # what is closer to a number may be part of it
_DIGIT_TOP, _DIGIT_FOOT = 0.65, 0.08  # above the baseline
_SMALLEST_ZERO, _SMALLEST_LETTER = 0.09, 0.18  # the side of a square with as much ink
_WALL = 0.12  # on each side of a rule
_MISREAD_DIGIT = re.compile(r"[lI!|&?؟@ا'\"*]|[lI]{2}")
_DOLLAR = 1.1  # its least height over that of the digits, since its bar stands out. A worn 5 may read as one.
_FIVE_OR_SIGN = "Ss"  # what a 5, a $ and a ≤ read as
_FILLED_IN = 1.0, 1.3  # its least height, and the same over that of its line's letters
_PARTNERS = {"[": "]", "]": "["}


def check(lines: list[ReadLine], ink: Pixels, rules: list[Stroke]) -> None:
    """`lines` are those that are delivered. A number or a line's last word is doubtful if a part may be missing."""
    if not lines:
        return
    size = float(np.median([line.image.size for line in lines]))
    unread = _unread_ink(lines, ink, rules, size)
    for line in lines:
        for word in line.words:
            if word.text[0].isdigit():
                word.doubtful |= _is_filled_in(word, line, size) or _has_ink_beside(word, line, unread, _SMALLEST_ZERO)
            elif word.text.isalpha() and word in (line.words[0], line.words[-1]):  # it may run under a signature
                word.doubtful |= _has_ink_beside(word, line, unread, _SMALLEST_LETTER)
    pairs = (pair for line in lines for pair in pairwise(line.words))
    units = {b.text for a, b in pairs if a.text[0].isdigit() and b.text.isalpha() and a.right == b.left}
    for line in lines:
        _doubt_beside_lookalikes(line)
        _doubt_fives(line.words, units)
    _read_first_item_as_one(lines)


def _read_first_item_as_one(lines: list[ReadLine]) -> None:
    """The item before "2." is no "l.", which would follow a "k.". A label such as "Section" may come first."""
    openers = [word for line in lines for word, stop in pairwise(line.words[:3]) if stop.text in ".)"]
    for word, following in pairwise(opener for opener in openers if len(opener.text) == 1):
        if (word.text, following.text) == ("l", "2"):
            word.text = "1"


def _unread_ink(lines: list[ReadLine], ink: Pixels, rules: list[Stroke], size: float) -> Pixels:
    unread = ink.copy()
    for image, words in lines:
        rows = slice(max(image.box[1] - 1, 0), image.box[3] + 1)
        for word in words:
            unread[rows, max(int(image.x + word.left) - 1, 0) : max(int(image.x + word.right) + 2, 0)] = 0
    reach = _WALL * size
    for wall in (rule for rule in rules if not rule.horizontal):
        unread[int(wall.start) : int(wall.end), max(round(wall.at - reach), 0) : round(wall.at + reach) + 1] = 0
    return unread


def _has_ink_beside(word: RecognisedWord, line: ReadLine, unread: Pixels, least: float) -> bool:
    """An Eastern zero is a dot, and is easily taken for dust or cut off by a rule."""
    size, baseline = line.image.size, line.image.baseline
    left, right = line.image.x + word.left - _NEXT_DIGIT * size, line.image.x + word.right + _NEXT_DIGIT * size
    rows = slice(max(round(baseline - _DIGIT_TOP * size), 0), round(baseline - _DIGIT_FOOT * size))
    return bool(np.count_nonzero(unread[rows, max(round(left), 0) : round(right)] > 127) > (least * size) ** 2)


def _is_filled_in(number: RecognisedWord, line: ReadLine, size: float) -> bool:
    """A number that was written or stamped into a blank is larger than the print. The network learnt only print."""
    if (height := line.image.strokes.height(number.left, number.right)) < _FILLED_IN[0] * size:
        return False
    letters = [line.image.strokes.height(word.left, word.right) for word in line.words if word.text.isalpha()]
    return height > _FILLED_IN[1] * max(letters, default=size)


def _is_low_dollar(sign: RecognisedWord, number: RecognisedWord, line: ReadLine) -> bool:
    height = line.image.strokes.height
    return sign.text == "$" and height(sign.left, sign.right) < _DOLLAR * height(number.left, number.right)


def _doubt_fives(words: list[RecognisedWord], units: set[str]) -> None:
    """An S that is no initial or ending, or that is joined to what other numbers are joined to, as in "Sam"."""
    texts = ["", *(word.text for word in words), ""]
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        if word.text[0] in _FIVE_OR_SIGN:
            is_alone = len(word.text) == 1 and {before, after}.isdisjoint("'’\".()/-") and not before[-1:].isdigit()
            word.doubtful |= is_alone or (word.text[0] == "S" and word.text[1:] in units)


def _doubt_beside_lookalikes(line: ReadLine) -> None:
    """A worn digit reads as a letter or a sign, and the rest of its number then looks sound."""
    texts = {word.text for word in line.words}
    for pair in pairwise(line.words):
        if pair[1].left - pair[0].right < _NEXT_DIGIT * line.image.size:
            for number, other in (pair, pair[::-1]):
                is_lone_bracket = other.text in _PARTNERS and _PARTNERS[other.text] not in texts
                is_lookalike = is_lone_bracket or _MISREAD_DIGIT.fullmatch(other.text)
                if number.text[0].isdigit() and (is_lookalike or _is_low_dollar(other, number, line)):
                    number.doubtful = True
