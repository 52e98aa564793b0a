"""The links that only hidden content makes."""

from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import Drop
from portal_extract.readers.html.dom.tree import ancestors, enclosing
from portal_extract.readers.html.links.postbacks import BUTTON_MARK, web_form
from portal_extract.readers.html.links.scripted import SCRIPTED
from portal_extract.readers.html.links.targets import LINKING, LINKING_TAGS, all_targets, web_urls
from portal_extract.readers.html.page import HtmlPage

_ANY_LINK = f":is({','.join(LINKING + SCRIPTED)})"
_EMBEDS = ("area", "frame", "iframe", "embed", "object", "select")


def hidden_links(page: HtmlPage, drops: list[Drop]) -> list[str]:
    """The URLs that this page links to from hidden content of the main, and from nowhere else."""
    hidden = {link.mem_id: targets for link, targets in _hidden_links(page, drops)}
    if found := web_urls(page.links, chain(*hidden.values())):
        shown = (link for link in page.parsed.css(*LINKING, *SCRIPTED) if link.mem_id not in hidden)
        others = set(web_urls(page.links, chain(*map(all_targets, shown))))
        found = [url for url in found if url not in others]
    return found + _hidden_buttons(page, drops)


def _hidden_buttons(page: HtmlPage, drops: list[Drop]) -> list[str]:
    hidden = {drop.node.mem_id for drop in drops if drop.kind == "hidden"}
    if not hidden or (form := web_form(page.tree, page.source.url)) is None:
        return []
    return [
        f"{page.source.url}{BUTTON_MARK}{control.id}"
        for control in form.downloads
        if any(node.mem_id in hidden for node in (control.node, *ancestors(control.node)))
    ]


def _hidden_links(page: HtmlPage, drops: list[Drop]) -> Iterator[tuple[LexborNode, list[str]]]:
    """Each with its addresses."""
    left: dict[int, int] = {}  # the characters of each link that have not been dropped
    for drop in drops:
        if not drop.node.is_text_node:
            for each in _links_in(drop.node):
                # Many sites have a hidden anchor beside each heading, which leads nowhere else.
                targets = [target for target in all_targets(each) if target and target[0] != "#"]
                if targets and _is_hidden_with(page, each, drop):
                    yield each, targets
        elif drop.kind == "hidden" and (link := enclosing(drop.node, "a")):
            if link.mem_id not in left:
                left[link.mem_id] = _characters(link)
            left[link.mem_id] -= _characters(drop.node)
            if not left[link.mem_id] and not _is_pictured(page, link):
                yield link, all_targets(link)


def _links_in(node: LexborNode) -> list[LexborNode]:
    only = node.first_child
    if only is None or (only.next is None and only.is_text_node):  # as most drops are: no search is needed
        return [node] if node.tag in LINKING_TAGS or "onclick" in node.attrs else []
    return node.css(_ANY_LINK)


def _is_hidden_with(page: HtmlPage, link: LexborNode, drop: Drop) -> bool:
    # Of a frame or an object only the fallback content is dropped: the file itself is shown.
    is_shown_itself = link.mem_id == drop.node.mem_id and link.tag in _EMBEDS
    if drop.kind == "hidden" and not is_shown_itself:
        return True
    look = page.styles.of(link).look
    return bool(look.hidden or look.room)


def _is_pictured(page: HtmlPage, link: LexborNode) -> bool:
    """Whether a link whose text is hidden may be shown as an icon."""
    style = page.styles.of(link)
    pictured = style.look.value("background-image") or style.pseudo or link.css_first("img,svg,i") is not None
    return bool(pictured) and not style.look.hidden


def _characters(node: LexborNode) -> int:
    return len("".join(node.text().split()))
