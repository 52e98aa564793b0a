"""Notices of repeal, and the many sentences that use the same words of another text."""

import pytest

from portal_extract.model import Element, Reading
from portal_extract.text.compose import compose
from portal_extract.text.repeal import in_name, is_repealed_article, notice_of
from portal_extract.text.sections import split_sections

RULE = "Staff get thirty days of leave in a year."


def content(*lines):
    """A line that starts with # is a heading."""
    elements = [
        Element("Title", line[1:], level=2) if line.startswith("#") else Element("NarrativeText", line)
        for line in lines
    ]
    return compose(Reading([Element("Title", "Leave rules", level=1), *elements]))


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("This text was repealed on 1 March 2024.", "repealed"),
        ("Note: This policy has been superseded by the Staff Handbook.", "superseded"),
        ("This Act is no longer in force.", "repealed"),
        ("REPEALED", "repealed"),
        ("Status\tRevoked", "repealed"),
        ("Replaced by Regulation 4 of 2024", "superseded"),
        ("Texte abrogé", "repealed"),
        ("Abrogé par le décret n° 2024-12", "repealed"),
        ("Le présent règlement n’est plus en vigueur.", "repealed"),
        ("Ce texte a été remplacé par l'arrêté du 3 mai.", "superseded"),
        ("ملغى", "repealed"),
        ("حالة التشريع: ملغي", "repealed"),
        ("الحالة لاغي", "repealed"),
        ("أُلغي هذا القانون بموجب القانون رقم 5 لسنة 2020", "repealed"),
        ("تم إلغاء هذه اللائحة بالقرار رقم 9", "repealed"),
        ("وضعیت: منسوخ", "repealed"),
        ("این آیین\u200cنامه به موجب مصوبه شماره ۱۲ لغو شده است.", "repealed"),
        ("An Act to repeal the Leave Act 1990.", None),
        ("The regulation of 2019 is repealed.", None),
        ("This regulation repeals and replaces that of 2019.", None),
        ("This Act will be repealed on 1 March 2090.", None),
        ("Repealed in part by Act 7.", None),
        ("Superseded by: N/A", None),
        ("Superseded by:", None),
        ("Repealed provisions are shown in italics.", None),
        ("Vu la loi n° 90-11, abrogée par la loi n° 20-05 ;", None),
        ("Texte partiellement abrogé", None),
        ("وعلى القانون رقم 8 لسنة 1980 الملغى،", None),
        ("ألغى هذا القانون القانون رقم 5", None),
        ("الحالة: ساري", None),
        ("این آیین\u200cنامه جایگزین آیین\u200cنامه قبلی است.", None),
    ],
)
def test_a_line_above_the_first_article(line, kind):
    assert notice_of(content(line, "#Article 1", RULE, "#Article 2", RULE)) == (kind and (kind, line))


def test_a_notice_inside_an_article_or_a_table_of_contents_is_not_about_the_document():
    assert notice_of(content("#Article 1", "Repealed.", "#Article 2", RULE)) is None
    assert notice_of(content(*[RULE] * 20, "Repealed.")) is None


def test_an_entry_that_was_replaced_does_not_mark_its_page():
    assert notice_of(content("#Forms", "Travel request", "Superseded by TravelDesk", RULE)) is None
    assert notice_of(content("#Travel", "Superseded by TravelDesk", RULE))
    assert notice_of(content("#Travel", "Issued by the Board", "Superseded by the Mobility Policy", RULE))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Leave Act 1990 (repealed)", "repealed"),
        ("Leave Act 1990 (repealed 1.4.2020)", "repealed"),
        ("[Superseded] Travel policy", "superseded"),
        ("Règlement des congés – abrogé", "repealed"),
        ("نظام العمل الملغى", "repealed"),
        ("قانون کار (منسوخ)", "repealed"),
        ("لائحة الإجازات ملغاة", "repealed"),
        ("لائحة الرحلات الملغاة", None),
        ("القوانين الملغاة", None),
        ("نموذج استرداد الشيك الملغى", None),
        ("Repealed laws", None),
        ("repealed", None),
        ("Replaced by the regulation of 2024", None),
        ("Article 8 (repealed)", None),
        ("Loi abrogeant le décret de 1990", None),
        ("قرار بإلغاء لائحة السفر", None),
        ("Leave Act (repealed in part)", None),
    ],
)
def test_a_title_or_the_label_of_a_link(name, kind):
    assert in_name(name) == kind


@pytest.mark.parametrize(
    ("lines", "is_repealed"),
    [
        (["#Article 2 (repealed)"], True),
        (["#Article 2 – Sick leave (abrogé)", RULE], True),
        (["#Article 2", "[Repealed by Act 7 of 2020]"], True),
        (["#Article 2", "(Supprimé)", ". . . . ."], True),
        (["Art. 2. [Abrogé] <L 2005-12-06>"], True),
        (["#المادة 2 ملغاة (ألغيت بموجب قانون 25/2025)"], True),
        (["#ماده ۲ (منسوخ)", RULE], True),
        (["#Article 2 – Repealed laws", RULE], False),
        (["#Article 2", "The regulation of 2019 is repealed."], False),
        (["#Article 2", "(Repealed)", RULE], False),  # only its first paragraph
        (["#المادة 2", "يُلغى القانون رقم 8 لسنة 1980."], False),
    ],
)
def test_an_article_that_says_it_is_repealed(lines, is_repealed):
    first, last = ("#Article 1", "#Article 3") if lines[0][1].isascii() else ("#المادة 1", "#المادة 3")
    sections = split_sections(content(first, RULE, *lines, last, RULE).elements)
    assert list(map(is_repealed_article, sections)) == [False, False, is_repealed, False]


def test_the_articles_of_a_repealed_chapter_are_repealed():
    lines = ("#Chapter 1 (repealed)", "#Article 1", RULE, "#Chapter 2", "#Article 2", RULE)
    marks = list(map(is_repealed_article, split_sections(content(*lines).elements)))
    assert marks == [False, True, True, False, False]
