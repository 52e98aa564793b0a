"""Parsing selectors. One that Chromium would refuse is refused here, since that drops its whole rule."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile

from msgspec import Struct
from tinycss2.nth import parse_nth

from portal_extract.readers.html.css.syntax import COMMENT, closing, keyword, solid, text_of, tokens, too_deep, words

_ID, _CLASS, _TAG = 1 << 40, 1 << 20, 1  # specificity, packed into one number
_MAX_STEPS = 120  # bounds the recursion of matching


class SelectorError(ValueError):
    pass


class Attribute(Struct, frozen=True):
    name: str
    operator: str = ""
    value: str = ""
    any_case: bool = False


class Pseudo(Struct, eq=False, gc=False):
    name: str
    selectors: "tuple[Selector, ...]" = ()
    step: int = 0  # An+B
    offset: int = 1
    words: tuple[str, ...] = ()  # the argument of :lang() or :dir(), or the name of a state such as :checked


class Compound(Struct, eq=False, gc=False):
    combinator: str = ""  # to the compound on its left
    tag: str = ""
    ids: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    pseudos: tuple[Pseudo, ...] = ()


class Selector(Struct, eq=False, gc=False):
    compounds: list[Compound]
    pseudo_element: str = ""
    specificity: int = 0
    steps: int = 1
    outside: Pseudo | None = None  # of a scope: keeps the rules nested in it from what lies past its end


Selectors = tuple[Selector, ...]

_CONTROL = ":is(button,input,select,textarea,optgroup,option,fieldset)"
_FIELD = ":is(input,select,textarea)"
_CHECKED = "input:is([type=checkbox],[type=radio])[checked],option[selected]"
_BLANK = ":is(input:is(:not([value]),[value='']),textarea:empty)"
# States that, with scripts off and before any input, follow from the markup.
_ALIASES = {
    "link": ":is(a,area)[href]",
    "any-link": ":link",
    "-webkit-any-link": ":link",
    "checked": _CHECKED,
    "default": _CHECKED,
    "disabled": f"{_CONTROL}:is([disabled],fieldset[disabled] *)",
    "enabled": f"{_CONTROL}:not(:disabled)",
    "required": f"{_FIELD}[required]",
    "optional": f"{_FIELD}:not([required])",
    "read-write": ":is(input,textarea):not([readonly],:disabled),[contenteditable]:not([contenteditable=false])",
    "read-only": ":not(:read-write)",
    "placeholder-shown": f"{_BLANK}[placeholder]",
    "invalid": f"{_BLANK}[required]:not([checked]),:is(form,fieldset):has({_BLANK}[required]:not([checked]))",
    "valid": f":is({_FIELD},form,fieldset):not(:invalid)",
    "open": ":is(details,dialog)[open]",
    "root": "html",
    "first-child": ":nth-child(1)",
    "last-child": ":nth-last-child(1)",
    "only-child": ":first-child:last-child",
    "first-of-type": ":nth-of-type(1)",
    "last-of-type": ":nth-last-of-type(1)",
    "only-of-type": ":first-of-type:last-of-type",
}
_NEVER = re.compile(
    r"hover|active|focus(-within|-visible)?|visited|target(-current|-before|-after)?|indeterminate|(in|out-of)-range"
    r"|user-(in)?valid|modal|popover-open|fullscreen|picture-in-picture|autofill|past|current|future|xr-overlay"
    r"|active-view-transition|window-inactive|horizontal|vertical|(de|in)crement|start|end|corner-present"
    r"|(double|single|no)-button|-webkit-(autofill|drag|full-screen(-ancestor)?|full-page-media)"
)
_OLD_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")
_PSEUDO_ELEMENT = re.compile(
    r"before|after|marker|first-(line|letter)|selection|placeholder|backdrop|file-selector-button|cue|part|slotted"
    r"|details-content|(target|search)-text|(spelling|grammar)-error|highlight|picker(-icon)?|checkmark|column"
    r"|scroll-(marker(-group)?|button)|view-transition.*|-webkit-.*"
)
_NTH = ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type")
_COMBINATORS = (">", "+", "~")
_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}+(?:\r\n|[ \t\r\n\f])?+|[^\r\n\f]|\Z)"
# An identifier (CSS Syntax 3, 4.3.9). The sets name the ASCII characters that cannot start one, or stand in one.
_NAME = rf"(?:--(?!>)|-?+(?:[^\0-@\[-^`{{-\x7f]|{_ESCAPE}))(?:[^\0-,./:-@\[-^`{{-\x7f]++|{_ESCAPE})*+"
_COMMENTS = rf"(?:{COMMENT})*+"  # unlike white space, they may stand between any two tokens
_SKIPPED = rf"{COMMENT}|\*{_COMMENTS}\|{_COMMENTS}(?=\*|{_NAME})"  # the second says that any namespace will do
# A simple selector up to its bracket, white space, a comment, or any other character.
_PIECE = re.compile(
    rf"(?:\.{_COMMENTS}|#)?+{_NAME}|(?::{_COMMENTS}){{1,2}}{_NAME}(\()?|([(\[])|[ \t\r\n\f]++|{_SKIPPED}|\\?.", re.S
)
_SIGN = re.compile(rf"\A([.:]){_COMMENTS}(:?){_COMMENTS}", re.S)
_TAG_NAME = re.compile(_NAME)


def parse_selectors(text: str, parent: Selectors = ()) -> Selectors:
    """A selector list. `parent` is what `&` means in a nested rule."""
    return tuple([_Parser(parent).nested(pieces) for pieces in _cut(text)])


def parse_scope(prelude: str, parent: Selectors) -> Selectors:
    """What the rules inside `@scope (start) to (end)` are nested in."""
    found = words(prelude)
    if not found or found[0].type != "() block":
        raise SelectorError("a scope has no start")
    start = parse_selectors(text_of(found[0].content), parent)
    root = Selector([Compound(pseudos=(Pseudo("is", start),))], steps=max(each.steps for each in start) + 1)
    if len(found) == 3 and found[2].type == "() block":
        ends = parse_selectors(text_of(found[2].content), (root,))
        root.outside = Pseudo("not", ends + parse_selectors("*", ends))
    return (root,)


def _cut(text: str) -> list[list[str]]:
    """The simple selectors and combinators of each selector in a list. tinycss2 takes many times as long over this."""
    selectors: list[list[str]] = [[]]
    text, end = text.replace("\0", "\ufffd"), 0  # CSS Syntax 3, 3.3
    while match := _PIECE.match(text, start := end):
        end = closing(text, match.end() - 1) + 1 if match.lastindex else match.end()
        piece = text[start:end]
        if piece == ",":
            selectors.append([])
        elif piece[:2] not in ("/*", "*|", "*/"):
            selectors[-1].append(_SIGN.sub(r"\1\2", piece) if "/*" in piece else piece)
    return selectors


def _unescaped(name: str) -> str:
    return tokens(name)[0].value if "\\" in name else name


@cache
def _alias(name: str) -> Pseudo:
    selectors = parse_selectors(_ALIASES[name])
    return (
        selectors[0].compounds[0].pseudos[0]
        if _ALIASES[name].startswith(":nth")
        else Pseudo("is", selectors, words=(name,))
    )


def _highest(selectors: Selectors) -> int:
    return max((selector.specificity for selector in selectors), default=0)


class _Parser:
    def __init__(self, parent: Selectors, in_has: bool = False) -> None:
        self.parent = parent
        self.in_has = in_has
        self.names_parent = False

    def nested(self, pieces: list[str]) -> Selector:
        """A whole selector, which in a nested rule starts from the parent unless it says where the parent goes."""
        selector = self.complex(pieces, relative=bool(self.parent))
        first = selector.compounds[0]
        if self.parent and (first.combinator or not self.names_parent):
            first.combinator = first.combinator or " "
            selector.compounds.insert(0, Compound())
            self._add(selector, selector.compounds[0], Pseudo("is", self.parent), _highest(self.parent))
        if self.parent and (outside := self.parent[0].outside):
            self._add(selector, selector.compounds[-1], outside, 0)
        if selector.steps > _MAX_STEPS:
            raise too_deep()
        return selector

    def complex(self, pieces: list[str], *, relative: bool = False) -> Selector:
        selector, combinator = Selector([]), ""
        compounds = selector.compounds
        for piece in pieces:
            if piece[0] in " \t\r\n\f":
                combinator = combinator or (" " if compounds else "")
            elif piece in _COMBINATORS:
                if combinator in _COMBINATORS or not (compounds or relative):
                    raise SelectorError(f"nothing comes before {piece!r}")
                combinator = piece
            elif selector.pseudo_element and (combinator or piece[0] != ":"):
                raise SelectorError("nothing may follow a pseudo-element")
            else:
                is_first = bool(combinator) or not compounds
                if is_first:
                    compounds.append(Compound(combinator))
                self._simple(selector, compounds[-1], piece, is_first)
                combinator = ""
        if combinator in _COMBINATORS or not compounds:
            raise SelectorError(f"nothing follows {combinator!r}" if combinator else "a selector is empty")
        selector.steps += len(compounds)
        return selector

    def _simple(self, selector: Selector, compound: Compound, piece: str, is_first: bool) -> None:
        sign, name = piece[0], piece[1:]
        if sign == "." and name:
            compound.classes += (_unescaped(name),)
            selector.specificity += _CLASS
        elif sign == "#" and name:
            compound.ids += (_unescaped(name),)
            selector.specificity += _ID
        elif sign == "[":
            compound.attributes += (_attribute(piece),)
            selector.specificity += _CLASS
        elif sign == ":":
            self._pseudo(selector, compound, piece)
        elif sign == "&":
            self._add(selector, compound, self._parent(), _highest(self.parent))
        elif is_first and _TAG_NAME.fullmatch(piece):
            compound.tag = _unescaped(piece).lower()
            selector.specificity += _TAG
        elif not (is_first and piece == "*"):
            raise SelectorError(f"unexpected {piece!r}")

    def _parent(self) -> Pseudo:
        self.names_parent = True
        return Pseudo("is", self.parent) if self.parent else _alias("root")

    @staticmethod
    def _add(selector: Selector, compound: Compound, pseudo: Pseudo, specificity: int) -> None:
        compound.pseudos += (pseudo,)
        selector.specificity += specificity
        selector.steps = max([selector.steps, *(inner.steps + 1 for inner in pseudo.selectors)])

    def _pseudo(self, selector: Selector, compound: Compound, piece: str) -> None:
        name, bracket, arguments = piece.lstrip(":").partition("(")
        name = _unescaped(name).lower()
        if piece[:2] == "::" or (name in _OLD_PSEUDO_ELEMENTS and not bracket):
            if not _PSEUDO_ELEMENT.fullmatch(name):
                raise SelectorError(f"unknown pseudo-element {piece}")
            selector.pseudo_element += name
            selector.specificity += _TAG
        elif selector.pseudo_element in _OLD_PSEUDO_ELEMENTS:
            raise SelectorError("nothing may follow a pseudo-element")
        elif bracket:
            parse = self.function if self.parent or self.in_has else _shared_function
            self._add(selector, compound, *parse(name, arguments.removesuffix(")")))
        elif name in _ALIASES:
            self._add(selector, compound, _alias(name), _CLASS)
        elif name == "scope":
            self._add(selector, compound, self._parent(), _CLASS)
        elif name in ("empty", "defined", "host"):
            self._add(selector, compound, Pseudo(name), _CLASS)
        elif _NEVER.fullmatch(name):
            self._add(selector, compound, Pseudo("is", words=(name,)), _CLASS)
        else:
            raise SelectorError(f"unknown pseudo-class {piece}")

    def function(self, name: str, arguments: str) -> tuple[Pseudo, int]:
        if name in ("is", "where", "-webkit-any"):
            inner = self._forgiving_list(arguments)
            return Pseudo("is", inner), 0 if name == "where" else _highest(inner)
        if name in ("not", "host", "host-context"):
            inner = self._list(_cut(arguments))
            return Pseudo(name, inner), _highest(inner) + _CLASS * (name != "not")
        if name == "has" and not self.in_has:
            parser = _Parser(self.parent, in_has=True)
            inner = parser._list(_cut(arguments), relative=True)
            self.names_parent |= parser.names_parent
            return Pseudo(name, inner), _highest(inner)
        if name in _NTH:
            return self._nth(name, arguments)
        if name in ("lang", "dir", "state") and len(found := words(arguments)) == 1 and keyword(found[0]):
            return Pseudo("is") if name == "state" else Pseudo(name, words=(keyword(found[0]),)), _CLASS
        raise SelectorError(f"unknown pseudo-class :{name}({arguments})")

    def _nth(self, name: str, arguments: str) -> tuple[Pseudo, int]:
        found = tokens(arguments)
        formula = list(takewhile(lambda token: keyword(token) != "of", found))
        # tinycss2 fails on a formula that stops after its sign.
        nth = parse_nth(formula) if solid(formula) and solid(formula)[-1].type != "literal" else None
        of_selectors = found[len(formula) :]
        if nth is None or (of_selectors and name.endswith("type")):
            raise SelectorError(f":{name}() needs a number or a formula such as 2n+1")
        inner = self._list(_cut(text_of(of_selectors[1:]))) if of_selectors else ()
        return Pseudo(name, inner, *nth), _CLASS + _highest(inner)

    def _list(self, parts: list[list[str]], *, relative: bool = False) -> Selectors:
        selectors = tuple(self.complex(pieces, relative=relative) for pieces in parts)
        if any(selector.pseudo_element for selector in selectors):
            raise SelectorError("a pseudo-element cannot stand in brackets")
        return selectors

    def _forgiving_list(self, text: str) -> Selectors:
        selectors: list[Selector] = []
        for pieces in _cut(text):
            with suppress(SelectorError):
                selectors += self._list([pieces])
        return tuple(selectors)


# The matcher remembers its answers for each Pseudo, so a sheet that says `:lang(ar)` a hundred times must have one.
_shared_function = lru_cache(maxsize=4096)(_Parser(()).function)
# HTML compares the values of these attributes without regard to case.
_ANY_CASE = re.compile(r"align|checked|clear|color|dir|disabled|(href)?lang|media|method|rel|scope|target|type|valign")


@lru_cache(maxsize=4096)
def _attribute(brackets: str) -> Attribute:
    found = solid(tokens(brackets)[0].content)
    if len(found) > 2 and found[0] == "*" and found[1] == "|":
        found = found[2:]
    name = keyword(found[0]) if found else ""
    if name and len(found) == 1:
        return Attribute(name)
    flags = [keyword(token) for token in found[3:]]
    if (
        not name
        or len(found) < 3
        or found[1] not in ("=", "~=", "|=", "^=", "$=", "*=")
        or found[2].type not in ("ident", "string")
        or flags not in ([], ["i"])
    ):
        raise SelectorError(f'{brackets} is not of the form [name] or [name="value"]')
    any_case = bool(flags or _ANY_CASE.fullmatch(name))
    return Attribute(name, found[1].value, found[2].value.lower() if any_case else found[2].value, any_case)
