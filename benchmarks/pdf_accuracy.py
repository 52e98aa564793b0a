"""Accuracy on born-digital PDFs, beside pdfplumber and pypdfium2. docs/pdf.md gives the method.

usage: python -m benchmarks.pdf_accuracy [--seed N] [--files N] [--folder DIR]
"""

import argparse
import logging
import random
import re
import statistics
import subprocess
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pdfplumber
import pypdfium2
from bidi import get_display
from selectolax.lexbor import LexborHTMLParser

from benchmarks.words import accuracy, words
from portal_extract.extraction.extract import extract_source
from portal_extract.model import Element, Options, Source
from portal_extract.readers.formats import PDF
from portal_extract.text.bidi import RIGHT_TO_LEFT
from tests.readers.pdf.regulations import LANGUAGES, Author, Regulation
from tests.readers.pdf.typesetting import TABLE_STYLES, Style, print_with_chromium, print_with_libreoffice

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
TRANSLATIONS = {"ar": "ar-MA", "fa": "fa-IR", "fr": "fr-FR", "en": "en-US"}
LATIN_FONTS = ["DejaVu Serif", "Noto Sans", "Noto Serif", "Nimbus Roman", "P052", "Liberation Serif", "Carlito"]
ARABIC_FONTS = ["Amiri", "Noto Naskh Arabic", "Noto Sans Arabic", "Noto Kufi Arabic", "DejaVu Sans", "Scheherazade"]
FONTS = {
    "ar": [*ARABIC_FONTS, "KacstOne", "Harmattan"],
    "fa": [*ARABIC_FONTS, "Nazli", "FreeFarsi"],
    "fr": LATIN_FONTS,
    "en": LATIN_FONTS,
}
NEEDED = {"words": 0.98, "cells": 0.95, "exact": 0.95}  # for a file to count as read
Job = tuple[Regulation, Style, Path]


@cache
def handbook_sentences(language: str) -> list[str]:
    """Real prose that the reader was not written around, with its commands, brackets and quotations."""
    pages = sorted((HANDBOOK / TRANSLATIONS[language]).glob("*.html"))
    texts = (node.text() for page in pages for node in LexborHTMLParser(page.read_bytes()).css("div.para"))
    sentences = [found for text in texts for found in re.split(r"(?<=\.) ", " ".join(text.split()))]
    return [
        sentence
        for sentence in sentences
        if 40 < len(sentence) < 160
        and sentence[-1] == "."
        and max(map(len, sentence.split())) < 18
        and bool(RIGHT_TO_LEFT.match(sentence)) == (language in ("ar", "fa"))
        and not re.search("[\u200e\u200f\u202a-\u202e]", sentence)
    ]


@cache
def installed_fonts(language: str) -> list[str]:
    families = subprocess.run(["fc-list", ":", "family"], capture_output=True, text=True, check=True).stdout
    return [font for font in FONTS[language] if font in re.split("[,\n]", families)]


