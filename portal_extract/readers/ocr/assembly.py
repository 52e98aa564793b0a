"""From the chosen text of each span to the words of a line: their edges, their spelling and their doubts."""

import re
import unicodedata
from itertools import groupby, pairwise

import numpy as np

from portal_extract.readers import intervals
from portal_extract.readers.ocr import decoding, signs
from portal_extract.readers.ocr.decoding import ScriptRun
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import EASTERN, WITHOUT_MARKS, CharacterKind
from portal_extract.readers.ocr.plausibility import TOKEN, Plausibility, is_arabic
from portal_extract.readers.ocr.result import UNREAD, RecognisedWord
from portal_extract.readers.ocr.spans import Span, key_of, shapes_of

_DOUBTFUL_WORD = 0.7  # on labelled scans this marks two of three wrong words, and one of twenty right ones
_DUST = 0.35  # a sign that is less likely than this is a speck
_DOTS = (".", "•", "،", EASTERN[0])
_UNKNOWN_WORD = 0.8  # of the words that the network is sure of and the word list lacks, about this share is right
_NARROW_SPACE = 0.8  # of the line's usual one
_GAP_IN_NUMBER = 0.45  # font sizes: two numbers that are closer may be one
_FRAGMENT = -12  # the logarithm of a frequency under which a word may be a piece of a longer one
_UNREAD_INK = 0.7  # font sizes: narrower strokes that stay unread, such as a bracket, only raise a doubt
_THOUSANDS = re.compile(r"[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?")
_ROMAN = re.compile(r"(?=.*[IVX])X*[VX]?[Il]{1,3}")
_EITHER_ORDER = 0.5  # right-to-left text shows groups of digits in reverse, unless its typist made up for that
_SPELLINGS = {"fas": str.maketrans(EASTERN + "يىك", "۰۱۲۳۴۵۶۷۸۹ییک"), "ara": str.maketrans("ک\u200c", "ك ")}
_JOINS_NO_LETTER_AFTER = "اأإآدذرزژوؤء"


