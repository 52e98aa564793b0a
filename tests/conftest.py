"""Fixtures and rules that hold for every test."""

import os
from copy import copy

import pytest
from hypothesis import HealthCheck, settings

from portal_extract.crawl.engine import run
from portal_extract.crawl.pages.workers import page_workers

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture
def portal(tmp_path):
    from tests.support.portal import Portal

    served = Portal(tmp_path / "store")
    yield served
    served.close()


@pytest.fixture
def other(tmp_path):
    """A second portal, on another origin."""
    from tests.support.portal import Portal, page

    served = Portal(tmp_path / "other")
    served["*"] = page("Elsewhere")
    yield served
    served.close()


@pytest.fixture(scope="session")
def shared_page_workers():
    with page_workers(start=False) as workers:
        yield workers


@pytest.fixture(autouse=True)
def crawl_with_shared_workers(shared_page_workers, monkeypatch):
    """Starting the workers is most of the time of a small crawl. A command in a process of its own starts its own."""
    lent = copy(shared_page_workers)  # with the same processes
    lent.close = lambda: None
    monkeypatch.setattr(run, "page_workers", lambda start: lent)
