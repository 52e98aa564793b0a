"""The items that are on their way through the pipelines. The crawl waits for each before it follows its links."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from itemadapter import ItemAdapter, is_item

from portal_extract.crawl.items import PageItem
from portal_extract.errors import RunError
from portal_extract.publish.visit import Visit


@dataclass(slots=True)
class PendingItem:
    item: PageItem
    visit: Visit  # the bytes, links and validators, which the item does not show
    text: str | None = None  # as extracted
    is_recorded: bool = False
    done: asyncio.Future[None] = field(default_factory=asyncio.Future)


class PendingItems:
    def __init__(self) -> None:
        self._queue: asyncio.Queue[PageItem | None] = asyncio.Queue()
        self._by_url: dict[str, PendingItem] = {}

    async def submit(self, visit: Visit) -> None:
        """Returns once the visit has left the pipelines."""
        item = PageItem(visit.url, visit.fetched_at, visit.snapshot.sha256 if visit.snapshot else None)
        pending = self._by_url[visit.url] = PendingItem(item, visit)
        self._queue.put_nowait(item)
        # An item stays known until it has left the pipelines, also if its walk has ended meanwhile.
        pending.done.add_done_callback(lambda _: self._by_url.pop(visit.url))
        await asyncio.shield(pending.done)

    async def emptied(self) -> None:
        await asyncio.gather(*(pending.done for pending in self._by_url.values()))

    def close(self) -> None:
        self._queue.put_nowait(None)

    async def __aiter__(self) -> AsyncIterator[PageItem]:
        while item := await self._queue.get():
            yield item

    def find(self, item: object) -> PendingItem:
        """A pipeline may return a copy of the item, so it is known by its URL."""
        url = ItemAdapter(item).get("url") if is_item(item) else None
        if isinstance(url, str) and url in self._by_url:
            return self._by_url[url]
        given = "an item with another url" if is_item(item) else type(item).__name__
        raise RunError(f"an item pipeline must return its item or raise DropItem, and one returned {given}")

    def fail(self, error: BaseException) -> None:
        """End the crawl with an error, whichever item it is waiting for."""
        for pending in self._by_url.values():
            if not pending.done.done():
                pending.done.set_exception(error)
                return
