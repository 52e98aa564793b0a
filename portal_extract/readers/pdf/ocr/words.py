"""The words of one line: letters from Tesseract, digits and punctuation from the symbol network."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

import cv2
import numpy as np

from portal_extract.readers.pdf.ocr import numbers
from portal_extract.readers.pdf.ocr.engine import Tesseract, Word
from portal_extract.readers.pdf.ocr.languages import Languages
from portal_extract.readers.pdf.ocr.lines import Line
from portal_extract.readers.pdf.ocr.pixels import Image
from portal_extract.readers.pdf.ocr.symbols import EASTERN, Kind, Span
from portal_extract.readers.pdf.page import Unit

_LETTERS = (Kind.ARABIC, Kind.LATIN)
_NOT_ARABIC = re.compile(r"[^\u0621-\u063f\u0641-\u0652\u0670-\u06d3\u200c]")
_PERSIAN = str.maketrans(EASTERN + "يىك", "۰۱۲۳۴۵۶۷۸۹ییک")
_JOINS_NEXT = re.compile(r"[بپت-خچس-غف-هکگئيی]$")
_NUMBER_OR_SIGN = re.compile(r"\d+(?:[.,:/٫]\d+)*|.")


@dataclass
class Piece:
    """Letters of one script, or one symbol, in the columns of a line's ink."""

    text: str
    left: float
    right: float
    confidence: float
    doubtful: bool = False


Group = list[Span]  # what stands between two spaces


def _tidy(group: Group) -> Group:
    """Overrule, with the rest of a word, what the network saw in a small part of it."""
    widths = {kind: sum(span.right - span.left for span in group if span.name == kind) for kind in _LETTERS}
    script = max(_LETTERS, key=widths.__getitem__)
    digits = sum(span.is_digit for span in group)
    tidied: Group = []
    for index, span in enumerate(group):
        beside = [other.name in _LETTERS for other in group[max(index - 1, 0) : index] + group[index + 1 : index + 2]]
        if span.name in _LETTERS:
            if span.confidence < 0.7 and not any(beside) and beside:
                continue
            span = span._replace(name=script) if span.confidence < 0.95 else span
        elif any(beside):
            is_inside = sum(beside) == 2 and span.name not in "-/"
            needed = 0.97 if is_inside else 0.9 if span.is_digit and digits == 1 else 0.5
            span = span._replace(name=script) if span.confidence < needed else span
        elif span.confidence < 0.3 and not span.is_digit:
            continue
        if tidied and span.name in _LETTERS and tidied[-1].name == span.name:
            span = span._replace(left=tidied.pop().left)
        tidied.append(span)
    return tidied


def _groups(spans: list[Span]) -> list[Group]:
    runs = groupby(spans, lambda span: span.name == Kind.SPACE)
    return [group for is_space, run in runs if not is_space and (group := _tidy(list(run)))]


def _sort_ink(ink: Image, spans: list[Span]) -> tuple[Image, Image]:
    """The strokes of Arabic letters and all the others, each stroke whole, since tails reach under neighbours."""
    count, labels = cv2.connectedComponents(cv2.threshold(ink, 127, 1, cv2.THRESH_BINARY)[1])
    borders = [(before.right + after.left) / 2 for before, after in pairwise(spans)]
    is_arabic = np.array([span.name == Kind.ARABIC for span in spans])[np.searchsorted(borders, range(ink.shape[1]))]
    rows, columns = np.nonzero(labels)
    blobs = labels[rows, columns]
    arabic = np.bincount(blobs, is_arabic[columns], count) > 0.45 * np.bincount(blobs, minlength=count)
    others = ~arabic
    others[0] = False
    halo = np.ones((3, 3), np.uint8)
    first, second = (ink * cv2.dilate(chosen.view(np.uint8).take(labels), halo) for chosen in (arabic, others))
    return first.astype(np.uint8), second.astype(np.uint8)


def _overlap(word: Word, span: Span) -> float:
    return min(word.right, span.right) - max(word.left, span.left)


def _arabic_pieces(words: list[Word], spans: list[Span], model: str) -> dict[Span, list[Piece]]:
    """Give each word that Tesseract read to the stretch of letters where it lies."""
    pieces: dict[Span, list[Piece]] = {span: [] for span in spans}
    words = [word._replace(text=text) for word in words if (text := _NOT_ARABIC.sub("", word.text).strip("\u200c"))]
    for word in words:
        home = max(spans, key=lambda span: _overlap(word, span))
        covered = [span for span in spans if span == home or _overlap(word, span) > 0.7 * (span.right - span.left)]
        text = word.text.translate(_PERSIAN) if model == "fas" else word.text
        pieces[home].append(Piece(text, word.left, word.right, word.confidence))
        if len(pieces[home]) == 1:
            pieces[home][0].left, pieces[home][0].right = covered[0].left, covered[-1].right
    return pieces


