"""A document's reading as lines of hashes, and the differences between two readings."""

import hashlib
import json
from collections.abc import Iterator
from difflib import SequenceMatcher

from portal_extract.model import Document, Element

# Enough to tell apart the few thousand texts of one file.
HASH_DIGITS = 8
SHOWN_CHARACTERS = 160
RECOGNISED = "recognised"


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:HASH_DIGITS]


def _line_of(element: Element) -> str:
    flags = [RECOGNISED] if element.confidence is not None else []
    flags += ["doubtful"] if element.doubtful else []
    numbers = (str(element.level), str(element.header_rows))
    return " ".join([element.type, *numbers, short_hash(element.text), short_hash(element.section), *flags])


def snapshot_of(document: Document) -> list[str]:
    """The status and the title, then each element's type, level, header rows, text, section path and flags."""
    verdict = f"{document.reason or document.status} {short_hash(document.title or '')}"
    return [verdict, *map(_line_of, document.elements)]


def texts_of(document: Document) -> dict[str, str]:
    """What each hash of the snapshot stands for."""
    texts = [document.title or "", *(text for each in document.elements for text in (each.text, each.section))]
    return {short_hash(text): text for text in texts}


def _spelt_out(line: str, texts: dict[str, str], other_line: str) -> str:
    """The line with its texts in place of their hashes, each from near where it departs from the other line's."""
    fields, others = line.split(), dict(enumerate(other_line.split()))
    for place, field in enumerate(fields):
        if field in texts:
            fields[place] = _excerpt(texts[field], texts.get(others.get(place, ""), ""))
    return " ".join(fields)


def _excerpt(text: str, other: str) -> str:
    same = next((n for n, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), 0)
    start = max(0, same - SHOWN_CHARACTERS // 2)
    end = start + SHOWN_CHARACTERS
    shown = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    return json.dumps(shown, ensure_ascii=False)


def differences(recorded: list[str], today: list[str], texts: dict[str, str]) -> Iterator[str]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, recorded, today, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        old, new = recorded[start:end], today[new_start:new_end]
        for place in range(max(len(old), len(new))):
            was, now = "".join(old[place : place + 1]), "".join(new[place : place + 1])
            if was:
                yield f"- {start + place}: {_spelt_out(was, texts, now)}"
            if now:
                yield f"+ {new_start + place}: {_spelt_out(now, texts, was)}"
