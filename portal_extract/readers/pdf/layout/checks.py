"""Checks of the result, which rely on none of the steps that gave it. They only ever mark words as doubtful."""

import re
from collections import defaultdict
from itertools import groupby, pairwise
from string import punctuation

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.pdf.fonts.spelling import LATIN_TEXTS, are_names, plain
from portal_extract.readers.pdf.lines.profile import Line
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.text.locales import ARABIC_LETTERS, ARABIC_MARKS

_WORD = re.compile(f"[A-Za-zÀ-ÖØ-öø-ÿ]{{2,}}|(?:[{ARABIC_LETTERS}][{ARABIC_MARKS}]*)+")
_RARE_MARK = re.compile("[\u0656-\u065f]")  # of no use in Arabic or Persian prose
_SIGN_IN_WORD = re.compile('[!"#$%&()*+](?<=[A-Za-z].)(?=[a-z])')  # the sign comes first, which is quick to scan for
_LEAST_FREQUENCY = {2: -10.0, 3: -13.0, 4: -15.0}  # of a word of so many letters, as the lexicon gives it
_SAMPLED_LINES = 30  # of one font
_FEWEST_WORDS = 40  # different ones, from which the share of known words tells anything
_LEAST_KNOWN = 0.88  # sound Arabic and Persian fonts of real files give over 0.92

_WIDEST_SPACE = 2.5  # in ems, between two words of a justified line
_WIDEST_STEP = 3  # in ems, from a line to the next
_MOST_MOVED = 2  # lines of a page. Where more are, the producer drew it in an order of its own.


def flag_unknown_words(segments: list[Segment]) -> None:
    """In a font too many of whose words are no words, some letters are wrong. Each such word is marked."""
    by_font: defaultdict[str, list[Segment]] = defaultdict(list)
    for segment in segments:
        if segment.font and not segment.monospace:
            by_font[segment.font].append(segment)
    for lines in by_font.values():
        sample = [word for segment in lines[:: len(lines) // _SAMPLED_LINES + 1] for word in _words(segment)]
        unknown = [word for word in sample if not _is_word(word)]
        if len(set(sample)) < _FEWEST_WORDS or len(unknown) <= (1 - _LEAST_KNOWN) * len(sample):
            continue
        if are_names(unknown) or lexicon.is_in_another_language(sorted(set(map(plain, unknown)))):
            continue
        for segment in lines:
            misspelt = [word for word in _words(segment) if not _is_word(word)]
            segment.doubtful = tuple(dict.fromkeys([*segment.doubtful, *misspelt]))


def flag_lost_ligatures(segments: list[Segment]) -> None:
    """Quartz gives a ligature the text of its code, from "!" on, so that "effect" reads as "e!ect"."""
    ligatures = [text for text in LATIN_TEXTS if len(text) > 1]
    for segment in segments:
        for word in segment.text.split() if _SIGN_IN_WORD.search(segment.text) else ():
            word = word.strip(punctuation)
            if _SIGN_IN_WORD.search(word) and any(lexicon.is_known(_SIGN_IN_WORD.sub(x, word)) for x in ligatures):
                segment.doubtful += (word,)


def _is_word(text: str) -> bool:
    """A wrong letter often cuts a word into pieces, and nearly every short string is some rare word."""
    word = plain(text)
    if _RARE_MARK.search(text):
        return False
    if len(word) == 1:
        return len(text) == 1  # a list's marker, unless it has a vowel
    languages = ("eng", "fra") if word < "\u0600" else ("ara", "fas")
    least = _LEAST_FREQUENCY.get(len(word), lexicon.UNKNOWN)
    return any(lexicon.frequency(word, language) >= least for language in languages)


def _words(segment: Segment) -> list[str]:
    return _WORD.findall(segment.logical())


def flag_moved_words(lines: list[Line]) -> None:
    """Mark what is read apart from the text that it was drawn with and stands next to. `lines` are in reading order."""
    for _, found in groupby(lines, lambda line: line.page.number):
        page = [line for line in found if not line.role and not line.main.angle]
        places = [(segment, index) for index, line in enumerate(page) for segment in line.row if segment.order]
        places.sort(key=lambda place: place[0].order)
        moved = []
        for (one, first), (other, second) in pairwise(places):
            if abs(second - first) > 1 and _are_on_one_line(one, other):
                moved.append(other)
            elif 1 < second - first <= 1 + _MOST_MOVED and _is_next_line(one, other):
                moved += [line.main for line in page[first + 1 : second] if _stands_aside(line, one, other)]
        for segment in moved if len(moved) <= _MOST_MOVED else ():
            segment.doubtful += (segment.logical(),)


def _are_on_one_line(one: Segment, other: Segment) -> bool:
    gap = max(other.left - one.right, one.left - other.right)
    return abs(one.baseline - other.baseline) < 0.1 * one.size and gap < _WIDEST_SPACE * one.size


def _is_next_line(above: Segment, below: Segment) -> bool:
    is_under = above.left < below.right and below.left < above.right
    return is_under and 0 < below.baseline - above.baseline < _WIDEST_STEP * above.size


def _stands_aside(line: Line, above: Segment, below: Segment) -> bool:
    return line.row[-1].right < min(above.left, below.left) or line.row[0].left > max(above.right, below.right)
