"""A page's tree with an index of its rarer elements. A query walks the whole tree once for each of its selectors."""

import re
from functools import cached_property
from typing import Self

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.model import Limits, Source
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.dom.parsing import parse, root_of
from portal_extract.readers.html.dom.tree import distinct

MAINS = 'main,[role~="main" i]'
# Nine in ten elements have one of these tags. The most frequent come first, which ends the test soonest.
_COMMON = ("span", "a", "div", "li", "p", "code", "td", "em", "ul", "tr", "br")
_DATA_ATTRIBUTE = re.compile(rb"data-[\w-]+")
_NEEDS = re.compile(r"[a-z]\w*|\[data-[\w-]+")  # the tag or the data attribute that a selector starts with


class ParsedPage:
    """Reading a page marks its tree, so all else that needs the tree comes first."""

    def __init__(self, tree: LexborHTMLParser, url: str) -> None:
        self.tree, self.url = tree, url
        self.lower_markup = tree.raw_html.lower()
        self._rare = [(node.tag or "", node) for node in root_of(tree).css(f":not({','.join(_COMMON)})")]
        self._names = {*_COMMON, *(tag for tag, _ in self._rare)}
        self._names.update(f"[{name.decode()}" for name in set(_DATA_ATTRIBUTE.findall(self.lower_markup)))

    @classmethod
    def of(cls, source: Source, limits: Limits) -> Self:
        return cls(parse(source.data, source.content_type, limits), source.url)

    def tagged(self, *tags: str) -> list[LexborNode]:
        """The elements with these tags, none of which may be a common one."""
        return [] if self._names.isdisjoint(tags) else [node for tag, node in self._rare if tag in tags]

    def css(self, *selectors: str) -> list[LexborNode]:
        """Each match once. A selector is not tried if the page lacks its tag or its data attribute."""
        tried = [each for each in selectors if not (need := _NEEDS.match(each)) or need[0] in self._names]
        found = self.tree.css(",".join(tried)) if tried else []
        return distinct(found) if len(tried) > 1 else found

    @cached_property
    def mains(self) -> list[LexborNode]:
        return self.css(*MAINS.split(","))

    @cached_property
    def links(self) -> Links:
        return Links(self.tree, self.url, self.tagged("base"))

    @cached_property
    def scripts(self) -> list[LexborNode]:
        """Those that hold code, and not data."""
        return [node for node in self.tagged("script") if "json" not in node.attrs.sget("type")]
