"""Rows that are ready to embed: chunks, their ids and times, and duplicates."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from portal_extract import Store, UsageError
from portal_extract.audit.export import Tombstone
from tests.audit.test_deltas import applied
from tests.readers.office.files import docx, paragraph
from tests.support.files import pdf
from tests.support.portal import Answer, page

CLAUSES = [f"Requests of class {number} go to the manager in writing, with their reasons." for number in range(12)]
FEE = "The fee for a lost badge is twelve dinars, whoever lost it."


class Tomorrow(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + timedelta(days=1)


def lines(days=30, name="Notice"):
    notice = [f"Notice is {days} days.", "Exception: on probation it is seven days."]
    return [
        "Staff rules",
        "Chapter 1",
        f"Article 1: {name}",
        *CLAUSES,
        *notice,
        "Article 2",
        FEE,
        "Article 3 (repealed)",
    ]


def as_page(texts, *links):
    return page(f"<h1>{texts[0]}</h1>" + "".join(f"<p>{text}</p>" for text in texts[1:]), *links)


def as_word(texts):
    title = paragraph(texts[0], look='<w:outlineLvl w:val="0"/>')
    return Answer(docx(title, *map(paragraph, texts[1:])), content_type="application/octet-stream")


def export(portal, by="chunk", since=None, **options):
    with Store(portal.store) as store:
        return list(store.export(by, since, **options))


def test_chunks_fit_name_their_place_and_join_no_articles(portal, cli):
    portal["/"] = as_page(lines())
    portal.crawl()
    chunks = cli("export", "--by", "chunk", "--max-chars", 300).records
    sections = {row["id"]: row["section"] for row in cli("export", "--by", "section").records}
    for chunk in chunks:
        assert len(chunk["embedding_text"]) <= 300
        mark = "[repealed] " if chunk["article"] == "3" else ""
        assert chunk["embedding_text"] == f"{mark}{chunk['section']}\n{chunk['text']}"
        assert re.fullmatch(r"Staff rules > Chapter 1 > Article \d.*", sections[chunk["section_id"]])
    assert "\n".join(chunk["text"] for chunk in chunks) == "\n".join(lines()[2:])
    assert any("30 days" in chunk["text"] and "probation" in chunk["text"] for chunk in chunks)


@pytest.mark.parametrize("options", [{"by": "chunk", "max_chars": 199}, {"by": "section", "max_chars": 500}])
def test_a_size_that_cannot_apply_is_refused(store, options):
    with Store(store) as opened, pytest.raises(UsageError, match="--max-chars"):
        opened.export(**options)


def test_an_amendment_moves_only_its_own_row_and_a_new_heading_keeps_the_id(portal, monkeypatch):
    portal["/"] = as_page(lines())
    portal.crawl()
    before = export(portal, max_chars=300)
    monkeypatch.setattr("portal_extract.utils.clock.datetime", Tomorrow)
    portal["/"] = as_page(lines(days=45))
    portal.crawl()
    (amended,) = export(portal, since=1, max_chars=300)
    assert "45 days" in amended.text
    assert {row.changed_at for row in export(portal, max_chars=300) if row != amended} == {before[0].changed_at}
    assert amended.changed_at > before[0].changed_at

    ids = [row.id for row in export(portal, "section")]
    portal["/"] = as_page(lines(days=45, name="Resignation"))
    portal.crawl()
    assert [row.id for row in export(portal, "section")] == ids


def originals(portal, path, **options):
    """For each section of a document, the document that it duplicates."""
    rows = export(portal, "section", **options)
    source = {row.id: portal.path(row.source) for row in rows}
    return {row.section.rpartition(" > ")[2]: source.get(row.duplicate_of) for row in rows if row.source.endswith(path)}


def test_a_file_duplicates_its_page_except_where_one_digit_differs(portal):
    other = [
        "Parking rules",
        "Article 1",
        "Permits are issued by the gate office each May, to staff alone.",
        *CLAUSES[:1],
    ]
    other += [f"Bay {number} is kept for the visitors of the department next to it." for number in range(9)]
    portal["/"] = as_page(lines(), "/files/17.docx", "/files/18.docx")
    portal["/files/17.docx"] = as_word(lines(days=31))
    portal["/files/18.docx"] = as_word([*other, "Article 2", FEE])
    portal.crawl()
    found = originals(portal, "/files/17.docx")
    assert (found["Article 2"], found["Article 1: Notice"]) == ("/", None)
    assert set(originals(portal, "/files/18.docx").values()) == {None}, "another regulation with one article alike"
    (row, *_) = [row for row in export(portal) if row.source.endswith("/files/17.docx")]
    assert row.linked_from == [portal.origin + "/"]
    portal.crawl(rule=[{"match": "/files/*", "access_level": "HR"}])
    assert set(originals(portal, "/files/17.docx").values()) == {None}, "another label"


@pytest.mark.parametrize(("days", "is_same"), [(30, True), (31, False)])
def test_a_long_section_is_a_duplicate_wherever_it_is_cut(portal, days, is_same):
    other = lines(days)
    other[3:15] = [" ".join(CLAUSES[:2]), *(" ".join(CLAUSES[start : start + 2]) for start in range(2, 12, 2))]
    portal["/"], portal["/rules.docx"] = as_page(lines(), "/rules.docx"), as_word(other)
    portal.crawl()
    rows = [row for row in export(portal, max_chars=300) if "Article 1" in row.section]
    of_page = {row.id: row.text for row in rows if not row.source.endswith(".docx")}
    cut_otherwise = [row for row in rows if row.text not in of_page.values()]
    assert len(cut_otherwise) > 2
    assert {row.duplicate_of in of_page for row in cut_otherwise} == {is_same}


def test_a_heading_over_a_rule_line_is_no_chunk(portal):
    portal["/"] = page(f"<h1>Fees</h1><p>__________</p><h2>Article 1</h2><p>{FEE}</p>")
    portal.crawl()
    assert [row.text for row in export(portal)] == [f"Article 1\n{FEE}"]


def test_deltas_follow_duplicates_when_only_the_original_changes(portal):
    portal["/"], portal["/rules.docx"] = page("Home", "/rules", "/rules.docx"), as_word(lines())
    states, duplicates = [{}], []
    for original in (404, as_page(lines()), as_page(lines(days=45)), 410, as_page(lines())):
        portal["/rules"] = original
        portal.crawl(accept_removals=True)
        full = applied({}, export(portal, max_chars=400))
        for since in range(len(states)):
            delta = export(portal, since=since, max_chars=400)
            assert all(applied(state, delta) == full for state in states[since:])
        assert all(row.duplicate_of in (None, *full) for row in full.values())
        duplicates.append({row.article for row in full.values() if row.duplicate_of and not row.obsolete})
        states.append(full)
    assert duplicates == [set(), {"1", "2"}, {"2"}, set(), {"1", "2"}]


def test_a_gap_marks_its_own_section_and_complete_leaves_its_document_out(portal):
    portal["/"] = as_page(lines())
    portal.crawl()
    portal["/"] = as_page(lines()).replace(f"<p>{FEE}", f'<img src="/fees.png" width="700" height="500"><p>{FEE}')
    portal.crawl()
    assert [row.section[-9:] for row in export(portal) if not row.complete] == ["Article 2"]
    assert export(portal, complete=True) == []
    assert {type(row) for row in export(portal, since=1, complete=True)} == {Tombstone}


def test_the_documented_qdrant_index_follows_an_amendment_and_a_removal(portal, tmp_path, monkeypatch):
    from langchain_core.embeddings import DeterministicFakeEmbedding

    manual = (Path(__file__).parents[2] / "docs/export.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(from pathlib import Path\n.*?)```", manual, re.S)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example.replace('"portal-store"', repr(str(portal.store))), names)
    index = names["open_index"](DeterministicFakeEmbedding(size=16))

    def refreshed():
        portal.crawl(rule=[{"match": "/hr/*", "access_level": "HR"}], accept_removals=True)
        names["refresh"](index)
        found = index.similarity_search("notice", k=50)
        return "\n".join(each.page_content for each in found), {portal.path(each.metadata["source"]) for each in found}

    portal["/"] = page("Home", "/rules", "/rules.docx", "/fees.pdf", "/hr/pay")
    portal["/rules"], portal["/rules.docx"] = as_page(lines()), as_word(lines())
    portal["/fees.pdf"], portal["/hr/pay"] = pdf("The late fee is 12 dinars."), page("Salaries are paid monthly.")
    text, sources = refreshed()
    assert (text.count("Notice is 30"), sources) == (1, {"/", "/rules", "/fees.pdf"})
    portal["/rules"], portal["/rules.docx"], portal["/fees.pdf"] = as_page(lines(45)), as_word(lines(45)), 410
    text, sources = refreshed()
    assert (text.count("Notice is 45"), "Notice is 30" in text, sources) == (1, False, {"/", "/rules"})
    portal["/rules"] = 410
    text, sources = refreshed()
    assert (text.count("Notice is 45"), sources) == (1, {"/", "/rules.docx"})
    assert refreshed() == (text, sources)
    assert [each.metadata["article"] for each in names["find_article"](index, "notice", "2")] == ["2"]
    index.client.close()


def test_a_caller_may_measure_chunks_in_its_own_way(portal):
    portal["/"] = as_page(lines())
    portal.crawl()
    rows = export(portal, max_length=45, length=lambda text: len(text.split()))
    assert 30 < max(len(row.embedding_text.split()) for row in rows) <= 45
    assert all(any(clause in row.text for row in rows) for clause in CLAUSES)
    assert export(portal, max_length=10_000, length=lambda text: 1) == export(portal, max_chars=10_000)
    with pytest.raises(UsageError, match="max_length together with"):
        export(portal, length=len)


def test_llamaindex_keeps_an_arabic_chunk_whole_however_long_its_link(portal):
    from llama_index.core.node_parser import SentenceSplitter

    from portal_extract.integrations.llamaindex import PortalReader

    path = "/" + "-".join(["اللائحة-التنفيذية-للموارد-البشرية"] * 4)
    portal["/"], portal[path] = page("Home", path), page("يستحق الموظف إجازة سنوية مدتها ثلاثون يوماً.")
    portal.crawl()
    documents = PortalReader(portal.store).load_data()
    assert len(SentenceSplitter(chunk_size=256, chunk_overlap=0).get_nodes_from_documents(documents)) == len(documents)


def test_llamaindex_embeds_the_embedding_text_alone(story):
    from llama_index.core.schema import MetadataMode

    from portal_extract.integrations.llamaindex import PortalReader

    reader = PortalReader(story.store, access="internal", since=1)
    documents = {document.id_: document.get_content(MetadataMode.EMBED) for document in reader.load_data()}
    delta = export(story, since=1, access=["internal"])
    assert documents == {row.id: row.embedding_text for row in delta if not isinstance(row, Tombstone)} != {}
    assert reader.deleted == [row.id for row in delta if isinstance(row, Tombstone)] != []
    assert PortalReader(story.store, since=reader.cursor).load_data() == []
