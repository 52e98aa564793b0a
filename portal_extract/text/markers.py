"""The markers of list items, such as "(a)", "1." and "أ-"."""

import re

from portal_extract.text.locales import ARABIC_LETTERS

_LABEL = rf"(?:\d{{1,3}}[a-z]?|[a-zA-Z]{{1,2}}|[ivx]{{2,6}}|[{ARABIC_LETTERS}]ـ?|الف)"
_MARKER = re.compile(rf"\u200c?(?:\( ?{_LABEL} ?\)|{_LABEL} ?[.)°–-]|[•◦▪●–—-])")
_LONGEST_MARKER = 8  # characters
_STARTS_ITEM = re.compile(rf"{_MARKER.pattern}(?: |(?<!\d[.-])$|(?=[{ARABIC_LETTERS}]))|\d{{1,2}}[.-]\d")


def is_marker(text: str) -> bool:
    if len(text) > _LONGEST_MARKER or not _MARKER.fullmatch(text):
        return False
    return not (text[-1] == "." and text[:2].isalpha())  # not "No." or "Dr."


def starts_item(text: str) -> bool:
    return bool(_STARTS_ITEM.match(text))
