"""A file whose link gets a new token stays one document."""

from hashlib import sha256

import pytest

from portal_extract import Store
from portal_extract.config import parse_config
from portal_extract.publish.renewed_links import record_renewals
from portal_extract.publish.run import OpenRun
from portal_extract.store.writer import Writer
from tests.support.files import pdf
from tests.support.portal import page, redirect

SIGNED = "/files/{topic}.pdf?X-Amz-Date=2027010{night}T020000Z&Expires=180000000{night}&X-Amz-Signature={token}"
LINKS = [SIGNED, "/dl/{token}/{topic}.pdf", "/Download.ashx?q={token}", "/get/{topic}"]


def serve(portal, link, night, days):
    portal.pages, items = {"*": 403}, ""
    for topic, number in days.items():
        parts = {"topic": topic, "night": night, "token": sha256(f"{night}{topic}".encode()).hexdigest()[:32]}
        items += f'<li><a href="{link.format(**parts)}">On {topic}</a></li>'
        file = pdf(f"Ask the {topic} desk {number} days ahead.") if number else 503
        if link == "/get/{topic}":
            portal[link.format(**parts)] = redirect(SIGNED.format(**parts), 302)
        portal[(SIGNED if link == "/get/{topic}" else link).format(**parts)] = file
    portal["/"] = page(f"<h1>Circulars</h1><ul>{items}</ul>")


def night(portal, *arguments):
    serve(portal, *arguments)
    report = portal.crawl()
    return report.counts.new, report.counts.changed, report.counts.removed, report.needs_a_person


@pytest.mark.parametrize("link", LINKS)
def test_only_an_amendment_and_a_withdrawal_are_news(portal, link):
    days = {"leave": 3, "loans": 4, "keys": 5, "meals": 6}
    assert night(portal, link, 1, days) == (4, 0, 0, False)
    sources = set(portal.documents())
    assert night(portal, link, 2, days | {"keys": None}) == (0, 0, 0, False)
    assert set(portal.documents()) == sources
    assert night(portal, link, 3, {"leave": 45, "loans": 4, "keys": 5}) == (0, 1, 1, False)
    documents = portal.documents()
    assert sources.isdisjoint(portal.paths)
    assert sorted(each.text.split()[4] for each in documents.values()) == ["4", "45", "5"]
    assert all(list(map(portal.path, each.linked_from)) == ["/"] for each in documents.values())
    assert not any(each.stale or not each.linked for each in documents.values())
    with Store(portal.store) as store:
        assert not store.verify().faults
        for each in documents.values():
            assert b"latest/" not in store.bundle(each.source).data  # a new token is no new bytes
            latest = store.latest_evidence(each.source)
            assert store.evidence(latest.snapshot, latest.extraction).url == each.source


def test_a_failing_page_of_links_removes_no_file_whose_link_has_expired(portal):
    for number in (1, 2, 3):
        serve(portal, LINKS[1], number, {"leave": 3, "loans": 4, "keys": 5})
        portal["/list"], portal["/"] = 503 if number == 3 else portal.pages["/"], page("Home", "/list")
        assert portal.crawl().counts.removed == 0
    assert len(portal.documents()) == 4


def test_a_lasting_address_that_looks_like_a_token_is_the_source_of_an_amended_file(portal):
    night(portal, LINKS[1], 1, {"leave": 3})
    night(portal, LINKS[1], 2, {"leave": 45})
    assert set(portal.documents()) <= set(portal.pages)


def test_a_document_moves_to_a_new_address_that_lasts(portal, monkeypatch):
    monkeypatch.setattr("portal_extract.publish.renewed_links._LASTING", 2)
    news = [night(portal, LINKS[1], number, {"leave": 3, "keys": 5})[:3] for number in (1, 2, 2, 2, 2)]
    assert news[1:] == [(0, 0, 0), (0, 0, 0), (2, 0, 2), (0, 0, 0)]
    assert {path for path, each in portal.documents().items() if each.moved_from} == portal.pages.keys() - {"/", "*"}


