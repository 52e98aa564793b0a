"""A spider that lends its downloader to a function, and yields no items."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from portal_extract.config import Config
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.configuration import configure


class ProbeSpider(Spider):
    name = "probe"
    config: Config
    work: Callable[[Fetcher], Awaitable[Any]]
    task: asyncio.Future[Any] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        configure(crawler, spider.config)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        self.task = asyncio.ensure_future(self.work(Fetcher(self.crawler)))
        await asyncio.wait([self.task])
        raise CloseSpider("finished")
        yield
