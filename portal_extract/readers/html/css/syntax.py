"""Cutting CSS into rules and declarations. Tokenising is slow, so it is left for the few pieces that matter."""

import re
from typing import Any

import tinycss2

from portal_extract.errors import DocumentError, refusal
from portal_extract.reasons import Reason

Token = Any  # a tinycss2 node
MAX_DEPTH = 40  # of blocks, brackets and var() chains; keeps every recursion over CSS shallow

STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
COMMENT = r"/\*.*?(?:\*/|\Z)"
_PLAIN = r"""[^][(){}"'/\\]++"""
_ATOM = rf"""{STRING}|{COMMENT}|/|\\.?|(?<=[uU][rR][lL])\(\s*+(?!["'])(?:[^)\\]++|\\.)*+\)?"""
# Brackets that nest little are skipped by the pattern itself, which is many times quicker than `closing`.
BRACKETS = rf"\[(?:{_PLAIN}|{STRING}|/(?!\*))*+\]"
_INNER_PARENTHESES = rf"\((?:{_PLAIN}|{_ATOM}|{BRACKETS}|\({_PLAIN}\))*+\)"
PARENTHESES = rf"\((?:{_PLAIN}|{_ATOM}|{BRACKETS}|{_INNER_PARENTHESES})*+\)"
_OPAQUE = rf"{_ATOM}|{PARENTHESES}|{BRACKETS}"
_FLAT = rf"(?:{_PLAIN}|{_OPAQUE})*+"
_UP_TO_STOP = rf"""(?:[^][(){{}};"'/\\]++|{_OPAQUE})*+"""
_SPACE = rf"(?:[ \t\r\n\f]++|{COMMENT}|<!--|-->)*+"
_PIECE = re.compile(rf"({_UP_TO_STOP})(?:\{{({_FLAT})\}}{_SPACE})?", re.S)  # up to a stop, or a whole flat rule
_TO_BRACKET = re.compile(rf"{_FLAT}(?:\{{{_FLAT}\}}{_FLAT})*+".replace(_OPAQUE, rf"{_ATOM}|\({_PLAIN}\)"), re.S)
_BLANK = re.compile(_SPACE, re.S)
_SIMPLE_DECLARATIONS = re.compile(r"""(?:[^][(){}"'/\\<]++|/(?!\*)|\([^][(){}"'\\;*]*+\))*+""")
_STRING_OR_COMMENT = re.compile(rf"({STRING})|{COMMENT}", re.S)
_CLOSERS = {"{": "}", "(": ")", "[": "]"}
_PLAIN_NAME = re.compile(r"[\w-]+")
_AT_RULE = re.compile(r"@([\w-]*)(.*)", re.S)


def too_deep() -> DocumentError:
    return refusal(
        Reason.LIMIT_EXCEEDED, "a style rule is nested too deep to read; list its sheet in ignore_stylesheets"
    )


def _skip(pattern: re.Pattern[str], css: str, position: int) -> int:
    match = pattern.match(css, position)
    return match.end() if match else position


def closing(css: str, opening: int) -> int:
    """The position of the bracket that closes the one at `opening`; the end of the text closes all."""
    awaited = [_CLOSERS[css[opening]]]
    position = opening
    while awaited:
        position = _skip(_TO_BRACKET, css, position + 1)
        if position >= len(css):
            return len(css)
        if css[position] == awaited[-1]:
            awaited.pop()
        elif css[position] in _CLOSERS:
            awaited.append(_CLOSERS[css[position]])
            if len(awaited) > MAX_DEPTH:
                raise too_deep()
    return position


def split(css: str, *, declarations: bool) -> list[tuple[str, str | None]]:
    """Each rule as (prelude, block), each declaration or statement as (text, None).

    Outside a style rule a semicolon ends only an at-rule, so a stray one spoils the next selector, as in a browser.
    """
    pieces: list[tuple[str, str | None]] = []
    start = position = _skip(_BLANK, css, 0)
    while piece := _PIECE.match(css, position):
        position = piece.end()
        if (block := piece[2]) is not None:
            pieces.append((css[start : piece.end(1)], block))
            start = position
            continue
        if position >= len(css):
            break
        stop = css[position]
        if stop == "{":
            end = closing(css, position)
            pieces.append((css[start:position], css[position + 1 : end]))
            start = position = _skip(_BLANK, css, end + 1)
        elif stop == ";" and (declarations or css[start] == "@"):
            pieces.append((css[start:position], None))
            start = position = _skip(_BLANK, css, position + 1)
        else:
            position = (closing(css, position) if stop in _CLOSERS else position) + 1
    if start < len(css):
        pieces.append((css[start:], None))
    return pieces


def declarations_in(block: str) -> list[str]:
    """The declarations of a block, without the rules that are nested in it."""
    if _SIMPLE_DECLARATIONS.fullmatch(block):
        return block.split(";")
    return [text for text, inner in split(block, declarations=True) if inner is None]


def without_comments(css: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or " ", css) if "/*" in css else css


def at_rule(prelude: str) -> tuple[str, str]:
    """The keyword and the rest of an at-rule's prelude; the keyword is empty for any other rule."""
    match = _AT_RULE.match(prelude)
    return (match[1].lower(), match[2].strip()) if match else ("", prelude)


def name_and_value(declaration: str) -> tuple[str, str]:
    """The name is empty if this is no declaration."""
    name, colon, value = declaration.partition(":")
    if not colon:
        return "", ""
    name = name.strip()
    if not _PLAIN_NAME.fullmatch(name):
        found = words(name)
        name = found[0].value if len(found) == 1 and found[0].type == "ident" else ""
    return name if name.startswith("--") else name.lower(), value.strip()


def descriptors(block: str) -> dict[str, str]:
    return dict(name_and_value(text) for text, _ in split(block, declarations=True))


def tokens(css: str) -> list[Token]:
    return list(tinycss2.parse_component_value_list(css, skip_comments=True))


def solid(found: list[Token]) -> list[Token]:
    return [token for token in found if token.type != "whitespace"]


def words(css: str) -> list[Token]:
    return solid(tokens(css))


def by_comma(found: list[Token]) -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    for token in found:
        if token.type == "literal" and token.value == ",":
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def keyword(token: Token) -> str:
    return token.lower_value if token.type == "ident" else ""


def function(token: Token) -> str:
    return token.lower_name if token.type == "function" else ""


def text_of(found: list[Token]) -> str:
    return str(tinycss2.serialize(found)).strip()
