"""What only the whole document can tell."""

import random

import pytest

from portal_extract import extract
from portal_extract.model import Element, PageBox, TextStyle
from portal_extract.text.openers import read_opener
from portal_extract.text.render import plain_text
from tests.readers.office.files import docx, paragraph, run
from tests.text.documents import composed, content, path_of, paths

RULE = "Every request is made in writing and goes to the head of the department."
ARABIC_RULE = "يقدم الطلب كتابة إلى رئيس القسم قبل الموعد بأسبوع على الأقل."


@pytest.mark.parametrize(
    ("line", "number", "inserted"),
    [
        ("المادة الحادية والعشرون بعد المائة", (121,), ""),
        ("المادة الثانية عشرة", (12,), ""),
        ("المادة الثلاثون بعد المائتين", (230,), ""),
        ("المادة 115 - مكرر2", (115,), "مكرر2"),
        ("ماده سی و سوم", (33,), ""),
        ("ماده \u200c۴. خسارت کسر می\u200cشود.", (4,), ""),
        ("ماده ۲ (\u200cاصلاحی)\u200c- اعضا را وزیر برمی\u200cگزیند.", (2,), ""),
        ("(المادة الثالثة) يلغى كل حكم يخالف ذلك.", (3,), ""),
        ("( الباب الأول )", (1,), ""),
        ("Article quatre-vingt-deux", (82,), ""),
        ("Part Eleven", (11,), ""),
        ("TITRE IER", (1,), ""),
        ("TITRE IerBIS. - Des objectifs", (1,), "bis"),
        ("Chapter XIV", (14,), ""),
        ("Annex C", (3,), ""),
        ("Art. II.3. La liberté est la règle.", (2, 3), ""),
        ("Art. 22ter. [1 Chacun y a droit.]1", (22,), "ter"),
        ("Article 3 bis AA", (3,), "bis aa"),
        ("Article 411 quinquiès. (Ajouté en 1985)", (411,), "quinquies"),
        ("Article L. 1234-5", (1234, 5), ""),
    ],
)
def test_numbers_are_read_in_words_and_figures(line, number, inserted):
    opener = read_opener(line)
    assert (opener.number, opener.inserted) == (number, inserted)


def test_a_paragraph_sign_is_part_of_its_article_and_else_an_article():
    lines = [
        "Art. 1. § 1er. Le guichet ouvre à huit heures.",
        "§ 2. Il ferme le lundi matin.",
        "Art. 2. Le badge est dû.",
    ]
    assert paths(*lines) == ["Art. 1", "Art. 2"]
    assert paths("§ 1", RULE, "§ 2", RULE) == ["§ 1", "§ 2"]


def test_the_numbering_tells_whether_sections_hold_articles_or_articles_hold_sections():
    first, second = "Section 1. Dues are paid in May.", "Section 2. Arrears end a membership."
    bylaws = ["Article I", first, second, "Article II", first, second]
    assert paths(*bylaws)[-3:] == ["Article II", "Article II > Section 1", "Article II > Section 2"]
    code = ["Section 1", "Article 1", RULE, "Article 2", RULE, "Section 2", "Article 3", RULE]
    assert paths(*code)[-1] == "Section 2 > Article 3"


def test_an_unusual_order_of_divisions_is_learnt():
    lines = ["القسم الأول", "الباب الأول", "المادة 1", ARABIC_RULE, "الباب الثاني", "المادة 2", ARABIC_RULE]
    assert (
        paths(*lines, "القسم الثاني", "الباب الأول", "المادة 3", ARABIC_RULE)[-1]
        == "القسم الثاني > الباب الأول > المادة 3"
    )


@pytest.mark.parametrize("join", [list, lambda lines: ["\n".join(lines)]])
def test_budget_heads_in_an_article_are_no_chapters(join):
    heads = [
        "تقسم النفقات إلى ما يلي:",
        "الباب الأول: الأجور.",
        "الباب الثاني: السلع والخدمات العامة.",
        "الباب الثالث: الصيانة.",
    ]
    lines = ["الباب الأول", "المادة 1", *join(heads), "المادة 2", ARABIC_RULE, "الباب الثاني", "المادة 3", ARABIC_RULE]
    assert [path for path in paths(*lines) if "المادة" in path] == [
        "الباب الأول > المادة 1",
        "الباب الأول > المادة 2",
        "الباب الثاني > المادة 3",
    ]


def test_a_table_of_contents_with_names_and_ranges_opens_nothing():
    contents = ["*Chapter 1 (1-1)", "*Scope (1-1)", "*Chapter 2 (2-2)", "*Fees (2-2)", RULE]
    body = ["Chapter 1", "Scope", "Article 1", RULE, "Chapter 2", "Fees", "Article 2", RULE]
    assert paths("# Rules", *contents, *body)[1:] == [
        "Rules > Chapter 1 Scope",
        "Rules > Chapter 1 Scope > Article 1",
        "Rules > Chapter 2 Fees",
        "Rules > Chapter 2 Fees > Article 2",
    ]


