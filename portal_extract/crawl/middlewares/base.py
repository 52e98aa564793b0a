"""What our downloader middlewares have in common."""

from typing import Self

from scrapy.crawler import Crawler

from portal_extract.crawl.engine.configuration import fetcher_of


class PortalMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self.fetcher = fetcher = fetcher_of(crawler)
        self.crawler, self.config, self.scope, self.session = crawler, fetcher.config, fetcher.scope, fetcher.session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        """For the rest of the crawl, which asks a middleware for its state, such as the login."""
        middleware = crawler.get_downloader_middleware(cls)
        assert middleware is not None
        return middleware
