"""Which pictures hold print, by a look at their pixels. Only these start the recogniser."""

import statistics
from typing import NamedTuple

from portal_extract.model import Box
from portal_extract.readers.pdf.content.page_content import Drawing
from portal_extract.readers.pdf.geometry import area, holds_centre
from portal_extract.readers.pdf.page import PdfPage, UnreadArea
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.readers.pdf.pictures.regions import (
    STAMP,
    Region,
    has_body,
    is_line_shaped,
    is_page_sized,
    may_be_heading,
)

_BLOCK = 3  # lines of print: a logo, a seal or a signature has fewer
_PAGE_OF_PRINT = 9  # lines: a picture with more is content wherever it stands
_WIDE = 0.3  # of the page's width: logos and seals are narrower
_TITLE_SHAPE = 7  # its least width over its height: a name beside an emblem is stouter
_UNEVEN = 2  # lines of print differ in height by less than this factor, and the strokes of calligraphy by more
_NARROWEST_BLOCK, _NARROWEST_NAME = 60, 40  # points
_HEAD, _FOOT = 0.22, 0.88  # of the page's height: letterheads lie outside these
_DISPLAY_TYPE = 18  # points: taller lines that cannot be read are calligraphy
_BODY_TYPE = 10  # points: the same for the masthead of a gazette
_PATHS_PER_LINE = 8  # a drawing with fewer is a diagram, and no text in outlines
_OUTLINED_PARAGRAPH = 60  # paths
_LEAST_SCANNED = 0.1  # share of a page without text that pictures must fill for it to be read as a scan
_FIGURE_DENSITY = 0.15  # labels take up little of a figure


class Print(NamedTuple):
    """A region that must be recognised."""

    box: Box
    is_scan: bool  # it is the page itself
    is_content: bool  # if it cannot be read, it is a gap and no ornament
    density: float = 1  # how much of its unread parts counts as print. With 0, they are ornaments.


def find_print(drawing: Drawing, text: PageText, regions: list[Region]) -> list[Print]:
    """Each of the other regions is logged on the page as an ornament, or marked there as unread."""
    page = text.page
    found: list[Print] = []
    pictured = sum(area(region.box) for region in regions if not region.ornament)
    if not text.all_segments() and pictured > _LEAST_SCANNED * page.width * page.height:
        whole = Print((0, 0, page.width, page.height), is_scan=True, is_content=True)
        if not drawing.rendering.is_pale() or drawing.rendering.printed_lines(whole.box):
            return [_as_artwork(whole, regions[0], drawing)]
        page.removed.append(page.removal("ornament", "a picture of a blank page", "", whole.box))
        return []
    if _is_set_in_pictures(drawing, regions, text):  # its short headings and numbers are text too
        return [Print((0, 0, page.width, page.height), is_scan=False, is_content=True)]
    for region in regions:
        if region.ornament:
            wanted = None
        elif is_page_sized(region, text):
            wanted = _scan(drawing, region, text)
        else:
            wanted = _picture_of_text(drawing, region, text, follows_print=any(other.is_content for other in found))
        if not wanted:
            what = region.ornament or f"a {'drawing' if region.is_drawing else 'picture'}, logo or seal"
            page.removed.append(page.removal("ornament", what, "", region.box))
        elif region.captioned and not wanted.is_scan:  # its labels make no sentences
            page.unread.append(UnreadArea(region.box, "a figure with labels", _FIGURE_DENSITY))
        else:
            found.append(_as_artwork(wanted, region, drawing))
    return found


def _as_artwork(found: Print, region: Region, drawing: Drawing) -> Print:
    """The grain of a photograph passes for illegible print. Among pages of text, it must not get them refused."""
    if not region.among_text or not (found.is_scan or region.on_cover):
        return found
    if not drawing.rendering.is_paper(found.box):
        return found._replace(is_content=found.is_content and not region.on_cover, density=_FIGURE_DENSITY)
    # A picture beside the words of a cover may be a logo on a plain ground, so it counts only as a figure does.
    return found if found.is_scan else found._replace(density=min(found.density, _FIGURE_DENSITY))


def _is_set_in_pictures(drawing: Drawing, regions: list[Region], text: PageText) -> bool:
    """Whether the producer drew the page's paragraphs as outlines, or as a picture of each line."""
    return not has_body(text) and any(
        region.box[2] - region.box[0] > 2 * _WIDE * text.page.width
        and not (region.ornament or region.captioned or is_page_sized(region, text))
        and (region.checksum > _OUTLINED_PARAGRAPH or not region.is_drawing)
        and sum(height < _DISPLAY_TYPE for height in drawing.rendering.printed_lines(region.box)) >= _BLOCK
        for region in regions
    )


