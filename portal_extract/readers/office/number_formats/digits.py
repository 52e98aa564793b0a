"""Plain, scientific and fractional numbers."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from portal_extract.readers.office.number_formats.tokens import Token, TokenKind

_POINT, _COMMA, _PERCENT, _SLASH = (Token(TokenKind.SIGN, sign) for sign in ".,%/")
_CONTEXT = Context(prec=2000, rounding=ROUND_HALF_UP)
_PADDING = {"0": "0", "?": " ", "#": ""}
_GENERAL_WIDTH = 11
# Up to this many digits, raising a float by a hair rounds it as `_exact` does, and much faster.
_SURE_DIGITS, _NUDGE = 13, 1 + 1e-15
# On the outline of a format, in which n stands for a digit placeholder: a numerator, then a denominator.
_FRACTION = re.compile(r"(?<!n)(n+) */ *(n+|[1-9][1-9n]*)")


def general(value: float) -> str:
    """At most eleven characters of a fraction. A whole number keeps its 15 digits, where Excel would show 1E+11."""
    size = abs(value)
    if size >= 1e15 or 0 < size < 1e-9:
        mantissa, exponent = f"{value:.5E}".split("E")
        return f"{mantissa.rstrip('0').rstrip('.')}E{exponent}"
    short = repr(value + 0.0)
    if len(short) <= _GENERAL_WIDTH and "e" not in short:
        return short.removesuffix(".0")
    whole, decimals = _rounded(size, max(_GENERAL_WIDTH - 1 - len(str(int(size))), 0))
    return "-" * (value < 0) + f"{whole or 0}.{decimals}".rstrip("0").rstrip(".")


def number_writer(tokens: list[Token]) -> Callable[[float], str]:
    kinds = [token.kind for token in tokens]
    if kinds == [TokenKind.GENERAL]:
        return general
    if TokenKind.DIGIT not in kinds or TokenKind.GENERAL in kinds:
        return lambda value: _words(tokens, value)
    outline = "".join(
        "n" if token.kind is TokenKind.DIGIT else token.text[:1].replace("n", "x") or "x" for token in tokens
    )
    if _SLASH in tokens and (fraction := _FRACTION.search(outline)):
        return _Fraction(tokens, fraction).write
    return _Decimal(tokens).write


def _words(tokens: list[Token], value: float) -> str:
    text = "".join(general(abs(value)) if token.kind is TokenKind.GENERAL else token.text for token in tokens)
    return "-" + text if value < 0 and text.strip() else text


def _exact(size: float) -> Decimal:
    """Excel works with 15 digits, so that 2.675 rounds up although its binary value lies below."""
    return Decimal(f"{size:.15g}")


def _rounded(size: float, places: int) -> tuple[str, str]:
    """The digits before the point, with no leading zero, and those after it."""
    text = f"{size * _NUDGE:.{places}f}"
    if len(text) > _SURE_DIGITS:
        text = f"{_CONTEXT.quantize(_exact(size), Decimal(1).scaleb(-places)):f}"
    whole, _, decimals = text.partition(".")
    return whole.lstrip("0"), decimals


class _Whole:
    """Placeholders that are filled from the right; the first takes all the digits that are left."""

    def __init__(self, tokens: list[Token]) -> None:
        places = [index for index, token in enumerate(tokens) if token.kind is TokenKind.DIGIT]
        first, last = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
        self.count = len(places)
        self._before, self._after = _text(tokens[:first]), _text(tokens[last:])
        self._is_grouped = _COMMA in tokens[first:last]
        self._middle = [token for token in tokens[first:last] if token != _COMMA]
        self._is_solid = len(self._middle) == self.count
        self._least = len(_text(self._middle).lstrip("#?"))

    def write(self, digits: str) -> str:
        if self._is_solid:
            digits = digits.zfill(self._least)
            return self._before + (_grouped(digits) if self._is_grouped else digits) + self._after
        pieces = []
        for token in reversed(self._middle):
            if token.kind is TokenKind.DIGIT:
                pieces.append(digits[-1:] or _PADDING[token.text])
                digits = digits[:-1]
            else:
                pieces.append(token.text)
        return self._before + (digits + "".join(reversed(pieces))).lstrip() + self._after


def _text(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)


def _grouped(digits: str) -> str:
    return f"{_grouped(digits[:-3])},{digits[-3:]}" if len(digits) > 3 else digits


class _Decimals:
    """The point, the placeholders that are filled from the left, and the words after them."""

    def __init__(self, tokens: list[Token]) -> None:
        self.count = sum(token.kind is TokenKind.DIGIT for token in tokens)
        self._tokens = tokens
        self._after = _text(tokens[self.count + 1 :])
        self._is_solid = tokens[: self.count + 1] == [_POINT] + [Token(TokenKind.DIGIT, "0")] * self.count

    def write(self, digits: str) -> str:
        if self._is_solid:
            return f".{digits}{self._after}"
        shown = iter(digits.rstrip("0"))
        return "".join(
            [next(shown, _PADDING[text]) if kind is TokenKind.DIGIT else text for kind, text in self._tokens]
        )


def _without_scaling(tokens: list[Token]) -> tuple[list[Token], int]:
    """Commas that close a run of digits each divide by a thousand."""
    kept: list[Token] = []
    thousands = 0
    for index, token in enumerate(tokens):
        following = next((later for later in tokens[index:] if later != _COMMA), _POINT)
        if token == _COMMA and kept and kept[-1].kind is TokenKind.DIGIT and following.kind is not TokenKind.DIGIT:
            thousands += 1
        else:
            kept.append(token)
    return kept, thousands


class _Decimal:
    def __init__(self, tokens: list[Token]) -> None:
        tokens, thousands = _without_scaling(tokens)
        self._factor = float(f"1e{2 * tokens.count(_PERCENT) - 3 * thousands}")
        end = next((index for index, token in enumerate(tokens) if token.kind is TokenKind.EXPONENT), len(tokens))
        point = tokens.index(_POINT) if _POINT in tokens[:end] else end
        self._whole, self._decimals = _Whole(tokens[:point]), _Decimals(tokens[point:end])
        self._exponent_mark = _text(tokens[end : end + 1])
        self._exponent = _Whole(tokens[end + 1 :])

    def write(self, value: float) -> str:
        size = abs(value) * self._factor
        if not math.isfinite(size):
            return general(value)
        exponent = ""
        if self._exponent_mark:
            size, exponent = self._scientific(_exact(size))
        whole, decimals = _rounded(size, self._decimals.count)
        sign = "-" if value < 0 and (whole or decimals.strip("0")) else ""
        return sign + self._whole.write(whole) + self._decimals.write(decimals) + exponent

    def _scientific(self, size: Decimal) -> tuple[float, str]:
        step = max(self._whole.count, 1)  # ##0.0E+0 gives powers of a thousand
        power = size.adjusted() // step * step if size else 0
        if len(_rounded(float(size.scaleb(-power)), self._decimals.count)[0]) > step:
            power += step
        letter, mark = self._exponent_mark[0], self._exponent_mark[1]
        sign = "-" if power < 0 else mark.strip("-")
        return float(size.scaleb(-power)), letter + sign + self._exponent.write(str(abs(power)))


class _Fraction:
    def __init__(self, tokens: list[Token], found: re.Match[str]) -> None:
        self._whole = _Whole(tokens[: found.start()])
        self._after = _text(tokens[found.end() :])
        denominator = _text(tokens[found.start(2) : found.end(2)])
        self._fixed = int(denominator) if found[2][0] != "n" and denominator.isdecimal() else 0
        self._largest = 10 ** min(len(denominator), 7) - 1

    def write(self, value: float) -> str:
        size = Fraction(_exact(abs(value)))
        if self._fixed:
            numerator, denominator = int(size * self._fixed + Fraction(1, 2)), self._fixed
        else:
            numerator, denominator = size.limit_denominator(self._largest).as_integer_ratio()
        sign = "-" if value < 0 and numerator else ""
        whole, numerator = divmod(numerator, denominator) if self._whole.count else (0, numerator)
        if self._whole.count and not numerator:
            return sign + self._whole.write(str(whole)).strip() + self._after
        return f"{sign}{self._whole.write(str(whole or '')).lstrip()}{numerator}/{denominator}{self._after}"
