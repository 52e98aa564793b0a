"""The links of a stored page, with their text and place. Publishing parses a page again only when it needs these."""

from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.errors import DocumentError
from portal_extract.model import Limits
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.utils import urls

_FURNITURE = ("nav", "aside", "footer")


class Anchor(NamedTuple):
    target: str  # as the store names it
    text: str
    is_in_content: bool  # and not in a menu, a sidebar or a footer


def anchors_of(data: bytes, content_type: str, url: str, selector: str | None, limits: Limits) -> list[Anchor]:
    """`selector` is that of the content that was read. With none, the whole page counts as content."""
    try:
        tree = parse(data, content_type, limits)
    except DocumentError:
        return []
    tree.strip_tags(["script", "style", "template"])
    links, mains, found = Links(tree, url), _mains(tree, selector), []
    for node in tree.css("a[href]"):
        with suppress(ValueError):  # no browser could follow it either
            if target := links.absolute(node.attrs.sget("href")):
                text = " ".join(node.text().split())
                found.append(Anchor(urls.masked(urls.canonical(target)), text, _is_in_content(node, mains)))
    return found


def _mains(tree: LexborHTMLParser, selector: str | None) -> set[int]:
    with suppress(ValueError):
        if selector and (nodes := select(tree, selector)):
            return {node.mem_id for node in nodes}
    return {node.mem_id for node in tree.css(MAINS) or tree.css("body")}


def _is_in_content(link: LexborNode, mains: set[int]) -> bool:
    node: LexborNode | None = link
    while node is not None and node.is_element_node and node.tag not in _FURNITURE:
        if node.mem_id in mains:
            return True
        node = node.parent
    return False
