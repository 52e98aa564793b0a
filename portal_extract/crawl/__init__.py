"""The Scrapy project: settings, spider, middlewares and pipelines."""
