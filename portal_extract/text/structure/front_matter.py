"""The lines before a document's first article or recital, gathered into the blocks that may be its title."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from portal_extract.model import Element
from portal_extract.text.markers import starts_item
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import DivisionKind, Opener, read_opener
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.candidates import CLEARLY_LARGER, PLAIN, Heading, Prominence, is_small_print
from portal_extract.text.structure.paragraphs import Lines
from portal_extract.text.structure.title_words import (
    CONTACT,
    CONTINUES,
    DATE_LINE,
    NOT_TITLE,
    NUMBERED,
    PUBLISHER,
    RECITAL,
    STARTS_WITH_INSTRUMENT,
    UNFINISHED,
    names_instrument,
)

WORDS = re.compile(r"[^\W\d_]{3,}")
_FIELD = re.compile(r"[^:]{1,30}:[\W\d_]+|\w+ ?: \w+")  # of a form: "Date: ../../....", "Status: final"
_SECTION_OF_CODE = re.compile(r"[0-9]+[.-][0-9]")  # in other digits it is a clause, and no heading of a code

FRONT_LINES = 40  # a cover and a letterhead end within so many
_FRONT_ELEMENTS = 160  # list items and tables count here too
_MOST_PROSE = 1500  # characters of sentences, after which the front matter is over
_MOST_ROWS = 20  # of a table in the front matter, such as a list of revisions
LONGEST_TITLE = 300  # characters
_MOST_LINES = 5  # of a title
_SUBTITLE_WORDS = 20  # a longer line with a full stop is a sentence
_SAME_SIZE = 0.1  # of the size: lines that differ by less are set alike
_LINE_GAP = 1.2  # of the size: lines with no more room between them are one paragraph to the eye
_BLOCK_GAP = 4  # of the size: with more room between them they are two blocks
_LEGIBLE = 0.8  # the confidence under which a line may be a logo or calligraphy


class Line(Struct, gc=False):
    index: int
    element: Element
    text: str
    folded: str
    prose_above: int  # characters of sentences
    prominence: Prominence = PLAIN
    level: int = 0
    is_authored: bool = False
    opener: Opener | None = None

    @property
    def size(self) -> float:
        return self.element.style.size if self.element.style else 0

    @property
    def is_legible(self) -> bool:
        return self.element.confidence is None or self.element.confidence >= _LEGIBLE

    @property
    def opens_excerpt(self) -> bool:
        """A part of a code may be published alone, under its number: "17.55 - Outdoor lighting."."""
        return self.index == 0 and bool(self.opener or _SECTION_OF_CODE.match(self.text))

    @property
    def is_date(self) -> bool:
        return bool(DATE_LINE.match(self.folded)) and not (self.is_authored or names_instrument(self.folded))

    @property
    def may_be_title(self) -> bool:
        """An author's heading of several words counts even if it starts like a letterhead."""
        is_letterhead = NOT_TITLE.match(self.folded) and not (self.is_authored and self.folded.count(" ") > 2)
        is_field = not self.is_authored and (_FIELD.fullmatch(self.folded) or CONTACT.search(self.folded))
        if is_letterhead or (is_field and not names_instrument(self.folded)):
            return False
        return bool(WORDS.search(self.folded))

    def is_near(self, below: "Line", gap: float = _BLOCK_GAP) -> bool:
        """Without boxes, only a line of text between them parts two lines."""
        one, other = self.element.box, below.element.box
        return not (one and other) or other[1] - one[3] < gap * max(self.size, below.size)


class Block:
    """Lines that read as one, such as "Law No. 24", "promulgating", "the Income Tax Law"."""

    def __init__(self, first: Line, *, opens_text: bool, is_attached: bool) -> None:
        self.first, self.lines, self.folded, self.prominence = first, [first], first.folded, first.prominence
        self.names_instrument = names_instrument(first.folded)
        # By its words, or by an address under it. A line that was hard to read is most often a logo.
        self.is_letterhead = not first.is_legible or bool(PUBLISHER.match(first.folded))
        self.opens_text = opens_text
        self.is_attached = is_attached  # at most a date parts it from the block above

    def add(self, line: Line) -> None:
        self.lines.append(line)
        self.folded += " " + line.folded
        self.prominence = max(self.prominence, line.prominence)
        self.names_instrument = self.names_instrument or names_instrument(line.folded)

    @property
    def names_publisher(self) -> bool:
        return self.is_letterhead and not self.names_instrument

    @property
    def is_numbered(self) -> bool:
        return self.names_instrument and bool(NUMBERED.search(self.folded))

    @property
    def is_bare_kind(self) -> bool:
        """As "Regulations" is, which needs its subject."""
        return self.names_instrument and " " not in self.folded


