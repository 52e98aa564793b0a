"""Writing to a store. The caller holds its write lock."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import astuple, replace

from portal_extract.extraction.extract import sha256
from portal_extract.reasons import Reason
from portal_extract.store import chain, packing, seals, search_index
from portal_extract.store.database import Database, columns
from portal_extract.store.migration import APPLICATION_ID, FORMAT_VERSION, migrate, schema_script
from portal_extract.store.records import (
    Case,
    Counts,
    Decision,
    Entry,
    Extracted,
    Outcome,
    Page,
    Publication,
    Run,
    RunKind,
    Snapshot,
)
from portal_extract.utils.clock import stamp


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def to_row(record: msgspec.Struct) -> list[object]:
    return [_json(value) if isinstance(value, dict | tuple) else value for value in astuple(record)]


class Writer(Database):
    def __init__(self, folder: str | Path) -> None:
        self._tip: tuple[int, bytes] | None = None
        self._is_grouping = False
        super().__init__(folder)

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self.path.touch(mode=0o600)  # SQLite gives its other files the same mode
        connection = sqlite3.connect(self.path, isolation_level=None, timeout=30)
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {schema_script()} {marks} COMMIT;")
        # A power cut can lose the last entries of a run but never corrupts it; `durable` covers what is published.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA wal_autocheckpoint = 8000")  # pages; each checkpoint waits for the disk
        return connection

    def _prepare(self) -> None:
        if self.format < FORMAT_VERSION:
            with self.transaction(durable=True):
                migrate(self.connection, self.format)
                search_index.fill(self, "search")
            self.format = FORMAT_VERSION

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        with self.errors():
            if durable:
                self.commit()
                self.connection.execute("PRAGMA synchronous = FULL")
            try:
                if not self.connection.in_transaction:
                    self.connection.execute("BEGIN IMMEDIATE")
                yield
                if durable or not self._is_grouping:
                    self.connection.commit()
            except BaseException:
                self._roll_back()
                raise
            finally:
                if durable:
                    self.connection.execute("PRAGMA synchronous = NORMAL")

    def group_commits(self) -> None:
        """From now on, transactions that are not durable wait for `commit`. One that fails takes the waiting ones."""
        self._is_grouping = True

    def commit(self) -> None:
        with self.errors():
            try:
                self.connection.commit()
            except sqlite3.Error:
                self._roll_back()
                raise

    def _roll_back(self) -> None:
        self._tip = None
        self.connection.rollback()

    def _insert(self, table: str, names: str, values: Sequence[object]) -> int:
        cursor = self.connection.execute(f"INSERT INTO {table} ({names}) VALUES (?{', ?' * (len(values) - 1)})", values)
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def _insert_once(self, table: str, record: Snapshot | Extracted) -> int:
        row = to_row(record)
        digest = chain.digest(row)
        known: int | None = self.value(f"SELECT id FROM {table} WHERE digest = ?", digest)
        return known or self._insert(table, f"digest, {columns(type(record))}", [digest, *row])

    def rewrite_extraction(self, extraction: int, row: Sequence[object]) -> None:
        """Its digest stays, since the log cites it."""
        places = ", ".join("?" * len(row))
        self.connection.execute(
            f"UPDATE extractions SET ({columns(Extracted)}) = ({places}) WHERE id = ?", (*row, extraction)
        )

    def delete_blobs(self, hashes: Iterable[str]) -> None:
        self.connection.executemany("DELETE FROM blobs WHERE sha256 = ?", [(each,) for each in hashes])

    def keep_row_ids(self, publication: int, ids: Mapping[str, list[str]]) -> None:
        rows = [(publication, unit, _json(each)) for unit, each in ids.items()]
        self.connection.executemany("INSERT OR IGNORE INTO erased_rows VALUES (?, ?, ?)", rows)

    def add_bytes(self, data: bytes, digest: str | None = None) -> str:
        digest = digest or sha256(data)
        if not self.has_blob(digest):
            self._insert("blobs", "sha256, data", (digest, packing.compress(data)))
        return digest

    def add_snapshot(self, snapshot: Snapshot, data: bytes | None) -> int:
        """`data` may be None when the bytes are stored already."""
        if data is not None:
            self.add_bytes(data, snapshot.sha256)
        for picture in snapshot.sheets.values():
            if picture.data is not None:
                self.add_bytes(picture.data, picture.sha256)
        sheets = {url: replace(sheet, data=None) for url, sheet in snapshot.sheets.items()}
        return self._insert_once("snapshots", replace(snapshot, sheets=sheets))

    def add_extraction(self, packed: packing.Packed) -> int:
        for blob in (packed.content, packed.removed):
            if blob is None or self.has_blob(blob.sha256):
                continue
            blob_id = self._insert("blobs", "sha256, data", astuple(blob))
            if blob is packed.content:
                search_index.add(self, "search", blob_id, packed.search_texts)
        extraction = self._insert_once("extractions", packed.record)
        if self.value("SELECT reason FROM extractions WHERE id = ?", extraction) == Reason.ERASED:
            self.rewrite_extraction(extraction, to_row(packed.record))  # the erasure was lifted, and the text is back
        return extraction

    def _chain_tip(self) -> tuple[int, bytes]:
        """The last sequence number, and the hash that the next link starts from."""
        if self._tip is None:
            entry = self.connection.execute("SELECT seq, run, hash FROM log ORDER BY seq DESC LIMIT 1").fetchone()
            seq, run, head = entry or (0, 0, chain.GENESIS)
            sealed = self.value("SELECT head FROM runs WHERE head NOT NULL AND id >= ? ORDER BY id DESC LIMIT 1", run)
            self._tip = seq, bytes.fromhex(sealed) if sealed else head
        return self._tip

    def append(self, entry: Entry) -> int:
        seq, previous = self._chain_tip()
        row = (seq + 1, *astuple(entry), chain.url_key(entry.url))
        snapshot = entry.snapshot and self.value("SELECT digest FROM snapshots WHERE id = ?", entry.snapshot)
        extraction = entry.extraction and self.value("SELECT digest FROM extractions WHERE id = ?", entry.extraction)
        self._tip = seq + 1, chain.link(previous, row, snapshot or None, extraction or None)
        return self._insert("log", f"seq, {columns(Entry)}, url_key, hash", (*row, self._tip[1]))

    def save_page(self, page: Page) -> None:
        self.connection.execute(
            "INSERT INTO pages VALUES (?, ?, ?) ON CONFLICT (url, stylesheet) DO UPDATE SET state = excluded.state",
            (page.url, page.role == "stylesheet", _json(page)),
        )

    def forget_page(self, url: str) -> None:
        self.connection.execute("DELETE FROM pages WHERE url = ? AND NOT stylesheet", (url,))

    def publish(self, publication: Publication) -> None:
        self._insert("publications", columns(Publication), astuple(publication))

    def mark_publication(self, marked: Publication) -> None:
        """Only for one that the open run has published, before it is sealed."""
        sql = "UPDATE publications SET obsolete = ?, superseded = ? WHERE url = ? AND run = ?"
        self.connection.execute(sql, (marked.obsolete, marked.superseded, marked.url, marked.run))

    def replace_cases(self, cases: Iterable[Case]) -> None:
        self.connection.execute("DELETE FROM cases")
        self.connection.executemany("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?)", map(astuple, cases))

    def add_decision(self, seq: int, decision: Decision) -> None:
        self._insert("decisions", f"seq, {columns(Decision)}", (seq, *astuple(decision)))

    def begin_run(self, kind: RunKind, config: object) -> int:
        with self.transaction(durable=True):
            for killed in list(self.select(Run, "runs WHERE head IS NULL")):
                self.finish_run(killed.id, "aborted", "it ended without settling", Counts())
            return self._insert("runs", "kind, started_at, config", (kind, stamp(), _json(config)))

    def finish_run(self, run: int, outcome: Outcome, message: str | None, counts: Counts) -> str:
        """Seal the run and what it published into the chain, and give the new head."""
        seq, previous = self._chain_tip()
        self.connection.execute(
            "UPDATE runs SET finished_at = ?, outcome = ?, message = ?, counts = ?, last_seq = ? WHERE id = ?",
            (stamp(), outcome, message, _json(counts), seq, run),
        )
        row = self.connection.execute(f"SELECT {columns(Run)} FROM runs WHERE id = ?", (run,)).fetchone()
        published = self.connection.execute("SELECT * FROM publications WHERE run = ? ORDER BY id", (run,))
        seal = seals.seal_of(self.connection, run, os.urandom(32), chain.run_digest(previous, row[:-1], published))
        self.connection.execute("REPLACE INTO seals VALUES (?, ?, ?, ?)", seal)
        head = chain.head(seals.head_before(self.connection, run), seal.summary, seal.root)
        self.connection.execute("UPDATE runs SET head = ? WHERE id = ?", (head.hex(), run))
        self._tip = seq, head
        return head.hex()


class ScratchCopy(Writer):
    """A copy to try a change on. SQLite keeps it in a file with no name, so it outlasts no crash."""

    def __init__(self, store: Database) -> None:
        self._original = store.connection
        super().__init__(store.folder)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect("", isolation_level=None)
        self._original.backup(connection)
        return connection
