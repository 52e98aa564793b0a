from itertools import pairwise

import pytest

from portal_extract.readers.pdf.tables.agreement import DIAGRAM, UNSURE_CELLS
from tests.readers.pdf.writing import elements, extract, lines, rule, text, write

XS = (72, 200, 400)


def row(cells, y, font="F"):
    return "".join(lines(cell.split("|"), x + 4, y, font=font) for x, cell in zip(XS, cells, strict=True))


def grid(ys):
    return "".join([*(rule(72, y, 500, y) for y in ys), *(rule(x, ys[0], x, ys[-1]) for x in (*XS, 500))])


def tables(data):
    return [element.rows for element in elements(data) if element.type == "Table"]


HEAD = ["Tool", "Condition", "Days"]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_goes_on_over_the_page_with_its_header_once(ruled):
    def part(first, second):
        cells = row(HEAD, 214, "B") + row(first, 234) + row(second, 268)
        return cells + grid([200, 220, 254, 274]) * ruled

    extraction = extract(
        write(
            part(["Saw", "With a guard and|a spare blade", "7"], ["Drill", "Charged", "3"]),
            part(["File", "Cleaned with|a wire brush", "9"], ["Vice", "Bolted", "1"]),
        )
    )
    [table] = extraction.content.elements
    assert (table.page, table.header_rows) == (1, 1)
    assert table.rows == [
        HEAD,
        ["Saw", "With a guard and a spare blade", "7"],
        ["Drill", "Charged", "3"],
        ["File", "Cleaned with a wire brush", "9"],
        ["Vice", "Bolted", "1"],
    ]
    assert [(found.page, found.text) for found in extraction.removed] == [(2, cell) for cell in HEAD]


def test_the_order_of_drawing_parts_rows_that_no_space_does():
    page = row(["Band|saw", "With a|guard", "Two|days"], 200) + row(["Hand|drill", "Fully|charged", "One|week"], 228)
    assert tables(write(page)) == [
        [["Band saw", "With a guard", "Two days"], ["Hand drill", "Fully charged", "One week"]]
    ]


def test_values_filled_in_later_stay_in_their_rows():
    names = ["Saw", "Drill", "File"]
    printed = "".join(row([name, "Lent", ""], 200 + 20 * index) for index, name in enumerate(names))
    filled = lines(["long", "short", "never"], 404, 200, 20)
    assert tables(write(printed + filled)) == [
        [["Saw", "Lent", "long"], ["Drill", "Lent", "short"], ["File", "Lent", "never"]]
    ]


def test_a_framed_paragraph_is_no_table():
    assert [element.type for element in elements(write("60 380 400 40 re S " + text("Notice.")))] == ["NarrativeText"]


def test_merged_cells_right_to_left(chromium):
    table = """<table dir=rtl style='border-collapse: collapse; width: 100%; margin-bottom: 4em'>
        <tr><th style='{0}'>الأداة<th style='{0}'>المدة<th style='{0}'>الرسم
        <tr><td rowspan=2 style='{0}'>منشار<td style='{0}'>7<td style='{0}'>12.5%
        <tr><td style='{0}'>14<td style='{0}'>20%
        <tr><td style='{0}'>مثقاب<td style='{0}'>3<td style='{0}'>5%</table>"""
    styles = ["border: 1px solid", "border-bottom: 1px solid", ""]
    html = "<p>فاصل بين الجداول.</p>".join(table.format(f"{style}; text-align: start") for style in styles)
    rows = [["الأداة", "المدة", "الرسم"], ["منشار", "7", "12.5%"], ["منشار", "14", "20%"], ["مثقاب", "3", "5%"]]
    assert tables(chromium(html)) == [rows] * len(styles)


