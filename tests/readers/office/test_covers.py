"""Text that a shape covers, or that has the colour of what is behind it."""

import io

import pytest
from PIL import Image

from tests.readers.office.files import Read, cell, docx, paragraph, pptx, root, run, slide, worksheet, xlsx

EMU = 12_700
WHITE_MASK = '<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill><a:ln><a:noFill/></a:ln>'
BLUE = '<a:solidFill><a:srgbClr val="4472C4"/></a:solidFill>'
GLASS = '<a:solidFill><a:srgbClr val="FFFF00"><a:alpha val="40000"/></a:srgbClr></a:solidFill>'
OLD, RULE = "Return tools by Friday.", "Return tools by Tuesday, and reserved tools by Monday. " * 3
WHITE = '<w:color w:val="FFFFFF"/>'


def rectangle(fill=WHITE_MASK, left=-5, top=-2, width=470, height=18, wrap="wrapNone", behind=0, text=""):
    box = f"<wps:txbx><w:txbxContent>{paragraph(text)}</w:txbxContent></wps:txbx>" if text else ""
    return f"""<w:r><w:drawing><wp:anchor behindDoc="{behind}">
        <wp:positionH relativeFrom="column"><wp:posOffset>{left * EMU}</wp:posOffset></wp:positionH>
        <wp:positionV relativeFrom="paragraph"><wp:posOffset>{top * EMU}</wp:posOffset></wp:positionV>
        <wp:extent cx="{width * EMU}" cy="{height * EMU}"/><wp:{wrap}/><a:graphic><a:graphicData><wps:wsp>
        <wps:spPr><a:prstGeom prst="rect"/>{fill}</wps:spPr>{box}</wps:wsp></a:graphicData></a:graphic>
        </wp:anchor></w:drawing></w:r>"""


def rule(top):
    return rectangle("", left=0, top=top, width=90, height=0).replace('prst="rect"', 'prst="line"')


def picture(opacity, **place):
    """One of PICTURES."""
    return rectangle(f'<a:blipFill><a:blip r:embed="image{opacity}"/></a:blipFill>', **place)


def blank_png(opacity):
    Image.new("RGBA", (40, 10), (255, 255, 255, opacity)).save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


PICTURES = {"image0": blank_png(0), "image255": blank_png(255)}
VML = (
    '<w:r><w:pict><v:rect style="position:absolute;margin-left:-5pt;margin-top:-2pt;width:470pt;height:16pt;z-index:1"'
)


@pytest.mark.parametrize(
    "shape",
    [rectangle(height=16), picture(255, height=16), rectangle(BLUE, height=16), f'{VML} stroked="f"/></w:pict></w:r>'],
)
def test_a_paragraph_under_a_rectangle_is_dropped(shape):
    read = Read(docx(paragraph(shape, OLD), paragraph(RULE), links=PICTURES))
    assert (read.lines, read.dropped[OLD]) == ([RULE.strip()], "covered by a shape")


def test_a_patch_replaces_the_paragraph_below_its_anchor():
    read = Read(docx(paragraph("Loans", rectangle(top=11, height=17, text="By Monday.")), paragraph(OLD)))
    assert read.lines == ["Loans", "By Monday."]


@pytest.mark.parametrize(
    "shape",
    [
        *(rectangle(GLASS), rectangle("<a:noFill/>"), rectangle(behind=1), rectangle(wrap="wrapTopAndBottom")),
        *(rectangle(left=300, width=100), rectangle(top=200), rule(top=13), picture(0)),
    ],
)
def test_other_shapes_hide_nothing(shape):
    assert Read(docx(paragraph(shape, OLD), links=PICTURES)).lines == [OLD]


def test_a_mask_on_some_words_makes_a_gap():
    read = Read(docx(paragraph(rectangle(left=60, width=40, height=14), OLD), paragraph(RULE)))
    assert read.lines == ["[unread: text that a shape partly covers, paragraph 1]", RULE.strip()]
    assert read.dropped == {OLD: "partly covered by a shape"}


@pytest.mark.parametrize("shape", [rectangle(top=-60), rectangle(top=300).replace('From="paragraph"', 'From="page"')])
def test_a_mask_that_cannot_be_placed_makes_the_document_incomplete(shape):
    read = Read(docx(paragraph(OLD), paragraph(shape, RULE)))
    assert ["may cover" in gap.reason for gap in read.content.gaps] == [True]


