"""An erasure takes one document and no other, and excuses no other loss of evidence."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pytest

from portal_extract import RunError, Store, UsageError
from portal_extract.crawl.engine import run as crawl_run
from portal_extract.model import Content, Element
from portal_extract.publish.withholding import body_hashes
from portal_extract.store import chain
from portal_extract.store.database import Database, columns
from portal_extract.store.records import Counts, Extracted
from portal_extract.store.writer import Writer
from tests.audit.test_erase import SICK, erased, sick_leave, traces
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect


def serve(portal, pages, **config):
    portal.pages = {"/": page("Home", *pages)} | pages
    return portal.crawl(**config)


def faults(portal, script=""):
    with closing(sqlite3.connect(portal.store / "portal.sqlite")) as database:
        database.executescript(script)
    with Store(portal.store) as store:
        return [fault.message for fault in store.verify().faults]


def test_it_needs_a_note_and_a_preview_that_still_holds(portal):
    serve(portal, {"/s": sick_leave()})
    with Store(portal.store) as store:
        with pytest.raises(UsageError, match="needs a note"):
            store.erase("/s", " ")
        previewed = store.preview_erasure("/s")
        serve(
            portal,
            {"/s": sick_leave(), "/s/": sick_leave().replace("</title>", '</title><link rel="canonical" href="/s">')},
        )
        with pytest.raises(UsageError, match="since the preview"):
            store.erase("/s", "why", previewed=previewed)
    assert "/s" in portal.documents()


@pytest.mark.parametrize(("others", "copies"), [(3, 3), (4, 0)])
def test_documents_of_one_template_are_not_its_copies(portal, others, copies):
    serve(portal, {f"/{name}": sick_leave(f"Case {name}.") for name in "sabcd"[: others + 1]})
    assert len(erased(portal, "/s").copies) == copies


def test_the_aliases_and_cases_of_other_documents_stay_and_its_own_go(portal):
    pages = {"/s": sick_leave(), "/a": page("Travel is booked."), "/a/": page("Travel is booked."), "/dead": 500}
    pages["/a/"] = page("Travel is booked.", head='<link rel="canonical" href="/a">')
    serve(portal, pages | {"/old": page("The old rule on absence.")})
    serve(portal, pages | {"/s": f"<p>{SICK[0]}</p>", "/old": redirect("/s")})
    assert list(map(portal.path, erased(portal, "/s").urls)) == ["/s"]
    with Store(portal.store) as store:
        assert not [case for case in store.cases() if case.snapshot and store.why_missing(case.snapshot)]
        assert "/dead" in {portal.path(case.url) for case in store.cases()}


def test_lifting_one_erasure_lifts_no_other(portal):
    serve(portal, {"/s": sick_leave(), "/t": page("The keys of the safe are in the top drawer.")})
    erased(portal, "/s"), erased(portal, "/t")
    with Store(portal.store) as store:
        store.lift_erasure("/t")
    portal.crawl()
    assert set(portal.documents()) == {"/", "/t"}


@pytest.mark.parametrize("target", ["/start", "/list"])
def test_a_start_page_or_a_listing_that_it_redirects_to_and_a_sitemap_without_it_are_kept(portal, target):
    config = {"start_urls": [f"{portal.origin}/"], "rule": [{"match": "/list", "index": False}]}
    pages = {"/s": sick_leave(), "/list": page("All the rules."), "/start": page("Welcome to the institute.")}
    portal.pages = pages | {"/": page("Home", "/s", "/list")}
    portal["/sitemap.xml"] = Answer(f"<urlset><url><loc>{portal.origin}/</loc></url></urlset>", content_type="text/xml")
    portal.crawl(**config)
    erased(portal, "/s")
    portal["/s"] = redirect(target)
    for _ in range(2):
        portal.crawl(**config | {"start_urls": [f"{portal.origin}/", f"{portal.origin}/start"]})
    assert all(portal.log()[path]["sha256"] for path in (target, "/sitemap.xml"))


@pytest.fixture
def lifted(portal):
    """A file that was erased, let in again, and has since failed. Another page was erased after it."""
    pages = {"/a.pdf": pdf("Fees"), "/s": sick_leave()}
    serve(portal, pages)
    erased(portal, "/a.pdf")
    with Store(portal.store) as store:
        store.lift_erasure("/a.pdf")
    serve(portal, pages)
    serve(portal, pages | {"/a.pdf": 500})
    erased(portal, "/s")
    return portal


def test_what_is_stored_after_a_lifted_erasure_is_guarded_like_any_evidence(lifted):
    assert (faults(lifted), lifted.documents()["/a.pdf"].text) == ([], "Fees")
    with Store(lifted.store) as store:
        assert store.why_missing(store.latest_evidence("/a.pdf").snapshot) is None
        failure = next(each for each in store.log() if each.http_status == 500)
    blank = f"UPDATE log SET message = '{chain.erased_message(failure.message)}' WHERE seq = {failure.seq}"
    assert "message was taken out" in faults(lifted, blank)[0]
    assert (
        "pages that link to it"
        in faults(lifted, "DELETE FROM blobs WHERE sha256 IN (SELECT referrers FROM publications)")[-1]
    )


def test_the_text_of_a_copy_may_not_be_blanked_like_that_of_the_erased_page(portal):
    serve(portal, {"/s": sick_leave(), "/copy": sick_leave()})
    erased(portal, "/s")
    names = columns(Extracted)
    blank = f"UPDATE extractions SET ({names}) = (SELECT {names} FROM extractions WHERE reason = 'erased')"
    assert "was altered" in faults(portal, f"{blank} WHERE title = 'Sick leave'")[0]


@pytest.mark.parametrize("change", ["reason = NULL", "content = (SELECT max(content) FROM extractions)"])
def test_a_later_run_cannot_vouch_for_a_text_in_the_place_of_an_erased_one(portal, change):
    serve(portal, {"/s": sick_leave()})
    erased(portal, "/s")
    with Writer(portal.store) as writer:
        writer.connection.execute(f"UPDATE extractions SET {change} WHERE key = ''")
        row = writer.connection.execute(f"SELECT {columns(Extracted)} FROM extractions WHERE key = ''").fetchone()
        run = writer.begin_run("review", {"erased_extractions": [chain.digest(row)]})
        with writer.transaction():
            writer.finish_run(run, "complete", None, Counts())
    assert "was altered" in faults(portal)[0]


def test_bytes_that_were_deleted_get_no_excuse(portal):
    serve(portal, {})
    assert faults(portal, "DELETE FROM blobs WHERE sha256 IN (SELECT sha256 FROM snapshots)")
    with Store(portal.store) as store:
        assert store.why_missing(store.latest_evidence("/").snapshot) is None


def test_the_titles_of_other_files_stay_and_no_file_names_the_erased_page(portal):
    link = '<p>Read <a href="/{}.pdf">{}</a> before you apply.</p>'.format
    portal.pages = {f"/{name}.pdf": pdf(f"Every vessel of class {name} pays at the quay.") for name in "ab"}
    portal.pages |= {"/": page(link("a", "Mooring rules"), "/s", "/b.pdf"), "/s": sick_leave(link("b", "this"))}
    portal.crawl()
    erased(portal, "/s")
    assert portal.documents()["/a.pdf"].title == "Mooring rules"
    assert list(map(portal.path, portal.documents()["/b.pdf"].linked_from)) == ["/"]


@pytest.mark.parametrize("last_answer", [None, 500])
@pytest.mark.parametrize("label", ["this", "Mooring rules"])
def test_a_shared_file_names_only_its_other_pages_at_once(portal, label, last_answer):
    pages = {"/a.pdf": pdf("Every vessel of this class pays at the quay.")}
    pages["/s"] = page(f'<p>Amal is ill, and was told to read <a href="/a.pdf">{label}</a> at home.</p>')
    serve(portal, pages)
    serve(portal, pages | {"/a.pdf": last_answer or pages["/a.pdf"]})
    erased(portal, "/s")
    file = portal.documents()["/a.pdf"]
    assert (file.title == label, f"{portal.origin}/s" in file.linked_from, faults(portal)) == (False, False, [])
    assert file.stale or list(map(portal.path, file.linked_from)) == ["/"]


def test_a_new_feed_with_its_entry_is_not_stored(portal):
    serve(portal, {"/s": sick_leave()})
    erased(portal, "/s")
    entry = f"<item><link>{portal.origin}/s</link><description>{SICK[0]}</description></item>"
    portal["/news.xml"] = Answer(f"<rss><channel>{entry}</channel></rss>", content_type="application/rss+xml")
    portal["/"] = page("Home", "/s", head='<link rel="alternate" type="application/rss+xml" href="/news.xml">')
    portal.crawl()
    assert ("/news.xml" in portal.paths, traces(portal.store)) == (True, [])


def test_a_feed_that_quotes_it_is_no_document_that_stays_stored(portal):
    entry = f"<item><link>{portal.origin}/s</link><description>{SICK[0]}</description></item>"
    feed = Answer(f"<rss><channel>{entry}</channel></rss>", content_type="application/rss+xml")
    serve(portal, {"/s": sick_leave(), "/sitemap.xml": feed})
    report = erased(portal, "/s")
    assert (report.feeds, report.quoted_by) == ([f"{portal.origin}/sitemap.xml"], [])


def test_its_bytes_are_known_at_a_new_address_although_they_give_no_text(portal):
    bare = f"<!doctype html><div>{SICK[0]}</div>"
    serve(portal, {"/s": bare})
    erased(portal, "/s")
    serve(portal, {"/s": bare, "/again": bare})
    assert (portal.log()["/again"]["reason"], traces(portal.store)) == ("erased", [])


def test_published_pages_that_turn_into_it_leave_at_once_however_many(portal):
    paths = [f"/{name}" for name in "abcdef"]
    serve(portal, {"/s": sick_leave()} | {path: page(f"The rule {path}.") for path in paths})
    erased(portal, "/s")
    assert not serve(portal, dict.fromkeys(["/s", *paths], sick_leave())).cases
    assert (set(portal.documents()), traces(portal.store)) == ({"/"}, [])


def test_a_copy_that_is_too_short_to_compare_by_sentences_leaves_the_export_too(portal):
    serve(portal, {"/s": page("Amal is ill."), "/copy": page("Amal is ill.") + "<!-- printed -->"})
    erased(portal, "/s")
    assert set(portal.documents()) == {"/"}


@pytest.mark.parametrize("answer", [page("Something went wrong."), 500], ids=["held", "failed"])
def test_a_copy_that_is_exported_as_stale_leaves_too(portal, answer):
    text = page(f"<h1>Absence</h1><h2>Article 1</h2><p>{SICK[0]} was away for nine weeks with a broken hip.</p>")
    serve(portal, {"/s": text, "/copy": text})
    serve(portal, {"/s": text, "/copy": answer})
    erased(portal, "/s")
    assert set(portal.documents()) == {"/"}


def test_short_copies_are_not_stored_and_their_files_are_not_offered(portal):
    serve(portal, {"/s": page("Amal: ill")})
    assert erased(portal, "/s").snapshots == 1
    portal.pages |= {"/": page("Home", "/s", "/copy"), "/copy": page("Amal: ill", "/a.pdf"), "/a.pdf": pdf("Note")}
    portal.crawl()
    log = portal.log()
    assert (log["/s"]["message"], log["/copy"]["message"]) == (None, f"it is a copy of {portal.origin}/s")
    assert (log["/copy"]["sha256"], set(portal.documents())) == (None, {"/"})


def test_the_case_of_a_failure_goes_with_it(portal):
    serve(portal, {"/s": 500})
    erased(portal, "/s")
    with Store(portal.store) as store:
        assert not store.cases()


def test_headings_and_short_sentences_make_no_copy():
    title, short = Element("Title", "Rules on absence for all staff"), Element("NarrativeText", "Ask the front desk.")
    assert not body_hashes(Content([title, short]))


def test_an_unpublished_address_that_it_redirects_to_is_withheld_while_the_old_one_fails(portal):
    serve(portal, {"/s": sick_leave()})
    serve(portal, {"/s": redirect("/new"), "/new": "<div>It has moved here.</div>"})
    erased(portal, "/s")
    portal.pages |= {"/": page("Home", "/s", "/go"), "/s": 500, "/go": redirect("/new")}
    portal["/new"] = page("The same case, in other words.")
    portal.crawl(fetch={"concurrency": 1})
    assert (portal.log()["/new"]["reason"], portal.log()["/new"]["sha256"]) == ("erased", None)


def test_the_preview_names_all_that_leaves_the_export_and_changes_nothing(portal):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("note.txt", "The annex to the case.")
    portal.pages = {"/": page("Home", "/s", "/news"), "/all.zip": archive.getvalue()}
    portal["/s"] = sick_leave('<a href="/all.zip">All</a> <a href="/s.txt">Text</a>')
    portal["/s.txt"] = Answer("\n\n".join(SICK), content_type="text/plain")
    portal["/news"] = page('<p><a href="/s">Absence</a></p><p>A clerk has been away for long.</p>')
    portal.crawl()
    before = portal.documents()
    with Store(portal.store) as store:
        seen = store.preview_erasure("/s")
        assert (portal.documents(), seen.head) == (before, None)
        report = store.erase("/s", "why", previewed=seen)
    named = [list(map(portal.path, each)) for each in (seen.copies, seen.files, seen.others)]
    assert (named, set(portal.documents())) == ([["/s.txt"], ["/all.zip#note.txt"], ["/news"]], {"/"})
    assert (portal.log(report.run)["/s"]["event"], portal.log()["/s.txt"]["reason"]) == ("erase", "erased")
    with Database(portal.store) as store:
        assert store.runs(1)[0].head == report.head


def test_it_lets_no_replay_publish_what_an_interrupted_crawl_has_fetched(portal):
    serve(portal, {"/s": sick_leave()})
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(crawl_run, "settle", lambda *_, **__: 1 / 0)
        serve(portal, {"/hr/pay": page("Pay is nineteen months.")}, rule=[{"match": "/hr/*", "access_level": "HR"}])
    erased(portal, "/s")
    with Store(portal.store) as store, pytest.raises(RunError, match="crawl first"):
        store.replay(apply=True)


def test_a_page_is_judged_by_the_text_that_stands_for_it(portal):
    copy = sick_leave("Printed.")
    serve(portal, {"/s": sick_leave(), "/back": copy, "/bare": copy})
    pages = {
        "/s": sick_leave(),
        "/back": page("<h1>Sick leave</h1><p>Bring a note from the doctor on your return.</p>"),
    }
    for _ in range(2):
        serve(portal, pages | {"/bare": f"<!doctype html><div>{SICK[0]}</div>"}, accept_removals=True)
    erased(portal, "/s")
    assert portal.log()["/bare"]["reason"] == "erased"
    serve(portal, pages | {"/back": copy})
    assert portal.log()["/back"]["reason"] == "erased"