def test_a_row_that_a_page_end_cuts_is_one_row():
    first = row(HEAD, 714, "B") + row(["Saw", "Lent only with its guard and with a", "7"], 734) + grid([700, 720, 740])
    second = row(["", "spare blade", ""], 214) + row(["Drill", "Charged", "3"], 234) + grid([200, 220, 240])
    assert tables(write(first, second)) == [
        [HEAD, ["Saw", "Lent only with its guard and with a spare blade", "7"], ["Drill", "Charged", "3"]]
    ]


def test_the_structure_tree_gives_the_spans_that_nothing_shows(chromium):
    html = """<table width=100% style='text-align: left'><tr><th>Tool<th>Class<th>Days
        <tr><td rowspan=2 valign=top>Saw<td>A<td>7<tr><td>B<td>14<tr><td colspan=2>Others<td>3</table>"""
    assert tables(chromium(html, tagged=True)) == [
        [["Tool", "Class", "Days"], ["Saw", "A", "7"], ["Saw", "B", "14"], ["Others", "Others", "3"]]
    ]


STOCK = [["Saw", "Sharp", "7"], ["Drill", "Charged", "3"], ["File", "Clean", "9"], ["Vice", "Bolted", "1"]]


def stock(y):
    return "".join(row(cells, y + 20 * index) for index, cells in enumerate(STOCK))


def test_a_centred_heading_under_a_bare_table_is_no_cell():
    page = row(HEAD, 200, "B") + stock(220) + text("Article 4", 204, 304, font="B")
    assert [element.rows or element.text for element in elements(write(page))] == [[HEAD, *STOCK], "Article 4"]


def test_what_repeats_under_a_table_header_is_no_running_header():
    [rows] = tables(write(*[row(HEAD, 50, "B") + row(["Plane", "", ""], 75) + stock(100)] * 3))
    assert sum("Plane" in " ".join(cells) for cells in rows) == 3


def test_the_rest_of_a_cut_row_is_not_merged_with_the_next():
    first = row(HEAD, 200, "B") + stock(220) + row(["Axe", "Kept in a sheath and", "2"], 300)
    second = (
        row(HEAD, 200, "B") + row(["", "locked in|the store", ""], 220) + row(["Awl", "Oiled and|wrapped", "4"], 254)
    )
    [rows] = tables(write(first, second + stock(288)))
    assert rows[5:7] == [["Axe", "Kept in a sheath and locked in the store", "2"], ["Awl", "Oiled and wrapped", "4"]]


def test_figures_of_a_spreadsheet_that_touch_the_words_beside_them():
    page = text("Tool", 76, 200, font="B") + text("Days", 200, 200, font="B") + text("Fit for", 300, 200, font="B")
    for index, (tool, state, days) in enumerate(STOCK):
        y = 215 + 15 * index
        page += text(tool, 76, y) + text(days, 291.3, y) + text(state, 300, y)
    assert tables(write(page)) == [[["Tool", "Days", "Fit for"], *([a, c, b] for a, b, c in STOCK)]]


def frame(xs, ys):
    return "".join([*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)])


def test_each_row_has_a_box_on_its_own_page():
    def part(names, top):
        ys = [top + 20 * n for n in range(len(names) + 1)]
        return frame([70, 200, 300], ys) + lines(names, 75, top + 14, 20) + lines(["5"] * len(names), 205, top + 14, 20)

    [table] = elements(write(part(["Saw", "Drill"], 700), part(["Lathe"], 150)))
    assert [row[0] for row in table.rows] == ["Saw", "Drill", "Lathe"]
    assert [(box.page, round(box.box[1], -1), round(box.box[3], -1)) for box in table.boxes] == [
        (1, 700, 720),
        (1, 720, 740),
        (2, 150, 170),
    ]
    assert table.text[table.boxes[2].start :] == "Lathe\t5"


