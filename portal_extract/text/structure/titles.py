"""The title that a document shows."""

import re
from collections import Counter
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.model import Element
from portal_extract.text.cleaning import clean_line
from portal_extract.text.markers import starts_item
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import DivisionKind, heading_label, read_opener
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.candidates import PLAIN, Heading, Prominence
from portal_extract.text.structure.paragraphs import Lines
from portal_extract.text.structure.title_words import (
    CONTINUES,
    DATE_LINE,
    NOT_TITLE,
    NUMBERED,
    RECITAL,
    STARTS_WITH_INSTRUMENT,
    SUBJECT,
    UNFINISHED,
    names_instrument,
)

_SITE_SEPARATOR = re.compile(r"\s+(?:[|–—»«·•/-]|::)\s+")
_FILE_NAME = re.compile(r"(?i)\.(?:docx?|pdf|xlsx?|pptx?|xml|rtf|odt|indd|html?)\b|^microsoft \w+ -|^\S*[_\\]\S*$")
_REFERENCE_NUMBER = re.compile(r"\d{5}")
_FIELD = re.compile(r"[^:]{1,30}:[\W\d_]+")  # of a form: "Date: ../../...."
_WORDS = re.compile(r"[^\W\d]{3,}")

_FRONT_LINES = 40  # a cover and a letterhead end within so many
_FRONT_ELEMENTS = 160  # list items and tables count here too
_LONGEST = 300  # characters of a title
_MOST_LINES = 4  # of a title
_TITLE_WORDS = 15
_LAW_TITLE_WORDS = 45  # it may name the laws that it amends
_CITATION_WORDS = 5  # "Law No. 24 of 2018": a longer title gives the subject too
_KIND_WORDS = 3  # "PROJET DE LOI" names only a kind of text
_SUBTITLE_WORDS = 20  # a longer line with a full stop is a sentence
_LETTERHEAD_ROWS = 6
_SHORT_DISPLAY_LINE = 40  # characters: a centred line this short may be only the start of a title
_CLEARLY_LARGER = 4  # points: a line this large is a heading, however it ends and whatever stands above it
_MOST_PROSE = 1500  # characters of sentences, after which the front matter is over
# The evidence for a line is added up, and the best line needs this much.
_ENOUGH = 2.0
_PROSE_PER_POINT = 250  # characters of sentences above a line
_CONFIRMED_DECLARATION = 3.5  # beats a first line and one heading among many, and loses to a top heading


class _Points:
    """What each kind of evidence adds to a line. A page's one top heading outweighs any wording."""

    ONLY_H1 = 8
    ONLY_TOP_HEADING = 3  # on a page that has no h1
    ONLY_LOWER_HEADING = 1.5
    ONE_OF_SEVERAL_H1 = 3
    ONE_OF_SEVERAL_LOWER = 0.5
    FIRST_LINE = 2  # also the most that place and size can add to one of several headings
    LARGEST = 2.5
    STANDS_OUT = 1  # for being large, and again for being bold
    CENTRED = 0.5
    CENTRED_AND_EMPHASISED = 1
    DECLARED_TOO = 3
    INSTRUMENT = 1.5  # for naming a law, again for saying more than that word, and again for having its number
    SUBJECT = 0.5


class _Penalties:
    PER_LINE_ABOVE = 0.05  # of two lines that are alike, the first wins
    SENTENCE = 4
    TOO_LONG = 3
    LIST_ITEM = 2
    REMARK = 3  # in brackets
    FIELD_VALUE = 3
    LAST_LINE = 2
    AFTER_RECITALS = 2.5
    MOST_FOR_PROSE_ABOVE = 3


class ShownTitle(Struct, frozen=True):
    text: str
    first: int = -1  # its lines; none for a declared title that only the text's words confirm
    last: int = -1


class _Line(Struct, gc=False):
    """A line of the front matter."""

    index: int
    text: str
    folded: str
    heading: Heading | None
    prose_above: int  # characters of sentences
    names_instrument: bool

    @property
    def is_authored(self) -> bool:
        return self.heading is not None and self.heading.authored

    @property
    def prominence(self) -> Prominence:
        return self.heading.prominence if self.heading else PLAIN

    @property
    def is_large_or_centred(self) -> bool:
        return self.prominence.larger > 0 or self.prominence.centred

    @property
    def may_be_title(self) -> bool:
        """An author's heading of several words counts even if it starts like a letterhead."""
        is_letterhead = NOT_TITLE.match(self.folded) and not (self.is_authored and self.folded.count(" ") > 2)
        is_field = _FIELD.fullmatch(self.folded) and not self.names_instrument
        return bool(_WORDS.search(self.folded)) and not ("://" in self.folded or is_letterhead or is_field)


