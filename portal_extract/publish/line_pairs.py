"""Which line of a new text stands where a line of the old text stood."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from portal_extract.model import ElementType
from portal_extract.publish.moving_parts import shape


class Line(NamedTuple):
    type: ElementType
    text: str


class Pairs(NamedTuple):
    """Lines are given by their numbers."""

    successors: dict[int, int]  # of each old line that has one; it may have the same text
    candidates: dict[int, range]  # of each other old line: the new lines between the same neighbours


def pair_lines(old: Sequence[Line], new: Sequence[Line]) -> Pairs:
    """Lines are paired by the surest sign first. What is left between two pairs is tried with the next sign."""
    pairs = Pairs({}, {})
    old_slots, new_slots = list(_slots(old)), list(_slots(new))
    signs: list[tuple[Callable[[int], Hashable], Callable[[int], Hashable]]] = [
        (old_slots.__getitem__, new_slots.__getitem__),
        (old.__getitem__, new.__getitem__),
        (lambda number: (old[number].type, shape(old[number].text)), lambda n: (new[n].type, shape(new[n].text))),
    ]
    left = [(range(len(old)), range(len(new)))]
    for old_sign, new_sign in signs:
        stretches, left = left, []
        for gone, come in stretches:
            i = j = 0
            opcodes = Indel.opcodes(list(map(old_sign, gone)), list(map(new_sign, come)))
            for start, new_start, size in opcodes.as_matching_blocks():  # the last one is empty, and at the end
                if start > i:
                    left.append((gone[i:start], come[j:new_start]))
                i, j = start + size, new_start + size
                pairs.successors.update(zip(gone[start:i], come[new_start:j], strict=True))
    for gone, come in left:
        if [old[number].type for number in gone] == [new[number].type for number in come]:
            pairs.successors.update(zip(gone, come, strict=True))
        else:
            pairs.candidates.update(dict.fromkeys(gone, come))
    return pairs


def _slots(lines: Sequence[Line]) -> Iterator[Hashable]:
    """While a list keeps its length and the line above it, an item is known by its place, since items may rotate."""
    above = ""
    for is_list, group in groupby(lines, lambda line: line.type == "ListItem"):
        run = list(group)
        yield from ((above, len(run), place) for place in range(len(run))) if is_list else run
        above = run[-1].text
