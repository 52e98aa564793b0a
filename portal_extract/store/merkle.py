"""Merkle trees, as in RFC 9162, section 2.1. One leaf can be proved without showing any other."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Literal

Step = tuple[Literal["left", "right"], bytes]  # a sibling, and the side on which it stands


def leaf(salt: bytes, record: str) -> bytes:
    return sha256(b"\0" + salt + record.encode()).digest()


def _parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def _levels(leaves: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    """From the leaves up to the root. A node with no sibling moves up as it is."""
    level = leaves or [sha256().digest()]
    yield level
    while len(level) > 1:
        level = [*map(_parent, level[::2], level[1::2]), *level[len(level) // 2 * 2 :]]
        yield level


def root(leaves: Sequence[bytes]) -> bytes:
    *_, top = _levels(leaves)
    return top[0]


def paths(leaves: Sequence[bytes], places: Sequence[int]) -> list[list[Step]]:
    """For the leaf at each place, the siblings on the way up to the root."""
    found: list[list[Step]] = [[] for _ in places]
    for height, level in enumerate(_levels(leaves)):
        for path, place in zip(found, places, strict=True):
            if (sibling := (place >> height) ^ 1) < len(level):
                path.append(("right" if sibling % 2 else "left", level[sibling]))
    return found


def root_from(node: bytes, path: Iterable[Step]) -> bytes:
    for side, sibling in path:
        node = _parent(sibling, node) if side == "left" else _parent(node, sibling)
    return node
