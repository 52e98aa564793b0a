"""Where a restriction passes on, where it stops, and which documents wait until that is known."""

import sqlite3
from contextlib import closing

import pytest

from portal_extract import Store
from tests.publish.test_restrictions import CLOSING, FIRST, HR, PAY, SECRETS, WELCOME, labels
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

BOARD = [*HR, {"match": "/board/*", "access_level": "BOARD"}]
LEAVE = "<h1>Leave</h1><p>Staff get thirty days of leave in a year.</p><p>Leave is asked for a month ahead.</p>"
NO_MAIN = "<!doctype html><div>The scales of this year are shown in another template.</div>"
PAUSE = Answer(status=429, headers={"Retry-After": "3600"})
PRIVATE = page(
    "<h1>Private: Bonus</h1><p>Ten percent.</p>", "/grid.pdf", head='<meta name="generator" content="WordPress">'
)


def sitemap(portal, *paths):
    entries = "".join(f"<url><loc>{portal.origin}{path}</loc></url>" for path in paths)
    return Answer(f"<urlset>{entries}</urlset>", content_type="text/xml")


def cases(portal, report):
    return {portal.path(case.url): case.reason for case in report.cases}


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def test_a_label_that_only_a_publication_of_format_1_holds_is_kept_and_an_old_default_is_not(portal):
    portal.pages = {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY)}
    portal.crawl(rule=HR, access_level="staff")
    with closing(sqlite3.connect(portal.store / "portal.sqlite")) as database:
        database.executescript(
            "UPDATE publications SET changed_at = NULL; UPDATE pages SET state = json_remove(state, '$.inherited')"
        )
    portal.crawl()
    assert labels(portal) == {"/hr/pay": "HR"}


@pytest.mark.parametrize(
    "trouble", [page("<p>Access denied.</p>", head=canonical("/hr/pay")), NO_MAIN + canonical("/hr/pay")]
)
def test_the_canonical_link_of_a_start_page_or_an_error_page_restricts_nothing(portal, trouble):
    portal.pages = {"/": page(WELCOME, "/hr/pay", "/leave", head=canonical("/hr/pay")), "/hr/pay": page(PAY)}
    portal["/leave"] = page(LEAVE, head=canonical("/"))
    portal.crawl(rule=HR)
    portal["/leave"] = trouble
    portal.crawl(rule=HR)
    assert (labels(portal), portal.documents()["/leave"].stale) == ({"/hr/pay": "HR"}, True)


@pytest.mark.parametrize(
    ("target", "status", "is_restricted"), [("/grid.pdf", 302, True), ("/leave", 301, True), ("/leave", 302, False)]
)
def test_a_new_restricted_address_names_an_open_document_unless_it_only_sends_readers_away(
    portal, target, status, is_restricted
):
    portal.pages = {"/": page("Home", target), "/leave": page(LEAVE), "/grid.pdf": pdf("Grid")}
    portal.crawl(rule=HR)
    portal.pages |= {"/": page("Home", target, "/hr/get"), "/hr/get": redirect(target, status)}
    portal.crawl(rule=HR)
    assert (target in labels(portal)) == is_restricted


@pytest.mark.parametrize(
    ("path", "target", "restricted"),
    [("/hr/gone", "/", set()), ("/hr/gone", "/start", set()), ("/index.php", "/", {"/"})],
)
def test_only_its_own_address_restricts_a_home_page(portal, path, target, restricted):
    portal.pages = {"/start": page(LEAVE, path, "/"), path: redirect(target), "/": page(WELCOME)}
    portal.crawl(start_urls=[f"{portal.origin}/start"], rule=[{"match": path, "access_level": "HR"}])
    assert (target in portal.documents(), set(labels(portal))) == (True, restricted)


