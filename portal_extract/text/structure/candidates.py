"""The lines that may be headings, with the evidence for each."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct, UnsetType
from msgspec.structs import replace

from portal_extract.model import Element, TextStyle
from portal_extract.text.locales import ZWNJ
from portal_extract.text.markers import is_next_marker, starts_item
from portal_extract.text.openers import (
    AMENDMENT_MARKS,
    ORNAMENT,
    DivisionKind,
    Opener,
    heading_label,
    may_open,
    read_bare_number,
    read_opener,
    read_opener_or_citation,
)
from portal_extract.text.ordinals import value_of
from portal_extract.text.sentences import ends_in_colon, ends_sentence, names_exceptions
from portal_extract.text.structure.paragraphs import SHORT_LINE, Lines

Series = tuple[DivisionKind, int]  # headings that count up together: a kind, and the depth of a dotted number
HABIT = 0.6  # of the articles: so many with a name or a side heading make it the document's habit
NAME_WORDS = 12  # of an article's name that no style marks
CLEARLY_LARGER = 4  # points over the body: a line this large is a heading, however it ends and whatever its weight
QUOTES = '«"“”'

_TEXT_TYPES = ("NarrativeText", "ListItem", "Title")
_BARE_STARTS = frozenset("0123456789٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹ABCDEFGHISTNVX\u200cأاثرخستعح" + AMENDMENT_MARKS)
_MAY_BE_BARE = re.compile(
    r"\u200c*(?:[⁰¹²³⁴-⁹]*\[?\d|[A-Z]{1,6} ?[.)–—:-]|\w{4,7}[\u064b-\u0652ا]{0,3}(?: عشر)? ?(?:[:.–—ـ/-]|$))"
)
_LIST_NUMBER = re.compile(rf"\d{{1,3}} ?[.)–-]\s+|{ORNAMENT.pattern}")
_BRACKETED_NUMBER = re.compile(r"\(\d+(?:[./-]\d+)+\) \w")
_ARTICLE_OF_CODE = re.compile(r"[LRD]\. ?\d{3,4}(?:-\d{1,3})+(?=$| [A-Z])")  # French codes: "L. 3132-1"
_DATE = re.compile(r"\d\d? \w+ \d{4}")
_AFTER_DASH = re.compile(r" [-–] ")
_SENTENCE_WORDS = 4  # a heading of so many words may end in a full stop
_HAS_WORD = re.compile(r"(?:[\W\d_]{0,40}[^\W\d_]){3}")  # three letters, unlike a figure or a rule
_LARGER = 1.12  # a heading's size over the body's; fonts of two scripts differ by less
_LEAD_IN_WORDS = 9  # a longer bold line that ends in a colon introduces a list
_SMALL_PRINT = 0.9  # of the body's size; a line this small is a link, a note or a form's label
_LONGEST_LABEL = 300  # every element repeats its path, so a paragraph in a heading style is cut short


class Prominence(NamedTuple):
    """How a line stands out from the body text. The greater one is the higher heading."""

    larger: int = 0  # by so many points
    centred: bool = False
    emphasised: bool = False  # bold, coloured or underlined


PLAIN = Prominence()


class Heading(Struct, gc=False, eq=False):
    """A line that may be a heading. The later steps fill in the fields that have defaults."""

    index: int  # of its line
    last: int  # its last line: a name may follow the number
    opener: Opener | None
    authored: bool  # the author gave it a heading style; a PDF's headings are the reader's inference
    level: int  # as the reader gave it, or 0
    prominence: Prominence
    label: str = ""
    is_display: bool = False  # it has the style or the look of a heading
    runs_on: bool = False  # its line goes on into the text
    restarts: bool = True  # it does not continue the numbering of the one before it in its series
    continued: bool = False  # the next in its series continues the numbering
    heads: "Heading | None" = None  # for a caption, the numbered heading that it stands straight above
    is_side_heading: bool = False  # it names only the article that it heads
    is_title: bool = False  # of the whole document
    # These follow from `opener`. They are fields and not properties since they are read very often.
    kind: DivisionKind | None = None
    has_keyword: bool = False
    series: Series | None = None

    def number_as(self, opener: Opener | None) -> None:
        self.opener = opener
        if opener is None:
            self.kind, self.has_keyword, self.series = None, False, None
        else:
            self.kind, self.has_keyword = opener.kind, opener.kind < DivisionKind.ROMAN
            self.series = opener.kind, len(opener.number) if opener.kind is DivisionKind.DECIMAL else 0


def find_candidates(lines: Lines) -> list[Heading]:
    """The reader's headings, the lines that start with a number, and the short lines that stand out."""
    openers = {
        index: opener
        for index, element in enumerate(lines.elements)
        if may_open(element.text) and element.type in _TEXT_TYPES and (opener := _keyword_opener(lines, index))
    }
    has_articles = sum(o.certain and o.kind is DivisionKind.ARTICLE for o in openers.values()) > 2
    candidates = []
    for index, element in enumerate(lines.elements):
        if element.type not in _TEXT_TYPES:
            continue
        is_short = len(element.text) <= SHORT_LINE
        stands_out = prominence(element.style, lines.body_style) if is_short and element.style else PLAIN
        opener = openers.get(index) or _other_opener(element, has_articles)
        if opener or element.type == "Title" or stands_out != PLAIN:
            candidates.append(_candidate(lines, index, opener, stands_out))
    return candidates


