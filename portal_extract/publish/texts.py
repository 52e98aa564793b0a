"""The stored texts that a run compares, each read once."""

from functools import cache, lru_cache

from portal_extract.model import Limits
from portal_extract.publish.anchors import Anchor, anchors_of
from portal_extract.publish.wording import lines_of
from portal_extract.readers import formats
from portal_extract.store.database import Database
from portal_extract.store.records import Extracted, Page, Publication

# The key of a text that was published without its teasers is the key of the whole text, this, and a digest.
DERIVED = "-"
_CACHED = 256  # a run may compare thousands of documents, so only the latest stay in memory
_COMPARED = 8  # at one time


class Texts:
    """An extraction or a snapshot is given by its row, as a page or a publication has it. None is an error."""

    def __init__(self, store: Database, limits: Limits) -> None:
        self._store, self._limits = store, limits
        self.extraction = cache(store.extraction)
        self.snapshot = lru_cache(_CACHED)(store.snapshot)
        self.content = lru_cache(_CACHED)(lambda extraction: store.content(self.as_read(extraction)))
        self.lines = lru_cache(_COMPARED)(lambda extraction: lines_of(self.content(extraction)))
        self.anchors = lru_cache(_CACHED)(self._anchors)

    def is_derived(self, extraction: int) -> bool:
        return DERIVED in self.extraction(extraction).key

    def as_read(self, extraction: int | None) -> Extracted:
        """The extraction as the reader gave it, with any teasers that were dropped on publishing."""
        extracted = self.extraction(extraction)
        key, is_derived, _ = extracted.key.partition(DERIVED)
        return (is_derived and self._store.extraction_by_key(key)) or extracted

    def text_hash(self, extraction: int | None) -> str | None:
        return self.as_read(extraction).text_sha256

    def _anchors(self, snapshot_id: int | None, extraction: int | None) -> list[Anchor]:
        if not snapshot_id or (snapshot := self.snapshot(snapshot_id)).media_type != formats.HTML:
            return []
        selector = self.extraction(extraction).selector if extraction else None
        data = self._store.blob(snapshot.sha256)
        return anchors_of(data, snapshot.content_type, snapshot.url, selector, self._limits)

    def is_same(self, old: Page | Publication, new: Page) -> bool:
        return self.text_hash(old.extraction) == self.text_hash(new.extraction)

    def is_same_bytes(self, old: Publication, new: Page) -> bool:
        return self.snapshot(old.snapshot).sha256 == self.snapshot(new.snapshot).sha256
