import pytest

from portal_extract.text.decoding import decode

ARABIC = "تعاد الأجهزة المستعارة في موعد أقصاه يوم الثلاثاء"
FRENCH = "L’œuvre prêtée coûte 5 € à l’unité, réglés dès le début."


@pytest.mark.parametrize(
    ("text", "encoding", "content_type"),
    [
        (ARABIC, "utf-8", ""),
        (ARABIC, "utf-8-sig", "text/html; charset=latin1"),
        (ARABIC, "utf-16", ""),
        (ARABIC, "cp1256", ""),
        (FRENCH, "cp1252", "text/html; charset=ISO-8859-1"),
        (FRENCH, "cp1252", ""),
        ("Cut short in <meta", "ascii", ""),
    ],
)
def test_text_comes_back_however_it_was_saved(text, encoding, content_type):
    assert decode(text.encode(encoding), content_type) == text
