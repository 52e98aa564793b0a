"""Opening a store, and reading its evidence and published state."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from portal_extract.errors import StoreError
from portal_extract.model import Content, Removal, Sheet, Source
from portal_extract.reasons import Reason, Status
from portal_extract.store import chain, packing
from portal_extract.store.migration import APPLICATION_ID, FORMAT_VERSION, LATEST, present_as_current
from portal_extract.store.packing import Packed
from portal_extract.store.records import (
    Case,
    Decision,
    Extracted,
    Navigation,
    Page,
    Publication,
    Referrers,
    Run,
    Snapshot,
)

FILE_NAME = "portal.sqlite"
Row = TypeVar("Row", bound=msgspec.Struct)
Value = TypeVar("Value")


@cache
def columns(kind: type[msgspec.Struct]) -> str:
    return ", ".join(kind.__struct_fields__)


def from_row(kind: type[Row], row: Sequence[Any]) -> Row:
    values = dict(zip(kind.__struct_fields__, row, strict=True))
    for name in values.keys() & {"sheets", "hidden_links"}:
        values[name] = msgspec.json.decode(values[name])
    return msgspec.convert(values, kind, strict=False)


def sqlite_uri(path: Path) -> str:
    """SQLite refuses a URI that names a host, so the server of a Windows share goes into its path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class Database:
    """Read access. It works during a crawl; `reading()` holds one consistent view."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.path = self.folder / FILE_NAME
        self._sheet_data = lru_cache(maxsize=16)(self.blob)  # most pages share their sheets
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        with self.errors():
            self.connection = self._connect()
            self.format = self._checked_format()
            self._prepare()

    def _connect(self) -> sqlite3.Connection:
        if not self.path.is_file():
            raise StoreError(
                f"there is no store in {self.folder}; run `portal-extract crawl`, or name one with --store"
            )
        try:
            address = self._address()
        except OSError as error:
            raise StoreError(f"cannot read {error.filename}: {error.strerror}") from None
        return sqlite3.connect(address, uri=True, isolation_level=None, timeout=30, check_same_thread=False)

    def _address(self) -> str:
        """To read a database in WAL mode SQLite makes files beside it, which a read-only store does not allow."""
        path = self.path.absolute()
        log, log_index = path.with_name(f"{FILE_NAME}-wal"), path.with_name(f"{FILE_NAME}-shm")
        if (os.access(path, os.W_OK) and os.access(self.folder, os.W_OK)) or (log.exists() and log_index.exists()):
            return sqlite_uri(path)
        if not log.exists():
            return f"{sqlite_uri(path)}?immutable=1"
        self._copy = tempfile.TemporaryDirectory(prefix="portal-extract-")  # the log's last commits count too
        for file in (path, log):
            shutil.copyfile(file, Path(self._copy.name, file.name))
        return sqlite_uri(Path(self._copy.name, FILE_NAME))

    def _prepare(self) -> None:
        if self.format < FORMAT_VERSION:
            present_as_current(self.connection)
        self.connection.execute("PRAGMA query_only = ON")

    def _checked_format(self) -> int:
        application, version = self.value("PRAGMA application_id"), self.value("PRAGMA user_version")
        if application == APPLICATION_ID and 1 <= version <= FORMAT_VERSION:
            return int(version)
        empty = not self.value("SELECT count(*) FROM sqlite_master")
        self.close()
        if empty:
            raise StoreError(f"{self.path} is empty; run `portal-extract crawl`")
        if application != APPLICATION_ID:
            raise StoreError(f"{self.path} is not a portal-extract store")
        raise StoreError(f"{self.path} has format {version}, and this release reads up to {FORMAT_VERSION}; upgrade it")

    def copy_to(self, folder: Path) -> None:
        """The store as it stands at one moment, also during a crawl."""
        with self.errors(), closing(sqlite3.connect(folder / FILE_NAME)) as copy:
            self.connection.backup(copy)

    def close(self) -> None:
        self.connection.close()
        if self._copy:
            self._copy.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Name the store in the errors of SQLite and of damaged rows."""
        try:
            yield
        except (sqlite3.Error, packing.ZstdError, msgspec.DecodeError) as error:
            raise StoreError(f"cannot use {self.path}: {error}") from error

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Everything read inside sees the store as it stood at one moment."""
        outermost = not self.connection.in_transaction
        with self.errors():
            if outermost:
                self.connection.execute("BEGIN")
            try:
                yield
            finally:
                if outermost:
                    self.connection.rollback()

    @contextmanager
    def temporary_tables(self) -> Iterator[None]:
        """Lets a reader write to tables of its own."""
        before = self.value("PRAGMA query_only")
        self.connection.execute("PRAGMA query_only = OFF")
        try:
            yield
        finally:
            self.connection.execute(f"PRAGMA query_only = {before}")

    def last_seq_of_format_1(self) -> int:
        return int(self.value("SELECT last_seq FROM earlier_formats WHERE format = 1") or 0)

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.connection.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def rows(self, sql: str, parameters: Sequence[object] | dict[str, object] = ()) -> list[Any]:
        with self.errors():
            return self.connection.execute(sql, parameters).fetchall()

    def select(self, kind: type[Row], source: str, *parameters: object) -> Iterator[Row]:
        """Rows as structs. `source` is the SQL after FROM."""
        with self.errors():
            for row in self.connection.execute(f"SELECT {columns(kind)} FROM {source}", parameters):
                yield from_row(kind, row)

    def _by_id(self, kind: type[Row], table: str, row_id: int) -> Row:
        for found in self.select(kind, f"{table} WHERE id = ?", row_id):
            return found
        raise StoreError(f"row {row_id} of {table} is missing; run `portal-extract verify`")

    def blob(self, sha256: str) -> bytes:
        with self.errors():
            data = self.value("SELECT data FROM blobs WHERE sha256 = ?", sha256)
            if data is None:
                raise StoreError(f"the stored bytes {sha256} are missing; run `portal-extract verify`")
            return packing.decompress(data)

    def has_blob(self, sha256: str) -> bool:
        return bool(self.value("SELECT id FROM blobs WHERE sha256 = ?", sha256))

    def is_logged(self, url: str) -> bool:
        return bool(self.value("SELECT 1 FROM log WHERE url_key = ? AND url = ? LIMIT 1", chain.url_key(url), url))

    def stored_row(self, kind: type[Row], table: str, row_id: int) -> Sequence[object]:
        """The columns as SQLite holds them, which is how they are hashed."""
        return tuple(self.rows(f"SELECT {columns(kind)} FROM {table} WHERE id = ?", [row_id])[0])

    def snapshot(self, snapshot_id: int) -> Snapshot:
        return self._by_id(Snapshot, "snapshots", snapshot_id)

    def snapshots_with(self, sha256: str | None) -> list[int]:
        sql = "SELECT id FROM snapshots WHERE substr(sha256, 1, 8) = substr(?1, 1, 8) AND sha256 = ?1"
        return [snapshot for (snapshot,) in self.connection.execute(sql, (sha256,))]

    def source(self, snapshot: Snapshot, data: bytes | None = None) -> Source:
        """A snapshot with its bytes, ready to extract. Pass `data` if it is at hand."""
        sheets = {url: self.with_data(sheet) for url, sheet in snapshot.sheets.items()}
        return Source(snapshot.url, self.blob(snapshot.sha256) if data is None else data, snapshot.content_type, sheets)

    def with_data(self, sheet: Sheet) -> Sheet:
        if sheet.data is not None or not sheet.sha256:
            return sheet
        read = self.blob if sheet.is_picture else self._sheet_data
        return msgspec.structs.replace(sheet, data=read(sheet.sha256))

    def extraction(self, extraction_id: int) -> Extracted:
        return self._by_id(Extracted, "extractions", extraction_id)

    def extraction_by_key(self, key: str) -> Extracted | None:
        return next(self.select(Extracted, "extractions WHERE key = ? ORDER BY id DESC LIMIT 1", key), None)

    def decoded(self, blob: packing.Blob | str | None, kind: type[Value], default: Value) -> Value:
        """A blob is given by its hash, or whole if it is not stored yet."""
        if not blob:
            return default
        data = self.blob(blob) if isinstance(blob, str) else packing.decompress(blob.compressed)
        return msgspec.json.decode(data, type=kind)

    def content(self, of: Extracted | Packed) -> Content:
        blob = (of.content or of.record.content) if isinstance(of, Packed) else of.content
        return self.decoded(blob, Content, Content([]))

    def removals(self, of: Extracted | Packed) -> list[Removal]:
        blob = (of.removed or of.record.removed) if isinstance(of, Packed) else of.removed
        return self.decoded(blob, list[Removal], [])

    def navigation(self, page: Page) -> Navigation:
        return self.decoded(page.navigation, Navigation, Navigation())

    def referrers(self, publication: Publication) -> Referrers:
        return self.referrers_in(publication.referrers)

    def referrers_in(self, blob: str | None) -> Referrers:
        """The blob may be gone, since an erased page takes its link texts with it."""
        return self.decoded(blob if blob and self.has_blob(blob) else None, Referrers, Referrers())

    def runs(self, limit: int = -1) -> list[Run]:
        """Newest first."""
        return list(self.select(Run, "runs ORDER BY id DESC LIMIT ?", limit))

    def last_complete_crawl(self) -> Run | None:
        return next(self.select(Run, "runs WHERE kind = 'crawl' AND outcome = 'complete' ORDER BY id DESC"), None)

    def published(self, as_of_run: int = LATEST) -> Iterator[Publication]:
        """The documents in the export after a run, by URL."""
        latest = "SELECT max(id) FROM publications WHERE run <= ? GROUP BY url"
        source = f"publications WHERE id IN ({latest}) AND change IS NOT 'removed' ORDER BY url"
        return self.select(Publication, source, as_of_run)

    def publications_of(self, url: str) -> dict[int, Publication]:
        sql = f"SELECT id, {columns(Publication)} FROM publications WHERE url = ? ORDER BY id"
        return {number: from_row(Publication, row) for number, *row in self.connection.execute(sql, (url,))}

    def publications_up_to(self, run: int) -> list[Any]:
        """In their order, each with what can be known of it without opening its text."""
        sql = """SELECT p.id, run, p.url, change, access_level, media_type, title, referrers, audiences
            FROM publications p JOIN snapshots s ON s.id = snapshot JOIN extractions e ON e.id = extraction
            WHERE run <= ? ORDER BY p.id"""
        return self.rows(sql, [run])

    def first_run_with(self, url: str) -> int | None:
        """The first run in which a URL was a document, also one that failed."""
        sql = "SELECT min(run) FROM log WHERE url_key = ? AND url = ? AND status != 'skipped'"
        run: int | None = self.value(sql, chain.url_key(url), url)
        return run

    def ever_published(self) -> set[str]:
        return {url for (url,) in self.connection.execute("SELECT DISTINCT url FROM publications")}

    def page(self, url: str) -> Page | None:
        with self.errors():
            state = self.value("SELECT state FROM pages WHERE url = ? AND NOT stylesheet", url)
            return msgspec.json.decode(state, type=Page) if state else None

    def pages(self, *, stylesheets: bool = False) -> dict[str, Page]:
        """In the order in which they were first fetched."""
        decode = msgspec.json.Decoder(Page).decode
        with self.errors():
            rows = self.rows("SELECT state FROM pages WHERE stylesheet = ? ORDER BY rowid", [stylesheets])
            return {page.url: page for page in (decode(state) for (state,) in rows)}

    def cases(self) -> list[Case]:
        return list(self.select(Case, "cases ORDER BY url"))

    def open_cases(self) -> list[Case]:
        """The cases that are not dismissed."""
        dismissed = self.dismissed_cases()
        return [case for case in self.cases() if case not in dismissed]

    def dismissals(self) -> dict[Decision, int]:
        """Those that were not undone, each with its run."""
        sql = f"""SELECT (SELECT run FROM log WHERE log.seq = decisions.seq), {columns(Decision)} FROM decisions
            WHERE event IN ('dismiss', 'reopen') ORDER BY seq"""
        found: dict[Decision, int] = {}
        for run, event, url, sha256, reason in self.rows(sql):
            if event == "dismiss":
                found[Decision(event, url, sha256, Reason(reason))] = run
            else:  # it undoes the dismissals of earlier bytes too
                found = {each: run for each, run in found.items() if (each.url, each.reason) != (url, reason)}
        return found

    def dismissed_cases(self) -> dict[Case, int]:
        """Each with the run that dismissed it. A dismissal holds for the same bytes, with three exceptions.

        A failure is dismissed only while it lasts, so that a later outage shows. A kept label and a notice stay
        dismissed when the bytes change. A stale document's case returns with the next crawl: its old text is exported.
        """
        if not (dismissals := self.dismissals()):
            return {}
        latest = {(each.url, each.reason): run for each, run in sorted(dismissals.items(), key=lambda item: item[1])}
        last_crawl = self.value("SELECT max(id) FROM runs WHERE kind = 'crawl'") or 0
        found = {}
        for case in self.cases():
            run = latest.get((case.url, case.reason))
            outlasts_bytes = case.reason in (Reason.LABEL_KEPT, Reason.NEW_NOTICE)
            if run and not outlasts_bytes:
                sha256 = self.snapshot(case.snapshot).sha256 if case.snapshot else None
                run = dismissals.get(Decision("dismiss", case.url, sha256, case.reason))
            is_episode = case.reason.status == Status.FAILED or outlasts_bytes
            if run and (run >= case.since_run or not is_episode) and (run > last_crawl or not self.is_stale(case.url)):
                found[case] = run
        return found

    def is_stale(self, url: str) -> bool:
        sql = "SELECT stale AND change IS NOT 'removed' FROM publications WHERE url = ? ORDER BY id DESC LIMIT 1"
        return bool(self.value(sql, url))

    def config_of(self, run: int) -> str:
        return str(self.value("SELECT config FROM runs WHERE id = ?", run))

    def decisions(self) -> set[Decision]:
        return set(self.select(Decision, "decisions"))
