import io
import os
import sqlite3
import zipfile
from contextlib import closing, suppress

import pytest

from portal_extract import Store, StoreError, UsageError
from portal_extract.crawl.engine import run as crawl_run
from portal_extract.store import chain, packing
from portal_extract.store.writer import Writer
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

SECRET = "numbat1000000009"


def mistake(days=3):
    body = f"<h1>Leave of {SECRET}</h1><h2>Article 1</h2><p>The file of {SECRET} shows that {days} days were taken.</p>"
    return page(body + f"<p hidden>Also {SECRET}</p>", "/annex", title=f"Leave of {SECRET}")


def traces(folder):
    """Where the secret can still be read: in a file as it is, or in a compressed blob."""
    found = [file.name for file in folder.iterdir() if b"numbat" in file.read_bytes()]
    with closing(sqlite3.connect(folder / "portal.sqlite")) as database:
        blobs = database.execute("SELECT sha256, data FROM blobs").fetchall()
    return found + [name for name, data in blobs if b"numbat" in packing.decompress(data)]


@pytest.fixture
def heads(portal):
    portal["/"] = page("Home", "/mistake", "/other")
    portal["/other"], portal["/annex"] = page("Travel is booked by the office."), page("An annex.")
    portal["/mistake"] = mistake()
    first = portal.crawl().head
    portal["/mistake"] = mistake(4)
    return first, portal.crawl().head


def test_nothing_of_it_stays_and_the_old_heads_hold(cli, portal, heads):
    assert traces(portal.store)
    assert cli("erase", "/mistake", "--note", "published by mistake", "--yes").code == 0
    assert not traces(portal.store)
    report = portal.crawl()
    assert not traces(portal.store)
    assert (report.needs_a_person, set(portal.documents())) == (False, {"/", "/other", "/annex"})
    assert portal.log()["/mistake"]["reason"] == "erased"
    assert [cli("verify", "--head", head).code for head in (*heads, report.head)] == [0, 0, 0]
    assert "published by mistake" in cli("log", "/mistake").out
    assert "erased by run 3" in cli("show", "/mistake", "--run", 1, "--explain").out
    assert "erased" in cli("diff", "/mistake", "--since", 1, "--until", 2).out
    assert cli("show", "/mistake", "--run", 1, "--original").code == 2
    assert cli("evidence", "/mistake", "--run", 1, "-o", "a.zip").code == 2
    assert (
        cli("evidence", "/other", "--run", 1, "-o", "a.zip").code
        == cli("verify", "a.zip", "--head", heads[0]).code
        == 0
    )
    assert cli("replay").code == 0


@pytest.mark.parametrize("unit", ["document", "section", "chunk", "element"])
def test_a_delta_deletes_every_row_that_an_index_holds(portal, unit):
    def key(row):
        return row.source if unit == "document" else row.id

    portal["/"], portal["/mistake"] = page("Home", "/mistake"), mistake()
    portal.crawl()
    with Store(portal.store) as store:
        held = {key(row) for row in store.export(unit) if row.source.endswith("/mistake")}
        portal["/mistake"] = mistake(4).replace("Article 1", "Article 2")
        portal.crawl()
        store.erase("/mistake", "a mistake")
        delta = list(store.export(unit, since=1))
    assert all(row.deleted for row in delta)
    assert held and held <= set(map(key, delta))


def test_it_asks_first_and_needs_a_note(cli, portal, heads, monkeypatch):
    assert cli("erase", "/mistake", "--yes").code == 2
    monkeypatch.setattr("sys.stdin", io.StringIO("erase\n"))
    assert "add --yes" in cli("erase", "/mistake", "--note", "why").err
    for answer, is_kept in (("no\n", True), ("Erase\n", False)):
        monkeypatch.setattr("sys.stdin", terminal := io.StringIO(answer))
        terminal.isatty = lambda: True
        assert cli("erase", "/mistake", "--note", "why").code == is_kept
        assert bool(traces(portal.store)) == is_kept