def test_where_a_sitemap_is_the_start_its_pages_are_entrances_and_its_files_are_not(portal):
    portal["/sitemap.xml"] = sitemap(portal, "/leave", "/hr/pay", "/grid.pdf")
    portal.pages |= {"/leave": page(LEAVE), "/hr/pay": page(PAY, "/leave", "/grid.pdf"), "/grid.pdf": pdf("Grid")}
    portal.crawl(start_urls=[f"{portal.origin}/sitemap.xml"], rule=HR)
    assert set(portal.documents()) - set(labels(portal)) == {"/leave"}


def test_a_page_that_only_the_sitemap_lists_opens_pages_and_keeps_files_open_but_opens_no_annex(portal):
    portal.pages = {"/": page("Home", "/hr/pay", "/form.pdf"), "/hr/pay": page(PAY), "/form.pdf": pdf("Form")}
    portal.crawl(rule=HR)
    linked = ("/form.pdf", "/grid.pdf", "/leave")
    portal.pages |= {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY, *linked), "/leave": page(LEAVE)}
    portal.pages |= {
        "/sitemap.xml": sitemap(portal, "/lone"),
        "/lone": page(WELCOME, *linked),
        "/grid.pdf": pdf("Grid"),
    }
    portal.crawl(rule=HR)
    assert set(portal.documents()) - set(labels(portal)) == {"/", "/lone", "/form.pdf", "/leave"}


def test_only_a_link_inside_a_sentence_offers_the_annex_of_a_restricted_page(portal):
    offers = {
        "/sentence.pdf": '<p>Apply with <a href="/sentence.pdf">the form</a> by May.</p>',
        "/item.pdf": '<ul><li>Uploaded <a href="/item.pdf">scales</a> on Monday.</li></ul>',
        "/label.pdf": '<p>Latest upload <a href="/label.pdf">grades</a> by the clerk</p>',
        "/icon.pdf": '<p><a href="/icon.pdf"></a></p>',
    }
    annexes = " and ".join(f'<a href="{path}">this</a>' for path in offers)
    portal.pages = {path: pdf(path[1:-4]) for path in offers}
    portal.pages |= {
        "/": page(WELCOME + "".join(offers.values()), "/hr/pay"),
        "/hr/pay": page(f"{PAY}<p>{annexes}</p>"),
    }
    portal.crawl(rule=HR)
    assert set(portal.documents()) - set(labels(portal)) == {"/", "/sentence.pdf"}


@pytest.mark.parametrize(("added", "is_restricted"), [("", False), (f"<p>{FIRST}</p>", True)])
def test_an_open_page_is_no_copy_of_a_later_annex_unless_it_gains_wording_from_it(portal, added, is_restricted):
    portal.pages = {"/": page("Home", "/hr/a", "/leave"), "/hr/a": page("Annexes"), "/leave": page(LEAVE)}
    portal.crawl(rule=HR)
    portal.pages |= {"/hr/a": page("Annexes", "/annex"), "/annex": page(LEAVE + added), "/leave": page(LEAVE + added)}
    portal.crawl(rule=HR)
    assert ("/annex" in labels(portal), "/leave" in labels(portal)) == (True, is_restricted)


@pytest.mark.parametrize(("first", "label"), [((), "HR"), (("/hr/pay",), "HR"), (("/bonus",), "restricted")])
def test_a_private_mark_is_no_conflict_and_the_label_that_a_file_had_wins(portal, first, label):
    portal.pages = {"/hr/pay": page(PAY, "/grid.pdf"), "/bonus": PRIVATE, "/grid.pdf": pdf("Grid")}
    for links in (first, ("/hr/pay", "/bonus")):
        portal["/"] = page("Home", *links)
        assert not portal.crawl(rule=HR).cases
    assert labels(portal)["/grid.pdf"] == label


