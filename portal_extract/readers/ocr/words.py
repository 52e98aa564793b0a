"""The words of one line, each with the chance that it is right.

The network proposes readings for each span between two clear spaces, and the word list weighs them. Numbers and unsure
words get further looks. In Latin script, Tesseract then proposes one more reading.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from portal_extract.readers import intervals
from portal_extract.readers.ocr import decoding, signs
from portal_extract.readers.ocr.decoding import Candidate, Character, ScriptRun, Search
from portal_extract.readers.ocr.languages import Languages
from portal_extract.readers.ocr.lexicon import fold
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import ALPHABET, EASTERN, MARKS, CharacterKind, Frames
from portal_extract.readers.ocr.plausibility import TOKEN, Plausibility, is_arabic, value
from portal_extract.readers.ocr.result import UNREAD, RecognisedWord
from portal_extract.readers.ocr.tesseract import READ_BY_NETWORK, Tesseract

_CLEAR_SPACE = 0.97
_SURE = 0.95  # a word that is less likely gets another look
_UNRIVALLED = 0.96  # the odds of a whole word, from which no other reading is searched for
_SURE_LATIN = 0.7  # a common word with no letter less likely than this needs no second reading
_AGREED = 0.995  # the chance of a word that both engines read alike
_SURE_NUMBER = 0.85  # a number that is less likely is doubtful
_HOPELESS = 0.1  # a wider search would only cost time
_DOUBTFUL_WORD = 0.7  # on labelled scans this marks two of three wrong words, and one of twenty right ones
_DRAWING = 0.6  # a line with this share of drawn ink gets no further look
_GOOD_FIT = 0.25  # the network's odds, from which a reading explains its ink
_HEARD = 0.6  # Tesseract's confidence, from which its other number raises a doubt
_POSSIBLE, _CONFIRMING = 0.1, 0.3  # the network's odds, from which it backs Tesseract's word, and its number
_DUST = 0.35  # a sign that is less likely than this is a speck
_DOTS = (".", "•", "،", EASTERN[0])
_TEMPERING = 0.85  # the network is surer of real scans than it should be, so its odds are raised to this power
_UNKNOWN_WORD = 0.8  # of the words that the network is sure of and the word list lacks, about this share is right
_TRUST = 12  # what Tesseract's reading, when it is sure, adds to the logarithm of that reading's odds
_LEAST_ODDS = 1e-4  # that an unsure network grants Tesseract's reading, having learnt fewer typefaces
_LEAST_LATIN = 12  # frames, about a word: Tesseract makes letters of a line that holds only a number
_NARROW_SPACE = 0.8  # of the line's usual one
_GAP_IN_NUMBER = 0.45  # font sizes: two numbers that are closer may be one
_FRAGMENT = -12  # the logarithm of a frequency under which a word may be a piece of a longer one
_TALL_STROKE, _OFF_STROKE = 0.42, 0.25  # font sizes: such a stroke must have a character this near
_UNEXPLAINED = -6  # what each one without takes from the logarithm of a reading's odds
_UNREAD_INK = 0.7  # font sizes: narrower strokes that stay unread, such as a bracket, only raise a doubt
_SMALLEST_DOT = 0.08  # font sizes
_EASTERN_FIGURE = re.compile(f"(?=.*[{EASTERN}])[{EASTERN} ().,،٫:/-]+")
_THOUSANDS = re.compile(r"[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?")
_UNLEARNT_SIGN = re.compile(r"[$£€§#<>](?=\d)")  # the network has none of these, and reads a digit or a letter
_EITHER_ORDER = 0.5  # right-to-left text shows groups of digits in reverse, unless its typist made up for that
_SEPARATOR = re.compile(r"(?<=\d)[.,](?=\d)")
_WITHOUT_SEPARATOR = 0.65  # Tesseract is sure of 25 for 2,5. With this confidence it only raises a doubt.
_SURE_OF_SIGN = 0.8  # Tesseract's confidence
_LONE_ALEF = re.compile(r"(?<!\w)ا(?!\w)")
_LOOKALIKES = str.maketrans("019!", "٥١٩١")
_SPELLINGS = {"fas": str.maketrans(EASTERN + "يىك", "۰۱۲۳۴۵۶۷۸۹ییک"), "ara": str.maketrans("ک\u200c", "ك ")}
_WITHOUT_MARKS = str.maketrans("", "", MARKS)
_IN_ALPHABET = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "œ": "oe"})
_JOINS_NO_LETTER_AFTER = "اأإآدذرزژوؤء"


@dataclass
class _Span:
    """The columns between two clear spaces, and what they may say."""

    left: float
    right: float
    first: list[Character]  # the network's own reading
    strokes: list[tuple[float, float]] = field(default_factory=list)  # the tall ones
    looks: list[dict[str, Candidate]] = field(default_factory=list)
    by_tesseract: tuple[str, float, float] | None = None  # its text, its confidence, and the network's odds for it
    text: str = ""
    chances: dict[str, float] = field(default_factory=dict)  # of each token, by its key

    @property
    def confidence(self) -> float:
        return min((self.chances[_key(token)] for token in TOKEN.findall(self.text) if token.isalnum()), default=1)


def _key(token: str) -> str:
    return value(token) or fold(token)


def _in_alphabet(text: str) -> str:
    letters = (c if c in ALPHABET else unicodedata.normalize("NFD", c)[0] for c in text.translate(_IN_ALPHABET))
    return "".join(letter for letter in letters if letter in ALPHABET)


class LineReader:
    def __init__(self, line: LineImage, languages: Languages, tesseract: Tesseract) -> None:
        self._line = line
        self._tesseract = tesseract
        self._has_arabic = languages.has_arabic(line)
        self._language = languages.arabic_script(line)
        self._languages = languages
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
            return self._by_tesseract_alone("+".join(self._languages.latin_script))
        if not (spans := self._spans_with_tesseract() if self._needs_tesseract() else []):
            for span in (spans := self._spans()):
                self._add_first_look(span)
                self._weigh(span)
                if self._needs_another_look(span) and self._line.drawn < _DRAWING:
                    self._look_again(span)
        unread = [stroke for span in spans for stroke in self._unexplained(span, span.text)]
        spans = [span for span in spans if span.text]
        words = self._words(self._rejoined(spans) if self._has_arabic else spans)
        _read_lone_strokes_as_ones(words)
        signs.read_inequalities(self._line, words)
        _tell_bullets_from_full_stops(words[::-1] if self._has_arabic else words)
        return self._with_unread(words, unread)

    def _needs_tesseract(self) -> bool:
        """It reads Latin script better than the network, most of all in whole lines, but takes twice as long."""
        if self._has_arabic or self._line.latin < _LEAST_LATIN or self._line.drawn > _DRAWING or not self._may_ask:
            return False
        return any(
            run.confidence < _SURE_LATIN
            or (value(run.text) if run.kind == CharacterKind.SIGN else not self._plausibility.is_usual(run.text))
            for word in self._line.first_reading
            for run in word
        )

    def _spans(self) -> list[_Span]:
        spans: list[_Span] = []
        last: ScriptRun | None = None
        for runs in self._line.first_reading:
            characters = [character for run in runs for character in run.characters]
            if last and (
                decoding.space_odds(self._line.frames, last, runs[0]) < _CLEAR_SPACE
                or (last.text[-1].isdigit() and runs[0].text[0].isdigit())
            ):
                spans[-1].right = runs[-1].right
                spans[-1].first += characters
            else:
                spans.append(_Span(runs[0].left, runs[-1].right, characters))
            last = runs[-1]
        for span in spans:
            span.strokes = self._line.strokes.taller_than(_TALL_STROKE * self._line.size, span.left, span.right)
        return spans

    def _add_first_look(self, span: _Span) -> None:
        """A usual word with no letter in doubt has no rival worth searching for. Most words are such."""
        letters = [character for character in span.first if character.text not in MARKS]
        text, odds = "".join(letter.text for letter in letters), math.prod(letter.confidence for letter in letters)
        if odds > _UNRIVALLED and len(text) > 1 and TOKEN.fullmatch(text) and text.isalpha():
            columns = tuple((letter.frame + 0.5) * self._line.frames.step for letter in letters)
            if self._plausibility.is_usual(text) and not self._off_strokes(span, columns):
                span.looks.append({text: Candidate(odds, columns)})
                return
        self._add_look(span, self._line.frames)

    def _add_look(self, span: _Span, frames: Frames, search: Search = decoding.QUICK) -> None:
        found = decoding.candidates(frames, span.left, span.right, search)
        if self._has_arabic and self._languages.eastern_share > 0.5:
            for text, (odds, columns) in list(found.items()):
                if (eastern := _LONE_ALEF.sub("١", text.translate(_LOOKALIKES))) != text and not re.search(
                    "[2-8A-Za-z]", text
                ):
                    found[eastern] = Candidate(found.get(eastern, (0,))[0] + odds / 2, columns)
                    found[text] = Candidate(odds / 2, columns)
        span.looks.append(found)

    def _weigh(self, span: _Span) -> None:
        """Choose the span's text, and find the chance of each of its tokens."""
        odds: defaultdict[str, float] = defaultdict(float)
        for look in span.looks:
            for text, candidate in look.items():
                odds[text] += candidate.odds / len(span.looks)
        unexplained = max(1 - sum(odds.values()), 0)
        priors = {text: self._plausibility.score(text) + _UNEXPLAINED * self._faults(span, text) for text in odds}
        scores = {text: _TEMPERING * math.log(odds[text] + 1e-30) + priors[text] for text in odds}
        if span.by_tesseract:
            text, confidence, own = span.by_tesseract
            prior = self._plausibility.score(text)
            scores.pop(_in_alphabet(text), None)
            scores[text] = _TEMPERING * math.log(own + 1e-30) + prior + _TRUST * confidence**2
        span.text = max(scores, key=scores.__getitem__, default="")
        best = scores.get(span.text, 0)
        weights = {text: math.exp(score - best) for text, score in scores.items()}
        others = math.log(unexplained + 1e-30) + sum(priors.values()) / max(len(priors), 1)
        total = sum(weights.values()) + math.exp(min(others - best, 50))
        total /= max(self._ceiling(span, odds.get(span.text, 0)), 0.01)
        span.chances = defaultdict(float)
        for text, weight in weights.items():
            for key in set(map(_key, TOKEN.findall(text))):
                span.chances[key] += weight / total

    def _faults(self, span: _Span, text: str) -> int:
        shapes = self._shapes("".join(character.text for character in span.first), span.left, span.right)
        return len(self._unexplained(span, text)) + int(len(text.replace(" ", "")) < shapes)

    def _shapes(self, text: str, left: float, right: float) -> int:
        """Of an Eastern figure, else 0. The network miscounts a run of zeros, but digits never join each other."""
        is_figure = _EASTERN_FIGURE.fullmatch(text)
        return self._line.strokes.glyphs((_SMALLEST_DOT * self._line.size) ** 2, left, right) if is_figure else 0

    def _ceiling(self, span: _Span, odds: float) -> float:
        """The best of some poor readings is still poor, however far it leads the others."""
        if span.by_tesseract and span.by_tesseract[0] == span.text:
            return 1 - (1 - span.by_tesseract[1]) * (1 - min(span.by_tesseract[2] / _GOOD_FIT, 1))
        if not self._has_arabic and any(map(is_arabic, span.text)):
            return 0.1
        return 0.5 + 0.5 * min(odds / _GOOD_FIT, 1)

    def _is_odd(self, span: _Span) -> bool:
        is_rare = any(token.isalpha() and not self._plausibility.is_usual(token) for token in TOKEN.findall(span.text))
        return is_rare or bool(self._unexplained(span, span.text))

    def _needs_another_look(self, span: _Span) -> bool:
        return self._is_odd(span) or span.confidence < _SURE or any(map(str.isdigit, span.text))

    def _look_again(self, span: _Span) -> None:
        has_digit = any(map(str.isdigit, span.text + "".join(character.text for character in span.first)))
        if has_digit or self._has_arabic:
            self._look_at_other_sizes(span, has_digit=has_digit)
        is_unsure = has_digit or span.confidence < _SURE_LATIN or self._is_odd(span)
        if is_unsure and self._may_ask and self._is_latin(span):
            found = self._tesseract.read(self._line.strokes.lift(span.left, span.right), self._latin_model)
            if found:
                self._propose(span, " ".join(word.text for word in found), min(word.confidence for word in found))
        self._weigh(span)

    def _look_at_other_sizes(self, span: _Span, *, has_digit: bool) -> None:
        # The word that the list knows may be one that the network gave little chance.
        is_strange = any(is_arabic(t) and not self._plausibility.is_known(t) for t in TOKEN.findall(span.text))
        search = decoding.THOROUGH if is_strange and span.confidence > _HOPELESS else decoding.QUICK
        self._add_look(span, self._line.look_again(span.left, span.right, thinner=True), search)
        if has_digit and any(look.get(span.text, (0,))[0] < _SURE for look in span.looks):
            self._add_look(span, self._line.look_again(span.left, span.right, thinner=False))

    def _is_latin(self, span: _Span) -> bool:
        if not self._has_arabic:
            return True
        return any(map(str.isalpha, TOKEN.findall(span.text))) and not any(map(is_arabic, span.text))

    @property
    def _latin_model(self) -> str:
        return "+".join(self._languages.latin_script)

    def _propose(self, span: _Span, text: str, confidence: float) -> None:
        text = text.replace("’", "'")
        odds = decoding.likelihood(self._line.frames, span.left, span.right, _in_alphabet(text))
        if confidence > _SURE_OF_SIGN and _UNLEARNT_SIGN.search(text):
            alike = re.compile(".".join(map(re.escape, _UNLEARNT_SIGN.split(text))))
            odds += sum(found.odds for own, found in span.looks[0].items() if alike.fullmatch(own))
        if text != span.text and text == _SEPARATOR.sub("", span.text):
            confidence = min(confidence, _WITHOUT_SEPARATOR)
        is_sure = span.confidence > _SURE and not self._is_odd(span) and any(map(str.isalnum, span.text))
        span.by_tesseract = text, confidence, odds if is_sure else max(odds, _LEAST_ODDS)

    def _spans_with_tesseract(self) -> list[_Span]:
        """Cut at the spaces that both readings have. They are matched by text, as Tesseract's edges are often off."""
        own, found = self._spans(), self._tesseract.read(self._line.ink, self._latin_model)
        if not (own and found):
            return []
        texts = ["".join(character.text for character in span.first) for span in own]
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
            spans.append(span := _Span(parts[0].left, parts[-1].right, [c for part in parts for c in part.first]))
            span.strokes = [stroke for part in parts for stroke in part.strokes]
            text, confidence = " ".join(word.text for word in words), min(word.confidence for word in words)
            if [text] == texts[start:end] and min(confidence, *(c.confidence for c in span.first)) > _SURE_LATIN:
                span.text, span.by_tesseract = text, (text, confidence, 1)  # both agree, so there is nothing to weigh
                span.chances = dict.fromkeys(map(_key, TOKEN.findall(text)), _AGREED)
                continue
            self._add_first_look(span)
            self._weigh(span)
            self._propose(span, text, confidence)
            self._weigh(span)
        return spans

    def _by_tesseract_alone(self, model: str) -> list[RecognisedWord]:
        """For a language with letters that the network has not learnt. It still checks the numbers."""
        found = sorted(self._tesseract.read(self._line.ink, model), key=lambda word: word.left)
        edges = self._line.strokes.words([word.left for word in found]) if found else []
        room, words = 0.15 * self._line.size, []
        for word, (left, right) in zip(found, edges, strict=True):
            is_confirmed = not value(word.text) or any(
                value(text) == value(word.text) and candidate.odds > _CONFIRMING
                for text, candidate in decoding.candidates(self._line.frames, left - room, right + room).items()
            )
            words.append(RecognisedWord(word.text, left, right, word.confidence, not is_confirmed))
        return words

    def _rejoined(self, spans: list[_Span]) -> list[_Span]:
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

    def _unexplained(self, span: _Span, text: str) -> list[tuple[float, float]]:
        """The tall strokes of a span that no character of this reading stands on."""
        columns = next((look[text].columns for look in span.looks if text in look), None)
        if columns is None:
            return []
        return self._off_strokes(span, [x for x, character in zip(columns, text, strict=True) if character != " "])

    def _off_strokes(self, span: _Span, placed: Sequence[float]) -> list[tuple[float, float]]:
        slack = _OFF_STROKE * self._line.size
        return [(a, b) for a, b in span.strokes if not any(a - slack <= column <= b + slack for column in placed)]

    def _characters(self, span: _Span) -> list[Character]:
        """The chosen text with a frame for each character, and the vowel marks that were clear."""
        frames, text = self._line.frames, span.text
        if "".join(character.text for character in span.first).translate(_WITHOUT_MARKS) == text:
            return span.first
        columns = next((look[text].columns for look in span.looks if text in look), None)
        if columns is None:
            left, right = self._line.strokes.extent(span.left, span.right)
            columns = tuple(left + (at + 0.5) * (right - left) / len(text) for at in range(len(text)))
        last = len(frames.kinds) - 1
        return [Character(c, min(int(x / frames.step), last), 1) for c, x in zip(text, columns, strict=True)]

    def _spelt_words(self, spans: list[_Span]) -> list[tuple[_Span, list[Character]]]:
        """A span may hold several words."""
        return [
            (span, list(word))
            for span in spans
            for is_space, word in groupby(self._characters(span), lambda character: character.text == " ")
            if not is_space
        ]

    def _words(self, spans: list[_Span]) -> list[RecognisedWord]:
        spelt = self._spelt_words(spans)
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

    def _pieces(self, run: ScriptRun, span: _Span) -> list[RecognisedWord]:
        if run.kind != CharacterKind.SIGN:
            letters = run.text.translate(_WITHOUT_MARKS)
            if not letters.strip("\u200cـ"):
                return []
            chance = span.chances.get(_key(letters), span.confidence)
            if not self._plausibility.is_known(letters) and not self._is_confirmed(span):
                chance *= _UNKNOWN_WORD
            text = run.text[::-1].strip("\u200c") if run.kind == CharacterKind.ARABIC else run.text
            return [RecognisedWord(text, run.left, run.right, chance, chance < _DOUBTFUL_WORD)]
        pieces = []
        start, end = self._line.strokes.extent(run.left, run.right)
        step = (end - start) / len(run.text)
        for match in TOKEN.finditer(run.text):
            chance, is_number = span.chances.get(_key(match[0]), 0), match[0][0].isdigit()
            # A dot is no speck just because it is unclear which of them it is.
            presence = sum(span.chances.get(_key(dot), 0) for dot in _DOTS) if match[0] in _DOTS else chance
            if is_number or presence > _DUST:
                edges = start + match.start() * step, start + match.end() * step
                pieces.append(RecognisedWord(match[0], *edges, chance, is_number and self._is_doubtful(match[0], span)))
        # What was taken for a speck may be a digit or a per cent sign.
        if len(pieces) < len(TOKEN.findall(run.text)) or len(run.text) < self._shapes(run.text, run.left, run.right):
            for piece in pieces:
                piece.doubtful = piece.text[0].isdigit()
        return pieces

    def _is_confirmed(self, span: _Span) -> bool:
        return bool(span.by_tesseract and span.by_tesseract[0] == span.text and span.by_tesseract[2] > _POSSIBLE)

    def _is_doubtful(self, number: str, span: _Span) -> bool:
        """Any reading that finds another number there raises the doubt."""
        readings = [max(look, key=lambda text: look[text].odds, default="") for look in span.looks]
        if span.by_tesseract and span.by_tesseract[1] > _HEARD:
            readings.append(span.by_tesseract[0])
        is_disputed = any(_key(number) not in map(_key, TOKEN.findall(reading)) for reading in readings)
        may_hold_zero = "." in number and number[0] in EASTERN
        return is_disputed or may_hold_zero or span.chances.get(_key(number), 0) < _SURE_NUMBER


def _merged(spans: list[_Span], word: str) -> _Span:
    chances = {key: chance for span in spans for key, chance in span.chances.items()}
    chances[_key(word)] = 0.95 * min(span.confidence for span in spans) ** 0.5
    first = [character for span in spans for character in span.first]
    text = "".join(span.text for span in spans)
    return _Span(spans[0].left, spans[-1].right, first, text=text, chances=chances)


def _read_lone_strokes_as_ones(words: list[RecognisedWord]) -> None:
    """A small L is no word, unless it counts litres or opens an item. In many typefaces it is the twin of a one."""
    texts = ["", *(word.text for word in words), ""]
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        if word.text == "l" and not before[-1:].isdigit():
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
    """An Eastern zero that stands alone among words is a full stop. The two look alike, and typists use either."""
    if not any(re.search(r"[^\D٠]|[%٪(=]", piece.text) for piece in pieces):
        for piece in pieces:
            if set(piece.text) == {EASTERN[0]}:
                piece.text, piece.doubtful, piece.confidence = "." * len(piece.text), False, 0.9
