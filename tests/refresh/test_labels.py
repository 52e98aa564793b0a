"""Access labels and hidden links, which only settling can decide."""

from itertools import permutations

from tests.support.files import pdf
from tests.support.portal import page, redirect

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
