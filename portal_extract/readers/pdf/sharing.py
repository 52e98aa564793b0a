"""Sharing the pages of a long file among the cores."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from portal_extract.model import Limits
from portal_extract.readers.pdf.file import PdfFile
from portal_extract.workers import WorkerPool, cores

T = TypeVar("T")
_Pairs = tuple[tuple[tuple[str, int], str], ...]  # repairs, in a form that can key a cache
_WORTH_SHARING = 0.7  # seconds of work left, below which starting a process gains nothing
_SAMPLE = 0.06  # seconds of work from which the rest is estimated
_TASK = 0.04  # seconds of work in one task
_MOST_WORKERS = 7


def map_pages(
    job: Callable[[PdfFile, int], T], file: PdfFile, indexes: Sequence[int], *, slow: bool = False
) -> Iterator[T]:
    """The job's result for each page, in order. Only the speed depends on how the work is shared.

    This process works from the first page on, and others from the last page back, until they meet.
    """
    start, done, pace = time.perf_counter(), 0, _WORTH_SHARING if slow else 0.0
    while done < len(indexes) and (
        cores() == 1 or len(indexes) - done < 2 or pace * (len(indexes) - done) < _WORTH_SHARING
    ):
        yield job(file, indexes[done])
        done += 1
        if done > 2 and (spent := time.perf_counter() - start) > _SAMPLE:
            pace = spent / done
    if done == len(indexes):
        return
    size = max(1, round(_TASK / pace))
    batches = [indexes[first : first + size] for first in range(done, len(indexes), size)]
    with TemporaryDirectory() as folder, WorkerPool(min(cores() - 1, _MOST_WORKERS)) as pool:
        path = Path(folder, "document.pdf")
        path.write_bytes(file.data)
        opening = path, file.limits, tuple(file.repairs.items())
        futures = [pool.submit(_work, job, batch, *opening) for batch in reversed(batches[1:])]
        yield from (job(file, index) for index in batches[0])
        for batch in batches[1:]:
            future = futures.pop()
            yield from (job(file, index) for index in batch) if future.cancel() else future.result()


def _work(
    job: Callable[[PdfFile, int], T], batch: Sequence[int], path: Path, limits: Limits, repairs: _Pairs
) -> list[T]:
    return [job(_opened(path, limits, repairs), index) for index in batch]


@lru_cache(1)
def _opened(path: Path, limits: Limits, repairs: _Pairs) -> PdfFile:
    return PdfFile(path.read_bytes(), limits, dict(repairs))
