"""The notification of a change that may be a new page's counter waits until the next crawls have shown which it is.

The change itself is published at once. If its line stands still, and so is an amendment, it is notified a crawl late.
"""

from collections import Counter

from portal_extract.publish.line_pairs import Line
from portal_extract.publish.moving_parts import shape
from portal_extract.publish.run import OpenRun
from portal_extract.publish.validators import WEEK
from portal_extract.publish.volatile import is_other_item, plain_lines
from portal_extract.store.records import MovingLine, Page, Publication


class LikelyNoise:
    def __init__(self, run: OpenRun) -> None:
        self._run = run
        learned = (line for page in run.pages.values() for line in _watched(page) if line.rest is not None)
        self._shapes = {Line(line.type, shape(text)) for line in learned for text in (line.text, *line.seen)}

    def changed_lines(self, page: Page, before: Publication) -> set[int]:
        """The numbers of the lines that changed, if all of them are like lines that move by themselves elsewhere."""
        if not (self._run.kind == "crawl" and page.age < WEEK and page.watched and page.has_text):
            return set()
        lines = self._like_noise(page)
        old, new = (plain_lines(self._run.texts.content(each.extraction)) for each in (before, page))
        changed = Counter(now for was, now in zip(old, new, strict=False) if was != now)
        is_all = len(old) == len(new) and changed and changed <= Counter(Line(each.type, each.text) for each in lines)
        return {line.number for line in lines} if is_all else set()

    def _like_noise(self, page: Page) -> list[MovingLine]:
        lines = [line for line in _watched(page) if line.rest is None and _never_stood_still(line, page)]
        # Links rotate through more wordings than other pages have seen, so a known one speaks for its neighbours.
        has_known_item = any(line.type == "ListItem" and self._is_known(line) for line in lines)
        return [line for line in lines if self._is_known(line) or (has_known_item and is_other_item(line))]

    def _is_known(self, line: MovingLine) -> bool:
        return any(Line(line.type, shape(text)) in self._shapes for text in line.seen[-2:])


def _watched(page: Page) -> list[MovingLine]:
    return page.watched.lines if page.watched else []


def _never_stood_still(line: MovingLine, page: Page) -> bool:
    """Chance may leave a rotating link in its place."""
    return len(line.seen) >= page.age or line.type == "ListItem"


def still_awaited(page: Page) -> set[int] | None:
    """Those of its awaited lines that are not learned yet. None if one has stood still, which is news."""
    watched = {line.number: line for line in _watched(page)}
    if not watched.keys() >= set(page.awaited):
        return None
    return {number for number in page.awaited if watched[number].rest is None}
