"""Whether a paragraph is set from the right or from the left.

The page of a proof uses this, and `verify` makes that page again. A change of result would fail proofs already made.
"""

import re

from portal_extract.text.locales import ARABIC_LETTERS, ARABIC_MARKS, ARABIC_PRESENTATION_FORMS, TATWEEL

_HEBREW_LETTERS = "\u05d0-\u05ea"
RTL_LETTERS = _HEBREW_LETTERS + ARABIC_LETTERS + ARABIC_MARKS + TATWEEL + ARABIC_PRESENTATION_FORMS
_RTL_WORD = re.compile(f"[{RTL_LETTERS}]+")
_OTHER_WORD = re.compile(rf"[^\W\d_{RTL_LETTERS}]+")
_RTL_LANGUAGES = frozenset({"ar", "fa", "he", "ur", "ps", "ckb", "sd", "ug"})
_SAMPLE_LENGTH = 2000


def direction(text: str | None, language: str | None = None) -> str:
    """By most words, since `dir=auto` goes by the first letter and an Arabic sentence may start with "PDF"."""
    sample = (text or "")[:_SAMPLE_LENGTH]
    rightward, leftward = len(_OTHER_WORD.findall(sample)), len(_RTL_WORD.findall(sample))
    if language in _RTL_LANGUAGES:
        return "rtl" if leftward or not rightward else "ltr"
    # Arabic-script text quotes Latin names far more often than the reverse.
    return "rtl" if leftward and 2 * leftward >= rightward else "ltr"
