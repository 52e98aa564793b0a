"""What the site says of held, erased, stale and repeated versions, in the system's Chromium."""

import io
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from portal_extract import Store, verify_bundle
from portal_extract.extraction.workers import WorkerPool
from portal_extract.model import Gap
from portal_extract.text.compose import compose
from tests.support.portal import page
from tests.web.browsers import served

expect = pytest.importorskip("playwright.sync_api", reason="needs the extra render").expect
NOTICE = "<h1>Service unavailable</h1><p>The portal is down for maintenance. Please try again later.</p>"


def regulation(name, days=30, articles=4):
    clause = "Under the {} regulation, staff return every tool to the workshop within {} days, clean and whole."
    body = (f"<h2>Article {n}</h2><p>{clause.format(name, days + n)}</p>" for n in range(1, articles + 1))
    return page(f"<h1>{name}</h1>{''.join(body)}", title=name)


@pytest.fixture
def go(tab, portal, visit):
    with ExitStack() as stack:
        address = []

        def open_page(path):
            address[:] = address or [stack.enter_context(served(visit(portal.store)))]
            tab.goto(address[0] + path)

        yield open_page


def download_proof(tab):
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download proof").click()
    return Path(download.value.path())


def open_proof(tab, proof):
    tab.goto("about:blank")
    tab.set_content(zipfile.ZipFile(proof).read("index.html").decode())


def test_a_rule_with_a_drop_is_previewed(tab, go, portal):
    portal["/"] = page('<p>Parking is free.</p><p class="share">Share this page with a colleague</p>')
    portal.crawl()
    go("evidence?url=/")
    tab.get_by_role("link", name="Try selectors").click()
    tab.get_by_label("Drop", exact=True).fill(".share")
    expect(tab.locator(".drop")).to_contain_text("Share this page")
    expect(tab.locator(".block")).to_have_text(["Parking is free."])


def test_accepting_all_takes_only_the_cases_that_were_shown(tab, go, portal):
    paths = [f"/rules/{name}" for name in ("loans", "leave", "travel", "parking", "fees", "exams", "library", "keys")]
    portal["/"] = page("Contents", *paths)
    portal.pages |= {path: regulation(path) for path in paths}
    portal.crawl()
    portal.pages |= {path: page(f"The text of {path} is being rewritten.") for path in paths[:2]}
    portal.crawl()
    go("review?suggest=1")
    portal[paths[2]] = page("Nothing about travel stands here now.")
    portal.crawl()
    for shown in ("Accept all 2", "Accept all 3"):
        assert all("Article 1" in portal.documents()[path].text for path in paths)
        tab.get_by_placeholder("Why all of them").fill("repealed")
        tab.get_by_role("button", name=shown).click()
        if shown.endswith("2"):
            expect(tab.get_by_role("alert")).to_contain_text("no longer those that you looked at")
            go("review?suggest=1")
    expect(tab.get_by_role("status")).to_contain_text("2 others")
    assert "Article 1" not in portal.documents()[paths[2]].text


def test_a_held_error_page_advises_waiting_shows_what_was_held_and_takes_back_a_refused_decision(tab, go, portal):
    portal["/"], portal["/loans"] = page("Contents", "/loans"), regulation("Loans", articles=60)
    portal.crawl()
    portal["/loans"] = page(NOTICE)
    portal.crawl()
    go("log?url=/loans")
    tab.get_by_role("link", name="changed").click()
    expect(tab.locator("main")).to_contain_text("did not publish it")
    expect(tab.locator(".side ins").first).to_contain_text("Service unavailable")
    expect(tab.locator(".side ins", has_text="workshop")).to_have_count(0)

    go("review/case?url=/loans")
    expect(tab.locator("header .primary")).to_have_text(["Wait for the next crawl"])
    expect(tab.locator("#held")).to_contain_text("These are the first 50")
    portal["/loans"] = page(NOTICE + "<p>Back at noon.</p>")
    portal.crawl()
    tab.get_by_role("button", name="Accept").click()
    expect(tab.get_by_role("alert")).to_contain_text("Nothing was decided")
    expect(tab.locator(".blocks")).to_contain_text("Back at noon")
    tab.get_by_role("link", name="Show all").click()
    expect(tab.locator(".side ins", has_text="Back at noon")).to_have_count(1)


def test_the_proof_holds_the_bytes_on_screen_and_is_the_commands_file(tab, go, portal):
    for hidden in ("", "<p hidden>By Friday</p>"):
        portal["/"], portal["/loans"] = page("Contents", "/loans"), page(f"<p>By Tuesday</p>{hidden}")
        portal.crawl()
    portal["/loans"] = 500
    head = portal.crawl().head
    go("evidence?url=/loans")
    proof = download_proof(tab)
    with Store(portal.store) as store:
        assert proof.read_bytes() == store.bundle("/loans").data
    assert verify_bundle(proof, head).ok
    assert b"By Friday" in zipfile.ZipFile(proof).read("latest/original.html.txt")
    open_proof(tab, proof)
    expect(tab.locator("strong")).to_contain_text(["stale", "Run 2 fetched other bytes"])
    expect(tab.locator("h2:text('Dropped') + p")).to_have_text("By Friday")

    go("evidence?url=/loans")
    tab.locator("dl").get_by_role("link", name="run 1").click()
    assert not any(b"Friday" in data for data in contents(download_proof(tab).read_bytes()))


