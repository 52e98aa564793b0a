"""Put trained weights and the word list into the package, and their checksums into the model card.

usage: python -m training.ship DATA
"""

import hashlib
import math
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from portal_extract.readers.ocr import lexicon, network, tesseract
from training import vocabulary
from training.export import export

CARD = Path(__file__).with_name("README.md")
WEIGHTS = Path(__file__).with_name("network.npz")  # kept, so that the model can be exported again


def lexicon_arrays(languages):
    arrays = {}
    for language, words in languages.items():
        shares = Counter()
        for word, share in words.items():
            shares[lexicon.checksum(lexicon.fold(word))] += share
        checksums, name = sorted(shares), tesseract.model_name(language)
        # The steps between sorted checksums are small numbers, which compress well.
        arrays[f"{name}_steps"] = np.diff(checksums, prepend=0).astype(np.uint32)
        rarities = [min(round(-math.log(shares[checksum]) * lexicon.STEPS_PER_NAT), 255) for checksum in checksums]
        arrays[f"{name}_rarity"] = np.array(rarities, np.uint8)
    return arrays


def main():
    folder = Path(sys.argv[1])
    shutil.copyfile(folder / "network.npz", WEIGHTS)
    export(WEIGHTS, network.MODEL)
    np.savez_compressed(lexicon.TABLE, **lexicon_arrays(vocabulary.load(folder) | vocabulary.other_languages()))
    card = CARD.read_text("utf-8")
    for file in (network.MODEL, lexicon.TABLE):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        card = re.sub(rf"(`{file.name}` \| `)\w*", rf"\g<1>{digest}", card)
    CARD.write_text(card, "utf-8")


if __name__ == "__main__":
    main()
