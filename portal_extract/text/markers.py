"""The markers of list items, such as "(a)", "1." and "أ-"."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from portal_extract.text.locales import ARABIC_LETTERS, TATWEEL
from portal_extract.text.numerals import format_number

_LABEL = rf"(?:\d{{1,3}}[a-z]?|[a-zA-Z]{{1,2}}|[ivx]{{2,6}}|[{ARABIC_LETTERS}]ـ?|الف)"
_MARKER = re.compile(rf"\u200c?(?:\( ?{_LABEL} ?\)|{_LABEL} ?[.)°–-]|[•◦▪●–—-])")
_LONGEST_MARKER = 8  # characters
_STARTS_ITEM = re.compile(rf"{_MARKER.pattern}(?: |(?<!\d[.-])$|(?=[{ARABIC_LETTERS}]))|\d{{1,2}}[.-]\d")
_LABEL_IN_MARKER = re.compile(r"\d{1,4}(?:\.\d{1,4})*|[^\W\d_]+")
_LETTER_STYLES = (
    *("lower-alpha", "upper-alpha", "lower-roman", "upper-roman"),
    *("arabic-abjad", "arabic-alpha", "persian-alpha"),
)
_ONE_SPELLING = str.maketrans("أیک", "ايك")
_LONGEST_LIST = 40  # items that are counted by letters


def is_marker(text: str) -> bool:
    if len(text) > _LONGEST_MARKER or not _MARKER.fullmatch(text):
        return False
    return not (text[-1] == "." and text[:2].isalpha())  # not "No." or "Dr."


def starts_item(text: str) -> bool:
    return bool(_STARTS_ITEM.match(text))


class Count(NamedTuple):
    """One way to read a marker."""

    series: str  # the same for all the markers of one list, such as "(a)" for (a), (b) and (c)
    value: int  # from 1; 0 for a bullet


@lru_cache(maxsize=1024)
def counts_of(marker: str) -> tuple[Count, ...]:
    """Its readings. "i." is the first Roman number and the ninth letter, and Arabic has two orders of letters."""
    label = _LABEL_IN_MARKER.search(marker.replace(TATWEEL, ""))
    if not label:
        return (Count(marker, 0),)
    frame = "()" if "(" in marker else ""  # a dash and a full stop are mixed in one list too often to tell lists apart
    if label[0][0].isdecimal():
        parts = label[0].split(".")
        return (Count(f"{len(parts)} numbers{frame}", int(parts[-1])),)
    written = label[0].replace("الف", "ا").translate(_ONE_SPELLING)
    return tuple(Count(style + frame, values[written]) for style, values in _alphabets().items() if written in values)


def is_next_marker(earlier: str, later: str) -> bool:
    expected = {Count(series, value + 1 if value else 0) for series, value in counts_of(earlier)}
    return not expected.isdisjoint(counts_of(later))


@cache
def _alphabets() -> dict[str, dict[str, int]]:
    return {
        style: {format_number(value, style).translate(_ONE_SPELLING): value for value in range(1, _LONGEST_LIST)}
        for style in _LETTER_STYLES
    }
