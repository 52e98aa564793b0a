"""Running a spider from ordinary code, any number of times in one process."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from portal_extract.config import Config
from portal_extract.crawl import settings
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.probe_spider import ProbeSpider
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
    _run(PortalSpider, config=config, run=run)
    return run


def probe(config: Config, work: Callable[[Fetcher], Awaitable[T]]) -> T:
    """`await work(fetcher)`, under the crawl's own settings and middlewares, with no store."""
    result: T = _run(ProbeSpider, config=config, work=work)
    return result


def _run(kind: type[PortalSpider] | type[ProbeSpider], **arguments: Any) -> Any:
    """The result of the spider's task. It runs in a thread, since the caller's may have an event loop already."""
    project = Settings()
    project.setmodule(settings, priority="project")
    project.setdict(_WITHOUT_STATS, priority="project")
    crawler = Crawler(kind, project)
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()

    def task() -> asyncio.Future[Any] | None:
        spider = crawler.spider
        return spider.run.task if isinstance(spider, PortalSpider) else getattr(spider, "task", None)

    def crawl() -> None:
        with runner:
            runner.run(crawler.crawl_async(**arguments))

    def interrupt() -> None:
        if started := task():
            started.cancel()
        else:
            loop.call_later(0.05, interrupt)

    with ThreadPoolExecutor(1) as thread:
        finished = thread.submit(crawl)
        try:
            interruptible_result(finished)
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # the loop has closed meanwhile
                loop.call_soon_threadsafe(interrupt)
            raise
    done = task()
    assert done is not None
    return done.result()