def test_repealed_articles_of_a_compilation_are_no_table_of_contents():
    first = ["## Loans", "Article 1", RULE, "Article 2 (repealed)", "Article 3 (repealed)", "Article 4", RULE]
    second = ["## Fees", *(line for number in range(1, 5) for line in (f"Article {number}", RULE))]
    assert "Loans > Article 3 (repealed)" in paths(*first, *second)


def test_the_divisions_of_one_regulation_end_with_it():
    lines = ["# بخش سوم", "## مقررات کتابخانه", "بخش اول. امانت", "ماده ۱. امانت دو هفته است.", "بخش دوم. جریمه"]
    lines += ["ماده ۲. دیرکرد جریمه دارد.", "## مقررات ورزشگاه", "ماده ۱. ورود با کارت است."]
    assert path_of("دیرکرد", *lines) == "بخش سوم > مقررات کتابخانه > بخش دوم. جریمه > ماده ۲"
    assert path_of("ورود", *lines) == "بخش سوم > مقررات ورزشگاه > ماده ۱"


def test_a_second_text_is_not_in_the_last_chapter_of_the_first():
    lines = ["Chapter 1", "Article 1", RULE, "Chapter 2", "Article 2", RULE, "Article 1", "Another text begins here."]
    assert path_of("Another", *lines) == "Article 1"


def test_several_quoted_articles_stay_in_the_amending_one():
    quoted = [f"Art. {number}. Le prêt dure une semaine." for number in (14, 15, 16)]
    lines = ["Art. 1. Le chapitre est remplacé par ce qui suit :", *quoted, "Art. 2. Le reste est abrogé."]
    assert paths(*lines) == ["Art. 1", "Art. 2"]


def test_a_number_that_is_repeated_over_an_amendment_note_opens_one_section():
    assert paths("Article 1", RULE, "Article 2", "Amended in May.", "Article 2", RULE) == ["Article 1", "Article 2"]


def test_an_ordinal_may_run_into_its_sentence():
    lines = [
        "المادةاألولى تسري اللائحة على الجميع.",
        "المادة الثانية،في حال الغياب يحسم الأجر.",
        "المادة الثالثةمع مراعاة ما سبق تنشر اللائحة.",
    ]
    assert paths(*lines, "المادة الرابعة", ARABIC_RULE)[1:] == ["المادة الثانية", "المادة الثالثة", "المادة الرابعة"]


def test_the_sections_of_an_act_take_their_side_headings():
    lines = ["Short title.", "1.—This Act may be cited as the Moorings Act.", "Fees.", "2.—(1) A fee is due each May."]
    lines += ["(2) Schools pay no fee.", "3.—The harbour master keeps a register."]
    assert paths("# Moorings Act", *lines)[1:] == [
        f"Moorings Act > {p}" for p in ("Short title > 1.", "Fees > 2.", "3.")
    ]
    assert path_of("Fees.", *lines) == path_of("Schools", *lines)


def test_numbered_paragraphs_and_lists_are_no_headings():
    lines = ["Bring these:", "1. Passport", "2. Photograph", RULE, f"1. {RULE}", f"2. {RULE}", f"3. {RULE}"]
    assert paths(*lines) == [""]


def test_a_last_line_with_no_full_stop_stays_in_its_article():
    lines = ["Article 1", RULE, "Repealed in part", "Article 2", RULE, "Article 3", RULE]
    assert path_of("Repealed", *lines) == "Article 1"


def test_a_bold_line_names_a_group_of_articles_or_stays_in_its_article():
    lines = ["*Leave", "Article 1", RULE, "*Sick leave", "A note is due on the third day.", "Article 2", RULE]
    lines += ["Article 3", RULE, "*Pay", "Article 4", "Pay is monthly.", "Article 5", RULE]
    assert path_of("A note", "# Rules", *lines) == "Rules > Leave > Article 1"
    assert path_of("monthly", "# Rules", *lines) == "Rules > Pay > Article 4"


@pytest.mark.parametrize(
    ("lines", "last"),
    [
        (["^Travel", "*Booking", RULE, "*Refunds", RULE], "Travel > Refunds"),
        (["*أولاً: الحجز", ARABIC_RULE, "*ثانياً: الاسترداد", ARABIC_RULE], "ثانياً: الاسترداد"),
        (["1. Scope", RULE, "2. Hours", RULE, "2.1 Core hours", RULE], "2. Hours > 2.1 Core hours"),
        (["*I. GENERAL", "*1. Scope", RULE, "*2. Keys", RULE, "*II. FEES", "*1. Rent", RULE], "II. FEES > 1. Rent"),
        (["# A", "## B", RULE, "*Example:", RULE, "*Example:", RULE], "A > B"),
        (["# A", RULE, "*Staff must sign.", RULE, "*Guests must not.", RULE], "A"),
    ],
)
def test_headings_that_only_their_look_or_their_number_marks(lines, last):
    assert paths(*lines)[-1] == last