class Assembler:
    def __init__(self, line: LineImage, plausibility: Plausibility) -> None:
        self._line, self._plausibility = line, plausibility
        self._has_arabic, self._language = plausibility.has_arabic, plausibility.arabic_script

    def words(self, spans: list[Span]) -> list[RecognisedWord]:
        unread = [stroke for span in spans for stroke in span.unexplained(span.text)]
        spans = [span for span in spans if span.text]
        words = self._words(self._rejoined(spans) if self._has_arabic else spans)
        _read_lone_strokes_as_ones(words)
        for word in words:  # a capital I and a small L may be twins
            if _ROMAN.fullmatch(word.text) and not self._plausibility.is_usual(word.text):
                word.text = word.text.replace("l", "I")
        signs.read_inequalities(self._line, words)
        signs.read_dashes(self._line, in_order := words[::-1] if self._has_arabic else words)
        _tell_bullets_from_full_stops(in_order)
        return self._with_unread(words, unread)

    def _rejoined(self, spans: list[Span]) -> list[Span]:
        """Some typefaces leave nearly a space after a letter that does not join the next, as in برا ءات."""
        if len(spans) < 3:
            return spans
        extents = [self._line.strokes.extent(span.left, span.right) for span in spans]
        gaps = [right[0] - left[1] for left, right in pairwise(extents)]
        usual, joined = float(np.median(gaps)), spans[:1]
        for span, gap in zip(spans[1:], gaps, strict=True):
            last = joined[-1]
            if last.text and span.text and span.text[0] in _JOINS_NO_LETTER_AFTER and is_arabic(last.text[-1]):
                end, start = TOKEN.findall(last.text)[-1], TOKEN.findall(span.text)[0]
                if self._is_one_word(start, end, is_close=gap < _NARROW_SPACE * usual):
                    joined[-1] = _merged([last, span], end + start)
                    continue
            joined.append(span)
        return joined

    def _is_one_word(self, start: str, end: str, *, is_close: bool) -> bool:
        if start == "ا":  # more often the digit one
            return False
        if start == "و":  # some typists do leave a space after it, and in Persian all do
            return is_close and self._language == "ara"
        is_fragment = min(map(self._plausibility.frequency, (end, start))) < _FRAGMENT or end[-1] in "ءة"
        gain = self._plausibility.score(end + start) - self._plausibility.score(f"{end} {start}")
        return is_fragment and self._plausibility.is_known(end + start) and gain > (0 if is_close else 2)

    def _with_unread(self, words: list[RecognisedWord], strokes: list[tuple[float, float]]) -> list[RecognisedWord]:
        """Strokes between two words that were read as nothing, such as a number filled in by hand, stand as U+FFFD."""
        size = self._line.size
        for left, right in intervals.merged(strokes, 0.5 * size):
            at = sum(word.left + word.right < left + right for word in words)
            if not 0 < at < len(words):
                continue  # a bullet, or a punched hole
            before, after = words[at - 1], words[at]
            if right - left > _UNREAD_INK * size and before.left + 1 < left - 1 and right + 1 < after.right - 1:
                before.right, after.left = min(before.right, left - 1), max(after.left, right + 1)
                words.insert(at, RecognisedWord(UNREAD, left, right, 0, doubtful=True))
            else:
                nearest = min(
                    (before, after),
                    key=lambda word: (not word.text[0].isalnum(), max(word.left - right, left - word.right)),
                )
                nearest.doubtful = True
        return words

    def _words(self, spans: list[Span]) -> list[RecognisedWord]:
        spelt = [
            (span, list(word))
            for span in spans
            for is_space, word in groupby(span.characters(), lambda character: character.text == " ")
            if not is_space
        ]
        has_prose = any(len(word) > 1 and word[1].text.isalpha() for _, word in spelt)
        found: list[RecognisedWord] = []
        for (span, _), runs in zip(spelt, decoding.into_runs(self._line.frames, [w for _, w in spelt]), strict=True):
            if not (pieces := [piece for run in runs for piece in self._pieces(run, span)]):
                continue
            left, right = self._line.strokes.extent(runs[0].left + 1, runs[-1].right - 1)
            _place(pieces, max(left, found[-1].right + 1) if found else left, right)
            if has_prose:
                _read_zeros_as_full_stops(pieces)
            is_close = bool(found) and pieces[0].left - found[-1].right < _GAP_IN_NUMBER * self._line.size
            if is_close and found[-1].text[-1].isdigit() and pieces[0].text[0].isdigit():
                self._settle_groups(found[-1], pieces)
            found += pieces
        spelling = _SPELLINGS[self._language] if self._has_arabic else {}
        for word in found:
            word.text = unicodedata.normalize("NFC", word.text.translate(spelling))
        return found

    def _settle_groups(self, left: RecognisedWord, pieces: list[RecognisedWord]) -> None:
        """Two close numbers may be one. French parts the thousands with a space, and reads the same either way."""
        is_grouped = _THOUSANDS.fullmatch(both := f"{left.text} {pieces[0].text}")
        if self._has_arabic or not is_grouped:
            left.doubtful = pieces[0].doubtful = True
        if self._has_arabic and is_grouped:  # as two words, they would change places
            left.text, left.right = both, pieces.pop(0).right
            left.confidence = min(left.confidence, _EITHER_ORDER)

    def _pieces(self, run: ScriptRun, span: Span) -> list[RecognisedWord]:
        if run.kind != CharacterKind.SIGN:
            letters = run.text.translate(WITHOUT_MARKS)
            if not letters.strip("\u200cـ"):
                return []
            chance = span.chances.get(key_of(letters), span.confidence)
            if not self._plausibility.is_known(letters) and not span.is_confirmed:
                chance *= _UNKNOWN_WORD
            text = run.text[::-1].strip("\u200c") if run.kind == CharacterKind.ARABIC else run.text
            return [RecognisedWord(text, run.left, run.right, chance, chance < _DOUBTFUL_WORD or span.may_hide_digit)]
        pieces = []
        start, end = self._line.strokes.extent(run.left, run.right)
        step = (end - start) / len(run.text)
        for match in TOKEN.finditer(run.text):
            chance, is_number = span.chances.get(key_of(match[0]), 0), match[0][0].isdigit()
            # A dot is no speck just because it is unclear which of them it is.
            presence = sum(span.chances.get(key_of(dot), 0) for dot in _DOTS) if match[0] in _DOTS else chance
            if is_number or presence > _DUST:
                edges = start + match.start() * step, start + match.end() * step
                is_doubtful = self._is_doubtful(match[0], span) if is_number else span.may_hide_digit
                pieces.append(RecognisedWord(match[0], *edges, chance, is_doubtful))
        # What was taken for a speck may be a digit or a per cent sign.
        if len(pieces) < len(TOKEN.findall(run.text)) or len(run.text) < shapes_of(
            self._line, run.text, run.left, run.right
        ):
            for piece in pieces:
                piece.doubtful = piece.text[0].isdigit()
        return pieces

    def _is_doubtful(self, number: str, span: Span) -> bool:
        """An Arabic zero is a dot, which some typists use for the other. A Persian one is a ring."""
        may_hold_zero = "." in number and number[0] in EASTERN and self._language == "ara"
        return may_hold_zero or not span.is_sure_of(number)


