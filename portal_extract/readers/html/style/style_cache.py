"""The style of each element. Pages with the same sheets share all that has been worked out for them."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

from msgspec import Struct, field
from msgspec.structs import astuple
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.automaton import Automaton, Candidates, Context, Step, all_reads
from portal_extract.readers.html.css.cascade import Cascade, Sheets
from portal_extract.readers.html.css.computed import Inherited
from portal_extract.readers.html.css.containers import container_holds
from portal_extract.readers.html.css.matching import Matcher
from portal_extract.readers.html.css.required_names import names_in_page, selectors_within
from portal_extract.readers.html.css.stylesheet import StyleRule
from portal_extract.readers.html.css.variables import Variables
from portal_extract.readers.html.dom.tree import ancestors, parent_of
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.style.computed_style import (
    Appearance,
    Attributes,
    Specified,
    appearance,
    specified,
    styling_attributes,
)

_MOST_REMEMBERED = 30_000  # styles and variants; then the next page starts afresh, which bounds memory
# Each in the time that it takes to parse and index one rule, as measured on saved WordPress and Bootstrap sites.
_COST_OF_CHOOSING = 12
_COST_OF_REMATCHING = 150


_Outcome = tuple[Specified, Context]


class _Variant(Struct, eq=False):
    """Elements of one kind whose other attributes make no difference."""

    passed: list[Step]
    positional: list[Step]  # to be tried on each element
    stated: tuple[tuple[str, str | None], ...]
    purpose: roles.Purpose
    outcomes: dict[tuple[bool, ...], _Outcome] = {}


class _Kind(Struct, eq=False):
    """Elements of one tag and class in one context."""

    candidates: Candidates
    reads: dict[str, bool]  # the attributes that matter, and whether by their values
    variants: dict[tuple[object, ...], _Variant] = {}


class Style(Appearance, eq=False):
    context: Context
    # The styles of children that their tag, class and attribute names decide.
    # `ContentWalker` looks here itself, for speed.
    known: "dict[object, Style]" = field(default_factory=dict)
    derived: "dict[_Outcome, Style]" = field(default_factory=dict)


def key_for(tag: str, attributes: Attributes) -> object:
    """A child's key in `Style.known`: the shortest that will do, since one is made for every element."""
    if len(attributes) == 1 and "class" in attributes:
        return tag, attributes["class"]
    return (tag, attributes.get("class"), *attributes) if attributes else tag


class _Memory:
    """What is known for one list of sheets."""

    def __init__(self, sheets: Sheets, quirks: bool) -> None:
        self.cascade = Cascade(sheets, quirks)
        self.automaton = Automaton(self.cascade)
        self.kinds: dict[tuple[Context, str, str | None], _Kind] = {}
        self.specified: dict[tuple[object, ...], Specified] = {}
        self.appearances: dict[tuple[Inherited, Specified], Appearance] = {}
        self.styles: dict[tuple[Appearance, Context], Style] = {}
        self.size = 0
        self._screen = Inherited(Variables({}, None, self.cascade.registered)), specified("", (), {}, "", self.cascade)
        self.window = self.style(*self._screen, self.automaton.root)
        self._names: set[str] = set()
        self._added: set[tuple[int, StyleRule, int]] = set()
        # Choosing the rules for each page is given up once it has cost about as much as taking them all would.
        self._budget = sum(len(each.sheet.all_rules) for each in self.cascade.sheets[1:])

    def prepare_for(self, names: Callable[[], set[str]]) -> None:
        """Make sure that the automaton has every rule that a page with these classes and ids may match."""
        if self.automaton.has_all:
            return
        self._budget -= _COST_OF_CHOOSING
        if self._budget < 0:
            self._names, self._added = set(), set()
            self.automaton = Automaton(self.cascade, has_all=True)
        elif self._add_rules_for(names()):
            self._budget -= _COST_OF_REMATCHING
        else:
            return
        self.kinds, self.styles = {}, {}
        self.window = self.style(*self._screen, self.automaton.root)

    def _add_rules_for(self, names: set[str]) -> bool:
        if self._added and names <= self._names:
            return False
        self._names |= names
        usable = {
            (position, rule, part)
            for position, (sheet, _) in enumerate(self.cascade.sheets[1:], 1)
            for rule, part in selectors_within(sheet, self._names)
        }
        new, self._added = usable - self._added, usable
        return sum(self.automaton.add(*each) for each in new) > 0

    def outcome(self, context: Context, tag: str, variant: _Variant, answers: tuple[bool, ...]) -> _Outcome:
        passed = variant.passed + [step for step, answer in zip(variant.positional, answers, strict=True) if answer]
        ended = frozenset([step for step in passed if step.then is None])
        key = (tag, ended, variant.stated, variant.purpose)
        if key not in self.specified:
            self.specified[key] = specified(tag, ended, dict(variant.stated), variant.purpose, self.cascade)
        return self.specified[key], self.automaton.advance(context, passed)

    def style(self, parent: Inherited, said: Specified, context: Context) -> Style:
        own = self.appearances.get((parent, said))
        if own is None:
            own = self.appearances[parent, said] = appearance(parent, said, self.cascade)
        key = (own, context)
        if key not in self.styles:
            self.size += 1
            self.styles[key] = Style(*astuple(own), context)  # type: ignore[call-arg]
        return self.styles[key]


