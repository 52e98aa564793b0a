"""One small portal with a history of three crawls, and a quick way to run commands on its store."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest

from portal_extract.cli import main
from tests.support.files import pdf
from tests.support.portal import Portal, css, json_lines, page

SHEET = '<link rel="stylesheet" href="/site.css">'
LOANS = """<h1>Equipment loans</h1>
<h2 id="return">Article 1 — Return</h2>
<p>Return tools by <b>{day}</b>,
within {days} days &amp; clean.</p>
<p class="old">Return tools by Friday.</p>
<p>Exception: reserved tools are due by Monday.</p>
<h2 id="fees">Article 2 — Fees</h2>
<table><tr><th>Item</th><th>Fee</th></tr><tr><td>Drill</td><td>1,500</td></tr></table>"""
NOTICE = """<h1>لائحة العمل</h1>
<p id="م14">المادة 14 — إشعار الاستقالة</p>
<p>يُقدَّم الإشعارُ قبل ٣٠ يومًا من ترك العمل.</p>
<p>استثناء: في فترة التجربة يكفي أسبوع واحد.</p>
<p>المادة 15 — الإجازة السنوية</p>
<p>للموظف الحق بالإجازة كل سنة.</p>"""
HOSTILE = """<h1>=1+1 --- "quoted": title</h1><p>Plain &lt;img src=x&gt; [link](http://127.0.0.1/) wording</p>
<p hidden>=cmd|' /C calc'!A0;@SUM(1) \x1b[2J\x07</p>"""
RULES = [{"match": "/hr/*", "access_level": "HR"}]


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """Run 1 finds everything. Run 2 sees an amendment and a removal. In run 3 a page fails and a label moves."""
    portal = Portal(tmp_path_factory.mktemp("story") / "store")
    links = ("/loans", "/ar/لائحة", "/hr/pay", "/travel", "/old", "/broken", "/odd", "/files/fees.pdf", "/dead")
    portal["/"] = page("Staff regulations", *links)
    portal["/site.css"] = css(".old { display: none }")
    portal["/loans"] = page(LOANS.format(day="Tuesday", days=30), head=SHEET, title="Equipment loans")
    portal["/ar/لائحة"] = page(NOTICE, title="لائحة العمل")
    portal["/hr/pay"] = page("Salaries are paid before the tools are counted.")
    portal["/travel"] = page("Travel is booked by the office. کارکنان می\u200cتوانند کتاب\u200cها را ببرند.")
    portal["/old"] = page("A repealed circular about typewriters.")
    portal["/broken"] = "<!doctype html><div id=content><p>Parking is free for staff.</p></div>"
    portal["/odd"] = page(HOSTILE, title="=1+1 --- &quot;odd&quot;: title")
    portal["/files/fees.pdf"] = pdf("The late fee is 12 dinars.")
    portal.reports = [portal.crawl(rule=RULES)]
    portal["/loans"] = page(LOANS.format(day="Wednesday", days=45), head=SHEET, title="Equipment loans")
    del portal["/old"]
    portal.reports.append(portal.crawl(rule=RULES))
    portal["/files/fees.pdf"] = 500
    portal.reports.append(portal.crawl(rule=[*RULES, {"match": "/travel", "access_level": "HR"}]))
    portal.close()
    return portal


@pytest.fixture
def store(story, tmp_path):
    """The folder of a copy of the story's store."""
    return shutil.copytree(story.store, tmp_path / "store")


@pytest.fixture
def sql(store):
    def execute(script):
        with closing(sqlite3.connect(store / "portal.sqlite")) as connection:
            connection.executescript(script)

    return execute


@dataclass
class Result:
    arguments: tuple
    exit_code: int
    out: str
    messages: str
    is_checked: bool = False

    @property
    def err(self):
        self.is_checked = True
        return self.messages

    @property
    def code(self):
        self.is_checked = True
        return self.exit_code

    @property
    def records(self):
        return json_lines(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Run a command in this process on tmp_path/store, where `store` and `portal` both put theirs.

    A command whose `code` and `err` the test never reads must have run: it exits 0, or 3 for cases to review.
    """
    monkeypatch.chdir(tmp_path)
    results = []

    def run(*arguments):
        capsysbinary.readouterr()
        try:
            code = main([*map(str, arguments), "--store", "store"])
        except SystemExit as stop:
            code = stop.code
        out, err = capsysbinary.readouterr()
        results.append(Result(arguments, code, out.decode(errors="surrogateescape"), err.decode()))
        return results[-1]

    yield run
    assert [
        (each.arguments, each.messages) for each in results if not each.is_checked and each.exit_code not in (0, 3)
    ] == []
