"""Repealed text, and a copy that an amendment left behind, must not pass for the rule in force."""

from types import SimpleNamespace

import pytest

from portal_extract import Store
from portal_extract.integrations.loader import ChunkSource
from portal_extract.publish.forms import is_same_document
from tests.audit.test_deltas import applied
from tests.support.portal import Answer, page

NOTICE = "<p>This text was repealed on 1 March 2024.</p>"
DOWNLOAD = '<p><a href="/leave.txt">Download</a></p>'


def articles(days, exception=""):
    return [
        ("Article 1", "This regulation binds all permanent staff of the institute, wherever they work."),
        ("Article 2", f"Unused annual leave may be carried over for {days} days at most.{exception}"),
        ("Article 3", "The director settles each dispute about leave within a month of its receipt."),
        ("Article 4", "The regulation of 2019 on leave is repealed."),
    ]


def html(texts, top="", end=DOWNLOAD, title="Leave regulation"):
    return page(f"<h1>{title}</h1>{top}" + "".join(f"<h2>{name}</h2><p>{text}</p>" for name, text in texts) + end)


def txt(texts):
    body = "".join(f"{name}\n\n{text}\n\n" for name, text in texts)
    return Answer(f"Leave regulation\n\n{body}", content_type="text/plain")


def chunks(portal, **options):
    with Store(portal.store) as store:
        return list(store.export("chunk", **options))


def marks(portal):
    return {(portal.path(row.source), row.article): row.obsolete for row in chunks(portal) if row.obsolete}


def every_article(path, kind):
    return {(path, number): kind for number in (None, *"1234")}


def cases(report, portal):
    return {portal.path(case.url): case.reason for case in report.cases}


def with_copy(portal):
    portal["/"], portal["/leave"], portal["/leave.txt"] = page("Home", "/leave"), html(articles(9)), txt(articles(9))
    portal.crawl()


def test_a_copy_that_an_amendment_left_behind_is_superseded_until_they_agree(portal):
    with_copy(portal)
    first = {row.id: row for row in chunks(portal)}
    portal["/leave"] = html(articles(12))
    report = portal.crawl()
    assert (marks(portal), cases(report, portal)) == (
        {("/leave.txt", "2"): "superseded"},
        {"/leave.txt": "outdated_copy"},
    )
    assert report.needs_a_person and "article 2" in report.cases[0].message
    assert portal.documents()["/leave.txt"].obsolete == "superseded"
    assert applied(first, chunks(portal, since=1)) == {row.id: row for row in chunks(portal)}
    loader = ChunkSource(portal.store, since=1)
    assert [chunk.text for chunk in loader.chunks() if "carried" in chunk.text] == [f"Article 2\n{articles(12)[1][1]}"]
    assert loader.deleted == [row.id for row in chunks(portal) if row.obsolete]
    with Store(portal.store) as store:
        hits = store.search("carried over 9 days")  # only the old text has every word
    assert [(portal.path(hit.source), hit.obsolete) for hit in hits] == [("/leave", None), ("/leave.txt", "superseded")]

    report = portal.crawl()
    assert marks(portal) and cases(report, portal) and not report.needs_a_person
    assert chunks(portal, since=2) == []
    portal["/leave.txt"] = txt(articles(12))
    assert (portal.crawl().cases, marks(portal)) == ([], {})
    with Store(portal.store) as store:
        assert store.verify().ok


def test_an_added_exception_supersedes_the_copy_and_a_reverted_page_clears_it(portal):
    with_copy(portal)
    portal["/leave"] = html(articles(9, " Staff on probation may carry over none."))
    portal.crawl()
    assert marks(portal) == {("/leave.txt", "2"): "superseded"}
    portal["/leave"] = html(articles(9))
    portal.crawl(accept_removals=True)
    assert marks(portal) == {}


def test_a_file_that_changes_before_its_page_opens_a_case_and_marks_nothing(portal):
    with_copy(portal)
    portal["/leave.txt"] = txt(articles(12))
    assert (cases(portal.crawl(), portal), marks(portal)) == ({"/leave.txt": "outdated_copy"}, {})


