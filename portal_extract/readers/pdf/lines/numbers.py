"""Numbers in right-to-left text that look alike whichever way they were typed. The document's series decides.

The page shows -3 both for minus three and for the marker 3-, and 3-1 both for clause 3-1 and for clause 1-3. A number
that is settled here becomes one glyph of its segment, so that text/bidi.py does not reorder it.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from portal_extract.readers.pdf.lines.rows import without
from portal_extract.readers.pdf.lines.segments import Segment

# Both as the page shows them, from left to right. So a line starts at the end of its text.
_SIGNED = re.compile(r"[-−–] ?(?P<number>\d+)(?P<rest>(?:[.,٫٬/]\d+)*[%٪]?)")
_MARKER = re.compile(r"(?:^|\D)[-−–] ?(\d{1,3})$")
_PART = r"(?![0٠۰])\d{1,2}"
_CLAUSE = re.compile(rf"(?<![\d,٫:])(?<!\d[-./]){_PART}(?P<sign>[-./])(?:{_PART}(?P=sign))*{_PART}$")
_RANGE = re.compile(r"(\d{1,6})( ?[-–] ?)(\d{1,6})")
_CODE = re.compile(r"(?<![\d-])[0٠۰]\d+(?:-\d+)+(?![\d-])")  # such as the version 01-00
_FEWEST_STEPS = 2  # from a clause to the next, that show which way a series runs
_CLEAR_LEAD = 2  # times as many steps as the other way has
_MOSTLY = 0.6  # of the numbers follow the one before, in a series of clauses

_Parts = tuple[int, ...]


class _Clause(NamedTuple):
    segment: Segment
    shown: re.Match[str]
    parts: _Parts  # from left to right


def settle_numbers(pages: list[list[Segment]]) -> None:
    """For the segments of each page of a right-to-left document."""
    in_order = (segment for page in pages for segment in sorted(page, key=attrgetter("order", "baseline")))
    ending = [segment for segment in in_order if segment.text[-1].isdecimal() or segment.text[-1] in "%٪"]
    _settle_signs(ending)
    ending = without(_settle_ranges(ending), ending)
    _settle_codes(pages, {segment.text for segment in ending if _CODE.fullmatch(segment.text)})
    series: defaultdict[str, list[_Clause]] = defaultdict(list)
    for segment in ending:
        if segment.ltr_letters <= segment.rtl_letters and (found := _CLAUSE.search(segment.text)):
            parts = tuple(map(int, found[0].split(found["sign"])))
            series[found["sign"]].append(_Clause(segment, found, parts))
    for sign, clauses in series.items():
        _settle_clauses(clauses, sign)


def _settle_signs(segments: list[Segment]) -> None:
    """A figure alone with a dash on its left is negative, unless the document has the marker before or after it."""
    markers = {int(found[1]) for segment in segments if (found := _MARKER.search(segment.text))}
    for segment in segments:
        if found := _SIGNED.fullmatch(segment.text):
            number = int(found["number"][:9])
            if found["rest"] or markers.isdisjoint((number - 1, number + 1)):
                segment.glyphs = [segment.text]


def _settle_ranges(segments: list[Segment]) -> list[Segment]:
    """Three cells that each start where the last one ends, as hours and bands of marks do, run from low to high."""
    ranges = [
        (s, found[2], sorted(found.group(1, 3), key=int)) for s in segments if (found := _RANGE.fullmatch(s.text))
    ]
    settled = []
    for three in zip(ranges, ranges[1:], ranges[2:], strict=False):
        a, b, c = sorted((int(low), int(high)) for _, _, (low, high) in three)
        if a[0] < a[1] <= b[0] < b[1] <= c[0] < c[1] and max(b[0] - a[1], c[0] - b[1]) <= 1:
            for segment, dash, ends in three:
                segment.glyphs = [dash.join(ends)]
                settled.append(segment)
    return settled


def _settle_codes(pages: list[list[Segment]], alone: set[str]) -> None:
    """A code that stands alone reads as it is shown, and so it does after a label. In prose it may be a law's."""
    for segment in (segment for page in pages for segment in page if alone):
        for found in _CODE.finditer(segment.text):
            if found[0] in alone and segment.text[found.end() :].lstrip().startswith(":"):
                _fix(segment, found, found[0])


def _settle_clauses(clauses: list[_Clause], sign: str) -> None:
    readings = {way: [clause.parts[::way] for clause in clauses] for way in (1, -1)}
    steps = {way: [b for a, b in pairwise(found) if _is_next_within(a, b)] for way, found in readings.items()}
    way = max(steps, key=lambda way: len(steps[way]))
    follows = [_is_next_within(a, b) or _opens_next(a, b) for a, b in pairwise(readings[way])]
    fewest = 1 if len(follows) > 1 and all(follows) else _FEWEST_STEPS  # as in 4-1, 4-2, 5-1
    if len(steps[way]) < max(fewest, _CLEAR_LEAD * len(steps[-way])):
        return
    # 1.5, 2.5 and 3.5 are no clauses of an article 5, and neither are 1/4, 2/4 and 3/4.
    has_articles = len({step[:-1] for step in steps[way]}) > 1 and sum(follows) > _MOSTLY * len(follows)
    if sign != "-" and not has_articles:
        return
    for clause, after, before in zip(clauses, [False, *follows], [*follows, False], strict=True):
        if after or before:
            _fix(clause.segment, clause.shown, sign.join(clause.shown[0].split(sign)[::way]))


def _is_next_within(before: _Parts, number: _Parts) -> bool:
    """As 2-4 and 2-3-1 follow 2-3, and 2-4 follows 2-3-5."""
    depth = len(number) - 1
    previous = before[depth] if depth < len(before) else 0
    return number[:depth] == before[:depth] and number[depth] == previous + 1


def _opens_next(before: _Parts, number: _Parts) -> bool:
    """As 3-1 follows 2-5. This tells nothing of the direction, since 3-1 also follows 2-1 from the other side."""
    return number[-1] == 1 and number > before


def _fix(segment: Segment, shown: re.Match[str], typed: str) -> None:
    glyphs, ends = list(segment.glyphs), list(accumulate(map(len, segment.glyphs), initial=0))
    first, last = bisect_right(ends, shown.start()) - 1, bisect_left(ends, shown.end())
    segment.glyphs = [*glyphs[:first], "".join(glyphs[first:last]).replace(shown[0], typed), *glyphs[last:]]
