"""A spider that only lends its downloader, and yields no items."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import Settings

from portal_extract.config import Config
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.configuration import configure, fetcher_of


class ProbeSpider(Spider):
    name = "probe"
    opened: asyncio.Future[None]
    finished: asyncio.Event

    async def start(self) -> AsyncIterator[Any]:
        self.opened.set_result(None)
        await self.finished.wait()
        raise CloseSpider("finished")
        yield


@asynccontextmanager
async def new_fetcher(config: Config, settings: Settings) -> AsyncIterator[Fetcher]:
    """It has a crawler of its own, so it shares no cookie, token, connection or browser with another."""
    crawler, opened, finished = Crawler(ProbeSpider, settings), asyncio.Future[None](), asyncio.Event()
    configure(crawler, config)
    running = asyncio.create_task(crawler.crawl_async(opened=opened, finished=finished))
    try:
        await asyncio.wait([opened, running], return_when=asyncio.FIRST_COMPLETED)
        if running.done():
            running.result()
        yield fetcher_of(crawler)
    finally:
        fetcher_of(crawler).close()  # or the spider would wait for a robots.txt or a stylesheet that hangs
        finished.set()
        await asyncio.wait([running])
