"""A teaser is dropped, a page's own prose is never cut, and a page that may be either waits for a person."""

from itertools import count

import pytest

from portal_extract import Store
from portal_extract.model import Content, Element
from portal_extract.publish.teasers import _cut
from tests.publish.test_audiences import account, audiences, exported, site  # noqa: F401
from tests.publish.test_inheritance import BOARD, PRIVATE, cases
from tests.publish.test_moves import LINKS
from tests.publish.test_restrictions import CLOSING, FIRST, HR, LINK, PAY, SECRETS, WELCOME, open_text
from tests.support.portal import page

RULES = [*HR, {"match": "/news*", "index": True}]
PUBLIC = [{"match": "/news*", "access_level": "public", "index": True}]
ILLNESS = "The clerk of the second floor was away for nine weeks with a broken hip."
OWN_WORDS = "while the rest of us go on with our lunches, our meetings and our plans for the coming summer term"


def serve(portal, news):
    portal.pages = {"/": page("Home", "/hr/pay", "/news"), "/hr/pay": page(PAY), "/news": page(news)}


def erase(portal, path):
    with Store(portal.store) as store:
        store.erase(path, "a mistake")


@pytest.mark.parametrize(
    ("markup", "fate"),
    [
        (f"{LINK}<p>The director earns ninety thousand {OWN_WORDS}.</p>", "dropped"),
        (f'<p><a href="/hr/pay">Pay</a> The director earns ninety thousand {OWN_WORDS}.</p>', "whole"),
        (f"{LINK}<p>We hear a deputy earns sixty thousand {OWN_WORDS}.</p>", "held"),
        (f'<p>So <a href="/hr/pay">it says</a> that {SECRETS[2][:-1].lower()} {OWN_WORDS}.</p>', "held"),
        (f'<h2>Article 1</h2><p>{SECRETS[2]} See <a href="/hr/pay">the scales</a>.</p>', "whole"),
        (f'<h2>Article 1</h2><p>{FIRST} See <a href="/hr/pay">the scales</a>.</p>', "whole"),
        (f'<h2>Article 1</h2><p><a href="/hr/pay">Scales</a> {SECRETS[2]}</p>', "whole"),
        (f'<h2>Article 1</h2><p><a href="/hr/pay">Scales</a> {FIRST}</p>', "dropped"),
        (f'<p><a href="/hr/pay">Pay</a> This regulation takes effect on Monday {OWN_WORDS}.</p>', "whole"),
        (
            f'<p><a href="/hr/pay">Pay</a></p><h2>More</h2><p>This regulation takes effect on Monday {OWN_WORDS}…</p>',
            "whole",
        ),
        (f"<p>{CLOSING}</p><p>Lunch is on the roof today.</p>" * 3, "whole"),
        ('<h2><a href="/hr/unread">Grades</a></h2><p>3 May.</p>', "whole"),
        (f'<h2><a href="/hr/unread">Grades</a></h2><p>Heads earn more {OWN_WORDS}</p>', "dropped"),
        ('<h2>Article 1</h2><p><a href="/hr/unread">Grades</a> are reviewed in each spring.</p>', "whole"),
        ('<p><a href="/hr/unread">Grades</a></p><p>Lunch is now served in the garden.</p>', "held"),
        ('<p><a href="/hr/unread">Grades</a></p><p><a href="/">Home</a></p><p>Lunch is in the garden.</p>', "whole"),
        (
            '<h2><a href="/hr/unread">Grades</a></h2><p><a href="/hr/unread">More</a></p><p>Lunch is at one.</p>',
            "held",
        ),
    ],
)
def test_the_place_and_the_wording_of_a_line_decide_its_fate(portal, markup, fate):
    serve(portal, WELCOME + markup)
    portal["/hr/unread"] = 403
    report = portal.crawl(rule=RULES)
    found = "held" if "/news" not in portal.documents() else "dropped" if report.with_teasers else "whole"
    assert (found, cases(portal, report)) == (fate, {"/news": "unclear_quotation"} if fate == "held" else {})


