"""A page's stylesheets in order, and which of an element's declarations win."""

import re
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter, itemgetter
from typing import NamedTuple

from msgspec import Struct

from portal_extract.readers.html.css import defaults
from portal_extract.readers.html.css.declarations import Declaration
from portal_extract.readers.html.css.stylesheet import Keyframes, Layer, StyleRule, Stylesheet, compile_sheet
from portal_extract.readers.html.css.variables import Registration

Declared = dict[str, Declaration]  # from the weakest to the strongest

_BROWSER, _HINTS = -2, -1  # ranks below every layer
_PRECEDENCE = attrgetter("rank", "specificity", "scoped", "position", "rule.order")


class LayeredSheet(NamedTuple):
    """A sheet, in the layer that it is imported into."""

    sheet: Stylesheet
    layer: Layer = ()


Sheets = tuple[LayeredSheet, ...]


class Match(Struct, gc=False):
    """A rule that applies to an element."""

    rank: int  # of its layer
    specificity: int
    scoped: bool
    position: int  # of its sheet
    rule: StyleRule


class Cascade:
    def __init__(self, sheets: Sheets, quirks: bool) -> None:
        browser = compile_sheet(defaults.SHEET + defaults.QUIRKS_SHEET * quirks, defaults.NAME, quirks)
        self.quirks = quirks
        self.sheets = [LayeredSheet(browser), *sheets]
        self.counter_styles: dict[str, dict[str, str]] = {}
        self.registered: dict[str, Registration] = {}
        self._animations: dict[str, Stylesheet] = {}
        for sheet, _ in self.sheets:
            self.counter_styles |= sheet.counter_styles
            self.registered |= sheet.registered
            self._animations |= dict.fromkeys(sheet.keyframes, sheet)
        self._ranks = _layer_ranks(sheets)

    def match(self, position: int, rule: StyleRule, specificity: int) -> Match:
        is_scoped = rule.place.parent is not None and rule.label.startswith("@scope")
        rank = self._ranks[self.sheets[position].layer + rule.place.layer] if position else _BROWSER
        return Match(rank, specificity, is_scoped, position, rule)

    def natural_display(self, tag: str) -> str:
        """How an element that a page hides is laid out once it is shown."""
        rules = (rule for rule in self.sheets[0].sheet.all_rules if tag in re.split(r"[,\s]", rule.prelude))
        declared = (each for rule in rules for each in rule.declarations)
        return next((each.value for each in declared if each.name == "display" and each.value != "none"), "inline")

    def keyframes(self, name: str) -> Keyframes:
        return self._animations[name].frames(name) if name in self._animations else Keyframes([], [], [])

    def winners(self, matches: Iterable[Match], hints: list[Declaration], inline: list[Declaration]) -> Declared:
        blocks = [(match.rank, match.rule.declarations) for match in sorted(matches, key=_PRECEDENCE)]
        if hints:
            blocks.append((_HINTS, hints))
            blocks.sort(key=itemgetter(0))
        attached = (len(self._ranks), inline)
        ranked = [(rank, each) for rank, block in (*blocks, attached) for each in block]
        if any(each.important for _, each in ranked):
            blocks.sort(key=lambda block: -block[0])  # among important declarations the earlier layer wins
            important = [(rank, each) for rank, block in (*blocks, attached) for each in block if each.important]
            ranked = [pair for pair in ranked if not pair[1].important] + important
        declared: Declared = {}
        for _, declaration in ranked:
            declared.pop(declaration.name, None)
            declared[declaration.name] = declaration
        for name in [name for name, each in declared.items() if each.reverts]:
            if earlier := _reverted([pair for pair in ranked if pair[1].name == name]):
                declared[name] = earlier
            else:
                del declared[name]
        return declared


def _reverted(ranked: list[tuple[int, Declaration]]) -> Declaration | None:
    below = None
    for rank, declaration in reversed(ranked):
        if below is None or rank < below:
            if declaration.value not in ("revert", "revert-layer"):
                return declaration
            below = _HINTS if declaration.value == "revert" else rank
    return None


def _layer_ranks(sheets: Sheets) -> dict[Layer, int]:
    """Layers rank in the order of their first mention, and each above the layers inside it."""
    inner: dict[Layer, dict[str, int]] = defaultdict(dict)
    places: dict[Layer, tuple[float, ...]] = {(): ()}
    for each in sheets:
        for layer in (each.layer + own for own in ((), *each.sheet.layers)):
            for depth, name in enumerate(layer):
                outer = layer[:depth]
                places[(*outer, name)] = (*places[outer], inner[outer].setdefault(name, len(inner[outer])))
    ordered = sorted(places, key=lambda layer: (*places[layer], float("inf")))
    return {layer: rank for rank, layer in enumerate(ordered)}
