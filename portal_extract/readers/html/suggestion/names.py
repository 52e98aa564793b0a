"""Selectors for an element, and how likely each is to hold on the other pages of its site."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.css_path import CssPaths, escaped
from portal_extract.readers.html.dom.tree import class_names

_CONTENT_NAME = re.compile(r"content|contenu|article|main|body|text|post|entry|page|doc|prose|corps|matn", re.I)
_GENERATED_NAME = re.compile(
    r"\d{3}|^(?:css|sc|jsx|svelte|astro|ng)-"
    r"|__(?=\w*[A-Z\d])\w{5}$|(?=[a-z]*\d[a-z]+\d)^\w{6,}$|[-_]\d+$|-(?=[a-f]*\d)[0-9a-f]{6,}$"
)
_PRESENTATIONAL = re.compile(
    r"^(?:col|span|row|container|wrap|clearfix|flex|grid|[mp][trblxyse]?-|[wh]-|d-|is-|has-|text-|bg-|max-|min-"
    r"|gap-|order-"
    r"|relative|block|hidden|active|left|right|center|inner|status-|type-|format-|category-|tag-|hentry)|-(?:column|gap|shape|layout)-|[:\[/]"
)
# How likely each kind of selector is to fail on other pages, or to take in too much there.
_BARE_TAG, _PATH, _GENERATED, _BODY, _STYLING, _CHILD = 0.09, 0.08, 0.07, 0.05, 0.04, 0.02
_SLIGHT = 0.001
_LAST_PLACE = re.compile(r":nth-of-type\(\d+\)$")
_MOST_CLASSES = 8
_MARKING = ("role", "itemprop", "data-elementor-type")


def own_selectors(node: LexborNode) -> list[str]:
    tag = escaped((node.tag or "").lower())
    if tag == "body":
        return [tag]
    names = [f"#{escaped(node.id)}"] if node.id else []
    names += [f"{tag}.{escaped(name)}" for name in class_names(node.attrs.sget("class"))[:_MOST_CLASSES]]
    names += [f"[{name}={escaped(value)}]" for name in _MARKING if (value := node.attrs.get(name))]
    return [*sorted(names, key=fragility), tag]


def child_selectors(node: LexborNode) -> list[str]:
    """By its parent, for an element whose own names are poor."""
    own, above = own_selectors(node), own_selectors(node.parent)[:2] if node.parent is not None else []
    return [f"{parent} > {name}" for parent in above for name in (own[0], own[-1])]


def block_selectors(node: LexborNode) -> list[str]:
    """For a drop. A bare `div`, or a class for margins or columns, will be on other things on later pages."""
    *named, tag = own_selectors(node)
    own = [name for name in named if not _is_styling(name)] + ([tag] if tag in ("header", "form") else [])
    classes = [escaped(name) for name in class_names(node.attrs.sget("class"))[:_MOST_CLASSES]]
    if own and len(classes) > 1:  # page builders tell their sections apart only by a set of classes
        own.append(".".join([tag, *classes]))
    below_named = (name for name in child_selectors(node) if fragility(name.partition(" > ")[0]) < _STYLING)
    return own + [
        name
        for name in below_named
        if not name.endswith((" > div", " > p")) and not _is_styling(name.partition(" > ")[2])
    ]


def place_selectors(node: LexborNode) -> list[str]:
    """For a block of the site's frame that has no name, as in a layout of tables."""
    path = CssPaths(None).of(node)
    return [path, _LAST_PLACE.sub(":last-of-type", path)]


def _is_styling(selector: str) -> bool:
    """Whether it is a class for margins, columns or colours, such as `div.gap-3`."""
    return _PRESENTATIONAL.search(selector.partition(".")[2].replace("\\", "")) is not None


@lru_cache(maxsize=4096)
def fragility(selector: str) -> float:
    if ":nth" in selector or selector.count(" > ") > 1:
        return _PATH
    if " > " in selector:
        return _CHILD + max(map(fragility, selector.split(" > "))) / 2
    name = re.split("[.#]", selector, maxsplit=1)[-1].replace("\\", "")
    if name == selector:  # a tag or an attribute
        if selector in ("main", "article") or selector[0] == "[":
            return 2 * _SLIGHT
        return _BODY if selector == "body" else _BARE_TAG
    if _GENERATED_NAME.search(name):
        return _GENERATED
    if _PRESENTATIONAL.search(name):
        return _STYLING
    by_kind = 0 if selector[0] == "#" else _SLIGHT
    return by_kind if _CONTENT_NAME.search(name) else by_kind + 3 * _SLIGHT
