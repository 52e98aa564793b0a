"""What the stylesheets say of states that a page is not in, such as `.item.open .body` or `input:checked ~ .body`.

These rules are looked up only for hidden elements and their neighbours, so they cost the cascade nothing.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.cascade import Cascade
from portal_extract.readers.html.css.declarations import PENDING, Declaration
from portal_extract.readers.html.css.grammar import Compound, Selector
from portal_extract.readers.html.css.matching import Matcher
from portal_extract.readers.html.css.required_names import selectors_ending_with
from portal_extract.readers.html.css.stylesheet import WHOLE_RULE, StyleRule
from portal_extract.readers.html.dom.tree import ancestors, class_names, previous_element, tag_of

CHECKED, TARGET = ":checked", ":target"
_RELEVANT = re.compile(r"display|opacity|visibility|height|grid-template-rows|transform|transition|animation|cursor")
_POINTER = re.compile(r"cursor\s*:\s*(?:pointer|hand)")
_ANIMATED = re.compile(r"(?:transition|animation)(?:-property|-duration|-name)?\s*:\s*(?!none|0s?\s*(?:;|$))")
_OPEN_STATE = re.compile(
    r"open|active|show|expand|visible|current|selected|loaded|ready|^js$|(?<![a-z])(?:in|on)$", re.I
)
_SHUT_STATE = re.compile(r"closed|collapsed|folded|inactive|not-active|not-open", re.I)
_NEAR_ANCESTORS = 2  # a state rule names the element itself or one of these
_WHOLE_PAGE = ("html", "body", "main")  # these need no class to be known
_SIZES = ("height", "max-height")


class StateRules:
    def __init__(self, cascade: Cascade, names: set[str]) -> None:
        """`names` are the page's classes and ids."""
        self._sheets = [each.sheet for each in cascade.sheets[1:]]
        self._quirks = cascade.quirks
        self._names = names
        self._selectors: dict[str, list[tuple[StyleRule, int]]] = {}
        self._matcher = Matcher(self._quirks)

    def has_pointer(self, node: LexborNode) -> bool:
        return self._says(node, _POINTER)

    def is_animated(self, node: LexborNode) -> bool:
        return self._says(node, _ANIMATED)

    def _says(self, node: LexborNode, pattern: re.Pattern[str]) -> bool:
        if pattern.search(node.attrs.sget("style")):
            return True
        for rule, part in self._near(node):
            for selector in rule.selectors_at(part) if pattern.search(rule.block) else ():
                if self._matches(selector, node) or any(self._matches(each, node) for each in _unhovered(selector)):
                    return True
        return False

    def showing_states(self, node: LexborNode, hiding: str) -> set[str]:
        """The classes, attributes and pseudo-classes that would undo the property `hiding` of this element."""
        undoing = _SIZES if hiding in _SIZES else (hiding, "animation-name") if hiding == "opacity" else (hiding,)
        states: set[str] = set()
        if hiding in ("opacity", "visibility") and hiding in node.attrs.sget("style"):
            return states  # no rule overrides the style attribute
        for rule, part in self._near(node):
            if not any(name.removesuffix("-name") in rule.block for name in undoing):
                continue
            effects = {_shows(each) for each in rule.declarations if each.name in undoing}
            for selector in rule.selectors_at(part) if effects else ():
                if selector.pseudo_element:
                    continue
                if not self._matches(selector, node):
                    relaxed = _without_one_state(selector) if True in effects else []
                    states.update(name for name, rest in relaxed if self._matches(rest, node))
                elif False in effects:
                    states.update(_states_that_end(selector))
        return states

    def is_shown_if_checked(self, node: LexborNode, box: LexborNode) -> bool:
        """Whether ticking, or clearing, this check box or radio button changes which rules match the element."""
        rules = [rule for rule, _ in self._near(node) if CHECKED in rule.label]
        before = [Matcher(self._quirks).any_of(rule.selectors, node) for rule in rules]
        was_checked = "checked" in box.attrs
        _set_checked(box, checked=not was_checked)
        after = [Matcher(self._quirks).any_of(rule.selectors, node) for rule in rules]
        _set_checked(box, checked=was_checked)
        return before != after

    def _matches(self, selector: Selector, node: LexborNode) -> bool:
        return self._matcher.matches(selector, 0, len(selector.compounds) - 1, node)

    def _near(self, node: LexborNode) -> list[tuple[StyleRule, int]]:
        """The selectors that end with a name of the element or of its neighbours, or that have none."""
        names = ["", tag_of(node)] if node.tag in _WHOLE_PAGE else [""]
        for each in (node, previous_element(node), *islice(ancestors(node), _NEAR_ANCESTORS)):
            if each is not None:
                names += class_names(f"{each.attrs.sget('class')} {each.id or ''}".lower())
        return [each for name in dict.fromkeys(names) for each in self._ending_with(name)]

    def _ending_with(self, name: str) -> list[tuple[StyleRule, int]]:
        if name not in self._selectors:
            if name in _WHOLE_PAGE:
                found = [
                    (rule, WHOLE_RULE) for sheet in self._sheets for rule in sheet.all_rules if name in rule.prelude
                ]
            else:
                entries = (entry for sheet in self._sheets for entry in selectors_ending_with(sheet, name))
                # One name that the page lacks may be a state. More mean that the rule is for other pages.
                found = [(each.rule, each.part) for each in entries if len(set(each.required) - self._names) < 2]
            self._selectors[name] = [(rule, part) for rule, part in found if _RELEVANT.search(rule.block)]
        return self._selectors[name]


