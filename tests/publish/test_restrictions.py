"""A restriction follows the content and the links, and loosens only by a person's word."""

from unittest.mock import Mock

import pytest

from portal_extract import RunError, Store, StoreError, UsageError
from portal_extract.config import parse_config, rule_for
from portal_extract.config.marks import PRIVATE
from portal_extract.operate.notify import describe
from portal_extract.store.lock import write_lock
from portal_extract.store.writer import Writer
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

HR = [{"match": "/hr/*", "access_level": "HR"}]
FIRST = "The director earns ninety thousand dinars in a year."
CLOSING = "This regulation takes effect on the day of its publication."
SECRETS = [FIRST, "A deputy earns sixty thousand dinars in a year.", "Bonuses are paid in March to the heads of units."]
PAY = "<h1>Pay</h1>" + "".join(f"<h2>Article {n}</h2><p>{text}</p>" for n, text in enumerate([*SECRETS, CLOSING], 1))
WELCOME = "<h1>News</h1><p>The canteen is open again from Monday, and serves breakfast too.</p>"


def labels(portal):
    return {path: each.access_level for path, each in portal.documents().items() if each.access_level != "internal"}


def open_text(portal):
    with Store(portal.store) as store:
        assert not store.search("ninety", access=["internal"])
        return "\n".join(row.text + row.section for row in store.export("section", access=["internal"]))


def test_a_page_that_moves_and_is_amended_keeps_its_label_and_history_until_a_person_opens_it(portal):
    portal.pages = {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY, "/grid.pdf"), "/grid.pdf": pdf("Grid")}
    portal.crawl(rule=HR)
    portal.pages |= {
        "/": page("Home", "/en/pay"),
        "/hr/pay": 404,
        "/en/pay": page(PAY.replace("sixty", "six"), "/grid.pdf"),
    }
    report = portal.crawl(rule=HR)
    assert [(portal.path(case.url), case.reason) for case in report.cases] == [("/en/pay", "label_kept")]
    assert (report.needs_a_person, portal.crawl().needs_a_person) == (True, False)  # the second crawl has no rules
    assert labels(portal) == {"/en/pay": "HR", "/grid.pdf": "HR"}
    with Store(portal.store) as store:
        assert [portal.path(version.url) for version in store.history("/en/pay")] == ["/hr/pay", "/en/pay"]
        store.accept("/en/pay", "it is for everyone now")
    portal.crawl(rule=HR)
    assert labels(portal) == {"/grid.pdf": "HR"}
    assert FIRST in portal.documents()["/en/pay"].text


def test_copies_and_all_that_only_restricted_pages_lead_to_are_restricted(portal):
    portal["/"] = page("Home", "/hr/pay", "/node/7", "/copy.pdf", "/view", "/leave")
    portal["/hr/pay"] = page(PAY, "/", "/leave", "/grid.pdf", "/wiki/1")
    portal["/node/7"] = page(f"{PAY}<p>Printed for a colleague.</p>")
    portal["/view"] = page("A summary of it", head='<link rel="canonical" href="/hr/pay">')
    portal["/grid.pdf"] = portal["/copy.pdf"] = pdf("Grid")
    portal["/wiki/1"], portal["/wiki/2"] = page("Minutes", "/wiki/2"), page("More minutes", "/")
    portal["/leave"] = page(
        f"<h2>Article 1</h2><p>Staff get thirty days of leave.</p><h2>Article 2</h2><p>{CLOSING}</p>"
    )
    portal.crawl(rule=HR)
    assert set(portal.documents()) - set(labels(portal)) == {"/", "/leave"}
    assert CLOSING in portal.documents()["/leave"].text


def test_a_new_file_in_an_open_menu_stays_restricted_and_one_in_an_open_text_is_shared(portal):
    links = '<p>See <a href="/menu.pdf">this</a> and <a href="/shared.pdf">that</a>.</p>'
    portal["/"] = page('<p>Use <a href="/shared.pdf">the form</a>.</p>', "/hr/pay", "/menu.pdf")
    portal.pages |= {"/hr/pay": page(PAY + links), "/menu.pdf": pdf("Grid"), "/shared.pdf": pdf("Form")}
    assert [case.reason for case in portal.crawl(rule=HR).cases] == ["label_kept"]
    assert set(labels(portal)) == {"/hr/pay", "/menu.pdf"}
    shared = portal.documents()["/shared.pdf"]
    assert ([portal.path(url) for url in shared.linked_from], shared.title) == (["/"], "the form")


