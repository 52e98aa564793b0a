"""Declarations, each with the place that it comes from."""

import re
from collections.abc import Iterable

from msgspec import Struct

from portal_extract.readers.html.css.properties import GLOBAL_KEYWORDS, LONGHANDS, Value, parse_value
from portal_extract.readers.html.css.syntax import name_and_value, split

PENDING = object()  # the value until var() is substituted
_IMPORTANT = re.compile(r"!(?:\s|/\*.*?\*/)*+important(?:\s|/\*.*?\*/)*+\Z", re.I | re.S)
_USES_VARIABLE = re.compile(r"var\(", re.I)


class Declaration(Struct, eq=False):
    """One longhand or custom property."""

    name: str
    value: Value
    important: bool
    written_name: str
    written_value: str
    origin: str  # the rule and its sheet, or the attribute

    @property
    def cause(self) -> str:
        """What the log gives as the reason for a drop."""
        return f"{self.written_name}: {' '.join(self.written_value.split())}, from {self.origin}"


def parse_declarations(texts: Iterable[str], origin: str, quirks: bool) -> list[Declaration]:
    found = []
    for text in texts:
        name, value = name_and_value(text)
        if name not in LONGHANDS and not name.startswith("--"):
            continue
        important = _IMPORTANT.search(value) if "!" in value else None
        if important:
            value = value[: important.start()].strip()
        for longhand, parsed in _longhands(name, value, quirks).items():
            found.append(Declaration(longhand, parsed, bool(important), name, value, origin))
    return found


def parse_block(block: str, origin: str, quirks: bool = False) -> list[Declaration]:
    """The declarations of a style attribute or a keyframe."""
    return parse_declarations(
        [text for text, inner in split(block, declarations=True) if inner is None], origin, quirks
    )


def _longhands(name: str, value: str, quirks: bool) -> dict[str, Value]:
    if name.startswith("--"):
        return {name: value.lower() if value.lower() in GLOBAL_KEYWORDS else PENDING}
    if _USES_VARIABLE.search(value):
        return dict.fromkeys(LONGHANDS[name], PENDING)
    return parse_value(name, value, quirks) or {}
