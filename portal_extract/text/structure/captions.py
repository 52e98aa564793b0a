"""Unnumbered lines that may be headings, judged by the numbered ones around them.

Such a line is the name of the number above it, a caption over the articles below it, a heading in its own right, or
just emphasised text.
"""

import re
from collections import Counter
from itertools import pairwise

from msgspec.structs import replace

from portal_extract.model import Element
from portal_extract.text.markers import is_next_marker, starts_item
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import DivisionKind
from portal_extract.text.sentences import ends_in_colon
from portal_extract.text.structure.candidates import (
    CLEARLY_LARGER,
    HABIT,
    NAME_WORDS,
    PLAIN,
    QUOTES,
    Heading,
    goes_on_list,
    is_caption,
    is_exception,
    is_sentence,
    is_small_print,
    label_of,
)
from portal_extract.text.structure.front_matter import FRONT_LINES
from portal_extract.text.structure.names import join_heading_lines
from portal_extract.text.structure.paragraphs import SHORT_LINE, Lines
from portal_extract.text.structure.series import opener_of
from portal_extract.text.structure.title_words import DATE_LINE, LETTERHEAD, NUMBERED, RECITAL, STARTS_WITH_INSTRUMENT
from portal_extract.text.structure.titles import ShownTitle

# The words that close a preamble or that only frame the text. They name nothing.
_FORMULA = re.compile(
    r"\W*(?i:d ?[ée] ?c ?r ?[eè] ?t ?e|a ?r ?r ?[eê] ?t ?e|d[ée]cide|promulgue|ordonne|ha(?:s|ve) (?:adopted|decided)"
    r"|be it enacted|ي?قـ*رر|نقرر|رسمنا|أصدرنا|[أا]مرنا|يرسم)(?:\b.*:|\W*| ما\W.*| la loi .*| this .*| the following.*)"
)
# A table that is numbered within its chapter belongs to the section that it stands in, and so does its name.
_TABLE_OF_CHAPTER = re.compile(r"(?i:table(?:au)?|figure) \d+ ?[-.] ?\d+(?:$|[ .:][^.]*$)")
_ACT_NUMBER = re.compile(r"\d.*\.")  # an Act ends its side headings with a full stop too
_BLANK = re.compile(r"[.…_]{5}|……|/ +/")  # in a form's field
_BRACKETED_NAME = re.compile(r"\([^\d().]{6,100}\)")  # a note of an amendment would have a number or a date
_DATED_NOTE = re.compile(r"\([^()]{6,100}\d{4}\)")
_LABELLED_TEXT = re.compile(r"[^\s:]+ ?:(?: \S+){8}")  # as in "Answer: ...", which may be coloured and lack a full stop
_FEW_SENTENCES = 0.25  # of the divisions of one kind; if more run on into text, all of them do
_LEAD_IN_WORDS = 6  # a longer bold line that ends in a colon only introduces a list
_FEWEST_GROUPS = 3  # fewer plain names may be signatures
_RECITAL_LINES = 4  # from a title to its first recital
_LETTERHEAD_LINES = 10
_LONGEST_COVER = 600  # characters
_SHORTEST_BODY = 20  # characters of text under an inferred heading


def choose_headings(candidates: list[Heading], lines: Lines, title: ShownTitle | None) -> list[Heading]:
    """The headings of the document, with their labels."""
    _label(candidates, lines)
    at = {heading.index: heading for heading in candidates}
    if title and (own := at.get(title.first)) and not own.has_keyword:
        _mark_title(own, title, at)
    join_heading_lines(at, lines)
    _find_captions(at, lines)
    _find_later_titles(at, lines)
    return _without_emphasis([at[index] for index in sorted(at)], lines, title)


def _label(candidates: list[Heading], lines: Lines) -> None:
    """A line that runs on into its text is known by its number alone."""
    articles = [heading for heading in candidates if heading.kind is DivisionKind.ARTICLE]
    if 2 * sum(heading.runs_on for heading in articles) > len(articles):
        for heading in articles:  # here even a short line is a sentence
            heading.runs_on = heading.runs_on or (not heading.is_display and _is_short_sentence(heading))
    long_names = _long_names(candidates, lines)
    for heading in candidates:
        if heading.opener and heading.runs_on and heading not in long_names:
            heading.label = heading.opener.label
        else:
            heading.label, heading.runs_on = label_of(lines.elements[heading.index]), False


