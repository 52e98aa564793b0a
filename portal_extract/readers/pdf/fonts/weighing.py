"""Weighing what the recogniser saw against a glyph's words, its outline and its map."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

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
from portal_extract.readers.pdf.fonts.font import GlyphId, Repair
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
_AGAINST_LIGATURE, _AGAINST_RARE_LIGATURE = 1.0, 2.0
_SOME_LEAD = 1.0  # by which a claim must lead to be beyond doubt

_MOST_VOTES = 1.7  # that count: the recogniser repeats its mistakes in one font
_FEWEST_VOTES, _SURE_VOTES, _SURE_SHARE, _CLEAR_SHARE = 0.3, 1.5, 0.85, 0.7
_AGREEING_SHARE = 0.8  # of glyphs on which the recogniser agrees with a sound map, at the least
_HALF_AGREEING = 0.6  # and with one that has faults but is worth keeping
_MOST_UNSURE = 0.6  # of the glyphs of a broken font: with more, the others are not believed either
_MOST_BODY_FONTS = 3
_RIVAL_SHARE = 0.3  # of the votes
_BORNE_OUT = 0.4  # of the longer words of a glyph are known
_SOME_VOTE, _ONE_VOTE = 0.5, 0.7  # that of one word in which the glyph was seen at all, or fairly surely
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
                if share < _AGREEING_SHARE:
                    evidence.faults[key] += 1
        glyphs = evidence.commonest_first(wanted)
        void = list(filter(evidence.is_void, glyphs))
        self._take_as_seen(void)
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

    def _take_as_seen(self, void: list[GlyphId]) -> None:
        """Glyphs with no claim start from what the recogniser saw. Vowel marks among them are settled at once."""
        evidence = self._evidence
        for glyph in void:
            tally = self._tallies[glyph]
            self._spelling.set_text(glyph, tally.seen if tally.weight > _FEWEST_VOTES else UNKNOWN)
        evidence.refresh()
        for glyph in void:
            if evidence.is_mark_sized(glyph) and not evidence.texts[glyph].isdecimal():
                evidence.settle(glyph, evidence.vowel_mark(glyph) or self._mark(glyph))
            elif not evidence.has_dots_of(glyph, "ا") and self._mark(glyph) == _TANWIN:
                votes = self._tallies[glyph].votes
                self._tallies[glyph] = _Tally({re.sub("ا$", "ا" + _TANWIN, text): votes[text] for text in votes})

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
        """The share of glyphs that are seen as claimed. A font of codes has few words too, but a sound map."""
        seen = [(glyph, self._tallies[glyph]) for glyph in self._evidence.glyphs_of[key]]
        claims = self._evidence.claims
        agreeing = [_shape(tally.seen) == _shape(claims[glyph]) for glyph, tally in seen if tally.weight > _ONE_VOTE]
        return sum(agreeing) / (len(agreeing) or 1)

    def _is_illegible(self, key: str, glyphs: list[GlyphId]) -> bool:
        """Whether the recogniser cannot read the font's script or its design."""
        evidence = self._evidence
        known, long_enough = evidence.support_of_font(key)
        unsure = sum(glyph in evidence.doubtful or UNKNOWN in evidence.texts[glyph] for glyph in glyphs)
        spells_nothing = known < BROKEN_SHARE * long_enough and long_enough >= FEWEST_UNKNOWN
        return spells_nothing or (unsure > _MOST_UNSURE * len(glyphs) and len(glyphs) >= FEWEST_WORDS)

    def _mark(self, glyph: GlyphId) -> str:
        """The vowel mark that is seen at the glyph's place in most of its words, if any."""
        places = [(drawn.left, seen.marks) for seen in self._sightings for drawn in seen.glyphs if drawn.id == glyph]
        near = Counter(text for x, marks in places for text in {m for m, at in marks if abs(at - x) < _MARK_REACH})
        best, count = max(near.items(), key=lambda item: item[::-1], default=("", 0))
        return best if 2 * count >= len(places) else ""

    def _verdict(self, glyph: GlyphId, tally: _Tally) -> Repair:
        evidence, seen = self._evidence, tally.seen
        claim, contours = fold(evidence.claims[glyph]), evidence.contours(glyph)
        claims_digit = len(claim) == 1 and claim.isdecimal()
        if claims_digit and seen.isalpha() and digit_shapes.rules_out(contours, claim):
            evidence.misfits.add(glyph)
        is_void = evidence.is_void(glyph)
        if not seen.isalpha() and (text := self._by_outline(glyph, tally, claim)):
            return Repair(text)
        believed = "" if is_void else claim
        if (seen.isdecimal() or (claims_digit and believed)) and not self._is_letter(glyph, tally):
            return self._digit(glyph, tally, believed if claims_digit else "")
        if not is_void and _shape(seen) == _shape(claim) and tally.is_clear and evidence.has_dots_of(glyph, claim):
            return Repair(claim)  # its words are merely rare
        return self._letter(glyph, tally, claim)

    def _by_outline(self, glyph: GlyphId, tally: _Tally, claim: str) -> str:
        """A full stop or a digit, of which the outline tells more than the recogniser does. Otherwise nothing."""
        is_void, contours = self._evidence.is_void(glyph), self._evidence.contours(glyph)
        digit = int(claim) if len(claim) == 1 and claim.isdecimal() else None
        if (is_void or claim == ".") and glyph_shapes.is_full_stop(contours or []):
            return "٠" if digit == 0 else "."
        if not is_void or digit is None or digit_shapes.nearest(contours) != digit:
            return ""
        is_eastern = claim.isascii() and any("٠" <= text <= "٩" for text in tally.votes)
        return chr(ord("٠") + digit) if is_eastern else claim

    def _is_letter(self, glyph: GlyphId, tally: _Tally) -> bool:
        """For a glyph that is claimed or seen as a digit. An alef is seen as a 1, which only its words can show."""
        if tally.seen.isdecimal() and (choice := self._evidence.best_by_words(glyph)).text:
            return choice.gain > SUSPICIOUS_GAIN and choice.lead > CLEAR_LEAD and choice.known > 1
        return tally.seen.isalpha() and (tally.is_sure or self._spelling.has_unknown_word(glyph))

    def _digit(self, glyph: GlyphId, tally: _Tally, claim: str) -> Repair:
        """No word bears out a digit. So a claimed one stands unless its outline and the recogniser both object."""
        evidence, seen = self._evidence, tally.seen
        contours = evidence.contours(glyph)
        if not (seen.isdecimal() and tally.weight > _SOME_VOTE and tally.is_clear):
            return self._unseen_digit(glyph, tally, claim)
        is_nearest = digit_shapes.nearest(contours) == int(seen)
        if claim and int(seen) == int(claim):
            return Repair(claim)
        if claim and contours and not digit_shapes.rules_out(contours, claim):
            return Repair(claim, doubtful=is_nearest)
        if claim and not contours and glyph[0] not in evidence.faults:
            return Repair(claim, doubtful=True)
        is_sure = is_nearest or (tally.is_sure and not digit_shapes.rules_out(contours, seen))
        if claim and claim.isascii() == seen.isascii():  # the map's set is kept: Arabic and Persian digits look alike
            seen = chr(ord(claim) - int(claim) + int(seen))
        return Repair(seen, doubtful=not is_sure)

    def _unseen_digit(self, glyph: GlyphId, tally: _Tally, claim: str) -> Repair:
        """The recogniser saw no digit clearly, so only the outline can bear out the claim."""
        contours = self._evidence.contours(glyph)
        if claim:
            return Repair(claim, doubtful=not contours or digit_shapes.rules_out(contours, claim))
        if not self._evidence.is_void(glyph):
            return Repair(fold(self._evidence.claims[glyph]), doubtful=True)
        return Repair(tally.seen, doubtful=True) if tally.weight > _FEWEST_VOTES else Repair(UNKNOWN)

    def _letter(self, glyph: GlyphId, tally: _Tally, claim: str) -> Repair:
        """The text with the best score. It is doubtful unless it leads clearly, so a near tie is always marked."""
        is_void = self._evidence.is_void(glyph)
        scores = {text: self._score(glyph, text, tally, claim) for text in self._texts_to_weigh(glyph, tally, claim)}
        ranked = sorted(scores, key=lambda text: (-scores[text][0], text))
        if not ranked or (is_void and self._is_unread(glyph, ranked[0], tally, known=scores[ranked[0]][1])):
            return Repair(UNKNOWN)
        best, (score, known) = ranked[0], scores[ranked[0]]
        lead = round(score - (scores[ranked[1]][0] if len(ranked) > 1 else 0), 2)
        if not is_void and round(score - scores[claim][0], 2) < CLEAR_LEAD:
            return Repair(claim, doubtful=best != claim or lead < _SOME_LEAD)
        if best and not best[0].isalpha():  # a sign is doubtful if it was also seen as a letter or a digit
            rivals = (weight for text, weight in tally.votes.items() if text.isalnum())
            return Repair(best, max(rivals, default=0) > _RIVAL_SHARE * tally.total)
        self._spelling.set_text(glyph, best)
        supporting, long_enough = self._spelling.support(self._spelling.words_of[glyph])
        needed = 2 if tally.count(best) < _FEWEST_VOTES else 1  # known words
        is_borne_out = known >= needed and supporting >= _BORNE_OUT * long_enough
        is_seen = tally.is_sure and best == tally.seen
        least_lead = _OVERRULING_LEAD if tally.is_sure and _shape(best) != _shape(tally.seen) else CLEAR_LEAD
        return Repair(best, doubtful=lead < least_lead or not (is_seen or is_borne_out))

    def _counts_claim(self, glyph: GlyphId, claim: str) -> bool:
        """Even a broken map counts a little, where it names a letter of the right script."""
        is_usual_letter = claim.isalpha() and claim.lower() in self._spelling.candidates(glyph)
        return is_usual_letter or not self._evidence.is_void(glyph)

    def _texts_to_weigh(self, glyph: GlyphId, tally: _Tally, claim: str) -> list[str]:
        """What the map, the recogniser, other fonts and the words suggest: the first of each shape."""
        texts = [claim] if self._counts_claim(glyph, claim) else []
        texts += sorted(tally.votes, key=lambda text: -tally.votes[text])
        if glyph in self._by_code:
            texts.append(self._by_code[glyph])
        if tally.seen[:1].isalpha() or not tally.seen or self._spelling.is_in_arabic_words(glyph):
            texts += self._evidence.candidates(glyph)
        return list({_shape(text): text for text in reversed(self._in_place(glyph, texts, tally.seen, claim))}.values())

    def _in_place(self, glyph: GlyphId, texts: list[str], seen: str, claim: str) -> list[str]:
        """Those that the glyph's place among its neighbours allows."""
        evidence, spelling = self._evidence, self._spelling
        is_void, is_arabic = evidence.is_void(glyph), spelling.is_in_arabic_words(glyph)
        if is_arabic and is_void and spelling.is_inside_words(glyph):  # it may merely link two letters
            texts.append("")
        elif not is_arabic and evidence.bounds(glyph):
            texts = [text for text in texts if text or text == claim]
        if not seen.isalpha() and spelling.is_between_digits(glyph):  # without it, two numbers would be one
            texts = _between_digits(texts, claim, is_void=is_void)
        if not is_arabic and spelling.is_in_latin_words(glyph):  # a J and a lam look alike
            return [text for text in texts if text == claim or not ARABIC_LETTER.match(text)]
        if is_void and spelling.is_followed_by_letters(glyph):
            return [text for text in texts if text != "ة"]  # it only ends words
        return texts

    def _score(self, glyph: GlyphId, text: str, tally: _Tally, claim: str) -> tuple[float, int]:
        """All the evidence for a text, rounded so that a tie is one on every machine, and its known words."""
        evidence, is_void = self._evidence, self._evidence.is_void(glyph)
        score, known = self._spelling.fit(glyph, text)
        if tally.seen.isalpha() and not text[:1].isalpha():
            seen_score, seen_known = self._spelling.fit(glyph, tally.seen)
            if 2 * seen_known > known:
                score = min(score, seen_score)  # a word is always more common without its suffix
        votes = tally.count(text)
        if text == claim and not is_void and not self._characters.issuperset(_shape(claim)):
            votes = tally.total  # the recogniser does not know this character, so no vote is against it
        score += _FOR_VOTE * votes * min(1, _MOST_VOTES / (tally.total or 1))
        if text == claim and self._counts_claim(glyph, claim):
            for_kept_map = _FOR_FAULTY_MAP if evidence.faults[glyph[0]] else _FOR_SOUND_MAP
            score += _FOR_BROKEN_MAP if is_void else for_kept_map
        elif len(text) > 1:
            score -= _AGAINST_LIGATURE if text in self._spelling.candidates(glyph) else _AGAINST_RARE_LIGATURE
        if glyph in self._by_code and _shape(text) == _shape(self._by_code[glyph]):
            score += _FOR_SAME_CODE
        if not evidence.has_dots_of(glyph, text):
            score -= _AGAINST_DOTS
        return round(score, 2), known

    def _is_unread(self, glyph: GlyphId, text: str, tally: _Tally, *, known: int) -> bool:
        """A tick or an icon stands alone, and the recogniser takes it for a Latin letter or for nothing."""
        if self._evidence.stands_alone(glyph) and glyph[0] not in self._evidence.broken:
            return tally.count(text) < _ONE_VOTE or not text or (text.isascii() and text.isalpha())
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


def _between_digits(texts: list[str], claim: str, *, is_void: bool) -> list[str]:
    """Signs and digits, and the claim of a map that is believed."""
    signs = [text for text in [*texts, claim] if text and not text.isalpha() and UNKNOWN not in text]
    return signs if is_void else [*signs, claim]


def _shape(text: str) -> str:
    return ascii_digits(fold(text)).translate(_ALIKE)
