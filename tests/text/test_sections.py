import pytest

from portal_extract.model import Element, Reading
from portal_extract.text.compose import compose
from portal_extract.text.openers import is_article_heading
from portal_extract.text.render import plain_text
from portal_extract.text.sections import article_of, split_sections
from tests.text.documents import composed, paths


@pytest.mark.parametrize(
    "line",
    [
        "المادة 14 — إشعار الاستقالة",
        "المادة الأولى",
        "المادة الحادية والعشرون: الإجازات",
        "المادة الثانية عشرة بعد المائة",
        "الْمَادَّةُ الثَّالِثَةُ",
        "المـــادة (١٤) مكرر",
        "مادة ( 7 مكرراً )",
        "المادة رقم 3 التعريفات",
        "الباب الثاني - الأجور",
        "الفصل الأول\nأحكام عامة",
        "ماده ۵",
        "ماده۵ـ تعاریف",
        "ماده واحده",
        "فصل بیست و یکم: مقررات پایانی",
        "فصل سوم",
        "Article 14",
        "Article\xa014\xa0: Préavis",
        "ARTICLE PREMIER",
        "Article 1er – Objet",
        "Art. 5 bis",
        "Article L. 1234-5",
        "Article 9 (abrogé)",
        "Article 3 Notice of resignation",
        "Article Twenty-One",
        "Chapitre IV : Des congés",
        "TITRE Ier",
        "Sous-section 2",
        "Section 4.2 Passwords",
        "§ 12",
        "Annex B",
        "المادة /5/",
        "المادة «5»",
        "المادة: 5",
        "المادة - 5 - التعريفات",
        "Article-5",
        "Article 1 er",
        "Article 12a",
        "Article\xa0 5",
    ],
)
def test_an_opener_on_a_line_of_its_own_becomes_a_heading(line):
    _, opener, body = composed("Before.", line, "Body.")
    assert (opener.type, opener.text, body.section) == ("Title", line, " ".join(line.split()))


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("ماده ۵- دانشجو باید در مهلت مقرر ثبت\u200cنام کند.", "ماده ۵"),
        ("ماده ۵ ـ دانشجو باید در مهلت مقرر ثبت\u200cنام کند.", "ماده ۵"),
        ("المادة الأولى: يقصد بالعبارات الآتية المعاني المبينة أمامها:", "المادة الأولى"),
        ("Article 14 : Le salarié prévient son employeur par écrit.", "Article 14"),
        ("Article 14 bis (nouveau). - Le salarié prévient son employeur.", "Article 14 bis"),
        ("Article 14 L’employeur répond par écrit sous huit jours.", "Article 14"),
        ("Article 2. " + "Staff give notice in writing " * 20, "Article 2"),
    ],
)
def test_an_opener_that_runs_on_starts_a_section_and_stays_a_paragraph(line, label):
    _, opener, body = composed("Before.", line, "Body.")
    assert (opener.type, opener.text, opener.section, body.section) == ("NarrativeText", line, label, label)


@pytest.mark.parametrize(
    "line",
    [
        "Article 14 of the Labour Code applies to trainees.",
        "Article 14 provides otherwise",
        "Article 14.2 does not apply here.",
        "Article 14, paragraph 2, is repealed.",
        "Article 14(2) applies to trainees.",
        "Article 14(a) applies to trainees.",
        "Article 14 - as amended - applies to trainees.",
        "Article 6 ECHR requires a fair hearing.",
        "Article 14's second paragraph is repealed.",
        "Articles 14 and 15",
        "Article 14: see Annex B",
        "Article 14 du Code du travail",
        "Part of the fee is refunded.",
        "Part A is filled in by the applicant.",
        "Schedule a meeting",
        "Section: 12 employees",
        "Article: 2024-15",
        "المادة 5 لا تسري على المتدربين",
        "Contents",
        "Exception",
        "Title: Head of department",
        "Introduction: staff must read all of these rules first.",
        "المادة 14 من نظام العمل",
        "المادة 14 تنص على خلاف ذلك.",
        "المادة الأولى تسري على جميع الموظفين.",
        "المادة الكيميائية خطرة",
        "ماده ۵ این آیین\u200cنامه اصلاح می\u200cشود.",
        "ماده ۵ قانون کار",
        "بخش دولتی",
        "Article 14 — Notice ........ 7",
        "المادة 14: الاستقالة\t٧",
    ],
)
def test_a_citation_or_a_contents_line_starts_nothing(line):
    assert [(e.type, e.section) for e in composed("# Rules", line, "Body.")[1:]] == [("NarrativeText", "Rules")] * 2


