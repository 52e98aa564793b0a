import pytest

from portal_extract.model import Options, Source, TextStyle
from portal_extract.readers.containers import DOCX
from portal_extract.readers.office.reader import read_office
from tests.readers.office.files import Read, docx, paragraph, root, run, unzipped, zipped

WHITE = '<w:color w:val="FFFFFF"/>'
VANISH = "<w:vanish/>"
STYLES = (
    f'<w:style w:styleId="Old"><w:name w:val="Old text"/><w:rPr>{VANISH}</w:rPr></w:style>'
    '<w:style w:styleId="Older"><w:name w:val="Older text"/><w:basedOn w:val="Old"/></w:style>'
    '<w:style w:styleId="a1"><w:name w:val="عنوان المادة"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
    '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
)


def field(code, result=None):
    def mark(kind):
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    shown = "" if result is None else mark("separate") + run(result)
    return f"{mark('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{shown}{mark('end')}"


def text_box(text, attributes="", fill="FFFFFF"):
    content = f"<w:txbxContent>{paragraph(text)}</w:txbxContent>"
    paint = f'<wps:spPr><a:solidFill><a:srgbClr val="{fill}"/></a:solidFill></wps:spPr>'
    shape = f"<wps:wsp>{paint}<wps:txbx>{content}</wps:txbx></wps:wsp>"
    choice = f"<w:drawing><wp:anchor><wp:docPr {attributes}/>{shape}</wp:anchor></w:drawing>"
    branches = f'<mc:Choice Requires="wps">{choice}</mc:Choice><mc:Fallback><w:pict>{content}</w:pict></mc:Fallback>'
    return f"<w:r><mc:AlternateContent>{branches}</mc:AlternateContent></w:r>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def table_row(*cells, look=""):
    content = "".join(cell if cell.startswith("<") else table_cell(cell) for cell in cells)
    return f"<w:tr><w:trPr>{look}</w:trPr>{content}</w:tr>"


def table_cell(text, look=""):
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{paragraph(text)}</w:tc>"


def reference(number, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:footnoteReference w:id="{number}"/></w:r>'


@pytest.mark.parametrize(
    ("markup", "why"),
    [
        (run("Friday", VANISH), "hidden text"),
        (run("Friday", '<w:rStyle w:val="Older"/>'), 'hidden by the style "Older text"'),
        (run("Friday", WHITE), "text in the colour of its background (#FFFFFF)"),
        (run("Friday", '<w:color w:val="FEFEFE"/>'), "text in the colour of its background (#FFFFFF)"),
        (run("Friday", '<w:highlight w:val="black"/>'), "text in the colour of its background (#000000)"),
        (run("Friday", '<w:sz w:val="2"/>'), "text too small to read"),
        ("<w:del><w:r><w:delText>Friday</w:delText></w:r></w:del>", "tracked deletion"),
        ("<w:ins><w:del><w:r><w:delText>Friday</w:delText></w:r></w:del></w:ins>", "tracked deletion"),
        (f"<w:moveFrom>{run('Friday')}</w:moveFrom>", "tracked move, read at its new place"),
        (f"<w:hyperlink>{run('Friday', VANISH)}</w:hyperlink>", "hidden text"),
        (text_box("Friday", 'hidden="1"'), "hidden shape"),
        (
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Friday')}</w:sdtContent></w:sdt>",
            "prompt of an empty content control",
        ),
    ],
)
def test_hidden_text_is_dropped_and_logged(markup, why):
    read = Read(docx(paragraph("Return by ", markup, "Tuesday."), styles=STYLES))
    assert read.lines == ["Return by Tuesday."]
    assert [(r.text, r.why, r.where) for r in read.removed] == [("Friday", why, "paragraph 1")]


@pytest.mark.parametrize(
    ("look", "paragraph_look"),
    [
        ('<w:vanish w:val="0"/>', '<w:pStyle w:val="Old"/>'),
        ('<w:rStyle w:val="Old"/>', '<w:pStyle w:val="Old"/>'),  # a toggle that is set twice is off
        (WHITE, '<w:shd w:val="clear" w:fill="003366"/>'),
        ("<w:webHidden/>", '<w:pStyle w:val="Loop"/>'),
        (f"<w:rPrChange><w:rPr>{VANISH}</w:rPr></w:rPrChange>", ""),
        ('<w:rtl/><w:sz w:val="2"/><w:szCs w:val="24"/>', ""),
    ],
)
def test_text_that_only_looks_hidden_is_kept(look, paragraph_look):
    assert Read(docx(paragraph(run("Monday", look), look=paragraph_look), styles=STYLES)).lines == ["Monday"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (field("REF due", "9 April"), "9 April"),
        (field('IF 1 = 1 "Monday" "Friday"', "Monday"), "Monday"),
        (field("SET old", "Friday") + run("Monday"), "Monday"),
        (field('SYMBOL 179 \\f "Symbol"'), "≥"),
        (run("10") + run("3", '<w:vertAlign w:val="superscript"/>'), "10³"),
        (run("2", '<w:vertAlign w:val="superscript"/>') + run("30 days"), "2 30 days"),
        ("<w:r><w:t>نامه</w:t><w:softHyphen/><w:t>ها</w:t></w:r>", "نامه\u200cها"),
        (run("1") + run("er", '<w:vertAlign w:val="superscript"/>'), "1er"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        ("<w:r><w:t>a</w:t><w:tab/><w:t>b</w:t><w:noBreakHyphen/><w:t>c</w:t><w:softHyphen/></w:r>", "a b-c"),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "(a+b)/2",
        ),
    ],
)
def test_runs_read_as_drawn(markup, text):
    assert Read(docx(paragraph(markup))).lines == [text]


