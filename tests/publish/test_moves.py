"""Which addresses are one document, and which documents have moved, stand still or have left."""

import io
import zipfile

import pytest

from portal_extract import Store
from tests.publish.test_inheritance import LEAVE, NO_MAIN, canonical, cases
from tests.support.files import pdf
from tests.support.portal import page, redirect

TRAVEL = "<h1>Travel</h1><p>Tickets are booked by the office, in the cheapest class that is offered.</p>"


def serve(portal, pages, **config):
    portal.pages = {"/": page("Home", *pages)} | pages
    return portal.crawl(**config)


def moves(portal):
    return {path: portal.path(each.moved_from) for path, each in portal.documents().items() if each.moved_from}


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        ({"/leave": redirect("/a"), "/a": redirect("/leave")}, "redirect_loop"),
        ({"/leave": redirect("/a"), "/a": 500}, "http_error"),
    ],
)
def test_a_redirect_into_a_loop_or_a_failure_removes_nothing(portal, answers, reason):
    serve(portal, {"/leave": page(LEAVE)})
    serve(portal, answers)
    assert portal.documents()["/leave"].stale_reason == reason


def test_nor_does_a_temporary_one_to_a_page_that_has_been_excluded(portal):
    serve(portal, {"/leave": page(LEAVE), "/travel": page(TRAVEL)})
    serve(portal, {"/leave": redirect("/travel", 302)}, exclude=["/travel"])
    assert portal.documents()["/leave"].stale


def test_copies_that_are_merged_are_no_mass_removal(portal):
    copies = [f"/{name}" for name in "abcdefg"]
    serve(portal, dict.fromkeys([*copies, "/leave"], page(LEAVE)))
    report = serve(portal, dict.fromkeys(copies, redirect("/leave")) | {"/leave": page(LEAVE)})
    assert (report.cases, set(portal.documents())) == ([], {"/", "/leave"})


@pytest.mark.parametrize(("text", "expected"), [(TRAVEL, {"/new": "/travel"}), (TRAVEL + LEAVE, {})])
def test_of_two_pages_that_lead_to_a_new_one_only_that_with_its_text_has_moved(portal, text, expected):
    serve(portal, {"/leave": page(LEAVE), "/travel": page(TRAVEL)})
    serve(portal, {"/leave": redirect("/new"), "/travel": redirect("/new"), "/new": page(text)})
    assert ("/new" in portal.documents(), moves(portal)) == (True, expected)


@pytest.mark.parametrize(
    ("text", "has_moved"),
    [
        (LEAVE.replace("thirty", "forty"), True),
        (LEAVE.replace("<h1>Leave", "<h1>Holidays"), False),
        ("<h1>Leave</h1><p>Any employee may take annual holidays once the trial period has ended.</p>", False),
    ],
)
def test_a_namesake_succeeds_a_lost_page_only_with_its_title_and_most_of_its_words(portal, text, has_moved):
    serve(portal, {"/old/rules": page(LEAVE)})
    serve(portal, {"/new/rules": page(text)})
    assert ("/new/rules" in portal.documents(), bool(moves(portal))) == (True, has_moved)


def test_a_new_page_succeeds_only_one_of_two_lost_copies(portal):
    serve(portal, {"/a": page(LEAVE), "/b": page(LEAVE)})
    serve(portal, {"/c": page(LEAVE)})
    assert moves(portal) == {"/c": "/a"}


LINKS = "<ul>" + "".join(f'<li><a href="/?part={number}">Part {number}</a></li>' for number in range(6)) + "</ul>"


@pytest.mark.parametrize(
    ("answer", "is_held"),
    [(page(LINKS), True), (page(LEAVE, head='<meta name="robots" content="noindex">'), False)],
    ids=["links", "noindex"],
)
def test_the_removal_of_a_page_that_only_looks_like_no_document_is_held(portal, answer, is_held):
    for each in (page(LEAVE), answer):
        report = serve(portal, {"/leave": each}, fetch={"obey_noindex": True}, exclude=["/?part=*"])
    assert (cases(portal, report).get("/leave") == "removal_held", "/leave" in portal.documents()) == (is_held, is_held)