def offer(portal, *links, **config):
    """Each link is its token, its label and what it gives. Gives the report, and the texts by their address's token."""
    paths = {token: f"/dl/{token * 32}/rule" for token, _, _ in links}
    portal.pages = {paths[token]: answer for token, _, answer in links}
    portal["/"] = page("Home") + "".join(f'<a href="{paths[token]}">{label}</a>' for token, label, _ in links)
    report = portal.crawl(**config)
    return report, {path[4]: each.text for path, each in portal.documents().items() if path != "/"}


@pytest.fixture
def renewed(portal):
    offer(portal, ("a", "Leave", page("Leave is thirty days.")))
    assert offer(portal, ("b", "Leave", page("Leave is thirty days.")))[1] == {"a": "Leave is thirty days."}
    return portal


def test_a_renewed_link_that_is_withdrawn_removes_its_document(renewed):
    assert offer(renewed, ("b", "Leave", 404))[1] == {}


def test_a_new_link_stands_for_no_address_that_is_linked_again(renewed):
    links = ("a", "Leave", page("Leave is thirty days.")), ("b", "Loans", page("Loans are free."))
    assert offer(renewed, *links)[1] == {"a": "Leave is thirty days.", "b": "Loans are free."}


def test_a_label_that_two_links_share_passes_no_history_on(portal):
    offer(portal, ("a", "Download", page("Leave is thirty days.")), ("b", "Download", page("Keys stay here.")))
    _, texts = offer(portal, ("c", "Download", page("Loans are free.")), ("d", "Download", page("Keys stay here.")))
    assert texts == {"b": "Keys stay here.", "c": "Loans are free."}


def test_the_same_bytes_under_a_new_rule_are_not_an_amendment_by_the_portal(portal):
    answer = page("<p>Leave is thirty days in each year.</p><p class='note'>Print this.</p>")
    offer(portal, ("a", "Leave", answer))
    offer(portal, ("b", "Leave", answer))
    report, _ = offer(portal, ("c", "Leave", answer), rule=[{"match": "/dl/*", "drop": [".note"]}])
    assert [(each.change, each.cause) for each in report.amendments] == [("changed", "rule")]


def test_a_signed_link_is_known_for_one_although_its_file_is_amended_on_the_second_night(portal):
    night(portal, SIGNED, 1, {"leave": 3})
    assert night(portal, SIGNED, 2, {"leave": 45}) == (0, 1, 0, False)


def test_a_copy_does_not_take_over_an_address_that_is_still_linked(renewed):
    links = ("a", "Leave", page("Leave is thirty days.")), ("c", "Copy", page("Leave is thirty days."))
    offer(renewed, *links)
    assert offer(renewed, links[0], ("c", "Copy", page("Loans are free.")))[1] == {
        "a": "Leave is thirty days.",
        "c": "Loans are free.",
    }


def test_the_log_tells_a_new_token_from_an_amendment(renewed):
    assert renewed.log()[f"/dl/{'a' * 32}/rule"]["change"] == "unchanged"
    report, _ = offer(renewed, ("c", "Leave", page("Leave is forty days.")))
    assert [each.cause for each in report.amendments] == ["portal"]


def test_a_link_that_still_answers_counts_although_its_page_fails(portal):
    for token in "ab":
        link = f"/dl/{token * 32}/rule"
        portal.pages = {"/": page("Home", "/list"), "/list": page("Rules", link), link: page("Leave is thirty days.")}
        portal.crawl()
    portal["/list"] = 503
    portal.crawl()
    assert [path for path, each in portal.documents().items() if each.stale] == ["/list"]


def test_the_same_text_outweighs_the_same_label_and_no_address_is_renewed_twice(portal):
    leave, loans = page("Leave is thirty days."), page("Loans are free.")
    offer(portal, ("a", "First", leave), ("b", "Second", page("Keys stay here.")))
    _, texts = offer(portal, ("c", "Second", leave), ("d", "First", loans))
    assert (texts["a"], texts["d"]) == ("Leave is thirty days.", "Loans are free.")