class FrontMatter:
    def __init__(self, lines: Lines, candidates: list[Heading]) -> None:
        self._lines = lines
        self._at = {heading.index: heading for heading in candidates[:_FRONT_ELEMENTS]}
        self._series = Counter((heading.series, heading.authored) for heading in candidates)
        self._candidates = candidates
        self.levels = Counter(heading.level for heading in candidates if heading.authored)
        self.recitals = len(lines.elements)  # where they begin
        self.blocks: list[Block] = []
        self._gather(self._read_lines(self._only_h1(candidates)))
        early = [block for block in self.blocks if block.first.index < self.recitals and not block.names_publisher]
        self.largest = max((block.prominence.larger for block in early), default=0)

    def has_own_look(self, block: Block) -> bool:
        """Whether no line below is set like it, as the other headings are set like the first."""
        below = (heading for heading in self._candidates if heading.index > block.lines[-1].index)
        return all(heading.prominence != block.prominence for heading in below)

    def is_alone(self, block: Block) -> bool:
        """Whether no other heading of the author's has its level."""
        return self.levels[block.first.level] <= len(block.lines)

    def _only_h1(self, candidates: list[Heading]) -> Heading | None:
        for heading in candidates if self.levels[1] == 1 else ():
            if self._starts_body(heading):
                break
            if heading.authored and heading.level == 1:
                is_closing_line = FRONT_LINES < heading.index == len(self._lines.elements) - 1
                has_words = WORDS.search(self._lines.elements[heading.index].text)
                return heading if has_words and not is_closing_line else None
        return None

    def _starts_body(self, heading: Heading) -> bool:
        """A document that holds one chapter or one article has that as its title."""
        if not heading.has_keyword or heading.kind is DivisionKind.PROVISO:
            return False
        if self._series[heading.series, heading.authored] > 1:
            return True
        if heading.authored:
            own_lines = 2 if _is_bare(heading.opener) else 1
            return heading.level > min(self.levels) or self.levels[heading.level] > own_lines
        return heading.index > 0 or (_is_bare(heading.opener) and not heading.prominence.larger)

    def _read_lines(self, h1: Heading | None) -> Iterator[Line]:
        """A page's one top heading counts even below a long menu. Only its subtitle follows it."""
        prose = count = 0
        end = min(h1.index, _FRONT_ELEMENTS) if h1 else _FRONT_ELEMENTS
        for index, element in enumerate(self._lines.elements[:end]):
            heading = self._at.get(index)
            if (heading and self._starts_body(heading)) or count == FRONT_LINES or prose > _MOST_PROSE:
                break
            if len(element.rows or ()) > _MOST_ROWS:
                break
            if self._is_line(index, element, heading):
                count += 1
                yield self._line(index, heading, prose)
            is_notice = is_small_print(element.style, self._lines.body_style)  # a cover may have some above its title
            if element.type == "NarrativeText" and ends_sentence(element.text) and not is_notice:
                prose += len(element.text)
        if h1:
            yield self._line(h1.index, h1, 0)
            if (below := self._at.get(h1.index + 1)) and not below.level and not below.opener:
                yield self._line(below.index, below, 0)

    def _is_line(self, index: int, element: Element, heading: Heading | None) -> bool:
        if len(element.text) > 2 * LONGEST_TITLE or index in self._lines.contents:
            return False
        if heading is None:
            return element.type == "NarrativeText" or (index == 0 and bool(_SECTION_OF_CODE.match(element.text)))
        return not heading.continued and (element.type != "ListItem" or heading.is_display or index == 0)

    def _line(self, index: int, heading: Heading | None, prose: int) -> Line:
        element = self._lines.elements[index]
        line = Line(index, element, element.text, normalize(element.text[: 2 * LONGEST_TITLE]), prose)
        if heading:
            line.level, line.is_authored, line.opener = heading.level, heading.authored, heading.opener
            line.prominence = heading.prominence if line.is_legible else PLAIN
        return line

    def _gather(self, lines: Iterator[Line]) -> None:
        last = None  # of the open block, with the dates under it
        for line in lines:
            if RECITAL.match(line.folded):
                self.recitals = min(self.recitals, line.index)
            is_contact = not line.prose_above and not ends_sentence(line.text) and CONTACT.search(line.folded)
            for block in self.blocks if is_contact else ():
                is_near = block.lines[-1].is_near(line) and line.index - block.first.index < _MOST_LINES
                block.is_letterhead |= is_near and not block.first.is_authored
            is_next = last is not None and self._stands_under(line, last)
            is_attached = is_next and line.index < self.recitals
            if is_attached and _continues(self.blocks[-1], line):
                self.blocks[-1].add(line)
            elif line.is_date:
                last = line if is_attached else None
                continue
            elif self._may_start(line):
                self.blocks.append(Block(line, opens_text=self._opens_text(line), is_attached=is_attached))
            else:
                continue
            last = line

    def _opens_text(self, line: Line) -> bool:
        """Only a letterhead stands above it or, above an h1, a lesser heading."""
        is_h1 = line.is_authored and line.level == 1
        is_marked = line.index < 2 or (line.prominence != PLAIN and " " in line.text)
        is_first = all(above.names_publisher or (is_h1 and above.first.level > 1) for above in self.blocks)
        return is_marked and is_first and not line.prose_above

    def _stands_under(self, line: Line, above: Line) -> bool:
        return self._lines.before(line.index) == above.index and line.element.page == above.element.page

    def _may_start(self, line: Line) -> bool:
        is_only_h1 = line.is_authored and line.level == 1 == self.levels[1]
        if line.index >= self.recitals and not is_only_h1:
            return line.prominence != PLAIN and bool(STARTS_WITH_INSTRUMENT.match(line.folded))
        is_last = line.index + 1 == len(self._lines.elements)  # a title stands over something
        return line.may_be_title and not (is_last and line.prominence == PLAIN and not line.level)


