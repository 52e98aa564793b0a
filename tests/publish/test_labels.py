"""Access labels and hidden links, which only settling can decide."""

from itertools import permutations

import pytest

from portal_extract import Store
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

RULES = [{"match": "/hr*", "access_level": "RH"}, {"match": "/finance*", "access_level": "FIN"}]


def labels(portal):
    return {path: document.access_level for path, document in portal.documents().items() if path.endswith(".pdf")}


def test_a_file_takes_the_label_of_its_pages_in_any_crawl_order(portal, tmp_path):
    portal["/hr"] = page("HR", "/only.pdf", "/shared.pdf", "/torn.pdf", "/finance-own.pdf")
    portal["/finance"] = page("Finance", "/torn.pdf")
    portal["/news"] = page("News", "/shared.pdf")
    portal.pages |= {f"/{name}.pdf": pdf(name) for name in ("only", "shared", "torn", "finance-own")}
    for number, order in enumerate(list(permutations(["/hr", "/finance", "/news"]))[::2]):
        portal.store, portal["/"] = tmp_path / str(number), page("Home", *order)
        (case,) = portal.crawl(rule=RULES, fetch={"concurrency": 1}).cases
        assert labels(portal) == {"/only.pdf": "RH", "/shared.pdf": "internal", "/finance-own.pdf": "FIN"}
        assert (portal.path(case.url), case.reason) == ("/torn.pdf", "label_conflict")


def test_a_label_follows_the_links_and_outlives_the_last(portal):
    portal["/hr"], portal["/a.pdf"] = page("HR", "/a.pdf"), pdf("Salaries")
    portal["/"] = page("Home", "/hr", "/a.pdf")
    portal.crawl(rule=RULES)
    assert labels(portal) == {"/a.pdf": "internal"}
    portal["/"] = page("Home", "/hr")
    portal.crawl(rule=RULES)
    assert labels(portal) == {"/a.pdf": "RH"}
    portal["/hr"] = page("HR")
    portal.crawl(rule=RULES)
    assert labels(portal) == {"/a.pdf": "RH"}


def test_a_restricted_label_holds_across_redirects_and_aliases(portal):
    portal["/"] = page("Home", "/hr/moved", "/hr/copy", "/hr/file")
    portal["/hr/moved"], portal["/open"] = redirect("/open"), page("Moved")
    portal["/hr/copy"] = portal["/node/7"] = page("Same", head='<link rel="canonical" href="/node/7">')
    portal["/hr/file"], portal["/a.pdf"] = redirect("/a.pdf", 302), pdf("Salaries")
    portal.crawl(rule=RULES)
    restricted = {path for path, document in portal.documents().items() if document.access_level == "RH"}
    assert restricted == {"/open", "/node/7", "/a.pdf"}


def test_a_file_that_only_hidden_content_links_to_is_not_indexed(portal):
    hidden = '<p>Home</p><p hidden><a href="/old.pdf">old</a><a href="/both.pdf">both</a></p>'
    portal["/"], portal["/news"] = page(hidden, "/news"), page("News", "/both.pdf")
    portal["/old.pdf"], portal["/both.pdf"] = pdf("By Friday"), pdf("By Tuesday")
    for _ in range(2):
        assert not portal.crawl().cases
        assert set(labels(portal)) == {"/both.pdf"}
        assert portal.log()["/old.pdf"]["reason"] == "hidden_link"
    portal["/news"] = page("News", "/old.pdf")
    portal.crawl()
    assert set(labels(portal)) == {"/old.pdf"}


def restricted(portal):
    return {path for path, document in portal.documents().items() if document.access_level != "internal"}


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def sitemap(portal, *paths):
    listed = "".join(f"<url><loc>{portal.origin}{path}</loc></url>" for path in paths)
    return Answer(f"<urlset>{listed}</urlset>", content_type="application/xml")