def contents(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return [archive.read(name) for name in archive.namelist()]


def test_a_fee_that_went_back_is_not_the_same_since_the_start_and_an_erased_text_is_called_so(tab, go, portal):
    for days, comment in ((30, 1), (45, 2), (30, 3), (30, 4)):
        portal["/"], portal["/loans"] = page("Contents", "/loans"), regulation("Loans", days) + f"<!-- {comment} -->"
        portal.crawl()
        if comment == 3:
            with Store(portal.store) as store:
                if store.cases():  # a text that goes back may be held
                    store.accept("/loans")
                returned = store.history("/loans")[-1].run
    go("evidence?url=/loans")
    since = tab.locator("dl div", has_text="Same text since").locator("a").inner_text()
    assert 3 <= int(since.removeprefix("run ")) <= returned
    with Store(portal.store) as store:
        store.erase("/loans", "a mistake")
    go("diff?url=/loans&old=1&new=2")
    expect(tab.locator("main")).to_contain_text("cannot be compared")
    expect(tab.locator("main")).not_to_contain_text("is the same")
    go("documents")
    expect(tab.get_by_role("row", name="/loans")).to_contain_text("erased in run")


def test_a_long_section_opens_at_its_change(tab, go, portal):
    clauses = [f"<p>Clause {number} binds all the staff of the workshop.</p>" for number in range(80)]
    for fee in (25, 40):
        portal["/"] = page("".join([*clauses[:70], f"<p>The fee is {fee} dinars.</p>", *clauses[70:]]))
        portal.crawl()
    go("diff?url=/")
    expect(tab.locator(".side ins")).to_be_in_viewport()


def test_direction_marks_raise_no_alarm_and_a_proof_sets_each_paragraph_as_the_site_does(tab, go, portal):
    portal["/"] = page("<p>PDF&rlm; هو الشكل المعتمد&lrm; لنشر اللوائح <span hidden>سرًّا</span> في البوابة</p>")
    portal.crawl()
    go("sample")
    expect(tab.locator(".side del")).to_have_text(["سرًّا"])
    with Store(portal.store) as store:
        open_proof(tab, io.BytesIO(store.bundle("/").data))
    expect(tab.locator(".text p")).to_have_css("direction", "rtl")


def test_the_log_finds_an_address_in_any_spelling(tab, go, portal):
    portal["/"] = page("Contents", "/الإجازات", "/télétravail")
    portal["/الإجازات"], portal["/télétravail"] = page("الإجازة ثلاثون يومًا."), page("Deux jours par semaine.")
    portal.crawl()
    for typed, found in (("الاجازات", "الإجازات"), ("Teletravail", "télétravail")):
        go(f"log?url={typed}")
        expect(tab.locator("tbody .url")).to_contain_text([found])


def test_incomplete_and_doubtful_documents_are_listed_with_their_places(tab, go, portal, monkeypatch):
    def with_gap_and_doubt(reading):
        if "fee" in reading.elements[0].text:
            reading.elements[0].doubtful = ("12",)
            reading.gaps.append(Gap("a stamp", page=1))
            reading.elements.append(reading.gaps[0].element())
        return compose(reading)

    # Which real pages leave a doubt changes with each better reader, so one is planted.
    monkeypatch.setattr("portal_extract.extraction.extract.compose", with_gap_and_doubt)
    monkeypatch.setattr(WorkerPool, "_run", lambda pool, task, *limits: task[0](*task[1]))  # in this process
    portal["/"], portal["/fees"] = page("Contents", "/fees"), page("The late fee is 12 dinars.")
    portal.crawl()
    for state in ("incomplete", "doubtful"):
        go(f"documents?state={state}")
        expect(tab.locator("tbody .url")).to_contain_text(["/fees"])
        expect(tab.locator("tbody tr")).to_have_count(1)
    tab.locator("tbody a").first.click()
    expect(tab.locator("#to-check .gap")).to_have_count(1)
    tab.locator("#to-check li", has=tab.locator(".doubtful")).locator("a").first.click()
    expect(tab.locator(".item[aria-current] .doubtful").first).to_be_visible()
    open_proof(tab, download_proof(tab))
    expect(tab.locator("strong")).to_contain_text(["incomplete", "in doubt"])


def test_a_repealed_document_is_marked_wherever_it_is_shown(tab, go, portal):
    portal["/"], portal["/old"] = page("Contents", "/old"), regulation("Tools (repealed)")
    portal.crawl()
    go("documents?state=obsolete")
    expect(tab.locator("tbody .url")).to_contain_text(["/old"])
    expect(tab.locator("tbody .badge")).to_have_text(["internal", "repealed"])
    tab.locator("tbody").get_by_role("link", name="Evidence").click()
    expect(tab.locator("main > header").get_by_text("repealed", exact=True)).to_be_visible()
    open_proof(tab, download_proof(tab))
    expect(tab.locator("strong")).to_contain_text(["marked as repealed"])
