"""The item pipelines: the first extracts a page, the second records it. Your own go between them."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from portal_extract.crawl.engine.run import CrawlRun
from portal_extract.crawl.items import PageItem
from portal_extract.crawl.spider import PortalSpider
from portal_extract.errors import RunError


class _RunPipeline:
    def __init__(self, run: CrawlRun) -> None:
        self.run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, PortalSpider):  # as under `scrapy shell`
            raise NotConfigured
        return cls(crawler.spider.run)


class ExtractionPipeline(_RunPipeline):
    """Picks the one visible main, and drops what is hidden, struck out or furniture.

    The work is `extraction.extract.extract_source`. It runs in a worker process, unless the store has its result.
    """

    async def process_item(self, item: PageItem) -> PageItem:
        if not self.run.is_recording:
            return item
        pending = self.run.in_pipelines.find(item)
        visit = pending.visit
        await self.run.extract(visit)
        item.rule = visit.rule
        item.selector = visit.packed.record.selector if visit.packed else None
        if visit.problem:
            item.status, item.reason = visit.problem.reason.status.value, visit.problem.reason.value
        elif visit.packed and self.run.is_recording and self.run.items_need_text:
            item.text = self.run.extractor.text(visit.packed)
        pending.text = item.text
        return item


class StorePipeline(_RunPipeline):
    """Records the URL, time, hash and rule in the log, with the bytes and the text as evidence.

    Nothing is exported yet: the run publishes when it ends, once it can compare all that it saw.
    """

    def process_item(self, item: Any) -> Any:
        if not self.run.is_recording:
            return item
        pending = self.run.in_pipelines.find(item)
        if pending.text is None:
            raise RunError("ExtractionPipeline must come before StorePipeline in ITEM_PIPELINES")
        if ItemAdapter(item).get("text") != pending.text:
            raise RunError(
                "an item pipeline changed `text`, which must follow from the stored bytes; "
                "raise DropItem, or use drop in a [[rule]]"
            )
        self.run.recorder.record(pending.visit)
        pending.is_recorded = True
        return item