@pytest.mark.parametrize("levels", [("", ""), ("## ", "### "), ("## ", "## "), ("## ", ""), ("", "## "), ("# ", "## ")])
def test_sections_are_the_same_however_the_articles_were_styled(levels):
    chapter, article = levels
    lines = ["# Rules", f"{chapter}Chapter 1", f"{article}Article 1", "a", f"{article}Article 2", "b"]
    assert paths(*lines, f"{chapter}Chapter 2", f"{article}Article 3", "c") == [
        "Rules",
        "Rules > Chapter 1",
        "Rules > Chapter 1 > Article 1",
        "Rules > Chapter 1 > Article 2",
        "Rules > Chapter 2",
        "Rules > Chapter 2 > Article 3",
    ]


@pytest.mark.parametrize(
    ("lines", "last_path"),
    [
        (["# A", "## B", "### C", "## D"], "A > D"),
        (["# A", "## Leave", "Article 1", "x", "## Pay", "Article 2"], "A > Pay > Article 2"),
        (["# A", "## Article 1", "### Procedure"], "A > Article 1 > Procedure"),
        (["# A", "## Article 1", "### Procedure", "Article 2"], "A > Article 2"),
        (["# A", "## Préambule", "x", "Article 1"], "A > Article 1"),
        (["بخش اول", "فصل اول", "x", "فصل دوم"], "بخش اول > فصل دوم"),
        (["فصل اول", "بخش اول", "x", "فصل دوم"], "فصل دوم"),
        (["الباب الأول", "الفصل الأول", "المادة 1", "x", "الباب الثاني"], "الباب الثاني"),
        (["Chapter 1", "Article 1", "x", "Annex A", "Article 1"], "Annex A > Article 1"),
        (["Article 4", "Article 4.1", "x", "Article 4.2"], "Article 4 > Article 4.2"),
        (["البند الأول", "x", "البند الثاني"], "البند الثاني"),
        (["المادة 1", "البند الأول", "x"], "المادة 1"),
        (["# A", "تبصره ۱", "x", "تبصره ۲"], "A > تبصره ۲"),
        (["## Article 1", "x", "## Exceptions"], "Exceptions"),
    ],
)
def test_headings_nest(lines, last_path):
    assert paths(*lines)[-1] == last_path


@pytest.mark.parametrize(
    "exception",
    ["تبصره ۱- دانشجویان ترم آخر مستثنا هستند.", "تبصره", "## تبصره ۲", "### Exception", "### Exceptions", "استثناء:"],
)
def test_an_exception_stays_with_its_article(exception):
    first, second = split_sections(composed("## ماده ۵", "Rule.", exception, "Unless.", "## ماده ۶", "Next."))
    assert [element.section for element in first] == ["ماده ۵"] * 4
    assert second[0].section == "ماده ۶"


def test_a_table_of_contents_without_page_numbers_starts_nothing():
    contents = ["Chapter 1", "Article 1: Scope", "Article 2: Loans"]
    body = ["Chapter 1", "Article 1: Scope", "a", "Article 2: Loans", "b"]
    assert paths(*contents, *body) == ["", "Chapter 1", "Chapter 1 > Article 1: Scope", "Chapter 1 > Article 2: Loans"]


def test_repealed_articles_in_a_row_are_no_table_of_contents():
    assert paths("Article 1 (abrogé)", "Article 2 (abrogé)") == ["Article 1 (abrogé)", "Article 2 (abrogé)"]


