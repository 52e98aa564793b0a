import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.office.files import Read

RULES = "لائحة الإعارة\n\nالمادة 1\nتعاد الكتب خلال أسبوعين من تاريخ الإعارة.\nالمادة 2\nتجدد الإعارة مرة واحدة فقط.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_is_saved(encoding, line_end):
    read = Read(RULES.replace("\n", line_end).encode(encoding), "rules.txt")
    assert read.lines == [line for line in RULES.split("\n") if line]
    assert read.elements[-1].section == "المادة 2"


def test_form_feeds_part_pages():
    assert [(e.text, e.page) for e in Read(b"one\n\ftwo\n", "a.txt").elements] == [("one", 1), ("two", 2)]


def test_bytes_that_are_not_in_the_declared_charset_go_to_review():
    read = Read("ok\nd\xe9lai".encode("latin-1"), content_type="text/plain; charset=utf-8")
    assert (read.reason, read.message[:6]) == ("unreadable_content", "line 2")


@pytest.mark.parametrize(
    "text",
    [
        'Ville,Nuit\nParis,"140,5"\nLyon,"95,5"\n',
        "Ville;Nuit\r\nParis;140,5\r\nLyon;95,5\r\n",
        "sep=;\nVille;Nuit\nParis;140,5\nLyon;95,5",
        "Ville\tNuit\nParis\t140,5\n\nLyon\t95,5\n\t\n",
        '\ufeff"Ville", "Nuit",\nParis, "140,5",\nLyon, "95,5",\n',
        "Barème, 2027\n\nVille;Nuit\nParis;140,5\nLyon;95,5\n",
        "Barème, 2027;\n;\nVille;Nuit\nParis;140,5\nLyon;95,5\n",
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(text):
    assert Read(text.encode(), "rates.csv").tables == [[["Ville", "Nuit"], ["Paris", "140,5"], ["Lyon", "95,5"]]]


def test_a_quote_that_never_closes_is_named():
    read = Read(b'Tool,Size\nSaw,"12\nAxe,3\n', content_type="text/csv")
    assert (read.reason, read.message[:6]) == ("unreadable_content", "line 2")


@given(
    st.lists(st.lists(st.from_regex(r'[a-zب][,;"|a-z]{0,5}', fullmatch=True), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    rows, saved = [["One", "Two", "Three"], *rows], io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(rows)
    assert Read(saved.getvalue().encode(), "a.csv").tables == [rows]
