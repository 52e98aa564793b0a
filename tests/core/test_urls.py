import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal_extract.utils import urls

tails = st.text("aZ/?&=%2Ff5 +#;.~لی\u200c", max_size=20)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTP://Intranet.Example:80", "http://intranet.example/"),
        ("https://reader:secret@h/a#top", "https://h/a"),
        ("http://h/%7ea%2fb?z=1&a=%d9%84", "http://h/~a%2Fb?z=1&a=%D9%84"),
        ("http://h/ل a", "http://h/%D9%84%20a"),
        ("http://[::1]:8080/", "http://[::1]:8080/"),
    ],
)
def test_canonical(url, expected):
    assert urls.canonical(url) == expected


@given(tails)
def test_canonical_and_masked_are_idempotent_and_readable_names_the_same_url(tail):
    url = urls.canonical(f"http://h/{tail}")
    assert urls.canonical(url) == url == urls.canonical(urls.readable(url))
    assert urls.masked(urls.masked(f"{url}&token=abc")) == urls.masked(f"{url}&token=abc")


def test_masking_hides_tokens_but_keeps_apart_what_only_a_token_tells_apart():
    assert urls.masked("http://h/a.pdf?v=2&access_token=abc") == "http://h/a.pdf?v=2&access_token=***"
    assert urls.masked("http://h/news.atom?key=2861e75c") == "http://h/news.atom?key=***"
    first, second = (urls.masked(f"http://h/get?token={token}") for token in ("first", "second"))
    assert first != second
    assert "first" not in first


@pytest.mark.parametrize(
    ("pattern", "url", "expected"),
    [
        ("/لوائح/*", "http://h/%D9%84%D9%88%D8%A7%D8%A6%D8%AD/a/b", True),
        ("/view?id=*", "http://h/view?id=7", True),
        ("/view?id=*", "http://h/viewXid=7", False),
        ("*.pdf", "http://h/A.PDF", True),
        ("/hr", "http://h/hr/pay", False),
        ("/hr/*", "http://h/hr", True),
        ("/hr/*", "http://h/hr?page=2", True),
        ("/hr/*", "http://h/hrm", False),
        ("/hr/pay", "http://h/hr/pay/", True),
        ("/مال\u06cc/۱۴۰۳/*", "http://h/مال\u064a/1403/s", True),
        ("/rémunération/*", "http://h/re%CC%81mune%CC%81ration/s", True),
        ("https://h/*", "http://h/a", False),
        ("*a" * 30 + "b", "http://h/" + "a" * 5000, False),
    ],
)
def test_patterns(pattern, url, expected):
    assert urls.matches((pattern,), url) is expected


@pytest.mark.parametrize("pattern", ["/all.zip", "http://portal.test/all.zip"])
def test_a_pattern_for_a_file_matches_the_files_inside_it(pattern):
    assert urls.matches((pattern,), "http://portal.test/all.zip#pay.pdf")
