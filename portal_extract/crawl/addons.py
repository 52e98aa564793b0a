"""Lets `scrapy shell`, `scrapy fetch` and other spiders use a portal's config, with its login."""

from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from portal_extract.config import Config, load_config
from portal_extract.crawl.engine.configuration import configure, is_configured
from portal_extract.errors import ConfigError


class PortalAddon:
    """Reads the file that the setting PORTAL_CONFIG names, or else ./portal.toml if there is one."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not is_configured(crawler):  # as it is by the portal spider, from its arguments
            path = Path((named := crawler.settings.get("PORTAL_CONFIG")) or "portal.toml")
            try:
                configure(crawler, load_config(path) if named or path.exists() else Config())
            except ConfigError as error:
                raise UsageError(str(error), print_help=False) from None
        return cls()
