"""The sections of a composed document."""

from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from portal_extract.model import Element
from portal_extract.text.openers import DivisionKind, may_open, read_opener

SEPARATOR = " > "


def split_sections(elements: Iterable[Element]) -> list[list[Element]]:
    """Group composed elements by section. Neighbouring sections with the same heading stay apart."""
    sections: list[list[Element]] = []
    for element in elements:
        first = sections[-1][0] if sections else None
        if not first or element.section != first.section or (element.type == "Title" and element.text == first.text):
            sections.append([])
        sections[-1].append(element)
    return sections


def article_of(element: Element) -> str | None:
    """The number of the article that holds it. Stores of formats 1 and 2 do not record it, so there its path tells."""
    if element.article or not element.section:
        return element.article
    openers = (read_opener(label) for label in reversed(element.section.split(SEPARATOR)) if may_open(label))
    return next((each.plain_number for each in openers if each and each.kind is DivisionKind.ARTICLE), None)


def located(element: Element, offset: int) -> Element:
    """A copy whose `page` and `box` are those of the piece or table row that holds this character of its text."""
    if not element.boxes:
        return replace(element)
    # After the boxes of a table's rows come those of rows that a page end has cut.
    count = min(len(element.rows or element.boxes), len(element.boxes))
    piece = element.boxes[max(bisect_right(element.boxes, offset, hi=count, key=lambda piece: piece.start) - 1, 0)]
    return replace(element, page=piece.page, box=piece.box)