@pytest.mark.parametrize("served", [page("The corrected rule."), mistake(4)])
def test_lifting_lets_in_what_the_portal_then_serves(cli, portal, heads, served):
    cli("erase", "/mistake", "--note", "why", "--yes")
    portal["/mistake"] = served
    assert not portal.crawl().amendments
    assert (cli("erase", "--lift", "/mistake").code, cli("erase", "--lift", "/mistake").code) == (0, 2)
    assert portal.crawl().counts.new == 1
    assert ("corrected" if "corrected" in served else "4 days") in portal.documents()["/mistake"].text
    assert "3 days" not in cli("show", "/mistake", "--run", 1).out
    assert cli("verify", "--head", heads[0]).code == 0


def test_a_copy_at_a_new_address_is_withheld_too(portal, heads):
    with Store(portal.store) as store:
        store.erase("/mistake", "why")
    portal["/mistake"], portal["/moved"] = redirect("/moved"), mistake(4) + "<!-- other bytes -->"
    portal.crawl()
    assert portal.log()["/moved"]["reason"] == "erased"
    assert not traces(portal.store)


def test_copies_and_quotations_are_named_and_stay_stored(cli, portal):
    sentence = "The file of the clerk with the number 1000000009 shows three days of leave."
    portal["/"] = page("Home", "/a.pdf", "/b.pdf", "/menu", "/teaser", "/other")
    portal["/a.pdf"] = portal["/b.pdf"] = pdf(sentence)
    portal["/menu"] = page("A list") + "<footer>Call ١٠٠٠٠٠٠٠٠٩</footer>"
    portal["/teaser"], portal["/other"] = page("New: the file of the clerk with the …"), page("The file of the year.")
    portal.crawl()
    result = cli("erase", "/a.pdf", "--note", "why", "--yes", "--format", "jsonl")
    (report,) = result.records
    assert (result.code, list(map(portal.path, report["copies"]))) == (3, ["/b.pdf"])
    assert [(portal.path(each["url"]), each["shared"]) for each in report["quoted_by"]] == [
        ("/menu", "1000000009"),
        ("/teaser", "the file of the clerk with"),
    ]
    assert ("/b.pdf" in portal.documents(), cli("verify").code) == (False, 0)
    assert "clerk" in cli("show", "/b.pdf", "--run", 1).out
    with Store(portal.store) as store:  # the audit site reads through these
        (version, _) = store.history("/a.pdf")
        assert not store.evidence(version.snapshot, version.extraction).content.elements
        with pytest.raises(UsageError, match="erased"):
            store.source(version.snapshot)
    assert "clerk" not in cli("show", "/a.pdf", "--run", 1).out + cli("diff", "/a.pdf").out
    assert (cli("erase", "/b.pdf", "--note", "why", "--yes").code, cli("verify").code) == (3, 0)
    assert not cli("search", "three days", "--format", "jsonl").records


def test_an_alias_and_a_message_that_quotes_it_go_too(cli, portal):
    canonical = f'<link rel="canonical" href="{portal.origin}/mistake">'
    portal["/"] = page("Home", "/mistake", "/alias")
    portal["/mistake"] = portal["/alias"] = page(f"The file of {SECRET}.", head=canonical)
    portal.crawl()
    portal["/mistake"] = f"<p>{SECRET}</p>"
    portal.crawl()
    cli("review", "--dismiss", "/mistake", "--note", f"seen {SECRET}")
    cli("erase", "/mistake", "--note", "why", "--yes")
    portal.crawl()
    assert (traces(portal.store), cli("verify").code) == ([], 0)
    with Store(portal.store) as store:
        (dismissal,) = (entry for entry in store.log() if entry.event == "dismiss")
    assert dismissal.message.startswith("[erased, SHA-256 ")


SICK = [f"The clerk {SECRET} was absent for forty days.", "Her return is planned for the spring term."]


def sick_leave(*more):
    return page("<h1>Sick leave</h1>" + "".join(f"<p>{line}</p>" for line in (*SICK, *more)))


