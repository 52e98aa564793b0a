"""What is known of the glyphs of one file: their claims, outlines and words, and how far each map is believed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.pdf.characters import TATWEEL
from portal_extract.readers.pdf.fonts import glyph_shapes
from portal_extract.readers.pdf.fonts.census import FontCensus
from portal_extract.readers.pdf.fonts.font import Font, GlyphId
from portal_extract.readers.pdf.fonts.font_tables import body_of
from portal_extract.readers.pdf.fonts.program import Bounds, Contour
from portal_extract.readers.pdf.fonts.spelling import ARABIC_LETTER, Spelling, are_names
from portal_extract.readers.pdf.page import NO_CODE, UNKNOWN

# Evidence is counted like the scores of words: each unit makes a text ten times as likely.
CLEAR_LEAD = 2.0  # of the best text over the next
SUSPICIOUS_GAIN = 7.0  # names and loan words give no sound glyph more
BROKEN_SHARE = 0.45  # of known words, under which a font's map is worth nothing
FEWEST_WORDS = 6  # from which the share of a font's known words tells anything
FEWEST_UNKNOWN = 3  # or this many, if none is known
SUPPORTING_WORDS, _SUPPORTING_SHARE = 3, 0.7  # known words that put a glyph beyond doubt
_ENOUGH_WORDS = 100  # of one glyph, to tell the share of known ones
_NO_WIDTH = 0.02  # in ems
_ODD_IN_ARABIC = re.compile("[\u00bc-\u00d6\u00d8-\u00df\u00f0-\u00f6\u00fd-\u02ff\u0700-\u08ff\u0d00-\u1fff]")
_LATIN_IN_ARABIC = re.compile("[ء-ي]{2}[a-z]$|[ء-ي][a-z][ء-ي]|^[a-z][ء-ي]{3}")
_OTHER_SCRIPT = re.compile("[\u0370-\u03ce\u0400-\u05ff\u0900-\u1dff\u2e80-\ud7ff]")
_ALWAYS_DOTTED = frozenset("بتنفقةز")


class WordChoice(NamedTuple):
    """The text that a glyph's words favour."""

    text: str
    gain: float  # over the present text
    lead: float  # over the next best
    known: int  # words that it gives
    new: int  # of them


