import sqlite3
from contextlib import closing

import pytest

from portal_extract import Store
from portal_extract.store import chain, packing
from portal_extract.store.records import Counts, Entry
from portal_extract.store.writer import Writer

SEALED_TABLES = ("log", "runs", "blobs", "snapshots", "extractions", "publications", "decisions", "seals")
LOANS_ENTRY = "(SELECT min(seq) FROM log WHERE url LIKE '%/loans')"


def faults(store, head=None):
    with Store(store) as opened:
        return opened.verify(head).faults


def test_an_untouched_store_is_intact(cli, store, story):
    result = cli("verify")
    assert result.code == 0
    assert f"Head after run 3: {story.reports[-1].head}" in result.out
    for report in story.reports:
        assert (
            cli("verify", "--head", report.head.upper(), "--format", "jsonl").records[0]["anchored_run"] == report.run
        )
    assert cli("verify", "--head", "f" * 64).code == 1
    assert cli("verify", "--head", "abc").code == 2


@pytest.mark.parametrize("table", SEALED_TABLES)
def test_editing_any_column_or_deleting_a_row_is_caught(store, table):
    with Store(store) as opened:
        opened.dismiss("/broken")
    with closing(sqlite3.connect(store / "portal.sqlite", isolation_level=None)) as live:
        pristine = sqlite3.connect(":memory:")
        live.backup(pristine)
        # Of blobs, one that the log cites: the others are working state.
        where = "sha256 IN (SELECT content FROM extractions)" if table == "blobs" else "1"
        for end in ("min", "max"):
            row = f"rowid = (SELECT {end}(rowid) FROM {table} WHERE {where})"
            edits = [f"DELETE FROM {table} WHERE {row}"]
            for _, column, kind, _, _, is_key in live.execute(f"PRAGMA table_info({table})").fetchall():
                value = f"coalesce({column}, 0) + 1000" if kind == "INTEGER" else f"coalesce({column}, '') || 'x'"
                odd = [] if is_key or end == "max" else ["x'ff00'", "CAST(x'ff' AS TEXT)"]
                edits += [f"UPDATE {table} SET {column} = {new} WHERE {row}" for new in (value, *odd)]
            for edit in edits:
                live.execute(edit)
                assert faults(store), edit
                pristine.backup(live)
        pristine.close()
    assert not faults(store)


def test_the_first_bad_entry_is_named_and_later_ones_too(cli, sql):
    sql("UPDATE log SET http_status = 418 WHERE seq IN (4, 20); DELETE FROM log WHERE seq = 9")
    result = cli("verify")
    assert result.code == 1
    assert [line.split()[3].strip(":") for line in result.out.splitlines()[:-1]] == ["4", "9", "20"]


@pytest.mark.parametrize(
    ("blob", "what"),
    [
        (
            f"SELECT content FROM extractions WHERE id = (SELECT extraction FROM log WHERE seq = {LOANS_ENTRY})",
            "its text",
        ),
        (
            f"SELECT removed FROM extractions WHERE id = (SELECT extraction FROM log WHERE seq = {LOANS_ENTRY})",
            "dropped",
        ),
        (f"SELECT sha256 FROM log_entries WHERE seq = {LOANS_ENTRY}", "its source"),
        ("SELECT value ->> 'sha256' FROM snapshots, json_each(sheets)", "its "),
    ],
)
def test_a_swapped_text_snapshot_or_sheet_is_traced_to_an_entry(store, sql, blob, what):
    sql(f"UPDATE blobs SET data = x'{packing.compress(b'[]').hex()}' WHERE sha256 IN ({blob})")
    first = faults(store)[0]
    assert first.url.endswith(("/loans", "/site.css"))
    assert "were altered" in first.message
    assert what.strip() in first.message or "stylesheet" in first.message


def test_a_forged_extraction_with_a_fresh_digest_breaks_the_chain(store):
    with Writer(store) as writer:
        row = list(writer.connection.execute("SELECT * FROM extractions WHERE id = 1").fetchone())
        row[8] = "A forged title"
        writer.connection.execute(
            "UPDATE extractions SET title = ?, digest = ? WHERE id = 1", (row[8], chain.digest(row[2:]))
        )
    assert "does not match its hash" in faults(store)[0].message


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TEMP TABLE added AS SELECT * FROM publications WHERE change = 'removed';"
        "UPDATE added SET id = NULL, run = 9, change = 'new'; INSERT INTO publications SELECT * FROM added",
        "INSERT INTO decisions VALUES (2, 'accept', 'http://127.0.0.1/scan.pdf', NULL, 'low_confidence')",
        "DROP VIEW log_entries; CREATE VIEW log_entries AS SELECT * FROM log WHERE seq != 3",
        "CREATE TRIGGER quiet AFTER INSERT ON publications BEGIN SELECT 1; END",
        "DROP TABLE decisions",
        "UPDATE runs SET head = NULL WHERE id = 3",
        "DELETE FROM log",
    ],
)
def test_added_rows_and_altered_definitions_are_caught(store, sql, script):
    sql(script)
    assert faults(store)


