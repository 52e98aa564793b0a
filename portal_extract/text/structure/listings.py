"""Numbered lines that only list divisions: a table of contents, or budget heads in an article."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from portal_extract.model import Element
from portal_extract.text.openers import DivisionKind, read_opener
from portal_extract.text.ordinals import is_first
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.candidates import Heading
from portal_extract.text.structure.paragraphs import SHORT_LINE, Lines
from portal_extract.text.structure.series import MOST_SKIPPED, follows, name_of, opener_of

CONTENTS = re.compile(
    r"\W*(?i:(?:table of )?contents|arrangement of \w+|sommaire|table des mati[eè]res"
    r"|(?:ال)?فهرس\w*(?: \w+)?|(?:جدول )?المحتويات)\W*"
)
_PAGE_NUMBER = re.compile(r"\D\s(\d{1,3})$")
_AFTER_LEADER = re.compile(r"\D\t\d{1,3}$")
_FEWEST_ENTRIES = 4  # so few numbers come twice by chance
_REPEATED_SHARE = 0.75  # of the entries; a table of contents may be out of date
_LINES_IN_ENTRY = 3  # an entry of a contents list: its name, a range of articles, a page number
_NAME_WORDS = 12  # a chapter's name with a full stop is no longer than this


def lines_with_page_numbers(lines: Lines) -> Iterator[int]:
    """The lines of contents that need no repeat to show what they are: several in a row, with rising page numbers."""
    runs: list[list[tuple[int, int]]] = []
    for index, element in enumerate(lines.elements):
        if element.text[-1].isdecimal() and (page := _page_number(element)) is not None:
            last_index, last_page = runs[-1][-1] if runs else (-_LINES_IN_ENTRY, 0)
            is_near = index - last_index < _LINES_IN_ENTRY and all(
                map(_is_name, lines.elements[last_index + 1 : index])
            )
            if not is_near or page < last_page:
                runs.append([])
            runs[-1].append((index, page))
    for run in runs:
        is_dense = 2 * len(run) > run[-1][0] - run[0][0] + 2
        if len(run) >= _FEWEST_ENTRIES and is_dense:
            yield from range(run[0][0], run[-1][0] + 1)
        else:
            yield from (index for index, _ in run if _AFTER_LEADER.search(lines.elements[index].text))


def _page_number(element: Element) -> int | None:
    found = _PAGE_NUMBER.search(element.text) if _is_name(element) else None
    opener = read_opener(element.text) if found else None
    return int(found[1]) if found and not (opener and not opener.rest) else None  # not the 5 of "Article 5"


def _is_name(element: Element) -> bool:
    return len(element.text) <= SHORT_LINE and not element.rows and not ends_sentence(element.text)


def find_listings(numbered: list[Heading], lines: Lines) -> set[Heading]:
    """Numbered lines with no text between them: a table of contents, or a list of budget heads in an article."""
    clusters = _clusters(numbered, lines)
    if not clusters:
        return set()
    ends = dict(zip(numbered, [*(heading.index for heading in numbered[1:]), len(lines.elements)], strict=True))
    places: defaultdict[object, list[Heading]] = defaultdict(list)
    for heading in numbered:
        places[name_of(heading)].append(heading)
    listed: set[Heading] = set()
    for cluster in clusters:
        last = cluster[-1]
        has_text = lines.characters(last.index + (not last.runs_on), ends[last]) > SHORT_LINE
        if has_text and not any(h.kind is last.kind and follows(h, last, MOST_SKIPPED) for h in cluster[:-1]):
            cluster.pop()  # the body starts here
        if first := _first_of_several(cluster):
            listed.update(cluster if _is_contents(cluster, first, places, lines) else _list_items(cluster, lines))
    return listed


def _first_of_several(cluster: list[Heading]) -> Heading | None:
    """The first that a higher number of its kind follows."""
    last: dict[DivisionKind | None, Heading] = {}
    for heading in cluster:
        if (earlier := last.get(heading.kind)) and name_of(earlier) < name_of(heading):
            return earlier
        last[heading.kind] = heading
    return None


def _clusters(numbered: list[Heading], lines: Lines) -> list[list[Heading]]:
    clusters: list[list[Heading]] = []
    for above, heading in pairwise([None, *numbered]):
        if heading is None or heading.authored:
            continue
        is_near = clusters and above and clusters[-1][-1] is above and _has_no_text(above, heading, lines)
        # The body may start straight after its table of contents, with the first heading again.
        if is_near and name_of(heading) != name_of(clusters[-1][0]):
            clusters[-1].append(heading)
        else:
            clusters.append([heading])
    return [cluster for cluster in clusters if len(cluster) > 1]


def _has_no_text(heading: Heading, following: Heading, lines: Lines) -> bool:
    opener, below = opener_of(heading), opener_of(following)
    if heading.runs_on:  # a chapter's name may read as a sentence
        is_over_part = below.kind > opener.kind
        is_short = opener.kind < DivisionKind.SECTION and opener.rest.count(" ") < _NAME_WORDS
        if opener.kind >= DivisionKind.ARTICLE or not (is_over_part or is_short):
            return False
    names = 0
    for index in range(heading.index + 1, following.index):
        line = lines.elements[index]
        if len(line.text) > SHORT_LINE or line.rows or (line.text[-1] in ".;؛" and line.text.count(" ") > 1):
            return False
        names += not line.text[0].isdigit()  # an Act lists its sections, "3. Interpretation", under each Part
        if names > _LINES_IN_ENTRY:
            return False
    return True


def _is_contents(cluster: list[Heading], first: Heading, places: dict[object, list[Heading]], lines: Lines) -> bool:
    """Whether it has the heading of a table of contents, or most of its numbers come again with more text."""
    above = lines.elements[max(cluster[0].index - _LINES_IN_ENTRY, 0) : cluster[0].index]
    if any(CONTENTS.fullmatch(line.text) for line in above):
        return any(len(places[name_of(heading)]) > 1 for heading in cluster)
    end = cluster[-1].index
    if not is_first(opener_of(first).number):
        # A chapter's own list of articles. In a compilation, other regulations have these numbers too.
        twins = places[name_of(first)]
        following = bisect_right(twins, end, key=lambda twin: twin.index)
        return following < len(twins) and twins[following].index - end <= _LINES_IN_ENTRY
    if len(cluster) == 2 and first.kind is DivisionKind.ARTICLE and cluster[1].index > first.index + 1:
        return False  # a short article with no full stop, in a decree whose attached law has these numbers too
    later = sum(places[name_of(heading)][-1].index > end for heading in cluster)
    return later >= _REPEATED_SHARE * len(cluster)


def _list_items(cluster: list[Heading], lines: Lines) -> Iterator[Heading]:
    """Chapters that a colon introduces, and that hold nothing, are the items of a list."""
    for kind, group in groupby(cluster, lambda heading: opener_of(heading).kind):
        items = list(group)
        if len(items) > 1 and not follows(items[-2], items[-1]):
            items.pop()  # a real chapter, straight after the list
        before = lines.before(items[0].index)
        if kind < DivisionKind.ARTICLE and len(items) > 1 and before is not None:
            yield from items if lines.elements[before].text.endswith(":") else ()
