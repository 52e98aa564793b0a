"""Matching all selectors in one walk down the tree.

A selector is a chain of steps, one for each level of ancestors that it names. An element's context is the set of steps
that its ancestors have left waiting. Elements with the same tag and class in the same context pass the same steps, on
any page with the same sheets, so that answer is worked out once. Only tests of position are made for each element.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.cascade import Cascade, Match
from portal_extract.readers.html.css.grammar import Compound, Selector
from portal_extract.readers.html.css.matching import Matcher, is_local
from portal_extract.readers.html.css.stylesheet import PSEUDO_ELEMENTS, WHOLE_RULE, StyleRule
from portal_extract.readers.html.dom.tree import class_names, tag_of

_ANY = "*"
_MOST_ALTERNATIVES = 64


class Step(Struct, eq=False, gc=False):
    """An element of a selector, with the siblings that it must come after."""

    selector: Selector
    first: int
    last: int
    match: Match
    then: "Step | None"
    key: str
    local: bool  # decided by the element's own tag and attributes
    reads: dict[str, bool]  # the attributes that it looks at, and whether at their values
    needs: tuple[str, str] = ("", "")  # an attribute and a part of its value: a quick first test

    @property
    def compound(self) -> Compound:
        return self.selector.compounds[self.last]


_NO_STEPS: list[Step] = []
_NO_READS: dict[str, bool] = {}


class Candidates(Struct, eq=False):
    """The steps open to the elements of one tag and class."""

    passed: list[Step]
    undecided: list[Step]


class Context:
    """The steps that wait for any descendant, and those that wait for a child."""

    def __init__(self, descendants: frozenset[Step], children: frozenset[Step]) -> None:
        self.descendants = descendants
        self.is_lasting = not children  # it is the context of grandchildren too
        self.waiting: dict[str, list[Step]] = defaultdict(list)
        for step in descendants | children:
            self.waiting[step.key].append(step)


class Automaton:
    """It starts with all rules, or only the browser's. Declarations are parsed when an element first has their key."""

    def __init__(self, cascade: Cascade, *, has_all: bool = False) -> None:
        self.cascade = cascade
        self.root = Context(frozenset(), frozenset())
        # The attributes under which steps are keyed, and whether any of those keys holds a value.
        self._keyed_attributes: dict[str, bool] = {}
        self._starts: dict[str, list[Step]] = {}
        self._chains: dict[str, list[tuple[int, StyleRule, Selector]]] = defaultdict(list)
        self._opening: dict[tuple[str, str], Candidates] = {}
        self._contexts: dict[tuple[frozenset[Step], frozenset[Step]], Context] = {}
        self._lifts_far = any(sheet.lifts_far for sheet, _ in cascade.sheets)
        self.has_all = has_all
        for position, (sheet, _) in enumerate(cascade.sheets if has_all else cascade.sheets[:1]):
            for rule in sheet.all_rules:
                self.add(position, rule, WHOLE_RULE)

    def add(self, position: int, rule: StyleRule, part: int) -> bool:
        """Add one selector of a rule, or all if `part` is WHOLE_RULE. Tell whether earlier answers are now wrong."""
        is_late = False
        for key, chain in _keyed_chains(rule, part):
            self._chains[key].append((position, rule, chain))
            self._note_key(key)
            is_late |= self._starts.pop(key, None) is not None or key[0] == "["
        if is_late:
            self._opening = {}
        return is_late

    def _note_key(self, key: str) -> None:
        if key[0] == "[":
            name, has_value, _ = key[1:].partition("=")
            self._keyed_attributes[name] = bool(has_value) or self._keyed_attributes.get(name, False)

    def candidates(self, context: Context, node: LexborNode, matcher: Matcher) -> Candidates:
        tag, classes = tag_of(node), matcher.fold(node.attrs.sget("class"))
        keys = [_ANY, tag, *{f".{name}" for name in class_names(classes)}]
        opening = self._opening.get((tag, classes))
        if opening is None:
            starts = [step for key in keys for step in self._starting(key)]
            opening = self._opening[tag, classes] = _sorted_out(starts, node, matcher, Candidates([], []))
        waiting = [step for key in keys if key in context.waiting for step in context.waiting[key]]
        return _sorted_out(waiting, node, matcher, opening) if waiting else opening

    def for_attributes(self, context: Context, attributes: dict[str, str | None]) -> tuple[list[Step], bool]:
        """The steps that are keyed by an element's id or attributes, and whether an attribute's value chose any."""
        name = attributes.get("id")
        steps = self._for_key(context, f"#{name.lower() if self.cascade.quirks else name}") if name else []
        by_value = False
        for name in attributes:
            if name in self._keyed_attributes:
                steps = steps + self._for_key(context, _attribute_key(name))
                if self._keyed_attributes[name]:
                    steps, by_value = steps + self._for_key(context, _attribute_key(name, attributes[name] or "")), True
        return steps, by_value

    def _for_key(self, context: Context, key: str) -> list[Step]:
        starting = self._starting(key)
        return starting + context.waiting[key] if key in context.waiting else starting

    def advance(self, context: Context, passed: Iterable[Step]) -> Context:
        """The context of the children of an element that passed these steps."""
        following = [step.then for step in passed if step.then]
        if not following and context.is_lasting:
            return context
        children = frozenset([step for step in following if step.selector.compounds[step.first].combinator == ">"])
        lasting = [step for step in following if step not in children and step not in context.descendants]
        key = (context.descendants.union(lasting) if lasting else context.descendants, children)
        if key not in self._contexts:
            self._contexts[key] = Context(*key)
        return self._contexts[key]

    def _starting(self, key: str) -> list[Step]:
        if (steps := self._starts.get(key)) is not None:
            return steps
        # Until all rules are in, a key with no steps is remembered, since a later selector may start with it.
        if self.has_all and key not in self._chains:
            return _NO_STEPS
        steps = self._starts[key] = [
            self._step(chain, 0, self.cascade.match(position, rule, chain.specificity))
            for position, rule, chain in self._chains.get(key, ())
            if rule.declarations and (self._lifts_far or not rule.is_cosmetic)
        ]
        return steps

    def _step(self, selector: Selector, first: int, match: Match) -> Step:
        last = _run_end(selector, first)
        compound = selector.compounds[last]
        then = self._step(selector, last + 1, match) if last + 1 < len(selector.compounds) else None
        key = _key_of(compound, self.cascade.quirks)
        local = first == last and bool(then or not match.rule.place.containers)
        if not (compound.attributes or compound.pseudos or compound.ids):
            return Step(selector, first, last, match, then, key, local, _NO_READS)
        self._note_key(key)
        needs = next(((each.name, each.value) for each in compound.attributes if not each.any_case), ("", ""))
        local = local and is_local(compound)
        return Step(selector, first, last, match, then, key, local, _attributes_read(compound), needs)


