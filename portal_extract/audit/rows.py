"""A document as rows for an index: one for each section, chunk or element."""

from functools import cached_property
from typing import Any
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.chunk_size import ChunkSize
from portal_extract.audit.passages import Passage, RowUnit, Sections, chunks_of, elements_of, possible_chunk_ids
from portal_extract.model import Box, Element, ElementType
from portal_extract.publish.documents import StoredDocument, document_of
from portal_extract.readers import formats
from portal_extract.reasons import Obsolete, Reason
from portal_extract.store.database import Database
from portal_extract.store.records import Publication
from portal_extract.text.normalize import normalize
from portal_extract.text.render import markdown


class Citation(Struct, gc=False):
    """Where a passage stands. Nothing here moves when another part of the document is amended, but its date."""

    id: str
    source: str
    page: int | None
    section: str
    updated_at: str | None
    access_level: str | None
    audiences: list[str]
    stale: bool
    linked: bool
    link: str
    title: str | None
    language: str | None
    complete: bool  # false if its section holds a gap
    stale_since: str | None
    stale_reason: Reason | None
    linked_from: list[str]
    article: str | None  # its number in plain digits
    last_page: int | None
    obsolete: Obsolete | None


_OF_PASSAGE = {"id", "section", "complete", "article", "last_page", "obsolete"}
_OF_DOCUMENT = set(Citation.__struct_fields__) - _OF_PASSAGE - {"page", "link"}


class Excerpt(Citation, gc=False):
    """A passage, for someone who reads it."""

    text: str
    doubtful: list[str]  # its numbers and words that may have been misread


class SectionRow(Citation, gc=False):
    previous: str | None  # the id of the row before it: unlike a position, it survives an insertion further up
    changed_at: str | None
    duplicate_of: str | None
    text: str
    markdown: str
    search_text: str


class ChunkRow(SectionRow, gc=False):
    section_id: str
    embedding_text: str


class ElementRow(SectionRow, gc=False):
    section_id: str
    type: ElementType
    anchor: str | None
    rows: list[list[str]] | None
    box: Box | None
    confidence: float | None


class PublishedVersion:
    """One version of a document, opened to be cut into rows."""

    def __init__(self, store: Database, publication: Publication) -> None:
        self.publication, self._store = publication, store
        self._content = store.content(store.extraction(publication.extraction))
        # A citation needs no text, and rendering that of a long law would take most of a search's time.
        self._cited = document_of(store, publication, replace(self._content, elements=[]))

    @cached_property
    def document(self) -> StoredDocument:
        return document_of(self._store, self.publication, self._content)

    @cached_property
    def numbered(self) -> Sections:
        return Sections(self.publication, self._content)

    def sections(self) -> list[Passage]:
        return [self.numbered[number] for number in range(len(self.numbered))]

    def passages(self, by: RowUnit, size: ChunkSize) -> list[Passage]:
        sections = self.sections()
        if by == "chunk":
            return list(chunks_of(sections, self._cited.title, size))
        return sections if by == "section" else list(elements_of(sections))

    def row_ids(self) -> dict[str, list[str]]:
        """Every id that an index can hold of this version, by unit and whatever the size of its chunks."""
        sections = self.sections()
        return {
            "document": [self.publication.url],
            "section": [section.id for section in sections],
            "chunk": list(possible_chunk_ids(sections)),
            "element": [element.id for element in elements_of(sections)],
        }

    def cite(self, passage: Passage, place: Element) -> dict[str, Any]:
        """The fields of a Citation."""
        document = self._cited
        fields = {name: getattr(document, name) for name in _OF_DOCUMENT}
        fields |= {name: getattr(passage, name) for name in _OF_PASSAGE}
        return fields | {"page": place.page, "link": link_to(document.source, document.media_type, place)}

    def excerpt(self, passage: Passage) -> Excerpt:
        return Excerpt(**self.cite(passage, passage.elements[0]), text=passage.text, doubtful=passage.doubtful)

    def row(self, by: RowUnit, passage: Passage, **relations: str | None) -> SectionRow:
        """`relations` are the fields that depend on other rows: `previous`, `changed_at` and `duplicate_of`."""
        first, text = passage.elements[0], passage.text
        fields: dict[str, Any] = {**self.cite(passage, first), **relations}
        fields |= {"text": text, "markdown": markdown(passage.elements), "search_text": normalize(text)}
        if by == "section":
            return SectionRow(**fields)
        if by == "chunk":
            return ChunkRow(**fields, section_id=passage.section_id, embedding_text=passage.embedding_text)
        own = {name: getattr(first, name) for name in ("type", "anchor", "rows", "box", "confidence")}
        return ElementRow(**fields, section_id=passage.section_id, **own)


def link_to(url: str, media_type: str | None, element: Element) -> str:
    """A URL that a browser opens at the element's page or anchor."""
    if "#" in url:  # a file in a ZIP archive, which a browser can only download
        return url
    if media_type == formats.PDF and element.page:
        return f"{url}#page={element.page}"
    if media_type == formats.HTML and element.anchor:
        return f"{url}#{quote(element.anchor, safe='/:?@!$&*+,;=')}"
    return url