def test_a_band_that_stacks_aligned_lines_is_several_rows():
    page = frame([70, 100, 260, 330], [180, 200, 280, 300]) + lines(["No", "", "1"], 75, 194, 10)
    page += text("Fuel", 105, 194) + text("Rate", 265, 194) + text("2", 75, 294) + text("Coal", 105, 294)
    page += lines(["Petrol", "Diesel for boats of the harbour", "fleet", "Kerosene"], 105, 214, 18, size=11)
    page += lines(["18.0", "36.0", "", "0.8"], 265, 214, 18) + text("7", 265, 294)
    assert elements(write(page))[0].rows[1:] == [
        ["1", "Petrol", "18.0"],
        ["1", "Diesel for boats of the harbour fleet", "36.0"],
        ["1", "Kerosene", "0.8"],
        ["2", "Coal", "7"],
    ]


def test_a_number_that_wraps_in_its_cell_is_one_doubtful_number():
    page = frame([70, 150, 172], [180, 200, 232]) + lines(["Rank", "Corporal"], 75, 194, 22)
    [table] = elements(write(page + text("1", 154, 194) + lines(["13", "60"], 154, 213)))
    assert (table.rows[1], table.doubtful) == (["Corporal", "1360"], ("1360",))


def test_shaded_cells_with_white_borders(chromium):
    style = (
        "<style>table {border-collapse: collapse} td {border: 1px solid #fff; background: #dde; padding: 9px}</style>"
    )
    rows = "<tr><td rowspan=3>Master of<br>science<td>None<td>1<tr><td>Two<br>years<td>2<tr><td>Five years<td>3"
    assert elements(chromium(f"{style}<table><tr><td>Degree<td>Service<td>Step{rows}</table>"))[0].rows[1:] == [
        ["Master of science", "None", "1"],
        ["Master of science", "Two years", "2"],
        ["Master of science", "Five years", "3"],
    ]


def test_bare_tables_in_neighbouring_columns_stay_apart():
    tables = [
        [["Saw", "5"], ["Drill", "8"], ["Lathe", "20"], ["Vice", "2"]],
        [["Hall", "90"], ["Yard", "30"], ["Shed", "15"], ["Loft", "10"]],
    ]
    page = "".join(
        text(cell, x + 120 * column, 200 + 18 * number)
        for x, rows in zip((60, 330), tables, strict=True)
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
    )
    assert [row for element in elements(write(page)) for row in element.rows] == tables[0] + tables[1]


def test_a_latin_name_with_a_longer_arabic_one_in_brackets(chromium):
    name = "Cyber Security (أمن الشبكات والأمن السيبراني)"
    rows = [["Name of the course", "Hours of teaching"], [name, "3"], ["Operating systems and networks", "4"]]
    cells = "".join("<tr>" + "".join(f"<td width=170>{cell}</td>" for cell in row) for row in rows)
    (table,) = elements(chromium(f"<table border=1 style='border-collapse: collapse'>{cells}</table>"))
    assert table.rows == rows


def test_rules_that_were_drawn_by_hand_may_be_askew():
    page = "".join(rule(72, y, 500, y + 1.4) for y in (186, 206, 226, 246))
    page += "".join(rule(x, 186, x + 0.5, 247) for x in (*XS, 500))
    page += row(HEAD, 200) + row(["Saw", "", "7"], 220) + row(["", "Charged", ""], 240)
    assert tables(write(page)) == [[HEAD, ["Saw", "", "7"], ["", "Charged", ""]]]


def test_the_sides_of_an_arrow_over_a_table_are_no_rules():
    arrow = "150 600 m 230 600 l 230 596 l 240 606 l 230 616 l 230 612 l 150 612 l h S "
    assert tables(write(stock(200) + grid(range(186, 267, 20)) + arrow)) == [STOCK]


def test_names_just_above_the_frame_are_its_header():
    assert tables(write(row(HEAD, 182) + stock(200) + grid(range(186, 267, 20)))) == [[HEAD, *STOCK]]


