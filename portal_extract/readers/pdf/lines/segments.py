"""Segments: the stretches of a line between wide gaps or rules. All later layout works on them."""

import re
import statistics
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.model import Element, Removal, RemovalKind
from portal_extract.readers.pdf.characters import WORD_GAP
from portal_extract.readers.pdf.geometry import box_of, rotation, transform
from portal_extract.readers.pdf.lines.shaping import unshaped
from portal_extract.readers.pdf.lines.word_spacing import is_raised, joins_next, letter_spacing, spell
from portal_extract.readers.pdf.page import OMITTED, UNKNOWN, PdfPage, RulingLine, Tag, Unit
from portal_extract.text.bidi import direction_counts, to_logical

WIDE_GAP = 0.8  # in ems
_HIGHEST_MARK = 0.9  # in ems: Arabic fonts are tall, and raise note marks far
_HIGHEST_SCRIPT = 0.55  # the same for other superscripts, and for the raised joins of cursive fonts
_ASCENT, _MIDDLE, _DESCENT = 0.8, 0.3, 0.2  # in ems, from the baseline
_MOSTLY_BOLD = 0.85  # of the letters of a bold segment
_MOST_STACKED = 30  # lines of one band that may be under way at one place
_BLANK = frozenset({" ", "\t", "\r", "\n"})
_INVISIBLE = frozenset(
    {"", "\u200b", "\u200e", "\u200f", "\ufeff", "\u202a", "\u202b", "\u202c", "\u2066", "\u2067", "\u2069"}
)
_NO_LETTER = _BLANK | _INVISIBLE
_TEXT = attrgetter("text")


class Segment(Struct, gc=False):
    glyphs: Sequence[str]  # from left to right
    text: str  # the same, joined
    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    size: float
    bold: bool
    monospace: bool
    tag: Tag
    rtl_letters: int
    ltr_letters: int
    order: int
    confidence: float | None = None
    doubtful: tuple[str, ...] = ()
    angle: int = 0
    raised: tuple[int, ...] = ()  # numbers that may refer to notes
    ends_within_word: bool = False  # its last Arabic letter has the shape that joins the next
    colour: tuple[float, ...] = ()  # empty if it is unknown, or if its ends and its middle differ
    font: str = ""  # of most of its glyphs; empty if it was recognised

    @property
    def is_recognised(self) -> bool:
        return self.confidence is not None

    def logical(self) -> str:
        """Its text when read by itself."""
        return to_logical([self.glyphs], self.rtl_letters > self.ltr_letters)[0] if self.rtl_letters else self.text


def find_segments(units: list[Unit], rules: Iterable[RulingLine] = ()) -> list[Segment]:
    borders = sorted((rule for rule in rules if not rule.horizontal), key=attrgetter("at"))
    found = (segment for band in _bands(unshaped(units)) for segment in _band_segments(band, borders))
    return [segment for segment in found if segment.text.strip()]


def _band_segments(band: list[Unit], borders: list[RulingLine]) -> list[Segment]:
    high, low = band[0].baseline - _MIDDLE * band[0].size, band[-1].baseline - _MIDDLE * band[-1].size
    blanks = sorted([unit for unit in band if unit.text in _BLANK], key=attrgetter("left"))
    letters = [unit for unit in band if unit.text not in _NO_LETTER]
    if not all(map(_TEXT, band)):  # a glyph with ink and no text is a piece of the letter beside it
        letters += [replace(unit, text=OMITTED) for unit in band if not unit.text and unit.right > unit.left]
    letters.sort(key=attrgetter("left"))
    crossing = [border for border in borders if border.start < low and border.end > high]
    spacing = letter_spacing(letters)
    found = [_segment(stretch, blanks, spacing) for stretch in _stretches(letters, crossing, spacing)]
    return _rejoined(found, blanks) if len(found) > 2 and blanks and not crossing else found


def _rejoined(segments: list[Segment], blanks: list[Unit]) -> list[Segment]:
    """Justification may stretch spaces as wide as the gap between columns, but all those of a line alike."""
    lines: list[list[Segment]] = []
    for segment in sorted(segments, key=lambda segment: (round(segment.baseline), segment.left)):
        if lines and _is_next_word(lines[-1], segment, blanks):
            lines[-1].append(segment)
        else:
            lines.append([segment])
    joined = []
    for line in lines:
        words = {segment.text for segment in line if segment.rtl_letters + segment.ltr_letters}
        joined += [_joined(line)] if len(line) > 2 and len(words) > len(line) / 2 else line
    return joined


