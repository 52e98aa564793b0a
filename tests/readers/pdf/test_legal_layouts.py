"""Layouts of laws and circulars: margins, headers, tags and parallel texts."""

import pytest

from tests.readers.pdf.writing import elements, extract, lines, rule, text, write

BILL = [
    "Section 1. No vessel may remain at a public mooring for longer than the",
    "period that the harbour master has posted at the quay, and the owner of",
    "a vessel that overstays shall pay a charge of forty dollars for each day or",
    "part of a day.",
    "Section 2. The harbour master may waive the charge where a warning of",
    "storm was in force, or where the owner shows that the vessel could not be",
    "moved in safety, provided that the request is made in writing within thirty",
    "days of the notice that the harbour master has served on the owner or on",
    "the master of the vessel, and that the owner has paid all earlier charges in",
    "full.",
]
SECTIONS = [" ".join(BILL[:4]), " ".join(BILL[4:])]
ENGLISH = [
    "The employer shall pay the wages of the worker at",
    "the end of each month, and shall give the worker a",
    "statement of the sums that were withheld by law for",
    "the fund.",
]
FRENCH = [
    "Le patron verse le salaire du travailleur à la fin de",
    "chaque mois, et remet au travailleur le relevé des",
    "sommes qui sont retenues par la loi pour le compte",
    "de la caisse.",
]


def texts(data):
    return [element.text for element in elements(data)]


@pytest.mark.parametrize(("every", "x"), [(1, 70), (1, 560), (5, 70)])
def test_line_numbers_are_logged(every, x):
    numbers = [str(n) if n % every == 0 else "" for n in range(1, 11)]
    extraction = extract(write(lines(numbers, x) + lines(BILL, 110)))
    assert [element.text for element in extraction.content.elements] == SECTIONS
    assert [(found.why, found.text) for found in extraction.removed] == [("a line number", n) for n in numbers if n]


def test_the_numbers_of_items_that_each_fill_a_line_are_no_line_numbers():
    items = [f"{n} - {line[0].lower()}{line[1:]}" for n, line in enumerate(BILL, 1)]
    assert " ".join(texts(write(lines(items)))) == " ".join(items)


def test_the_serial_numbers_of_a_table_are_no_line_numbers():
    names = [f"Mooring at the {side} quay of the harbour" for side in ("north", "south", "east", "west", "old", "new")]
    page = "".join(
        text(str(n), 70, 200 + 20 * n) + text(name, 110, 200 + 20 * n) + text("40", 450, 200 + 20 * n)
        for n, name in enumerate(names, 1)
    )
    assert elements(write(page))[0].rows[2] == ["3", names[2], "40"]


@pytest.mark.parametrize(("margin", "body"), [(40, 140), (490, 72)])
def test_a_side_heading_comes_before_its_section(margin, body):
    sections = [line.replace("Section ", "") for line in BILL]
    headings = lines(["Limit on", "mooring"], margin, step=10, size=9) + lines(["Waiver"], margin, 256, size=9)
    found = elements(write(headings + lines(sections, body)))
    assert [element.text for element in found] == ["Limit on mooring", SECTIONS[0][8:], "Waiver", SECTIONS[1][8:]]
    assert found[0].type == found[2].type == "Title"


@pytest.mark.parametrize("ruled", [False, True])
def test_each_of_two_languages_reads_on_over_the_pages(ruled):
    def page(first):
        content = "".join(
            text(f"Article {first + n}", x, 200 + 100 * n, 10, "B") + lines(language, x, 215 + 100 * n, 12, size=10)
            for n in range(2)
            for x, language in ((45, ENGLISH), (310, FRENCH))
        )
        frame = [rule(x, 185, x, 385) for x in (40, 300, 560)] + [rule(40, y, 560, y) for y in (185, 285, 385)]
        return content + "".join(frame) * ruled

    wanted = [part for body in (ENGLISH, FRENCH) for n in range(1, 5) for part in (f"Article {n}", " ".join(body))]
    assert texts(write(page(1), page(3))) == wanted


def test_arabic_beside_english_is_no_table_but_a_glossary_is(chromium):
    arabic = "يدفع صاحب العمل أجر العامل في نهاية كل شهر ويسلمه بيانا بالمبالغ المقتطعة وفقا للقانون."
    law = f"<tr><td>{' '.join(ENGLISH)}<td dir=rtl>{arabic}" * 2
    glossary = "<tr><td>Wage<td>الأجر<tr><td>Employer<td>صاحب العمل"
    found = elements(chromium(f"<table border>{law}</table><p>Terms:<table border>{glossary}</table>", tagged=True))
    assert [element.text for element in found[:4]] == [" ".join(ENGLISH)] * 2 + [arabic] * 2
    assert found[-1].type == "Table"


