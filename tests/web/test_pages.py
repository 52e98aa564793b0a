import csv
import io
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from hijridate import Gregorian
from hypothesis import given, settings
from hypothesis import strategies as st

from portal_extract import Store
from tests.support.files import pdf
from tests.support.portal import page

LOANS = "/en/equipment-loans"


def texts(page, selector):
    return [" ".join(node.text.split()) for node in page.select(selector)]


def kind_of(address):
    """Addresses that differ only in their values lead to the same view."""
    parts = urlsplit(address)
    return parts.path, frozenset(name for name, _ in parse_qsl(parts.query))


def test_every_kind_of_link_leads_somewhere_and_no_asset_comes_from_outside(site):
    waiting, seen = ["/token/", "/token/search?q=tools"], set()
    for address in waiting:
        response = site.get(address)
        assert response.status_code == 200, address
        response.close()
        if response.mimetype != "text/html" or "/source" in address:
            continue
        page = site.page(address)
        assets = [node.get("src") or node["href"] for node in page.select("[src], link")]
        assert all(asset.startswith("/token/") for asset in assets)
        for link in [*assets, *(link["href"] for link in page.select('a[href^="/"]'))]:
            if kind_of(link) not in seen:
                seen.add(kind_of(link))
                waiting.append(link.partition("#")[0])
    assert {"/token/diff", "/token/log.csv", "/token/review/case", "/token/sample"} <= {path for path, _ in seen}


def test_each_count_of_the_overview_opens_a_list_of_that_length(portal, visit):
    portal["/"] = page("Contents", "/a", "/b", "/c", "/d")
    portal.pages.update({f"/{name}": page(f"Rule {name}.") for name in "abc"} | {"/d": "<!doctype html><p>No main"})
    portal.crawl()
    portal.pages.update({"/a": page("Rule a, amended."), "/b": 500, "/c": 404})
    portal.crawl()
    site = visit(portal.store)
    links = site.page("").select(".tiles a, td.number a, .rows a[href*=reason]")
    for link in links:
        listed = site.page(link["href"]).select("tbody tr, #groups .rows li")
        assert len(listed) == int(next(word for word in link.text.split() if word.isdigit())), link["href"]
    assert len(links) == 12
    assert "removed in run 2" in site.page("documents", matching="/c").select_one("tbody tr").text


def test_a_file_with_no_title_is_listed_by_the_text_of_its_link(portal, visit):
    portal["/"] = page('<p>Read the <a href="/a.pdf">Yearly minutes</a> first.</p>')
    portal["/a.pdf"] = pdf("The committee met on Monday and it agreed to all of the requests that it had.")
    portal.crawl()
    site = visit(portal.store)
    assert texts(site.page("documents", matching="minutes"), "tbody td:first-child") == ["Yearly minutes"]
    assert texts(site.page("document", url="/a.pdf"), "h1") == ["Yearly minutes"]


def test_what_it_said_on_a_day_lists_each_text_of_that_day(site, demo_store):
    with Store(demo_store) as store:
        day = date.fromisoformat(store.history(LOANS)[0].published_at[:10])
    hijri = "-".join(map(str, Gregorian.fromdate(day).to_hijri().datetuple()))
    for typed in (day.isoformat(), hijri):
        assert "the version of run 1" in texts(site.page("document", url=LOANS, at=typed), "[role=status] a")
    assert (
        "in the future" in site.page("document", url=LOANS, at=str(day + timedelta(2))).select_one("[role=alert]").text
    )


def test_the_log_is_filtered_and_downloaded(site):
    log = site.page("log", run=2, change="changed")
    download = site.get(log.select_one('a[href*="log.csv"]')["href"])
    rows = list(csv.DictReader(io.StringIO(download.data.decode("utf-8-sig"))))
    assert [(row["run"], row["change"]) for row in rows] == [("2", "changed")] * 2


def test_paging_the_log_gives_every_entry_once(site, demo_store, monkeypatch):
    monkeypatch.setattr("portal_extract.web.views.log._PAGE", 5)
    numbers, link = [], {"href": "/token/log?status=ok"}
    while link:
        page = site.page(link["href"])
        numbers += map(int, texts(page, "td:first-child"))
        link = page.select_one("a[rel=next]")
    with Store(demo_store) as store:
        assert numbers == [entry.seq for entry in store.log(newest_first=True) if entry.status == "ok"]
    assert len(numbers) == 10


