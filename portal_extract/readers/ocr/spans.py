"""The columns of a line between two clear spaces: their readings, and the chance of each word and number in them."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from portal_extract.readers.ocr import decoding
from portal_extract.readers.ocr.decoding import Candidate, Character, ScriptRun
from portal_extract.readers.ocr.lexicon import fold
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import ALPHABET, EASTERN, WITHOUT_MARKS
from portal_extract.readers.ocr.plausibility import TOKEN, Plausibility, is_arabic, value

_CLEAR_SPACE = 0.97
_GOOD_FIT = 0.25  # the network's odds, from which a reading explains its ink
_HEARD = 0.6  # Tesseract's confidence, from which its other number raises a doubt
_POSSIBLE = 0.1  # the network's odds, from which it backs Tesseract's word
_SURE_NUMBER = 0.8  # the network's mean odds over its looks. On spoilt pages, nine in ten wrong numbers have less.
_TEMPERING = 0.85  # the network is surer of real scans than it should be, so its odds are raised to this power
_TRUST = 12  # what Tesseract's reading, when it is sure, adds to the logarithm of that reading's odds
_TALL_STROKE, _OFF_STROKE = 0.42, 0.25  # font sizes: such a stroke must have a character this near
_UNEXPLAINED = -6  # what each one without takes from the logarithm of a reading's odds
_SMALLEST_DOT = 0.08  # font sizes
_EASTERN_FIGURE = re.compile(f"(?=.*[{EASTERN}])[{EASTERN} ().,،٫:/-]+")
_IN_ALPHABET = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "œ": "oe"})


@dataclass
class Span:
    line: LineImage
    left: float
    right: float
    first: list[Character]  # the network's own reading
    looks: list[dict[str, Candidate]] = field(default_factory=list)
    by_tesseract: tuple[str, float, float] | None = None  # its text, its confidence, and the network's odds for it
    text: str = ""
    chances: dict[str, float] = field(default_factory=dict)  # of each token, by its key

    @property
    def first_text(self) -> str:
        return "".join(character.text for character in self.first)

    @property
    def confidence(self) -> float:
        return min((self.chances[key_of(token)] for token in TOKEN.findall(self.text) if token.isalnum()), default=1)

    @property
    def is_confirmed(self) -> bool:
        return bool(self.by_tesseract and self.by_tesseract[0] == self.text and self.by_tesseract[2] > _POSSIBLE)

    def is_sure_of(self, number: str) -> bool:
        """Whether the network's looks find it there, and Tesseract finds no other. The word list has no say."""
        if self.by_tesseract and self.by_tesseract[1] > _HEARD and not _holds(self.by_tesseract[0], number):
            return False
        odds = [sum(found.odds for text, found in look.items() if _holds(text, number)) for look in self.looks]
        return not odds or fmean(odds) >= _SURE_NUMBER  # with no look, both engines read it alike at once

    @property
    def may_hide_digit(self) -> bool:
        """Whether it has no digit, though the best reading of a look has one."""
        readings = (max(look, key=lambda text: look[text].odds, default="") for look in self.looks)
        return not value(self.text) and any(value(text.replace(EASTERN[0], "")) for text in readings)  # a zero is a dot

    def weigh(self, plausibility: Plausibility) -> None:
        """Choose the span's text, and find the chance of each of its tokens."""
        odds: defaultdict[str, float] = defaultdict(float)
        for look in self.looks:
            for text, candidate in look.items():
                odds[text] += candidate.odds / len(self.looks)
        unexplained = max(1 - sum(odds.values()), 0)
        priors = {text: plausibility.score(text) + _UNEXPLAINED * self._faults(text) for text in odds}
        scores = {text: _TEMPERING * math.log(odds[text] + 1e-30) + priors[text] for text in odds}
        if self.by_tesseract:
            text, confidence, own = self.by_tesseract
            prior = plausibility.score(text)
            scores.pop(in_alphabet(text), None)
            scores[text] = _TEMPERING * math.log(own + 1e-30) + prior + _TRUST * confidence**2
        self.text = max(scores, key=scores.__getitem__, default="")
        best = scores.get(self.text, 0)
        weights = {text: math.exp(score - best) for text, score in scores.items()}
        others = math.log(unexplained + 1e-30) + sum(priors.values()) / max(len(priors), 1)
        total = sum(weights.values()) + math.exp(min(others - best, 50))
        total /= max(self._ceiling(odds.get(self.text, 0), plausibility), 0.01)
        self.chances = defaultdict(float)
        for text, weight in weights.items():
            for key in set(map(key_of, TOKEN.findall(text))):
                self.chances[key] += weight / total

    def _faults(self, text: str) -> int:
        shapes = shapes_of(self.line, self.first_text, self.left, self.right)
        return len(self.unexplained(text)) + int(len(text.replace(" ", "")) < shapes)

    def _ceiling(self, odds: float, plausibility: Plausibility) -> float:
        """The best of some poor readings is still poor, however far it leads the others."""
        if self.by_tesseract and self.by_tesseract[0] == self.text:
            return 1 - (1 - self.by_tesseract[1]) * (1 - min(self.by_tesseract[2] / _GOOD_FIT, 1))
        if not plausibility.has_arabic and any(map(is_arabic, self.text)):
            return 0.1
        return 0.5 + 0.5 * min(odds / _GOOD_FIT, 1)

    def unexplained(self, text: str) -> list[tuple[float, float]]:
        """The tall strokes of a span that no character of this reading stands on."""
        columns = next((look[text].columns for look in self.looks if text in look), None)
        if columns is None:
            return []
        return self.off_strokes([x for x, character in zip(columns, text, strict=True) if character != " "])

    def off_strokes(self, placed: Sequence[float]) -> list[tuple[float, float]]:
        slack = _OFF_STROKE * self.line.size
        strokes = self.line.strokes.taller_than(_TALL_STROKE * self.line.size, self.left, self.right)
        return [(a, b) for a, b in strokes if not any(a - slack <= column <= b + slack for column in placed)]

    def characters(self) -> list[Character]:
        """The chosen text with a frame for each character, and the vowel marks that were clear."""
        frames, text = self.line.frames, self.text
        if self.first_text.translate(WITHOUT_MARKS) == text:
            return self.first
        columns = next((look[text].columns for look in self.looks if text in look), None)
        if columns is None:
            left, right = self.line.strokes.extent(self.left, self.right)
            columns = tuple(left + (at + 0.5) * (right - left) / len(text) for at in range(len(text)))
        last = len(frames.kinds) - 1
        return [Character(c, min(int(x / frames.step), last), 1) for c, x in zip(text, columns, strict=True)]