def test_two_languages_side_by_side_share_their_sections():
    lines = ["Article 1", "المادة 1", RULE, ARABIC_RULE, "Article 2", "المادة 2", "Pay is monthly.", "الأجر شهري."]
    assert paths(*lines) == ["Article 1 / المادة 1", "Article 2 / المادة 2"]


def test_hard_wrapped_lines_are_joined():
    lines = ["Article 1 - Every visitor to the workshop and to the laboratories wears", "safety shoes."]
    lines += ["Article 2 - The cutting machine may be started by a trainee only while", "a trainer is present."]
    assert [each.text for each in composed(*lines)] == [" ".join(lines[:2]), " ".join(lines[2:])]


def test_the_lines_of_an_address_are_not_joined():
    lines = ["The Office of the Registrar for Undergraduate and Graduate Studies"] * 4
    assert len(composed(*lines)) == 4


def test_a_point_is_joined_to_its_marker():
    assert [(e.type, e.text) for e in composed("(c)", "it is lost.")] == [("ListItem", "(c) it is lost.")]


def test_an_article_that_starts_in_a_paragraph_is_cited_on_its_own_page():
    text = f"Article 1. {RULE}\nArticle 2. {RULE}"
    boxes = (PageBox(1, (0, 0, 9, 9)), PageBox(2, (0, 0, 5, 5), text.index("Article 2")))
    parts = composed(Element("NarrativeText", text, 1, box=boxes[0].box, boxes=boxes))
    assert [(part.page, part.boxes) for part in parts] == [(1, boxes[:1]), (2, (PageBox(2, (0, 0, 5, 5)),))]


def test_a_key_outlives_the_rewording_of_every_heading_above_an_article():
    old = content("# Rules", "## Leave", "Article 1: Notice", RULE, "Article 2", RULE).section_keys
    new = content("# Staff rules", "## Absence", "Article 1: Resignation", RULE, "Article 2", RULE).section_keys
    assert old["Rules > Leave > Article 1: Notice"] == new["Staff rules > Absence > Article 1: Resignation"]
    assert len(set(old.values())) == len(old)


@pytest.mark.parametrize("seed", range(4))
def test_no_word_is_lost_or_moved_whatever_the_lines(seed):
    generator = random.Random(seed)
    forms = ["Article {}", "Chapter {}", "Section {}. " + RULE, "{}. Scope", "*{}.1 Fees", "## Article {} bis", "§ {}"]
    forms += [
        "المادة {} " + ARABIC_RULE,
        "الباب {}:",
        "{}.—(1) " + RULE,
        "Annex {}",
        "^Law No. {} of 2020",
        "# Part {}",
    ]
    forms += [
        "Article {}\nScope\n" + RULE,
        "({})",
        "*Leave",
        "Contents",
        "It reads as follows:",
        "تبصره {}",
        "I. FEES",
        RULE,
    ]
    for _ in range(150):
        lines = [generator.choice(forms).format(generator.randint(1, 3)) for _ in range(generator.randint(1, 25))]
        assert plain_text(composed(*lines)).split() == " ".join(line.lstrip("#*^") for line in lines).split()


@pytest.mark.parametrize("seed", range(3))
def test_odd_lines_of_any_type_break_nothing(seed):
    generator = random.Random(seed)
    words = [
        "Article",
        "المادة",
        "الباب",
        "Section",
        "Annex",
        "Exception",
        "Law",
        "§",
        "1",
        "2",
        "٣",
        "²",
        "I",
        "bis",
        "أولاً",
    ]
    words += [*".:-–()[]\n\t\xa0ـً¶\u200c", ".—", "(1)", "on", "الأولى", "Updated", "2020", RULE]
    kinds = ["Title", "NarrativeText", "NarrativeText", "NarrativeText", "ListItem", "Footnote"]
    for _ in range(300):
        elements = [
            Element(
                generator.choice(kinds),
                generator.choice(["", " "]).join(generator.choices(words, k=generator.randint(1, 4))),
                level=generator.randint(1, 2),
                from_layout=generator.choice([False, True]),
                style=TextStyle(generator.random() < 0.3, generator.choice([11, 11, 16])),
            )
            for _ in range(generator.randint(0, 12))
        ]
        letters = [letter for each in elements for letter in each.text if letter.isalnum()]
        found = content(*elements, title=generator.choice(words))
        assert [letter for letter in plain_text(found.elements) if letter.isalnum()] == letters


