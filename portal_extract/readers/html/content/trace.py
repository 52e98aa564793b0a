"""Which text nodes each element was made of. Only the evidence view asks for this, since it slows the reading."""

from collections import defaultdict
from itertools import pairwise

from selectolax.lexbor import LexborNode

from portal_extract.model import Element
from portal_extract.readers.alignment import Cursor

Portion = tuple[int, str]  # the index of an element, and the part of a text node that went into it


class Trace:
    """The pieces of text in the order of their reading.

    An element's `where` is set to the number of its first piece. Later stages copy `where` when they split an element,
    and keep the first one when they join two. So counting characters from that piece finds the place of each one.
    """

    def __init__(self) -> None:
        self._pieces: list[tuple[LexborNode | None, str]] = []
        self._block_start = 0

    def add(self, node: LexborNode | None, text: str) -> None:
        self._pieces.append((node, text))

    def position(self) -> str:
        """A `where` for an element that starts with the next piece."""
        self._pieces.append((None, ""))
        self.end_block()
        return str(len(self._pieces) - 1)

    def end_block(self) -> None:
        self._block_start = len(self._pieces)

    def start(self, element: Element) -> None:
        """The element is made of the open block."""
        element.where = self.position() if self._block_start == len(self._pieces) else str(self._block_start)

    def portions(self, elements: list[Element]) -> dict[int, tuple[LexborNode, list[Portion]]]:
        """By the identity of each node that was read. `elements` may have been split, joined and moved since."""
        made_from: dict[int, list[int]] = defaultdict(list)
        start = 0
        for index, element in enumerate(elements):
            start = start if element.where is None else int(element.where)
            made_from[start].append(index)
        found: dict[int, tuple[LexborNode, list[Portion]]] = {}
        for start, end in pairwise([*sorted(made_from), len(self._pieces)]):
            indexes = made_from[start]
            cursor = Cursor(elements[index].text for index in indexes)
            cursor.take(elements[indexes[0]].marker)
            for node, text in self._pieces[start:end]:
                parts = [(indexes[place], part) for place, part in cursor.take(text)]
                if node is not None:
                    # A picture may give several elements.
                    earlier = found[node.mem_id][1] if node.is_element_node and node.mem_id in found else []
                    found[node.mem_id] = node, earlier + parts
        return found