def _rejoin(pieces: list[Piece], span: Span, model: str) -> list[Piece]:
    """Tesseract sees spaces in the gaps inside words; where the network saw none, there is none."""
    if len(pieces) < 2:
        return pieces
    text = ""
    for piece in reversed(pieces):
        parted = _JOINS_NEXT.search(text) or text.endswith(("ة", "ى", "ً"))
        text += ("" if not parted else "\u200c" if model == "fas" else " ") + piece.text
    return [Piece(text, span.left, span.right, min(piece.confidence for piece in pieces))]


def _abut(pieces: list[Piece]) -> list[Piece]:
    """Make the pieces of one word touch, which tells the layout stage that no space parts them."""
    for before, after in pairwise(pieces):
        before.right = after.left = (before.right + after.left) / 2
    return pieces


class LineReader:
    def __init__(self, line: Line, languages: Languages, tesseract: Tesseract) -> None:
        self.line = line
        self.languages = languages
        self.tesseract = tesseract

    def read(self) -> list[Unit]:
        """The line's words, in the pixels of the page."""
        return list(map(self._unit, self._mixed() if self.languages.has_arabic(self.line) else self._latin()))

    def _unit(self, piece: Piece) -> Unit:
        line, segment = self.line, self.line.segment
        left, right = (column + segment.left - line.margin for column in (piece.left, piece.right))
        return Unit(
            unicodedata.normalize("NFC", piece.text),
            *(left, segment.top, right, segment.bottom, line.baseline, line.size),
            bold=line.bold,
            confidence=round(piece.confidence, 3),
            doubtful=piece.doubtful,
        )

    def _latin(self) -> list[Piece]:
        words = self.tesseract.read(self.line.ink, self.languages.latin_model)
        spans = self.line.frames.spans(eastern=False)
        return [self._latin_piece(word, spans) for word in words]

    def _latin_piece(self, word: Word, spans: list[Span]) -> Piece:
        return Piece(*word, doubtful=not numbers.confirms(spans, word))

    def _mixed(self) -> list[Piece]:
        if not (groups := _groups(self.line.frames.spans())):
            return []
        model = self.languages.arabic_model(self.line)
        spans = [span for group in groups for span in group]
        arabic_ink, other_ink = _sort_ink(self.line.ink, spans)
        stretches = [span for span in spans if span.name == Kind.ARABIC]
        letters = _arabic_pieces(self.tesseract.read(arabic_ink, model), stretches, model) if stretches else {}
        checker = numbers.Checker(self.line, other_ink, self.tesseract, model)
        found = []
        for group in groups:
            pieces: list[Piece] = []
            for is_arabic, run in groupby(group, lambda span: span.name == Kind.ARABIC):
                part = list(run)
                if is_arabic:
                    pieces += _rejoin(letters[part[0]], part[0], model)
                elif any(span.name == Kind.LATIN for span in part):
                    pieces += self._latin_word(part, other_ink)
                else:
                    pieces += self._symbols(part, checker, model)
            found += _abut(pieces)
        return found

    def _latin_word(self, spans: list[Span], ink: Image) -> list[Piece]:
        inner = [index for index, span in enumerate(spans) if span.name == Kind.LATIN or span.is_digit]
        before, inside, after = spans[: inner[0]], spans[inner[0] : inner[-1] + 1], spans[inner[-1] + 1 :]
        left, right = inside[0].left, inside[-1].right
        words = self.tesseract.read(numbers.crop(ink, left, right), self.languages.latin_model)
        word = Word("".join(word.text for word in words), left, right, min((w.confidence for w in words), default=0))
        middle = [self._latin_piece(word, inside)] if words else []
        return [*(Piece(*span) for span in before), *middle, *(Piece(*span) for span in after)]

    def _symbols(self, spans: list[Span], checker: numbers.Checker, model: str) -> list[Piece]:
        doubtful = False
        if any(span.is_digit for span in spans):
            spans, doubtful = checker.check(spans)
        table = _PERSIAN if model == "fas" else {}
        pieces = []
        for match in _NUMBER_OR_SIGN.finditer("".join(span.name for span in spans)):
            part = spans[match.start() : match.end()]
            extent = part[0].left, part[-1].right, min(span.confidence for span in part)
            pieces.append(Piece(match[0].translate(table), *extent, doubtful=doubtful and part[0].is_digit))
        return pieces
