"""Text that is in no text node: list markers, and generated content with its counters."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.readers.html.css.computed import Look
from portal_extract.readers.html.css.counter_styles import CounterStyles
from portal_extract.readers.html.css.matching import ancestors, children, parent_of
from portal_extract.readers.html.css.syntax import Token, by_comma, function, solid
from portal_extract.readers.html.styles import Style, Styles

_LISTS = ("ol", "ul", "menu", "dir")
_ITEM = "list-item"
_INTEGER = re.compile(r"\s*([+-]?[0-9]{1,9})(?![0-9])")
_PRIVATE_USE = re.compile(r"[\ue000-\uf8ff\U000f0000-\U0010ffff]")


def integer(text: str | None) -> int | None:
    """An attribute's number, read as browsers read it."""
    match = _INTEGER.match(text or "")
    return int(match[1]) if match else None


def says_something(text: str) -> bool:
    """Whether generated text is more than a bullet, an arrow or a quotation mark."""
    return any(letter.isalnum() or letter in "%§°" or unicodedata.category(letter) == "Sc" for letter in text)


def _change(look: Look, name: str) -> int | None:
    """What one of the counter properties does to the list's own counter."""
    return dict(look.value(name, ())).get(_ITEM)


class _Counter(Struct):
    value: int
    depth: int  # of the element that made it
    encloses: bool = True  # that element is still open


class Numbering:
    def __init__(self, root: LexborNode, styles: Styles) -> None:
        self._root = root
        self._styles = styles
        self._counter_styles = CounterStyles(styles.cascade.counter_styles)
        self._ordinals: dict[int, int] = {}
        self._counted: dict[tuple[int, str], str] | None = None
        self._counters: dict[str, list[_Counter]] = defaultdict(list)

    def marker(self, node: LexborNode, style: Style) -> str:
        """The number or label before a list item; empty for a bullet."""
        state = style.look.inherited
        if "marker" in style.pseudo:
            text = self.generated(node, "marker", style.pseudo["marker"])
        elif state.list_image or not state.list_type or style.look.unseen:
            return ""
        elif state.list_type[0] == "string":
            text = state.list_type[1]
        elif self._counter_styles.is_bullet(state.list_type[1]):
            return ""
        else:
            text = self._counter_styles.marker(self._ordinal(node), state.list_type[1])
        return " ".join(text.split()) if says_something(text) else ""

    def generated(self, node: LexborNode, name: str, look: Look) -> str:
        """The text of a pseudo-element, without the glyphs of icon fonts."""
        content = look.value("content")
        if content == "none" or look.unseen or look.inherited.first_line_lost or look.inherited.icon_font:
            return ""
        if not any(function(token).startswith("counter") for token in content):
            return self._text(node, content)
        if self._counted is None:
            self._counted = {}
            self._count(self._root, self._styles.of(self._root), 0, self._counted)
        return self._counted.get((node.mem_id, name), "")

    def _text(self, node: LexborNode, content: tuple[Token, ...]) -> str:
        text = ""
        for token in content:
            arguments = [part[0] for part in by_comma(solid(token.arguments)) if part] if function(token) else []
            values = [each.value for each in arguments if each.type in ("ident", "string")]
            if token.type == "string":
                text += token.value
            elif function(token) == "attr" and values:
                text += node.attrs.sget(values[0].lower(), "".join(values[1:2]))
            elif function(token) == "counter" and values:
                text += self._counter_styles.written(self._values(values[0])[-1], (*values, "decimal")[1])
            elif function(token) == "counters" and len(values) > 1:
                style = (*values, "decimal")[2]
                text += values[1].join([self._counter_styles.written(each, style) for each in self._values(values[0])])
        return _PRIVATE_USE.sub("", text)

    def _values(self, name: str) -> list[int]:
        return [counter.value for counter in self._counters[name]] or [0]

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
        if (reset := _change(style.look, "counter-reset")) is not None:
            number = reset
        for item, look in items:
            increment, value = _change(look, "counter-increment"), _change(look, "counter-set")
            if value is None and item.tag == "li":
                value = integer(item.attrs.get("value"))
            number = value if value is not None else number + (step if increment is None else increment)
            self._ordinals[item.mem_id] = number

    def _items(self, parent: LexborNode, style: Style) -> Iterator[tuple[LexborNode, Look]]:
        for node in children(parent):
            own = self._styles.child(style, node, node.tag or "", node.attributes)
            if own.look.display == _ITEM:
                yield node, own.look
            if (
                own.look.display != "none"
                and node.tag not in _LISTS
                and (own.look.display != _ITEM or node.css_first("* li"))
            ):
                yield from self._items(node, own)

    def _count(self, node: LexborNode, style: Style, depth: int, texts: dict[tuple[int, str], str]) -> None:
        """Run the counters over the whole page, since what comes before the main counts too."""
        self._apply(style.look, depth)
        if node.tag in _LISTS and _change(style.look, "counter-reset") is None:
            self._reset(_ITEM, 0, depth)
        if style.look.display == _ITEM:
            self._innermost(_ITEM, depth).value = self._ordinal(node)
        self._count_pseudo(node, style, ("marker", "before"), depth + 1, texts)
        for child in children(node):
            own = self._styles.child(style, child, child.tag or "", child.attributes)
            if own.look.display != "none":
                self._count(child, own, depth + 1, texts)
        self._count_pseudo(node, style, ("after",), depth + 1, texts)
        for stack in self._counters.values():
            while stack and stack[-1].depth > depth:
                stack.pop()
            # A counter reaches the later siblings of its element only if no ancestor made one of that name.
            if len(stack) > 1 and stack[-1].depth == depth and stack[-2].depth < depth and stack[-2].encloses:
                stack.pop()
            elif stack and stack[-1].depth == depth:
                stack[-1].encloses = False

    def _count_pseudo(
        self, node: LexborNode, style: Style, names: tuple[str, ...], depth: int, texts: dict[tuple[int, str], str]
    ) -> None:
        for name in names:
            if (look := style.pseudo.get(name)) and look.value("content") != "none":
                if name != "marker":
                    self._apply(look, depth)
                texts[node.mem_id, name] = self._text(node, look.value("content"))

    def _apply(self, look: Look, depth: int) -> None:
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

    def _innermost(self, name: str, depth: int) -> _Counter:
        if not self._counters[name]:
            self._reset(name, 0, depth)
        return self._counters[name][-1]
