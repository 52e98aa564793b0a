"""Removal of the characters that no reader sees and that carry no meaning."""

import re

from portal_extract.model import Element

# The two joiners, U+200C and U+200D, are not here: they are part of Persian spelling.
INVISIBLE = (
    r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f"  # controls
    r"\xad\u200b\u2060-\u2064\ufeff"  # soft hyphen, zero-width space, word joiner, byte order mark
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # direction marks, embeddings, overrides and isolates
    r"\ud800-\udfff\ufff9-\ufffb\ufffe\uffff"  # lone surrogates, annotation marks, noncharacters
    r"\U000e0000-\U000e007f"  # tag characters, which can spell a whole hidden message
)
_OTHER_BREAKS = r"\r\v\f\x85\u2028\u2029"
_UNWANTED = re.compile(f"[{INVISIBLE}{_OTHER_BREAKS}]")
_BREAK = re.compile(rf"\r\n|[{_OTHER_BREAKS}]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPACES = re.compile("  +")
_SHOWS_SOMETHING = re.compile(r"[^\s\u200c\u200d]")


def clean(text: str) -> str:
    """The text without invisible characters, and with every kind of line break as a newline."""
    if text.isprintable() or not _UNWANTED.search(text):
        return text
    return _UNWANTED.sub("", _BREAK.sub("\n", text))


def clean_line(text: str) -> str:
    return " ".join(clean(text).split())


def clean_elements(elements: list[Element]) -> list[Element]:
    """Clean each element in place, and keep those that still show something."""
    kept = []
    for element in elements:
        text = element.text
        if text.isprintable():
            shows = text.strip()
        else:
            if _UNWANTED.search(text):
                _clean_element(element)
            shows = element.text if _SHOWS_SOMETHING.search(element.text) else ""
        if shows:
            kept.append(element)
    return kept


def _clean_element(element: Element) -> None:
    if element.rows is not None:
        lines = ["\t".join(map(clean_line, line.split("\t"))).rstrip("\t") for line in element.text.split("\n")]
        element.rows = [list(map(clean_line, row)) for row, line in zip(element.rows, lines, strict=True) if line]
        element.header_rows = sum(map(bool, lines[: element.header_rows]))
        element.text = "\n".join(filter(None, lines))
    elif element.type == "CodeSnippet":
        element.text = clean(element.text)
    else:
        element.text = _SPACES.sub(" ", clean(element.text)).strip()
        element.marker = clean(element.marker).strip()


def printable(text: str) -> str:
    """Portal text stays text: escape what a terminal would obey, and what would make it read backwards."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def quoted(text: str, most: int = 80) -> str:
    """The start of a text, for a message."""
    return f'"{text[:most]}…"' if len(text) > most else f'"{text}"'
