"""Testing selectors against elements.

lexbor's own matcher lacks :lang, :dir and the state pseudo-classes, and counts siblings anew for each element.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.grammar import Attribute, Compound, Pseudo, Selector, Selectors
from portal_extract.readers.html.dom.tree import (
    ancestors,
    children,
    class_names,
    language_of,
    next_element,
    parent_of,
    previous_element,
    tag_of,
)

Move = Callable[[LexborNode], LexborNode | None]


def _has_attribute(test: Attribute, node: LexborNode) -> bool:
    value = node.attrs.get(test.name, False)
    if value is False or not test.operator:
        return value is not False
    text = str(value or "").lower() if test.any_case else str(value or "")
    match test.operator:
        case "=":
            return text == test.value
        case "~=":
            return test.value in class_names(text)
        case "|=":
            return f"{text}-".startswith(f"{test.value}-")
        case "^=":
            return bool(test.value) and text.startswith(test.value)
        case "$=":
            return bool(test.value) and text.endswith(test.value)
    return bool(test.value) and test.value in text


def _direction(node: LexborNode) -> str:
    for each in (node, *ancestors(node)):
        direction = each.attrs.sget("dir").lower()
        if direction == "auto":
            kinds = (unicodedata.bidirectional(letter) for letter in each.text())
            return "ltr" if next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") == "L" else "rtl"
        if direction in ("ltr", "rtl"):
            return direction
    return "ltr"


@lru_cache(maxsize=4096)
def _is_local(pseudo: Pseudo) -> bool:
    simple = all(len(each.compounds) == 1 and is_local(each.compounds[0]) for each in pseudo.selectors)
    return pseudo.name in ("is", "not", "defined") and simple


def is_local(compound: Compound) -> bool:
    """Whether an element's own tag and attributes decide if it matches."""
    return all(map(_is_local, compound.pseudos))


