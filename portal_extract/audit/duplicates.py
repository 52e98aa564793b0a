"""The rows of a copy that repeat those of its original: see publish/forms.py."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from portal_extract.audit.passages import Passage
from portal_extract.publish.forms import wording
from portal_extract.text.normalize import normalize

_Key = tuple[str, str]  # the heading, unless the text starts with it, and the normalised text


class OriginalRows:
    """The rows of the preferred forms of a document, by their text. The first that has a text is its original."""

    def __init__(self) -> None:
        self._by_text: dict[_Key, str] = {}
        self._by_section: dict[_Key, list[str]] = {}

    def add(self, passages: list[Passage]) -> None:
        for rows in _by_section(passages):
            for row in rows:
                self._by_text.setdefault(_key(row.heading, row.text), row.id)
            self._by_section.setdefault(_section_key(rows), [row.id for row in rows])

    def match(self, passages: list[Passage]) -> dict[str, str]:
        """The id of the original of each row that has one.

        Two forms can cut one long section at different places. A chunk then points to the one in the same place.
        """
        found = {}
        for rows in _by_section(passages) if self._by_text else ():
            unmatched = {}
            for place, row in enumerate(rows):
                if original := self._by_text.get(_key(row.heading, row.text)):
                    found[row.id] = original
                else:
                    unmatched[row.id] = place
            if unmatched and (others := self._by_section.get(_section_key(rows))):
                found |= {own: others[place * len(others) // len(rows)] for own, place in unmatched.items()}
        return found


def _by_section(passages: list[Passage]) -> Iterator[list[Passage]]:
    """The chunks of each section that was cut, and every other row alone."""
    for _, rows in groupby(passages, lambda row: row.section_id if row.whole else row.id):
        yield list(rows)


def _section_key(rows: list[Passage]) -> _Key:
    return _key(rows[0].heading, rows[0].whole or rows[0].text)


@lru_cache(maxsize=1)  # a row that is a whole section is asked for twice
def _key(heading: str, text: str) -> _Key:
    """The same words under another article are another text."""
    heading, text = normalize(heading), wording(text)
    return "" if text.startswith(heading) else heading, text
