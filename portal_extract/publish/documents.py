"""The exported record of a published document."""

from portal_extract.extraction.extract import deliver
from portal_extract.model import Content, Document
from portal_extract.reasons import Reason, Status
from portal_extract.store.database import Database
from portal_extract.store.records import Publication


class StoredDocument(Document):
    audiences: list[str] = []  # noqa: RUF012  # all of its labels; `access_level` is the first
    stale: bool = False  # the latest attempt gave no good text, so this is the last good one
    stale_since: str | None = None
    stale_reason: Reason | None = None
    linked: bool = True
    changed_at: str | None = None  # when the crawl last saw its text change
    moved_from: str | None = None
    linked_from: list[str] = []  # noqa: RUF012  # of a file: the pages that link to it


def document_of(store: Database, publication: Publication, content: Content | None = None) -> StoredDocument:
    """Pass its `content` if that is already decoded."""
    snapshot, extracted = store.snapshot(publication.snapshot), store.extraction(publication.extraction)
    referrers = store.referrers(publication)
    document = StoredDocument(
        source=publication.url,
        status=Status.OK,
        media_type=snapshot.media_type,
        access_level=publication.access_level,
        audiences=list(publication.labels),
        fetched_at=publication.fetched_at,
        sha256=snapshot.sha256,
        rule=publication.rule,
        selector=extracted.selector,
        stale=publication.stale,
        stale_since=publication.stale_since,
        stale_reason=publication.stale_reason,
        linked=publication.linked,
        changed_at=publication.text_since,
        moved_from=publication.moved_from,
        linked_from=referrers.linked_from,
    )
    deliver(document, content or store.content(extracted), snapshot.last_modified)
    document.title = referrers.link_text or document.title
    document.obsolete = "superseded" if publication.superseded else publication.obsolete
    return document
