"""What leaves the export, and what is held."""

from contextlib import suppress

import pytest
from werkzeug import Response

from portal_extract import Store, UnreachableError
from portal_extract.config import Config
from portal_extract.operate.notify import describe
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

WORDS = [
    "leave",
    "travel",
    "loans",
    "keys",
    "parking",
    "salary",
    "overtime",
    "training",
    "safety",
    "email",
    "visitors",
    "meals",
]
PATHS = [f"/{word}" for word in WORDS]


@pytest.fixture
def crawled(portal):
    portal["/"] = page("Home", *PATHS)
    portal.pages |= {f"/{word}": page(f"The rules on {word}.") for word in WORDS}
    portal.crawl()
    return portal


def stale(portal):
    return {path for path, document in portal.documents().items() if document.stale}


def test_gone_forbidden_and_excluded_documents_leave_and_may_return(crawled):
    before = dict(crawled.pages)
    crawled.pages |= {"/leave": 404, "/travel": 410, "/loans": 401, "/keys": 403}
    report = crawled.crawl(exclude=["/parking"])
    assert (report.counts.removed, report.needs_a_person) == (5, False)
    assert set(crawled.documents()) == {"/", *PATHS[5:]}
    assert crawled.log()["/leave"]["change"] == "removed"
    crawled.pages = before
    assert crawled.crawl().counts.new == 5


def test_a_mass_removal_is_held_however_often_it_repeats(crawled):
    crawled.pages |= dict.fromkeys(PATHS[:6], 404)
    for _ in range(3):
        report = crawled.crawl()
        assert (report.counts.removed, report.counts.held_removals, report.needs_a_person) == (0, 6, True)
        assert stale(crawled) == set(PATHS[:6])
    crawled["/leave"] = page("The rules on leave.")
    assert crawled.crawl().counts.held_removals == 5  # falling under the threshold confirms nothing
    report = crawled.crawl(accept_removals=True)
    assert (report.counts.removed, report.counts.held_removals, stale(crawled)) == (5, 0, set())


@pytest.mark.parametrize("outage", [404, 403, 500, 503, "closed", redirect("/login", 302)])
def test_an_outage_removes_nothing(crawled, outage):
    crawled.outage = outage
    if outage == "closed":
        crawled.close()
    with pytest.raises(UnreachableError):
        crawled.crawl()
    assert stale(crawled) == {"/", *PATHS}
    assert all(document.linked for document in crawled.documents().values())
    if outage != "closed":
        crawled.outage = None
        report = crawled.crawl()
        assert (report.amendments, report.cases, stale(crawled)) == ([], [], set())


def test_a_run_that_did_not_complete_holds_even_one_removal(crawled):
    crawled.pages |= {"/leave": 404, "/second": 500}
    report = crawled.crawl(start_urls=[f"{crawled.origin}/", f"{crawled.origin}/second"])
    assert (report.outcome, report.counts.removed, report.counts.held_removals) == ("partial", 0, 1)


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_maintenance_page_is_held(crawled, by_redirect):
    before, texts = dict(crawled.pages), {path: document.text for path, document in crawled.documents().items()}
    minutes = iter(range(1000))

    def notice(request):
        return page(f"We are improving the portal. Back at 10:{next(minutes):02}.")

    crawled.pages = {"*": redirect("/works", 302), "/works": notice} if by_redirect else {"*": notice}
    for _ in range(2):
        with suppress(UnreachableError):
            assert crawled.crawl().counts.held_removals
        assert {path: document.text for path, document in crawled.documents().items()} == texts
    crawled.pages = before
    report = crawled.crawl()
    assert (report.amendments, report.cases) == ([], [])


