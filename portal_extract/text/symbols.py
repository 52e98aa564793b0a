"""What the symbol fonts of Windows draw for their codes."""

import re

BULLET = "•"
UNKNOWN = "\ufffd"
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
    **dict(enumerate("⟩∫", 0xF1)),
}
_CIRCLED_NUMBERS = "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"
# Of the picture fonts, the signs that carry a meaning in a text: ticks, boxes, arrows and numbers.
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": {
        **dict(zip(b" (*JKLlnopqruvx", " ☎✉☺😐☹●■☐☐☐☐◆❖☒", strict=True)),
        **dict(enumerate(_CIRCLED_NUMBERS, 0x80)),
        0xA1: "○",
        0xA7: "▪",
        0xA8: "☐",
        0xAB: "★",
        0xD8: "➢",
        **dict(enumerate("←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳", 0xDF)),
        **dict(enumerate("✗✓☒☑", 0xFB)),
    },
    "wingdings 2": {
        **dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True)),
        **dict(enumerate(_CIRCLED_NUMBERS, 0x69)),
    },
    "wingdings 3": {0x20: " "},
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
    "bookshelf symbol 7": dict(zip(b" p", " ✓", strict=True)),
}
_MOVED = re.compile("[\uf020-\uf0ff]")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_ORNAMENT_FONTS = ("opensymbol", "starsymbol")  # LibreOffice's, which have only their ornaments at private codes


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def symbols(text: str, font: str) -> str:
    """What a symbol font draws for its codes, which are stored as they are or moved to U+F0xx."""
    table = _FONTS.get(font := font.lower())
    if table is not None:
        missing = UNKNOWN if table is _SYMBOL else BULLET  # the others hold ornaments
        text = "".join(table.get(ord(c) & 0xFF, missing) if " " < c <= "\xff" or _MOVED.match(c) else c for c in text)
    return _PRIVATE.sub(BULLET if font in _ORNAMENT_FONTS else UNKNOWN, text) if _PRIVATE.search(text) else text


def pasted_symbols(text: str, font: str = "") -> str:
    """Text whose `font` is only for its signs at U+F0xx. With no symbol font, Windows draws those in Wingdings."""
    if not text.isascii():
        text = _MOVED.sub(lambda sign: symbols(sign[0], font if is_symbol_font(font) else "wingdings"), text)
    return symbols(text, "")
