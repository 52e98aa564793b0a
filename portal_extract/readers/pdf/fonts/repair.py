"""Mending the glyphs that a font's own tables leave uncertain: finding which fonts and pages need a closer look."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from portal_extract.model import MAX_UNREAD_SHARE, Problem, Reading
from portal_extract.readers.ocr import lexicon
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.content.page_content import read_page
from portal_extract.readers.pdf.fonts.census import FontCensus, RunFont
from portal_extract.readers.pdf.fonts.evidence import GlyphEvidence
from portal_extract.readers.pdf.fonts.font import Font
from portal_extract.readers.pdf.fonts.solver import GlyphSolver, can_recognise
from portal_extract.readers.pdf.fonts.spelling import LONG_ENOUGH, are_names, plain
from portal_extract.readers.pdf.layout.gaps import UNKNOWN_FONT
from portal_extract.readers.pdf.parallel import map_pages
from portal_extract.reasons import Reason

T = TypeVar("T")
_LONG_FILE, _SAMPLE_PAGES = 24, 6
_LATIN_WORD = re.compile("[!-\u02ff\u03cf-\u03ff]+")
_HAS_LETTER = re.compile(r"[^\W\d_]")
# Where Arabic lands when its bytes are taken for Latin-1, or its glyph numbers for Unicode.
_MOJIBAKE = re.compile("[\u00a1-\u02ff\u03cf-\u03ff]")
_FEWEST_MOJIBAKE, _MOJIBAKE_SHARE = 5, 0.45  # of the letters: French has far fewer accents
_SIGN_BY_LETTER = re.compile("[∞∂∑≠≤≥√∫¸°][A-Za-z]{2}")  # as in old fonts with Arabic at the codes of Mac Roman
_SIGNS_SHARE = 0.2  # of the words: formulas have fewer
# What Calibri's ligatures, such as "ti", become when their glyph numbers are taken for Unicode.
_STRAY_LETTER = re.compile("[a-z][\u014c\u0180-\u024f]|[\u014c\u0180-\u024f][a-z]")
_FEWEST_WORDS = 8  # from which the share of known words tells anything
_LEAST_KNOWN = 0.3  # of a sound font's words, even in a list of names
_FEWEST_UNKNOWN = 3  # words that put a font in doubt if it has no known one
_FEWEST_FOR_LETTER = 5  # unknown words that put a letter in doubt
_PAGES_FOR_LETTER = 3


def read_with_repairs(job: Callable[[PdfFile, int], tuple[T, FontCensus]], file: PdfFile) -> Iterator[tuple[int, T]]:
    """The job's result for each page, with its index. A page comes again if a later repair changes it.

    A long file's fonts are first mended from a few pages, so that most of the others are read only once.
    """
    count = len(file.pages)
    sample = range(0, count, count // _SAMPLE_PAGES) if count >= _LONG_FILE else range(0)
    counted: dict[int, FontCensus] = {}
    for stage in (sample, range(count)):
        indexes = [index for index in stage if index not in counted]
        for index, (result, counted[index]) in zip(indexes, map_pages(job, file, indexes), strict=True):
            yield index, result
        census = FontCensus()
        for index in stage:
            census.merge(counted[index])
        changed = _repair(file, census)
        for index in changed:
            del counted[index]
    for index, (result, _) in zip(changed, map_pages(job, file, changed), strict=True):
        yield index, result


def unknown_fonts_problem(reading: Reading) -> Problem | None:
    """Why the file is refused, if too much of it is unread and its fonts are the main cause."""
    pages = [gap.page for gap in reading.gaps if gap.reason == UNKNOWN_FONT]
    if reading.unread_share <= MAX_UNREAD_SHARE or 2 * len(pages) <= len(reading.gaps):
        return None
    message = f"{reading.unread_share:.0%} of it is in fonts whose letters are unknown, first on page {pages[0]}"
    if can_recognise():
        return Problem(Reason.BROKEN_FONT_MAP, message)
    return Problem(Reason.OCR_UNAVAILABLE, f'{message}; to recognise them, run: pip install "portal-extract[ocr]"')


def _repair(file: PdfFile, census: FontCensus) -> list[int]:
    """Give the file the repairs that the census calls for. Returns the indexes of the pages that they change."""
    doubts = {key: _pages_in_doubt(file, key, found) for key, found in census.run_fonts.items()}
    is_spoilt = any(doubts.values())
    for key, found in census.run_fonts.items():
        # A producer that spoilt one map has seldom spared the others, though they may have too few words to show it.
        if len(found.words) < _FEWEST_WORDS and (is_spoilt or (census.has_false_map and _spells_nothing(found))):
            doubts[key] = doubts[key] | set(found.pages[:_PAGES_FOR_LETTER])
    closer: defaultdict[int, set[str]] = defaultdict(set)
    for key, in_doubt in doubts.items():
        for index in in_doubt:
            closer[index].add(key)
    for counted in map_pages(partial(_by_glyph, dict(closer)), file, sorted(closer)):
        census.merge(counted)
    if not census.pages:
        return []
    first_pages = {key: indexes[0] for (key, _), indexes in census.pages.items()}
    fonts = {key: _font(file, key, index) for key, index in first_pages.items()}
    for (key, code), indexes in census.pages.items():
        if code not in fonts[key].glyphs and not fonts[key].learn(code):
            read_page(file, indexes[0])
    repairs = GlyphSolver(file, GlyphEvidence(fonts, census)).solve()
    pages = {index for glyph in repairs for index in census.pages[glyph]}
    for key in {key for key, _ in repairs} & census.run_fonts.keys():
        pages.update(census.run_fonts[key].pages)
    file.use_repairs({**file.repairs, **repairs})
    return sorted(pages)


def _font(file: PdfFile, key: str, index: int) -> Font:
    if key not in file.fonts:  # another process read the pages that use it
        read_page(file, index)
    return file.fonts[key]


def _by_glyph(keys: dict[int, set[str]], file: PdfFile, index: int) -> FontCensus:
    census = FontCensus()
    page = read_page(file, index, glyphs=True)
    census.add_glyphs(file.fonts, page, keys[index] | {key for key, font in file.fonts.items() if font.by_glyph})
    return census


def _spells_nothing(found: RunFont) -> bool:
    if are_names(list(found.words)):
        return False
    words = [plain(word) for word in found.words if len(word) >= LONG_ENOUGH and word.isalpha()]
    return bool(words) and not any(map(lexicon.is_known, words))


def _pages_in_doubt(file: PdfFile, key: str, found: RunFont) -> set[int]:
    """The pages to read again glyph by glyph, for a font whose text comes in runs."""
    words = {
        plain(word): index
        for word, index in found.words.items()
        if len(word) >= LONG_ENOUGH and _LATIN_WORD.fullmatch(word) and _HAS_LETTER.search(word)
    }
    unknown = [word for word in words if not lexicon.is_known(word)]
    if len(list(filter(_SIGN_BY_LETTER.search, found.words))) > max(_FEWEST_UNKNOWN, _SIGNS_SHARE * len(found.words)):
        return set(found.pages)
    is_mostly_unknown = len(unknown) > (1 - _LEAST_KNOWN) * len(words)
    if is_mostly_unknown and are_names(list(found.words)):
        return set(found.odd_pages)
    letters = "".join(found.words)
    if len(_MOJIBAKE.findall(letters)) > max(_FEWEST_MOJIBAKE, _MOJIBAKE_SHARE * len(letters)):
        return set(found.pages)
    if is_mostly_unknown:
        is_broken = _is_nonsense(_font(file, key, found.pages[0]), unknown, len(words))
        return set(found.pages if is_broken else found.odd_pages)
    strays = {index for word, index in found.words.items() if not word.isascii() and _STRAY_LETTER.search(word)}
    pages = {*found.odd_pages, *sorted(strays)[: 2 * _PAGES_FOR_LETTER]}
    for letter in _suspect_letters(list(words), unknown):
        if not _font(file, key, found.pages[0]).monospace:  # in code, most words with a z are like gzip and baz
            pages.update(sorted({words[word] for word in unknown if letter in word})[:_PAGES_FOR_LETTER])
    return pages


def _is_nonsense(font: Font, unknown: list[str], count: int) -> bool:
    """For a font most of whose `count` words are unknown. Code, in a monospace font, need not spell words."""
    has_enough_words = count >= _FEWEST_WORDS or len(unknown) == count >= _FEWEST_UNKNOWN
    return font.meanings.is_guessed or (
        has_enough_words and not font.monospace and not lexicon.is_in_another_language(unknown)
    )


def _suspect_letters(words: list[str], unknown: list[str]) -> list[str]:
    """Those that stand mostly in unknown words."""
    counts = Counter(letter for word in unknown for letter in set(word) if letter.isalpha())
    return [
        letter
        for letter, count in counts.items()
        if count >= _FEWEST_FOR_LETTER and count > (1 - _LEAST_KNOWN) * sum([letter in word for word in words])
    ]