def test_it_follows_redirects_and_near_copies(portal):
    portal["/"], portal["/s"], portal["/copy"] = page("Home", "/s", "/copy"), sick_leave(), sick_leave("Printed.")
    portal.crawl()
    assert list(map(portal.path, erased(portal, "/s").copies)) == ["/copy"]
    assert set(portal.documents()) == {"/"}
    erased(portal, "/copy")
    portal.pages |= {"/": page("Home", "/s", "/copy", "/again"), "/again": sick_leave("It was updated in May.")}
    portal.pages |= {"/s": redirect("/s2"), "/s2": page(f"Reworded, on {SECRET}."), "/copy": redirect("/")}
    assert not portal.crawl().cases
    assert (set(portal.documents()), traces(portal.store)) == ({"/"}, [])


def test_a_home_page_that_it_redirects_to_is_no_copy_although_no_crawl_starts_there(portal):
    starts = [f"{portal.origin}/start"]
    portal.pages = {"/start": page("Rules", "/s"), "/s": sick_leave(), "/": page("Welcome to the institute.")}
    portal.crawl(start_urls=starts)
    erased(portal, "/s")
    portal["/s"] = redirect("/")
    portal.crawl(start_urls=starts)
    assert set(portal.documents()) == {"/start", "/"}


def test_its_teasers_and_link_texts_leave_the_export_and_its_feed_entries_the_store(cli, portal):
    feed = '<link rel="alternate" type="application/rss+xml" href="/news.xml">'
    entry = f"<item><link>{portal.origin}/s</link><description>{SICK[0]}</description></item>"
    portal["/news.xml"] = Answer(f"<rss><channel>{entry}</channel></rss>", content_type="application/rss+xml")
    own = '<p>Welcome to the rules. See <a href="/s">the numbat case</a> for more.</p>'
    portal["/"], portal["/s"] = page(f'{own}<h2><a href="/s">Numbat</a></h2><p>{SICK[0]}</p>', head=feed), sick_leave()
    portal.crawl()
    result = cli("erase", "/s", "--note", "why", "--yes", "--format", "jsonl")
    assert (result.code, list(map(portal.path, result.records[0]["feeds"]))) == (3, ["/news.xml"])
    for _ in range(2):
        assert portal.documents()["/"].text == "Welcome to the rules. See [erased] for more."
        assert not portal.crawl().cases
    with Store(portal.store) as store:
        assert all(store.why_missing(each.snapshot) for each in store.log() if each.snapshot and "xml" in each.url)
        assert store.verify().ok


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE extractions SET title = 'Forged' WHERE reason = 'erased'",
        "UPDATE extractions SET text_sha256 = 'aa' WHERE reason = 'erased'",
        "DELETE FROM blobs WHERE sha256 IN (SELECT sha256 FROM snapshots WHERE url LIKE '%/other')",
        "UPDATE extractions SET (key, reason, message, title, content) = ('', 'erased', 'it was erased', NULL, NULL)",
    ],
)
def test_an_erasure_excuses_nothing_else(portal, heads, script):
    with Store(portal.store) as store:
        store.erase("/mistake", "why")
        with Writer(portal.store) as writer:
            writer.connection.execute(script)
        assert store.verify().faults


def test_only_an_erased_url_may_lose_a_message(portal, heads):
    with Store(portal.store) as store:
        store.erase("/mistake", "why")
        entry = next(each for each in store.log() if each.message and each.url.endswith("/sitemap.xml"))
        with Writer(portal.store) as writer:
            blank = chain.erased_message(entry.message)  # it has the hash that the chain wants
            writer.connection.execute("UPDATE log SET message = ? WHERE seq = ?", (blank, entry.seq))
        assert "never erased" in str(store.verify().faults)


def test_a_reader_that_keeps_old_copies_is_reported(portal, heads, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: connect(*given, **options | {"timeout": 0.1}))
    with Store(portal.store) as store:
        with closing(sqlite3.connect(portal.store / "portal.sqlite")) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM log").fetchone()
            with pytest.raises(StoreError, match="run the same erase again"):
                store.erase("/mistake", "why")
        store.erase("/mistake", "why")
        assert (traces(portal.store), store.verify(heads[0]).faults) == ([], [])