def _without_emphasis(headings: list[Heading], lines: Lines, title: ShownTitle | None) -> list[Heading]:
    """A line that only its look marks must have text or a subheading under it, unlike a signature or a cover's line."""
    headings = _without_form_labels(headings, lines)
    styles = Counter(heading.prominence for heading in headings if heading.opener is None and not heading.level)
    has_headings = any(heading.authored and not heading.is_title for heading in headings)
    kept: list[Heading] = []
    end, cover_end = len(lines.elements), _cover_end(lines)
    for heading in reversed(headings):
        if _is_settled(heading):
            kept.append(heading)
        elif heading.index >= cover_end and _is_inferred(heading, lines, styles[heading.prominence], has_headings):
            below = kept[-1] if kept and kept[-1].index == end else None
            has_text = lines.characters(heading.last + 1, end) >= _SHORTEST_BODY
            if (has_text or _is_subheading(below, heading, lines)) and not _is_letterhead(heading, title):
                kept.append(heading)
        # An emphasised item or sentence is text, unlike a line that only had no text under it.
        line = lines.elements[heading.index]
        is_text = line.type == "ListItem" or is_sentence(line.text)
        if not is_text or (kept and kept[-1] is heading):
            end = heading.index
    return kept[::-1]


def _is_settled(heading: Heading) -> bool:
    return bool(heading.opener or heading.level or heading.is_title or heading.heads)


def _without_form_labels(headings: list[Heading], lines: Lines) -> list[Heading]:
    """Small print that comes again and again, as on each copy of a form."""
    small = [
        h for h in headings if not _is_settled(h) and is_small_print(lines.elements[h.index].style, lines.body_style)
    ]
    counts = Counter(heading.label for heading in small)
    repeated = {heading for heading in small if counts[heading.label] > 2}
    return [heading for heading in headings if heading not in repeated]


def _is_subheading(below: Heading | None, heading: Heading, lines: Lines) -> bool:
    """A page that only opens a part has its subheading on the next page."""
    if below is None or below.authored:
        return False
    is_on_next_page = lines.elements[below.index].page != lines.elements[heading.index].page
    if is_on_next_page and heading.prominence.larger < CLEARLY_LARGER:
        return False
    return below.prominence < heading.prominence or (below.opener is not None and not below.has_keyword)


def _cover_end(lines: Lines) -> int:
    """Where the second page begins, if the first has too little text to be more than a cover."""
    for index, element in enumerate(lines.elements):
        if lines.characters(0, index) > _LONGEST_COVER:
            break
        if (element.page or 0) > 1:
            return index
    return 0


def _is_letterhead(heading: Heading, title: ShownTitle | None) -> bool:
    """Whatever stands above the title, and the name of a state or a ministry near the top."""
    is_above_title = title is not None and heading.index < title.first
    return is_above_title or (heading.index < _LETTERHEAD_LINES and bool(LETTERHEAD.match(normalize(heading.label))))


def _is_short_sentence(heading: Heading) -> bool:
    rest = heading.opener.rest if heading.opener else ""
    return rest.endswith(".") or (rest.endswith(":") and rest.count(" ") > 1)


def _long_names(candidates: list[Heading], lines: Lines) -> set[Heading]:
    """A chapter's name may be as long as a sentence, or end in a full stop. Then an article follows at once.

    In bylaws a Section is a sentence of an Article, and only the last of them is followed by the next Article.
    """
    names: set[Heading] = set()
    sentences: Counter[DivisionKind | None] = Counter()
    for heading, below in pairwise([*candidates, None]):
        opener = heading.opener if heading and heading.runs_on else None
        if heading and opener and (opener.kind < DivisionKind.ARTICLE or opener.label.startswith("Paragraphe")):
            is_over_part = below and below.index == lines.after(heading.index) and below.has_keyword
            is_short = len(lines.elements[heading.index].text) <= 2 * SHORT_LINE
            if is_short and is_over_part and below and below.kind not in (heading.kind, DivisionKind.PROVISO):
                names.add(heading)
            else:
                sentences[heading.kind] += 1
    totals = Counter(heading.kind for heading in candidates)
    return {heading for heading in names if sentences[heading.kind] <= _FEW_SENTENCES * totals[heading.kind]}


def _mark_title(own: Heading, title: ShownTitle, at: dict[int, Heading]) -> None:
    """The title is the root of every path, unless later headings of its rank make it one of several."""
    if own.authored and any(
        h.authored and h.level <= own.level and not h.has_keyword for h in at.values() if h.index > title.last
    ):
        return
    own.number_as(None)
    own.is_title, own.runs_on = True, False
    if title.last > title.first:
        own.label, own.last = title.text, title.last
        for index in range(title.first + 1, title.last + 1):
            at.pop(index, None)


