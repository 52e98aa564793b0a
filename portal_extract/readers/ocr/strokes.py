"""The strokes of one line, from which single words are lifted whole."""

import cv2
import numpy as np

from portal_extract.readers import intervals
from portal_extract.readers.ocr.blobs import Pixels


class Strokes:
    def __init__(self, ink: Pixels) -> None:
        self._ink = ink
        _, labels, stats, centres = cv2.connectedComponentsWithStats((ink > 127).view(np.uint8))
        self._labels = np.asarray(labels, np.intp)
        self._lefts, self._rights = stats[:, 0], stats[:, 0] + stats[:, 2]
        self._tops, self._heights, self._areas = stats[:, 1], stats[:, 3], stats[:, 4]
        self._middles = np.asarray(centres, float)[:, 0]
        self._middles[0] = -1  # the paper

    def _between(self, left: float, right: float) -> np.ndarray:
        """Tails reach under their neighbours, so a stroke belongs where its middle is."""
        return (self._middles >= left) & (self._middles < right)

    def taller_than(self, height: float, left: float, right: float) -> list[tuple[float, float]]:
        """Where each tall stroke between two columns starts and ends."""
        own = self._between(left, right) & (self._heights > height)
        return list(zip(self._lefts[own].tolist(), self._rights[own].tolist(), strict=True))

    def height(self, left: float, right: float) -> int:
        """Of the tallest stroke between two columns."""
        return int(self._heights[self._between(left, right)].max(initial=0))

    def glyphs(self, least_area: float, left: float, right: float) -> int:
        """How many shapes stand side by side between two columns. Dust above or below the tallest does not count."""
        own = self._between(left, right) & (self._areas >= least_area)
        tallest, bottoms = (own * self._heights).argmax(), self._tops + self._heights
        own &= (self._tops <= bottoms[tallest]) & (bottoms >= self._tops[tallest])
        return len(intervals.merged(zip(self._lefts[own].tolist(), self._rights[own].tolist(), strict=True), 0))

    def extent(self, left: float, right: float) -> tuple[float, float]:
        """Where the ink between two columns starts and ends."""
        own = self._between(left, right)
        if not own.any():
            return left, right
        return max(float(self._lefts[own].min()), left), min(float(self._rights[own].max()), right)

    def words(self, starts: list[float]) -> list[tuple[float, float]]:
        """The exact edges of words that start about here: each starts after the widest gap nearby."""
        inked = np.flatnonzero((self._ink > 127).any(0))
        steps = np.flatnonzero(np.diff(inked) > 1)
        gap_starts, gap_ends = inked[steps] + 1, inked[steps + 1]
        edges = [float(inked[0])]
        for start in starts[1:]:
            away = np.maximum(gap_starts - start, start - gap_ends).clip(0)
            near = (gap_starts > edges[-1]) & (away < 0.6 * len(self._ink))
            if near.any():
                gap = np.where(near, gap_ends - gap_starts - 0.3 * away, -np.inf).argmax()
                edges += float(gap_starts[gap]), float(gap_ends[gap])
            else:
                edges += (border := max(start, edges[-1] + 1)), border + 1
        return list(zip(edges[::2], [*edges[1::2], max(float(inked[-1]), edges[-1]) + 1], strict=True))

    def lift(self, left: float, right: float) -> Pixels:
        """The ink between two columns, without that of its neighbours."""
        own = self._between(left, right)
        if not own.any():
            return self._ink[:, int(left) : int(right) + 1]
        columns = slice(max(int(self._lefts[own].min()) - 1, 0), int(self._rights[own].max()) + 1)
        mask = cv2.dilate(own.view(np.uint8).take(self._labels[:, columns]), np.ones((3, 3), np.uint8))
        return np.asarray(self._ink[:, columns] * mask, np.uint8)
