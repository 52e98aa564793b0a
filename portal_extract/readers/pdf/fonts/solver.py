"""The text of each uncertain glyph: from its outline and the words that it stands in, and last from the recogniser."""

from functools import cache
from importlib.util import find_spec
from itertools import filterfalse

from portal_extract.readers.pdf.characters import ISOLATED_FORMS, TATWEEL, fold
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.fonts import digit_shapes, glyph_shapes
from portal_extract.readers.pdf.fonts.evidence import CLEAR_LEAD, SUPPORTING_WORDS, SUSPICIOUS_GAIN, GlyphEvidence
from portal_extract.readers.pdf.fonts.font import GlyphId, Repair
from portal_extract.readers.pdf.fonts.spelling import ARABIC_LETTER, MOST_WORDS
from portal_extract.readers.pdf.fonts.weighing import Weighing, give_up
from portal_extract.readers.pdf.page import UNKNOWN

_SOME_GAIN = 2.5  # about one rare word in place of none
_CONVINCING_GAIN = 12.0
_MANY_FAULTS = 4  # in one map: then it is believed only where words bear it out
_MOST_WANTED = 3000  # glyphs of one file; only a script that the recogniser does not know has more
_MOSTLY_LAST = 0.8  # of its words end in a glyph that is a final shape
_ROUNDS = 3  # a mended glyph lets the words that it shares with another one speak
_AS_PERSIAN = str.maketrans("يىك٠١٢٣٤٥٦٧٨٩", "ییک۰۱۲۳۴۵۶۷۸۹")


def can_recognise() -> bool:
    """Whether the `ocr` extra is installed. Tesseract itself is not needed."""
    return all(map(find_spec, ("cv2", "onnxruntime")))


