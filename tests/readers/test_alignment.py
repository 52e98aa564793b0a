from hypothesis import given
from hypothesis import strategies as st

from portal_extract.readers.alignment import Cursor, size_of


@given(st.lists(st.text("ab \u200b", max_size=6), min_size=1, max_size=6), st.integers(1, 9))
def test_each_text_gets_its_own_characters_however_the_source_is_cut(texts, step):
    source, cursor, got = " ".join(texts), Cursor(texts), [""] * len(texts)
    for start in range(0, len(source), step):
        for index, part in cursor.take(source[start : start + step]):
            got[index] += part
    assert "".join(got) == source
    assert list(map(size_of, got)) == list(map(size_of, texts))