@pytest.mark.parametrize(("first", "exported"), [("/hr/pay", {"/grid.pdf": "HR"}), ("/", {})])
def test_a_file_whose_sources_come_to_disagree_stays_only_under_a_label_that_one_of_them_has(portal, first, exported):
    texts = {"/": "Home", "/hr/pay": PAY, "/board/a": LEAVE}
    for holders in ({first}, {"/hr/pay", "/board/a"}):
        for path, text in texts.items():
            portal[path] = page(text, *(texts if path == "/" else ()), *["/grid.pdf"] * (path in holders))
        portal["/grid.pdf"] = pdf("Grid")
        report = portal.crawl(rule=BOARD)
    assert (cases(portal, report), "disagree" in report.cases[0].message) == ({"/grid.pdf": "label_conflict"}, True)
    assert ("internal" in [each.access_level for each in report.news], report.relabelled) == (False, [])
    assert {path: each.access_level for path, each in portal.documents().items() if path not in texts} == exported


@pytest.mark.parametrize(
    ("path", "answer", "waiting"),
    [
        ("/hr/pay", 500, {"/lone", "/lone.pdf"}),
        ("/hr/pay", NO_MAIN, {"/lone", "/lone.pdf"}),
        ("/hr/pay", page("<p>Access denied.</p>"), {"/lone", "/lone.pdf"}),
        ("/hr/pay", 403, {"/lone.pdf"}),
        ("/hr/pay", f'{NO_MAIN}<a href="/">Home</a>', set()),
        ("/hr/pay.pdf", 500, set()),
    ],
)
def test_what_no_page_links_to_waits_while_the_links_of_a_restricted_page_are_unknown(portal, path, answer, waiting):
    portal.pages = {"/": page("Home", path), path: answer, "/lone": page(LEAVE), "/lone.pdf": pdf("Grid")}
    portal["/sitemap.xml"] = sitemap(portal, "/lone", "/lone.pdf")
    found = cases(portal, portal.crawl(rule=HR))
    assert {each for each, reason in found.items() if reason == "label_conflict"} == waiting
    assert set(portal.documents()) == {"/", "/lone", "/lone.pdf"} - waiting


@pytest.mark.parametrize(
    "new", [{"/hr/pay": "RH", "/hr/leave": "UNION"}, {"/hr/pay": "internal", "/hr/leave": "internal"}]
)
def test_a_label_that_is_split_or_opened_is_not_renamed(portal, new):
    portal.pages = {"/": page("Home", *new), "/hr/pay": page(PAY), "/hr/leave": page(LEAVE, "/grid.pdf")}
    portal["/grid.pdf"] = pdf("Grid")
    portal.crawl(rule=HR)
    portal.pages |= {"/": page("Home", *new, "/grid.pdf"), "/hr/leave": page(LEAVE)}
    portal.crawl(rule=[{"match": path, "access_level": label} for path, label in new.items()])
    assert labels(portal)["/grid.pdf"] == "HR"


@pytest.mark.parametrize("rules", [[{"drop": [".old"]}], [{"match": "/about/*", "access_level": "public"}]])
def test_a_first_crawl_that_is_cut_short_publishes_if_no_rule_restricts(portal, rules):
    portal.pages = {"/": page(WELCOME, "/list"), "/list": PAUSE}
    assert (portal.crawl(rule=rules).outcome, set(portal.documents())) == ("partial", {"/"})


@pytest.mark.parametrize(("unread", "exported"), [("/hr/", {"/hr/pay"}), ("/news/", {"/", "/hr/pay"})])
def test_open_pages_wait_for_a_first_crawl_only_while_it_has_restricted_links_left(portal, unread, exported):
    portal.pages = {"/": page(WELCOME, "/hr/pay"), "/hr/pay": page(PAY, f"{unread}next")}
    portal["*"] = lambda request: PAUSE if request.path.startswith(unread) else 404
    assert (portal.crawl(rule=HR).outcome, set(portal.documents())) == ("partial", exported)
    with Store(portal.store) as store:
        store.replay(apply=True)
    assert set(portal.documents()) == exported


def test_a_crawl_that_is_cut_short_publishes_once_one_has_been_complete(portal):
    portal["/"] = page(WELCOME)
    portal.crawl(rule=HR)
    portal.pages = {"/": page(WELCOME, "/leave"), "/leave": page(LEAVE, "/list"), "/list": PAUSE}
    assert (portal.crawl(rule=HR).outcome, set(portal.documents())) == ("partial", {"/", "/leave"})


