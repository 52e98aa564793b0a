"""What a view works with: the store, the workers and its arguments."""

import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, TypeVar

from flask import current_app, g, request, url_for

from portal_extract.audit.store import Store
from portal_extract.config import Config, load_config
from portal_extract.errors import UsageError
from portal_extract.extraction.workers import WorkerPool
from portal_extract.web.source_parts import SourceParts

T = TypeVar("T")
SNAPSHOT = "<int(max=999999999999):snapshot>"  # in a route
WORKER_SECONDS = 60
_KEPT_TRANSCRIPTS = 4
_KEPT_REFUSALS = 20
_MOST_DIGITS = 15


class RecentResults(Generic[T]):
    """The last few results of slow work. A thread that asks for one in progress waits for it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: dict[Hashable, tuple[threading.Lock, list[T]]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            lock, result = self._results[key] = self._results.pop(key, (threading.Lock(), []))
            if len(self._results) > self._size:
                del self._results[next(iter(self._results))]
        with lock:
            if not result:
                result.append(work())
            return result[0]


class Site:
    """What all requests share."""

    def __init__(self, folder: Path, config_path: Path | None, workers: WorkerPool) -> None:
        self.folder = folder
        self.config_path = config_path
        self.workers = workers
        self.transcripts = RecentResults[SourceParts](_KEPT_TRANSCRIPTS)
        self.refusals = RecentResults[str](_KEPT_REFUSALS)  # kept here, so that an address cannot word one
        self.deciding = threading.Lock()  # one decision at a time, since each takes the store's write lock


def site() -> Site:
    found: Site = current_app.extensions["site"]
    return found


def store() -> Store:
    """This request's own connection."""
    if "store" not in g:
        g.store = Store(site().folder, Config())  # with no new rules, so that a search never writes a run
    opened: Store = g.store
    return opened


def close_store(_: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()


def config() -> Config:
    """Read for each request, since people edit it beside the site. Without a file, the one recorded in the store."""
    path = site().config_path
    return load_config(path) if path else store().config()


def in_worker(function: Callable[..., T], *args: Any) -> T:
    """Run a reader in a worker process, so that a file which hangs or crashes it does not stop the site."""
    return site().workers.submit(function, *args, seconds=WORKER_SECONDS).result()


def text_argument(name: str) -> str:
    return request.args.get(name, "").strip()


def number_argument(name: str, least: int = 0) -> int | None:
    if not (text := text_argument(name)):
        return None
    if not text.isdecimal() or len(text) > _MOST_DIGITS or int(text) < least:
        raise UsageError(f"{name} must be a whole number from {least}, not {text!r}")
    return int(text)


def here(**changes: object) -> str:
    """This page's address with some arguments changed. None drops one."""
    arguments: dict[str, Any] = {**request.args.to_dict(), **(request.view_args or {}), **changes}
    # url_for obeys arguments that start with an underscore.
    kept = {name: value for name, value in arguments.items() if value != "" and not name.startswith("_")}
    kept.pop("endpoint", None)
    return url_for(request.endpoint or "overview.page", **kept)
