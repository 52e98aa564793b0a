"""The queries behind the audit site's lists."""

from portal_extract.store import chain
from portal_extract.store.queries import Queries
from portal_extract.store.views import Listed

_ALL = "publications p"


def removed_documents(store: Queries) -> list[Listed]:
    """Those that were in the export and no longer are."""
    return store.listed_from(_ALL, "p.id IN (SELECT max(id) FROM publications GROUP BY url) AND change = 'removed'", {})


def published_in(store: Queries, run: int, change: str) -> list[Listed]:
    """The documents that a run counts as new, changed, removed or unchanged."""
    if change != "unchanged":
        return store.listed_from(_ALL, "run = :run AND change = :change", {"run": run, "change": change})
    condition = """p.id IN (SELECT max(id) FROM publications WHERE run <= :run GROUP BY url)
        AND change IS NOT 'removed' AND NOT stale AND (run < :run OR change IS NULL)"""
    return store.listed_from(_ALL, condition, {"run": run})


def is_doubtful(store: Queries, document: Listed) -> bool:
    """Whether any element lists a number or word in doubt. Searching the JSON spares decoding every element."""
    return document.content is not None and b'"doubtful":["' in store.blob(document.content)


def is_extraction_of(store: Queries, extraction: int, snapshot: int, url: str) -> bool:
    """Whether the store pairs the two anywhere. `url` is the snapshot's, under which an index finds the pair."""
    pair = "snapshot = :snapshot AND extraction = :extraction"
    places = (
        f"log WHERE url_key = :key AND {pair}",
        *(f"{table} WHERE {pair}" for table in ("cases", "publications", "log")),
    )
    parameters: dict[str, object] = {"snapshot": snapshot, "extraction": extraction, "key": chain.url_key(url)}
    return any(store.rows(f"SELECT 1 FROM {place} LIMIT 1", parameters) for place in places)


def document_url(store: Queries, snapshot: int, url: str) -> str:
    """The address under which a snapshot of `url` is published. That of a renewed link is its document's first."""
    if store.publications_of(url):
        return url
    sql = "SELECT url FROM log WHERE snapshot = ? AND url IN (SELECT url FROM publications) LIMIT 1"
    return next((found for (found,) in store.rows(sql, [snapshot])), url)
