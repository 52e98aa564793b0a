"""Whether one text quotes another. Two texts share wording if they have the same run of words in a sentence."""

from collections.abc import Iterable, Sequence
from copy import copy

from portal_extract.publish.wording import sentences

Run = tuple[str, ...]
RUN = 5  # words; shorter runs recur by chance in legal wording
_SHORTEST = 3  # words; a shorter sentence, such as "Article 5", belongs to no document in particular


def runs_of(words: Sequence[str], length: int = RUN) -> list[Run]:
    """Each run of so many neighbouring words, in order."""
    return list(zip(*(words[start:] for start in range(length)), strict=False))


def passages_of(line: str) -> list[list[str]]:
    """The words of each sentence. A line of short parts only, such as a table's row, counts as one."""
    parts = [sentence.split(" ") for sentence in sentences(line)]
    if max(map(len, parts), default=0) < _SHORTEST:
        parts = [[word for part in parts for word in part]]
    return [part for part in parts if len(part) >= _SHORTEST]


def _runs(passage: list[str]) -> list[Run]:
    return runs_of(passage) or [tuple(passage)]


class Wording:
    """A text, ready to be compared. Letter case, accents, punctuation and the script of digits do not count."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.passages = [passage for line in lines for passage in passages_of(line)]
        self.runs = {run for passage in self.passages for run in _runs(passage)}

    def share_in(self, other: "Wording") -> float:
        """How much of this text the other has, from 0 to 1. One changed word spoils all the runs that it is in."""
        shared = 0.0
        for passage in () if self.runs.isdisjoint(other.runs) else self.passages:
            runs = _runs(passage)
            shared += len(passage) * sum(run in other.runs for run in runs) / len(runs)
        return shared / (self.size() or 1)

    def words_in(self, other: "Wording") -> int:
        """How many of its words are in a run that the other has."""
        found = 0
        for passage in self.passages:
            shared = ((start, run) for start, run in enumerate(_runs(passage)) if run in other.runs)
            found += len({place for start, run in shared for place in range(start, start + len(run))})
        return found

    def size(self) -> int:
        return sum(map(len, self.passages))

    def openings(self) -> set[Run]:
        """The first run of each sentence. An index of these finds any text that has one of the sentences."""
        return {tuple(passage[:RUN]) for passage in self.passages}

    def without(self, runs: set[Run]) -> "Wording":
        """The same text, but that it no longer counts as having these runs."""
        rest = copy(self)
        rest.runs = self.runs - runs
        return rest
