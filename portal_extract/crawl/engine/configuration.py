"""How a portal's config reaches Scrapy: as settings, and as the Fetcher that the middlewares ask for."""

from typing import Any, cast

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings

from portal_extract.config import Config
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.settings import USER_AGENT
from portal_extract.errors import ConfigError
from portal_extract.model import MEGABYTE

_FETCHER = "portal_fetcher"  # the attribute of a crawler that holds it
# Scrapy's components for these settings are not in use, so the settings would be ignored. Keys are prefixes.
_UNSUPPORTED = {
    "HTTPCACHE_": "a cached answer would be logged as fetched now; a refresh already downloads only what has changed",
    "DEPTH_": "narrow the crawl with include and exclude in portal.toml",
    "SPIDER_MIDDLEWARES": "answers do not reach the spider; use a downloader middleware or an item pipeline",
    "CLOSESPIDER_ERRORCOUNT": "a failed document is no spider error; watch the stat portal/failed",
    "JOBDIR": "the store is what lets the next crawl reuse the work of an interrupted one",
    "SCHEDULER": "the crawl has its own scheduler",
    "DUPEFILTER_": "the crawl has its own scheduler",
    "AUTOTHROTTLE_": "set delay and concurrency under [fetch] in portal.toml",
    "RETRY_": "set retries under [fetch] in portal.toml",
    "ROBOTSTXT_": "set obey_robots under [fetch] in portal.toml",
    "REDIRECT_": "redirects are always followed, within the portal",
    "COOKIES_": "cookies are always kept, for the portal alone",
    "HTTPAUTH_": "use [auth] in portal.toml",
    "URLLENGTH_LIMIT": "set url_length under [limits] in portal.toml",
    "MEMUSAGE_LIMIT_MB": "it would not count the worker processes; use the limits of your service manager",
}


def configure(crawler: Crawler, config: Config) -> None:
    """Call it before the settings are frozen. Only the first call counts: `scrapy shell` makes its spider later."""
    if not is_configured(crawler):
        setattr(crawler, _FETCHER, Fetcher(crawler, config))
        crawler.settings.update(_settings(config), priority="spider")


def is_configured(crawler: Crawler) -> bool:
    return hasattr(crawler, _FETCHER)


def fetcher_of(crawler: Crawler) -> Fetcher:
    if not is_configured(crawler):
        raise ConfigError("ADDONS must hold portal_extract.crawl.addons.PortalAddon")
    return cast(Fetcher, getattr(crawler, _FETCHER))


def refuse_unsupported(settings: BaseSettings) -> None:
    for name in filter(lambda name: name.startswith(tuple(_UNSUPPORTED)) and not name.endswith("_BASE"), settings):
        value, default = settings[name], getattr(default_settings, name, None)
        is_off = not value or str(value).lower() in ("0", "false")
        if settings.getpriority(name) and value != default and not (is_off and not default):
            advice = next(advice for prefix, advice in _UNSUPPORTED.items() if name.startswith(prefix))
            raise ConfigError(f"the Scrapy setting {name} is not supported: {advice}")


def _settings(config: Config) -> dict[str, Any]:
    fetch = config.fetch
    headers = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
    if config.languages:
        ranked = (f"{tag};q={max(10 - rank, 1) / 10}" if rank else tag for rank, tag in enumerate(config.languages))
        headers["Accept-Language"] = ",".join(ranked)
    return {
        "USER_AGENT": f"{USER_AGENT} (+{' '.join(fetch.contact.split())})" if fetch.contact else USER_AGENT,
        "DEFAULT_REQUEST_HEADERS": headers,
        "CONCURRENT_REQUESTS": 4 * fetch.concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": fetch.concurrency,
        "DOWNLOAD_TIMEOUT": fetch.timeout,
        "DOWNLOAD_MAXSIZE": config.limits.download_mb * MEGABYTE,
    }
