"""Weighing what the recogniser saw against a glyph's words, its outline and its map."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from portal_extract.readers.pdf.characters import fold
from portal_extract.readers.pdf.fonts import digit_shapes, glyph_shapes
from portal_extract.readers.pdf.fonts.evidence import (
    BROKEN_SHARE,
    CLEAR_LEAD,
    FEWEST_UNKNOWN,
    FEWEST_WORDS,
    SUSPICIOUS_GAIN,
    GlyphEvidence,
)
from portal_extract.readers.pdf.fonts.font import GlyphId
from portal_extract.readers.pdf.fonts.spelling import ARABIC_LETTER
from portal_extract.readers.pdf.fonts.voting import Sighting, visual, vote
from portal_extract.readers.pdf.page import UNKNOWN
from portal_extract.text.normalize import ascii_digits

# In the units of the scores of words.
_FOR_VOTE = 3.0  # one word in which the recogniser was sure of the text
_FOR_SOUND_MAP, _FOR_FAULTY_MAP, _FOR_BROKEN_MAP = 6.0, 2.0, 1.0
_FOR_SAME_CODE = 5.0  # the text of that code in a font that agrees on most others
_OVERRULING_LEAD = 4.0  # by which a text must lead if the recogniser is sure of another
_AGAINST_DOTS = 6.0  # a text whose dots the outline does not show
_AGAINST_LIGATURE = 1.0  # twice over for letters that fonts seldom join

_MOST_VOTES = 1.7  # that count: the recogniser repeats its mistakes in one font
_FEWEST_VOTES, _SURE_VOTES, _SURE_SHARE, _CLEAR_SHARE = 0.3, 1.5, 0.85, 0.7
_AGREEING_SHARE = 0.8  # of glyphs on which the recogniser agrees with a sound map, at the least
_HALF_AGREEING = 0.6  # and with one that has faults but is worth keeping
_MOST_UNSURE = 0.6  # of the glyphs of a broken font: with more, the others are not believed either
_MOST_BODY_FONTS = 3
_MARK_REACH = 0.45  # in ems
_TANWIN = "\u064b"
# What print does not tell apart, or the recogniser does not. Producers name a mirrored bracket either way.
_ALIKE = str.maketrans("یک’‘“”–—‐−)]»٪،؛٫؟", "يك''\"\"----([«%,;,?")


class _Tally:
    """The votes on one glyph."""

    def __init__(self, votes: dict[str, float]) -> None:
        self.votes = votes
        self._by_shape: defaultdict[str, float] = defaultdict(float)
        for text, weight in votes.items():
            self._by_shape[_shape(text)] += weight
        self.seen = max(votes, key=lambda text: (self.count(text), votes[text], text), default="")
        self.weight, self.total = self.count(self.seen), math.fsum(votes.values())
        self.is_clear = self.weight > _CLEAR_SHARE * self.total
        self.is_sure = self.weight > _SURE_VOTES and self.weight > _SURE_SHARE * self.total

    def count(self, text: str) -> float:
        return self._by_shape.get(_shape(text), 0)


class _Verdict(NamedTuple):
    text: str
    doubtful: bool = False


class Weighing:
    def __init__(self, evidence: GlyphEvidence, sightings: list[Sighting], characters: frozenset[str]) -> None:
        """`characters` are those that the recogniser knows."""
        self._evidence = evidence
        self._spelling = evidence.spelling
        self._sightings = sightings
        self._characters = characters
        self._by_code: dict[GlyphId, str] = {}
        self._tallies: defaultdict[GlyphId, _Tally] = defaultdict(lambda: _Tally({}))
        for glyph, votes in vote(sightings).items():
            self._tallies[glyph] = _Tally({visual(text): weight for text, weight in votes.items() if weight > 0.02})

    def decide(self, wanted: set[GlyphId]) -> None:
        evidence = self._evidence
        for key in sorted(evidence.broken):
            if (share := self._agreement(key)) >= _HALF_AGREEING:
                evidence.broken.remove(key)
                evidence.faults.update([key] * (share < _AGREEING_SHARE))
        glyphs = sorted(wanted, key=lambda glyph: (-len(self._spelling.words_of[glyph]), glyph))
        void = list(filter(evidence.is_void, glyphs))
        for glyph in void:
            tally = self._tallies[glyph]
            self._spelling.set_text(glyph, tally.seen if tally.weight > _FEWEST_VOTES else UNKNOWN)
        evidence.refresh()
        for glyph in void:
            if evidence.is_mark_sized(glyph) and not evidence.texts[glyph].isdecimal():
                evidence.settle(glyph, evidence.vowel_mark(glyph) or self._mark(glyph))
            elif not evidence.has_dots_of(glyph, "ا") and self._mark(glyph) == _TANWIN:
                votes = self._tallies[glyph].votes
                self._tallies[glyph] = _Tally({text + _TANWIN * text.endswith("ا"): votes[text] for text in votes})
        glyphs = [glyph for glyph in glyphs if glyph not in evidence.settled]
        self._weigh(glyphs, cautious=True)
        self._by_code = self._texts_by_code(set(void))
        for glyph in glyphs:
            if glyph in evidence.doubtful and glyph in self._by_code:
                self._spelling.set_text(glyph, self._by_code[glyph])
        self._weigh(glyphs, cautious=False)  # now with their neighbours mended
        for key in sorted(evidence.broken):
            if self._is_illegible(key, own := [glyph for glyph in glyphs if glyph[0] == key]):
                give_up(evidence, own)

    def _weigh(self, glyphs: list[GlyphId], *, cautious: bool) -> None:
        """If `cautious`, a doubtful change waits: the glyph may only be making up for a wrong neighbour."""
        for glyph in glyphs:
            before = self._evidence.texts[glyph]
            text, is_doubtful = self._verdict(glyph, self._tallies[glyph])
            self._spelling.set_text(glyph, before if cautious and is_doubtful and UNKNOWN not in before else text)
            (self._evidence.doubtful.add if is_doubtful else self._evidence.doubtful.discard)(glyph)

    def _texts_by_code(self, void: set[GlyphId]) -> dict[GlyphId, str]:
        """A heading's font has few words, but often numbers its glyphs as the larger font of the body does."""
        evidence, found = self._evidence, dict[GlyphId, str]()
        largest = sorted(evidence.glyphs_of, key=lambda key: (-len(evidence.glyphs_of[key]), key))[:_MOST_BODY_FONTS]
        for body in reversed(largest):
            sure = {g[1]: evidence.texts[g] for g in evidence.glyphs_of[body] if g not in evidence.doubtful}
            for key in sorted({key for key, _ in void} - {body}):
                shared = [g for g in evidence.glyphs_of[key] if sure.get(g[1], UNKNOWN) != UNKNOWN]
                agreeing = sum(_shape(evidence.texts[glyph]) == _shape(sure[glyph[1]]) for glyph in shared)
                if agreeing > max(FEWEST_WORDS, len(shared) / 2):
                    found |= {glyph: sure[glyph[1]] for glyph in shared if glyph in void}
        return found

    def _agreement(self, key: str) -> float:
        """The share of glyphs that are seen as claimed. A sound list of codes spells no words either."""
        seen = [(glyph, self._tallies[glyph]) for glyph in self._evidence.glyphs_of[key]]
        claims = self._evidence.claims
        agreeing = [_shape(tally.seen) == _shape(claims[glyph]) for glyph, tally in seen if tally.weight > 0.7]
        return sum(agreeing) / (len(agreeing) or 1)

    def _is_illegible(self, key: str, glyphs: list[GlyphId]) -> bool:
        """Whether the recogniser cannot read the font's script or its design."""
        evidence = self._evidence
        known, telling = evidence.support_of_font(key)
        unsure = sum(glyph in evidence.doubtful or UNKNOWN in evidence.texts[glyph] for glyph in glyphs)
        spells_nothing = known < BROKEN_SHARE * telling and telling >= FEWEST_UNKNOWN
        return spells_nothing or (unsure > _MOST_UNSURE * len(glyphs) and len(glyphs) >= FEWEST_WORDS)

    def _mark(self, glyph: GlyphId) -> str:
        """The vowel mark that is seen at the glyph's place in most of its words, if any."""
        places = [(drawn.left, seen.marks) for seen in self._sightings for drawn in seen.glyphs if drawn.id == glyph]
        near = Counter(text for x, marks in places for text in {m for m, at in marks if abs(at - x) < _MARK_REACH})
        best, count = max(near.items(), key=lambda item: item[::-1], default=("", 0))
        return best if 2 * count >= len(places) else ""

    def _verdict(self, glyph: GlyphId, tally: _Tally) -> _Verdict:
        evidence, seen = self._evidence, tally.seen
        claim, contours = fold(evidence.claims[glyph]), evidence.contours(glyph)
        is_digit = len(claim) == 1 and claim.isdecimal()
        if is_digit and seen.isalpha() and digit_shapes.rules_out(contours, claim):
            evidence.misfits.add(glyph)
        is_void = evidence.is_void(glyph)
        if not seen.isalpha() and (is_void or claim == ".") and glyph_shapes.is_full_stop(contours or []):
            return _Verdict("٠" if is_digit and not int(claim) else ".")
        if not seen.isalpha() and is_void and is_digit and digit_shapes.nearest(contours) == int(claim):
            is_eastern = claim.isascii() and any("٠" <= text <= "٩" for text in tally.votes)
            return _Verdict(chr(ord("٠") + int(claim)) if is_eastern else claim)
        is_letter = seen.isalpha() and (tally.is_sure or self._spelling.has_unknown_word(glyph))
        if seen.isdecimal() and (choice := evidence.best_by_words(glyph)).text:
            is_letter = choice.gain > SUSPICIOUS_GAIN and choice.lead > CLEAR_LEAD and choice.known > 1
        if not is_letter and (seen.isdecimal() or (is_digit and not is_void)):
            return self._digit(glyph, tally, claim if is_digit and not is_void else "")
        if not is_void and _shape(seen) == _shape(claim) and tally.is_clear and evidence.has_dots_of(glyph, claim):
            return _Verdict(claim)  # its words are merely rare
        return self._letter(glyph, tally, claim)

    def _digit(self, glyph: GlyphId, tally: _Tally, claim: str) -> _Verdict:
        """No word bears out a digit. So a claimed one stands unless its outline and the recogniser both object."""
        evidence, seen = self._evidence, tally.seen
        contours = evidence.contours(glyph)
        is_clear = seen.isdecimal() and tally.weight > 0.5 and tally.is_clear
        nearest = digit_shapes.nearest(contours)
        if claim and is_clear and int(seen) == int(claim):
            return _Verdict(claim)
        if claim and contours and not digit_shapes.rules_out(contours, claim):
            return _Verdict(claim, doubtful=is_clear and nearest == int(seen))
        if not is_clear or (claim and not contours and glyph[0] not in evidence.faults):
            if claim or not evidence.is_void(glyph):
                return _Verdict(fold(evidence.claims[glyph]), doubtful=True)
            return _Verdict(seen, doubtful=True) if tally.weight > _FEWEST_VOTES else _Verdict(UNKNOWN)
        is_sure = nearest == int(seen) or (tally.is_sure and not digit_shapes.rules_out(contours, seen))
        if claim and claim.isascii() == seen.isascii():  # the map's set is kept: Arabic and Persian digits look alike
            seen = chr(ord(claim) - int(claim) + int(seen))
        return _Verdict(seen, doubtful=not is_sure)

    def _letter(self, glyph: GlyphId, tally: _Tally, claim: str) -> _Verdict:
        evidence = self._evidence
        is_void, scores = evidence.is_void(glyph), self._scores(glyph, tally, claim)
        ranked = sorted(scores, key=lambda text: (-scores[text][0], text))
        if not ranked or (is_void and self._is_unread(glyph, ranked[0], tally, known=scores[ranked[0]][1])):
            return _Verdict(UNKNOWN)
        best, (score, known) = ranked[0], scores[ranked[0]]
        lead = score - (scores[ranked[1]][0] if len(ranked) > 1 else 0)
        if not is_void and score - scores[claim][0] < CLEAR_LEAD:
            return _Verdict(claim, doubtful=best != claim or lead < 1)
        if best and not best[0].isalpha():
            return _Verdict(best, any(text.isalnum() and n > 0.3 * tally.total for text, n in tally.votes.items()))
        self._spelling.set_text(glyph, best)
        supporting, telling = self._spelling.support(self._spelling.words_of[glyph])
        is_seen = tally.is_sure and best == tally.seen
        is_borne_out = known > (tally.count(best) < _FEWEST_VOTES) and supporting >= 0.4 * telling
        least_lead = _OVERRULING_LEAD if tally.is_sure and _shape(best) != _shape(tally.seen) else CLEAR_LEAD
        return _Verdict(best, doubtful=lead < least_lead or not (is_seen or is_borne_out))

    def _scores(self, glyph: GlyphId, tally: _Tally, claim: str) -> dict[str, tuple[float, int]]:
        """For each text that the glyph may have, all the evidence together, and the known words that it gives."""
        evidence, seen = self._evidence, tally.seen
        is_void, usual = evidence.is_void(glyph), self._spelling.candidates(glyph)
        is_claimed = not is_void or (claim.isalpha() and claim.lower() in usual)
        is_arabic = self._spelling.is_in_arabic_words(glyph)
        texts = [*[claim] * is_claimed, *sorted(tally.votes, key=lambda text: -tally.votes[text])]
        if glyph in self._by_code:
            texts.append(self._by_code[glyph])
        if seen[:1].isalpha() or not seen or is_arabic:
            texts += evidence.candidates(glyph)
        if is_arabic and is_void and self._spelling.is_inside_words(glyph):  # it may merely link two letters
            texts.append("")
        elif not is_arabic and evidence.bounds(glyph):
            texts = [text for text in texts if text or text == claim]
        if not seen.isalpha() and self._spelling.is_between_digits(glyph):  # without it, two numbers would be one
            texts = [text for text in [*texts, claim] if (text and not text.isalpha() and UNKNOWN not in text)]
            texts += [claim] * (not is_void)
        if not is_arabic and self._spelling.is_in_latin_words(glyph):  # a J and a lam look alike
            texts = [text for text in texts if text == claim or not ARABIC_LETTER.match(text)]
        elif is_void and self._spelling.is_followed_by_letters(glyph):
            texts = [text for text in texts if text != "ة"]  # it only ends words
        for_vote = _FOR_VOTE * min(1, _MOST_VOTES / (tally.total or 1))
        for_claim = _FOR_BROKEN_MAP if is_void else _FOR_FAULTY_MAP if evidence.faults[glyph[0]] else _FOR_SOUND_MAP
        seen_fit, seen_known = self._spelling.fit(glyph, seen)
        scores = {}
        for text in {_shape(text): text for text in reversed(texts)}.values():
            score, known = self._spelling.fit(glyph, text)
            if seen.isalpha() and not text[:1].isalpha() and 2 * seen_known > known:
                score = min(score, seen_fit)  # a word is always more common without its suffix
            # The recogniser cannot vouch for a character that it does not know, so its votes then tell nothing.
            is_unknown_to_it = text == claim and not is_void and not self._characters.issuperset(_shape(claim))
            score += for_vote * (tally.total if is_unknown_to_it else tally.count(text))
            if is_claimed and text == claim:
                score += for_claim
            elif len(text) > 1:
                score -= _AGAINST_LIGATURE * (1 if text in usual else 2)
            if glyph in self._by_code and _shape(text) == _shape(self._by_code[glyph]):
                score += _FOR_SAME_CODE
            scores[text] = score - _AGAINST_DOTS * (not evidence.has_dots_of(glyph, text)), known
        return scores

    def _is_unread(self, glyph: GlyphId, text: str, tally: _Tally, *, known: int) -> bool:
        """A tick or an icon stands alone, and the recogniser takes it for a Latin letter or for nothing."""
        if self._evidence.stands_alone(glyph) and glyph[0] not in self._evidence.broken:
            return tally.count(text) < 0.7 or not text or (text.isascii() and text.isalpha())
        if text == self._by_code.get(glyph):
            return False
        return tally.count(text) < _FEWEST_VOTES and known < (1 if text else 2)


def give_up(evidence: GlyphEvidence, glyphs: Iterable[GlyphId]) -> None:
    """Nothing can read these. One with a claim keeps it, as doubtful unless only a rare word spoke against it."""
    for glyph in glyphs:
        if evidence.is_void(glyph):
            evidence.spelling.set_text(glyph, "" if evidence.is_mark_sized(glyph) else UNKNOWN)
            evidence.doubtful.discard(glyph)
        elif evidence.faults[glyph[0]] or not evidence.texts[glyph].isalpha():
            evidence.doubtful.add(glyph)


def _shape(text: str) -> str:
    return ascii_digits(fold(text)).translate(_ALIKE)
