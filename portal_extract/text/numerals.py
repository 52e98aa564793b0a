"""List and article numbers as displayed, by CSS counter-style name, and the terms of formulas."""

import re

_ONE_TERM = re.compile(r"[\w.,٫]*|\([^()]*\)")
_LATIN = "abcdefghijklmnopqrstuvwxyz"
# The code point of zero in each script.
_ZEROS = {"decimal": 0x30, "arabic-indic": 0x660, "persian": 0x6F0, "urdu": 0x6F0, "devanagari": 0x966, "thai": 0xE50}
ALPHABETS = {
    "lower-alpha": _LATIN,
    "lower-latin": _LATIN,
    "upper-alpha": _LATIN.upper(),
    "upper-latin": _LATIN.upper(),
    "lower-greek": "αβγδεζηθικλμνξοπρστυφχψω",
    "arabic-abjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "arabic-alpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "persian-abjad": "ابجدهوزحطیکلمنسعفصقرشتثخذضظغ",
    "persian-alpha": "ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی",
    "persian-alphabetic": "ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی",
}
_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"), (40, "XL")),
    *((10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)
STYLES = frozenset({*_ZEROS, *ALPHABETS, "decimal-leading-zero", "lower-roman", "upper-roman"})


def format_number(number: int, style: str) -> str:
    """An unknown style, or a number outside its range, gives decimal digits, as in CSS."""
    if style in _ZEROS:
        return str(number).translate({0x30 + digit: _ZEROS[style] + digit for digit in range(10)})
    if style in ALPHABETS and number > 0:
        return _alphabetic(number, ALPHABETS[style])
    if style in ("lower-roman", "upper-roman") and 0 < number < 4000:
        return _roman(number) if style == "upper-roman" else _roman(number).lower()
    if style == "decimal-leading-zero":
        return f"{number:02}"
    return str(number)


def as_one_term(text: str) -> str:
    """In brackets where it needs them, to stand above a fraction's bar or under a root that is written on one line."""
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _alphabetic(number: int, letters: str) -> str:
    written = ""
    while number:
        number, index = divmod(number - 1, len(letters))
        written = letters[index] + written
    return written


def _roman(number: int) -> str:
    written = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        written += letters * count
    return written
