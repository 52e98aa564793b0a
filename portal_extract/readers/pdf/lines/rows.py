"""Rows of segments, and the white channels that run down between them."""

import re
import statistics
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter

from portal_extract.readers import intervals
from portal_extract.readers.pdf.geometry import Placed
from portal_extract.readers.pdf.lines.segments import Segment

Row = list[Segment]  # from left to right
Interval = tuple[float, float]

_LABEL = r"(?:(?!\d+\.\d{3}\.\d{3})\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5}|[ء-ی]ـ?|الف)"
_ORDINAL = r"(?:أولا|ثانيا|ثالثا|رابعا|خامسا|سادسا|سابعا|ثامنا|تاسعا|عاشرا)\u064b?"
_PREPOSITION = r"[لبك]ـ [^ء-ی]"  # written apart before a number or a Latin word
FIGURE = re.compile(r"[^\w]*\d[\d\W]*")
LEADER = re.compile(r"[.·…](?: ?[.·…]){4,}")
BULLETS = "•◦▪▫■□●○◆♦◇‣⁃∙·►▸➢➤✓✔❖☐☑☒*–—−-"
MARKER = re.compile(
    rf"[{BULLETS}](?=\s|$)|[•◦▪●]|[(\[] ?{_LABEL} ?[)\]](?=\s|$)"
    rf"|(?!{_PREPOSITION}|[Nn]°){_LABEL}(?:°\)|[.)°]|(?<=[ء-ی]) \.| ?[-–ـ]|\.-)(?=\s|$)"
    rf"|\d{{1,3}}[-–).](?=[ء-ی])|{_ORDINAL} ?[:–-]"
    r"|(?:\d{1,3} |[ء-ی]ـ? ?)?[-–](?=[^\W\d_]{2})"  # typed with no space after the dash
)


def rows_of(segments: Iterable[Segment]) -> list[Row]:
    """Segments that share a baseline, from the top down."""
    rows: list[Row] = []
    first = None
    for segment in sorted(segments, key=attrgetter("baseline")):
        if first and segment.baseline - first.baseline < 0.45 * max(first.size, min(segment.size, 2 * first.size)):
            rows[-1].append(segment)
        else:
            rows.append([first := segment])
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def occupied(segments: Iterable[Placed], least_gap: float) -> list[Interval]:
    """The stretches of the x axis that hold text, parted by gaps of at least this width."""
    return intervals.merged(((segment.left, segment.right) for segment in segments), least_gap)


def without(taken: Iterable[Segment], segments: list[Segment]) -> list[Segment]:
    ids = set(map(id, taken))
    return [segment for segment in segments if id(segment) not in ids]


def usual_size(segments: Sequence[Segment]) -> float:
    return statistics.median([segment.size for segment in segments])


def runs_right_to_left(segments: Iterable[Segment], otherwise: bool) -> bool:
    balance = sum([segment.rtl_letters - segment.ltr_letters for segment in segments])
    return balance > 0 if balance else otherwise


def is_marker(segment: Segment) -> bool:
    """Whether this is a list marker alone, standing either way round."""
    return len(segment.text) <= 12 and _is_marker(segment.text, segment.logical())


@lru_cache(4096)
def _is_marker(visual: str, logical: str) -> bool:
    mirrored = re.sub(r"^([.()\-–]) ?(.+)", r"\2\1", visual).replace("(", ")")
    turned = visual.translate(str.maketrans("()[]", ")(]["))
    return visual == "o" or any(MARKER.fullmatch(text) for text in (visual, mirrored, turned, logical))


def first_word_width(segment: Segment) -> float:
    words = segment.text.split(" ")
    word = words[-1] if segment.rtl_letters > segment.ltr_letters else words[0]
    return (segment.right - segment.left) * (len(word) + 1) / len(segment.text)
