"""Extracting paths and URLs, with no store, under the time limit."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import cache
from typing import TypeVar

from portal_extract.config import Config
from portal_extract.errors import DocumentError
from portal_extract.extraction.inputs import Input, extract_input, refused
from portal_extract.extraction.workers import Progress, WorkerPool, interruptible_result
from portal_extract.model import MEGABYTE, Document, Removal
from portal_extract.readers import formats

T = TypeVar("T")
Present = Callable[[Document, list[Removal], Input | None], T]


@cache
def _pool(process_id: int) -> WorkerPool:
    """Kept between calls, since starting a worker costs more than most files do. A fork gets its own."""
    return WorkerPool()


def stop_workers() -> None:
    _pool(os.getpid()).close()
    _pool.cache_clear()


def document_alone(document: Document, removed: list[Removal], item: Input | None) -> Document:
    return document


def _extract_and_present(item: Input, config: Config, present: Present[T]) -> T:
    return present(*extract_input(item, config), item)


def extract_all(
    items: Iterator[Input | Document],
    config: Config,
    present: Present[T],
    progress: Callable[[str], Progress] | None = None,
) -> Iterator[T]:
    """`present(document, removed, input)` for each item, in order. It runs in the worker, so it must be picklable."""
    pool = _pool(os.getpid())
    pending: deque[tuple[str, Future[T]]] = deque()
    quick_bytes = MEGABYTE // 2  # until this much markup is read, starting a worker would cost more than it saves

    def oldest() -> T:
        name, future = pending.popleft()
        try:
            return interruptible_result(future)
        except DocumentError as error:
            return present(refused(name, error.problem), [], None)

    for item in items:
        future: Future[T] = Future()
        if isinstance(item, Document):
            future.set_result(present(item, [], None))
        elif (
            item.media_type in (formats.HTML, formats.TEXT)
            and not any(sheet.is_picture for sheet in item.source.sheets.values())
            and (quick_bytes := quick_bytes - len(item.source.data)) > 0
        ):
            future.set_result(_extract_and_present(item, config, present))
        else:
            listener = progress(item.name) if progress else None
            task = (item, config, present)
            future = pool.submit(_extract_and_present, *task, seconds=config.limits.seconds, progress=listener)
        pending.append((item.source if isinstance(item, Document) else item.name, future))
        while pending and (pending[0][1].done() or len(pending) > 4 * pool.size):
            yield oldest()
    while pending:
        yield oldest()