def _find_later_titles(at: dict[int, Heading], lines: Lines) -> None:
    """A gazette prints one decree after another. Each starts with its kind and number, and then has its recitals."""
    articles = [heading for heading in at.values() if heading.opener and heading.opener.may_be_article]
    for above, below in pairwise([*articles, None]):
        if above is None or (below and not below.restarts):
            continue
        start, end = above.last + 1, below.index if below else len(lines.elements)
        texts = [normalize(line.text[:SHORT_LINE]) for line in lines.elements[start : min(end, start + FRONT_LINES)]]
        recitals = next((place for place, text in enumerate(texts) if RECITAL.match(text)), 0)
        for place in range(max(recitals - _RECITAL_LINES, 0), recitals):
            if STARTS_WITH_INSTRUMENT.match(texts[place]) and NUMBERED.search(texts[place]):
                index = start + place
                at[index] = Heading(index, index, None, False, 0, PLAIN, label_of(lines.elements[index]), is_title=True)
                break


def _find_captions(at: dict[int, Heading], lines: Lines) -> None:
    """A line straight above a numbered heading names a group of articles, or is the side heading of one."""
    numbered = [h for h in at.values() if h.has_keyword and opener_of(h).number and not is_exception(h)]
    ending_at = {heading.last: heading for heading in at.values()}
    captions = {heading: caption for heading in numbered if (caption := _caption_of(heading, ending_at, lines))}
    articles = [heading for heading in numbered if heading.kind is DivisionKind.ARTICLE]
    has_side_headings = len({captions[h].label for h in articles if h in captions}) >= max(HABIT * len(articles), 2)
    group_names = _group_names(captions, numbered)
    if not group_names and articles == numbered:
        # A law with no chapters and no styles may still name groups of articles, each in other words.
        plain = {
            c.label: c for h, c in captions.items() if h is not articles[0] and c.label.count(" ") < _LEAD_IN_WORDS
        }
        group_names = set(plain.values()) if len(plain) >= max(_FEWEST_GROUPS, len(captions) - 1) else set()
    for heading, caption in captions.items():
        if has_side_headings and heading.kind is DivisionKind.ARTICLE:
            caption.is_side_heading = not (caption.authored and caption.level < heading.level)
        elif not (caption.authored or caption in group_names):
            continue
        at[caption.index], caption.heads = caption, heading
    _find_plain_captions(numbered, at, lines)


def _find_plain_captions(numbered: list[Heading], at: dict[int, Heading], lines: Lines) -> None:
    """A numbered caption that was left unstyled counts on from the one before. That one would hold its articles."""
    ends = {caption.heads: caption for caption in at.values() if caption.heads and lines.elements[caption.index].marker}
    last, start = None, 0
    for heading in numbered if ends else ():
        if heading in ends or heading.kind is not DivisionKind.ARTICLE:
            last = ends.get(heading)
        elif last and (index := _next_caption(last, lines, range(start, heading.index))):
            last = at[index] = replace(last, index=index, last=index, label=label_of(lines.elements[index]))
            last.heads = heading
        start = heading.last + 1


def _next_caption(last: Heading, lines: Lines, text: range) -> int | None:
    """The only item in an article's text with the next number, if at most a label parts it from the next article."""
    marker, elements = lines.elements[last.index].marker, lines.elements
    if not text or any(elements[index].marker == marker for index in text):
        return None
    index = text[-1] - _is_label(elements[text[-1]])
    is_name = elements[index].text[-1].isalpha() and elements[index].text.count(" ") < NAME_WORDS
    return index if is_name and is_next_marker(marker, elements[index].marker) else None


def _group_names(captions: dict[Heading, Heading], numbered: list[Heading]) -> set[Heading]:
    """One such line alone may be a signature or a page header, so it needs a further sign."""
    marked = {heading: caption for heading, caption in captions.items() if _is_marked(caption)}
    firsts = {heading.kind: heading for heading in reversed(numbered)}
    distinct = {(heading.kind, _look(caption), caption.label) for heading, caption in marked.items()}
    alike = Counter((kind, style) for kind, style, _ in distinct)
    names = set()
    for heading, caption in marked.items():
        is_from_start = heading.kind is DivisionKind.ARTICLE or firsts[heading.kind] in marked
        is_habit = alike[heading.kind, _look(caption)] > 1 and is_from_start
        is_larger = caption.prominence.centred and caption.prominence.larger > heading.prominence.larger
        if is_habit or caption.opener or ((heading.restarts or is_larger) and heading is not numbered[0]):
            names.add(caption)
    return names


def _look(caption: Heading) -> tuple[int, bool]:
    """A line that fills the page's width does not show whether it is centred."""
    return caption.prominence.larger, caption.prominence.emphasised


