"""A line with the words that were read in it, and how far they can be trusted."""

from typing import NamedTuple

from portal_extract.readers.ocr import signs
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.result import UNREAD, RecognisedWord

LEGIBLE = 0.5  # the share of a line's words that must be right for it to be delivered
PLAIN = 0.8  # a line this sure is text wherever it stands
SHORT_WORD, FEW_LETTERS = 3, 7  # letters; a scribble may give as many as the second
_CELL_SIGNS = frozenset(signs.TICK + "-%٪+*=/•")  # a blot reads as some other sign


class ReadLine(NamedTuple):
    image: LineImage
    words: list[RecognisedWord]

    @property
    def confidence(self) -> float:
        """The share of its ink that is in words which are right."""
        words = [word for word in self.words if word.text[0].isalnum() or word.text == UNREAD] or self.words
        width = sum(word.right - word.left for word in words)
        right = sum(word.confidence * (word.right - word.left) for word in words)
        return right / width * min(1.1 - self.image.drawn, 1) if width else 0

    @property
    def letters(self) -> int:
        return sum(len(word.text) for word in self.words if word.text[0].isalnum())

    @property
    def has_word(self) -> bool:
        """Scribbles read as letters and signs, but seldom as a word or a long number."""
        return any(len(word.text) >= SHORT_WORD and word.confidence > LEGIBLE for word in self.words)

    @property
    def is_phrase(self) -> bool:
        return sum(len(word.text) > 1 for word in self.words) > 1

    @property
    def has_digit(self) -> bool:
        return any(word.text[0].isdigit() for word in self.words)

    @property
    def is_plain_number(self) -> bool:
        return self.confidence >= PLAIN and not any(word.text[0].isalpha() for word in self.words)

    @property
    def is_sign(self) -> bool:
        return bool(self.words) and all(word.text in _CELL_SIGNS and word.confidence >= LEGIBLE for word in self.words)

    def replace(self, text: str, confidence: float) -> None:
        left, _, right, _ = (edge - self.image.x for edge in self.image.box)
        self.words[:] = [RecognisedWord(text, left, right, confidence, doubtful=confidence < PLAIN)]

    @property
    def text(self) -> str:
        words = self.words[::-1] if self.image.arabic > self.image.latin else self.words
        return " ".join(word.text for word in words)
