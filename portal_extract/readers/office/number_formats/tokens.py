"""A format code, cut into sections and their tokens."""

import re
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, field

from portal_extract.readers.office.number_formats.locales import Locale, read_locale
from portal_extract.readers.office.ooxml.colours import indexed_colour


class TokenKind(Enum):
    LITERAL = auto()
    DIGIT = auto()  # 0, # or ?
    SIGN = auto()  # a point, comma, percent sign or slash, whose meaning depends on its neighbours
    EXPONENT = auto()
    GENERAL = auto()
    TEXT = auto()
    DATE = auto()


class Token(NamedTuple):
    kind: TokenKind
    text: str


class FormatSection(Struct):
    tokens: list[Token] = []
    condition: tuple[str, float] | None = None
    colour: str = ""
    locale: Locale = field(default_factory=Locale)


_TOKEN = re.compile(
    r"""(?P<end>;) | "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | (?P<space>_.) | (?P<fill>\*.)
    | (?P<DATE>\[(?:h+|m+|s+)\] | am/pm | a/p | y+ | m+ | d+ | h+ | s+ | e+(?![+-])) | \[(?P<bracket>[^\]]*)\]
    | (?P<calendar>b[12]) | (?P<GENERAL>general) | (?P<EXPONENT>e[+-]) | (?P<DIGIT>[0#?]) | (?P<SIGN>[.,%/])
    | (?P<TEXT>@) | (?P<LITERAL>.)""",
    re.I | re.S | re.X,
)
_CONDITION = re.compile(r"(<=|>=|<>|[<>=])\s*(-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)", re.I | re.A)
_COLOUR_NAMES = ("black", "white", "red", "green", "blue", "yellow", "magenta", "cyan")


def sections_of(code: str) -> list[FormatSection]:
    sections = [FormatSection()]
    for match in _TOKEN.finditer(code):
        section, name = sections[-1], match.lastgroup or ""
        if name == "end":
            sections.append(FormatSection())
        elif name in ("quoted", "escaped"):
            section.tokens.append(Token(TokenKind.LITERAL, match[name]))
        elif name == "space":
            section.tokens.append(Token(TokenKind.LITERAL, " "))
        elif name == "fill":  # repeated to the width of the cell; only a gap after a word has a meaning
            follows_word = "".join(token.text for token in section.tokens)[-1:].isalpha()
            section.tokens.append(Token(TokenKind.LITERAL, " " * follows_word))
        elif name == "bracket":
            _read_bracket(match[name], section)
        elif name == "calendar":
            section.locale.calendar = "hijri" if match[0].endswith("2") else "gregorian"
        else:
            section.tokens.append(Token(TokenKind[name], match[0]))
    for section in sections:
        if Token(TokenKind.DIGIT, "#") in section.tokens:  # no date has one, so letters are a unit, as in "#,##0 DH"
            section.tokens = [
                Token(TokenKind.LITERAL, t.text) if t.kind is TokenKind.DATE else t for t in section.tokens
            ]
    return sections


def _read_bracket(content: str, section: FormatSection) -> None:
    name = content.lower()
    if content.startswith("$"):
        currency, _, locale = content[1:].partition("-")
        section.tokens.append(Token(TokenKind.LITERAL, currency))
        read_locale(locale, section.locale)
    elif condition := _CONDITION.fullmatch(content):
        section.condition = condition[1], float(condition[2])
    elif name in _COLOUR_NAMES:
        section.colour = indexed_colour(_COLOUR_NAMES.index(name))
    elif numbered := re.fullmatch(r"color ?([0-9]{1,2})", name):
        section.colour = indexed_colour(int(numbered[1]) + 7)
