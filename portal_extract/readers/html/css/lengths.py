"""Lengths in pixels on the reference screen."""

import math
from typing import NamedTuple

from portal_extract.readers.html.css.syntax import Token, by_comma, function, solid

WIDTH, HEIGHT = 1280, 800
FONT_SIZE = 16.0
UNKNOWN = math.nan  # needs layout; every comparison with it is false, so it hides nothing

_VIEWPORT = {"vw": WIDTH, "vi": WIDTH, "vmax": WIDTH, "vh": HEIGHT, "vb": HEIGHT, "vmin": HEIGHT}
_PIXELS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6} | {
    prefix + unit: size / 100 for unit, size in _VIEWPORT.items() for prefix in ("", "s", "l", "d")
}
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5, "cap": 0.7, "ic": 1, "lh": 1.2}
_CONTAINER_UNITS = {"cqw", "cqh", "cqi", "cqb", "cqmin", "cqmax"}
_MATH = {"calc", "-webkit-calc", "min", "max", "clamp", "round", "mod", "rem", "abs", "env", "anchor", "anchor-size"}


class Scale(NamedTuple):
    """What relative units refer to."""

    em: float = FONT_SIZE
    rem: float = FONT_SIZE
    whole: float = UNKNOWN  # 100%


def is_length(token: Token, *, unitless: bool = False) -> bool:
    if token.type == "dimension":
        unit = token.lower_unit
        return unit in _PIXELS or unit.removeprefix("r") in _EMS or unit in _CONTAINER_UNITS
    if token.type == "number":
        return unitless or token.value == 0
    return token.type == "percentage" or function(token) in _MATH


def pixels(token: Token, scale: Scale) -> float:
    """The value of a number, length, percentage or calculation."""
    match token.type:
        case "number":
            return float(token.value)
        case "percentage":
            return float(token.value and token.value * scale.whole / 100)
        case "dimension":
            return float(token.value and token.value * _unit(token.lower_unit, scale))
        case "() block":
            return _sum(token.content, scale)
        case "function":
            return _calculate(token.lower_name, [_sum(part, scale) for part in by_comma(token.arguments)])
    return UNKNOWN


def _unit(unit: str, scale: Scale) -> float:
    if unit in _EMS:
        return _EMS[unit] * scale.em
    return _EMS[unit[1:]] * scale.rem if unit[0] == "r" and unit[1:] in _EMS else _PIXELS.get(unit, UNKNOWN)


def _calculate(name: str, values: list[float]) -> float:
    if any(map(math.isnan, values)):
        return UNKNOWN
    match name, values:
        case "calc" | "-webkit-calc", [value]:
            return value
        case "min", _:
            return min(values)
        case "max", _:
            return max(values)
        case "clamp", [low, value, high]:
            return max(low, min(value, high))
    return UNKNOWN


def _sum(found: list[Token], scale: Scale) -> float:
    found = solid(found)
    if len(found) % 2 == 0:
        return UNKNOWN
    total, term = 0.0, pixels(found[0], scale)
    for operator, operand in zip(found[1::2], found[2::2], strict=True):
        value = pixels(operand, scale)
        if operator == "*":
            term *= value
        elif operator == "/" and value:
            term /= value
        elif operator in ("+", "-"):
            total, term = total + term, value if operator == "+" else -value
        else:
            return UNKNOWN
    return total + term
