import pytest

from tests.readers.office.files import Read, pptx, root, slide


def fill(colour):
    return f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'


def line(text, look="", level=0, bullet=""):
    return f'<a:p><a:pPr lvl="{level}">{bullet}</a:pPr><a:r><a:rPr>{look}</a:rPr><a:t>{text}</a:t></a:r></a:p>'


def shape(text="", at=(100, 100, 100, 50), role="", paint="", name=""):
    placeholder = f"<p:ph {role}/>" if role else ""
    frame = '<a:xfrm><a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/></a:xfrm>'.format(*at) if at else ""
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {name}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f'<p:spPr>{frame}<a:prstGeom prst="rect"/>{paint}</p:spPr>'
        f"<p:txBody>{text if text.startswith('<') else line(text)}</p:txBody></p:sp>"
    )


def group(content, left, name=""):
    frame = f'<a:off x="{left}" y="0"/><a:ext cx="500" cy="500"/><a:chOff x="0" y="0"/><a:chExt cx="5000" cy="5000"/>'
    settings = f"<p:nvGrpSpPr><p:cNvPr {name}/></p:nvGrpSpPr><p:grpSpPr><a:xfrm>{frame}</a:xfrm></p:grpSpPr>"
    return f"<p:grpSp>{settings}{content}</p:grpSp>"


def frame(content):
    return f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>"


BLUE_BOX = shape(at=(50, 50, 300, 300), paint=fill("003366"), name='id="7"')
WHITE_TEXT = line("Friday", fill("FFFFFF"))


@pytest.mark.parametrize(
    ("shapes", "why"),
    [
        (shape("Friday", name='hidden="1"'), "hidden shape"),
        (group(shape("Friday"), 0, 'hidden="1"'), "hidden shape"),
        (shape("Friday", at=(1100, 0, 100, 50)), "off the slide"),
        (group(shape("Friday"), -600), "off the slide"),
        (shape("Friday") + BLUE_BOX, "covered by another shape"),
        (shape(WHITE_TEXT), "text in the colour of its background (#FFFFFF)"),
        (BLUE_BOX + shape(line("Friday", fill("003366"))), "text in the colour of its background (#003366)"),
        (shape(line("Friday", "<a:noFill/>")), "transparent text"),
        (shape("Friday", role='type="ftr"'), "running footer"),
    ],
)
def test_what_a_slide_does_not_show_is_dropped_and_logged(shapes, why):
    read = Read(pptx(slide(shapes, shape("Tuesday", at=(0, 900, 100, 50)))))
    assert read.lines == ["Tuesday"]
    assert [(r.text, r.why, r.page) for r in read.removed] == [("Friday", why, 1)]


@pytest.mark.parametrize(
    "content",
    [
        slide(BLUE_BOX, shape(WHITE_TEXT)),
        slide("<p:pic/>", shape(WHITE_TEXT)),
        slide(shape(WHITE_TEXT), before=f"<p:bg><p:bgPr>{fill('000000')}</p:bgPr></p:bg>"),
        slide(shape("Friday"), BLUE_BOX, after='<p:timing><p:spTgt spid="7"/></p:timing>'),
        slide(group(shape("Friday", at=(4000, 4000, 100, 100)), 0)),
    ],
)
def test_text_that_only_looks_hidden_is_kept(content):
    assert Read(pptx(content)).lines == ["Friday"]


def test_slides_are_pages_in_the_order_of_the_show():
    notes = {"notesSlide": slide(shape("Say this", role='type="body"'))}
    read = Read(pptx((slide(shape("First")), notes), slide(shape("Old"), attributes='show="0"'), slide(shape("Third"))))
    assert [(element.text, element.page) for element in read.elements] == [("First", 1), ("Third", 3)]
    assert read.dropped == {"Say this": "speaker notes", "Old": "hidden slide"}


@pytest.mark.parametrize(("words", "step"), [(["One", "Two", "Three"], 1), (["أول", "ثان", "ثالث"], -1)])
def test_shapes_side_by_side_are_read_in_the_direction_of_their_script(words, step):
    shapes = [shape(words[index], at=(400 + step * 300 * (index - 1), 0, 200, 50)) for index in (2, 0, 1)]
    assert Read(pptx(slide(*shapes))).lines == words


