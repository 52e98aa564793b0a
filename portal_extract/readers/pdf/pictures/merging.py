"""Joins the text that was recognised in a page's pictures to its embedded text."""

import math
from itertools import groupby
from operator import attrgetter

from portal_extract.model import Box
from portal_extract.readers.pdf.content.page_content import Drawing
from portal_extract.readers.pdf.geometry import (
    IDENTITY,
    Matrix,
    area,
    box_of,
    holds_centre,
    intersection,
    transform,
    turning,
)
from portal_extract.readers.pdf.lines.rows import rows_of
from portal_extract.readers.pdf.lines.segments import find_segments
from portal_extract.readers.pdf.page import PdfPage, Unit, UnreadArea
from portal_extract.readers.pdf.pictures.content import Print

_MAY_HOLD_TEXT = "a picture that may hold text"
_COVERED = 0.7  # share of a scan's printed lines that its own text layer must have
_LEGIBLE = 0.75  # mean confidence, under which the words of a picture are those of a logo or of calligraphy
_LEGIBLE_MASTHEAD = 0.85  # the same for one line of a masthead: the recogniser is fairly sure of calligraphy
_WITHIN = 0.2  # of an unread area lies in a picture that it belongs to, at least
_MARGIN = 3  # points around embedded text


def text_layer(drawing: Drawing, regions: list[Print]) -> list[Unit]:
    """A scan's own OCR layer. None if it leaves out much of the print, which would then vanish."""
    boxes = [region.box for region in regions if region.is_scan]
    layer = [unit for unit in drawing.unseen_text() if any(holds_centre(box, unit) for box in boxes)]
    if not layer:
        return []
    printed = sum(len(drawing.rendering.printed_lines(box)) for box in boxes)
    return layer if len(rows_of(find_segments(layer))) >= _COVERED * printed else []


def merge(page: PdfPage, recognised: PdfPage, regions: list[Print]) -> PdfPage:
    """Embedded text is exact, so it replaces what was recognised in its place."""
    is_scan = any(region.is_scan and region.is_content for region in regions)
    density = max(region.density for region in regions)
    for found in recognised.unread:
        found.density *= density
    if is_scan and (not any(unit.text.strip() for unit in page.units) or recognised.turns != page.turns):
        return _in_place_of(page, recognised, regions[0].box)
    to_page = turning(page.turns - recognised.turns, recognised.width, recognised.height)
    placed = _beside_embedded_text(recognised.units, page.units, to_page)
    fresh: dict[int, Unit] = {}
    for region in regions:
        words = _worth_keeping([unit for unit, box in placed if _holds(region.box, box)], region, is_scan)
        fresh |= {id(word): word for word in words}
        _account_for_rest(region, page, recognised, to_page, has_words=bool(words))
    if recognised.turns == page.turns:
        page.units += fresh.values()
        _add_rules_and_slanted_text(page, recognised, regions)
    else:
        page.add_slanted(90 * (page.turns - recognised.turns), list(fresh.values()), to_page)
    return page


def _add_rules_and_slanted_text(page: PdfPage, recognised: PdfPage, regions: list[Print]) -> None:
    page.rules += [rule for rule in recognised.rules if any(_holds(r.box, rule.box) for r in regions)]
    for angle, words in recognised.slanted.items() if any(region.is_content for region in regions) else ():
        known = page.slanted.setdefault(angle, [])
        known += [word for word, _ in _beside_embedded_text(words, known, IDENTITY)]


def _beside_embedded_text(words: list[Unit], embedded: list[Unit], to_page: Matrix) -> list[tuple[Unit, Box]]:
    """The recognised words that no embedded text stands for, each with its box on the page."""
    segments = find_segments(embedded)
    taken = [(s.left - _MARGIN, s.top - _MARGIN, s.right + _MARGIN, s.bottom + _MARGIN) for s in segments]
    placed = [(word, transform(box_of(word), to_page)) for word in words]
    return [(word, box) for word, box in placed if not any(_holds(other, box) for other in taken)]


def _account_for_rest(region: Print, page: PdfPage, recognised: PdfPage, to_page: Matrix, *, has_words: bool) -> None:
    """What a picture shows besides the words that are kept becomes a removal or an unread area."""
    # A dark photograph of a page looks like the artwork of a cover. If the page shows nothing else, that is a doubt.
    if region.is_scan and not (region.is_content or has_words or page.units) and recognised.unread:
        page.unread.append(UnreadArea(region.box, _MAY_HOLD_TEXT, density=0))
    elif not region.density or not (region.is_content or has_words):
        page.removed.append(page.removal("ornament", "calligraphy or a logo", "", region.box))
    elif unread := _unread_within(region, recognised, to_page):
        page.unread += unread
    elif not has_words:
        page.unread.append(UnreadArea(region.box, _MAY_HOLD_TEXT, region.density))
    shown = page.displayed(region.box)
    page.removed += [found for found in recognised.removed if found.box and _holds(shown, found.box)]


def _in_place_of(page: PdfPage, scan: PdfPage, box: Box) -> PdfPage:
    """The scan as the whole page. The stamps on a turned scan were recognised with it, or lie across it."""
    to_scan = turning(scan.turns - page.turns, page.width, page.height)
    scan.removed = page.removed + scan.removed
    scan.unread += [UnreadArea(transform(u.box, to_scan), u.reason, u.density) for u in page.unread]
    if not (scan.units or scan.unread or scan.removed):
        scan.removed.append(page.removal("ornament", "a picture", "", box))
    return scan


def _worth_keeping(words: list[Unit], region: Print, is_scan: bool) -> list[Unit]:
    """A picture of text is read whole or becomes a gap. Of a cover or a masthead, the legible lines are kept."""
    if region.is_content:
        return words if is_scan or _is_legible(words, _LEGIBLE) else []
    lines = [list(line) for _, line in groupby(words, attrgetter("baseline"))]
    kept = [word for line in lines if _is_legible(line, _LEGIBLE_MASTHEAD) and _has_word(line) for word in line]
    is_print = kept and region.density == 1 and not region.is_scan and _is_legible(words, _LEGIBLE)
    return words if is_print else kept  # such as a name, and under it a post that the signature crosses


def _unread_within(region: Print, recognised: PdfPage, to_page: Matrix) -> list[UnreadArea]:
    return [
        UnreadArea(box, found.reason, found.density)
        for found in recognised.unread
        if area(box := intersection(transform(found.box, to_page), region.box)) > _WITHIN * area(found.box)
    ]


def _is_legible(words: list[Unit], least: float) -> bool:
    return math.fsum(word.confidence or 0 for word in words) >= least * len(words)


def _has_word(line: list[Unit]) -> bool:
    """Artwork reads as lone letters, signs and digits, and these are not confirmed by a second reading."""
    return any(len(word.text) > 2 and not word.doubtful for word in line)


def _holds(outer: Box, inner: Box) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
