"""Reads one line, and decides which readings each part of it needs.

The network proposes readings for each span between two clear spaces, and the word list weighs them. Numbers and unsure
words get further looks. In Latin script, Tesseract then proposes one more reading.
"""

import math
import re
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from portal_extract.readers.ocr import decoding
from portal_extract.readers.ocr.assembly import Assembler
from portal_extract.readers.ocr.decoding import Candidate, Search
from portal_extract.readers.ocr.languages import Languages
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import MARKS, CharacterKind, Frames
from portal_extract.readers.ocr.plausibility import TOKEN, Plausibility, is_arabic, value
from portal_extract.readers.ocr.result import RecognisedWord
from portal_extract.readers.ocr.spans import Span, in_alphabet, key_of, spans_of
from portal_extract.readers.ocr.tesseract import READ_BY_NETWORK, Tesseract

_SURE = 0.95  # a word that is less likely gets another look
_UNRIVALLED = 0.96  # the odds of a whole word, from which no other reading is searched for
_SURE_LATIN = 0.7  # a common word with no letter less likely than this needs no second reading
_AGREED = 0.995  # the chance of a word that both engines read alike
_HOPELESS = 0.1  # a wider search would only cost time
_DRAWING = 0.6  # a line with this share of drawn ink gets no further look
_CONFIRMING = 0.3  # the network's odds, from which it backs a number in a language that it has not learnt
_LEAST_ODDS = 1e-4  # that an unsure network grants Tesseract's reading, having learnt fewer typefaces
_LEAST_LATIN = 12  # frames, about a word: Tesseract makes letters of a line that holds only a number
_UNLEARNT_SIGN = re.compile(r"[$£€§#<>](?=\d)|€")  # the network has none of these, and reads a digit or a letter
_EURO = re.compile(r"([0-9] ?)٤")  # the nearest character that it has
_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
_WITHOUT_SEPARATOR = 0.65  # Tesseract is sure of 25 for 2,5. With this confidence it only raises a doubt.
_SURE_OF_SIGN = 0.8  # Tesseract's confidence
_LONE_ALEF = re.compile(r"(?<!\w)ا(?!\w)")
_LOOKALIKES = str.maketrans("019!", "٥١٩١")


