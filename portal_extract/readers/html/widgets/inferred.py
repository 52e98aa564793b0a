"""Hidden elements that a script or a state of the stylesheet opens, known by their signs.

An element opens if two signs agree: a visible control stands where its control would, and something shows how it
would be opened. That is a rule for an open state, the name of a widget, or a script that looks it up. With no sign it
stays hidden, as a superseded clause does. With one sign, a person must decide.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import Drop, text_of
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.css.states import CHECKED, TARGET
from portal_extract.readers.html.dom.tree import (
    ancestors,
    children,
    distinct,
    elements_after,
    elements_before,
    parent_of,
    previous_element,
)
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.widgets.accordions import Accordions
from portal_extract.readers.html.widgets.opening import Pair, is_dialog, label_tabs, may_open, open_panel
from portal_extract.readers.html.widgets.panel_sets import PanelSets
from portal_extract.readers.html.widgets.signs import (
    FADING,
    FEWEST_WORDS,
    LEVELS,
    NEIGHBOURS,
    PANEL_NAMES,
    REVEAL_NAMES,
    Access,
    Signs,
    lasting_classes,
    names_of,
)

_FOLDING = ("display", "height", "max-height", "grid-template-rows", "content-visibility", "transform")
# Names that say why an element is hidden: it is out of date, a copy, or for another occasion.
_OUT_OF_DATE = re.compile(
    r"(?<![a-z])(?:old|obsolete|deprecated|superseded|repealed|archived?|expired|withdrawn|draft|ancien(?:ne)?"
    r"|abrog[eé]e?)(?![a-z])"
)
_COPY = re.compile(r"(?<![a-z])(?:cloned?|duplicate|template|honeypot)(?![a-z])")
_OCCASIONAL = re.compile(
    r"(?<![a-z])(?:print|mobile|phone|tablet|sr|error|success|fail|done|invalid|validation|message|msg|tooltip|tippy"
    r"|lightbox|popup|modal|hover|loading|loader|spinner|empty|noscript|admin|(?:sm|md|lg|xl)[:-](?:none|hidden)"
    r"|hidden-(?:md|lg|desktop)|visible-(?:xs|sm))(?![a-z])|screen-?reader|visually-?hidden|no-?results"
)
_SCROLL_LIBRARY = re.compile(r"(?<![\w-])(?:wow|data-aos|data-sal|elementor-invisible)(?![\w-])")
_LOADED_STATE = re.compile(r"loaded|initiali[sz]ed|(?<![a-z])(?:init|ready|js)$")
_UNTIL_LOADED = re.compile(r"preload|[.-]loading|no-js|cloak|async-hide")  # in the selector that hides it
_CONDITIONS = "[x-show],[x-text],[v-show],[v-if],[ng-show],[ng-hide],[ng-if],[ng-bind]"
_WORD = re.compile(r"\w")
_CONTENT = "a[href],img,iframe,object,embed"


class InferredPanels:
    def __init__(self, page: HtmlPage, main: LexborNode) -> None:
        self.doubts: list[LexborNode] = []  # from the last call of `open`
        self._page = page
        self._main = main
        self._styles = page.styles
        self._signs = Signs(page, main)
        self._scripts = self._signs.scripts
        self._controls = self._signs.controls
        self._accordions = Accordions(self._signs)
        self._sets = PanelSets(self._signs)
        self._paired: set[int] = set()  # the parents of the panels that their controls name

    def open(self, drops: list[Drop]) -> bool:
        """Open those of the dropped elements that a reader can open. Tell whether there was any."""
        hidden = [(drop.node, hiding) for drop in drops if (hiding := _hiding_property(drop))]
        self._sets, self._paired = PanelSets(self._signs), set()
        # A rule that settles one panel must not make the others look like single hidden clauses.
        self._signs.start_reading([*(node for node, _ in hidden), *(self._settled if hidden else ())])
        verdicts = [(node, self._judge(node, hiding)) for node, hiding in hidden]
        doubted = (node for node, verdict in verdicts if verdict is Access.DOUBT)
        unsure = [node for node in doubted if node.attrs.get(roles.HOLDS_EXEMPT) != roles.KEEP and _has_wording(node)]
        shut = {node.mem_id for node, verdict in verdicts if verdict is Access.HIDDEN}
        self.doubts = [each for node in unsure for each in (node, *self._rest_of_panel(node, shut))]
        opened = [node for node, verdict in verdicts if verdict is Access.OPEN]
        if opened:
            label_tabs(self._sets.pairs, self._page)
            for node in opened:
                open_panel(node)
            self._styles.forget()
        return bool(opened)

    @cached_property
    def _settled(self) -> list[LexborNode]:
        """The elements that a rule keeps, and the hidden ones that it drops."""
        tree, options = self._page.tree, self._page.options
        dropped = (node for each in options.drop for node in select(tree, each) if self._styles.of(node).look.hidden)
        return [*(node for each in options.keep for node in select(tree, each)), *dropped]

    def _rest_of_panel(self, first: LexborNode, shut: set[int]) -> Iterator[LexborNode]:
        """The blocks that follow one in doubt and are hidden as it is. What opens it may open them too."""
        cause = self._signs.cause(first)
        return takewhile(lambda each: each.mem_id in shut and self._signs.cause(each) == cause, elements_after(first))

    def is_shown_after_loading(self, node: LexborNode) -> bool:
        """For an element around the main: whether it is hidden only until the page has loaded."""
        if node.tag in ("html", "body") and self._scripts.shows_page:
            return True
        hiding = self._styles.of(node).look.hidden.partition(":")[0]
        return (
            hiding in (*FADING, "display")
            and self._scripts.may_change_page
            and Access.OPEN in (self._by_fading(node, hiding), self._by_loading(node, hiding))
        )

    def _judge(self, node: LexborNode, hiding: str) -> Access:
        if self._by_state_of_page(node, hiding):
            return Access.OPEN
        if not self._scripts.may_change_page:
            return Access.HIDDEN
        if named := self._controls.naming(node):
            return self._by_name(node, named)
        names = names_of(node)
        if is_dialog(node, self._page):
            return Access.DOUBT if self._follows_its_control(node) else Access.HIDDEN
        if _COPY.search(names):
            return Access.HIDDEN
        if not (_OUT_OF_DATE.search(names) or _OCCASIONAL.search(names)):
            return self._by_signs(node, hiding)
        # A tab may be about phones or archives, so a name yields to that of a widget, unless it is what hides it.
        cause = self._signs.cause(node).lower()
        is_widget = PANEL_NAMES.search(names) or REVEAL_NAMES.search(_names_and_attributes(node))
        if not is_widget or _OUT_OF_DATE.search(cause) or _OCCASIONAL.search(cause):
            return Access.HIDDEN
        if self._by_signs(node, hiding) is not Access.OPEN:
            return Access.HIDDEN
        return Access.DOUBT if _OUT_OF_DATE.search(names) else Access.OPEN

    def _by_signs(self, node: LexborNode, hiding: str) -> Access:
        access = Access.HIDDEN
        for test in (self._by_fading, self._by_loading, self._accordions.judge, self._sets.judge):
            if (found := test(node, hiding)) is Access.OPEN:
                return found
            access = found if found is Access.DOUBT else access
        is_in_a_set = len(self._signs.siblings_alike(node)) > 1 and bool(lasting_classes(node))
        return Access.DOUBT if node.mem_id in self._scripts.shown_at_times and not is_in_a_set else access

    def _follows_its_control(self, dialog: LexborNode) -> bool:
        """Whether a link or a button of the content stands just before it, and does not say what it opens."""
        before = previous_element(dialog)
        if before is None or "cookie" in names_of(dialog):
            return False
        control = self._controls.within(before)
        if control is None or not text_of(control) or text_of(control) != text_of(before):
            return False
        return may_open(control, dialog, self._page, self._main) and not self._controls.names_another(control, dialog)

    def _by_state_of_page(self, node: LexborNode, hiding: str) -> bool:
        """Whether it opens with no script of its own: by a check box, by a link to it, or with the panel around it."""
        around = [node, *islice(ancestors(node), LEVELS)]
        in_panel = hiding in FADING and any(roles.OPEN in each.attrs for each in ancestors(node))
        boxes = self._boxes_near(around) if self._has_boxes else []
        if not (in_panel or boxes or any(map(self._controls.linking_to, around))):
            return False
        showing = self._page.states.showing_states(node, hiding)
        if in_panel and any(state[0] != ":" for state in showing):
            return True
        for each in around if TARGET in showing else ():
            if link := next(filter(self._controls.is_visible, self._controls.linking_to(each)), None):
                return may_open(link, node, self._page, self._main)
        return CHECKED in showing and self._by_box(node, boxes)

    def _by_box(self, node: LexborNode, boxes: list[LexborNode]) -> bool:
        box = next((each for each in boxes if self._page.states.is_shown_if_checked(node, each)), None)
        if box is None or "disabled" in box.attrs or (label := self._controls.label_of(box)) is None:
            return False
        if box.attrs.get("type") == "radio" and (parent := parent_of(node)) is not None:
            self._pair_radio_tabs(parent, boxes)
        return may_open(label, node, self._page, self._main)

    @cached_property
    def _has_boxes(self) -> bool:
        return self._main.css_first("input[type=checkbox],input[type=radio]") is not None

    def _boxes_near(self, around: list[LexborNode]) -> list[LexborNode]:
        """The check boxes and radio buttons that a sibling selector could start from, the nearest first."""
        before = (each for node in around for each in islice(elements_before(node), 10 * NEIGHBOURS))
        return [each for each in before if each.tag == "input" and each.attrs.get("type") in ("checkbox", "radio")]

    def _pair_radio_tabs(self, parent: LexborNode, boxes: list[LexborNode]) -> None:
        if any(panel.parent == parent for _, panel in self._sets.pairs[-1:]):
            return
        for panel in (each for each in children(parent) if each.tag not in ("input", "label")):
            showing = [box for box in boxes if self._page.states.is_shown_if_checked(panel, box)]
            if len(showing) == 1 and (label := self._controls.label_of(showing[0])) is not None:
                self._sets.pairs.append(Pair(label, panel))

    def _by_name(self, node: LexborNode, controls: list[LexborNode]) -> Access:
        if not any(may_open(control, node, self._page, self._main) for control in controls):
            return Access.HIDDEN
        if (parent := parent_of(node)) is not None and parent.mem_id not in self._paired:
            self._paired.add(parent.mem_id)
            for panel in children(parent):
                visible = filter(self._controls.is_visible, self._controls.naming(panel))
                self._sets.pairs += [Pair(control, panel) for control in islice(visible, 1)]
        return Access.OPEN

    def _by_fading(self, node: LexborNode, hiding: str) -> Access:
        """A section that fades in on scroll keeps its room on the page while it waits."""
        look = self._styles.of(node).look
        names = _names_and_attributes(node) if hiding in FADING else ""
        if not names or (look.box.out_of_flow and not _SCROLL_LIBRARY.search(names)):
            return Access.HIDDEN
        style = node.attrs.sget("style")
        if REVEAL_NAMES.search(names) or ("opacity" in style and ("transform" in style or "will-change" in style)):
            # Scripts write `transform` or `animation` beside the hiding; an author writes the hiding alone.
            is_by_hand = style.strip("; ").count(";") == 0 and self._signs.is_hidden_twice(node)
            return Access.DOUBT if is_by_hand else Access.OPEN
        states = self._signs.states(node, hiding)
        moves = self._page.states.is_animated(node) or bool(look.value("transform") or look.value("translate"))
        is_watched = self._scripts.selects(node) and self._scripts.watches_scroll()
        if is_watched or (states and moves):
            return Access.OPEN
        return Access.DOUBT if states or self._scripts.selects(node) else Access.HIDDEN

    def _by_loading(self, node: LexborNode, hiding: str) -> Access:
        """Carousels, and whole pages, are often hidden until a script has set them up."""
        cause = self._signs.cause(node)
        # Under `v-cloak` and its kind there may be a template, which only a browser can fill in.
        is_conditional = "cloak" in cause and (node.css_first(_CONDITIONS) is not None or "{{" in node.text())
        if node.mem_id in self._scripts.shown_at_load or (_UNTIL_LOADED.search(cause) and not is_conditional):
            return Access.OPEN
        return Access.OPEN if any(map(_LOADED_STATE.search, self._signs.states(node, hiding))) else Access.HIDDEN


def waiting_for_load(page: HtmlPage, main: LexborNode) -> LexborNode | None:
    """The element that hides this hidden main, if it does so only until the page has loaded."""
    outermost = [node for node in (main, *ancestors(main)) if page.styles.of(node).look.hidden][-1]
    return outermost if InferredPanels(page, main).is_shown_after_loading(outermost) else None


def _hiding_property(drop: Drop) -> str:
    """The property that hides a dropped element, if it is one that widgets use. Empty for any other drop."""
    node = drop.node
    if drop.kind != "hidden" or not node.is_element_node or node.first_child is None:
        return ""
    name = "transform" if drop.why.startswith("off the screen by transform") else drop.why.partition(":")[0]
    if name not in (*FADING, *_FOLDING) or node.tag in ("svg", "option", "datalist", "select", *roles.FURNITURE_TAGS):
        return ""
    if roles.OPEN in node.attrs or roles.DROP in node.attrs:
        return ""
    has_content = _WORD.search(node.text()) or (node.tag != "a" and node.css_first(_CONTENT) is not None)
    return name if has_content else ""


def _names_and_attributes(node: LexborNode) -> str:
    return " ".join([names_of(node), *node.attributes]).lower()


def _has_wording(node: LexborNode) -> bool:
    """Whether it holds more than a few words outside its links, forms and scripts."""
    if node.css_first("input,textarea") is not None:
        return False
    others = distinct(node.css("a,button,script,style,nav,select,svg"))
    total, *in_others = (len(each.text(separator=" ").split()) for each in (node, *others))
    return total - sum(in_others) >= FEWEST_WORDS