def _merged(spans: list[Span], word: str) -> Span:
    chances = {key: chance for span in spans for key, chance in span.chances.items()}
    chances[key_of(word)] = 0.95 * min(span.confidence for span in spans) ** 0.5
    first = [character for span in spans for character in span.first]
    text = "".join(span.text for span in spans)
    return Span(spans[0].line, spans[0].left, spans[-1].right, first, text=text, chances=chances)


def _read_lone_strokes_as_ones(words: list[RecognisedWord]) -> None:
    """A small L is no word, unless it counts litres or opens an item. In many typefaces it is the twin of a one."""
    texts = ["", *(word.text for word in words), ""]
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        if word.text in ("ler", "lère"):  # French ordinals
            word.text = "1" + word.text[1:]
        elif word.text == "l" and not before[-1:].isdigit():
            if after == "%" or after[:1].isdigit() or (before and not after):
                word.text = "1"
            word.doubtful |= after not in ("'", ")", ".")


def _tell_bullets_from_full_stops(words: list[RecognisedWord]) -> None:
    """The words come in reading order. A heavy full stop and a small bullet differ only in where they stand."""
    if len(words) > 1 and words[-1].text == "•":
        words[-1].text = "."
    if len(words) > 2 and words[0].text in (".", ",", "،", "*") and words[1].text.isalpha():
        first, second = words[:2]
        if max(first.left - second.right, second.left - first.right) > 1.5 * (first.right - first.left):
            first.text = "•"


def _place(pieces: list[RecognisedWord], left: float, right: float) -> None:
    """Make the pieces of one word touch each other, in order, between its edges."""
    edges = [left]
    for index, piece in enumerate(pieces[1:], 1):
        edges.append(max(min(piece.left, right - (len(pieces) - index)), edges[-1] + 1))
    edges.append(max(right, edges[-1] + 1))
    for piece, (start, end) in zip(pieces, pairwise(edges), strict=True):
        piece.left, piece.right = start, end


def _read_zeros_as_full_stops(pieces: list[RecognisedWord]) -> None:
    """An Eastern zero that stands alone among words is a full stop, as typists use either. Two may be minutes."""
    if not any(re.search(r"[^\D٠]|[%٪(=]", piece.text) for piece in pieces):
        for piece in pieces:
            if set(piece.text) == {EASTERN[0]}:
                piece.text, piece.doubtful, piece.confidence = "." * len(piece.text), len(piece.text) == 2, 0.9
