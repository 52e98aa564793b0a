"""How fields, raised numbers, formulas and drop caps are written in a line of text."""

import re

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import integer
from portal_extract.readers.html.style import roles
from portal_extract.readers.html.style.computed_style import Attributes
from portal_extract.readers.html.style.style_cache import Style
from portal_extract.text.numerals import as_one_term

_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SIGNED_NUMBER = re.compile("[-−]?[0-9]+")
_NOT_TEXT_FIELDS = ("hidden", "password", "submit", "button", "reset", "image", "file", "range", "color")


def raised_number(node: LexborNode, text: str) -> str:
    """The text of a superscript in raised digits, if it is a power."""
    is_numerator = node.next is not None and (node.next.text_content or "").startswith(("/", "⁄"))
    return text.translate(_RAISED) if _SIGNED_NUMBER.fullmatch(text) and not is_numerator else ""


def formula(tag: str, terms: list[str]) -> str:
    return roles.FORMULAS[tag].format(*map(as_one_term, [*terms, "", "", ""]), all=as_one_term("".join(terms)))


def field_value(attributes: Attributes) -> str:
    """What a field states. One that a reader can change states nothing."""
    kind = (attributes.get("type") or "").lower()
    if ("readonly" not in attributes and "disabled" not in attributes) or kind in _NOT_TEXT_FIELDS:
        return ""
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in attributes else "☐"
    return attributes.get("value") or ""


def chosen_options(select: LexborNode) -> list[LexborNode]:
    """The options that a select element shows: one in a drop-down list, and all in a list box."""
    options = select.css("option")
    if "multiple" in select.attrs or (integer(select.attrs.get("size")) or 1) > 1:
        return options
    selected = [option for option in options if "selected" in option.attrs]
    return selected[-1:] or [option for option in options if "disabled" not in option.attrs][:1]


def is_drop_cap(node: LexborNode, style: Style) -> bool:
    """A floated first letter belongs to the word that follows it."""
    if node.tag != "span" or not style.look.box.floats or node.next is None:
        return False
    letter = node.text()
    return len(letter) == 1 and letter.isalpha() and (node.next.text_content or "")[:1].islower()
