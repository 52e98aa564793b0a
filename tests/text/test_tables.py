import pytest

from portal_extract.errors import LimitError
from portal_extract.model import Limits
from portal_extract.text.cells import Cell
from portal_extract.text.tables import build_table, plain_table


@pytest.mark.parametrize(
    ("cells", "text", "rows"),
    [
        (
            [[Cell("Motif", rowspan=2), Cell("Jours", colspan=2)], [Cell("Titulaire"), Cell("Contractuel")]],
            "Motif\tJours\n\tTitulaire\tContractuel",
            [["Motif", "Jours", "Jours"], ["Motif", "Titulaire", "Contractuel"]],
        ),
        (
            [[Cell("a"), Cell("b"), Cell("c", rowspan=65534)], [Cell("d")]],
            "a\tb\tc\nd",
            [["a", "b", "c"], ["d", "", "c"]],
        ),
        (
            [[Cell("a", 2, 2), Cell("b")], [Cell("c")], [Cell("d"), Cell("e")]],
            "a\t\tb\n\t\tc\nd\te",
            [["a", "a", "b"], ["a", "a", "c"], ["d", "e", ""]],
        ),
        ([[Cell(" two\n lines\t"), Cell("x", colspan=0)], [Cell(""), Cell(" ")]], "two lines\tx", [["two lines", "x"]]),
        ([], "", []),
    ],
)
def test_text_shows_a_merged_cell_once_and_rows_repeat_it(cells, text, rows):
    table = build_table(cells, Limits())
    assert (table.text, table.rows) == (text, rows)


def test_a_blank_row_does_not_count_as_a_header():
    table = plain_table([["", ""], ["Room", "Seats"], ["Cedar"]], header_rows=2)
    assert (table.rows, table.header_rows) == ([["Room", "Seats"], ["Cedar", ""]], 1)


@pytest.mark.parametrize(
    ("cells", "key"),
    [
        ([[Cell("a", colspan=10**9)]], "table_span"),
        ([[Cell("a", rowspan=50)], *[[Cell("b")]] * 20], "table_span"),
        ([[Cell("a")] * 10] * 101, "table_cells"),
        ([[Cell("a", colspan=10)] * 10, *[[Cell("b")]] * 20], "table_cells"),
        ([[Cell("long" * 1000, colspan=10)]], "table_cells"),
    ],
)
def test_a_table_past_a_limit_is_refused_with_the_key_to_raise(cells, key):
    with pytest.raises(LimitError, match=key):
        build_table(cells, Limits(table_span=10, table_cells=1000))
