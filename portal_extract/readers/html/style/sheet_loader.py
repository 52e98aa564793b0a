"""A page's stylesheets, read and put in order."""

import re
from functools import partial

from selectolax.lexbor import LexborNode

from portal_extract.errors import over_limit, refusal
from portal_extract.model import Limits, Problem, Source
from portal_extract.readers.html.css.cascade import LayeredSheet
from portal_extract.readers.html.css.css_path import CssPaths
from portal_extract.readers.html.css.stylesheet import Layer, compile_sheet, layer_names
from portal_extract.readers.html.css.supports import supported
from portal_extract.readers.html.dom.links import Links, resolve
from portal_extract.readers.html.style.sheet_list import (
    Import,
    Owner,
    check_size,
    css_of_web_font,
    decode_sheet,
    embedded_css,
    is_web_font,
    owners,
    preamble,
)
from portal_extract.reasons import Reason
from portal_extract.utils import urls

_MOST_IMPORTS = 5000  # sheets that each import the next one twice would otherwise never end
_EMPTY = compile_sheet("", "", False)
_DEPENDS_ON_PLACE = re.compile("@(layer|import|scope)", re.I)
_IMPLIED_SCOPE = re.compile(r"@scope\s*(?=\{|to\b)", re.I)


def _with_scope_named(owner: Owner) -> str:
    """An @scope that names no start begins at the parent of its style element."""
    parent = owner.node.parent or owner.node
    return _IMPLIED_SCOPE.sub(lambda _: f"@scope ({CssPaths(None, by_id=False).of(parent)}) ", owner.css)


class SheetLoader:
    """The sheets that apply, each after those that it imports."""

    def __init__(self, nodes: list[LexborNode], source: Source, links: Links, limits: Limits, quirks: bool) -> None:
        self.sheets: list[LayeredSheet] = []
        self.problem: Problem | None = None
        self._source = source
        self._links = links
        self._limits = limits
        self._quirks = quirks
        self._imports = 0
        found = owners(nodes)
        last = {owner.css: owner for owner in found}
        number = 0
        for owner in found:
            if owner.href:
                self._link(owner.href, links.absolute(owner.href), (), ())
                continue
            number += 1
            # Templates repeat their style element with each use. The last copy overrides the others.
            if last[owner.css] is owner or _DEPENDS_ON_PLACE.search(owner.css):
                check_size(len(owner.css), "a style element", limits)
                self._add(_with_scope_named(owner), f"style element {number}", "", (), ())

    def _link(self, href: str, url: str, layer: Layer, trail: tuple[str, ...]) -> None:
        if len(trail) > self._limits.import_depth:
            raise over_limit("import_depth", self._limits.import_depth, "stylesheets import each other deeper")
        if (css := embedded_css(href)) is not None:
            check_size(len(css), "a data: stylesheet", self._limits)
            self._add(css, "a data: stylesheet", "", layer, (*trail, ""))
            return
        if not url or url in trail:
            return
        name = urls.shown(url)
        if is_web_font(url):
            if css := css_of_web_font(url):
                self._add(css, name, url, layer, (*trail, url))
            return
        sheet = self._source.sheets.get(url)
        if sheet is None or sheet.problem:
            why = sheet.problem if sheet else "it was not fetched"
            self.problem = self.problem or Problem(Reason.STYLESHEET_UNAVAILABLE, f"stylesheet {name}: {why}")
        elif sheet.data:
            check_size(len(sheet.data), name, self._limits)
            css = decode_sheet(sheet.data, sheet.content_type, self._links.encoding)
            self._add(css, name, sheet.url, layer, (*trail, url))

    def _add(self, css: str, name: str, base: str, layer: Layer, trail: tuple[str, ...]) -> None:
        absolute = partial(resolve, base) if base else self._links.absolute
        for item in preamble(css):
            if not isinstance(item, Import):
                # An empty sheet gives each layer that the statement names its place in the order.
                self.sheets += [LayeredSheet(_EMPTY, layer + inner) for inner in layer_names(item)]
            elif not item.supports or supported(item.supports):
                self._imports += 1
                if self._imports > _MOST_IMPORTS:
                    message = f"stylesheets make more than {_MOST_IMPORTS:,} imports; list {name} in ignore_stylesheets"
                    raise refusal(Reason.LIMIT_EXCEEDED, message)
                inner = () if item.layer is None else (layer_names(item.layer) or [(f" {self._imports}",)])[0]
                self._link(item.href, absolute(item.href), layer + inner, trail)
        self.sheets.append(LayeredSheet(compile_sheet(css, name, self._quirks), layer))
