"""A segment made ready for reading: straight, with its baseline and size, and what the network sees in it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, cast

import cv2
import numpy as np

from portal_extract.readers.ocr import decoding, network, segmentation
from portal_extract.readers.ocr.blobs import Blobs, PixelBox, Pixels, stroke_width, strokes_of, weighted_quantile
from portal_extract.readers.ocr.network import CharacterKind
from portal_extract.readers.ocr.segmentation import InkSegment
from portal_extract.readers.ocr.strokes import Strokes

ASCENT = 0.72  # of tall letters, as a share of the font size
_ABOVE, _BELOW, _BESIDE = 1.05, 0.47, 0.3  # the room of a full line around its baseline, in font sizes
_STRETCH = 1.05
View = Literal["thinner", "sharper", "smaller"]
_WIDER = {"thinner": 1.15, "sharper": 1.1, "smaller": 1.2}
_SOFTNESS, _SHARPER = 0.07, 1.5  # of an unsharp mask: its radius in font sizes, and its amount
_PIECE = 7  # letter heights: a line is straightened in pieces of this width
_PIECE_SHIFT, _LEAST_BEND = 0.4, 0.22  # letter heights: from one piece to the next, and over a line that needs it
_MEMORY = 0.7  # what each piece keeps of the shape of those before it
_BOLD, _THIN = 1.22, 0.8  # its strokes over those of the page
_SHORT_LINE, _TAIL = 4, 0.2  # font sizes
_LONG_NUMBER = 5  # digits: so many are no accident, though one may be unsure
_SURE = 0.6  # the odds of the least likely character of a line
_SAME_SIZE, _SAME_SIZE_IF_SHORT, _SAME_SIZE_IN_ROW = (0.86, 1.14), (0.7, 1.25), (0.8, 1.2)  # as shares of the other
_SAME_BASELINE, _SAME_BASELINE_OF_SIGN = 0.2, 0.45  # font sizes


@dataclass
class LineImage:
    """Lengths are pixels of the page."""

    segment: InkSegment
    baseline: float
    size: float
    stroke: float
    bold: bool = False

    @property
    def box(self) -> PixelBox:
        return self.segment.box

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def x(self) -> int:
        """The column of the page at which `ink` starts."""
        return self.segment.x - round(_BESIDE * self.size)

    @cached_property
    def ink(self) -> Pixels:
        """With the room that a full line would take, so that a lone dot is not blown up to a letter."""
        own, baseline = self.segment.ink, self.baseline - self.segment.y
        rows = np.flatnonzero(own.max(1) > 127)
        top = min(round(baseline - _ABOVE * self.size), int(rows.min(initial=len(own))) - 1)
        bottom = max(round(baseline + _BELOW * self.size), int(rows.max(initial=0)) + 2)
        beside = self.segment.x - self.x
        padding = max(-top, 0), max(bottom - len(own), 0), beside, beside
        return cast(Pixels, cv2.copyMakeBorder(own[max(top, 0) : bottom], *padding, cv2.BORDER_CONSTANT, value=(0,)))

    @cached_property
    def frames(self) -> network.Frames:
        return network.look(self.ink, _STRETCH)

    def look_again(self, left: float, right: float, view: View) -> network.Frames:
        """At some columns and their neighbours, wider and in another form. The mistakes are then partly others."""
        height = len(self.ink)
        start = max(int(left) - height, 0)
        part = self.ink[:, start : int(right) + height]
        if view == "thinner":
            changed = cv2.multiply(part, part, scale=1 / 255)
        elif view == "sharper":
            soft = cv2.GaussianBlur(part, (0, 0), _SOFTNESS * self.size)
            changed = cv2.addWeighted(part, 1 + _SHARPER, soft, -_SHARPER, 0)
        else:
            changed = np.pad(part, ((height // 16, height // 20), (0, 0)))
        return network.look(cast(Pixels, changed), _WIDER[view] * _STRETCH)._replace(start=start)

    @cached_property
    def first_reading(self) -> list[list[decoding.ScriptRun]]:
        return decoding.decode(self.frames)

    @property
    def is_sure(self) -> bool:
        return min((run.confidence for word in self.first_reading for run in word), default=0) > _SURE

    @property
    def is_number(self) -> bool:
        """One digit alone may be any blot."""
        text = "".join(run.text for word in self.first_reading for run in word)
        return text.isdigit() and len(text) > (1 if self.is_sure else _LONG_NUMBER)

    @cached_property
    def strokes(self) -> Strokes:
        return Strokes(self.ink)

    @cached_property
    def arabic(self) -> float:
        return self.frames.amount(CharacterKind.ARABIC)

    @cached_property
    def latin(self) -> float:
        return self.frames.amount(CharacterKind.LATIN)

    @cached_property
    def drawn(self) -> float:
        """The share of its ink that the network takes for a drawing."""
        return self.frames.amount(CharacterKind.DRAWING) / (
            len(self.frames.kinds) - self.frames.amount(CharacterKind.SPACE) + 0.1
        )


def _straighten(segment: InkSegment, letter: float) -> None:
    """Follow the rows of a line that bends or tilts, as on a photographed page, and make them level."""
    ink = segment.ink
    count = int(ink.shape[1] / (_PIECE * letter))
    if count < 3:
        return
    reach = max(round(_PIECE_SHIFT * letter), 1)
    profiles = cv2.resize(ink.astype(np.float32), (count, len(ink)), interpolation=cv2.INTER_AREA).T
    shifts, model = np.zeros(count), np.zeros(len(ink))
    for index, profile in enumerate(profiles):
        if model.any() and profile.any():
            fit = np.correlate(profile, model, "full")
            centre = len(ink) - 1 + int(shifts[index - 1])
            low = max(centre - reach, 0)
            shifts[index] = low + int(fit[low : centre + reach + 1].argmax()) - len(ink) + 1
        elif index:
            shifts[index] = shifts[index - 1]
        model = _MEMORY * model + np.roll(profile, -int(shifts[index]))
    middles = (np.arange(count) + 0.5) / count
    curve = np.polynomial.polynomial.polyfit(middles, shifts, 1 if count < 6 else 2, w=np.sqrt(profiles.sum(1) + 1))
    offsets = np.polynomial.polynomial.polyval(np.linspace(0, 1, ink.shape[1]), curve)
    if np.ptp(offsets) < _LEAST_BEND * letter:
        return
    columns, rows = np.meshgrid(*(np.arange(length, dtype=np.float32) for length in ink.shape[::-1]))
    rows += (offsets - offsets.mean()).astype(np.float32)
    segment.ink = cast(Pixels, cv2.remap(ink, columns, rows, cv2.INTER_LINEAR))


def _measure(segment: InkSegment, letter: float) -> LineImage | None:
    _straighten(segment, letter)
    strokes = strokes_of(segment.ink)
    if not len(rows := np.flatnonzero(strokes.any(1))):
        return None
    strokes = strokes[rows[0] : rows[-1] + 1]
    profile = strokes.sum(1, dtype=np.int32)
    # In both scripts, ink thins out most abruptly just under the baseline.
    reach = max(len(profile) // 12, 1)
    drop = profile - np.append(profile, [0] * reach)[reach:]
    drop[: len(profile) * 2 // 5] = 0
    peak = int(np.convolve(drop, np.ones(min(reach, len(drop))), "same").argmax())
    baseline = min(peak + reach // 2 + 1, len(profile))
    blobs = Blobs(strokes)
    tallest = int(blobs.height.max())
    tall = blobs.height >= 0.5 * tallest
    tops, bottoms = np.sort(blobs.top[tall]), np.sort(blobs.bottom[tall])
    is_level = bottoms[len(bottoms) * 3 // 5] - bottoms[len(bottoms) // 5] < 0.1 * tallest
    if is_level and np.mean(blobs.width[tall] < 1.1 * blobs.height[tall]) > 0.8:
        baseline = int(bottoms[len(bottoms) // 2])  # digits, whose ink thins out nowhere in particular
    ascent = max(baseline - float(tops[len(tops) * 3 // 20]), 0.5 * tallest)
    return LineImage(segment, segment.y + int(rows[0]) + baseline, ascent / ASCENT, stroke_width(strokes))


def measure(segments: list[InkSegment], letter: float) -> list[LineImage]:
    """Measure all the segments of a page, evening out the differences that are only noise."""
    if not (lines := [line for segment in segments if (line := _measure(segment, letter))]):
        return []
    widths = np.array([line.width for line in lines])
    size = weighted_quantile(np.array([line.size for line in lines]), widths, 0.5)
    stroke = weighted_quantile(np.array([line.stroke for line in lines]), widths, 0.5)
    settled: list[LineImage] = []
    for line in sorted(lines, key=lambda line: -line.width):
        line.bold = line.stroke > _BOLD * stroke * max(line.size / size, 1) ** 0.5 and line.width > size
        if _has_usual_size(line, size, stroke):
            line.size = size
        _follow_row(line, settled)
        settled.append(line)
    return lines


def within(ink: Pixels, x: int, y: int, letter: float) -> list[LineImage]:
    """The lines of a piece of the page, which starts at (x, y)."""
    segments = segmentation.segment(ink, letter).segments
    for segment in segments:
        left, top, right, bottom = segment.box
        segment.x, segment.y, segment.box = segment.x + x, segment.y + y, (left + x, top + y, right + x, bottom + y)
    return measure(segments, letter)


def with_best_baseline(line: LineImage) -> LineImage:
    """Eastern digits are heavy at the top, like letters whose tails hang under the line. Digits stand on it."""
    _, top, _, bottom = line.box
    has_words = line.width > _SHORT_LINE * line.size and line.arabic + line.latin > line.frames.amount(
        CharacterKind.SIGN
    )
    if has_words or bottom - line.baseline < _TAIL * line.size or line.is_sure:
        return line
    lowered = replace(line, baseline=bottom, size=(bottom - top) / ASCENT if bottom - top > line.size else line.size)
    return lowered if lowered.is_number else line


def _has_usual_size(line: LineImage, size: float, stroke: float) -> bool:
    if line.width >= _SHORT_LINE * size:
        return _SAME_SIZE[0] < line.size / size < _SAME_SIZE[1]
    # A few letters may have no tall one among them, but small print has thin strokes.
    may_be_small_print = line.stroke <= _THIN * stroke and line.width >= size
    return (_SAME_SIZE_IF_SHORT[0] if may_be_small_print else 0) < line.size / size < _SAME_SIZE_IF_SHORT[1]


def _follow_row(line: LineImage, wider: list[LineImage]) -> None:
    """Take the baseline of the nearest wider segment in the same row, whose measure is the better one."""
    left, top, right, bottom = line.box
    slack = _SAME_BASELINE_OF_SIGN if line.width < 2 * line.size else _SAME_BASELINE
    row = [
        other
        for other in wider
        if abs(other.baseline - line.baseline) < slack * other.size and other.box[1] < (top + bottom) / 2 < other.box[3]
    ]
    if row:
        nearest = min(row, key=lambda other: max(other.box[0] - right, left - other.box[2]))
        line.baseline = nearest.baseline
        if _SAME_SIZE_IN_ROW[0] < line.size / nearest.size < _SAME_SIZE_IN_ROW[1]:
            line.size = nearest.size