def _caption_of(heading: Heading, ending_at: dict[int, Heading], lines: Lines) -> Heading | None:
    """The line above, if it has the form of a name."""
    index = lines.before(heading.index)
    if index is None:
        return None
    if caption := _caption_over_note(index, ending_at, lines):
        return caption
    element, caption = lines.elements[index], ending_at.get(index)
    is_styled_sentence = element.type == "Title" and is_sentence(element.text)
    names_nothing = is_styled_sentence or element.text[0] in QUOTES or _FORMULA.fullmatch(element.text[:SHORT_LINE])
    if names_nothing or (caption and (caption.has_keyword or caption.is_title)):
        return None
    is_label = caption and caption.is_display and _is_label(element)
    if caption and (caption.level or is_label or _is_numbered_caption(caption, lines)):
        return caption
    is_act = _ACT_NUMBER.fullmatch(opener_of(heading).label) is not None
    if not is_caption(lines, index, may_end_in_stop=is_act) and not _BRACKETED_NAME.fullmatch(element.text):
        return None
    if _is_whole_article(caption.index if caption else index, ending_at, lines):
        return None
    return caption or Heading(index, index, None, False, 0, PLAIN, label_of(element))


def _is_whole_article(index: int, ending_at: dict[int, Heading], lines: Lines) -> bool:
    """Whether the line is all that the article above it says."""
    before = lines.before(index)
    above = None if before is None else ending_at.get(before)
    return above is not None and above.kind is DivisionKind.ARTICLE and not above.runs_on


def _is_numbered_caption(caption: Heading, lines: Lines) -> bool:
    element = lines.elements[caption.index]
    is_bold_item = caption.prominence.emphasised and starts_item(element.text) and element.text[-1] != ":"
    return caption.opener is not None or (
        is_bold_item and not _is_bullet(element) and not goes_on_list(lines, caption.index)
    )


def _is_bullet(element: Element) -> bool:
    return not any(map(str.isalnum, element.marker or element.text[:2]))


def _caption_over_note(note: int, ending_at: dict[int, Heading], lines: Lines) -> Heading | None:
    """A note of an amendment may stand between a caption and its first article, or a label under a numbered caption."""
    above = lines.before(note)
    caption = None if above is None else ending_at.get(above)
    if not caption or caption.has_keyword or caption.is_title or caption.authored or not caption.is_display:
        return None
    element = lines.elements[note]
    if _DATED_NOTE.fullmatch(element.text):
        return caption if caption.prominence.centred else None
    is_lead_in = element.text[-1] == ":" and element.text.count(" ") < NAME_WORDS
    is_label = element.type == "NarrativeText" and (is_lead_in or is_caption(lines, note))
    return caption if is_label and _is_numbered_caption(caption, lines) else None


def _is_label(element: Element) -> bool:
    return element.type == "NarrativeText" and ends_in_colon(element.text) and element.text.count(" ") < _LEAD_IN_WORDS


def _is_marked(caption: Heading) -> bool:
    larger, is_centred, is_bold = caption.prominence
    return bool(caption.level or caption.opener or larger or is_bold or (is_centred and caption.label.isupper()))


def _is_inferred(heading: Heading, lines: Lines, alike: int, has_headings: bool) -> bool:
    """Whether an emphasised or large line is a heading. One alone is emphasis, unless it is large or heads a table."""
    element, after = lines.elements[heading.index], lines.after(heading.last)
    is_over_table = after is not None and lines.elements[after].type == "Table"
    text, is_large = element.text, bool(heading.prominence.larger)
    if not heading.is_display or not (is_large or alike > 1 or is_over_table):
        return False
    if _FORMULA.fullmatch(text[:SHORT_LINE]) or _BLANK.search(text) or DATE_LINE.match(normalize(text)):
        return False
    with_line_above = lines.elements[max(heading.index - 1, 0) : heading.index + 1]
    if any(_TABLE_OF_CHAPTER.match(line.text) for line in with_line_above):
        return False
    if element.type == "ListItem" or starts_item(element.text):
        return _heads_text(heading, lines)
    if ends_in_colon(element.text):  # "Example:" among real headings is a label
        is_label = is_large or is_over_table or _is_label(element)
        return heading.prominence.larger >= CLEARLY_LARGER or (is_label and not has_headings)
    if not is_large and not (element.style and element.style.bold) and _LABELLED_TEXT.match(text):
        return False
    return is_caption(lines, heading.index) and element.text.count(" ") < 2 * NAME_WORDS


def _heads_text(item: Heading, lines: Lines) -> bool:
    """Whether a numbered line has something else under it than the next item of its list."""
    own, after = lines.elements[item.index], lines.after(item.last)
    is_large = item.prominence.larger > 0
    if after is None or _is_bullet(own) or (own.text[-1] == ":" and not is_large) or goes_on_list(lines, item.index):
        return False
    below = lines.elements[after]
    return below.type != "ListItem" or below.level > own.level or (is_large and below.style != own.style)
