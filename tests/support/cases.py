"""The sample pages and Office files, each with the phrases that its text must and must not hold."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures"


def cases_in(folder):
    lines = (FIXTURES / folder / "cases.jsonl").read_text("utf-8").splitlines()
    return [case | {"path": FIXTURES / folder / case["file"]} for case in map(json.loads, lines)]


def faults(case, text):
    text, place, found = " ".join(text.split()), 0, []
    for phrase in case["keep"]:
        if (start := text.find(phrase, place)) < 0:
            found.append(f"lost or out of order: {phrase}")
        else:
            place = start + len(phrase)
    found += [f"leaked: {phrase}" for phrase in case["drop"] if phrase in text]
    return found + [f"not there once: {phrase}" for phrase in case.get("once", []) if text.count(phrase) != 1]
