"""Every publication at once, with what can be known of it without opening its text."""

from typing import NamedTuple

from portal_extract.store.database import Database


class ListedPublication(NamedTuple):
    id: int
    run: int
    url: str
    change: str | None
    access_level: str
    media_type: str
    title: str | None
    referrers: str | None
    audiences: str | None


def publications_up_to(store: Database, run: int) -> list[ListedPublication]:
    """In the order in which they were made."""
    sql = """SELECT p.id, run, p.url, change, access_level, media_type, title, referrers, audiences
        FROM publications p JOIN snapshots s ON s.id = snapshot JOIN extractions e ON e.id = extraction
        WHERE run <= ? ORDER BY p.id"""
    with store.errors():
        return list(map(ListedPublication._make, store.connection.execute(sql, [run])))