def test_a_pattern_that_restricts_the_start_page_is_no_conflict(portal):
    portal.pages = {"/hr/": page(PAY, "/leave"), "/leave": page(LEAVE)}
    assert not portal.crawl(start_urls=[f"{portal.origin}/hr/"], rule=HR).cases
    assert labels(portal) == {"/hr/": "HR", "/leave": "HR"}


def test_a_label_outlasts_a_night_without_links_although_the_page_was_never_exported(portal):
    portal.pages = {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY, "/annex"), "/annex": NO_MAIN}
    portal.crawl(rule=HR)
    portal["/hr/pay"] = page(PAY)
    portal.crawl(rule=HR)
    portal.pages |= {"/": page("Home", "/hr/pay", "/annex"), "/annex": page(LEAVE)}
    portal.crawl(rule=HR)
    assert labels(portal)["/annex"] == "HR"


@pytest.mark.parametrize("answer", [pdf("Form"), 500], ids=["fresh", "stale"])
def test_a_file_stops_naming_a_page_that_has_become_restricted(portal, answer):
    portal.pages = {"/": page('<p>Use <a href="/form.pdf">it</a>.</p>', "/hr/pay"), "/hr/pay": page(PAY, "/form.pdf")}
    portal["/form.pdf"] = pdf("Form")
    portal.crawl()
    portal["/form.pdf"] = answer
    portal.crawl(rule=HR)
    assert list(map(portal.path, portal.documents()["/form.pdf"].linked_from)) == ["/"]


def test_a_public_file_names_no_page_of_the_default_label(portal):
    portal.pages = {"/": page("Home", "/about/us", "/about/a.pdf"), "/about/us": page(WELCOME, "/about/a.pdf")}
    portal["/about/a.pdf"] = pdf("Map")
    portal.crawl(rule=[{"match": "/about/*", "access_level": "public"}])
    assert list(map(portal.path, portal.documents()["/about/a.pdf"].linked_from)) == ["/about/us"]


def test_what_a_page_that_a_rule_opens_links_to_is_open_although_only_a_restricted_page_leads_there(portal):
    portal.pages = {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY, "/hr/leave", "/forms"), "/forms": page(WELCOME)}
    portal["/hr/leave"] = page(LEAVE, "/forms")
    portal.crawl(rule=[*HR, {"match": "/hr/leave", "access_level": "internal"}])
    assert labels(portal) == {"/hr/pay": "HR"}


def test_an_exact_copy_is_restricted_although_it_links_to_its_original(portal):
    text = page(f'{PAY}<p>This text is kept at <a href="/hr/pay">its own address</a>.</p>')
    portal.pages = {"/": page("Home", "/hr/pay", "/node/7"), "/hr/pay": text, "/node/7": text}
    portal.crawl(rule=HR)
    assert labels(portal) == {"/hr/pay": "HR", "/node/7": "HR"}


def home(*links):
    return {"/": page("Home", *links)}


GRID = {"/hr/pay": page(PAY, "/grid.pdf"), "/grid.pdf": pdf("Grid"), "/form.pdf": pdf("Form")}
MENU = {"/hr/pay": page(PAY, "/leave"), "/leave": page(LEAVE), "/news": page(WELCOME)}
OPENED = [*HR, {"match": "/hr/leave", "access_level": "internal"}]


