"""A store of each released format opens whole. Each holds the same history: two crawls and a dismissal.

That of format 3 also has an audience, a volatile line and an erasure.
"""

import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from portal_extract import Store, StoreError, UsageError, verify_bundle
from portal_extract.store.database import Database, sqlite_uri
from portal_extract.store.migration import FORMAT_VERSION
from portal_extract.store.writer import Writer

STORES = Path(__file__).parents[2] / "fixtures" / "stores"
HEADS = {int(version): heads for version, heads in json.loads((STORES / "heads.json").read_text()).items()}
# Migrates, and is killed at the given step of SQLite's virtual machine.
KILLED_MIGRATION = """
import itertools, os, signal, sys
from portal_extract.store.writer import Writer

class Doomed(Writer):
    def _prepare(self):
        steps = itertools.count()
        step = lambda: next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL)
        self.connection.set_progress_handler(step, 1)
        super()._prepare()

Doomed(sys.argv[1])
"""


def unpack(version, folder):
    (folder / "portal.sqlite").write_bytes(gzip.decompress((STORES / f"format-{version}.sqlite.gz").read_bytes()))


@pytest.mark.parametrize("version", sorted(HEADS))
def test_an_earlier_store_opens_whole_and_takes_a_new_run(version, tmp_path, portal):
    unpack(version, tmp_path)
    with Store(tmp_path) as store:
        assert not store.verify().faults
        assert {unquote(urlsplit(d.source).path): (d.text, d.access_level, d.stale) for d in store.export()} == {
            "/": ("Loans\nReturn tools by Tuesday.", "internal", False),
            "/a.docx": ("Travel is booked by the office.", "internal", True),
            "/hr/الإجازات": ("المادة 1\nالإجازة 30 يوماً.", "RH", False),
            "/pay.pdf": ("Salaries are paid monthly.", "RH", False),
        }
        assert "21" in store.show("/hr/الإجازات", run=1).document.text
        assert [version.change for version in store.history("/gone")] == ["new", "removed"]
        assert [hit.section for hit in store.search("الاجازه")] == ["المادة 1"]
        assert [case.reason for case in store.cases()] == ["http_error"]
    portal.store, portal["/"] = tmp_path, "<main>Another portal</main>"
    assert portal.crawl().counts.held_removals == 4
    assert_holds_its_heads(tmp_path, version)


def test_format_3_keeps_its_audience_its_volatile_line_and_its_erasure(tmp_path, portal):
    unpack(3, tmp_path)
    with Store(tmp_path) as store:
        assert store.verify().erased == 1
        assert not store.search("clerk")
        assert "volatile_lines" in [group.reason for group in store.review()]
        assert not store.replay(apply=True).changes
        assert len(list(store.export(access=["RH"]))) == 2
        (tmp_path / "pay.zip").write_bytes(store.bundle("/pay.pdf").data)
        assert verify_bundle(tmp_path / "pay.zip", store.verify().head).ok
    portal.store = tmp_path
    portal["/"] = "<main><h1>News</h1><p>The clerk of the second floor was away for nine weeks.</p></main>"
    assert portal.crawl().outcomes[f"{portal.origin}/"] == "erased"


def assert_holds_its_heads(folder, version=1):
    with Store(folder) as store:
        verdicts = [store.verify(head) for head in HEADS[version]]
        assert [(each.faults, each.anchored_run) for each in verdicts] == [([], n + 1) for n in range(len(verdicts))]
        assert [hit.section for hit in store.search("الاجازه")] == ["المادة 1"]


def format_of(folder):
    with closing(sqlite3.connect(folder / "portal.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_a_killed_migration_leaves_the_old_format_whole(tmp_path):
    step = 1
    while True:
        (folder := tmp_path / str(step)).mkdir()
        unpack(1, folder)
        code = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, folder, str(step)]).returncode
        assert (code, format_of(folder)) in ((-signal.SIGKILL, 1), (0, FORMAT_VERSION))
        assert_holds_its_heads(folder)
        Writer(folder).close()
        assert_holds_its_heads(folder)
        if code == 0:
            break
        step *= 4
    assert step > 1000


def test_an_old_entry_is_proved_from_the_first_new_head_and_can_be_erased(tmp_path):
    unpack(1, tmp_path)
    with Store(tmp_path) as store:
        with pytest.raises(UsageError, match="format 1"):
            store.bundle("/")
        seen = store.preview_erasure("/hr/الإجازات")
        assert [url.rpartition("/")[2] for url in seen.files + seen.others] == ["pay.pdf"]
        with Database(tmp_path) as untouched:
            assert untouched.format == 1
        head = store.erase("/hr/الإجازات", "a mistake", previewed=seen).head
        assert not store.search("الاجازه")
    with Store(tmp_path) as store:
        (tmp_path / "home.zip").write_bytes(store.bundle("/").data)
        assert all(store.verify(old).ok for old in HEADS[1])
    assert [verify_bundle(tmp_path / "home.zip", each).ok for each in (HEADS[1][-1], head)] == [False, True]


@pytest.mark.parametrize("state", ["format 1", "migrated", "copied with its write-ahead log"])
def test_reading_commands_leave_a_read_only_store_as_it_is(tmp_path, state):
    (live := tmp_path / "live").mkdir()
    unpack(1, live)
    if state == "migrated":
        Writer(live).close()
    with Writer(live) if state.startswith("copied") else nullcontext():
        folder = shutil.copytree(live, tmp_path / "backup", ignore=shutil.ignore_patterns("*-shm"))
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    for path in (*folder.iterdir(), folder):
        path.chmod(0o500)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root ignores modes

    def run(*arguments):
        program = [*unprivileged, sys.executable, "-m", "portal_extract", *arguments, "--store", folder]
        return subprocess.run(program, capture_output=True, text=True)

    for command in (
        "verify",
        "export",
        "search salaries",
        "show /pay.pdf",
        "log",
        "diff --since 1",
        "sample",
        "status",
    ):
        done = run(*command.split())
        assert (done.returncode in (0, 3), "error" in done.stderr, bool(done.stdout)) == (True, False, True), command
    assert "cannot write" in run("erase", "/pay.pdf", "--note", "why", "--yes").stderr
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    folder.chmod(0o700)


def test_a_later_format_is_refused_by_name(tmp_path):
    unpack(1, tmp_path)
    with closing(sqlite3.connect(tmp_path / "portal.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(StoreError, match="upgrade"):
        Store(tmp_path)


def test_the_uri_of_a_windows_share_names_no_host(tmp_path):
    class Share:
        def as_uri(self):  # as Windows gives it for a UNC path, with the server as its host
            return f"file:/{tmp_path}/portal.sqlite"

    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(Share().as_uri(), uri=True)
    unpack(2, tmp_path)
    with closing(sqlite3.connect(sqlite_uri(Share()), uri=True)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
