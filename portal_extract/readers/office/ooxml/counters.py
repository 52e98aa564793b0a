"""Automatic numbers in the formats that Word and PowerPoint offer."""

from portal_extract.readers.office.ooxml.number_words import cardinal, ordinal, short_ordinal
from portal_extract.text.numerals import format_number
from portal_extract.text.symbols import UNKNOWN

_CSS_STYLES = {
    "decimal": "decimal",
    "decimalHalfWidth": "decimal",
    "decimalFullWidth": "decimal",
    "decimalFullWidth2": "decimal",
    "decimalZero": "decimal-leading-zero",
    "lowerRoman": "lower-roman",
    "upperRoman": "upper-roman",
    "hindiNumbers": "devanagari",
    "thaiNumbers": "thai",
}
# Unlike CSS, Office goes on from z with aa, bb, cc. Each has its style and its number of letters.
_ALPHABETS = {
    "lowerLetter": ("lower-alpha", 26),
    "upperLetter": ("upper-alpha", 26),
    "arabicAlpha": ("arabic-alpha", 28),
    "arabicAbjad": ("arabic-abjad", 28),
}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_SERIES = {
    "chicago": "*†‡§",
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
}
_ENCLOSED = {
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
    "decimalEnclosedParen": "⑴",
    "decimalEnclosedFullstop": "⒈",
}
_MOST_REPEATS = 30  # then Word starts again


def counter(number: int, style: str, language: str = "") -> str:
    """`style` is an ST_NumberFormat, or a custom format such as "001, 002, 003, ...". Others give U+FFFD."""
    if style in _CSS_STYLES:
        return format_number(number, _CSS_STYLES[style])
    if style in ("none", "bullet"):
        return ""
    if number < 1:
        return str(number)
    if style in _ALPHABETS:
        name, size = _ALPHABETS[style]
        return format_number((number - 1) % size + 1, name) * _repeats(number, size)
    if series := _SERIES.get(style):
        return series[(number - 1) % len(series)] * _repeats(number, len(series))
    if style in _ENCLOSED:
        return chr(ord(_ENCLOSED[style]) + number - 1) if number <= 20 else str(number)
    match style:
        case "ordinal":
            return short_ordinal(number, language)
        case "cardinalText":
            return cardinal(number, language).capitalize()
        case "ordinalText":
            return ordinal(number, language).capitalize()
        case "numberInDash":
            return f"- {number} -"
        case "hex":
            return f"{number:X}"
    return _custom(number, style.partition(",")[0])


def _repeats(number: int, size: int) -> int:
    return (number - 1) // size % _MOST_REPEATS + 1


def _custom(number: int, first: str) -> str:
    if first.isdecimal() and len(first) < 10 and int(first) == 1:
        return "".join(chr(ord(first[-1]) - 1 + int(digit)) for digit in str(number).zfill(len(first)))
    if first in ("α", "Α") and number <= 24:
        letter = format_number(number, "lower-greek")
        return letter if first == "α" else letter.upper()
    return UNKNOWN