def test_an_alias_of_a_restricted_page_does_not_open_its_files(portal):
    portal["/"], portal["/a.pdf"] = page("Home", "/hr/pay", "/node/7"), pdf("Salaries")
    portal["/hr/pay"] = portal["/node/7"] = page("Pay", "/a.pdf", head=canonical("/hr/pay"))
    portal.crawl(rule=RULES)
    assert labels(portal) == {"/a.pdf": "RH"}


@pytest.mark.parametrize("trouble", [500, redirect("/works", 302)])
def test_a_label_outlives_the_restricted_name_until_the_rules_say_otherwise(portal, trouble):
    portal["/"] = page("Home", "/hr/moved", "/hr/copy", "/hr/cached", "/a", "/b", "/c")
    portal["/hr/moved"], portal["/a"] = redirect("/a"), page("Moved")
    portal["/hr/copy"] = portal["/b"] = page("Same", head=canonical("/b"))
    portal["/hr/cached"] = portal["/c"] = page("Old", head=canonical("/c"))
    portal.crawl(rule=RULES)
    portal.pages |= {"/hr/moved": trouble, "/hr/copy": trouble, "/works": page("Back soon"), "/c": page("New")}
    portal.crawl(rule=RULES)
    assert restricted(portal) >= {"/a", "/b", "/c"}
    portal.crawl(rule=[{"match": "/c", "access_level": "internal"}, {"match": "/hr/c*", "access_level": "RH"}])
    assert restricted(portal) & {"/a", "/b", "/c"} == {"/a", "/b"}  # deleting a rule names no document


def test_a_deleted_page_that_leads_home_does_not_restrict_the_home_page(portal):
    portal["/"], portal["/a.pdf"] = page("Home", "/hr/gone", "/finance/gone", "/a.pdf"), pdf("Open")
    portal["/hr/gone"] = portal["/finance/gone"] = redirect("/", 302)
    assert portal.crawl(rule=RULES).counts.new == 2
    assert not restricted(portal)


def test_inherited_labels_outlive_links_frames_and_gaps(portal):
    portal["/"], portal["/sitemap.xml"] = page("Home", "/hr", "/finance"), sitemap(portal, "/torn.pdf")
    portal["/hr"] = page('<p>HR</p><iframe src="/framed"></iframe>', "/a.pdf", "/torn.pdf")
    portal["/finance"], portal["/framed"] = page("Finance", "/torn.pdf"), page("Grades")
    portal["/a.pdf"], portal["/torn.pdf"] = pdf("Salaries"), pdf("Budget")
    portal.crawl(rule=RULES)
    portal.pages |= {"/hr": page("HR"), "/finance": page("Finance"), "/a.pdf": 404}
    portal.crawl(rule=RULES)
    portal["/"], portal["/a.pdf"] = page("Home", "/hr", "/finance", "/framed", "/a.pdf"), pdf("Salaries")
    portal.crawl(rule=RULES)
    assert set(portal.documents()) - restricted(portal) == {"/"}
    assert restricted(portal) == {"/hr", "/finance", "/framed", "/a.pdf"}


def test_a_file_of_the_sitemap_waits_for_a_restricted_page_that_failed(portal):
    portal["/"], portal["/hr"] = page("Home", "/hr", "/open.pdf"), 500
    portal["/sitemap.xml"] = sitemap(portal, "/pay.pdf", "/lone.pdf", "/open.pdf")
    portal.pages |= {f"/{name}.pdf": pdf(name) for name in ("pay", "lone", "open")}
    assert portal.crawl(rule=RULES).counts.needs_review == 2
    assert labels(portal) == {"/open.pdf": "internal"}
    portal["/hr"] = page("HR", "/pay.pdf")
    assert not portal.crawl(rule=RULES).cases
    assert labels(portal) == {"/open.pdf": "internal", "/lone.pdf": "internal", "/pay.pdf": "RH"}