@pytest.mark.parametrize(
    ("news", "reason"),
    [
        (f"{WELCOME}<p>New this week: «{SECRETS[2]}»</p>", "unclear_quotation"),
        (f'<p><a href="/hr/pay">Pay</a> {FIRST}</p>', "only_teasers"),
    ],
)
def test_a_published_page_leaves_when_a_new_rule_restricts_what_it_quotes(portal, news, reason):
    serve(portal, news)
    portal.crawl(rule=RULES[1:])
    assert "/news" in portal.documents()
    portal.crawl(rule=RULES)
    assert (set(portal.documents()), portal.log()["/news"]["reason"]) == ({"/", "/hr/pay"}, reason)


def test_a_sentence_under_a_link_to_a_restricted_listing_is_the_page_s_own(portal):
    serve(portal, f'{WELCOME}<h2><a href="/hr/all">Staff rules</a></h2><p>Ask the porter for a printed copy.</p>')
    portal["/hr/all"] = page(LINKS)
    assert not portal.crawl(rule=RULES, exclude=["/?part=*"]).cases
    assert "porter" in portal.documents()["/news"].text


def test_a_teaser_that_changes_is_no_amendment_of_its_page(portal):
    for line in SECRETS[:2]:
        serve(portal, f"{WELCOME}{LINK}<p>{line}</p>")
        report = portal.crawl(rule=RULES)
    assert (report.amendments, "thousand" in open_text(portal)) == ([], False)


@pytest.mark.parametrize(("open_pages", "restricted_pages", "held"), [(2, 1, 2), (3, 1, 0), (1, 3, 1), (1, 4, 0)])
def test_a_clause_that_many_pages_have_is_a_standard_one(portal, open_pages, restricted_pages, held):
    paths = [f"/news/{name}" for name in "abc"[:open_pages]] + [f"/hr/{name}" for name in "wxyz"[:restricted_pages]]
    for path in paths:
        own = " ".join(f"{path[-1]}{letter}o" for letter in "abcdefghijklmnop")
        portal[path] = page(f"<p>{own}.</p><p>{CLOSING}</p>")
    portal["/"] = page("Home", *paths)
    assert len(portal.crawl(rule=RULES).cases) == held


def test_a_line_that_was_open_first_stays_when_a_restricted_page_takes_it_over(portal):
    serve(portal, f"{WELCOME}<p>{SECRETS[2]}</p>")
    portal.pages["/"] = page("Home", "/news")
    portal.crawl(rule=RULES)
    portal.pages["/"] = page("Home", "/news", "/hr/pay")
    assert not portal.crawl(rule=RULES).cases
    assert SECRETS[2] in portal.documents()["/news"].text


def test_an_open_page_that_a_restricted_one_quotes_whole_is_no_copy_of_it(portal):
    lines = "<p>The library opens at eight during the examinations.</p><p>Its upper floor is kept for silent work.</p>"
    serve(portal, lines)
    portal["/hr/pay"] = page(f'<p>{FIRST}</p><h2><a href="/news">Library</a></h2>{lines}')
    assert not portal.crawl(rule=RULES).cases
    assert portal.documents()["/news"].access_level == "internal"


@pytest.mark.parametrize(("start", "path"), [("/", "/news/pay"), ("/news", "/pay")])
def test_a_link_up_to_its_listing_or_home_gives_none_of_a_restricted_text_away(portal, start, path):
    portal.pages = {"/": page("Home", "/news"), path: page(f'<p><a href="/news">All news</a></p><p>{FIRST}</p>')}
    portal["/news"] = page(f'{WELCOME}<p>{FIRST}</p><p><a href="{path}">Read more</a></p>')
    portal.crawl(rule=[{"match": path, "access_level": "HR"}, RULES[1]], start_urls=[portal.origin + start])
    assert ("canteen" in open_text(portal), "ninety" in open_text(portal)) == (True, False)


