"""What an element is to the reader of a page, apart from how it looks."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import ancestors

# Attributes that the reader sets on the tree. No page can have them, since a space ends an attribute's name.
KEEP = "pe keep"  # a rule keeps it
DROP = "pe drop"  # a rule drops it; the value is the rule's selector
OPEN = "pe open"  # it is read as if open
COVERED = "pe covered"  # an opaque box lies over its own text
PART = "pe part"  # its Part
HOLDS_EXEMPT = "pe holds"  # it holds something that is read even if it is dropped: the value is KEEP or PART
UNIQUE = frozenset(("id", "name", "aria-label", "itemtype"))  # an element with one of these is looked at for itself
ATTRIBUTES = ("role", "aria-level", KEEP, DROP, OPEN, COVERED, PART)

# A tab's label is read with its panel, and a note with its mark. A shadow host is a gap.
Part = Literal["", "label", "panel", "note", "line of a note", "mark", "backlink", "shadow host"]
# What the class or id of an element says that it is.
Purpose = Literal["", "notes", "breadcrumb", "share", "consent"]
Kind = Literal[
    "",
    "break",
    "heading",
    "code",
    "list",
    "item",
    "table",
    "row",
    "cell",
    "raised",
    "lowered",
    "formula",
    "field",
    "select",
    "embed",
    "picture",
]
# How the parts of a MathML element are written on one line.
FORMULAS = {
    "mfrac": "{0}/{1}",
    "msup": "{0}^{1}",
    "msub": "{0}_{1}",
    "msubsup": "{0}_{1}^{2}",
    "msqrt": "√{all}",
    "mroot": "{0}^(1/{1})",
}

FURNITURE_TAGS = ("nav", "footer", "aside", "script", "style", "template", "noscript")
FURNITURE_ROLES = ("navigation", "contentinfo", "complementary")
_NOTE_ROLES = {"doc-footnote", "doc-endnote", "doc-endnotes"}
_DIALOGS = {"dialog", "alertdialog"}  # a tag or a role
_PURPOSES: dict[Purpose, str] = {
    # The last four are those of Word and LibreOffice.
    "notes": r"(?<!\S)(?:footnotes?|footnote-list|endnotes|mw-references-wrap"
    r"|mso(?:foot|end)notetext|sd(?:foot|end)note)(?!\S)",
    "breadcrumb": r"crumb|(?<![a-z])(?:fil.?d?)?ariane|مسار التنقل|مسیر راهنما",
    "share": r"shar(?:e|ing)(?!hold|point|d(?!addy))|partage|social|addtoany|addthis",
    "consent": r"cookie|consent|gdpr|rgpd|onetrust|tarteaucitron",
}
_PURPOSE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PURPOSES.items()))
_PURPOSE_STEM = re.compile("مس|note|mw-ref|crumb|ariane|shar|partage|social|addt|cookie|consent|gdpr|rgpd|onetr|tartea")
_BY_TAG: dict[str, Kind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("pre", "listing", "xmp", "plaintext"), "code"),
    **dict.fromkeys(("ol", "ul", "menu", "dir"), "list"),
    **dict.fromkeys(("iframe", "embed", "video", "audio", "object", "meter", "progress"), "embed"),
    **dict.fromkeys(("img", "canvas"), "picture"),
    **dict.fromkeys(FORMULAS, "formula"),
    "li": "item",
    "br": "break",
    "table": "table",
    "tr": "row",
    "td": "cell",
    "th": "cell",
    "sup": "raised",
    "sub": "lowered",
    "input": "field",
    "select": "select",
}
_BY_ROLE: dict[str, Kind] = {
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), "cell"),
    "heading": "heading",
    "table": "table",
    "grid": "table",
    "row": "row",
}
_BY_DISPLAY: dict[str, Kind] = {"table": "table", "inline-table": "table", "table-row": "row", "table-cell": "cell"}


class Role(NamedTuple):
    kind: Kind = ""
    level: int = 0  # of a heading
    header: bool = False  # of a cell
    layout: bool = False  # of a table
    notes: bool = False  # it is a footnote, or holds them
    furniture: str = ""  # why it is no part of the content
    rule: str = ""  # the selector of the rule that drops it
    purpose: Purpose = ""  # it is furniture if its content confirms this
    part: str = ""  # a Part

    def displayed_as(self, display: str) -> "Role":
        """Any element becomes a part of a table by its style."""
        return (
            self._replace(kind=_BY_DISPLAY[display])
            if display in _BY_DISPLAY and self.kind in ("", "list", "item")
            else self
        )


def exempt_from_furniture(node: LexborNode) -> None:
    """Have a note or a label read even if it lies in a footer, an aside or a `nav`."""
    for holder in ancestors(node):
        if HOLDS_EXEMPT in holder.attrs:
            return
        holder.attrs[HOLDS_EXEMPT] = PART


@lru_cache(maxsize=16_384)
def purpose_of(names: str) -> Purpose:
    """`names` is the value of a class, or of another attribute that names an element."""
    names = names.lower()
    match = _PURPOSE.search(names) if _PURPOSE_STEM.search(names) else None  # the first search is the quick one
    return next(name for name in _PURPOSES if match[name]) if match else ""


def named_purpose(tag: str, attributes: Mapping[str, str | None]) -> Purpose:
    """By the attributes other than its class."""
    name = attributes.get("aria-label") or attributes.get("itemtype") or attributes.get("id")
    return purpose_of(name) if name and tag not in ("a", "button") else ""


def _heading_level(tag: str, attributes: Mapping[str, str | None]) -> int:
    stated = (attributes.get("aria-level") or "").strip()
    return int(stated) if stated in tuple("123456") else int(tag[1]) if tag in _BY_TAG else 2


def _why_furniture(tag: str, roles: list[str]) -> str:
    named = [f"<{tag}>"] if tag in FURNITURE_TAGS else [f'role="{each}"' for each in roles if each in FURNITURE_ROLES]
    return f"{named[0]} is not content" if named else ""


def role_of(tag: str, attributes: Mapping[str, str | None], purpose: Purpose) -> Role:
    roles = (attributes.get("role") or "").lower().split()
    kind = _BY_TAG.get(tag) or next((_BY_ROLE[role] for role in roles if role in _BY_ROLE), "")
    notes = purpose == "notes" or not _NOTE_ROLES.isdisjoint(roles)
    level = _heading_level(tag, attributes) if kind == "heading" else 0
    header, layout = tag == "th" or "columnheader" in roles, "presentation" in roles or "none" in roles
    part = attributes.get(PART) or ""
    if not purpose and not _DIALOGS.isdisjoint((tag, *roles)):
        purpose = "consent"
    if KEEP in attributes:
        return Role(kind, level, header, layout, notes, part=part)
    is_exempt = attributes.get(OPEN) == "preset" or part == "note" or (notes and tag in ("aside", "footer"))
    furniture = "" if is_exempt else _why_furniture(tag, roles)
    rule = attributes.get(DROP) or ""
    return Role(kind, level, header, layout, notes, furniture, rule, "" if notes or is_exempt else purpose, part)