def spans_of(line: LineImage) -> list[Span]:
    spans: list[Span] = []
    last: ScriptRun | None = None
    for runs in line.first_reading:
        characters = [character for run in runs for character in run.characters]
        if last and (
            decoding.space_odds(line.frames, last, runs[0]) < _CLEAR_SPACE
            or (last.text[-1].isdigit() and runs[0].text[0].isdigit())
        ):
            spans[-1].right = runs[-1].right
            spans[-1].first += characters
        else:
            spans.append(Span(line, runs[0].left, runs[-1].right, characters))
        last = runs[-1]
    return spans


def shapes_of(line: LineImage, text: str, left: float, right: float) -> int:
    """Of an Eastern figure, else 0. The network miscounts a run of zeros, but digits never join each other."""
    is_figure = _EASTERN_FIGURE.fullmatch(text)
    return line.strokes.glyphs((_SMALLEST_DOT * line.size) ** 2, left, right) if is_figure else 0


def key_of(token: str) -> str:
    return value(token) or fold(token)


def _holds(text: str, number: str) -> bool:
    return value(number) in map(value, TOKEN.findall(text))


def in_alphabet(text: str) -> str:
    letters = (c if c in ALPHABET else unicodedata.normalize("NFD", c)[0] for c in text.translate(_IN_ALPHABET))
    return "".join(letter for letter in letters if letter in ALPHABET)
