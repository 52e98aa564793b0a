"""The spider. `scrapy crawl portal -a config=FILE [-a store=DIR] [-a full=true] [-a accept_removals=true]`

1. The run (engine/run.py) signs in and fetches each URL, with its stylesheets.
2. The spider yields a PageItem (items.py) for each.
3. The pipelines (pipelines.py) pick the one visible main, drop what a reader does not see, and record the URL, time,
   hash and rule.
4. The run follows the item's links. When none is left it publishes (publish/publisher.py).
"""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

import msgspec
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.utils.misc import load_object

from portal_extract.config import Config, load_config
from portal_extract.crawl.engine.configuration import configure, fetcher_of, refuse_unsupported
from portal_extract.crawl.engine.run import CrawlOptions, CrawlRun
from portal_extract.crawl.items import PageItem
from portal_extract.crawl.settings import ITEM_PIPELINES
from portal_extract.crawl.signals import run_finished
from portal_extract.errors import ConfigError
from portal_extract.publish.report import RunReport
from portal_extract.utils import gc_tuning


class PortalSpider(Spider):
    name = "portal"

    def __init__(
        self,
        config: Config | str | None = None,
        store: str = "portal-store",
        full: str = "",
        accept_removals: str = "",
        run: CrawlRun | None = None,
        **kwargs: Any,
    ) -> None:
        """The command and the Python API bring their own `run`."""
        super().__init__(**kwargs)
        if run is None:
            gc_tuning.collect_less_often()
        self.run = run or CrawlRun(CrawlOptions(Path(store), _is_on(full), _is_on(accept_removals)))
        self._config = config
        if unknown := [name for name in kwargs if not name.startswith("_")]:  # Scrapyd adds _job
            message = f"unknown argument {unknown[0]}; -a takes config, store, full and accept_removals"
            self.run.error = ConfigError(message)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        configure(crawler, spider._checked_config())
        crawler.signals.connect(spider.run.item_passed, signals.item_scraped)
        crawler.signals.connect(spider.run.item_dropped, signals.item_dropped)
        crawler.signals.connect(spider.run.item_failed, signals.item_error)
        crawler.signals.connect(spider._report, run_finished)
        return spider

    def _checked_config(self) -> Config:
        """An error is kept for `start` to report. Raised here, it would show as a traceback."""
        given = self._config or self.settings.get("PORTAL_CONFIG") or "portal.toml"
        try:
            refuse_unsupported(self.settings)
            return given if isinstance(given, Config) else load_config(given)
        except ConfigError as error:
            self.run.error = self.run.error or error
            return Config()

    async def start(self) -> AsyncIterator[PageItem]:
        self.run.error = self.run.error or self._missing_pipeline()
        if self.run.error is None:
            self.run.start(fetcher_of(self.crawler))
            async for item in self.run.in_pipelines:
                yield item
            await self.run.result()
        if self.run.error:
            self.logger.error("%s", self.run.error)
            raise CloseSpider("failed", error=True)
        raise CloseSpider("finished")  # the engine would take five seconds to notice, after cancelled downloads

    def _missing_pipeline(self) -> ConfigError | None:
        for path in ITEM_PIPELINES:
            if self.crawler.get_item_pipeline(load_object(path)) is None:
                return ConfigError(f"ITEM_PIPELINES must hold {path} or a subclass of it; add your own beside it")
        return None

    def _report(self, report: RunReport) -> None:
        """The stats portal/outcome, portal/new and so on are set before `spider_closed` reaches a monitor."""
        self.logger.info("Run summary: %s", msgspec.json.encode(summary := report.summary()).decode())
        values = {name: value for name, value in summary.items() if isinstance(value, int | str)}
        values |= {f"skipped/{reason}": count for reason, count in report.skipped.items()}
        for name, value in (values | {"open_cases": len(report.cases)}).items():
            self.crawler.stats.set_value(f"portal/{name}", value)

    async def closed(self, reason: str) -> None:
        """Scrapy may close the spider before the run has ended: on Ctrl-C, or at a CLOSESPIDER_ limit."""
        self.run.stop(None if reason == "shutdown" else f"Scrapy closed the spider early ({reason})")
        await self.run.ended()


def _is_on(argument: str) -> bool:
    return str(argument).lower() in ("1", "true", "yes")
