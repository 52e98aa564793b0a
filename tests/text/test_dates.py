import pytest

from portal_extract.text.dates import parse_date


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2024-03-05", None, "2024-03-05"),
        ("2024-03-05T10:20:30.123Z", None, "2024-03-05T10:20:30Z"),
        (" 2024-03-05T10:20+03:30\n", None, "2024-03-05T10:20:00+03:30"),
        ("D:20240305102030+01'00'", None, "2024-03-05T10:20:30+01:00"),
        ("D:20240305102030Z00'00'", None, "2024-03-05T10:20:30Z"),
        ("D:20240305", None, "2024-03-05"),
        ("Tue, 05 Mar 2024 10:20:30 GMT", None, "2024-03-05"),
        ("Last updated on March 5th, 2024.", None, "2024-03-05"),
        ("Version 2 of 5 March 2024", None, "2024-03-05"),
        ("This page was last edited on 5 March 2024, at 10:20.", None, "2024-03-05"),
        ("05-Mar-2024", None, "2024-03-05"),
        ("Mis à jour le 1er août 2023", None, "2023-08-01"),
        ("Publié le 02/01/2020, modifié le 05/03/2024", "fr", "2024-03-05"),
        ("Updated 5 March 2024 (first published 2 January 2020)", "en", "2024-03-05"),
        ("25/03/2024", None, "2024-03-25"),
        ("03/25/2024", "en", "2024-03-25"),
        ("05.03.2024", None, "2024-03-05"),
        ("آخر تحديث: ٥ مارس ٢٠٢٤", None, "2024-03-05"),
        ("آخر تحديث: ٢٠٢٤/٠٣/٠٥م", None, "2024-03-05"),
        ("12 تشرين الثاني (نوفمبر) 2023", None, "2023-11-12"),
        ("3 جويلية 2022", None, "2022-07-03"),
        ("آخر تحديث: 1 رمضان 1445هـ", None, "2024-03-11"),
        ("في ١٠ من شهر ذي الحجة سنة ١٤٤٤", None, "2023-06-28"),
        ("1 Ramadan 1445 AH", None, "2024-03-11"),
        ("1445/09/01", None, "2024-03-11"),
        ("١\u200f/٩\u200f/١٤٢٠ هـ", "fa", "1999-12-09"),
        ("1 رمضان 1445 الموافق 12 مارس 2024", "ar", "2024-03-12"),
        ("آخرین به\u200cروزرسانی: ۱۲ مرداد ۱۴۰۳", None, "2024-08-02"),
        ("۳۰ اسفندماه ۱۴۰۳", None, "2025-03-20"),
        ("۱۴۰۳/۰۵/۱۲", "fa", "2024-08-02"),
        ("1403-05-12T08:00:00", "fa", "2024-08-02"),
        ("1403/05/12 ه.ش", None, "2024-08-02"),
        ("1403/05/12", "ar", "1983-02-25"),
        ("۵ ژوئن ۲۰۲۴", "fa", "2024-06-05"),
    ],
)
def test_a_date_is_read_in_any_calendar_script_and_language(text, language, expected):
    assert parse_date(text, language) == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("01/02/2024", None),
        ("01/02/2024", "en"),
        ("1403/05/12", None),
        ("1403/05/12", "fr"),
        ("01/02/03", "fr"),
        ("31 February 2024", "en"),
        ("۳۰ اسفند ۱۴۰۲", "fa"),
        ("March 2024", "en"),
        ("from 1 May 2020 to 3 June 2021", "en"),
        ("1601-01-01T00:00:00Z", None),
        ("1970-01-01T00:00:00Z", None),
        ("D:00000000000000", None),
        ("build 10.1.2.2024", "en"),
        ("", None),
    ],
)
def test_a_doubtful_or_impossible_date_is_unknown(text, language):
    assert parse_date(text, language) is None


def test_a_month_may_have_both_its_arabic_names():
    assert parse_date("١٢ أيلول/سبتمبر ٢٠٢٤م", "ar") == "2024-09-12"
