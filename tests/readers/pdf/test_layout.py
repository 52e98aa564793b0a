import pytest

from tests.readers.pdf.writing import elements, extract, lines, rule, shown, text, write

PROSE = [
    "Members may borrow the tools of the workshop for",
    "one week, and shall return them cleaned and whole",
    "to the keeper, who notes their state in the register",
]


def kinds(data):
    return [(element.type, element.text) for element in elements(data)]


def body(page):
    return text(f"The rule of sheet {'abcdefghij'[page]} applies to every member.", y=200)


def test_running_headers_and_page_numbers_are_logged():
    pages = [text("Harbour Board", y=40, size=9) + body(n) + text(f"Page {n + 1} of 3", 280, 770) for n in range(3)]
    extraction = extract(write(*pages))
    assert [element.page for element in extraction.content.elements] == [1, 2, 3]
    assert [(found.kind, found.text) for found in extraction.removed if found.page == 2] == [
        ("furniture", "Harbour Board"),
        ("furniture", "Page 2 of 3"),
    ]


def test_articles_that_each_open_a_page_are_no_running_header():
    pages = [text(f"Article {n + 1}", y=60, font="B") + body(n) for n in range(5)]
    assert [e.text for e in elements(write(*pages)) if e.type == "Title"] == [f"Article {n + 1}" for n in range(5)]


def test_a_slanted_watermark_is_logged():
    stamp = "q 0.8 g 0.7 0.7 -0.7 0.7 150 200 cm BT /B 70 Tf (DRAFT) Tj ET Q "
    extraction = extract(write(*(stamp + body(n) for n in range(3))))
    assert [found.text for found in extraction.removed] == ["DRAFT"] * 3
    assert len(extraction.content.elements) == 3


def test_a_paragraph_runs_on_over_a_page_and_its_footnote():
    note = rule(72, 720, 200, 720) + text("1 Not the lathe.", y=732, size=8)
    found = elements(write(lines(PROSE, y=670) + note, text("of loans.", y=150)))
    assert [(element.type, element.page) for element in found] == [("NarrativeText", 1), ("Footnote", 1)]
    assert found[0].text == " ".join([*PROSE, "of loans."])


@pytest.mark.parametrize(
    ("first", "second", "elsewhere", "expected"),
    [("regis-", "ter", "register", "register"), ("off-", "site", "off-site", "off-site")],
)
def test_the_document_itself_says_whether_a_hyphen_stays(first, second, elsewhere, expected):
    broken = lines([f"{PROSE[0]} {first}", f"{second} use."]) + text(f"See {elsewhere} too.", y=300)
    assert elements(write(broken))[0].text == f"{PROSE[0]} {expected} use."


def test_headings_nest_by_size_and_number():
    headings = [("Rules", 24), ("1 Loans", 14), ("1.1 Tools", 14), ("2 Fees", 14)]
    page = "".join(
        text(words, y=150 + 90 * n, size=size, font="B") + lines([*PROSE, "of loans."], y=175 + 90 * n)
        for n, (words, size) in enumerate(headings)
    )
    sections = [element.section for element in elements(write(page)) if element.type == "NarrativeText"]
    assert sections == ["Rules", "Rules > 1 Loans", "Rules > 1 Loans > 1.1 Tools", "Rules > 2 Fees"]


def test_lists_keep_their_markers_and_depth(chromium):
    html = "<ol><li>Saws<ul><li>Hand saws<li>Band saws</ul><li>Drills</ol><ul dir=rtl><li>المطارق<li>المبارد</ul>"
    assert [(e.type, e.level, e.text) for e in elements(chromium(html))] == [
        ("ListItem", 1, "1. Saws"),
        ("ListItem", 2, "◦ Hand saws"),
        ("ListItem", 2, "◦ Band saws"),
        ("ListItem", 1, "2. Drills"),
        ("ListItem", 1, "• المطارق"),
        ("ListItem", 1, "• المبارد"),
    ]


def test_contents_entries_open_no_sections():
    entries = lines(["Article 1 Loans . . . . . . . . . . 3", "Article 2 Fees . . . . . . . . . . . 4"])
    assert [(e.text, e.section) for e in elements(write(entries))] == [
        ("Article 1 Loans\t3", ""),
        ("Article 2 Fees\t4", ""),
    ]


def test_code_keeps_its_indentation():
    code = text("if late:", y=300, font="M") + text("charge\\(2\\)", 72 + 4 * 7.2, 314, font="M")
    assert kinds(write(lines(PROSE) + code))[1] == ("CodeSnippet", "if late:\n    charge(2)")


def test_an_accent_that_is_printed_over_its_letter():
    assert shown(write("BT /F 12 Tf 72 400 Td [(r) -110 (´) 443 (eglement)] TJ ET")) == "réglement"


def test_a_glyph_drawn_later_into_a_gap_takes_its_place():
    run = "BT /F 12 Tf 72 400 Td [(1) -600 (2)] TJ ET BT /M 12 Tf 78.7 400 Td (/) Tj ET"
    assert shown(write(run)) == "1/2"


