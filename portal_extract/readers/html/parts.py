"""A text that a portal spreads over several pages. Its snapshot holds each page's bytes as they came, in order."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from portal_extract.model import Element, Options, Problem, Reading, Removal, Source
from portal_extract.utils.urls import readable

_MARK = b"\n<!--portal-extract: next part "
SEPARATOR_LINES = 2  # the line breaks in the comment between two parts
_SEPARATOR = re.compile(re.escape(_MARK) + rb"(https?://[^\s<>]+) -->\n")


def join_parts(first: bytes, later: Sequence[tuple[str, bytes]]) -> bytes:
    """`later` gives each further part's URL and bytes."""
    return first + b"".join(_MARK + url.encode() + b" -->\n" + data for url, data in later)


def has_parts(data: bytes) -> bool:
    return _MARK in data


def split_parts(source: Source) -> list[Source]:
    first, *rest = _SEPARATOR.split(source.data)
    later = zip(rest[::2], rest[1::2], strict=True)
    return [
        replace(source, data=first),
        *(replace(source, url=url.decode(errors="replace"), data=data) for url, data in later),
    ]


def read_parts(source: Source, options: Options, read_page: Callable[[Source, Options], Reading]) -> Reading:
    """One reading of all the parts, so that an article goes on from one part into the next."""
    first, *later = split_parts(source)
    whole = read_page(first, options)
    frame = list(whole.elements)
    for part in later:
        reading, name = read_page(part, options), readable(part.url)
        own, repeated = _without_frame(reading.elements, frame, is_grid="#" in part.url)
        whole.elements += (replace(element, anchor=None) for element in own)  # its anchors are not on the first page
        whole.removed += (replace(removal, where=f"{removal.where} in {name}") for removal in reading.removed)
        whole.removed += (Removal("furniture", name, "repeated from the first part", each.text) for each in repeated)
        whole.gaps += reading.gaps
        whole.unread_share += (reading.unread_share - whole.unread_share) * len(own) / max(len(whole.elements), 1)
        whole.hidden_links += reading.hidden_links
        whole.left_out += reading.left_out
        if reading.problem and not whole.problem:
            whole.problem = Problem(reading.problem.reason, f"in its part {name}: {reading.problem.message}")
    return whole


def _without_frame(
    elements: list[Element], first: list[Element], *, is_grid: bool
) -> tuple[list[Element], list[Element]]:
    """A later part's own elements, and those that repeat the start of the first part, such as its title.

    A grid's pages have no address, and the text after the grid is the same on each.
    """
    start = _shared(elements, first)
    end = len(elements) - (_shared(elements[start:][::-1], first[::-1]) if is_grid else 0)
    return elements[start:end], elements[:start] + elements[end:]


def _shared(ours: list[Element], theirs: list[Element]) -> int:
    pairs = zip(ours, theirs, strict=False)
    return len(list(takewhile(lambda pair: (pair[0].type, pair[0].text) == (pair[1].type, pair[1].text), pairs)))
