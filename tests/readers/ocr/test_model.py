"""The shipped weights and word list."""

import hashlib
import subprocess
import sys
from itertools import product

import pytest

from tests.readers.ocr.samples import FIXTURES, needs_ocr

pytestmark = needs_ocr
ROOT = FIXTURES.parents[1]


@pytest.mark.parametrize("name", ["network.onnx", "lexicon.npz"])
def test_the_model_card_has_the_checksum_of_what_is_shipped(name):
    digest = hashlib.sha256((ROOT / "portal_extract" / "readers" / "ocr" / name).read_bytes()).hexdigest()
    assert f"| `{name}` | `{digest}` |" in (ROOT / "training" / "README.md").read_text("utf-8")


def test_the_word_list_tells_words_from_slips_and_knows_their_affixes():
    from portal_extract.readers.ocr.lexicon import UNKNOWN, frequency

    assert frequency("المادة", "ara") > frequency("الغرامة", "ara") > UNKNOWN > frequency("المطومات", "ara")
    assert frequency("می\u200cشود", "fas") == frequency("ميشود", "fas") > UNKNOWN
    assert frequency("شهرداری\u200cهایی", "fas") >= UNKNOWN
    assert frequency("Œuvre", "fra") > UNKNOWN


def test_no_number_is_more_plausible_than_another_of_its_script():
    from portal_extract.readers.ocr.plausibility import Plausibility

    plausibility = Plausibility("ara", ["eng"], 0.9, has_arabic=True)
    numbers = ("".join(digits) for length in (1, 2, 4) for digits in product("١٢٩", repeat=length))
    assert len({plausibility.score(number) for number in numbers}) == 1


def test_the_recogniser_does_not_import_the_pdf_reader():
    script = (
        "import sys, portal_extract.readers.ocr.recognition, portal_extract.readers.ocr.images; print(*sys.modules)"
    )
    assert (
        "readers.pdf"
        not in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    )
