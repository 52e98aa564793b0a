"""Where paragraphs end. Lengths are in ems of the line above, unless they say otherwise."""

import re
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec import Struct

from portal_extract.readers.pdf.lines.profile import DocumentProfile, Line
from portal_extract.readers.pdf.lines.rows import MARKER, first_word_width
from portal_extract.text.openers import opens_division
from portal_extract.text.sentences import ends_sentence

NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹]+|[(\[]\d{1,3}[)\]]|\d{1,3}(?![\d/%٪]|[.,]\d)[.)]?|[*†‡]+")
LARGER = 1.12  # times the body size, from which a line looks like a heading
_CONTENTS_ENTRY = re.compile(r"(?:[.·…] ?){4} ?\w+$")
_SHORT_WORD = re.compile(r" [a-zà]{1,3}$")

_SAME_SIZE = 0.07  # the share by which the sizes of two lines of one paragraph may differ
_SIMILAR_SIZE = 0.25  # the same for recognised lines, whose size is an estimate, and for fonts of two kinds
_SMALL_CAPITALS = 1.4  # times smaller that they make a line seem, at most
_CLOSEST_STEP, _WIDEST_STEP = 0.8, 2.7  # from baseline to baseline within a paragraph
_DOUBLE_SPACED = 4  # the step of a tall Arabic font in double spacing
_SAME_STEP = 0.15
_SAME_END = 0.5  # the ends of full lines, as a scan shows them
_NARROWER = 0.15  # of the column's width: a stamp or a letterhead may make the column wider than its text
_USUAL_STEP = 1.5  # where the document does not show its own
_COMMON = 0.3  # a step is common if it is found this often, for each time that the commonest is
_BLANK_LINES_IN_CODE = 3
_RAGGED = 3  # ragged lines end less far apart than this, once their next word is allowed for
_JUSTIFIED = 0.1  # justified lines end less far apart than this
_INDENT = 0.7  # a smaller shift is no indent
_DEEPEST_HANG = 3  # from a list's marker to the text of its item
_FAR_OFF = 4  # a page number stands so far from its entry in the contents
_LONG_LINE = 30  # characters
_FEW_WORDS = 20  # characters
_MOSTLY_EMPTY = 0.6  # of the column


class Paragraph(Struct, gc=False):
    lines: list[Line]
    footnote: bool = False
    continued: bool = False  # a visible break divides it from the paragraph before, which has the same tag


