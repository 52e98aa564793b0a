import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from portal_extract.store.database import Database
from tests.support.portal import page

EVERY_SECOND = "* * * * * *"
RARELY = "0 0 29 2 *"


class Watch:
    """The real command, with a config that a test can edit while it runs."""

    def __init__(self, portal, folder):
        self.portal, self.config = portal, folder / "portal.toml"
        self.process = None

    def configure(self, cron, keys=""):
        draft = self.config.with_suffix(".new")
        tables = f'[fetch]\nretries = 0\n[schedule]\ncron = "{cron}"\ntimezone = "Asia/Tehran"\n'
        draft.write_text(f'start_urls = ["{self.portal.origin}/"]\n{keys}\n{tables}')
        draft.replace(self.config)

    def start(self, *options):
        command = [sys.executable, "-m", "portal_extract", "watch", "--store", self.portal.store, *options]
        self.process = subprocess.Popen(command, cwd=self.config.parent, stderr=subprocess.PIPE, encoding="utf-8")

    def until(self, words):
        """The lines that it prints, up to the first that has these words."""
        lines = []
        for line in self.process.stderr:
            lines.append(line)
            if words in line:
                return "".join(lines)
        pytest.fail(f"watch ended without saying {words!r}: {lines}")

    def crawl_pid(self):
        return int(Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text())

    def stop(self, number):
        self.process.send_signal(number)
        self.until("stopped")
        return self.process.wait()


@pytest.fixture
def watch(portal, tmp_path):
    watch = Watch(portal, tmp_path)
    yield watch
    if watch.process:
        watch.process.terminate()
        watch.process.communicate()


@pytest.fixture
def stall(portal):
    """Makes the start page hang. The event is set once a crawl is waiting for it."""
    asked, released = threading.Event(), threading.Event()

    def hang(request):
        asked.set()
        released.wait(60)
        return 503

    portal["/"] = hang
    yield asked
    released.set()


def test_it_outlives_a_failed_run_and_a_wrong_config_and_follows_the_mended_one(portal, watch):
    portal["/"] = 503
    watch.configure(RARELY)
    watch.start("--now")
    watch.until("crawl failed")
    assert "-02-29 00:00:00+03:30 (Asia/Tehran)" in watch.until("next crawl at")

    portal["/"] = page("Return tools by Tuesday.")
    watch.configure(EVERY_SECOND, 'acess_level = "HR"')
    assert "did you mean 'access_level'" in watch.until("no crawl runs until this is mended")

    watch.configure(EVERY_SECOND, 'access_level = "HR"')
    watch.until("crawl done")
    assert watch.stop(signal.SIGINT) == 0
    document = portal.documents()["/"]
    assert (document.text, document.access_level) == ("Return tools by Tuesday.", "HR")


def test_it_outlives_a_killed_crawl_and_takes_a_running_one_along_when_it_stops(portal, watch, stall):
    watch.configure(EVERY_SECOND)
    watch.start()
    assert stall.wait(60)
    stall.clear()
    os.kill(watch.crawl_pid(), signal.SIGKILL)
    watch.until("the crawl died with exit code -9")

    assert stall.wait(60)
    crawl = watch.crawl_pid()
    assert watch.stop(signal.SIGTERM) == 0
    assert not Path(f"/proc/{crawl}").exists()
    assert not (portal.store / "writer.txt").exists()  # a crawl that was killed would have left it
    with Database(portal.store) as store:
        assert list(store.published()) == []


def test_a_wrong_config_is_refused_at_the_start(watch):
    watch.configure("0 25 * * *")
    watch.start()
    watch.until("bad hour")
    assert watch.process.wait() == 2
