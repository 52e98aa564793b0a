"""Which text nodes each element was made of. Only the evidence view asks for this, since it slows the reading."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from portal_extract.model import Element
from portal_extract.text.cleaning import clean


class Portion(NamedTuple):
    """A part of a text node, and the element that it went into."""

    element: int  # its index
    size: int  # in the characters that `size_of` counts


def size_of(text: str) -> int:
    """The number of characters, less white space and the invisible ones, which delivery does not keep as they are."""
    return len("".join(clean(text).split()))


class Trace:
    """The pieces of text in the order of their reading.

    An element's `where` is set to the number of its first piece. Later stages copy `where` when they split an element,
    and keep the first one when they join two. So counting characters from that piece finds the place of each one.
    """

    def __init__(self) -> None:
        self._pieces: list[tuple[LexborNode | None, int]] = []
        self._block_start = 0

    def add(self, node: LexborNode | None, text: str) -> None:
        self._pieces.append((node, size_of(text)))

    def position(self) -> str:
        """A `where` for an element that starts with the next piece."""
        self._pieces.append((None, 0))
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
            ends = list(accumulate(size_of(elements[index].text) for index in indexes[:-1]))
            offset = size_of(elements[indexes[0]].marker)
            for node, size in self._pieces[start:end]:
                if node is not None:
                    first, last = bisect_right(ends, offset), bisect_right(ends, offset + max(size - 1, 0))
                    cuts = pairwise([offset, *ends[first:last], offset + size])
                    parts = [Portion(indexes[first + n], right - left) for n, (left, right) in enumerate(cuts)]
                    if node.is_element_node and node.mem_id in found:  # a picture may give several elements
                        parts = found[node.mem_id][1] + parts
                    found[node.mem_id] = node, parts
                offset += size
        return found
