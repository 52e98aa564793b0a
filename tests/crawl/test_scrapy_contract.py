"""Scrapy's extension points, used as docs/architecture.md shows them."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from portal_extract import Store
from tests.support.portal import Answer, css, json_lines, page, redirect

ROOT = Path(__file__).parents[2]
STORE_PIPELINE = "portal_extract.crawl.pipelines.StorePipeline"
COMPONENTS = """
import json
from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.exceptions import DropItem
from portal_extract.crawl.pipelines import StorePipeline

class Keep:
    def process_item(self, item):
        with open("items.jsonl", "a") as file:
            print(json.dumps(ItemAdapter(item).asdict()), file=file)
        return item

class DropAll:
    def process_item(self, item):
        raise DropItem("not wanted")

class Rewrite:
    def process_item(self, item):
        ItemAdapter(item)["text"] = "redacted"
        return item

class Forget:
    def process_item(self, item):
        pass

class Fail:
    def process_item(self, item):
        raise KeyError("oops")

class OwnStore(StorePipeline):
    def process_item(self, item):
        return super().process_item(item)

class IdleStore(StorePipeline):
    def process_item(self, item):
        return item

class Monitor:
    @classmethod
    def from_crawler(cls, crawler):
        monitor = cls()
        monitor.stats = crawler.stats
        crawler.signals.connect(monitor.closed, signals.spider_closed)
        return monitor

    def closed(self):
        with open("stats.json", "w") as file:
            json.dump(self.stats.get_stats(), file, default=str)
