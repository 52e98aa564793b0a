"""Which selectors a page can match at all, told from the text of both.

A page uses a few hundred of the many thousand rules of its framework, and parsing a selector costs far more than this
test. Classes and ids are compared in lower case and as one set of names, so the test may only err by letting one pass.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.stylesheet import WHOLE_RULE, StyleRule, Stylesheet
from portal_extract.readers.html.css.syntax import BRACKETS, PARENTHESES
from portal_extract.readers.html.dom.tree import class_names

# Each class, id and comma of a selector list, and each sign that makes it too hard to read this way. What stands in
# brackets is skipped, except in an :is() or :where() with one choice.
_TOKEN = re.compile(
    rf"""([.#](?:[^\0-,./:-@\[-^`{{-\x7f]++|\\[!-/:-@\[-`{{-~])++|[,/\\"']|:(?:hover|focus|active)(?![\w(]))"""
    rf"""|:(?:is|where)\((?=[^(),]*+\))|{PARENTHESES}|{BRACKETS}|([(\[])"""
)
_ONLY_NAMES = re.compile(r"(?:[\w\s.#,>+~*-]++|::?(?:before|after|(?:first|last)-child))*+", re.A)  # as most lists are
_NAMES = re.compile(r"[.#]([\w-]+)")
_ESCAPE = re.compile(r"\\(.)")
NEVER = ":"  # a name that no page has, for states that need a pointer or a keyboard


class IndexedSelector(Struct, gc=False):
    rule: StyleRule
    part: int  # the index of the selector in the rule's list, or WHOLE_RULE
    required: tuple[str, ...]


def names_in_page(root: LexborNode) -> set[str]:
    values = {node.attrs.sget("class") for node in root.css("[class]")} | {node.id or "" for node in root.css("[id]")}
    return set(class_names(" ".join(values).lower())) - {NEVER}


def selectors_within(sheet: Stylesheet, names: set[str]) -> Iterator[tuple[StyleRule, int]]:
    """Each rule with the index of a selector of it that needs only these names, or with WHOLE_RULE."""
    index = _by_last_name(sheet)
    for name in ("", *(names & index.keys())):
        for entry in index.get(name, ()):
            if names.issuperset(entry.required):
                yield entry.rule, entry.part


def selectors_ending_with(sheet: Stylesheet, name: str) -> list[IndexedSelector]:
    """Those whose last name is this one, or whose last but one is, as in `.panel.open`. "" gives those with none."""
    return _by_last_name(sheet).get(name, []) + _by_last_name_but_one(sheet).get(name, [])


@lru_cache(maxsize=256)
def _by_last_name(sheet: Stylesheet) -> dict[str, list[IndexedSelector]]:
    index = defaultdict(list)
    for rule in sheet.all_rules:
        if rule.place.parent is None and (parts := _required(rule.prelude)) is not None:
            for part, required in enumerate(parts):
                index[required[-1] if required else ""].append(IndexedSelector(rule, part, tuple(required)))
        else:
            for required in _required_by_nested(rule):
                index[required[-1] if required else ""].append(IndexedSelector(rule, WHOLE_RULE, tuple(required)))
    return index


@lru_cache(maxsize=256)
def _by_last_name_but_one(sheet: Stylesheet) -> dict[str, list[IndexedSelector]]:
    index = defaultdict(list)
    for entries in _by_last_name(sheet).values():
        for entry in entries:
            if len(entry.required) > 1:
                index[entry.required[-2]].append(entry)
    return index


def _required_by_nested(rule: StyleRule) -> list[list[str]]:
    """A nested rule needs what its outermost parent does, unless it has its own brackets, as in `:not(&)`."""
    while rule.place.parent is not None and "(" not in rule.prelude:
        rule = rule.place.parent
    is_plain = rule.place.parent is None and not rule.prelude.startswith("@")
    return (_required(rule.prelude) if is_plain else None) or [[]]


def _required(prelude: str) -> list[list[str]] | None:
    """The names that each selector of the list needs; None if that cannot be told."""
    if _ONLY_NAMES.fullmatch(prelude):
        return [_NAMES.findall(part) for part in prelude.lower().split(",")]
    parts: list[list[str]] = [names := []]
    for token, unclosed in _TOKEN.findall(prelude.lower()):
        if len(token) > 1:
            names.append(NEVER if token[0] == ":" else _ESCAPE.sub(r"\1", token[1:]) if "\\" in token else token[1:])
        elif token == ",":
            parts.append(names := [])
        elif token or unclosed:
            return None
    return parts
