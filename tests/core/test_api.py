import asyncio

import pytest

import portal_extract
from tests.support.files import docx, pdf
from tests.support.portal import css, page

STYLED = page('<p>By Tuesday.</p><p class="old">By Friday.</p>', head='<link rel="stylesheet" href="site.css">')
HIDE = ".old { display: none }"


def test_every_public_name_resolves():
    assert all(getattr(portal_extract, name).__name__ == name for name in portal_extract.__all__)


def test_a_path_a_url_and_bytes_give_the_same_text(tmp_path, portal):
    (tmp_path / "page.html").write_text(STYLED)
    (tmp_path / "site.css").write_text(HIDE)
    portal["/page"], portal["/site.css"] = STYLED, css(HIDE)
    documents = [
        portal_extract.extract(tmp_path / "page.html"),
        portal_extract.extract(f"{portal.origin}/page"),
        portal_extract.extract(STYLED.encode(), stylesheets={"site.css": HIDE}),
    ]
    assert {document.text for document in documents} == {"By Tuesday."}


@pytest.mark.parametrize("make", [pdf, docx])
def test_files_as_bytes(make):
    assert portal_extract.extract(make("By Tuesday.")).text == "By Tuesday."


@pytest.mark.parametrize(
    ("html", "error"),
    [
        ("<p>Text</p>", "NoMainError"),
        ("<main>A</main><main>B</main>", "MultipleMainError"),
        ("<main></main>", "EmptyMainError"),
        (STYLED, "StylesheetUnavailableError"),
    ],
)
def test_errors_are_typed(html, error):
    with pytest.raises(getattr(portal_extract, error)):
        portal_extract.extract(html.encode())


def test_main_settles_a_page():
    assert portal_extract.extract(b'<div id="c">Text</div>', main="#c").text == "Text"


def test_crawl_works_inside_a_running_event_loop(portal):
    async def notebook_cell():
        return portal.crawl()

    portal["/"] = page("Home")
    assert asyncio.run(notebook_cell()).counts.new == 1