def test_a_search_ignores_spelling_and_leads_to_its_passage(site):
    hits = site.page("search", q="پايان نامه ها")
    assert "پایان‌نامه‌ها" in texts(hits, "[dir=rtl] p")[0]
    evidence = site.page(hits.select_one(".hits h2 a")["href"])
    assert texts(evidence, ".item[aria-current]")[0] == texts(hits, "[dir=rtl] p")[0]
    assert texts(site.page("search", q="Friday"), ".hits li") == []
    assert texts(site.page("search", q="إجازة", access="internal"), ".hits li") == []


def test_an_earlier_text_is_told_from_the_current_one(site):
    links = site.page("document", url=LOANS).select_one("table").find_all("a", string="Evidence")
    current, earlier = (site.page(link["href"]) for link in links)
    assert (texts(current, "header .badge")[0], "up to 5" in current.text) == ("current text", True)
    assert (texts(earlier, "header .badge")[0], "up to 3" in earlier.text) == ("earlier text", True)
    assert "not in the export" in site.page("document", url=LOANS, at="2001-03-03").text


def test_a_diff_says_so_when_the_run_asked_for_published_nothing(site):
    assert "Run 2 published no change" in site.page("diff", url="/fa/کتابخانه", new=2).text
    assert "published no change" not in site.page("diff", url=LOANS, new=2).text


def test_a_spot_check_comes_back_with_its_seed_and_shows_each_source(site):
    page = site.page("sample", seed=3)
    assert page.select_one("[name=run]")["value"] == "2"
    assert str(page) == str(site.page("sample", seed=3))
    assert len(page.select(".comparison")) == 5
    assert site.get(page.select_one("img.clipping")["src"]).data.startswith(b"\xff\xd8")
    frame = page.select_one("iframe.clipping")
    stored = texts(site.page(frame["src"]), "[data-pe=kept]")
    assert " ".join(stored) == texts(frame.find_parent("section"), ".text")[0]


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("log?status=okay", 400, "did you mean ok?"),
        ("log?run=two", 400, "whole number"),
        ("log.csv?since=yesterday", 400, "is not a date"),
        ("search?q=!!", 400, "1 to 64 words"),
        ("sample?count=1000", 400, "up to 50"),
        ("document?url=/en/equipment-loan", 404, "the nearest is"),
        ("diff?url=/fr/teletravail", 400, "never delivered"),
        ("evidence/99999", 409, "is missing"),
        ("nowhere", 404, "not found"),
    ],
)
def test_a_wrong_address_gets_its_reason(site, address, status, words):
    assert words in site.page(address, status).select_one("[role=alert]").text


VALUES = st.sampled_from(["", "0", "1", "3", "-1", "9" * 15, "9" * 30, "٣", "²", "*", "\0", "http://[", LOANS, "a b"])
NAMES = """url run since before q offset seed count old new at extraction element row drop state change start excerpt
    part main match runs decided _scheme"""


@settings(max_examples=80)
@given(
    st.sampled_from(
        [
            *("", "log", "search", "documents", "document", "diff", "sample", "review", "review/case", "evidence"),
            *("review/effects", "evidence.zip"),
            *(
                view.format(snapshot)
                for view in ("evidence/{}", "evidence/{}/source", "review/rule/{}")
                for snapshot in (0, 2, 4)
            ),
        ]
    ),
    st.dictionaries(st.sampled_from(NAMES.split()), VALUES, max_size=6),
)
def test_no_arguments_make_a_page_crash(site, view, arguments):
    assert site.get(view, **arguments).status_code < 500


def test_a_config_that_is_edited_beside_the_site_counts_at_once(visit, own_store):
    config = own_store / "portal.toml"
    site = visit(own_store, config)
    trial = site.page("evidence", url=LOANS).find("a", string="Try selectors")["href"]
    config.write_text('[[rule]]\ndrop = [".updated"]')
    page = site.page(trial)
    assert page.select_one("[name=drops]")["value"] == ".updated"
    assert "Last updated: 3 March 2025" in texts(page, ".drop .text")
    config.write_text("strat_urls = []")
    assert "did you mean 'start_urls'" in site.page("review", 400).text