def _set_checked(box: LexborNode, *, checked: bool) -> None:
    if checked:
        box.attrs["checked"] = "checked"
    else:
        del box.attrs["checked"]


def _shows(declaration: Declaration) -> bool:
    value = declaration.value
    if value is PENDING:
        return True
    if declaration.name in ("display", "visibility", "content-visibility"):
        return value not in ("none", "hidden", "collapse")
    if declaration.name == "grid-template-rows":
        return not value
    if declaration.name == "animation-name":
        return bool(value)
    return bool(getattr(value, "value", 1) != 0)


def _states_that_end(selector: Selector) -> Iterator[str]:
    """The states that would stop a rule from matching: `open` for `.body:not(.open)`, and `.collapsed` itself."""
    for compound in selector.compounds:
        yield from filter(_SHUT_STATE.search, compound.classes)
        yield from (each.name for each in compound.attributes if each.name in ("aria-expanded", "data-state"))
        for pseudo in compound.pseudos:
            for inner in (each.compounds[-1] for each in pseudo.selectors if pseudo.name == "not"):
                yield from inner.classes
                yield from (each.name for each in inner.attributes)
                yield from (f":{each.words[0]}" for each in inner.pseudos if each.words in (("checked",), ("target",)))


@lru_cache(maxsize=4096)
def _without_one_state(selector: Selector) -> list[tuple[str, Selector]]:
    """The selector less each class, attribute or pseudo-class that may be a state, with the name of that state."""
    found = []
    for index, compound in enumerate(selector.compounds):
        for name, rest in _compound_without_one_state(compound):
            # The matcher remembers its answers by compound, so the later ones are copied.
            compounds = [*selector.compounds[:index], rest, *map(replace, selector.compounds[index + 1 :])]
            is_named = any(each.classes or each.ids or each.attributes for each in compounds)
            if is_named or name[0] == ":" or compounds[-1].tag in _WHOLE_PAGE:
                found.append((name, Selector(compounds)))
    return found


def _compound_without_one_state(compound: Compound) -> Iterator[tuple[str, Compound]]:
    # In `.sidebar .note` the class names a place. It names a state beside another name, or if its word says so.
    is_qualified = len(compound.classes) + len(compound.ids) + len(compound.attributes) > 1
    for name in compound.classes:
        if is_qualified or _OPEN_STATE.search(name):
            yield name, replace(compound, classes=tuple(each for each in compound.classes if each != name))
    for test in compound.attributes:
        if is_qualified or _OPEN_STATE.search(f"{test.name} {test.value}"):
            yield test.name, replace(compound, attributes=tuple(each for each in compound.attributes if each != test))
    for pseudo in compound.pseudos:
        if pseudo.words in (("checked",), ("target",)):
            others = tuple(each for each in compound.pseudos if each is not pseudo)
            yield f":{pseudo.words[0]}", replace(compound, pseudos=others)


@lru_cache(maxsize=1024)
def _unhovered(selector: Selector) -> list[Selector]:
    """Many sheets set the pointer only under `:hover`."""
    last = selector.compounds[-1]
    others = tuple(each for each in last.pseudos if each.words != ("hover",))
    return [Selector([*selector.compounds[:-1], replace(last, pseudos=others)])] if others != last.pseudos else []
