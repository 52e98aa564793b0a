"""Paragraphs picked at random, each with its place in the source."""

import html
import random
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from msgspec import Struct

from portal_extract.audit.rows import link_to
from portal_extract.model import Box, Content, Element
from portal_extract.readers import formats
from portal_extract.store.queries import Queries
from portal_extract.store.records import Publication, Snapshot
from portal_extract.text.decoding import decode

_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1\s*>|\Z)|<[a-z/!][^<>]*>", re.S | re.I)
_NOT_LETTERS = re.compile(r"[\W_]+")
_PIECE = re.compile(r"[^\n]+")
_OPENING = 40  # letters
_LONGEST_EXCERPT = 1000


class Sample(Struct):
    source: str
    link: str
    title: str | None
    page: int | None
    section: str
    text: str
    box: Box | None
    media_type: str
    line: int | None  # of an HTML or text source, found by its wording and not by the reader
    excerpt: str | None  # the source as it stands there
    element: int  # the index among the document's elements
    snapshot: int
    extraction: int


def _paragraphs(store: Queries, publication_id: int, chance: random.Random) -> list[int]:
    elements = store.content(store.extraction(store.publication(publication_id).extraction)).elements
    indexes = [index for index, element in enumerate(elements) if element.type != "Title"]
    chance.shuffle(indexes)
    return indexes


def _draws(store: Queries, access: Sequence[str], chance: random.Random) -> Iterator[tuple[int, int]]:
    """One paragraph of each document before a second of any, so that a long file does not crowd out the rest."""
    documents = store.publication_ids(access)
    chance.shuffle(documents)
    left: dict[int, list[int]] = {}
    while documents:
        for document in documents:
            if document not in left:
                left[document] = _paragraphs(store, document, chance)
            if left[document]:
                yield document, left[document].pop()
        documents = [document for document in documents if left[document]]


def sample(store: Queries, count: int, seed: int | None, access: Sequence[str]) -> list[Sample]:
    @lru_cache(maxsize=16)
    def opened(publication_id: int) -> tuple[Publication, Snapshot, Content, "_SourceText | None"]:
        publication = store.publication(publication_id)
        snapshot, content = (
            store.snapshot(publication.snapshot),
            store.content(store.extraction(publication.extraction)),
        )
        is_text = snapshot.media_type in (formats.HTML, formats.TEXT)
        return publication, snapshot, content, _SourceText(store.blob(snapshot.sha256), snapshot) if is_text else None

    samples = []
    with store.errors():
        for publication_id, index in islice(_draws(store, access, random.Random(seed)), count):
            publication, snapshot, content, source = opened(publication_id)
            element, url = content.elements[index], publication.url
            line, excerpt = (source and source.find(element)) or (None, None)
            place = (url, link_to(url, snapshot.media_type, element), content.title, element.page, element.section)
            shown = (element.text, element.box, snapshot.media_type, line, excerpt)
            samples.append(Sample(*place, *shown, index, publication.snapshot, publication.extraction))
    return samples


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


class _SourceText:
    """The letters of a source, each traceable to its place."""

    def __init__(self, data: bytes, snapshot: Snapshot) -> None:
        self._source = bare = decode(data, snapshot.content_type)
        is_html = snapshot.media_type == formats.HTML
        if is_html:
            bare = _MARKUP.sub(lambda markup: "\n" * len(markup[0]), bare)
        self._pieces = list(_PIECE.finditer(bare))
        letters = [_letters(html.unescape(piece[0]) if is_html else piece[0]) for piece in self._pieces]
        self._letters, self._ends = "".join(letters), list(accumulate(map(len, letters)))

    def find(self, element: Element) -> tuple[int, str] | None:
        """Hidden text or a generated number can interrupt the wording, so failing the whole its opening will do."""
        whole = _letters(element.text.removeprefix(element.marker))
        for sought in (whole, whole[:_OPENING], whole[: _OPENING // 2], whole[-_OPENING // 2 :]):
            if sought and (position := self._letters.find(sought)) >= 0:
                first, last = (self._pieces[bisect_right(self._ends, position + n)] for n in (0, len(sought) - 1))
                excerpt = self._source[first.start() : last.end()].strip()
                shown = excerpt if len(excerpt) <= _LONGEST_EXCERPT else excerpt[:_LONGEST_EXCERPT] + " …"
                return self._source.count("\n", 0, first.start()) + 1, shown
        return None