class GlyphEvidence:
    def __init__(self, fonts: dict[str, Font], census: FontCensus) -> None:
        self.fonts = fonts
        self.words = census.words
        self.claims = {(key, code): fonts[key].glyphs[code].text for key, code in sorted(census.pages)}
        self.glyphs_of: defaultdict[str, list[GlyphId]] = defaultdict(list)
        for glyph in self.claims:
            self.glyphs_of[glyph[0]].append(glyph)
        checked = set(filter(self._is_in_known_script, fonts))
        self.uncertain = {(key, code) for key, code in self.claims if key in checked and code in fonts[key].uncertain}
        fixed = {glyph: glyph[0] for word in self.words for glyph in word if glyph[1] == NO_CODE}
        self.spelling = Spelling(self.words, self.claims | fixed, (self.claims.keys() | fixed.keys()) - self.uncertain)
        self.texts = self.spelling.texts
        self.settled: set[GlyphId] = set()
        self.doubtful = {(key, code) for key, code in self.uncertain if code in fonts[key].doubtful}
        self._shows_dots: dict[str, bool] = {}
        self._settle_heads()
        self.misfits = set(filter(self._is_misfit, self.uncertain))
        # A map with faults is known to be wrong somewhere; a broken one is wrong nearly everywhere.
        self.faults = +Counter({key: font.meanings.false_claims + font.repair_count for key, font in fonts.items()})
        self.faults.update(key for key, _ in self.misfits)
        self.broken = {key for key in fonts if self._is_broken(key, FEWEST_WORDS)}
        if self.broken or census.has_false_map:  # a producer that spoilt one map has seldom spared the others
            self.broken = {key for key in fonts if self._is_broken(key, 0)}

    def settle(self, glyph: GlyphId, text: str) -> None:
        self.spelling.set_text(glyph, text)
        self.settled.add(glyph)
        self.doubtful.discard(glyph)

    def refresh(self) -> None:
        """After many glyphs have changed."""
        self.spelling.refresh()
        self._shows_dots.clear()

    # The maps

    def is_void(self, glyph: GlyphId) -> bool:
        """Whether the map's claim is worth nothing."""
        return UNKNOWN in self.claims[glyph] or glyph[0] in self.broken or glyph in self.misfits

    def support_of_font(self, key: str) -> tuple[int, int]:
        """How many of the words of its uncertain glyphs are known, and how many are long enough to tell."""
        glyphs = self.uncertain.intersection(self.glyphs_of[key])
        return self.spelling.support(
            {word for glyph in glyphs for word in self.spelling.words_of[glyph][:_ENOUGH_WORDS]}
        )

    def _is_broken(self, key: str, fewest_words: int) -> bool:
        font, glyphs = self.fonts[key], self.glyphs_of[key]
        if font.is_calligraphic or 2 * len(self.uncertain.intersection(glyphs)) < len(glyphs):
            return False
        known, long_enough = self.support_of_font(key)
        if not fewest_words and not long_enough:
            return bool(self.broken)
        if long_enough < fewest_words and (known or (long_enough < FEWEST_UNKNOWN and not font.meanings.is_guessed)):
            return False
        if known > BROKEN_SHARE * long_enough:
            return False
        readings = self.spelling.readings(word for word in self.words if word[0][0] == key)
        readings = [reading for reading in readings if len(reading) > 3]
        if len(readings) >= FEWEST_UNKNOWN and are_names(readings):
            return False
        return not lexicon.is_in_another_language(readings)

    def _is_in_known_script(self, key: str) -> bool:
        """The glyphs of any other script are left as they are, since nothing here could check them."""
        claims = [self.claims[glyph] for glyph in self.glyphs_of[key]]
        return 4 * len(list(filter(_OTHER_SCRIPT.match, claims))) <= len(claims)

    def _is_misfit(self, glyph: GlyphId) -> bool:
        """Whether an Arabic font claims a character that does not occur in its script, or not inside its words."""
        claim = self.claims[glyph]
        if not self.fonts[glyph[0]].right_to_left or len(claim) != 1:
            return False
        if _ODD_IN_ARABIC.match(claim):
            return True
        readings = self.spelling.readings(self.spelling.words_of[glyph]) if claim.isascii() and claim.isalpha() else []
        return 2 * len(list(filter(_LATIN_IN_ARABIC.search, readings))) > len(readings)

    def _settle_heads(self) -> None:
        """Fonts for InDesign draw the seen and the sad as a head and a tail. Its map says that the head has no text."""
        heads = [glyph for glyph in sorted(self.uncertain) if self._is_head(glyph)]
        words = sum(len(self.spelling.words_of[glyph]) + self.fonts[glyph[0]].repair_count for glyph in heads)
        if words >= SUPPORTING_WORDS:
            for glyph in heads:
                self.settle(glyph, TATWEEL)

    def _is_head(self, glyph: GlyphId) -> bool:
        words = self.spelling.words_of[glyph]
        if self.claims[glyph] != UNKNOWN or not words or not self.fonts[glyph[0]].meanings.is_declared_void(glyph[1]):
            return False
        tails = [self.texts[word[at - 1]] for word in words if (at := word.index(glyph))]
        return sum(body_of(tail[:1]) in ("س", "ص") for tail in tails) > 0.9 * len(words)

    # The words

    def is_supported(self, glyph: GlyphId) -> bool:
        if glyph[0] in self.broken or not self.texts[glyph][:1].isalpha():
            return False
        known, long_enough = self.spelling.support(self.spelling.words_of[glyph][:_ENOUGH_WORDS])
        if known < SUPPORTING_WORDS or known < _SUPPORTING_SHARE * long_enough:
            return False
        # One suffix in place of another makes words too, so in a faulty map the dots must agree as well.
        return not self.faults[glyph[0]] or self.has_dots_of(glyph, self.texts[glyph])

    def commonest_first(self, glyphs: Iterable[GlyphId]) -> list[GlyphId]:
        """A wrong glyph also casts doubt on the rarer ones beside it."""
        return sorted(glyphs, key=lambda glyph: (-len(self.spelling.words_of[glyph]), glyph))

    def stands_alone(self, glyph: GlyphId) -> bool:
        return all(len(word) == 1 for word in self.spelling.words_of[glyph])

    def candidates(self, glyph: GlyphId) -> list[str]:
        texts = [text for text in self.spelling.candidates(glyph) if self.has_dots_of(glyph, text)]
        return self.spelling.shortlist(glyph, texts)

    def best_by_words(self, glyph: GlyphId) -> WordChoice:
        """No text at all is always a rival: it wins for a sign at the edge of its words."""
        fits = {text: self.spelling.fit(glyph, text) for text in ["", *self.candidates(glyph)]}
        best, second, *_ = [*sorted(fits, key=lambda text: -fits[text][0]), ""]
        (score, known), (present, known_now) = fits[best], self.spelling.fit(glyph, self.texts[glyph])
        return WordChoice(best, round(score - present, 2), round(score - fits[second][0], 2), known, known - known_now)

    # The outlines

    def bounds(self, glyph: GlyphId) -> Bounds | None:
        return self.fonts[glyph[0]].bounds(glyph[1])

    def contours(self, glyph: GlyphId) -> list[Contour] | None:
        return self.fonts[glyph[0]].contours(glyph[1])

    def width(self, glyph: GlyphId) -> float:
        return self.fonts[glyph[0]].glyphs[glyph[1]].extent

    def is_mark_sized(self, glyph: GlyphId) -> bool:
        """A vowel mark, or the dots of a letter whose body is another glyph."""
        bounds = self.bounds(glyph)
        floats = bounds is not None and glyph_shapes.is_small(bounds) and (bounds[1] > 0.3 or bounds[3] < 0)
        return self.width(glyph) < _NO_WIDTH or (floats and self.spelling.is_in_arabic_words(glyph))

    def vowel_mark(self, glyph: GlyphId) -> str:
        bounds = self.bounds(glyph)
        return glyph_shapes.vowel_mark(bounds, self.contours(glyph) or []) if bounds else ""

    def dots(self, glyph: GlyphId) -> glyph_shapes.Dots | None:
        """None too in a font whose dots touch their letters, or are glyphs of their own."""
        key, font = glyph[0], self.fonts[glyph[0]]
        if key not in self._shows_dots:
            dotted = [other for other in self.glyphs_of[key] if self.texts[other] in _ALWAYS_DOTTED]
            dotted = sorted(dotted, key=lambda other: -len(self.spelling.words_of[other]))[:8]
            shown = [(font.dots(other[1]), self.texts[other]) for other in dotted]
            agreeing = [glyph_shapes.may_be(dots, text) for dots, text in shown if dots is not None]
            self._shows_dots[key] = len(agreeing) > 1 and sum(agreeing) >= 0.75 * len(agreeing)
        return font.dots(glyph[1]) if self._shows_dots[key] else None

    def has_dots_of(self, glyph: GlyphId, text: str) -> bool:
        is_arabic = ARABIC_LETTER.match(text) or (not text and not self.is_mark_sized(glyph))
        return not is_arabic or glyph_shapes.may_be(self.dots(glyph), text)