def test_boxes_that_lines_join_are_a_diagram_and_no_table():
    boxes = {"Director": (250, 200), "Stores": (100, 300), "Loans": (250, 300), "Repairs": (400, 300)}
    page = "".join(frame([x, x + 90], [y, y + 30]) + text(name, x + 9, y + 19) for name, (x, y) in boxes.items())
    page += rule(295, 230, 295, 300) + rule(145, 265, 445, 265) + rule(145, 265, 145, 300) + rule(445, 265, 445, 300)
    content = extract(write(page)).content
    assert [element.text for element in content.elements if element.type != "Gap"] == list(boxes)
    assert [gap.reason for gap in content.gaps] == [DIAGRAM]


def test_entries_that_fill_a_narrow_column_are_not_one_text():
    rows = [[f"A house of {number} rooms", str(40 + number)] for number in range(2, 8)]
    page = frame([70, 186, 260], [186, 310]) + lines([name for name, _ in rows], 74, 200, 20)
    assert tables(write(page + lines([fee for _, fee in rows], 200, 200, 20))) == [rows]


def test_white_lines_part_the_unshaded_cells_between_shaded_ones():
    page = "0.8 g 72 534 128 80 re f 400 534 100 80 re f 0 g 1 G "
    for top in (186, 226):
        page += "".join(frame([left, right], [top, top + 40]) for left, right in pairwise((*XS, 500)))
    page += row(["Saw", "Sharp and|clean", "7"], 200) + row(["Drill", "Charged", "3"], 240)
    assert tables(write(page)) == [[["Saw", "Sharp and clean", "7"], STOCK[1]]]


def test_labels_centred_beside_two_lines_keep_their_whole_text():
    rows = [[f"4-{number}", f"The keeper checks shelf {number} at the end of each day"] for number in range(1, 4)]
    page = ""
    for index, (label, duty) in enumerate(rows):
        y = 200 + 40 * index
        page += text(label, 76, y + 7) + lines([duty[:25], duty[26:]], 140, y)
    assert tables(write(page)) == [rows]


def test_a_text_centred_beside_several_bare_rows_belongs_to_each():
    page = row(HEAD, 180, "B") + "".join(row([a, "", c], 200 + 20 * n) for n, (a, _, c) in enumerate(STOCK))
    assert tables(write(page + text("Clean", 204, 230))) == [[HEAD, *([a, "Clean", c] for a, _, c in STOCK)]]


def test_a_caption_parts_two_bare_tables():
    second = [["Room", "Keeper", "Keys"], ["Hall", "Porter", "2"], ["Yard", "Gardener", "5"]]
    page = stock(200) + text("Rooms", 76, 285) + "".join(row(cells, 305 + 20 * n) for n, cells in enumerate(second))
    assert [element.rows or element.text for element in elements(write(page))] == [STOCK, "Rooms", second]


def test_the_wide_spaces_of_a_justified_cell_add_no_columns():
    page = row(HEAD, 180, "B") + text("Awl", 76, 200) + text("Oiled", 204, 200) + text("and", 260, 200)
    page += text("wrapped", 310, 200) + text("4", 404, 200) + text("in a cloth of some kind", 204, 214)
    page += row(["Axe", "Kept in its sheath at night", "2"], 234) + stock(254)
    assert tables(write(page)) == [
        [
            HEAD,
            ["Awl", "Oiled and wrapped in a cloth of some kind", "4"],
            ["Axe", "Kept in its sheath at night", "2"],
            *STOCK,
        ]
    ]


def test_a_currency_sign_stays_with_its_amount():
    rows = [["Saws", "150.00"], ["Drills", "12.50"], ["Vices", "300.00"], ["Files", "8.00"]]
    page = "".join(row([name, "$", amount], 200 + 18 * n) for n, (name, amount) in enumerate(rows))
    assert tables(write(page)) == [[[name, f"$ {amount}"] for name, amount in rows]]


