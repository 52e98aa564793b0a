from concurrent.futures import Future

import pytest

from portal_extract.errors import DocumentError
from portal_extract.extraction.workers import WorkerPool


@pytest.fixture(autouse=True)
def start_no_workers(monkeypatch):
    """Starting a worker takes longer than several crawls of a small portal, and publishing does not depend on it."""

    def run_here(pool, function, *arguments, **limits):
        future = Future()
        try:
            future.set_result(function(*arguments))
        except DocumentError as error:
            future.set_exception(error)
        return future

    monkeypatch.setattr(WorkerPool, "submit", run_here)
