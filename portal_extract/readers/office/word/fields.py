"""Fields: the code is never shown, the result is. They nest, and may run over several paragraphs."""

import re

from msgspec import Struct

from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import Node, W, attribute, integer, is_on
from portal_extract.readers.office.word.styles import VAL
from portal_extract.text.symbols import UNKNOWN, symbols

_WITH_UNSHOWN_TEXT = ("IF", "SET", "ASK", "XE", "TC", "TA", "PRIVATE")
_WITH_UNSHOWN_RESULT = ("SET", "ASK")
_VOLATILE = ("DATE", "TIME", "FILENAME", "USERNAME", "PRINTDATE")
# Word works these out as it draws, and stores no result.
_DRAWN = ("LISTNUM", "AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "EQ")
_HEX = re.compile("[0-9A-Fa-f]{1,4}")
_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[0-9a-f]{1,4}|\d{1,4})\b(?:.*?\\f\s*"([^"]*)")?', re.I)


class _Field(Struct):
    form: Node | None
    code: list[str] = []
    is_shown: bool = False


class Fields:
    """The open fields of one story."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._open: list[_Field] = []
        self.muted = 0  # how many open fields are in their code, or in a result that is not shown

    def begin(self, form: Node | None) -> None:
        self._open.append(_Field(form))
        self.muted += 1

    def add_code(self, code: str) -> None:
        if self._open:
            self._open[-1].code.append(code)

    def separate(self) -> None:
        if self._open and not self._open[-1].is_shown:
            keyword = _keyword("".join(self._open[-1].code))
            if keyword not in _WITH_UNSHOWN_RESULT and not self._is_volatile(keyword):
                self._open[-1].is_shown = True
                self.muted -= 1

    def end(self, where: str, *, is_hidden: bool) -> str | None:
        """Close a field. Returns the text that Word draws beside any stored result, or None if that is unknown."""
        if not self._open:
            return ""
        field = self._open.pop()
        self.muted -= not field.is_shown
        code = "".join(field.code)
        keyword = _keyword(code)
        if keyword in _WITH_UNSHOWN_TEXT:
            self._findings.hide(where, "field code", code)
        elif self._is_volatile(keyword):
            self._findings.furniture(where, "field that changes each time the file is opened", keyword)
        if self.muted or is_hidden:
            return ""
        if keyword == "FORMCHECKBOX":
            return _check_box(field.form)
        if field.is_shown and keyword != "FORMDROPDOWN":
            return ""
        return None if keyword in _DRAWN else _drawn(keyword, code, field.form)

    def _is_volatile(self, keyword: str) -> bool:
        return self._findings.converted and keyword in _VOLATILE


def _keyword(code: str) -> str:
    return next(iter(code.split(None, 1)), "").upper()


def _drawn(keyword: str, code: str, form: Node | None) -> str:
    if keyword in ("MACROBUTTON", "GOTOBUTTON"):
        return "".join(code.split(None, 2)[2:]).strip()
    if symbol := _SYMBOL.match(code):
        number = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return _character(number, symbol[2] or "")
    if keyword == "FORMDROPDOWN" and form is not None:
        entries = [entry.get(VAL, "") for entry in form.iter(W + "listEntry")]
        chosen = attribute(form, f"{W}ddList/{W}result", VAL) or attribute(form, f"{W}ddList/{W}default", VAL)
        return "".join(entries[integer(chosen) :][:1])
    return ""


def symbol_of(node: Node) -> str:
    """What a w:sym draws."""
    code = node.get(W + "char", "")
    return _character(int(code, 16), node.get(W + "font", "")) if _HEX.fullmatch(code) else UNKNOWN


def _character(code: int, font: str) -> str:
    """A character given by its number."""
    return symbols(chr(code), font) if 0x20 <= code <= 0xFFFF and not 0xD800 <= code <= 0xDFFF else ""


def _check_box(form: Node | None) -> str:
    for name in ("checked", "default"):
        if form is not None and (state := form.find(f"{W}checkBox/{W}{name}")) is not None:
            return "☒" if is_on(state) else "☐"
    return "☐"
