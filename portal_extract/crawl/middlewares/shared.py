"""Reaching a middleware from the rest of the crawl."""

from typing import Self

from scrapy.crawler import Crawler


class SharedMiddleware:
    """One that holds state of the run, such as its login, which other components ask for."""

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        middleware = crawler.get_downloader_middleware(cls)
        assert middleware is not None
        return middleware
