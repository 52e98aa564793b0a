"""Lines that were seen to move by themselves, such as counters, clocks and rotating links. No wording is known ahead.

A line is watched from the crawl in which it changes. It is learned once it has changed in three crawls in a row, or
between the fetches of one crawl. From then on its moving part is left out, until it has stood still for a week.
"""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from portal_extract.model import Content, Removal
from portal_extract.publish.cutting import with_lines_replaced
from portal_extract.publish.line_pairs import Line, pair_lines
from portal_extract.publish.moving_parts import FEWEST_WORDINGS, moving_spans, shape, without
from portal_extract.publish.wording import flat, lines_of
from portal_extract.store.records import MovingLine

_CHANGES_IN_A_ROW = 3
# A fee that was corrected on three nights in a row is learned too. It must not stay out for ever.
_STILL_CRAWLS = 7
_WORDINGS_KEPT = 8
_WHY = "it was seen to change by itself"


def plain_lines(content: Content) -> list[Line]:
    return [Line(line.type, line.text) for line in lines_of(content)]


def as_fetched(delivered: Content, watched: Iterable[MovingLine]) -> list[Line]:
    """The lines of a text before anything was left out of it."""
    lines = plain_lines(delivered)
    for line in sorted(watched, key=lambda line: line.number):
        if line.rest is not None:
            lines[line.number : line.number + bool(line.rest)] = [Line(line.type, line.text)]
    return lines


class Watch:
    """Follows the watched lines of one page from its last text to a new one."""

    def __init__(self, old: Sequence[Line], watched: Iterable[MovingLine], new: Sequence[Line], *, ages: bool) -> None:
        """`ages` is false for a replay, which sees the same bytes again and learns nothing about time."""
        self._new, self._ages = new, ages
        self.lines: dict[int, MovingLine] = {}  # by their numbers in the new text
        self.has_released = False  # a line has stood still for so long that it is delivered again
        known, pairs = {line.number: line for line in watched}, pair_lines(old, new)
        moved = {number for before, number in pairs.successors.items() if old[before] != new[number]}
        for before, number in pairs.successors.items():
            line = known.get(before)
            if line and number not in moved and moved & {number - 1, number + 1} and _may_rotate(line):
                self.lines[number] = replace(line, number=number, still=1)  # chance may leave one link in its place
            elif old[before].text == new[number].text:
                self._stood_still(line, number)
            elif new[number].type != "Gap":
                self._moved(line or _first_seen(before, old[before]), number)
        for before, numbers in pairs.candidates.items():
            if (line := known.get(before)) and line.is_learned:
                # Text was added beside it. All are delivered, and the next crawl shows which of them moves.
                for number in (each for each in numbers if new[each].type == line.type):
                    self.lines[number] = replace(line, number=number, text=new[number].text, still=0, rest=None)

    def _stood_still(self, line: MovingLine | None, number: int) -> None:
        if line is None or (self._ages and line.rest is None):
            return
        if line.still + 1 >= _STILL_CRAWLS and self._ages:
            self.has_released = True
        else:
            self.lines[number] = replace(line, number=number, still=line.still + 1 if self._ages else line.still)

    def _moved(self, line: MovingLine, number: int) -> None:
        kind, text = self._new[number]
        if line.is_learned and line.rest is None and _is_edit(line, text):
            line = replace(line, seen=[line.text], is_learned=False)  # a rule took its place, and was then amended
        seen = _wordings(line, text)
        spans = moving_spans(seen, text, line.text) if line.is_learned or len(seen) > _CHANGES_IN_A_ROW else []
        is_new_wording = line.rest is not None or shape(text) != shape(line.text)
        if line.is_learned and is_new_wording and not moving_spans(line.seen, text, line.text):
            spans = []  # it is delivered this time, even if it shows that more of the line moves
        rest = without(text, spans, line.first) if spans else None
        self.lines[number] = MovingLine(number, kind, text, seen, line.first, line.is_learned or bool(spans), rest=rest)

    @property
    def has_unexplained(self) -> bool:
        """Whether a line has changed that is not left out. Another fetch may show that it moves."""
        return any(line.rest is None for line in self.lines.values())

    def differs_from(self, again: Sequence[Line]) -> bool:
        """Whether such a line reads otherwise in another fetch."""
        texts = {line.text for line in again}
        return any(line.rest is None and line.text not in texts for line in self.lines.values())

    def learn_from(self, *fetches: Sequence[Line]) -> None:
        """Learn the lines that have another wording in each of these fetches of the same crawl."""
        wordings = {number: [line.text] for number, line in enumerate(self._new) if line.type != "Gap"}
        for again in fetches:
            for number, other in pair_lines(self._new, again).successors.items():
                wordings.get(number, []).append(again[other].text)
        for number, seen in wordings.items():
            known = self.lines.get(number)
            is_left_out = known is not None and known.rest is not None
            if not is_left_out and len(set(seen)) >= FEWEST_WORDINGS and (spans := moving_spans(seen, *seen[:2])):
                line = known or _first_seen(number, self._new[number])
                rest = without(seen[0], spans, line.first)
                self.lines[number] = replace(line, seen=seen, is_learned=True, still=0, rest=rest)

    def spare(self, is_kept: Callable[[MovingLine], bool]) -> None:
        self.lines = {number: line for number, line in self.lines.items() if not is_kept(line)}

    @property
    def left_out(self) -> dict[int, str]:
        """What is delivered of each line that is not delivered whole."""
        return {number: line.rest for number, line in self.lines.items() if line.rest is not None}

    def is_all_that_differs(self, other: Sequence[Line]) -> bool:
        """Whether another text differs from the new one only in what is left out."""
        left_out, successors = self.left_out, pair_lines(other, self._new).successors
        theirs = []
        for before, (kind, text) in enumerate(other):
            line = self.lines[successors[before]] if successors.get(before) in left_out else None
            theirs.append((kind, without(text, moving_spans(line.seen, text, line.text), line.first) if line else text))
        ours = [(kind, left_out.get(number, text)) for number, (kind, text) in enumerate(self._new)]
        return [line for line in theirs if line[1]] == [line for line in ours if line[1]]