class ParagraphBreaker:
    def __init__(self, lines: list[Line], profile: DocumentProfile) -> None:
        self._profile = profile
        self._labels = _label_columns(lines)
        self._leading = _leadings(lines)
        self._before = {id(below): above for above, below in pairwise(lines)}
        self._after = {id(above): below for above, below in pairwise(lines)}
        self._page_ends = {line.page.number: line.main.bottom for line in sorted(lines, key=attrgetter("main.bottom"))}
        self._full_page = max(self._page_ends.values(), default=0)

    def continues(self, paragraph: Paragraph, line: Line) -> bool:
        """Roles decide first, then tags, then the look of the page."""
        above = paragraph.lines[-1]
        if line.role or above.role in ("heading", "aside"):
            return line.role == above.role != "first" and above.column == line.column
        block, next_block = above.main.tag.block, line.main.tag.block
        if block and block == next_block:
            return not self._breaks_visibly(paragraph, line)
        if block and next_block and above.page is line.page and not _is_hard_wrapped(above, line):
            return False
        if not (_same_style(above, line) or _breaks_off(above, line)):
            return False
        if above.main.angle or line.main.angle or is_contents_entry(above):
            return False
        if is_code(paragraph, self._profile) and line.main.monospace:
            return above.column != line.column or _step(above, line) < _BLANK_LINES_IN_CODE
        return self._reads_on(paragraph, line, ends_sentence(above.text))

    def _reads_on(self, paragraph: Paragraph, line: Line, finished: bool) -> bool:
        """For two lines of one style. `finished` says that the upper one ends a sentence."""
        above = paragraph.lines[-1]
        same_column = above.column == line.column
        if same_column and self._is_spaced_apart(above, line, finished) and not self._is_widely_spaced(paragraph, line):
            return False
        is_short = _ends_short(paragraph, line, finished)
        if _opens(line, paragraph.footnote) and (finished or is_short or _follows_item(paragraph, line)):
            return False
        if above.page is not line.page and (self._ends_page_early(above, finished) or _stands_alone(paragraph)):
            return False
        if is_short:
            is_label = above.main.bold and len(above.text) < _LONG_LINE
            is_next = same_column or above.page is not line.page
            return not finished and is_next and line.text[:1].islower() and not is_label
        if not same_column:
            return self._goes_on_in_next_column(above, line, finished)
        is_capital = line.text[0].isalpha() and not line.text[0].islower()  # or a letter of a script that has none
        is_recital = above.text[-1] in ",،" and is_capital and line.indent > above.indent
        return not ((finished or is_recital) and _is_indented_anew(paragraph, line))

    def _is_spaced_apart(self, above: Line, line: Line, finished: bool) -> bool:
        is_full = above.slack < above.main.size and len(above.text) > _FEW_WORDS
        if is_full and not finished and above.main.bold == line.main.bold:
            allowance = 0.6  # a taller fallback font widens the step within a sentence too
        elif above.main.is_recognised:
            allowance = 0.4  # its size, and so the step, is an estimate
        else:
            allowance = 0.2
        return _step(above, line) > self._leading.get(_size_class(above), _USUAL_STEP) + allowance

    def _is_widely_spaced(self, paragraph: Paragraph, line: Line) -> bool:
        """Whether a sentence breaks off at the margin, in a passage whose lines all stand this far apart."""
        above = paragraph.lines[-1]
        step, size = _step(above, line), above.main.size
        if step > _DOUBLE_SPACED or not _is_mid_sentence(above.text, line):
            return False
        before, after = self._before.get(id(above)), self._after.get(id(line))
        is_level = any(other and abs(other.slack - above.slack) < _SAME_END * size for other in (before, line))
        steps = [_step(one, other) for one, other in ((before, above), (line, after)) if one and other]
        is_even = any(abs(other - step) < _SAME_STEP for other in steps)
        is_near_margin = above.slack < _NARROWER * above.width
        is_full = _spare(above, line) < size or (is_level and is_near_margin)
        return (is_even or line.text[0].islower()) and is_full and above.main.bold == line.main.bold

    def _goes_on_in_next_column(self, above: Line, line: Line, finished: bool) -> bool:
        if above.column in self._labels and (line.column in self._labels or above.page is not line.page):
            return False
        if above.page is line.page and _step(above, line) > _WIDEST_STEP:
            return False  # it stands below the columns
        size = above.main.size
        is_full, is_indented = above.slack < 0.3 * size, line.indent >= above.indent + 0.5 * size
        return not finished or (is_full and not is_indented)

    def _ends_page_early(self, last: Line, finished: bool) -> bool:
        """As the last line of a title page, a slide or a chapter does."""
        is_short = last.slack > last.main.size or last.indent > 2 * _RAGGED * last.main.size
        leaves_quarter_empty = self._page_ends[last.page.number] < 0.75 * self._full_page
        if is_short and leaves_quarter_empty:
            return True
        is_near_middle = last.main.bottom < 0.6 * last.page.height
        return is_near_middle and (finished or last.main.size > LARGER * self._profile.body_size)

    def _breaks_visibly(self, paragraph: Paragraph, line: Line) -> bool:
        """Whether a reader sees a new paragraph where the tags have none. Authors end paragraphs with line breaks."""
        above = paragraph.lines[-1]
        size, finished, spare = above.main.size, ends_sentence(above.text), _spare(above, line)
        if above.main.tag.role == "Title" or is_code(paragraph, self._profile):
            return not _same_style(above, line) and min(above.slack, above.indent) > size
        if _opens(line, paragraph.footnote):
            return finished or spare > size or (len(line.row) > 1 and _follows_item(paragraph, line))
        if line.text[:1].islower():
            return False
        if finished and above.column == line.column and self._is_spaced_apart(above, line, finished):
            return True
        # Within a sentence, a line break only tidies the page.
        is_ended = finished or not _same_style(above, line)
        if _are_centred(above, line):
            return spare >= size and (is_ended or (line.indent < size and len(above.text) < _FEW_WORDS))
        is_apart = len(above.text) < _LONG_LINE or above.main.bold or spare > _MOSTLY_EMPTY * above.width
        return (is_ended or is_apart) and _ends_short(paragraph, line, finished)


