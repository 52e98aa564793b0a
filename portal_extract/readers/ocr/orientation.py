"""Cuts a page into lines, turned the way in which it reads best. Lines that run across the others are cut apart."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from portal_extract.readers.ocr import colour, lexicon, lines, preprocessing, segmentation
from portal_extract.readers.ocr.blobs import Blobs, PixelBox, strokes_of
from portal_extract.readers.ocr.boxes import clusters, holds, turned_box
from portal_extract.readers.ocr.decoding import ScriptRun
from portal_extract.readers.ocr.lines import LineImage
from portal_extract.readers.ocr.network import WITHOUT_MARKS, CharacterKind
from portal_extract.readers.ocr.preprocessing import PreparedPage, turned
from portal_extract.readers.ocr.result import PageImage, Stroke
from portal_extract.readers.ocr.segmentation import InkSegment, Segmentation

_LINES_TO_TELL_UP, _FEW_LINES = 5, 15
_PLAINLY_UPRIGHT, _MORE_LEGIBLE = 0.3, 0.1  # shares of the lines that are sure words
# A line on its side falls into pieces. Their greatest width and distance, and its least length, in letter heights.
_WIDEST_PIECE, _NEXT_PIECE, _SHORTEST_SIDEWAYS = 3, 1.5, 1.7
_DISPLAY = 3.5  # letter heights: the font size of usual print is under half of this
_TITLE_STROKES = 6  # the tall ones of about two words
_LINE_OF_PRINT = 25  # letter heights: specks do not line up for so long
_SLENDER = 1.5  # its length over its width


class CutPage(NamedTuple):
    prepared: PreparedPage
    marks: list[colour.ColouredMark]
    found: Segmentation
    images: list[LineImage]
    legibility: float


class SidewaysText(NamedTuple):
    turns: int  # clockwise, that make it upright
    images: list[LineImage]  # placed on the page that is turned so


def cut_best_way(image: PageImage) -> CutPage:
    """The specks of a cover may be measured as its letters. Its title then loses its dots, or is a drawing."""
    cut = _cut_either_way(image)
    page = cut.prepared
    small = (line for line in cut.images if line.size < _DISPLAY * page.letter)
    if not page.letter or any(line.width > _LINE_OF_PRINT * page.letter or _has_word(line) for line in small):
        return cut  # this print would shrink to dust
    heights = Blobs(strokes_of(page.ink)).height
    if len(tall := heights[heights > _DISPLAY * page.letter * lines.ASCENT]) < _TITLE_STROKES:
        return cut
    large = _cut_upright(preprocessing.prepare(image, 0, float(np.median(tall)) / page.scale))
    return large if any(map(_has_word, _longest(large.images))) else cut


def _cut_either_way(image: PageImage) -> CutPage:
    """Few or short lines may seem to run either way, so a page that reads badly is also tried on its side."""
    first = _cut_upright(preprocessing.prepare(image))
    if not first.images or first.legibility >= _PLAINLY_UPRIGHT:
        return first
    # The longest lines of a chart are its arrows. The others will be read anyway if it is upright.
    if sum(map(_has_word, first.images)) >= _FEW_LINES:
        return first
    second = _cut_upright(preprocessing.prepare(image, 1 - first.prepared.turns % 2))
    level, sideways = sorted((first, second), key=lambda cut: cut.prepared.turns % 2)
    if abs(level.legibility - sideways.legibility) > _MORE_LEGIBLE:
        return max(level, sideways, key=lambda cut: cut.legibility)
    # In another language no word is known either way. Then the direction of the lines decides, if there are many.
    return level if len(first.images) < _FEW_LINES else first


def _cut_upright(page: PreparedPage) -> CutPage:
    """Find the lines of a page, turned over if they read better so."""
    if not page.letter:
        return CutPage(page, [], Segmentation([], [], []), [], 0)
    marks = colour.lift_marks(page.image, page.ink, page.letter)
    found, images = _find_lines(page)
    longest = _longest(images)
    if (upright := _legibility(longest)) < _PLAINLY_UPRIGHT:
        over = [InkSegment(turned(line.segment.ink, 2), line.segment.x, line.segment.y, line.box) for line in longest]
        if (inverted := _legibility(lines.measure(over, page.letter))) > max(upright, 0) + _MORE_LEGIBLE:
            marks = [colour.ColouredMark(turned_box(box, 2, page.ink), turned(ink, 2)) for box, ink in marks]
            page = _upside_down(page)
            return CutPage(page, marks, *_find_lines(page), inverted)
    return CutPage(page, marks, found, images, upright)


def _longest(images: list[LineImage]) -> list[LineImage]:
    return sorted(images, key=lambda line: -line.width)[:_LINES_TO_TELL_UP]


def _find_lines(page: PreparedPage) -> tuple[Segmentation, list[LineImage]]:
    found = segmentation.segment(page.ink, page.letter, page.rules)
    return found, lines.measure(found.segments, page.letter)


def _upside_down(page: PreparedPage) -> PreparedPage:
    rules = []
    for horizontal, at, start, end in page.rules:
        across, along = page.ink.shape if horizontal else page.ink.shape[::-1]
        rules.append(Stroke(horizontal, across - at, along - end, along - start))
    return page._replace(ink=turned(page.ink, 2), turns=page.turns + 2, rules=rules)


def take_sideways(cut: CutPage) -> list[SidewaysText]:
    """Take out the lines that run up or down, such as the header of a page whose table lies on its side."""
    letter, found = cut.prepared.letter, []
    for box in _stacks(cut):
        if box[3] - box[1] < max(_SHORTEST_SIDEWAYS * letter, _SLENDER * (box[2] - box[0])):
            continue
        text = max((_on_its_side(cut.prepared, box, turns) for turns in (1, 3)), key=lambda t: _legibility(t.images))
        if _legibility(text.images) >= _PLAINLY_UPRIGHT:
            found.append(text)
            cut.images[:] = [line for line in cut.images if not holds(box, line.box, 0)]
            cut.found.drawings[:] = [drawing for drawing in cut.found.drawings if not holds(box, drawing, 0)]
    return found


def _stacks(cut: CutPage) -> Iterator[PixelBox]:
    """The boxes around narrow pieces that say nothing, and stand above each other with no rule between them."""
    letter, floors = cut.prepared.letter, [rule for rule in cut.prepared.rules if rule.horizontal]
    by_row: defaultdict[int, list[PixelBox]] = defaultdict(list)
    for box in (*(line.box for line in cut.images if not (_has_word(line) or line.is_number)), *cut.found.drawings):
        if box[2] - box[0] < _WIDEST_PIECE * letter:
            by_row[sum(rule.at < box[1] and rule.start < box[0] < rule.end for rule in floors)].append(box)
    return (box for pieces in by_row.values() for box, _ in clusters(pieces, 0, _NEXT_PIECE * letter))


def _on_its_side(page: PreparedPage, box: PixelBox, turns: int) -> SidewaysText:
    left, top, right, bottom = box
    room = round(page.letter / 2)
    x, y, _, _ = turned_box(box, turns, page.ink)
    ink = np.pad(turned(page.ink[top:bottom, left:right], turns), room)
    return SidewaysText(turns, lines.within(ink, x - room, y - room, page.letter))


def _legibility(found: list[LineImage]) -> float:
    """The share of these lines that is in words which the network is sure of, less what it sees as upside down."""
    runs = [run for line in found for word in line.first_reading for run in word]
    sure = sum((run.right - run.left) * run.confidence for run in runs if _is_word(run))
    inverted = sum(line.frames.amount(CharacterKind.UPSIDE_DOWN) * line.frames.step for line in found)
    return (sure - inverted) / (sum(line.ink.shape[1] for line in found) + 1)


def _has_word(line: LineImage) -> bool:
    return _legibility([line]) >= _PLAINLY_UPRIGHT


def _is_word(run: ScriptRun) -> bool:
    """Print on its side or its head reads as digits, signs and strings of letters, but seldom as words."""
    if run.kind == CharacterKind.SIGN or len(run.text) < 3:
        return False
    return lexicon.is_known(run.text[::-1].translate(WITHOUT_MARKS) if run.kind == CharacterKind.ARABIC else run.text)
