"""Compare models on a fixed set of spoilt lines, in typefaces that are never trained on.

usage: python -m training.compare DATA MODEL.onnx [MODEL.onnx ...] [--lines N]

The network reads alone, without the word list. Vowel marks are not counted.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from portal_extract.readers.ocr import decoding, network
from training import vocabulary
from training.batches import seed_lines
from training.faces import Faces
from training.samples import sample

SEED = 1
UNITS = {"characters": ".", "words": r"[^\W\d_]+", "numbers": r"\d+"}


def error_rates(model: Path, lines: list[tuple[np.ndarray, str]]) -> dict[str, float]:
    network.MODEL = model
    network._session.cache_clear()
    wrong, total = Counter(), Counter()
    for image, text in lines:
        read = " ".join("".join(run.text for run in word) for word in decoding.decode(network.look(image)))
        for unit, pattern in UNITS.items():
            wanted, got = (re.findall(pattern, re.sub(f"[{network.MARKS}]", "", line)) for line in (text, read))
            wrong[unit] += Levenshtein.distance(wanted, got)
            total[unit] += len(wanted)
    return {unit: wrong[unit] / total[unit] for unit in UNITS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, default=3000)
    arguments = parser.parse_args()
    faces = Faces(arguments.folder, vocabulary.load(arguments.folder), unseen=True)
    seed_lines(SEED)
    lines = [(image, text) for image, _, text in (sample(faces) for _ in range(arguments.lines)) if text]
    for model in arguments.models:
        rates = error_rates(model, lines)
        print(f"{model}: wrong are", ", ".join(f"{rate:.2%} of {unit}" for unit, rate in rates.items()))


if __name__ == "__main__":
    main()
