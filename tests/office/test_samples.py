"""The sample files in fixtures/office, each with the phrases that it must keep and drop."""

import json

import pytest

from tests.office.files import FIXTURES, Read, need_libreoffice

CASES = [json.loads(line) for line in (FIXTURES / "cases.jsonl").read_text("utf-8").splitlines()]
NOT_TEXT = ("%1", "Article 4", "ChampPreavis", "REF due", "Unnamed", "NaN", "46461", "0.125", "00:00:00", "SUM(")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_sample_gives_what_it_shows_and_logs_what_it_hides(case):
    if not case["file"].endswith("x"):
        need_libreoffice()
    read = Read((FIXTURES / case["file"]).read_bytes())
    text, place = " ".join(" ".join(read.lines).split()), 0
    for phrase in case["keep"]:
        place = text.index(phrase, place) + len(phrase)
    for phrase in case["drop"]:
        assert phrase not in text
        assert phrase in NOT_TEXT or phrase in " ".join(read.dropped)
    assert [text.count(phrase) for phrase in case["once"]] == [1] * len(case["once"])
    assert set(case.get("headings", [])) <= {element.text for element in read.elements if element.type == "Title"}