LINK = '<h2><a href="/hr/pay">Pay</a></h2>'
TEASERS = [
    f"{LINK}<p>3 May 2027</p><p>{FIRST}</p>",
    f"{LINK}<p>Article 1 The director earns ninety thousand din…</p>",
    f'<ul><li><a href="/hr/pay">Pay</a> {FIRST}</li></ul>',
    f'<table><tr><td>Lunch</td><td>Served at noon</td></tr><tr><td><a href="/hr/pay">Pay</a></td><td>{FIRST}</td></tr>',
    f"{LINK}<p>The director earns ninety thousand [more]</p>",
    f'<p>{FIRST}</p><p><a href="/hr/pay">Read more</a></p>',
    f'<a href="/hr/pay"><h2>Pay</h2><p>{FIRST}</p></a>',
    "<p>… director earns ninety thousand dinars …</p>",
    PAY.replace("<h1>Pay</h1>", LINK),
    '<h2><a href="/hr/unread">Grades</a></h2><p>A head of unit earns fifty thousand dinars.</p>',
    '<h2><a href="/hr/excluded">Grades</a></h2><p>3 May 2027</p><p>A clerk earns ten thousand dinars.</p>',
]
UNCLEAR = [
    f"<p>New this week: «{SECRETS[1]}»</p>",
    f"<p>As HR wrote {FIRST[:-1].lower()} and we were surprised.</p>",
    "<h2>Article 1</h2><p>Staff get thirty days of leave.</p>" + PAY,
    f"{LINK}<p>In short, the top post brings well over eighty thousand.</p>",
    '<ul><li><a href="/hr/unread">Grades</a> now start at fifty thousand dinars.</li></ul>',
]


def test_a_teaser_is_dropped_and_logged_and_a_page_that_may_own_the_line_is_held_whole(portal):
    paths = [f"/news/{number}" for number in range(len(TEASERS + UNCLEAR))]
    portal.pages = {"/": page("Home", "/hr/pay", *paths), "/hr/pay": page(PAY), "/hr/unread": 403}
    for number, (path, teaser) in enumerate(zip(paths, TEASERS + UNCLEAR, strict=True)):
        portal[path] = page(f"{WELCOME}<p>This is issue {number}.</p>{teaser}", "/hr/pay")
    config = {"rule": [*HR, {"match": "/news/*", "index": True}], "exclude": ["/hr/excluded"]}
    portal.crawl(**config)
    report = portal.crawl(**config)
    held = dict.fromkeys(paths[len(TEASERS) :], "unclear_quotation")
    assert ({portal.path(case.url): case.reason for case in report.cases}, report.amendments) == (held, [])
    text = open_text(portal)
    assert ("thousand" in text, text.count("canteen"), "Served at noon" in text) == (False, len(TEASERS), True)
    with Store(portal.store) as store:
        entry = store.entry(portal.log()["/news/0"]["seq"])
        assert [each.text for each in entry.removed if each.kind == "teaser"] == [FIRST]
        assert not store.verify().faults
        store.accept(min(held), "it is no secret")
    portal.crawl(**config)
    assert f"«{SECRETS[1]}»" in portal.documents()[min(held)].text
    portal.crawl(rule=[*config["rule"], {"match": "/hr/pay", "access_level": "internal"}])
    assert FIRST in portal.documents()["/news/0"].text


def test_a_restricted_page_that_quotes_open_ones_takes_nothing_from_them(portal):
    news = {
        "/library": "The library opens at eight during the examinations.",
        "/bus": "The bus leaves at six from the gate.",
    }
    related = "".join(f'<h3><a href="{path}">News</a></h3><p>{text}</p>' for path, text in news.items())
    portal.pages = {path: page(f'<p>{text}</p><p><a href="/hr/pay">More news</a></p>') for path, text in news.items()}
    portal.pages |= {"/": page(WELCOME + related, "/hr/pay"), "/hr/pay": page(f"<p>{FIRST}</p>{related}")}
    report = portal.crawl(rule=[*HR, {"match": "/", "index": True}])
    assert (labels(portal), report.cases, report.with_teasers) == ({"/hr/pay": "HR"}, [], [])


