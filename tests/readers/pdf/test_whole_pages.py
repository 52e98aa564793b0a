"""Pages whose every word is read, but whose meaning depends on where each word goes."""

import pytest

from portal_extract.model import Limits
from portal_extract.readers.pdf.layout.document import condense, lay_out
from portal_extract.readers.pdf.page import PdfPage, Tag, Unit
from tests.readers.pdf.embedding import embedded
from tests.readers.pdf.test_checks import PROSE
from tests.readers.pdf.test_font_repair import ARABIC, doubts
from tests.readers.pdf.test_tables import frame, tables
from tests.readers.pdf.test_word_spacing import glyphs, text_of
from tests.readers.pdf.writing import elements, lines, rule, shown, text, write


def unit(words, x, y, size=12, **facts):
    return Unit(words, x, y - 0.8 * size, x + size / 2 * len(words), y + 0.2 * size, y, size, is_run=True, **facts)


def laid_out(units):
    for order, each in enumerate(units, 1):
        each.order = 0 if each.confidence else order
    return lay_out([condense(PdfPage(1, 600, 800, units))], Limits()).elements


def under_headers(names):
    head = text("Rules of the workshop", y=40) + rule(72, 48, 530, 48)
    return write(*(head + text(name, 400, 40) + lines(PROSE * 10, y=140) for name in names))


def test_a_header_that_names_the_section_goes_with_the_part_that_repeats():
    delivered = shown(under_headers(["Loans", "Returns", "Damage"]))
    assert "Loans" in delivered  # the first page's may be the title
    assert "Returns" not in delivered
    assert "Damage" not in delivered


def test_a_header_that_only_a_rule_parts_from_the_text():
    head = text("Official Gazette of the workshop", y=100) + rule(72, 104, 530, 104)
    assert "Gazette" not in shown(write(*(head + lines(PROSE[n:] * 8, y=117) for n in range(3))))


def test_facing_pages_have_headers_of_their_own():
    heads = [text(name, y=40, size=9) + rule(72, 46, 530, 46) for name in ("Workshop rules", "Chapter 7") * 2]
    assert "Chapter 7" not in shown(write(*(head + lines(PROSE * 10, y=140) for head in heads[:3])))


def in_one_tag(*rows):
    return [element.text for element in laid_out([unit(*row, tag=Tag(block=1)) for row in rows])]


def test_one_tag_may_hold_items_and_the_next_heading():
    full = "Saws and drills are lent for a week at a time to members"
    items = [(part, x, y) for y in (200, 214) for part, x in (("•", 72), (full, 90))]
    texts = in_one_tag(*items, (full + ".", 90, 228), ("Lodging", 72, 258))
    assert texts == [f"• {full}", f"• {full} {full}.", "Lodging"]


def test_one_tag_may_hold_a_centred_number_and_its_text():
    full = "Saws and drills are lent for a week at a time to members."
    assert in_one_tag(("Article 4", 216, 200), (full, 72, 214), (full, 72, 228))[0] == "Article 4"


def test_a_table_does_not_cut_the_text_box_beside_it():
    box = lines(PROSE * 2, 330, 186, size=8, step=11)
    page = text("Loans", y=160) + frame([70, 150, 230], [200, 220, 240]) + box
    page += lines(["Saw", "Drill"], 75, 214, 20) + lines(["15", "18"], 155, 214, 20)
    assert [element.type == "Table" for element in elements(write(page))][:2] == [False, True]


def test_a_sentence_goes_on_in_lower_case_on_the_next_page():
    first = lines([*PROSE * 9, "Tools are checked by a committee approved"], y=200)
    assert "approved by the master." in shown(write(first, lines(["by the master.", *PROSE])))


def test_an_arabic_sentence_goes_on_in_a_smaller_font():
    end = [Unit(c, 500 - 6 * n, 157, 506 - 6 * n, 167, 165, 10.5) for n, c in enumerate("من تاريخه.")]
    assert len(laid_out([*glyphs_of_line(ARABIC[3][:-1]), *end])) == 1


def test_an_entry_of_contents_that_is_tagged_as_a_heading_is_none():
    [entry] = laid_out([unit("Loans .......... 4", 72, 200, tag=Tag(block=1, role="Title", level=1))])
    assert (entry.type, entry.text) == ("NarrativeText", "Loans\t4")