def _other_opener(element: Element, has_articles: bool) -> Opener | None:
    """A number with no keyword, or a keyword that something else stands before."""
    text, opener = element.text, None
    if text[0] in "LRD" and (found := _ARTICLE_OF_CODE.match(text)):
        return Opener(DivisionKind.ARTICLE, value_of(found[0]), found[0], "", runs_on=True, certain=False)
    is_short = len(text) <= SHORT_LINE
    may_be_bare = text[0] in _BARE_STARTS and _MAY_BE_BARE.match(text)
    if may_be_bare or not text[0].isalnum():
        opener = _behind_list_number(text)
    if may_be_bare and not opener:
        # Where there are articles, a numbered sentence is one of their paragraphs, and need not be looked at.
        is_paragraph = has_articles and element.type != "Title" and (not is_short or text[-1] in ".;,؛،")
        opener = None if is_paragraph or _DATE.fullmatch(text) else read_bare_number(text)
    return _behind_title(text) if is_short and not opener and (" - " in text or " – " in text) else opener


def _candidate(lines: Lines, index: int, opener: Opener | None, stands_out: Prominence) -> Heading:
    """The author's heading style settles any doubt about a number. A heading's look settles most of it."""
    element = lines.elements[index]
    is_title = element.type == "Title"
    authored = is_title and element.authored
    heading = Heading(index, index, None, authored, max(element.level, 1) if is_title else 0, stands_out)
    is_bold_section = stands_out.emphasised and element.text[0] == "§"  # its name ends in a full stop
    heading.is_display = is_title or is_bold_section or _looks_like_heading(lines, index, stands_out)
    if opener is None:
        return heading
    is_set_apart = is_title or (heading.is_display and opener.kind < DivisionKind.ROMAN)
    if authored or (is_set_apart and not opener.cites):
        opener = replace(opener, certain=True, cites=False)
    heading.number_as(opener)
    is_name = authored or (heading.is_display and opener.kind is not DivisionKind.ARTICLE)
    heading.runs_on = opener.runs_on and not is_name
    return heading


def _looks_like_heading(lines: Lines, index: int, stands_out: Prominence) -> bool:
    """Whether it is a paragraph of its own that is large or emphasised, and does not end as a sentence does."""
    text = lines.elements[index].text
    if not (stands_out.larger or stands_out.emphasised) or index in lines.continuing or index + 1 in lines.continuing:
        return False
    if ends_in_colon(text):
        return text.count(" ") <= _LEAD_IN_WORDS
    if text[-1] == "." and stands_out.larger and all(c.isupper() for c in text if c.isalpha()):
        return True
    return text[-1] not in ".,;،؛" or text.count(" ") < _SENTENCE_WORDS - 1


