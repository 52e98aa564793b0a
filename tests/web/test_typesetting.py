import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from portal_extract.web.typesetting import (
    abridged,
    address,
    advice,
    code,
    direction,
    heading_path,
    isolated,
    marked,
    phrase,
)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("PDF هو الشكل المعتمد للطلبات", None, "rtl"),
        ("راجع HR Online", None, "rtl"),
        ("Staff call the form طلب in most offices", "en", "ltr"),
        ("An English abstract", "ar", "ltr"),
        ("١٢ / ٣", "ar", "rtl"),
        ("12 / 3", "fr", "ltr"),
    ],
)
def test_direction_follows_the_words_and_not_the_first_letter(text, language, expected):
    assert direction(text, language) == expected


def isolates(markup):
    return [node.text for node in BeautifulSoup(markup, "lxml").select("bdi")]


def test_each_arabic_step_of_an_address_is_decoded_and_keeps_its_place():
    markup = address(
        "https://intranet.example/%D9%84%D9%88%D8%A7%D8%A6%D8%AD/%D8%B9%D8%A7%D9%85-2024.pdf?a=%2F%E2%80%AE"
    )
    assert isolates(markup) == ["لوائح", "عام-2024"]
    assert BeautifulSoup(markup, "lxml").text == "https://intranet.example/لوائح/عام-2024.pdf?a=%2F%E2%80%AE"


def test_arabic_that_a_message_quotes_is_set_as_one_sentence():
    assert isolates(advice('It would read "هل قرأت PDF اليوم؟ نعم.". Run `replay`.')) == ['"هل قرأت PDF اليوم؟ نعم."']


def test_only_a_very_long_passage_is_abridged_and_it_says_by_how_much():
    assert abridged("<" * 4000) == "&lt;" * 4000
    assert (
        BeautifulSoup(abridged("a" * 9000), "lxml").text
        == f"{'a' * 1500}6,000 characters more, in the evidence{'a' * 1500}"
    )


def test_a_direction_override_is_shown_and_not_obeyed():
    assert isolates(phrase("10\u202e05")) == ["10‹U+202E›05"]


@given(
    st.lists(st.sampled_from(["<i>", "&lt;", '"', "`", " > ", "عام", "http://", "{}", "[", " ", "%3Ci%3E"])).map(
        "".join
    )
)
def test_portal_text_stays_text(text):
    for markup in (address(text), advice(text), heading_path(text), isolated(text), marked(text, [(1, 5)])):
        assert "<i" not in markup
    assert BeautifulSoup(f"<pre>x{code(text)}</pre>", "lxml").text == f"x{text}"
