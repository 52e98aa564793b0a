"""The selectors of site rules, which mean what they would mean in a stylesheet."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.errors import DocumentError
from portal_extract.readers.html.css.grammar import Compound, Selectors, parse_selectors
from portal_extract.readers.html.css.matching import Matcher
from portal_extract.readers.html.css.syntax import split
from portal_extract.readers.html.dom.parsing import in_quirks_mode
from portal_extract.readers.html.dom.tree import distinct

_PLAIN = re.compile(r"[a-zA-Z_][a-zA-Z0-9_-]*")


def select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    """The matching elements in document order, each once."""
    selectors = check_selector(selector)
    matcher = Matcher(in_quirks_mode(tree))
    query = ",".join({_narrowing(each.compounds[-1]) for each in selectors})
    return [node for node in distinct(tree.css(query)) if matcher.any_of(selectors, node)]


@lru_cache(maxsize=512)
def check_selector(selector: str) -> Selectors:
    """Raises ValueError, with the reason, unless this is a valid selector of elements."""
    try:
        # CSS closes what is left open at the end of the text; in a config that is a slip.
        if split(f"{selector};", declarations=True) != [(selector.lstrip(), None)] and selector.strip():
            raise ValueError("a bracket or quote is left open, or a brace or semicolon is out of place")
        selectors = parse_selectors(selector)
    except DocumentError:
        raise ValueError("it is nested too deep") from None
    if any(each.pseudo_element for each in selectors):
        raise ValueError("a pseudo-element is not an element of the page")
    return selectors


def _narrowing(compound: Compound) -> str:
    """A simple selector that lexbor can use to find the candidates."""
    if compound.classes:
        return f".{_escaped(compound.classes[0])}"
    if compound.ids:
        return f"#{_escaped(compound.ids[0])}"
    if compound.tag:
        return _escaped(compound.tag)
    return f"[{_escaped(compound.attributes[0].name)}]" if compound.attributes else "*"


def _escaped(name: str) -> str:
    """lexbor refuses some letters that browsers take in a name, such as ², unless they are escaped."""
    return name if _PLAIN.fullmatch(name) else "".join([f"\\{ord(letter):06x}" for letter in name])