def test_the_new_wording_that_an_amendment_quotes_stays_in_the_amending_article():
    lines = ["Article 1", "The text is replaced by:", "Article 9: Loans last a week at most.", "Article 2", "x"]
    assert paths(*lines) == ["Article 1", "Article 2"]


def test_articles_with_no_punctuation_after_the_number_count_when_numbered_in_turn():
    lines = [
        "مادة (1) تسري هذه اللائحة على الجميع.",
        "مادة (2) يعاد الجهاز يوم الثلاثاء.",
        "مادة (9) تحدد الجزاء المقرر.",
    ]
    assert paths(*lines) == ["مادة (1)", "مادة (2)"]


def test_an_automatic_number_opens_an_article_but_a_listed_link_does_not():
    numbered = Element("ListItem", "المادة 3 يعاد الجهاز يوم الثلاثاء.", level=1, marker="المادة 3")
    elements = compose(Reading([numbered, Element("ListItem", "المادة 9", level=1)])).elements
    assert [element.section for element in elements] == ["المادة 3", "المادة 3"]


def test_articles_parted_only_by_line_breaks_get_their_sections_and_the_same_text():
    text = "Article 1\nLoans follow\nArticle 7. They last a week.\nArticle 2: Staff sign for every loan.\nAlways."
    elements = composed(text)
    assert [(e.type, e.section) for e in elements] == [
        ("Title", "Article 1"),
        ("NarrativeText", "Article 1"),
        ("NarrativeText", "Article 2"),
    ]
    assert plain_text(elements) == text


def test_neighbours_with_the_same_heading_are_two_sections():
    assert paths("## Example", "a", "## Example", "b") == ["Example", "Example"]


def test_an_element_without_an_anchor_takes_that_of_its_section():
    elements = [
        Element("Title", "Loans", level=1, anchor="loans"),
        Element("NarrativeText", "a", anchor="own"),
        Element("NarrativeText", "b"),
        Element("Title", "Fees", level=1),
        Element("NarrativeText", "c"),
    ]
    assert [element.anchor for element in compose(Reading(elements)).elements] == ["loans", "own", "loans", None, None]


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("( المادة الثانية )", "المادة الثانية"),
        ("(مادة (٢))", "مادة (٢)"),
        ("\u200cماده ۶", "ماده ۶"),
        ("ماده\u200cی ۴", "ماده\u200cی ۴"),
        ("مادهٔ ۴", "مادهٔ ۴"),
        ("ﺍﻟﻤﺎﺩﺓ 5", "المادة 5"),
        ("Article 2³", "Article 2"),
        ("## Article 2[1] : Objet", "Article 2 : Objet"),
        ("## Article 3¶", "Article 3"),
        ("Article L. 1234-5", "Article L. 1234-5"),
    ],
)
def test_brackets_joiners_and_note_marks_hide_no_opener(line, label):
    assert paths("Article 1", "a", line, "b") == ["Article 1", label]


def test_a_reference_in_brackets_starts_nothing():
    assert paths("Article 1", "a", "(Article 9)", "(المادة 9 من النظام)", "b") == ["Article 1"]


def test_a_heading_under_a_bare_number_is_its_name():
    lines = ["## الفصل الأول", "## أحكام عامة", "### المادة 1", "### التعريفات", "نص", "## تبصرهٔ ۲", "نص"]
    assert paths(*lines) == ["الفصل الأول أحكام عامة", "الفصل الأول أحكام عامة > المادة 1 التعريفات"]
    assert paths("## Article 8 (abrogé)", "## Contacts", "x") == ["Article 8 (abrogé)", "Contacts"]


