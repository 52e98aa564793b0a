"""search and sample."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal_extract import Store, UsageError
from tests.readers.pdf.test_tables import grid, row
from tests.readers.pdf.writing import write
from tests.support.files import pdf
from tests.support.portal import Portal, command, page


def found(story, query, **options):
    with Store(story.store) as store:
        return [story.path(hit.link) for hit in store.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "links"),
    [
        ("اشعار الاستقاله 30", ["/ar/لائحة#م14"]),
        ("يقدم ۳۰ یوما", ["/ar/لائحة#م14"]),
        ("تجربة", ["/ar/لائحة#م14"]),  # written with the article
        ("الموظف", ["/ar/لائحة"]),  # written with a preposition
        ("مي توانند كتابها", ["/travel"]),
        ("RÉSERVED monday", ["/loans#return"]),
        ('"reserved tools"', ["/loans#return"]),
        ('"tools reserved"', []),
        ("reserv*", ["/loans#return"]),
        ("1,500", ["/loans#fees"]),
        ("dinars", ["/files/fees.pdf#page=1"]),
        ("Friday", []),  # hidden
        ("Tuesday", []),  # an earlier version
        ("typewriters", []),  # removed
        ("parking", []),  # in review
        ('"tool"', []),  # quotes ask for the word as it is
        ('dinars "tools reserved"', []),
    ],
)
def test_what_is_found_first(story, query, links):
    assert found(story, query)[:1] == links


def test_access_limit_and_offset(story):
    everything = found(story, "tools")
    assert sorted(everything) == ["/hr/pay", "/loans#return"]
    assert found(story, "tools", access=["internal"]) == ["/loans#return"]
    assert found(story, "travel", access=["internal"]) == []
    assert found(story, "tools", limit=1) + found(story, "tools", offset=1) == everything


def test_a_hit_cites_its_section_in_the_authors_spelling(cli, store):
    (hit,) = cli("search", "يقدم", "30", "--format", "jsonl").records
    assert [hit["snippet"][start:end] for start, end in hit["marks"]] == ["يُقدَّم", "٣٠"]
    (row,) = [row for row in cli("export", "--by", "section").records if row["id"] == hit["id"]]
    keys = ("source", "page", "section", "updated_at", "access_level", "stale", "linked")
    assert [hit[key] for key in keys] == [row[key] for key in keys]
    assert "[internal, stale]\n  page 1\n    The late fee is 12 dinars." in cli("search", "dinars").out


@given(st.text() | st.lists(st.sampled_from([*'"*():^-+{}_\0', " ", "NEAR", "NOT", "text", "tools"])).map("".join))
def test_a_query_is_never_syntax(story, query):
    try:
        assert len(found(story, query)) <= 20
    except UsageError as error:
        assert "1 to 64 words" in str(error)


def test_a_sample_repeats_with_its_seed(cli, store):
    first = cli("sample", "--format", "jsonl")
    seed = first.err.split("--seed ")[1].split("`")[0]
    assert len({sample["source"] for sample in first.records}) == 5
    assert cli("sample", "--format", "jsonl", "--seed", seed).out == first.out
    assert len({cli("sample", "--seed", seed).out for seed in range(3)}) == 3


def test_each_sample_stands_beside_its_source(cli, store):
    result = cli("sample", 100, "--format", "jsonl", "--access", "internal")
    samples = {sample["text"]: sample for sample in result.records}
    elements = cli("export", "--by", "element", "--access", "internal").records
    assert sorted(s["text"] for s in result.records) == sorted(e["text"] for e in elements if e["type"] != "Title")
    assert "which is all there are" in result.err
    clause = samples["Return tools by Wednesday, within 45 days & clean."]
    assert (clause["line"], clause["excerpt"]) == (3, "Return tools by Wednesday, within 45 days & clean.")
    assert samples["Item\tFee\nDrill\t1,500"]["excerpt"] == "Item\tFee\nDrill\t1,500"
    fee = samples.pop("The late fee is 12 dinars.")
    assert (fee["page"], round(fee["box"][0])) == (1, 72)
    assert all(sample["excerpt"] for sample in samples.values())


def test_a_sample_shows_its_own_block_and_not_a_hidden_one_with_like_words(portal):
    opening = "A late return of any tool from the workshop costs"
    old, current = f"<p hidden>{opening} 10 dinars.", f"<p>{opening} 25 <span hidden>or 10 </span>dinars."
    portal["/"] = page(
        f"<table><tr><td>{old}\n{current}\n</table><div>First line<br><br>\n<p>Between</p>Last line</div>"
    )
    portal.crawl()
    with Store(portal.store) as store:
        excerpts = {sample.text: sample.excerpt for sample in store.sample(9)}
    assert excerpts[f"{opening} 25 dinars."] == f"{opening} 25 or 10 dinars."
    assert excerpts["Last line"] == "Last line"


def test_a_sample_can_be_drawn_again_from_an_earlier_run(cli, store):
    then, now = (cli("sample", 100, "--format", "jsonl", *run).out for run in (("--run", 1), ()))
    assert ("by Tuesday" in then, "by Tuesday" in now) == (True, False)


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    portal = Portal(tmp_path_factory.mktemp("workshop") / "store")
    portal["/"] = page("Home", "/fa", "/en").replace("<nav>", '<nav><a href="/17.pdf">Harbour tariff</a>')
    portal["/fa"] = page(
        "<h1>آیین\u200cنامه ایمنی</h1><p id=a>ماده ۱. کارگاه\u200cهای بزرگ بازرس دارند.</p>"
        "<p id=b>ماده ۲. پیمان\u200cکاران و نمایندگان باید ثبتنام کنند.</p><p id=c>ماده ۳. تمنح الإجازات للموظفين.</p>"
    )
    rows = "<tr><td>Taxes<td>12<tr><td>Employees travelling<td>30"
    portal["/en"] = page(f"<h1>Expenses</h1><h2>Abroad</h2><h3 id=a>Article 1</h3><table>{rows}</table>")
    portal["/17.pdf"] = pdf("A mooring costs 12 dinars a night, and is paid on arrival.")
    portal.crawl()
    portal.close()
    return portal


@pytest.mark.parametrize(
    ("query", "links"),
    [
        ("کارگاه", ["/fa#a"]),
        ("پیمانکاران", ["/fa#b"]),
        ("پیمانکار", ["/fa#b"]),
        ("نماینده", ["/fa#b"]),
        ("ثبت نام", ["/fa#b"]),
        ("إجازة موظف", ["/fa#c"]),
        ("tax employee", ["/en#a"]),
        ("بازرس ایمنی", ["/fa#a"]),  # a word of the title
        ("abroad taxes", ["/en#a"]),  # a word of a heading above
        ("harbour mooring", ["/17.pdf#page=1"]),  # the text of the link is the title
        ("what does a mooring cost?", ["/17.pdf#page=1"]),
        ("workers on a trip", ["/en#a"]),  # synonyms
    ],
)
def test_ordinary_queries_find_other_forms_of_their_words(workshop, query, links):
    assert found(workshop, query)[:1] == links


def test_a_word_of_the_title_does_not_bring_up_every_section(workshop):
    assert found(workshop, "ایمنی") == ["/fa"]


@pytest.fixture(scope="module")
def laws(tmp_path_factory):
    def law(title, *articles):
        return page(
            f"<h1>{title}</h1>" + "".join(f"<h2 id={n}>{h}</h2><p>{p}</p>" for n, (h, p) in enumerate(articles, 1))
        )

    portal = Portal(tmp_path_factory.mktemp("laws") / "store")
    portal["/"] = page("Home", "/leave", "/travel", "/ar", "/fa")
    portal["/leave"] = law(
        "Leave regulation",
        ("Article 1", "Notice of leave is given under article 2 of the travel regulation."),
        ("Article 2", "Unused leave is carried over for nine days. " + "Each unit keeps a list of its staff. " * 30),
        ("Article 2 bis", "Unused, unused, unused desks are sold."),
    )
    portal["/travel"] = law("Travel regulation", ("Article 1", "Book early."), ("Article 2", "Staff go by train."))
    portal["/ar"] = law(
        "لائحة السكن", ("المادة الأولى", "يمنح الموظف بدل سكن."), ("المادة الثانية", "يصرف البدل شهرياً.")
    )
    portal["/fa"] = law("آیین\u200cنامه وام", ("ماده ۱", "سقف وام ده میلیون است."), ("ماده ۲", "اقساط ماهانه است."))
    portal.crawl()
    portal.close()
    return portal


@pytest.mark.parametrize(
    ("query", "link"),
    [
        ("How many days of my leave can I carry over?", "/leave#2"),
        ("unused list", "/leave#2"),  # it has every word, though another section repeats one
        ("What does article 2 of the travel regulation say?", "/travel#2"),
        ("leave regulation, art. two", "/leave#2"),
        ("article ii of the travel regulation", "/travel#2"),
        ("article 2 bis", "/leave#3"),
        ("article 9 on trains", "/travel#2"),  # no document has that number
        ("ما نص المادة 2 من لائحة السكن؟", "/ar#2"),
        ("ماده دوم آیین نامه وام", "/fa#2"),
        ("متى يصرف البدل؟", "/ar#2"),
        ("هل يمنح الموظف سكنا في الفصل الثاني؟", "/ar#1"),  # a semester
        ("article 2 bis: must staff go by train?", "/travel#2"),  # the words name a document that has none
    ],
)
def test_questions_and_articles_by_number(laws, query, link):
    assert found(laws, query)[0] == link


def test_among_too_many_matches_the_best_are_still_found(laws, monkeypatch):
    queries = ("staff", "staff list", "regulation train")
    expected = [found(laws, query, limit=1) for query in queries]
    monkeypatch.setattr("portal_extract.audit.ranking._MOST_CANDIDATES", 1)
    assert [found(laws, query, limit=1) for query in queries] == expected != [[], [], []]


def test_show_prints_one_article(laws):
    shown = command("show", "/ar", "--article", "الثانية", "--store", laws.store)
    assert (shown.returncode, shown.stdout.split("\n\n")[-1]) == (0, "المادة الثانية\nيصرف البدل شهرياً.\n")
    missing = command("show", "/leave", "--article", "7", "--store", laws.store)
    assert (missing.returncode, "no article 7; its first is 1 and its last 2 bis" in missing.stderr) == (2, True)


def test_a_hit_names_its_element_and_row_and_marks_the_words(workshop):
    with Store(workshop.store) as store:
        (cell,), (compound,) = store.search("employee"), store.search("پیمانکار")
    assert (cell.element, cell.row, cell.snippet) == (3, 1, "Employees travelling 30")
    assert [compound.snippet[start:end] for start, end in compound.marks] == ["پیمان\u200cکاران"]


def test_a_hit_in_a_long_table_is_cited_on_the_page_of_its_row(portal):
    edges = list(range(100, 721, 20))
    pages = [
        row(["Course", "Kind", "Fee"], 114, "B")
        + "".join(row([f"Course {30 * sheet + n}", "Evening", f"{n}0"], 114 + 20 * n) for n in range(1, 31))
        + grid(edges)
        for sheet in range(3)
    ]
    portal["/"], portal["/fees.pdf"] = page("Home", "/fees.pdf"), write(*pages)
    portal.crawl()
    with Store(portal.store) as store:
        hit = store.search("Course 77")[0]
        chunks = [each for each in store.export("chunk", max_chars=200) if "Course 85\t" in each.text]
        first = next(each for each in store.export("chunk", max_chars=200) if "Course 1\t" in each.text)
        (table,) = [each for each in store.export("element") if each.rows]
    assert (table.page, hit.page, hit.link[-7:], [chunk.page for chunk in chunks]) == (1, 3, "#page=3", [3])
    assert (table.last_page, chunks[0].last_page, first.page, first.last_page) == (3, 3, 1, 1)


def test_a_bare_heading_does_not_outrank_a_rule(laws):

    links = found(laws, "leave by plane")
    assert links.index("/leave#1") < links.index("/leave")


@pytest.mark.parametrize(
    "exception", [["Exception: reserved ones by Monday."], ["Exception", "Saws come back at once."]]
)
def test_a_rule_is_not_shown_without_its_exception(portal, exception):
    lines = ["Return tools by Tuesday.", "The workshop opens at nine.", *exception]
    portal["/"] = f"<main><h2>Article 2</h2><p>{'<p>'.join(lines)}<h2>Article 3</h2><p>However, fees apply.</main>"
    portal.crawl()
    printed = command("search", "When must I return tools?", "--store", portal.store).stdout
    assert [line.strip() for line in printed.strip().splitlines()[2:]] == [lines[0], *exception]
