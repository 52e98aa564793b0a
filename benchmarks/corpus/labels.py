"""Add a folder of labelled public files to the corpus: `python -m benchmarks.corpus.labels FOLDER SET`.

FOLDER holds the files and `cases.jsonl`. Each line of that names a `file`, its source (`repo`, `path`, `blob`, and
`cut` for an excerpt of pages), and what a reader sees in it: phrases (`keep`), `title`, the count of `articles`, table
`rows` and `lang`. The labels are other people's words, so only a hash of each word is recorded.
"""

import argparse
import json
import re
from pathlib import Path

import msgspec

from benchmarks.corpus import files
from benchmarks.corpus.snapshots import short_hash
from benchmarks.words import words

LABELS = files.ROOT / "corpus" / "labels.jsonl"
NUMBER_SIGN = "#"


class Label(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Each text is the hashes of its words, with spaces between them."""

    name: str
    language: str
    phrases: list[str] = []
    title: str = ""  # which the document's title must hold
    articles: int | None = None
    rows: list[list[str]] = []


def hashed_words(text: str) -> list[str]:
    return [NUMBER_SIGN + short_hash(word) if word.isdigit() else short_hash(word) for word in words(text)]


def hashed(text: str) -> str:
    return " ".join(hashed_words(text))


def read_labels(path: Path = LABELS) -> dict[str, Label]:
    return {label.name: label for label in msgspec.json.Decoder(Label).decode_lines(path.read_bytes())}


def _language_of(text: str) -> str:
    if re.search("[\u0621-\u064a]", text):
        return "fa" if re.search("[پچژگکی]", text) else "ar"
    return "fr" if re.search("[éèà]", text) else "en"


def add_folder(folder: Path, set_name: str, manifest: Path = files.MANIFEST, labels_path: Path = LABELS) -> None:
    entries, labels = {entry.name: entry for entry in files.read_manifest(manifest)}, read_labels(labels_path)
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        name, own_hash = f"{set_name}/{case['file']}", files.blob_hash((folder / case["file"]).read_bytes())
        blob = case.get("blob", own_hash)
        source = case["repo"], case["path"], blob, case.get("commit", "HEAD"), case.get("cut") or ""
        entries[name] = files.Entry(name, *source, "" if own_hash == blob else own_hash, case.get("main") or "")
        phrases = case.get("keep", [])
        labels[name] = Label(
            name,
            case.get("lang") or _language_of(" ".join(phrases)),
            [each for each in map(hashed, phrases) if each],
            hashed(case.get("title") or ""),
            case.get("articles"),
            [list(map(hashed, row)) for row in case.get("rows", [])],
        )
    for path, records in ((manifest, entries), (labels_path, labels)):
        path.write_bytes(msgspec.json.Encoder().encode_lines(records[name] for name in sorted(records)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("set", help="such as pdf, scans, laws or office")
    arguments = parser.parse_args()
    add_folder(arguments.folder, arguments.set)