def test_a_page_that_is_not_indexed_hides_its_hidden_links_too(portal):
    portal["/"] = page('<a href="/new.pdf">Listing</a><p hidden><a href="/old.pdf">old</a></p>')
    portal["/old.pdf"], portal["/new.pdf"] = pdf("By Friday"), pdf("By Tuesday")
    for _ in range(2):
        assert not portal.crawl(rule=[{"match": "/", "index": False}]).cases
        assert set(portal.documents()) == {"/new.pdf"}
    with Store(portal.store) as store:
        assert not store.verify().faults
        assert not store.replay().changes


def test_a_hidden_file_does_not_return_when_its_link_is_deleted(portal):
    portal["/"], portal["/old.pdf"], portal["/other"] = page("Home", "/old.pdf", "/other"), pdf("Friday"), page("Other")
    portal.crawl()
    portal["/"] = page('<p>Home</p><a hidden href="/old.pdf">old</a>', "/other")
    portal.crawl()
    portal["/"], portal["/old.pdf"] = page("Home", "/other"), 404
    portal.crawl()
    portal["/old.pdf"] = pdf("Friday")
    portal.crawl()
    assert not labels(portal)


def test_a_deleted_file_that_leads_to_an_open_page_does_not_restrict_it(portal):
    portal["/"], portal["/hr"], portal["/a.pdf"] = page("Home", "/hr"), page("HR", "/a.pdf"), pdf("Salaries")
    portal.crawl(rule=RULES)
    portal["/a.pdf"] = redirect("/", 302)
    assert portal.crawl(rule=RULES).counts.removed == 1
    assert restricted(portal) == {"/hr"}


def test_a_label_rule_that_matches_nothing_is_named(portal):
    portal["/"], portal["/hr/pay"] = page("Home", "/hr/pay"), page("Pay")
    rules = [{"match": "/hr", "access_level": "RH"}, {"match": "/hr/p*", "access_level": "PAY"}]
    assert portal.crawl(rule=rules).idle_labels == ["/hr"]


def test_frames_that_hold_each_other_stay_restricted(portal):
    def framing(text, target):
        return page(f'<p>{text}</p><iframe src="{target}"></iframe>')

    portal.pages |= {"/": page("Home", "/hr"), "/hr": framing("HR", "/a"), "/a": framing("A", "/b")}
    portal["/b"] = framing("B", "/a")
    portal.crawl(rule=RULES)
    assert restricted(portal) == {"/hr", "/a", "/b"}


def test_a_passing_redirect_to_an_open_page_leaves_no_label_behind(portal):
    portal.pages |= {"/": page("Home", "/hr", "/news"), "/news": page("News")}
    for portal["/hr"] in (page("HR"), redirect("/news", 302), page("HR")):
        portal.crawl(rule=RULES)
    assert restricted(portal) == {"/hr"}


def test_the_files_of_a_restricted_page_stay_so_while_its_removal_is_held(portal):
    portal["/"] = page("Home", "/hr")
    portal["/hr"], portal["/framed"] = page('<p>HR</p><iframe src="/framed"></iframe>'), page("Grades", "/a.pdf")
    portal["/a.pdf"] = pdf("Salaries")
    portal.crawl(rule=RULES)
    portal.pages |= {"/framed": redirect("/", 302), "/second": 500}
    portal.crawl(rule=RULES, start_urls=[f"{portal.origin}/", f"{portal.origin}/second"])
    assert restricted(portal) == {"/hr", "/framed", "/a.pdf"}


def test_a_page_that_waits_for_its_quotations_is_no_new_annex_of_a_restricted_page_that_cites_it(portal):
    shared = "<p>Each claim is paid at the end of the month after the journey.</p>"
    portal["/"] = page("Home", "/hr", "/travel")
    portal["/hr"] = page(f'<h1>Pay</h1>{shared}<h2>More</h2><p>See <a href="/travel">travel</a> for the rest.</p>')
    portal["/travel"] = page(f"<h1>Travel</h1><p>{'Book the train early and keep every ticket. ' * 5}</p>{shared}")
    for _ in range(2):
        cases = {portal.path(case.url): case.reason for case in portal.crawl(rule=RULES).cases}
        assert cases == {"/travel": "unclear_quotation"}