def test_a_file_that_nothing_has_led_to_in_two_crawls_leaves_and_may_return(portal):
    portal["/"], portal["/2025.pdf"], portal["/2026.pdf"] = page("Home", "/2025.pdf"), pdf("Old"), pdf("New")
    portal.crawl()
    portal["/"] = page("Home", "/2026.pdf")
    report = portal.crawl()
    assert ([case.reason for case in report.cases], report.needs_a_person) == (["unlinked"], False)
    assert {path for path, document in portal.documents().items() if not document.linked} == {"/2025.pdf"}
    for removed in (1, 0):
        report = portal.crawl()
        assert (report.counts.removed, report.cases, set(portal.documents())) == (removed, [], {"/", "/2026.pdf"})
    portal["/"] = page("Home", "/2025.pdf", "/2026.pdf")
    assert portal.crawl().counts.new == 1


def test_a_lost_menu_is_a_mass_removal(crawled):
    crawled["/"] = page("Home", *PATHS[:2])
    assert [crawled.crawl().counts.held_removals for _ in range(3)] == [0, 10, 10]
    assert crawled.crawl(accept_removals=True).counts.removed == 10


@pytest.mark.parametrize(
    "target", ["/_layouts/15/Throttle.htm#17", "/_layouts/15/error.aspx?Text=Busy", "/private/wait"]
)
def test_a_temporary_redirect_to_an_error_or_a_refused_address_removes_nothing(crawled, target):
    crawled["/leave"] = redirect(target, 302)
    assert [crawled.crawl(exclude=["/private/*"]).needs_a_person for _ in range(2)] == [False, True]
    assert stale(crawled) == {"/leave"}
    crawled["/leave"] = redirect("/private/leave", 301)
    assert crawled.crawl(exclude=["/private/*"]).counts.removed == 1


def test_a_throttled_request_is_sent_again_and_then_fails(portal):
    answers = iter([redirect("/_layouts/15/Throttle.htm", 302)] * 3)
    portal["/"], portal["/a"] = page("Home", "/a"), lambda request: next(answers, page("A"))
    assert portal.crawl(fetch={"retries": 1}).counts.failed == 1
    assert portal.crawl(fetch={"retries": 1}).counts.new == 1


def test_a_few_failures_ask_on_the_second_night_and_many_or_new_ones_at_once(crawled):
    def asks(failing):
        crawled.pages = healthy | dict.fromkeys(failing, 503)
        report = crawled.crawl()
        return report.needs_a_person, describe(Config(), report) is not None

    healthy = dict(crawled.pages)
    assert asks(PATHS[:2]) == (False, False)
    assert stale(crawled) == set(PATHS[:2])
    assert [asks(PATHS[1:3]), asks(PATHS[1:2]), asks([])] == [(True, True), (True, False), (False, False)]
    assert asks(PATHS[:6]) == (True, True)
    healthy["/"] = page("Home", *PATHS, "/new")
    assert asks(["/new"]) == (True, True)


def test_a_maintenance_page_that_quotes_the_address_is_held_until_confirmed(crawled):
    crawled.pages |= {path: page(f"Sorry, {crawled.origin}{path} is closed for works.") for path in PATHS[:4]}
    assert crawled.crawl().counts.held_removals == 4
    counts = crawled.crawl(accept_removals=True).counts
    assert (counts.changed, counts.held_removals) == (4, 0)


@pytest.mark.parametrize("outage", [403, page("We are improving the portal.")])
def test_accepting_removals_during_an_outage_confirms_only_what_was_held(crawled, outage):
    crawled.pages |= dict.fromkeys(PATHS[:6], 404)
    crawled.crawl()
    crawled.pages |= dict.fromkeys(["/", *PATHS[6:]], outage)
    with suppress(UnreachableError):
        crawled.crawl(accept_removals=True)
    assert stale(crawled) == set(crawled.documents()) == {"/", *PATHS[6:]}