def test_only_the_first_and_latest_bytes_of_a_version_are_kept(portal):
    def with_view_state(text):
        return lambda _: page(text) + f'<input type="hidden" name="__VIEWSTATE" value="{os.urandom(5000).hex()}">'

    for text in ["Thirty days."] * 4 + ["Sixty days."] * 3:
        portal["/"] = with_view_state(text)
        portal.crawl()
    with Store(portal.store) as store:
        fetches = [entry for entry in store.log() if entry.snapshot]
        assert [not store.why_missing(entry.snapshot) for entry in fetches] == [1, 0, 0, 1, 1, 0, 1]
        with pytest.raises(UsageError, match="only the hash"):
            store.source(fetches[1].snapshot)
        assert store.verify().ok
        assert store.bundle("/", run=2).run == 1
        with Writer(portal.store) as writer:
            writer.delete_blobs([fetches[3].sha256])
        assert "are missing" in store.verify().faults[0].message


def test_the_bytes_of_a_change_stay_although_its_first_run_was_cut_short(portal):
    for number, text in enumerate(["Thirty days."] + ["Sixty days."] * 4):
        portal["/"] = f"{page(text)}<!-- {number} -->"
        with pytest.MonkeyPatch.context() as patch, suppress(ZeroDivisionError):
            if number in (1, 2):
                patch.setattr(crawl_run, "settle", lambda *_, **__: 1 / 0)
            portal.crawl()
    with Store(portal.store) as store:
        changes = [entry for entry in store.log() if entry.change == "changed"]
        assert [store.why_missing(entry.snapshot) for entry in changes] == [None] * 3


def erased(portal, given):
    with Store(portal.store) as store:
        return store.erase(given, "why")


def named(portal, report):
    return {portal.path(each.url): each.shared for each in report.quoted_by}


def test_a_title_is_found_however_short_it_is(portal):
    portal["/"] = page("Home", "/mistake", "/list", "/tooltip", "/card", "/other")
    portal["/mistake"] = page("<h1>Leave of Amal</h1><p>Her card is 784 1990 123 456.</p>", title="Leave of Amal")
    portal["/list"] = page('<p>New this week: <a href="/mistake">Leave of Amal</a></p>')
    portal["/tooltip"] = page('<p>See <a href="/mistake" title="Leave of Amal">this</a>.</p>')
    portal["/card"], portal["/other"] = page("Card 784-1990-123-456 was lost."), page("Leave of absence, 2027-03-15.")
    portal.crawl()
    assert named(portal, erased(portal, "/mistake")) == {
        "/card": "7841990123456",
        "/list": "leave of amal",
        "/tooltip": "leave of amal",
    }


def test_link_texts_are_titles(cli, portal):
    sentence = "The committee met on Monday and it agreed to all of the requests that it had."
    portal["/"] = page('<p><a href="/a.pdf">Report on Amal</a></p>', "/mistake")
    portal["/mistake"] = page('<p>Read <a href="/b.pdf">Illness of a numbat</a> first.</p>')
    portal["/a.pdf"], portal["/b.pdf"] = pdf(sentence), pdf(sentence.replace("Monday", "a day").replace("the", "a"))
    portal.crawl()
    assert list(map(portal.path, erased(portal, "/mistake").files)) == ["/b.pdf"]
    assert ("/b.pdf" in portal.documents(), traces(portal.store)) == (False, [])
    assert named(portal, erased(portal, "/a.pdf"))["/"] == "report on amal"
    assert cli("erase", "--lift", "/a.pdf").code == 0
    portal["/"] = page('<p><a href="/a.pdf">Yearly minutes</a></p>')
    portal.crawl()
    assert "erased by run" in cli("show", "/a.pdf", "--run", 1, "--explain").out
    assert cli("export", "--by", "section").code == 0
    assert (cli("export", "--since", 1).code, cli("diff", "--since", 1).code, cli("verify").code) == (0, 0, 0)


def test_the_same_text_in_other_bytes_is_a_copy(portal):
    portal["/"], portal["/a"], portal["/b"] = page("Home", "/a", "/b"), page(SECRET), page(SECRET) + "<!-- b -->"
    portal.crawl()
    assert list(map(portal.path, erased(portal, "/a").copies)) == ["/b"]