def _is_bare(opener: Opener | None) -> bool:
    """Whether it is only a number, such as "Chapter 2", which has its name on the next line."""
    return opener is not None and not opener.rest


def _continues(block: Block, line: Line) -> bool:
    last = block.lines[-1]
    if len(block.lines) == _MOST_LINES or len(block.folded) + len(line.folded) > LONGEST_TITLE:
        return False
    if line.text[-1] == ":" or line.text[0] in "([":
        return False
    if _is_bare(last.opener) and not line.opener:
        return line.level == last.level and not ends_sentence(line.text)
    if line.is_authored or last.is_authored:  # a title in Word's own style may be two centred paragraphs
        return line.level == last.level and line.prominence.centred and _is_set_alike(block, line)
    return _reads_on(block, line) or (not line.is_date and _is_set_alike(block, line))


def _is_set_alike(block: Block, line: Line) -> bool:
    last = block.lines[-1]
    if not may_be_subtitle(line) or ends_sentence(last.text) or _starts_anew(block, line):
        return False
    one, other = last.prominence, line.prominence
    if one == PLAIN or abs(last.size - line.size) > _SAME_SIZE * last.size:
        return False
    if one.larger >= CLEARLY_LARGER:
        return last.is_near(line)
    if one.emphasised != other.emphasised:
        return False
    # A line that fills the page's width does not show that it is centred.
    if one.larger or (one.centred and other.centred):
        return last.is_near(line)
    return not last.element.authored and last.is_near(line, _LINE_GAP)


def may_be_subtitle(line: Line) -> bool:
    opens_part = line.opener or starts_item(line.text) or read_opener(line.text)  # such as an introduction
    return line.may_be_title and not opens_part and line.text[-1] not in ",،."


def _starts_anew(block: Block, line: Line) -> bool:
    """As a text's name does under its publisher's, or under the number of another text."""
    if STARTS_WITH_INSTRUMENT.match(line.folded):
        return block.names_publisher or (block.is_numbered and bool(NUMBERED.search(line.folded)))
    return block.names_publisher and not (PUBLISHER.match(line.folded) or CONTINUES.match(line.folded))


def _reads_on(block: Block, line: Line) -> bool:
    """Whether the words alone show that the line is more of the title."""
    last, text = block.lines[-1], line.text
    if UNFINISHED.fullmatch(line.folded) or (UNFINISHED.search(last.folded) and line.may_be_title):
        return True
    if not block.names_instrument or (ends_sentence(text) and text.count(" ") > _SUBTITLE_WORDS):
        return False
    if text[0].islower() or (CONTINUES.match(line.folded) and not line.folded.startswith(("the ", "le ", "la "))):
        return True
    is_display = line.prominence.larger > 0 or line.prominence.centred or last.prominence.centred
    return block.is_bare_kind and is_display and may_be_subtitle(line) and last.is_near(line)
