"""A refresh is cheap, and calls only an amendment a change."""

from email.utils import formatdate
from itertools import count

import pytest
from werkzeug import Response
from werkzeug.datastructures import Headers

from portal_extract import Store
from portal_extract.store import packing
from portal_extract.store.database import Database
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect


def rows(portal, table):
    with Database(portal.store) as store:
        return store.value(f"SELECT count(*) FROM {table}")


def changes(portal, report):
    return {(portal.path(each.url), each.change, each.cause) for each in report.amendments}


def test_an_unchanged_portal_answers_304_and_nothing_is_extracted(portal, monkeypatch):
    portal["/"], portal["/a"], portal["/a.pdf"] = page("Home", "/a"), page("A", "/a.pdf"), pdf("File")
    portal.crawl()
    before = portal.documents()
    monkeypatch.delattr(packing, "extract_and_pack")
    assert portal.crawl().counts.unchanged == 3
    assert {("/", 304), ("/a", 304), ("/a.pdf", 304)} <= set(portal.answered)
    assert portal.crawl(full=True).counts.unchanged == 3
    assert 304 not in dict(portal.answered).values()
    assert portal.documents() == before
    assert portal.log()["/a"]["change"] == "unchanged"


def test_last_modified_serves_where_there_is_no_etag(portal):
    date = "Tue, 03 Mar 2020 10:00:00 GMT"
    portal.etags = False
    portal["/"] = lambda request: (
        304
        if request.headers.get("If-Modified-Since") == date
        else Answer(page("Home"), headers={"Last-Modified": date})
    )
    portal.crawl()
    assert portal.crawl().counts.unchanged == 1
    assert ("/", 304) in portal.answered


def test_a_validator_from_the_second_of_the_request_is_not_trusted(portal):
    portal["/"] = lambda request: Answer(page("Home"), headers={"Last-Modified": formatdate(2**32, usegmt=True)})
    portal.crawl()
    portal.crawl()
    assert ("/", 200) in portal.answered


def test_tokens_clocks_and_menus_are_no_change(portal):
    numbers = count()
    portal["/"] = lambda request: (
        page(f'<h1 id="h{next(numbers)}">Leave</h1><input type="hidden" value="{next(numbers)}">')
        + f"<footer>Made at 10:{next(numbers)}</footer>"
    )
    portal.crawl()
    before = portal.documents()
    assert not portal.crawl().amendments
    assert portal.documents() == before


def test_every_version_is_kept(portal):
    for days in (30, 21, 30):
        portal["/"] = page(f"Leave is {days} days.")
        report = portal.crawl()
    assert (changes(portal, report), report.relabelled) == ({("/", "changed", "portal")}, [])
    with Database(portal.store) as store:
        versions = [store.extraction(next(store.published(run)).extraction) for run in (1, 2, 3)]
        assert [store.content(each).elements[0].text[9:11] for each in versions] == ["30", "21", "30"]


def test_a_new_rule_is_told_apart_from_an_amendment(portal):
    numbers = count()
    portal["/"] = lambda request: page('<p>Home</p><p class="share">Share</p>', "/a") + f"<!-- {next(numbers)} -->"
    portal["/a"] = page('<p>30 days</p><p class="share">Share</p>')
    portal.crawl()
    portal["/a"] = page('<p>21 days</p><p class="share">Share</p>')
    report = portal.crawl(rule=[{"drop": [".share"]}])
    assert changes(portal, report) == {("/", "changed", "rule"), ("/a", "changed", "portal")}


def test_a_new_extractor_reads_everything_again_and_is_named_as_the_cause(portal, monkeypatch):
    portal["/"], portal["/a"] = page("Home", "/a"), page("A")
    portal.crawl()
    with Database(portal.store) as store:  # as if the earlier release had read this page differently
        store.connection.execute("PRAGMA query_only = OFF")
        store.connection.execute("UPDATE extractions SET identity = 'other' WHERE id = 1")
    monkeypatch.setattr("portal_extract.extraction.cache_key._digest", lambda family: "next")
    assert changes(portal, portal.crawl()) == {("/", "changed", "extractor")}
    assert portal.log()["/a"]["extractor"].endswith("+next")


def test_a_failure_or_review_keeps_the_text_as_stale_and_recovery_is_no_change(portal):
    portal["/"], portal["/b"] = page("Home", "/a"), page("B")
    good = portal["/a"] = page("A", "/b")
    portal.crawl()
    for trouble in (500, '<p>No main</p><a href="/b">b</a>', b"\0\1\2\3\4\5"):
        portal["/a"] = trouble
        assert not portal.crawl().amendments
        documents = portal.documents()
        assert (documents["/a"].text, documents["/a"].stale, documents["/b"].linked) == ("A", True, True)
        portal["/a"] = good
        report = portal.crawl()
        assert (report.amendments, report.cases, portal.documents()["/a"].stale) == ([], [], False)