@pytest.mark.parametrize(
    "markup",
    [field("LISTNUM"), '<w:r><w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>', "<w:subDoc/>"],
)
def test_what_is_shown_but_cannot_be_read_is_a_gap_and_withholds_only_a_short_file(markup):
    read = Read(docx(paragraph("The fee is ", markup, " dinars."), paragraph("More rules. " * 600)))
    assert [element.type for element in read.elements] == ["NarrativeText", "Gap", "NarrativeText"]
    assert read.lines[0] == "The fee is […] dinars."
    assert read.lines[1] == f"[unread: {read.content.gaps[0].reason}, paragraph 1]"
    assert Read(docx(paragraph("Rates: ", markup))).reason == "unreadable_content"


def test_a_gap_in_a_table_is_marked_in_its_cell_and_follows_the_table():
    cells = "".join(f"<w:tc>{paragraph(content)}</w:tc>" for content in ("Fee for a drill or a saw", field("EQ")))
    read = Read(docx(f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"))
    assert (read.tables, read.elements[-1].type) == ([[["Fee for a drill or a saw", "[…]"]]], "Gap")


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        (
            [["Fee", "Days", "Tool"], ["5", "3", "Drill"], ["9", "2"]],
            [["Tool", "Days", "Fee"], ["Drill", "3", "5"], ["", "2", "9"]],
        ),
        ([["الأداة", "Code"], ["مثقاب", "D1"]], [["الأداة", "Code"], ["مثقاب", "D1"]]),
        ([["A+", "95"], ["B", "80"]], [["A+", "95"], ["B", "80"]]),
    ],
)
def test_a_table_that_is_stored_from_the_right_starts_where_its_language_does(stored, read):
    rows = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in stored)
    table = "<w:tblPr><w:bidiVisual/></w:tblPr>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert Read(docx(f"<w:tbl>{table}</w:tbl>")).tables == [read]


def test_a_note_mark_after_a_number_is_no_power():
    note = f'<w:footnote w:id="1">{paragraph("Working days.")}</w:footnote>'
    text = paragraph("Within 88", '<w:r><w:footnoteReference w:id="1"/></w:r>', " days")
    assert Read(docx(text, footnotes=note)).lines == ["Within 88[1] days", "1 Working days."]


def test_a_paragraph_tells_its_weight_size_and_alignment():
    bold = '<w:rtl/><w:bCs/><w:szCs w:val="32"/>'
    data = docx(
        paragraph(run("أولاً", bold), ":", look='<w:jc w:val="center"/>'), paragraph(run("Note", "<w:b/>"), " this")
    )
    styles = [element.style for element in read_office(Source("", data), DOCX, Options()).elements]
    assert styles == [TextStyle(bold=True, size=16, centred=True), TextStyle(bold=False, size=10)]


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    assert Read(docx(paragraph("One ", look="<w:rPr><w:del/></w:rPr>"), paragraph("sentence."))).lines == [
        "One sentence."
    ]


def test_a_text_box_is_read_once_after_its_paragraph():
    assert Read(docx(paragraph("Rule.", text_box("Exception.")), paragraph("Next."))).lines == [
        "Rule.",
        "Exception.",
        "Next.",
    ]


def test_white_text_shows_only_in_a_dark_box():
    read = Read(docx(paragraph(text_box(run("Friday", WHITE)), text_box(run("Monday", WHITE), fill="003366"))))
    assert (read.lines, list(read.dropped)) == (["Monday"], ["Friday"])


