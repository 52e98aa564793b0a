"""The gate on real files and the comparer of words, on files of our own."""

import json
import random

import pytest
from rapidfuzz.distance import Levenshtein

from benchmarks.corpus import files, labels
from benchmarks.corpus.__main__ import main
from benchmarks.real_files import word_scores
from benchmarks.words import align, nearest_stretch
from portal_extract.model import Element
from tests.readers.pdf.writing import extract, text, write
from tests.support.portal import page

LAW = page("<h1>Loans</h1><h2>Article 1</h2><p>Return tools within 30 days.</p>").encode()


@pytest.fixture
def gate(tmp_path, monkeypatch, portal, capsys):
    monkeypatch.setattr(files, "CACHE", tmp_path / "cache")
    manifest, known = tmp_path / "manifest.jsonl", tmp_path / "labels.jsonl"
    for path in (manifest, known):
        path.touch()
    (tmp_path / "snapshots").mkdir()
    (folder := tmp_path / "labelled").mkdir()
    (folder / "loans.html").write_bytes(LAW)
    case = {"file": "loans.html", "repo": "office/rules", "path": "قواعد/loans.html", "keep": ["within 30 days"]}
    (folder / "cases.jsonl").write_text(json.dumps(case))
    labels.add_folder(folder, "laws", manifest, known)

    def run(*options):
        places = ["--manifest", manifest, "--snapshots", tmp_path / "snapshots", "--folders", tmp_path / "files"]
        return main([*map(str, places), "--host", portal.origin, *options]), capsys.readouterr().out

    return run


def test_the_gate_skips_downloads_records_and_shows_a_change(gate, portal, tmp_path, monkeypatch):
    assert [(code, out.split(":")[0]) for code, out in [gate()]] == [(0, "Skipped")]
    portal["/office/rules/HEAD/قواعد/loans.html"] = b"Something else"
    assert "other bytes" in gate("--download")[1]
    portal["/office/rules/HEAD/قواعد/loans.html"] = LAW
    assert [gate("--download")[0], gate("--accept")[0], gate()[0]] == [1, 0, 0]
    recorded = [tmp_path / "labels.jsonl", *(tmp_path / "snapshots").rglob("*.txt")]
    assert [word for path in recorded for word in ("within", "Loans") if word in path.read_text()] == []

    monkeypatch.setattr("portal_extract.extraction.extract.compose", misreading_30_as_80())
    code, out = gate()
    assert (code, "within 30 days" in out, "within 80 days" in out) == (1, True, True)


def misreading_30_as_80():
    from portal_extract.text.compose import compose

    def misread(reading):
        reading.elements[-1].text = reading.elements[-1].text.replace("30", "80")
        return compose(reading)

    return misread


@pytest.mark.parametrize(("doubtful", "marked"), [((), False), (("80",), True)])
def test_a_misread_number_counts_with_whether_it_was_marked(doubtful, marked):
    label = labels.Label("a", "en", [labels.hashed("return tools within ٣٠")])
    found = [Element("NarrativeText", "Return tools within 80 days.", doubtful=doubtful)]
    assert list(word_scores(label, found)) == [("words", 3, 4), ("numbers", False, 1), ("misread numbers", marked, 1)]
    assert list(word_scores(label, [])) == [("words", 0, 4), ("numbers", False, 1)]


def test_the_nearest_stretch_is_the_nearest_of_all():
    chance = random.Random(1)
    for _ in range(300):
        phrase, text = chance.choices("abcd", k=chance.randint(1, 5)), chance.choices("abcd", k=chance.randint(0, 12))
        stretches = (text[start:end] for start in range(len(text) + 1) for end in range(start, len(text) + 1))
        errors = min(Levenshtein.distance(phrase, stretch) for stretch in stretches)
        assert nearest_stretch(phrase, text)[0] == errors
        places = align(phrase, text)[1]
        assert sum(at is None or text[at] != word for word, at in zip(phrase, places, strict=True)) <= errors


def test_an_excerpt_keeps_the_tags_and_the_title():
    tree = "<< /Type /StructTreeRoot /ParentTree << /Nums [0 [4 0 R]] >> >>"
    heading = f"/H1 <</MCID 0>> BDC {text('Loans', y=200)} EMC\n"
    whole = write(
        text("Cover"),
        heading + text("Tools are lent for a week.", y=230),
        text("Index"),
        page="/StructParents 0",
        catalog="/StructTreeRoot 3 0 R",
        trailer="/Info 5 0 R",
        objects=[tree, "<< /S /H1 /P 3 0 R >>", "<< /Title (Workshop rules) >>"],
    )
    content = extract(files.only_pages(whole, "2")).content
    assert [(e.type, e.text) for e in content.elements] == [
        ("Title", "Loans"),
        ("NarrativeText", "Tools are lent for a week."),
    ]
    assert content.title == "Workshop rules"
