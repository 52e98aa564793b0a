"""Marks in a page: the `when` selectors of rules, and a platform's own mark of a private page."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote_plus, unquote

from portal_extract.config.schema import Config
from portal_extract.errors import DocumentError
from portal_extract.presets import Preset, load_preset, preset_names
from portal_extract.utils import urls

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

Marks = Mapping[str, bool]  # by selector: whether the page matches it
PRIVATE = ":private"  # the key of the platform's mark; it is no valid selector, so no rule can use it
_ALSO_AT = ":at "  # starts the key that holds a page's address in its space
_PAGE_PATH = re.compile(r"/(?:display|spaces|pages)/.*|/?(?:\?.*)?$")  # all after the platform's own folder


def find_marks(
    config: Config,
    url: str,
    known: Marks,
    read: Callable[[], tuple[bytes, str]],
    tree: "LexborHTMLParser | None" = None,
) -> dict[str, bool]:
    """The marks of an HTML page. `read` gives its bytes and Content-Type, and is called only if `known` lacks one."""
    has_spaces = load_preset(config.preset).space is not None
    whens = (rule.when for rule in config.rule if rule.when and (has_spaces or urls.matches((rule.match,), url)))
    wanted, names = [PRIVATE, *whens], [mark for mark in known if mark.startswith(_ALSO_AT)]
    if all(mark in known for mark in wanted) and (names or not has_spaces):
        return {mark: known[mark] for mark in wanted + names}
    data, content_type = read()
    presets = _may_mark_private(config, data, tree)
    if len(wanted) == 1 and not (presets or has_spaces):
        return {PRIVATE: False}

    from portal_extract.readers.html.css.rule_selectors import select
    from portal_extract.readers.html.dom.parsing import parse

    try:
        tree = tree or parse(data, content_type, config.limits)
    except DocumentError:  # the reader refuses the page for the same cause, so it gives no text
        return dict.fromkeys(wanted, False)
    is_private = any(_is_private(tree, url, preset, is_named=name == config.preset) for name, preset in presets.items())
    marks = {PRIVATE: is_private} | {selector: bool(select(tree, selector)) for selector in wanted[1:]}
    name = address_in_space(config, tree, url)
    return marks | ({_ALSO_AT + name: bool(name)} if has_spaces else {})


def address_in_space(config: Config, tree: "LexborHTMLParser", url: str) -> str:
    """Confluence addresses a page with a non-Latin title by its id. This is the address that a Latin one would have."""
    preset = load_preset(config.preset)
    space = tree.css_first(preset.space) if preset.space else None
    if space is None or not (key := space.attrs.sget("content")):
        return ""
    title = tree.css_first(preset.title or "title")
    root = urls.origin(url) + _PAGE_PATH.sub("", url.removeprefix(urls.origin(url)), count=1)
    return f"{root}/display/{quote_plus(key, safe='~')}/{quote_plus(title.text().strip() if title else '')}"


def other_addresses(marks: Marks | None) -> list[str]:
    return [mark.removeprefix(_ALSO_AT) for mark, holds in (marks or {}).items() if holds and mark.startswith(_ALSO_AT)]


@cache
def _with_private_mark() -> dict[str, Preset]:
    return {name: preset for name in preset_names() if (preset := load_preset(name)).private}


@cache
def _any_with_private_mark() -> str:
    return ",".join(preset.detect for preset in _with_private_mark().values() if preset.detect)


def _may_mark_private(config: Config, data: bytes, tree: "LexborHTMLParser | None") -> dict[str, Preset]:
    """The presets whose mark may be in the page. Few pages hold any of their words, so most need no closer look."""
    presets = _with_private_mark()
    if tree is not None and config.preset not in presets and tree.css_first(_any_with_private_mark()) is None:
        return {}
    return {name: each for name, each in presets.items() if any(word.encode() in data for word in each.private_words)}


def _is_private(tree: "LexborHTMLParser", url: str, preset: Preset, *, is_named: bool) -> bool:
    """The mark counts also where the config names no preset, if the page shows that it is of this platform."""
    if not is_named and not (preset.detect and tree.css_first(preset.detect) is not None):
        return False
    if preset.private is not None and tree.css_first(preset.private) is not None:
        return True
    own, links = _folder(url), tree.css(preset.private_link) if preset.private_link else []
    private = {_folder(link.attrs.sget("href")) for link in links}
    # A page about a file has no state of its own, and takes that of its folder.
    inherits = preset.listing is not None and tree.css_first(preset.listing) is not None
    return own in private or (inherits and own.startswith(tuple(private)))


def _folder(url: str) -> str:
    return unquote(url.partition("?")[0]).removesuffix("/").removesuffix("/view") + "/"