def test_a_short_table_of_contents_with_its_own_heading_starts_nothing():
    assert paths("Sommaire", "Article 1", "Article 2", "x", "Article 1", "a", "Article 2") == [
        "",
        "Article 1",
        "Article 2",
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["مادة (1)", "نص.", "مادة (2) لا يجوز تمديد الإعارة.", "إلا بإذن.", "مادة (3)"],
            ["مادة (1)", "مادة (2)", "مادة (3)"],
        ),
        (["ماده ۱ در این متن ابزار یعنی دستگاه.", "ماده ۲- مهلت امانت یک هفته است."], ["ماده ۱", "ماده ۲"]),
        (["Article 1", "a", "Article 2 - le salarié prévient par écrit."], ["Article 1", "Article 2"]),
        (["Article 1", "a", "Article 2 applies to trainees."], ["Article 1"]),
        (["المادة 1", "المادة 2 لا تسري على المتدربين.", "نص.", "المادة 2"], ["المادة 1", "المادة 2"]),
    ],
)
def test_a_doubtful_opener_counts_where_it_fills_a_gap_in_the_numbers(lines, expected):
    assert paths(*lines) == expected


@pytest.mark.parametrize("line", ["Première partie", "DEUXIEME PARTIE : Des congés", "Sec. 5", "Chap. II – Leave"])
def test_an_ordinal_may_come_first_and_a_keyword_may_be_short(line):
    assert paths("Text.", line, "Text.") == ["", line]


@pytest.mark.parametrize("line", ["Première partie du salaire versée en mai.", "Sec. 5 of the Act applies."])
def test_a_sentence_that_starts_like_those_opens_nothing(line):
    assert paths("Text.", line, "Text.") == [""]


def test_an_article_may_stand_behind_the_number_of_a_list():
    assert paths("1. Article 1", "By Tuesday.", "2. Article 2", "Fines.") == ["1. Article 1", "2. Article 2"]
    assert paths("1. Article 1\nTools return by Tuesday.", "2. Article 2\nFines are due then.") == [
        "1. Article 1",
        "2. Article 2",
    ]


def test_a_numbered_list_of_cited_articles_opens_none():
    assert paths("1. Article 1", "2. Article 2", "Text.") == [""]
    assert paths("1. Article 5", "Text.", "2. Article 9", "Text.") == [""]
    assert paths("Article 7", "1. Article 1: It is now repealed.", "2. Article 2: It is now amended.") == ["Article 7"]


@pytest.mark.parametrize(
    ("heading", "number"),
    [
        ("المادة التاسعة بعد المائة", "109"),
        ("مادة (٥) مكرراً", "5 bis"),
        ("ماده ۱۲ مکرر", "12 bis"),
        ("Article premier", "1"),
        ("Article 5 bis", "5 bis"),
        ("Article XIV", "14"),
        ("Article L. 1234-5", "1234-5"),
        ("Rule 4.2", "4.2"),
        ("Section 13A", "13A"),
        ("§ 7", "7"),
    ],
)
def test_an_article_has_its_number_in_plain_digits(heading, number):
    title, opening, text = composed("# Staff rules", f"## {heading}", "Leave is thirty days.")
    assert is_article_heading(heading)
    assert (opening.division, opening.number, opening.article) == ("article", number, number)
    assert (text.division, text.number, text.article) == (None, None, number)
    assert title.article is None


def test_an_article_holds_its_sections_and_a_chapter_is_no_article():
    lines = "# Chapter 1", "## Article 1", "### Section 1", "Dues are paid yearly.", "# Chapter 2", "It has none."
    assert [each.article for each in composed(*lines) if each.type != "Title"] == ["1", None]
    assert not any(map(is_article_heading, ["Chapter 2", "Article 5 of the law applies.", "Articles of association"]))


def test_a_tunisian_article_is_told_from_a_chapter_by_its_figures():
    text = "يتمتع العامل بعطلة سنوية."
    assert composed("الفصل الأول", text, "الفصل 2", text, "الفصل 3", text)[-1].article == "3"
    assert composed("الفصل الأول", text, "الفصل الثاني", text)[-1].article is None


def test_an_element_from_an_older_store_gets_its_article_from_its_path():
    assert article_of(Element("NarrativeText", "x", section="Law > Article 5 bis: Leave > Scope")) == "5 bis"
    assert article_of(Element("NarrativeText", "x", section="Law > Chapter 5")) is None
