"""A page's index spares walks of its tree. That must change no result, and keep no tree alive."""

import weakref

import pytest

from portal_extract.model import Limits, Options
from portal_extract.readers.html import read_html
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.links.discovery import outline
from tests.readers.html.pages import page, source


def parsed(html):
    return ParsedPage.of(source(html), Limits())


@pytest.mark.parametrize(
    "html",
    [
        '<P DATA-URL="a">one</P><IFRAME src="b"></IFRAME>',
        '<p/data-url=a>one<svg><a>two</a></svg><button data-url="b">three</button>',
        "<p data-url_root=a>one<template><button>two</button></template>",
    ],
)
def test_a_query_finds_what_the_tree_itself_finds(html):
    index, selectors = parsed(html), ("a", "iframe", "button", "[data-url]")
    assert index.css(*selectors) == index.tree.css(f":is({','.join(selectors)})")
    assert index.tagged("iframe", "button") == index.tree.css("iframe,button")


def test_a_refresh_header_comes_before_the_meta_element_and_knows_no_base():
    index = parsed('<base href="/b/"><meta http-equiv="refresh" content="0; url=meta">')
    assert outline(index, "0; url=header").refresh == "http://portal.test/rules/header"


def test_no_cache_holds_a_page_that_has_been_read():
    html = page("<p>Thirty days.</p>", "p { color: navy }")
    index = parsed(html)
    tree = weakref.ref(index.tree)
    assert read_html(source(html), Options(), index).elements
    del index
    assert tree() is None
