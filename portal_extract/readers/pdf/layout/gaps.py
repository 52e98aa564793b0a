"""Content that could not be read: where its Gap stands, and how much of the document it is."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

from portal_extract.model import Box, Element, Gap
from portal_extract.readers.pdf.geometry import area, box_of, union
from portal_extract.readers.pdf.lines.profile import Line
from portal_extract.readers.pdf.lines.segments import Segment, removal
from portal_extract.readers.pdf.page import UNKNOWN, PdfPage, UnreadArea
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.readers.pdf.tables.assembly import JoinedTable

T = TypeVar("T", bound=Line | JoinedTable)
UNKNOWN_FONT = "text in a font whose letters are unknown"
_UNREADABLE = 0.3  # share of a line's glyphs that are unknown, above which the rest would only mislead
_LEADING = 1.6  # the usual area of a block of print over the area of its lines


class PlacedGap(Struct):
    page: PdfPage
    unread: UnreadArea

    def gap(self) -> Gap:
        return Gap(self.unread.reason, self.page.number, self.page.displayed(self.unread.box))


def remove_unreadable_lines(text: PageText) -> None:
    """Lines in a font whose glyphs are unknown become unread areas, or ornaments if they are a lone sign."""
    unreadable = sorted(filter(_is_unreadable, text.segments), key=lambda segment: segment.top)
    if not unreadable:
        return
    page = text.page
    readable = [segment for segment in text.segments if not _is_unreadable(segment)]
    blocks: list[Box] = []
    for segment in unreadable:
        if len(segment.text) < 3 and any(abs(s.baseline - segment.baseline) < 0.5 * s.size for s in readable):
            readable.append(segment)  # a list marker or a sign within a line, which is reported with that line
        elif len(segment.text) < 3:
            page.removed.append(removal(page, segment, "ornament", "a sign from a decorative font"))
        elif blocks and segment.top - blocks[-1][3] < 1.5 * segment.size:
            blocks[-1] = union([blocks[-1], box_of(segment)])
        else:
            blocks.append(box_of(segment))
    text.segments = readable
    page.unread += [UnreadArea(box, UNKNOWN_FONT) for box in blocks]


def _is_unreadable(segment: Segment) -> bool:
    text = segment.text
    return UNKNOWN in text and text.count(UNKNOWN) > _UNREADABLE * (len(text) - text.count(" "))


def with_gaps(items: Sequence[T], page: PdfPage) -> list[T | PlacedGap]:
    """One page's lines and tables in reading order, with each unread area after the last of them that is above it."""
    placed: list[T | PlacedGap] = list(items)
    for unread in sorted(page.unread, key=lambda unread: unread.box[1]):
        left, top, right, _ = unread.box
        above = [(index, box) for index, box in enumerate(map(_box, placed)) if box[1] <= top + 1]
        same_column = [(index, box) for index, box in above if box[0] < right and box[2] > left]
        after = max((index for index, _ in same_column or above), default=-1)
        placed.insert(after + 1, PlacedGap(page, unread))
    return placed


def _box(item: Line | JoinedTable | PlacedGap) -> Box:
    if isinstance(item, Line):
        return item.margins[0], item.main.top, item.margins[1], item.main.bottom
    return item.unread.box if isinstance(item, PlacedGap) else item.parts[0][0].box


def unknown_characters(element: Element) -> Gap | None:
    """The gap that follows an element in which some glyphs could not be read. Each stands there as U+FFFD."""
    if not (count := element.text.count(UNKNOWN)):
        return None
    first = element.text.index(UNKNOWN)
    piece = max((box for box in element.boxes if box.start <= first), key=lambda box: box.start)
    return Gap(f"{count} character{'s' * (count > 1)} of the text above", piece.page, piece.box)


def unread_share(pages: list[PageText]) -> float:
    """By the area that read and unread print take up."""
    read = unread = 0.0
    for text in pages:
        unread += sum(area(found.box) * found.density for found in text.page.unread)
        for segment in text.all_segments():
            size = _LEADING * area(box_of(segment))
            unknown = size * segment.text.count(UNKNOWN) / len(segment.text)
            read, unread = read + size - unknown, unread + unknown
    return unread / (read + unread) if unread else 0.0