@pytest.mark.parametrize("accounts", [{}, {"audience": [{"access_level": "HR", "auth": account("HR")}]}])
def test_a_public_page_loses_its_teaser_of_an_internal_one_and_keeps_that_of_another_site(
    portal, other, monkeypatch, accounts
):
    monkeypatch.setenv("WORD", "right-horse-1")
    elsewhere = f'<h2><a href="{other.origin}/law">The law</a></h2><p>Parliament has passed the new act.</p>'
    serve(portal, f"{WELCOME}{LINK}<p>{FIRST}</p>{elsewhere}")
    assert not portal.crawl(rule=[PUBLIC[0] | {"match": "/news"}], **accounts).cases
    portal["/news"] = 500  # and so does its stale copy
    portal.crawl(rule=[PUBLIC[0] | {"match": "/news"}], **accounts)
    text = portal.documents()["/news"].text
    assert (FIRST in text, "Parliament" in text) == (False, True)


def test_later_pages_that_quote_an_erased_document(portal):
    serve(portal, WELCOME)
    portal.crawl(rule=RULES[1:])
    erase(portal, "/hr/pay")
    later = {
        "/news/teaser": f'{LINK}<p>{SECRETS[1]}</p><p>Lunch is at one.</p><p><a href="/">All news</a></p>',
        "/news/quotation": f"<p>{SECRETS[1]}</p>",
        "/news/cited": f'<p>{SECRETS[1]} See <a href="/hr/pay">there</a>.</p>',
        "/news/article": f"<h2>Article 1</h2><p>{CLOSING}</p>",
    }
    portal.pages |= {path: page(WELCOME + markup) for path, markup in later.items()}
    portal["/"] = page("Home", "/news", *later)
    report, documents = portal.crawl(rule=RULES[1:]), portal.documents()
    assert cases(portal, report) == dict.fromkeys(["/news/cited", "/news/quotation"], "unclear_quotation")
    assert "sixty" not in report.cases[0].message
    assert documents["/news/teaser"].text == documents["/news"].text + "\nLunch is at one.\nAll news"
    assert CLOSING in documents["/news/article"].text
    with Store(portal.store) as store:
        assert "sixty" not in str(store.entry(portal.log()["/news/teaser"]["seq"]).removed)


def test_an_erasure_brings_no_teaser_back_and_keeps_out_none_of_a_document_that_has_opened(portal):
    bus = "The bus leaves at six from the northern gate."
    serve(portal, f'{WELCOME}{LINK}<p>{FIRST[:-16]}…</p><h2><a href="/hr/bus">Bus</a></h2><p>{bus}</p>')
    portal["/hr/bus"] = page(f"<p>{bus}</p><p>Tickets are sold by the porter on each working day.</p>")
    portal.crawl(rule=RULES)
    erase(portal, "/hr/pay")
    assert (bus in open_text(portal), "ninety" in open_text(portal)) == (False, False)
    portal.crawl(rule=[*RULES, {"match": "/hr/bus", "access_level": "internal"}])
    assert (bus in portal.documents()["/news"].text, "ninety" in open_text(portal)) == (True, False)


def test_the_name_of_an_erased_document_is_masked_unless_it_is_one_common_word(portal):
    serve(
        portal, '<p>See <a href="/hr/pay">the case of Amal</a> or the <a href="/hr/pay">Annex</a>. Annex B is new.</p>'
    )
    portal.crawl(rule=RULES[1:])
    erase(portal, "/hr/pay")
    assert portal.documents()["/news"].text == "See [erased] or the Annex. Annex B is new."


@pytest.mark.parametrize("line", [FIRST, "Directors get ten percent more."])
def test_a_private_mark_guards_each_whole_sentence_with_no_rule_at_all(portal, line):
    serve(portal, f"{WELCOME}<p>{line}</p>")
    portal["/hr/pay"] = PRIVATE.replace("Ten percent.", f"{line}</p><p>{SECRETS[2]}")
    (case,) = portal.crawl().cases
    assert (portal.path(case.url), case.reason, line in case.message) == ("/news", "unclear_quotation", True)