class GlyphSolver:
    def __init__(self, file: PdfFile, evidence: GlyphEvidence) -> None:
        self._file = file
        self._evidence = evidence
        self._spelling = evidence.spelling
        self._texts = evidence.texts

    def solve(self) -> dict[GlyphId, Repair]:
        """The glyphs whose text, or whose doubt, is not what the file has so far."""
        evidence = self._evidence
        evidence.doubtful -= {g for g in evidence.doubtful if self._is_legible(g) and evidence.is_supported(g)}
        for glyph in self._unsupported():
            if evidence.is_void(glyph) and (text := self._by_outline(glyph)):
                evidence.settle(glyph, text)
        for _ in range(_ROUNDS):
            if not sum(map(self._mend_by_words, self._unsupported())):
                break
        self._look_at_rest()
        return {
            glyph: Repair(self._finished(glyph), glyph in evidence.doubtful)
            for glyph in sorted(evidence.uncertain)
            if self._texts[glyph] != fold(evidence.claims[glyph])
            or (glyph in evidence.doubtful) != (glyph[1] in evidence.fonts[glyph[0]].doubtful)
        }

    def _look_at_rest(self) -> None:
        """The recogniser sees what outlines and words left open. Calligraphy, which it cannot read, stays in doubt."""
        evidence = self._evidence
        odd_digits, legible = cache(self._digits_are_odd), []
        for glyph in self._unsupported():
            if self._is_legible(glyph):
                legible.append(glyph)
            elif evidence.is_void(glyph) or self._is_latin_in_arabic(glyph):
                evidence.settle(glyph, UNKNOWN)
            elif not evidence.fonts[glyph[0]].program.characters and self._spelling.has_unknown_word(glyph):
                evidence.doubtful.add(glyph)
        wanted = {g for g in legible if self._needs_look(g) or (self._texts[g].isdecimal() and odd_digits(g[0]))}
        if wanted:  # words cannot check a sign, and a few more crops now cost little
            signs = {g for g in legible if g[0] in evidence.faults and self._texts[g] and not self._texts[g].isalnum()}
            self._recognise(wanted | signs)

    def _unsupported(self) -> list[GlyphId]:
        evidence = self._evidence
        return evidence.commonest_first(filterfalse(evidence.is_supported, evidence.uncertain - evidence.settled))

    def _is_legible(self, glyph: GlyphId) -> bool:
        return not self._evidence.fonts[glyph[0]].is_calligraphic

    def _is_latin_in_arabic(self, glyph: GlyphId) -> bool:
        text = self._texts[glyph]
        return text.isalpha() and not ARABIC_LETTER.match(text) and self._spelling.is_in_arabic_words(glyph)

    def _by_outline(self, glyph: GlyphId) -> str:
        """A kashida, a bullet or a vowel mark. An empty string for any other shape."""
        evidence = self._evidence
        if not (bounds := evidence.bounds(glyph)):
            return ""
        contours, width = evidence.contours(glyph) or [], evidence.width(glyph)
        if evidence.stands_alone(glyph):
            return "•" if glyph[0] not in evidence.broken and glyph_shapes.is_bullet(bounds, contours) else ""
        if glyph_shapes.may_be_bar(bounds, width) and glyph_shapes.is_kashida(contours, width, "-"):
            return TATWEEL
        return evidence.vowel_mark(glyph) if evidence.is_mark_sized(glyph) else ""

    def _mend_by_words(self, glyph: GlyphId) -> bool:
        evidence, text = self._evidence, self._texts[glyph]
        if glyph[0] in evidence.broken or evidence.is_mark_sized(glyph) or not self._may_be_misspelt(glyph):
            return False
        choice = evidence.best_by_words(glyph)
        count = min(len(self._spelling.words_of[glyph]), MOST_WORDS)
        # Only an unknown glyph between Arabic letters can be a mere stroke that links them.
        is_between = self._spelling.is_inside_words(glyph) and self._spelling.is_in_arabic_words(glyph)
        may_be_empty = UNKNOWN in text and is_between and evidence.has_dots_of(glyph, "")
        if not (choice.text or may_be_empty) or choice.lead < CLEAR_LEAD or choice.known < 0.6 * count:
            return False
        if UNKNOWN in text or not evidence.has_dots_of(glyph, text):
            is_proven = choice.gain > (2 * _SOME_GAIN if evidence.dots(glyph) is None else _SOME_GAIN)
        else:
            is_proven = choice.gain > _CONVINCING_GAIN and choice.new >= SUPPORTING_WORDS and not text.isdecimal()
        if is_proven:
            evidence.settle(glyph, choice.text)
            if UNKNOWN not in text:
                evidence.faults[glyph[0]] += 1
        return is_proven

    def _may_be_misspelt(self, glyph: GlyphId) -> bool:
        """A sign or a digit is asked about only inside words: at their edge, some letter would always fit too."""
        text = self._texts[glyph]
        is_sign = bool(text) and not text[0].isalpha() and UNKNOWN not in text
        if is_sign and glyph[0] not in self._evidence.faults and not self._spelling.is_inside_words(glyph, share=0.3):
            return False
        return self._spelling.has_unknown_word(glyph)

    def _needs_look(self, glyph: GlyphId) -> bool:
        evidence, text, faults = self._evidence, self._texts[glyph], self._evidence.faults[glyph[0]]
        font = evidence.fonts[glyph[0]]
        if evidence.is_void(glyph) or glyph[1] in font.doubtful:
            return True
        if evidence.is_mark_sized(glyph) or not self._spelling.words_of[glyph]:
            return False
        if self._is_suspect(glyph, text, faults):
            return True
        if not self._may_be_misspelt(glyph) or not (choice := evidence.best_by_words(glyph)).text:
            return False
        if faults or not evidence.has_dots_of(glyph, text):
            return choice.gain > _SOME_GAIN and choice.new > 0
        return choice.gain > SUSPICIOUS_GAIN and choice.new > 1 and 2 * choice.new > choice.known

    def _is_suspect(self, glyph: GlyphId, text: str, faults: int) -> bool:
        """The more faults a map has, the more it takes to believe one of its claims."""
        evidence, has_many = self._evidence, faults >= _MANY_FAULTS
        if not text:  # ink that claims no text must be a part of a known word
            return bool(evidence.bounds(glyph)) and not self._spelling.fit(glyph, "")[1]
        if not text[0].isalpha():
            return evidence.fonts[glyph[0]].meanings.has_false_map or (has_many and not text.isdecimal())
        if not faults:
            return False
        if not evidence.has_dots_of(glyph, text):
            return True
        needed = 2 if has_many else 1  # known words, except for the glyphs that are words by themselves
        return text not in ("و", "لا") and self._spelling.fit(glyph, text)[1] < needed

    def _digits_are_odd(self, key: str) -> bool:
        evidence = self._evidence
        claims = {g: text for g in evidence.glyphs_of[key] if len(text := self._texts[g]) == 1 and text.isdecimal()}
        outlines = {glyph: evidence.contours(glyph) for glyph in claims if glyph in evidence.uncertain}
        if any(digit_shapes.rules_out(contours, claims[glyph]) for glyph, contours in outlines.items()):
            return True
        # Where Word shuffles digits, it leaves some claimed twice and others not at all.
        is_uneven = len(set(claims.values())) < min(len(claims), 10) and evidence.fonts[key].right_to_left
        return is_uneven or (key in evidence.faults and None in outlines.values())

    def _recognise(self, wanted: set[GlyphId]) -> None:
        if not can_recognise() or len(wanted) > _MOST_WANTED:
            give_up(self._evidence, wanted)
            return
        from portal_extract.readers.pdf.fonts import sampling

        evidence = self._evidence
        sightings = sampling.recognise_words(self._file, evidence.fonts, evidence.words, wanted, self._texts)
        Weighing(evidence, sightings, sampling.CHARACTERS).decide(wanted)

    def _finished(self, glyph: GlyphId) -> str:
        """In Persian, a shape that ends words is given as such, so that a half-space after it can be restored."""
        evidence, text = self._evidence, self._texts[glyph]
        if text == fold(evidence.claims[glyph]):
            return evidence.claims[glyph]
        bounds, words = evidence.bounds(glyph), self._spelling.words_of[glyph]
        is_last = sum(word[0] == glyph for word in words) > _MOSTLY_LAST * len(words)
        if not text and not evidence.is_mark_sized(glyph) and not is_last:
            return TATWEEL  # a stroke that links two letters must still bridge its gap, unlike the tail of a letter
        if not self._spelling.is_persian:
            return text.replace("ک", "ك")
        if (text := text.translate(_AS_PERSIAN)) not in ISOLATED_FORMS:
            return text
        ends = glyph_shapes.ends_word(bounds, text) if bounds else is_last
        return ISOLATED_FORMS[text] if ends else text
