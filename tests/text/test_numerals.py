import pytest

from portal_extract.text.numerals import STYLES, format_number


@pytest.mark.parametrize(
    ("number", "style", "expected"),
    [
        (-3, "decimal", "-3"),
        (7, "decimal-leading-zero", "07"),
        (1994, "upper-roman", "MCMXCIV"),
        (49, "lower-roman", "xlix"),
        (4000, "upper-roman", "4000"),
        (26, "lower-alpha", "z"),
        (28, "upper-alpha", "AB"),
        (0, "lower-alpha", "0"),
        (18, "lower-greek", "σ"),
        (45, "arabic-indic", "٤٥"),
        (45, "persian", "۴۵"),
        (3, "arabic-abjad", "ج"),
        (3, "arabic-alpha", "ت"),
        (3, "persian-alpha", "پ"),
        (5, "no-such-style", "5"),
    ],
)
def test_numbers_read_as_displayed(number, style, expected):
    assert format_number(number, style) == expected


@pytest.mark.parametrize("style", sorted(STYLES))
def test_no_two_items_of_a_list_get_the_same_number(style):
    assert len({format_number(number, style) for number in range(200)}) == 200
