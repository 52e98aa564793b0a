"""The record of what is left out."""

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.model import Removal, RemovalKind
from portal_extract.readers.html.css.css_path import CssPaths
from portal_extract.readers.html.dom.tree import contents

WITHIN_WORDS = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd", "mark"),
    *("q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}


class Drop(Struct, gc=False):
    node: LexborNode  # an element, or a text node
    kind: RemovalKind
    why: str
    label: str | None = None  # logged in place of its text, such as the `alt` of a picture


def text_of(node: LexborNode) -> str:
    """All the text under a node, whatever its style."""
    only = node.first_child
    if only is not None and only.next is None and (text := only.text_content):
        return " ".join(text.split())
    runs = []
    waiting: list[LexborNode | None] = [node]
    while waiting:
        current = waiting.pop()
        if current is None:
            runs.append(" ")
        elif current.is_text_node:
            runs.append(current.text_content or "")
        elif not current.is_comment_node:
            inside = contents(current)[::-1]
            waiting += inside if current.tag in WITHIN_WORDS else [None, *inside, None]
    return " ".join("".join(runs).split())


def removals(drops: list[Drop], places: CssPaths) -> list[tuple[LexborNode, Removal]]:
    """One for each drop that held text or has a label."""
    found = []
    for drop in drops:
        text = text_of(drop.node) if drop.label is None else drop.label
        if text or drop.label is not None:
            element = drop.node.parent if drop.node.is_text_node else drop.node
            found.append((drop.node, Removal(drop.kind, places.of(element or drop.node), drop.why, text)))
    return found
