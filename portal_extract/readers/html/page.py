"""One page: its tree, its links and its styles."""

import sys
from contextlib import suppress
from functools import cached_property

from selectolax.lexbor import LexborNode

from portal_extract.model import Options, Source
from portal_extract.readers.html.css.css_path import CssPaths
from portal_extract.readers.html.css.rule_selectors import select
from portal_extract.readers.html.css.states import StateRules
from portal_extract.readers.html.dom.landmarks import ParsedPage
from portal_extract.readers.html.dom.links import Links
from portal_extract.readers.html.dom.parsing import in_quirks_mode, root_of
from portal_extract.readers.html.style.sheet_loader import SheetLoader
from portal_extract.readers.html.style.style_cache import StyleCache

_CALLS_PER_LEVEL = 10
_OTHER_CALLS = 2000


class HtmlPage:
    def __init__(self, source: Source, options: Options, parsed: ParsedPage | None = None) -> None:
        # The walks recurse for each level of the tree. They are pure Python, so no native stack is used up.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _CALLS_PER_LEVEL * options.limits.nesting + _OTHER_CALLS))
        self.source, self.options = source, options
        self.parsed = parsed or ParsedPage.of(source, options.limits)
        self.tree = self.parsed.tree
        self.root = root_of(self.tree)
        self.links = Links(self.tree, source.url, self.parsed.tagged("base"))
        quirks = in_quirks_mode(self.tree)
        loader = SheetLoader(self.parsed.tagged("link", "style"), source, self.links, options.limits, quirks)
        self.sheet_problem = loader.problem
        self.sheets = tuple(loader.sheets)
        self.styles = StyleCache(self.root, self.sheets, quirks)
        self.paths = CssPaths(None)
        self.labels: dict[int, LexborNode] = {}  # the label of each tab panel, by the panel's identity
        self.notes: dict[int, LexborNode] = {}  # the note of each note mark, by the mark's identity
        self._matches: dict[str, dict[int, LexborNode]] = {}

    def matching(self, selector: str) -> dict[int, LexborNode]:
        """By their identities. For a selector from the page's own scripts or attributes, which may be no valid CSS."""
        if selector not in self._matches:
            self._matches[selector] = {}
            with suppress(ValueError):
                self._matches[selector] = {node.mem_id: node for node in select(self.tree, selector)}
        return self._matches[selector]

    @cached_property
    def states(self) -> StateRules:
        return StateRules(self.styles.cascade, self.styles.names())
