"""Bytes to a document tree, as a browser with scripts off builds it."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from portal_extract.errors import DocumentError, over_limit
from portal_extract.model import MEGABYTE, Limits
from portal_extract.readers.html.dom.tree import contents
from portal_extract.text.decoding import encoding_and_text

_DEFAULT_LIMITS = Limits()
_TAG = re.compile(r"<(/?[a-zA-Z][^\s/<>]*)")
# These hold nothing, or end where the next of their kind starts.
_FLAT = frozenset(
    ("br", "hr", "img", "input", "link", "meta", "col", "wbr", "area", "p", "li", "tr", "td", "th", "option")
)
_HARMLESS_TAGS = 20_000  # so few parse quickly however they nest
_WINDOW = 16_384  # characters
_STRIDE = 4 * _WINDOW  # nesting deep enough to matter fills many windows, so a sample of them shows it
_SUSPECT_GROWTH = 1000  # tags left open in the sample


def parse(data: bytes, content_type: str = "", limits: Limits = _DEFAULT_LIMITS) -> LexborHTMLParser:
    """Raises LimitError for a page too large, or nested too deep, to parse in good time."""
    if len(data) > limits.html_mb * MEGABYTE:
        raise over_limit("html_mb", limits.html_mb, f"the page is {len(data) / MEGABYTE:,.1f} MB")
    encoding, text = encoding_and_text(data, content_type)
    if len(data) > 3 * _HARMLESS_TAGS and data.count(b"<") > _HARMLESS_TAGS:
        _refuse_runaway_nesting(text, limits)
    tree = _tree(text)
    tree.page_encoding = encoding
    return tree


def encoding_of(tree: LexborHTMLParser) -> str:
    """The encoding in which the page's queries are sent. UTF-16 and UTF-32 count as UTF-8, as in browsers."""
    encoding = tree.page_encoding if isinstance(tree, _DecodedTree) else "utf-8"
    return "utf-8" if encoding.startswith("utf") else encoding


class _DecodedTree(LexborHTMLParser):
    page_encoding = "utf-8"


def _tree(text: str) -> _DecodedTree:
    return _DecodedTree(text, options=LexborDocumentOptions.WO_EVENTS)


def nested_too_deep(limits: Limits) -> DocumentError:
    return over_limit("nesting", limits.nesting, "the page's elements are nested deeper")


def _refuse_runaway_nesting(text: str, limits: Limits) -> None:
    """Tree building is quadratic in depth, so whenever many tags seem left open, the page so far is measured."""
    unclosed: Counter[str] = Counter()
    alarm = _SUSPECT_GROWTH
    for start in range(0, len(text), _STRIDE):
        for name, count in Counter(_TAG.findall(text, start, start + _WINDOW)).items():
            if name.lower() not in _FLAT:
                unclosed[name.lstrip("/").lower()] += -count if name[0] == "/" else count
        unclosed = +unclosed
        if unclosed.total() > alarm:
            if _deeper_than(_tree(text[: start + _WINDOW]), limits.nesting):
                raise nested_too_deep(limits)
            alarm = unclosed.total() * 5 // 4 + _SUSPECT_GROWTH


def _deeper_than(tree: LexborHTMLParser, depth: int) -> bool:
    level = [root_of(tree)]
    for _ in range(depth):
        level = [child for node in level for child in contents(node) if child.is_element_node]
        if not level:
            return False
    return True


def root_of(tree: LexborHTMLParser) -> LexborNode:
    root = tree.root
    assert root is not None  # the parser always makes an html element
    return root


def in_quirks_mode(tree: LexborHTMLParser) -> bool:
    """lexbor does not tell the mode, but its matcher shows it: in quirks mode a class matches in any case."""
    probe = tree.create_node("p")
    probe.attrs["class"] = "A"
    return probe.css_matches(".a")
