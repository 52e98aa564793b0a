"""Writing and checking the full-text index. It holds no text: a row is a section number in a stored version."""

from collections.abc import Callable
from itertools import zip_longest

from portal_extract.model import Content
from portal_extract.store import packing
from portal_extract.store.database import Database

Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and of how much
_INDEXED = "SELECT id, sha256 FROM blobs WHERE sha256 IN (SELECT content FROM extractions) ORDER BY id"


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def add(store: Database, table: str, blob: int, texts: list[packing.SearchTexts]) -> None:
    """Index the `search_texts` of the content in this blob."""
    rows = ((packing.search_rowid(blob, number), *columns) for number, columns in enumerate(texts))
    store.connection.executemany(f"INSERT INTO {table} (rowid, text, stems, context) VALUES (?, ?, ?, ?)", rows)


def fill(store: Database, table: str, progress: Progress = no_progress) -> None:
    blobs = store.connection.execute(_INDEXED).fetchall()
    for done, (blob, sha256) in enumerate(blobs):
        progress("search index", done, len(blobs))
        add(store, table, blob, packing.search_texts(store.decoded(sha256, Content, Content([]))))


def refill(store: Database, progress: Progress = no_progress) -> None:
    """Call it on a Writer, inside a transaction."""
    store.connection.execute("INSERT INTO search (search) VALUES ('delete-all')")
    fill(store, "search", progress)


def is_faithful(store: Database, progress: Progress) -> bool:
    """Index the stored texts afresh, and compare every place of every word.

    Call it inside `reading()` and `temporary_tables()`. Its tables end with the transaction.
    """
    execute = store.connection.execute
    definition = store.value("SELECT sql FROM sqlite_master WHERE name = 'search'")
    execute(definition.replace(" search ", " temp.expected ", 1))
    execute("CREATE VIRTUAL TABLE temp.expected_words USING fts5vocab (temp, expected, instance)")
    execute("CREATE VIRTUAL TABLE temp.stored_words USING fts5vocab (main, search, instance)")
    execute("CREATE VIRTUAL TABLE temp.stored_terms USING fts5vocab (main, search, row)")
    fill(store, "expected", progress)
    # Each word is looked up as a search would, since that can fail where a scan of the index does not.
    places, words = "SELECT term, group_concat(doc), group_concat(col), group_concat(offset)", 0
    for words, expected in enumerate(execute(f"{places} FROM expected_words GROUP BY term"), 1):
        progress("indexed words", words, 0)
        if execute(f"{places} FROM stored_words WHERE term = ?", expected[:1]).fetchone() != expected:
            return False
    if store.value("SELECT count(*) FROM stored_terms") != words:
        return False
    sizes = "SELECT * FROM {}_docsize ORDER BY id"  # they decide the ranking
    pairs = zip_longest(execute(sizes.format("temp.expected")), execute(sizes.format("main.search")))
    return all(expected == stored for expected, stored in pairs)
