"""Reading a page: its main's elements, what was dropped, and what it says about itself."""

from selectolax.lexbor import LexborNode

from portal_extract.model import Element, Options, Problem, Reading, Source
from portal_extract.readers.html import mains, metadata
from portal_extract.readers.html.css.matching import ancestors, parent_of
from portal_extract.readers.html.drops import Drop, removals, text_of
from portal_extract.readers.html.flow import Flow
from portal_extract.readers.html.links import LINKING, target_of
from portal_extract.readers.html.page import Page
from portal_extract.readers.html.panels import is_inside
from portal_extract.readers.html.places import Places, shortest_selector
from portal_extract.readers.html.selectors import select
from portal_extract.reasons import Reason


def read_page(source: Source, options: Options) -> Reading:
    page = Page(source, options)
    main = page.open_main()
    selector = shortest_selector(page.tree, main)
    places = Places((main, selector))
    flow = Flow(page.root, page.styles, options.limits)
    elements = flow.read(main)
    reading = Reading(
        elements, selector=selector, problem=page.sheet_problem or _doubt(page, main, flow, elements, places)
    )
    if not elements and not reading.problem:
        hint = f"; {mains.RENDER_HINT}" if mains.is_script_shell(page.tree, main) else ""
        reading.problem = Problem(Reason.EMPTY_MAIN, f"`{selector}` shows no text{hint}")
    reading.hidden_links = _hidden_links(page, flow.drops)
    if elements and (heading := outside_title(page, main)) is not None:
        if title := " ".join(element.text.replace("\n", " ") for element in flow.read(heading)):
            reading.title = title
            if title != elements[0].text:
                elements.insert(0, Element("Title", title, anchor=heading.id, level=1))
    reading.removed = removals(flow.drops, places)
    _describe(reading, page, main)
    return reading


def outside_title(page: Page, main: LexborNode) -> LexborNode | None:
    """The heading that a platform puts outside the main."""
    for node in select(page.tree, page.options.title) if page.options.title else ():
        apart = node.mem_id != main.mem_id and not is_inside(node, main) and not is_inside(main, node)
        if apart and not page.styles.of(node).look.hidden:
            return node
    return None


def _describe(reading: Reading, page: Page, main: LexborNode) -> None:
    stated = metadata.stated_values(page.tree)
    headings = (element.text for element in reading.elements if element.type == "Title" and element.level == 1)
    reading.title = reading.title or next(headings, None) or metadata.window_title(page.tree)
    reading.language = metadata.language(main, stated)
    for node in select(page.tree, page.options.date) if page.options.date else ():
        if date := metadata.machine_date(node) or ("" if page.styles.of(node).look.hidden else text_of(node)):
            reading.updated, reading.updated_from = date, "selector"
            return
    reading.updated = metadata.modified(page.tree, main, stated)


def _doubt(page: Page, main: LexborNode, flow: Flow, elements: list[Element], places: Places) -> Problem | None:
    """Why what a reader sees cannot be told, if it cannot."""
    for drop in flow.drops:
        if drop.kind == "furniture" and "shadowrootmode" in drop.node.attrs and (host := parent_of(drop.node)):
            message = f"`{places.of(host)}` shows a shadow tree in place of its content; drop it in a [[rule]]"
            return Problem(Reason.VISIBILITY_UNKNOWN, message)
    if not page.styles.doubts:
        return None
    # Read again with the opposite answer to each query that only layout could decide.
    page.styles.wide_containers = False
    page.styles.forget()
    other = Flow(page.root, page.styles, page.options.limits).read(main)
    if _words(other) == _words(elements):
        return None
    node, query = next(iter(page.styles.doubts.values()))
    return Problem(Reason.VISIBILITY_UNKNOWN, f"whether `{places.of(node)}` is shown depends on layout, by {query}")


def _words(elements: list[Element]) -> str:
    return "".join("".join(element.text.split()) for element in elements)


def _hidden_links(page: Page, drops: list[Drop]) -> list[str]:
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
        return not page.styles.of(drop.node).role.kind == "embed" or link.mem_id != drop.node.mem_id
    # A link whose text is hidden may be shown as a picture.
    pictured = look.value("background-image") or page.styles.of(link).pseudo or link.css_first("img,svg,i") is not None
    return not pictured and text_of(link) == text_of(drop.node)
