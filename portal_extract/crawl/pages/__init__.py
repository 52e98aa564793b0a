"""What the crawl learns from a page's tree. This runs in the workers, so it imports no Scrapy."""