def test_headings_in_a_table_of_contents_hold_no_text_of_the_body():
    contents = ["## Contents", "### Section 1 - General", "1.01 Seal", "### Section 2 - Dues", "### Schedule A"]
    assert (
        path_of("May", *contents, "# Section 1 - General", RULE, "# Section 2 - Dues", "Pay in May.")
        == "Section 2 - Dues"
    )


def test_a_sentence_in_a_heading_style_is_no_parent():
    lines = ["Article 1", RULE, "Article 2", "## The club will ask for a licence.", "Article 3", RULE]
    assert paths(*lines) == ["Article 1", "Article 2", "Article 3"]


def test_a_heading_on_two_lines_is_one():
    lines = ["^Chapter 1: Of the conditions that are needed for", "^a loan of tools", "Article 1", RULE]
    assert paths(*lines)[-1] == "Chapter 1: Of the conditions that are needed for a loan of tools > Article 1"


def test_an_act_may_run_its_side_headings_into_the_sections():
    contents = ["ARRANGEMENT OF SECTIONS", "1. Short title.", "2. Fees.", "2A. Waiver."]
    body = ["1. Short title.—This Act may be cited as the Moorings Act.", "2. Fees.—(1) A fee is due each May."]
    body += ["³[2A. Waiver.—The harbour master may waive a fee.]"]
    assert paths(*contents, *body) == ["", "1. Short title", "2. Fees", "2A. Waiver"]


def test_a_missing_article_number_is_found_at_the_end_of_the_paragraph_above():
    lines = [
        "Article 1",
        f"{RULE} Article 2",
        "Pay is monthly.",
        "Article 3",
        "It is subject to Article 4.",
        "Article 5",
        RULE,
    ]
    assert paths(*lines) == ["Article 1", "Article 2", "Article 3", "Article 5"]


@pytest.mark.parametrize("ornament", ["❯ ", "►", "### ", "• "])
def test_an_ornament_before_a_heading_is_passed_over(ornament):
    lines = [f"{ornament}فصل اول - کلیات", "ماده 1", "متن ماده.", f"{ornament}فصل دوم - مرخصی", "ماده 2", "متن دوم."]
    assert path_of("متن دوم", *lines) == "فصل دوم - مرخصی > ماده 2"


def test_a_sign_that_is_part_of_a_heading_stays():
    assert paths("## > 5 years", "Thirty days of leave.", "## Others", "Twenty days.") == ["> 5 years", "Others"]


@pytest.mark.parametrize("line", ["Articles 2 à 7", "Articles 2 to 7 (repealed)", "Arts. 2-7: Repealed"])
def test_a_range_of_articles_opens_a_section_where_the_numbering_has_room(line):
    assert paths("Article 1", "Fees are due.", line, "(Supprimés)", "Article 8", "Fines.")[1].startswith(line[:9])
    assert len(paths("Article 1", "These do not apply:", line, "Nor does the annex.", "Article 2", "Fines.")) == 2


def test_a_range_over_its_own_articles_is_no_article():
    lines = ["*المواد (1-2)", "*المادة 1", "تفرض الضريبة.", "*المادة 2", "تحصل سنويا."]
    assert paths(*lines) == ["", "المادة 1", "المادة 2"]


def test_a_sentence_about_a_range_of_articles_opens_no_section():
    assert len(paths("Article 1", "Articles 2 to 7 of the Code apply.", "Article 8", "Fines.")) == 2


def test_a_range_set_like_a_heading_needs_no_neighbours():
    lines = ["*Articles 1er et 2", "Ils sont adoptés sans changement.", "*Article 18", "Le taux est fixé par décret."]
    assert paths(*lines) == ["Articles 1er et 2", "Article 18"]


def test_contents_with_page_numbers_and_no_heading_give_no_section_and_no_title():
    listed = ["ARTICLE I — NAME 4", "Section 1 — Rules of Order: 4", "Subsection 2. Notice 5", "ARTICLE II — DUES 5"]
    body = ["# ARTICLE I — NAME", "## Section 1 — Rules of Order:", "We vote.", "# ARTICLE II — DUES", "We pay."]
    assert content(*listed, *body).title is None
    assert paths(*listed, *body) == [
        "",
        "ARTICLE I — NAME",
        "ARTICLE I — NAME > Section 1 — Rules of Order",
        body[3][2:],
    ]


def test_paragraphs_of_amended_wording_hold_no_articles():
    lines = [f"Art. {number}. Le texte est modifié comme il est dit ici." for number in range(1, 7)]
    lines[1:1] = ["§ 2. Toutefois,"]
    lines[5:5] = ["§ 3. Le juge statue dans le mois."]
    assert paths(*lines) == [f"Art. {number}" for number in range(1, 7)]


