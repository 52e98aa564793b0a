"""From the network's frames to words."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portal_extract.readers.ocr.decoding import candidates, decode, likelihood
from portal_extract.readers.ocr.network import ALPHABET, CharacterKind, Frames


def frames(*odds):
    """Each frame is a dict of characters and their probabilities; the rest is the blank's."""
    characters = np.zeros((len(odds), len(ALPHABET)), np.float32)
    for row, frame in zip(characters, odds, strict=True):
        row[[ALPHABET.index(name) for name in frame]] = list(frame.values())
        row[0] = 1 - row.sum()
    return Frames(characters, np.full((len(odds), len(CharacterKind)), 1 / len(CharacterKind), np.float32), 1)


def test_a_blank_parts_equal_digits_and_a_space_parts_words():
    words = decode(frames({"1": 1}, {"1": 1}, {}, {"1": 1}, {" ": 1}, {".": 1}, {"م": 1}))
    assert [[run.text for run in word] for word in words] == [["11"], [".", "م"]]


def test_a_digit_that_nearly_appears_lowers_the_confidence():
    ((run,),) = decode(frames({"٢": 1}, {}, {"٠": 0.4}, {}, {}, {"٥": 1}))
    assert (run.text, run.confidence) == ("٢٥", pytest.approx(0.6))


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.floats(0.01, 0.45)] * 2), min_size=5, max_size=5), st.text("ab", min_size=1, max_size=3))
def test_the_likelihood_of_a_text_is_the_sum_over_all_its_paths(odds, text):
    total = 0
    for path in itertools.product("ab_", repeat=len(odds)):
        if "".join(name for name, _ in itertools.groupby(path)).replace("_", "") == text:
            total += np.prod([(a, b, 1 - a - b)["ab_".index(name)] for name, (a, b) in zip(path, odds, strict=True)])
    seen = frames(*({"a": a, "b": b} for a, b in odds))
    assert likelihood(seen, 0, len(odds), text) == pytest.approx(total, rel=1e-3, abs=1e-7)
    # The search drops unlikely paths, so it may find less, but never more.
    assert all(
        found.odds <= likelihood(seen, 0, len(odds), name) + 1e-6 for name, found in candidates(seen, 0, 5).items()
    )


def test_the_search_finds_each_reading_with_its_odds_and_places():
    found = candidates(frames({" ": 0.5}, {"٢": 1}, {}, {"٠": 0.4}, {}, {"٥": 0.9, "٦": 0.1}), 0, 6)
    wanted = {"٢٥": 0.54, "٢٠٥": 0.36, "٢٦": 0.06, "٢٠٦": 0.04}
    assert {text: reading.odds for text, reading in found.items()} == pytest.approx(wanted, abs=1e-4)
    assert found["٢٠٥"].columns == (1.5, 3.5, 5.5)
