"""Cuts a page of ink into ruling lines, drawings and pieces of text lines.

Tesseract's own layout analysis drops whole Persian lines without a word, so it is not used.
A segment never crosses a ruling line or a gutter; the layout stage puts them in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from portal_extract.readers.ocr.blobs import Blobs, Ints, PixelBox, Pixels, dilated, indexes, stroke_width, strokes_of
from portal_extract.readers.ocr.boxes import clusters
from portal_extract.readers.ocr.result import Stroke
from portal_extract.readers.ocr.rules import lift_rules

# Lengths are in letter heights.
_BODY = 0.5  # a lower blob is a dot, a vowel mark or a sign
_TALL = 3.3  # a taller blob is a drawing, or a letter of a title
_TALLEST_TITLE = 9
_THINNEST_LETTER = 1 / 20  # the stroke of a letter over its height. A pen's line is thinner.
_NEAREST_LETTER = 0.55  # a dot lies this close to its letter
_WIDEST_SPACE = 1.5
_ROOM = 0.45  # around a segment, for dots that are too faint to count as strokes
_REACH, _CORE = 0.7, 0.3  # of a letter's own height: how far it reaches for the next, and what is cut off each end
_TWO_LINES, _LOWEST_LINE, _TALLEST_LINE = 2.3, 0.8, 2.8
_OFF_LINE, _INTO_LINE, _BESIDE_LINE = 0.3, 0.65, 0.8
_SHORT_GROUP = 2.5
_DUST = 0.14
_SHORTEST_DASH = 0.3
_BESIDE_BORDER = 0.3
_HAIRLINE = 0.2, 0.8  # its greatest thickness and least width: longer than the foot of a worn digit
_WORN_AWAY = 0.45
_SMALL_LETTER = 0.45
# Shares.
_TWO_LINES_SHAPE = 1.2  # their least width over their height
_VALLEY = 0.35  # the most ink in the row between two lines, against the lesser of them
_LESSER_LINE = 0.08  # the least ink in that line, against the greater
_LARGE_LETTERS = 0.45  # in one line of large letters, so much of the ink is in strokes that cross any row
_MARK_HEIGHT, _INSIDE = 0.45, 0.42  # of a line's height: that of a mark, and how far from its middle a part may lie
_UNLIKE_HEIGHTS = 2.5
_TAIL_OVERHANG, _TAIL_WIDTH = 0.1, 0.2  # of its own height, and of its line's width
_LEVEL = 0.6  # of the lower one's height, that two neighbours in a line have in common
# Counts.
_SMALL_PRINT = 12  # so many leftover blobs may be a line in a much smaller type
_MOST_LONE_MARKS = 2000  # a page with more is speckled
_OWN, _OTHER_LINE, _DRAWING = 1, 2, 3  # what a blob is to one line


@dataclass
class InkSegment:
    """Text on one baseline, with no wide gap in it. Lengths are pixels of the page."""

    ink: Pixels  # without the strokes of other lines, and with a little room on every side
    x: int  # where `ink` starts
    y: int
    box: PixelBox  # of its strokes


class Segmentation(NamedTuple):
    segments: list[InkSegment]
    rules: list[Stroke]
    drawings: list[PixelBox]


def _chain(blobs: Blobs, bodies: Ints, walls: list[Stroke], letter: float) -> list[Ints]:
    """Group the blobs whose middles are level and near, on a canvas of half the size."""
    canvas = np.zeros((len(blobs.labels) // 2 + 1, blobs.labels.shape[1] // 2 + 1), np.uint8)
    height = blobs.height[bodies]
    reach = _REACH * np.clip(height, letter, 3 * letter)
    edges = [blobs.left[bodies] - reach, blobs.top[bodies] + _CORE * height]
    edges += [blobs.right[bodies] + reach, blobs.bottom[bodies] - _CORE * height]
    for left, top, right, bottom in (np.maximum(edges, 0).T // 2).astype(int).tolist():
        canvas[top : bottom + 1, left : right + 1] = 1
    for wall in walls:
        canvas[int(wall.start) // 2 : int(wall.end) // 2 + 1, int(wall.at) // 2] = 0
    chains = cv2.connectedComponents(canvas, connectivity=4)[1]
    found = chains[(blobs.top + blobs.bottom)[bodies] // 4, (blobs.left + blobs.right)[bodies] // 4]
    found = np.where(found > 0, found, -1 - np.arange(len(found)))  # those on a wall belong to no chain
    order = np.argsort(found, kind="stable")
    return np.split(bodies[order], np.flatnonzero(np.diff(found[order])) + 1)


def _valley(blobs: Blobs, group: Ints, letter: float) -> int | None:
    """The row between two lines that a touching ascender and descender have chained together."""
    left, top, right, bottom = box = blobs.box(group)
    least = round(_LOWEST_LINE * letter)
    if bottom - top < _TWO_LINES * letter or right - left < _TWO_LINES_SHAPE * (bottom - top) or not least:
        return None
    profile = np.convolve(blobs.mask(group, box).sum(1), np.ones(max(least // 4, 1)), "same")
    peaks = np.minimum(np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1])
    depth = ((profile + 1) / (peaks + 1))[least:-least]
    row = least + int(depth.argmin())
    if depth.min() > _VALLEY or peaks[row] < _LESSER_LINE * profile.max():
        return None
    crossing = _straddles(blobs, group, top + row, _OFF_LINE * letter)
    return top + row if blobs.area[group][crossing].sum() < _LARGE_LETTERS * blobs.area[group].sum() else None


def _straddles(blobs: Blobs, group: Ints, row: int, reach: float) -> NDArray[np.bool_]:
    return np.asarray((blobs.top[group] < row - reach) & (blobs.bottom[group] > row + reach))


def _split(blobs: Blobs, group: Ints, letter: float) -> list[Ints]:
    """Part chained lines. A blob that reaches far into both is cut in two."""
    if (row := _valley(blobs, group, letter)) is None:
        return [group]
    spanning = _straddles(blobs, group, row, _INTO_LINE * letter)
    group = np.concatenate([group, np.array([blobs.cut(blob, row) for blob in group[spanning]], np.int32)])
    is_upper = blobs.top[group] + blobs.bottom[group] < 2 * row
    if is_upper.all() or not is_upper.any():
        return [group]
    parts = (part for half in (group[is_upper], group[~is_upper]) for part in _runs(blobs, half, letter))
    return [piece for part in parts for piece in _split(blobs, part, letter)]


def _runs(blobs: Blobs, group: Ints, letter: float) -> list[Ints]:
    group = group[np.argsort(blobs.left[group])]
    gaps = blobs.left[group][1:] - np.maximum.accumulate(blobs.right[group])[:-1]
    return np.split(group, np.flatnonzero(gaps > _WIDEST_SPACE * letter) + 1)


def _attach_dots(blobs: Blobs, groups: list[Ints], marks: Ints, letter: float) -> tuple[list[Ints], Ints]:
    """Give each dot to the group of the nearest letter, most of all above or below it. The others are returned."""
    owner = np.full(len(blobs) + 1, -1)
    for number, group in enumerate(groups):
        owner[group + 1] = number
    reach = max(round(_NEAREST_LETTER * letter), 2)
    down, across = (steps.ravel() for steps in np.mgrid[-reach : reach + 1 : 2, -reach : reach + 1 : 3])
    order = np.argsort(down**2 + 2 * across**2, kind="stable")
    down, across = down[order], across[order]
    middle = (blobs.top[marks] + blobs.bottom[marks])[:, None] // 2
    rows = middle + down + np.sign(down) * (blobs.height[marks, None] // 2)
    columns = (blobs.left[marks] + blobs.right[marks])[:, None] // 2 + across
    seen = owner[blobs.labels[rows.clip(0, len(blobs.labels) - 1), columns.clip(0, blobs.labels.shape[1] - 1)]]
    nearest = seen[np.arange(len(marks)), (seen >= 0).argmax(1)]
    return [np.concatenate([group, marks[nearest == at]]) for at, group in enumerate(groups)], marks[nearest < 0]


def _gather(blobs: Blobs, groups: list[Ints], walls: list[Stroke], letter: float) -> tuple[list[Ints], list[Ints]]:
    """Give signs, vowel marks and stray letters to the line that they lie on. What lies on none is returned apart."""
    groups = sorted(groups, key=lambda group: -int(blobs.area[group].sum()))
    lines: list[list[Ints]] = []
    strays = []
    boxes = np.zeros((len(groups), 4))
    for group in groups:
        left, top, right, bottom = blobs.box(group)
        lefts, tops, rights, bottoms = boxes[: len(lines)].T
        heights, distance = bottoms - tops, np.abs((top + bottom) - (tops + bottoms)) / 2
        fits = _lies_on(boxes[: len(lines)], (left, top, right, bottom), letter)
        index = int(np.where(fits, distance - heights / 2, np.inf).argmin()) if fits.any() else None
        if index is not None and not _is_walled(walls, min(rights[index], right), max(lefts[index], left), top, bottom):
            lines[index].append(group)
        elif bottom - top >= _BODY * letter or _is_lone_sign(blobs, group, distance < heights / 3, letter):
            boxes[len(lines)] = left, top, right, bottom
            lines.append([group])
        else:
            strays.append(group)
    return [np.concatenate(line) for line in lines], strays


def _lies_on(lines: NDArray[np.float64], box: PixelBox, letter: float) -> NDArray[np.bool_]:
    """For the box of each line: whether this box is a mark on it, lies within it, or is the tail of its last letter."""
    left, top, right, bottom = box
    lefts, tops, rights, bottoms = lines.T
    width, height, heights = right - left, bottom - top, bottoms - tops
    distance = np.abs((top + bottom) - (tops + bottoms)) / 2
    beside = np.maximum(lefts - right, left - rights)
    is_short = width < _SHORT_GROUP * np.maximum(letter, heights / 2)
    is_mark = is_short & (height < _MARK_HEIGHT * heights) & (distance < heights / 2 + _OFF_LINE * letter)
    is_inside = (distance < _INSIDE * heights) & (beside < 0) & (is_short | (heights < _UNLIKE_HEIGHTS * height))
    is_tail = is_short & (beside < _OFF_LINE * letter) & (distance < heights / 2 + _TAIL_OVERHANG * height)
    is_tail &= width < _TAIL_WIDTH * (rights - lefts)
    return np.asarray((is_mark & (beside < _BESIDE_LINE * letter)) | is_inside | is_tail)


def _is_walled(walls: list[Stroke], left: float, right: float, top: float, bottom: float) -> bool:
    return any(left < wall.at < right and wall.start < (top + bottom) / 2 < wall.end for wall in walls)


def _is_lone_sign(blobs: Blobs, group: Ints, level_with: NDArray[np.bool_], letter: float) -> bool:
    """A bullet, a dash or a zero stands level with text and is larger than dust."""
    return bool(level_with.any() and blobs.area[group].sum() > (_DUST * letter) ** 2)


def _join(blobs: Blobs, groups: list[Ints], walls: list[Stroke], letter: float) -> list[Ints]:
    """Join level neighbours that only zeros, low letters or a wide space keep apart."""
    lines: list[list[Ints]] = []
    boxes = np.zeros((len(groups), 4))
    for group in sorted(groups, key=lambda group: int(blobs.left[group].min())):
        left, top, right, bottom = blobs.box(group)
        lefts, tops, rights, bottoms = boxes[: len(lines)].T
        heights = bottoms - tops
        shared = (np.minimum(bottoms, bottom) - np.maximum(tops, top)) / np.minimum(heights, bottom - top)
        is_unlike = np.maximum(heights, bottom - top) > np.maximum(
            2 * np.minimum(heights, bottom - top), _TALLEST_LINE * letter
        )
        shared[(left - rights > _WIDEST_SPACE * letter) | is_unlike] = 0
        index = int(shared.argmax()) if lines else 0
        # Letters may reach over a wall, but one that lies beyond a narrow piece, such as a last zero, parts nothing.
        start, end = (max(rights[index] - letter, lefts[index]), min(left + letter, right)) if lines else (0, 0)
        if lines and shared[index] > _LEVEL and not _is_walled(walls, start, end, top, bottom):
            lines[index].append(group)
            boxes[index] = lefts[index], min(tops[index], top), max(rights[index], right), max(bottoms[index], bottom)
        else:
            boxes[len(lines)] = left, top, right, bottom
            lines.append([group])
    return [np.concatenate(line) for line in lines]


def _find_lines(blobs: Blobs, members: Ints, walls: list[Stroke], letter: float) -> tuple[list[Ints], list[Ints]]:
    is_body = blobs.height[members] >= _BODY * letter
    if not is_body.any():
        return [], []
    chains = _chain(blobs, members[is_body], walls, letter)
    groups = [piece for chain in chains for piece in _split(blobs, chain, letter)]
    groups, marks = _attach_dots(blobs, groups, members[~is_body], letter)
    marks = marks[np.argsort(-blobs.area[marks], kind="stable")[:_MOST_LONE_MARKS]]
    is_large = blobs.width[marks] > _SHORTEST_DASH * letter  # a worn letter that stands alone falls into low pieces
    pieces = clusters([blobs.box(mark) for mark in marks[is_large]], 0, _WORN_AWAY * letter)
    groups += [marks[is_large][members] for _, members in pieces]
    groups, strays = _gather(blobs, [*groups, *marks[~is_large, None]], walls, letter)
    return _join(blobs, _join(blobs, groups, walls, letter), walls, letter), strays


def _small_print(blobs: Blobs, strays: list[Ints], walls: list[Stroke], letter: float) -> list[Ints]:
    if len(strays) <= _SMALL_PRINT:
        return []
    lines, _ = _find_lines(blobs, np.concatenate(strays), walls, _SMALL_LETTER * letter)
    return [line for line in lines if len(line) > _SMALL_PRINT / 2]


def _is_drawing(blobs: Blobs, blob: int, letter: float) -> bool:
    height = int(blobs.height[blob])
    if height > _TALLEST_TITLE * letter:
        return True
    return stroke_width(blobs.mask(blob, blobs.box(blob))) < _THINNEST_LETTER * height


def _ends_rule(box: PixelBox, rules: list[Stroke], letter: float) -> bool:
    """The heavy or rounded side of a frame is left when its straight lines are rubbed out."""
    left, top, right, bottom = np.add(box, np.array([-1, -1, 1, 1]) * _BESIDE_BORDER * letter)
    level = (rule for rule in rules if rule.horizontal and top < rule.at < bottom)
    return any(left < end < right for rule in level for end in (rule.start, rule.end))


def _fills_cell(box: PixelBox, walls: list[Stroke], letter: float) -> bool:
    """A dash or a low letter may be all that a cell holds."""
    left, top, right, bottom = box
    is_dash = right - left > max(_SHORTEST_DASH * letter, 2 * (bottom - top))
    is_letter = min(right - left, bottom - top) > _SHORTEST_DASH * letter
    return (
        (is_dash or is_letter)
        and _is_walled(walls, 0, left, top, bottom)
        and _is_walled(walls, right, np.inf, top, bottom)
    )


def _worn_walls(walls: list[Stroke], letter: float) -> list[Stroke]:
    """The pieces of a long rule between two columns, each a letter longer, since slivers lie in its breaks."""
    long = [wall.at for wall in walls if wall.end - wall.start > _TALLEST_TITLE * letter]
    pieces = (wall for wall in walls if any(abs(wall.at - at) < _BESIDE_BORDER * letter for at in long))
    return [wall._replace(start=wall.start - letter, end=wall.end + letter) for wall in pieces]


def _remains_of(borders: Sequence[Stroke], blobs: Blobs, letter: float) -> Ints:
    """The slivers that are left along a border that was rubbed out. They would be read as a one, an alef or a dash."""
    found, reach = np.zeros(len(blobs), bool), _BESIDE_BORDER * letter
    for horizontal, at, start, end in borders:
        near, far, first, last = (
            (blobs.top, blobs.bottom, blobs.left, blobs.right)
            if horizontal
            else (blobs.left, blobs.right, blobs.top, blobs.bottom)
        )
        is_sliver = last - first > 2 * (far - near) if horizontal else True  # the dots of letters may lie as near
        found |= (near > at - reach) & (far < at + reach) & (last > start - reach) & (first < end + reach) & is_sliver
        is_hairline = (
            horizontal & (blobs.area < _HAIRLINE[0] * letter * blobs.width) & (last - first > _HAIRLINE[1] * letter)
        )
        found |= is_hairline & (near > at - 2 * reach) & (far < at + 2 * reach) & (last > start) & (first < end)
    return indexes(found)


def _lift(ink: Pixels, blobs: Blobs, members: Ints, roles_of_page: Pixels, letter: float) -> InkSegment:
    left, top, right, bottom = tight = blobs.box(members)
    room = round(_ROOM * letter)
    x, y = max(left - room, 0), max(top - room, 0)
    labels = blobs.labels[y : bottom + room, x : right + room]
    role = roles_of_page.copy()
    role[members + 1] = _OWN
    roles = role.take(labels)
    # Letters that touch a stamp or a signature are part of its blob.
    inside = roles[top - y : bottom - y, left - x : right - x]
    inside[inside == _DRAWING] = _OWN
    kept = dilated((roles == _OWN).view(np.uint8), 3, 3) | (1 - dilated((roles > _OWN).view(np.uint8), 5, 5))
    return InkSegment(ink[y : bottom + room, x : right + room] * kept, x, y, tight)


def segment(ink: Pixels, letter: float, borders: Sequence[Stroke] = ()) -> Segmentation:
    """`borders` are the ruling lines that were taken out of the ink already."""
    ink = ink.copy()
    blobs = Blobs(strokes_of(ink))
    rules, is_changed = lift_rules(ink, blobs, letter)
    if is_changed:
        blobs = Blobs(strokes_of(ink))
    rules += borders
    walls = [rule for rule in rules if not rule.horizontal]
    tall = np.flatnonzero(blobs.height > _TALL * letter).tolist()
    drawn = [blob for blob in tall if _is_drawing(blobs, blob, letter) or _ends_rule(blobs.box(blob), rules, letter)]
    drawings = np.array(drawn, np.int32)
    is_text = blobs.area >= max(3, (letter / 15) ** 2)
    worn = _worn_walls([wall for wall in walls if wall not in borders], letter)
    remains = _remains_of([*borders, *worn], blobs, letter)
    is_text[drawings] = is_text[remains] = False
    groups, strays = _find_lines(blobs, indexes(is_text), walls, letter)
    groups += _small_print(blobs, strays, walls, letter)
    if borders:
        taken = {int(blob) for group in groups for blob in group}
        groups += [g for g in strays if int(g[0]) not in taken and _fills_cell(blobs.box(g), walls, letter)]
    # Specks that belong to no line stay in the picture: at a low resolution, some are dots and maddas.
    roles = np.zeros(len(blobs) + 1, np.uint8)
    for group in groups:
        roles[group + 1] = _OTHER_LINE
    roles[remains + 1] = _OTHER_LINE
    roles[drawings + 1] = _DRAWING
    segments = [_lift(ink, blobs, group, roles, letter) for group in groups]
    segments.sort(key=lambda found: (found.box[1], found.box[0]))
    return Segmentation(segments, rules, [blobs.box(blob) for blob in drawings.tolist()])
