"""`extract` and `crawl`, as a user types them."""

import sqlite3
import stat

import pytest

from tests.support.files import pdf
from tests.support.portal import command, json_lines, page


def test_extract_gives_a_line_for_every_input_and_goes_on(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    files = {
        "a.html": page("Good").encode(),
        "b.html": b"<p>No main</p>",
        "c.pdf": b"%PDF-1.4 junk",
        "deep/d": pdf("D"),
    }
    for name, data in (files | {"logo.png": b"\x89PNG\r\n\x1a\n" + bytes(9)}).items():
        (tmp_path / "in" / name).write_bytes(data)
    result = command("extract", "--format", "jsonl", "in", "missing.pdf", cwd=tmp_path)
    assert result.returncode == 3
    assert [(row["source"], row["status"], row["text"]) for row in json_lines(result.stdout)] == [
        ("in/a.html", "ok", "Good"),
        ("in/b.html", "needs_review", ""),
        ("in/c.pdf", "failed", ""),
        ("in/deep/d", "ok", "D"),
        ("missing.pdf", "failed", ""),
    ]


def test_dropped_text_shows_only_under_explain_and_never_as_data(tmp_path):
    (tmp_path / "a.html").write_text(page("<h1>Loans\x1b[2J</h1><p hidden>By Friday</p>"))
    plain, explained = (command("extract", *options, tmp_path / "a.html") for options in ([], ["--explain"]))
    assert plain.stdout == explained.stdout
    assert plain.stdout.startswith("# Loans") and "\x1b" not in plain.stdout
    assert ("Friday" in plain.stdout + plain.stderr, "Friday" in explained.stderr) == (False, True)


def test_crawl_sums_up_by_cause_and_makes_a_private_store(portal, tmp_path):
    portal["/"], portal["/a"] = page("Home", "/a", "/dead"), '<div id="c">A</div>'
    result = command("crawl", portal.origin, "--json", cwd=tmp_path)
    (summary,) = json_lines(result.stdout)
    assert result.returncode == 3
    assert summary.items() >= {"run": 1, "outcome": "complete", "new": 1, "needs_review": 1, "skipped": 1}.items()
    assert "no_main (1). Name the content" in result.stderr
    assert summary["head"] in result.stderr
    store = tmp_path / "portal-store"
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (store, *store.iterdir()))
    assert command("crawl", portal.origin, "--main", "main, #c", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["crawl"], 2, "nothing to crawl"),
        (["crawl", "--config", "nowhere.toml"], 2, "cannot read nowhere.toml"),
        (["crawl", "http://127.0.0.1:1/", "--main", "div >"], 2, "--main"),
        (["crawl", "http://127.0.0.1:1/"], 1, "cannot connect to 127.0.0.1:1"),
        (["crawl", "http://127.0.0.1:1/", "--store", "junk"], 1, "not a database"),
        (["crawl", "http://127.0.0.1:1/", "--store", "foreign"], 1, "not a portal-extract store"),
        (["extract", "http://127.0.0.1:1/"], 3, "cannot connect to 127.0.0.1:1"),
    ],
)
def test_bad_input_is_a_message(tmp_path, arguments, code, message):
    for name in ("junk", "foreign"):
        (tmp_path / name).mkdir()
    (tmp_path / "junk" / "portal.sqlite").write_text("not SQLite, " * 20)
    sqlite3.connect(tmp_path / "foreign" / "portal.sqlite").execute("CREATE TABLE notes (text)").connection.close()
    result = command(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (code, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
