"""The URLs that a crawl has seen, and which of them to fetch next."""

from collections import deque
from typing import NamedTuple

from portal_extract.crawl.engine.scope import Address
from portal_extract.model import MEGABYTE
from portal_extract.readers.formats import PICTURE_SUFFIX, named_like_a_file
from portal_extract.store.records import Role
from portal_extract.utils.urls import is_member

# Enough to keep the workers busy. More would only hold downloaded bytes in memory.
_FILES_WAITING = 12
_BYTES_WAITING = 128 * MEGABYTE
_PAGES_FOR_EACH_CONNECTION, _MIN_PAGES_WAITING = 4, 16
_BYTES_OF_A_VISIT = 64 * 1024  # counted on top of its size, so that tiny files are bounded too


class QueuedUrl(NamedTuple):
    address: Address
    role: Role = "document"

    @property
    def is_named_like_a_file(self) -> bool:
        url = self.address.url
        return bool(named_like_a_file(url) or is_member(url) or PICTURE_SUFFIX.search(url))


class Frontier:
    """Pages and files queue apart, so that files waiting for OCR never keep pages from being fetched.

    It hands out only as much as extraction keeps up with, which bounds memory.
    """

    def __init__(self, concurrency: int) -> None:
        self.seen: set[str] = set()
        self._pages: deque[QueuedUrl] = deque()
        self._files: deque[QueuedUrl] = deque()
        self._max_pages = max(_PAGES_FOR_EACH_CONNECTION * concurrency, _MIN_PAGES_WAITING)
        self._open_pages: set[str] = set()
        self._open_files: set[str] = set()
        self._sizes: dict[str, int] = {}

    @property
    def waiting(self) -> int:
        return len(self._pages) + len(self._files) + len(self._open_pages) + len(self._open_files)

    def claim(self, key: str) -> bool:
        """Mark a URL as seen, and say whether it is new to this run."""
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def add(self, queued: QueuedUrl) -> None:
        (self._files if queued.is_named_like_a_file else self._pages).append(queued)

    def take(self) -> QueuedUrl | None:
        """The next URL, if there is one and room for it."""
        if sum(self._sizes.values()) > _BYTES_WAITING:
            return None
        for queue, taken, limit in (
            (self._files, self._open_files, _FILES_WAITING),
            (self._pages, self._open_pages, self._max_pages),
        ):
            if queue and len(taken) < limit:
                taken.add(queue[0].address.key)
                return queue.popleft()
        return None

    def downloaded(self, queued: QueuedUrl, size: int, *, is_file: bool) -> None:
        key = queued.address.key
        self._sizes[key] = size + _BYTES_OF_A_VISIT
        if is_file:
            self._open_pages.discard(key)
            self._open_files.add(key)

    def finish(self, queued: QueuedUrl) -> None:
        key = queued.address.key
        self._open_pages.discard(key)
        self._open_files.discard(key)
        self._sizes.pop(key, None)
