"""Documents with no address of their own: the files in an archive, a PDF or an e-mail, and those behind buttons.

Each has its holder's URL, a #, and its name. It can be read only in a run that has read its holder.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote
from zipfile import ZipInfo

from scrapy.http import Response

from portal_extract.crawl.engine import archives
from portal_extract.errors import over_limit, refusal
from portal_extract.model import MEGABYTE, Limits
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import Page

_MAX_MEMBERS = 10_000


class _Member(NamedTuple):
    read: Callable[[], Awaitable[bytes | Response]]
    level: int
    is_zipped: bool = False


class Members:
    """Keeps a run's members in a private folder, so that they can wait their turn with little memory."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._folder: TemporaryDirectory[str] | None = None
        self._file_numbers = count()
        self._members: dict[str, _Member] = {}
        self._bytes: Counter[str] = Counter()  # unpacked, by the URL that they all came from
        self._counts: Counter[str] = Counter()

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def add_archive(self, key: str, data: bytes) -> list[str]:
        """The keys of its documents."""
        if key in self._members and self._members[key].is_zipped:
            raise refusal(Reason.UNSUPPORTED_FORMAT, "it is an archive inside an archive")
        path = self._keep(data)
        listed = archives.documents_in(path)
        self._count(key, [info.file_size for info in listed.values()])

        def unpack(info: ZipInfo) -> Awaitable[bytes]:
            return asyncio.to_thread(archives.unpack, path, info, self._limits)

        return [self._add(key, name, partial(unpack, info), is_zipped=True) for name, info in listed.items()]

    def add_attachments(self, key: str, files: Mapping[str, bytes]) -> list[str]:
        self._count(key, [len(data) for data in files.values()])
        paths = {quote(name, errors="replace"): self._keep(data) for name, data in files.items()}
        return [self._add(key, name, partial(asyncio.to_thread, path.read_bytes)) for name, path in paths.items()]

    def add_button(self, key: str, name: str, press: Callable[[], Awaitable[Response]]) -> str:
        return self._add(key, quote(name, safe=""), press)

    async def read(self, key: str, pages: Mapping[str, Page]) -> bytes | Response:
        """If its holder did not offer it in this run, a member fails as the holder did, or else is gone."""
        if member := self._members.get(key):
            return await member.read()
        inner = (key[:place] for place in range(key.index("#"), len(key)) if key[place] in "#/")
        for holder in filter(None, map(pages.get, inner)):
            if holder.reason and holder.reason.status == Status.FAILED:
                raise refusal(holder.reason, f"what holds it: {holder.message}")
        raise refusal(Reason.NOT_FOUND, "it is no longer in the file or on the page that held it")

    def _add(
        self, holder: str, name: str, read: Callable[[], Awaitable[bytes | Response]], *, is_zipped: bool = False
    ) -> str:
        key = f"{holder}{'/' if '#' in holder else '#'}{name}"
        self._members[key] = _Member(read, self.level(holder) + 1, is_zipped)
        return key

    def level(self, key: str) -> int:
        """How many holders are around it."""
        return self._members[key].level if key in self._members else 0

    def _count(self, key: str, sizes: list[int]) -> None:
        """The limits hold for all that one download unpacks to, however it is nested."""
        url = key.partition("#")[0]
        if key == url:  # it may be fetched twice in a run
            self._bytes[url] = self._counts[url] = 0
        self._bytes[url] += sum(sizes)
        self._counts[url] += len(sizes)
        if self._counts[url] > _MAX_MEMBERS:
            raise refusal(Reason.UNSUPPORTED_FORMAT, f"it holds more than {_MAX_MEMBERS:,} documents")
        if self._bytes[url] > self._limits.unzipped_mb * MEGABYTE:
            raise over_limit("unzipped_mb", self._limits.unzipped_mb, "it unpacks to more MB")

    def _keep(self, data: bytes) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="portal-extract-", ignore_cleanup_errors=True)
        path = Path(self._folder.name, str(next(self._file_numbers)))
        try:
            path.write_bytes(data)
        except OSError as error:
            raise refusal(Reason.UNREADABLE_FILE, f"it cannot be put in {path.parent}: {error.strerror}") from None
        return path
