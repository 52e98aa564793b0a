"""Text that lies across a page's own text: a watermark that the producer did not mark as one."""

import statistics
from collections import Counter

from portal_extract.readers.pdf.geometry import box_of, holds_centre
from portal_extract.readers.pdf.lines.segments import Segment, find_segments, removal, slanted_segments
from portal_extract.readers.pdf.page import PdfPage, Unit

LEVEL = 360  # the angle of level text that is no part of the page's lines
_TILED = "a tiled watermark"
_TILES = 3  # copies on one page
_SHADOW = 0.15  # in ems: how far a shadow lies from its text
_MIDDLE = 0.3  # in ems: from the baseline to the middle of the letters
_CROSSED = 0.3  # in ems: by how much two texts overlap, at least
_HUGE = 3  # times the usual size of the page's text
_CENTRE = 0.15  # of the page, on either side of its middle


def set_watermarks_apart(page: PdfPage, faint: list[Unit]) -> None:
    """Drop the tiled ones. A single one is treated as slanted text, which goes only if other pages repeat it.

    `faint` are those of the page's level units that are pale or translucent.
    """
    oblique = [angle for angle in page.slanted if angle % 90]
    if not faint and not oblique:
        return
    pale = set(map(id, faint))
    body = [unit for unit in page.units if id(unit) not in pale and unit.text.strip()]
    for angle in oblique:
        _drop_slanted_tiles(page, angle, body)
    for size in sorted({unit.size for unit in faint}):
        _take_level(page, [unit for unit in faint if unit.size == size], body)


def _drop_slanted_tiles(page: PdfPage, angle: int, body: list[Unit]) -> None:
    units = page.slanted[angle]
    placed = slanted_segments(units, angle)
    if tiled := _tiled(placed, body):
        page.removed += [removal(page, segment, "furniture", _TILED) for segment in tiled]
        # The units are in their own turned frame, and so are the segments that find_segments gives.
        turned = [own for segment, own in zip(placed, find_segments(units), strict=True) if segment in tiled]
        page.slanted[angle] = [unit for unit in units if not _is_in(unit, turned)]


def _take_level(page: PdfPage, units: list[Unit], body: list[Unit]) -> None:
    segments = find_segments(units)
    tiled = _tiled(segments, body)
    single = [s for s in segments if s not in tiled and (_crosses(s, body) or _fills_middle(s, body, page))]
    if taken := {id(unit) for unit in units if _is_in(unit, tiled + single)}:
        page.units = [unit for unit in page.units if id(unit) not in taken]
        page.removed += [removal(page, segment, "furniture", _TILED) for segment in tiled]
        page.slanted.setdefault(LEVEL, []).extend(unit for unit in units if _is_in(unit, single))


def _tiled(segments: list[Segment], body: list[Unit]) -> list[Segment]:
    """The copies of a text that the page repeats across its body, with those that the page's edges cut."""
    counts = Counter(segment.text for segment in segments)
    texts = {s.text for s in segments if counts[s.text] >= _TILES and _crosses(s, body)}
    return [segment for segment in segments if any(segment.text in text for text in texts)]


def _crosses(mark: Segment, body: list[Unit]) -> bool:
    """Whether it is printed over or under other words. The shadow of a line does not count."""
    level = [unit for unit in body if mark.top < unit.baseline - _MIDDLE * unit.size < mark.bottom]
    return any(
        min(mark.right, unit.right) - max(mark.left, unit.left) > _CROSSED * unit.size
        and not (unit.size == mark.size and abs(unit.baseline - mark.baseline) < _SHADOW * unit.size)
        for unit in level
    )


def _fills_middle(mark: Segment, body: list[Unit], page: PdfPage) -> bool:
    """As a watermark does on a last page, whose text ends above it."""
    near, far = 0.5 - _CENTRE, 0.5 + _CENTRE
    middle = near * page.width, near * page.height, far * page.width, far * page.height
    is_huge = bool(body) and mark.size > _HUGE * statistics.median(unit.size for unit in body)
    is_on_paper = not any(holds_centre(shade, mark) for shade in page.shades)
    return is_huge and is_on_paper and holds_centre(middle, mark)


def _is_in(unit: Unit, segments: list[Segment]) -> bool:
    return any(holds_centre(box_of(segment), unit) for segment in segments)
