"""Erasing a document that was published by mistake, and letting its URL in again."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.arguments import stored_url
from portal_extract.audit.decisions import signed
from portal_extract.audit.quotations import Quotation, quotations
from portal_extract.audit.rows import PublishedVersion
from portal_extract.errors import UsageError
from portal_extract.publish.withholding import links_alone
from portal_extract.reasons import Reason, Status
from portal_extract.store import chain, erasure, retention
from portal_extract.store.lock import write_lock
from portal_extract.store.migration import LATEST
from portal_extract.store.queries import Queries
from portal_extract.store.records import Counts, Entry, Page
from portal_extract.store.search_index import Progress
from portal_extract.store.views import LogFilter
from portal_extract.store.writer import Writer
from portal_extract.utils.clock import stamp


class ErasureReport(Struct):
    urls: list[str]  # the document, then its former addresses, aliases, later pages and archive members
    versions: int
    snapshots: int
    copies: list[str]  # other URLs with the very same bytes or text, which stay stored for them
    quoted_by: list[Quotation]
    kept_messages: list[int]  # log entries of format 1, whose hashes cover their messages
    run: int | None = None  # None in a preview
    head: str | None = None


def preview(store: Queries, given: str, progress: Progress) -> ErasureReport:
    with store.reading():
        names = _names(store, stored_url(store, given))
        copies = retention.copies(store, names)
        entries = [
            entry for url in names for entry in store.log(LogFilter(url=url), None, newest_first=False, removed=False)
        ]
        return ErasureReport(
            urls=names,
            versions=sum(version.change in ("new", "changed") for url in names for version in store.versions(url)),
            snapshots=len({snapshot for url, snapshot, _ in store.stored_evidence() if url in names}),
            copies=copies,
            quoted_by=quotations(store, set(names), copies, progress),
            kept_messages=store.format_1_messages([entry.seq for entry in entries]),
        )


def erase(store: Queries, given: str, note: str, progress: Progress, seen: ErasureReport | None) -> ErasureReport:
    if not note.strip():
        raise UsageError("an erasure needs a note that says why, for the log")
    with write_lock(store.folder):
        names = _names(store, stored_url(store, given))
        if seen and seen.urls != names:
            raise UsageError("a crawl has changed the document's addresses since the preview; erase it again")
        report = seen or preview(store, given, progress)
        with Writer(store.folder) as writer:
            progress("erasing", 0, 0)
            run, head = _erase(writer, names, signed("erased", note))
            erasure.scrub(writer)
    return replace(report, run=run, head=head)


def lift(store: Queries, given: str, note: str) -> int:
    """Let the next crawl store the URL again. What was erased does not come back."""
    with write_lock(store.folder), Writer(store.folder) as writer:
        url, withheld = stored_url(store, given), retention.withheld_urls(writer)
        if url not in withheld:
            raise UsageError(f"{given} is not withheld by an erasure")
        erased = retention.erasures(writer)
        run = writer.begin_run("review", {})
        with writer.transaction(durable=True):
            for name in sorted(name for name in withheld if erased[name].run == erased[url].run):
                writer.append(Entry(run, "lift", name, stamp(), None, Status.SKIPPED, None, signed("lifted", note)))
            writer.finish_run(run, "complete", None, Counts())
    return run


def _names(store: Queries, url: str) -> list[str]:
    names = dict.fromkeys([url, *(version.url for version in store.history(url))])
    pages = store.pages().values()
    aliases = (page.url for page in pages if page.logged == Reason.ALIAS and (page.target or page.canonical) in names)
    names |= dict.fromkeys(aliases)
    stored = (name for name, _, _ in store.stored_evidence())
    return list(names | dict.fromkeys(sorted(name for name in stored if name.partition("#")[0] in names)))


def _erase(store: Writer, names: list[str], message: str) -> tuple[int, str]:
    whole = {url: retention.Erasure(url, LATEST, LATEST) for url in names}
    evidence = retention.erased_evidence(store, retention.erasures(store) | whole)
    # The digests of erased extractions can no longer be checked, so the run vouches for what stays of them.
    blanks = sorted({chain.digest(erasure.blank_row(store.extraction(row))) for row in evidence.extractions})
    run, counts, pages = store.begin_run("review", {"erased_extractions": blanks}), Counts(), store.pages()
    published = {publication.url: publication for publication in store.published()}
    with store.transaction(durable=True):
        for url in names:
            entry = Entry(run, "erase", url, stamp(), None, Status.SKIPPED, Reason.ERASED, message)
            _keep_row_ids(store, url)
            if url in published:
                store.publish(replace(published[url], run=run, change="removed", cause=None, referrers=None))
                entry.change, counts.removed = "removed", counts.removed + 1
            store.append(entry)
            if url in pages:
                store.save_page(_without_text(store, pages[url]))
        kept = (case for case in store.cases() if case.url not in names and case.snapshot not in evidence.snapshots)
        store.replace_cases(list(kept))
        erasure.destroy(store, retention.erasures(store), evidence)
        return run, store.finish_run(run, "complete", None, counts)


def _keep_row_ids(store: Writer, url: str) -> None:
    """Ids follow from the text. A later delta needs them to tell an index which rows to delete."""
    for number, publication in store.publications_of(url).items():
        if publication.change != "removed" and store.extraction(publication.extraction).reason != Reason.ERASED:
            store.keep_row_ids(number, PublishedVersion(store, publication).row_ids())


def _without_text(store: Writer, page: Page) -> Page:
    """What the page knows of labels stays, so that lifting the erasure loosens no restriction."""
    links = store.add_bytes(msgspec.json.encode(links_alone(store.navigation(page)))) if page.navigation else None
    page = replace(page, reason=Reason.ERASED, logged=Reason.ERASED, message=None, navigation=links, canonical=None)
    page = replace(page, watched=None, margins=None)
    return replace(
        page, snapshot=None, extraction=None, fingerprint=None, good_navigation=None, etag=None, modified=None
    )
