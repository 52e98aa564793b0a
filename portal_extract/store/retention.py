"""Which evidence a store may lack, and why. It follows from the log alone, so `verify` can check it too.

Erased: all that was stored for a URL before its `erase` entry, unless another URL has the same.
Thinned: the bytes of a fetch that lies between two other fetches of the same version.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from portal_extract.reasons import Reason
from portal_extract.store import chain
from portal_extract.store.database import Database

_FETCHES = """SELECT snapshot, sha256, event, log.reason, change, identity
    FROM log JOIN snapshots s ON s.id = snapshot LEFT JOIN extractions e ON e.id = extraction
    WHERE url_key = ? AND log.url = ? ORDER BY seq"""
_NOTICES = (Reason.ERROR_PAGE, Reason.SAME_TEXT, Reason.SOFT_404)


class Erasure(NamedTuple):
    url: str
    seq: int  # of its log entry
    run: int


class ErasedEvidence(NamedTuple):
    snapshots: set[int]
    extractions: set[int]


class _Fetch(NamedTuple):
    snapshot: int
    sha256: str
    event: str
    reason: str | None
    change: str | None
    identity: str | None


def erasures(store: Database) -> dict[str, Erasure]:
    """The latest of each URL, even if it was lifted. The first condition lets SQLite use the index log_of_erasures."""
    sql = "SELECT url, max(seq), max(run) FROM log WHERE event IN ('erase', 'lift') AND event = 'erase' GROUP BY url"
    return {row[0]: Erasure(*row) for row in store.connection.execute(sql)}


def withheld_urls(store: Database) -> set[str]:
    """Those that were erased and not lifted since."""
    latest = "SELECT url, event, max(seq) FROM log WHERE event IN ('erase', 'lift') GROUP BY url"
    return {url for url, event, _ in store.connection.execute(latest) if event == "erase"}


def erased_hashes(store: Database, url: str) -> set[str]:
    """Of the bytes and texts of an erased URL, but not of error pages, which any URL may show next."""
    sql = """SELECT sha256, text_sha256, log.reason FROM log JOIN snapshots s ON s.id = snapshot
        LEFT JOIN extractions e ON e.id = extraction WHERE url_key = ? AND log.url = ?"""
    rows = set(store.connection.execute(sql, (chain.url_key(url), url)))
    notices = {digest for *digests, logged in rows if logged in _NOTICES for digest in digests}
    return {digest for *digests, _ in rows for digest in digests if digest} - notices


def erased_sentences(store: Database) -> list[tuple[str, dict[int, int]]]:
    """Each version of each withheld URL, as the hashes of its sentences with their numbers of words."""
    return [(url, dict(json.loads(text))) for url, text in store.connection.execute("SELECT * FROM erased_sentences")]


def erased_by(store: Database, snapshot_id: int) -> int | None:
    """The run that erased a snapshot. Its bytes may still be stored, for another URL that has the same."""
    url = store.snapshot(snapshot_id).url
    if (erasure := erasures(store).get(url)) is None:
        return None
    sql = "SELECT 1 FROM log WHERE url_key = ? AND url = ? AND snapshot = ? AND seq > ?"
    return None if store.value(sql, chain.url_key(url), url, snapshot_id, erasure.seq) else erasure.run


def copies(store: Database, urls: Collection[str]) -> list[str]:
    """The other URLs for which the store keeps the same bytes or the same text."""
    kept = """SELECT DISTINCT log.url, sha256 FROM log JOIN snapshots s ON s.id = snapshot JOIN blobs USING (sha256)
        UNION SELECT url, text_sha256
        FROM (SELECT url, extraction FROM log UNION SELECT url, extraction FROM publications)
        JOIN extractions e ON e.id = extraction WHERE content NOT NULL"""
    holders = store.connection.execute(kept).fetchall()
    own = {digest for url, digest in holders if url in urls}
    return sorted({url for url, digest in holders if digest in own} - {*urls, *withheld_urls(store)})


def erased_evidence(store: Database, erased: dict[str, Erasure]) -> ErasedEvidence:
    """The rows that only erased entries and publications cite."""
    found = ErasedEvidence(set(), set())
    if not erased:
        return found
    cited = """SELECT url, seq, NULL, snapshot, extraction FROM log WHERE snapshot NOT NULL
        UNION ALL SELECT url, NULL, run, snapshot, extraction FROM publications"""
    kept: set[tuple[int, int | None]] = set()
    for url, seq, run, snapshot, extraction in store.connection.execute(cited):
        erasure = erased.get(url)
        if erasure and (run <= erasure.run if seq is None else seq <= erasure.seq):
            found.snapshots.add(snapshot)
            found.extractions.update([extraction] if extraction else [])
        else:
            kept.add((snapshot, extraction))
    found.snapshots.difference_update(snapshot for snapshot, _ in kept)
    found.extractions.difference_update(extraction for _, extraction in kept)
    return found


def _repeats(before: _Fetch, after: _Fetch) -> bool:
    """Whether a fetch gave what the one before it gave. A stylesheet never counts, since pages cite its bytes."""
    if after.reason is None:
        return before.reason is None and after.change == "unchanged"
    return after.reason != Reason.STYLESHEET and (before.reason, before.identity) == (after.reason, after.identity)


def repeated_snapshots(store: Database, url: str) -> dict[int, str]:
    """The snapshots of a URL that are neither the first nor the latest of their version, each with its hash."""
    entries = [_Fetch(*row) for row in store.connection.execute(_FETCHES, (chain.url_key(url), url))]
    fetches = [entry for entry in entries if entry.event in ("fetch", "replay")]
    needed = {entry.snapshot for entry in (*fetches[:1], *fetches[-1:])}
    needed.update(entry.snapshot for entry in entries if entry.event not in ("fetch", "replay"))
    for before, after in pairwise(fetches):
        if not _repeats(before, after):
            needed |= {before.snapshot, after.snapshot}
    needed.update(row for (row,) in store.connection.execute("SELECT snapshot FROM publications WHERE url = ?", (url,)))
    return {fetch.snapshot: fetch.sha256 for fetch in fetches if fetch.snapshot not in needed}


def dispensable_bytes(store: Database, urls: Iterable[str]) -> Iterator[str]:
    """The hashes of stored bytes that only repeated snapshots of one of these URLs need."""
    for url in urls:
        repeated = repeated_snapshots(store, url)
        if repeated and (page := store.page(url)):
            # Each account's latest bytes are read again by a replay or after a 304, though another fetched later.
            for answer in (page, *page.others.values()):
                repeated.pop(answer.snapshot or 0, None)
        for sha256 in filter(store.has_blob, set(repeated.values())):
            if all(snapshot in repeated for snapshot in store.snapshots_with(sha256)):
                yield sha256


def why_missing(store: Database, snapshot_id: int) -> str | None:
    """Why a snapshot's bytes are rightly gone, in words for an auditor. None if they are there, or should be."""
    snapshot = store.snapshot(snapshot_id)
    if run := erased_by(store, snapshot_id):
        return f"it was erased by run {run}; only its hashes are kept"
    if store.has_blob(snapshot.sha256):
        return None
    if snapshot_id in repeated_snapshots(store, snapshot.url):
        return "only the hash of these bytes is kept: the fetches before and after them gave the same text"
    return None
