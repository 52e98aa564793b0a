"""What the text of a page's inline scripts says about its elements. They are never run."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.dom.tree import class_names
from portal_extract.readers.html.page import HtmlPage

_CHANGES_PAGE = re.compile(
    r"click|scroll|Observer|[tT]oggle|[cC]lass(?:List|Name)?\b|\.style\b|\.show\(|hidden|slide|fadeIn"
)
_HAS_HANDLER = '[onclick],[onmousedown],[onload],[onscroll],[x-data],[href^="javascript:" i]'
_WATCHES_SCROLL = re.compile("IntersectionObserver|scroll", re.I)
_WORDS = re.compile(r"[\w-]+")
_LOOK_UP = re.compile(
    r"""(querySelector(?:All)?|closest|getElementById|getElementsByClassName|\$|jQuery|find|next|siblings)"""
    r"""\(\s*(?:"([^"]{1,200})"|'([^']{1,200})')\s*\)"""
)
_ON_CLICK = re.compile(r"""[^;$]{0,80}?(?:\.click\(\s*[^\s)]|\(\s*["']click|\.onclick\s*=)""")
_SHOWS = re.compile(
    r"""(?:\[0\]|\.forEach\(\s*\(?\w+\)?\s*=>\s*\{?\s*\w+)?\s*"""
    r"""\.(?:show\(|fadeIn\(|slideDown\(|hidden\s*=\s*(?:false|!1)"""
    r"""|removeAttribute\(["']hidden|style\.(?:display|visibility)\s*=\s*["'](?!none|hidden)"""
    r"""|classList\.(?:add|remove)\()"""
)
# All that may come before a statement which is sure to run as the page loads.
_AT_LOAD = re.compile(
    r"""(?:[^{}?&]*;)?\s*(?:[^{};]*(?:DOMContentLoaded|["']load["']|onload|ready\(|^\s*(?:\$|jQuery)\()"""
    r"""[^{};]*?(?:\{|=>)(?:[^{}?&]*;)?)?\s*(?:document\.)?"""
)
# A page that must not be framed hides itself, and shows itself again once it knows that it is the top window.
_SHOWS_PAGE = re.compile(
    r"(?:self|window)\s*===?\s*(?:window\.)?top\b|\btop\s*===?\s*(?:window\.)?self"
    r"""|(?:body|documentElement)\.style\.(?:display|visibility|opacity)\s*=\s*["']?(?:block|visible|1)"""
)
_LONGEST_PREAMBLE = 300  # characters
_MOST_QUERIES = 50  # each walks the whole tree


class Scripts:
    """Those in other files are not fetched, so they may do anything."""

    def __init__(self, page: HtmlPage) -> None:
        self._page = page
        self._elements = page.parsed.scripts

    @cached_property
    def has_external(self) -> bool:
        return any("src" in node.attrs or "data-src" in node.attrs for node in self._elements)

    @cached_property
    def _code(self) -> list[str]:
        """The inline scripts that change the page. Others hold data, in which any name may occur."""
        texts = (node.text() for node in self._elements if "src" not in node.attrs)
        return [text for text in texts if "__next_f" not in text[:40] and _CHANGES_PAGE.search(text)]

    @cached_property
    def may_change_page(self) -> bool:
        return self.has_external or bool(self._code) or self._page.tree.css_first(_HAS_HANDLER) is not None

    @cached_property
    def shows_page(self) -> bool:
        return any(_SHOWS_PAGE.search(node.text()) for node in self._elements)

    @cached_property
    def _names(self) -> set[str]:
        handlers = (node.attrs.sget("onclick") for node in self._page.tree.css("[onclick]"))
        return {name for text in (*self._code, *handlers) for name in _WORDS.findall(text)}

    @cached_property
    def _look_ups(self) -> list[re.Match[str]]:
        return [match for text in self._code for match in _LOOK_UP.finditer(text)]

    @cached_property
    def _selected_names(self) -> set[str]:
        names = {name for match in self._look_ups for name in _WORDS.findall(match[2] or match[3])}
        return names - {"hidden", "active"}

    def _found_by(self, look_ups: list[re.Match[str]]) -> set[int]:
        prefixes = {"getElementById": "#", "getElementsByClassName": "."}
        selectors = dict.fromkeys(prefixes.get(match[1], "") + (match[2] or match[3]) for match in look_ups)
        return {identity for selector in list(selectors)[:_MOST_QUERIES] for identity in self._page.matching(selector)}

    @cached_property
    def clickable(self) -> set[int]:
        """The identities of the elements that are given a click handler."""
        return self._found_by([match for match in self._look_ups if _ON_CLICK.match(match.string, match.end())])

    @cached_property
    def _showing(self) -> list[re.Match[str]]:
        return [match for match in self._look_ups if _SHOWS.match(match.string, match.end())]

    @cached_property
    def shown_at_times(self) -> set[int]:
        """The identities of the elements that some statement shows, or whose classes it changes."""
        return self._found_by(self._showing)

    @cached_property
    def shown_at_load(self) -> set[int]:
        """Those of them that are shown whatever happens."""
        early = (match for match in self._showing if match.start() < _LONGEST_PREAMBLE)
        plain = (match for match in early if "classList" not in match.string[match.end() :].partition(";")[0])
        return self._found_by([match for match in plain if _AT_LOAD.fullmatch(match.string, 0, match.start())])

    def may_set(self, state: str) -> bool:
        return self.has_external or state in self._names

    @cached_property
    def _selected_by_data(self) -> set[int]:
        return self._found_by([match for match in self._look_ups if "[data-" in (match[2] or match[3])])

    def selects(self, node: LexborNode) -> bool:
        """Whether a script looks up its id, one of its classes, or a data attribute that it has."""
        names = (node.id, *class_names(node.attrs.sget("class")))
        return not self._selected_names.isdisjoint(names) or node.mem_id in self._selected_by_data

    def watches_scroll(self) -> bool:
        return any(map(_WATCHES_SCROLL.search, self._code))