def choose_title(lines: Lines, candidates: list[Heading], declared: str | None) -> ShownTitle | None:
    """The line of the front matter that reads most like a title.

    What a file declares is often a site's name, a file name or a template's title, so it counts only as far as the
    text confirms it.
    """
    names = [] if not declared or _FILE_NAME.search(declared) else _declared_names(clean_line(declared))
    front = _FrontMatter(lines, candidates, [normalize(name) for name in names])
    scores = [front.score(place) for place in range(len(front.lines))]
    best = max(scores, default=0)
    if best <= _CONFIRMED_DECLARATION and (confirmed := _confirmed(names, lines)):
        return ShownTitle(confirmed)
    if best < _ENOUGH:
        return _in_letterhead(lines) or _subject(front.lines)
    title = front.title_around(place := scores.index(best))
    line = front.lines[place]
    if line.names_instrument and not line.is_authored and title.text.count(" ") < _KIND_WORDS:
        # A cover may show only "PROJET DE LOI" at this size, and the subject further down.
        shown = " ".join(line.folded for line in front.lines)
        others = [name for name in names if all(word in shown for word in _WORDS.findall(normalize(name)))]
        others += [_label(line.text) for line in front.lines[place:] if not ends_sentence(line.text)]
        fuller = (name for name in others if normalize(name).startswith(normalize(title.text) + " "))
        return replace(title, text=next(fuller, title.text))
    return title


def is_weak_title(title: str | None) -> bool:
    """One that names no law, policy or the like may be a letterhead's line or the first heading."""
    return not title or not names_instrument(normalize(title))


def is_better_title(name: str, title: str, elements: list[Element]) -> bool:
    """Whether the name that a portal gives to a file beats the weak title that was found in it.

    A link may say anything, such as "the new rules". So it must name a kind of text that the file's opening confirms.
    """
    words = _WORDS.findall(folded := normalize(name))
    if len(words) < 2 or not names_instrument(folded) or all(word in normalize(title) for word in words):
        return False
    opening = _opening(elements)
    return all(word.removesuffix("s") in opening for word in words)


def _opening(elements: list[Element]) -> str:
    return normalize(" ".join([element.text[:_LONGEST] for element in elements[:_FRONT_LINES]]))


def _in_letterhead(lines: Lines) -> ShownTitle | None:
    """A letterhead is often a small table, with the title in one of its cells."""
    tables = [element.rows for element in lines.elements[:2] if element.rows and len(element.rows) <= _LETTERHEAD_ROWS]
    for cell in (cell for rows in tables for row in rows for cell in row):
        if (
            0 < cell.count(" ") < _TITLE_WORDS
            and not ends_sentence(cell)
            and STARTS_WITH_INSTRUMENT.match(normalize(cell))
        ):
            return ShownTitle(_label(cell))
    return None


def _subject(front: list[_Line]) -> ShownTitle | None:
    """A circular in the form of a letter has no title, but says what it is about."""
    found = (SUBJECT.match(line.folded) and line.text.partition(":")[2] for line in front)
    return next((ShownTitle(_label(subject)[:_LONGEST]) for subject in found if subject), None)


def _declared_names(declared: str) -> list[str]:
    """A window's title joins the page's name to the site's."""
    parts = [name for name in _SITE_SEPARATOR.split(declared) if name]
    return [*parts, declared] if len(parts) > 1 else parts


def _confirmed(names: list[str], lines: Lines) -> str | None:
    """The first name that has most of its words in the text, in the singular or the plural."""
    text = _opening(lines.elements) if names else ""
    for name in names[: max(len(names) - 2, 1)]:
        folded = normalize(name)
        words = _WORDS.findall(folded)
        found = sum(word.removesuffix("s") in text for word in words)
        is_enough = 2 * found >= len(words) or (len(words) > 1 and names_instrument(folded))
        if words and is_enough and not NOT_TITLE.match(folded) and not read_opener(name):
            return name
    return None


def _agree(declared: str, shown: str) -> bool:
    return declared.startswith(shown) or (" " in declared and shown.startswith(declared))


