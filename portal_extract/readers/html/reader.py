"""Reading a page: its main's elements, what was dropped, and what it says about itself."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from portal_extract.model import Element, Options, Problem, Reading, Source
from portal_extract.readers.html import main_selection
from portal_extract.readers.html.content.covers import mark_covered, patch_over_text
from portal_extract.readers.html.content.footnotes import find_notes, with_notes_placed
from portal_extract.readers.html.content.furniture import exception_in_aside
from portal_extract.readers.html.content.hidden_links import hidden_links
from portal_extract.readers.html.content.pictures import LARGE_PICTURE
from portal_extract.readers.html.content.removals import Drop, removals, text_of
from portal_extract.readers.html.content.trace import Trace
from portal_extract.readers.html.content.walker import ContentWalker
from portal_extract.readers.html.css.css_path import CssPaths, escaped
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.dom import metadata
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.tree import class_names, distinct, is_inside, parent_of
from portal_extract.readers.html.left_out import left_out
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.widgets.declared import DeclaredPanels
from portal_extract.readers.html.widgets.inferred import InferredPanels
from portal_extract.readers.html.widgets.opening import apply_rules
from portal_extract.reasons import RENDER_HINT, Reason
from portal_extract.text.cleaning import quoted
from portal_extract.text.symbols import UNKNOWN

_FEWEST_GARBLED = 4
_MOST_READINGS = 12  # one for each level of panels inside panels that only their signs open
_MOST_DOUBTS_NAMED = 100
_BLOCKS_PER_GAP = 3  # a picture among three paragraphs is taken for a tenth of the content


class Found(NamedTuple):
    """A reading, with the nodes that it came from."""

    reading: Reading
    sources: list[LexborNode]  # the main, and the title and notes that lie outside it
    removed: list[LexborNode]  # one for each removal
    trace: Trace | None


def read_page(source: Source, options: Options, parsed: ParsedPage | None = None) -> Reading:
    return read_main(HtmlPage(source, options, parsed)).reading


def read_main(page: HtmlPage, *, traced: bool = False) -> Found:
    main, selector = main_selection.choose(page)
    page.paths = CssPaths((main, selector))
    walker, elements, doubts = _read_with_panels_open(page, main, traced=traced)
    problem = (
        page.sheet_problem
        or _layout_problem(page, main, elements)
        or _patch_problem(page, main, walker.covers)
        or _panel_problem(page, doubts, elements)
        or _aside_problem(page, walker.drops)
        or _picture_problem(page, walker.drops, elements)
        or _encoding_problem(page, elements)
        or (None if elements else _empty_problem(page, main, selector))
    )
    outside = _notes_outside(page, main, walker)
    sources = [main, *outside]
    if walker.note_marks:
        for note in outside:
            elements += walker.read(note)
        elements = with_notes_placed(elements, walker.note_marks, walker.notes)
    unused = (label for label in page.labels.values() if label.mem_id not in walker.labels_read)
    walker.drops += [Drop(label, "furniture", "the label of a tab that is dropped") for label in unused]
    reading = Reading(elements, selector=selector, hidden_links=hidden_links(page, walker.drops), problem=problem)
    reading.gaps, reading.unread_share = walker.gaps, _unread_share(walker, elements)
    if elements and (heading := _outside_title(page, main)) is not None:
        lines = walker.read(heading)
        reading.title = " ".join(line.text.replace("\n", " ") for line in lines)
        if reading.title not in ("", elements[0].text):
            elements.insert(0, Element("Title", reading.title, anchor=heading.id, level=1, where=lines[0].where))
            sources.append(heading)
    removed = removals(walker.drops, page.paths)
    reading.removed = [removal for _, removal in removed]
    _describe(reading, page, main)
    reading.left_out = left_out(page, reading, sources, walker.drops)
    return Found(reading, sources, [node for node, _ in removed], walker.trace)


def _read_with_panels_open(
    page: HtmlPage, main: LexborNode, *, traced: bool
) -> tuple[ContentWalker, list[Element], list[LexborNode]]:
    """A reading shows what is hidden and what is covered, so the main is read again until that changes no more.

    The last item is the hidden elements that a reader may or may not be able to open.
    """
    apply_rules(page, main)
    _mark_shadow_hosts(page, main)
    declared, inferred = DeclaredPanels(page, main), InferredPanels(page, main)
    declared.open_all()
    page.notes = find_notes(page.tree, main, page.styles)
    for _ in range(_MOST_READINGS):
        walker = ContentWalker(page, main, Trace() if traced else None)
        elements = walker.read(main)
        if inferred.open(walker.drops + walker.partly_kept):
            declared.open_more()
        elif not (walker.covers and mark_covered(walker.covers, main, page.styles, page.states)):
            return walker, elements, inferred.doubts
    unread = [drop.node for drop in walker.drops if drop.node.is_element_node and roles.OPEN in drop.node.attrs]
    return walker, elements, unread


def _mark_shadow_hosts(page: HtmlPage, main: LexborNode) -> None:
    for template in main.css("template[shadowrootmode]") if page.parsed.tagged("template") else ():
        if (host := parent_of(template)) is not None:
            host.attrs[roles.PART] = "shadow host"


def _unread_share(walker: ContentWalker, elements: list[Element]) -> float:
    if not walker.gaps:
        return 0
    texts = [element.text for element in elements if element.type not in ("Gap", "Title")]
    by_count = len(walker.gaps) / (len(walker.gaps) + _BLOCKS_PER_GAP * len(texts))
    return max(by_count, walker.unread_characters / (walker.unread_characters + sum(map(len, texts)) + 1))


def _notes_outside(page: HtmlPage, main: LexborNode, walker: ContentWalker) -> list[LexborNode]:
    notes = distinct(each.note for each in walker.note_marks)
    return [note for note in notes if not is_inside(note, main) and not page.styles.of(note).look.hidden]


def _outside_title(page: HtmlPage, main: LexborNode) -> LexborNode | None:
    """The heading that a platform puts outside the main."""
    for node in select(page.tree, page.options.title) if page.options.title else ():
        apart = node.mem_id != main.mem_id and not is_inside(node, main) and not is_inside(main, node)
        if apart and not page.styles.of(node).look.hidden:
            return node
    return None


def _describe(reading: Reading, page: HtmlPage, main: LexborNode) -> None:
    stated = metadata.stated_values(page.parsed.tagged("meta"))
    reading.title = reading.title or _declared_title(page, main)
    reading.language = metadata.language(main, stated)
    for node in select(page.tree, page.options.date) if page.options.date else ():
        if date := metadata.machine_date(node) or _shown_text(page, node):
            reading.updated, reading.updated_from = date, "selector"
            return
    reading.updated = metadata.modified(page.tree, main, stated)


def _declared_title(page: HtmlPage, main: LexborNode) -> str | None:
    """The window's title, or the part of it that a heading outside the main shows. The rest names the site."""
    window = " ".join((metadata.window_title(page.tree) or "").split())
    for node in page.parsed.tagged("h1") if window and main.css_first("h1") is None else ():
        is_logo = node.css_first("a[href]") is not None
        if not is_logo and (text := _shown_text(page, node)) and text in window:
            return text
    return window or None


