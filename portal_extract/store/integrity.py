"""Checking a store against its own hashes. Nothing read here is trusted to have the right type."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from msgspec import Struct

from portal_extract.extraction.extract import sha256
from portal_extract.store import chain, packing, retention, seals, search_index
from portal_extract.store.database import Database, columns
from portal_extract.store.migration import FORMAT_VERSION, current_schema, schema_of
from portal_extract.store.records import Entry, Extracted, Run, Snapshot
from portal_extract.store.search_index import Progress

_LISTED_FAULTS = 100
_ENTRIES_PER_REPORT = 1000  # of progress
_PICTURE = "the picture"
_SOURCE = "its source"


class Fault(Struct, frozen=True):
    message: str
    seq: int | None = None  # the first log entry that it bears on
    url: str | None = None


class Verdict(Struct):
    faults: list[Fault] = []  # the first hundred; those of the log come first, in its order
    fault_count: int = 0
    entries: int = 0
    snapshots: int = 0
    extractions: int = 0
    publications: int = 0
    run: int | None = None  # the last one that is sealed
    head: str | None = None  # of the chain after that run
    erased: int = 0  # URLs, whose hashes alone are kept
    anchored_run: int | None = None  # the run whose head was given

    @property
    def ok(self) -> bool:
        return not self.fault_count


class _Evidence(Struct):
    """The rows of one table that log entries cite."""

    digests: dict[int, str] = {}
    flaws: dict[int, str] = {}  # each is reported once, at the first entry that cites it


def check(store: Database, head: str | None, progress: Progress) -> Verdict:
    """`head` is the start of a head that was kept elsewhere, in lower case."""
    store.connection.text_factory = partial(bytes.decode, errors="surrogateescape")
    try:
        with store.reading():
            return _Check(store, head, progress).run()
    finally:
        store.connection.text_factory = str


def _plain(row: Sequence[Any]) -> Sequence[Any]:
    """No hashed column holds bytes, so a row that does only needs to hash differently."""
    return [[value.hex()] if isinstance(value, bytes) else value for value in row] if bytes in map(type, row) else row


class _Check:
    def __init__(self, store: Database, head: str | None, progress: Progress) -> None:
        self._store, self._execute, self._kept_head, self._progress = store, store.connection.execute, head, progress
        self._verdict = Verdict()
        self._tip = self._head = chain.GENESIS
        self._faults_before_run = 0
        self._erasures: dict[str, retention.Erasure] = {}
        self._erased = retention.ErasedEvidence(set(), set())
        self._blank_digests: set[str] = set()
        self._repeated_snapshots = cache(lambda url: set(retention.repeated_snapshots(store, url)))
        self._sound_blobs: set[str] = set()
        self._bad_blobs: set[str] = set()
        self._cited_blobs: set[str] = set()

    def run(self) -> Verdict:
        if self._tables_stand():
            self._check_blobs()
            self._read_erasures()
            snapshots, extractions = self._evidence("snapshots", Snapshot), self._evidence("extractions", Extracted)
            self._verdict.snapshots, self._verdict.extractions = len(snapshots.digests), len(extractions.digests)
            self._check_chain(snapshots, extractions)
            for flaw in (*snapshots.flaws.values(), *extractions.flaws.values()):
                self._fault(flaw)
            for blob in sorted(self._bad_blobs - self._cited_blobs):
                self._fault(f"the stored bytes {blob} were altered")
            self._check_referrers()
            self._check_decisions()
            self._check_file()
        # After a fault, the texts that the index is compared with are in doubt. An old format's index is not used.
        if self._verdict.ok and self._store.format == FORMAT_VERSION:
            self._check_search_index()
        if self._kept_head and self._verdict.anchored_run is None:
            self._fault(f"no intact run has the head {self._kept_head}: the log was cut short or rewritten")
        return self._verdict

    def _fault(self, message: str, seq: int | None = None, url: object = None) -> None:
        self._verdict.fault_count += 1
        if len(self._verdict.faults) < _LISTED_FAULTS:
            self._verdict.faults.append(Fault(_legible(message), seq, None if url is None else _legible(url)))

    def _tables_stand(self) -> bool:
        """Auditors may add indexes and views of their own, but no trigger."""
        found, is_current, stand = schema_of(self._store.connection), self._store.format == FORMAT_VERSION, True
        for name, wanted in current_schema().items():
            if not is_current and (name not in found or wanted.kind == "table"):
                continue  # an earlier format has fewer tables and columns, and its hashes vouch for those that it has
            # Migration adds columns, which rewords the SQL of a table.
            if name not in found or (found[name].columns or found[name].sql) != (wanted.columns or wanted.sql):
                self._fault(f"the {wanted.kind} {name} is missing or was redefined")
                stand = stand and wanted.kind != "table"
        for name in sorted(name for name, each in found.items() if each.kind == "trigger"):
            self._fault(f"the trigger {name} was added")
        return stand

    def _check_blobs(self) -> None:
        total = self._store.value("SELECT count(*) FROM blobs")
        for done, (name, data) in enumerate(self._execute("SELECT CAST(sha256 AS TEXT), data FROM blobs")):
            self._progress("stored bytes", done, total)
            try:
                sound = sha256(packing.decompress(data)) == name
            except (packing.ZstdError, TypeError):
                sound = False
            (self._sound_blobs if sound else self._bad_blobs).add(name)

    def _read_erasures(self) -> None:
        self._erasures = retention.erasures(self._store)
        self._verdict.erased = len(self._erasures)
        # A forged row may hold any type. It then excuses nothing, and the chain shows it.
        with suppress(TypeError, sqlite3.OperationalError):
            self._erased = retention.erased_evidence(self._store, self._erasures)
            blanks = """SELECT value FROM runs, json_each(config, '$.erased_extractions')
                WHERE kind = 'review' AND head NOT NULL"""
            self._blank_digests = {digest for (digest,) in self._execute(blanks)}

    def _evidence(self, table: str, kind: type[Snapshot | Extracted]) -> _Evidence:
        found, noun = _Evidence(), table.removesuffix("s")
        for row_id, digest, *row in self._execute(f"SELECT id, digest, {columns(kind)} FROM {table}"):
            found.digests[row_id] = str(digest)
            values = dict(zip(kind.__struct_fields__, row, strict=True))
            if (actual := chain.digest(_plain(row))) != digest:
                is_blank = actual in self._blank_digests and values.get("reason") == "erased" and not values["content"]
                if not (is_blank and row_id in self._erased.extractions):
                    found.flaws[row_id] = f"{noun} {row_id} was altered"
                continue
            for blob, what in _blobs_of(values):
                if blob in self._sound_blobs or (what == _SOURCE and self._may_lack_bytes(row_id, values)):
                    continue
                if what.startswith(_PICTURE) and row_id in self._erased.snapshots:
                    continue
                self._cited_blobs.add(blob)
                fate = "were altered" if blob in self._bad_blobs else "are missing"
                found.flaws[row_id] = f"the bytes of {what} ({blob}) {fate}"
        return found

    def _may_lack_bytes(self, snapshot: int, values: dict[str, Any]) -> bool:
        if values["sha256"] in self._bad_blobs:
            return False
        return snapshot in self._erased.snapshots or snapshot in self._repeated_snapshots(values["url"])

    def _is_erased(self, url: str, *, seq: int = 0, run: int = 0) -> bool:
        return url in self._erasures and seq <= self._erasures[url].seq and run <= self._erasures[url].run

    def _check_referrers(self) -> None:
        sql = """SELECT url, run, referrers FROM publications WHERE referrers NOT NULL AND NOT EXISTS (
            SELECT 1 FROM runs, json_each(CASE WHEN json_valid(config) THEN config END, '$.erased_referrers')
            WHERE kind = 'review' AND head NOT NULL AND value = referrers
            AND value NOT IN (SELECT sha256 FROM blobs))"""
        for url, run, blob in self._execute(sql):
            if blob not in self._sound_blobs and not (isinstance(run, int) and self._is_erased(url, run=run)):
                self._fault(f"the list of pages that link to it in run {run} is missing or was altered", None, url)

    def _check_chain(self, snapshots: _Evidence, extractions: _Evidence) -> None:
        runs = self._execute(f"SELECT {columns(Run)} FROM runs ORDER BY id DESC").fetchall()
        total, last = self._store.value("SELECT count(*) FROM log"), 0
        last_of_format_1 = self._store.last_seq_of_format_1()
        for *row, stored in self._execute(f"SELECT seq, {columns(Entry)}, url_key, hash FROM log ORDER BY seq"):
            seq, run, _, url, *_, snapshot, extraction, _ = row
            while runs and isinstance(end := runs[-1][-2], int) and end < seq:
                self._check_seal(Run(*runs.pop()), last)
            cited = snapshots.digests.get(snapshot), extractions.digests.get(extraction)
            link = chain.link(self._tip, _plain(row), *cited, format_1=seq <= last_of_format_1)
            flaws = [snapshots.flaws.pop(snapshot, None), extractions.flaws.pop(extraction, None)]
            if seq > last + 1:
                self._fault(f"it is missing, and the log goes on at entry {seq}", last + 1)
            elif link != stored and not any(flaws):
                flaws.append("it does not match its hash: it, or the evidence that it cites, was altered or removed")
            elif not runs or runs[-1][0] != run:
                flaws.append(f"it lies outside its run, {run}")
            elif chain.is_erased(row[chain.MESSAGE]) and not self._is_erased(url, seq=seq):
                flaws.append("its message was taken out, but the URL was never erased")
            for flaw in filter(None, flaws):
                self._fault(flaw, seq, url)
            # Going on from the stored hash finds later alterations too.
            self._tip, last = stored if isinstance(stored, bytes) else link, seq
            self._verdict.entries += 1
            if not seq % _ENTRIES_PER_REPORT:
                self._progress("log entries", self._verdict.entries, total)
        while runs:
            run = Run(*runs.pop())
            if runs or (run.finished_at, run.outcome, run.message, run.counts, run.last_seq, run.head) != (None,) * 6:
                self._check_seal(run, last)
        if strays := self._store.value("SELECT count(*) FROM publications") - self._verdict.publications:
            self._fault(f"{strays:,} rows of publications belong to no sealed run")

    def _check_seal(self, run: Run, last: int) -> None:
        row = [getattr(run, name) for name in Run.__struct_fields__[:-1]]
        published = self._execute("SELECT * FROM publications WHERE run = ? ORDER BY id", (run.id,)).fetchall()
        self._verdict.publications += len(published)
        self._tip = self._head_of(run, chain.run_digest(self._tip, _plain(row), map(_plain, published)))
        head = self._tip.hex()
        if isinstance(run.last_seq, int) and run.last_seq > last:
            self._fault(f"it is missing: run {run.id} ended at entry {run.last_seq}", last + 1)
        elif head != run.head and self._verdict.fault_count == self._faults_before_run:  # else an entry is the cause
            self._fault(f"run {run.id} does not match its head: its record, or what it published, was altered")
        elif self._kept_head and self._verdict.ok and head.startswith(self._kept_head):
            self._verdict.anchored_run = run.id
        if head != run.head and (stored := _from_hex(run.head)):
            self._tip = stored
        self._faults_before_run = self._verdict.fault_count
        self._verdict.run, self._verdict.head, self._head = run.id, head, self._tip

    def _head_of(self, run: Run, run_digest: bytes) -> bytes:
        stored = self._execute("SELECT run, CAST(secret AS BLOB), summary, root FROM seals WHERE run = ?", (run.id,))
        if (row := stored.fetchone()) is None:
            return run_digest  # a run of format 1
        try:
            seal = seals.seal_of(self._store.connection, run.id, row[1], run_digest)
        except (TypeError, UnicodeError):  # a column was given bytes, which no record holds
            return run_digest
        head = chain.head(self._head, seal.summary, seal.root)
        if seal != row and head.hex() == run.head:
            self._fault(f"the seal of run {run.id} was altered")
        return head

    def _check_decisions(self) -> None:
        logged = """SELECT seq, event, log.url, sha256, reason FROM log
            LEFT JOIN snapshots ON snapshots.id = snapshot WHERE event IN ('accept', 'dismiss', 'reopen')"""
        stored = "SELECT seq, event, url, sha256, reason FROM decisions"
        differing = {row[0]: row[2] for row in set(self._execute(logged)) ^ set(self._execute(stored))}
        for seq, url in sorted(differing.items()):
            self._fault("the table decisions does not say what this entry says", seq, url)

    def _check_file(self) -> None:
        """An index that disagrees with its table would hide rows from queries."""
        tables = ("runs", "blobs", "snapshots", "extractions", "log", "publications", "decisions")
        for done, table in enumerate(tables):
            self._progress("tables", done, len(tables))
            if (result := self._store.value(f"PRAGMA main.integrity_check({table})")) != "ok":
                self._fault(f"SQLite finds the table {table} damaged: {result}")

    def _check_search_index(self) -> None:
        try:
            with self._store.temporary_tables():
                faithful = search_index.is_faithful(self._store, self._progress)
        except sqlite3.OperationalError:  # such as a full temporary folder, which says nothing of the index
            raise
        except sqlite3.DatabaseError:
            faithful = False
        if not faithful:
            self._fault("the search index does not match the texts; `portal-extract search --reindex` rebuilds it")


def _blobs_of(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    names = {"sha256": _SOURCE, "content": "its text", "removed": "its dropped fragments"}
    yield from ((str(row[column]), what) for column, what in names.items() if row.get(column))
    try:
        sheets = [
            (sheet["sha256"], f"{_PICTURE if sheet['content_type'].startswith('image/') else 'the stylesheet'} {url}")
            for url, sheet in json.loads(row.get("sheets", "{}")).items()
        ]
    except (ValueError, TypeError, KeyError, AttributeError):  # a forged row, whose digest breaks the chain
        return
    yield from ((str(blob), what) for blob, what in sheets if blob)


def _from_hex(text: Any) -> bytes | None:
    try:
        return bytes.fromhex(text)
    except (ValueError, TypeError):
        return None


def _legible(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()