@lru_cache(maxsize=256)
def prominence(style: TextStyle, body: TextStyle) -> Prominence:
    larger = round(style.size - body.size) if body.size and style.size > _LARGER * body.size else 0
    is_bold, is_coloured = style.bold and not body.bold, style.coloured and not body.coloured
    return Prominence(
        larger, style.centred, is_bold or ((is_coloured or style.underlined) and not is_small_print(style, body))
    )


def is_small_print(style: TextStyle | UnsetType, body: TextStyle) -> bool:
    return bool(style and 0 < style.size < _SMALL_PRINT * body.size)


def label_of(element: Element) -> str:
    label = heading_label(element.text) or element.text
    return label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + "…"


def _keyword_opener(lines: Lines, index: int) -> Opener | None:
    element = lines.elements[index]
    marker = element.marker if may_open(element.marker) else ""
    opener = read_opener_or_citation(element.text, marker)
    if opener is None or element.type == "Title":
        return opener
    is_link = element.type == "ListItem" and not marker and not opener.runs_on and not _has_own_text(lines, index)
    return replace(opener, certain=False, cites=True) if is_link else opener


def _has_own_text(lines: Lines, index: int) -> bool:
    """Unlike an entry in a list of articles. The text that follows the last entry of a list is not its own."""
    item, after = lines.elements[index], lines.after(index)
    if after is None:
        return False
    if (below := lines.elements[after]).type == "ListItem":
        return below.level > item.level and not may_open(below.text)
    return after in lines.continuing or not (index and lines.elements[index - 1].type == "ListItem")


def _behind_list_number(text: str) -> Opener | None:
    """As in "1. Article 1" or "► Chapter 1". Such a list may also cite articles, so the numbering decides."""
    number = _LIST_NUMBER.match(text)
    if not number or not may_open(rest := text[number.end() :]) or not (opener := read_opener(rest)):
        return None
    if not opener.number or not opener.certain or opener.rest.startswith(tuple(QUOTES)):
        return None
    return replace(opener, certain=False)


def _behind_title(text: str) -> Opener | None:
    """As in "Labour Law - Chapter 2 - Wages", which legal databases write."""
    dash = _AFTER_DASH.search(text)
    if not dash or not may_open(rest := text[dash.end() :]) or not (opener := read_opener(rest)):
        return None
    is_division = opener.number and opener.certain and opener.kind < DivisionKind.ARTICLE and not opener.runs_on
    return replace(opener, certain=False) if is_division else None


def is_caption(lines: Lines, index: int, *, may_end_in_stop: bool = False) -> bool:
    """Whether the line has the form of a name: short, and neither a sentence nor a list item."""
    element = lines.elements[index]
    text = element.text
    if element.type == "Title":
        return True
    if element.type != "NarrativeText" or len(text) > SHORT_LINE or text[0].islower() or text[-1] in ",،":
        return False
    is_remark = text.strip(ZWNJ)[:1] in "()" and text.rstrip(f"{ZWNJ} ⁰¹²³⁴⁵⁶⁷⁸⁹")[-1:] in "()"  # "(approved in May)"
    if (is_remark and not _BRACKETED_NUMBER.match(text)) or starts_item(text) or not _HAS_WORD.match(text):
        return False
    return not ends_sentence(text) or (text.rstrip('”"»)')[-1] == "." and (may_end_in_stop or text.isupper()))


def goes_on_list(lines: Lines, index: int) -> bool:
    """Whether it counts on from two items that are set like it. One could be a section with no text."""
    items = lines.elements[max(index - 2, 0) : index + 1]
    is_list = index > 1 and all(item.type == "ListItem" and item.style == items[0].style for item in items)
    return is_list and all(is_next_marker(above.marker, item.marker) for above, item in pairwise(items))


def is_sentence(text: str) -> bool:
    """Authors put a heading style on sentences too."""
    return text[-1] == "." and text.count(" ") >= _SENTENCE_WORDS and not text.isupper()


def is_exception(heading: Heading) -> bool:
    return heading.kind is DivisionKind.PROVISO if heading.has_keyword else names_exceptions(heading.label)