def test_a_page_that_shrinks_to_a_summary_does_not_take_its_file_out_of_the_index(portal):
    with_copy(portal)
    portal["/leave"] = html(articles(9)[:1])
    portal.crawl()
    assert cases(portal.crawl(accept_removals=True), portal) == {"/leave.txt": "outdated_copy"}
    assert any("9 days" in chunk.text for chunk in ChunkSource(portal.store).chunks())


def test_a_notice_marks_every_row_and_its_true_copy_and_asks_for_a_person_once(portal):
    with_copy(portal)
    portal["/leave"] = html(articles(9), NOTICE)
    report = portal.crawl()
    expected = every_article("/leave", "repealed") | every_article("/leave.txt", "repealed")
    assert (marks(portal), cases(report, portal)) == (expected, {"/leave": "obsolete"})
    assert report.needs_a_person and not portal.crawl().needs_a_person
    marked = [row.embedding_text for row in chunks(portal, max_chars=200) if row.obsolete]
    assert all(text.startswith("[repealed] Leave regulation") and len(text) <= 200 for text in marked)
    with Store(portal.store) as store:
        store.dismiss(f"{portal.origin}/leave")
    portal["/leave"] = html(articles(9), NOTICE) + "<!-- other bytes -->"
    assert (portal.crawl().cases, marks(portal)) == ([], expected)
    portal.crawl(rule=[{"match": "/leave", "obsolete": False}])
    assert marks(portal) == {}


def test_the_successor_that_a_superseded_page_links_to_stays_in_the_index(portal):
    portal["/"], portal["/leave.txt"] = page("Home", "/leave"), txt(articles(12))
    portal["/leave"] = html(articles(9), "<p>This policy has been superseded.</p>")
    portal.crawl()
    loaded = [chunk.article for chunk in ChunkSource(portal.store).chunks() if chunk.source.endswith(".txt")]
    assert loaded == [None, "1", "2", "3", "4"]


def test_rules_and_the_labels_of_links(portal):
    links = [
        '<a href="/a">Rules A (repealed)</a>',
        '<a href="/b">Rules B <span class="off">(repealed)</span></a>',
        '<a href="/c#a8">Sick leave (repealed)</a>',
        'The old rules were <a href="/d">Replaced by the rules D</a>',
        '<a href="/archive/e">Rules E</a> <a href="/f">Rules F</a>',
    ]
    text = "<p>Every member of staff must know the rules that are listed on this page.</p>"
    portal["/"] = page(text + "".join(f"<p>{link}</p>" for link in links), head="<style>.off{display:none}</style>")
    for days, path in enumerate(("/a", "/b", "/c", "/d", "/archive/e", "/f")):
        portal[path] = html(articles(days), end='<hr class="old">' * (path == "/f"), title=f"Rules {path}")
    assert cases(portal.crawl(), portal) == {"/a": "obsolete"}
    rules = [{"match": "/archive/*", "obsolete": "superseded"}, {"when": ".old", "obsolete": "repealed"}]
    assert cases(portal.crawl(rule=rules), portal) == {"/a": "obsolete"}
    found = {path: document.obsolete for path, document in portal.documents().items() if document.obsolete}
    assert found == {"/a": "repealed", "/archive/e": "superseded", "/f": "repealed"}


def test_a_repealed_article_is_marked_alone_and_found_by_its_number(portal):
    texts = articles(9)
    texts[2] = "Article 3 (repealed)", texts[2][1]
    portal["/"] = html(texts, end="")
    assert (portal.crawl().cases, marks(portal)) == ([], {("/", "3"): "repealed"})
    with Store(portal.store) as store:
        assert [hit.article for hit in store.search("dispute about leave")][-1] == "3"
        assert store.search("article 3 of the leave regulation")[0].obsolete == "repealed"


def test_an_article_of_a_repealed_document_comes_after_those_in_force_and_is_still_seen(portal):
    texts = "".join(f"<h2>Article {n}</h2><p>Travel by train of class {n} is paid.</p>" for n in range(1, 9))
    portal["/"] = page(f"<h1>Journeys</h1>{texts.replace('Article 2', 'Article 20')}", "/old")
    portal["/old"] = page(f"<h1>Travel (repealed)</h1>{texts.replace('train', 'boat')}")
    portal.crawl()
    with Store(portal.store) as store:
        hits = store.search("article 2 on travel", limit=5)
    assert [hit.obsolete for hit in hits] == [None] * 4 + ["repealed"]
    assert hits[-1].article == "2"


