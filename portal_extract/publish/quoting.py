"""Whether one text quotes another. Two texts share wording if they have the same run of words in a sentence."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache

from portal_extract.publish.wording import sentences

Run = int  # the hash of its words. A portal has millions, and as tuples they would keep the cycle collector busy.
RUN = 5  # words; shorter runs recur by chance in legal wording
_SHORTEST = 3  # words; a shorter sentence, such as "Article 5", belongs to no document in particular
_CACHED_LINES = 8192  # a long document is cut as a whole, and then line by line


def runs_of(words: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    """Each run of so many neighbouring words, in order."""
    return zip(*[words[start:] for start in range(length)], strict=False)


Sentence = tuple[str, int, tuple[Run, ...]]  # its words, how many they are, and its runs


def passages_of(line: str) -> list[list[str]]:
    """The words of each sentence. A line of short parts only, such as a table's row, counts as one."""
    parts = [sentence.split(" ") for sentence in sentences(line)]
    if max(map(len, parts), default=0) < _SHORTEST:
        parts = [[word for part in parts for word in part]]
    return [part for part in parts if len(part) >= _SHORTEST]


@lru_cache(_CACHED_LINES)
def _sentences_of(line: str) -> tuple[Sentence, ...]:
    """A sentence that is shorter than a run is its only one."""
    return tuple(
        (" ".join(words), len(words), tuple(map(hash, runs_of(words, min(RUN, len(words))))))
        for words in passages_of(line)
    )


def has_any(line: str, runs: set[Run]) -> bool:
    return not all(runs.isdisjoint(own) for _, _, own in _sentences_of(line))


class Wording:
    """A text, ready to be compared. Letter case, accents, punctuation and the script of digits do not count."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._sentences = [sentence for line in lines for sentence in _sentences_of(line)]
        self.passages = [text for text, _, _ in self._sentences]
        self.size = sum(size for _, size, _ in self._sentences)  # in words
        self.runs = {run for _, _, runs in self._sentences for run in runs}

    def share_in(self, other: "Wording") -> float:
        """How much of this text the other has, from 0 to 1. One changed word spoils all the runs that it is in."""
        shared = 0.0
        for _, size, runs in () if self.runs.isdisjoint(other.runs) else self._sentences:
            if not other.runs.isdisjoint(runs):
                shared += size * sum(run in other.runs for run in runs) / len(runs)
        return shared / (self.size or 1)

    def words_in(self, other: "Wording") -> int:
        """How many of its words are in a run that the other has."""
        found = 0
        for _, size, runs in self._sentences:
            starts = (start for start, run in enumerate(runs) if run in other.runs)
            found += len({place for start in starts for place in range(start, min(start + RUN, size))})
        return found

    def openings(self) -> list[Run]:
        """The first run of each sentence. An index of these finds any text that has one of the sentences."""
        return [runs[0] for _, _, runs in self._sentences]

    def without(self, runs: set[Run]) -> "Wording":
        """The same text, but that it no longer counts as having these runs."""
        rest = copy(self)
        rest.runs = self.runs - runs
        return rest