def test_an_amending_first_article_may_quote_a_first_article():
    lines = ["قرر المجلس القانون الآتي نصه:", "(المادة الأولى)", "يستبدل بنصي المادتين النصان الآتيان:"]
    lines += ["مادة 1- يقصد بالوزير وزير العمل.", "مادة 2- تسري هذه الأحكام على الجميع.", "(المادة الثانية)", "ينشر."]
    assert paths(*lines) == ["", "المادة الأولى", "المادة الثانية"]


def test_notes_that_repeat_each_number_stay_in_their_articles():
    note = ["Amendments", "Article {0}", "Amended in 2020 by a decree."]
    lines = ["Article 1", "Text one.", *(line.format(1) for line in note), "Article 2"]
    assert paths(*lines, *(line.format(2) for line in note), "Article 3", "End.") == [f"Article {n}" for n in (1, 2, 3)]


def test_a_title_keeps_the_mark_of_a_hijri_year():
    assert content("^نظام العمل 1426هـ", "المادة 1", "نص.").title == "نظام العمل 1426هـ"


def test_an_amending_article_may_quote_the_article_that_has_its_own_number():
    lines = ["Article 1. The Code is amended."]
    for number in (2, 3, 4):
        lines += [
            f"Article {number}. That article of the Code now reads:",
            f"Article {number}. New wording {number} is in force.",
        ]
    assert paths(*lines) == [f"Article {number}" for number in (1, 2, 3, 4)]
    assert [each.section for each in composed(*lines)][1::2] == ["Article 2", "Article 3", "Article 4"]


def test_doubtful_numbers_go_on_from_the_latest_series():
    lines = [f"► مبحث {number} - بخش" for number in (1, 2, 1, 2, 3)]
    lines = [line for place, each in enumerate(lines, 1) for line in (each, f"ماده {place}", f"متن شماره {place}.")]
    assert path_of("متن شماره 3", *lines) == "مبحث 1 - بخش > ماده 3"


@pytest.mark.parametrize(
    ("line", "number", "inserted"),
    [("فصل پنجم– راجع به دیون متوفی", (5,), ""), ("ماده ۳۹- (مکرر) در همه موارد اجرا می‌شود.", (39,), "مكرر")],
)
def test_persian_openers(line, number, inserted):
    assert (read_opener(line).number, read_opener(line).inserted) == (number, inserted)


def test_underlined_lines_of_a_word_file_are_headings():
    rule = paragraph("Borrowed tools are returned by Tuesday, clean and in working order.")
    loans, fines = (paragraph(run(name, '<w:u w:val="single"/>')) for name in ("Loans", "Fines"))
    elements = extract(docx(rule + loans + rule + fines + rule)).elements
    assert [element.text for element in elements if element.type == "Title"] == ["Loans", "Fines"]


def _bold_item(text):
    return Element("ListItem", text, level=1, marker=text.split()[0], style=TextStyle(bold=True, size=11))


def test_a_law_and_its_rules_that_are_printed_in_turn_both_keep_their_articles():
    lines = ["^Article 1", RULE, "^Article 2", RULE, "*Article 12", "Wages are paid monthly.", "^Article 3", RULE]
    assert path_of("Wages", *lines) == "Article 12"


def test_the_last_item_of_a_bold_list_is_no_heading():
    steps = map(_bold_item, ["1. Choose a course", "2. Find a tutor", "3. Send the report"])
    assert paths(RULE, RULE, *steps, RULE, RULE) == [""]


def test_a_coloured_answer_with_no_full_stop_is_no_heading():
    red = TextStyle(size=11, coloured=True)
    answers = [Element("NarrativeText", f"Answer: {RULE[:-1]}", style=red) for _ in range(2)]
    assert paths(RULE, RULE, answers[0], RULE, RULE, answers[1], RULE, RULE) == [""]


@pytest.mark.parametrize("heading", ["*(5/2/3) Specialists (other than doctors)", "^DECREE ON THE PAY OF NURSES."])
def test_a_heading_may_look_like_a_remark_or_a_sentence(heading):
    lines = ["# Pay", RULE, RULE, "*(5/2/2) Pharmacists", RULE, heading, "Wages are paid monthly, in arrears.", RULE]
    assert heading[1:-1] in path_of("Wages", *lines)


def test_a_note_of_an_amendment_does_not_part_a_caption_from_its_articles():
    note = "(Decree No. 8 of 25 April 1993)"
    lines = ["Article 1", RULE, "^Public offers", note, "Article 2", RULE, "^Private offers", note, "Article 3", "Ask."]
    assert path_of("Ask.", "# Companies", *lines) == "Companies > Private offers > Article 3"


