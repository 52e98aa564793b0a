"""Accuracy on the labelled files of the corpus: `python -m benchmarks.real_files [--only GLOB...] [--peers]`."""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.corpus import files
from benchmarks.corpus.labels import NUMBER_SIGN, Label, hashed, hashed_words, read_labels
from benchmarks.words import align
from portal_extract.model import Document, Element

COLUMNS = {"Delivered": "files", "Words": "words", "Numbers": "numbers", "Titles": "titles", "Rows": "rows"}
COLUMNS |= {"Articles counted right": "counts", "Misread numbers marked": "misread numbers"}
OURS = "portal-extract"


def word_scores(label: Label, elements: list[Element]) -> Iterator[tuple[str, int, int]]:
    """Each measure with how many are right, and of how many. A file that gave no text has every word wrong."""
    text, is_marked = [], []
    for element in (element for element in elements if element.type != "Gap"):
        found, doubtful = hashed_words(element.text), set(hashed_words(" ".join(element.doubtful)))
        text += found
        is_marked += [word in doubtful for word in found]
    for phrase in map(str.split, label.phrases):
        errors, places = align(phrase, text)
        yield "words", len(phrase) - errors, len(phrase)
        for word, place in zip(phrase, places, strict=True):
            if word.startswith(NUMBER_SIGN):
                is_right = place is not None and text[place] == word
                yield "numbers", is_right, 1
                # Where most of a phrase is lost, the nearest stretch is some other text.
                if place is not None and not is_right and 2 * errors <= len(phrase):
                    yield "misread numbers", is_marked[place], 1


def structure_scores(label: Label, document: Document) -> Iterator[tuple[str, int, int]]:
    if label.title:
        yield "titles", label.title in hashed(document.title or ""), 1
    if label.articles is not None:
        yield "counts", sum(element.division == "article" for element in document.elements) == label.articles, 1
    rows = [list(map(hashed, row)) for element in document.elements for row in element.rows or ()]
    yield "rows", sum(row in rows for row in label.rows), len(label.rows)


def peer_texts(entry: files.Entry, data: bytes, language: str) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, Path(entry.name).name)).write_bytes(data)
        if "scans" in entry.set_name:
            yield "Tesseract", peers.tesseract_text(path, language)
        elif path.suffix == ".pdf":
            yield "pdftotext", peers.pdftotext_text(path)
            yield "pdfplumber", peers.pdfplumber_text(path)


def shown(measure: str, right: int, total: int) -> str:
    if not total:
        return ""
    return f"{right / total:.1%} of {total:,}" if measure == "words" else f"{right} of {total}"


def report(patterns: list[str], *, with_peers: bool = False, by_file: bool = False) -> None:
    labels, at_hand = read_labels(), files.files_by_hash(files.FOLDERS)
    entries = [entry for entry in files.read_manifest(patterns=patterns) if entry.name in labels]
    found = {entry: data for entry in entries if (data := files.bytes_of(entry, at_hand)) is not None}
    right, total = defaultdict(Counter), defaultdict(Counter)
    for entry, document in files.read_all(found):
        label = labels[entry.name]
        scores = {OURS: [("files", document.status == "ok", 1), *word_scores(label, document.elements)]}
        scores[OURS] += structure_scores(label, document)
        for peer, text in peer_texts(entry, found[entry], label.language) if with_peers else ():
            measured = word_scores(label, [Element("NarrativeText", text)])
            scores[peer] = [score for score in measured if score[0] != "misread numbers"]
        for tool, measured in scores.items():
            for measure, good, count in measured:
                right[entry.name if by_file else entry.set_name, tool][measure] += good
                total[entry.name if by_file else entry.set_name, tool][measure] += count
    print("| Files | Tool |", " | ".join(COLUMNS), "|\n" + "|---" * (2 + len(COLUMNS)) + "|")
    for key in sorted(total, key=lambda key: key[0]):
        print("|", " | ".join([*key, *(shown(m, right[key][m], total[key][m]) for m in COLUMNS.values())]), "|")
    if missing := len(entries) - len(found):
        print(f"\n{missing} files are not at hand, so these figures are not the published ones.")
        print("`make corpus ARGS=--download` gets them.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB")
    parser.add_argument("--peers", action="store_true", help="also pdftotext, pdfplumber and Tesseract")
    parser.add_argument("--by-file", action="store_true")
    arguments = parser.parse_args()
    report(arguments.only, with_peers=arguments.peers, by_file=arguments.by_file)
