from portal_extract.model import Content, Element
from portal_extract.publish.cutting import with_lines_replaced


def test_a_cut_leaves_no_trace_in_titles_sections_or_merged_cells():
    rows = [["Pay", "Grade"], ["Sick leave", "Sick leave"], ["Lunch", "Noon"]]
    table = Element("Table", "Pay\tGrade\nSick leave\t\nLunch\tNoon", section="Bonus", rows=rows, header_rows=1)
    content = Content([Element("Title", "Bonus:", section="Bonus"), table], title="Bonus", section_keys={"Bonus": "b"})
    cut = with_lines_replaced(content, {0: "", 1: "", 2: "[erased]\t"})
    (table,) = cut.elements
    assert (table.rows, table.header_rows) == ([["[erased]", "[erased]"], ["Lunch", "Noon"]], 0)
    assert "Bonus" not in repr(cut)
