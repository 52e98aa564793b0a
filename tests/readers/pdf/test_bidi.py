import pytest
from bidi import get_display
from hypothesis import given
from hypothesis import strategies as st

from portal_extract.text.bidi import to_logical

WORDS = ["المادة", "القرار", "می‌شود", "رقم", "سنة،"]
FIGURES = ["15", "12.5", "1,250", "46%", "٢٥٪", "2024/08/13", "۱۴۰۴/۰۱/۲۱", "09:30", "55/2024", "2024-2026", "٣٫٥"]
LATIN = ["ISO 9001", "Open Document", "e-mail", "a@b.example", "USB"]
BRACKETS = ["{}", "({})", "[{}]", "«{}»"]


def displayed(typed, right_to_left):
    """python-bidi runs the standard forwards. It leaves brackets named as typed, as most producers do."""
    return get_display(typed, base_dir="R" if right_to_left else "L")


@given(
    st.lists(
        st.tuples(st.sampled_from(WORDS), st.sampled_from(BRACKETS), st.sampled_from(WORDS + FIGURES + LATIN)),
        min_size=1,
        max_size=5,
    )
)
def test_what_was_typed_comes_back(parts):
    typed = " ".join(f"{word} {brackets.format(inner)}" for word, brackets, inner in parts) + "."
    assert to_logical([displayed(typed, True)], True) == [typed]


@pytest.mark.parametrize(
    ("typed", "right_to_left"),
    [
        ("The word العربية is Arabic.", False),
        ("See (المادة 14 من القانون) above.", False),
        ("1. يجب الحضور", True),
        ("(أ) نظام Windows (x64) فقط", True),
        ("لمسافة 20 km وسعة 1.5 GB فقط", True),
        ("خادم WINS.²", True),
        ("لسامبا 4، smbd فقط", True),
    ],
)
def test_mixed_lines(typed, right_to_left):
    assert to_logical([displayed(typed, right_to_left)], right_to_left) == [typed]


def test_a_ligature_is_never_reversed_inside():
    assert to_logical([["م", "لا", "س"]], True) == ["سلام"]


def test_brackets_named_as_they_look_are_turned():
    assert to_logical(["ب (ج) ا"], True) == ["ا (ج) ب"]


def test_brackets_around_a_latin_name_that_a_line_end_breaks():
    assert to_logical(["«ACME TOOLS ةكرش", "(EAST) SA»"], True) == ["شركة «ACME TOOLS", "(EAST) SA»"]
    assert to_logical(["Open Document ) ODF ةغيص", "طقف (Format"], True) == ["صيغة ODF ( Open Document", "Format) فقط"]


def test_a_lone_bracket_after_a_number_closes_it():
    assert to_logical(["سرزاب -(۵۴ هدام"], True) == ["ماده ۵۴)- بازرس"]


def test_a_hyphen_stays_with_the_latin_word_that_a_line_end_breaks():
    assert to_logical(["debian- ا", "ب installer"], True) == ["ا debian-", "installer ب"]


@given(
    st.lists(
        st.sampled_from([*WORDS, *LATIN, "15", "3-19", "٢٥", "12.5", "-", "/", ":", "(x64)", "(أ)", "A-4", "+5", "،"]),
        min_size=1,
        max_size=4,
    )
)
def test_a_checked_line_is_laid_out_as_the_page_shows_it(parts):
    page = displayed(" ".join(["في", *parts, "فقط"]), True)
    [read] = to_logical([page], True, doubtful=[])
    unturned = str.maketrans(")", "(")
    assert displayed(read, True).translate(unturned) == page.translate(unturned)


@pytest.mark.parametrize(
    ("page", "line_by_line", "number", "doubts"),
    [
        (["داوملا", "طقف 19-3"], False, "3-19", ["3-19"]),
        (["داوملا", "طقف 3-19"], True, "3-19", []),
        (["طقف 19-3 داوملا"], False, "3-19", []),
        (["داوملا", "طقف 2024/3/19"], False, "2024/3/19", []),
    ],
)
def test_a_range_that_starts_a_line_has_two_readings(page, line_by_line, number, doubts):
    doubtful = []
    assert " ".join(to_logical(page, True, line_by_line=line_by_line, doubtful=doubtful)) == f"المواد {number} فقط"
    assert doubtful == doubts


def test_an_address_keeps_its_closing_slash():
    assert to_logical(["https://a.example/b/ يف"], True, doubtful=[]) == ["في https://a.example/b/"]


def test_brackets_that_two_fonts_name_differently_are_paired():
    assert to_logical(["لاير (200( غلبم"], True) == ["مبلغ (200) ريال"]


def test_a_latin_paragraph_under_an_arabic_one_keeps_its_brackets():
    page = ["ريدم", "(Certified Senior", "Manager)"]
    assert " ".join(to_logical(page, True, doubtful=[])) == "مدير (Certified Senior Manager)"


def test_no_reading_parts_a_pair_of_brackets():
    page = "زا (General Embedding) bge لدم"
    assert to_logical([page], True, drawn_brackets=True, doubtful=[]) == ["مدل bge (General Embedding) از"]
