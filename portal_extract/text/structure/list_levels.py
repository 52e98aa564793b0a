"""The depth of list items, from the series of their markers, where the author indented them all alike."""

from collections import defaultdict
from itertools import groupby

from portal_extract.model import Element
from portal_extract.text.markers import counts_of, is_next_marker


def nest_lists(elements: list[Element]) -> None:
    without_notes = (element for element in elements if element.type != "Footnote")
    for is_list, group in groupby(without_notes, lambda element: element.type == "ListItem"):
        items = list(group) if is_list else []
        if len({count.series for item in items for count in counts_of(item.marker)}) > 1:
            _nest(items)


def _nest(items: list[Element]) -> None:
    """A series that starts inside another is one level down: "1." and "2." between "a." and "b."."""
    levels = [item.level for item in items]
    is_resumed = _resumed(items)
    above: list[int] = []  # the places of the latest item at each depth
    for place, item in enumerate(items):
        while above and levels[above[-1]] > levels[place]:
            above.pop()
        peers = [other for other in above if levels[other] == levels[place]]
        follows = [other for other in peers if is_next_marker(items[other].marker, item.marker)]
        is_introduced = bool(peers) and (is_resumed[peers[-1]] or items[peers[-1]].text.endswith(":"))
        started = {series for series, value in counts_of(item.marker) if value <= 1}
        if peers and (follows or not is_introduced or started <= _series(items[peers[-1]])):
            alike = [other for other in peers if _series(items[other]) & _series(item)]
            sibling = (follows or alike or peers[:1])[-1]
            del above[above.index(sibling) :]
        above.append(place)
        item.level += len(above) - len({levels[other] for other in above})


def _resumed(items: list[Element]) -> list[bool]:
    """For each item, whether the next number of its series comes before that series starts again."""
    later: defaultdict[str, set[int]] = defaultdict(set)
    resumed = []
    for item in reversed(items):
        counts = counts_of(item.marker)
        resumed.append(any(value + 1 in later[series] for series, value in counts))
        for series, value in counts:
            if value == 1:
                later[series].clear()
            else:
                later[series].add(value)
    return resumed[::-1]


def _series(item: Element) -> set[str]:
    return {count.series for count in counts_of(item.marker)}
