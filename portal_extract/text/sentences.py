"""Where a sentence ends, and the words with which one opens an exception to the rule before it."""

import re

from portal_extract.text.fingerprint import fold

# Each is ready for a character class. Legal text ends its list items and lead-ins with a pause, so both kinds count.
FULL_STOPS = ".!?؟۔。…"
PAUSES = ":;؛"
SENTENCE_MARKS = FULL_STOPS + PAUSES
# After the mark may come closing brackets and quotation marks, a dash, and the mark of a note.
_AT_END = re.compile(rf"[{SENTENCE_MARKS}](?:[\s\u200c)\]»”\"⁰¹²³⁴-⁹—-]|\[\d{{1,3}}\])*$")
_LONGEST_ENDING = 12  # characters, from the mark on
# A mark between two digits or letters, as in 2.5 or example.org, ends nothing.
SENTENCE_END = re.compile(rf"[{SENTENCE_MARKS}](?:\s+|$)")

# The patterns below read folded text.
_EXCEPTION_NOUNS = "exceptions?|exemptions?|dérogations?|و?(?:ال)?استثنا(?:ءات|ءا?|ها)?|تبصره(?: ?ها)?"
EXCEPT = "except|unless|sauf|hormis|باستثناء|مگر"  # these alone make an exception anywhere in a sentence
_EXCEPTION_WORDS = (
    f"{EXCEPT}|however|notwithstanding|provided(?:,| that| further| always)|by way of (?:exception|derogation)"
    "|this (?:rule|article|section) does not apply"
    "|toutefois|cependant|néanmoins|par (?:dérogation|exception)|à l.exception"
    "|و?[يت]ستثنى|ما ?عدا|و?مع ذلك|(?:إلا|غير|على) أن(?:ه|ها)?|به ?استثنای|به ?جز"
)
_NOTES = r"important|notes?|n\.?b|attention|remarques?|ملاحظة|تنبيه|توجه|تذکر|نکته"
_WORD_END = r"(?![^\W\d_])"
EXCEPTION_WORD = re.compile(fold(f"(?:{_EXCEPTION_NOUNS}|{_EXCEPTION_WORDS})") + _WORD_END)
_NAMES_EXCEPTIONS = re.compile(fold(f"(?:{_EXCEPTION_NOUNS})") + r"\W*")
_OPENS_NOTE = re.compile(rf"\W*(?:{fold(_NOTES)}){_WORD_END}")
_OPENS_EXCEPTION = re.compile(rf"(?:{_OPENS_NOTE.pattern})?\W*{EXCEPTION_WORD.pattern}")
_OPENING = 80  # characters


def ends_sentence(text: str) -> bool:
    return not text[-1:].isalpha() and bool(_AT_END.search(text[-_LONGEST_ENDING:]))


def ends_in_colon(text: str) -> bool:
    """Arabic and Indian drafting add a dash to it."""
    return text.rstrip(" -–—").endswith(":")


def opens_exception(text: str) -> bool:
    """Whether it begins as "However, ..." or "Note: except in ..." does."""
    return bool(_OPENS_EXCEPTION.match(fold(text[:_OPENING])))


def qualifies(text: str) -> bool:
    """Whether it begins as an exception or a note, and so must stay with the text before it."""
    opening = fold(text[:_OPENING])
    return bool(_OPENS_EXCEPTION.match(opening) or _OPENS_NOTE.match(opening))


def names_exceptions(heading: str) -> bool:
    """Whether the whole heading is a word such as "Exceptions"."""
    return len(heading) < _OPENING and bool(_NAMES_EXCEPTIONS.fullmatch(fold(heading)))
