"""Paragraphs picked at random, each with its place in the source."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from portal_extract.audit.arguments import finished_run, recorded_config
from portal_extract.audit.history import Evidence, evidence_of, source_of
from portal_extract.audit.rows import link_to
from portal_extract.audit.source_excerpts import PageExcerpts, TextExcerpts
from portal_extract.model import Box, PageBox
from portal_extract.readers import containers, formats
from portal_extract.store.queries import Queries
from portal_extract.store.records import Publication

_LONGEST_EXCERPT = 3000


class Sample(Struct):
    source: str
    link: str
    title: str | None
    page: int | None
    section: str
    text: str
    box: Box | None
    media_type: str
    line: int | None  # of an HTML or text source
    excerpt: str | None  # the words that the source has there, by a second parser, hidden ones included
    element: int  # the index among the document's elements
    snapshot: int
    extraction: int
    boxes: tuple[PageBox, ...] = ()
    where: str | None = None  # its place in an Office file
    is_recognised: bool = False


def _paragraphs(store: Queries, publication: Publication, chance: random.Random) -> list[int]:
    elements = store.content(store.extraction(publication.extraction)).elements
    indexes = [index for index, element in enumerate(elements) if element.type not in ("Title", "Gap")]
    chance.shuffle(indexes)
    return indexes


def _draws(store: Queries, documents: list[Publication], chance: random.Random) -> Iterator[tuple[Publication, int]]:
    """One paragraph of each document before a second of any, so that a long file does not crowd out the rest."""
    chance.shuffle(documents)
    left: dict[str, list[int]] = {}
    while documents:
        for document in documents:
            if document.url not in left:
                left[document.url] = _paragraphs(store, document, chance)
            if left[document.url]:
                yield document, left[document.url].pop()
        documents = [document for document in documents if left[document.url]]


def _excerpts(store: Queries, snapshot: int, evidence: Evidence) -> PageExcerpts | TextExcerpts | None:
    media_type = evidence.snapshot.media_type
    if media_type in containers.WEB_DOCUMENTS:
        from portal_extract.readers.office.web_archive import as_page

        return PageExcerpts(*as_page(source_of(store, snapshot), media_type, evidence.options))
    if media_type == formats.HTML:
        return PageExcerpts(source_of(store, snapshot), evidence.options)
    return TextExcerpts(source_of(store, snapshot)) if media_type == formats.TEXT else None


def sample(store: Queries, count: int, seed: int | None, access: Sequence[str], run: int | None) -> list[Sample]:
    """From the export as it was after `run`, or as it is now."""

    @lru_cache(maxsize=16)
    def opened(snapshot: int, extraction: int) -> tuple[Evidence, PageExcerpts | TextExcerpts | None]:
        evidence = evidence_of(store, snapshot, extraction, recorded_config(store))
        return evidence, _excerpts(store, snapshot, evidence)

    samples = []
    with store.errors():
        documents = [
            each for each in store.published(finished_run(store, run)) if not access or {*each.labels} & {*access}
        ]
        for document, index in islice(_draws(store, documents, random.Random(seed)), count):
            evidence, excerpts = opened(document.snapshot, document.extraction)
            element, media_type = evidence.content.elements[index], evidence.snapshot.media_type
            is_recognised = element.confidence is not None  # from a picture, so the markup does not have it
            line, excerpt = (excerpts and not is_recognised and excerpts.of(index, element)) or (None, None)
            if excerpt and len(excerpt) > _LONGEST_EXCERPT:
                excerpt = excerpt[:_LONGEST_EXCERPT] + " …"
            samples.append(
                Sample(
                    source=document.url,
                    link=link_to(document.url, media_type, element),
                    title=evidence.content.title,
                    page=element.page,
                    section=element.section,
                    text=element.text,
                    box=element.box,
                    media_type=media_type,
                    line=line,
                    excerpt=excerpt,
                    element=index,
                    snapshot=document.snapshot,
                    extraction=document.extraction,
                    boxes=element.boxes,
                    where=element.where,
                    is_recognised=is_recognised,
                )
            )
    return samples