def _shown_text(page: HtmlPage, node: LexborNode) -> str:
    if page.styles.of(node).look.hidden:
        return ""
    return " ".join(element.text for element in ContentWalker(page, node).read(node))


def _layout_problem(page: HtmlPage, main: LexborNode, elements: list[Element]) -> Problem | None:
    if not page.styles.doubts:
        return None
    # Read again with the opposite answer to each query that only layout could decide.
    page.styles.doubtful_answer = False
    page.styles.forget()
    if _words(ContentWalker(page, main).read(main)) == _words(elements):
        return None
    node, query = next(iter(page.styles.doubts.values()))
    return Problem(Reason.VISIBILITY_UNKNOWN, f"whether `{page.paths.of(node)}` is shown depends on layout, by {query}")


def _patch_problem(page: HtmlPage, main: LexborNode, covers: list[LexborNode]) -> Problem | None:
    if not covers or (patch := patch_over_text(covers, main, page.styles, page.states)) is None:
        return None
    message = f"the opaque box `{page.paths.of(patch)}` may cover text; drop that text, or keep the box, in a [[rule]]"
    return Problem(Reason.VISIBILITY_UNKNOWN, message)


def _panel_problem(page: HtmlPage, doubts: list[LexborNode], elements: list[Element]) -> Problem | None:
    shown = _words(elements) if doubts else ""
    unread = [node for node in doubts if "".join(text_of(node).split()) not in shown]  # not copies for other screens
    if not unread:
        return None
    # The case names them all, or a rule for the first would close it and leave the others out.
    selectors = dict.fromkeys(_selector_for_all(page, node, doubts) for node in unread[:_MOST_DOUBTS_NAMED])
    message = (
        f"`{', '.join(selectors)}` is hidden, and a script may open it: {quoted(text_of(unread[0]))}, "
        f"{sum(len(text_of(node).split()) for node in unread):,} words in all; "
        "keep it or drop it in a [[rule]], or set render = true"
    )
    return Problem(Reason.VISIBILITY_UNKNOWN, message)


