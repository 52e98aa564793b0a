"""Erasing a document that was published by mistake, and letting its URL in again."""

from collections import Counter

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.arguments import recorded_config, stored_url
from portal_extract.audit.decisions import signed
from portal_extract.audit.quotations import Quotation, quotations
from portal_extract.audit.restrictions import publish_again
from portal_extract.audit.rows import PublishedVersion
from portal_extract.config import Config
from portal_extract.errors import UsageError
from portal_extract.publish.withholding import body_hashes, links_alone
from portal_extract.reasons import Reason, Status
from portal_extract.store import chain, erasure, retention
from portal_extract.store.database import Database
from portal_extract.store.lock import write_lock
from portal_extract.store.migration import LATEST
from portal_extract.store.queries import Queries
from portal_extract.store.records import Counts, Entry, Page
from portal_extract.store.search_index import Progress
from portal_extract.store.views import LogFilter
from portal_extract.store.writer import ScratchCopy, Writer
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
    others: list[str] = []  # that leave the export too, such as a page with a line that may be its teaser
    run: int | None = None  # that logs the erasure; None in a preview
    head: str | None = None  # of the next run, which publishes again


def preview(store: Queries, given: str, progress: Progress) -> ErasureReport:
    """Only publishing can tell what leaves the export, so the erasure is tried on a copy of the store."""
    with store.reading():
        report = _search(store, given, progress)
        progress("trying it on a copy", 0, 0)
        with ScratchCopy(store) as copy:
            return replace(_carry_out(copy, recorded_config(store), report, ""), run=None, head=None)


def erase(store: Queries, given: str, note: str, progress: Progress, seen: ErasureReport | None) -> ErasureReport:
    if not note.strip():
        raise UsageError("an erasure needs a note that says why, for the log")
    with write_lock(store.folder):
        if seen and seen.urls != _names(store, stored_url(store, given)):
            raise UsageError("a crawl has changed the document's addresses since the preview; erase it again")
        report, config = seen or _search(store, given, progress), recorded_config(store)
        with Writer(store.folder) as writer:
            progress("erasing", 0, 0)
            report = _carry_out(writer, config, report, signed("erased", note))
            erasure.scrub(writer)
    return report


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


def _search(store: Queries, given: str, progress: Progress) -> ErasureReport:
    with store.reading():
        names = _names(store, stored_url(store, given))
        copies = retention.copies(store, names)
        quoted_by = quotations(store, set(names), copies, progress)
        sitemaps = {url for url, page in store.pages().items() if page.role == "sitemap"}
        entries = [
            entry for url in names for entry in store.log(LogFilter(url=url), None, newest_first=False, removed=False)
        ]
        return ErasureReport(
            urls=names,
            versions=sum(version.change in ("new", "changed") for url in names for version in store.versions(url)),
            snapshots=len({snapshot for url, snapshot, _ in store.stored_evidence() if url in names}),
            copies=copies,
            quoted_by=[each for each in quoted_by if each.url not in sitemaps],
            feeds=[each.url for each in quoted_by if each.url in sitemaps],
            kept_messages=store.format_1_messages([entry.seq for entry in entries]),
        )


def _names(store: Queries, url: str) -> list[str]:
    names = dict.fromkeys([url, *(version.url for version in store.history(url))])
    pages = store.pages().values()
    aliases = (page.url for page in pages if page.logged == Reason.ALIAS and (page.target or page.canonical) in names)
    names |= dict.fromkeys(aliases)
    stored = store.stored_evidence()
    # A signed link has a new address each night, and the bytes are stored under that one.
    names |= dict.fromkeys(sorted(store.snapshot(snapshot).url for name, snapshot, _ in stored if name in names))
    return list(names | dict.fromkeys(sorted(name for name, _, _ in stored if name.partition("#")[0] in names)))


def _particular_texts(store: Database, names: list[str]) -> dict[str, list[dict[int, int]]]:
    """The sentences of each version, as hashes. With standard clauses, all of one template would pass for copies."""

    def hashes(extraction: int) -> dict[int, int]:
        return body_hashes(store.content(store.extraction(extraction)))

    texts = {url: sorted({each.extraction for each in store.publications_of(url).values()}) for url in names}
    own = {sentence for each in texts.values() for text in each for sentence in hashes(text)}
    others = [each.extraction for each in store.published() if own and each.url not in names]
    holders = Counter(sentence for other in others for sentence in own.intersection(hashes(other)))

    def particular(text: int) -> dict[int, int]:
        return {sentence: size for sentence, size in hashes(text).items() if holders[sentence] < _STANDARD}

    return {url: list(map(particular, each)) for url, each in texts.items()}


def _carry_out(store: Writer, config: Config, report: ErasureReport, message: str) -> ErasureReport:
    run = _erase(store, report.urls + report.feeds, message)
    published, pages = publish_again(store, config), store.pages()  # so that the export has no trace of it
    left = {each.url: pages[each.url].logged for each in published.amendments if each.change == "removed"}
    copies = sorted({*report.copies, *(url for url in left if left[url] == Reason.ERASED)})
    files = [url for url in left if left[url] == Reason.HIDDEN_LINK and url not in copies]
    report = replace(report, copies=copies, files=files, others=sorted(left.keys() - {*copies, *files}))
    quoted_by = [each for each in report.quoted_by if each.url not in copies]
    return replace(report, quoted_by=quoted_by, run=run, head=published.head)


def _erase(store: Writer, names: list[str], message: str) -> int:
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
        store.finish_run(run, "complete", None, counts)
    return run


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
