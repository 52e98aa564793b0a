"""Stretches of one axis."""

from collections.abc import Iterable


def merged(intervals: Iterable[tuple[float, float]], least_gap: float) -> list[tuple[float, float]]:
    """In order. Those with less than `least_gap` between them become one."""
    found: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        if found and start - found[-1][1] < least_gap:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found