@pytest.mark.parametrize(
    "script",
    [
        "INSERT INTO search (rowid, text) SELECT max(id) + 1, 'friday' FROM search_docsize",
        "INSERT INTO search (search) VALUES ('delete-all')",
        "INSERT INTO search (search, rowid, text) SELECT 'delete', rowid, 'salaries' FROM search('salaries')",
        "UPDATE search_data SET block = zeroblob(length(block)) WHERE id > 10",
        "UPDATE search_idx SET pgno = pgno + 20",
    ],
)
def test_an_altered_search_index_is_caught_and_can_be_rebuilt(cli, sql, script):
    sql(script)
    result = cli("verify")
    assert (result.code, "--reindex" in result.out) == (1, True)
    assert "Salaries" in cli("search", "--reindex", "salaries").out
    assert cli("verify").code == 0


def test_only_a_kept_head_shows_that_whole_runs_were_cut_off(store, sql, story):
    sql("DELETE FROM log WHERE run = 3; DELETE FROM publications WHERE run = 3; DELETE FROM runs WHERE id = 3")
    assert not faults(store)
    assert not faults(store, story.reports[1].head[:16])
    assert "cut short or rewritten" in faults(store, story.reports[2].head)[0].message
    with Writer(store) as writer:
        run = writer.begin_run("crawl", {})
        with writer.transaction():
            writer.finish_run(run, "complete", None, Counts())
    assert "cut short or rewritten" in faults(store, story.reports[2].head)[0].message


def test_a_well_hashed_entry_that_is_added_to_a_sealed_run_is_caught(store):
    with Writer(store) as writer, writer.transaction():
        writer.append(Entry(3, "fetch", "http://127.0.0.1/", "2026-01-01T00:00:00Z", 200, "ok"))
    with Writer(store) as writer:
        writer.begin_run("crawl", {})
    assert "outside its run" in faults(store)[0].message


def test_a_run_under_way_or_killed_is_no_fault(store):
    with Writer(store) as writer:
        for _ in range(2):  # the second seals the first as aborted
            entry = Entry(
                writer.begin_run("crawl", {}), "fetch", "http://127.0.0.1/", "2026-01-01T00:00:00Z", 200, "ok"
            )
            with writer.transaction():
                writer.append(entry)
            with writer.transaction():
                writer.append(entry)
                assert not faults(store)


def test_a_kept_head_vouches_for_no_run_after_an_altered_entry(store, sql, story):
    sql("UPDATE log SET http_status = 418 WHERE seq = 4")
    with Store(store) as opened:
        assert opened.verify(story.reports[-1].head).anchored_run is None


def test_an_index_that_hides_rows_is_caught(store, sql):
    sql("""CREATE INDEX empty ON log (url_key) WHERE seq < 0; PRAGMA writable_schema = ON;
        CREATE TEMP TABLE roots AS SELECT name, rootpage FROM sqlite_master WHERE name IN ('empty', 'log_by_url');
        UPDATE sqlite_master SET rootpage = (SELECT rootpage FROM roots WHERE name != sqlite_master.name)
        WHERE name IN ('empty', 'log_by_url')""")
    assert "finds the table log damaged" in str(faults(store))


def test_all_faults_are_counted_and_a_hundred_are_listed(store, sql):
    sql("""WITH RECURSIVE numbers (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers WHERE n < 120)
        INSERT INTO blobs (sha256, data) SELECT n, x'00' FROM numbers""")
    with Store(store) as opened:
        verdict = opened.verify()
    assert (verdict.fault_count, len(verdict.faults)) == (120, 100)


def test_an_entry_that_is_missing_at_the_end_of_the_log_is_named(store, sql):
    sql("DELETE FROM log WHERE seq = (SELECT max(seq) FROM log)")
    assert "it is missing: run 3 ended at entry" in faults(store)[0].message
