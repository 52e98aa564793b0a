"""Crawling with an audience's account."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from msgspec.structs import replace

from portal_extract.config.schema import Audience
from portal_extract.crawl.engine.client import Fetcher
from portal_extract.crawl.engine.probe_spider import new_fetcher
from portal_extract.model import Problem
from portal_extract.publish.visit import Visit
from portal_extract.reasons import Reason
from portal_extract.store.database import Database

OPEN = Problem(Reason.OTHER_ACCOUNT, "the ordinary account reaches it")
# Items, feeds and limits belong to the run's own crawler.
_DOWNLOADS_ONLY: dict[str, Any] = {
    **{name: {} for name in ("EXTENSIONS", "EXTENSIONS_BASE", "ITEM_PIPELINES", "ITEM_PIPELINES_BASE", "FEEDS")},
    "LOG_FILE_APPEND": True,  # each crawler opens the log again
}


def separate_session(fetcher: Fetcher, audience: Audience) -> AbstractAsyncContextManager[Fetcher]:
    """A second crawler with the same settings."""
    settings = fetcher.crawler.settings.copy()
    settings.frozen = False
    for name, value in _DOWNLOADS_ONLY.items():
        settings.delete(name, "cmdline")
        settings.set(name, value, "cmdline")
    return new_fetcher(replace(fetcher.config, auth=audience.auth), settings)


def keep_links_alone(visit: Visit, store: Database) -> None:
    """An audience's copy of an open page may show secrets, and is never exported. So its text is not stored."""
    if not (visit.problem and visit.problem.reason == Reason.ERASED):  # the links of an erased text offer no file
        visit.problem = OPEN
    visit.packed = visit.cause = visit.data = visit.watched = None
    if visit.snapshot and not store.has_blob(visit.snapshot.sha256):
        visit.snapshot = visit.etag = visit.modified = None
