"""Numbers in a counter style: a predefined one, or one that @counter-style defines."""

from portal_extract.readers.html.css.syntax import MAX_DEPTH, by_comma, keyword, words
from portal_extract.text.numerals import STYLES, format_number

BULLETS = ("none", "disc", "circle", "square", "disclosure-open", "disclosure-closed")
# The others in STYLES are names that Chromium does not know, and so draws as decimal.
_PREDEFINED = STYLES - {name for name in STYLES if name.startswith(("arabic-a", "persian-"))}
_LONGEST = 120  # symbols; past this Chromium falls back too


class CounterStyles:
    def __init__(self, defined: dict[str, dict[str, str]]) -> None:
        self._defined = defined

    def marker(self, number: int, style: str) -> str:
        if style not in self._defined:
            return _predefined(number, style) + "."
        rule = self._rule(style)
        prefix, suffix = ("".join(_symbols(rule.get(*each))) for each in (("prefix", ""), ("suffix", '"."')))
        return prefix + self.written(number, style) + suffix

    def written(self, number: int, style: str = "decimal") -> str:
        for _ in range(MAX_DEPTH):
            if style not in self._defined:
                return _predefined(number, style)
            rule = self._rule(style)
            text = _in_system(number, rule) if _in_range(number, rule.get("range", "")) else None
            if text is not None:
                pad = words(rule.get("pad", ""))
                width = next((int(min(token.value, _LONGEST)) for token in pad if token.type == "number"), 0)
                return "".join(_symbols(rule.get("pad", ""))) * (width - len(text)) + text
            style = rule.get("fallback", "decimal")
        return str(number)

    def _rule(self, style: str) -> dict[str, str]:
        """Its descriptors with those of the styles that it extends. A predefined style is a system of its own."""
        rule: dict[str, str] = {}
        for _ in range(MAX_DEPTH):
            if style not in self._defined or style.lower() in (*BULLETS, "decimal"):
                break
            rule = self._defined[style] | rule
            system = self._defined[style].get("system", "symbolic").split()
            if len(system) != 2 or system[0] != "extends":
                return rule | {"system": " ".join(system)}
            style = system[1]
        return rule | {"system": f"predefined {style.lower()}"}


def _predefined(number: int, style: str) -> str:
    style = style.lower()
    return format_number(number, style) if style in _PREDEFINED else "" if style in BULLETS else str(number)


def _symbols(text: str) -> list[str]:
    return [token.value for token in words(text) if token.type in ("string", "ident")] if text else []


def _in_range(number: int, text: str) -> bool:
    ranges = [pair for pair in by_comma(words(text)) if len(pair) == 2] if text else []
    return not ranges or any(
        (keyword(low) or (low.type == "number" and low.value <= number))
        and (keyword(high) or (high.type == "number" and number <= high.value))
        for low, high in ranges
    )


def _in_system(number: int, rule: dict[str, str]) -> str | None:
    system, _, argument = rule["system"].partition(" ")
    if system == "predefined":
        return _predefined(number, argument)
    if system == "additive":
        return _additive(number, rule.get("additive-symbols", ""))
    symbols = _symbols(rule.get("symbols", ""))
    base = len(symbols)
    if system == "cyclic" and base:
        return symbols[(number - 1) % base]
    if system == "fixed":
        index = number - (int(argument) if argument.removeprefix("-").isdecimal() and len(argument) < 10 else 1)
        return symbols[index] if 0 <= index < base else None
    if system == "symbolic" and 0 < number <= base * _LONGEST:
        return symbols[(number - 1) % base] * ((number - 1) // base + 1)
    if base > 1 and (system == "numeric" or (system == "alphabetic" and number > 0)):
        text, rest = "", abs(number)
        while rest or not text:
            rest, digit = divmod(rest - (system == "alphabetic"), base)
            text = (symbols[digit] or "\u200b") + text
        return "-" * (number < 0) + text
    return None


def _additive(number: int, pairs: str) -> str | None:
    text = ""
    for pair in by_comma(words(pairs)):
        weight = next((token.int_value for token in pair if token.type == "number"), None)
        symbol = next((token.value for token in pair if token.type in ("string", "ident")), "")
        if weight and 0 < number // weight <= _LONGEST:
            text += symbol * (number // weight)
            number %= weight
    return text if text and not number else None