def test_ranges_that_follow_each_other_run_upwards():
    cells = [unit(hours, 72, 200 + 30 * n) for n, hours in enumerate(["8-9", "9-10", "11-10", "12-11"])]
    found = laid_out([*glyphs_of_line(ARABIC[0]), *cells])
    assert " ".join(element.text for element in found).split()[-4:] == ["8-9", "9-10", "10-11", "11-12"]


def glyphs_of_line(line, y=150):
    return [Unit(c, 500 - 6 * n, y - 10, 506 - 6 * n, y + 2, y, 12) for n, c in enumerate(line)]


def test_an_annex_keeps_the_number_that_only_its_header_has():
    assert "Annex 2" in shown(under_headers(["Loans", "Annex 2", "Damage"]))


def test_an_item_at_the_foot_of_the_page_that_has_its_number():
    assert shown(write(lines(PROSE) + text("1-", y=760) + text("Saws are lent daily.", 100, 760))).endswith(
        "1- Saws are lent daily."
    )


def test_page_numbers_of_contents_are_no_line_numbers():
    pages = [3, 7, 11, 12, 13, 14, 15, 16, 30, 44]
    entries = [f"{line} and so on" for line in PROSE * 3][: len(pages)]
    assert all(str(page) in shown(write(lines(entries) + lines(map(str, pages), 500))).split() for page in pages)


def test_accounts_rule_only_their_figures():
    rows = [["", "2026", "2025"], ["Saws", "40", "30"], ["Drills", "10", "20"], ["", "50", "50"]]
    page = "".join(lines(column, x, step=24) for x, column in zip((72, 250, 350), zip(*rows, strict=True), strict=True))
    assert tables(write(page + rule(240, 208, 400, 208) + rule(240, 256, 400, 256))) == [rows]


def test_a_wrapped_label_with_its_amount_on_the_last_line():
    labels = ["Saw", "Drill", "Lathe with all of its tools and a", "spare belt", "Vice"]
    page = "".join(
        text(label, y=200 + 14 * n) + (text(amount, 400, 200 + 14 * n) if amount else "")
        for n, (label, amount) in enumerate(zip(labels, ["15", "18", "", "90", "12"], strict=True))
    )
    assert tables(write(page))[0][1:3] == [["Drill", "18"], ["Lathe with all of its tools and a spare belt", "90"]]


def test_a_band_that_stacks_figures_with_one_unit():
    page = frame([70, 220, 400], [180, 220, 260])
    page += lines(["4 weeks", "8 weeks", "", "12 weeks", "16 weeks"], 75, 195)
    page += lines(["3 working days", "5 working days", "", "7 working days", "9 working days"], 225, 195)
    assert tables(write(page))[0][:2] == [["4 weeks", "3 working days"], ["8 weeks", "5 working days"]]


def test_tags_part_cells_that_nearly_touch():
    rows = [["Tool", "Days"], ["Saws", "1234"]]
    units = [
        unit(cell, 72 + 30 * x, 200 + 20 * y, tag=Tag(block=10 + 2 * y + x, table=1, row=2 + y))
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]
    for each in units[1::2]:
        each.left, each.right = each.left + 1, each.right + 1
    assert laid_out(units)[0].rows == rows


def test_a_table_of_steps_is_read_from_its_straight_side():
    steps = range(8)
    page = "".join(frame(range(60, 500 - 50 * n + 1, 50), [300 + 20 * n, 320 + 20 * n]) for n in steps)
    page += "".join(text(f"{y + 1}{x}", 65 + 50 * x, 314 + 20 * y) for y in steps for x in range(8 - y))
    [rows] = tables(embedded(ARABIC, tables=["cmap"], also=page))
    assert [row[0] for row in rows] == [f"{y + 1}0" for y in steps]


def test_a_box_of_text_that_touches_a_table_is_no_cell():
    page = frame(range(60, 521, 92), [100, 120, 140]) + frame([60, 152], range(140, 241, 20))
    page += frame([152, 520], [140, 240]) + lines(PROSE, 160, 160) + lines("ABCDEFG", 65, 114, 20)
    page += "".join(lines(["1", "2"], x, 114, 20) for x in range(157, 500, 92))
    assert [element.text for element in elements(write(page)) if not element.rows] == [" ".join(PROSE)]


