"""Search of the current documents, by keywords or by a question."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from portal_extract.audit.passages import Passage
from portal_extract.audit.query import Marks, SearchQuery
from portal_extract.audit.ranking import ranked
from portal_extract.audit.rows import Excerpt, PublishedVersion
from portal_extract.errors import StoreError
from portal_extract.model import Element
from portal_extract.store.queries import Queries
from portal_extract.store.search_reader import open_index
from portal_extract.text.sections import located
from portal_extract.text.sentences import names_exceptions, qualifies


class Hit(Excerpt, gc=False):
    """A section, under the id that `export --by section` gives it. `page` and `link` are those of the snippet."""

    snippet: str
    marks: Marks  # where the snippet has the words that were sought
    exceptions: list[str]  # the section's exceptions and notes after the snippet, which may overrule it
    snapshot: int
    extraction: int
    element: int  # the snippet's element, counted from 0 in the document
    row: int | None  # and its row, in a table


def search(store: Queries, text: str, access: Sequence[str], limit: int, offset: int) -> list[Hit]:
    query = SearchQuery(text)
    opened = cache(lambda publication: PublishedVersion(store, store.publication(publication)))
    hits = []
    with open_index(store, access) as index:
        found = ranked(index, query, offset + limit)
    for publication_id, number in found[offset : offset + limit]:
        version = opened(publication_id)
        if number >= len(version.numbered):
            raise StoreError("the search index does not match the texts; `portal-extract search --reindex` rebuilds it")
        hits.append(_hit(query, version, version.numbered[number], version.numbered.first_element(number)))
    return hits


def _exceptions(elements: Sequence[Element]) -> list[str]:
    """Those after the first element. A bare "Exception" comes with the paragraph under it."""
    return [each.text for before, each in pairwise(elements) if qualifies(each.text) or names_exceptions(before.text)]


def _hit(query: SearchQuery, version: PublishedVersion, section: Passage, first_element: int) -> Hit:
    def worth(place: int) -> tuple[int, bool]:
        element = section.elements[place]
        if query.article and query.article == section.article:  # its start says more than the words of its name
            return 0, element.type != "Title"
        return query.terms_in(element.text), element.type != "Title"

    place = max(range(len(section.elements)), key=worth)
    element = section.elements[place]
    lines = element.text.split("\n")
    row = max(range(len(lines)), key=lambda row: query.terms_in(lines[row])) if len(lines) > 1 else 0
    snippet, offset = query.snippet(lines[row])
    return Hit(
        **version.cite(section, located(element, sum(len(line) + 1 for line in lines[:row]) + offset)),
        snippet=snippet,
        marks=query.marks(snippet),
        exceptions=_exceptions(section.elements[place:]),
        snapshot=version.publication.snapshot,
        extraction=version.publication.extraction,
        element=first_element + place,
        row=row if element.rows else None,
        text=section.text,
        doubtful=section.doubtful,
    )