class _FrontMatter:
    """The lines before the first article or recital."""

    def __init__(self, lines: Lines, candidates: list[Heading], declared: list[str]) -> None:
        self._elements = lines.elements
        self._contents = lines.contents
        self._declared = declared
        self._levels = Counter(heading.level for heading in candidates if heading.authored)
        self._authored_series = Counter(heading.series for heading in candidates if heading.authored)
        self._series = Counter(heading.series for heading in candidates)
        self._top_level = min(self._levels, default=0)
        self._at = {heading.index: heading for heading in candidates[:_FRONT_ELEMENTS]}
        self.lines: list[_Line] = []
        self._recitals = len(self._elements)  # where they begin
        front = takewhile(lambda heading: not self._starts_body(heading), candidates)
        top = next((h for h in front if h.authored and h.level == 1 and self._levels[1] == 1), None)
        self._read_lines(top)
        if top and all(line.index != top.index for line in self.lines):  # below a long menu
            self._add(top.index, top, 0)
        early = [line for line in self.lines if line.may_be_title and self._is_early(line)]
        self._largest = max((line.prominence.larger for line in early), default=0)
        self._is_largest_named = any(line.names_instrument and self._is_largest(line) for line in early)

    def _is_early(self, line: _Line) -> bool:
        """Whether it is above the text. On the first page, small notices may stand above a large title."""
        is_on_cover = self._elements[line.index].page == 1 and line.prominence.larger >= 2 * _CLEARLY_LARGER
        return (line.prose_above < _PROSE_PER_POINT or is_on_cover) and line.index < self._recitals

    def _is_largest(self, line: _Line) -> bool:
        return line.prominence.larger == self._largest > 0

    def _add(self, index: int, heading: Heading | None, prose: int) -> _Line:
        text = self._elements[index].text
        folded = normalize(text)
        self.lines.append(_Line(index, text, folded, heading, prose, names_instrument(folded)))
        return self.lines[-1]

    def _read_lines(self, top: Heading | None) -> None:
        """Nothing far below a page's one top heading beats it, unless that heading is only a code."""
        end = top.index + 2 if top and _WORDS.search(self._elements[top.index].text) else _FRONT_ELEMENTS
        prose = 0
        for index, element in enumerate(self._elements[: min(end, _FRONT_ELEMENTS)]):
            heading = self._at.get(index)
            if (heading and self._starts_body(heading)) or len(self.lines) == _FRONT_LINES or prose > _MOST_PROSE:
                return
            is_line = element.type in ("Title", "NarrativeText") or (heading and heading.is_display)
            if is_line and len(element.text) <= 2 * _LONGEST and index not in self._contents:
                line = self._add(index, heading, prose)
                if RECITAL.match(line.folded):
                    self._recitals = min(self._recitals, index)
                if index >= self._recitals and not (STARTS_WITH_INSTRUMENT.match(line.folded) and line.heading):
                    self.lines.pop()
            prose += len(element.text) if element.type == "NarrativeText" and ends_sentence(element.text) else 0

    def _starts_body(self, heading: Heading) -> bool:
        """A page that holds one chapter or one article has that as its title."""
        if not heading.has_keyword or heading.kind is DivisionKind.PROVISO:
            return False
        if heading.index == 0 and heading.prominence.larger and not heading.authored:
            return heading.kind is DivisionKind.ARTICLE or self._series[heading.series] > 1
        is_alone = self._levels[heading.level] == 1 + self._has_name_below(heading)
        is_top = heading.authored and heading.level == self._top_level
        return not (is_top and is_alone and self._authored_series[heading.series] == 1)

    def _has_name_below(self, heading: Heading) -> bool:
        below = self._at.get(heading.index + 1)
        is_bare = heading.opener is not None and not heading.opener.rest
        return is_bare and below is not None and below.level == heading.level and below.opener is None

    def score(self, place: int) -> float:
        line = self.lines[place]
        heading = line.heading
        is_one_of_series = heading and heading.series and (heading.continued or self._has_name_below(heading))
        if not line.may_be_title or is_one_of_series:
            return 0
        if heading and heading.authored:
            return self._for_heading_style(heading, self._for_place(line, place)) + self._for_wording(line, place)
        return (
            self._for_place(line, place) + self._for_look(line) + self._for_wording(line, place) - self._against(line)
        )

    def _for_place(self, line: _Line, place: int) -> float:
        """For coming first, unless a much larger line follows, and for being the largest."""
        score = -_Penalties.PER_LINE_ABOVE * place
        is_reference = not line.names_instrument and _REFERENCE_NUMBER.search(line.folded)
        if place == 0 and line.index < 2 and 2 * line.prominence.larger >= self._largest and not is_reference:
            score += _Points.FIRST_LINE
        if self._is_largest(line):
            score += _Points.LARGEST
        return score

    def _for_look(self, line: _Line) -> float:
        larger, is_centred, is_emphasised = line.prominence
        score = 0.0
        if larger or (line.heading and line.heading.level):
            score += _Points.STANDS_OUT
        if is_emphasised:
            score += _Points.STANDS_OUT
        if is_centred:
            score += _Points.CENTRED
        if is_centred and is_emphasised and self._is_early(line):
            score += _Points.CENTRED_AND_EMPHASISED
        return score

    def _for_heading_style(self, heading: Heading, for_place: float) -> float:
        above = self._at.get(heading.index - 1)
        own_lines = 2 if above and self._has_name_below(above) else 1
        if self._levels[heading.level] > own_lines:
            rank = _Points.ONE_OF_SEVERAL_H1 if heading.level == 1 else _Points.ONE_OF_SEVERAL_LOWER
            return min(for_place, _Points.FIRST_LINE) + rank
        if heading.level == 1:
            return for_place + _Points.ONLY_H1
        return for_place + (
            _Points.ONLY_TOP_HEADING if heading.level == self._top_level else _Points.ONLY_LOWER_HEADING
        )

    def _for_wording(self, line: _Line, place: int) -> float:
        score = 0.0
        is_start = line.names_instrument and " " in line.folded
        if any(_agree(name, line.folded) if is_start else name == line.folded for name in self._declared):
            score += _Points.DECLARED_TOO
        # Small print that names a law only speaks of it, if the largest line names one too.
        if not line.names_instrument or (
            self._is_largest_named and not line.prominence.larger and not line.is_authored
        ):
            return score
        whole = " ".join(each.folded for each in self._block(place))
        score += _Points.INSTRUMENT
        if " " in whole:
            score += _Points.INSTRUMENT
        if NUMBERED.search(whole):
            score += _Points.INSTRUMENT
        if whole.count(" ") >= _CITATION_WORDS:
            score += _Points.SUBJECT
        return score

    def _against(self, line: _Line) -> float:
        below = self._elements[line.index + 1 : line.index + 2]
        is_large = self._is_largest(line) and line.prominence.larger >= _CLEARLY_LARGER
        heads_table = line.index == 0 and bool(below) and below[0].type == "Table"
        most_words = _LAW_TITLE_WORDS if line.names_instrument or is_large or heads_table else _TITLE_WORDS
        penalty = 0.0
        if not is_large and _is_sentence(line):
            penalty += _Penalties.SENTENCE
        if line.folded.count(" ") > most_words:
            penalty += _Penalties.TOO_LONG
        if starts_item(line.text) and not heads_table:
            penalty += _Penalties.LIST_ITEM
        if line.text[0] == "(" and line.text[-1] == ")":
            penalty += _Penalties.REMARK
        if self._is_field_value(line):
            penalty += _Penalties.FIELD_VALUE
        if not below:
            penalty += _Penalties.LAST_LINE
        # Some countries put the title after the recitals. Elsewhere a line there names an attached text.
        if line.index > self._recitals:
            return penalty + _Penalties.AFTER_RECITALS
        return penalty + min(line.prose_above / _PROSE_PER_POINT, _Penalties.MOST_FOR_PROSE_ABOVE)

    def _is_field_value(self, line: _Line) -> bool:
        """A letterhead's printed labels are often a picture. What is typed beside them is a number, a date, a word."""
        above = self._elements[max(line.index - 2, 0) : line.index]
        is_word = " " not in line.folded and not line.names_instrument and not line.prominence.centred
        return is_word and len(above) == 2 and not any(_WORDS.search(element.text) for element in above)

    def title_around(self, place: int) -> ShownTitle:
        """The whole title of which this line is a part."""
        while (
            place and not self.lines[place].is_authored and not STARTS_WITH_INSTRUMENT.match(self.lines[place].folded)
        ):
            above = self.lines[place - 1]
            if not above.may_be_title or self.lines[place] not in self._block(place - 1):
                break
            place -= 1
        block = self._block(place)
        if not any(line.names_instrument for line in block):  # it may be the name of the body that issued the text
            named = self._instrument_below(self.lines.index(block[-1]))
            stands_alone = sum(line.folded.count(" ") for line in named) >= _CITATION_WORDS
            block = named if stands_alone and STARTS_WITH_INSTRUMENT.match(named[0].folded) else block + named
        text = " ".join(_label(line.text) for line in block).rstrip(" ,،")
        # Lines that were passed over, such as a date, stay outside the heading.
        last = block[0].index
        while any(line.index == last + 1 and not line.is_authored for line in block):
            last += 1
        return ShownTitle(text if len(text) <= _LONGEST else text[:_LONGEST] + "…", block[0].index, last)

    def _instrument_below(self, place: int) -> list[_Line]:
        for below in range(place + 1, min(place + 3, len(self.lines))):
            line = self.lines[below]
            is_display = line.prominence != PLAIN and not line.is_authored and not ends_sentence(line.text)
            if line.names_instrument and is_display and line.prose_above == self.lines[place].prose_above:
                return self._block(below)
        return []

    def _block(self, first: int) -> list[_Line]:
        """A title may go on over several lines, as in "Law No. 24", "promulgating", "the Income Tax Law"."""
        block, previous = [self.lines[first]], self.lines[first]
        for line in () if previous.is_authored else self.lines[first + 1 : first + _MOST_LINES + 2]:
            is_next = all(between.type == "Footnote" for between in self._elements[previous.index + 1 : line.index])
            fits = len(block) < _MOST_LINES and sum(len(each.text) for each in block) + len(line.text) <= _LONGEST
            if not is_next or not fits or self._elements[line.index].page != self._elements[previous.index].page:
                break
            if not DATE_LINE.match(line.folded):
                if not _continues(block, line):
                    break
                block.append(line)
            previous = line
        return block