def test_cells_that_stand_outside_their_table_are_doubtful():
    heads = ["Tools", "Rooms", "Books"]
    page = frame([70, 200, 330, 460], [200, 220, 240])
    page += "".join(text(head, x, 256) + lines("12", x, 214, 20) for head, x in zip(heads, (75, 205, 335), strict=True))
    assert list(doubts(write(page))) == heads


def test_the_text_of_a_picture_is_read_after_the_lines_beside_it():
    menu = [unit(word, 400, 203 + 14 * n, 9, confidence=0.9) for n, word in enumerate(["Pay", "Leave", "Help"])]
    read = laid_out([unit(line, 72, 200 + 14 * n) for n, line in enumerate(PROSE)] + menu)
    assert read[0].text == " ".join(PROSE)


def test_two_blocks_whose_lines_are_read_in_turn_are_doubtful():
    assert list(doubts(write(lines(["Enclosed papers", "Receipt"]) + text("Signed there", 400, 207)))) == [
        "Signed there"
    ]


@pytest.mark.parametrize(("tagged", "expected"), [(1, "Title"), (16, "ListItem")])
def test_a_heading_tag_on_most_lines_tells_nothing(tagged, expected):
    units = [
        unit(f"{n}. Saws are lent", 72, 100 + 20 * n, tag=Tag(block=n, role="Title" if n <= tagged else ""))
        for n in range(1, 17)
    ]
    assert laid_out(units)[0].type == expected


def test_a_line_far_below_two_columns_does_not_go_on_from_them():
    columns = lines(PROSE, 30) + lines([*PROSE[:3], "and may refuse a loan to one who is late or"], 310)
    assert elements(write(columns + text("Printed for the members of the workshop by its keeper", 150, 330)))[
        -1
    ].text.startswith("Printed")


def test_the_number_of_a_law_is_no_list_marker_but_a_degree_is():
    page = lines([r"1°\) Saws are lent daily as provided for by the law", "n° 22-18 on tools."], y=200)
    assert [(element.marker, element.text[-6:]) for element in elements(write(page))] == [("1°)", "tools.")]


def test_the_label_of_a_diagram_is_no_footnote():
    body = [unit(line, 72, 200 + 14 * n) for n, line in enumerate(PROSE)]
    types = [laid_out([*body, unit("1 Keeper", 80, 705, 8, confidence=known)])[-1].type for known in (None, 0.9)]
    assert types == ["Footnote", "NarrativeText"]


def test_narrow_spaces_in_a_line_with_several_half_spaces():
    units = []
    for x in (100, 182.8, 265.6, 348.4):
        units += glyphs("دوش ", x) + glyphs("یم", x + 18) + glyphs("رداص", x + 31.6) + glyphs("رارق", x + 57.2)
    assert text_of(units).split()[:3] == ["قرار", "صادر", "می\u200cشود"]


def test_what_repeats_under_the_heading_of_each_page_is_no_header():
    pages = [text(f"Course of {name}", y=50, size=18) + text("Credits: 5", y=90) + lines(PROSE) for name in "ABC"]
    assert shown(write(*pages)).count("Credits: 5") == 3


def test_a_large_header_is_kept_on_the_first_page():
    pages = [text("Summer camp 2025", y=50, size=18) + lines(PROSE[n:]) for n in range(3)]
    assert shown(write(*pages)).count("Summer camp 2025") == 1


def test_small_notes_in_the_margin_follow_the_paragraph_beside_them():
    body = lines([*PROSE, "", *PROSE], 200)
    notes = lines(["Term of", "a loan"], 40, 214, 8, size=7) + text("Late returns", 40, 284, size=7)
    prose = " ".join(PROSE)
    assert [element.text for element in elements(write(notes + body))] == [
        prose,
        "Term of a loan",
        prose,
        "Late returns",
    ]


def test_clauses_whose_numbers_hang_beside_them_are_no_table():
    page = "".join(text(f"16.4.{n}", 72, 100 * n) + lines(PROSE, 130, 100 * n, 24) for n in (1, 2, 3))
    assert not tables(write(page))


def test_the_dotted_lines_of_a_form_are_read_in_good_time():
    blank = "." * 200 + "/" + "." * 200 + "/" + "." * 200
    assert blank in shown(write(text(blank, 20, 100, size=3) + lines(PROSE, size=3, step=4)))


