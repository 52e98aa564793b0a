"""One stylesheet, cut into rules. A rule is parsed only once a page may match it."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from portal_extract.readers.html.css.conditions import media_applies
from portal_extract.readers.html.css.declarations import Declaration, parse_block
from portal_extract.readers.html.css.grammar import SelectorError, Selectors, parse_scope, parse_selectors
from portal_extract.readers.html.css.supports import supported
from portal_extract.readers.html.css.syntax import at_rule, descriptors, split, without_comments
from portal_extract.readers.html.css.variables import Registration

Layer = tuple[str, ...]
PSEUDO_ELEMENTS = ("before", "after", "marker")
WHOLE_RULE = -1  # in place of the index of one selector in a rule's list

_FAR_MARGIN = re.compile(r"margin(?:-top|-block|-block-start)?\s*:\s*(?:calc\(\s*)?-(?:\d{3}|\d{2}[.\d]*r?em)")


class _Place(NamedTuple):
    """What stands around a rule."""

    sheet: str  # its name
    quirks: bool
    layer: Layer = ()
    parent: "StyleRule | None" = None
    containers: tuple[str, ...] = ()  # the @container queries that must hold


class StyleRule(Struct, eq=False, gc=False):
    """A framework has tens of thousands, so each part is parsed on first use, and none is tracked by the collector."""

    prelude: str
    block: str
    place: _Place
    order: int
    _selectors: Selectors | None = None
    _declarations: list[Declaration] | None = None

    @property
    def selectors(self) -> Selectors:
        """Empty if they are invalid."""
        if self._selectors is None:
            self._selectors = self._parsed_selectors()
        return self._selectors

    def _parsed_selectors(self) -> Selectors:
        outer = self.place.parent.selectors if self.place.parent else ()
        if self.place.parent and not outer:
            return ()
        name, rest = at_rule(self.prelude)
        try:
            return parse_scope(rest, outer) if name else parse_selectors(self.prelude, outer)
        except SelectorError:
            return ()

    def selectors_at(self, part: int) -> Selectors:
        return self.selectors if part == WHOLE_RULE else self.selectors[part : part + 1]

    @property
    def is_cosmetic(self) -> bool:
        """Whether it only spaces blocks apart or picks a text font, as most rules for a first or last child do."""
        for each in self.declarations:
            is_margin = each.name in ("margin-top", "margin-bottom") and "-" not in each.written_value
            if not (is_margin and not each.important) and not (each.name == "font-family" and each.value == ""):
                return False
        return True

    @property
    def label(self) -> str:
        own = " ".join(without_comments(self.prelude).split())
        return f"{self.place.parent.label} {{ {own} }}" if self.place.parent else own

    @property
    def declarations(self) -> list[Declaration]:
        if self._declarations is None:
            self._declarations = parse_block(self.block, f"`{self.label}` in {self.place.sheet}", self.place.quirks)
        return self._declarations


class Keyframes(NamedTuple):
    first: list[Declaration]
    last: list[Declaration]
    every: list[Declaration]


class Stylesheet:
    def __init__(self, css: str, name: str, quirks: bool) -> None:
        self.css = css
        self.name = name
        self.quirks = quirks
        # If so, a rule that only spaces blocks apart may undo hiding.
        self.lifts_far = _FAR_MARGIN.search(css.lower()) is not None
        self.all_rules: list[StyleRule] = []
        self.layers: list[Layer] = []
        self.keyframes: dict[str, str] = {}
        self.counter_styles: dict[str, dict[str, str]] = {}
        self.registered: dict[str, Registration] = {}
        self._read(css, _Place(name, quirks))

    def _read(self, css: str, place: _Place) -> None:
        pieces = split(css, declarations=place.parent is not None)
        if place.parent is None:
            rules = self.all_rules
            for prelude, block in pieces:
                if block and "{" not in block and prelude[:1] != "@":
                    rules.append(StyleRule(prelude, block, place, len(rules)))
                elif block is not None or prelude.startswith("@"):
                    self._rule(prelude, block, place)
            return
        for plain, run in groupby(pieces, lambda piece: piece[1] is None and not piece[0].startswith("@")):
            if not plain:
                for prelude, block in run:
                    self._rule(prelude, block, place)
            else:
                owner, block = place.parent, ";".join(text for text, _ in run)
                self._add(owner.prelude, block, place._replace(parent=owner.place.parent))

    def _add(self, prelude: str, block: str, place: _Place) -> None:
        self.all_rules.append(StyleRule(prelude, block, place, len(self.all_rules)))

    def _rule(self, prelude: str, block: str | None, place: _Place) -> None:
        if prelude.startswith("@"):
            name, rest = at_rule(prelude)
            self._at_rule(name, without_comments(rest).strip(), block, place)
        elif block and "{" in block:
            self._read(block, place._replace(parent=StyleRule(prelude, "", place, 0)))
        elif block:
            self._add(prelude, block, place)

    def _at_rule(self, name: str, rest: str, block: str | None, place: _Place) -> None:
        if block is None:
            self.layers += [place.layer + layer for layer in layer_names(rest)] if name == "layer" else []
        elif (name == "media" and media_applies(rest)) or (name == "supports" and supported(rest)):
            self._read(block, place)
        elif name == "layer" and "," not in rest:
            self.layers.append(place.layer + (layer_names(rest) or [(f"{self.name} {len(self.layers)}",)])[0])
            self._read(block, place._replace(layer=self.layers[-1]))
        elif name == "container":
            self._read(block, place._replace(containers=(*place.containers, rest)))
        elif name == "scope":
            self._read(block, place._replace(parent=StyleRule(f"@scope {rest}", "", place, 0)))
        elif name in ("keyframes", "-webkit-keyframes"):
            self.keyframes[rest.strip("\"'")] = block
        elif name == "counter-style":
            self.counter_styles[rest] = descriptors(block)
        elif name == "property":
            found = descriptors(block)
            self.registered[rest] = Registration(found.get("initial-value"), found.get("inherits") != "false")

    def frames(self, name: str) -> Keyframes:
        found = Keyframes([], [], [])
        for prelude, block in split(self.keyframes[name], declarations=False):
            offsets = {offset.strip().lower() for offset in prelude.split(",")}
            declarations = parse_block(block or "", f"`@keyframes {name}` in {self.name}")
            found.every.extend(declarations)
            found.first.extend(declarations if offsets & {"from", "0%"} else ())
            found.last.extend(declarations if offsets & {"to", "100%"} else ())
        return found


def layer_names(text: str) -> list[Layer]:
    return [tuple(name.strip().split(".")) for name in text.split(",") if name.strip()]


@lru_cache(maxsize=256)
def compile_sheet(css: str, name: str, quirks: bool) -> Stylesheet:
    return Stylesheet(css, name, quirks)