@pytest.mark.parametrize(
    ("nights", "restricted", "kept"),
    [
        pytest.param(
            [
                (HR, home("/hr/pay") | {"/hr/pay": page("<h1>Pay</h1><p>Heads get ten and clerks get five.</p>")}),
                (
                    HR,
                    home("/pay")
                    | {
                        "/hr/pay": 404,
                        "/pay": page("<h1>Pay</h1><p>Clerks get five, heads ten.</p>", head=canonical("/pay")),
                    },
                ),
            ],
            {"/pay"},
            {"/pay"},
            id="moved_and_reworded",
        ),
        pytest.param(
            [(HR, home("/hr/pay", "/form.pdf") | GRID), (HR, {"/grid.pdf": redirect("/form.pdf")})],
            {"/hr/pay"},
            set(),
            id="an_annex_that_yields_to_an_open_file",
        ),
        pytest.param(
            [(HR, home("/hr/pay", "/leave") | MENU | {"/hr/pay": page(PAY, "/go"), "/go": redirect("/leave")})],
            {"/hr/pay"},
            set(),
            id="a_short_link_to_an_open_page",
        ),
        pytest.param(
            [(HR, home("/hr/go", "/leave") | MENU | {"/hr/go": redirect("/leave", 302)})],
            {"/leave"},
            set(),
            id="sent_to_a_new_page",
        ),
        pytest.param(
            [
                (HR, home("/leave") | MENU),
                (HR, home("/leave", "/hr/a") | {"/hr/a": page(LEAVE, head=canonical("/leave"))}),
            ],
            {"/leave"},
            set(),
            id="a_restricted_alias",
        ),
        pytest.param(
            [(HR, home("/leave") | MENU), (HR, home("/leave", "/hr/a") | {"/hr/a": page(LEAVE)})],
            {"/leave", "/hr/a"},
            {"/leave"},
            id="a_later_copy_that_a_rule_names",
        ),
        pytest.param(
            [
                (
                    OPENED,
                    home("/hr/pay", "/hr/leave")
                    | GRID
                    | {"/hr/leave": page(LEAVE, "/form.pdf", head=canonical("/hr/pay"))},
                )
            ],
            {"/hr/pay", "/grid.pdf"},
            set(),
            id="a_page_that_a_rule_opens",
        ),
        pytest.param(
            [
                (
                    OPENED,
                    home("/hr/away", "/hr/leave")
                    | MENU
                    | {"/hr/away": redirect("/logout"), "/hr/leave": redirect("/leave")},
                )
            ],
            set(),
            set(),
            id="redirects_that_pass_no_label",
        ),
        pytest.param(
            [(HR, home("/hr/pay", "/leave", "/news") | MENU), (HR, home("/news"))],
            {"/hr/pay"},
            set(),
            id="the_start_page_loses_its_links",
        ),
        pytest.param(
            [([], home("/hr/pay", "/news") | MENU), (HR, home("/news"))],
            {"/hr/pay", "/leave"},
            set(),
            id="a_new_rule_on_that_night",
        ),
        pytest.param(
            [
                (
                    HR,
                    home("/hr/pay", "/copy")
                    | {
                        "/copy": page(PAY + "<p>A copy.</p>"),
                        "/hr/pay": page(f'{PAY}<p>See <a href="/logout">this</a> or <a href="/gone">that</a>.</p>'),
                    },
                )
            ],
            {"/hr/pay", "/copy"},
            {"/copy"},
            id="the_original_has_dead_links",
        ),
    ],
)
def test_how_far_a_restriction_reaches(portal, nights, restricted, kept):
    for rules, pages in nights:
        portal.pages |= pages
        found = cases(portal, portal.crawl(rule=rules))
    assert (set(labels(portal)), {path for path in found if found[path] == "label_kept"}) == (restricted, kept)


def test_the_copy_of_a_restricted_page_that_is_in_review_is_restricted(portal):
    portal.pages = home("/hr/pay", "/copy") | {"/hr/pay": page(PAY), "/copy": page(PAY)}
    portal.crawl(rule=HR, expect=[{"match": "/hr/pay", "contains": ["Article 9"]}])
    assert labels(portal) == {"/copy": "HR"}


def test_the_private_label_on_the_start_page_alone_opens_nothing_behind_it(portal):
    portal.pages = home("/leave") | MENU
    report = portal.crawl(rule=[{"match": "/", "access_level": "restricted"}])
    assert cases(portal, report) == {"/leave": "label_conflict"}