def test_an_underlined_label_of_a_group_takes_no_amount():
    labels = ["Saws", "Drills", "Vices", "Metalwork", "Lathes", "Files"]
    page = rule(72, 250, 125, 250)
    for n, label in enumerate(labels):
        y = 200 + 16 * n
        amount = text(f"{n + 1}0.00", 400, y) + rule(380, y + 4, 450, y + 4)
        page += text(label, y=y) if label == "Metalwork" else text(label, 92, y) + amount
    assert tables(write(page))[0][2:5] == [["Vices", "30.00"], ["Metalwork", ""], ["Lathes", "50.00"]]


def priced(top, left=70):
    cells = lines(["Saw", "Drill"], left + 5, top + 14, 20) + lines(["15", "18"], 405, top + 14, 20)
    return frame([left, 400, 530], [top, top + 20, top + 40]) + cells


def test_the_unit_over_a_table_stays_with_it():
    captions = lines(
        ["Fees for the members of the workshop", "Fees for the guests of the workshop"], 170, 150, 150, size=16
    )
    assert (
        elements(write(captions + text("in euros", y=175, size=10) + priced(180) + priced(320)))[1].text == "in euros"
    )


def test_a_heading_beside_the_first_row_comes_before_the_table():
    assert shown(write(lines(PROSE, y=80) + text("Woodwork", y=314) + priced(300, 200))).endswith("18")


def test_a_cover_with_a_border_and_a_page_number_is_no_table():
    border = frame([20, 560, 580], [10, 790]) + rule(20, 760, 580, 760)
    assert not tables(write(border + text("Statutes", 250, 200, 24) + text("1", 565, 780)))


def test_the_last_line_of_a_cover_does_not_run_on():
    cover = lines(["Workshop rules", "Most recent amendment: October 2025"], 199, 475, 25)
    assert elements(write(cover, text("3. Saws are lent daily.", y=90)))[-1].text == "3. Saws are lent daily."


def test_a_bold_header_of_several_words_is_kept_once():
    head = text("Statement of revenue and expenses for 2026", y=60, font="B")
    assert shown(write(*[head + lines(PROSE * 3, y=200)] * 3)).count("Statement of revenue") == 1


def test_a_footnote_between_its_rule_and_the_page_number_is_kept():
    notes = ["1 Amended in May.", "2 Repealed for guests.", "3 See the annex on saws."]
    foot = (
        rule(72, 735, 530, 735) + text(note, y=747, size=9) + text(f"Page {n}", 280, 764)
        for n, note in enumerate(notes, 1)
    )
    delivered = shown(write(*(lines(PROSE * 5, y=140) + each for each in foot)))
    assert all(note in delivered for note in notes)
    assert "Page" not in delivered


def test_a_footnote_that_quotes_a_heading():
    units = [unit(line, 72, 500 + 14 * n) for n, line in enumerate(PROSE * 3)]
    note = [("7- See the decree.", ""), ("Article 16", "Title"), ("Saws are lent daily.", "")]
    units += [
        unit(words, 72, 730 + 12 * n, 10, tag=Tag(role=role, block=n + 1)) for n, (words, role) in enumerate(note)
    ]
    assert [element.type for element in laid_out(units)[-3:]] == ["Footnote"] * 3


def test_lines_that_tabs_part_are_no_columns():
    units = []
    for n in range(8):
        tag = Tag(block=n + 1)
        units += [unit(f"Loan of the saw in room {n}", 72, 200 + 23 * n, tag=tag)]
        units += [unit(f"The cost of {n} new blades.", 300, 200 + 23 * n, tag=tag)]
    assert [element.type for element in laid_out(units)] == ["Table"]


def test_two_rows_of_short_blocks_are_no_columns():
    page = lines(["North workshop hall", "at the end of the long yard"]) + lines(
        ["South workshop hall", "behind the old main gate"], 300
    )
    page += text("Keeper of all the keys", y=244) + lines(
        ["The porter at the gate", "or else the night guard"], 300, 244
    )
    delivered = shown(write(page))
    assert delivered.index("South") < delivered.index("Keeper")


def test_a_space_under_the_next_sign_parts_no_number():
    run, slash, space = unit("085", 72, 200), Unit("/", 90, 190, 94, 202, 200, 12), Unit(" ", 90, 190, 94, 202, 200, 12)
    assert laid_out([run, slash, space, unit("6598", 94, 200)])[0].text == "085/6598"


