"""Finding the delivered text that each piece of a source became, by counting characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise

from portal_extract.text.cleaning import clean


def size_of(text: str) -> int:
    """The number of characters, less white space and the invisible ones, which delivery does not keep as they are."""
    return len("".join(clean(text).split()))


class Cursor:
    """Walks through delivered texts that follow one another in the source. The last takes whatever is left."""

    def __init__(self, texts: Iterable[str], measure: Callable[[str], int] = size_of) -> None:
        self.ends = list(accumulate(map(measure, texts)))
        self.position = 0
        self._measure = measure

    @property
    def index(self) -> int:
        return bisect_right(self.ends, self.position, hi=len(self.ends) - 1)

    def take(self, piece: str) -> list[tuple[int, str]]:
        """The next piece, cut where it runs from one text into the next. Each part has the index of its text."""
        first, start = self.index, self.position
        self.position += self._measure(piece)
        borders = self.ends[first : bisect_left(self.ends, self.position, hi=len(self.ends) - 1)]
        sizes = list(accumulate(map(self._measure, piece))) if borders else []
        cuts = [0, *(bisect_right(sizes, border - start) for border in borders), len(piece)]
        return [(index, piece[left:right]) for index, (left, right) in enumerate(pairwise(cuts), first)]
