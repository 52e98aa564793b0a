"""show and status."""

import hashlib
from pathlib import Path

import pytest

from tests.support.files import pdf

pytestmark = pytest.mark.usefixtures("store")


def test_a_document_at_a_run_or_a_date(cli, sql):
    sql("UPDATE runs SET finished_at = '2026-03-0' || (2 * id) || 'T12:00:00Z'")
    assert "by Wednesday" in cli("show", "/loans").out
    assert "by Tuesday" in cli("show", "/loans", "--run", 1).out
    assert "by Tuesday" in cli("show", "/loans", "--at", "2026-03-03").out
    assert "by Tuesday" in cli("show", "/loans", "--at", "2026-03-04T14:59+03:00").out
    assert "by Wednesday" in cli("show", "/loans", "--at", "2026-03-04").out
    assert "not yet fetched" in cli("show", "/loans", "--at", "2026-03-01").out


def test_dropped_text_shows_only_when_explained(cli):
    assert "Friday" not in cli("show", "/loans").out + cli("show", "/loans", "--format", "jsonl").out
    explained = cli("show", "/loans", "--explain").out
    assert "text: Return tools by Friday." in explained
    assert "site.css" in explained
    (record,) = cli("show", "/loans", "--explain", "--format", "jsonl").records
    assert (record["run"], record["removed"][0]["text"]) == (2, "Return tools by Friday.")


def test_portal_text_cannot_drive_the_terminal(cli):
    out = cli("show", "/odd", "--explain").out
    assert "\\x1b[2J" in out
    assert "\x1b" not in out


def test_the_original_bytes_are_those_of_the_version(cli, sql):
    cli("show", "/files/fees.pdf", "--original", "--output", "fees.pdf")
    assert Path("fees.pdf").read_bytes() == pdf("The late fee is 12 dinars.")
    (record,) = cli("show", "/loans", "--run", 1, "--format", "jsonl").records
    assert hashlib.sha256(cli("show", "/loans", "--run", 1, "--original").out.encode()).hexdigest() == record["sha256"]
    assert "Parking" in cli("show", "/broken", "--original").out
    sql(f"UPDATE blobs SET data = (SELECT data FROM blobs WHERE id = 1) WHERE sha256 = '{record['sha256']}'")
    assert cli("show", "/loans", "--run", 1, "--original").code == 1


def test_documents_without_a_current_text_say_why(cli):
    broken, removed = cli("show", "/broken"), cli("show", "/old")
    assert (broken.code, "needs_review, no_main" in broken.out, "Parking" in broken.out) == (3, True, False)
    assert "removed by run 2; `--run 1` shows its last text" in removed.out
    assert "typewriters" in cli("show", "/old", "--run", 1).out
    assert "stale" in cli("show", "/files/fees.pdf").out


def test_the_history_lists_every_state(cli):
    assert [(v["run"], v["change"]) for v in cli("show", "/travel", "--history", "--format", "jsonl").records] == [
        (1, "new"),
        (3, None),
    ]
    assert "changed (portal)" in cli("show", "/loans", "--history").out


def test_a_url_may_be_typed_in_any_spelling(cli, story):
    spellings = ["/ar/لائحة", f" {story.origin.upper()}/ar/لائحة#م14", "/ar/%d9%84%d8%a7%d8%a6%d8%ad%d8%a9"]
    assert all("المادة 14" in cli("show", spelling).out for spelling in spellings)
    for unknown in ("/loan", "loans", "http://[", "/\udcff"):
        assert cli("show", unknown).code == 2
    assert f"the nearest is {story.origin}/loans" in cli("show", "/loan").err


def test_status_counts_what_the_store_holds(cli, story):
    (status,) = cli("status", "--format", "jsonl", "--runs", 2).records
    assert [run["run"] for run in status["runs"]] == [3, 2]
    assert (status["documents"], status["stale"], status["labels"]) == (7, 1, {"HR": 2, "internal": 5})
    assert status["cases"] == {"no_main": 1, "http_error": 1}
    assert story.reports[-1].head in cli("status").out


def test_status_fails_when_the_last_good_crawl_is_too_old(cli, sql):
    assert cli("status", "--max-age", "1h").code == 0
    sql("UPDATE runs SET finished_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-40 hours') WHERE id < 3")
    sql("UPDATE runs SET outcome = 'aborted' WHERE id = 3")
    cli("review", "--dismiss", "/broken")  # a recent run, but no crawl
    assert [cli("status", "--max-age", age).code for age in ("36h", "2d", "soon")] == [1, 0, 2]
    sql("UPDATE runs SET outcome = 'partial'")
    assert cli("status", "--max-age", "52w").code == 1
