"""Panels that the markup itself ties to a control: by HTML, by ARIA, or by Bootstrap's attributes."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import ancestors, integer, is_inside
from portal_extract.readers.html.page import HtmlPage
from portal_extract.readers.html.style.computed_style import Attributes
from portal_extract.readers.html.widgets.opening import Pair, is_content, label_tabs, may_open, open_panel

_ID = re.compile(r"#?[\w-]+")  # scripts of a site's own often leave out the #
_BY_ID = ("aria-controls", "popovertarget", "commandfor")
_BY_SELECTOR = ("data-bs-target", "data-target")
_TO_NEXT_SLIDE = ("data-bs-slide", "data-slide")
_TO_ONE_SLIDE = ("data-bs-slide-to", "data-slide-to")
_TOGGLES = ("data-bs-toggle", "data-toggle", *_TO_NEXT_SLIDE)  # a link with one of these names its panel in href
_CONTROLS = (
    *("[aria-controls]", "button[popovertarget]", "input[popovertarget]", "button[commandfor]"),
    *(f"[{name}]" for name in (*_BY_SELECTOR, *_TOGGLES)),
)
_SLIDES = ".carousel-item, .carousel-inner > .item"
_OPENS, _PANEL, _SHOWN = (f"data-portal-extract-{name}" for name in ("opens", "panel", "shown"))
NAMING_ATTRIBUTES = (*_BY_ID, *_BY_SELECTOR)
_READ = (*NAMING_ATTRIBUTES, *_TO_NEXT_SLIDE, *_TO_ONE_SLIDE, "href")


class DeclaredPanels:
    def __init__(self, page: HtmlPage, main: LexborNode) -> None:
        self._page = page
        self._main = main
        self._styles = page.styles
        self._slides: dict[int, list[LexborNode]] = {}
        self._opened: set[int] = set()
        self._waiting: list[LexborNode] = []  # controls that may open something once they are visible

    def open_all(self) -> None:
        parsed = self._page.parsed
        for node in parsed.tagged("details"):
            if is_inside(node, self._main):
                node.attrs["open"] = "open"
        for node in self._main.css('[hidden="until-found" i]') if b"until-found" in parsed.lower_markup else ():
            open_panel(node)
        self._waiting = parsed.css(*_CONTROLS)
        if controls := parsed.css(f"[{_OPENS}]"):
            self._open_what_the_browser_opened({node.attrs.get(_OPENS): node for node in controls})
        self.open_more()

    def _open_what_the_browser_opened(self, controls: dict[str | None, LexborNode]) -> None:
        """In a rendered page, `crawl/render/open.js` has numbered each control and what a click on it showed."""
        pairs: dict[str | None, Pair] = {}
        for panel in self._main.css(f"[{_PANEL}]"):
            control = controls.get(number := panel.attrs.get(_PANEL))
            if control is not None and is_content(control, panel, self._page, self._main):
                pairs.setdefault(number, Pair(control, panel))
                for node in panel.css(f"[{_SHOWN}]"):
                    open_panel(node)
        self._styles.forget()
        label_tabs(list(pairs.values()), self._page, fewest=1)

    def open_more(self) -> None:
        """A panel may hold the control of the next, so this goes on until nothing more opens."""
        while True:
            self._styles.forget()
            pairs = self._usable_pairs()
            panels = {panel.mem_id: panel for _, panel in pairs if panel.mem_id not in self._opened}
            if not panels:
                return
            self._opened.update(panels)
            wrappers = [wrapper for panel in panels.values() for wrapper in self._folded_wrappers(panel)]
            label_tabs(pairs, self._page)
            for node in (*panels.values(), *wrappers):
                open_panel(node)

    def _usable_pairs(self) -> list[Pair]:
        pairs, hidden = [], []
        asked: set[tuple[str | None, ...]] = set()
        for control in self._waiting:
            attributes = control.attributes
            # Many controls may name the same many panels, as the arrows of a carousel do.
            if (question := tuple(map(attributes.get, _READ))) in asked:
                continue
            panels = list(self._opened_by(attributes))
            usable = [panel for panel in panels if may_open(control, panel, self._page, self._main)]
            pairs += [Pair(control, panel) for panel in usable]
            if len(usable) < len(panels):
                hidden.append(control)
            elif len(panels) > 1:
                asked.add(question)
        self._waiting = hidden
        return pairs

    def _folded_wrappers(self, panel: LexborNode) -> Iterator[LexborNode]:
        """Some accordions name the content, and fold a box that holds nothing else to no height."""
        for wrapper in ancestors(panel):
            if wrapper.mem_id == self._main.mem_id or len(list(islice(wrapper.iter(), 2))) > 1:
                return
            look = self._styles.of(wrapper).look
            if look.display != "none" and not look.box.out_of_flow and look.box.size("height") == 0:
                yield wrapper

    @cached_property
    def _by_id(self) -> dict[str | None, LexborNode]:
        return {node.id: node for node in reversed(self._main.css("[id]")) if node.mem_id != self._main.mem_id}

    def _opened_by(self, attributes: Attributes) -> Iterator[LexborNode]:
        slide = next(filter(None, map(attributes.get, (*_TO_NEXT_SLIDE, *_TO_ONE_SLIDE))), "").strip()
        for panel in self._named_by(attributes):
            yield panel
            if slide:
                yield from self._slides_of(panel, slide)

    def _slides_of(self, carousel: LexborNode, slide: str) -> list[LexborNode]:
        """An arrow leads to every slide in turn, and an indicator to the one of its number."""
        if carousel.mem_id not in self._slides:
            self._slides[carousel.mem_id] = carousel.css(_SLIDES)
        slides = self._slides[carousel.mem_id]
        if slide in ("next", "prev"):
            return slides
        number = integer(slide)
        return [] if number is None or number < 0 else slides[number : number + 1]

    def _named_by(self, attributes: Attributes) -> Iterator[LexborNode]:
        names = [name for attribute in _BY_ID for name in (attributes.get(attribute) or "").split()]
        selector = next(filter(None, map(attributes.get, _BY_SELECTOR)), "").strip()
        href = attributes.get("href") or ""
        if not selector and href.startswith("#") and any(name in attributes for name in _TOGGLES):
            selector = href
        if _ID.fullmatch(selector):
            names.append(selector.removeprefix("#"))
        elif selector:
            yield from (node for node in self._page.matching(selector).values() if is_inside(node, self._main))
        yield from filter(None, map(self._by_id.get, names))
