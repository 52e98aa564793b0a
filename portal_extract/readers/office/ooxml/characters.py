"""Characters as they are drawn: bullets, raised and lowered digits, and white space."""

import re

from portal_extract.text.symbols import BULLET, UNKNOWN, symbols

_PLAIN = "0123456789+-−=()"
_SCRIPTS = {
    "superscript": ("^", str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")),
    "subscript": ("_", str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
_NUMBER_END = re.compile(r"(?:\d[.,٫]?|[⁰¹²³⁴-⁻₀-₋])$")
_NUMBER_START = re.compile(r"[-+−]?\d|[-+−]$")
_SPACES = re.compile(r"[ \t\r]+")


def bullet(text: str, font: str) -> str:
    return "◦" if text == "o" and font == "Courier New" else symbols(text, font).replace(UNKNOWN, BULLET)


def scripted(text: str, script: str) -> str:
    """Text as a superscript or subscript, in Unicode's own characters where it has them."""
    sign, table = _SCRIPTS[script]
    if not text.strip(_PLAIN + " ,"):
        return text.translate(table)
    return sign + text if len(text) == 1 or text.isdigit() else f"{sign}({text})"


def after(pieces: list[str], text: str, script: str, last_script: str) -> str:
    """Text that follows `pieces`, where either may be raised or lowered, so that two numbers never become one.

    10 and a raised 3 are not 103, and a raised 2 and a plain 10 are not 210. But 1 and "er" are 1er.
    """
    if script in _SCRIPTS and _NUMBER_START.match(text) and _NUMBER_END.search("".join(pieces[-2:])[-2:]):
        return scripted(text, script)
    are_digits = script != last_script and pieces and pieces[-1][-1:].isdecimal() and text[:1].isdecimal()
    return " " + text if are_digits else text


def after_struck(before: str, struck: str, text: str) -> str:
    """Text that follows struck-out text. Two words stay apart if the space between them was struck out too."""
    had_space = struck[:1].isspace() or struck[-1:].isspace()
    return " " + text if had_space and before[-1:].strip("([«“") and text[:1].isalnum() else text


def note_reference(pieces: list[str], mark: str) -> str:
    """The raised mark of a note, kept apart from one just before it. After a number it would read as a power."""
    if mark and pieces and pieces[-1][-1:].isdecimal():
        return f"[{mark}]"
    raised = scripted(mark, "superscript") if mark.strip("*†‡§") else mark
    return " " + raised if raised and pieces and pieces[-1].endswith(tuple("⁰¹²³⁴⁵⁶⁷⁸⁹")) else raised


def tidy(text: str) -> str:
    """Single spaces, and no empty lines. Tabs go too, since in delivered text they separate table cells."""
    if "  " in text or "\t" in text or "\n" in text:
        return "\n".join(filter(None, (line.strip() for line in _SPACES.sub(" ", text).split("\n"))))
    return text.strip()