@pytest.mark.parametrize("notice", [page("We are improving the portal."), "<p>Back soon</p>"])
def test_pages_return_from_maintenance_on_a_server_that_goes_by_dates(portal, notice):
    def dated(text, year):
        def answer(request):
            headers = {"Last-Modified": f"Wed, 01 Jan {year} 00:00:00 GMT"}
            return Response(text, headers=headers, content_type="text/html").make_conditional(request)

        return answer

    pages = {"/": dated(page("Home", *PATHS[:3]), 2014)} | {path: dated(page(path[1:]), 2014) for path in PATHS[:3]}
    for portal.pages in (pages, dict.fromkeys(pages, dated(notice, 2020)), pages):
        report = portal.crawl(rule=[{"match": "/", "index": False}])
    assert (report.amendments, report.cases, stale(portal)) == ([], [], set())


def test_an_error_page_under_http_200_replaces_no_document_until_confirmed(crawled):
    crawled.pages |= {"/": page("Home", *PATHS, "/a.pdf"), "/a.pdf": pdf("By Tuesday")}
    crawled.crawl()
    before, texts = dict(crawled.pages), {path: document.text for path, document in crawled.documents().items()}
    errors = {
        "/a.pdf": page("The storage is offline."),
        "/leave": Answer("Database connection failed", content_type="text/plain"),
        "/loans": redirect("/Error.aspx?from=loans", 302),
        "/Error.aspx": page("Something went wrong."),
        "/keys": 302,
    }
    for crawled.pages in (before | errors, before | errors, before, before | errors):
        report = crawled.crawl()
        assert {path: document.text for path, document in crawled.documents().items()} == texts
        assert (report.amendments, report.counts.held_removals) == ([], 0 if crawled.pages == before else 3)
    counts = crawled.crawl(accept_removals=True).counts
    assert (counts.new, counts.changed, counts.removed, counts.held_removals) == (1, 2, 1, 0)


def test_a_bare_maintenance_page_unlinks_nothing(crawled):
    crawled.pages = {"*": "<h1>Back soon</h1>"}
    crawled.crawl()
    assert all(document.stale and document.linked for document in crawled.documents().values())


@pytest.mark.parametrize("status", [403, 404])
def test_a_document_is_asked_for_again_before_it_is_removed(crawled, status):
    def refused_once(path):
        answers = iter([status])
        whole = crawled.pages[path]
        return lambda request: next(answers, whole)

    crawled.pages |= {"/leave": refused_once("/leave"), "/keys": status, "/new/loans": crawled.pages["/loans"]}
    crawled.pages |= {"/loans": redirect("/new/loans"), "/new/loans": refused_once("/new/loans")}
    report = crawled.crawl()
    assert (report.cases, crawled.paths.count("/keys"), crawled.log()["/leave"]["change"]) == ([], 2, "unchanged")
    assert set(crawled.documents()) == {"/", "/new/loans", *PATHS} - {"/keys", "/loans"}


def test_what_the_config_takes_out_is_never_held(crawled):
    rule = [{"match": path, "index": False} for path in PATHS[:6]]
    crawled.outage = 503
    with pytest.raises(UnreachableError):
        crawled.crawl(rule=rule, exclude=PATHS[6:])
    assert set(crawled.documents()) == {"/"}


def test_a_held_removal_is_accepted_by_its_url_or_a_pattern(crawled):
    crawled.pages |= dict.fromkeys(PATHS[:8], 404)
    crawled.crawl()
    with Store(crawled.store) as store:
        store.accept("/keys")
        store.accept("/l*")
    assert stale(crawled) == set(PATHS[:8]) - {"/keys", "/leave", "/loans"}
    assert len(crawled.documents()) == 10


def test_the_removal_of_many_files_whose_links_are_hidden_at_once_is_held(portal):
    files = {f"/{name}.txt": Answer(f"The rule on {name}.", content_type="text/plain") for name in "abcdef"}
    links = "".join(f'<a href="{path}">file</a>' for path in files)
    for hidden in ("", " hidden"):
        portal.pages = files | {"/": page(f"<p>Welcome to the rules.</p><p{hidden}>{links}</p>")}
        report = portal.crawl()
    assert (report.counts.held_removals, set(portal.documents())) == (len(files), {"/", *files})