@pytest.mark.parametrize(
    ("shape", "warning"),
    [
        (rectangle(BLUE, left=60, width=12), "a box or picture"),
        (rectangle(left=60, width=40, text="Monday"), "a box or picture"),
        (rectangle(BLUE, top=300).replace('From="paragraph"', 'From="page"'), "a box or picture"),
        (rule(top=6), "a drawn line"),
        ('<w:r><w:pict><v:line style="position:absolute" from="0,6pt" to="90pt,6pt"/></w:pict></w:r>', "a drawn line"),
    ],
)
def test_a_patch_or_a_line_on_some_words_makes_the_document_incomplete(shape, warning):
    read = Read(docx(paragraph(shape, OLD), paragraph(RULE)))
    assert OLD in read.lines
    assert [gap.reason.partition(",")[0] for gap in read.content.gaps] == [warning]


@pytest.mark.parametrize(
    ("shape", "gaps"),
    [(rectangle(BLUE, left=60, width=40, top=-14, height=12), 1), (rule(top=-7), 1), (rule(top=-1), 0)],
)
def test_a_shape_may_lie_on_the_paragraph_above_its_anchor(shape, gaps):
    assert len(Read(docx(paragraph(OLD), paragraph(shape), paragraph(RULE))).content.gaps) == gaps


@pytest.mark.parametrize(("height", "gaps"), [(14, 0), (60, 1)])
def test_a_cover_that_reaches_into_a_table_or_its_next_row(height, gaps):
    def table(*pieces):
        width = '<w:tcPr><w:tcW w:w="9000" w:type="dxa"/></w:tcPr>'
        rows = "".join(f"<w:tr><w:tc>{width}{paragraph(*each)}</w:tc></w:tr>" for each in (pieces, [RULE]))
        return f"<w:tbl>{rows}</w:tbl>"

    mask = rectangle(left=300, width=60, height=height)
    for blocks in ([paragraph(mask, "Fees"), table("Drill")], [table(mask, "Drill")]):
        assert len(Read(docx(*blocks)).content.gaps) == gaps


@pytest.mark.parametrize(("width", "gaps"), [(90, 1), (450, 0)])
def test_a_line_placed_on_the_page_may_strike_words_unless_it_is_much_longer(width, gaps):
    line = rule(top=300).replace('From="paragraph"', 'From="page"').replace(f'cx="{90 * EMU}"', f'cx="{width * EMU}"')
    assert len(Read(docx(paragraph(line, OLD), paragraph(RULE))).content.gaps) == gaps


def test_a_letterhead_beside_a_picture_covers_nothing_below_them():
    logo = '<w:r><w:pict><v:shape style="width:135pt;height:117pt"/></w:pict></w:r>'
    letterhead = rectangle(left=150, top=0, width=300, height=99, text="The Library")
    read = Read(docx(paragraph(letterhead, logo, "   "), paragraph("Dear reader,", look='<w:jc w:val="center"/>')))
    assert read.lines == ["The Library", "Dear reader,"]


@pytest.mark.parametrize("blank", [" " * 70, "<w:r><w:tab/></w:r>"])
def test_words_that_are_pushed_past_a_box_are_not_under_it(blank):
    stop = '<w:tabs><w:tab w:pos="4000"/></w:tabs>'
    assert Read(docx(paragraph(rectangle(BLUE, width=150), blank, OLD, look=stop))).lines == [OLD]


def box(left, text="", top=1):
    return rectangle('<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>', left, top, 11, 10, text=text)


VML_BOX = '<w:r><w:pict><v:rect style="width:9pt;height:9pt"/></w:pict></w:r>'


@pytest.mark.parametrize(
    ("pieces", "look", "line"),
    [
        ((box(70, "X"), box(30), "Day       Night   "), "", "Day ☐ Night ☒"),
        ((box(70, "X"), box(0), "      Day       Night"), "", "☐ Day ☒ Night"),
        ((box(350), box(400, "✓"), "نعم", "<w:r><w:tab/></w:r>", "لا"), "<w:bidi/>", "نعم ☒ لا ☐"),
        (("Day ", VML_BOX, " Night"), "", "Day ☐ Night"),
        ((box(30), box(70), "Day or night"), "", "Day or night"),
        ((box(30, top=40), "Day"), "", "Day"),
    ],
)
def test_drawn_tick_boxes_stand_by_their_options(pieces, look, line):
    assert Read(docx(paragraph(*pieces, look=look))).lines == [line]


@pytest.mark.parametrize("shapes", [(box(30, "X"), box(70)), (box(30), rectangle(BLUE, 32, 3, 5, 5))])
def test_a_tick_whose_option_is_not_known_is_a_gap(shapes):
    read = Read(docx(paragraph(*shapes, "Day or night"), paragraph(RULE)))
    assert [gap.reason for gap in read.content.gaps] == ["tick boxes, of which some may be ticked"]


def test_a_small_box_with_a_figure_is_a_patch():
    assert "may cover" in Read(docx(paragraph(box(30, "5"), OLD), paragraph(RULE))).content.gaps[0].reason


