"""A second cut of a line that reads as nothing. Sound print is often only joined to something, or of another size."""

from collections.abc import Callable

import cv2

from portal_extract.readers.ocr import lines
from portal_extract.readers.ocr.blobs import Blobs, Pixels, dilated, grey_of, indexes, strokes_of
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.preprocessing import PreparedPage, ink_of
from portal_extract.readers.ocr.read_line import FEW_LETTERS, LEGIBLE, ReadLine

# Lengths are in letter heights.
_LEAST_WIDTH = 4  # about one word
_WIDEST_STROKE, _TALLEST_STROKE = 12, 2  # larger ones are an underline, a frame, or part of a seal or a signature
_DISPLAY = 2  # the strokes of larger print are so wide that their middles were taken for paper
_DRAWN = 0.7  # the share of a line that the network takes for a drawing, from which no print is sought in it


def print_in(line: LineImage, page: PreparedPage, read: Callable[[list[LineImage]], list[ReadLine]]) -> list[ReadLine]:
    """The legible lines that lie within this one."""
    if line.width < _LEAST_WIDTH * page.letter or line.drawn > _DRAWN:
        return []
    segment = line.segment
    height, width = segment.ink.shape
    grey = grey_of(page.image[segment.y : segment.y + height, segment.x : segment.x + width])
    letter = Blobs(cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].view("u1")).letter_height()
    if letter > _DISPLAY * page.letter:
        ink = ink_of(grey, letter)
    else:
        letter = min(Blobs(strokes_of(segment.ink)).letter_height() or page.letter, page.letter)
        ink = _letters_alone(segment.ink, letter)
    pieces = lines.within(ink, segment.x, segment.y, letter)
    found = read([piece for piece in pieces if piece.width > _LEAST_WIDTH * letter])
    for image, words in found:  # where something was cut off, it leaves a scrap
        for end, room in ((0, image.box[0] - line.box[0]), (-1, line.box[2] - image.box[2])):
            while room > letter and words and len(words[end].text) == 1:
                del words[end]
    return list(filter(_is_legible, found))


def _is_legible(line: ReadLine) -> bool:
    """The strokes of a drawing may read as a number."""
    has_letters = any(word.text.isalpha() for word in line.words)
    return has_letters and line.confidence >= LEGIBLE and (line.has_word or line.letters > FEW_LETTERS)


def _letters_alone(ink: Pixels, letter: float) -> Pixels:
    blobs = Blobs(strokes_of(ink))
    small = indexes((blobs.width < _WIDEST_STROKE * letter) & (blobs.height < _TALLEST_STROKE * letter))
    return ink * dilated(blobs.mask(small, (0, 0, ink.shape[1], len(ink))), 3, 3)