def test_ticks_without_their_labels_are_doubtful():
    ticks = frame([70, 100, 130], [180, 200, 220]) + lines("VV", 80, 194, 20) + lines("VV", 110, 194, 20)
    assert any(element.doubtful for element in elements(write(lines(PROSE, y=80) + ticks)))


def test_a_number_in_brackets_that_wraps_is_no_item():
    page = text("Article 4. Members may borrow the tools of the workshop at any", 92, 186)
    page += lines(["time of the year, and shall bring them back whole within thirty-five", "(35) days of the loan."])
    assert len(elements(write(page))) == 1


def test_a_heading_that_opens_a_few_pages_of_many_is_kept():
    def page(n):
        first = (
            text("Purpose", y=90, font="B") if n < 3 else text(f"{'abcdefghijklmnopqrst'[n] * 3} is lent daily", y=90)
        )
        return first + lines(PROSE * 3, y=160)

    assert shown(write(*map(page, range(20)))).count("Purpose") == 3


def test_the_rest_of_a_footnote_from_the_page_before_cuts_no_sentence():
    body = lines([*PROSE * 9, "Members who have paid their fees for the whole of the year may also take"], y=140)
    rest = rule(72, 700, 200, 700) + text("and was repealed for guests in May.", y=714, size=9)
    assert "also take the lathe" in shown(write(body + rest, text("the lathe home.", y=140)))


def texts_of(units):
    return [element.text for element in laid_out(units)]


def test_sentences_that_end_level_by_chance_stay_apart():
    rows = ["Member: one who has paid the dues.", "Keeper: one who lends out the saws", "Tool: " + "a saw or " * 8]
    assert len(texts_of([unit(row, 72, 200 + 14 * n) for n, row in enumerate(rows)])) == 3


def test_a_ragged_sentence_goes_on_in_bold():
    rows = ["Saws and drills are lent for a week at a time to all of the listed", "Members, " + "who pay " * 8]
    assert len(texts_of([unit(rows[0], 72, 200), unit(rows[1], 72, 214, bold=True)])) == 1


def test_a_sentence_goes_on_after_a_comma_under_another_tag():
    rows = ["Saws and drills are lent for a week, and after that,", "the yearly fee is due."]
    assert len(texts_of([unit(row, 72, 200 + 14 * n, tag=Tag(block=n + 1)) for n, row in enumerate(rows)])) == 1


def test_an_amount_in_brackets_is_no_marker():
    assert laid_out([unit("(22.314.079.000) rials", 72, 200)])[0].type == "NarrativeText"


@pytest.mark.parametrize(("before", "read"), [("النسخة:", "01-98"), ("القانون رقم", "98-01")])
def test_a_code_reads_after_a_label_as_it_does_alone(before, read):
    found = texts_of([*glyphs_of_line(f"{before} 89-10"), *glyphs_of_line("89-10", y=300)])
    assert [each.split()[-1] for each in found] == [read, "01-98"]


@pytest.mark.parametrize(("colon", "is_doubtful"), [("", True), (":", False)])
def test_two_signers_that_are_read_across_are_doubtful(colon, is_doubtful):
    rows = [(f"Alice Marsh{colon}", "Brian Stone"), (f"President{colon}", "Secretary")]
    units = [unit(words, 72 + 330 * x, 200 + 14 * y) for y, row in enumerate(rows) for x, words in enumerate(row)]
    assert any(element.doubtful for element in laid_out(units)) == is_doubtful


def test_the_spaces_of_a_justified_line_make_no_columns_of_the_signers_above():
    page = [
        unit("ALICE MARSH", 300, 200),
        unit("The secretary of the workshop,", 72, 214),
        unit("BRIAN STONE", 72, 228),
    ]
    page += [unit("Decision No. 4 of the keepers", 72, 256), unit("on the loan of saws and drills", 270, 256)]
    assert texts_of(page)[0].startswith("ALICE MARSH")


def test_a_broken_word_goes_on_over_a_wide_step():
    full = "Saws and drills are lent for a week at a time to the incor-"
    page = [unit(full.replace("-", "n"), 72, 100 + 14 * n) for n in range(8)]
    assert texts_of([*page, unit(full, 72, 300), unit("porated clubs.", 72, 326)])[-1].endswith("incorporated clubs.")
