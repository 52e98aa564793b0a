"""Custom properties, substituted only when a property that matters uses them."""

import re
from typing import NamedTuple

from portal_extract.readers.html.css.declarations import PENDING, Declaration
from portal_extract.readers.html.css.syntax import COMMENT, MAX_DEPTH, STRING, closing, split, too_deep

_REFERENCE = re.compile(rf"{STRING}|{COMMENT}|(?<![\w-])(var)\(", re.I | re.S)
_LONGEST_VALUE = 2**21  # Chromium's own bound, which stops variables that double at each step


class Registration(NamedTuple):
    """An @property rule."""

    initial: str | None
    inherits: bool


class _CycleError(Exception):
    pass


class Variables:
    """The custom properties of an element."""

    def __init__(
        self, own: dict[str, Declaration], parent: "Variables | None", registered: dict[str, Registration]
    ) -> None:
        self._own = own
        self._parent = parent
        self._registered = registered
        self._values: dict[str, str | None] = {}
        self._texts: dict[str, str | None] = {}
        self._children: dict[tuple[Declaration, ...], Variables] = {}
        self._local = any(name in registered and not registered[name].inherits for name in own)

    def child(self, own: dict[str, Declaration]) -> "Variables":
        # Sharing the parent's object lets the child share computed styles too.
        if own == self._own or not (own or self._local):
            return self
        key = tuple(own.values())
        if key not in self._children:
            self._children[key] = Variables(own, self, self._registered)
        return self._children[key]

    def substituted(self, text: str) -> str | None:
        """The text with each var() replaced; None if one has no value."""
        if text not in self._texts:
            self._texts[text] = self._substitute(text, ())
        return self._texts[text]

    def _substitute(self, text: str, trail: tuple[str, ...]) -> str | None:
        if len(trail) > MAX_DEPTH:
            raise too_deep()
        done, position = "", 0
        for match in _REFERENCE.finditer(text):
            if match[1] and match.start() >= position:
                end = closing(text, match.end() - 1)
                name, comma, fallback = text[match.end() : end].partition(",")
                value = self._value(name.strip(), trail)
                if value is None and comma:
                    value = self._substitute(fallback, (*trail, ""))
                if value is None or len(done) + len(value) > _LONGEST_VALUE:
                    return None
                done += f"{text[position : match.start()]} {value} "
                position = end + 1
        done += text[position:]
        if len(done) > MAX_DEPTH:
            split(done, declarations=True)  # refuses brackets too deep to evaluate
        return done.strip()

    def _value(self, name: str, trail: tuple[str, ...]) -> str | None:
        initial, inherits = self._registered.get(name, (None, True))
        owner: Variables | None = self
        while owner is not None:
            declared = owner._own.get(name)
            if declared is not None and declared.value in (PENDING, "initial"):
                value = (
                    None if declared.value == "initial" else owner._resolve(declared, trail if owner is self else ())
                )
                return initial if value is None else value
            owner = owner._parent if inherits or (declared and declared.value == "inherit") else None
        return initial

    def _resolve(self, declared: Declaration, trail: tuple[str, ...]) -> str | None:
        name = declared.name
        if name in trail:
            self._values |= dict.fromkeys(trail[trail.index(name) :])
            raise _CycleError(name)
        if name not in self._values:
            try:
                self._values[name] = self._substitute(declared.written_value, (*trail, name))
            except _CycleError as cycle:
                if cycle.args != (name,):
                    raise
        return self._values[name]