def test_a_generated_list_opens_no_new_annex(portal):
    def site(*annexes):
        links = "".join(f'<li><a href="{annex}">Annex {annex[1:]}</a></li>' for annex in annexes)
        return {"/": page(f"{WELCOME}<ul>{links}</ul>", "/hr/pay"), "/hr/pay": page(f"{PAY}<ul>{links}</ul>")}

    portal.pages = site("/a.pdf") | {"/a.pdf": pdf("Grid"), "/node": page("The grades are nine in all.")}
    portal.crawl(rule=HR)
    portal.pages |= site("/a.pdf", "/node")
    assert [case.reason for case in portal.crawl(rule=HR).cases] == ["label_kept"] * 2
    assert set(labels(portal)) == {"/hr/pay", "/a.pdf", "/node"}


def test_a_hidden_link_on_an_open_page_is_no_open_path(portal):
    portal["/"] = page(f'{WELCOME}<p hidden><a href="/minutes">Minutes</a></p>', "/hr/pay")
    portal["/hr/pay"], portal["/minutes"] = page(PAY, "/minutes"), page("Five clerks were promoted.")
    portal.crawl(rule=HR)
    assert set(labels(portal)) == {"/hr/pay", "/minutes"}


def test_a_wider_label_is_never_inherited_and_a_store_that_did_so_is_mended(portal):
    portal.pages = {"/": page(WELCOME, "/about/us", "/pay"), "/about/us": page("We teach.", "/rooms")}
    portal.pages |= {"/pay": page(PAY), "/rooms": page("Rooms are booked at the desk.")}
    rules = [{"match": "/about/*", "access_level": "Public"}]
    portal.crawl(rule=rules, wider_labels=[])
    assert set(labels(portal)) == {"/about/us", "/rooms"}
    assert not portal.crawl(rule=[*rules, {"match": "/", "access_level": "Public"}]).cases
    assert set(labels(portal)) == {"/", "/about/us"}
    report = portal.crawl(rule=[{"match": "/", "access_level": "visitors"}])  # wider or narrower? Nothing says.
    assert (labels(portal), "wider_labels" in report.cases[0].message) == ({"/": "visitors"}, True)


@pytest.mark.parametrize(
    ("rules", "is_private", "expected"),
    [
        ({"/reg/*": "internal", "/reg/hr/*": "HR"}, False, "HR"),
        ({"/reg/*": "HR", "/reg/hr/*": "internal"}, False, "internal"),
        ({"/reg/hr/*": "HR", "/reg/hr/pay": "BOARD"}, False, "BOARD"),
        ({"*/pay": "internal", "/reg/*": "HR"}, False, "HR"),
        ({"/reg/*": "internal"}, True, "restricted"),
        ({"/reg/*": "public"}, True, "restricted"),
        ({"/reg/hr/pay": "internal"}, True, "internal"),
    ],
)
def test_the_narrower_rule_wins_in_any_order_and_no_pattern_opens_a_private_page(rules, is_private, expected):
    tables = [{"match": match, "access_level": label} for match, label in rules.items()]
    for ordered in (tables, tables[::-1]):
        applied = rule_for(parse_config({"rule": ordered}), "http://h/reg/hr/pay", {PRIVATE: is_private})
        assert applied.access_level == expected


def test_an_amended_copy_and_a_listed_upload_are_restricted(portal):
    grid = "<h1>Grid</h1><table><tr><td>Head nurse</td><td>9000</td></tr><tr><td>Head cook</td><td>6000</td></tr>"
    portal.pages = {"/": page("Home", "/hr/pay", "/hr/grid"), "/hr/pay": page(PAY), "/hr/grid": page(grid)}
    portal.crawl(rule=HR)
    uploads = '<ul><li><a href="/new.pdf">New pay</a></li></ul><p>Ask with <a href="/form.pdf">the form</a>.</p>'
    portal.pages |= {
        "/": page(WELCOME + uploads, "/hr/pay", "/hr/grid", "/2027", "/print"),
        "/hr/pay": page(f'{PAY}<p>See <a href="/new.pdf">this</a> and <a href="/form.pdf">that</a>.</p>'),
        "/2027": page(PAY.replace("Pay", "Pay (2027)").replace("ninety", "eighty").replace("sixty", "fifty")),
        "/print": page(grid.replace("Grid", "Printed page")),
        "/new.pdf": pdf("New grid"),
        "/form.pdf": pdf("Form"),
    }
    portal.crawl(rule=HR)
    assert set(portal.documents()) - set(labels(portal)) == {"/", "/form.pdf"}


