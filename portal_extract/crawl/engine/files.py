"""What a crawl makes of a file: a document, a holder of other files, or a photograph."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from portal_extract.crawl.engine import archives
from portal_extract.crawl.engine.members import Members
from portal_extract.errors import refusal
from portal_extract.extraction.attachments import attachments_of, may_have_attachments, member_type
from portal_extract.extraction.extract import sha256, unreadable_type
from portal_extract.extraction.workers import WorkerPool
from portal_extract.model import Limits, Problem
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.readers.pictures import NO_PRINT, may_show_print
from portal_extract.reasons import Reason
from portal_extract.store.records import KIND_NAMES, Navigation, Snapshot

T = TypeVar("T")


class Files:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.members = Members(limits)
        self._worker = WorkerPool(1)  # a damaged file may hang or kill what parses it

    def close(self) -> None:
        self.members.close()
        self._worker.close()

    async def shows_print(self, picture: bytes) -> bool:
        return await self._in_worker(may_show_print, picture, self._limits)

    async def look_inside(self, visit: Visit, media_type: str, data: bytes) -> None:
        """Its attachments become its links. A photograph or a portfolio gets a problem, and is not stored."""
        if media_type in formats.PICTURES and not await self.shows_print(data):
            visit.problem = NO_PRINT
        elif may_have_attachments(data, media_type):
            found = await self._in_worker(attachments_of, data, media_type, self._limits, self.members.level(visit.url))
            if found.files:
                links = self.members.add_attachments(visit.url, found.files)
                _note_members(visit, links, "portfolio" if found.is_portfolio else None)

    def read_archive(self, visit: Visit, data: bytes) -> None:
        """The archive is not stored, so that erasing a member leaves no copy of it."""
        _note_members(visit, self.members.add_archive(visit.url, data), "archive")

    async def read_member(self, visit: Visit, data: bytes, name: str) -> None:
        media_type = member_type(data, name)
        if media_type == formats.OTHER and not formats.named_like_a_file(f"/{name}") and archives.is_archive(data):
            self.read_archive(visit, data)
            return
        if media_type == formats.OTHER:
            is_promised = formats.DOWNLOAD_SUFFIX.search(name) or name.lower().endswith((".htm", ".html", ".msg"))
            problem = unreadable_type(f"/{name}") if is_promised else Problem(Reason.NOT_A_DOCUMENT, "")
            raise refusal(problem.reason, problem.message)
        await self.look_inside(visit, media_type, data)
        if visit.problem is None:
            visit.snapshot, visit.data = Snapshot(visit.url, sha256(data), media_type, "", None, {}), data

    async def _in_worker(self, function: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._worker.submit(function, *arguments, seconds=self._limits.seconds))


def _note_members(visit: Visit, links: list[str], kind: str | None) -> None:
    visit.navigation = Navigation(links=links, kind=kind)
    if kind:
        visit.problem = Problem(Reason.NOT_INDEXED, KIND_NAMES[kind]) if links else Problem(Reason.NOT_A_DOCUMENT, "")
