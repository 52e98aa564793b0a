"""Moving about a document tree, and reading the attributes of its elements."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

class_names = re.compile(r"[^ \t\r\n\f]+").findall
_INTEGER = re.compile(r"\s*([+-]?[0-9]{1,9})(?![0-9])")


def parent_of(node: LexborNode) -> LexborNode | None:
    parent = node.parent
    return parent if parent is not None and parent.is_element_node else None


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The elements around a node, from its parent up to `html`."""
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def enclosing(node: LexborNode, tag: str) -> LexborNode | None:
    return next((each for each in ancestors(node) if each.tag == tag), None)


def is_inside(node: LexborNode, outer: LexborNode) -> bool:
    identity = outer.mem_id
    return any(each.mem_id == identity for each in ancestors(node))


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def contents(node: LexborNode) -> list[LexborNode]:
    """Its child nodes of every kind. A template keeps its own in a fragment."""
    holders = node.template_fragments()[:1] if node.tag == "template" else None
    return list((holders[0] if holders else node).iter(include_text=True))


def previous_element(node: LexborNode) -> LexborNode | None:
    sibling = node.prev
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.prev
    return sibling


def next_element(node: LexborNode) -> LexborNode | None:
    sibling = node.next
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.next
    return sibling


def elements_before(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := previous_element(node)) is not None:
        yield (node := sibling)


def elements_after(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := next_element(node)) is not None:
        yield (node := sibling)


def distinct(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    """lexbor gives an element once for each selector of a list that it matches."""
    return list({node.mem_id: node for node in nodes}.values())


def tag_of(node: LexborNode) -> str:
    return (node.tag or "").lower()


def language_of(node: LexborNode) -> str:
    return next((each.attrs.sget("lang") for each in (node, *ancestors(node)) if "lang" in each.attrs), "").strip()


def integer(text: str | None) -> int | None:
    """An attribute's number, read as browsers read it."""
    match = _INTEGER.match(text or "")
    return int(match[1]) if match else None
