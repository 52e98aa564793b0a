"""Text that is in no text node: list markers, and generated content with its counters."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.computed import ComputedStyle
from portal_extract.readers.html.css.counter_styles import BULLETS, CounterStyles
from portal_extract.readers.html.dom.tree import ancestors, children, integer, parent_of
from portal_extract.readers.html.style.style_cache import Style, StyleCache

Content = tuple[tuple[str, ...], ...]

_LISTS = ("ol", "ul", "menu", "dir")
_ITEM = "list-item"
_PRIVATE_USE = re.compile(r"[\ue000-\uf8ff\U000f0000-\U0010ffff]")


@lru_cache(maxsize=1024)
def says_something(text: str) -> bool:
    """Whether generated text is more than a bullet, an arrow or a quotation mark."""
    return any(letter.isalnum() or letter in "%§°" or unicodedata.category(letter) == "Sc" for letter in text)


def _change(look: ComputedStyle, name: str) -> int | None:
    """What one of the counter properties does to the list's own counter."""
    return dict(look.value(name)).get(_ITEM) if name in look.declared else None


def _content(look: ComputedStyle) -> Content:
    content = look.value("content")
    unseen = look.unseen or look.inherited.first_line_lost or look.inherited.picture_font or look.inherited.struck
    return content if isinstance(content, tuple) and not unseen else ()


class _Counter(Struct):
    value: int
    depth: int  # of the element that made it
    item: LexborNode | None = None  # whose number it shows, for the counter of a list


class GeneratedContent:
    def __init__(self, root: LexborNode, styles: StyleCache) -> None:
        self._root = root
        self._styles = styles
        self._counter_styles = CounterStyles(styles.cascade.counter_styles)
        self._ordinals: dict[int, int] = {}
        self._counted: dict[tuple[int, str], str] = {}  # the text of each pseudo-element, once `_count` has run
        self._has_counted = False
        self._counters: dict[str, list[_Counter]] = defaultdict(list)
        self._deepest = -1  # no counter was made below this depth

    def marker(self, node: LexborNode, style: Style) -> str:
        """The number or label before a list item; empty for a bullet."""
        look, state = style.pseudo.get("marker", style.look), style.look.inherited
        if look is not style.look and look.value("content", "normal") != "normal":
            text = self.generated(node, "marker", look)
        elif not state.list_type or state.list_image or style.look.display != _ITEM or look.unseen:
            return ""
        elif state.list_type[0] == "string":
            text = state.list_type[1]
        elif state.list_type[1].lower() in BULLETS:
            return ""
        else:
            text = self._counter_styles.marker(self._ordinal(node), state.list_type[1])
        return " ".join(text.split()) if says_something(text) else ""

    def generated(self, node: LexborNode, name: str, look: ComputedStyle) -> str:
        """The text of a pseudo-element, without the glyphs of icon fonts."""
        if (node.mem_id, name) in self._counted:
            return self._counted[node.mem_id, name]
        content = _content(look)
        if not any(piece[0].startswith("counter") for piece in content):
            return self._text(node, content)
        if not self._has_counted:
            self._has_counted = True
            self._count(self._root, self._styles.of(self._root), 0)
        return self._counted.get((node.mem_id, name), "")

    def _text(self, node: LexborNode, content: Content) -> str:
        text = ""
        for piece in content:
            match piece:
                case "text", words:
                    text += words
                case "counter", name, *style:
                    text += self._counter_styles.written(self._values(name)[-1], *style[:1])
                case "counters", name, joint, *style:
                    text += joint.join(self._counter_styles.written(each, *style[:1]) for each in self._values(name))
                case "attr", name, *fallback:
                    text += node.attrs.sget(name.lower(), "".join(fallback))
        return text if text.isascii() else _PRIVATE_USE.sub("", text)

    def _values(self, name: str) -> list[int]:
        return [each.value if each.item is None else self._ordinal(each.item) for each in self._counters[name]] or [0]

    def _ordinal(self, node: LexborNode) -> int:
        if node.mem_id not in self._ordinals:
            owner = next((each for each in ancestors(node) if each.tag in _LISTS), None) or parent_of(node) or node
            self._number(owner)
        return self._ordinals.get(node.mem_id, 1)

    def _number(self, owner: LexborNode) -> None:
        style = self._styles.of(owner)
        items = list(self._items(owner, style))
        step = -1 if owner.tag == "ol" and "reversed" in owner.attrs else 1
        start = integer(owner.attrs.get("start")) if owner.tag == "ol" else None
        number = (start if start is not None else len(items) if step < 0 else 1) - step
        for item, look in items:
            increment, value = _change(look, "counter-increment"), _change(look, "counter-set")
            if value is None and item.tag == "li":
                value = integer(item.attrs.get("value"))
            number = value if value is not None else number + (step if increment is None else increment)
            self._ordinals[item.mem_id] = number

    def _items(self, parent: LexborNode, style: Style) -> Iterator[tuple[LexborNode, ComputedStyle]]:
        for node in children(parent):
            own = self._styles.child(style, node)
            if own.look.display == _ITEM:
                yield node, own.look
            if (
                own.look.display != "none"
                and node.tag not in _LISTS
                and (own.look.display != _ITEM or node.css_first("* li"))
            ):
                yield from self._items(node, own)

    def _count(self, node: LexborNode, style: Style, depth: int) -> None:
        """Run the counters over the whole page, since what comes before the main counts too."""
        if style.counts:
            self._enter(node, style, depth)
        for child in node.iter():
            if child.is_element_node and (own := self._styles.child(style, child)).look.display != "none":
                self._count(child, own, depth + 1)
        if "after" in style.pseudo:
            self._count_pseudo(node, style, "after", depth + 1)
        if self._deepest >= depth:
            self._leave(depth)

    def _enter(self, node: LexborNode, style: Style, depth: int) -> None:
        self._apply(style.look, depth)
        if node.tag in _LISTS and _change(style.look, "counter-reset") is None:
            self._reset(_ITEM, 0, depth)
        if style.look.display == _ITEM:
            self._innermost(_ITEM, depth).item = node
        for name in ("marker", "before"):
            if name in style.pseudo:
                self._count_pseudo(node, style, name, depth + 1)

    def _leave(self, depth: int) -> None:
        for stack in self._counters.values():
            while stack and stack[-1].depth > depth:
                stack.pop()
            # A counter reaches the later siblings of its element only if their parent has none of that name.
            if len(stack) > 1 and stack[-1].depth == depth:
                stack.pop()
        self._deepest = max([stack[-1].depth for stack in self._counters.values() if stack], default=-1)

    def _count_pseudo(self, node: LexborNode, style: Style, name: str, depth: int) -> None:
        look = style.pseudo[name]
        if name != "marker":
            self._apply(look, depth)
        self._counted[node.mem_id, name] = self._text(node, _content(look))
        if self._deepest >= depth:
            self._leave(depth)

    def _apply(self, look: ComputedStyle, depth: int) -> None:
        for name, value in look.value("counter-reset", ()):
            self._reset(name, value, depth)
        for name, value in look.value("counter-increment", ()):
            self._innermost(name, depth).value += value
        for name, value in look.value("counter-set", ()):
            self._innermost(name, depth).value = value

    def _reset(self, name: str, value: int, depth: int) -> None:
        stack = self._counters[name]
        if stack and stack[-1].depth == depth:
            stack.pop()
        stack.append(_Counter(value, depth))
        self._deepest = depth

    def _innermost(self, name: str, depth: int) -> _Counter:
        if not self._counters[name]:
            self._reset(name, 0, depth)
        return self._counters[name][-1]