class Matcher:
    """Matches within one document, remembering what it finds so that time stays linear."""

    def __init__(self, quirks: bool) -> None:
        self.quirks = quirks  # ids and classes then match in any case
        self._known: dict[tuple[object, int], bool] = {}
        self._reached: dict[tuple[object, int], bool] = {}
        self._places: dict[Pseudo, dict[int, int]] = defaultdict(dict)

    def forget(self) -> None:
        """To be called when attributes have changed."""
        self._known, self._reached = {}, {}
        for pseudo, places in self._places.items():
            if pseudo.selectors:
                places.clear()

    def fold(self, name: str) -> str:
        return name.lower() if self.quirks else name

    def any_of(self, selectors: Selectors, node: LexborNode) -> bool:
        for selector in selectors:
            if not selector.pseudo_element and self.matches(selector, 0, len(selector.compounds) - 1, node):
                return True
        return False

    def matches(self, selector: Selector, first: int, last: int, node: LexborNode) -> bool:
        """Whether the node is the subject of the selector's compounds from `first` to `last`."""
        compound = selector.compounds[last]
        if not self.compound(compound, node):
            return False
        if last == first:
            return True
        move = parent_of if compound.combinator in " >" else previous_element
        if compound.combinator in ">+":
            other = move(node)
            return other is not None and self.matches(selector, first, last - 1, other)
        return self._reaches((compound, first), node, move, lambda each: self.matches(selector, first, last - 1, each))

    def _reaches(self, question: object, node: LexborNode, move: Move, test: Callable[[LexborNode], bool]) -> bool:
        """Whether repeating a move leads to an element that passes the test."""
        passed = []
        current: LexborNode | None = node
        answer = False
        while current is not None:
            key = (question, current.mem_id)
            if key in self._reached:
                answer = self._reached[key]
                break
            passed.append(key)
            current = move(current)
            if current is not None and test(current):
                answer = True
                break
        self._reached.update(dict.fromkeys(passed, answer))
        return answer

    def may_match(self, compound: Compound, node: LexborNode, *, attributes_known: bool) -> bool:
        """False if no element with this tag and class (and these attributes) can match, wherever it stands."""
        if not self._has_names(compound, node):
            return False
        if attributes_known and not all(_has_attribute(each, node) for each in compound.attributes):
            return False
        for pseudo in compound.pseudos:
            if pseudo.name == "is":
                key = ((pseudo, attributes_known), node.mem_id)
                if key not in self._known:
                    subjects = (each.compounds[-1] for each in pseudo.selectors)
                    self._known[key] = any(
                        self.may_match(each, node, attributes_known=attributes_known) for each in subjects
                    )
                if not self._known[key]:
                    return False
        return True

    def _has_names(self, compound: Compound, node: LexborNode) -> bool:
        if compound.tag and compound.tag != tag_of(node):
            return False
        if compound.classes:
            written = self.fold(node.attrs.sget("class"))
            for name in map(self.fold, compound.classes):
                if name not in written or name not in class_names(written):
                    return False
        return True

    def compound(self, compound: Compound, node: LexborNode) -> bool:
        if not self._has_names(compound, node):
            return False
        for attribute in compound.attributes:
            if not _has_attribute(attribute, node):
                return False
        for name in compound.ids:
            if self.fold(name) != self.fold(node.id or ""):
                return False
        for pseudo in compound.pseudos:
            if not (self._is_nth(pseudo, node) if pseudo.name[:4] == "nth-" else self._holds(pseudo, node)):
                return False
        return True

    def _holds(self, pseudo: Pseudo, node: LexborNode) -> bool:
        key = (pseudo, node.mem_id)
        if key not in self._known:
            self._known[key] = self._pseudo(pseudo, node)
        return self._known[key]

    def _pseudo(self, pseudo: Pseudo, node: LexborNode) -> bool:
        match pseudo.name:
            case "is":
                return self.any_of(pseudo.selectors, node)
            case "not":
                return not self.any_of(pseudo.selectors, node)
            case "has":
                return any(self._leads_to(selector, 0, node) for selector in pseudo.selectors)
            case "empty":
                return all(child.is_comment_node for child in node.iter(include_text=True))
            case "defined":
                return "-" not in tag_of(node)
            case "lang":
                return f"{language_of(node).lower()}-".startswith(f"{pseudo.words[0]}-")
            case "dir":
                return _direction(node) == pseudo.words[0]
        return False  # :host matches only from inside a shadow tree

    def _is_nth(self, pseudo: Pseudo, node: LexborNode) -> bool:
        if not pseudo.step and pseudo.offset == 1 and not pseudo.selectors and "child" in pseudo.name:
            return (previous_element if pseudo.name == "nth-child" else next_element)(node) is None
        place = self._place(pseudo, node)
        distance = place - pseudo.offset
        return place > 0 and (
            distance % pseudo.step == 0 and distance // pseudo.step >= 0 if pseudo.step else not distance
        )

    def _leads_to(self, selector: Selector, index: int, node: LexborNode) -> bool:
        """Whether the compounds of a :has() argument, from `index` on, can be followed from the node."""
        if index == len(selector.compounds):
            return True
        compound = selector.compounds[index]

        def test(other: LexborNode) -> bool:
            return self.compound(compound, other) and self._leads_to(selector, index + 1, other)

        key = (compound, node.mem_id)
        if key not in self._known:
            match compound.combinator:
                case "+":
                    found = (other := next_element(node)) is not None and test(other)
                case "~":
                    found = self._reaches(compound, node, next_element, test)
                case ">":
                    found = any(map(test, children(node)))
                case _:
                    found = any(map(test, node.css("*")[1:]))
            self._known[key] = found
        return self._known[key]

    def _place(self, pseudo: Pseudo, node: LexborNode) -> int:
        """The node's place among the siblings that an :nth-…() counts, from 1; 0 if it is not one of them."""
        places = self._places[pseudo]
        if node.mem_id not in places:
            siblings = children(node.parent) if node.parent is not None else [node]
            counted = (
                [each for each in siblings if self.any_of(pseudo.selectors, each)] if pseudo.selectors else siblings
            )
            if pseudo.name.endswith("type"):
                tag = node.tag
                counted = [each for each in counted if each.tag == tag]
            elif pseudo.selectors:
                places |= {each.mem_id: 0 for each in siblings}
            ordered = reversed(counted) if "last" in pseudo.name else counted
            places |= {each.mem_id: place for place, each in enumerate(ordered, 1)}
        return places[node.mem_id]
