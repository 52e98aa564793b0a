"""Fetching the pictures that may be a part of a page's text. Those that show print are stored with the page."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from portal_extract.crawl.engine import responses
from portal_extract.crawl.engine.client import Fetcher, request_for
from portal_extract.crawl.engine.revalidation import Revalidator
from portal_extract.errors import DocumentError
from portal_extract.extraction.extract import sha256
from portal_extract.model import Problem, Sheet
from portal_extract.publish.run import OpenRun
from portal_extract.publish.visit import Visit
from portal_extract.readers import formats
from portal_extract.readers.pictures import NO_PRINT
from portal_extract.reasons import Reason, Status
from portal_extract.utils import urls

_KEPT_IN_MEMORY = 32  # pictures with print, which few pages share
# A picture's row holds only this much of its hash. The whole would keep its bytes from being erased with its page.
_HASH_DIGITS = 16


class Pictures:
    def __init__(
        self,
        fetcher: Fetcher,
        shows_print: Callable[[bytes], Awaitable[bool]],
        run: OpenRun | None = None,
        *,
        conditional: bool = False,
    ) -> None:
        """With no `run`, nothing is stored or recalled."""
        self._scope, self._turn, self._shows_print, self._run = fetcher.scope, fetcher.turn, shows_print, run
        self._revalidator = Revalidator(fetcher, conditional=conditional)
        self._tasks: OrderedDict[str, asyncio.Task[Sheet | None]] = OrderedDict()
        self._ornaments: set[str] = set()

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def of_page(self, named: list[str], before: Mapping[str, Sheet]) -> dict[str, Sheet]:
        """`before` is what the page's last snapshot holds. It stands in for a picture that is unchanged, or fails."""
        found = {}
        for name in named:
            key, url = urls.masked(name), self._scope.address_of(name).url
            if url not in self._ornaments and self._may_fetch(url):
                if picture := await asyncio.shield(self._task(url, before.get(key))):
                    found[key] = picture
                else:
                    self._ornaments.add(url)
        return found

    def _may_fetch(self, url: str) -> bool:
        scope = self._scope
        if scope.is_portal(url):
            return not scope.is_excluded(url) and not scope.changes_state(url)
        return urls.origin(url) in scope.config.stylesheet_origins

    def _task(self, url: str, before: Sheet | None) -> asyncio.Task[Sheet | None]:
        if url not in self._tasks:
            self._tasks[url] = asyncio.create_task(self._get(url, before))
            while len(self._tasks) > _KEPT_IN_MEMORY and next(iter(self._tasks.values())).done():
                self._tasks.popitem(last=False)
        return self._tasks[url]

    async def _get(self, url: str, before: Sheet | None) -> Sheet | None:
        visit = Visit(urls.masked(urls.canonical(url)), "stylesheet")
        if before and not (self._run and self._run.store.has_blob(before.sha256)):
            before = None
        try:
            picture = await self._download(url, visit, before)
            visit.problem = Problem(Reason.PICTURE, "") if picture else NO_PRINT
            visit.read_under = _state(picture)
        except DocumentError as error:
            picture, visit.problem = None, error.problem
            if error.reason.status != Status.SKIPPED:
                picture = before or Sheet(visit.url, content_type="image/*", problem=str(error))
        if self._run:
            self._run.record(visit)
        return picture

    async def _download(self, url: str, visit: Visit, before: Sheet | None) -> Sheet | None:
        known = self._run.sheets.get(visit.url) if self._run else None
        if known and known.reason == Reason.NOT_A_DOCUMENT:
            before = None
        async with self._turn:
            response = await self._revalidator.get(visit, request_for(url, "resource"), known, _state(before))
        if response is None:
            return before and replace(before, data=None)
        visit.etag, visit.modified = responses.validators(responses.checked(response))
        media_type = formats.media_type(response.body)
        if media_type in formats.PICTURES and await self._shows_print(response.body):
            return Sheet(visit.url, response.body, media_type, sha256(response.body))
        return None


def _state(picture: Sheet | None) -> str:
    return f"picture:{picture.sha256[:_HASH_DIGITS]}" if picture else "ornament"
