"""Colours, as far as they tell whether text stands out from what is behind it."""

import math
from typing import NamedTuple

from tinycss2.color4 import parse_color

from portal_extract.readers.html.css.syntax import Token, function, keyword, solid


class Colour(NamedTuple):
    red: float
    green: float
    blue: float
    alpha: float = 1


WHITE = Colour(1, 1, 1)
BLACK = Colour(0, 0, 0)
TRANSPARENT = Colour(0, 0, 0, 0)
OTHER = Colour(math.inf, math.inf, math.inf)  # an opaque colour that is not known: it blends with none
CURRENT = "currentcolor"
FAINT = 0.02  # an opacity or a scale below this shows nothing

_FUNCTIONS = {"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix", "light-dark"}
_SYSTEM = ("text", "face", "border", "canvas", "field", "highlight", "mark", "accentcolor", "item", "window", "link")


def colour(token: Token) -> Colour | str | None:
    """A colour, CURRENT, or None if the token is neither."""
    try:
        parsed = parse_color(token)
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError):  # tinycss2 on malformed arguments
        parsed = None
    if parsed is None:
        computed = function(token) in _FUNCTIONS and solid(token.arguments)
        return OTHER if computed or keyword(token).endswith(_SYSTEM) else None
    if isinstance(parsed, str):
        return CURRENT
    if parsed.space == "srgb" or (parsed.space == "hsl" and math.isfinite(parsed.coordinates[0] or 0)):
        red, green, blue = (channel or 0 for channel in parsed.to("srgb").coordinates)
        return Colour(red, green, blue, parsed.alpha)
    return OTHER._replace(alpha=parsed.alpha)
