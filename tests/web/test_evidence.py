import base64
import io
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from portal_extract import Store
from portal_extract.model import Element, PageBox
from portal_extract.web.portions import by_length, of_page
from tests.audit.test_review import blurred_scan
from tests.readers.office.files import cell, paragraph, row, worksheet, xlsx
from tests.readers.office.files import docx as word_file
from tests.support.files import docx, pdf
from tests.support.portal import page
from tests.support.programs import need

PDF = "/files/إنهاء-الخدمة.pdf"


def inked_boxes(view):
    """For each box of the picture: its kind, its label, and whether print lies under it."""
    data = base64.b64decode(view.select_one("svg image")["href"].partition(",")[2])
    picture = Image.open(io.BytesIO(data)).convert("L")
    scale = picture.width / float(view.select_one("svg image")["width"])
    for mark in view.select("svg .mark:has(text)"):
        x, y, width, height = (scale * float(mark.rect[key]) for key in ("x", "y", "width", "height"))
        darkest, _ = picture.crop((x, y, x + width, y + height)).getextrema()
        yield mark["class"][1], mark.find("text").text, darkest < 200


def test_a_pdf_has_numbered_boxes_on_its_print_and_marks_its_white_text(site):
    first = site.page("evidence", url=PDF)
    boxes = list(inked_boxes(first))
    assert boxes[:8] == [("kept", str(number), True) for number in range(1, 9)]
    assert sorted(boxes[8:]) == [("furniture", "×", True), ("furniture", "×", True), ("hidden", "×", False)]
    assert [order.text for order in first.select(".order")] == list("12345678")
    second = site.page(first.select_one("a[rel=next]")["href"])
    assert second.select_one(".block").text.split()[:3] == ["1", "المادة", "16"]
    assert not second.select("a[rel=next]")


def test_a_hit_in_a_pdf_opens_at_its_page(site):
    view = site.page(site.page("search", q="شهادة").select_one(".hits h2 a")["href"])
    assert view.select_one("[name=part]")["value"] == "2"
    assert "شهادة" in view.select_one("[aria-current].item mark").text


def frame_of(site, path):
    return site.page(site.page("evidence", url=path).iframe["src"])


def test_a_sheet_is_a_grid_of_displayed_values_and_equal_values_are_told_apart(portal, visit):
    rows = ["Item", "Fee"], row(["Drill", cell(0.25, 1)], 'hidden="1"'), ["Drill", cell(0.25, 1)]
    sheet = worksheet(*rows, before='<sheetViews><sheetView rightToLeft="1"/></sheetViews>')
    styles = '<cellXfs><xf/><xf numFmtId="9"/></cellXfs>'
    portal["/"] = page("Contents", "/fees.xlsx")
    portal["/fees.xlsx"] = xlsx(
        sheet, worksheet(["Old"]), styles=styles, tabs=['name="الرسوم"', 'name="x" state="hidden"']
    )
    portal.crawl()
    source = frame_of(visit(portal.store), "/fees.xlsx")
    assert [tab.text.strip() for tab in source.select("h2")] == ["الرسوم", "x hidden"]
    grid = source.select_one("[dir=rtl] > table.sheet")
    assert [head.text for head in grid.select("th")] == ["", "A", "B", "1", "2 (hidden)", "3"]
    assert [piece["data-pe"] for piece in grid.find_all("span", string="25%")] == ["hidden", "kept"]


