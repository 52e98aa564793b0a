"""The pagers and download buttons of Web Forms, against a server that checks its view state."""

from urllib.parse import parse_qsl

import pytest

from portal_extract.readers.html.dom.parsing import parse
from portal_extract.readers.html.links.postbacks import web_form
from tests.support.files import pdf
from tests.support.portal import Answer, page, redirect

URL = "http://portal.test/Rules.aspx"


def form(body, state="s", action="./Rules.aspx"):
    return page(
        f'<form method=post action="{action}"><input type=hidden name=__VIEWSTATE value="{state}">{body}</form>'
    )


def link(target, label, argument="", more=""):
    return f"""<a {more} href="javascript:__doPostBack('ctl00$Main${target}','{argument}')">{label}</a>"""


def read(body, **keys):
    return web_form(parse(form(body, **keys).encode()), URL)


@pytest.mark.parametrize(
    ("pager", "sent"),
    [
        (link("gv", "2", "Page$2") + link("gv", "3", "Page$3"), ("__EVENTARGUMENT", "Page$2")),
        (link("gv", "&gt;&gt;", "Page$Last") + link("gv", "&lt;", "Page$Next"), ("__EVENTARGUMENT", "Page$Next")),
        (link("DataPager1$ctl01$ctl01", "۲"), ("__EVENTTARGET", "ctl00$Main$DataPager1$ctl01$ctl01")),
        (
            f"<table><tr><td colspan=2><span>1</span>{link('dg$ctl14$ctl01', '...')}</table>",
            ("__EVENTTARGET", "ctl00$Main$dg$ctl14$ctl01"),
        ),
        (f"<span id=Main_dp>{link('dp$ctl01$ctl01', '2')}</span>", ("__EVENTTARGET", "ctl00$Main$dp$ctl01$ctl01")),
        (
            '<table><tr><td colspan=2><table><tr><td><input type=image name="gv$ctl07$ctl01" alt="&amp;gt;">',
            ("gv$ctl07$ctl01.x", "1"),
        ),
        (f"<ul class=pagination><li>{link('lb', 'التالي')}</ul>", ("__EVENTTARGET", "ctl00$Main$lb")),
        ('<input type=submit name="rg$ctl03$ctl28" value=" " class=rgPageNext>', ("rg$ctl03$ctl28", " ")),
        ('<p class=pager><input type=image name="p$ImageButtonNext" alt="Next page">', ("p$ImageButtonNext.x", "1")),
    ],
)
def test_pagers(pager, sent):
    found = read(pager)
    (grid,) = found.pagers
    assert sent in found.next_page(grid, 1)


@pytest.mark.parametrize(
    "control",
    [
        link("gv$ctl02$lnkFile", "Télécharger le PDF"),
        link("gv$ctl02$lnkDownload", "Rules for saving and deleting records"),
        link("gv", "leave.docx", "Get$0"),
        link("gvRules", "Get it", "Download$0"),
        link("gv$ctl02$lnkFileName", "تعديل اللائحة.pdf"),
        link("gv$ctl02$LinkButton1", "leave-request.pdf"),
        link("gv$ctl02$lnk", "PDF", more="title='Download the request form' onclick='_spFormOnSubmitCalled=false'"),
        link("gv$ctl02$lnkFile", "<i class='fa fa-file-pdf'></i>"),
        link("gv$ctl02$lnkViewFile", "عرض"),
        """<a href='javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions("a", "", true, "", "", false,
        true))'>دانلود</a>""",
    ],
)
def test_download_buttons(control):
    assert len(read(control).downloads) == 1


