"""What the pages show of each font: the words that its uncertain glyphs stand in.

Every page of every PDF pays for this, so it does little where the fonts' own tables settle their glyphs.
"""

import re
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from portal_extract.readers.pdf.characters import TATWEEL, is_mark
from portal_extract.readers.pdf.fonts.font import Font, GlyphId
from portal_extract.readers.pdf.page import NO_CODE, UNKNOWN, PdfPage, Unit

GlyphWord = tuple[GlyphId, ...]  # from left to right
_GAP = 0.15  # in ems: a wider gap ends a word
_SPACED_GAP = 0.04  # and so does this one, if a space is drawn in it
_LONGEST_WORD = 40  # in glyphs
_MOST_RUN_WORDS = 3000  # of one font
_RUN_WORD = re.compile(r"[^\s.,;:!?()\[\]'’\"“”«»/\-–—]{3,}")


class RunFont(Struct):
    """A left-to-right font, whose text comes in runs and not glyph by glyph."""

    pages: list[int] = []  # indexes
    words: dict[str, int] = {}  # with the first page of each
    odd_pages: list[int] = []  # those that show an unknown glyph, or digits whose outlines belie the map


class FontCensus(Struct):
    words: dict[GlyphWord, int] = {}  # with the first page of each
    pages: dict[GlyphId, list[int]] = {}  # of each glyph on the pages that words were taken from
    run_fonts: dict[str, RunFont] = {}
    has_false_map: bool = False  # some font's own tables show its map to be wrong

    def add(self, known: Mapping[str, Font], page: PdfPage) -> None:
        units = _all_units(page)
        fonts = [known[key] for key in sorted({unit.font for unit in units}) if key in known]
        self.has_false_map |= any(font.meanings.has_false_map for font in fonts)
        if any(font.by_glyph and font.uncertain for font in fonts):
            self.add_glyphs(known, page, {font.key for font in fonts if font.by_glyph})
        for key in [font.key for font in fonts if not font.by_glyph and not font.is_trusted]:
            self._add_runs(known[key], " ".join([unit.text for unit in units if unit.font == key]), page.number - 1)

    def add_glyphs(self, known: Mapping[str, Font], page: PdfPage, keys: set[str]) -> None:
        """For these fonts, whose text must have come glyph by glyph."""
        used = sorted(glyph for glyph in {(unit.font, unit.code) for unit in _all_units(page)} if glyph[0] in keys)
        if any(code in known[key].uncertain for key, code in used):
            for glyph in used:
                if glyph[1] != NO_CODE:
                    self.pages.setdefault(glyph, []).append(page.number - 1)
            for word in find_words([unit for unit in page.units if unit.font in keys]):
                self.words.setdefault(glyph_word(word), page.number - 1)

    def _add_runs(self, font: Font, text: str, index: int) -> None:
        is_odd = UNKNOWN in text or not font.meanings.odd_digits.isdisjoint(text)
        self._merge_runs(font.key, RunFont([index], dict.fromkeys(_RUN_WORD.findall(text), index), [index] * is_odd))

    def merge(self, later: "FontCensus") -> None:
        self.has_false_map |= later.has_false_map
        self.words |= {word: index for word, index in later.words.items() if word not in self.words}
        for glyph, indexes in later.pages.items():
            self.pages.setdefault(glyph, []).extend(indexes)
        for key, font in later.run_fonts.items():
            self._merge_runs(key, font)

    def _merge_runs(self, key: str, later: RunFont) -> None:
        font = self.run_fonts.setdefault(key, RunFont())
        font.pages += later.pages
        font.odd_pages += later.odd_pages
        if len(font.words) < _MOST_RUN_WORDS:
            font.words |= {word: index for word, index in later.words.items() if word not in font.words}


def _all_units(page: PdfPage) -> list[Unit]:
    return [*page.units, *(unit for units in page.slanted.values() for unit in units)]


def glyph_word(units: list[Unit]) -> GlyphWord:
    """What an ActualText span covers has no code, and goes by its text."""
    return tuple([(unit.font, unit.code) if unit.code != NO_CODE else (unit.text, NO_CODE) for unit in units])


def find_words(units: list[Unit]) -> list[list[Unit]]:
    """The glyphs that touch, from left to right, without the kashidas and vowel marks that are known as such."""
    words: list[list[Unit]] = []
    for row in _rows(units):
        row.sort(key=lambda unit: unit.left + unit.right)  # kerning may start an alef inside the reh before it
        edge, gap = -1e9, _GAP
        for unit in row:
            text = unit.text
            if text.isspace():
                gap = _SPACED_GAP
            elif not is_mark(text) and (text or unit.code != NO_CODE):
                if unit.left - edge > gap * unit.size:
                    words.append([])
                if text != TATWEEL:
                    words[-1].append(unit)
                if unit.right > edge:
                    edge = unit.right
                gap = _GAP
    return [word for word in words if 0 < len(word) <= _LONGEST_WORD]


def _rows(units: list[Unit]) -> list[list[Unit]]:
    """Cursive fonts raise single glyphs, which belong to the nearest baseline that has more."""
    levels: dict[float, list[Unit]] = {}
    for unit in units:
        levels.setdefault(unit.baseline, []).append(unit)
    baselines: list[float] = []
    for baseline, _ in Counter({baseline: len(level) for baseline, level in levels.items()}).most_common():
        at = bisect_left(baselines, baseline)
        nearest = min(baselines[max(at - 1, 0) : at + 1], key=lambda other: abs(other - baseline), default=None)
        if nearest is not None and abs(nearest - baseline) < 0.55 * levels[baseline][0].size:
            levels[nearest] += levels.pop(baseline)
        else:
            insort(baselines, baseline)
    return [levels[baseline] for baseline in baselines]
