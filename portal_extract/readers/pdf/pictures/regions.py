"""Groups a page's pictures and drawings into regions, and sets aside those that are ornaments by their place alone.

Nothing here renders a page, so a logo or a letterhead costs no time.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter, itemgetter

from msgspec import Struct

from portal_extract.model import Box
from portal_extract.readers.pdf.content.canvas import Canvas
from portal_extract.readers.pdf.geometry import area, holds_centre, union
from portal_extract.readers.pdf.lines.segments import Segment
from portal_extract.readers.pdf.page import PdfPage
from portal_extract.readers.pdf.page_text import PageText

STAMP = 200  # characters: a page number, header or stamp added to a scan has fewer, and a page of text more
_LINE_SHAPE = 4  # a line of print is at least this many times as wide as it is tall
_COVER = 500  # characters: a cover has fewer
_LARGE = 0.015  # share of the page: a smaller picture may be one piece of many
_SCAN = 0.4  # share of the page
_THIN = 4  # points: a thinner picture is a rule
_SPECK = 8  # points: a smaller drawing is a dot, a tick or the corner of a frame
_LARGEST_LETTER = 120  # points: a larger path is a frame or a background, and joins no group
_NEAR_ACROSS, _NEAR_DOWN = 30, 20  # points between the words and between the lines of one region
_MOST_FRAMES = 50  # more large paths are one drawing, such as a map
_CELL = 30  # points: a lower picture is at most one line of text, or the value of a cell
_GLOW = 1.5  # in ems: how far the picture of a shadow reaches beyond its text
_MOST_LEVEL = 40  # segments beside one line; a picture with more is a background
_LEAST_PATHS = 4  # fewer make no word
_MARGIN = 0.09  # of the page's height: the body of a page starts further in
_LETTERHEAD = 0.25  # of the page's height, at the top and the bottom
_LONGEST_LABEL = 8  # characters: a shorter text beside a drawing is its label, and no line that holds it
_CAPTION = 50  # points from a picture to its caption, at most
_FIGURE_CAPTION = re.compile(
    r"(?i:fig(?:ure|\.)|illustration|schéma|(?:ال)?(?:ش[كک]ل|صور[ةه])|تصو[يی]ر|نمودار)\s*[(\d]"
)
_BACKGROUND = "a background or stamp that other pages repeat"
_Piece = tuple[Box, int]  # with its checksum, or 0 for a path


class Region(Struct, gc=False):
    box: Box
    checksum: int  # of its pictures; for a drawing, the number of its paths
    is_drawing: bool
    behind_text: bool = False
    inline: bool = False  # it stands within a line of text or a cell, like a word
    captioned: bool = False  # as a figure
    among_text: bool = False  # the file has pages of embedded text, so it is no scan as a whole
    on_cover: bool = False  # of such a file: a first or last page with few words
    has_copies: bool = False  # in other places, as a flourish between articles has
    ornament: str = ""  # what it is, once it is known to hold no content


def find_regions(canvas: Canvas, text: PageText) -> list[Region]:
    if not canvas.images and not canvas.curves:
        return []
    segments = sorted(text.all_segments(), key=attrgetter("baseline"))
    shadows = {id(picture): picture.box for picture in canvas.images if _is_shadow(picture.box, segments)}
    pictures = _joined_strips([(p.box, p.image or 1) for p in canvas.images if id(p) not in shadows])
    paths = [box for box in canvas.curves if not _is_frame(box) and not _lies_under_text(box, segments)]
    regions = _grouped(pictures, paths, canvas.width * canvas.height)
    for region in regions:
        _describe(region, segments, text)
    for group in _groups([(box, 0) for box in shadows.values()]):
        regions.append(Region(union(map(itemgetter(0), group)), 1, is_drawing=False, ornament="the shadow of text"))
    for box in _outermost(list(filter(_is_frame, canvas.curves))):
        regions.append(Region(box, 1, is_drawing=True, ornament="a frame or a drawn shape"))
    return sorted(regions, key=lambda region: region.box[1])


def _is_frame(box: Box) -> bool:
    return box[3] - box[1] > _LARGEST_LETTER or box[2] - box[0] > 2 * _LARGEST_LETTER


def _grouped(pictures: list[_Piece], paths: list[Box], page_area: float) -> list[Region]:
    """A large picture is a region by itself. Small ones and paths join their neighbours."""
    regions, pieces = [], []
    for box, checksum in pictures:
        if area(box) > _LARGE * page_area and box[3] - box[1] > _CELL:
            regions.append(Region(box, checksum, is_drawing=False))
        elif _sides(box)[0] > _THIN:  # Word may draw a paragraph as a picture of each run of its text
            pieces.append((box, checksum))
    for group in _groups(pieces + [(box, 0) for box in paths]):
        box, checksum = union(map(itemgetter(0), group)), sum(map(itemgetter(1), group))
        if _sides(box)[1] > _SPECK:
            regions.append(Region(box, checksum or len(group), is_drawing=not checksum))
    return regions


def _sides(box: Box) -> list[float]:
    return sorted((box[2] - box[0], box[3] - box[1]))


def _joined_strips(images: list[_Piece]) -> list[_Piece]:
    """Scanners and printer drivers cut a picture into strips, or into layers of one size."""
    joined: list[_Piece] = []
    for box, checksum in sorted(images, key=lambda image: (round(image[0][0]), round(image[0][2]), image[0][1])):
        last, total = joined[-1] if joined else (None, 0)
        if last and abs(last[0] - box[0]) < 2 and abs(last[2] - box[2]) < 2 and box[1] - last[3] < 2:
            joined[-1] = union([last, box]), total + checksum
        else:
            joined.append((box, checksum))
    return joined


def _is_shadow(box: Box, segments: list[Segment]) -> bool:
    """Word draws the shadow or glow of a line as a picture, a little larger than the line itself."""
    left, top, right, bottom = box
    start, end = (bisect_left(segments, y, key=attrgetter("baseline")) for y in (top, bottom))
    return any(
        s.left - _GLOW * s.size < left < right < s.right + _GLOW * s.size
        and bottom - top < (1 + 2 * _GLOW) * s.size
        and right - left > s.size  # a narrower picture may fill a gap in the line
        for s in (segments[start:end] if end - start < _MOST_LEVEL else ())
    )


def _lies_under_text(box: Box, segments: list[Segment]) -> bool:
    """So do the outlines of Word's gradient text, and drawn bullets. The text accounts for them."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    start, end = (bisect_left(segments, y + step, key=attrgetter("baseline")) for step in (-30, 60))
    return any(
        s.left - 2 < x < s.right + 2 and s.top - 0.4 * s.size < y < s.bottom + 0.4 * s.size
        for s in segments[start:end]
        if box[3] - box[1] < 2 * s.size
    )