def test_a_link_marks_nothing_if_its_label_is_hidden_or_it_leads_to_its_own_page(portal):
    hidden = (
        '<p hidden><a href="/a">Leave (repealed)</a></p><p><a href="/b">Loans<span hidden> (repealed)</span></a></p>'
    )
    portal["/"] = page(f"<p>These are the rules of the institute.</p>{hidden}", "/c")
    portal.pages |= {path: html(articles(days), end="") for days, path in enumerate(("/a", "/b"), 2)}
    portal["/c"] = html(articles(4), end='<nav><a href="/c">Former rules (repealed)</a></nav>')
    portal.crawl()
    assert (len(portal.documents()), marks(portal)) == (4, {})


@pytest.mark.parametrize(("value", "kind"), [(True, "repealed"), ("superseded", "superseded")])
def test_a_rule_names_the_kind_or_keeps_a_copy_in_force(portal, value, kind):
    with_copy(portal)
    portal.crawl(rule=[{"match": "/leave.txt", "obsolete": False}, {"match": "/leave", "obsolete": value}])
    assert [portal.documents()[path].obsolete for path in ("/leave", "/leave.txt")] == [kind, None]


def test_a_copy_with_a_sentence_of_its_own_is_left_behind_too(portal):
    portal.pages = {
        "/": page("Home", "/leave"),
        "/leave": html(articles(9)),
        "/leave.txt": txt(articles(9, " Ask us.")),
    }
    portal.crawl()
    portal["/leave"] = html(articles(5))
    portal.crawl()
    assert marks(portal) == {("/leave.txt", "2"): "superseded"}


@pytest.mark.parametrize("rest", ['style="text-decoration: none">Leave (repealed)', 'title="Leave (repealed)"><img>'])
def test_a_link_marks_its_document_with_a_style_of_its_own_or_by_its_title(portal, rest):
    portal["/"] = page(f'<p>These are the rules of the institute.</p><p><a href="/leave" {rest}</a></p>')
    portal["/leave"] = html(articles(9), end="")
    assert cases(portal.crawl(), portal) == {"/leave": "obsolete"}


def test_a_link_in_a_menu_marks_its_document_and_that_case_comes_before_one_of_gaps(portal):
    portal["/"] = page("Home") + '<nav><a href="/leave">Leave (repealed)</a></nav>'
    portal["/leave"] = html(articles(9), end='<canvas width="900" height="600"></canvas>')
    assert cases(portal.crawl(), portal) == {"/leave": "obsolete"}


def test_a_page_that_returns_amended_leaves_its_copy_behind(portal):
    with_copy(portal)
    portal["/"] = page("Home", "/leave", "/leave.txt")
    for portal["/leave"] in (404, html(articles(5))):
        portal.crawl()
    assert marks(portal) == {("/leave.txt", "2"): "superseded"}


def test_a_hidden_link_marks_nothing(portal):
    portal["/leave"] = html(articles(9), end="")
    portal["/"] = page('<p>See Leave (repealed).</p><p hidden><a href="/leave">Leave (repealed)</a></p>', "/more")
    portal["/more"] = page("More", "/leave")
    portal.crawl()
    assert not marks(portal)


def test_no_row_is_the_duplicate_of_one_with_another_label(portal):
    portal["/"], portal["/leave"], portal["/leave.txt"] = page("Home", "/leave"), html(articles(9)), txt(articles(9))
    portal.crawl(rule=[{"match": "/leave", "access_level": "HR"}, {"match": "/leave.txt", "access_level": "internal"}])
    assert not any(row.duplicate_of for row in chunks(portal))


@pytest.mark.parametrize(("title", "is_same"), [("Leave", True), ("Leave rules of 2027", True), ("Travel", False)])
def test_forms_with_another_title_must_share_nearly_all_their_text(title, is_same):
    def document(title, days):
        return SimpleNamespace(title=title, text="\n".join(text for _, text in articles(days)))

    assert is_same_document(document("Leave rules", 9), document(title, 20)) == is_same
