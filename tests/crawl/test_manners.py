"""robots.txt, delays and retries."""

import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from portal_extract import UnreachableError
from portal_extract.store.database import Database
from tests.support.portal import Answer, page


def stamped(times, answer):
    def respond(request):
        times.append(time.monotonic())
        return answer

    return respond


def in_turn(times, *answers):
    remaining = iter(answers)
    return lambda request: stamped(times, next(remaining))(request)


def test_the_group_that_names_us_is_obeyed(portal):
    portal["/robots.txt"] = "\ufeffUser-agent: portal-extract\nDisallow: /خاص\n\nUser-agent: *\nDisallow: /"
    portal["/"] = page("Home", "/خاص/a")
    portal.crawl(fetch={"contact": "it@example.org"})
    assert "/خاص/a" not in portal.paths
    assert portal.log()["/خاص/a"]["reason"] == "robots"
    assert all(r.user_agent.string.startswith("portal-extract/") for r in portal.requests)
    assert all("it@example.org" in r.user_agent.string for r in portal.requests)


@pytest.mark.parametrize("robots", ["User-agent: *\nDisallow: /", "User-agent: *\nCrawl-delay: 86400", 500])
def test_a_start_url_that_robots_forbids_names_the_line_and_disobeying_is_recorded(portal, robots):
    portal["/robots.txt"], portal["/"] = robots, page("Home")
    with pytest.raises(UnreachableError, match="obey_robots = false"):
        portal.crawl()
    assert portal.paths == ["/robots.txt"]
    assert portal.crawl(fetch={"obey_robots": False}).counts.new == 1
    with Database(portal.store) as store:
        assert '"obey_robots":false' in store.runs(1)[0].config


@pytest.mark.parametrize(("robots", "delay"), [("User-agent: *\nCrawl-delay: 0.15", 0), (404, 0.15)])
def test_requests_are_spaced(portal, robots, delay):
    times = []
    portal["/robots.txt"], portal["/"] = robots, page("Home", *(f"/{n}" for n in range(6)))
    portal["*"] = stamped(times, 404)
    portal.crawl(fetch={"delay": delay})
    assert times[-1] - times[0] > 0.15 * (len(times) - 1) - 0.5
    assert len(times) == 8


@pytest.mark.parametrize("spelling", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_pauses_every_request(portal, spelling):
    times = []
    portal["/"] = page("Home", "/busy", "/next")
    busy = iter([lambda: Answer(status=429, headers={"Retry-After": spelling()}), lambda: page("Busy")])
    portal["/busy"] = lambda request: stamped(times, next(busy)())(request)
    portal["/next"] = stamped(times, page("Next"))
    assert portal.crawl(fetch={"concurrency": 1}).counts.new == 3
    assert min(times[1:]) - times[0] >= 0.95


def test_a_pause_too_long_to_wait_for_ends_the_run_as_partial(portal):
    portal["/"] = page("Home", "/busy", "/next")
    portal["/busy"] = Answer(status=503, headers={"Retry-After": "86400"})
    report = portal.crawl(fetch={"concurrency": 1})
    assert (report.outcome, portal.paths[-1]) == ("partial", "/busy")
    assert "86,400 seconds" in report.message


def test_passing_failures_are_retried_with_growing_pauses(portal):
    times = []
    portal["/"] = in_turn(times, 502, 500, page("Home"))
    assert portal.crawl(fetch={"retries": 2}).counts.new == 1
    assert [later - earlier >= least for (earlier, later), least in zip(pairwise(times), (0.25, 0.5), strict=True)] == [
        True,
        True,
    ]


def test_a_portal_that_goes_down_is_left_alone(portal):
    def collapse(request):
        portal.outage = 503
        return 503

    paths = [f"/{n}" for n in range(200)]
    portal.pages = {"/": page("Home", *paths)} | dict.fromkeys(paths, collapse)
    report = portal.crawl()
    assert (report.outcome, report.counts.failed) == ("partial", 200)
    assert len(portal.paths) < 60


def test_a_broken_section_does_not_stop_the_rest(portal):
    portal["/"], portal["/last"] = page("Home", *(f"/{n}" for n in range(30)), "/last"), page("Last")
    portal.pages |= {f"/{n}": 500 for n in range(30)}
    report = portal.crawl()
    assert (report.outcome, report.counts.failed, report.counts.new) == ("complete", 30, 2)
