"""The lines that may be headings, with the evidence for each."""

import re

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.model import Element, TextStyle
from portal_extract.text.locales import ZWNJ
from portal_extract.text.markers import starts_item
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
from portal_extract.text.sentences import ends_sentence, names_exceptions
from portal_extract.text.structure.paragraphs import SHORT_LINE, Lines

Series = tuple[DivisionKind, int]  # headings that count up together: a kind, and the depth of a dotted number
Prominence = tuple[int, bool, bool]  # points above the size of the body text, centred, bold
PLAIN: Prominence = (0, False, False)
HABIT = 0.6  # of the articles: so many with a name or a side heading make it the document's habit
NAME_WORDS = 12  # of an article's name that no style marks
QUOTES = '«"“”'

_TEXT_TYPES = ("NarrativeText", "ListItem", "Title")
_BARE_STARTS = frozenset("0123456789٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹ABCDEFGHISTNVX\u200cأاثرخستعح" + AMENDMENT_MARKS)
_MAY_BE_BARE = re.compile(
    r"\u200c*(?:[⁰¹²³⁴-⁹]*\[?\d|[A-Z]{1,6} ?[.)–—:-]|\w{4,7}[\u064b-\u0652ا]{0,3}(?: عشر)? ?(?:[:.–—ـ/-]|$))"
)
_LIST_NUMBER = re.compile(rf"\d{{1,3}} ?[.)–-]\s+|{ORNAMENT.pattern}")
_AFTER_DASH = re.compile(r" [-–] ")
_SENTENCE_WORDS = 4  # a heading of so many words may end in a full stop
_HAS_WORD = re.compile(r"(?:[\W\d_]{0,40}[^\W\d_]){3}")  # three letters, unlike a figure or a rule
_LARGER = 1.12  # a heading's size over the body's; fonts of two scripts differ by less
_WRAPPED_LINE = 55  # characters: a line this long that stops in mid-sentence was wrapped
_LONGEST_LABEL = 300  # every element repeats its path, so a paragraph in a heading style is cut short


class Heading(Struct, gc=False, eq=False):
    """A line that may be a heading. The later steps fill in the fields that have defaults."""

    index: int  # of its line
    last: int  # its last line: a name may follow the number
    opener: Opener | None
    authored: bool  # the author gave it a heading style; a PDF's headings are the reader's inference
    level: int  # as the reader gave it, or 0
    prominence: Prominence
    label: str = ""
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
    elements, body = lines.elements, lines.body_style
    openers = {
        index: opener
        for index, element in enumerate(elements)
        if may_open(element.text) and element.type in _TEXT_TYPES and (opener := _keyword_opener(lines, index))
    }
    # Where there are articles, a numbered sentence is one of their paragraphs, and need not be looked at.
    has_articles = sum(o.certain and o.kind is DivisionKind.ARTICLE for o in openers.values()) > 2
    candidates = []
    styles: dict[TextStyle, Prominence] = {}
    for index, element in enumerate(elements):
        if element.type not in _TEXT_TYPES:
            continue
        text, is_title, stands_out = element.text, element.type == "Title", PLAIN
        is_short = len(text) <= SHORT_LINE
        if is_short and (style := element.style):
            stands_out = styles.get(style) or styles.setdefault(style, prominence(style, body))
        opener = openers.get(index)
        if opener is None and text[0] in _BARE_STARTS and _MAY_BE_BARE.match(text):
            opener = _behind_list_number(text)
            if not opener and (is_title or not has_articles or (is_short and text[-1] not in ".;,؛،")):
                opener = read_bare_number(text)
        elif opener is None and not text[0].isalnum():
            opener = _behind_list_number(text)
        if opener is None and is_short and (" - " in text or " – " in text):
            opener = _behind_title(text)
        if opener or is_title or stands_out != PLAIN:
            level = max(element.level, 1) if is_title else 0
            authored = is_title and element.authored
            is_display = is_title or bool(opener and opener.through and not opener.runs_on and stands_out != PLAIN)
            if opener and is_display and not opener.certain and (authored or not opener.cites):
                opener = replace(opener, certain=True, cites=False)
            heading = Heading(index, index, None, authored, level, stands_out)
            heading.number_as(opener)
            heading.runs_on = bool(
                opener and opener.runs_on and not (is_title and (authored or opener.kind is not DivisionKind.ARTICLE))
            )
            candidates.append(heading)
    return candidates


def prominence(style: TextStyle, body: TextStyle) -> Prominence:
    larger = round(style.size - body.size) if body.size and style.size > _LARGER * body.size else 0
    return larger, style.centred, style.bold and not body.bold


def label_of(element: Element) -> str:
    label = heading_label(element.text) or element.text
    return label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + "…"


def _keyword_opener(lines: Lines, index: int) -> Opener | None:
    element = lines.elements[index]
    marker = element.marker if may_open(element.marker) else ""
    opener = read_opener_or_citation(element.text, marker)
    if opener is None or element.type == "Title":
        return opener
    if element.type == "ListItem" and not marker and not opener.runs_on and _is_in_list(lines, index):
        return None  # a list of links to articles
    if index in lines.continuing and _is_wrapped(lines.elements[index - 1].text, opener):
        opener = replace(opener, certain=False)  # a sentence may have broken before the article that it cites
    if index + 1 in lines.continuing and len(element.text) >= _WRAPPED_LINE and opener.rest:
        following = lines.elements[index + 1].text
        is_sentence = opener.kind >= DivisionKind.ARTICLE and not following[0].isupper() and opener.rest[-1] != ")"
        opener = replace(opener, runs_on=opener.runs_on or is_sentence)
    return opener


def _is_in_list(lines: Lines, index: int) -> bool:
    after = lines.elements[index + 1 : index + 2]
    if after and after[0].type == "ListItem":
        return after[0].level <= lines.elements[index].level
    return index + 1 not in lines.continuing and (not after or lines.elements[index - 1].type == "ListItem")


def _is_wrapped(above: str, opener: Opener) -> bool:
    return above[-1].isalpha() and not ends_sentence(above) and (opener.runs_on or opener.rest.endswith("."))


def _behind_list_number(text: str) -> Opener | None:
    """As in "1. Article 1" or "► Chapter 1". Such a list may also cite articles, so the numbering decides."""
    number = _LIST_NUMBER.match(text)
    if not number or not may_open(rest := text[number.end() :]) or not (opener := read_opener(rest)):
        return None
    if not opener.number or not opener.certain:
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
    if is_remark or starts_item(text) or not _HAS_WORD.match(text):
        return False
    return not ends_sentence(text) or (text.rstrip('”"»)')[-1] == "." and (may_end_in_stop or text.isupper()))


def is_sentence(text: str) -> bool:
    """Authors put a heading style on sentences too."""
    return text[-1] == "." and text.count(" ") >= _SENTENCE_WORDS and not text.isupper()


def is_exception(heading: Heading) -> bool:
    return heading.kind is DivisionKind.PROVISO or names_exceptions(heading.label)
