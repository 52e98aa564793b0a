"""The elements that affect a whole page. One query finds them all, since each query walks the whole tree."""

from typing import NamedTuple, Self

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.model import Limits, Source
from portal_extract.readers.html.dom.parsing import parse, root_of

MAINS = 'main,[role~="main" i]'


class Landmarks:
    def __init__(self, root: LexborNode) -> None:
        self.links_and_styles: list[LexborNode] = []
        self.metas: list[LexborNode] = []
        self.bases: list[LexborNode] = []
        self.details: list[LexborNode] = []
        self.mains: list[LexborNode] = []
        self.aria_controls: list[LexborNode] = []
        by_tag = {"meta": self.metas, "base": self.bases, "details": self.details}
        by_tag |= dict.fromkeys(("link", "style"), self.links_and_styles)
        found = root.css(f"{','.join(by_tag)},{MAINS},[aria-controls]")
        for node in {node.mem_id: node for node in found}.values():
            tag, attributes = node.tag or "", node.attrs
            if tag in by_tag:
                by_tag[tag].append(node)
            if tag == "main" or "main" in attributes.sget("role").lower().split():
                self.mains.append(node)
            if "aria-controls" in attributes:
                self.aria_controls.append(node)


class ParsedPage(NamedTuple):
    """Reading a page marks its tree, so all else that needs the tree comes first."""

    tree: LexborHTMLParser
    landmarks: Landmarks

    @classmethod
    def of(cls, source: Source, limits: Limits) -> Self:
        tree = parse(source.data, source.content_type, limits)
        return cls(tree, Landmarks(root_of(tree)))
