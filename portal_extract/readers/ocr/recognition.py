"""One image of a page in; its lines, ruling lines, ornaments and gaps out."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from portal_extract.model import Box
from portal_extract.readers.ocr import colour, lexicon, lines, preprocessing, regions, segmentation, spacing, strikes
from portal_extract.readers.ocr.blobs import Blobs, PixelBox, Pixels, strokes_of
from portal_extract.readers.ocr.decoding import ScriptRun
from portal_extract.readers.ocr.languages import Languages
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import MARKS, CharacterKind
from portal_extract.readers.ocr.preprocessing import PreparedPage, turned
from portal_extract.readers.ocr.regions import ReadLine
from portal_extract.readers.ocr.result import MarkedArea, PageImage, RecognisedLine, RecognisedPage, Stroke
from portal_extract.readers.ocr.segmentation import InkSegment, Segmentation
from portal_extract.readers.ocr.tesseract import Tesseract
from portal_extract.readers.ocr.words import LineReader

_LINES_TO_TELL_UP, _FEW_LINES = 5, 15
_PLAINLY_UPRIGHT, _MORE_LEGIBLE = 0.3, 0.1
_LEGIBLE_MARK = 0.75  # a coloured patch with this share of its ink in sure words is text, and no stamp
_UNHARMED = 0.6  # a word that is struck out reads with less confidence

cv2.setNumThreads(1)  # pages are shared among workers, and threads within one would only wait for each other


class _CutPage(NamedTuple):
    prepared: PreparedPage
    marks: list[colour.ColouredMark]
    found: Segmentation
    images: list[LineImage]
    legibility: float


def recognise(image: PageImage, languages: tuple[str, ...], *, is_page: bool = True) -> RecognisedPage:
    """`languages` are those of the config. A whole page, unlike a picture, has margins for its letterhead."""
    prepared, marks, found, images, _ = _cut_best_way(image)
    in_colour = [_lines_in(mark, prepared.letter) for mark in marks]
    page_languages, tesseract = Languages([*images, *(i for some in in_colour for i in some)], languages), Tesseract()

    def read(some: list[LineImage]) -> list[ReadLine]:
        return [ReadLine(line, LineReader(line, page_languages, tesseract).read()) for line in some]

    read_lines, stamps = read(images), []
    for mark, inside in zip(marks, map(read, in_colour), strict=True):
        is_text = _is_legible(mark, inside)
        read_lines += [line for line in inside if is_text or line.stands_beside(mark.core)]
        if not is_text:
            legend = regions.legible_text([line for line in inside if not line.stands_beside(mark.core)])
            stamps.append(MarkedArea(mark.box, "a stamp, signature or logo in colour", legend))
    struck = [_remove_struck(line) for line in read_lines]
    read_lines = [line for line, areas in zip(read_lines, struck, strict=True) if line.words or not areas]
    height, width = prepared.ink.shape
    sorter = regions.LineSorter(read_lines, prepared.rules, width, height, is_page=is_page)
    text, ornaments, unread = sorter.sort(found.drawings, stamps)
    frame = _PageFrame(image, prepared)
    page = RecognisedPage(
        frame.width,
        frame.height,
        prepared.turns,
        [frame.line(line) for line in text],
        [frame.stroke(rule) for rule in found.rules],
        ornaments=frame.areas(ornaments),
        struck=frame.areas([area for areas in struck for area in areas]),
        unread=frame.areas(unread),
    )
    spacing.close_wide_spaces(page.lines, page.rules)
    return page


def _cut_best_way(image: PageImage) -> _CutPage:
    """Few or short lines may seem to run either way, so a page that reads badly is also tried on its side."""
    first = _cut_upright(preprocessing.prepare(image))
    if not first.images or first.legibility >= _PLAINLY_UPRIGHT:
        return first
    second = _cut_upright(preprocessing.prepare(image, 1 - first.prepared.turns % 2))
    level, sideways = sorted((first, second), key=lambda cut: cut.prepared.turns % 2)
    if abs(level.legibility - sideways.legibility) > _MORE_LEGIBLE:
        return max(level, sideways, key=lambda cut: cut.legibility)
    # In another language no word is known either way. Then the direction of the lines decides, if there are many.
    return level if len(first.images) < _FEW_LINES else first


def _is_legible(mark: colour.ColouredMark, inside: list[ReadLine]) -> bool:
    sure = sum(_ink_in(line.image.segment.ink) * line.confidence for line in inside if line.letters > 2)
    return sure >= _LEGIBLE_MARK * _ink_in(mark.ink)


def _remove_struck(line: ReadLine) -> list[MarkedArea]:
    image, areas = line.image, []
    for left, right in strikes.struck_columns(image):
        words = [word for word in line.words if left < (word.left + word.right) / 2 < right]
        if len(words) == 1 and words[0].confidence > _UNHARMED:
            continue  # one long word, whose own joins make the stroke
        line.words[:] = [word for word in line.words if all(word is not other for other in words)]
        box = image.x + left, image.box[1], image.x + right, image.box[3]
        areas.append(MarkedArea(box, "struck out", ReadLine(image, words).text))
    return areas


def _ink_in(ink: Pixels) -> int:
    return int(np.count_nonzero(ink > 127))


def _find_lines(page: PreparedPage) -> tuple[Segmentation, list[LineImage]]:
    found = segmentation.segment(page.ink, page.letter, page.rules)
    return found, lines.measure(found.segments, page.letter)


def _lines_in(mark: colour.ColouredMark, letter: float) -> list[LineImage]:
    letter = max(letter, Blobs(strokes_of(mark.ink)).letter_height())
    segments = segmentation.segment(mark.ink, letter).segments
    x, y = mark.box[:2]
    for segment in segments:
        left, top, right, bottom = segment.box
        segment.x, segment.y, segment.box = segment.x + x, segment.y + y, (left + x, top + y, right + x, bottom + y)
    return lines.measure(segments, letter)


def _legibility(found: list[LineImage]) -> float:
    """The share of these lines that is in words which the network is sure of, less what it sees as upside down."""
    runs = [run for line in found for word in line.first_reading for run in word]
    sure = sum((run.right - run.left) * run.confidence for run in runs if _is_word(run))
    inverted = sum(line.frames.amount(CharacterKind.UPSIDE_DOWN) * line.frames.step for line in found)
    return (sure - inverted) / (sum(line.ink.shape[1] for line in found) + 1)


def _is_word(run: ScriptRun) -> bool:
    """Print on its side or its head reads as digits, signs and strings of letters, but seldom as words."""
    if run.kind == CharacterKind.SIGN or len(run.text) < 3:
        return False
    return lexicon.is_known(re.sub(f"[{MARKS}]", "", run.text[::-1]) if run.kind == CharacterKind.ARABIC else run.text)


def _cut_upright(page: PreparedPage) -> _CutPage:
    """Find the lines of a page, turned over if they read better so."""
    if not page.letter:
        return _CutPage(page, [], Segmentation([], [], []), [], 0)
    marks = colour.lift_marks(page.image, page.ink, page.letter)
    found, images = _find_lines(page)
    longest = sorted(images, key=lambda line: -line.width)[:_LINES_TO_TELL_UP]
    if (upright := _legibility(longest)) < _PLAINLY_UPRIGHT:
        over = [InkSegment(turned(line.segment.ink, 2), line.segment.x, line.segment.y, line.box) for line in longest]
        if (inverted := _legibility(lines.measure(over, page.letter))) > max(upright, 0) + _MORE_LEGIBLE:
            marks = [
                colour.ColouredMark(_flipped(mark.box, page.ink), _flipped(mark.core, page.ink), turned(mark.ink, 2))
                for mark in marks
            ]
            page = _upside_down(page)
            return _CutPage(page, marks, *_find_lines(page), inverted)
    return _CutPage(page, marks, found, images, upright)


def _flipped(box: PixelBox, page: Pixels) -> PixelBox:
    height, width = page.shape
    return width - box[2], height - box[3], width - box[0], height - box[1]


def _upside_down(page: PreparedPage) -> PreparedPage:
    rules = []
    for horizontal, at, start, end in page.rules:
        across, along = page.ink.shape if horizontal else page.ink.shape[::-1]
        rules.append(Stroke(horizontal, across - at, along - end, along - start))
    return page._replace(ink=turned(page.ink, 2), turns=page.turns + 2, rules=rules)


class _PageFrame:
    """Takes pixels of the prepared image to points of the upright page."""

    def __init__(self, image: PageImage, prepared: PreparedPage) -> None:
        self.width, self.height = (image.height, image.width) if prepared.turns % 2 else (image.width, image.height)
        self._scale = prepared.scale
        rows, columns = prepared.ink.shape  # levelling grew the canvas on all sides
        self._left, self._top = (columns / self._scale - self.width) / 2, (rows / self._scale - self.height) / 2

    def _x(self, column: float) -> float:
        return round(float(column / self._scale - self._left), 2)

    def _y(self, row: float) -> float:
        return round(float(row / self._scale - self._top), 2)

    def areas(self, areas: list[MarkedArea]) -> list[MarkedArea]:
        return [area._replace(box=self._box(area.box)) for area in areas]

    def _box(self, box: Box) -> Box:
        left, right = (min(max(self._x(x), 0), self.width) for x in box[::2])
        top, bottom = (min(max(self._y(y), 0), self.height) for y in box[1::2])
        return left, top, right, bottom

    def stroke(self, rule: Stroke) -> Stroke:
        along, across = (self._x, self._y) if rule.horizontal else (self._y, self._x)
        return Stroke(rule.horizontal, across(rule.at), along(rule.start), along(rule.end))

    def line(self, line: ReadLine) -> RecognisedLine:
        image = line.image
        for word in line.words:
            word.left, word.right = self._x(image.x + word.left), self._x(image.x + word.right)
            word.confidence = round(min(word.confidence, 1), 3)
        heights = map(self._y, (image.box[1], image.box[3], image.baseline))
        top, bottom, baseline = heights
        return RecognisedLine(line.words, top, bottom, baseline, round(image.size / self._scale, 2), image.bold)
