import io
import json
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import pytest

from portal_extract import Store, UsageError, verify_bundle
from portal_extract.audit.bundle.format import Proof
from portal_extract.audit.bundle.page import printable_page
from portal_extract.store import merkle
from tests.support.portal import page

ROOT = Path(__file__).parents[2]


def files_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def bundle(store, *arguments, **options):
    with Store(store) as opened:
        return files_of(opened.bundle(*arguments, **options).data)


def test_a_bundle_verifies_against_its_own_head_and_later_ones(cli, store, story):
    first, second, third = (report.head for report in story.reports)
    assert cli("evidence", "/loans", "--run", 1, "-o", "old.zip").code == 0
    assert cli("evidence", "/loans", "-o", "new.zip").code == 0
    (store / "portal.sqlite").unlink()
    assert [cli("verify", "old.zip", "--head", head).code for head in (first, second, third[:16], "0" * 64)] == [
        0,
        0,
        0,
        1,
    ]
    assert [cli("verify", "new.zip", "--head", head).code for head in (first, third)] == [1, 0]
    verdicts = [verify_bundle("new.zip", head) for head in (second, third)]
    assert [(verdict.ok, len(verdict.later_entries)) for verdict in verdicts] == [(True, 1), (True, 0)]
    assert "only against a head that you trust" in cli("verify", "new.zip").out
    old = files_of(Path("old.zip").read_bytes())
    assert b"Tuesday" in old["text.txt"] and b"Friday" not in old["text.txt"]
    text, dropped = old["index.html"].split(b"<h2>Dropped")
    assert (b"Friday" in text, b"Friday" in dropped) == (False, True)
    assert b"Friday" in old["removed.json"] and b"Friday" in old["original.html.txt"]
    assert b".old { display: none }" in old.values()
    assert third.encode() in old["index.html"]


def test_it_names_no_other_document(store):
    held = b" ".join(bundle(store, "/loans").values()) + b" ".join(bundle(store, "/files/fees.pdf").values())
    assert set(re.findall(rb"127\.0\.0\.1:\d+([\w/.%]*)", held)) == {b"/loans", b"/site.css", b"/files/fees.pdf"}


def test_it_does_not_say_which_restricted_document_a_page_quotes(portal):
    teaser = "<p>Directors receive a yearly bonus of two months of their salary.</p>"
    rest = "".join(f"<p>The board reviews part {number} of this decision at its next meeting.</p>" for number in "ABC")
    portal["/"], portal["/board/pay"] = page("Home", "/news", "/board/pay"), page(teaser + rest)
    portal["/news"] = page(f"<p>The canteen opens at noon.</p>{teaser.replace('.', '…')}")
    head = portal.crawl(rule=[{"match": "/board/*", "access_level": "board"}]).head
    files = bundle(portal.store, "/news")
    assert b"Directors" not in files["text.txt"] and b"/board/pay" not in b" ".join(files.values())
    assert b"is left out" in files["index.html"]
    assert verify_bundle(write(portal.store / "a.zip", files), head).ok


def test_any_edit_addition_or_loss_is_caught(store, story, tmp_path):
    files, head, chance = bundle(store, "/loans", run=1), story.reports[-1].head, random.Random(1)
    assert verify_bundle(write(tmp_path / "a.zip", files), head).ok
    forgeries = [files | {"note.txt": b"Read this instead"}]
    for name, data in files.items():
        forgeries.append({other: value for other, value in files.items() if other != name})
        places = [match.start() for match in re.finditer(rb"\w", data)]
        for place in chance.choices(places, k=150 if name == "proof.json" else 5):
            other = b"1" if data[place : place + 1] != b"1" else b"2"
            forgeries.append(files | {name: data[:place] + other + data[place + 1 :]})
    for forged in forgeries:
        assert not verify_bundle(write(tmp_path / "a.zip", forged), head).ok
    (tmp_path / "a.zip").write_bytes(b"PK no archive")
    assert "no whole ZIP" in verify_bundle(tmp_path / "a.zip").faults[0]


