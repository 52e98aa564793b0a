"""The workers that examine pages. This module imports little, so that a command can start them first."""

from portal_extract.extraction.workers import WorkerPool


def page_workers(*, start: bool) -> WorkerPool:
    """A worker takes a quarter of a second to start, which can pass while the crawl gets ready."""
    pool = WorkerPool()
    for _ in range(pool.size) if start else ():
        pool.submit(_load_code)
    return pool


def _load_code() -> None:
    import portal_extract.crawl.pages.examination
    import portal_extract.readers.html.reader  # noqa: F401
