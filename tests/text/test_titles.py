import pytest

from portal_extract.model import Element, Removal, TextStyle
from portal_extract.text.tables import plain_table
from tests.readers.office.files import Read, docx, paragraph, root, run
from tests.text.documents import content

RULE = "Every request for leave is made in writing and goes to the head of the department."
BODY = ["Article 1", RULE, "Article 2", RULE]
MASTHEAD = Element("NarrativeText", "Rules, decisions, circulars and adverts", style=TextStyle(size=30))
COUNCIL_H1 = Element("Title", "Port Council", level=1, style=TextStyle(bold=True, size=24))
MISREAD_LOGO = Element("NarrativeText", "Prot Athorty", confidence=0.6, style=TextStyle(bold=True, size=30))


def centred_h1(text):
    return Element("Title", text, level=1, style=TextStyle(bold=True, size=16, centred=True))


@pytest.mark.parametrize(
    ("lines", "declared", "title"),
    [
        (["Draft", "# Loans", RULE], "Intranet", "Loans"),
        (["لائحة المكتبة", "الفصل الأول", *BODY], "CamScanner", "لائحة المكتبة"),
        (["Subject: Higher fees", f"This regulation of 2020 applies at once. {RULE}"], None, "Higher fees"),
        (
            ["بسم الله الرحمن الرحيم", "^وزارة العمل", "قرار رقم 4 لسنة 2020", "بشأن ساعات العمل", *BODY],
            None,
            "قرار رقم 4 لسنة 2020 بشأن ساعات العمل",
        ),
        (
            ["Law No. (7) of 2019", "Promulgating", "the Harbour Law", "We, the Council,", *BODY],
            None,
            "Law No. (7) of 2019 Promulgating the Harbour Law",
        ),
        (
            ["Haut de la page", "## Titre", "Arrêté du 3 mai 2021 fixant les tarifs", "## Texte", *BODY],
            "Banque de données",
            "Arrêté du 3 mai 2021 fixant les tarifs",
        ),
        (
            ["^RÉPUBLIQUE FRANÇAISE", "^Règlement du port", "Vu la loi n° 12 du 3 mai 2020 ;", *BODY],
            None,
            "Règlement du port",
        ),
        (["## Eligibility", RULE, "## Requests", RULE], "Leave requests | Staff portal", "Leave requests"),
        (["^Harbour Club", "^Committee Bylaws", *BODY], None, "Harbour Club Committee Bylaws"),
        (
            ["نحن ملك البلاد", "نأمر بوضع النظام الآتي:", "^نظام رقم (7) لسنة 2004", *BODY],
            None,
            "نظام رقم (7) لسنة 2004",
        ),
        (["Ref. 60339", plain_table([["Ministry of Labour", "Decision No. 12"]]), *BODY], None, "Decision No. 12"),
        (
            ["^Port Authority", "*Rules of the Port of Sfax", "Issued by Decision No. 12 of 2016", *BODY],
            None,
            "Rules of the Port of Sfax",
        ),
        (
            ["^قوانین و مقررات شهرداری", "*آیین نامه اجرایی شرایط احراز سمت شهردار", *BODY],
            None,
            "آیین نامه اجرایی شرایط احراز سمت شهردار",
        ),
        (["^Guidance on reports", RULE, "## Date: ../../....", RULE], None, "Guidance on reports"),
        (["03/669", "1403/01/06", "*None", RULE, RULE], None, None),
        (["*Bylaws approved on 10 May 2020", "^BYLAWS", *BODY], None, "BYLAWS"),
        (["^Circular to banks", "^No. 2015-08", *BODY], None, "Circular to banks No. 2015-08"),
        (["^Chapter 5: Leave", *BODY], None, "Chapter 5: Leave"),
        (
            [
                MASTHEAD,
                "Price 14",
                "Sold daily",
                "*Law No. 7 of 2022 on ports",
                *BODY,
            ],
            None,
            "Law No. 7 of 2022 on ports",
        ),
        (["To all heads of department,", "Subject: Summer hours", RULE], None, "Summer hours"),
        (["^Harbour Club", "^Bylaws", "^1. General", *BODY], None, "Harbour Club Bylaws"),
        (["^Rules", RULE, RULE], None, "Rules"),
        (["^University of Sfax", "Status: final", "*Grading of theses", RULE], None, "Grading of theses"),
        (["^TyPort", "35510 Cesson", "*Call for shares", RULE], None, "Call for shares"),
        ([RULE, "Leave rules (repealed)", "Travel rules", RULE], None, None),
        (["^Harbour Council", "*To all pilots", "Subject: Fog signals", RULE], None, "Fog signals"),
        (["^Sfax, 3 May 2021", "^Circular to pilots", RULE], None, "Circular to pilots"),
        (["^Circular", "*Fog signals at night", RULE], None, "Circular Fog signals at night"),
        (["^Travel Policy", "*Purpose", RULE, "*Scope", RULE], None, "Travel Policy"),
        (["^Code of Conduct", "^&", "^Explanatory Notes", RULE], None, "Code of Conduct & Explanatory Notes"),
        (["17.55 - Outdoor lighting.", RULE, RULE], "Sfax Code of Ordinances", "17.55 - Outdoor lighting"),
        (["Sec. 54 - Noise at night.", RULE, RULE], None, "Sec. 54 - Noise at night"),
        (["^X.Org Membership Agreement", RULE], None, "X.Org Membership Agreement"),
        (["20 Official Gazette, 3 May", "*Closing account of the port", RULE], None, "Closing account of the port"),
        ([MISREAD_LOGO, "*Closing account of the port", RULE], None, "Closing account of the port"),
        (["# Chapter 3: Leave", *BODY], None, "Chapter 3: Leave"),
        (["Chapter 1", *BODY, "# Annexed chart of the Law No. 4 of 2020"], None, None),
        (["# Article 1", RULE, "# Article 2", RULE], "Article 1", None),
        ([RULE, RULE], "Microsoft Word - leave_request.docx", None),
        ([RULE, RULE], "Staff portal", None),
        (["## Admissions Office", RULE], "Staff portal", "Admissions Office"),
        (["## Ethics Committee", RULE, "### Procedures", RULE], None, "Ethics Committee"),
        (["*Law No. 12 of 2020", "# Ethics Committee", RULE], None, "Ethics Committee"),
        ([COUNCIL_H1, "*Rules No. 12 of 2020", RULE], None, "Port Council Rules No. 12 of 2020"),
        (["Amended by Law 3.", "# Leave", RULE], None, "Leave"),
        (["# Vu dans la presse", RULE], None, "Vu dans la presse"),
        (["## Join", "# The Sfax branch", RULE, "# Events", RULE], "Sfax - Home", "The Sfax branch"),
        (BODY, "Leave rules - repealed | Staff portal", "Leave rules - repealed"),
        (BODY, "Leave rules | Forms (repealed)", "Leave rules"),
        (["## Leave (repealed)", RULE, "## Requests", RULE], "Leave | Staff portal", "Leave (repealed)"),
        (["Leave (repealed)", RULE, "## Requests", RULE], "Leave | Staff portal", "Leave"),
        ([centred_h1("Port dues"), centred_h1("_" * 30), RULE], None, "Port dues"),
        ([centred_h1("Port dues"), centred_h1("Introduction"), RULE], None, "Port dues"),
        (["# Preamble", RULE], "Preamble | Staff portal", "Preamble"),
        (["## Complaints", *["Name: ......"] * 45, "# (All of this is kept in confidence)"], None, "Complaints"),
        (["# Courses", plain_table([["Pilot", "12"]] * 30), "# Glossary of Terms", RULE], None, "Courses"),
        (
            ["# Employee:", "Name:", "# Employer:", "Name:"],
            "Accommodation Referral Form",
            "Accommodation Referral Form",
        ),
    ],
)
def test_the_title_is_the_one_that_the_document_shows(lines, declared, title):
    assert content(*lines, title=declared).title == title


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("Last updated: 3 March 2025", "2025-03-03"),
        ("Published 1 May 2020 | Updated on March 3, 2025", "2025-03-03"),
        ("Mis à jour le 1er août 2024", "2024-08-01"),
        ("Version consolidée en date du 26 octobre 2011", "2011-10-26"),
        ("آخر تحديث: ١٥ رمضان ١٤٤٦هـ", "2025-03-15"),
        ("آخرین به\u200cروزرسانی: ۳۰ اسفند ۱۴۰۳", "2025-03-20"),
        ("Published 1 May 2020", None),
        ("Amended by Law No. 4 of 3 March 2025", None),
        ("The register must be updated 3 March 2025 at the latest.", None),
    ],
)
def test_a_shown_date_of_update_is_read(line, date):
    found = content("# Leave", line, RULE)
    assert (found.updated_at, found.updated_from) == (date, date and "text")


