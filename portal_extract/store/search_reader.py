"""Reading the full-text index. A section is known by its rowid: see `packing.search_rowid`."""

import json
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from portal_extract.store import search_index
from portal_extract.store.migration import FORMAT_VERSION, SEARCH_TABLE, as_temporary, current_schema
from portal_extract.store.packing import SECTION_BITS
from portal_extract.store.queries import CURRENT, HAS_LABEL, Queries, label_list
from portal_extract.store.records import superseded_sections

_CONTEXT_WEIGHT = 0.5  # of a word in the title or in a heading, against one in the section
_AMONG = "+rowid IN (SELECT value FROM json_each(?))"  # the plus keeps SQLite from running the query for each rowid


class Holder(NamedTuple):
    """A current document. Those with the same content share their rows of the index."""

    publication: int
    is_obsolete: bool
    superseded: set[int]  # the numbers of those sections
    link_text: str | None  # the title of a file that shows none, which the index does not know


def any_of(phrases: Iterable[str], columns: str = "") -> str:
    """An FTS5 expression. A phrase is words parted by spaces, and may end in *. Nothing else in it is syntax."""
    quoted = (f'"{phrase[:-1]}"*' if phrase.endswith("*") else f'"{phrase}"' for phrase in sorted(phrases))
    return f"{{{columns}}}: " * bool(columns) + f"({' OR '.join(quoted)})"


Holders = dict[int, list[Holder]]  # by the id of their content's blob
# Listing thousands of documents takes longer than a search, so each open store keeps its latest list.
_LISTED: WeakKeyDictionary[Queries, tuple[object, Holders]] = WeakKeyDictionary()


def _holders(store: Queries, access: Sequence[str]) -> Holders:
    labels = label_list(access)
    state = labels, store.value("SELECT max(id) FROM runs WHERE head NOT NULL")
    if store not in _LISTED or _LISTED[store][0] != state:
        title = cache(lambda blob: store.referrers_in(blob).link_text)
        current = f"""SELECT b.id, p.id, p.obsolete NOT NULL, superseded, CASE WHEN title IS NULL THEN referrers END
            FROM {CURRENT} JOIN extractions e ON e.id = extraction JOIN blobs b ON b.sha256 = content
            WHERE {HAS_LABEL}"""
        found: Holders = {}
        for blob, publication, is_obsolete, superseded, referrers in store.rows(current, {"labels": labels}):
            holder = Holder(publication, is_obsolete, superseded_sections(superseded), referrers and title(referrers))
            found.setdefault(blob, []).append(holder)
        _LISTED[store] = state, found
    return _LISTED[store][1]


class SearchReader:
    def __init__(self, store: Queries, access: Sequence[str]) -> None:
        self._store = store
        self.size: int = store.rows("SELECT count(*) FROM search_docsize")[0][0]
        self.count = cache(self._count)
        self.holders = _holders(store, access)

    def _count(self, expression: str) -> int:
        return int(self._store.rows("SELECT count(*) FROM search(?)", [expression])[0][0])

    def rarity(self, count: int) -> float:
        """BM25's inverse document frequency, in the form that stays above zero."""
        return math.log(1 + (self.size - min(count, self.size) + 0.5) / (count + 0.5))

    def frequencies(self, expression: str, among: Collection[int] | None = None) -> dict[int, float]:
        """How much each section says of one phrase: its BM25 score, without the factor for the phrase's rarity."""
        count = self.count(expression)
        if not count:
            return {}
        # FTS5 has no function for the frequency alone, so its own factor is divided out: see fts5_aux.c.
        factor = math.log((self.size - count + 0.5) / (count + 0.5))
        rows = self._select(f"rowid, bm25(search, 1, 1, {_CONTEXT_WEIGHT})", expression, among)
        return {rowid: -score / (factor if factor > 0 else 1e-6) for rowid, score in rows}

    def best(self, expression: str, most: int) -> set[int]:
        """For an expression that matches too many sections to weigh each of them in Python."""
        sql = f"""SELECT rowid FROM search(?) WHERE rowid >> {SECTION_BITS} IN (SELECT value FROM json_each(?))
            ORDER BY bm25(search, 1, 1, {_CONTEXT_WEIGHT}), rowid LIMIT ?"""
        return {rowid for (rowid,) in self._store.rows(sql, [expression, json.dumps([*self.holders]), most])}

    def matching(self, expression: str, among: Collection[int] | None = None) -> set[int]:
        return {rowid for (rowid,) in self._select("rowid", expression, among)}

    def _select(self, columns: str, expression: str, among: Collection[int] | None) -> list[tuple[int, ...]]:
        """Rows of current documents with a wanted label, or of those that are named."""
        sql = f"SELECT {columns} FROM search(?)"
        if among is not None:
            return self._store.rows(f"{sql} WHERE {_AMONG}", [expression, json.dumps([*among])])
        return [row for row in self._store.rows(sql, [expression]) if row[0] >> SECTION_BITS in self.holders]

    def first_sections(self, expression: str) -> dict[int, int]:
        """By blob, the number of the first section that matches."""
        sql = f"SELECT rowid >> {SECTION_BITS}, min(rowid) % {1 << SECTION_BITS} FROM search(?) GROUP BY 1"
        return dict(self._store.rows(sql, [expression]))


@contextmanager
def open_index(store: Queries, access: Sequence[str]) -> Iterator[SearchReader]:
    """The index as it stands at one moment, since a crawl may be adding to it."""
    _index_an_earlier_format(store)
    with store.reading():
        yield SearchReader(store, access)


def _index_an_earlier_format(store: Queries) -> None:
    """Its own index has no stems, and a reader never writes to the file."""
    if store.format < FORMAT_VERSION and not store.value("SELECT 1 FROM temp.sqlite_master WHERE name = 'search'"):
        with store.errors(), store.temporary_tables():
            store.connection.execute(as_temporary(current_schema()[SEARCH_TABLE].sql))
            search_index.fill(store, SEARCH_TABLE)