def _middle(box: Box, page: PdfPage) -> Box:
    return box[0], max(box[1], _HEAD * page.height), box[2], min(box[3], _FOOT * page.height)


def _scan(drawing: Drawing, region: Region, text: PageText) -> Print | None:
    """A scan has embedded text in its margins, if any. The picture of a cover has the title in its middle."""
    middle = _middle(region.box, text.page)
    titled = any(holds_centre(middle, segment) and not segment.angle for segment in text.all_segments())
    box, least = (middle, _BLOCK) if titled else (region.box, 1)
    printed = any(len(drawing.rendering.printed_lines(box, sideways=turned)) >= least for turned in (False, True))
    return Print(region.box, is_scan=True, is_content=not titled) if printed else None


def _picture_of_text(drawing: Drawing, region: Region, text: PageText, *, follows_print: bool) -> Print | None:
    page, (left, _, right, _) = text.page, region.box
    is_letterhead = _is_in_letterhead(region.box, page) and not _may_be_title(region.box, text)
    may_be_outlined_text = region.is_drawing and right - left > 2 * _WIDE * page.width
    if is_letterhead and not region.inline and not may_be_outlined_text:
        return None
    lines = _even_lines(drawing, region, page)
    if not lines:
        return None
    if not (region.inline or _is_shaped_like_text(region, len(lines), text)):
        # A signer's name and post are two short lines, and a piece of a chart may have one. What is legible is kept.
        is_in_body = has_body(text) and region.box[1] > _HEAD * page.height and not region.behind_text
        may_be_name = is_in_body and (follows_print or len(lines) > 1) and right - left > _NARROWEST_NAME
        return Print(region.box, is_scan=False, is_content=False) if may_be_name else None
    is_masthead = _is_masthead(region, lines, text)
    in_body = has_body(text) and not (is_letterhead or is_masthead or region.has_copies) and max(lines) < _DISPLAY_TYPE
    is_content = region.inline or in_body or len(lines) > _PAGE_OF_PRINT
    return Print(region.box, is_scan=False, is_content=is_content, density=0 if is_masthead and not is_content else 1)


def _may_be_title(box: Box, text: PageText) -> bool:
    """Where the other lines of a page may be pictures too, a long one at its top is a title."""
    left, top, right, bottom = box
    is_one_line = right - left > max(_WIDE * text.page.width, _TITLE_SHAPE * (bottom - top))
    return is_one_line and bottom < text.page.height / 2 and not has_body(text)


def _is_shaped_like_text(region: Region, lines: int, text: PageText) -> bool:
    """A block of several lines, or a long line."""
    width = region.box[2] - region.box[0]
    is_wide = width > _WIDE * text.page.width
    if lines >= _BLOCK and (is_wide or (has_body(text) and width > _NARROWEST_BLOCK)):
        return True
    return not region.behind_text and (is_line_shaped(region.box) or (is_wide and lines > 1))


def _is_in_letterhead(box: Box, page: PdfPage) -> bool:
    """On the first page, all that stands above the body is. On others it may be a table or a heading."""
    left, top, right, bottom = box
    may_be_content = page.number > 1 and (right - left > _WIDE * page.width or may_be_heading(box, page))
    return top > _FOOT * page.height or (bottom < _HEAD * page.height and not may_be_content)


def _even_lines(drawing: Drawing, region: Region, page: PdfPage) -> list[float]:
    """The heights of its lines of print, without the strokes of calligraphy. A diagram has none."""
    lines = drawing.rendering.printed_lines(_middle(region.box, page) if region.behind_text else region.box)
    usual = statistics.median(lines) if lines else 0
    lines = [height for height in lines if usual / _UNEVEN < height < usual * _UNEVEN]
    is_diagram = region.is_drawing and len(lines) > 1 and region.checksum < _PATHS_PER_LINE * len(lines)
    return [] if is_diagram else lines


def _is_masthead(region: Region, lines: list[float], text: PageText) -> bool:
    """Large print or a logo, above the body of the first page."""
    page, (left, top, right, bottom) = text.page, region.box
    above = sum(len(segment.text) for segment in text.all_segments() if segment.bottom < top)
    is_at_head = page.number == 1 and bottom < page.height / 2 and above < STAMP / 2
    is_logo = right - left <= _WIDE * page.width and top < _HEAD * page.height and len(lines) <= _PAGE_OF_PRINT
    return is_at_head and (max(lines) > _BODY_TYPE or is_logo)