def test_the_dates_of_a_list_of_entries_are_not_that_of_the_page():
    assert content("# News", "Updated 3 March 2025", RULE, "Updated 9 April 2025").updated_at is None


def test_a_footer_gives_its_date_but_hidden_text_does_not():
    footer, hidden = (Removal(kind, "", "<footer>", "Last updated 3 March 2025") for kind in ("furniture", "hidden"))
    assert (content(RULE, removed=[footer]).updated_at, content(RULE, removed=[hidden]).updated_at) == (
        "2025-03-03",
        None,
    )


@pytest.mark.parametrize(
    ("reading", "date"),
    [
        ({"updated": "2013-12-23T23:15:00Z"}, None),
        ({"updated": "D:20240301101502+01'00'", "created": "D:20240301091500Z"}, None),
        ({"updated": "2024-03-05T10:00:00Z", "created": "2024-03-01T10:00:00Z"}, "2024-03-05T10:00:00Z"),
        ({"updated": "Published on 1 May 2020", "updated_from": "selector"}, None),
    ],
)
def test_a_date_of_making_or_of_publication_is_refused(reading, date):
    assert content(RULE, **reading).updated_at == date


@pytest.mark.parametrize(
    ("header", "title"),
    [
        (run("Bylaws of the Harbour Club"), "Bylaws of the Harbour Club"),
        (run("The Harbour Club"), None),
        (run("Bylaws of the Harbour Club") + run(" and its old name", "<w:vanish/>"), None),
    ],
)
def test_a_word_header_that_names_the_text_is_its_title(header, title):
    body = [paragraph(text) for text in ("Article 1", "Members pay their dues before the season starts.")]
    links = {"header": root("w:hdr", paragraph(header))}
    assert Read(docx(*body, links=links, title="March 29, 2005")).content.title == title


@pytest.mark.parametrize("line", ["Law" + "a." * 100_000 + " x", "قرر" + "_" * 200_000 + " x"], ids=["dots", "blank"])
def test_a_very_long_line_of_signs_is_got_through(line):
    """With patterns that go back over the line, each of these takes many minutes."""
    assert content(f"## {line}", RULE, f"## {line}", RULE, title=line).elements[-1].text == RULE
