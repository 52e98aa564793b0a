"""Media queries on the reference screen, and the and/or/not logic that they share with @supports."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import groupby

from portal_extract.readers.html.css.lengths import HEIGHT, UNKNOWN, WIDTH, Scale, is_length, pixels
from portal_extract.readers.html.css.syntax import Token, by_comma, keyword, solid, split, tokens

Truth = bool | None  # None is the "unknown" of Media Queries 4, which `not` leaves unknown

_LENGTHS = {"width": WIDTH, "device-width": WIDTH, "height": HEIGHT, "device-height": HEIGHT}
_NUMBERS: dict[str, float] = _LENGTHS | {
    "aspect-ratio": WIDTH / HEIGHT,
    "device-aspect-ratio": WIDTH / HEIGHT,
    "resolution": 1,
    "-webkit-device-pixel-ratio": 1,
    "-webkit-transform-3d": 1,
    "color": 8,
    "color-index": 0,
    "monochrome": 0,
    "grid": 0,
}
# Our screen's value first, then the feature's other values.
_KEYWORDS = {
    "orientation": "landscape portrait",
    "hover": "hover none",
    "any-hover": "hover none",
    "pointer": "fine coarse none",
    "any-pointer": "fine coarse none",
    "scripting": "none initial-only enabled",
    "update": "fast slow none",
    "display-mode": "browser fullscreen standalone minimal-ui picture-in-picture window-controls-overlay",
    "color-gamut": "srgb p3 rec2020",
    "dynamic-range": "standard high",
    "forced-colors": "none active",
    "overflow-block": "scroll none paged",
    "overflow-inline": "scroll none",
    "prefers-color-scheme": "light dark",
    "prefers-contrast": "no-preference more less custom",
    "prefers-reduced-motion": "no-preference reduce",
    "prefers-reduced-transparency": "no-preference reduce",
}
_DOTS_PER_PIXEL = {"dppx": 1, "x": 1, "dpi": 96, "dpcm": 96 / 2.54}
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_BOUND = re.compile(r"(-webkit-|)(min-|max-|)(.*)", re.S)


@lru_cache(maxsize=1024)
def media_applies(queries: str) -> bool:
    split(queries, declarations=True)  # refuses brackets too deep to evaluate
    found = solid(tokens(queries))
    return not found or any(_query(query) for query in by_comma(found))


def holds_at_width(query: list[Token], width: float) -> Truth:
    """An @container query; None if it asks about anything but the width."""
    return condition(query, partial(_feature, {"width": width, "inline-size": width}))


def _query(found: list[Token]) -> Truth:
    names = [keyword(token) for token in found[:2]]
    if not names or not names[0] or names == ["not", ""]:
        return condition(found, partial(_feature, _NUMBERS))
    if names[0] in ("not", "only"):
        found = found[1:]
    if not found or keyword(found[0]) in ("", "and", "or", "not", "only"):
        return None
    truth: Truth = keyword(found[0]) in ("all", "screen")
    if len(found) > 1:
        if keyword(found[1]) != "and" or len(found) < 3 or any(keyword(token) == "or" for token in found):
            return None
        truth = truth and condition(found[2:], partial(_feature, _NUMBERS))
    return _negate(truth) if names[0] == "not" else truth


def _negate(truth: Truth) -> Truth:
    return None if truth is None else not truth


def condition(found: list[Token], test: Callable[[Token], Truth]) -> Truth:
    """Evaluate `not a`, `a and b` or `a or b`, where `test` answers for each innermost bracket."""
    if len(found) == 2 and keyword(found[0]) == "not":
        return _negate(_operand(found[1], test))
    joiners = {keyword(token) for token in found[1::2]}
    if len(found) % 2 == 0 or joiners not in (set(), {"and"}, {"or"}):
        return None
    truths = [_operand(token, test) for token in found[::2]]
    decisive = joiners == {"or"}
    return decisive if decisive in truths else None if None in truths else not decisive


def _operand(token: Token, test: Callable[[Token], Truth]) -> Truth:
    inner = solid(token.content) if token.type == "() block" else []
    if inner and (inner[0].type == "() block" or keyword(inner[0]) == "not"):
        return condition(inner, test)
    return test(token)


def _feature(numbers: dict[str, float], token: Token) -> Truth:
    found = solid(token.content) if token.type == "() block" else []
    if not found:
        return None
    name = keyword(found[0])
    if len(found) == 1:
        if name in _KEYWORDS:
            return _KEYWORDS[name].split()[0] not in ("none", "no-preference")
        return bool(numbers[name]) if name in numbers else None
    if found[1] != ":":
        return _range(numbers, found)
    if name in _KEYWORDS:
        known = _KEYWORDS[name].split()
        return keyword(found[2]) == known[0] if len(found) == 3 and keyword(found[2]) in known else None
    vendor, bound, rest = _BOUND.findall(name)[0]
    return _compare(numbers, vendor + rest, {"min-": ">=", "max-": "<=", "": "="}[bound], found[2:])


def _range(numbers: dict[str, float], found: list[Token]) -> Truth:
    runs = [list(run) for _, run in groupby(found, lambda token: token in ("<", ">", "="))]
    if len(runs) not in (3, 5) or found[0] in ("<", ">", "="):
        return None
    signs = ["".join(token.value for token in run) for run in runs[1::2]]
    if len(runs) == 3 and keyword(runs[0][0]):
        return _compare(numbers, keyword(runs[0][0]), signs[0], runs[2])
    name = keyword(runs[2][0])
    truth = _compare(numbers, name, signs[0].translate(str.maketrans("<>", "><")), runs[0])
    return truth and _compare(numbers, name, signs[1], runs[4]) if len(runs) == 5 else truth


def _compare(numbers: dict[str, float], name: str, sign: str, found: list[Token]) -> Truth:
    value = _number(name, found)
    if name not in numbers or sign not in _COMPARE or math.isnan(value):
        return None
    return bool(_COMPARE[sign](numbers[name], value))


def _number(name: str, found: list[Token]) -> float:
    if len(found) == 3 and found[1] == "/" and found[0].type == found[2].type == "number" and found[2].value:
        return float(found[0].value / found[2].value)
    if len(found) != 1:
        return UNKNOWN
    token = found[0]
    if name in _LENGTHS or name == "inline-size":
        return pixels(token, Scale()) if is_length(token) else UNKNOWN
    if name == "resolution" and token.type == "dimension":
        return float(token.value / _DOTS_PER_PIXEL.get(token.lower_unit, UNKNOWN))
    return float(token.value) if token.type == "number" else UNKNOWN
