"""The order in which a slide is read: it is cut in two along a blank band, again and again."""

import math
from collections.abc import Iterator

from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.ooxml.markup import EMU_PER_POINT

_MOST_ORDERED = 300  # past this a slide is a map or a diagram, which has no reading order
_OVERLAP = 5 * EMU_PER_POINT  # a frame has a margin inside, so neighbours may overlap by this much on each side


def reading_order(frames: dict[int, Frame], is_rtl: bool) -> list[int]:
    """The keys, which count the shapes in the order in which the author drew them."""
    if not 1 < len(frames) <= _MOST_ORDERED:
        return list(frames)
    down = {key: (frame.top, frame.bottom) for key, frame in frames.items()}
    across = {key: (-f.right, -f.left) if is_rtl else (f.left, f.right) for key, f in frames.items()}
    if cuts := [*_cuts(down), *_cuts(across)]:
        _, first, second = max(cuts, key=lambda cut: cut[0])
        return [key for part in (first, second) for key in reading_order({key: frames[key] for key in part}, is_rtl)]
    # No band crosses the largest, which is a panel behind the others, or lies among them.
    largest = max(frames, key=lambda key: frames[key].area)
    others = reading_order({key: frame for key, frame in frames.items() if key != largest}, is_rtl)
    place = next((at for at, key in enumerate(others) if frames[key].top >= frames[largest].top), len(others))
    return [*others[:place], largest, *others[place:]]


def _cuts(spans: dict[int, tuple[float, float]]) -> Iterator[tuple[tuple[bool, float], list[int], list[int]]]:
    """Each blank band along one axis, as its merit and the shapes on its two sides.

    The best parts what was drawn first from what was drawn later, so a label stays with its value. Then, the widest.
    """
    keys, reach = sorted(spans, key=spans.__getitem__), -math.inf
    for place, key in enumerate(keys):
        start, end = spans[key]
        margin = min(_OVERLAP, (end - start) / 4)
        if place and start + margin > reach:
            first, second = keys[:place], keys[place:]
            yield (max(first) < min(second) or max(second) < min(first), start + margin - reach), first, second
        reach = max(reach, end - margin)
