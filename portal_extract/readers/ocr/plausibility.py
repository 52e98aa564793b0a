"""How likely a reading is before its ink is looked at. Words go by their frequency, and numbers by their form alone."""

import math
import re
from itertools import pairwise

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.ocr.network import EASTERN, LETTERS, WESTERN

TOKEN = re.compile(rf"[{LETTERS}]+|[^\W\d_{LETTERS}]+|\d+(?:(?:[.,:/٫]|(?<=[0-9])،)\d+)*|\S")
# All scores are natural logarithms of odds.
_WORD_WEIGHT = 0.55  # under 1, since the network has itself learnt which letters go together
_USUAL_FREQUENCY = -8  # a word this common scores 0, so that leaving a word out gains nothing
_NUMBER = -1.5  # whatever its digits: the word list never corrects a number
_SIGN = -0.7
_LATIN_IN_ARABIC, _ARABIC_IN_LATIN = -3, -20
_LONE_LETTER = -3  # a lone alef is mostly the digit one, and in Arabic a lone waw belongs to the next word
_GLUED = -1.5  # letters and digits, or letters of two scripts, with no space between them
_MIXED_DIGITS = -7
_DOT_OR_ZERO = -2.5  # an Eastern number seldom starts with a zero or has a full stop in it, and the two look alike
_SPLIT_NUMBER = -2  # digits on both sides of a space
_DOUBLED = -5
_DOUBLED_SIGN = re.compile(r"([,،;؛:()\-\u200c]) ?\1|([1-9])\2{6}")  # a fence or a bar reads as one digit over again
_INNER_CAPITAL = -3
_ERA = re.compile(r"(?<!\w)ـ?[مه](?=\d{4}(?!\d))")  # the letter after a year is as likely as a sign
_LEAST_USUAL = (-6.5, -8.5, -10.5, -12.5, -13.5, -14.5)  # for a Latin word of one letter, of two, and so on
_KNOWN_TO_LEXICON = frozenset({"ara", "fas", "fra", "eng"})


def is_arabic(token: str) -> bool:
    return token[0] in LETTERS


def _has_odd_case(word: str) -> bool:
    return not (word.isupper() or word[1:].islower() or len(word) == 1)


def value(text: str) -> str:
    """The number that a text holds, whatever the script of its digits, with a point for each separator."""
    return ".".join("".join(str(int(digit)) for digit in run) for run in re.findall(r"\d+", text))


class Plausibility:
    """Scores readings of one line. They run from left to right, so Arabic words are reversed."""

    def __init__(self, arabic_script: str, latin_script: list[str], eastern_share: float, *, has_arabic: bool) -> None:
        self.arabic_script = arabic_script
        self._latin_script = latin_script
        self._eastern_share = min(max(eastern_share, 0.03), 0.97) if has_arabic else 0.001
        self.has_arabic = has_arabic

    def frequency(self, word: str) -> float:
        languages = [self.arabic_script] if is_arabic(word) else self._latin_script
        if not _KNOWN_TO_LEXICON.issuperset(languages):
            return _USUAL_FREQUENCY
        return max(lexicon.frequency(word[::-1] if is_arabic(word) else word, language) for language in languages)

    def is_known(self, word: str) -> bool:
        return self.frequency(word) >= lexicon.UNKNOWN

    def is_usual(self, word: str) -> bool:
        """The word list has most pairs of Latin letters as abbreviations, so a short Latin word must be common."""
        if is_arabic(word):
            return self.is_known(word)
        return self.frequency(word) > _LEAST_USUAL[min(len(word), len(_LEAST_USUAL)) - 1] and not _has_odd_case(word)

    def score(self, text: str) -> float:
        total: float = _SPLIT_NUMBER * len(re.findall(r"\d \d", text)) + _DOUBLED * len(_DOUBLED_SIGN.findall(text))
        for word in text.split(" "):
            tokens = TOKEN.findall(_ERA.sub(".", word))
            total += sum(map(self._token, tokens))
            total += _GLUED * sum(one[0].isalnum() and other[0].isalnum() for one, other in pairwise(tokens))
        return total

    def _token(self, token: str) -> float:
        if token[0].isdigit():
            return self._number(token)
        if not token[0].isalpha() and not is_arabic(token):
            return _SIGN
        is_slip = token.islower() and len(token) < 4 and not self.is_usual(token)
        frequency = lexicon.UNKNOWN - 2 if is_slip else self.frequency(token)
        score = _WORD_WEIGHT * min(frequency - _USUAL_FREQUENCY, 2 if len(token) > 1 else 0)
        if is_arabic(token):
            is_lone = token == "ا" or (token == "و" and self.arabic_script == "ara")
            return score + _ARABIC_IN_LATIN * (not self.has_arabic) + _LONE_LETTER * is_lone
        return score + _LATIN_IN_ARABIC * self.has_arabic + _INNER_CAPITAL * _has_odd_case(token)

    def _number(self, token: str) -> float:
        is_eastern, is_western = (not set(token).isdisjoint(digits) for digits in (EASTERN, WESTERN))
        script = math.log(self._eastern_share if is_eastern else 1 - self._eastern_share)
        is_dot_or_zero = (token[0] == EASTERN[0] and token.isdigit()) or (is_eastern and "." in token)
        return _NUMBER + script + _MIXED_DIGITS * (is_eastern and is_western) + _DOT_OR_ZERO * is_dot_or_zero
