"""Headings over several lines: a number with its translation, with its name, or with the rest of that name."""

from collections import Counter
from itertools import pairwise

from portal_extract.text.markers import starts_item
from portal_extract.text.openers import DivisionKind, read_opener
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.candidates import (
    HABIT,
    PLAIN,
    QUOTES,
    Heading,
    is_caption,
    is_exception,
    label_of,
)
from portal_extract.text.structure.paragraphs import SHORT_LINE, Lines
from portal_extract.text.structure.series import is_latin, opener_of

_NAME_LINES = 3
_WRAPPED_HEADING = 35  # characters: a shorter line did not reach the margin


def join_heading_lines(at: dict[int, Heading], lines: Lines) -> None:
    """`at` has the headings by their first line. A line that is joined to one above it is taken out."""
    _join_translations(at)
    _join_names(at, lines)
    _join_wrapped(at, lines)


def _join_translations(at: dict[int, Heading]) -> None:
    """With two languages side by side, "Article 2" and "المادة 2" come in a row. They are one heading."""
    for one, other in pairwise([heading for heading in at.values() if heading.has_keyword]):
        if one.opener and other.opener and other.index == one.last + 1 and not one.runs_on and one.index in at:
            same = (one.opener.kind, one.opener.number) == (other.opener.kind, other.opener.number)
            if same and not other.runs_on and is_latin(one.opener) != is_latin(other.opener):
                one.label, one.last = f"{one.label} / {other.label}", other.last
                del at[other.index]


def _join_names(at: dict[int, Heading], lines: Lines) -> None:
    """A line straight under a bare number, such as "Chapter 2", may be its name."""
    bare = [
        h
        for h in at.values()
        if h.opener and h.opener.number and not h.opener.rest.strip("*") and h.kind is not DivisionKind.PROVISO
    ]
    names = {heading: _name_lines(heading, at, lines) for heading in bare}
    totals = Counter(heading.kind for heading in bare)
    named = Counter(heading.kind for heading in bare if names[heading])
    for heading, indexes in names.items():
        is_habit = named[heading.kind] >= max(HABIT * totals[heading.kind], 2)
        if indexes and _is_name(indexes, at, lines, is_habit=is_habit):
            heading.label = " ".join([heading.label, *(label_of(lines.elements[index]) for index in indexes)])
            heading.last = indexes[-1]
            for index in indexes:
                at.pop(index, None)


def _is_name(indexes: list[int], at: dict[int, Heading], lines: Lines, *, is_habit: bool) -> bool:
    """A line that no style marks could also be the first words of the text."""
    first, below = at.get(indexes[0]), at.get(lines.after(indexes[-1]) or 0)
    is_same_paragraph = indexes[0] in lines.continuing and indexes[0] + 1 not in lines.continuing
    after = indexes[-1] + 1
    if first is None and after in lines.continuing and after not in at and is_caption(lines, after):
        return False  # line breaks cut a sentence into scraps
    return is_habit or is_same_paragraph or first is not None or (below is not None and below.has_keyword)


def _name_lines(heading: Heading, at: dict[int, Heading], lines: Lines) -> list[int]:
    """The lines under a number that have the form of a name, if the division has more than them."""
    indexes: list[int] = []
    index = lines.after(heading.last)
    most = 1 if heading.kind is DivisionKind.ARTICLE or not heading.has_keyword else _NAME_LINES
    while index is not None and len(indexes) < most and _may_name(heading, index, at, lines):
        first, line = at.get(indexes[0] if indexes else index), at.get(index)
        if indexes and not (first and line and first.prominence == line.prominence and not line.authored):
            break  # a further line is set like the first
        indexes.append(index)
        index = lines.after(index)
    if index is None or not indexes:
        return []
    below = at.get(index)
    if below and _ends(below, heading):
        return []  # the line is all that the article says, as in "Repealed"
    return indexes if below and below.has_keyword else indexes[:1]


def _may_name(heading: Heading, index: int, at: dict[int, Heading], lines: Lines) -> bool:
    text, line = lines.elements[index].text, at.get(index)
    is_subheading = line is not None and heading.authored and line.level > heading.level
    if is_subheading or (line and (line.opener or is_exception(line))):
        return False
    is_name = is_caption(lines, index) or (text[-1] == "," and text.isupper() and index + 1 in at)
    return is_name and not read_opener(text) and text[0] not in "([" + QUOTES


def _ends(below: Heading, heading: Heading) -> bool:
    if not below.has_keyword or below.kind is DivisionKind.PROVISO:
        return False
    if below.kind is heading.kind:  # Article 2.1.1 is a part of Article 2.1
        return opener_of(below).number[:-1] != opener_of(heading).number or "-" in opener_of(below).label
    is_first_section = below.kind is DivisionKind.SECTION and opener_of(below).number == (1,)  # as in bylaws
    return heading.kind is DivisionKind.ARTICLE and not is_first_section


def _is_wrapped(heading: Heading, below: Heading, lines: Lines) -> bool:
    line, rest = lines.elements[heading.last], lines.elements[below.index]
    if below.prominence == PLAIN or line.style != rest.style or line.text.isupper() != rest.text.isupper():
        return False
    is_item = line.type == "ListItem" and not (ends_sentence(line.text) or ends_sentence(rest.text))
    is_name = is_item or is_caption(lines, heading.last)
    return is_name and len(line.text) >= _WRAPPED_HEADING and not starts_item(rest.text)


def _join_wrapped(at: dict[int, Heading], lines: Lines) -> None:
    """A long heading may be typed, or read from a PDF, as two paragraphs in the same style."""
    for heading in reversed(list(at.values())):
        following = range(heading.last + 1, len(lines.elements))  # a page may end between the two
        below = at.get(next((i for i in following if lines.elements[i].type not in ("Footnote", "Gap")), -1))
        if below is None or below.opener or below.is_title:
            continue
        if heading.runs_on or heading.authored or below.authored or heading.is_title:
            continue
        if _is_wrapped(heading, below, lines):
            heading.label, heading.last = f"{heading.label} {below.label}"[: 2 * SHORT_LINE], below.last
            del at[below.index]
