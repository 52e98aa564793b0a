"""What the loaders share: the rows to index, the ids to delete, and the cursor."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from portal_extract.audit.chunk_size import Measure
from portal_extract.audit.export import Tombstone
from portal_extract.audit.rows import ChunkRow
from portal_extract.audit.store import Store

_METADATA = (
    *("source", "link", "page", "title", "section", "section_id", "language", "access_level"),
    *("updated_at", "changed_at", "complete", "stale", "linked", "article", "last_page", "obsolete"),
)


class ChunkSource:
    """The chunks of a store, without those that are superseded or repeat another form of the same document.

    With `since`, a cursor from an earlier load, only what changed after it. When the chunks have been read, `deleted`
    has the ids to remove from the index, and `cursor` the value for the next load.
    """

    def __init__(
        self,
        store: str | Path = "portal-store",
        *,
        access: Sequence[str] = (),
        since: int | str | None = None,
        max_chars: int | None = None,
        max_length: int | None = None,
        length: Measure | None = None,
        complete: bool = False,
        keep_duplicates: bool = False,
        keep_superseded: bool = False,
    ) -> None:
        self._folder, self._access, self._since = store, access, since
        self._options: dict[str, Any] = {
            "max_chars": max_chars,
            "max_length": max_length,
            "length": length,
            "complete": complete,
        }
        self._keep_duplicates, self._keep_superseded = keep_duplicates, keep_superseded
        self.deleted: list[str] = []
        self.cursor: str | None = None

    def chunks(self) -> Iterator[ChunkRow]:
        # A load that stops half way leaves no cursor, so that nothing is skipped on the next.
        self.deleted, self.cursor = [], None
        with Store(self._folder) as store:
            export = store.export("chunk", self._since, self._access, **self._options)
            for record in export:
                if isinstance(record, Tombstone):
                    self.deleted.append(str(record.id))
                elif isinstance(record, ChunkRow) and self._is_wanted(record):
                    yield record
                elif isinstance(record, ChunkRow) and self._since is not None:
                    self.deleted.append(record.id)  # the index may have it from when it was wanted
            self.cursor = export.cursor

    def _is_wanted(self, chunk: ChunkRow) -> bool:
        if chunk.obsolete == "superseded" and not self._keep_superseded:
            return False
        return self._keep_duplicates or not chunk.duplicate_of


def metadata_of(chunk: ChunkRow) -> dict[str, Any]:
    """Plain values only: several vector stores refuse a null or a list."""
    plain = {name: value for name in _METADATA if (value := getattr(chunk, name)) is not None}
    return plain | {"audiences": ", ".join(chunk.audiences)}
