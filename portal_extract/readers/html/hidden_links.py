"""The links that only hidden content makes."""

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.matching import ancestors
from portal_extract.readers.html.drops import Drop, text_of
from portal_extract.readers.html.links import LINKING, target_of
from portal_extract.readers.html.page import Page


def hidden_links(page: Page, drops: list[Drop]) -> list[str]:
    """The URLs that this page links to from hidden content of the main, and from nowhere else."""
    hidden: dict[int, str] = {}
    for drop in drops:
        for link in _links_in(drop):
            target = target_of(link)
            if not target.startswith("#") and _is_hidden_link(page, link, drop):
                hidden[link.mem_id] = target
    if not hidden:
        return []
    others = set(page.links.web([target_of(link) for link in page.tree.css(LINKING) if link.mem_id not in hidden]))
    return [url for url in page.links.web(hidden.values()) if url not in others]


def _links_in(drop: Drop) -> list[LexborNode]:
    node = drop.node
    if node.is_text_node:
        return [each for each in ancestors(node) if each.tag == "a"][:1]
    if node.tag == "a" and node.first_child is not None and node.first_child.next is None:
        return [node]
    return node.css(LINKING)


def _is_hidden_link(page: Page, link: LexborNode, drop: Drop) -> bool:
    look = page.styles.of(link).look
    if look.hidden or look.room:
        return True
    if drop.kind != "hidden":
        return False
    if not drop.node.is_text_node:
        return page.styles.of(drop.node).role.kind != "embed" or link.mem_id != drop.node.mem_id
    # A link whose text is hidden may be shown as a picture.
    pictured = look.value("background-image") or page.styles.of(link).pseudo or link.css_first("img,svg,i") is not None
    return not pictured and text_of(link) == text_of(drop.node)
