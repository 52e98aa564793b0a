"""Characters as they are drawn: symbol fonts, raised and lowered digits, and white space."""

import re

BULLET = "•"
UNKNOWN = "\ufffd"
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
    **dict(enumerate("⟩∫", 0xF1)),
}
# Of the picture fonts, the signs that carry a meaning in a text: ticks, boxes, arrows and numbers.
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": {
        **dict(zip(b" (*JKLlnopqruvx", " ☎✉☺😐☹●■☐☐☐☐◆❖☒", strict=True)),
        **dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x80)),
        0xA1: "○",
        0xA7: "▪",
        0xA8: "☐",
        0xAB: "★",
        0xD8: "➢",
        **dict(enumerate("←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳", 0xDF)),
        **dict(enumerate("✗✓☒☑", 0xFB)),
    },
    "wingdings 2": {**dict(zip(b" OPQRST", " ✗✓☒☑☒☒", strict=True)), 0xA3: "☐"},
    "wingdings 3": {0x20: " "},
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
}
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_PLAIN = "0123456789+-−=()"
_SCRIPTS = {
    "superscript": ("^", str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")),
    "subscript": ("_", str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
_NUMBER_END = re.compile(r"(?:\d[.,٫]?|[⁰¹²³⁴-⁻₀-₋])$")
_NUMBER_START = re.compile(r"[-+−]?\d|[-+−]$")
_SPACES = re.compile(r"[ \t\r]+")


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def symbols(text: str, font: str) -> str:
    """What a symbol font draws for its codes, which are stored as they are or moved to U+F0xx."""
    table = _FONTS.get(font.lower())
    if table is None:
        return _PRIVATE.sub(UNKNOWN, text)
    missing = UNKNOWN if table is _SYMBOL else BULLET  # the others hold ornaments
    return "".join(table.get(ord(c) & 0xFF, missing) if " " < c <= "\xff" or _PRIVATE.match(c) else c for c in text)


def bullet(text: str, font: str) -> str:
    return "◦" if text == "o" and font == "Courier New" else symbols(text, font).replace(UNKNOWN, BULLET)


def scripted(text: str, script: str) -> str:
    """Text as a superscript or subscript, in Unicode's own characters where it has them."""
    sign, table = _SCRIPTS[script]
    if not text.strip(_PLAIN + " ,"):
        return text.translate(table)
    return sign + text if len(text) == 1 or text.isdigit() else f"{sign}({text})"


def after(pieces: list[str], text: str, script: str) -> str:
    """Raised or lowered text that follows `pieces`: 10 and a raised 3 are not 103, but 1 and "er" are 1er."""
    if script in _SCRIPTS and _NUMBER_START.match(text) and _NUMBER_END.search("".join(pieces[-2:])[-2:]):
        return scripted(text, script)
    return text


def note_reference(pieces: list[str], mark: str) -> str:
    """The raised mark of a note, kept apart from one just before it."""
    raised = scripted(mark, "superscript") if mark.strip("*†‡§") else mark
    return " " + raised if raised and pieces and pieces[-1].endswith(tuple("⁰¹²³⁴⁵⁶⁷⁸⁹")) else raised


def tidy(text: str) -> str:
    """Single spaces, and no empty lines. Tabs go too, since in delivered text they part table cells."""
    if "  " in text or "\t" in text or "\n" in text:
        return "\n".join(filter(None, (line.strip() for line in _SPACES.sub(" ", text).split("\n"))))
    return text.strip()
