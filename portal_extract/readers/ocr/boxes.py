"""Boxes on an image of a page, in pixels."""

from collections.abc import Sequence

from portal_extract.model import Box
from portal_extract.readers.ocr.blobs import PixelBox, Pixels


def distances(one: Box, other: Box) -> tuple[float, float]:
    """The distance between two boxes, across and down. It is negative where they overlap."""
    return max(one[0] - other[2], other[0] - one[2]), max(one[1] - other[3], other[1] - one[3])


def union(boxes: Sequence[Box]) -> PixelBox:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return int(min(lefts)), int(min(tops)), int(max(rights)), int(max(bottoms))


def clusters(boxes: Sequence[Box], across: float, down: float) -> list[tuple[PixelBox, list[int]]]:
    """The box around each group of boxes that are near each other, and which they are."""
    groups: list[tuple[PixelBox, list[int]]] = []
    for index, box in enumerate(boxes):
        members = [index]
        while near := [group for group in groups if (gap := distances(group[0], box))[0] < across and gap[1] < down]:
            groups = [group for group in groups if group not in near]
            box = union([box, *(group[0] for group in near)])
            members += [member for group in near for member in group[1]]
        groups.append((union([box]), sorted(members)))
    return groups


def holds(outer: Box, inner: Box, slack: float) -> bool:
    return all(outer[at] - slack <= inner[at] and inner[at + 2] <= outer[at + 2] + slack for at in (0, 1))


def overlaps(one: Box, other: Box, slack: float) -> bool:
    return max(distances(one, other)) < slack


def turned_box(box: PixelBox, turns: int, page: Pixels) -> PixelBox:
    """Where it lies once the page is turned clockwise by quarters."""
    height, width = page.shape
    for _ in range(turns):
        box, height, width = (height - box[3], box[0], height - box[1], box[2]), width, height
    return box