def _is_sentence(line: _Line) -> bool:
    """A title may end in a full stop after a law's number, or where it is short, centred and emphasised."""
    is_greeting = line.text[-1] in ",،" and not line.names_instrument
    if is_greeting or line.text.lstrip(" -")[:1].islower():
        return True
    is_numbered = line.names_instrument and NUMBERED.search(line.folded)
    is_display = line.prominence.centred and line.prominence.emphasised and line.folded.count(" ") < _TITLE_WORDS
    return ends_sentence(line.text) and (line.text[-1] == ":" or not (is_numbered or is_display))


def _continues(block: list[_Line], line: _Line) -> bool:
    """Whether the line is more of the title that these lines begin."""
    first, text = block[0], line.text
    is_connective = UNFINISHED.fullmatch(line.folded)  # as "of" is, on a line of its own
    if not (line.may_be_title or CONTINUES.match(line.folded)) or line.is_authored or text[-1] == ":" or text[0] == "(":
        return False
    if is_connective or UNFINISHED.search(block[-1].folded):
        return True
    is_alike = _are_set_alike(first, line) and text[-1] not in ",،"
    if not first.names_instrument or (ends_sentence(text) and line.folded.count(" ") > _SUBTITLE_WORDS):
        may_be_start = first.prominence.larger > 0 or len(first.text) < _SHORT_DISPLAY_LINE
        return is_alike and may_be_start and not ends_sentence(text)
    if text[0].islower() or (CONTINUES.match(line.folded) and not line.folded.startswith(("the ", "le ", "la "))):
        return True
    if len(block) == 1 and " " not in first.folded and not starts_item(text):  # a bare "Regulation" needs its subject
        is_under_centred = first.prominence.centred and text.count(" ") < _TITLE_WORDS
        return not ends_sentence(text) and (line.is_large_or_centred or is_under_centred)
    return is_alike and not NUMBERED.search(first.folded)


def _are_set_alike(one: _Line, other: _Line) -> bool:
    """A line that fills the page's width does not show that it is centred."""
    if (other.heading and other.heading.opener) or starts_item(other.text):
        return False
    if one.prominence.larger >= _CLEARLY_LARGER:
        return one.prominence.larger == other.prominence.larger
    return one.prominence == other.prominence and one.is_large_or_centred


def _label(text: str) -> str:
    label = heading_label(text)
    return f"{label}." if text.endswith(("Inc.", "Ltd.", "No.")) else label