@pytest.mark.parametrize("given", ["/law", "/law?page=2"])
def test_the_parts_of_a_paginated_text_go_with_it(cli, portal, given):
    pager = '<a href="/law?page=2" rel="next">2</a>'
    portal["/"], portal["/law"] = page("Home", "/law"), page(f"<p>The first half of the law.</p>{pager}")
    portal["/law?page=2"] = page(f"The second half names {SECRET}.")
    portal.crawl()
    assert SECRET in portal.documents()["/law"].text
    assert list(map(portal.path, erased(portal, given).urls)) == ["/law", "/law?page=2"]
    portal.crawl()
    assert (traces(portal.store), set(portal.documents()), cli("verify").code) == ([], {"/"}, 0)


@pytest.mark.parametrize(("given", "kept"), [("/pack.zip", set()), ("/pack.zip#a.txt", {"/pack.zip#b.txt"})])
def test_an_archive_goes_with_its_members(cli, portal, given, kept):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", f"The file of {SECRET}.")
        archive.writestr("b.txt", "Travel is booked by the office.")
    portal["/"], portal["/pack.zip"] = page("Home", "/pack.zip"), packed.getvalue()
    portal.crawl()
    assert traces(portal.store)
    erased(portal, given)
    portal.crawl()
    assert (traces(portal.store), set(portal.documents()), cli("verify").code) == ([], {"/", *kept}, 0)


def test_a_page_that_lost_a_teaser_leaves_no_text_of_any_cut(cli, portal):
    teaser = "Directors receive a yearly bonus of two months of their salary."
    rest = "".join(f"<p>The board reviews part {number} of this decision at its next meeting.</p>" for number in "ABC")
    rules, link = [{"match": "/board/*", "access_level": "board"}], '<p><a href="/board/a">Bonus</a></p>'
    for address in ("/board/a", "/board/b"):
        portal["/board/a"] = redirect(address)
        portal["/"], portal[address] = page("Home", "/news", address), page(f"<h1>Bonus</h1><p>{teaser}</p>{rest}")
        portal["/news"] = page(f"<p>News of {SECRET}: the canteen opens at noon from Monday.</p>{link}<p>{teaser}</p>")
        portal.crawl(rule=rules)
        assert teaser not in portal.documents()["/news"].text
    erased(portal, "/news")
    assert (traces(portal.store), cli("verify").code, cli("replay", "--apply").code) == ([], 0, 0)


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_its_files_leave_the_export_however_many_they_are(portal, is_interrupted):
    files = {f"/{number}.pdf": pdf(f"Annex {number}") for number in range(8)}
    portal.pages |= files | {"/": page("Home", "/mistake"), "/mistake": page(f"About {SECRET}", *files)}
    portal.crawl()
    if is_interrupted:
        portal["/"], portal["/new"] = page("Home, amended", "/mistake", "/new"), page("Not yet judged.")
        with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(crawl_run, "settle", lambda *_, **__: 1 / 0)
            portal.crawl()
    with Store(portal.store) as store:
        assert len(store.erase("/mistake", "a mistake").files) == len(files)
        assert [row.text for row in store.export()] == ["Home"]
        assert store.verify().ok
    assert not portal.crawl().cases
    assert set(portal.documents()) == ({"/", "/new"} if is_interrupted else {"/"})


def test_the_signed_addresses_of_a_file_go_with_it(portal):
    def night(token):
        link = f"/dl/{token * 16}/leave.pdf"
        portal.pages = {"/": page("Home", link), link: pdf(f"The file of {SECRET}")}
        portal.crawl()

    for token in ("a1", "b2", "c3"):
        night(token)
    with Store(portal.store) as store:
        assert not store.erase(f"/dl/{'a1' * 16}/leave.pdf", "a mistake").copies
        assert store.verify().ok
    night("d4")
    assert (traces(portal.store), set(portal.documents())) == ([], {"/"})


def test_an_error_page_that_it_once_showed_is_not_taken_for_a_copy(portal):
    outage = page("<h1>Service unavailable</h1><p>The site is down for maintenance. Try again later.</p>")
    portal["/"], portal["/mistake"], portal["/other"] = page("Home", "/mistake", "/other"), mistake(), mistake(9)
    portal.crawl()
    portal["/mistake"] = outage
    portal.crawl()
    erased(portal, "/mistake")
    portal["/other"] = outage
    portal.crawl()
    assert portal.documents()["/other"].stale