def _first_seen(number: int, line: Line) -> MovingLine:
    return MovingLine(number, line.type, line.text, [line.text], line.text)


def _wordings(line: MovingLine, text: str) -> list[str]:
    """Those that show what moves in a line, now that it has changed to this text."""
    if not line.is_learned:
        return [*line.seen[-_CHANGES_IN_A_ROW:], text]
    if moving_spans(line.seen, text, line.text) or set(map(shape, line.seen)) == {shape(text)}:
        return line.seen
    seen = [*line.seen[-_WORDINGS_KEPT:], text]
    latest = seen[-FEWEST_WORDINGS:]
    return latest if moving_spans(latest, text, line.text) else seen  # it was amended, and a part goes on moving


def _may_rotate(line: MovingLine) -> bool:
    return not (line.is_learned or line.still) and is_other_item(line)


def is_other_item(line: MovingLine) -> bool:
    """An amendment keeps some words of a list item. A link that rotates into its place need not."""
    return line.type == "ListItem" and set(flat(line.seen[-2]).split()).isdisjoint(flat(line.text).split())


def _is_edit(line: MovingLine, text: str) -> bool:
    """Whether a text keeps most words of the line, although its earlier wordings had none in common."""
    old, new = set(flat(line.text).split()), set(flat(text).split())
    always = old.intersection(*(flat(each).split() for each in line.seen))
    return len((old & new) - always) * 2 > len(old)


def cut(content: Content, left_out: dict[int, str]) -> tuple[Content, list[Removal]]:
    """The content with only the rest of these lines, and the removals that log them."""
    lines = (line for number, line in enumerate(lines_of(content)) if number in left_out)
    removals = [Removal("volatile", line.section, _WHY, line.text) for line in lines]
    return with_lines_replaced(content, left_out), removals
