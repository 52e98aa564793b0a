import pytest

from portal_extract.extraction.workers import WorkerPool
from tests.support.workers import run_here


@pytest.fixture(autouse=True)
def start_no_workers(monkeypatch):
    """Starting a worker takes longer than several crawls of a small portal, and publishing does not depend on it."""
    monkeypatch.setattr(WorkerPool, "submit", run_here)