def test_a_chapter_with_a_note_mark_keeps_its_name():
    lines = [
        "*Chapter 1",
        "*Firms",
        "Article 1",
        RULE,
        "*Chapter 2*",
        "*Groups",
        "(Added in 1993)",
        "Article 2",
        "Ask.",
    ]
    assert "Groups" in path_of("Ask.", *lines)


def test_a_numbered_caption_ends_the_one_before_it_although_a_label_stands_under_it():
    first = ["Chapter 1", "Article 1", RULE, _bold_item("1- Making a contract"), "Article 2", RULE]
    second = [_bold_item("2- Its effects"), "The duties of the worker are these:", "Article 3", "Ask."]
    found = {each.text: each.section for each in composed(*first, *second)}
    assert "Making" in found["Article 2"]
    assert "Making" not in found["Ask."]


def test_paragraphs_with_names_hold_articles():
    lines = ["Section 1", "Paragraphe 1", "*Capital", "Article 1", RULE, "Article 2", RULE]
    lines += ["Paragraphe 2", "*Parts", "Article 3", "Ask."]
    assert path_of("Ask.", *lines) == "Section 1 > Paragraphe 2 Parts > Article 3"


def test_a_lettered_caption_names_its_articles_even_with_a_full_stop():
    lines = ["بخش اول", _bold_item("الف- آگهی مناقصه"), "ماده ۱", ARABIC_RULE, "ماده ۲", ARABIC_RULE]
    lines += [_bold_item("ب- تشکیل کمیسیون و رسیدگی به پیشنهادها."), "ماده ۳", "متن سوم."]
    assert path_of("متن سوم", *lines) == "بخش اول > ب- تشکیل کمیسیون و رسیدگی به پیشنهادها > ماده ۳"


def test_a_numbered_caption_holds_the_articles_under_its_labels():
    lines = ["Chapter 1", _bold_item("1- Making"), "Article 1", RULE, _bold_item("2- Effects"), "*On the worker"]
    lines += ["Article 2", "Work.", "*On the employer", "Article 3", "Pay.", "Article 4", RULE, "Article 5", RULE]
    lines += ["Article 6", RULE]
    assert path_of("Work.", *lines).startswith("Chapter 1 > 2- Effects")
    assert path_of("Pay.", *lines) == "Chapter 1 > 2- Effects > On the employer > Article 3"


def test_a_number_over_a_chapter_that_comes_again_under_it_opens_one_article():
    lines = ["Article 1", "Chapter 1", "Article 1:", RULE, "Article 2", "Chapter 2", "Article 2:", RULE]
    assert [each.number for each in composed(*lines) if each.division == "article"] == ["1", "2"]


def test_a_large_line_with_a_colon_is_a_heading_beside_styled_ones():
    assert path_of("Ask.", "# Guide", RULE, "^Duty to report:", "Ask. " + RULE, "## Forms", RULE).endswith("to report")


def test_every_item_of_a_series_of_subheadings_has_the_same_parent():
    lines = ["# Travel", "*Roles", RULE, _bold_item("A. Traveller"), RULE, _bold_item("B. Booker"), "Ask. " + RULE]
    assert path_of("Ask.", *lines, "*Flights", RULE) == "Travel > Roles > B. Booker"


def test_a_short_item_with_a_dotted_number_is_no_heading_alone():
    lines = ["*1. Files", RULE, "*2. Fees", RULE, "5.3. Attach the plan", "Send it to the office before May ends."]
    assert paths("# Licences", *lines)[-1] == "Licences > 2. Fees"


@pytest.mark.parametrize("line", ["10 December 2020", "Sfax, 10 December 2020", "Name: ..........", "Office use"])
def test_a_date_a_blank_or_the_label_of_a_repeated_form_is_no_heading(line):
    copies = 3 if line == "Office use" else 2
    labels = [Element("NarrativeText", line, style=TextStyle(bold=True, size=8)) for _ in range(copies)]
    assert paths("# Forms", *(each for label in labels for each in (label, RULE))) == ["Forms"]


def test_a_heading_style_on_small_plain_text_holds_no_bold_headings():
    slip = Element("Title", "Year 1: room 4", level=2, style=TextStyle(size=8))
    assert path_of("Ask.", "# School", slip, RULE, "*Hours", "Ask. " + RULE, "*Meals", RULE) == "School > Hours"


def test_a_page_that_only_opens_a_part_is_a_heading():
    def on(page, text, size):
        return Element("NarrativeText", text, page, style=TextStyle(size > 11, size), from_layout=True)

    lines = [on(1, "Fee Rules", 30), *(on(1, RULE, 11) for _ in range(15))]
    lines += [on(2, "Questions", 24), on(3, "Dates", 16), on(3, "Ask. " + RULE, 11)]
    assert path_of("Ask.", *lines) == "Fee Rules > Questions > Dates"