@pytest.mark.parametrize(
    "control",
    [
        link("gv$ctl02$lnkDeleteFile", "leave.pdf"),
        link("gv", "<i class='fa fa-file-pdf'></i>", "Delete$0"),
        link("gv$ctl02$lnkDownload", "حذف"),
        link("gv$ctl02$lnk", "Download", more='onclick="return confirm(1)"'),
        link("gv$ctl02$lnk", "Validate PDF"),
        link("gv$ctl02$LinkButton1", "Check out leave.docx"),
        link("gv$ctl02$LinkButton1", "<i class='fa fa-x'></i>", more="aria-label='Withdraw leave.pdf'"),
        link("gv$ctl02$lnkWithdraw", "leave.pdf"),
        link("gv$ctl02$lnkWithdraw", "<i class='fa fa-file-pdf'></i>"),
        link("gv$ctl02$LinkButton1", "<img src=pdf.png title=Supprimer>"),
        link("gv$ctl02$LinkButton1", "PDF", more="onclick=\"setAction('delete')\""),
        link("gv$ctl02$LinkButton1", "PDF", more="data-confirm=Sure?"),
        link("btnResetDownloads", "Go"),
        link("gv$ctl02$btnOrderDownload", "Commander"),
        *(
            link("btnDownload", label)
            for label in (
                "I accept the terms and download the form",
                "Approuver",
                "أوافق على الشروط وتحميل",
                "تأیید و دانلود",
            )
        ),
        *(f"<p class=pager>{link('btnNext', label)}" for label in ("Decide and go to the next", "تسجيل الخروج")),
        "<input type=radio name=answer><input type=submit name=btnNextPage value=Next>",
        f"<table><tr><td colspan=2>{link('rptStars$ctl01$ctl00', '2')}</table>",
        "<table><tr><td><input type=file name=f><tr><td><input type=submit name=Button1 value=تحميل></table>",
        "<input type=submit name=btn value=Download formaction=Other.aspx>",
        link("gv", "Title", "Sort$Title"),
        link("Calendar1", "2", "8766"),
        link("lnkNext", "Next"),
        "<input type=submit name=Wizard1$StepNavigationTemplateContainerID$StepNextButton value=Next>",
        "<p><input type=file name=f><input type=submit name=Button1 value=تحميل></p>",
        "<input type=submit name=btnExportPdf value=PDF>",
        "<input type=submit name=btn value=Download disabled>",
        '<input type=submit name=rg$ctl03$ctl28 onclick="return false;" class=rgPageNext>',
        """<input type=submit name=b value=Download onclick='WebForm_DoPostBackWithOptions(new
        WebForm_PostBackOptions("b", "", false, "", "Other.aspx", false, false))'>""",
    ],
)
def test_no_other_control_is_posted(control):
    assert not read(control).posted


def test_a_control_that_is_left_for_safety_is_told():
    assert read("<input type=image name=imgDownload alt='Print request'>").unread == {"download"}
    assert read("<input type=radio name=year><input type=submit name=btnNextPage value=Next>").unread == {"pager"}
    assert not read(link("gv$ctl02$lnkDelete", "Delete")).unread


def test_a_form_that_posts_to_another_page_is_left():
    assert read(link("gv", "2", "Page$2"), action="Apply.aspx") is None


def test_the_fields_are_those_that_a_browser_would_send_without_a_password():
    fields = (
        "<input name=q value=é><input type=password name=p value=x><input type=checkbox name=no>"
        "<input type=checkbox name=yes checked><select name=s><option>a<option selected value=2>b</select>"
        "<input type=submit name=save value=Save><input name=off value=1 disabled>"
    )
    assert dict(parse_qsl(read(fields).state().body([("b", "Go")]).decode())) == {
        "__VIEWSTATE": "s", "q": "é", "yes": "on", "s": "2", "b": "Go",
    }  # fmt: skip


class Grid:
    """Two rows on each page. As in ASP.NET, a control is named by its row's place on the page."""

    def __init__(self, titles):
        self.titles, self.failing, self.hidden = titles, None, None

    def __call__(self, request):
        sent = request.form
        if request.method == "POST" and not sent["__VIEWSTATE"].isdigit():
            return 500
        number, target = int(sent.get("__VIEWSTATE", 1)), sent.get("__EVENTTARGET", "")
        assert "Delete" not in target
        if "lnkFile" in target:
            title = self.titles[2 * number - 2 + int(target.split("$")[3][3:])]
            return redirect("/moved.pdf", 302) if title == "Moved" else Answer(pdf(f"The rule on {title}."))
        number = int(sent.get("__EVENTARGUMENT", "Page$1")[5:])
        if number == self.failing:
            return 500
        rows = "".join(
            f"<tr {'hidden' * (title == self.hidden)}><td>{title}<td>{link(f'gv$ctl{row:02}$lnkFile', 'Download')}"
            f"<td>{link(f'gv$ctl{row:02}$lnkDelete', 'Delete')}"
            for row, title in enumerate(self.titles[2 * number - 2 : 2 * number])
        )
        pager = link("gv", "Next", "Page$" + str(number + 1)) * (2 * number < len(self.titles))
        return form(f"<p>These rules bind all staff.</p><table>{rows}</table>{pager}<p>Ask the registry.</p>", number)


