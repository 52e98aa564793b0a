"""One image of a page in; its lines, ruling lines, ornaments and gaps out."""

from itertools import chain

import cv2
import numpy as np

from portal_extract.model import Box
from portal_extract.readers.ocr import cells, colour, lines, numbers, orientation, recut, regions, spacing, strikes
from portal_extract.readers.ocr.blobs import Blobs, strokes_of
from portal_extract.readers.ocr.languages import Languages
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.places import Places
from portal_extract.readers.ocr.preprocessing import PreparedPage
from portal_extract.readers.ocr.read_line import ReadLine
from portal_extract.readers.ocr.result import MarkedArea, PageImage, RecognisedLine, RecognisedPage, Stroke
from portal_extract.readers.ocr.tesseract import Tesseract
from portal_extract.readers.ocr.words import LineReader

_LEGIBLE_MARK = 0.75  # a coloured patch with this share of its ink in sure words is text, and no stamp
_UNHARMED = 0.6  # a word that is struck out reads with less confidence

cv2.setNumThreads(1)  # pages are shared among workers, and threads within one would only wait for each other


def recognise(image: PageImage, languages: tuple[str, ...], *, is_page: bool = True) -> RecognisedPage:
    """`languages` are those of the config."""
    prepared, marks, found, images, _ = cut = orientation.cut_best_way(image)
    sideways = orientation.take_sideways(cut) if is_page else []
    images = list(map(lines.with_best_baseline, images))
    in_colour = [_lines_in(mark, prepared.letter) for mark in marks]
    all_images = list(chain(images, *in_colour, *(text.images for text in sideways)))
    page_languages, tesseract = Languages(all_images, languages), Tesseract()

    def read(some: list[LineImage]) -> list[ReadLine]:
        return [ReadLine(line, LineReader(line, page_languages, tesseract).read()) for line in some]

    read_lines, stamps = read(images), []
    for mark, inside in zip(marks, map(read, in_colour), strict=True):
        if _is_coloured_text(mark, inside):
            read_lines += inside
        else:
            stamps.append(MarkedArea(mark.box, "a stamp, signature or logo in colour", regions.legible_text(inside)))
    struck = [_remove_struck(line) for line in read_lines]
    read_lines = [line for line, areas in zip(read_lines, struck, strict=True) if line.words or not areas]
    height, width = prepared.ink.shape
    cells.settle(places := Places(read_lines, prepared.rules, width, height, is_page=is_page))
    sorter = regions.LineSorter(places)
    text, ornaments, unread = sorter.sort(found.drawings, stamps, lambda line: recut.print_in(line, prepared, read))
    numbers.check(text, prepared.ink, found.rules)
    frame = _PageFrame(image, prepared)
    page = RecognisedPage(
        frame.width,
        frame.height,
        prepared.turns,
        list(map(frame.line, text)),
        list(map(frame.stroke, found.rules)),
        ornaments=frame.areas(ornaments),
        struck=frame.areas([*chain(*struck)]),
        unread=frame.areas(unread),
    )
    for turns, across in sideways:
        turned = _PageFrame(image, prepared._replace(ink=np.rot90(prepared.ink), turns=prepared.turns + 1))
        page.sideways.setdefault(turns, []).extend(map(turned.line, read(across)))
    spacing.settle_spaces(page.lines, page.rules)
    return page


def _lines_in(mark: colour.ColouredMark, letter: float) -> list[LineImage]:
    return lines.within(mark.ink, *mark.box[:2], max(letter, Blobs(strokes_of(mark.ink)).letter_height()))


def _is_coloured_text(mark: colour.ColouredMark, inside: list[ReadLine]) -> bool:
    sure = sum(strokes_of(line.image.segment.ink).sum() * line.confidence for line in inside if line.letters > 2)
    return bool(sure >= _LEGIBLE_MARK * strokes_of(mark.ink).sum())


def _remove_struck(line: ReadLine) -> list[MarkedArea]:
    image, areas = line.image, []
    for left, right in strikes.struck_columns(image):
        words = [word for word in line.words if left < (word.left + word.right) / 2 < right]
        if len(words) == 1 and words[0].confidence > _UNHARMED:
            continue  # one long word, whose own joins make the stroke
        line.words[:] = [word for word in line.words if word not in words]
        box = image.x + left, image.box[1], image.x + right, image.box[3]
        areas.append(MarkedArea(box, "struck out", ReadLine(image, words).text))
    return areas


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
        top, bottom, baseline = map(self._y, (image.box[1], image.box[3], image.baseline))
        return RecognisedLine(line.words, top, bottom, baseline, round(image.size / self._scale, 2), image.bold)