def test_a_plain_list_does_not_count_on_from_the_headings():
    steps = [Element("ListItem", f"{n}. Step", level=1, marker=f"{n}.", style=TextStyle(size=11)) for n in range(1, 4)]
    lines = ["*1. Scope", RULE, "*2. Joining", *steps, "Ask. " + RULE]
    assert path_of("Ask.", "# Club", *lines) == "Club > 2. Joining"


def test_the_lines_of_a_cover_hold_nothing():
    def on(page, text, size):
        return Element("NarrativeText", text, page, style=TextStyle(size > 11, size), from_layout=True)

    cover = [on(1, "Rules for the Parks of Sfax", 30), on(1, RULE, 11), on(1, "Consolidated Version", 18)]
    body = [on(2, RULE, 11), on(2, "Hours", 14), on(2, "Ask. " + RULE, 11)]
    assert path_of("Ask.", *cover, *body) == "Rules for the Parks of Sfax > Hours"


@pytest.mark.parametrize(
    "item",
    ["<li>{}<ul><li>{}</li></ul></li>", "<li><b>{}</b><br>{}</li>", "<li>{}</li></ul><p>{}</p><ul>"],
)
def test_an_article_may_be_a_list_item_with_its_text_under_it(item):
    page = f"<main><h1>Leave</h1><ul>{item.format('Article 1', RULE)}{item.format('Article 2', RULE)}</ul></main>"
    elements = extract(page.encode(), main="main").elements
    assert [each.section for each in elements if RULE in each.text] == ["Leave > Article 1", "Leave > Article 2"]


def test_articles_that_never_come_again_are_no_table_of_contents():
    lines = ["# Leave", "Contents", "Article 1", "Repealed", "Article 2", "Repealed", "Article 3", RULE]
    assert paths(*lines)[-1] == "Leave > Article 3"


def test_a_bold_list_does_not_end_the_numbered_section_that_it_is_in():
    lines = ["# Club", "^1 General", RULE, "^2 Money", "*2.1 Grants", RULE, "*1. Travel", RULE, "*2. Books"]
    lines += ["Ask. " + RULE, "*2.2 Accounts", "Keep. " + RULE]
    assert path_of("Ask.", *lines) == "Club > 2 Money > 2.1 Grants > 2. Books"
    assert path_of("Keep.", *lines) == "Club > 2 Money > 2.2 Accounts"


def test_a_plain_numbered_caption_ends_the_bold_one_before_it():
    def item(text):
        return Element("ListItem", text, level=1, marker=text[:2], style=TextStyle(size=11))

    def law(*between):
        first = ["Chapter 1", _bold_item("1- Making"), "Article 1", RULE, "Article 2", RULE]
        return [*first, *between, "Article 3", "Ask. " + RULE]

    assert path_of("Ask.", *law(item("2- Effects"))) == "Chapter 1 > 2- Effects > Article 3"
    assert path_of("Ask.", *law(item("2- Effects"), "On the worker:")) == "Chapter 1 > 2- Effects > Article 3"
    assert path_of("Ask.", *law(item("1- By post"), item("2- By hand"))) == "Chapter 1 > 1- Making > Article 3"


def test_the_caption_of_a_numbered_table_leaves_it_in_its_section():
    table = Element("Table", "Acres\tLots\n40\t3", rows=[["Acres", "Lots"], ["40", "3"]])
    lines = ["Article 1", RULE, "Article 2", RULE, "*Table 5-1", "^Permitted Lots", table, "Ask. " + RULE]
    assert path_of("Ask.", "# Zoning", *lines) == "Zoning > Article 2"


def test_a_subject_called_annex_does_not_end_the_chapters():
    lines = ["Chapter 1", "Article 1", RULE, "Annex", "Article 2", RULE, "Chapter 2", "Article 3", RULE]
    assert paths(*lines)[-1] == "Chapter 2 > Article 3"


def test_side_headings_may_be_in_brackets():
    lines = ["(مدة العضوية)", "مادة 1", "خمس سنوات.", "(شروط الترشح)", "مادة 2", "بلوغ السن."]
    assert path_of("شروط الترشح", *lines) == "(شروط الترشح) > مادة 2"


def test_plain_lines_name_groups_of_articles_if_there_are_several():
    def law(names):
        return [line for n in range(1, 10) for line in (*names.get(n, ()), f"Article {n}", f"Rule {n} applies to all.")]

    names = {3: ["Meetings"], 5: ["Financial matters"], 8: ["Final provisions"]}
    assert path_of("Rule 6", *law(names)) == "Financial matters > Article 6"
    assert path_of("Rule 6", *law({5: ["The Minister"]})) == "Article 6"