def plan(seed: int, number: int, folder: Path) -> Job:
    chance = random.Random(f"{seed}-{number}")
    language, producer = LANGUAGES[number % 4], ("chromium", "libreoffice")[number // 4 % 2]
    columns = (1, 1, 2, 3)[number // 8 % 4]
    style = Style(
        chance.choice(installed_fonts(language)),
        chance.choice([10, 11, 12]),
        columns,
        justified=chance.random() < 0.5,
        indented=chance.random() < 0.25,
        table=chance.choice(TABLE_STYLES),
        centred_cells=chance.random() < 0.3,
        tagged=chance.random() < 0.3,
        landscape=chance.random() < 0.15,
    )
    author = Author(language, chance.random(), handbook_sentences(language))
    notes = producer == "libreoffice" and columns < 3  # LibreOffice can loop for ever on footnotes in three columns
    regulation = author.regulation(10, tables=columns == 1, merged=chance.random() < 0.4, notes=notes)
    return regulation, style, folder / f"{seed}-{number}-{language}-{producer}.pdf"


def ours(path: Path) -> list[Element]:
    extraction = extract_source(Source(path.as_uri(), path.read_bytes()), PDF, Options())
    return [] if extraction.problem else extraction.content.elements


def with_pdfplumber(path: Path) -> list[Element]:
    """It gives text as it stands on the page, so python-bidi reorders each line and right-to-left rows are turned."""

    def logical(text: str | None) -> str:
        return "\n".join(map(get_display, (text or "").split("\n")))

    with pdfplumber.open(path) as pdf:
        text = "\n".join(logical(page.extract_text()) for page in pdf.pages)
        step = -1 if RIGHT_TO_LEFT.search(text) else 1
        rows = [row[::step] for page in pdf.pages for table in page.extract_tables() for row in table]
    return [Element("NarrativeText", text), Element("Table", "", rows=[list(map(logical, row)) for row in rows])]


def with_pypdfium2(path: Path) -> list[Element]:
    with pypdfium2.PdfDocument(path) as pdf:
        return [Element("NarrativeText", page.get_textpage().get_text_range()) for page in pdf]


def exactly(element: Element) -> tuple[str, str]:
    """The mark that opens a footnote may be raised or not, and a PDF does not record which kind a space is."""
    text = unicodedata.normalize("NFKC" if element.type == "Footnote" else "NFC", element.text)
    return element.type, " ".join(text.split())


def without_notes(truth: list[Element], found: list[Element]) -> tuple[list[str], list[str]]:
    """The words of both. A footnote that is read rightly may stand anywhere, so it is taken out."""
    wanted, got = (" ".join(words("\n".join(element.text for element in side))) for side in (truth, found))
    for note in (" ".join(words(element.text)) for element in truth if element.type == "Footnote"):
        if note in got:
            wanted, got = wanted.replace(note, "", 1), got.replace(note, "", 1)
    return wanted.split(), got.split()


def word_accuracy(truth: list[Element], found: list[Element]) -> float:
    return accuracy(*without_notes(truth, found))


def cell_accuracy(truth: list[Element], found: list[Element]) -> float:
    """The share of cells in the right column, with the rows aligned in order."""
    wanted, got = ([list(map(words, row)) for element in side for row in element.rows or []] for side in (truth, found))
    best = [0] * (len(got) + 1)
    for row in wanted:
        above, best = best, [0]
        for index, other in enumerate(got):
            same = sum(a == b for a, b in zip(row, other, strict=False))
            best.append(max(best[index], above[index + 1], above[index] + same))
    return best[-1] / sum(map(len, wanted))


def measure(truth: list[Element], found: list[Element]) -> dict[str, float]:
    wanted, got = (Counter(exactly(element) for element in side if not element.rows) for side in (truth, found))
    figures = {"words": word_accuracy(truth, found), "exact": (wanted & got).total() / wanted.total()}
    if any(element.rows for element in truth):
        figures["cells"] = cell_accuracy(truth, found)
    return figures


def render(jobs: list[Job]) -> None:
    for name, printer in (("chromium", print_with_chromium), ("libreoffice", print_with_libreoffice)):
        if missing := [job for job in jobs if name in job[2].name and not job[2].exists()]:
            printer(missing)


def report(jobs: list[Job]) -> None:
    print("| Tool | Language |", " | ".join(NEEDED), "|\n|---|---|---|---|---|")
    for name, tool, offered in (
        ("portal-extract", ours, NEEDED),
        ("pdfplumber", with_pdfplumber, ["words", "cells"]),
        ("pypdfium2", with_pypdfium2, ["words"]),
    ):
        for language in LANGUAGES:
            files = [measure(text.elements(), tool(path)) for text, _, path in jobs if text.language == language]
            print(
                f"| {name} | {language} |", *(f"{summary(files, key) if key in offered else '–'} |" for key in NEEDED)
            )


def summary(files: list[dict[str, float]], key: str) -> str:
    values = [figures[key] for figures in files if key in figures]
    return f"{statistics.mean(values):.2%} ({sum(value >= NEEDED[key] for value in values)} of {len(values)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("--files", type=int, default=128)
    parser.add_argument("--folder", type=Path, help="keep the PDFs here, and reuse those that exist")
    arguments = parser.parse_args()
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    with TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).absolute()
        jobs = [plan(arguments.seed, number, folder) for number in range(arguments.files)]
        render(jobs)
        report(jobs)


if __name__ == "__main__":
    main()
