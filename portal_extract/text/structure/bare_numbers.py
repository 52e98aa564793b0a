"""Numbers with no keyword: the sections of an Act, and numbered outlines. Most are only list items."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from portal_extract.text.openers import DivisionKind
from portal_extract.text.ordinals import is_first
from portal_extract.text.sentences import ends_sentence
from portal_extract.text.structure.candidates import PLAIN, Heading, Series, goes_on_list, is_caption
from portal_extract.text.structure.paragraphs import SHORT_LINE, Lines
from portal_extract.text.structure.series import MOST_SKIPPED, choose_in_series, opener_of, runs_of

# An Act numbers its sections "2.—(1) The Minister", "2. (1) The Minister" or "2. Fees.—(1) The Minister".
_ACT_SECTION = re.compile(r"[⁰¹²³⁴-⁹]*\[?\d+[A-Z]?\.(?:—| ?\(1\)| \W?(?P<name>[A-Z][^—]{2,200}?)\. ?\]? ?[—–])")
_ITEM_WORDS = 5  # a line of so few words may be the next item of a list
_HEADING_WORDS = 10  # of a numbered heading that nothing but its shortness marks


def act_sections(bare: list[Heading], lines: Lines) -> set[Heading]:
    """The sections of an Act, which have no keyword: "2.—(1) The Minister may", under a side heading."""
    numbered = [
        h for h in bare if h.series == (DivisionKind.DECIMAL, 1) and not h.level and opener_of(h).label[-1] == "."
    ]
    marked = {h: found["name"] for h in numbered if (found := _ACT_SECTION.match(lines.elements[h.index].text))}
    members = [
        _as_section(heading, marked, lines)
        for heading in numbered
        if heading.runs_on or heading in marked or lines.elements[heading.index].text[-1] in "—:"
    ]
    sections = {heading.index: heading for heading in _longest_series(members, lines, 2 if marked else 3)}
    for heading in numbered:
        if section := sections.get(heading.index):
            heading.number_as(section.opener)
            heading.runs_on = True
            heading.restarts, heading.continued = section.restarts, section.continued
    return {heading for heading in numbered if heading.index in sections}


def _longest_series(members: list[Heading], lines: Lines, fewest_certain: int) -> list[Heading]:
    """If it starts at 1, and most of its numbers are certain."""
    if _count_certain(members) < fewest_certain:
        return []
    fitting = sorted(choose_in_series(members, lines), key=lambda heading: heading.index)
    longest = max(runs_of(fitting, MOST_SKIPPED), key=len)
    sure = _count_certain(longest)
    is_act = sure >= fewest_certain and 2 * sure > len(longest) and is_first(opener_of(longest[0]).number)
    return longest if is_act else []


def _as_section(heading: Heading, marked: dict[Heading, str | None], lines: Lines) -> Heading:
    """A copy that is read as an article. `marked` has the lines that are written as only Acts do, with their names."""
    is_certain = heading in marked or _has_side_heading(heading, lines, may_end_in_stop=bool(marked))
    opener = replace(
        opener_of(heading), kind=DivisionKind.ARTICLE, runs_on=True, certain=is_certain, cites=not is_certain
    )
    if name := marked.get(heading):
        opener = replace(opener, label=f"{opener.label} {name}")
    section = replace(heading, runs_on=True)
    section.number_as(opener)
    return section


def _count_certain(headings: list[Heading]) -> int:
    return sum(opener_of(heading).certain for heading in headings)


def _has_side_heading(heading: Heading, lines: Lines, *, may_end_in_stop: bool) -> bool:
    before = lines.before(heading.index)
    return before is not None and is_caption(lines, before, may_end_in_stop=may_end_in_stop)


def outline_numbers(bare: list[Heading], candidates: list[Heading], lines: Lines) -> set[Heading]:
    """Numbered headings such as "2.1 Scope". A list item differs in that it has no text under it."""
    has_headings = sum(heading.authored for heading in candidates) > 1
    at = {heading.index: heading for heading in bare}
    headings, unstyled = [], set[Heading]()
    for heading in reversed(bare):  # a heading may have only a subheading under it, which must be judged first
        if heading.level:
            headings.append(heading)
        elif _has_name(heading) and not (goes_on_list(lines, heading.index) and heading.prominence == PLAIN):
            opener, is_plain = opener_of(heading), heading.prominence == PLAIN
            looks_so = not is_plain or (not has_headings and opener.rest.count(" ") < _HEADING_WORDS)
            if looks_so and not goes_on_list(lines, heading.index) and _has_text_under(heading, at, lines):
                heading.opener = replace(opener, certain=True)
                unstyled.update([heading] if is_plain else [])
            headings.append(heading)
    chosen = choose_in_series(headings[::-1], lines)
    strays = {heading for heading in _outside_outlines(chosen) if heading in unstyled or not opener_of(heading).certain}
    return (chosen - strays) | {heading for heading in bare if heading.level}


def _has_name(heading: Heading) -> bool:
    """Words follow its number, and make no sentence. An ordinal such as "First:" needs none."""
    rest = opener_of(heading).rest
    return not heading.runs_on and (any(map(str.isalpha, rest)) if rest else heading.kind is DivisionKind.ORDINAL)


def _outside_outlines(chosen: set[Heading]) -> Iterator[Heading]:
    """One such line can be the last item of a list. An outline has several in turn, or dotted numbers under others."""
    by_series: defaultdict[Series | None, list[Heading]] = defaultdict(list)
    for heading in sorted(chosen, key=lambda heading: heading.index):
        by_series[heading.series].append(heading)
    numbers = {opener_of(heading).number for heading in chosen}
    for members in by_series.values():
        for run in runs_of(members):
            sure, first = _count_certain(run), opener_of(run[0]).number
            is_outline = sure > 1 and 2 * sure > len(run) and is_first(first[-1:])
            is_under_heading = len(first) > 1 and (sure > 1 or not numbers.isdisjoint([first[:-1], (first[0] + 1,)]))
            if not is_outline and not is_under_heading:
                yield from run


def _has_text_under(heading: Heading, bare_at: dict[int, Heading], lines: Lines) -> bool:
    after = lines.after(heading.index)
    if after is None:
        return False
    below, element = bare_at.get(after), lines.elements[after]
    if below is not None and below.series == heading.series:
        is_own_list = below.runs_on or below.prominence < heading.prominence
        return is_own_list and opener_of(below).number <= opener_of(heading).number
    if element.type == "Title":
        return False if below is None else opener_of(below).number[-1] == 1
    if heading.prominence != PLAIN or element.rows or (below is not None and opener_of(below).certain):
        return True
    return element.text.count(" ") >= _ITEM_WORDS and (
        ends_sentence(element.text) or len(element.text) > SHORT_LINE // 2
    )