def test_a_held_text_still_asks_for_a_person_on_the_first_night_that_its_page_fails(portal):
    portal["/"] = page("Home", "/a", "/b")
    portal["/b"] = page("Keys are lent.")
    for answer in (page("Staff get thirty days of leave in a year."), page("The content could not be loaded."), 503):
        portal["/a"] = answer
        report = portal.crawl()
    assert [case.reason for case in report.urgent_cases] == ["error_page"]


def test_a_canonical_link_merges_the_same_text_alone(portal):
    canonical = '<link rel="canonical" href="/a">'
    portal["/"] = page("Home", "/copy", "/other")
    portal["/a"] = portal["/copy"] = page("Same", head=canonical)
    portal["/other"] = page("Different", head=canonical)
    for _ in range(2):
        assert not portal.crawl().cases
        assert set(portal.documents()) == {"/", "/a", "/other"}
        assert portal.log()["/copy"]["reason"] == "alias"


def test_a_whole_portal_may_move_without_a_hold(portal):
    names = [f"/{word}" for word in ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf"]]
    portal["/"] = page("Home", *names)
    portal.pages |= {name: page(name) for name in names}
    portal.crawl()
    portal.pages |= {name: redirect(f"/new{name}") for name in names} | {f"/new{name}": page(name) for name in names}
    assert not portal.crawl().cases
    assert set(portal.documents()) == {"/", *(f"/new{name}" for name in names)}


def test_one_file_at_two_urls_is_extracted_once(portal):
    portal["/"] = page("Home", "/a.pdf", "/b.pdf")
    portal["/a.pdf"] = portal["/b.pdf"] = pdf("File")
    assert portal.crawl().counts.new == 3
    assert rows(portal, "extractions") == 2


def test_an_expectation_keeps_a_page_that_lost_its_exception_out(portal):
    expect = [{"match": "/", "contains": ["BY TUESDAY", "by Monday"], "absent": ["by Friday"]}]
    portal["/"] = page("<p>Return by Tuesday.</p><p>Except keys: by Monday.</p>")
    assert not portal.crawl(expect=expect).cases
    for broken in ("By Tuesday.", "By Monday, by Tuesday.", "By Tuesday, by Monday, by Friday."):
        portal["/"] = page(broken)
        assert [case.reason for case in portal.crawl(expect=expect).cases] == ["expectation_failed"]
        assert portal.documents()["/"].stale


def test_an_expectation_may_name_a_section_and_must_match_a_document(portal):
    portal["/"] = page("<h1>المادة ١</h1><p>الإجازةُ 30 يوماً</p><h1>المادة ٢</h1><p>الإشعار</p>")
    holds = {"match": "/", "section": "المادة 1", "contains": ["الاجازة ٣٠"], "absent": ["الإشعار"]}
    assert not portal.crawl(expect=[holds]).cases
    assert len(portal.crawl(expect=[holds | {"section": "المادة 2"}, {"match": "/nowhere"}]).cases) == 2


def test_a_renewed_token_makes_no_new_document(portal):
    links = ["/get/12?token=", "/file?fileId=3&token=", "/share?token="]
    portal.pages |= {"/get/12": pdf("Twelve"), "/file": pdf("Three"), "/share": pdf("Shared")}
    for run in range(3):
        portal["/"] = page("Home", *(f"{link}{run}" for link in links))
        report = portal.crawl()
        assert (report.counts.new, report.counts.removed, report.cases) == (0 if run else 4, 0, [])
    portal.pages |= {"/get/12": pdf("Amended"), "/file": pdf("Amended too")}
    assert portal.crawl().counts.changed == 2


@pytest.mark.parametrize("dates_its_304", [False, True])
def test_a_file_that_is_restored_with_an_older_date_is_noticed(portal, dates_its_304):
    def served(text, year):
        def answer(request):
            headers = {"Last-Modified": f"Wed, 01 Jan {year} 00:00:00 GMT"}
            if request.if_modified_since and request.if_modified_since.year >= year:
                response = Response(status=304)
                response.get_wsgi_headers = lambda environ: Headers(headers if dates_its_304 else {})
                return response
            return Answer(page(text), headers=headers)

        return answer

    portal.etags, portal["/"] = False, served("Wrong upload: 60 days.", 2020)
    portal.crawl()
    assert portal.crawl().counts.unchanged == 1
    assert ("HEAD" in {request.method for request in portal.requests}) != dates_its_304
    portal["/"] = served("Restored: 30 days.", 2014)
    assert portal.crawl().counts.changed == 1


def test_an_amendment_under_a_new_token_replaces_the_old_text(portal):
    for token, days in enumerate((30, 21, 21)):
        portal["/"], portal["/share"] = page("Home", f"/share?token={token}"), pdf(f"Staff get {days} days of leave.")
        assert not portal.crawl().cases
        assert [each.text for each in portal.documents().values()] == ["Home", f"Staff get {days} days of leave."]


def test_a_server_whose_304_has_no_date_is_asked_once_for_each_page(portal):
    def answer(request):
        if not request.if_modified_since:
            return Answer(page(request.path, *paths), headers={"Last-Modified": "Wed, 01 Jan 2020 00:00:00 GMT"})
        return 304

    paths = [f"/{name}" for name in ("leave", "loans", "keys", "meals")]
    portal.etags, portal.pages = False, dict.fromkeys(["/", *paths], answer)
    portal.crawl()
    assert portal.crawl().counts.unchanged == 5
    assert [portal.paths.count(path) for path in paths] == [1] * 4


def test_a_share_is_downloaded_each_night_and_an_etag_that_missed_a_change_is_trusted_no_more(portal):
    def answer(request):
        body = page(f"<p>{request.path}</p><p>Leave is {days} days.</p>", *paths)
        return 304 if request.if_none_match else Answer(body, headers={"ETag": '"rev-4"'})

    paths, days = [f"/{'x' * number}" for number in range(1, 14)], 30
    portal.etags, portal.pages = False, dict.fromkeys(["/", *paths], answer)
    portal.crawl()
    days = 25
    changed = [portal.crawl().counts.changed for _ in range(7)]
    assert (sum(changed), max(changed) <= 3) == (14, True)
    days = 21
    assert portal.crawl().counts.changed == 14


def test_after_a_change_beside_the_text_the_next_crawl_trusts_no_etag(portal):
    def answer(request):
        body = f"{page('Leave is 30 days.')}<aside>{aside}</aside>"
        return 304 if request.if_none_match else Answer(body, headers={"ETag": '"rev-4"'})

    portal.etags, portal["/"], statuses = False, answer, []
    for aside in ("Ask the legal office first.", "Ask the front desk first."):  # noqa: B007
        portal.crawl(full=True)
    for _ in range(2):
        portal.crawl()
        statuses.append(dict(portal.answered)["/"])
    assert statuses == [200, 304]


def test_a_change_whose_etag_was_an_error_page_s_too_leaves_it_trusted(portal):
    portal.etags = False
    for body in (page("Leave is 30 days."), "<p>Not ready.</p>", page("Leave is 21 days.")):
        portal["/"] = Answer(body, headers={"ETag": '"rev-4"'})
        portal.crawl(full=True)
    with Database(portal.store) as store:
        assert not store.pages()[f"{portal.origin}/"].has_stuck_validators


def test_the_plain_address_of_a_numbered_version_is_delivered_although_nothing_links_to_it(portal):
    portal["/"] = page("Home", "/leave?version=2", "/keys?version=2")
    portal["/leave?version=2"], portal["/leave"] = page("Twenty days."), page("Thirty days.")
    portal["/keys?version=2"], portal["/keys"] = page("Keys are lent."), 400
    for _ in range(3):
        assert not portal.crawl().cases
        assert set(portal.documents()) == {"/", "/leave", "/keys?version=2"}


def test_a_page_that_differs_in_unseen_tokens_alone_is_not_read_again(portal, monkeypatch):
    def serve(token, code="a1b2c3d4e5f6"):
        unseen = f'<input type="hidden" value="{token}"><script nonce="{token}">csrf="{token}"</script><!-- {token} -->'
        portal["/"] = page(f"<p>Quote {code}.</p>{unseen}")
        return portal.crawl().counts.changed

    serve("9f8e7d6c5b4a")
    with monkeypatch.context() as patch:
        patch.delattr(packing, "extract_and_pack")
        assert (serve("0a1b2c3d4e5f"), serve("5f4e3d2c1b0a")) == (0, 0)
    assert portal.log(2)["/"]["sha256"] != portal.log(3)["/"]["sha256"]
    assert serve("0a1b2c3d4e5f", code="f6e5d4c3b2a1") == 1
    with Store(portal.store) as store:
        assert not store.verify().faults
