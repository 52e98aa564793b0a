"""Choosing the one visible main."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.errors import refusal
from portal_extract.readers.html.css.css_path import plain_selector, shortest_selector
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.readers.html.dom.tree import ancestors
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.widgets.inferred import waiting_for_load
from portal_extract.readers.html.widgets.opening import open_panel
from portal_extract.reasons import RENDER_HINT, Reason

_MOST_NAMED = 8
_SHELL_TEXT = 200  # characters: a "Loading…" or a menu, not a document


def candidates(page: HtmlPage) -> list[LexborNode]:
    """What a person may choose from for a page in review. Never read unasked."""
    found = select(page.tree, page.options.main or MAINS) or select(page.tree, MAINS)
    if found:
        return found[:_MOST_NAMED]
    from portal_extract.readers.html.suggestion.advice import guess_and_candidates

    return [node for main in guess_and_candidates(page)[1] for node in select(page.tree, main)[:1]]


def _no_candidate(page: HtmlPage) -> str:
    tree, selector = page.tree, page.options.main
    message = f"nothing matches the rule's main, `{selector}`" if selector else "it has no <main> or role=main"
    if not tree.raw_html.strip():
        return "it is empty"
    return f"{message}; {RENDER_HINT}" if is_script_shell(page, tree.body) else message


def choose(page: HtmlPage) -> tuple[LexborNode, str]:
    """The main and a selector for it. Raises NeedsReviewError unless just one is visible."""
    tree, named = page.tree, page.options.main
    found = select(tree, named) if named else page.parsed.mains
    if not found:
        raise refusal(Reason.NO_MAIN, _no_candidate(page))
    visible = outermost_visible(page, found)
    if not visible and len(found) == 1 and (waiting := waiting_for_load(page, found[0])) is not None:
        open_panel(waiting)
        page.styles.forget()
        visible = outermost_visible(page, found)
    if len(visible) == 1:
        plain = plain_selector(visible[0]) if len(found) == 1 and not named else ""
        return visible[0], plain or shortest_selector(tree, visible[0])
    if page.sheet_problem:  # the missing sheet may be what shows or hides a candidate
        raise refusal(page.sheet_problem.reason, page.sheet_problem.message)
    if visible:
        raise refusal(Reason.MULTIPLE_MAIN, f"it has {len(visible)} visible mains: {_named(tree, visible)}")
    hint = "; if a script shows it, set render = true in a [[rule]]" if page.parsed.scripts else ""
    raise refusal(Reason.NO_MAIN, f"{_named(tree, found)} is hidden by {page.styles.of(found[0]).look.hidden}{hint}")


def outermost_visible(page: HtmlPage, found: list[LexborNode]) -> list[LexborNode]:
    visible = {node.mem_id: node for node in found if not page.styles.of(node).look.hidden}
    return [node for node in visible.values() if not any(each.mem_id in visible for each in ancestors(node))]


def _named(tree: LexborHTMLParser, nodes: list[LexborNode]) -> str:
    more = f" and {len(nodes) - _MOST_NAMED} more" if len(nodes) > _MOST_NAMED else ""
    return ", ".join(f"`{shortest_selector(tree, node)}`" for node in nodes[:_MOST_NAMED]) + more


def is_script_shell(page: HtmlPage, node: LexborNode | None) -> bool:
    if node is None or not page.parsed.scripts:
        return False
    unread = sum(len("".join(each.text().split())) for each in node.css("script,style,noscript"))
    return len("".join(node.text().split())) - unread < _SHELL_TEXT
