"""@container queries, answered from the bounds that styles put on a container's width."""

import math
from functools import lru_cache

from portal_extract.readers.html.css.computed import ComputedStyle
from portal_extract.readers.html.css.conditions import Truth, holds_at_width
from portal_extract.readers.html.css.lengths import WIDTH
from portal_extract.readers.html.css.syntax import keyword, words

_PAGE_MARGINS = 40  # the body's margins and a scroll bar
_NARROWEST = 200  # a column that holds text
_SAMPLES = 32


@lru_cache(maxsize=256)
def container_holds(query: str, ancestors: tuple[ComputedStyle, ...]) -> Truth:
    """For an element with these ancestors, outermost first; None if only layout could tell."""
    found = words(query)
    name = keyword(found.pop(0)) if found and keyword(found[0]) not in ("", "not") else ""
    if any(token.type == "function" for token in found):
        return None
    for count in range(len(ancestors), 0, -1):
        look = ancestors[count - 1]
        if look.value("container-type") and (not name or name in look.value("container-name", ())):
            least, most = _width(ancestors[:count])
            widths = (least + (most - least) * step / _SAMPLES for step in range(_SAMPLES + 1))
            answers = {holds_at_width(found, width) for width in widths}
            return answers.pop() if len(answers) == 1 else None
    return False


def _width(looks: tuple[ComputedStyle, ...]) -> tuple[float, float]:
    least, most = float(WIDTH - _PAGE_MARGINS), float(WIDTH)
    shares_its_row = False
    for look in looks:
        box = look.box
        edges = [box.length(f"{edge}-{side}", most, 0) for edge in ("margin", "padding") for side in ("left", "right")]
        if not math.isnan(box.length("width", most)):
            least, most = box.size("width", least) - edges[2] - edges[3], box.size("width", most)
        else:
            fills = look.display in ("block", "list-item", "flex", "grid", "contents") and not box.out_of_flow
            fills = fills and not shares_its_row and not box.floats
            least = min(least if fills else min(least, _NARROWEST), box.size("width", least)) - sum(edges)
            most = min(most, box.size("width", most))
        shares_its_row = look.inherited.arranges
    return least, most