def test_white_text_shows_only_where_the_table_style_paints():
    header = '<w:tblStylePr w:type="firstRow"><w:tcPr><w:shd w:val="clear" w:fill="002060"/></w:tcPr></w:tblStylePr>'
    rows = ("Item", "Fee"), ("Drill", "10")
    cells = "".join(f"<w:tr><w:tc>{paragraph(a)}</w:tc><w:tc>{paragraph(run(b, WHITE))}</w:tc></w:tr>" for a, b in rows)
    table = f'<w:tbl><w:tblPr><w:tblStyle w:val="t"/><w:tblLook w:val="04A0"/></w:tblPr>{cells}</w:tbl>'
    read = Read(docx(table, styles=f'<w:style w:styleId="t">{header}</w:style>'))
    assert read.tables == [[["Item", "Fee"], ["Drill", ""]]]


def test_a_backdrop_shows_white_text_near_it_but_not_on_other_pages():
    filler = [paragraph("Text")] * 70
    cover = paragraph(rectangle(BLUE, behind=1), run("Cover title", WHITE))
    logo = root("w:hdr", paragraph(rectangle(BLUE, behind=1, height=40)))
    read = Read(docx(cover, *filler, paragraph(run(OLD, WHITE)), links={"header": logo}))
    assert (read.lines[0], list(read.dropped)) == ("Cover title", [OLD])


def over_cells(fill, left, right, across=0):
    corners = f"""<xdr:from><xdr:col>{left}</xdr:col><xdr:colOff>{across * EMU}</xdr:colOff>
        <xdr:row>1</xdr:row></xdr:from><xdr:to><xdr:col>{right}</xdr:col><xdr:row>2</xdr:row></xdr:to>"""
    shape = f'<xdr:sp><xdr:spPr><a:prstGeom prst="rect"/>{fill}</xdr:spPr></xdr:sp>'
    drawing = root("xdr:wsDr", f"<xdr:twoCellAnchor>{corners}{shape}</xdr:twoCellAnchor>")
    return Read(xlsx((worksheet(["Item", "Fee"], ["Drill", 10], ["Circular saw", 25]), {"drawing": drawing})))


def test_a_text_box_above_the_cells_comes_before_them():
    def text_box(row, text):
        shape = f"<xdr:sp><xdr:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></xdr:txBody></xdr:sp>"
        return f"<xdr:oneCellAnchor><xdr:from><xdr:row>{row}</xdr:row></xdr:from>{shape}</xdr:oneCellAnchor>"

    drawing = root("xdr:wsDr", text_box(9, "Signed") + text_box(0, "Fees"))
    read = Read(xlsx((worksheet([], [], ["Item", "Fee"], ["Drill", 10]), {"drawing": drawing})))
    assert read.lines == ["Fees", "Item\tFee", "Drill\t10", "Signed"]


def test_cells_under_a_shape():
    covered = over_cells(BLUE, 1, 2)
    assert (covered.lines[1], covered.dropped) == ("Drill", {"10": "covered by a shape"})
    assert over_cells(GLASS, 1, 2).lines[1] == over_cells(BLUE, 2, 4).lines[1] == "Drill\t10"
    masked = over_cells(WHITE_MASK, 1, 2, across=20)
    assert (masked.lines[1], masked.lines[-1]) == (
        "Drill\t[…]",
        "[unread: a value that a shape partly covers, Sheet1!B2]",
    )


@pytest.mark.parametrize(
    ("geometry", "top", "height", "warnings"),
    [("rect", 2, 11, ["a box or picture"]), ("line", 7, 0, ["a drawn line"]), ("line", 14, 0, [])],
)
def test_a_patch_or_a_line_on_a_cell(geometry, top, height, warnings):
    corner = f"<xdr:from><xdr:col>1</xdr:col><xdr:row>1</xdr:row><xdr:rowOff>{top * EMU}</xdr:rowOff></xdr:from>"
    shape = f'<xdr:sp><xdr:spPr><a:prstGeom prst="{geometry}"/>{BLUE}</xdr:spPr></xdr:sp>'
    anchor = f'<xdr:oneCellAnchor>{corner}<xdr:ext cx="{30 * EMU}" cy="{height * EMU}"/>{shape}</xdr:oneCellAnchor>'
    sheet = worksheet(["Item", "Fee"], ["Drill", 10], ["Circular saw", 25])
    read = Read(xlsx((sheet, {"drawing": root("xdr:wsDr", anchor)})))
    assert [(gap.reason.partition(",")[0], gap.where) for gap in read.content.gaps] == [
        (w, "Sheet1!B2") for w in warnings
    ]