def test_a_sentence_cut_by_line_breaks_gives_no_name():
    lines = [f"المادة ({number})\nيتألف\nمجلس الإدارة\nمن {number} أعضاء يعينهم الوزير." for number in (1, 2, 3)]
    assert paths(*lines) == ["المادة (1)", "المادة (2)", "المادة (3)"]


def test_the_next_decree_of_a_gazette_starts_its_own_paths():
    def decree(number):
        return [f"Décret n° {number} du 2 mai 2019.", "Le Premier ministre,", f"Vu la loi {number},", "Article 1", RULE]

    lines = [*decree(7), "Article 2", RULE, *decree(8)]
    assert path_of("Vu la loi 8", *lines) == "Décret n° 8 du 2 mai 2019"
    assert paths(*lines)[-1] == "Décret n° 8 du 2 mai 2019 > Article 1"


def test_a_preamble_does_not_hold_the_numbered_headings_after_it():
    assert paths("*Préambule", RULE, "*1. Droits", RULE, "*2. Devoirs", RULE) == [
        "Préambule",
        "1. Droits",
        "2. Devoirs",
    ]


def test_a_heading_may_end_in_a_colon_and_a_dash():
    assert path_of("يقدم", "*القنوات: -", ARABIC_RULE, "*الأدوات :-", RULE) == "القنوات"


def test_articles_that_a_spaced_letter_tells_apart():
    assert paths("Article 5", RULE, "Article 5 a", RULE, "Article 5 b", RULE)[1:] == ["Article 5 a", "Article 5 b"]


def test_the_sections_of_a_town_code_open_under_its_articles():
    lines = ["ARTICLE 1", "*§ 40-100. Terms of office of members.", RULE, "*§ 40-105. Use of town materials.", RULE]
    assert paths(*lines)[-1] == "ARTICLE 1 > § 40-105. Use of town materials"


def test_a_short_article_with_no_full_stop_is_no_table_of_contents():
    decree = ["Article 1", "The attached law applies", "Article 2", RULE, "Article 3", RULE]
    assert paths(*decree, "Article 1", RULE, "Article 2", RULE)[:3] == ["Article 1", "Article 2", "Article 3"]


def test_the_articles_of_a_french_code_need_no_keyword():
    lines = [line for n in (1, 2, 3) for line in (f"*L. 3132-{n} Loi du 2 mai 2009", RULE)]
    assert [each.article for each in composed("Chapitre II", *lines)[2::2]] == ["3132-1", "3132-2", "3132-3"]


def test_an_article_that_holds_only_its_parts_keeps_its_name():
    lines = ["*Article 2.1", "*General rules", "*Article 2.1.1", RULE, "*Article 2.1.2", RULE]
    assert paths(*lines)[-1] == "Article 2.1 General rules > Article 2.1.2"


def test_an_article_of_bylaws_keeps_its_name_over_its_first_section():
    lines = ["*ARTICLE I", "*Name and Emblem", "*Section 1", RULE, "*Section 2", RULE, "*ARTICLE II", RULE]
    assert "ARTICLE I Name and Emblem > Section 2" in paths(*lines)


def test_a_name_in_capitals_may_wrap_after_a_comma():
    assert (
        paths("*TITRE II", "*DU BUREAU,", "*DU PRESIDENT", "Article 4", RULE)[0] == "TITRE II DU BUREAU, DU PRESIDENT"
    )


def test_a_paragraphe_with_a_long_name_opens_its_articles():
    lines = ["Paragraphe 1 : Urgences", "Article 1", RULE, "Article 2", RULE]
    lines += ["Paragraphe 2 : Travaux dans les ports, quais et gares.", "Article 3", RULE, "Article 4", RULE]
    assert paths(*lines)[-1].startswith("Paragraphe 2")


def test_the_numbered_provisos_of_a_budget_law_are_its_sections():
    assert paths(ARABIC_RULE, "*تبصره ۱", ARABIC_RULE, "*تبصره ۲", ARABIC_RULE)[1:] == ["تبصره ۱", "تبصره ۲"]


def test_a_preamble_stays_under_a_much_larger_heading():
    lines = ["# Workshop Rules", RULE, "^Loans", RULE, "*Preamble", RULE, "*1. Rights", RULE, "*2. Duties", RULE]
    assert "Workshop Rules > Loans > Preamble" in paths(*lines)


def test_notes_in_large_type_are_items_under_their_label():
    large = TextStyle(bold=True, size=13)
    notes = [Element("ListItem", f"{n}) Pay is counted from the first day", level=1, style=large) for n in (1, 7)]
    lines = ["# Pay", RULE * 3, Element("NarrativeText", "Notes:", style=large), *notes]
    assert path_of("1) Pay", *lines) == "Pay > Notes"
