import random

import pytest

from portal_extract.model import Element, Limits, PageBox
from portal_extract.text.cells import Cell
from portal_extract.text.chunks import context_of, split_section
from portal_extract.text.render import markdown, plain_text
from portal_extract.text.tables import build_table, plain_table


def paragraph(text):
    return Element("NarrativeText", text, section="Article 1")


def texts(elements, room):
    return [plain_text(chunk) for chunk in split_section(elements, room)]


HEADING = Element("Title", "Article 1", level=2, section="Article 1")
FIRST, RULE = "Requests go to the manager in writing, with reasons.", "The notice is thirty days for all staff."


@pytest.mark.parametrize(
    "qualifier",
    [
        paragraph("Exception: on probation, a week."),
        paragraph("تبصره ۱- کارآموزان معاف هستند."),
        Element("Footnote", "[1] Counted in working days."),
    ],
)
def test_an_exception_or_a_note_takes_its_rule_along(qualifier):
    assert texts([paragraph(FIRST), paragraph(RULE), qualifier], 100) == [FIRST, f"{RULE}\n{qualifier.text}"]


def test_the_heading_yields_to_keep_a_rule_with_its_exception():
    exception = "However, trainees give one week."
    assert texts([HEADING, paragraph(RULE), paragraph(exception)], 75) == [f"{RULE}\n{exception}"]


def test_a_long_paragraph_is_cut_between_sentences_and_not_before_an_exception():
    text = f"{FIRST} See Art. 5 too. {RULE} However, trainees give one week."
    assert texts([paragraph(text)], 115) == [f"{FIRST} See Art. 5 too.", f"{RULE} However, trainees give one week."]


@pytest.mark.parametrize("header_rows", [0, 1])
def test_each_part_of_a_table_has_its_header_and_the_page_of_its_first_row(header_rows):
    table = plain_table([["Course", "Fee"], *([f"Course {n}", f"{n}00"] for n in range(1, 7))], header_rows=header_rows)
    starts = [table.text.index(line) for line in table.text.split("\n")]
    table.page, table.boxes = 1, tuple(PageBox(1 + row // 3, (0, row, 1, row + 1), at) for row, at in enumerate(starts))
    parts = [part for (part,) in split_section([table], 40)]
    assert [part.page for part in parts] == [1, 2, 2]
    assert parts[2].text == "Course\tFee\nCourse 5\t500\nCourse 6\t600"
    assert markdown(parts[1:2]).startswith("| Course | Fee |\n| --- | --- |\n| Course 3 |")


def test_a_part_repeats_the_cell_that_is_merged_into_it():
    rows = [
        [Cell("Kind"), Cell("Term")],
        [Cell("Van", rowspan=3), Cell("One day")],
        [Cell("One week")],
        [Cell("One month")],
    ]
    assert texts([build_table(rows, Limits(), header_rows=1)], 32)[-1] == "Kind\tTerm\nVan\tOne month"


def test_a_long_context_keeps_every_part_and_the_article_whole():
    context = context_of("Law " * 40, "Chapter 1 " + "leave " * 40 + "> Article 14", 99)
    assert len(context) <= 99
    assert context.startswith("Law Law")
    assert context.endswith("… > Article 14")
    assert context_of("Rules", "Rules > Article 1", 99) == "Rules > Article 1"


@pytest.mark.parametrize("seed", range(4))
def test_chunks_fit_and_lose_nothing(seed):
    generator, counter = random.Random(seed), iter(range(10**6))

    def words(most):
        return " ".join(
            f"w{next(counter)}x" + generator.choice(["", "", ".", ",", ":"]) for _ in range(generator.randint(1, most))
        )

    makers = [
        lambda: paragraph(words(80)),
        lambda: paragraph("Exception: " + words(12)),
        lambda: Element("Title", words(4), level=3),
        lambda: Element("ListItem", words(40), level=1),
        lambda: plain_table(
            [[words(2), words(generator.choice([2, 50]))] for _ in range(generator.randint(1, 9))],
            header_rows=generator.randint(0, 1),
        ),
    ]
    for _ in range(100):
        elements = [*(generator.choice(makers)() for _ in range(generator.randint(0, 8))), paragraph(words(9))]
        room = generator.randint(100, 400)
        chunks = split_section(elements, room)
        assert all(0 < len(plain_text(chunk)) <= room for chunk in chunks)
        assert list(dict.fromkeys(" ".join(map(plain_text, chunks)).split())) == list(
            dict.fromkeys(plain_text(elements).split())
        )
        assert all(markdown(chunk) for chunk in chunks)