def test_the_teaser_of_an_earlier_version_is_dropped_and_a_page_with_no_more_than_that_leaves(portal):
    serve(portal, WELCOME + f'<p><a href="/hr/pay">Pay</a> {SECRETS[2]}</p>')
    portal.pages |= {"/": page("Home", "/hr/pay", "/news", "/news2"), "/news2": page("See the director.")}
    portal.crawl(rule=RULES)
    portal["/hr/pay"] = page(PAY.replace(SECRETS[2], "No bonus is paid."))
    portal["/news2"] = page(f'<p><a href="/hr/pay">Pay</a> {SECRETS[1]}</p>')
    portal.crawl(rule=RULES)
    assert ("March" in open_text(portal), set(portal.documents())) == (False, {"/", "/hr/pay", "/news"})


def test_the_teaser_of_an_erased_document_stays_out_also_behind_another_teaser(portal):
    cut = ILLNESS[:-16]
    teaser = f'<h2>Staff</h2><p><a href="/hr/ill">Ill</a> {cut}…</p><h2>More</h2><p hidden>Ill {cut}…</p>'
    serve(portal, f"{WELCOME}{LINK}<p>{FIRST}</p>{teaser}")
    portal["/hr/ill"] = page(ILLNESS)
    portal.crawl(rule=RULES)
    erase(portal, "/hr/ill")
    assert ("canteen" in open_text(portal), cut in open_text(portal)) == (True, False)


def test_accepting_a_quotation_opens_no_page(portal):
    portal.pages = {"/": page("Home", "/hr/a", "/board/pay"), "/hr/a": page("Annexes", "/news"), "/news": page(WELCOME)}
    portal["/board/pay"] = page(PAY)
    portal.crawl(rule=BOARD)
    portal.pages |= {"/": page("Home", "/hr/a", "/board/pay", "/news"), "/news": page(f"{WELCOME}<p>{FIRST}</p>")}
    assert cases(portal, portal.crawl(rule=BOARD)) == {"/news": "unclear_quotation"}
    with Store(portal.store) as store:
        store.accept("/news", "HR may read it")
    assert portal.documents()["/news"].access_level == "HR"


def serve_to_accounts(portal, news):
    """A store that an account which reads everything has made, so that teasers were cut by their wording."""
    portal.views = {"/": {"*": page("Home", "/news", "/old")}, "/hr/pay": {"HR": page(PAY), "*": 403}}
    portal.views |= {"/news": {"*": page(WELCOME + news)}, "/old": {"*": page(f"<h1>Illness</h1><p>{ILLNESS}</p>")}}
    portal.crawl(auth=account("HR"), rule=HR)


@pytest.mark.usefixtures("site")
def test_a_teaser_returns_once_the_ordinary_account_is_shown_it(portal):
    serve_to_accounts(portal, f"{LINK}<p>{FIRST}</p>")
    assert FIRST not in exported(portal, "internal")["/news"]
    portal.crawl(**audiences("HR"), rule=HR)
    assert FIRST in exported(portal, "internal")["/news"]


@pytest.mark.usefixtures("site")
def test_an_erasure_brings_no_other_teaser_back_into_a_stale_copy(portal):
    serve_to_accounts(portal, f'{LINK}<p>{FIRST}</p><h2><a href="/old">More</a></h2><p>{ILLNESS}</p>')
    portal.views["/news"]["staff"] = 503
    portal.crawl(**audiences("HR"), rule=HR)
    assert ILLNESS in exported(portal, "internal")["/news"]
    erase(portal, "/old")
    assert not [line for line in (FIRST, ILLNESS) if line in str(exported(portal, "internal"))]


