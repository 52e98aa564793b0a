"""A number that may have lost a digit is doubtful, however sure the network is of the rest."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from portal_extract.readers.ocr import lines, numbers
from portal_extract.readers.ocr.languages import Languages
from portal_extract.readers.ocr.network import ALPHABET, BLANK
from portal_extract.readers.ocr.regions import ReadLine
from portal_extract.readers.ocr.result import RecognisedWord, Stroke
from portal_extract.readers.ocr.tesseract import Tesseract
from portal_extract.readers.ocr.words import LineReader
from tests.readers.ocr.samples import needs_ocr
from tests.readers.ocr.test_pages import font

pytestmark = needs_ocr
LEFT = 50


def printed(text):
    ink = Image.new("L", (400, 100))
    ImageDraw.Draw(ink).text((LEFT, 60), text, 255, font(), "ls")
    (image,) = lines.within(np.array(ink), 0, 0, 22)
    return np.array(ink), image


def word(image, text, before=""):
    return RecognisedWord(text, *(LEFT - image.x + font().getlength(part) for part in (before, before + text)), 1)


@pytest.mark.parametrize(("reading", "is_doubtful"), [("٥٤٠٠", False), ("٥٤٠", True)])
def test_a_zero_that_no_word_holds_raises_a_doubt(reading, is_doubtful):
    ink, image = printed("٥٤٠٠")
    numbers.check([ReadLine(image, [number := word(image, reading)])], ink, [])
    assert number.doubtful == is_doubtful


def test_a_rule_beside_a_number_is_no_lost_digit():
    ink, image = printed("٥٤٠٠")
    ink[:, LEFT - 7 : LEFT - 5] = 255
    numbers.check([ReadLine(image, [number := word(image, "٥٤٠٠")])], ink, [Stroke(False, LEFT - 6, 0, 100)])
    assert not number.doubtful


@pytest.mark.parametrize(("first", "is_doubtful"), [("l", True), ("[", True), ("$", True), ("(", False), ("-", False)])
def test_a_sign_that_may_be_a_worn_digit_raises_a_doubt(first, is_doubtful):
    ink, image = printed("150")
    words = [word(image, "1"), word(image, "50", "1")]
    words[0].text = first
    numbers.check([ReadLine(image, words)], ink, [])
    assert words[1].doubtful == is_doubtful


def test_a_run_of_zeros_is_counted_in_the_ink():
    _, image = printed("٧٣٠٠٠٠")
    *_, lost, _ = (character.frame for runs in image.first_reading for run in runs for character in run.characters)
    image.frames.characters[lost - 1 : lost + 3] = np.eye(len(ALPHABET))[BLANK]
    del image.first_reading
    image.look_again = lambda *_, **__: image.frames  # every look misses that zero
    (number,) = LineReader(image, Languages([image], ("ar",)), Tesseract()).read()
    assert (number.text, number.doubtful) == ("٧٣٠٠٠", True)