def test_a_word_file_shows_its_table_its_gap_and_its_logo(portal, visit):
    cells = "".join(
        f"<w:tc>{paragraph(text)}</w:tc>" for text in ("A drill costs 25 dinars a day", "&lt;img src=x&gt;")
    )
    equation = '<w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>'
    logo = '<w:r><w:drawing><wp:inline><wp:extent cx="500000" cy="500000"/><a:blip/></wp:inline></w:drawing></w:r>'
    portal["/"] = page("Contents", "/a.docx")
    portal["/a.docx"] = word_file(paragraph(logo), f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>", paragraph(equation))
    portal.crawl()
    site = visit(portal.store)
    source = frame_of(site, "/a.docx")
    assert [each.text.strip() for each in source.select("td")] == ["A drill costs 25 dinars a day", "<img src=x>"]
    assert [piece["data-pe"] for piece in source.select("[data-pe]")] == ["ornament", "kept", "kept", "gap"]
    assert "an embedded equation" in site.page("evidence", url="/a.docx").select_one("header .notice").text


def test_a_table_and_a_paragraph_are_listed_on_each_page_that_they_reach():
    box = (0, 0, 1, 1)
    table = Element("Table", "a\nb\nc", 1, rows=[["a"], ["b"], ["c"]])
    table.boxes = (PageBox(1, box, 0), PageBox(1, box, 2), PageBox(2, box, 4), PageBox(2, box, 2))  # b is cut
    text = Element("NarrativeText", "one two", 2, boxes=(PageBox(2, box, 0), PageBox(3, box, 4)))
    found = [[(b.number, list(b.rows), b.on_page) for b in of_page([table, text], page)] for page in (1, 2, 3)]
    assert found == [[(1, [0, 1], (0, None))], [(1, [1, 2], (0, None)), (2, [], (0, 4))], [(2, [], (4, None))]]


def test_evidence_opens_the_latest_bytes_of_a_text_and_names_their_run(portal, visit):
    for hidden in ("", "<p hidden>By Wednesday</p>", "<p hidden>By Friday</p>"):
        portal["/"] = page(f"<p>By Tuesday</p>{hidden}")
        portal.crawl()
    portal.crawl()
    site = visit(portal.store)
    view = site.page("evidence", url="/")
    assert [drop.text for drop in view.select(".drop .text")] == ["By Friday"]
    facts = {each.dt.text: each.dd.text.split(", ")[-1] for each in view.select("dl div")}
    assert (facts["Fetched"], facts["Last seen"], facts["Same text since"]) == ("run 3", "run 4", "run 1")
    for link in site.page("log?url=/&status=ok").find_all("a", string="Evidence")[2:]:
        assert "Later bytes gave the same text" in site.page(link["href"]).text
    proof = site.get(view.find("a", string="Download proof")["href"])
    assert zipfile.ZipFile(io.BytesIO(proof.data)).testzip() is None


def test_marks_follow_the_stored_text_when_a_teaser_was_cut_from_it(portal, visit):
    secret = "Directors receive a housing allowance of 900 dinars each month."
    portal["/"] = page(f'<h2><a href="/hr/pay">Pay</a></h2><p>{secret}</p><p>The canteen opens at noon.</p>')
    portal["/hr/pay"] = page(f"<h1>Pay</h1><p>{secret}</p>")
    portal.crawl(rule=[{"match": "/hr/*", "access_level": "HR"}])
    site = visit(portal.store)
    view, source = site.page("evidence", url="/"), frame_of(site, "/")
    dropped, kept = source.find(string=secret).parent, source.find(string="The canteen opens at noon.").parent
    assert view.select_one(f"#drop-{int(dropped['data-pe-removal']) + 1} .text").text == secret
    assert view.select_one(f"#block-{int(kept['data-pe-element']) + 1} .text").text == kept.text


def test_an_edited_address_cannot_pair_one_document_with_the_text_of_another(site):
    one, other = (site.get("evidence", url=url).request for url in (PDF, "/en/equipment-loans"))
    assert "was not made from" in site.page(one.script_root + one.path, 400, **other.args.to_dict()).text


def test_a_fetch_of_which_only_the_hash_was_kept_says_so(portal, visit):
    for state in range(4):
        portal["/"] = page(f'<p>By Tuesday</p><input type="hidden" name="__VIEWSTATE" value="{state}">')
        portal.crawl()
    site = visit(portal.store)
    views = [site.page(link["href"]) for link in site.page("log?url=/").find_all("a", string="Evidence")]
    assert [bool(view.iframe) for view in views] == [True, False, False, True]
    assert "hash" in views[1].select_one(".pane .notice").text and "By Tuesday" in views[1].text


def test_an_erased_document_shows_nothing_of_itself(portal, visit):
    portal["/"], portal["/a.docx"] = page("Contents", "/a.docx"), docx("Identity number QX9876")
    portal.crawl()
    site = visit(portal.store)
    frame, address = site.page("evidence", url="/a.docx").iframe["src"], site.get("evidence", url="/a.docx").request.url
    assert "QX9876" in site.page(frame).text
    with Store(portal.store) as store:
        store.erase("/a.docx", "published by mistake")
    pages = [
        site.page(frame),
        site.page(address.removeprefix("http://localhost")),
        site.page("document", url="/a.docx"),
    ]
    assert all("erased" in each.text and "QX9876" not in each.text for each in pages)
    for view in ("documents", "log", "sample", "review", "diff?url=/a.docx", "sample?run=1"):
        assert site.get(view).status_code < 500 and "QX9876" not in site.get(view).text.replace(portal.origin, "")


def test_a_deletion_is_marked_inside_its_paragraph(site):
    source = site.page(site.page("evidence", url="/files/frais-de-mission.docx").iframe["src"])
    deleted = source.select_one("[data-pe=hidden]")
    assert (deleted.text, deleted["title"]) == ("quatre-vingt-dix ", "tracked deletion")
    assert [piece["data-pe"] for piece in deleted.parent.select("span")] == ["kept", "hidden", "kept"]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 9)), max_size=6))
