"""Kills, interrupts, a full disk and a second crawl leave the store whole."""

import multiprocessing
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from portal_extract import Store, StoreError
from portal_extract.store.database import Database
from tests.support.portal import command, page

NAMES = [f"/{first}{second}" for first in "abcde" for second in "fghij"]


def fill(portal, edition=0):
    portal["/"] = page("Home", *NAMES)
    portal.pages |= {name: page(f"The rules on {name[1:]}, edition {edition}.") for name in NAMES}


def rows(portal, sql):
    with Database(portal.store) as store:
        return store.connection.execute(sql).fetchall()


def assert_whole(portal):
    assert rows(portal, "PRAGMA integrity_check") == [("ok",)]
    with Store(portal.store) as store:
        assert not store.verify().faults


def crawling(portal, **options):
    program = [sys.executable, "-m", "portal_extract", "crawl", portal.origin, "--store", portal.store]
    return subprocess.Popen(program, stderr=subprocess.PIPE, text=True, **options)


class Gate:
    """A page that keeps its request waiting."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, request):
        self.reached.set()
        self.opened.wait(60)
        return page("The rules that came late.")


@pytest.fixture
def gate(portal):
    fill(portal)
    portal.crawl()
    fill(portal, 1)
    waiting = portal[NAMES[-1]] = Gate()
    yield waiting
    waiting.opened.set()


def test_fifty_kills_lose_and_duplicate_nothing(portal):
    """Each kill comes at a random delay after a random request, so some fall in extraction and some in settling."""
    import portal_extract

    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(
        ["portal_extract.api", "portal_extract.crawl.engine.runner", "portal_extract.crawl.pipelines"]
    )
    chance, killed, edition = random.Random(5), 0, 0
    fill(portal)
    portal.crawl()
    while killed < 50:
        if killed % 10 == 0:
            fill(portal, edition := edition + 1)
        portal.answered.clear()
        crawl = forks.Process(target=portal_extract.crawl, args=(portal.config(), portal.store))
        crawl.start()
        moment = chance.randrange(len(NAMES) + 5)
        while len(portal.answered) < moment and crawl.is_alive():
            time.sleep(0.001)
        time.sleep(chance.random() ** 3 * 0.3)
        crawl.kill()
        crawl.join()
        killed += crawl.exitcode == -signal.SIGKILL
        documents = portal.documents()
        assert set(documents) == {"/", *NAMES}
        assert len({documents[name].text.rpartition(" ")[2] for name in NAMES}) == 1, "half a run was published"
    assert not portal.crawl().cases
    assert all(portal.documents()[name].text.endswith(f" {edition}.") for name in NAMES)
    assert_whole(portal)
    assert not rows(portal, "SELECT 1 FROM log WHERE event = 'fetch' GROUP BY run, url HAVING count(*) > 1")
    assert not rows(portal, "SELECT 1 FROM publications GROUP BY url, extraction HAVING count(*) > 1")
    assert not rows(portal, "SELECT 1 FROM extractions GROUP BY key HAVING count(*) > 1")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_publishes_nothing_leaves_no_worker_and_its_work_is_reused(portal, gate, stop):
    before, process = portal.documents(), crawling(portal)
    while len(rows(portal, "SELECT 1 FROM extractions")) < 2 * len(NAMES):
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode != 0
    assert workers and not [p for p in psutil.wait_procs(workers, 3)[1] if p.status() != psutil.STATUS_ZOMBIE]
    assert portal.documents() == before
    gate.opened.set()
    assert portal.crawl().counts.changed == len(NAMES)
    downloaded = [name for name in NAMES[:-1] if (name, 304) not in portal.answered]
    assert len(downloaded) <= len(NAMES) // 3  # each crawl downloads a seventh in full, whatever their ETags
    assert rows(portal, "SELECT outcome FROM runs") == [("complete",), ("aborted",), ("complete",)]
    assert_whole(portal)


def test_a_second_crawl_is_refused_by_name_while_reading_works(portal, gate):
    process = crawling(portal)
    assert gate.reached.wait(60)
    with pytest.raises(StoreError, match=f"process {process.pid}"):
        portal.crawl()
    exported = command("export", "--store", portal.store).stdout
    assert (exported.count("\n"), "edition 1" in exported) == (len(NAMES) + 1, False)
    gate.opened.set()
    process.communicate()
    assert process.returncode == 0


def test_a_full_disk_is_a_message_and_loses_nothing(portal):
    fill(portal)
    portal.crawl()
    before, room = portal.documents(), (portal.store / "portal.sqlite").stat().st_size + 50_000
    portal.pages |= {name: page(f"Longer rules on {name}.") + f"<!-- {os.urandom(20_000).hex()} -->" for name in NAMES}
    process = crawling(portal, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    messages = process.communicate()[1]
    assert (process.returncode, "Traceback" in messages, "portal.sqlite" in messages) == (1, False, True)
    assert portal.documents() == before
    assert portal.crawl().counts.changed == len(NAMES)
    assert_whole(portal)