_memory = lru_cache(maxsize=16)(_Memory)


class StyleCache:
    """The styles of one tree."""

    def __init__(self, root: LexborNode, sheets: Sheets, quirks: bool) -> None:
        if _memory(sheets, quirks).size > _MOST_REMEMBERED:
            _memory.cache_clear()
        self._memory = _memory(sheets, quirks)
        self.names = cache(partial(names_in_page, root))
        self._memory.prepare_for(self.names)
        self.cascade = self._memory.cascade
        self.doubts: dict[int, tuple[LexborNode, str]] = {}  # elements under a query that only layout could decide
        self.doubtful_answer = True
        self._matcher = Matcher(quirks)
        self._by_node: dict[int, Style] = {}

    def forget(self) -> None:
        """To be called when attributes have changed."""
        self._matcher.forget()
        self._by_node = {}

    def of(self, node: LexborNode | None) -> Style:
        unknown = []
        while node is not None and (style := self._by_node.get(node.mem_id)) is None:
            unknown.append(node)
            node = parent_of(node)
        style = self._memory.window if node is None or style is None else style
        for each in reversed(unknown):
            style = self._by_node[each.mem_id] = self.child(style, each)
        return style

    def child(self, parent: Style, node: LexborNode) -> Style:
        attributes = node.attributes
        return parent.known.get(key_for(node.tag or "", attributes)) or self.work_out(parent, node, attributes)

    def work_out(self, parent: Style, node: LexborNode, attributes: Attributes) -> Style:
        if style := self._by_node.get(node.mem_id):
            return style
        memory, context, tag, classes = self._memory, parent.context, node.tag or "", attributes.get("class")
        kind = memory.kinds.get((context, tag, classes)) or self._kind(context, node, tag, classes)
        reads, (named, reads_value) = kind.reads, memory.automaton.for_attributes(context, attributes)
        purpose = roles.named_purpose(tag, attributes)
        if named:
            reads = all_reads(reads, named)
        present = [(each, reads[each] and attributes[each]) for each in attributes if each in reads]
        key = (*named, purpose, *present)
        if (variant := kind.variants.get(key)) is None:
            variant = kind.variants[key] = self._variant(kind, named, node, purpose)
        answers = tuple([self._passes(step, node) for step in variant.positional]) if variant.positional else ()
        if (outcome := variant.outcomes.get(answers)) is None:
            outcome = variant.outcomes[answers] = memory.outcome(context, tag.lower(), variant, answers)
        if (style := parent.derived.get(outcome)) is None:
            style = parent.derived[outcome] = memory.style(parent.look.inherited, *outcome)
        if answers:
            self._by_node[node.mem_id] = style
        elif roles.UNIQUE.isdisjoint(attributes) and not reads_value and not any(map(reads.get, attributes)):
            memory.size += 1
            parent.known[key_for(tag, attributes)] = style
        return style

    def _kind(self, context: Context, node: LexborNode, tag: str, classes: str | None) -> _Kind:
        candidates = self._memory.automaton.candidates(context, node, self._matcher)
        kind = _Kind(candidates, all_reads(dict.fromkeys(styling_attributes(tag.lower()), True), candidates.undecided))
        self._memory.kinds[context, tag, classes] = kind
        return kind

    def _variant(self, kind: _Kind, named: list[Step], node: LexborNode, id_purpose: roles.Purpose) -> _Variant:
        self._memory.size += 1
        attributes, candidates = node.attributes, kind.candidates
        names = styling_attributes((node.tag or "").lower())
        stated = tuple([(name, attributes[name]) for name in names if name in attributes])
        # Only a class marks notes: `footnotes` is also the id of any section with that heading.
        purpose = roles.purpose_of(attributes.get("class") or "") or ("" if id_purpose == "notes" else id_purpose)
        variant = _Variant(list(candidates.passed), [], stated, purpose)
        for step in (*candidates.undecided, *named):
            name, part = step.needs
            if part and part not in (attributes.get(name) or ""):
                continue
            if step.local:
                if self._matcher.compound(step.compound, node):
                    variant.passed.append(step)
            elif self._matcher.may_match(step.compound, node, attributes_known=True):
                variant.positional.append(step)
        return variant

    def _passes(self, step: Step, node: LexborNode) -> bool:
        if not self._matcher.matches(step.selector, step.first, step.last, node):
            return False
        queries = step.match.rule.place.containers
        if step.then or not queries:
            return True
        looks = tuple(self.of(each).look for each in ancestors(node))[::-1]
        answers = [container_holds(query, looks) for query in queries]
        if None in answers and False not in answers:
            self.doubts[node.mem_id] = (node, f"`@container {queries[answers.index(None)]}`")
            return self.doubtful_answer
        return all(answers)