def test_a_quotation_beside_a_link_is_no_standard_clause_however_many_pages_have_it(portal):
    line = f'<p>So <a href="/hr/pay">it says</a> that {SECRETS[2][:-1].lower()} {OWN_WORDS}.</p>'
    news = {f"/news/{name}": page(f"{WELCOME}<p>Issue {name}.</p>{line}") for name in "abc"}
    portal.pages = {"/": page("Home", *news), "/hr/pay": page(PAY)} | news
    assert cases(portal, portal.crawl(rule=RULES)) == dict.fromkeys(news, "unclear_quotation")


def test_an_article_may_have_the_only_sentence_of_a_restricted_page(portal):
    serve(portal, f"{WELCOME}<h2>Article 1</h2><p>{CLOSING}</p>")
    portal["/hr/pay"] = page(CLOSING)
    assert not portal.crawl(rule=RULES).cases


@pytest.mark.usefixtures("site")
def test_a_stale_copy_loses_the_name_of_an_erased_document(portal):
    serve_to_accounts(portal, f'{LINK}<p>{FIRST}</p><h2>More</h2><p>See <a href="/old">the case of Amal</a>.</p>')
    portal.views["/news"]["staff"] = 503
    portal.crawl(**audiences("HR"), rule=HR)
    erase(portal, "/old")
    assert not [words for words in (FIRST, "Amal") if words in str(exported(portal, "internal"))]


def test_a_restricted_page_credits_only_the_line_beside_its_link_and_only_by_a_closer_link(portal):
    aside = '<h2><a href="/news/a">News</a></h2><p>Read the news on each working day.</p>'
    excerpt = "was away for nine weeks with a broken hip, we fear"
    portal.pages = {
        "/hr/pay": page(f'<p>{FIRST} See <a href="/news/a">there</a>.</p>{aside}'),
        "/news/a": page(f"{WELCOME}{LINK}<p>{FIRST}</p>"),
        "/news/b": page(f"{WELCOME}<p>{FIRST}</p>"),
        "/hr/deputy": page(f'<p><a href="/news/c">News</a> {SECRETS[1]}</p>'),
        "/news/c": page(f'{WELCOME}<p><a href="/hr/deputy">Pay</a> A deputy earns sixty thousand, we hear.</p>'),
        "/hr/ill": page(ILLNESS),
        "/hr/list": page(f'<p>{SECRETS[2]}</p><h2><a href="/hr/ill">Absence</a></h2><p>{excerpt}</p>'),
        "/news/d": page(f"{WELCOME}<p>{excerpt}</p>"),
    }
    portal["/"] = page("Home", *portal.pages)
    held = dict.fromkeys(["/news/b", "/news/c", "/news/d"], "unclear_quotation")
    assert (cases(portal, portal.crawl(rule=RULES)), FIRST in open_text(portal)) == (held, False)


def test_a_teaser_returns_to_a_stale_copy_when_its_document_opens(portal):
    serve(portal, f"{WELCOME}{LINK}<p>{FIRST}</p>")
    portal.crawl(rule=RULES)
    portal["/news"] = 500
    portal.crawl(rule=[*RULES, {"match": "/hr/pay", "access_level": "internal"}])
    assert FIRST in portal.documents()["/news"].text


def test_a_teaser_that_leaves_a_stale_copy_is_news_although_only_a_counter_changed_last(portal):
    views = count(1)
    serve(portal, WELCOME)
    portal["/news"] = lambda _: page(f"{WELCOME}<p>Views: {next(views)}</p>{LINK}<p>{FIRST}</p>")
    for _ in range(2):
        portal.crawl(rule=RULES[1:])
    portal["/news"] = lambda _: 500
    assert [portal.path(each.url) for each in portal.crawl(rule=RULES).amendments] == ["/news"]


def test_a_dropped_line_of_a_picture_is_logged_with_the_picture_s_place():
    content = Content([Element("NarrativeText", FIRST, section="News", where="main > img")])
    assert [each.where for each in _cut(content, {0: "http://localhost/hr/pay"}, [], set())[1]] == ["main > img"]