def test_a_file_names_no_page_whose_label_is_in_doubt(portal):
    portal.pages = home("/hr/pay", "/board/a") | {"/hr/pay": page(PAY, "/torn"), "/board/a": page(LEAVE, "/torn")}
    portal.pages |= {"/torn": page(WELCOME, "/board/a.pdf"), "/board/a.pdf": pdf("Minutes")}
    portal.crawl(rule=BOARD)
    assert portal.documents()["/board/a.pdf"].linked_from == []


def test_a_file_that_loses_its_last_open_link_keeps_no_title_from_a_page_that_has_become_restricted(portal):
    portal.pages = home("/hr/pay", "/form.pdf") | GRID
    portal["/hr/pay"] = page(f'{PAY}<p>See <a href="/form.pdf">Dismissal of the clerk</a>.</p>')
    portal.crawl()
    assert portal.documents()["/form.pdf"].title == "Dismissal of the clerk"
    portal.pages |= home("/hr/pay")
    portal.crawl(rule=[*HR, {"match": "/form.pdf", "access_level": "internal"}])
    assert portal.documents()["/form.pdf"].title != "Dismissal of the clerk"


def test_the_heading_of_a_first_article_makes_no_namesake(portal):
    own = "Staff get thirty days of leave in a year, and ask for it a month ahead."
    portal.pages = home("/hr/pay", "/leave") | {"/hr/pay": page(PAY.removeprefix("<h1>Pay</h1>"))}
    portal["/leave"] = page(f"<h2>Article 1</h2><p>{own}</p><p>{SECRETS[2]}</p><p>{CLOSING}</p>")
    portal.crawl(rule=HR)
    assert labels(portal) == {"/hr/pay": "HR"}


def test_an_error_page_behind_a_restricted_page_leaves_no_label_on_its_address(portal):
    portal.pages = home("/hr/pay") | MENU | {"/leave": page("<p>Access denied.</p>")}
    portal.crawl(rule=HR)
    portal.pages |= home("/hr/pay", "/leave") | MENU
    portal.crawl(rule=HR)
    assert labels(portal) == {"/hr/pay": "HR"}


def test_another_spelling_of_a_restricted_page_opens_no_way_to_what_lies_behind_it(portal):
    portal.pages = {"/": page("Home", "/pay", "/pay/index.html"), "/grid.pdf": pdf("Grid"), "/grades": page("Grades")}
    portal["/pay"] = portal["/pay/index.html"] = page(PAY, "/grid.pdf", "/grades")
    portal.crawl(rule=[{"match": "/pay", "access_level": "HR"}])
    assert labels(portal) == dict.fromkeys(["/pay", "/grid.pdf", "/grades"], "HR")


def test_a_new_rule_restricts_the_stale_text_of_a_page_that_turns_into_a_listing(portal):
    portal.pages = {"/": page("Home", "/pay"), "/pay": page(PAY, head='<meta name="closed">')}
    portal.crawl()
    portal["/pay"] = page("<ul>" + "".join(f'<li><a href="/?part={n}">Part {n}</a></li>' for n in range(6)) + "</ul>")
    portal.crawl(rule=[{"when": "meta[name=closed]", "access_level": "HR"}], exclude=["/?part=*"])
    assert labels(portal) == {"/pay": "HR"}


def test_an_open_document_leaves_when_only_the_start_page_gets_a_label(portal):
    portal.pages = {"/": page("Home", "/leave"), "/leave": page(LEAVE)}
    portal.crawl()
    portal.crawl(rule=[{"match": "/", "access_level": "HR"}])
    assert set(portal.documents()) == {"/"}


def test_which_files_of_the_sitemap_wait_for_a_forbidden_page_until_a_person_accepts_them(portal):
    portal.pages = {"/": page("Home", "/hr/get"), "/hr/get": pdf("Grid")}
    portal.crawl(rule=HR)
    portal.pages |= {"/": page("Home", "/hr/get", "/hr/pay"), "/hr/get": 500, "/hr/pay": 403}
    portal.pages |= {"/lone": page(LEAVE, "/form.pdf"), "/form.pdf": pdf("Form"), "/lone.pdf": pdf("Lone")}
    portal["/sitemap.xml"] = sitemap(portal, "/lone", "/lone.pdf")
    portal.crawl(rule=HR)
    assert set(portal.documents()) == {"/", "/hr/get", "/lone", "/form.pdf"}
    with Store(portal.store) as store:
        store.accept("/lone.pdf", "it is open")
    assert portal.documents()["/lone.pdf"].access_level == "internal"