"""


class Project:
    def __init__(self, portal, folder):
        self.portal, self.folder = portal, folder
        (folder / "own.py").write_text(COMPONENTS)
        (folder / "portal.toml").write_text(f'start_urls = ["{portal.origin}/"]\n[fetch]\nretries = 0\n')

    def scrapy(self, *arguments, **settings):
        options = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
        environment = os.environ | {
            "SCRAPY_SETTINGS_MODULE": "portal_extract.crawl.settings",
            "PYTHONPATH": os.pathsep.join([str(self.folder), str(ROOT)]),
            "PORTAL_TOKEN": "hush-hush",
        }
        program = [sys.executable, "-m", "scrapy", *arguments, *options]
        return subprocess.run(program, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120)

    def crawl(self, **settings):
        options = ("-a", f"store={self.portal.store}", "-O", "feed.jsonl")
        return self.scrapy("crawl", "portal", *options, EXTENSIONS={"own.Monitor": 500}, **settings)

    def rows(self, name):
        return json_lines((self.folder / name).read_text("utf-8"))


@pytest.fixture
def project(portal, tmp_path):
    portal["/"] = page("Home", "/loans", "/draft", "/bare")
    portal["/loans"] = page("<p>Return tools by Tuesday.</p><p hidden>By Friday.</p>")
    portal["/draft"], portal["/annex"] = page("DRAFT of a rule", "/annex"), page("Annex")
    portal["/bare"] = "<p>No main</p>"
    return Project(portal, tmp_path)


def test_a_pipeline_gets_the_item_and_a_monitor_true_stats(project, portal):
    for _ in range(2):  # the second time every page answers 304
        (project.folder / "items.jsonl").write_text("")
        assert project.crawl(ITEM_PIPELINES={"own.Keep": 150}).returncode == 0
        items = {portal.path(item["url"]): item for item in project.rows("items.jsonl")}
        logged = portal.log()["/loans"]
        assert items["/loans"] == {
            key: logged[key] for key in ("url", "fetched_at", "sha256", "rule", "selector", "status", "reason")
        } | {"text": "Return tools by Tuesday."}
        assert [items["/bare"][key] for key in ("status", "reason", "text")] == ["needs_review", "no_main", ""]
    (stats,) = project.rows("stats.json")
    assert (stats["item_scraped_count"], stats.get("item_dropped_count")) == (len(items), None)
    assert stats["downloader/response_status_count/304"] == 5
    assert [stats[f"portal/{key}"] for key in ("outcome", "run", "unchanged", "needs_review")] == ["complete", 2, 4, 1]
    assert [portal.path(row["source"]) for row in project.rows("feed.jsonl")] == ["/", "/annex", "/draft", "/loans"]


@pytest.mark.parametrize("place", [50, 150, 250])
def test_the_manuals_pipeline_drops_a_document_with_its_reason(project, portal, place):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S)[1]
    if place == 50:  # before extraction there is no text yet
        example = example.replace('["text"].startswith("DRAFT")', '["url"].endswith("draft")')
    (project.folder / "drafts.py").write_text(example)
    portal.crawl()
    assert project.crawl(ITEM_PIPELINES={"drafts.SkipDrafts": place}).returncode == 0
    assert (portal.log()["/draft"]["reason"], portal.log()["/draft"]["message"]) == ("dropped", "it is a draft")
    assert [portal.path(row["source"]) for row in project.rows("feed.jsonl")] == ["/", "/annex", "/loans"]
    assert project.rows("stats.json")[0]["item_dropped_count"] == 1


def test_a_dropped_failure_stays_a_failure(project, portal):
    portal.crawl()
    portal["/loans"] = 500
    project.crawl(ITEM_PIPELINES={"own.DropAll": 150})
    assert portal.log()["/loans"]["reason"] == "http_error"
    assert portal.documents()["/loans"].stale


def test_a_subclass_may_replace_the_store_pipeline(project):
    assert project.crawl(ITEM_PIPELINES={STORE_PIPELINE: None, "own.OwnStore": 200}).returncode == 0
    assert len(project.rows("feed.jsonl")) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ITEM_PIPELINES": {STORE_PIPELINE: None, "own.Keep": 200}}, f"must hold {STORE_PIPELINE}"),
        ({"ITEM_PIPELINES": {STORE_PIPELINE: None, "own.IdleStore": 200}}, "must call its process_item"),
        ({"ITEM_PIPELINES": {"own.Rewrite": 150}}, "changed `text`"),
        ({"ITEM_PIPELINES": {"own.Forget": 250}}, "returned NoneType"),
        ({"ITEM_PIPELINES": {"own.Fail": 150}}, "KeyError('oops')"),
        ({"HTTPCACHE_ENABLED": 1}, "HTTPCACHE_ENABLED is not supported"),
        ({"DEPTH_LIMIT": 1}, "DEPTH_LIMIT is not supported"),
        ({"SPIDER_MIDDLEWARES": {"own.Keep": 1}}, "SPIDER_MIDDLEWARES is not supported"),
    ],
)
def test_what_cannot_work_is_an_error_and_publishes_nothing(project, settings, message):
    done = project.crawl(**settings)
    assert (done.returncode, project.rows("feed.jsonl")) == (1, [])
    assert message in done.stderr


@pytest.mark.parametrize(
    "limit", [{"CLOSESPIDER_ITEMCOUNT": 3}, {"CLOSESPIDER_PAGECOUNT": 12}, {"CLOSESPIDER_TIMEOUT": 2}]
)
def test_a_run_cut_short_is_partial_and_loses_nothing(project, portal, limit):
    def chain(edition, pause):
        for n in range(30):
            portal[f"/{n}"] = lambda _, n=n: time.sleep(pause) or page(f"Rule {n} of {edition}", f"/{(n + 1) % 30}")
        portal["/"] = page("Home", "/0")

    chain("spring", 0)
    portal.crawl()
    chain("autumn", 0.15)
    done = project.crawl(**limit)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    feed = project.rows("feed.jsonl")
    assert (len(feed), any(row["stale"] for row in feed)) == (31, False)
    assert sum("autumn" in row["text"] for row in feed) == project.rows("stats.json")[0]["portal/changed"] < 30
    with Store(portal.store) as store:
        assert store.status().runs[0].outcome == "partial"
        assert not store.cases()
        assert store.verify().ok


def test_a_run_cut_short_has_its_start_page_before_all_that_it_links_to(project, portal):
    portal["/"] = page('<p>Home</p><a hidden href="/draft.txt">Draft</a>', head='<link rel=stylesheet href="/s.css">')
    portal["/draft.txt"] = Answer("Return tools by Friday.", content_type="text/plain")
    portal["/s.css"] = lambda _: time.sleep(3) or css("p { color: black }")
    assert project.crawl(CLOSESPIDER_ITEMCOUNT=1).returncode == 0
    assert set(portal.documents()) == {"/"}


@pytest.mark.parametrize("command", [("fetch",), ("shell", "-c", "response.text")])
def test_shell_and_fetch_sign_in_and_keep_to_the_portal(project, portal, other, command):
    def private(request):
        is_known = request.headers.get("Authorization") == "Bearer hush-hush"
        return page("For staff") if is_known else Answer(status=401)

    portal["/"] = portal["/private"] = private
    portal["/moved"], portal["/away"] = redirect("/private"), redirect(f"{other.origin}/")
    with (project.folder / "portal.toml").open("a") as config:
        config.write('[auth]\nkind = "bearer"\ntoken_env = "PORTAL_TOKEN"\n')
    done = project.scrapy(*command, f"{portal.origin}/moved")
    assert ("For staff" in done.stdout, "hush-hush" in done.stderr) == (True, False)
    assert "start_urls does not name" in project.scrapy(*command, f"{portal.origin}/away").stderr
    assert not other.requests


def test_shell_takes_the_portal_spider(project, portal):
    assert (
        "Tuesday" in project.scrapy("shell", "--spider=portal", "-c", "response.text", f"{portal.origin}/loans").stdout
    )


def test_fetch_needs_no_config(project, portal):
    (project.folder / "portal.toml").unlink()
    assert "Tuesday" in project.scrapy("fetch", f"{portal.origin}/loans").stdout
