"""Which text for a glyph makes words of the strings that it stands in."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_lowercase

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.pdf.characters import fold
from portal_extract.readers.pdf.fonts.census import GlyphWord
from portal_extract.readers.pdf.fonts.font import GlyphId
from portal_extract.readers.pdf.page import UNKNOWN
from portal_extract.text.locales import ARABIC_LETTERS, ARABIC_MARKS

ARABIC_LETTER = re.compile(f"[{ARABIC_LETTERS}]")
LIGATURES = "اً لاً لا لأ لإ لآ لم لج لح لخ لى لي في فى بي تي ني نى ين بر تر ير تم يم نم بم لله ريال".split()  # noqa: SIM905
ARABIC_TEXTS = [*"ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي", *LIGATURES]
PERSIAN_TEXTS = [*ARABIC_TEXTS, *"پچژگ"]
LATIN_TEXTS = [*ascii_lowercase, *"àâçéèêëîïôùûœ", "fi", "fl", "ff", "ffi", "ffl", "ft", "ti", "tt", "tti", "tf"]
LONG_ENOUGH = 4  # letters: nearly every shorter string is some Arabic word
MOST_WORDS = 24  # that one glyph is judged by
_FEW_WORDS, _SHORTLIST = 4, 8
# A word's score is the decimal logarithm of its frequency, to two places.
NO_WORD = -9.0
_OWN_WORD = -5.5  # a word that the document has elsewhere
_COMPOUND = -8.0  # two Persian words with a half-space between them, which draws nothing
_SHORTEST_PART, _COMMON = 3, -12  # the least length and frequency of each of the two
_MARKS = re.compile(f"[{ARABIC_MARKS}]")
_CONSONANT = "[b-df-hj-np-tv-xz]"
_UNSPEAKABLE = re.compile(rf"{_CONSONANT}{{4}}|^{_CONSONANT}+$|[^\w'][a-z]|\d[a-z]{{3}}|[¡-ÿ]{{3}}|[^\0-\u017f]")
_SPEAKABLE_SHARE = 0.85
_PERSIAN_SHARE = 0.03  # of words that have a letter which Arabic lacks
_PERSIAN_LETTER = re.compile("[پچژگ]")
_LATIN_LETTERS = re.compile("[a-z]{2}")
_EDGES = re.compile(rf"^[^\w{UNKNOWN}]+|[^\w{UNKNOWN}]+$|^\d+|\d+$")
_JOINTS = re.compile(r"[-/.,،:()'’]+")


def plain(word: str) -> str:
    """The word as the lexicon spells it."""
    return word.lower() if word.isascii() else lexicon.fold(_MARKS.sub("", word))


def are_names(words: list[str]) -> bool:
    """Whether nearly all could be spoken, as names and loan words in Latin letters can and nonsense seldom can."""
    lettered = [word for word in words if UNKNOWN in word or any(map(str.isalpha, word))]
    well_cased = [word for word in lettered if word.islower() or word.istitle() or word.isupper()]
    speakable = [word for word in well_cased if not _UNSPEAKABLE.search(word.lower())]
    return bool(speakable) and len(speakable) >= _SPEAKABLE_SHARE * len(lettered)


@lru_cache(50_000)
def _spelt(texts: tuple[str, ...]) -> str:
    """The word that glyphs with these texts make, from left to right. Each round of weighing tries the same ones."""
    reading = "".join(texts)
    if not reading.isascii() and ARABIC_LETTER.search(reading):
        reading = "".join(reversed(texts))
    reading = plain(reading)
    return reading if reading.isalpha() else _EDGES.sub("", _EDGES.sub("", reading))


@lru_cache(50_000)
def _score(reading: str, is_persian: bool) -> float:
    if not reading.isalpha():
        parts = _JOINTS.split(reading)
        has_words = len(parts) > 1 and max(map(len, parts)) >= _SHORTEST_PART
        return min(_score(part, is_persian) for part in parts) if has_words else NO_WORD
    arabic_script = ("fas",) if is_persian else ("ara",)
    languages = arabic_script if ARABIC_LETTER.match(reading) else ("eng", "fra")
    frequency = max([lexicon.frequency(reading, language) for language in languages])
    if frequency >= lexicon.UNKNOWN:
        return round(frequency / math.log(10), 2)
    return _COMPOUND if languages == ("fas",) and _is_persian_compound(reading) else NO_WORD


def _is_persian_compound(word: str) -> bool:
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return any(all(lexicon.frequency(part, "fas") > _COMMON for part in (word[:cut], word[cut:])) for cut in cuts)


class Spelling:
    """The document's words, as they read with the present text of each glyph."""

    def __init__(self, words: Iterable[GlyphWord], texts: dict[GlyphId, str], certain: set[GlyphId]) -> None:
        self.texts = {glyph: fold(text) for glyph, text in texts.items()}
        # Words of middling length come first: short ones are too easily made, and long ones are seldom listed.
        self._words = sorted(words, key=lambda word: abs(len(word) - 6))
        self._certain = certain
        self.words_of: defaultdict[GlyphId, list[GlyphWord]] = defaultdict(list)
        for word in self._words:
            for glyph in dict.fromkeys(word):
                self.words_of[glyph].append(word)
        self._scores: dict[GlyphWord, tuple[int, float]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Find the language and the document's own words again, after many glyphs have changed."""
        self._readings = {word: self._reading(word) for word in self._words}
        arabic = [reading for reading in self._readings.values() if ARABIC_LETTER.search(reading)]
        self.is_persian = len(list(filter(_PERSIAN_LETTER.search, arabic))) > _PERSIAN_SHARE * len(arabic)
        self._own = Counter(self._readings.values())
        self._sure = {reading for word, reading in self._readings.items() if self._certain.issuperset(word)}
        self._scores.clear()

    def set_text(self, glyph: GlyphId, text: str) -> None:
        self.texts[glyph] = text
        for word in self.words_of[glyph]:
            self._own[self._readings[word]] -= 1
            self._readings[word] = self._reading(word)
            self._own[self._readings[word]] += 1
            self._scores.pop(word, None)

    def support(self, words: Iterable[GlyphWord]) -> tuple[int, int]:
        """How many of these are known words, and how many are long enough to tell."""
        long_enough = [score for length, score in map(self._scored, words) if length >= LONG_ENOUGH]
        return sum([score > NO_WORD for score in long_enough]), len(long_enough)

    def has_unknown_word(self, glyph: GlyphId) -> bool:
        return any(length > 1 and score == NO_WORD for length, score in map(self._scored, self.words_of[glyph]))

    def readings(self, words: Iterable[GlyphWord]) -> list[str]:
        return [self._readings[word] for word in words]

    def is_in_arabic_words(self, glyph: GlyphId) -> bool:
        """By the other glyphs of its words, unless it stands alone."""
        words = self.words_of[glyph][:MOST_WORDS]
        others = ["".join([self.texts[other] for other in word if other != glyph or len(word) == 1]) for word in words]
        return 2 * len(list(filter(ARABIC_LETTER.search, others))) > len(others)

    def is_in_latin_words(self, glyph: GlyphId) -> bool:
        return any(_LATIN_LETTERS.search(reading) for reading in self.readings(self.words_of[glyph][:MOST_WORDS]))

    def is_inside_words(self, glyph: GlyphId, share: float = 0.8) -> bool:
        words = self.words_of[glyph]
        return sum(glyph not in (word[0], word[-1]) for word in words) > share * len(words)

    def is_followed_by_letters(self, glyph: GlyphId) -> bool:
        """Whether, in all its Arabic words, a letter stands on its left."""
        words = self.words_of[glyph][:MOST_WORDS]
        return all((at := word.index(glyph)) and self.texts[word[at - 1]].isalpha() for word in words)

    def is_between_digits(self, glyph: GlyphId) -> bool:
        """Whether it is so anywhere, as the slash of a date is."""
        triples = (triple for word in self.words_of[glyph] for triple in zip(word, word[1:], word[2:], strict=False))
        return any(own == glyph and (self.texts[a] + self.texts[b]).isdecimal() for a, own, b in triples)

    def candidates(self, glyph: GlyphId) -> list[str]:
        if not self.is_in_arabic_words(glyph):
            return LATIN_TEXTS
        return PERSIAN_TEXTS if self.is_persian else ARABIC_TEXTS

    def shortlist(self, glyph: GlyphId, texts: list[str]) -> list[str]:
        """Those that do best in a few of the glyph's words, if it has many."""
        if len(self.words_of[glyph]) <= 2 * _FEW_WORDS:
            return texts
        return sorted(texts, key=lambda text: -self.fit(glyph, text, _FEW_WORDS)[0])[:_SHORTLIST]

    def fit(self, glyph: GlyphId, text: str, most: int = MOST_WORDS) -> tuple[float, int]:
        """The sum of the scores of the glyph's words if it had this text, and how many of them would be known."""
        present, total, known = self.texts[glyph], 0.0, 0
        self.texts[glyph] = text
        for word in self.words_of[glyph][:most]:
            # A lone letter or a number is no evidence either way.
            if any(self.texts[other][:1].isalpha() for other in word if other != glyph):
                reading = self._reading(word)
                is_own = reading in self._sure or (self._own[reading] > 0 and reading != self._readings[word])
                score = _score(reading, self.is_persian)
                if is_own and len(reading) >= LONG_ENOUGH:
                    score = max(score, _OWN_WORD)
                total, known = total + score - NO_WORD, known + (score > NO_WORD)
        self.texts[glyph] = present
        return round(total, 2), known  # so that equal sums are equal, whatever the order of their terms

    def _reading(self, word: GlyphWord) -> str:
        return _spelt(tuple(map(self.texts.__getitem__, word)))

    def _scored(self, word: GlyphWord) -> tuple[int, float]:
        if word not in self._scores:
            reading = self._readings[word]
            has_letters = reading.isalpha() or UNKNOWN in reading or any(map(str.isalpha, reading))
            self._scores[word] = len(reading) * has_letters, _score(reading, self.is_persian)
        return self._scores[word]