def test_an_export_after_a_killed_crawl_has_the_new_label_and_none_of_that_crawls_texts(portal, monkeypatch):
    portal.pages = {"/": page(WELCOME, "/hr/pay"), "/hr/pay": page(PAY)}
    portal.crawl()
    portal.pages |= {"/": page(WELCOME.replace("Monday", "Friday"), "/hr/pay", "/new"), "/new": page("A new rule")}
    with monkeypatch.context() as patch, pytest.raises(RunError):
        patch.setattr(Writer, "replace_cases", Mock(side_effect=StoreError("the disk is full")))
        portal.crawl()
    with Store(portal.store, parse_config(portal.config(rule=HR))) as store:
        (home,) = store.export(access=["internal"])
        assert ("Monday" in home.text, home.stale) == (True, False)


def test_a_copy_that_was_read_before_its_restricted_original_is_restricted_with_it(portal):
    portal.pages = {"/": page("Home", "/hr/pay", "/copy"), "/hr/pay": 500, "/copy": page(PAY)}
    portal.crawl(rule=HR)
    portal["/hr/pay"] = page(PAY)
    portal.crawl(rule=HR)
    assert set(labels(portal)) == {"/hr/pay", "/copy"}


def test_a_first_crawl_that_stops_before_the_restricted_pages_exports_no_teaser(portal):
    pause = Answer(status=429, headers={"Retry-After": "3600"})
    portal.pages = {"/": page(f"{WELCOME}<p>{FIRST[:-1]}…</p>", "/list"), "/list": pause, "/hr/pay": page(PAY)}
    assert (portal.crawl(rule=HR).outcome, portal.documents()) == ("partial", {})
    portal["/list"] = page(f"<h1>{FIRST[:-1]}…</h1><p>Read what is new.</p>", "/hr/pay")
    assert not portal.crawl(rule=HR).cases
    assert "canteen" in open_text(portal)
    assert "ninety" not in str([portal.documents()[path] for path in ("/", "/list")])


def test_a_mark_in_the_page_labels_it_or_leaves_it_out(portal):
    rules = [{"when": ".category-repealed", "index": False}, {"when": ".category-board", "access_level": "BOARD"}]
    wordpress = '<meta name="generator" content="WordPress 6.1">'
    portal["/"] = page("Home", "/old", "/board", "/bonus", "/help")
    portal["/old"], portal["/board"] = (
        page(f'<p class="category-{name}">{name} text</p>') for name in ("repealed", "board")
    )
    portal["/bonus"] = page("<h1>خاص: المكافآت</h1><p>تسعون ألف ريال</p>", "/bonus.pdf", head=wordpress)
    portal["/help"], portal["/bonus.pdf"] = page("<h1>Private: what it means</h1><p>Ask us.</p>"), pdf("Bonus")
    portal.crawl()
    assert labels(portal) == {"/bonus": "restricted", "/bonus.pdf": "restricted"}
    portal.crawl(rule=rules)  # the pages answer 304
    assert ("/old" in portal.documents(), labels(portal)["/board"]) == (False, "BOARD")
    portal["/board"] = page("<p>Something went wrong.</p>")
    portal.crawl(rule=[*rules, {"match": "/boa*", "access_level": "internal"}])
    assert labels(portal)["/board"] == "BOARD"