def test_a_start_page_that_leads_to_a_page_with_no_content_unlinks_nothing(portal):
    portal.pages = {"/": redirect("/home"), "/home": page("Home", "/leave"), "/leave": page(LEAVE)}
    portal.crawl()
    portal.pages |= {"/": redirect("/new", 302), "/new": NO_MAIN}
    for _ in range(2):
        portal.crawl()
        assert (portal.documents()["/leave"].linked, portal.documents()["/leave"].stale) == (True, False)


def test_the_members_of_an_archive_that_only_hidden_content_links_to_are_hidden(portal):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("draft.pdf", pdf("By Friday"))
    portal.pages = {"/": page(f'{LEAVE}<p hidden><a href="/a.zip">Drafts</a></p>'), "/a.zip": packed.getvalue()}
    portal.crawl()
    assert set(portal.documents()) == {"/"}


@pytest.mark.parametrize("answer", [404, redirect("/leave/all.xml")])
def test_a_page_is_no_alias_of_a_canonical_page_that_has_gone(portal, answer):
    serve(portal, {"/leave": page(LEAVE), "/copy": page(LEAVE, head=canonical("/leave"))})
    serve(portal, {"/leave": answer, "/copy": page(LEAVE, head=canonical("/leave"))})
    assert set(portal.documents()) == {"/", "/copy"}


def test_nor_of_one_that_is_unknown_or_was_never_read(portal, other):
    pages = {"/a": page(LEAVE, head=canonical(f"{other.origin}/a")), "/b": page(TRAVEL, head=canonical("/c"))}
    serve(portal, pages | {"/c": 500})
    assert set(portal.documents()) == {"/", "/a", "/b"}


def test_documents_at_related_addresses_that_turn_into_one_text_are_not_merged(portal):
    serve(portal, {"/rules": page(LEAVE), "/rules/travel": page(TRAVEL)})
    serve(portal, dict.fromkeys(["/rules", "/rules/travel"], page("Palvelu ei ole juuri nyt käytettävissä.")))
    assert "Tickets" in portal.documents()["/rules/travel"].text


def test_a_numbered_page_with_the_title_of_its_folder_and_a_text_of_its_own_is_no_revision(portal):
    serve(portal, {"/leave": page(LEAVE), "/leave/2": page(TRAVEL.replace("Travel", "Leave"))})
    assert set(portal.documents()) == {"/", "/leave", "/leave/2"}


def test_a_new_token_renews_no_file_whose_rival_has_the_same_claim(portal):
    def night(token, *texts):
        serve(portal, {f"/dl/{token}{n}{'ab' * 8}/a.pdf": pdf(text) for n, text in enumerate(texts)})
        return sorted(each.text for path, each in portal.documents().items() if path != "/")

    night("a", "Leave")
    night("b", "Leave")
    assert {"Fees", "Keys"} <= set(night("c", "Fees", "Keys"))


def test_the_case_of_a_revision_that_is_left_out_outlasts_a_replay(portal):
    rules = "".join(f"<p>Staff of grade {n} get {20 + n} days of paid leave in a year.</p>" for n in range(9))
    serve(
        portal,
        {"/leave": page(f"<h1>Leave</h1>{rules}"), "/leave/2": page(f"<h1>Leave</h1>{rules}<p>Ask the desk.</p>")},
    )
    with Store(portal.store) as store:
        store.replay(apply=True)
        assert [case.reason for case in store.cases()] == ["not_followed"]


def test_a_file_whose_renewed_link_is_not_found_has_left(portal):
    for token, answer in (("a", pdf("Leave")), ("b", pdf("Leave")), ("c", 404)):
        serve(portal, {f"/dl/{token * 16}/a.pdf": answer})
    assert set(portal.documents()) == {"/"}


