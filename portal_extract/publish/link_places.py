"""Which lines of a page stand beside a link, and how closely."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache

from portal_extract.publish.wording import TextLine
from portal_extract.text.openers import is_article_heading


class Place(IntEnum):
    """The higher it is, the surer that a line speaks for the link's target."""

    APART = 0
    CITING = 1  # the link is inside the line, or is the line after it, as "Read more" is
    FOLLOWING = 2  # the link starts the line, or is a line above it
    HEADED = 3  # the link is the heading above it


class LinkPlaces:
    def __init__(self, lines: list[TextLine], links: Iterable[tuple[str, str]]) -> None:
        """`links` has the target and the text of each link in the page's content, in order."""
        self.lines = lines
        whole: defaultdict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            whole[line.text].append(number)
        self.names: defaultdict[str, list[str]] = defaultdict(list)  # by target
        self.link_lines: dict[int, str] = {}  # the lines that are one link and no more, each with its target
        seen = Counter[str]()
        for target, name in links:
            self.names[target].append(name)
            if same := whole.get(name):  # links that read alike, such as "Read more", go with their lines in order
                self.link_lines[same[min(seen[name], len(same) - 1)]] = target
                seen[name] += 1
        self._lines_of: defaultdict[str, list[int]] = defaultdict(list)
        for number, target in self.link_lines.items():
            self._lines_of[target].append(number)
        self.near = cache(self._near)

    def _near(self, target: str) -> dict[int, Place]:
        """By number, the lines beside the links to a target."""
        found: dict[int, Place] = {}
        for number, place in self._places(target):
            if self.lines[number].type != "Title" and number not in self.link_lines:
                found[number] = max(place, found.get(number, Place.APART))
        return found

    def _places(self, target: str) -> Iterator[tuple[int, Place]]:
        starts = list(self._lines_of.get(target, ()))
        for name in set(self.names.get(target, ())) - {self.lines[number].text for number in starts} - {""}:
            for number, line in enumerate(self.lines):
                if name in line.text:
                    yield number, Place.FOLLOWING if line.text.startswith(name) else Place.CITING
                if line.type == "Title" and (name.startswith(line.text) or line.text.startswith(name)):
                    starts.append(number)  # a card that is one link, or a heading with a date after its link
        for start in starts:
            yield from self._around(start, target)

    def _around(self, start: int, target: str) -> Iterator[tuple[int, Place]]:
        """Of a line that is a link."""
        is_heading = self.lines[start].type == "Title"
        if start and not is_heading:
            yield start - 1, Place.CITING
        for number in range(start + 1, len(self.lines)):
            line = self.lines[number]
            if line.type == "Title" and number == start + 1 and is_article_heading(line.text):
                continue  # a text that is shown in full may begin with the heading of its first article
            if line.type == "Title" or (number in self.link_lines and not is_heading):
                break
            yield number, Place.HEADED if is_heading else Place.FOLLOWING
            if self.link_lines.get(number) == target:
                break
