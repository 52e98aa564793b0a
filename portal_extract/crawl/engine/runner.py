"""Running a spider from ordinary code, any number of times in one process."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from portal_extract.config import Config
from portal_extract.crawl import settings
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.probe_spider import new_fetcher
from portal_extract.crawl.engine.run import CrawlOptions, CrawlRun
from portal_extract.crawl.spider import PortalSpider
from portal_extract.extraction.workers import interruptible_result

T = TypeVar("T")

# With no handler, Python would print Scrapy's warnings and the spider's errors in the middle of our messages.
for logger in ("scrapy", PortalSpider.name):
    logging.getLogger(logger).addHandler(logging.NullHandler())
# Here nobody reads Scrapy's stats or feeds, and gathering them takes time.
_WITHOUT_STATS = {"DOWNLOADER_STATS": False, "EXTENSIONS_BASE": {}}


def run_crawl(config: Config, options: CrawlOptions) -> CrawlRun:
    """Crawl, and give the finished run. Ctrl-C aborts the run cleanly and is then raised."""
    run = CrawlRun(options, items_need_text=False)  # only our own pipelines see them

    async def crawl() -> None:
        crawling = asyncio.create_task(Crawler(PortalSpider, _settings()).crawl_async(config=config, run=run))
        try:
            await asyncio.shield(crawling)
        except asyncio.CancelledError:
            run.interrupt()
            await crawling
        await run.result()

    _run(crawl())
    return run


def probe(config: Config, work: Callable[[Fetcher], Awaitable[T]]) -> T:
    """`await work(fetcher)`, under the crawl's own settings and middlewares, with no store."""

    async def lend() -> T:
        async with new_fetcher(config, _settings()) as fetcher:
            return await work(fetcher)

    return _run(lend())


def _settings() -> Settings:
    project = Settings()
    project.setmodule(settings, priority="project")
    project.setdict(_WITHOUT_STATS, priority="project")
    return project


def _run(main: Coroutine[Any, Any, T]) -> T:
    """It runs in a thread, since the caller's may have an event loop already. Ctrl-C cancels it, and waits for it."""
    with ThreadPoolExecutor(1) as thread:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        task = runner.get_loop().create_task(main)

        def run() -> T:
            with runner:
                return task.get_loop().run_until_complete(task)

        try:
            return interruptible_result(thread.submit(run))
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # the loop has closed meanwhile
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