def test_a_shaded_band_with_no_border_does_not_part_a_header_from_its_rows():
    page = "0.8 g 72 574 428 20 re f 0 g " + frame([72, 500], [186, 206]) + rule(200, 186, 200, 206)
    page += row(HEAD, 200) + text("Hand tools", 76, 220) + stock(240) + grid(range(226, 307, 20))
    assert tables(write(page)) == [[HEAD, ["Hand tools"] * 3, *STOCK]]


def test_a_list_in_a_merged_cell_keeps_its_markers():
    page = stock(200) + grid(range(186, 267, 20)) + frame([72, 500], [266, 306])
    page += lines(["1.", "2."], 185, 280) + lines(["Wipe it.", "Hang it up."], 210, 280)
    assert tables(write(page))[0][-1] == ["1. Wipe it. 2. Hang it up."] * 3


def test_amounts_whose_labels_are_indented_under_groups_are_a_table():
    rows = [[f"Store {n // 3}", ""] if n % 3 == 2 else [f"Tools of shelf {n}", f"{n + 1},200.00"] for n in range(11)]
    page = ""
    for n, (label, amount) in enumerate(rows):
        page += text(label, 100 if amount else 72, 200 + 16 * n) + (text(amount, 400, 200 + 16 * n) if amount else "")
    assert tables(write(page)) == [rows]


def test_labels_that_share_one_cell_beside_ruled_rows_keep_to_their_rows():
    page = frame([72, 200], [186, 266]) + frame([200, 400, 500], range(186, 267, 20))
    assert tables(write(page + stock(200))) == [STOCK]


def test_a_label_and_its_unit_beside_two_ruled_rows_belong_to_both():
    page = frame([72, 200], [186, 226]) + frame([200, 400], [186, 206, 226])
    page += lines(["Fee", "Per week"], 76, 200, 20) + lines(["Saw 7", "Drill 3"], 204, 200, 20)
    assert tables(write(page)) == [[["Fee Per week", "Saw 7"], ["Fee Per week", "Drill 3"]]]


def test_a_border_too_thick_for_a_rule_still_parts_columns():
    page = frame([72, 200, 500], range(186, 267, 20)) + "392 534 5 80 re f "
    assert tables(write(page + stock(200))) == [STOCK]


def test_the_gap_of_a_double_border_makes_no_row():
    page = frame([72, 200], [180, 226]) + frame([200, 400, 500], [180, 186, 206, 226])
    page += text("Saws", 76, 208) + lines(["Oiled", "Sharp"], 204, 200, 20) + lines(["7", "3"], 404, 200, 20)
    assert tables(write(page)) == [[["Saws", "Oiled", "7"], ["Saws", "Sharp", "3"]]]


@pytest.mark.parametrize("values", [("open to all", "members only", "closed"), ("1090 DA", "2180 DA")])
def test_blank_lines_part_the_rows_of_one_band(values):
    days = ["Monday", "Tuesday", "Friday"][: len(values)]
    page = frame([72, 200, 200 + 8 * len(max(values, key=len))], [186, 290])
    page += lines(days, 76, 200, 36) + lines(values, 203, 200, 36)
    assert tables(write(page)) == [list(map(list, zip(days, values, strict=True)))]


def test_a_list_with_a_misread_marker_is_no_table():
    page = lines(["(%)", "(d)", "(f)", "()"], 72, 200, 20)
    page += lines(
        ["Its site.", "The size of the shed.", "Its walls and floor.", "The pitch of its roof."], 120, 200, 20
    )
    assert tables(write(page)) == []


def test_two_columns_that_both_wrap_with_nothing_but_spacing_to_part_rows_are_in_doubt():
    pairs = [("Band saws and", "Seven whole"), ("drills", "days")] * 3
    page = text("Member", 76, 180, font="B") + text("Right", 300, 180, font="B")
    for n, (label, value) in enumerate(pairs):
        page += text(label, 76, y := 200 + 14 * n + 20 * (n // 2)) + text(value, 300, y)
    assert [gap.reason for gap in extract(write(page)).content.gaps] == [UNSURE_CELLS]
