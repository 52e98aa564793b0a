"""A document's text in the forms that publishing compares: lines, sentences and folded words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from portal_extract.model import Content, ElementType
from portal_extract.text.fingerprint import fold, words
from portal_extract.text.normalize import ascii_digits
from portal_extract.text.sentences import SENTENCE_END

_BREAK = re.compile(rf"{SENTENCE_END.pattern}|…|[\t|«»“”\"]|\s[—–-]\s")
_ARABIC_PREFIX = "(?:[وف]?[بل]?(?:ال|ل)?)"


class TextLine(NamedTuple):
    """A paragraph, a heading, a list item, or one row of a table."""

    element: int  # its index in the content
    type: ElementType
    text: str
    section: str


def lines_of(content: Content) -> list[TextLine]:
    return [
        TextLine(index, element.type, text, element.section)
        for index, element in enumerate(content.elements)
        for text in element.text.split("\n")
    ]


def body_of(lines: Iterable[TextLine]) -> list[str]:
    """The texts of the lines that are neither headings nor marks of gaps."""
    return [line.text for line in lines if line.type not in ("Title", "Gap")]


def flat(text: str) -> str:
    """The words in lower case, without accents or punctuation, and with one space between them."""
    return " ".join(words(text if text.isascii() else ascii_digits(text)))


def sentences(text: str) -> list[str]:
    """Each as `flat` gives it. A colon or a quotation mark ends one too, so a quoted sentence stands alone."""
    return [sentence for part in _BREAK.split(text) if (sentence := flat(part))]


def word_count(flat_text: str) -> int:
    return flat_text.count(" ") + 1 if flat_text else 0


def vocabulary(listed: str) -> frozenset[str]:
    return frozenset(words(listed))


def phrases(listed: str) -> re.Pattern[str]:
    """A pattern for `flat` text, from one regular expression on each line. Arabic words may have a prefix."""
    alternatives = "|".join(fold(line.strip()) for line in listed.splitlines() if line.strip())
    return re.compile(rf"\b{_ARABIC_PREFIX}(?:{alternatives})\b")