def _is_next_word(line: list[Segment], word: Segment, blanks: list[Unit]) -> bool:
    last, size = line[-1], word.size
    gap = word.left - last.right
    if " " in last.text + word.text or abs(word.baseline - last.baseline) > 0.1 * size or not 0 < gap < 4 * size:
        return False
    if _are_cells(last.tag, word.tag):
        return False
    even = len(line) < 2 or abs(gap - last.left + line[-2].right) < 0.12 * size
    return even and any(last.right - 0.2 * size < blank.left < word.left for blank in blanks)


def _joined(words: list[Segment]) -> Segment:
    glyphs = [glyph for word in words for glyph in (" ", *word.glyphs)][1:]
    rtl_letters, ltr_letters = direction_counts(glyphs)
    return replace(
        max(words, key=lambda word: len(word.text)),
        glyphs=glyphs,
        text="".join(glyphs),
        left=words[0].left,
        right=words[-1].right,
        bold=all(word.bold for word in words),
        monospace=all(word.monospace for word in words),
        rtl_letters=rtl_letters,
        ltr_letters=ltr_letters,
        doubtful=tuple(text for word in words for text in word.doubtful),
        raised=tuple(number for word in words for number in word.raised),
    )


def slanted_segments(units: list[Unit], angle: int) -> list[Segment]:
    """Text at an angle, placed by the upright box around it."""
    segments = find_segments(units)
    for segment in segments:
        segment.left, segment.top, segment.right, segment.bottom = transform(box_of(segment), rotation(angle))
        segment.baseline, segment.angle = segment.bottom, angle
    return segments


def _bands(units: list[Unit]) -> Iterator[list[Unit]]:
    """Groups of units whose baselines are close enough for some of them to share a line."""
    by_baseline: defaultdict[float, list[Unit]] = defaultdict(list)
    for unit in units:
        by_baseline[unit.baseline].append(unit)
    band: list[Unit] = []
    for baseline in sorted(by_baseline):
        level = by_baseline[baseline]
        reach = _HIGHEST_MARK if band and _may_be_note_mark(band[-1], level[0]) else _HIGHEST_SCRIPT
        if band and baseline - band[-1].baseline > reach * max(level[0].size, band[-1].size):
            yield band
            band = []
        band += level
    if band:
        yield band


def _stretches(letters: list[Unit], borders: list[RulingLine], spacing: float) -> list[list[Unit]]:
    positions = [border.at for border in borders]
    stretches: list[list[Unit]] = []
    growing: list[tuple[list[Unit], Unit]] = []  # each with the unit that sets its baseline
    for unit in letters:
        for index, (stretch, anchor) in enumerate(growing):
            last = stretch[-1]
            size = anchor.size if anchor.size > unit.size else unit.size
            if unit.left - last.right > WIDE_GAP * size + 2 * spacing:
                continue
            if unit.tag is not last.tag and _are_cells(last.tag, unit.tag):
                continue
            if unit.baseline != anchor.baseline and not _shares_line(anchor, last, unit):
                continue
            if not borders or not _has_border_between(last, unit, borders, positions):
                if not _is_overprint(last, unit):
                    stretch.append(unit)
                    if unit.size > anchor.size:
                        growing[index] = stretch, unit
                break
        else:
            stretches.append([unit])
            growing = [
                (stretches[-1], unit),
                *(old for old in growing[:_MOST_STACKED] if unit.left - old[0][-1].right < 2 * old[1].size),
            ]
    return stretches


def _are_cells(one: Tag, other: Tag) -> bool:
    return one.block != other.block and one.row == other.row != 0


def _shares_line(anchor: Unit, last: Unit, unit: Unit) -> bool:
    """Superscripts and the raised joins of cursive fonts do."""
    shift, (small, large) = abs(unit.baseline - anchor.baseline), sorted((unit.size, anchor.size))
    upper, lower = (unit, anchor) if unit.baseline < anchor.baseline else (anchor, unit)
    reach = _HIGHEST_MARK if _may_be_note_mark(upper, lower) else _HIGHEST_SCRIPT
    if unit.left - last.right > WIDE_GAP * small and large > 1.2 * small:
        return False  # a heading, and a line of the next column
    return shift < 0.25 * small or (
        shift < reach * large and large < 2 * small and last.right - unit.left < 0.5 * large
    )


def _may_be_note_mark(upper: Unit, lower: Unit) -> bool:
    return upper.size < 0.75 * lower.size and len(upper.text) < 4 and upper.text.isdecimal()