def test_every_page_and_file_of_a_grid_is_read_under_names_that_last(portal):
    portal["/"], portal["/moved.pdf"] = page("Welcome", "/Rules.aspx"), pdf("It has an address.")
    grid = portal["/Rules.aspx"] = Grid(["Leave", "Travel", "Housing", "Old fees", "Moved"])
    grid.hidden = "Old fees"
    assert not portal.crawl().cases
    documents = portal.documents()
    files = {f"/Rules.aspx#{title}": f"The rule on {title}." for title in ("Leave", "Travel", "Housing")}
    assert documents.keys() == {"/", "/Rules.aspx", "/moved.pdf", *files}
    assert {path: documents[path].text for path in files} == files
    text = documents["/Rules.aspx"].text
    assert [text.count(words) for words in ("bind all", "Housing", "Moved", "the registry")] == [1, 1, 1, 1]

    grid.titles.insert(0, "Parking")
    changes = {portal.path(each.url): each.change for each in portal.crawl().amendments}
    assert changes == {"/Rules.aspx": "changed", "/Rules.aspx#Parking": "new"}

    grid.failing = 2
    report = portal.crawl()
    assert not report.amendments
    assert any("page 2 of its list" in case.message for case in report.cases)

    grid.failing = None
    grid.titles.remove("Travel")
    portal.crawl()
    assert "/Rules.aspx#Travel" not in portal.documents()


def test_a_pager_that_never_worked_or_stands_beside_the_main_costs_no_text(portal):
    grid = portal["/Rules.aspx"] = Grid(["Leave", "Travel", "Housing"])
    grid.failing = 2
    portal["/"] = (
        "<form method=post><input type=hidden name=__VIEWSTATE><main>Welcome</main>"
        f"<aside><a href=Rules.aspx>Rules</a>{link('news', '2', 'Page$2')}</aside></form>"
    )
    assert sorted(case.url.rpartition("#")[2] for case in portal.crawl().cases) == ["pager", "side-pager"]
    assert portal.documents().keys() == {"/", "/Rules.aspx", "/Rules.aspx#Leave", "/Rules.aspx#Travel"}
    assert {request.path for request in portal.requests if request.method == "POST"} == {"/Rules.aspx"}


def test_a_redirect_takes_no_form_to_another_page(portal):
    body = form(f"<p>These rules bind all staff.</p>{link('gv', '2', 'Page$2')}{link('lb', 'Download')}", action="./")
    portal["/"] = lambda request: redirect("/Other.aspx", 307) if request.method == "POST" else body
    portal.crawl()
    assert [request.path for request in portal.requests if request.method == "POST"] == ["/", "/"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("".join(f"<tr><td>Rule {n}<td>{link('gv', 'Go', f'Select${n}')}" for n in (0, 1)), "post a form"),
        (f"<tr><td>Rule<td>{link('gv$ctl02$lnkFile', 'Download')}", "download button"),
        (f"<tr><td>Rule<td>{link('gv', '2', 'Page$2')}", "pager"),
    ],
    ids=["an unknown control", "a button that gives the page again", "a pager that gives the page again"],
)
def test_what_cannot_be_followed_opens_a_case(portal, body, cause):
    portal["/"] = form(f"<p>These rules bind all staff.</p><table>{body}</table>", action="./")
    (case,) = portal.crawl().cases
    assert cause in case.message
    assert any(request.method == "POST" for request in portal.requests) == ("Select" not in body)