def test_a_label_stays_with_the_value_that_was_drawn_next():
    places = {"Saw": (0, 100), "25": (700, 100), "Drill": (0, 0), "10": (700, 0)}
    shapes = [shape(text, at=(x, y, 200, 50)) for text, (x, y) in places.items()]
    assert Read(pptx(slide(*shapes))).lines == ["Drill", "10", "Saw", "25"]


def test_the_title_comes_first_and_no_shape_before_one_above_it():
    places = {"left body": (0, 300), "right head": (500, 200), "right body": (500, 300), "left head": (0, 200)}
    shapes = [shape(text, at=(x, y, 400, 50)) for text, (x, y) in places.items()]
    read = Read(pptx(slide(*shapes, shape("Title", at=(0, 900, 400, 50), role='type="title"'))))
    assert read.lines == ["Title", "left head", "left body", "right head", "right body"]
    assert {element.section for element in read.elements} == {"Title"}


def test_bullets_are_inherited_and_numbers_counted():
    body_style = '<p:txStyles><p:bodyStyle><a:lvl2pPr><a:buChar char="–"/></a:lvl2pPr></p:bodyStyle></p:txStyles>'
    master = slide(shape("Company name"), after=body_style)
    number, letter = '<a:buAutoNum type="arabicPeriod" startAt="3"/>', '<a:buAutoNum type="arabic2Minus"/>'
    text = (
        line("a", bullet=number) + line("b", level=1) + line("c", bullet=number) + line("d") + line("e", bullet=letter)
    )
    read = Read(pptx((slide(shape(text, role='idx="1"')), {"slideLayout": (slide(), {"slideMaster": master})})))
    assert read.lines == ["3. a", "– b", "4. c", "d", "أ- e"]
    assert list(read.dropped) == ["Company name"]


def test_a_table_with_merged_cells():
    cells = [[("A", 'rowSpan="2"'), ("1", "")], [("covered", 'vMerge="1"'), ("2", "")]]
    rows = ["".join(f"<a:tc {span}><a:txBody>{line(text)}</a:txBody></a:tc>" for text, span in row) for row in cells]
    read = Read(pptx(slide(frame("<a:tbl>" + "".join(f"<a:tr>{row}</a:tr>" for row in rows) + "</a:tbl>"))))
    assert read.tables == [[["A", "1"], ["A", "2"]]]
    assert list(read.dropped) == ["covered"]


def test_a_chart_is_its_title_and_the_values_that_it_plots():
    def points(*values):
        return "".join(f'<c:pt idx="{index}"><c:v>{value}</c:v></c:pt>' for index, value in enumerate(values))

    series = (
        f"<c:ser><c:tx><c:v>Share</c:v></c:tx><c:cat><c:strLit>{points('Q1', 'Q2')}</c:strLit></c:cat>"
        f"<c:val><c:numLit><c:formatCode>0%</c:formatCode>{points(0.1, 0.25)}</c:numLit></c:val></c:ser>"
        "<c:extLst><c:ext><filteredBarSeries><ser><c:v>Old</c:v></ser></filteredBarSeries></c:ext></c:extLst>"
    )
    plot = f"<c:plotArea><c:barChart>{series}</c:barChart></c:plotArea>"
    chart = f"<c:chart><c:title>{line('Leave')}</c:title>{plot}</c:chart>"
    read = Read(pptx((slide(frame('<c:chart r:id="chart"/>')), {"chart": root("c:chartSpace", chart)})))
    assert read.lines == ["Leave", "\tShare", "Q1\t10%", "Q2\t25%"]
    assert list(read.dropped) == ["Old"]


def test_a_raised_digit_does_not_join_the_number_after_it():
    runs = '<a:r><a:t>m</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>2</a:t></a:r><a:r><a:t>10 days</a:t></a:r>'
    assert Read(pptx(slide(shape(f"<a:p>{runs}</a:p>")))).lines == ["m2 10 days"]