@pytest.mark.parametrize(
    ("style", "shown"),
    [("TableStyleLight1", ""), ("TableStyleMedium2", "Fee"), ("TableStyleDark3", "Fee10"), ("Own", "Fee")],
)
def test_white_cells_show_only_where_a_table_style_is_dark(style, shown):
    fills = "".join(
        f'<dxf><fill><patternFill><bgColor rgb="FF{c}"/></patternFill></fill></dxf>' for c in ("003366", "F3F3F3")
    )
    parts = '<tableStyleElement type="headerRow" dxfId="0"/><tableStyleElement type="firstRowStripe" dxfId="1"/>'
    styles = f"""<fonts><font/><font><color theme="0"/></font></fonts><cellXfs><xf/><xf fontId="1"/></cellXfs>
        <dxfs>{fills}</dxfs><tableStyles><tableStyle name="Own">{parts}</tableStyle></tableStyles>"""
    table = root("table", f'<tableStyleInfo name="{style}"/>', 'ref="A1:B2"')
    read = Read(xlsx((worksheet(["Item", cell("Fee", 1)], ["Drill", cell(10, 1)]), {"table": table}), styles=styles))
    assert "".join(line.partition("\t")[2] for line in read.lines) == shown


def on_a_slide(left, top, width, height, content="", geometry="rect", text=""):
    frame = f'<a:off x="{left * EMU}" y="{top * EMU}"/><a:ext cx="{width * EMU}" cy="{height * EMU}"/>'
    body = f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>"
    return f'<p:sp><p:spPr><a:xfrm>{frame}</a:xfrm><a:prstGeom prst="{geometry}"/>{content}</p:spPr>{body}</p:sp>'


@pytest.mark.parametrize(
    ("cover", "outcome"),
    [
        (on_a_slide(0, 0, 500, 400, '<a:blipFill><a:blip r:embed="image255"/></a:blipFill>'), "covered"),
        (on_a_slide(0, 0, 500, 400, BLUE, "roundRect"), "covered"),
        (on_a_slide(100, 50, 60, 25, WHITE_MASK), "a blank rectangle"),
        (on_a_slide(100, 50, 60, 25, BLUE), "a box or picture"),
        (on_a_slide(60, 64, 150, 0, geometry="line"), "a drawn line"),
        (on_a_slide(60, 76, 150, 0, geometry="line"), ""),
        (on_a_slide(100, 150, 200, 100, BLUE), ""),
        (on_a_slide(0, 0, 500, 400, GLASS), ""),
    ],
)
def test_shapes_over_a_slides_text(cover, outcome):
    shapes = on_a_slide(50, 50, 400, 300, text=OLD), cover, on_a_slide(0, 600, 700, 100, text=RULE)
    read = Read(pptx((slide(*shapes), PICTURES), size=720 * EMU))
    warnings = "".join(gap.reason.partition(",")[0] for gap in read.content.gaps)
    assert (warnings if OLD in read.lines else "covered") == outcome


@pytest.mark.parametrize(("style", "shown"), [("banded", ["Fee", ""]), ("", ["", ""]), ("unknown", ["Fee", "10"])])
def test_white_text_in_a_slides_table(style, shown):
    def part(name, change):
        fill = f'<a:solidFill><a:srgbClr val="4472C4">{change}</a:srgbClr></a:solidFill>'
        return f"<a:{name}><a:tcStyle><a:fill>{fill}</a:fill></a:tcStyle></a:{name}>"

    def words(text, colour):
        look = f'<a:rPr><a:solidFill><a:srgbClr val="{colour}"/></a:solidFill></a:rPr>'
        return f"<a:tc><a:txBody><a:p><a:r>{look}<a:t>{text}</a:t></a:r></a:p></a:txBody></a:tc>"

    parts = part("wholeTbl", '<a:tint val="20000"/>') + part("firstRow", "")
    styles = root("a:tblStyleLst", f'<a:tblStyle styleId="banded">{parts}</a:tblStyle>')
    rows = "".join(
        f"<a:tr>{words(a, '000000')}{words(b, 'FFFFFF')}</a:tr>" for a, b in (("Item", "Fee"), ("Drill", "10"))
    )
    table = f'<a:tbl><a:tblPr firstRow="1"><a:tableStyleId>{style}</a:tableStyleId></a:tblPr>{rows}</a:tbl>'
    place = '<p:xfrm><a:off x="0" y="0"/><a:ext cx="500" cy="500"/></p:xfrm>'
    frame = f"<p:graphicFrame>{place}<a:graphic><a:graphicData>{table}</a:graphicData></a:graphic></p:graphicFrame>"
    lines = Read(pptx(slide(frame), tableStyles=styles)).lines
    assert [line.partition("\t")[2] for line in lines] == shown