def _has_border_between(last: Unit, unit: Unit, borders: list[RulingLine], positions: list[float]) -> bool:
    between = borders[bisect_left(positions, last.right - 1) : bisect_left(positions, unit.left + 1)]
    return any(border.start < unit.baseline - 0.5 * unit.size and border.end > unit.baseline for border in between)


def _is_overprint(last: Unit, unit: Unit) -> bool:
    """Text printed twice with a small offset, for false bold or a shadow."""
    if last.text != unit.text or abs(unit.left - last.left) > min(0.4 * (unit.right - unit.left), 0.2 * unit.size):
        return False
    if abs(unit.right - last.right) > 0.25 * unit.size:
        return False  # two forms of one Arabic letter
    last.bold = True
    return True


def _main_unit(letters: list[Unit]) -> Unit:
    """The middle one of the size that has most ink. It sets the baseline and the style."""
    lengths: defaultdict[float, int] = defaultdict(int)
    for unit in letters:
        lengths[unit.size] += len(unit.text)
    size = max(lengths, key=lambda size: (lengths[size] * size * size, size))
    sized = [unit for unit in letters if unit.size == size]
    return sized[len(sized) // 2]


def _segment(letters: list[Unit], blanks: list[Unit], spacing: float) -> Segment:
    main = _main_unit(letters) if len(letters) > 1 else letters[0]
    size, baseline = main.size, main.baseline
    left, right = min([unit.left for unit in letters[:3]]), max([unit.right for unit in letters[-3:]])
    spaces = [blank for blank in blanks if left < blank.left < right and abs(blank.baseline - baseline) < 0.5 * size]
    glyphs = spell(letters, spaces, size, baseline, spacing)
    text = "".join(glyphs)
    segment = Segment(
        text if len(text) == len(glyphs) else glyphs,
        text,
        left,
        baseline - _ASCENT * size,
        right,
        baseline + _DESCENT * size,
        baseline,
        size,
        _is_bold(letters),
        main.monospace and all(unit.monospace for unit in letters),
        main.tag,
        *direction_counts(glyphs),
        main.order,
    )
    segment.font = main.font
    segment.raised = _raised_numbers(letters, size, baseline)
    if letters[0].colour == main.colour == letters[-1].colour:
        segment.colour = main.colour
    segment.ends_within_word = segment.rtl_letters > 0 and joins_next(letters[0].text)
    if scores := [unit.confidence for unit in letters if unit.confidence is not None]:
        segment.confidence = statistics.fmean(scores)
        segment.doubtful = tuple(unit.text for unit in letters if unit.doubtful)
    elif UNKNOWN in text or any(map(attrgetter("doubtful"), letters)):
        segment.doubtful = _doubtful_words(letters, spaces, size, baseline)
    return segment


def _is_bold(letters: list[Unit]) -> bool:
    bold = sum([len(unit.text) for unit in letters if unit.bold])
    return bold > 0 and bold > _MOSTLY_BOLD * sum(map(len, map(_TEXT, letters)))


def _raised_numbers(letters: list[Unit], size: float, baseline: float) -> tuple[int, ...]:
    if not any(unit.size < size for unit in letters):
        return ()
    raised = "".join([unit.text if is_raised(unit, size, baseline) else " " for unit in letters])
    return tuple(map(int, re.findall(r"\d{1,4}", raised)))


def _doubtful_words(letters: list[Unit], spaces: list[Unit], size: float, baseline: float) -> tuple[str, ...]:
    """The words that hold a glyph whose meaning is unknown or was guessed."""
    words = [[letters[0]]]
    for before, unit in pairwise(letters):
        gap = unit.left - before.right
        if gap > WORD_GAP * size or (gap > 0.05 * size and any(before.left < s.left < unit.left for s in spaces)):
            words.append([])
        words[-1].append(unit)
    spelt = [spell(word, [], size, baseline, 0) for word in words if any(u.doubtful or UNKNOWN in u.text for u in word)]
    return tuple(to_logical([glyphs], direction_counts(glyphs)[0] > 0)[0] for glyphs in spelt)


def add_confidence(element: Element, segments: list[Segment]) -> None:
    """Give an element the confidence and the doubtful words of the segments that it is made of."""
    if scored := [(s.confidence, len(s.text)) for s in segments if s.confidence is not None]:
        element.confidence = round(sum(score * length for score, length in scored) / sum(n for _, n in scored), 3)
    element.doubtful += tuple(word for segment in segments for word in dict.fromkeys(segment.doubtful))


def removal(page: PdfPage, segment: Segment, kind: RemovalKind, why: str) -> Removal:
    return page.removal(kind, why, segment.logical(), box_of(segment))
