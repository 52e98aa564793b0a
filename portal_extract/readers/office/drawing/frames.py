"""The rectangle that a shape, a cell or a line of text takes up, in the unit in which its program measures."""

from typing import NamedTuple


class Frame(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def lowered(self, distance: float) -> "Frame":
        return Frame(self.left, self.top + distance, self.right, self.bottom + distance)

    def meets(self, other: "Frame") -> bool:
        is_level = self.top <= other.bottom and other.top <= self.bottom
        return is_level and self.left <= other.right and other.left <= self.right

    def holds(self, other: "Frame", slack: float = 0) -> bool:
        """`other` may stand out by `slack` on each side."""
        is_high = self.top <= other.top + slack and self.bottom >= other.bottom - slack
        return is_high and self.left <= other.left + slack and self.right >= other.right - slack

    def shared_width(self, other: "Frame") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, line: "Frame", slack: float) -> bool:
        """Whether it comes within `slack` of the middle of the line's height."""
        return self.top - slack < (line.top + line.bottom) / 2 < self.bottom + slack
