"""Scrapy's settings, the same for the command, the Python API and `scrapy crawl portal`."""

from portal_extract import __version__

BOT_NAME = "portal-extract"
USER_AGENT = f"{BOT_NAME}/{__version__}"
SPIDER_MODULES = ["portal_extract.crawl.spider"]
ADDONS = {"portal_extract.crawl.addons.PortalAddon": 0}

# Without a reactor, one process can crawl any number of times.
TWISTED_REACTOR_ENABLED = False

# Both listen on a port and run the code that they are sent.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# These lists replace Scrapy's own, so that nothing is on by default, in this release of Scrapy or a later one.
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.logstats.LogStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "portal_extract.crawl.exporters.SettledFeedExporter": 0,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES_BASE = {
    "portal_extract.crawl.middlewares.external_requests.ExternalRequestMiddleware": 10,
    "portal_extract.crawl.middlewares.offsite.OffsiteMiddleware": 50,
    "portal_extract.crawl.middlewares.robotstxt.RobotsTxtMiddleware": 100,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "portal_extract.crawl.render.RenderMiddleware": 560,
    "portal_extract.crawl.auth.middleware.LoginMiddleware": 570,
    "portal_extract.crawl.middlewares.httpcompression.DecompressionMiddleware": 590,
    "portal_extract.crawl.auth.cookies.CookieMiddleware": 700,
    "portal_extract.crawl.middlewares.throttle.ThrottleMiddleware": 950,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 960,  # past the throttle, so that it counts each retry
}
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "portal_extract.crawl.engine.download_handler.PortalDownloadHandler"),
    **dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
}
ITEM_PIPELINES = {
    "portal_extract.crawl.pipelines.ExtractionPipeline": 100,
    "portal_extract.crawl.pipelines.StorePipeline": 200,
}
ITEM_PIPELINES_BASE = dict(ITEM_PIPELINES)  # so that `-s ITEM_PIPELINES=...` adds to them

DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS = True
DOWNLOAD_WARNSIZE = 0
RESPONSE_MAX_ACTIVE_SIZE = 0  # one large file would stall the crawl; the frontier bounds memory instead

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = dict.fromkeys(("jsonl", "jsonlines", "jl"), "portal_extract.crawl.exporters.PlainJsonLinesExporter")
LOG_LEVEL = "INFO"
LOG_FORMATTER = "portal_extract.crawl.logformatter.QuietFormatter"
