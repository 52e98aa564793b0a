"""Headings, titles and paragraphs that only their look marks."""

import pytest

from tests.readers.pdf.writing import elements, extract, lines, rule, text, write

PROSE = ["No vessel may remain at a public mooring for longer than the period that", "the harbour master has posted."]
LOOKS = {
    "bold": lambda words, y: text(words, y=y, font="B"),
    "coloured": lambda words, y: f"q 0 0 0.6 rg {text(words, y=y)} Q ",
    "underlined": lambda words, y: text(words, y=y) + rule(72, y + 2, 122, y + 2),
}


def paths(data):
    return [element.section for element in elements(data) if element.text.startswith("No vessel")]


def section(heading, y, look="bold"):
    return LOOKS[look](heading, y) + lines(PROSE, y=y + 24)


@pytest.mark.parametrize("look", LOOKS)
def test_lines_that_are_set_alike_are_headings(look):
    page = lines(PROSE * 2, y=100) + section("Moorings", 300, look) + section("Charges", 400, look)
    assert [path for path in paths(write(page)) if path] == ["Moorings", "Charges"]


def test_a_signature_and_a_letterhead_are_no_headings():
    top = text("Ministry of Transport", y=60, font="B") + text("Harbour rules", y=120, size=20)
    found = elements(write(top + section("Moorings", 200) + section("Charges", 300) + text("The Master", font="B")))
    assert [element.text for element in found if element.type == "Title"] == ["Harbour rules", "Moorings", "Charges"]


def test_bold_lines_of_contents_open_no_section():
    entries = ["1. Moorings 2", "2. Charges 2", "3. Waivers 3", "4. Appeals 5"]
    contents = text("Contents", y=150, size=16) + lines(entries, step=30, font="B")
    assert paths(write(contents, section("1. Moorings", 200) + section("2. Charges", 300))) == [
        "1. Moorings",
        "2. Charges",
    ]


def test_what_is_attached_after_the_last_article_is_no_part_of_it():
    law = text("Chapter 1", y=150, size=16) + section("Article 1", 200) + section("Article 2", 300)
    attached = section("Scale of charges", 200) + section("Form of request", 300)
    assert paths(write(law, attached))[1:] == ["Chapter 1 > Article 2", "Scale of charges", "Form of request"]


@pytest.mark.parametrize("shown", ["", "Harbour Regulations"])
def test_a_title_that_is_only_in_the_running_header_is_delivered_once(shown):
    header = text("Harbour Regulations", y=40, size=9)
    first = header + (text(shown, y=150, size=20) if shown else "") + lines(PROSE)
    content = extract(write(first, header + lines(PROSE), header + lines(PROSE))).content
    assert content.title == "Harbour Regulations"
    assert [element.text for element in content.elements].count("Harbour Regulations") == 1


@pytest.mark.parametrize("reference", ["", "(d) "])
def test_a_widely_spaced_paragraph_stays_whole(reference):
    wide = [PROSE[0], PROSE[0].lower(), reference + PROSE[0].lower()[len(reference) :], PROSE[1]]
    found = elements(write(lines([*PROSE[:1] * 9, PROSE[1]], y=100) + lines(wide, y=300, step=36)))
    assert found[-1].text == " ".join(wide)