def test_a_note_stays_in_the_section_that_refers_to_it():
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(text)}</w:footnote>' for n, text in ((7, "Rare."), (8, "Old.")))
    heading = '<w:pStyle w:val="a1"/>'
    blocks = paragraph("Loans", look=heading), paragraph("Within 15", reference(7), reference(8, VANISH))
    read = Read(docx(*blocks, paragraph("Fines", look=heading), styles=STYLES, footnotes=notes))
    assert [(e.type, e.text, e.section) for e in read.elements] == [
        ("Title", "Loans", "Loans"),
        ("NarrativeText", "Within 15[1]", "Loans"),
        ("Footnote", "1 Rare.", "Loans"),
        ("Title", "Fines", "Fines"),
    ]
    assert read.dropped == {"Old.": "no visible text refers to this note"}


def test_merged_cells_repeat_in_rows_and_dropped_rows_are_logged():
    rows = (
        table_row(table_cell("Grade", '<w:gridSpan w:val="2"/>'), look="<w:tblHeader/>"),
        table_row(table_cell("A", '<w:vMerge w:val="restart"/>'), "10"),
        table_row(table_cell("covered", "<w:vMerge/>"), "20"),
        table_row("B", "30", look="<w:del/>"),
        table_row("C", "40", look="<w:hidden/>"),
    )
    read = Read(docx(table(*rows)))
    assert read.tables == [[["Grade", "Grade"], ["A", "10"], ["A", "20"]]]
    assert read.lines == ["Grade", "A\t10", "\t20"]
    assert list(read.dropped) == ["covered", "B 30", "C 40"]


def test_pages_come_from_recorded_breaks_or_are_unknown():
    typed, recorded = '<w:r><w:br w:type="page"/></w:r>', "<w:r><w:lastRenderedPageBreak/></w:r>"
    saved_by_word = docx(paragraph("a"), paragraph(recorded, "b", typed), paragraph(recorded, "c"))
    assert [element.page for element in Read(saved_by_word).elements] == [1, 2, 3]
    runs_over = docx(*[paragraph("line")] * 80, paragraph(typed, "end"))
    assert {element.page for element in Read(runs_over).elements} == {None}


def test_a_strict_file_reads_like_a_transitional_one():
    parts = unzipped(docx(paragraph("Shown", run("Friday", VANISH))))
    old, strict = (
        b"http://schemas.openxmlformats.org/wordprocessingml/2006/",
        b"http://purl.oclc.org/ooxml/wordprocessingml/",
    )
    assert Read(zipped({name: data.replace(old, strict) for name, data in parts.items()})).lines == ["Shown"]


@pytest.mark.parametrize(
    "merged",
    [
        docx(paragraph("Inner", run("Friday", VANISH))),
        "<html><body><p>Inner<span hidden>Friday</span></p></body></html>",
        "MIME-Version: 1.0\r\nContent-Type: text/html\r\n\r\n<p>Inner<span hidden>Friday</span></p>",
    ],
    ids=["docx", "html", "mht"],
)
def test_a_document_that_word_merges_in_is_read_in_its_place(merged):
    read = Read(
        docx(paragraph("Before"), '<w:altChunk r:id="aFChunk"/>', paragraph("After"), links={"aFChunk": merged})
    )
    assert read.lines == ["Before", "Inner", "After"]
    assert list(read.dropped) == ["Friday"]


def test_smartart_is_a_list_in_the_order_of_its_tree():
    points = '<dgm:pt modelId="0" type="doc"/>' + "".join(
        f'<dgm:pt modelId="{name}"><dgm:t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for name in ("Pay", "Staff", "Director", "Unlinked")
    )
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>'
        for parent, child, order in (("Director", "Pay", 1), ("Director", "Staff", 0), ("0", "Director", 0))
    )
    drawing = '<w:r><w:drawing><dgm:relIds r:dm="diagramData"/></w:drawing></w:r>'
    read = Read(docx(paragraph(drawing), links={"diagramData": root("dgm:dataModel", points + links)}))
    assert [(element.text, element.level) for element in read.elements] == [("Director", 1), ("Staff", 2), ("Pay", 2)]


def test_a_single_row_that_lays_out_articles_gives_their_sections():
    heading = '<w:pStyle w:val="a1"/>'
    cells = [f"<w:tc>{paragraph(name, look=heading)}{paragraph('Text.')}</w:tc>" for name in ("Article 1", "المادة 1")]
    elements = Read(docx(table(table_row(*cells)), styles=STYLES)).elements
    assert [element.section for element in elements] == ["Article 1", "Article 1", "المادة 1", "المادة 1"]
