"""Recognising a few words for each unsettled glyph. This needs the `ocr` extra, but not Tesseract."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from unicodedata import normalize

import numpy as np

from portal_extract.readers.ocr import decoding, network
from portal_extract.readers.pdf.characters import is_mark
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.fonts.census import GlyphWord
from portal_extract.readers.pdf.fonts.font import Font, GlyphId
from portal_extract.readers.pdf.fonts.voting import DrawnGlyph, Sighting, visual
from portal_extract.readers.pdf.fonts.word_images import ABOVE, EM, OutlinePainter, WordImage, cut_out

_ENOUGH = 3  # words for one glyph
_ENOUGH_FOR_NEW_PAGE = 2  # with so many, no further page is opened for a glyph
_MOST_WORDS = 1500  # of one file
_BEST_LENGTH = 6  # in glyphs: longer words cost more, and tell no more about one glyph
_ASCENT = 0.72  # of tall letters in the lines that the network learnt from, as a share of their font size
_REACH = 0.12  # in ems: a character that is seen further from a word belongs to its neighbour
CHARACTERS = frozenset(network.ALPHABET)


def recognise_words(
    file: PdfFile,
    fonts: Mapping[str, Font],
    words: Mapping[GlyphWord, int],
    wanted: set[GlyphId],
    texts: Mapping[GlyphId, str],
) -> list[Sighting]:
    """`words` has the page of each word, and `texts` what each glyph is taken for so far."""
    painter = OutlinePainter(fonts)
    seen: Counter[GlyphId] = Counter()
    images: list[WordImage] = []
    on_page: defaultdict[int, list[GlyphWord]] = defaultdict(list)
    company: dict[str, GlyphWord] = {}
    for word in sorted(words, key=lambda word: abs(len(word) - _BEST_LENGTH)):
        if word[0][0] not in company and len(word) > 2 and painter.can_draw(word):
            company[word[0][0]] = word
        if len(images) < _MOST_WORDS and _lacks_words(word, wanted, seen, _ENOUGH):
            if painter.can_draw(word):
                images.append(painter.draw(word, company.get(word[0][0], ())))
                seen.update(set(word))
            else:
                on_page[words[word]].append(word)
    for index in sorted(on_page, key=lambda index: (-len(on_page[index]), index)):
        is_needed = any(_lacks_words(word, wanted, seen, _ENOUGH_FOR_NEW_PAGE) for word in on_page[index])
        if is_needed and len(images) < _MOST_WORDS:
            chosen = []
            for word in on_page[index]:
                if _lacks_words(word, wanted, seen, _ENOUGH):
                    chosen.append(word)
                    seen.update(set(word))
            images += cut_out(file, index, chosen, set(fonts))
    by_font: defaultdict[str, list[WordImage]] = defaultdict(list)
    for image in images:
        if image.ink.any():
            by_font[image.word[0][0]].append(image)
    sizes = {key: _apparent_size(same) for key, same in by_font.items()}
    return [_sighting(image, sizes[key], texts) for key, same in by_font.items() for image in same]


def _lacks_words(word: GlyphWord, wanted: set[GlyphId], seen: Counter[GlyphId], enough: int) -> bool:
    """Whether the word has a wanted glyph that was not yet seen in enough others."""
    return not wanted.isdisjoint(word) and any(seen[glyph] < enough for glyph in word if glyph in wanted)


def _apparent_size(images: list[WordImage]) -> float:
    """In pixels. Arabic fonts of one nominal size differ by half."""
    ascents = [ABOVE * EM - int(image.ink.any(1).argmax()) for image in images if len(image.word) > 2]
    return min(max(float(np.median(ascents)) / _ASCENT, 0.65 * EM), 1.3 * EM) if len(ascents) > 2 else EM


def _sighting(image: WordImage, size: float, texts: Mapping[GlyphId, str]) -> Sighting:
    rows, columns = np.flatnonzero(image.ink.any(1)), np.flatnonzero(image.ink.any(0))
    above = max(round(rows[0] - ABOVE * EM + 1.05 * size), 2)
    below = max(round(ABOVE * EM + 0.45 * size - rows[-1]), 2)
    margin = round(0.4 * size)
    ink = image.ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    frames = network.look(np.pad(ink, ((above, below), (margin, margin))), 1.05)
    characters = [character for word in decoding.decode(frames) for run in word for character in run.characters]
    places = [float((character.frame + 0.5) * frames.step - margin + columns[0]) / EM for character in characters]
    found = list(zip(characters, places, strict=True))
    if len(image.word) < 3:
        first, last = image.edges[0][0] - _REACH, max(right for _, right in image.edges) + _REACH
        found = [(character, place) for character, place in found if first < place < last]
    letters = [(character, place) for character, place in found if visual(character.text)]
    pairs = zip(image.word, image.edges, strict=True)
    return Sighting(
        glyphs=tuple([DrawnGlyph(glyph, visual(texts[glyph]), *edges) for glyph, edges in pairs]),
        seen="".join([character.text for character, _ in letters]),
        places=tuple([place for _, place in letters]),
        confidences=tuple([character.confidence for character, _ in letters]),
        marks=tuple([(mark, at) for seen, at in found for mark in normalize("NFD", seen.text) if is_mark(mark)]),
    )