def test_plone_marks_a_private_page_for_a_reader_in_its_menus(portal):
    plone = '<meta name="generator" content="Plone - https://plone.org/">'
    menu = f'<nav><a class="state-private nav-link" href="{portal.origin}/people">People</a></nav>'
    current = '<nav><a class="state-private navTreeCurrentItem" href="#">Pay</a></nav>'
    pages = {
        "/": page("Home", "/pay", "/leave", "/people/grid.pdf/view", head=plone),
        "/people": page("Staff", head=plone),
    }
    pages |= {"/pay": page(PAY, head=plone) + current, "/leave": page("Thirty days.", head=plone)}
    pages["/people/grid.pdf/view"] = page("Grid", "/people/grid.pdf", head=f'{plone}<body class="portaltype-file">')
    portal.pages = {path: html + menu for path, html in pages.items()} | {"/people/grid.pdf": pdf("Salaries")}
    portal.crawl()
    assert set(portal.documents()) - set(labels(portal)) == {"/", "/leave"}


def test_a_renamed_label_is_followed_and_a_rule_for_every_url_opens_nothing(portal):
    portal.pages = {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY, "/grid.pdf"), "/grid.pdf": pdf("Grid")}
    portal.crawl(rule=HR)
    report = portal.crawl(rule=[{"match": "/hr/*", "access_level": "RH"}])
    assert (report.cases, report.counts.relabelled, set(labels(portal).values())) == ([], 2, {"RH"})
    message = describe(parse_config(portal.config()), report)
    assert (message.subject.endswith("2 relabelled"), "pay" in message.body) == (True, False)
    portal.crawl(rule=[{"access_level": "internal"}])
    assert len(labels(portal)) == 2
    portal.crawl(rule=[{"match": "/hr/*", "access_level": "RH"}])
    with Store(portal.store, parse_config(portal.config(rule=HR))) as store:  # renamed back, with no crawl
        assert len(list(store.export(access=["HR"]))) == 2


def test_new_restrictions_hold_for_the_next_export_with_no_crawl(portal):
    portal.pages = {"/": page(f"{WELCOME}{LINK}<p>{FIRST}</p>", "/old"), "/old": page("Repealed text")}
    portal.pages |= {"/hr/pay": page(PAY, "/grid.pdf"), "/grid.pdf": pdf("Grid")}
    portal.crawl()
    config = f'start_urls = ["{portal.origin}/"]\nexclude = ["/old"]\n[[rule]]\nmatch = "/hr/*"\naccess_level = "HR"\n'
    (portal.store.parent / "portal.toml").write_text(config)
    with Store(portal.store) as store:
        cursor = store.status().cursor
        with write_lock(portal.store):  # as during a crawl
            export = store.export(since=cursor, access=["internal"])
            assert (sum(hasattr(each, "deleted") for each in export), export.cursor) == (3, cursor)
            assert not store.search("ninety", access=["internal"])
            assert "ninety" not in str(store.sample(50, access=["internal"], run=export.run))
            assert store.status().cursor == cursor
        delta = {portal.path(each.source): each for each in store.export(since=cursor, access=["internal"])}
        assert {path for path, each in delta.items() if hasattr(each, "deleted")} == {"/hr/pay", "/grid.pdf", "/old"}
        assert FIRST not in delta["/"].text
        assert store.apply_restrictions() is None
        with pytest.raises(UsageError, match="another store"):
            store.export(since=f"1-{'0' * 16}")


def test_a_moved_page_keeps_the_time_of_its_last_change(portal):
    portal.pages = {"/": page("Home", "/a"), "/a": page(PAY)}
    portal.crawl()
    before = portal.documents()["/a"]
    portal.pages |= {"/a": redirect("/b"), "/b": page(PAY)}
    portal.crawl()
    after = portal.documents()["/b"]
    assert (after.moved_from, after.changed_at) == (before.source, before.changed_at)


def test_an_open_text_that_a_restricted_page_cites_and_quotes_stays_whole(portal):
    rule = "Gifts worth over fifty dinars are handed to the ethics office."
    portal["/"], portal["/gifts"] = page("Home", "/hr/pay", "/gifts"), page(f"{WELCOME}<p>{rule}</p>", "/hr/pay")
    portal["/hr/pay"] = page(f'{PAY}<p>The <a href="/gifts">policy on gifts</a> says: {rule}</p>')
    assert not portal.crawl(rule=HR).with_teasers
    assert rule in open_text(portal)
