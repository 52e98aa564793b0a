"""Lines of a column, and the text that they make together."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal

from msgspec import Struct

from portal_extract.readers.ocr import lexicon
from portal_extract.readers.pdf.lines.rows import Row
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.text.bidi import RIGHT_TO_LEFT, names_drawn_brackets, to_logical, with_paired_brackets
from portal_extract.text.locales import ZWNJ

_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-\u2010]$")
_WORD = re.compile(r"[^\W\d_]+")
_ARABIC_ONLY, _PERSIAN_ONLY = "ةأإ", "پچژگ"
_PERSIAN_WORD = re.compile(rf"[{_PERSIAN_ONLY}]|\bن?م[یي]{ZWNJ}|{ZWNJ}ها")  # as quoted in an Arabic document
_COMMON_WORD = -14.0  # as the lexicon gives it: a compound that was typed without its hyphen is rarer
_PADDING = re.compile("[ \xa0]{2,}")
_FRENCH_TAILS = frozenset(
    {"ci", "là", "même", "mêmes", "il", "ils", "elle", "elles", "on", "t", "delà", "dessus", "dessous"}
)

# "first" opens a paragraph, "heading" stands in the margin, and "aside" is outside the flow of the text.
LineRole = Literal["", "first", "heading", "aside"]


class Line(Struct, gc=False):
    row: Row
    main: Segment  # the longest of the row, which sets its style
    page: PdfPage
    column: int  # counts the columns of the whole document
    margins: tuple[float, float]  # of that column
    right_to_left: bool
    text: str = ""  # in logical order, were it a paragraph of its own
    role: LineRole = ""
    has_translation: bool = False  # it is from a table that sets two languages side by side

    @property
    def indent(self) -> float:
        return self.margins[1] - self.row[-1].right if self.right_to_left else self.row[0].left - self.margins[0]

    @property
    def width(self) -> float:
        """Of its column."""
        return self.margins[1] - self.margins[0]

    @property
    def slack(self) -> float:
        """The room left at its end."""
        return self.row[0].left - self.margins[0] if self.right_to_left else self.margins[1] - self.row[-1].right


def _glyphs(row: Row) -> Sequence[str]:
    if len(row) == 1:
        return row[0].glyphs
    return [glyph for segment in row for glyph in (" ", *segment.glyphs)][1:]


class DocumentProfile:
    """Statistics of the whole document: its body font, direction, spelling and the way it names brackets."""

    def __init__(self, segments: list[Segment], producer: str = "") -> None:
        # WeasyPrint orders each line by itself, so a range that starts a line keeps its typed order.
        self._line_by_line = producer.startswith("WeasyPrint")
        self._segments = segments
        sizes: Counter[float] = Counter()
        monospace = balance = 0
        for segment in segments:
            length = len(segment.text)
            sizes[round(segment.size, 1)] += length
            monospace += length * segment.monospace
            balance += segment.rtl_letters - segment.ltr_letters
        self.body_size = _median(sizes)
        self.body_monospace = monospace > sizes.total() * 0.7
        self.right_to_left = balance > 0
        arabic_script = "".join([segment.text for segment in segments if segment.rtl_letters])
        arabic, persian = (sum(map(arabic_script.count, letters)) for letters in (_ARABIC_ONLY, _PERSIAN_ONLY))
        self._has_half_spaces = arabic <= 2 * persian
        self._drawn_brackets = names_drawn_brackets(s.text for s in segments if s.rtl_letters and s.confidence is None)

    def logical(self, rows: list[Row], right_to_left: bool, doubtful: list[str] | None = None) -> list[str]:
        """The lines as typed. With `doubtful` they are checked, and it gains the numbers that have two readings."""
        if not right_to_left and not any(segment.rtl_letters for row in rows for segment in row):
            texts = [row[0].text if len(row) == 1 else " ".join([segment.text for segment in row]) for row in rows]
            if all(text.isascii() or not RIGHT_TO_LEFT.search(text) for text in texts):
                return with_paired_brackets(texts) if self.right_to_left else texts
        drawn = self._drawn_brackets or rows[0][0].confidence is not None
        texts = to_logical(
            map(_glyphs, rows), right_to_left, drawn_brackets=drawn, line_by_line=self._line_by_line, doubtful=doubtful
        )
        if "\xa0" in "".join(texts):  # web editors pad with them
            texts = [_PADDING.sub(" ", text) for text in texts]
        if self._has_half_spaces or not any(ZWNJ in text for text in texts) or _PERSIAN_WORD.search(" ".join(texts)):
            return texts
        return [text.replace(ZWNJ, " ").strip() or text for text in texts]  # in Arabic, it ends a word

    def with_endings(self, lines: Iterable[str]) -> list[str]:
        """The lines of a paragraph, ready to be joined: each ends in a space, or in half of a broken word."""
        parts: list[str] = []
        for line in lines:
            if parts:
                parts[-1] = self._ending(parts[-1], line)
            parts.append(line)
        return parts

    def _ending(self, line: str, following: str) -> str:
        if line[-1:] in "([" or line[-2:] == " “" or following[:1] in ")]":
            return line
        if line[-1:] not in "-\u2010\xad/\u200c" or line[-2:-1] in " ":
            return line + " "
        if line[-1] == "/":
            return line if re.search(r"\S/\S*/$|\d/$", line[-80:]) else line + " "
        head, tail = _BROKEN_WORD.search(line[-40:]), _WORD.match(following)
        if line[-1] == "\xad" or (head and tail and self._is_one_word(head[1], tail[0], line[-1])):
            return line[:-1]
        stands_apart = tail and (tail[0] in ("and", "or", "et", "ou") or RIGHT_TO_LEFT.match(line[-2]))
        return line + " " if stands_apart else line

    def _is_one_word(self, head: str, tail: str, hyphen: str) -> bool:
        """The document's own spelling elsewhere decides, and failing that whether it hyphenates at all."""
        if RIGHT_TO_LEFT.match(head) or (tail[0].isupper() and not head.isupper()):
            return False
        if evidence := self._evidence(head.lower(), tail.lower()):
            return evidence > 0
        if min(len(head), len(tail)) < 2 or tail in _FRENCH_TAILS:
            return False
        if _is_commoner_than_a_part(head, tail):
            return True
        both_words = head.lower() in self._words and tail.lower() in self._words and min(len(head), len(tail)) > 2
        return not both_words and (hyphen == "\u2010" or self._hyphenates)

    def are_halves_of_word(self, above: Segment, below: Segment) -> bool:
        """Whether the end of one line and the start of the next make a word that the document has elsewhere."""
        left, right = (below, above) if above.rtl_letters else (above, below)  # the words are kept as they stand
        parts = left.text.rpartition(" ")[2].lower(), right.text.partition(" ")[0].lower()
        return "".join(parts) in self._words and min(map(self._counts.__getitem__, parts)) <= 1

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(" ".join([segment.text for segment in self._segments]).lower().split())

    def _evidence(self, head: str, tail: str) -> int:
        return (head + tail in self._words) - (f"{head}-{tail}" in self._compounds)

    @cached_property
    def _tokens(self) -> set[str]:
        """What stands between spaces, without the two halves of each broken word."""
        texts = "\n".join([segment.text for segment in self._segments]).lower().replace("\u2010", "-")
        return set(re.sub(r"-\n\S*", "\0 ", texts).split())

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(" ".join(token for token in self._tokens if token[-1] != "\0")))

    @cached_property
    def _compounds(self) -> set[str]:
        return {"-".join(pair) for token in self._tokens if "-" in token for pair in pairwise(_WORD.findall(token))}

    @cached_property
    def _hyphenates(self) -> bool:
        """Whether the producer hyphenates words, or only breaks lines at the hyphens of compounds."""
        votes = breaks = 0
        for above, below in pairwise(self._segments):
            head = above.text[-1] == "-" and _BROKEN_WORD.search(above.text[-40:])
            if head and (tail := _WORD.match(below.text)):
                votes += self._evidence(head[1].lower(), tail[0].lower())
                breaks += 1
        return votes > 0 or (not votes and breaks > max(2, len(self._segments) / 25))


def _is_commoner_than_a_part(head: str, tail: str) -> bool:
    """Whether the two make a word that is common, or used more than one of them is, unlike the parts of a compound."""
    whole, *parts = (max(lexicon.frequency(x, name) for name in ("eng", "fra")) for x in (head + tail, head, tail))
    return whole >= lexicon.UNKNOWN and whole > min(*parts, _COMMON_WORD)


def _median(weights: Counter[float]) -> float:
    values = sorted(weights)
    totals = list(accumulate(weights[value] for value in values))
    return values[bisect_left(totals, weights.total() / 2)] if values else 0
