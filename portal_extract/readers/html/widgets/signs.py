"""The signs that a hidden element is a part of a widget: its names, its like, and the rules that would show it."""

import re
from collections import Counter, defaultdict
from enum import Enum

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.content.removals import text_of
from portal_extract.readers.html.dom.tree import children, class_names, parent_of, previous_element
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.widgets.controls import Controls, handler_of
from portal_extract.readers.html.widgets.scripts import Scripts

FADING = ("opacity", "visibility")
PANEL_NAMES = re.compile(
    r"accord[ié]on|collaps|toggl|faq|answer|r[eé]ponse|spoiler|expand|disclos|drawer|dropdown|read-?more"
    r"|more-?(?:text|content)|(?<![a-z])(?:tabs?|acc|panel|pane)(?![a-z])|tab-?(?:pan|content|item|body)|onglet|switcher"
)
SLIDER_NAMES = re.compile(r"carousel|carrousel|slide|swiper|slick|owl-|splide|glide|flickity|diaporama")
REVEAL_NAMES = re.compile(
    r"(?<![a-z])(?:aos|wow|sal|animated?|animation|appear)(?![a-z])|fade-?(?:in|up|down|left|right)|reveal|in-?view"
    r"|on-?scroll|scroll-?(?:anim|trigger|spy)|elementor-invisible|waypoint|data-w-id|lazy-?(?:load|show)"
)
_OPENS = re.compile(r"this|toggle|show|open|expand|collaps|display|slide|tab|next|switch|afficher|plier", re.I)
READ_MORE = re.compile(
    r"(?:read|show|see|view) (?:more|all|full)|(?:lire|voir|afficher) (?:la suite|plus|tout)|المزيد|ادامه|بیشتر"
)
_STATE_CLASS = re.compile(r"active|current|selected|open|show|visible|hidden|hide|d-none|^in$|^on$")
FEWEST_WORDS = 4  # a shorter hidden text is a hint or a button's other label, and raises no doubt
LEVELS = 3  # between a row of tabs and their panels
NEIGHBOURS = 4  # siblings that are looked at
_INLINE_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])", re.I)
_ORIGIN = re.compile(r", from `([^`]+)`")


class Access(Enum):
    """Whether a reader can get to see a hidden element."""

    OPEN = "open"
    HIDDEN = "hidden"
    DOUBT = "doubt"


class Signs:
    def __init__(self, page: HtmlPage, main: LexborNode) -> None:
        self.page = page
        self.main = main
        self.scripts = Scripts(page)
        self.controls = Controls(page, self.scripts)
        self._kinds: dict[int, dict[tuple[str, str], list[LexborNode]]] = {}  # the children of each parent
        self._shapes: Counter[tuple[str, ...]] = Counter()
        self._causes: dict[int, set[str]] = {}  # why siblings of one kind were hidden, by the identity of the first

    def start_reading(self, hidden: list[LexborNode]) -> None:
        self._shapes = Counter(map(_shape, hidden))

    def repeats(self, node: LexborNode) -> bool:
        """Whether another hidden element of its kind stands after the same kind of element."""
        return self._shapes[_shape(node)] > 1

    def cause(self, node: LexborNode) -> str:
        """The declaration and the selector that hide it, without the address of their sheet."""
        return self.page.styles.of(node).look.hidden.partition(" in ")[0]

    def is_hidden_twice(self, node: LexborNode) -> bool:
        """Whether the rule that hides its like applies to it too, and something else hides it on top of that.

        A script undoes the hiding that is common to them all, so this one was probably taken out by its author.
        """
        alike = self.siblings_alike(node)
        if alike[0].mem_id not in self._causes:
            self._causes[alike[0].mem_id] = {self.cause(each) for each in alike if not _is_hidden_by_markup(each)}
        causes = self._causes[alike[0].mem_id] - (set() if _is_hidden_by_markup(node) else {self.cause(node)})
        return any(node.mem_id in self.page.matching(rule[1]) for rule in filter(None, map(_ORIGIN.search, causes)))

    def states(self, node: LexborNode, hiding: str) -> set[str]:
        """The states that would show the element, and that a script of this page may set."""
        found = self.page.states.showing_states(node, hiding)
        return {state for state in found if state[0] != ":" and self.scripts.may_set(state)}

    def has_own_sign(self, node: LexborNode, hiding: str) -> bool:
        attributes = node.attributes
        if "x-show" in attributes or "v-show" in attributes or attributes.get("role") in ("region", "tabpanel"):
            return True
        return bool(PANEL_NAMES.search(names_of(node)) or self.states(node, hiding) or self.scripts.selects(node))

    def says_it_opens(self, control: LexborNode, label: LexborNode) -> bool:
        if control.mem_id in self.scripts.clickable:
            return True
        if "aria-expanded" in control.attrs or _OPENS.search(handler_of(control)) or self.scripts.selects(control):
            return True
        return bool(
            PANEL_NAMES.search(f"{names_of(control)} {names_of(label)}") or READ_MORE.match(text_of(control).lower())
        )

    def siblings_alike(self, node: LexborNode) -> list[LexborNode]:
        """The element and its siblings of the same kind."""
        if (parent := parent_of(node)) is None:
            return [node]
        if parent.mem_id not in self._kinds:
            kinds = self._kinds[parent.mem_id] = defaultdict(list)
            for each in children(parent):
                kinds[kind_of(each)].append(each)
        return self._kinds[parent.mem_id][kind_of(node)]


def _is_hidden_by_markup(node: LexborNode) -> bool:
    return "hidden" in node.attrs or _INLINE_HIDING.search(node.attrs.sget("style")) is not None


def names_of(node: LexborNode) -> str:
    return f"{node.attrs.sget('class')} {node.attrs.sget('id')}".lower()


def lasting_classes(node: LexborNode) -> list[str]:
    return [name for name in class_names(node.attrs.sget("class")) if not _STATE_CLASS.search(name)]


def kind_of(node: LexborNode) -> tuple[str, str]:
    """Its tag and its first class that is no state."""
    return node.tag or "", "".join(lasting_classes(node)[:1])


def _shape(node: LexborNode) -> tuple[str, ...]:
    """What the panels of one accordion have in common: their kind, and that of what comes before each."""
    return *kind_of(node), *kind_of(previous_element(node) or node.parent or node)
