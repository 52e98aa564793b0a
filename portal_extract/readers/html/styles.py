"""The style of each element. Pages with the same sheets share all that has been worked out for them."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from portal_extract.readers.html import roles
from portal_extract.readers.html.css import defaults
from portal_extract.readers.html.css.automaton import Automaton, Candidates, Context, Step
from portal_extract.readers.html.css.cascade import Cascade, Declared, Match, Placed
from portal_extract.readers.html.css.colours import OTHER
from portal_extract.readers.html.css.computed import Inherited, Look, Override, compute
from portal_extract.readers.html.css.containers import container_holds
from portal_extract.readers.html.css.declarations import parse_block
from portal_extract.readers.html.css.matching import Matcher, ancestors, parent_of
from portal_extract.readers.html.css.stylesheet import PSEUDO_ELEMENTS, Layer
from portal_extract.readers.html.css.variables import Variables

Attributes = dict[str, str | None]
_MOST_REMEMBERED = 30_000  # styles and variants; then the next page starts afresh, which bounds memory


class _Specified(Struct, eq=False):
    """All that is said of an element, before inheritance."""

    tag: str
    declared: Declared
    pseudo: dict[str, Declared]
    role: roles.Role
    override: Override


class _Variant(Struct, eq=False):
    """Elements of one kind whose other attributes make no difference."""

    passed: list[Step]
    positional: list[Step]
    stated: tuple[tuple[str, str | None], ...]
    outcomes: "dict[tuple[bool, ...], _Outcome]" = {}


class _Outcome(Struct, eq=False):
    specified: _Specified
    context: Context


class _Kind(Struct, eq=False):
    """Elements of one tag and class in one context."""

    candidates: Candidates
    reads: dict[str, bool]  # the attributes that matter, and whether by their values
    watched: frozenset[str]
    variants: dict[tuple[object, ...], _Variant] = {}


class Branch(Struct, eq=False):
    """The children of one tag and class under one style. Most have no watched attribute, and so the usual style."""

    kind: _Kind
    watched: frozenset[str]
    usual: "Style | None" = None
    styles: "dict[_Outcome, Style]" = {}


class Appearance(Struct, eq=False):
    look: Look
    pseudo: dict[str, Look]
    role: roles.Role
    plain_text: bool  # its own text is seen, with spaces collapsed
    plain: bool  # it does nothing but hold text, inline or as a block


class Style(Struct, eq=False):
    look: Look
    pseudo: dict[str, Look]
    role: roles.Role
    plain_text: bool
    plain: bool
    context: Context
    branches: dict[tuple[str, str | None], Branch] = {}


class _Memory:
    """What is known for one list of sheets."""

    def __init__(self, sheets: tuple[Placed | Layer, ...], quirks: bool) -> None:
        self.cascade = Cascade(sheets, quirks)
        self.automaton = Automaton(self.cascade)
        self.kinds: dict[tuple[Context, str, str | None], _Kind] = {}
        self.specified: dict[tuple[object, ...], _Specified] = {}
        self.appearances: dict[tuple[Inherited, _Specified], Appearance] = {}
        self.styles: dict[tuple[Appearance, Context], Style] = {}
        self.size = 0
        window = Inherited(Variables({}, None, self.cascade.registered))
        look = replace(compute(window, {}, "", "", self.cascade), inherited=window)
        self.window = Style(look, {}, roles.Role(), True, True, self.automaton.root)


_memory = lru_cache(maxsize=8)(_Memory)


class Styles:
    """The styles of one tree, for as long as it does not change."""

    def __init__(self, sheets: tuple[Placed | Layer, ...], quirks: bool) -> None:
        if _memory(sheets, quirks).size > _MOST_REMEMBERED:
            _memory.cache_clear()
        self._memory = _memory(sheets, quirks)
        self.cascade = self._memory.cascade
        self.doubts: dict[int, tuple[LexborNode, str]] = {}  # elements whose visibility only layout could tell
        self.forget()

    def forget(self) -> None:
        """To be called when the tree has changed."""
        self._matcher = Matcher(self.cascade.quirks)
        self._by_node: dict[int, Style] = {}

    def of(self, node: LexborNode | None) -> Style:
        unknown = []
        while node is not None and node.mem_id not in self._by_node:
            unknown.append(node)
            node = parent_of(node)
        style = self._memory.window if node is None else self._by_node[node.mem_id]
        for each in reversed(unknown):
            style = self._by_node[each.mem_id] = self.child(style, each, each.tag or "", each.attributes)
        return style

    def child(self, parent: Style, node: LexborNode, tag: str, attributes: Attributes) -> Style:
        key = (tag, attributes.get("class"))
        branch = parent.branches.get(key)
        if branch is None:
            kind = self._kind(parent.context, node, key)
            branch = parent.branches[key] = Branch(kind, kind.watched)
        kind = branch.kind
        reads = kind.reads
        signature: tuple[object, ...] = tuple(
            [(name, reads[name] and attributes[name]) for name in attributes if name in reads]
        )
        named = self._memory.automaton.for_id(parent.context, attributes["id"] or "") if "id" in attributes else []
        if named:
            signature += (attributes["id"],)
        variant = kind.variants.get(signature)
        if variant is None:
            variant = kind.variants[signature] = self._variant(kind.candidates, named, node, attributes)
        answers = tuple([self._passes(step, node) for step in variant.positional]) if variant.positional else ()
        outcome = variant.outcomes.get(answers)
        if outcome is None:
            outcome = variant.outcomes[answers] = self._outcome(parent.context, variant, answers, tag.lower())
        style = branch.styles.get(outcome)
        if style is None:
            style = branch.styles[outcome] = self._style(parent.look.inherited, outcome)
            if not signature and not answers:
                branch.usual = style
        return style

    def _kind(self, context: Context, node: LexborNode, key: tuple[str, str | None]) -> _Kind:
        kind = self._memory.kinds.get((context, *key))
        if kind is None:
            candidates = self._memory.automaton.candidates(context, node, self._matcher)
            reads = candidates.reads | dict.fromkeys(_stating(key[0].lower()), True)
            kind = self._memory.kinds[context, *key] = _Kind(candidates, reads, frozenset((*reads, "id", "name")))
        return kind

    def _variant(self, candidates: Candidates, named: list[Step], node: LexborNode, attributes: Attributes) -> _Variant:
        self._memory.size += 1
        names = ("class", *_stating((node.tag or "").lower()))
        variant = _Variant(
            list(candidates.passed), list(named), tuple((n, attributes[n]) for n in names if n in attributes)
        )
        for step in candidates.undecided:
            if step.local:
                if self._matcher.compound(step.compound, node):
                    variant.passed.append(step)
            elif self._matcher.may_match(step.compound, node, attributes_known=True):
                variant.positional.append(step)
        return variant

    def _passes(self, step: Step, node: LexborNode) -> bool:
        if not self._matcher.matches(step.selector, step.first, step.last, node):
            return False
        rule = step.match.rule
        if step.then or not rule.containers:
            return True
        looks = [self.of(each).look for each in ancestors(node)][::-1]
        answers = [container_holds(query, looks) for query in rule.containers]
        if None in answers and False not in answers:
            self.doubts[node.mem_id] = (node, f"`@container {rule.containers[answers.index(None)]}`")
            return self.wide_containers
        return all(answers)

    wide_containers = True  # the answer to a query that only layout could decide

    def _outcome(self, context: Context, variant: _Variant, answers: tuple[bool, ...], tag: str) -> _Outcome:
        memory = self._memory
        passed = variant.passed + [step for step, answer in zip(variant.positional, answers, strict=True) if answer]
        ended = frozenset([step for step in passed if step.then is None])
        key = (tag, ended, variant.stated)
        if key not in memory.specified:
            memory.specified[key] = self._specified(tag, ended, dict(variant.stated))
        return _Outcome(memory.specified[key], memory.automaton.advance(context, passed))

    def _specified(self, tag: str, ended: frozenset[Step], attributes: Attributes) -> _Specified:
        matches: dict[str, list[Match]] = {"": []}
        for step in ended:
            matches.setdefault(step.selector.pseudo_element, []).append(step.match)
        inline = parse_block(attributes.get("style") or "", "the style attribute", self.cascade.quirks)
        declared = self.cascade.winners(matches[""], defaults.hints(tag, attributes), inline)
        pseudo = {name: self.cascade.winners(matches[name], [], []) for name in PSEUDO_ELEMENTS if name in matches}
        override: Override = "keep" if roles.KEEP in attributes else "open" if roles.OPEN in attributes else ""
        generating = {name: own for name, own in pseudo.items() if "content" in own}
        return _Specified(tag, declared, generating, roles.role_of(tag, attributes), override)

    def _style(self, parent: Inherited, outcome: _Outcome) -> Style:
        memory = self._memory
        appearance = memory.appearances.get((parent, outcome.specified))
        if appearance is None:
            appearance = memory.appearances[parent, outcome.specified] = self._appearance(parent, outcome.specified)
        style = memory.styles.get((appearance, outcome.context))
        if style is None:
            memory.size += 1
            style = memory.styles[appearance, outcome.context] = Style(
                appearance.look,
                appearance.pseudo,
                appearance.role,
                appearance.plain_text,
                appearance.plain,
                outcome.context,
            )
        return style

    def _appearance(self, parent: Inherited, specified: _Specified) -> Appearance:
        look = compute(parent, specified.declared, specified.tag, specified.override, self.cascade)
        pseudo = {}
        for name, declared in specified.pseudo.items():
            own = compute(look.inherited, declared, "", "", self.cascade)
            content = own.value("content", "normal")
            if own.display != "none" and content != "normal" and (content != "none" or name == "marker"):
                pseudo[name] = own
        if any(own.box.out_of_flow for own in pseudo.values()):  # it may be painted behind the text
            look = replace(look, inherited=replace(look.inherited, background=OTHER), camouflaged="")
        role, state = specified.role.displayed_as(look.display), look.inherited
        plain_text = not (look.unseen or look.camouflaged or state.first_line_lost or state.white_space == "preserve")
        special = role.kind or role.furniture or role.rule or pseudo or look.hidden or look.room
        special = special or look.gap_before or look.gap_after or look.display == "list-item" or look.value("float")
        return Appearance(look, pseudo, role, plain_text, not special)


def _stating(tag: str) -> tuple[str, ...]:
    """The attributes that give an element a style or a role without any selector."""
    return ("style", *defaults.styling_attributes(tag), *roles.ATTRIBUTES)
