"""Cutting a document into what one row holds: a section, a chunk or an element, each with a lasting id."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.chunk_size import SMALLEST_ROOM, ChunkSize
from portal_extract.model import Content, Element
from portal_extract.reasons import Obsolete
from portal_extract.store.records import Publication, superseded_sections
from portal_extract.text.chunks import context_of, split_section
from portal_extract.text.openers import REPEALED, read_opener
from portal_extract.text.render import plain_text
from portal_extract.text.repeal import is_repealed_article
from portal_extract.text.sections import SEPARATOR, article_of, split_sections

RowUnit = Literal["section", "chunk", "element"]
_SHRINK = 0.9  # each new try at a size, when a measure finds the chunks too long
_LONGEST_NAME = 120  # characters: a heading this long is a paragraph in a heading style
_SENTENCE = re.compile(r"\w\W+\w+\W+\w+\W+\w+[.!؛;]$")
_WORD = re.compile(r"[^\W_]")


class Passage(Struct, gc=False):
    """The part of a document that one row holds."""

    id: str
    section_id: str
    section: str
    elements: list[Element]
    text: str
    complete: bool
    article: str | None
    obsolete: Obsolete | None
    context: str = ""  # of a chunk: its mark if it is obsolete, the title and the path
    whole: str = ""  # of a chunk that is a part of its section: all of the section's text

    @property
    def heading(self) -> str:
        return self.section.rpartition(SEPARATOR)[2]

    @property
    def last_page(self) -> int | None:
        pages = [piece.page for element in self.elements for piece in element.boxes or [element] if piece.page]
        return max(pages, default=None)

    @property
    def doubtful(self) -> list[str]:
        return [word for element in self.elements for word in element.doubtful]

    @property
    def embedding_text(self) -> str:
        return f"{self.context}\n{self.text}" if self.context else self.text


class _Ids:
    """Ids from a parent's id and a name. Repeats of a name are told apart by their order."""

    def __init__(self, parent: str) -> None:
        self._parent = parent
        self._seen: Counter[str] = Counter()

    def next(self, name: str) -> str:
        self._seen[name] += 1
        return _row_id(self._parent, self._seen[name], name)


def _row_id(parent: str, repeat: int, name: str) -> str:
    return hashlib.sha256(f"{parent}\0{repeat}\0{name}".encode()).hexdigest()[:32]


class Sections:
    """The sections of a version. Each is made when it is asked for, since a search needs few of them."""

    def __init__(self, publication: Publication, content: Content) -> None:
        self._publication, self._content = publication, content
        self._elements = split_sections(content.elements)
        self._superseded = superseded_sections(publication.superseded)
        seen: defaultdict[str, int] = defaultdict(int)
        self._names = []  # what each id is made from, and which repeat of it this is
        for elements in self._elements:
            name = content.section_keys.get(elements[0].section, elements[0].section)
            seen[name] += 1
            self._names.append((seen[name], name))

    def __len__(self) -> int:
        return len(self._elements)

    def __getitem__(self, number: int) -> Passage:
        elements, own = self._elements[number], _row_id(self._publication.url, *self._names[number])
        complete = not self._content.gaps or all(element.type != "Gap" for element in elements)
        obsolete = "superseded" if number in self._superseded else self._publication.obsolete
        if obsolete is None and is_repealed_article(elements):
            obsolete = "repealed"
        first = elements[0]
        return Passage(own, own, first.section, elements, plain_text(elements), complete, article_of(first), obsolete)

    def first_element(self, number: int) -> int:
        """Its place among the elements of the document."""
        return sum(map(len, self._elements[:number]))


def elements_of(sections: list[Passage]) -> Iterator[Passage]:
    for section in sections:
        ids = _Ids(section.id)
        for element in section.elements:
            yield replace(section, id=ids.next(element.text), elements=[element], text=element.text)


def chunks_of(sections: list[Passage], title: str | None, size: ChunkSize) -> Iterator[Passage]:
    for section in _with_text(sections):
        yield from _chunks(section, title, size.most) if size.length is len else _measured(section, title, size)


def _chunks(section: Passage, title: str | None, max_chars: int) -> list[Passage]:
    mark = f"[{section.obsolete}] " if section.obsolete else ""
    context = (mark + context_of(title, section.section, max_chars // 2 - 1 - len(mark))).rstrip()
    ids = _Ids(section.id)
    parts = split_section(section.elements, max_chars - len(context) - bool(context))
    cut = replace(section, context=context, whole=plain_text(section.elements) if len(parts) > 1 else "")
    return [replace(cut, id=ids.next(""), elements=part, text=plain_text(part)) for part in parts]


def _measured(section: Passage, title: str | None, size: ChunkSize) -> list[Passage]:
    """Cut by characters, and again with fewer until the measure finds every chunk short enough."""
    max_chars = 2 * (len(plain_text(section.elements)) + len(section.section) + len(title or "") + SMALLEST_ROOM)
    while True:
        chunks = _chunks(section, title, max_chars)
        too_long = [
            (text, length) for each in chunks if (length := size.length(text := each.embedding_text)) > size.most
        ]
        if not too_long or max_chars == 2 * SMALLEST_ROOM:
            return chunks
        would_fit = min(len(text) * size.most // length for text, length in too_long)
        max_chars = max(min(would_fit, int(max_chars * _SHRINK)), 2 * SMALLEST_ROOM)


def possible_chunk_ids(sections: list[Passage]) -> Iterator[str]:
    """The ids that chunks of any size can have."""
    for section in sections:
        # A larger size can move the cuts, but never doubles their number.
        ids, most = _Ids(section.id), 2 * len(split_section(section.elements, SMALLEST_ROOM)) + 2
        yield from (ids.next("") for _ in range(most))


def _with_text(sections: list[Passage]) -> list[Passage]:
    """Leave out the sections that are only a heading. Their words stay, in a path or in a neighbour's text."""
    kept: list[Passage] = []
    carried: list[Element] = []
    for section, following in pairwise([*sections, None]):
        assert section
        is_parent = following is not None and following.section.startswith(section.section + SEPARATOR)
        is_in_paths = is_parent and not section.heading.endswith("…")
        has_text = any(element.type != "Title" and _WORD.search(element.text) for element in section.elements)
        if has_text or (_is_statement(section.text) and not is_in_paths):
            kept.append(replace(section, elements=carried + section.elements))
            carried = []
        elif not is_parent and not _is_empty_article(section):
            carried += section.elements
    if kept:
        kept[-1].elements += carried
    return kept or sections[-1:]


def _is_statement(heading: str) -> bool:
    """Whether it says something by itself: a whole sentence, or "Article 8 (repealed)"."""
    return len(heading) >= _LONGEST_NAME or bool(_SENTENCE.search(heading) or REPEALED.search(heading))


def _is_empty_article(section: Passage) -> bool:
    """Its heading must not be read as that of the next article's text."""
    return bool((opener := read_opener(section.heading)) and opener.number)
