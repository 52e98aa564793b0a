"""Carrying the digits of an ODT's lists through conversion, which would turn them into 1, 2, 3.

They travel as Japanese formats, which conversion keeps and the Word reader reads as those digits in a converted ODT.
"""

import re

from portal_extract.readers.office.ooxml.markup import Node
from portal_extract.text.locales import ARABIC_BLOCK

_FORMAT = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}num-format"
_NUMBERED = ("{*}list-level-style-number", "{*}outline-level-style", "{*}notes-configuration")
_STAND_INS = {"١, ٢, ٣, ...": "ｱ, ｲ, ｳ, ...", "۱, ۲, ۳, ...": "ｲ, ﾛ, ﾊ, ..."}
TRUE_DIGITS = {"aiueo": "١", "irohaFullWidth": "۱"}  # by the name that each stand-in has in DOCX
_UNREAD = "가, 나, 다, ..."  # a paragraph that is numbered so sends the file to review
_KEPT = ("أ, ب, ت, ...", "ا, ب, ج, ...")
_LOST = re.compile(rf"(?![0-9０-９])\d|[{ARABIC_BLOCK}\u30a0-\u30ff\uff66-\uff9f]")  # other digits, Arabic script, kana


def disguise_digits(root: Node) -> bool:
    """Tell whether any format was changed."""
    changed = False
    for level in root.iter(*_NUMBERED):
        style = level.get(_FORMAT, "")
        if _LOST.match(style) and style not in _KEPT:
            level.set(_FORMAT, _STAND_INS.get(style, _UNREAD))
            changed = True
    return changed
