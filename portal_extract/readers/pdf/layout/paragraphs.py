"""From lines to paragraphs, headings, list items, code and footnotes."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec import Struct

from portal_extract.model import Element, ElementType, PageBox, TextStyle
from portal_extract.readers.pdf.geometry import box_of, union
from portal_extract.readers.pdf.lines.profile import DocumentProfile, Line
from portal_extract.readers.pdf.lines.rows import MARKER, first_word_width, runs_right_to_left
from portal_extract.readers.pdf.lines.segments import Segment, add_confidence
from portal_extract.text.bidi import MIXED
from portal_extract.text.openers import read_opener
from portal_extract.text.sentences import ends_sentence

_CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){4} ?\w+$")
_PAGE_REFERENCE = re.compile(r"(?:(?: ?[.·…]){4,500} ?| )(\w+)$")
_TOUCHING_MARK = re.compile(r"(?<=[^\W⁰¹²³⁴-⁹])(?<!\bm)(?<!\b[ckm]m)[⁰¹²³⁴-⁹]{1,4}")  # not in m² or cm³
_SHORT_WORD = re.compile(r" [a-zà]{1,3}$")
NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹]+|[(\[]\d{1,3}[)\]]|\d{1,3}(?![\d/%٪]|[.,]\d)[.)]?|[*†‡]+")
_LARGER = 1.12  # times the body size, from which a line looks like a heading
_SHORT = 3  # in ems: ragged lines end less far apart than this, once their next word is allowed for
_COLOURED = 0.15  # between the strongest and the weakest of red, green and blue
_UNDERLINE_DEPTH = 0.35  # in ems below the baseline
_UNDERLINE_SLACK = 2  # in ems: it may leave out a number or a colon
_HEADING_LINES = 3
_MEASURED_LINES = 4
_LONG_LINE = 30  # characters
_LONGEST_HEADING = 200  # characters
_RECOGNISED_HEADING = 1.3  # times the body size: the sizes of recognised lines vary by up to a quarter


class Paragraph(Struct, gc=False):
    lines: list[Line]
    footnote: bool = False
    continued: bool = False  # a visible break divides it from the paragraph before, which has the same tag


class ParagraphBreaker:
    """Decides where paragraphs end."""

    def __init__(self, lines: list[Line], profile: DocumentProfile) -> None:
        self._profile = profile
        self._labels = _label_columns(lines)
        self._page_ends: dict[int, float] = {}
        for line in lines:
            self._page_ends[line.page.number] = max(self._page_ends.get(line.page.number, 0), line.main.bottom)
        self._full_page = max(self._page_ends.values(), default=0)
        steps: defaultdict[tuple[int, bool], Counter[float]] = defaultdict(Counter)
        for above, below in pairwise(lines):
            step = (below.main.baseline - above.main.baseline) / above.main.size
            if above.column == below.column and 0.8 < step < 2.7 and self._same_style(above, below):
                steps[self._size_class(above)][round(step, 1)] += 3 if above.slack < 3 * above.main.size else 1
        # The closest spacing that is common, in ems: the wider ones part paragraphs.
        self._leading = {
            size: min(step for step, count in counts.items() if count >= 0.3 * max(counts.values()))
            for size, counts in steps.items()
        }

    def _size_class(self, line: Line) -> tuple[int, bool]:
        """Arabic fonts need more room between lines than Latin ones of their size."""
        return round(line.main.size) if line.main.confidence is None else 0, line.right_to_left

    def _same_style(self, above: Line, below: Line) -> bool:
        one, other = above.main, below.main
        tolerance = 0.25 if one.confidence is not None or other.confidence is not None else 0.07
        if abs(one.size - other.size) > tolerance * one.size:
            # Fonts of two scripts, or of code within prose, are often set at different sizes.
            mixed = bool(one.rtl_letters > one.ltr_letters) != bool(other.rtl_letters > other.ltr_letters)
            return (mixed or one.monospace != other.monospace) and abs(one.size - other.size) < 0.25 * one.size
        return one.bold == other.bold or (above.slack < one.size and not ends_sentence(above.text))

    def continues(self, paragraph: Paragraph, line: Line) -> bool:
        above = paragraph.lines[-1]
        one, other = above.main, line.main
        if line.role or above.role in ("heading", "aside"):
            return line.role == above.role == "heading" and above.column == line.column
        if one.tag.block and one.tag.block == other.tag.block:
            return not self._breaks_visibly(paragraph, line)
        if one.tag.block and other.tag.block and above.page is line.page and not _is_hard_wrapped(above, line):
            return False
        if not (self._same_style(above, line) or _breaks_off(above, line)):
            return False
        if one.angle or other.angle or _is_contents_entry(above):
            return False
        size, same_column = one.size, above.column == line.column
        step = (other.baseline - one.baseline) / max(size, other.size)
        if is_code(paragraph, self._profile) and other.monospace:
            return not same_column or step < 3
        finished = ends_sentence(above.text)
        leading = self._leading.get(self._size_class(above), 1.5)
        # A taller fallback font widens the step within a paragraph too.
        wrapped = not finished and above.slack < size and len(above.text) > 20 and one.bold == other.bold
        if same_column and step > leading + (0.6 if wrapped else 0.2 if one.confidence is None else 0.4):
            return False
        spare = above.slack - _first_word(line)
        if same_column and _are_centred(above, line):
            spare += above.indent
        short = spare > (1 if finished else 3) * size and not _is_in_narrow_block(paragraph, line)
        if self._opens(line, paragraph.footnote) and (finished or short or self._opens(paragraph.lines[0], False)):
            return False
        if above.page is not line.page and self._ends_page_early(above, finished):
            return False
        if short:
            return not finished and same_column and line.text[:1].islower() and not one.bold
        if not same_column and above.page is line.page and {above.column, line.column} <= self._labels:
            return False
        if not same_column:
            return not finished or (above.slack < 0.3 * size and line.indent < above.indent + 0.5 * size)
        shifted = abs(line.indent - above.indent) > 0.7 * size and not _are_centred(above, line)
        return not (
            shifted and finished and (len(paragraph.lines) > 1 or (line.indent > above.indent and not _marker(above)))
        )

    def _ends_page_early(self, last: Line, finished: bool) -> bool:
        """As the last line of a title page, a slide or a chapter does."""
        is_short = last.slack > last.main.size or last.indent > 2 * _SHORT * last.main.size
        if is_short and self._page_ends[last.page.number] < 0.75 * self._full_page:
            return True
        is_title = last.main.size > _LARGER * self._profile.body_size
        return last.main.bottom < 0.6 * last.page.height and (finished or is_title)

    def _breaks_visibly(self, paragraph: Paragraph, line: Line) -> bool:
        """Whether a reader sees a new paragraph where the tags have none. Authors end paragraphs with line breaks."""
        above = paragraph.lines[-1]
        size, finished = above.main.size, ends_sentence(above.text)
        if above.main.tag.role == "Title" or is_code(paragraph, self._profile):
            return not self._same_style(above, line) and above.slack > size and above.indent > size
        if len(paragraph.lines) == 1 and _marker(above) == above.text:
            return False  # a list marker that stands higher than its text
        spare = above.slack - _first_word(line)
        if self._opens(line, paragraph.footnote):
            return finished or spare > size
        if spare < size or line.text[:1].islower():
            return False
        # The text may be set narrower than its column, so it is also measured against its own longest line.
        own_slack = min(other.slack for other in (*paragraph.lines[-_MEASURED_LINES:], line))
        if _are_centred(above, line):
            return finished or not self._same_style(above, line)
        is_ended = finished or not self._same_style(above, line) or len(above.text) < _LONG_LINE
        if spare - own_slack > _SHORT * size:  # within a sentence, a line break only tidies the page
            return is_ended or above.main.bold or spare > 0.6 * (above.margins[1] - above.margins[0])
        return is_ended and (finished or spare > _SHORT * size) and not _is_in_narrow_block(paragraph, line)

    def _opens(self, line: Line, in_footnote: bool) -> bool:
        if _marker(line) or (in_footnote and NOTE_MARK.match(line.text)):
            return True
        return bool((opener := read_opener(line.text)) and opener.certain)


def _first_word(line: Line) -> float:
    return first_word_width(line.row[-1 if line.right_to_left else 0])


def _is_in_narrow_block(paragraph: Paragraph, line: Line) -> bool:
    """Whether the last line ends level with a neighbour, as justified text does in a box or a quotation."""
    above = paragraph.lines[-1]
    level = (
        other for other in (*paragraph.lines[-2:-1], line) if abs(other.slack - above.slack) < 0.1 * above.main.size
    )
    return len(above.text) > _LONG_LINE and any(other.column == above.column for other in level)


def _breaks_off(above: Line, line: Line) -> bool:
    """Whether a sentence plainly goes on, although small capitals make one of its lines seem smaller."""
    sizes = sorted((above.main.size, line.main.size))
    goes_on = above.text[-1] == "-" or (above.text[-1].isalpha() and line.text[0].islower())
    return goes_on and above.column == line.column and above.slack < sizes[1] < 1.4 * sizes[0]


def _is_hard_wrapped(above: Line, line: Line) -> bool:
    """Whether a full line breaks off within a sentence. In a converted file, each line may be tagged as a paragraph."""
    if line.main.tag.role or above.main.tag.role == "Title" or line.main.tag.row != above.main.tag.row or _marker(line):
        return False
    full = (
        above.slack < _first_word(line) + _SHORT * above.main.size * line.text[0].islower()
        and len(above.text) > _LONG_LINE
    )
    # A capital may begin a sentence, unless the line above is justified or ends in a word like "of" or "the".
    goes_on = not line.text[0].isupper() or above.slack < 0.1 * above.main.size or _SHORT_WORD.search(above.text)
    return bool(full and goes_on) and above.text[-1].isalpha() and above.main.bold == line.main.bold


def _label_columns(lines: list[Line]) -> set[int]:
    """Those of a few short lines, as in a letterhead or over a signature."""
    columns = {column: list(found) for column, found in groupby(lines, attrgetter("column"))}
    return {
        column
        for column, found in columns.items()
        if 1 < len(found) < 6 and sum(line.text.count(" ") + 1 for line in found) < 3.5 * len(found)
    }


def _is_contents_entry(line: Line) -> bool:
    """Its page number follows a row of dots, or stands far off at the margin."""
    if len(line.row) > 1 and line.slack < line.main.size:
        left, right = line.row[:2] if line.right_to_left else line.row[-2:]
        if (left if line.right_to_left else right).text.isdecimal() and right.left - left.right > 4 * left.size:
            return True
    return bool(_CONTENTS_ENTRY.search(line.text[-16:]))


def _are_centred(above: Line, below: Line) -> bool:
    size = above.main.size
    return max(above.indent, below.indent) > size and all(abs(x.indent - x.slack) < size for x in (above, below))


def _marker(line: Line) -> str:
    found = MARKER.match(line.text)
    return found[0] if found else "o" if line.text[:2] == "o " and (len(line.row) > 1 or line.main.rtl_letters) else ""


def is_code(paragraph: Paragraph, profile: DocumentProfile) -> bool:
    return not profile.body_monospace and all(
        s.monospace for line in (paragraph.lines[0], paragraph.lines[-1]) for s in line.row
    )


def to_element(paragraph: Paragraph, profile: DocumentProfile, notes: set[tuple[int, int]]) -> Element:
    """`notes` holds the page and the number of each footnote."""
    lines = paragraph.lines
    first = lines[0]
    segments = [segment for line in lines for segment in line.row]
    kind, level = _kind(paragraph, profile)
    doubtful: list[str] = []
    if kind == "CodeSnippet":
        parts = _code(lines)
    elif len(lines) == 1 and not MIXED.search(first.text):
        parts = [first.text]
    else:
        rtl = _direction(lines) if len(lines) > 1 else first.right_to_left
        parts = profile.with_endings(profile.logical([line.row for line in lines], rtl, doubtful))
    if _is_contents_entry(lines[-1]):
        parts[-1] = _PAGE_REFERENCE.sub(r"\t\1", parts[-1])
    if kind == "Footnote" and (mark := NOTE_MARK.match(parts[0])) and parts[0][mark.end() :][:1].isalpha():
        parts[0] = f"{mark[0]} {parts[0][mark.end() :]}"
    if notes:
        parts = [_with_marks_apart(part, line, notes) for part, line in zip(parts, lines, strict=True)]
    boxes = _boxes(lines, parts)
    element = Element(kind, "".join(parts), first.page.number, level=level, box=boxes[0].box, boxes=boxes)
    element.style = _style(lines, segments, profile)
    if kind == "ListItem":
        element.marker = _marker(first) if element.text.startswith(_marker(first)) else ""
    element.doubtful = tuple(doubtful)
    add_confidence(element, segments)
    return element


def _with_marks_apart(text: str, line: Line, notes: set[tuple[int, int]]) -> str:
    """A note mark that touched its word would read as a power, and become part of the word once text is normalised."""

    def spaced(mark: re.Match[str]) -> str:
        return " " * ((line.page.number, int(unicodedata.normalize("NFKC", mark[0]))) in notes) + mark[0]

    return _TOUCHING_MARK.sub(spaced, text) if any(segment.raised for segment in line.row) else text


def _boxes(lines: list[Line], parts: list[str]) -> tuple[PageBox, ...]:
    """One for the lines in each column."""
    boxes, start = [], 0
    for _, group in groupby(zip(lines, parts, strict=True), lambda pair: pair[0].column):
        piece = list(group)
        page = piece[0][0].page
        box = union(box_of(segment) for line, _ in piece for segment in line.row)
        boxes.append(PageBox(page.number, page.displayed(box), start))
        start += sum(len(text) for _, text in piece)
    return tuple(boxes)


def _style(lines: list[Line], segments: list[Segment], profile: DocumentProfile) -> TextStyle:
    """What the shared layer tells headings by. Slanted text, such as a stamp, has none of it."""
    first = lines[0]
    if first.main.angle:
        return TextStyle()
    return TextStyle(
        bold=all(segment.bold for segment in segments),
        size=_style_size(first.main, profile),
        centred=_is_centred(first),
        coloured=all(s.colour and max(s.colour) - min(s.colour) > _COLOURED for s in segments),
        underlined=len(lines) <= _HEADING_LINES and all(map(_is_underlined, lines)),
    )


def _is_underlined(line: Line) -> bool:
    """A line under all of its text and no further, unlike a border or a rule across the page."""
    main = line.main
    return any(
        0 <= rule.at - main.baseline < _UNDERLINE_DEPTH * main.size
        and max(abs(rule.start - main.left), abs(rule.end - main.right)) < _UNDERLINE_SLACK * main.size
        for rule in line.page.rules
    )


def _style_size(segment: Segment, profile: DocumentProfile) -> float:
    """The size of recognised text is an estimate, so a small difference from the body's means nothing."""
    estimated = segment.confidence is not None and segment.size < _RECOGNISED_HEADING * profile.body_size
    return profile.body_size if estimated else round(segment.size, 1)