def test_a_signed_file_leaves_on_the_night_that_its_link_does(portal):
    night(portal, SIGNED, 1, {"leave": 3, "keys": 5})
    assert night(portal, SIGNED, 2, {"leave": 3})[2] == 1


def test_three_failing_files_count_once_each(portal):
    days = {"leave": 3, "loans": 4, "keys": 5, "meals": 6}
    night(portal, LINKS[1], 1, days)
    assert night(portal, LINKS[1], 2, dict.fromkeys(days) | {"meals": 6}) == (0, 0, 0, False)


def test_a_link_is_known_by_its_latest_label_or_by_its_lasting_token(portal):
    leave, keys, loans = page("Leave is thirty days."), page("Keys stay here."), page("Loans are free.")
    offer(portal, ("a", "Leave", leave), ("b", "Get", keys), ("e", "Get", loans))
    offer(portal, ("c", "Holidays", leave), ("d", "Get", keys), ("e", "Get", loans))
    links = ("1", "Holidays", leave.replace("thirty", "forty")), ("d", "Get", keys.replace("here", "there"))
    _, texts = offer(portal, *links, ("e", "Get", loans))
    assert texts == {"a": "Leave is forty days.", "b": "Keys stay there.", "e": "Loans are free."}


def test_a_page_that_has_moved_holds_no_old_token_and_a_listing_is_no_failure(portal):
    rules, links = [{"match": "/list*", "index": False}], [f"/dl/{token * 32}/rule" for token in "abc"]
    portal.pages = {"/": page("Home", "/list"), "/list": page("All", links[0], links[2]), links[2]: 503}
    portal[links[0]] = portal[links[1]] = page("Leave is thirty days.")
    portal.crawl(rule=rules)
    portal.pages |= {"/list": redirect("/list2"), "/list2": page("All", links[1])}
    portal.crawl(rule=rules)
    assert portal.log()[links[1]]["reason"] == "alias"
    portal[links[0]] = portal[links[1]] = 404
    portal.crawl(rule=rules)
    assert set(portal.documents()) == {"/"}


def test_a_renewal_is_recorded_only_by_the_run_that_fetched_it(renewed):
    with Writer(renewed.store) as store:
        record_renewals(OpenRun(store, parse_config(renewed.config()), "crawl"))
    assert not renewed.log()


def test_the_same_bytes_that_a_new_release_reads_otherwise_are_its_change(renewed):
    with Writer(renewed.store) as store:
        store.connection.execute("UPDATE extractions SET identity = 'old', key = 'old' || id")
    offer(renewed, ("c", "Leave", page("Leave is thirty days.")))
    assert renewed.log()[f"/dl/{'a' * 32}/rule"]["cause"] == "extractor"


@pytest.mark.parametrize("trouble", [503, page("Access denied.")], ids=["failure", "error page"])
def test_a_document_does_not_move_to_its_lasting_address_on_a_night_of_trouble(renewed, monkeypatch, trouble):
    monkeypatch.setattr("portal_extract.publish.renewed_links._LASTING", 1)
    assert offer(renewed, ("b", "Leave", trouble))[1] == {"a": "Leave is thirty days."}
    assert offer(renewed, ("b", "Leave", page("Leave is thirty days.")))[1] == {"b": "Leave is thirty days."}


def test_a_lasting_address_that_is_not_published_ends_no_run(renewed, monkeypatch):
    monkeypatch.setattr("portal_extract.publish.renewed_links._LASTING", 1)
    copy = page("Leave is thirty days.", head='<link rel="canonical" href="/leave">')
    link = f"/dl/{'b' * 32}/rule"
    renewed.pages = {"/": page("Home", link, "/leave"), link: copy, "/leave": copy}
    for renewed[link] in (copy, 503):
        renewed.crawl()
    assert "/leave" in renewed.documents()
