"""The rows that name a table's columns, where the author marked none or too few."""

import pytest

from portal_extract import extract
from portal_extract.text.cells import Cell
from portal_extract.text.table_headers import count_header_rows

GROUPS = [Cell("Breach", rowspan=2), Cell("Penalty", colspan=2)]
TIMES = [Cell("First time"), Cell("Second time")]
BODY = [[Cell(name), Cell("Warning"), Cell("Dismissal")] for name in ("Lateness", "Absence", "Fraud")]
RANKS = [Cell("Rank"), Cell("Tutor", colspan=2), Cell("Professor", colspan=2)]
FEES = [Cell(text) for text in ("1", "45", "30", "76", "50")]
SENTENCE = "The applicant must have passed the last year of school with a good mark"


def row(*texts, **look):
    return [Cell(text, **look) for text in texts]


@pytest.mark.parametrize(
    ("rows", "declared", "count"),
    [
        ([GROUPS, TIMES, *BODY], 0, 2),
        ([GROUPS, TIMES, *BODY], 1, 2),
        ([[Cell("Penalties", colspan=3)], GROUPS, TIMES, *BODY], 0, 3),
        ([row("Breach", "First", "Second", bold=True), *BODY], 0, 1),
        ([row("Breach", "First", "Second", shade="grey"), *BODY], 0, 1),
        ([row("Breach", "First", "Second", bold=True), [Cell("Minor", colspan=3, bold=True)], *BODY], 0, 1),
        ([row("Grade", "Fee"), row("A", "100"), row("B", "200")], 0, 1),
        ([row("Grade", "Fee", ""), row("", "2024", "2025"), row("A", "100", "120")], 1, 2),
        ([[Cell("Years"), *row("1", "2", shade="grey")], row("A", "100", "120"), row("B", "200", "240")], 0, 1),
        ([RANKS, row("Step", "Day", "Night", "Day", "Night"), FEES, FEES], 0, 2),
        ([RANKS, row("Terms", "Yearly", "Waived", "On request", "Any"), FEES, FEES], 1, 1),
        (BODY, 0, 0),
        ([[Cell("Entry", colspan=2, bold=True)], row("School", SENTENCE), row("Test", "60"), row("Oral", "5")], 0, 1),
        ([[Cell("Name:", colspan=2)], row("Firm", "☐ Trader"), row("1. Kind", ""), row("2. Seat", "")], 0, 0),
        ([row("Students", "Exempt"), row("Staff", "20"), row("Visitors", "50")], 0, 0),
        ([row("Owner", "Finance"), row("In force", "1 May 2024"), row("Review", "Yearly")], 0, 0),
        ([[Cell("Grade"), Cell("Fee", colspan=2)], row("A", "On request", "Waived"), row("B", "20", "30")], 1, 1),
        ([[Cell("Grade"), Cell("Fee", colspan=2)], row("", "Day", "Night"), row("B", "20", "30")], 1, 2),
        ([row("", "Fee", "Days"), row("A", "On request", "Any"), row("B", "20", "30")], 1, 1),
        ([row("No", "Item", "Fee"), row("", "Card", "Waived"), row("2", "Parking", "30")], 1, 1),
        ([row("a", "b", shade="grey"), row("c", "d"), row("e", "f", shade="grey"), row("g", "h")], 0, 0),
        ([[Cell("Owner", bold=True), Cell("Finance")], [Cell("Version", bold=True), Cell("3")]], 0, 0),
    ],
)
def test_the_depth_of_a_header(rows, declared, count):
    assert count_header_rows(rows, declared) == count


@pytest.mark.parametrize("cell", ["<td><b>{}</b>", "<td><p><strong>{}</strong>", '<td style="background:#ddd">{}'])
def test_a_pasted_header_is_told_by_its_look(cell):
    head = "".join(map(cell.format, ["Breach", "Penalty"]))
    page = f"<!DOCTYPE html><main><table><tr>{head}" + "<tr><td>Lateness<td>Warning" * 12
    assert [table.header_rows for table in extract(page.encode()).elements] == [1]