@pytest.mark.parametrize("drawn_across", [False, True])
def test_columns_read_down_whatever_the_order_of_drawing(drawn_across):
    columns = [[f"{line} {name}" for line in PROSE * 2] for name in "ab"]
    placed = [(x, row, words) for x, column in zip((40, 320), columns, strict=True) for row, words in enumerate(column)]
    if drawn_across:
        placed.sort(key=lambda line: line[1])
    page = "".join(text(words, x, 200 + 12 * row, size=10) for x, row, words in placed)
    assert shown(write(page)).split() == " ".join(columns[0] + columns[1]).split()


@pytest.mark.parametrize(
    ("degrees", "box"),
    [(0, (72, 390, 105, 402)), (90, (398, 72, 410, 105)), (180, (495, 398, 528, 410)), (270, (390, 495, 402, 528))],
)
def test_a_turned_page_reads_upright_with_its_box_as_displayed(degrees, box):
    [element] = elements(write(text("Loans"), page=f"/Rotate {degrees}"))
    assert element.text == "Loans"
    assert element.box == pytest.approx(box, abs=1)


def test_metadata():
    info = "/Info << /Title (Workshop rules) /ModDate (D:20240305101500Z) >>"
    content = extract(write(body(0), trailer=info, catalog="/Lang (en-GB)")).content
    assert (content.title, content.language, content.updated_at[:10]) == ("Workshop rules", "en", "2024-03-05")


def test_headings_at_the_far_margin_are_no_column():
    page = "".join(
        text(f"Article {n + 1}", 480, 200 + 80 * n, font="B") + lines(PROSE, y=220 + 80 * n) for n in range(3)
    )
    assert [element.type for element in elements(write(page))] == ["Title", "NarrativeText"] * 3


def test_the_two_sides_of_a_letterhead_stay_apart():
    page = lines(["Legal office", "Tunis"], y=100) + lines(["Decision 12", "3 May 2024"], 440, 100) + lines(PROSE)
    assert shown(write(page)).split()[:8] == ["Legal", "office", "Tunis", "Decision", "12", "3", "May", "2024"]


def test_spaced_letters_and_large_initials():
    initial = text("M", y=314, size=32) + lines(["embers may borrow", "the tools."], 100, 300)
    assert shown(write(f"q 4 Tc {text('NOTICE TO STAFF', y=200)} Q {initial}")).split() == (
        ["NOTICE", "TO", "STAFF", "Members", "may", "borrow", "the", "tools."]
    )


def test_a_title_page_does_not_run_on_into_the_next_heading():
    title = text("Rules of the workshop and of its yard", y=300, size=24)
    found = kinds(write(title, text("Lending", y=150, size=24) + lines(PROSE)))
    assert found[:2] == [("Title", "Rules of the workshop and of its yard"), ("Title", "Lending")]


def test_a_heading_keeps_apart_from_the_column_beside_it():
    first = text("Lending of tools", 217, 204, size=16) + lines(PROSE * 2, y=230, size=11)
    page = first + lines([*PROSE * 2, "of the workshop."], 342, size=11)
    assert kinds(write(page))[0] == ("Title", "Lending of tools")


def test_the_blocks_of_a_letterhead_keep_apart():
    head = lines(["Harbour Board", "Stores Office"], y=140) + lines(["Notice 45", "March 2024"], 400, 140)
    found = [words for _, words in kinds(write(head + lines([" ".join(PROSE[:2])] * 3, size=10)))]
    assert found[:2] == ["Harbour Board Stores Office", "Notice 45 March 2024"]


@pytest.mark.parametrize("turn", ["1 0 0 1", "0.8 0.6 -0.6 0.8"])
def test_a_watermark_that_one_page_tiles_is_logged(turn):
    places = [(x, y) for x in (60, 330) for y in (300, 450, 592)]
    tiles = "".join(f"q 0.8 g {turn} {x} {y} cm BT /F 16 Tf (Not for release) Tj ET Q " for x, y in places)
    extraction = extract(write(tiles + lines(PROSE)))
    assert [element.text for element in extraction.content.elements] == [" ".join(PROSE)]
    assert [found.text for found in extraction.removed] == ["Not for release"] * 6


def test_a_level_watermark_is_logged_also_where_the_text_ends_above_it():
    stamp = "q 0.85 g " + text("DRAFT", 180, 420, size=70) + "Q "
    extraction = extract(write(*(stamp + lines(PROSE, y=y) for y in (390, 400, 150))))
    assert "DRAFT" not in " ".join(element.text for element in extraction.content.elements)
    assert [found.text for found in extraction.removed] == ["DRAFT"] * 3


def test_pale_text_that_crosses_nothing_or_is_not_repeated_stays():
    answers = "q 0.7 g " + lines(["Not stated"] * 3, y=300, step=30) + text("VOID", 100, 225, size=50) + "Q "
    assert [shown(write(lines(PROSE) + answers)).count(words) for words in ("Not stated", "VOID")] == [3, 1]