def _groups(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    """Cut at each clear band across or down, until no group can be cut."""
    pending = [pieces] if pieces else []
    while pending:
        group = pending.pop()
        parts = _cut(group, 1, _NEAR_DOWN)
        if len(parts) == 1:
            parts = _cut(group, 0, _NEAR_ACROSS)
        if len(parts) == 1:
            yield group
        else:
            pending += reversed(parts)


def _cut(pieces: list[_Piece], axis: int, gap: float) -> list[list[_Piece]]:
    parts: list[list[_Piece]] = []
    reach = float("-inf")
    for piece in sorted(pieces, key=lambda piece: piece[0][axis]):
        if piece[0][axis] > reach + gap:
            parts.append([])
        parts[-1].append(piece)
        reach = max(reach, piece[0][axis + 2])
    return parts


def _describe(region: Region, segments: list[Segment], text: PageText) -> None:
    page = text.page
    _, top, _, bottom = box = region.box
    start = bisect_left(segments, top - _CAPTION, key=attrgetter("baseline"))
    near = segments[start : bisect_right(segments, bottom + _CAPTION, key=attrgetter("baseline"))]
    region.behind_text = sum(len(s.text) for s in near if holds_centre(box, s)) > STAMP
    region.captioned = any(_FIGURE_CAPTION.match(s.logical()) for s in near if not holds_centre(box, s))
    is_in_cell = bottom - top < _CELL and any(union([grid.box, box]) == grid.box for grid in text.grids)
    region.inline = is_in_cell or _is_in_line(box, near)
    is_in_head = bottom < _MARGIN * page.height and not may_be_heading(box, page)
    if region.is_drawing and region.checksum < (2 if region.inline else _LEAST_PATHS):
        region.ornament = "a drawn shape"
    elif is_in_head or top > (1 - _MARGIN) * page.height or (segments and _is_banner(box, page)):
        region.ornament = "a logo or letterhead"


def _is_in_line(box: Box, near: list[Segment]) -> bool:
    """Whether it stands like a word. A square picture at one end of a line is a bullet."""
    left, top, right, bottom = box
    level = [s for s in near if top < s.baseline - 0.3 * s.size < bottom and bottom - top < 3 * s.size]
    level = [s for s in level if len(s.text) > _LONGEST_LABEL and not s.angle]
    before = any(-2 < left - s.right < s.size for s in level)
    after = any(-2 < s.left - right < s.size for s in level)
    return (before or after) if right - left > 1.5 * (bottom - top) else (before and after)


def is_line_shaped(box: Box) -> bool:
    return box[2] - box[0] > _LINE_SHAPE * (box[3] - box[1])


def may_be_heading(box: Box, page: PdfPage) -> bool:
    """Word draws a heading with effects as a picture. After the first page, only a repeated one is a letterhead."""
    return page.number > 1 and is_line_shaped(box)


def _is_banner(box: Box, page: PdfPage) -> bool:
    """A band that reaches three edges of the page."""
    left, top, right, bottom = box
    at_edge = top < _THIN or bottom > page.height - _THIN
    return at_edge and right - left > page.width - 2 * _THIN and bottom - top < _LETTERHEAD * page.height


def _outermost(frames: list[Box]) -> list[Box]:
    if len(frames) > _MOST_FRAMES:
        return [union(frames)]
    kept: list[Box] = []
    for box in sorted(frames, key=area, reverse=True):
        if not any(union([outer, box]) == outer for outer in kept):
            kept.append(box)
    return kept


def _places_of(region: Region, places: Counter[int]) -> int:
    """In how many places the same picture stands; 0 if it has no checksum to be known by."""
    return places[region.checksum] if not region.is_drawing and region.checksum > 1 else 0


def mark_repeated(pages: list[tuple[PageText, list[Region]]]) -> None:
    """A picture that pages of text repeat in one place is a letterhead, a background or a stamp."""
    counts = Counter(key for _, regions in pages for key in set(map(_key, regions)))
    # Without this, two copies of one scanned page would pass for a background.
    with_text = {_key(region) for text, regions in pages if regions and has_body(text) for region in regions}
    places = Counter(checksum for checksum, *_ in counts)
    for text, regions in pages:
        for region in regions:
            copies = _places_of(region, places)
            region.has_copies = copies > 2
            key, height = _key(region), text.page.height
            if region.behind_text and copies > 1:
                region.ornament = region.ornament or _BACKGROUND  # a watermark moves with the margins of its page
            if region.ornament or counts[key] < 2 or key not in with_text:
                continue
            if region.box[3] < _LETTERHEAD * height or region.box[1] > (1 - _LETTERHEAD) * height:
                region.ornament = "a logo or letterhead"
            elif region.behind_text or (counts[key] > max(2, len(pages) / 2) and key[0] != 1):
                region.ornament = _BACKGROUND


def mark_covers(pages: list[tuple[PageText, list[Region]]]) -> None:
    if not any(has_body(text) for text, _ in pages):
        return
    for text, regions in pages:
        is_outer = text.page.number in (1, len(pages))
        is_cover = is_outer and len(pages) > 1 and sum(len(s.text) for s in text.all_segments()) < _COVER
        for region in regions:
            region.among_text, region.on_cover = True, is_cover


def _key(region: Region) -> tuple[int, ...]:
    return region.checksum, *map(round, region.box)


def has_body(text: PageText) -> bool:
    return sum(len(segment.text) for segment in text.all_segments()) > STAMP


def is_page_sized(region: Region, text: PageText) -> bool:
    """Whether it may be the page itself: a scan, a photograph of a page, or a page of text drawn in outlines."""
    large = area(region.box) > _SCAN * text.page.width * text.page.height
    return large and not region.ornament and not has_body(text)
