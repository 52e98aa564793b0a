"""Looking at a portal and at this machine before a crawl: `init` and `doctor`."""
