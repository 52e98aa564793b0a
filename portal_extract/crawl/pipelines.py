"""The item pipelines: one extracts a visit, the next records it."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from portal_extract.crawl.spider import PortalSpider
from portal_extract.ledger.visit import Visit
from portal_extract.readers import formats
from portal_extract.readers.html.parsing import parse
from portal_extract.text.fingerprint import fingerprint


class _Pipeline:
    def __init__(self, spider: PortalSpider) -> None:
        self._job = spider.job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, PortalSpider)
        return cls(crawler.spider)


class ExtractionPipeline(_Pipeline):
    """Picks the single visible main and extracts it, in a worker process."""

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Visit) and self._job.is_recording:
            is_read = item.problem is None
            await self._job.examiner.examine(item)
            if is_read and self._job.is_recording:
                self._note_findings(item)
        return item

    def _note_findings(self, visit: Visit) -> None:
        """Keep what settling and the trap guard need: which links are hidden, and a fingerprint of the text."""
        assert visit.snapshot
        run, record = self._job.run, visit.packed.record if visit.packed else None
        if record and record.fingerprint:
            visit.fingerprint = record.fingerprint
        elif visit.data is not None and visit.snapshot.media_type == formats.HTML:
            tree = parse(visit.data, visit.snapshot.content_type, run.config.limits)
            tree.strip_tags(["script", "style"])
            visit.fingerprint = fingerprint(tree.body.text(separator=" ") if tree.body else "")
        if visit.navigation is None or record is None:
            return
        hidden = self._job.visitor.keys(record.hidden_links)
        if record.reason and visit.url in run.pages:  # while a page is in doubt, what was hidden stays so
            hidden = list(dict.fromkeys(hidden + run.store.navigation(run.pages[visit.url]).hidden))
        visit.navigation.hidden = hidden


class StorePipeline(_Pipeline):
    """Records the snapshot, the version and the log entry in one transaction."""

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Visit):
            return item
        if self._job.is_recording:
            self._job.run.record(item)
        raise DropItem("a feed holds settled documents alone")
