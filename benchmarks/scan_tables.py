"""Rows of scanned tables, against the text layer of the born-digital pages that the scans are made from.

usage: python -m benchmarks.scan_tables [--only GLOB ...] [--conditions NAME ...] [--faults] [--download]

corpus/scan_tables.jsonl names the pages. Nothing was tuned on those under "unseen/".
docs/accuracy.md gives the method.
"""

import argparse
import ctypes
import io
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from PIL import Image
from pypdfium2 import raw
from rapidfuzz.distance import Levenshtein

from benchmarks.corpus import files
from benchmarks.words import words
from portal_extract.extraction.extract import extract_source
from portal_extract.model import Options, Source
from portal_extract.readers import formats

MANIFEST = files.ROOT / "corpus" / "scan_tables.jsonl"
CONDITIONS = ("clean", "worn", "unruled")
DPI = 200
THICKEST_RULE = 3  # points
MOST_TILT = 1.5  # degrees
BREAK, LOST_SHARE, FAINTEST = 12, 0.3, 0.35  # worn rules: the scale of breaks in pixels, what they take, and the rest
BEND = 5  # pixels by which a worn page is pushed out of true, as a standard deviation
MISREAD_SHARE = 0.25  # a cell with more of its characters wrong holds some other text


def drawn(pdf, *, with_rules):
    page = pypdfium2.PdfDocument(pdf)[0]
    for path in () if with_rules else page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = path.get_bounds()
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        raw.FPDFPath_SetDrawMode(path, fill.value if min(right - left, top - bottom) > THICKEST_RULE else 0, False)
    large = np.asarray(page.render(2 * DPI / 72, grayscale=True).to_pil().convert("L"))
    return cv2.resize(large, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(np.float32)


def waves(chance, shape, length):
    """Noise that varies smoothly, over about this many pixels."""
    coarse = chance.standard_normal((shape[0] // length + 2, shape[1] // length + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def worn(pdf, chance):
    """Its rules are faint and broken, and the sheet does not lie flat."""
    ruled, bare = drawn(pdf, with_rules=True), drawn(pdf, with_rules=False)
    breaks = waves(chance, ruled.shape, 2 * BREAK)
    strength = np.clip(0.65 + 0.25 * waves(chance, ruled.shape, DPI), FAINTEST, 1)
    shades = bare + (ruled - bare) * strength * (breaks > np.quantile(breaks[::7, ::7], LOST_SHARE))
    rows, columns = np.indices(shades.shape, np.float32)
    moved = (axis + BEND * waves(chance, shades.shape, 4 * DPI) for axis in (columns, rows))
    return cv2.remap(shades, *moved, cv2.INTER_LINEAR, borderValue=255)


def scanned(pdf, condition, seed):
    """As an office scanner gives it: tilted, soft, grainy, and packed as JPEG."""
    chance = np.random.default_rng(seed)
    shades = worn(pdf, chance) if condition == "worn" else drawn(pdf, with_rules=condition == "clean")
    tilt = cv2.getRotationMatrix2D((shades.shape[1] / 2, len(shades) / 2), chance.uniform(-MOST_TILT, MOST_TILT), 1)
    shades = cv2.GaussianBlur(cv2.warpAffine(shades, tilt, shades.shape[::-1], borderValue=255), (0, 0), 0.5)
    shades = 0.85 * shades + 25 + 5 * chance.standard_normal(shades.shape, np.float32)
    Image.fromarray(shades.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "PDF", resolution=DPI, quality=70)
    return file.getvalue()


def extracted(pdf):
    return extract_source(Source("file:///page.pdf", pdf), formats.PDF, Options())


def read(extraction):
    """The rows of a page's tables, whether it has a gap, and each run of its digits with whether that is doubtful."""
    if extraction.problem:
        return [], True, []
    rows, numbers = [], []
    for element in extraction.content.elements:
        cells = [["".join(words(cell)) for cell in row] for row in element.rows or ()]
        rows += [row for row in zip(*filter(any, zip(*cells, strict=True)), strict=True) if any(row)]
        doubtful = words(" ".join(element.doubtful))
        if element.type != "Gap":
            numbers += [(word, word in doubtful) for word in words(element.text) if word.isdigit()]
    return rows, bool(extraction.content.gaps), numbers


def is_in_place(wanted, row):
    """Whether each cell has its own text and no other, though a letter or a digit may be misread."""
    return len(wanted) == len(row) and all(
        bool(one) == bool(other) and Levenshtein.distance(one, other) <= max(1, MISREAD_SHARE * len(one))
        for one, other in zip(wanted, row, strict=True)
    )


def score(truth, rows, has_gap):
    """The counts for one page, and the rows that are not in place."""
    exact = Counter(truth) & Counter(rows)
    spare, lost = list((Counter(rows) - exact).elements()), []
    for wanted in (Counter(truth) - exact).elements():
        if match := next((row for row in spare if is_in_place(wanted, row)), None):
            spare.remove(match)
        else:
            lost.append(wanted)
    counts = Counter(pages=1, rows=len(truth), placed=len(truth) - len(lost), exact=exact.total(), gaps=int(has_gap))
    return counts + Counter(silent=0 if has_gap else len(lost)), lost, spare


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", default=["seen/*", "unseen/*"], metavar="GLOB")
    parser.add_argument("--conditions", nargs="+", default=CONDITIONS, choices=CONDITIONS)
    parser.add_argument("--folders", type=Path, nargs="+", default=files.FOLDERS, help="where to look for the files")
    parser.add_argument("--download", action="store_true", help="first download those that are not at hand")
    parser.add_argument("--faults", action="store_true", help="list the rows that are not in place")
    arguments = parser.parse_args()
    at_hand, totals = files.files_by_hash(arguments.folders), defaultdict(Counter)
    for entry in files.read_manifest(MANIFEST, arguments.only):
        if arguments.download and entry.blob not in at_hand:
            at_hand[entry.blob] = files.download(entry, arguments.folders[-1])
        if (pdf := files.bytes_of(entry, at_hand)) is None:
            print(f"{entry.name} is not at hand: use --download")
            continue
        truth = read(layer := extracted(pdf))[0]
        # A number is wrong if the text layer has it nowhere, not even in a header or a footer.
        printed = {word for part in (*layer.content.elements, *layer.removed) for word in words(part.text)}
        for condition in arguments.conditions:
            rows, has_gap, numbers = read(extracted(scanned(pdf, condition, list(entry.name.encode()))))
            counts, lost, spare = score(truth, rows, has_gap)
            counts += Counter(("right" if number in printed else "wrong", marked) for number, marked in numbers)
            totals[entry.set_name, condition] += counts
            if arguments.faults and lost:
                print(entry.name, condition, *(f"- {row}" for row in lost), *(f"+ {row}" for row in spare), sep="\n  ")
    print("| Set | Scan | Pages | Rows | In place | Exact | Pages with a gap | Out of place, with no gap |", end=" ")
    print("Wrong numbers marked | Right numbers marked |")
    print("|---" * 10 + "|")
    for names, counts in totals.items():
        shares = (f"{counts[key]} ({counts[key] / counts['rows']:.0%})" for key in ("placed", "exact"))
        cells = *names, counts["pages"], counts["rows"], *shares, counts["gaps"], counts["silent"]
        marked = (f"{counts[k, True]} of {counts[k, True] + counts[k, False]}" for k in ("wrong", "right"))
        print("|", " | ".join(map(str, (*cells, *marked))), "|")


if __name__ == "__main__":
    main()
