"""A small network that reads one line of print. training/README.md says how it was made.

Tesseract's `ara` model lacks most Arabic-Indic digits, `fas` confuses ۲, ۳ and ۴, and both lose letters in fonts
that stack them. For each narrow frame of a line, the network gives the odds of every character (as in CTC) and
of the kind of print that lies there.
"""

import os
from enum import IntEnum
from functools import cache
from importlib.resources import files
from string import ascii_letters
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class CharacterKind(IntEnum):
    SPACE = 0
    SIGN = 1  # digits and punctuation
    ARABIC = 2  # the script, whatever the language
    LATIN = 3
    UPSIDE_DOWN = 4
    DRAWING = 5  # a signature, a piece of a logo, dirt


# Characters go by shape: a bracket is named as it looks, and a yeh as dotted or not, whatever the language.
LETTERS = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىيپچژگکۀـ\u200c"
MARKS = "ًٌٍَُِّْ"
WITHOUT_MARKS = str.maketrans("", "", MARKS)
WESTERN = "0123456789"
EASTERN = "٠١٢٣٤٥٦٧٨٩"  # by value: the Persian shapes are in the same classes
PUNCTUATION = ".,:;/-()[]%٪،؛؟«»•٫!\"'+=*@?&°"
LATIN = ascii_letters + "àâçéèêëîïôùûÉ"
BLANK = 0
ALPHABET = "\0 " + LETTERS + MARKS + WESTERN + EASTERN + PUNCTUATION + LATIN
HEIGHT = 40
FRAME = 2  # columns of the scaled line for each answer
MODEL = files(__package__) / "network.onnx"
_ERRORS_ONLY = 3


class Frames(NamedTuple):
    """What the network saw, from left to right."""

    characters: Floats  # for each frame, the probability of each character of the alphabet
    kinds: Floats  # and of each kind
    step: float  # columns of the image for each frame
    start: int = 0  # the column of the line at which the image began

    def amount(self, *kinds: CharacterKind) -> float:
        """How many frames show one of these kinds."""
        return float(self.kinds[:, kinds].sum())


@cache
def _session() -> Any:
    """Pages are shared among workers, so each line gets one thread. Several threads may use the session at once."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the library reports to its maker, from the moment it is loaded
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for each width of line
    options.log_severity_level = _ERRORS_ONLY
    # Without this, sums of 8-bit products overflow on x86 processors that have AVX2 but not VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(MODEL.read_bytes(), options, providers=["CPUExecutionProvider"])


def scaled(ink: NDArray[np.uint8], stretch: float) -> Floats:
    """A line as the network takes it: HEIGHT rows of values from 0 to 1, and a whole number of pairs of frames."""
    width = max(round(ink.shape[1] * HEIGHT / len(ink) * stretch / (2 * FRAME)), 1) * 2 * FRAME
    line = cv2.resize(ink, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    return np.asarray(line[None, None] / np.float32(255), np.float32)


def look(ink: NDArray[np.uint8], stretch: float = 1) -> Frames:
    """Look at one line, given as light ink on black with a little room on every side."""
    line = scaled(ink, stretch)
    characters, kinds = _session().run(None, {"line": line})
    return Frames(characters, kinds, FRAME * ink.shape[1] / line.shape[-1])
