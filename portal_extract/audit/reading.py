"""Reading the current text of a document, of one article, or of what has changed, under given labels."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit import arguments
from portal_extract.audit.chunk_size import ChunkSize
from portal_extract.audit.cursor import run_of
from portal_extract.audit.export import Export, Tombstone
from portal_extract.audit.query import article_number
from portal_extract.audit.rows import Excerpt, PublishedVersion, SectionRow
from portal_extract.errors import UsageError
from portal_extract.publish.documents import StoredDocument
from portal_extract.store.queries import Queries
from portal_extract.store.records import Publication
from portal_extract.store.search_index import no_progress
from portal_extract.text.render import markdown, plain_text
from portal_extract.text.sections import article_of


class Withdrawal(Struct):
    """Text that has left the export: a whole document, or some of its sections."""

    source: str
    whole_document: bool
    deleted: bool = True


class Changes(Struct):
    cursor: str  # the `since` that gives what follows
    items: Iterator[Excerpt | Withdrawal]


def read(store: Queries, url: str, article: str | None, access: Sequence[str], size: ChunkSize | None) -> list[Excerpt]:
    try:
        publication = _latest(store, arguments.stored_url(store, url), access)
    except UsageError:  # its message may name another document
        publication = None
    if publication is None or publication.change == "removed":
        raise UsageError(f"there is no current document {url}")
    version = PublishedVersion(store, publication)
    passages = version.passages("chunk", size) if size else version.sections()
    if article is not None:
        number = article_number(article)
        if not (found := [passage for passage in passages if passage.article == number]):
            raise _no_article(number, [passage.article for passage in passages])
        passages = found
    return [version.excerpt(passage) for passage in passages]


def only_article(document: StoredDocument, article: str) -> StoredDocument:
    """The record with the text of one article. Its hashes are still those of the whole."""
    number = article_number(article)
    if not (elements := [element for element in document.elements if article_of(element) == number]):
        raise _no_article(number, list(map(article_of, document.elements)))
    return replace(document, elements=elements, text=plain_text(elements), markdown=markdown(elements))


def _no_article(number: str, articles: list[str | None]) -> UsageError:
    known = list(filter(None, articles))
    hint = f"its first is {known[0]} and its last {known[-1]}" if known else "no numbered articles were found in it"
    return UsageError(f"the document has no article {number}; {hint}")


def _latest(store: Queries, url: str, access: Sequence[str]) -> Publication | None:
    """Its latest state, which may be its removal. None if it now has another label, whatever it had before."""
    with store.errors():
        latest = next(reversed(store.publications_of(url).values()), None)
    return None if latest is None or (access and set(latest.labels).isdisjoint(access)) else latest


def changes(store: Queries, since: int | str, access: Sequence[str]) -> Changes:
    try:
        run = store.run_finished_by(arguments.moment(str(since), end_of_day=False))
    except UsageError:  # it is no date
        run = run_of(store, since)
    delta = Export(store, "section", run, access, no_progress)
    after = next((each.finished_at for each in store.runs() if each.id == run), None) or ""
    return Changes(delta.cursor, _changed(store, delta, access, after))


def _changed(store: Queries, delta: Export, access: Sequence[str], after: str) -> Iterator[Excerpt | Withdrawal]:
    for url, group in groupby(delta, lambda record: record.source):
        records, publication = list(group), _latest(store, url, access)
        if publication is None:  # even an address can spell out what a restricted document is about
            continue
        if any(isinstance(record, Tombstone) for record in records):
            yield Withdrawal(url, whole_document=publication.change == "removed")
        # A delta also has the rows of which only the date or the title is new.
        rows = [row for row in records if isinstance(row, SectionRow) and not row.duplicate_of]
        wanted = {row.id for row in rows if row.obsolete or (row.changed_at or "") >= after}
        if wanted and publication.change != "removed":
            version = PublishedVersion(store, publication)
            yield from (version.excerpt(section) for section in version.sections() if section.id in wanted)
