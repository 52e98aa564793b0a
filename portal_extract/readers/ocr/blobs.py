"""The connected strokes of an image of ink."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Ints = NDArray[np.int32]
PixelBox = tuple[int, int, int, int]  # left, top, right, bottom
_SMALLEST_LETTER = 6  # pixels: anything lower is a dot or dust at every size that a page is first drawn at


def strokes_of(ink: Pixels) -> Pixels:
    """1 where there is a stroke, else 0."""
    return (ink > 127).view(np.uint8)


def kernel(height: float, width: float) -> Pixels:
    """A rectangle with odd sides, since OpenCV shifts the image by a pixel with an even one."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def dilated(mask: Pixels, height: float, width: float) -> Pixels:
    return cast(Pixels, cv2.dilate(mask, kernel(height, width)))


def closed(mask: Pixels, height: float, width: float) -> Pixels:
    return cast(Pixels, cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel(height, width)))


def opened(mask: Pixels, height: float, width: float) -> Pixels:
    return cast(Pixels, cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(height, width), borderValue=(0,)))


def shrunk(image: Pixels, factor: int) -> Pixels:
    size = max(image.shape[1] // factor, 1), max(len(image) // factor, 1)
    return cast(Pixels, cv2.resize(image[: size[1] * factor, : size[0] * factor], size, interpolation=cv2.INTER_AREA))


def grey_of(image: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) if image.ndim == 3 else image


def enlarged(small: Pixels, factor: int, like: Pixels) -> Pixels:
    """Back to the size of the image that it was shrunk from."""
    large = cv2.resize(small, None, fx=factor, fy=factor, interpolation=cv2.INTER_NEAREST)[: len(like), : like.shape[1]]
    below, beside = len(like) - len(large), like.shape[1] - large.shape[1]
    return cast(Pixels, cv2.copyMakeBorder(large, 0, below, 0, beside, cv2.BORDER_REPLICATE))


def stroke_width(strokes: Pixels) -> float:
    outline = np.count_nonzero(strokes[1:] != strokes[:-1]) + np.count_nonzero(strokes[:, 1:] != strokes[:, :-1])
    return 2 * int(np.count_nonzero(strokes)) / max(int(outline), 1)


def weighted_quantile(values: NDArray[np.generic], weights: NDArray[np.generic], share: float) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(total, share * total[-1])]])


class Blobs:
    """Blob n has the label n + 1."""

    def __init__(self, strokes: Pixels) -> None:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(strokes)
        self.labels = cast(Ints, labels)
        self.left, self.top, self.width, self.height, self.area = cast(Ints, stats)[1:].T
        self.right, self.bottom = self.left + self.width, self.top + self.height

    def __len__(self) -> int:
        return len(self.left)

    def letter_height(self) -> float:
        """The height of the blob that a typical piece of text belongs to; 0 when there is no text."""
        fit = (self.height >= _SMALLEST_LETTER) & (self.width < 12 * self.height)
        fit &= (self.height < 14 * self.width) & (self.height < max(self.labels.shape) / 3)
        if not fit.any():
            return 0
        # By its height, a letter counts for more than a dot, and a logo for less than a line of letters.
        return weighted_quantile(self.height[fit], np.minimum(np.sqrt(self.area[fit]), 40), 0.6)

    def box(self, members: Ints | int) -> PixelBox:
        return (
            int(self.left[members].min()),
            int(self.top[members].min()),
            int(self.right[members].max()),
            int(self.bottom[members].max()),
        )

    def mask(self, members: Ints | int, box: PixelBox) -> Pixels:
        chosen = np.zeros(len(self) + 1, np.uint8)
        chosen[members + 1] = 1
        return chosen.take(self.labels[box[1] : box[3], box[0] : box[2]])

    def cut(self, blob: int, row: int) -> int:
        """Make a new blob of what lies from this row down, and return it."""
        left, top, right, bottom = self.box(blob)
        lower = self.labels[row:bottom, left:right]
        own = lower == blob + 1
        lower[own] = len(self) + 1
        added = left, row, right, bottom, int(own.sum())
        self.left, self.top, self.right, self.bottom, self.area = (
            np.append(values, np.int32(value))
            for values, value in zip((self.left, self.top, self.right, self.bottom, self.area), added, strict=True)
        )
        self.bottom[blob] = max(row, top + 1)
        self.area[blob] -= added[-1]
        self.width, self.height = self.right - self.left, self.bottom - self.top
        return len(self) - 1


def indexes(chosen: NDArray[np.bool_]) -> Ints:
    return np.flatnonzero(chosen).astype(np.int32)
