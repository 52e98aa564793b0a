"""Automatic numbers in the formats that Word and PowerPoint offer."""

from portal_extract.readers.office.ooxml.number_words import cardinal, ordinal, short_ordinal
from portal_extract.text.numerals import ALPHABETS, format_number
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
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
# Unlike CSS, Office goes on from z with aa, bb, cc.
_SERIES = {
    "lowerLetter": ALPHABETS["lower-alpha"],
    "upperLetter": ALPHABETS["upper-alpha"],
    "arabicAlpha": ALPHABETS["arabic-alpha"],
    "arabicAbjad": ALPHABETS["arabic-abjad"],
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
    if series := _SERIES.get(style):
        rounds, place = divmod(number - 1, len(series))
        return series[place] * (rounds % _MOST_REPEATS + 1)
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


def _custom(number: int, first: str) -> str:
    if first.isdecimal() and len(first) < 10 and int(first) == 1:
        return "".join(chr(ord(first[-1]) - 1 + int(digit)) for digit in str(number).zfill(len(first)))
    if first in ("α", "Α") and number <= 24:
        letter = format_number(number, "lower-greek")
        return letter if first == "α" else letter.upper()
    return UNKNOWN