def _leadings(lines: list[Line]) -> dict[tuple[int, bool], float]:
    """For each size of text, the closest step that is common. The wider ones part paragraphs."""
    steps: defaultdict[tuple[int, bool], Counter[float]] = defaultdict(Counter)
    for above, below in pairwise(lines):
        step = (below.main.baseline - above.main.baseline) / above.main.size
        if above.column == below.column and _CLOSEST_STEP < step < _WIDEST_STEP and _same_style(above, below):
            is_full = above.slack < _RAGGED * above.main.size  # then the step is more likely within a paragraph
            steps[_size_class(above)][round(step, 1)] += 3 if is_full else 1
    return {
        size: min(step for step, count in counts.items() if count >= _COMMON * max(counts.values()))
        for size, counts in steps.items()
    }


def _size_class(line: Line) -> tuple[int, bool]:
    """Arabic fonts need more room between lines than Latin ones of their size."""
    return 0 if line.main.is_recognised else round(line.main.size), line.right_to_left


def _step(above: Line, line: Line) -> float:
    return (line.main.baseline - above.main.baseline) / max(above.main.size, line.main.size)


def _spare(above: Line, line: Line) -> float:
    """The points that would be left at the end of the line above, if it had the next word too."""
    return above.slack - first_word_width(line.row[-1 if line.right_to_left else 0])


def _same_style(above: Line, below: Line) -> bool:
    one, other = above.main, below.main
    difference = abs(one.size - other.size)
    tolerance = _SIMILAR_SIZE if one.is_recognised or other.is_recognised else _SAME_SIZE
    if difference > tolerance * one.size:
        # Fonts of two scripts, or of code within prose, are often set at different sizes.
        two_scripts = (one.rtl_letters > one.ltr_letters) != (other.rtl_letters > other.ltr_letters)
        return (two_scripts or one.monospace != other.monospace) and difference < _SIMILAR_SIZE * one.size
    if one.bold == other.bold or ends_sentence(above.text):
        return one.bold == other.bold
    return above.slack < one.size or (len(above.text) > 2 * _LONG_LINE and _spare(above, below) < 0)


def _opens(line: Line, in_footnote: bool) -> bool:
    return bool(marker_of(line) or (in_footnote and NOTE_MARK.match(line.text))) or opens_division(line.text)


def _follows_item(paragraph: Paragraph, line: Line) -> bool:
    """An item may fill its last line and have no full stop. But a keyword that hangs under its text is a reference."""
    first = paragraph.lines[0]
    shift = (line.indent - first.indent) / first.main.size
    hangs = _INDENT < shift < _DEEPEST_HANG and line.main.bold == paragraph.lines[-1].main.bold
    if shift < -_INDENT and len(paragraph.lines) > 1 and marker_of(line).startswith("(") and not marker_of(first):
        return False  # an article goes on at the margin, as with "thirty" and then "(30) days"
    return _opens(first, False) and not (hangs and marker_of(first) and not marker_of(line))


def _stands_alone(paragraph: Paragraph) -> bool:
    """A date or a signature starts past the middle of its column, and reaches the margin without being wrapped.

    A short line in the middle of the page, as on a cover, was not wrapped either.
    """
    last = paragraph.lines[-1]
    left, right, width = last.row[0].left, last.row[-1].right, last.page.width
    is_centred = len(paragraph.lines) == 1 and abs(left + right - width) < last.main.size and right - left < width / 2
    return is_centred or last.indent > last.width / 2


def _ends_short(paragraph: Paragraph, line: Line, finished: bool) -> bool:
    """Whether the next word would have fitted, with room to spare."""
    above = paragraph.lines[-1]
    spare = _spare(above, line)
    if above.column == line.column and _are_centred(above, line):
        spare += above.indent
    return spare > (1 if finished else _RAGGED) * above.main.size and not _is_in_narrow_block(paragraph, line)


