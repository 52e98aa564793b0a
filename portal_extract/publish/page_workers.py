"""The workers that extract pages. This module imports little, so that a command can start them first."""

from importlib import import_module

from portal_extract.extraction.workers import WorkerPool, cores

_MOST_WORKERS = 8


def page_workers(*, start: bool = False) -> WorkerPool:
    """A worker takes a quarter of a second to start, which can pass while the crawl gets ready."""
    pool = WorkerPool(min(cores(), _MOST_WORKERS))
    if start:
        for _ in range(pool.size):
            pool.submit(_load_reader)
    return pool


def _load_reader() -> None:
    import_module("portal_extract.crawl.pages.examination")
    import_module("portal_extract.readers.html.reader")
