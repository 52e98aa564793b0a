"""The part of a line that differs between its wordings, and the line without that part."""

import glob
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from portal_extract.text.fingerprint import wording, words

FEWEST_WORDINGS = 3  # with only two, two servers may disagree on a rule
_PROSE = 10  # words; a clause that has more beside its moving part says something of its own, and keeps them
_SHARED_WORDS = 3  # so many inside the moving part of every wording are text that stands still
_PIECE = re.compile(r"\t|[^\W\d_]+|\d+|\S")
_CLAUSE_BREAK = re.compile(r"(\t|\s*[|·•()]\s*|\s[–—-]\s|(?<=[.;!?؟؛])\s)")
_FIGURE = "0"

Span = tuple[int, int]


class _Token(NamedTuple):
    """A word, a sign, or a figure: a number, a date or a time, with all of its words and signs."""

    text: str
    span: Span
    is_figure: bool


@lru_cache(maxsize=4096)
def _tokens(line: str) -> tuple[_Token, ...]:
    tokens: list[_Token] = []
    last_figure = None  # its place in `tokens`, while only a figure's own signs follow it
    for piece in _PIECE.finditer(line):
        text, (start, end) = piece[0], piece.span()
        if not words(text) or wording(text):
            tokens.append(_Token(text, (start, end), is_figure=False))
            last_figure = last_figure if text in ".,:/-+،٫٬" else None
            continue
        if last_figure is not None:
            start = tokens[last_figure].span[0]
            del tokens[last_figure:]
        last_figure = len(tokens)
        tokens.append(_Token(line[start:end], (start, end), is_figure=True))
    return tuple(tokens)


def shape(line: str) -> str:
    """The line without the values of its figures."""
    return " ".join(_FIGURE if token.is_figure else token.text for token in _tokens(line))


def moving_spans(seen: Sequence[str], line: str, like: str) -> list[Span]:
    """Where `line` has what moves between the wordings `seen`. Empty if it also differs from `like` elsewhere."""
    if len(set(seen)) < FEWEST_WORDINGS:
        return []
    if len(set(map(shape, seen))) == 1:
        return _moving_figures(seen, line, like)
    return _moving_words(seen, line)


def _moving_figures(seen: Sequence[str], line: str, like: str) -> list[Span]:
    """A figure moves if it changed at every step. Another one in the same line, such as a fee, is still compared."""
    if not shape(line) == shape(like) == shape(seen[0]):
        return []
    spans = []
    for token, other, *earlier in zip(_tokens(line), _tokens(like), *map(_tokens, seen), strict=True):
        values = [each.text for each in earlier]
        if len(set(values)) >= FEWEST_WORDINGS and all(one != following for one, following in pairwise(values)):
            spans.append(token.span)
        elif token.text != other.text:
            return []
    return spans


def _moving_words(seen: Sequence[str], line: str) -> list[Span]:
    """All that lies between the start and the end that the wordings share."""
    texts = [[token.text for token in _tokens(each)] for each in seen]
    head = _common_start(texts)
    tail = _common_start([each[len(head) :][::-1] for each in texts])[::-1]
    middles = [each[len(head) : len(each) - len(tail)] for each in texts]
    # What changed once was amended, unless it is the unit of a figure: "5 minutes", then "2 hours".
    is_unit = all(len(each) == 2 and each[0].isdigit() for each in middles)
    starts, ends = [each[:1] for each in middles], [each[-1:] for each in middles]
    if not is_unit and any(len(list(groupby(each))) < FEWEST_WORDINGS for each in (starts, ends, map(shape, seen))):
        return []
    shared = set.intersection(*map(set, middles))
    if sum(map(str.isalpha, shared)) >= _SHARED_WORDS or any(each[0].isdigit() for each in shared):
        return []
    tokens = _tokens(line)
    own, end = [token.text for token in tokens], len(tokens) - len(tail)
    if end <= len(head) or own[: len(head)] != head or own[end:] != tail:
        return []
    return [(tokens[len(head)].span[0], tokens[end - 1].span[1])]


def _common_start(texts: list[list[str]]) -> list[str]:
    return [tokens[0] for tokens in takewhile(lambda tokens: len(set(tokens)) == 1, zip(*texts, strict=False))]


def without(line: str, spans: Sequence[Span], first: str) -> str:
    """The line less the clauses or cells that hold these spans. `first` is its earliest known wording."""
    moving = {place for start, end in spans for place in range(start, end)}
    pieces, start = [], 0
    for number, piece in enumerate(_CLAUSE_BREAK.split(line)):  # clauses, and the breaks between them
        is_moving = [place in moving for place in range(start, start + len(piece))]
        start += len(piece)
        pieces.append(_clause_without(piece, is_moving, first) if number % 2 == 0 and any(is_moving) else piece)
    return "\t".join(map(_tidy, "".join(pieces).split("\t"))).rstrip("\t")


def _clause_without(clause: str, is_moving: list[bool], first: str) -> str:
    """The words around a moving part go with it only if they are a mere label, which nobody has amended."""
    stretches = groupby(zip(is_moving, clause, strict=True), lambda pair: pair[0])
    rest = "".join("…" if moves else "".join(character for _, character in each) for moves, each in stretches)
    if len(words(rest)) > _PROSE or any(map(str.isdigit, rest)):
        return rest
    pattern = "*".join(map(glob.escape, rest.strip().split("…")))
    is_unamended = any(fnmatchcase(each.strip(), pattern) for each in _CLAUSE_BREAK.split(first))
    return "" if is_unamended or not words(rest) else rest


def _tidy(cell: str) -> str:
    """Without the brackets and bars that stood around a clause."""
    cell = re.sub(r"\(\s*\)|([|·•–—])\s*(?=\1)", "", cell)
    cell = re.sub(r"^[\s|·•–—]+|(?:[\s|·•–—]|\s-)+$|\s+(?=\.$)", "", cell)
    return " ".join(cell.split()) if words(cell) else ""
