import pytest

from portal_extract.model import Element
from tests.text.documents import composed


def levels(listed):
    """Items that are all indented alike. A marker that ends in a colon stands for an item that does."""
    items = [(word.rstrip(":"), ":" if word.endswith(":") else ".") for word in listed.split()]
    elements = (
        Element("ListItem", f"{marker} the holder leaves{end}", level=1, marker=marker) for marker, end in items
    )
    return "".join(str(element.level) for element in composed(*elements))


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("١. أ. ب. ٢.", "1221"),
        ("أ- ١- ٢- ب- ج-", "12211"),
        ("۱- الف- ب- پ- ۲-", "12221"),
        ("1. (a) (i) (ii) (b) 2.", "123321"),
        ("(g) (h) (i) (j)", "1111"),
        ("1. 2.: - -", "1122"),
        ("1. 2. - -", "1111"),
        ("1. 2.: 1. 2.", "1111"),
        ("2. 3. b. c.", "1111"),
    ],
)
def test_a_series_that_starts_inside_another_is_a_level_down(listed, expected):
    assert levels(listed) == expected