def _is_indented_anew(paragraph: Paragraph, line: Line) -> bool:
    """A paragraph's second line may shift too: out from a first line's indent, or in under a marker's text."""
    above = paragraph.lines[-1]
    if abs(line.indent - above.indent) <= _INDENT * above.main.size or _are_centred(above, line):
        return False
    return len(paragraph.lines) > 1 or (line.indent > above.indent and not marker_of(above))


def _is_in_narrow_block(paragraph: Paragraph, line: Line) -> bool:
    """Whether the last line ends level with a neighbour, as justified text does in a box or a quotation."""
    above = paragraph.lines[-1]
    # Two whole sentences of one line each end level only by chance.
    neighbours = paragraph.lines[-2:-1] + ([] if ends_sentence(above.text) else [line])
    return len(above.text) > _LONG_LINE and any(
        other.column == above.column and abs(other.slack - above.slack) < _JUSTIFIED * above.main.size
        for other in neighbours
    )


def _is_mid_sentence(above: str, line: Line) -> bool:
    """Arabic has no capitals, and ends each recital with a comma. A definition starts with its term and a colon."""
    is_open = above[-1].isalnum() or (above[-1] in ",-" and line.text[0].islower())
    starts_anew = line.text[0].isupper() or ":" in line.text[:_FEW_WORDS] or opens_division(line.text)
    return is_open and len(above) > _LONG_LINE and not starts_anew


def _breaks_off(above: Line, line: Line) -> bool:
    """Whether a sentence plainly goes on, although small capitals or another font make a line seem smaller."""
    smaller, larger = sorted((above.main.size, line.main.size))
    is_prose = line.text[0].islower() or (line.right_to_left and (line.slack < larger or line.text[-1] == "."))
    goes_on = above.text[-1] == "-" or (above.text[-1].isalpha() and is_prose)
    return goes_on and above.column == line.column and above.slack < larger < _SMALL_CAPITALS * smaller


def _is_hard_wrapped(above: Line, line: Line) -> bool:
    """Whether a full line breaks off within a sentence. In a converted file, each line may be tagged as a paragraph."""
    one, other = above.main, line.main
    if other.tag.role or one.tag.role == "Title" or marker_of(line):
        return False
    allowance = 2 * _NARROWER * above.width if line.text[0].islower() else 0
    is_full = _spare(above, line) < allowance and len(above.text) > _LONG_LINE
    # A capital may begin a sentence, unless the line above is justified or ends in a word like "of" or "the".
    goes_on = not line.text[0].isupper() or above.slack < _JUSTIFIED * one.size or _SHORT_WORD.search(above.text)
    is_open = above.text[-1].isalpha() or (above.text[-1] == "," and allowance and _spare(above, line) < 0)
    return bool(is_full and goes_on and is_open) and one.bold == other.bold


def _label_columns(lines: list[Line]) -> set[int]:
    """Those of two to five lines of about three words, as in a letterhead or over a signature."""
    columns = {column: list(found) for column, found in groupby(lines, attrgetter("column"))}
    return {
        column
        for column, found in columns.items()
        if 1 < len(found) < 6 and sum(line.text.count(" ") + 1 for line in found) < 3.5 * len(found)
    }


def _are_centred(above: Line, below: Line) -> bool:
    size = above.main.size
    return max(above.indent, below.indent) > size and all(abs(x.indent - x.slack) < size for x in (above, below))


def is_contents_entry(line: Line) -> bool:
    """Its page number follows a row of dots, or stands far off at the margin."""
    if len(line.row) > 1 and line.slack < line.main.size:
        left, right = line.row[:2] if line.right_to_left else line.row[-2:]
        last = left if line.right_to_left else right
        if last.text.isdecimal() and right.left - left.right > _FAR_OFF * left.size:
            return True
    return bool(_CONTENTS_ENTRY.search(line.text[-16:]))


def marker_of(line: Line) -> str:
    if found := MARKER.match(line.text):
        return found[0]
    # Word draws a hollow bullet as the letter, which is a word too.
    return "o" if line.text[:2] == "o " and (len(line.row) > 1 or line.main.rtl_letters) else ""


def is_code(paragraph: Paragraph, profile: DocumentProfile) -> bool:
    return not profile.body_monospace and all(
        s.monospace for line in (paragraph.lines[0], paragraph.lines[-1]) for s in line.row
    )
