"""A small network that reads the digits and punctuation of a line, and tells the script of its words.

Tesseract's `ara` model has no digits from ٢ to ٩ and no Arabic comma, and `fas` confuses ۲, ۳ and ۴.
benchmarks/train_symbols.py makes the weights from freely licensed fonts.
"""

from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Kind(StrEnum):
    """What a stretch of a line holds, when it is not a symbol."""

    SPACE = "space"
    EDGE = "edge"  # the margin of a symbol, which parts it from an equal neighbour
    ARABIC = "arabic"
    PERSIAN = "persian"
    LATIN = "latin"
    UPSIDE_DOWN = "upside down"


WESTERN = "0123456789"
EASTERN = "٠١٢٣٤٥٦٧٨٩"  # by value: the Persian shapes are in the same classes
PUNCTUATION = '.,:;/-()[]%٪،؛؟«»•٫!"+=*'  # by shape: a bracket is named as it looks
CLASSES: tuple[str, ...] = (*Kind, *WESTERN, *EASTERN, *PUNCTUATION)
HEIGHT = 40
FRAME = 2  # pixels of the scaled line for each answer
STRIDES = ((2, 2), (2, 2), (2, 1))
DILATIONS = (1, 2, 4, 8)
WEIGHTS = Path(__file__).with_name("symbols.npz")


class Span(NamedTuple):
    """A symbol, or a stretch of one kind, in the columns of the image that was read."""

    name: str
    left: float
    right: float
    confidence: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_digit(self) -> bool:
        return self.name.isdigit()


class Frames(NamedTuple):
    """The probability of each class along a line."""

    probabilities: Floats
    step: float  # columns of the image for each frame

    def amount(self, *names: str) -> float:
        """How many frames show one of these classes."""
        return float(self.probabilities[:, [CLASSES.index(name) for name in names]].sum())

    def spans(self, *, eastern: bool = True) -> list[Span]:
        """From left to right. Arabic and Persian words are both named ARABIC."""
        merged = self.probabilities.copy()
        merged[:, CLASSES.index(Kind.ARABIC)] += merged[:, CLASSES.index(Kind.PERSIAN)]
        merged[:, [CLASSES.index(name) for name in (Kind.PERSIAN, Kind.UPSIDE_DOWN, *("" if eastern else EASTERN))]] = 0
        best = merged.argmax(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        peaks = np.maximum.reduceat(merged.max(1), starts)
        spans: list[Span] = []
        for start, end, peak in zip(starts.tolist(), [*starts[1:].tolist(), len(best)], peaks.tolist(), strict=True):
            span = Span(CLASSES[best[start]], start * self.step, end * self.step, peak)
            if spans and not isinstance(span.name, Kind) and not isinstance(spans[-1].name, Kind):
                span = _rival(spans, span, self.step)
            spans.append(span)
        return [span for span in spans if span.name != Kind.EDGE]


def _rival(spans: list[Span], span: Span, step: float) -> Span:
    """Two symbols with no edge between, and no room for both, are two opinions on one."""
    if span.right - spans[-1].left > 5.5 * step or min(span.confidence, spans[-1].confidence) > 0.9:
        return span
    other = spans.pop()
    loser, winner = sorted((span, other), key=lambda opinion: opinion.confidence)
    return Span(winner.name, other.left, span.right, winner.confidence * (1 - loser.confidence / 2))


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    with np.load(WEIGHTS) as file:
        arrays = [file[name].astype(np.float32) for name in file.files]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def _convolve(features: Floats, layer: tuple[Floats, Floats], stride: tuple[int, int], dilation: int = 1) -> Floats:
    kernel, bias = layer
    rows, columns = kernel.shape[:2]
    # A kernel as tall as its input collapses it to one row; the others keep the size.
    above, beside = 0 if rows == len(features) else rows // 2, columns // 2 * dilation
    padded = np.pad(features, ((above, above), (beside, beside), (0, 0)))
    windows = sliding_window_view(padded, (rows, 2 * beside + 1), (0, 1))[:: stride[0], :: stride[1], ..., ::dilation]
    patches = windows.transpose(0, 1, 3, 4, 2).reshape(-1, kernel[..., 0].size)
    result: Floats = np.maximum(patches @ kernel.reshape(-1, len(bias)) + bias, 0)
    return result.reshape(*windows.shape[:2], -1)


def classify(ink: NDArray[np.uint8], stretch: float = 1) -> Frames:
    """Look at one line, given as light ink on black with a little room on every side."""
    width = max(round(ink.shape[1] * HEIGHT / len(ink) * stretch / 4), 1) * 4
    features = cv2.resize(ink, (width, HEIGHT), interpolation=cv2.INTER_AREA)[..., None].astype(np.float32) / 255
    *layers, (weights, bias) = _layers()
    for layer, stride in zip(layers, (*STRIDES, (1, 1)), strict=False):
        features = _convolve(features, layer, stride)
    for layer, dilation in zip(layers[-len(DILATIONS) :], DILATIONS, strict=True):
        features += _convolve(features, layer, (1, 1), dilation)
    scores = (features[0] @ weights + bias).reshape(-1, len(CLASSES))
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return Frames(odds / odds.sum(1, keepdims=True), FRAME * ink.shape[1] / width)
