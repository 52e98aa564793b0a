"""Reading every number a second time."""

import re
from functools import cached_property

import cv2
import numpy as np

from portal_extract.readers.pdf.ocr import symbols
from portal_extract.readers.pdf.ocr.engine import Tesseract, Word
from portal_extract.readers.pdf.ocr.lines import Line
from portal_extract.readers.pdf.ocr.pixels import Image
from portal_extract.readers.pdf.ocr.symbols import EASTERN, Kind, Span

_SURE = 0.9


def crop(ink: Image, left: float, right: float) -> Image:
    """The strokes whose middles are between two columns, with room on both sides."""
    room = len(ink) // 3
    part = np.pad(ink, ((0, 0), (room, room)))[:, int(left) : int(right) + 2 * room]
    _, labels, _, centres = cv2.connectedComponentsWithStats((part > 127).view(np.uint8))
    outside = np.abs(centres[:, 0] - part.shape[1] / 2) > (right - left) / 2 + 2
    outside[0] = False
    return np.where(cv2.dilate(outside.view(np.uint8).take(labels), np.ones((3, 3), np.uint8)), 0, part).astype(
        np.uint8
    )


def _value(text: str) -> list[str]:
    """The runs of digits in a text, whatever their script."""
    return ["".join(str(int(digit)) for digit in run) for run in re.findall(r"\d+", text)]


def _between(spans: list[Span], left: float, right: float) -> list[Span]:
    return [span for span in spans if left <= span.middle <= right and not isinstance(span.name, Kind)]


def _text(spans: list[Span]) -> str:
    return "".join(span.name for span in spans)


def confirms(spans: list[Span], word: Word) -> bool:
    """Whether the network saw the digits that Tesseract read in a word of Latin script."""
    if not (value := _value(word.text)):
        return True
    slack = 0.1 * (word.right - word.left) / len(word.text)
    return "".join(_value(_text(_between(spans, word.left - slack, word.right + slack)))) == "".join(value)


class Checker:
    """Second readings of the numbers that the network found in one line."""

    def __init__(self, line: Line, ink: Image, tesseract: Tesseract, model: str) -> None:
        self.line = line
        self.ink = ink
        self.tesseract = tesseract
        self.model = model

    @cached_property
    def _other_looks(self) -> list[list[Span]]:
        """The line again: closer and wider, then from further off."""
        ink, room = self.line.ink, len(self.line.ink) // 14
        views = (ink[room : len(ink) - room], 1.1), (np.pad(ink, ((room, room), (0, 0))), 1.05)
        return [symbols.classify(*view).spans() for view in views]

    def check(self, spans: list[Span]) -> tuple[list[Span], bool]:
        """The best reading of a number and its signs, and whether it is still in doubt."""
        slack = 0.1 * self.line.size
        left, right = spans[0].left - slack, spans[-1].right + slack
        readings = [spans, *filter(None, (_between(look, left, right) for look in self._other_looks))]
        values = [_value(_text(reading)) for reading in readings]
        best = max(readings, key=lambda reading: (values.count(_value(_text(reading))), _certainty(reading)))
        if values.count(_value(_text(best))) == 3 and min(map(_certainty, readings)) >= _SURE:
            return best, False
        second = self._ask_tesseract(left, right, is_eastern=any(span.name in EASTERN for span in best))
        agreed = [reading for reading, value in zip(readings, values, strict=True) if value and value == second]
        if best in agreed or (agreed and _certainty(best) < _SURE):
            return max(agreed, key=_certainty), False
        return best, True

    def _ask_tesseract(self, left: float, right: float, *, is_eastern: bool) -> list[str]:
        wanted = ("fas",) if is_eastern else ("eng", "fra")
        model = next((name for name in wanted if name in self.tesseract.folders), self.model)
        return _value("".join(word.text for word in self.tesseract.read(crop(self.ink, left, right), model)))


def _certainty(spans: list[Span]) -> float:
    return min((span.confidence for span in spans if span.is_digit), default=0)
