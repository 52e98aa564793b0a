"""The worker that finds a page's links extracts it too, where that gives the same result."""

import threading

import pytest

from portal_extract import Store
from portal_extract.crawl.engine import client
from portal_extract.errors import refusal
from portal_extract.extraction.workers import WorkerPool
from portal_extract.reasons import Reason
from tests.support.portal import css, page

HIDE = css(".old { display: none }")


def rule(subject, *links, sheet="/site.css"):
    text = f'<p>Return the {subject} by Tuesday.</p><p class="old">By Friday.</p>'
    return page(text, *links, head=f'<link rel="stylesheet" href="{sheet}">')


@pytest.fixture
def tasks(monkeypatch):
    """The names of the functions that workers were given."""
    names, run = [], WorkerPool._run

    def note(pool, task, *rest):
        names.append(task[0].__name__)
        return run(pool, task, *rest)

    monkeypatch.setattr(WorkerPool, "_run", note)
    return names


@pytest.fixture
def parsed(monkeypatch):
    """The pages that the crawling process parsed."""
    pages, parse = [], client.parse
    monkeypatch.setattr(client, "parse", lambda data, *rest: pages.append(data) or parse(data, *rest))
    return pages


@pytest.mark.parametrize("marker", ["", "/logout"])
def test_a_login_is_checked_without_a_second_parse(portal, parsed, monkeypatch, marker):
    monkeypatch.setenv("TOKEN", "right-horse-1")
    pages = {"/": page("Home", "/a", marker), "/a": page("By Tuesday.", marker)}
    portal["*"] = lambda request: pages.get(request.path, 404) if request.authorization else 401
    portal.crawl(auth={"kind": "bearer", "token_env": "TOKEN"})
    assert portal.documents()["/a"].text == "By Tuesday."
    assert not [data for data in parsed if b"Tuesday" in data]


def test_pages_with_the_same_sheets_are_parsed_once_and_not_by_the_crawling_process(portal, tasks, parsed):
    portal["/site.css"], portal["/"], portal["/hub"] = HIDE, rule("keys", "/hub"), rule("badges", "/a", "/b", "/c")
    portal["/a"], portal["/b"], portal["/c"] = rule("tools"), rule("books"), rule("chairs")
    portal.crawl()
    assert portal.documents()["/c"].text == "Return the chairs by Tuesday."
    assert tasks.count("examine") == 5
    assert tasks.count("extract_and_pack") <= 2  # the pages that came before the sheet
    assert not [data for data in parsed if b"Tuesday" in data]


def test_a_page_is_not_read_with_the_sheets_of_the_page_before_it(portal):
    portal["/site.css"], portal["/plain.css"] = HIDE, css("p { color: black }")
    portal["/"], portal["/a"] = rule("keys", "/a"), rule("tools", "/b")
    portal["/b"], portal["/c"] = rule("books", "/c", sheet="/plain.css"), rule("chairs")
    portal.crawl()
    assert {path for path, document in portal.documents().items() if "Friday" in document.text} == {"/b"}


@pytest.mark.parametrize(("reason", "tries"), [(Reason.WORKER_DIED, 2), (Reason.TIMEOUT, 1)])
def test_a_page_that_kills_or_hangs_its_worker_still_leads_on(portal, monkeypatch, reason, tries):
    run, failures = WorkerPool._run, []

    def die_on_extraction(pool, task, *rest):
        function, arguments = task
        only_finds_links = function.__name__ == "examine" and not arguments[-1]
        if not only_finds_links and b"tools" in b"".join(getattr(each, "data", b"") for each in arguments):
            failures.append(function)
            raise refusal(reason, "no result")
        return run(pool, task, *rest)

    monkeypatch.setattr(WorkerPool, "_run", die_on_extraction)
    portal["/site.css"], portal["/"], portal["/a"], portal["/b"] = (
        HIDE,
        rule("keys", "/a"),
        rule("tools", "/b"),
        rule("books"),
    )
    portal.crawl()
    assert (portal.log()["/a"]["reason"], len(failures)) == (reason, tries)
    assert set(portal.documents()) == {"/", "/b"}


def test_the_links_of_a_start_page_do_not_wait_for_its_sheets(portal):
    asked, came_first = threading.Event(), []
    portal["/"], portal["/a"] = rule("keys", "/a"), lambda _: asked.set() or rule("tools")
    portal["/site.css"] = lambda _: came_first.append(asked.wait(20)) or HIDE
    portal.crawl()
    assert came_first == [True]
    assert portal.documents()["/a"].text == "Return the tools by Tuesday."


def test_a_page_that_no_worker_could_judge_is_not_stored(portal):
    portal["/site.css"], portal["/"], portal["/a"] = HIDE, rule("keys", "/a"), page("<div>" * 30_000)
    portal.crawl()
    assert (portal.log()["/a"]["reason"], portal.log()["/a"]["sha256"]) == ("limit_exceeded", None)


def test_a_page_is_read_under_its_masked_address(portal):
    hidden = '<p>Return the tools by Tuesday.</p><p hidden><a href="">Friday</a> <a href="b">Monday</a></p>'
    portal["/"], portal["/a"] = page("Home", "/a?token=f81d4fae7dec11d0a765"), page(hidden)
    portal.crawl()
    with Store(portal.store) as store:
        assert store.replay().changes == []
    assert b"f81d4fae" not in b"".join(file.read_bytes() for file in portal.store.glob("*.sqlite*"))