def test_the_page_shows_the_section_and_keeps_portal_text_as_text(store):
    page = bundle(store, "/loans", section="article 2")["index.html"].decode()
    assert ("Drill" in page, "Wednesday" in page) == (True, False)
    assert "للموظف" in bundle(store, "/ar/لائحة", section="المادة ١٥")["index.html"].decode()
    assert "<img" not in bundle(store, "/odd")["index.html"].decode()
    with pytest.raises(UsageError, match="2 sections are named"):
        bundle(store, "/loans", section="Article")
    with pytest.raises(UsageError, match="no delivered text"):
        bundle(store, "/old")


def test_an_altered_store_gives_no_bundle(cli, sql):
    sql("UPDATE publications SET access_level = 'public'")
    result = cli("evidence", "/hr/pay", "-o", "pay.zip")
    assert (result.code, "does not prove" in result.err, Path("pay.zip").exists()) == (1, True, False)


def test_the_manuals_program_checks_a_bundle(store, story, tmp_path):
    program = re.search(r"```python\n(.*?)```", (ROOT / "docs/formats.md").read_text("utf-8"), re.S)[1]
    with zipfile.ZipFile(write(tmp_path / "a.zip", bundle(store, "/ar/لائحة", run=1))) as archive:
        archive.extractall(tmp_path / "a")

    def passes(head):
        return not subprocess.run(
            [sys.executable, "-c", program, head], cwd=tmp_path / "a", capture_output=True
        ).returncode

    assert (passes(story.reports[-1].head), passes("0" * 64)) == (True, False)
    (tmp_path / "a/text.txt").write_text("Another text")
    assert not passes(story.reports[-1].head)


def test_a_bundle_of_the_first_version_still_verifies():
    """The printable page is checked by making it again, so its wording may never change."""
    folder = ROOT / "fixtures/stores"
    assert verify_bundle(folder / "bundle-1.zip", json.loads((folder / "heads.json").read_text())["2"][-1]).anchored


def test_a_bundle_of_the_second_version_still_verifies():
    """It is stale, has later bytes and dropped text, and sets paragraphs in both directions."""
    head = "2565473618e179be53ecc25d8a1f93f6ae32858904eb71cb486f9e546e7e49a1"
    assert verify_bundle(ROOT / "fixtures/stores/bundle-2.zip", head).anchored


def test_every_leaf_of_any_tree_leads_to_its_root():
    for size in range(1, 20):
        leaves = [merkle.leaf(bytes(32), str(number)) for number in range(size)]
        roots = {merkle.root_from(*pair) for pair in zip(leaves, merkle.paths(leaves, range(size)), strict=True)}
        assert roots == {merkle.root(leaves)} != {merkle.root([*leaves, leaves[-1]])}


def test_later_bytes_are_proved_too_and_cannot_stand_for_another_text(portal, tmp_path):
    for body in ("<p>By Monday</p>", "<p>By Tuesday</p>", "<p>By Tuesday</p><p hidden>By Friday</p>"):
        portal["/"] = page(body)
        head = portal.crawl().head
    files = bundle(portal.store, "/")
    assert [b"Friday" in files[name] for name in ("original.html.txt", "latest/original.html.txt")] == [False, True]
    assert verify_bundle(write(tmp_path / "a.zip", files), head).ok
    assert not any(name.startswith("latest/") for name in bundle(portal.store, "/", run=2))
    for name in (name for name in files if name.startswith("latest/")):
        assert not verify_bundle(write(tmp_path / "a.zip", files | {name: files[name] + b" "}), head).ok

    # Each record is genuine here, but the bytes of run 3 did not give the text of run 1.
    forged, later = bundle(portal.store, "/", run=1), msgspec.json.decode(files["proof.json"], type=Proof)
    proof = msgspec.json.decode(forged["proof.json"], type=Proof)
    proof.latest = len(proof.records)
    proof.records.append(msgspec.structs.replace(later.records[later.latest], seal=2))
    forged |= {name: data for name, data in files.items() if name.startswith("latest/")}
    forged |= {"proof.json": msgspec.json.encode(proof), "index.html": printable_page(proof, forged)}
    assert verify_bundle(write(tmp_path / "a.zip", forged), head).faults == ["the bytes in latest/ gave another text"]