def test_portions_hold_every_row_once(shapes):
    portions = by_length([Element("Table", "", rows=[[""] * width] * height or None) for height, width in shapes])
    rows = [(block.number, row) for portion in portions for block in portion for row in block.rows or [0]]
    assert rows == [(number, row) for number, (height, _) in enumerate(shapes, 1) for row in range(height or 1)]


def test_long_and_damaged_documents_can_be_looked_at(portal, visit):
    portal["/"] = page("".join(f"<p>Clause {number}.</p>" for number in range(1, 901)), "/cut.pdf", "/down")
    portal["/cut.pdf"], portal["/down"] = pdf("Half of it")[:200], 503
    portal.crawl()
    site = visit(portal.store)
    address = site.get("evidence", url="/").request.url.removeprefix("http://localhost")
    view = site.page(f"{address}&element=850")
    assert (view.select_one("[aria-current].item").text.strip(), len(view.select(".block"))) == ("Clause 850.", 100)
    cut, down = (site.page(link["href"]) for link in site.page("review").select(".rows a"))
    assert "cannot be shown" in cut.select_one(".pane .notice").text
    assert "503" in down.select_one(".notice").text


def test_a_doubtful_scan_is_shown_beside_its_text_and_can_be_accepted(portal, visit):
    need("tesseract", "tesseract-ocr")
    scan = blurred_scan("Return the tools by Tuesday" + "\nReserved tools are due by Monday" * 4)
    portal["/"], portal["/scan"] = page("Contents", "/scan"), scan
    portal.crawl(languages=["en"])
    site = visit(portal.store)
    case = site.page(site.page("review").select_one(".rows a")["href"])
    assert ("kept", "1", True) in inked_boxes(case)

    form = case.select_one("form[method=post]")
    seen = form.select_one("[name=sha256]")
    sha256, seen["value"] = seen["value"], "0" * 64
    assert "no longer those" in site.page(site.submit(form, "accept").location).select_one("[role=alert]").text
    seen["value"] = sha256
    assert "accepted by" in site.page(site.submit(form, "accept").location).select_one("[role=status]").text
    assert portal.documents()["/scan"].elements[0].text == case.select_one(".block .text").text
