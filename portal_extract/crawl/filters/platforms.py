"""Detects a page's platform, so that a wiki is safe to crawl even where the config names no preset."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.crawl.filters.link_policy import LinkPolicy
from portal_extract.presets import load_preset, preset_names


class Platform(NamedTuple):
    """What a preset says of a page's kind and links. Its text selectors apply only where the config names it."""

    name: str | None
    is_named: bool

    def is_missing(self, tree: LexborHTMLParser) -> bool:
        return _shows(tree, load_preset(self.name).missing)

    def is_listing(self, tree: LexborHTMLParser) -> bool:
        return _shows(tree, load_preset(self.name).listing)

    def refusal(self, link: str) -> str | None:
        return _refusals(self.name)(link)

    def actions(self, links: Iterable[str]) -> dict[str, str]:
        """Why some of a page's links are not followed. The scope itself refuses those of a named preset."""
        return {} if self.is_named else {link: why for link in links if (why := self.refusal(link))}


def detect_preset(root: LexborHTMLParser | LexborNode) -> str | None:
    """The preset whose marks are in this page, or part of a page."""
    return next((name for name in preset_names() if _shows(root, load_preset(name).detect)), None)


def platform_of(tree: LexborHTMLParser, named: str | None) -> Platform:
    """The named platform, else one with accounts that the page's head declares: there a link may change something."""
    if named or tree.head is None or not _shows(tree.head, _any_with_accounts()):
        return Platform(named, is_named=True)
    return Platform(detect_preset(tree.head), is_named=False)


@cache
def _refusals(name: str | None) -> Callable[[str], str | None]:
    return lru_cache(maxsize=32_768)(LinkPolicy(load_preset(name)).refusal)


@cache
def _any_with_accounts() -> str:
    return ",".join(preset.detect for preset in map(load_preset, preset_names()) if preset.detect and preset.logged_in)


def _shows(root: LexborHTMLParser | LexborNode, selector: str | None) -> bool:
    return selector is not None and root.css_first(selector) is not None