def test_recitals_with_a_hanging_word_are_paragraphs():
    recitals = [f"le décret du {day} janvier 1999, portant organisation du port ;" for day in (11, 12, 13)]
    page = lines(["Vu"] * 3, step=28, font="B") + lines(recitals, 110, step=28)
    assert texts(write(page)) == [f"Vu {recital}" for recital in recitals]


def body(page, y=200):
    return lines([f"Rule {'abcd'[page]} is that the keeper opens the workshop in the morning."], y=y)


@pytest.mark.parametrize(
    "header",
    [
        [("Circular No. 12/2024", 72), ("Date: 3 May 2024", 400)],
        [("Ref:", 72), ("HR/2024/17", 120)],
    ],
)
def test_a_circulars_own_number_is_delivered_once(header):
    top = "".join(text(words, x, 52, 9) for words, x in header) + text("Harbour Board", 72, 40, 9)
    extraction = extract(write(*(top + body(n) + text(f"Page {n + 1}", 280, 770, 9) for n in range(3))))
    first, *rest = [element.text for element in extraction.content.elements]
    assert first == " ".join(words for words, _ in header)
    assert [words[:6] for words in rest] == ["Rule a", "Rule b", "Rule c"]
    assert [found.text for found in extraction.removed if found.page == 1] == ["Harbour Board", "Page 1"]


@pytest.mark.parametrize("depth", [50, 160])
def test_a_gazette_header_goes_with_its_alternating_page_number(depth):
    name = "Official Gazette No. 35 of 7 September"
    headers = [f"{41 + n} {name}" if n % 2 else f"{name} {41 + n}" for n in range(4)]
    found = texts(write(*(text(header, 150, depth) + body(n, depth + 50) for n, header in enumerate(headers))))
    assert [words[:6] for words in found] == ["Rule a", "Rule b", "Rule c", "Rule d"]


@pytest.mark.parametrize(
    "margins",
    [
        text("3/5/24, 9:15", 30, 22, 8) + text("https://portal.example/rules", 30, 785, 8) + text("1/1", 560, 785, 8),
        "/Artifact << /Type /Pagination >> BDC " + text("Harbour Board", y=50) + "EMC ",
    ],
)
def test_a_single_page_loses_a_header_that_is_known_for_one(margins):
    assert texts(write(margins + lines(BILL))) == SECTIONS


def test_a_single_page_keeps_an_unmarked_first_line():
    assert texts(write(text("Harbour Board", y=40, size=9) + lines(BILL)))[0] == "Harbour Board"


def test_visible_breaks_part_one_tagged_paragraph(chromium):
    html = f"<p><b>Moorings</b><br>{SECTIONS[0]}<br>{SECTIONS[1]}<br>The board keeps a register."
    assert texts(chromium(html, tagged=True)) == ["Moorings", *SECTIONS, "The board keeps a register."]


def test_lines_that_are_each_tagged_as_a_paragraph_are_joined(chromium):
    html = "<style>p {margin: 0; font: 12px monospace; width: 76ch}</style>" + "".join(f"<p>{x}" for x in BILL[:4])
    assert texts(chromium(html, tagged=True)) == SECTIONS[:1]


def test_each_piece_of_a_paragraph_has_its_box():
    [paragraph] = elements(write(lines(BILL[4:7], y=700), lines(BILL[7:], y=150)))
    assert [(piece.page, round(piece.box[1])) for piece in paragraph.boxes] == [(1, 690), (2, 140)]
    assert paragraph.text[paragraph.boxes[1].start :].startswith(BILL[7])
    assert (paragraph.page, paragraph.box) == (1, paragraph.boxes[0].box)


def test_a_footnote_that_pages_repeat_is_no_footer():
    note = rule(72, 750, 200, 750) + text("* As corrected in gazette 43.", y=762, size=8)
    pages = [
        lines([f"Rule {name} applies to each member of the workshop.*", "", "", "Fees are due."]) + note
        for name in "abc"
    ]
    assert [element.type for element in elements(write(*pages))] == ["NarrativeText", "Footnote", "NarrativeText"] * 3


def test_a_short_line_beside_an_article_of_the_next_column_is_no_side_heading():
    first = lines([*ENGLISH, "", "CHAPTER 5", "", *ENGLISH], 45, size=11)
    second = lines([*ENGLISH, "", "Article 40. The employer shall keep a register of all", *ENGLISH[1:]], 310, size=11)
    assert [words[:10] for words in texts(write(first + second))][:3] == ["The employ", "CHAPTER 5", "The employ"]