def _is_centred(line: Line) -> bool:
    size = line.main.size
    return line.indent > 2 * size and abs(line.indent - line.slack) < 2 * size


def _direction(lines: list[Line]) -> bool:
    """A short last line shows it best, by the side that it keeps to."""
    last = lines[-1]
    if last.slack > last.indent + last.main.size:
        return last.right_to_left
    balance = sum(1 if line.right_to_left else -1 for line in lines)
    return balance > 0 if balance else runs_right_to_left((s for x in lines for s in x.row), lines[0].right_to_left)


def _kind(paragraph: Paragraph, profile: DocumentProfile) -> tuple[ElementType, int]:
    first = paragraph.lines[0]
    tag, marker = first.main.tag, _marker(first)
    if paragraph.footnote or tag.role == "Footnote":
        return "Footnote", 0
    if first.role == "aside":
        return "NarrativeText", 0
    if first.role == "heading":
        return "Title", 1
    # Authors put whole paragraphs in a heading style for its font, and further paragraphs in a list item.
    is_prose = sum(len(line.text) for line in paragraph.lines) > _LONGEST_HEADING
    if (tag.role == "Title" and not is_prose) or (tag.role == "ListItem" and (marker or not paragraph.continued)):
        return tag.role, max(tag.level, 1)
    if marker:
        return "ListItem", 0
    return "CodeSnippet" if is_code(paragraph, profile) else "NarrativeText", 0


def _code(lines: list[Line]) -> list[str]:
    """Spaces and blank lines are restored from the positions."""
    first = lines[0].row[0]
    pitch = (first.right - first.left) / len(first.text) or first.size
    margin = min(line.row[0].left for line in lines)
    texts = []
    for above, line in pairwise([lines[0], *lines]):
        text = ""
        for segment in line.row:
            column = min(round((segment.left - margin) / max(pitch, 1)), 200)
            text = text.ljust(max(column, len(text) + bool(text))) + segment.logical()
        spaced = line.column == above.column and line.main.baseline - above.main.baseline > 1.9 * line.main.size
        texts.append("\n" * spaced + text)
    return [f"{text}\n" for text in texts[:-1]] + texts[-1:]


def assign_list_levels(found: list[tuple[Element, Line]]) -> None:
    """Where no tag says so, a list item lies below those further out."""
    indents: list[float] = []
    for element, line in found:
        if element.type == "ListItem" and not element.level:
            indents = [indent for indent in indents if indent < line.indent - line.main.size] + [line.indent]
            element.level = len(indents)
        elif element.type != "ListItem":
            indents = []