def test_which_spellings_of_an_address_with_one_text_are_one_document(portal):
    pages = {"/a?lang=en": page("Ants."), "/b": page("Old."), "/b/": page("Bees."), "/c": page("Old too.")}
    serve(portal, pages | {"/c/": page("Cats.")})
    pages |= {"/a": page("Ants."), "/b": page("Bees."), "/c": page("Cats."), "/c/": 500}
    pages |= {"/d": page("Dogs"), "/d/d.pdf?t=one": pdf("Dogs"), "/d/d.pdf?t=two": pdf("Dogs")}
    serve(portal, pages)
    assert [path.partition("?t=")[0] for path in portal.documents()] == [
        "/",
        "/a?lang=en",
        "/b",
        "/c",
        "/c/",
        "/d",
        "/d/d.pdf",
    ]


def test_a_page_with_the_same_text_has_moved_whatever_its_title(portal):
    serve(portal, {"/a": page("Keys are lent at the desk.", title="Keys")})
    serve(portal, {"/b": page("Keys are lent at the desk.", title="Loans")})
    assert moves(portal) == {"/b": "/a"}


OTHERS = {f"/{name}": page(f"<h1>{name}</h1><p>{f'{name}eed {name}ore ' * 9}</p>") for name in "abcdef"}


@pytest.mark.parametrize(
    ("trouble", "reason"), [(404, "removal_held"), (page("Palvelu ei toimi."), "same_text")], ids=["gone", "alike"]
)
def test_during_an_outage_nothing_leaves_and_no_link_is_lost_or_found(portal, trouble, reason):
    lone = {"/leave": page(LEAVE), "/travel": page(TRAVEL)}
    serve(portal, OTHERS | lone | {"/keys": page("Keys are lent.")})
    portal["/"] = page("Home", *OTHERS, "/leave", "/keys")
    assert portal.crawl().counts.failed == 0
    portal.pages |= dict.fromkeys(OTHERS, trouble) | {"/": page("Home", *OTHERS, "/keys"), "/keys": 404}
    expected = dict.fromkeys(OTHERS, reason) | {"/keys": "removal_held", "/travel": "unlinked"}
    assert cases(portal, portal.crawl()) == expected
    assert portal.log()["/keys"]["reason"] == "removal_held"


@pytest.mark.parametrize("trouble", [page("Something went wrong."), page(LINKS), 404], ids=["error", "links", "gone"])
def test_a_page_that_is_held_keeps_its_links(portal, trouble):
    portal.pages = {"/": page("Home", "/leave"), "/leave": page(LEAVE, "/form.pdf"), "/form.pdf": pdf("Form")}
    portal.crawl()
    portal.pages |= {"/leave": trouble, "/down": 500}
    portal.crawl(start_urls=[f"{portal.origin}/", f"{portal.origin}/down"], exclude=["/?part=*"])
    assert portal.documents()["/form.pdf"].linked_from == [f"{portal.origin}/leave"]


def test_only_crawls_count_towards_the_removal_of_a_file_that_has_lost_its_link(portal):
    link = '<a href="/a">A</a><a href="/f.pdf">Scale of fees</a>'
    portal.pages = {"/": f"{NO_MAIN}{link}", "/a": page(f"{LEAVE}<p>{link}</p>"), "/f.pdf": pdf("x")}
    portal.crawl()
    portal.pages |= {"/": f'{NO_MAIN}<a href="/a">A</a>', "/a": page(LEAVE)}
    portal.crawl()
    with Store(portal.store) as store:
        store.replay(apply=True)
    file = portal.documents()["/f.pdf"]
    assert (file.linked, file.title) == (False, "Scale of fees")


def test_a_hidden_file_stays_out_when_its_link_is_deleted(portal):
    portal["/old.pdf"] = pdf("By Friday")
    for link in ('<a href="/old.pdf">old</a>', '<a hidden href="/old.pdf">old</a>', ""):
        portal["/"] = page(f"{LEAVE}<p>{link}</p>", "/travel")
        portal["/travel"] = page(TRAVEL)
        portal.crawl()
    assert set(portal.documents()) == {"/", "/travel"}
