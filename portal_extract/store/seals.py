"""The records that a run's head vouches for one by one: its log entries, then its publications.

The first run of format 2 also covers all that was written in format 1.
"""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

from portal_extract.store import chain, merkle

# Links that were refused without a request prove nothing about a document, and are most of a portal's log.
# Messages and the columns that name other pages are left out, since these records are handed to outsiders.
_ENTRIES = """SELECT 'entry' AS record, seq, run, event, log.url, fetched_at, http_status, status, log.reason,
    change, cause, rule, s.digest AS snapshot, e.digest AS extraction
    FROM log LEFT JOIN snapshots s ON s.id = snapshot LEFT JOIN extractions e ON e.id = extraction
    WHERE seq > :after_seq AND seq <= (SELECT last_seq FROM runs WHERE id = :run)
    AND NOT (event = 'fetch' AND status = 'skipped' AND http_status IS NULL) ORDER BY seq"""
_PUBLICATIONS = """SELECT 'publication' AS record, p.id, run, finished_at AS published_at, p.url, change, cause,
    fetched_at, rule, access_level, stale, s.digest AS snapshot, e.digest AS extraction,
    CASE WHEN superseded IS NULL THEN p.obsolete ELSE 'superseded' END AS obsolete
    FROM publications p JOIN runs ON runs.id = run
    LEFT JOIN snapshots s ON s.id = snapshot LEFT JOIN extractions e ON e.id = extraction
    WHERE run > :after_run AND run <= :run ORDER BY p.id"""
_SEALED_BEFORE = "SELECT run, last_seq FROM seals JOIN runs ON id = run WHERE run < ? ORDER BY run DESC LIMIT 1"


class Seal(NamedTuple):
    run: int
    secret: bytes  # random; the salts are made from it
    summary: bytes
    root: bytes


def records(connection: sqlite3.Connection, run: int) -> Iterator[dict[str, Any]]:
    after_run, after_seq = connection.execute(_SEALED_BEFORE, (run,)).fetchone() or (0, 0)
    for sql in (_ENTRIES, _PUBLICATIONS):
        rows = connection.execute(sql, {"run": run, "after_run": after_run, "after_seq": after_seq})
        names = [column[0] for column in rows.description]
        for row in rows:
            record = dict(zip(names, row, strict=True))
            if not record.get("obsolete"):  # format 2 had no such field, and its roots must stay
                record.pop("obsolete", None)
            yield record


def salt(secret: bytes, place: int) -> bytes:
    return chain.salted(secret, place.to_bytes(8))


def leaf(secret: bytes, place: int, record: dict[str, Any]) -> bytes:
    return merkle.leaf(salt(secret, place), chain.encode(record))


def seal_of(connection: sqlite3.Connection, run: int, secret: bytes, run_digest: bytes) -> Seal:
    leaves = [leaf(secret, place, record) for place, record in enumerate(records(connection, run))]
    return Seal(run, secret, chain.salted(secret, run_digest), merkle.root(leaves))


def seals_from(connection: sqlite3.Connection, run: int) -> list[Seal]:
    return [Seal(*row) for row in connection.execute("SELECT * FROM seals WHERE run >= ? ORDER BY run", (run,))]


def head_before(connection: sqlite3.Connection, run: int) -> bytes:
    row = connection.execute("SELECT head FROM runs WHERE id < ? ORDER BY id DESC LIMIT 1", (run,)).fetchone()
    return bytes.fromhex(row[0]) if row else chain.GENESIS
