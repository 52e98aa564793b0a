"""A selector for an element, by which a person can find it and a rule can name it."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2 import serialize_identifier

from portal_extract.readers.html.css.matching import children, class_names, parent_of, tag_of

_PLAIN = re.compile(r"[a-zA-Z_][\w-]*")


def _escaped(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else str(serialize_identifier(name))


def _described(node: LexborNode) -> str:
    return _escaped(tag_of(node)) + "".join(
        [f".{_escaped(name)}" for name in class_names(node.attrs.sget("class"))[:2]]
    )


def _by_id(node: LexborNode) -> str:
    name = node.id or ""
    if _PLAIN.fullmatch(name) or not name.isprintable() or '"' in name or "\\" in name:
        return f"#{_escaped(name)}"
    return f'[id="{name}"]'  # easier to read than escapes


def shortest_selector(tree: LexborHTMLParser, node: LexborNode) -> str:
    """One that matches this element alone."""
    role = node.attrs.sget("role")
    choices = ["main"] if node.tag == "main" else ["[role=main]"] if role == "main" else []
    choices += [_by_id(node)] if node.id else []
    for choice in (*choices, _described(node)):
        if len(tree.css(choice)) == 1:
            return choice
    return Places(None, by_id=False).of(node)


class Places:
    """Paths from the nearest element with an id, or from the main."""

    def __init__(self, main: tuple[LexborNode, str] | None, *, by_id: bool = True) -> None:
        self._paths = {main[0].mem_id: main[1]} if main else {}
        self._by_id = by_id
        self._positions: dict[int, str] = {}

    def of(self, node: LexborNode) -> str:
        steps = []
        current: LexborNode | None = node
        while current is not None:
            if current.mem_id in self._paths or (self._by_id and current.id):
                steps.append(self._paths.get(current.mem_id) or _by_id(current))
                break
            parent = parent_of(current)
            steps.append(_described(current) + self._position(current, parent))
            current = parent
        return " > ".join(reversed(steps))

    def _position(self, node: LexborNode, parent: LexborNode | None) -> str:
        if node.mem_id not in self._positions:
            siblings = children(parent) if parent is not None else [node]
            tags = [sibling.tag for sibling in siblings]
            totals, seen = Counter(tags), dict.fromkeys(tags, 0)
            for sibling, tag in zip(siblings, tags, strict=True):
                seen[tag] += 1
                self._positions[sibling.mem_id] = f":nth-of-type({seen[tag]})" if totals[tag] > 1 else ""
        return self._positions[node.mem_id]
