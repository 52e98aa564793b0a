"""What stands alone in a cell: a sign, a digit or a small letter. The network needs neighbours to tell these."""

import math
import re

from portal_extract.readers.ocr import signs
from portal_extract.readers.ocr.boxes import distances
from portal_extract.readers.ocr.places import Places
from portal_extract.readers.ocr.read_line import LEGIBLE, PLAIN, ReadLine
from portal_extract.readers.ocr.result import UNREAD

# Lengths are in the page's usual font size.
_SMALL_LETTER = 0.15, 0.25  # its least shorter and longer side
_ZERO, _ROUND = (0.11, 0.36), 1.7  # the least and greatest side of a dot; its longer side over its shorter
_THINNEST_DIGIT = 0.09  # the streaks of a scanner are thinner
_CLEAR = 0.4  # above and below a mark that belongs to no other line
_NUMBER = re.compile(r"\d[\d\W]*")
_DIGIT_LOOKALIKES = dict.fromkeys("lI!|/[]()ا", 1) | {"؛": 4, "ه": 5, "•": 0}


def settle(page: Places) -> None:
    for line in page.lines:
        if line.text == "S" and any(other.text == "$" for other in page.column_of(line)):
            line.replace("$", PLAIN)
        elif line.text in ("1", "١", "۱") and len(_row_of(page, line)) == 1:
            line.words[0].doubtful = True  # any short stroke of a pen reads so
        elif not _settle_digit(page, line) and page.is_in_cell(line):
            _settle_cell(page, line)


def _settle_cell(page: Places, line: ReadLine) -> None:
    """A cell that has ink never comes out empty: it holds a sign, or else U+FFFD."""
    if line.letters < 2 and (sign := signs.lone_sign(line.image, page.size)):
        line.replace(sign, PLAIN)
    elif not (line.letters or line.is_sign) and (page.has_ink(line) or _is_small_letter(page, line)):
        line.replace(UNREAD, 0)


def _settle_digit(page: Places, line: ReadLine) -> bool:
    """A digit alone may read as a letter, a sign or nothing. It is known by the numbers in its column."""
    short, long = page.sides(line)
    is_dot = short > _ZERO[0] and long < min(_ZERO[1], _ROUND * short)
    digit = 0 if is_dot else _DIGIT_LOOKALIKES.get(line.text)
    if digit is None or short < _THINNEST_DIGIT or line.has_digit:
        return False
    if not _fills_cell(page, line, column := page.column_of(line)):
        return False
    # A column of zeros has few other numbers, so between rules the row may speak for it.
    has_numbers = page.is_in_table(line) and any(other.is_plain_number and other.has_digit for other in column)
    zero = _zero_of(column) or (_zero_of(_row_of(page, line)) if has_numbers else "")
    if not zero or (digit != 1 and zero == "0"):
        return False
    line.replace(chr(ord(zero) + digit), LEGIBLE)
    return True


def _is_small_letter(page: Places, line: ReadLine) -> bool:
    short, long = page.sides(line)
    if short <= _SMALL_LETTER[0] or long <= _SMALL_LETTER[1]:
        return False
    return _fills_cell(page, line, [other for other in page.column_of(line) if other.letters])


def _fills_cell(page: Places, line: ReadLine, others: list[ReadLine]) -> bool:
    """Whether it is level with the text of other cells, and none of these lines of its column is near it."""
    is_alone = all(distances(other.image.box, line.image.box)[1] > _CLEAR * page.size for other in others)
    is_in_table_row = page.is_in_table(line) and len(_row_of(page, line)) > 2
    return is_alone and (is_in_table_row or page.shares_row(line, math.inf))


def _row_of(page: Places, line: ReadLine) -> list[ReadLine]:
    middle = (line.image.box[1] + line.image.box[3]) / 2
    return [other for other in page.lines if other.letters and other.image.box[1] < middle < other.image.box[3]]


def _zero_of(lines: list[ReadLine]) -> str:
    """In the script of their digits, if most of them are numbers."""
    texts = [line.text for line in lines if line.letters]
    zeros = [chr(ord(text[0]) - int(text[0])) for text in texts if _NUMBER.fullmatch(text)]
    return zeros[0] if len(zeros) > max(len(texts) / 2, 1) else ""
