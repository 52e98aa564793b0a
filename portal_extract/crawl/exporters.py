"""The feed of `scrapy crawl`."""

from typing import Any

import msgspec
from scrapy import Spider
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter

from portal_extract.crawl.spider import PortalSpider
from portal_extract.errors import StoreError
from portal_extract.publish.documents import document_of
from portal_extract.store.database import Database


class SettledFeedExporter(FeedExporter):
    """Writes the export as it stands after the run. An item may yet be held back or relabelled, so none is written."""

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if not isinstance(spider, PortalSpider):
            await super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        # Also after a failed run: an outage must not empty the feed that an index is built from.
        if isinstance(spider, PortalSpider):
            await spider.run.ended()
            try:
                with Database(spider.run.options.store) as store:
                    for publication in list(store.published()):
                        await super().item_scraped(msgspec.to_builtins(document_of(store, publication)), spider)
            except StoreError as error:
                if spider.run.error is None:
                    spider.logger.error("The feed is not whole: %s", error)
        await super().close_spider(spider)


class PlainJsonLinesExporter(JsonLinesItemExporter):
    """Documents are plain data already. Scrapy's walk through each of their elements takes as long as extraction."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return value
