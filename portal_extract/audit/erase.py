"""Erasing a document that was published by mistake, and letting its URL in again."""

from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.arguments import recorded_config, stored_url
from portal_extract.audit.decisions import signed
from portal_extract.audit.quotations import Quotation, quotations
from portal_extract.audit.restrictions import publish_again
from portal_extract.audit.rows import PublishedVersion
from portal_extract.errors import UsageError
from portal_extract.publish.withholding import body_hashes, is_near_copy, links_alone
from portal_extract.reasons import Reason, Status
from portal_extract.store import chain, erasure, retention
from portal_extract.store.database import Database
from portal_extract.store.lock import write_lock
from portal_extract.store.migration import LATEST
from portal_extract.store.queries import Queries
from portal_extract.store.records import Counts, Entry, Page
from portal_extract.store.search_index import Progress
from portal_extract.store.views import LogFilter
from portal_extract.store.writer import Writer
from portal_extract.utils.clock import stamp

_STANDARD = 4  # a sentence that so many other documents have is a standard clause


class ErasureReport(Struct):
    urls: list[str]  # the document, then its former addresses, aliases, later pages and archive members
    versions: int
    snapshots: int
    copies: list[str]  # other URLs with the same or nearly the same text; they leave the export, and stay stored
    quoted_by: list[Quotation]
    kept_messages: list[int]  # log entries of format 1, whose hashes cover their messages
    files: list[str] = []  # that only it links to; they too leave the export, and stay stored
    feeds: list[str] = []  # that quote it; their stored bytes go with it
    run: int | None = None  # None in a preview
    head: str | None = None


def preview(store: Queries, given: str, progress: Progress) -> ErasureReport:
    with store.reading():
        names = _names(store, stored_url(store, given))
        copies = sorted({*retention.copies(store, names), *_near_copies(store, names)})
        quoted_by = quotations(store, set(names), copies, progress)
        feeds = [each.url for each in quoted_by if (page := store.page(each.url)) and page.role == "sitemap"]
        entries = [
            entry for url in names for entry in store.log(LogFilter(url=url), None, newest_first=False, removed=False)
        ]
        return ErasureReport(
            urls=names,
            versions=sum(version.change in ("new", "changed") for url in names for version in store.versions(url)),
            snapshots=len({snapshot for url, snapshot, _ in store.stored_evidence() if url in names}),
            copies=copies,
            quoted_by=[each for each in quoted_by if each.url not in feeds],
            files=_own_files(store, names),
            feeds=feeds,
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
            run, _ = _erase(writer, names + report.feeds, signed("erased", note))
            head = publish_again(writer, recorded_config(store)).head  # so that the export has no trace of it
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
                erasure.forget_sentences(writer, name)
            writer.finish_run(run, "complete", None, Counts())
    return run


def _names(store: Queries, url: str) -> list[str]:
    names = dict.fromkeys([url, *(version.url for version in store.history(url))])
    pages = store.pages().values()
    aliases = (page.url for page in pages if page.logged == Reason.ALIAS and (page.target or page.canonical) in names)
    names |= dict.fromkeys(aliases)
    stored = store.stored_evidence()
    # A signed link has a new address each night, and the bytes are stored under that one.
    names |= dict.fromkeys(sorted(store.snapshot(snapshot).url for name, snapshot, _ in stored if name in names))
    return list(names | dict.fromkeys(sorted(name for name, _, _ in stored if name.partition("#")[0] in names)))


def _texts_of(store: Database, url: str) -> list[dict[int, int]]:
    """The sentences of each of its versions, as hashes."""
    extractions = {each.extraction for each in store.publications_of(url).values()}
    return [body_hashes(store.content(store.extraction(extraction))) for extraction in sorted(extractions)]


def _exported_texts(store: Database, names: list[str]) -> Iterator[tuple[str, dict[int, int]]]:
    others = [each for each in store.published() if each.url not in names]
    return ((each.url, body_hashes(store.content(store.extraction(each.extraction)))) for each in others)


def _near_copies(store: Database, names: list[str]) -> Iterator[str]:
    own = [text for texts in _particular_texts(store, names).values() for text in texts]
    return (url for url, text in _exported_texts(store, names) if any(is_near_copy(text, each) for each in own))


def _particular_texts(store: Database, names: list[str]) -> dict[str, list[dict[int, int]]]:
    """Without the standard clauses, or every document of the same template would pass for a copy."""
    texts = {url: _texts_of(store, url) for url in names}
    own, holders = {sentence for each in texts.values() for text in each for sentence in text}, Counter[int]()
    for _, other in _exported_texts(store, names) if own else ():
        holders.update(own.intersection(other))

    def particular(text: dict[int, int]) -> dict[int, int]:
        return {sentence: size for sentence, size in text.items() if holders[sentence] < _STANDARD}

    return {url: list(map(particular, each)) for url, each in texts.items()}


def _own_files(store: Database, names: list[str]) -> list[str]:
    linking = ((each.url, set(store.referrers(each).linked_from)) for each in list(store.published()))
    return [url for url, pages in linking if pages and url not in names and pages.issubset(names)]


def _erase(store: Writer, names: list[str], message: str) -> tuple[int, str]:
    whole = {url: retention.Erasure(url, LATEST, LATEST) for url in names}
    evidence = retention.erased_evidence(store, retention.erasures(store) | whole)
    # The digests of erased extractions can no longer be checked, so the run vouches for what stays of them.
    blanks = sorted({chain.digest(erasure.blank_row(store.extraction(row))) for row in evidence.extractions})
    referrers = erasure.referrers_named_by(store, names)
    run = store.begin_run("review", {"erased_extractions": blanks, "erased_referrers": referrers})
    counts, pages, sentences = Counts(), store.pages(), _particular_texts(store, names)
    published = {publication.url: publication for publication in store.published()}
    with store.transaction(durable=True):
        for url in names:
            entry = Entry(run, "erase", url, stamp(), None, Status.SKIPPED, Reason.ERASED, message)
            _keep_row_ids(store, url)
            erasure.keep_sentences(store, url, sentences[url])
            if url in published:
                store.publish(replace(published[url], run=run, change="removed", cause=None, referrers=None))
                entry.change, counts.removed = "removed", counts.removed + 1
            store.append(entry)
            if url in pages:
                store.save_page(_without_text(store, pages[url]))
        kept = (case for case in store.cases() if case.url not in names and case.snapshot not in evidence.snapshots)
        store.replace_cases(list(kept))
        erasure.destroy(store, retention.erasures(store), evidence, referrers)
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
    page.others = {account: _without_text(store, answer) for account, answer in page.others.items()}
    return replace(
        page, snapshot=None, extraction=None, fingerprint=None, good_navigation=None, etag=None, modified=None
    )