def test_a_note_mark_is_set_apart_from_its_word_but_a_power_is_not():
    def raised(words, mark, y):
        return text(words, y=y, font="M") + text(mark, 72 + 7.2 * len(words), y - 4, 8)

    note = rule(72, 720, 200, 720) + text("2 As amended.", y=732, size=8)
    page = raised("A plot of 90 m", "2", 200) + raised("Article 16", "2", 260) + raised("A sum of 10", "3", 320) + note
    assert texts(write(page)) == ["A plot of 90 m²", "Article 16 ²", "2 As amended.", "A sum of 10³"]


def test_a_reference_that_wraps_within_an_item_opens_no_chapter():
    item = "1. Each laboratory shall have the equipment that is listed in the general rules, under"
    page = text(item, y=200) + text("Chapter 3 (Equipment and teaching aids).", 86, 214)
    page += text("2. Each library shall be open on every working day.", y=228)
    found = elements(write(page))
    assert [(e.type, e.division) for e in found] == [("ListItem", None)] * 2
    assert found[0].text == f"{item} Chapter 3 (Equipment and teaching aids)."


def test_the_notes_of_a_table_keep_their_numbers():
    rows = [
        ("Lamp", "Shield", "Filter"),
        ("Sodium", "Partly", "None"),
        ("Quartz", "Fully", "Yes"),
        ("Neon", "No", "No"),
    ]
    notes = [
        "This is the preferred source of light, since it disturbs the observatory least of all.",
        "Warm white and natural lamps are preferred, wherever they can be had in the town.",
        "Lamps of this kind are not counted as incandescent for the purposes of this article.",
        "Most enclosures of glass or of acrylic meet the requirement that a lamp be filtered.",
    ]
    page = "".join(lines([row[n] for row in rows], 72 + 170 * n, 200, 18) for n in range(3))
    page += lines(notes, 105, 290, 18) + lines("1234", 72, 286, 18, size=9)
    table, *rest = elements(write(page))
    assert table.rows == [list(row) for row in rows]
    assert " ".join(" ".join(e.text for e in rest).split()) == " ".join(f"{n} {x}" for n, x in enumerate(notes, 1))


def test_a_header_whose_larger_page_number_changes_sides():
    numbers = [text(40 + n, x, 60, size=15) for n, x in enumerate((72, 520))]
    pages = [number + text("Official Gazette of 3 May 2025", 210, 60) + lines(BILL[:4]) for number in numbers]
    assert texts(write(*pages)) == SECTIONS[:1] * 2


def test_a_header_in_two_parts_over_a_list_heads_no_columns():
    header = text("Part 5: Development standards", y=50, font="B") + text("Outdoor lighting", 440, 50)
    header = f"/Artifact BMC {header} EMC\n"
    items = [f"Lamps of class {kind} shall be shielded on all sides." for kind in "ABCDEF"]
    pages = [header + lines(["1.", "2."], 300, 80) + lines(items[n : n + 2], 320, 80, size=11) for n in (0, 2, 4)]
    pages = [page + lines(["Lamps", "Poles"], 72, 108) for page in pages]
    assert not any("Development" in element.text for element in elements(write(*pages)) if element.page > 1)


def test_the_date_at_the_foot_of_a_cover_does_not_run_on():
    cover = lines(BILL[:4]) + text("25 March 2020", 390, 700)
    assert texts(write(cover, lines(["Duties of the harbour master", "", *BILL[4:]])))[1] == "25 March 2020"


def test_a_quoted_article_in_a_list_opens_no_section():
    page = [f"• Article {number}: « The foundation shall run a hospital. »" for number in (2, 3, 4)]
    page = ["The founding law says:", *page, "Chapter 1: General"]
    page += [f"Article {number}. The university shall keep a register of its students." for number in (1, 2, 3)]
    found = elements(write(lines(page, step=24)))
    assert [e.number for e in found if e.division == "article"] == ["1", "2", "3"]


def test_a_hyphen_goes_from_a_common_word_whose_halves_are_words_too():
    broken = ["Each class has a room, and the teacher keeps the key of the class-", "room for the whole of the year."]
    assert "the classroom for" in texts(write(lines(broken)))[0]


def test_a_hyphen_goes_where_the_halves_are_rarer_than_the_word():
    broken = [
        "The master may waive the charge, in the absence of any conven-",
        "tion to the contrary, for the vessel of an owner who has a long-",
    ]
    assert texts(write(lines([*broken, "term berth."]))) == [
        "The master may waive the charge, in the absence of any convention to the contrary,"
        " for the vessel of an owner who has a long-term berth."
    ]


def test_the_shading_of_a_small_cell_is_no_check_box():
    grid = "".join(rule(x, 200, x, 242) for x in (72, 200, 214)) + "".join(
        rule(72, y, 214, y) for y in (200, 214, 228, 242)
    )
    shade = "0.8 g 200 572 14 14 re f 0 g\n"
    assert "☐" not in "".join(texts(write(shade + grid + lines(["Fee", "Ten", "Two"], 170, 211))))
