"""Lines outside tables, and the letters that touch them."""

import numpy as np

from portal_extract.readers.ocr.blobs import Blobs, strokes_of
from portal_extract.readers.ocr.rules import lift_rules

LETTER = 20


def test_a_tail_does_not_reach_across_a_double_underline_to_the_dot_below():
    ink = np.zeros((160, 500), np.uint8)
    ink[80:83, 40:440] = ink[85:88, 40:440] = 255
    ink[30:86, 200:204] = 255  # the tail of a letter above
    ink[88:94, 199:205] = 255  # a dot of the word below
    lift_rules(ink, Blobs(strokes_of(ink)), LETTER)
    assert ink[30:78, 200:204].all()
    assert ink[90:94, 199:205].all()
    assert not ink[82:86].any()