class LineReader:
    def __init__(self, line: LineImage, languages: Languages, tesseract: Tesseract) -> None:
        self._line = line
        self._tesseract = tesseract
        self._has_arabic = languages.has_arabic(line)
        self._language = languages.arabic_script(line)
        self._languages, self._latin_model = languages, "+".join(languages.latin_script)
        # A Latin page is refused without Tesseract's data. On an Arabic one, the network's reading will do.
        self._may_ask = languages.is_latin_page or tesseract.folders.keys() >= set(languages.latin_script)
        self._plausibility = Plausibility(
            self._language, languages.latin_script, languages.eastern_share, has_arabic=self._has_arabic
        )

    def read(self) -> list[RecognisedWord]:
        """In columns of the line's ink."""
        if self._has_arabic and self._language not in READ_BY_NETWORK:
            return self._by_tesseract_alone(self._language)
        if not self._has_arabic and not {"eng", "fra"}.issuperset(self._languages.latin_script):
            return self._by_tesseract_alone(self._latin_model)
        if not (spans := self._spans_with_tesseract() if self._needs_tesseract() else []):
            for span in (spans := spans_of(self._line)):
                self._add_first_look(span)
                span.weigh(self._plausibility)
                is_unsure = self._is_odd(span) or span.confidence < _SURE or any(map(str.isdigit, span.text))
                if is_unsure and self._line.drawn < _DRAWING:
                    self._look_again(span)
        return Assembler(self._line, self._plausibility).words(spans)

    def _needs_tesseract(self) -> bool:
        """It reads Latin script better than the network, most of all in whole lines, but takes twice as long."""
        if self._has_arabic or self._line.latin < _LEAST_LATIN or self._line.drawn > _DRAWING or not self._may_ask:
            return False
        is_french = "fra" in self._languages.latin_script  # of the capitals with an accent, the network knows only É
        return any(
            run.confidence < _SURE_LATIN
            or (is_french and len(run.text) > 1 and run.text.isupper())
            or (value(run.text) if run.kind == CharacterKind.SIGN else not self._plausibility.is_usual(run.text))
            for word in self._line.first_reading
            for run in word
        )

    def _add_first_look(self, span: Span) -> None:
        """A usual word with no letter in doubt has no rival worth searching for. Most words are such."""
        letters = [character for character in span.first if character.text not in MARKS]
        text, odds = "".join(letter.text for letter in letters), math.prod(letter.confidence for letter in letters)
        if odds > _UNRIVALLED and len(text) > 1 and TOKEN.fullmatch(text) and text.isalpha():
            columns = tuple((letter.frame + 0.5) * self._line.frames.step for letter in letters)
            if self._plausibility.is_usual(text) and not span.off_strokes(columns):
                span.looks.append({text: Candidate(odds, columns)})
                return
        self._add_look(span, self._line.frames)

    def _add_look(self, span: Span, frames: Frames, search: Search = decoding.QUICK) -> None:
        found = decoding.candidates(frames, span.left, span.right, search)
        if self._has_arabic and self._languages.eastern_share > 0.5:
            for text, (odds, columns) in list(found.items()):
                if (eastern := _LONE_ALEF.sub("١", text.translate(_LOOKALIKES))) != text and not re.search(
                    "[2-8A-Za-z]", text
                ):
                    found[eastern] = Candidate(found.get(eastern, (0,))[0] + odds / 2, columns)
                    found[text] = Candidate(odds / 2, columns)
        if self._languages.is_latin_page and not self._has_arabic:
            found = {_EURO.sub(r"\1€", text): candidate for text, candidate in found.items()}
        span.looks.append(found)

    def _is_odd(self, span: Span) -> bool:
        is_rare = any(token.isalpha() and not self._plausibility.is_usual(token) for token in TOKEN.findall(span.text))
        return is_rare or bool(span.unexplained(span.text))

    def _look_again(self, span: Span) -> None:
        has_digit = any(map(str.isdigit, span.text + span.first_text))
        if has_digit or self._has_arabic:
            self._look_at_other_sizes(span, has_digit=has_digit)
        is_unsure = has_digit or span.confidence < _SURE_LATIN or self._is_odd(span)
        if is_unsure and self._may_ask and self._is_latin(span):
            found = self._tesseract.read(self._line.strokes.lift(span.left, span.right), self._latin_model)
            if found:
                self._propose(span, " ".join(word.text for word in found), min(word.confidence for word in found))
        span.weigh(self._plausibility)

    def _look_at_other_sizes(self, span: Span, *, has_digit: bool) -> None:
        # The word that the list knows may be one that the network gave little chance.
        is_strange = any(is_arabic(t) and not self._plausibility.is_known(t) for t in TOKEN.findall(span.text))
        search = decoding.THOROUGH if is_strange and span.confidence > _HOPELESS else decoding.QUICK
        self._add_look(span, self._line.look_again(span.left, span.right, "thinner"), search)
        if has_digit and any(look.get(span.text, (0,))[0] < _SURE for look in span.looks):
            self._add_look(span, self._line.look_again(span.left, span.right, "sharper"))
            self._add_look(span, self._line.look_again(span.left, span.right, "smaller"))

    def _is_latin(self, span: Span) -> bool:
        if not self._has_arabic:
            return True
        return any(map(str.isalpha, TOKEN.findall(span.text))) and not any(map(is_arabic, span.text))

    def _propose(self, span: Span, text: str, confidence: float) -> None:
        text = text.replace("’", "'")
        odds = decoding.likelihood(self._line.frames, span.left, span.right, in_alphabet(text))
        is_lone_euro = text == "€" and not value(span.text)
        if is_lone_euro or (confidence > _SURE_OF_SIGN and _UNLEARNT_SIGN.search(text)):
            alike = re.compile(".".join(map(re.escape, _UNLEARNT_SIGN.split(text))))
            odds += sum(found.odds for own, found in span.looks[0].items() if alike.fullmatch(own))
            for look in span.looks:  # they back the amount, whatever they make of its sign
                if readings := [look.pop(own) for own in list(look) if alike.fullmatch(own)]:
                    look[text] = Candidate(sum(found.odds for found in readings), readings[0].columns)
        if text != span.text and text == _SEPARATOR.sub("", span.text):
            confidence = min(confidence, _WITHOUT_SEPARATOR)
        is_sure = span.confidence > _SURE and not self._is_odd(span) and any(map(str.isalnum, span.text))
        span.by_tesseract = text, confidence, odds if is_sure else max(odds, _LEAST_ODDS)

    def _spans_with_tesseract(self) -> list[Span]:
        """Cut at the spaces that both readings have. They are matched by text, as Tesseract's edges are often off."""
        own, found = spans_of(self._line), self._tesseract.read(self._line.ink, self._latin_model)
        if not (own and found):
            return []
        texts = [span.first_text for span in own]
        ours, theirs = " ".join(texts), " ".join(word.text for word in found)
        blocks = Levenshtein.opcodes(ours, theirs).as_matching_blocks()
        shared = [
            (ours.count(" ", 0, block.a + at + 1), theirs.count(" ", 0, block.b + at + 1))
            for block in blocks
            for at in range(block.size)
            if ours[block.a + at] == " "
        ]
        spans = []
        for (start, first_word), (end, last_word) in pairwise([(0, 0), *shared, (len(own), len(found))]):
            parts, words = own[start:end], found[first_word:last_word]
            spans.append(
                span := Span(self._line, parts[0].left, parts[-1].right, [c for part in parts for c in part.first])
            )
            text, confidence = " ".join(word.text for word in words), min(word.confidence for word in words)
            if [text] == texts[start:end] and min(confidence, *(c.confidence for c in span.first)) > _SURE_LATIN:
                span.text, span.by_tesseract = text, (text, confidence, 1)  # both agree, so there is nothing to weigh
                span.chances = dict.fromkeys(map(key_of, TOKEN.findall(text)), _AGREED)
                continue
            self._add_first_look(span)
            span.weigh(self._plausibility)
            if value(text + span.first_text):
                self._look_at_other_sizes(span, has_digit=True)
                span.weigh(self._plausibility)
            self._propose(span, text, confidence)
            span.weigh(self._plausibility)
        return spans

    def _by_tesseract_alone(self, model: str) -> list[RecognisedWord]:
        """For a language with letters that the network has not learnt. It still checks the numbers."""
        words = sorted(self._tesseract.read(self._line.ink, model), key=lambda word: word.left)
        edges, room = self._line.strokes.words([word.left for word in words]) if words else [], 0.15 * self._line.size
        for word, (left, right) in zip(words, edges, strict=True):
            word.left, word.right = left, right
            word.doubtful = bool(value(word.text)) and not any(
                value(text) == value(word.text) and candidate.odds > _CONFIRMING
                for text, candidate in decoding.candidates(self._line.frames, left - room, right + room).items()
            )
        return words