def test_a_person_opens_a_moved_page_and_a_file_that_two_restricted_pages_cite(portal):
    portal.pages = {"/": page("Home", "/hr/a"), "/hr/a": page("Annexes", "/old"), "/old": page(LEAVE)}
    portal.crawl(rule=BOARD)
    portal.pages |= {"/": page("Home", "/hr/a", "/board/a", "/old", "/get"), "/old": redirect("/new")}
    portal.pages |= {"/new": page(LEAVE), "/get": redirect("/a.pdf"), "/a.pdf": pdf("Form")}
    portal.pages |= {f"/{name}/a": page(f'<p>See <a href="/a.pdf">{name} forms</a>.</p>') for name in ("hr", "board")}
    portal.crawl(rule=BOARD, accept_removals=True)
    with Store(portal.store) as store:
        store.accept("/a.pdf", "it is open")
        store.accept("/new", "it is open")
    assert [portal.documents()[path].access_level for path in ("/a.pdf", "/new")] == ["internal"] * 2


def test_a_new_listing_and_a_new_start_page_are_no_annexes_of_a_restricted_page(portal):
    portal.pages = {"/": page("Home", "/hr/pay"), "/hr/pay": page(PAY)}
    portal.crawl(rule=HR)
    portal.pages |= {"/": page("Home", "/hr/pay", "/list"), "/list": page("All", "/leave"), "/leave": page(LEAVE)}
    portal["/hr/pay"] = page(f'{PAY}<p>See <a href="/list">the list</a> and <a href="/en">the news</a>.</p>')
    portal["/en"] = page(WELCOME)
    portal.crawl(
        rule=[*HR, {"match": "/list", "index": False}], start_urls=[f"{portal.origin}/", f"{portal.origin}/en"]
    )
    assert (labels(portal), len(portal.documents())) == ({"/hr/pay": "HR"}, 4)


def test_a_redirect_from_or_to_a_held_text_passes_no_label(portal):
    paths = ["/hr/a", "/hr/b", "/hr/c"]
    portal.pages = {"/": page("Home", *paths, "/works.pdf", "/leave"), "/works.pdf": pdf("Nous revenons bientot")}
    portal.pages |= {path: page(text) for path, text in zip(paths, SECRETS, strict=True)} | {"/leave": page(LEAVE)}
    portal.crawl(rule=HR)
    portal.pages |= dict.fromkeys(paths, redirect("/works.pdf", 302)) | {"/leave": page("Access denied.")}
    portal.pages |= {"/": page("Home", *paths, "/works.pdf", "/leave", "/hr/go"), "/hr/go": redirect("/leave")}
    portal.crawl(rule=HR)
    assert set(labels(portal)) == set(paths)


def test_an_error_page_and_a_common_heading_are_no_restricted_wording(portal):
    refusal = "<p>You are not authorized to access this page.</p>"
    portal.pages = {"/hr/shut": page(f"<h1>Access denied</h1>{refusal}")}
    portal["/help"] = page(f"{LEAVE}<p>{'Ask the desk on the first floor for a new card. ' * 20}</p>{refusal}")
    for path in ("/hr/a", "/hr/b", "/hr/c", "/hr/d", "/e"):
        own = " ".join(f"{path[-1]}{letter}o" for letter in "abcdefg" + "hijkl" * path.startswith("/hr"))
        portal[path] = page(f"<h1>Circular</h1><p>{own}.</p><p>{CLOSING}</p>")
    portal["/"] = page("Home", *portal.pages)
    assert cases(portal, portal.crawl(rule=HR)) == {"/hr/shut": "error_page", "/e": "unclear_quotation"}