def _selector_for_all(page: HtmlPage, node: LexborNode, doubts: list[LexborNode]) -> str:
    """One by class, so that one line of a rule settles all the panels, unless it would match other hidden elements."""
    doubted = {each.mem_id for each in doubts}
    for name in class_names(node.attrs.sget("class")):
        matches = select(page.tree, selector := f"{escaped(node.tag or '')}.{escaped(name)}")
        if len(matches) > 1 and all(each.mem_id in doubted or not page.styles.of(each).look.hidden for each in matches):
            return selector
    return page.paths.of(node)


def _aside_problem(page: HtmlPage, drops: list[Drop]) -> Problem | None:
    if (drop := exception_in_aside(drops)) is None:
        return None
    message = (
        f"`{page.paths.of(drop.node)}` would be dropped, but it opens like an exception: {quoted(text_of(drop.node))}"
    )
    return Problem(Reason.EXCEPTION_IN_ASIDE, message)


def _picture_problem(page: HtmlPage, drops: list[Drop], elements: list[Element]) -> Problem | None:
    """A page with only headings and a large picture is probably a scan of a document."""
    if any(element.type != "Title" for element in elements):
        return None
    picture = next((drop.node for drop in drops if drop.why == LARGE_PICTURE), None)
    if picture is None:
        return None
    return Problem(Reason.UNREADABLE_CONTENT, f"it shows the picture `{page.paths.of(picture)}` and no text")


def _encoding_problem(page: HtmlPage, elements: list[Element]) -> Problem | None:
    """A stray byte is shown as a browser shows it. Many mean that the page is not in the encoding that it declares."""
    if UNKNOWN.encode() not in page.tree.raw_html:
        return None
    text = _words(elements)
    if (lost := text.count(UNKNOWN)) < max(_FEWEST_GARBLED, len(text) // 100):
        return None
    message = f"{lost:,} characters cannot be decoded; correct the charset that the page or its server declares"
    return Problem(Reason.UNREADABLE_CONTENT, message)


def _empty_problem(page: HtmlPage, main: LexborNode, selector: str) -> Problem:
    hint = f"; {RENDER_HINT}" if main_selection.is_script_shell(page, main) else ""
    return Problem(Reason.EMPTY_MAIN, f"`{selector}` shows no text{hint}")


def _words(elements: list[Element]) -> str:
    return "".join("".join(element.text.split()) for element in elements)