@lru_cache(maxsize=4096)  # every list of sheets has the browser's rules, and most have a framework's
def _keyed_chains(rule: StyleRule, part: int) -> list[tuple[str, Selector]]:
    """Each with the key of its first step."""
    chains = (chain for selector in rule.selectors_at(part) for chain in _chains_of(selector))
    return [(_key_of(chain.compounds[_run_end(chain, 0)], rule.place.quirks), chain) for chain in chains]


def _chains_of(selector: Selector) -> list[Selector]:
    """The selector with a leading :is() spelt out, so that it can be indexed. Empty if it cannot bear on text."""
    if selector.pseudo_element and selector.pseudo_element not in PSEUDO_ELEMENTS:
        return []
    if not selector.compounds[0].pseudos:
        return [selector]
    done: list[Selector] = []
    waiting = [selector]
    while waiting:
        current = waiting.pop()
        first, *rest = current.compounds
        choice = next((pseudo for pseudo in first.pseudos if pseudo.name == "is"), None)
        crowded = choice and len(done) + len(waiting) + len(choice.selectors) > _MOST_ALTERNATIVES
        if choice is None or crowded or first.tag or first.classes or first.ids:
            done.append(current)
            continue
        others = tuple(pseudo for pseudo in first.pseudos if pseudo is not choice)
        for inner in choice.selectors:
            *before, last = inner.compounds
            if not inner.pseudo_element:
                attributes, pseudos = last.attributes + first.attributes, last.pseudos + others
                merged = Compound(last.combinator, last.tag, last.ids, last.classes, attributes, pseudos)
                waiting.append(Selector([*before, merged, *rest], selector.pseudo_element, selector.specificity))
    return done


def _key_of(compound: Compound, quirks: bool) -> str:
    """Something that an element must have to match: a class, an id, an attribute or a tag."""
    if compound.classes or compound.ids:
        key = f".{compound.classes[0]}" if compound.classes else f"#{compound.ids[0]}"
        return key.lower() if quirks else key
    for test in compound.attributes:
        if test.name != "class":
            return _attribute_key(test.name, test.value if test.operator == "=" else None)
        if test.operator in ("=", "~=") and not test.any_case and (names := class_names(test.value)):
            return f".{names[0].lower() if quirks else names[0]}"
    return compound.tag or _ANY


def _attribute_key(name: str, value: str | None = None) -> str:
    return f"[{name}" if value is None else f"[{name}={value.lower()}"


def _run_end(selector: Selector, first: int) -> int:
    """The last of the compounds that sibling combinators join to the one at `first`."""
    compounds = selector.compounds
    while first + 1 < len(compounds) and compounds[first + 1].combinator in "+~":
        first += 1
    return first


def _sorted_out(steps: list[Step], node: LexborNode, matcher: Matcher, base: Candidates) -> Candidates:
    found = Candidates(list(base.passed), list(base.undecided))
    tag, written = tag_of(node), node.attrs.sget("class")
    classes = set(class_names(matcher.fold(written)))
    for step in steps:
        compound = step.selector.compounds[step.last]
        if compound.tag and compound.tag != tag:
            continue
        if len(compound.classes) > 1 and not classes.issuperset(map(matcher.fold, compound.classes)):
            continue  # a single class is the key by which the step was found
        if step.needs[0] == "class" and step.needs[1] not in written:
            continue
        if step.local and not step.reads:
            if not (compound.attributes or compound.pseudos) or matcher.compound(compound, node):
                found.passed.append(step)
        elif not compound.pseudos or matcher.may_match(compound, node, attributes_known=False):
            found.undecided.append(step)
    return found


def all_reads(reads: dict[str, bool], steps: list[Step]) -> dict[str, bool]:
    """These attributes and those that the steps look at, each with whether any looks at its value."""
    found = dict(reads)
    for step in steps:
        for name, by_value in step.reads.items():
            found[name] = by_value or found.get(name, False)
    return found


def _attributes_read(compound: Compound) -> dict[str, bool]:
    found: dict[str, bool] = {}
    seen: set[Compound] = set()
    waiting = [compound]
    while waiting:
        current = waiting.pop()
        if current.ids:
            found["id"] = True
        for attribute in current.attributes:
            found[attribute.name] = bool(attribute.operator) or found.get(attribute.name, False)
        fresh = {each.compounds[-1] for pseudo in current.pseudos for each in pseudo.selectors} - seen
        seen |= fresh
        waiting += fresh
    found.pop("class", None)
    return found
