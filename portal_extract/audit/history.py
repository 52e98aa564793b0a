"""A document as it stood at some run or time, and the evidence behind it."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from portal_extract.audit.arguments import finished_run, moment, stored_url
from portal_extract.config import Config, rule_for
from portal_extract.errors import StoreError, UsageError
from portal_extract.extraction.extract import sha256
from portal_extract.model import Content, Options, Removal, Source
from portal_extract.publish.documents import StoredDocument, document_of
from portal_extract.reasons import Reason
from portal_extract.store import retention
from portal_extract.store.queries import Queries
from portal_extract.store.records import Extracted, Snapshot
from portal_extract.store.views import LogEntry, LogFilter, Version
from portal_extract.utils.clock import stamp


class ShownDocument(Struct):
    url: str
    version: Version | None  # the latest by then, which may be its removal
    document: StoredDocument | None  # None unless it was in the export
    latest: LogEntry | None  # the last log entry by then
    fetch: LogEntry | None  # the last of those that kept the bytes
    erased_by: int | None = None  # the run that erased what it said then


class Evidence(Struct):
    snapshot: Snapshot
    extracted: Extracted | None
    content: Content  # not necessarily delivered: see `extracted.reason`
    removed: list[Removal]
    options: Options
    url: str  # of the document, which is not the snapshot's if its link was renewed


class Period(Struct):
    """The time for which one text was in the export."""

    version: Version
    start: str
    end: str | None  # None while it still is


class Day(Struct):
    date: str  # Gregorian
    periods: list[Period]  # those that reach into the day


def show(store: Queries, given: str, run: int | None, at: str | None) -> ShownDocument:
    if run is not None and at is not None:
        raise UsageError("give a run or a time, not both")
    url = stored_url(store, given)
    last_run = store.run_finished_by(moment(at, end_of_day=True)) if at else finished_run(store, run)
    version = next((version for version in reversed(store.history(url)) if version.run <= last_run), None)
    erasure = retention.erasures(store).get(version.url if version else url)
    erased_by = erasure.run if erasure and (version.run if version else last_run) <= erasure.run else None
    is_delivered = version and version.change != "removed" and not erased_by
    document = document_of(store, store.publication(version.id)) if version and is_delivered else None
    entries = list(store.log(LogFilter(url=url), None, newest_first=True, removed=False))
    if run is not None or at is not None:
        entries = [entry for entry in entries if entry.run <= last_run]
    attempts = [entry for entry in entries if entry.event not in ("accept", "dismiss", "reopen")]
    fetch = next((entry for entry in attempts if entry.snapshot and entry.run > (erasure.run if erasure else 0)), None)
    return ShownDocument(url, version, document, attempts[0] if attempts else None, fetch, erased_by)


def versions_on(store: Queries, given: str, day: str) -> Day:
    """All that a document said during one day in UTC."""
    start, end = moment(day, end_of_day=False), moment(day, end_of_day=True)
    if start > stamp():
        raise UsageError(f"{start[:10]} is in the future")
    history = store.history(stored_url(store, given))
    states = [version for version in history if version.change]
    periods = [
        Period(version, version.published_at, later.published_at if later else None)
        for version, later in zip(states, [*states[1:], None], strict=False)
        if version.change != "removed" and version.published_at <= end and (not later or later.published_at >= start)
    ]
    return Day(start[:10], periods)


def latest_evidence(store: Queries, given: str, run: int | None) -> Version | LogEntry:
    """The last bytes that gave the text which was current after `run`. Hidden text may have been added to them."""
    url = stored_url(store, given)
    history = store.history(url)
    earlier = [version for version in history if run is None or version.run <= run]
    if not earlier:
        if fetch := show(store, url, run, None).fetch:
            return fetch
        raise UsageError("no bytes were stored for this address")
    return next(fetches_of_text(store, earlier[-1], None), earlier[-1])


def fetches_of_text(store: Queries, version: Version, last_seq: int | None) -> Iterator[LogEntry]:
    """Those that gave a version's text while it was in the export, and whose bytes are kept. Newest first."""
    changes = [each.run for each in store.history(version.url) if each.change]
    start = max((run for run in changes if run <= version.run), default=version.run)
    end = min((run for run in changes if run > version.run), default=finished_run(store) + 1)
    for entry in reversed(own_entries(store, version, last_seq)):
        is_same_text = start <= entry.run < end and entry.text_sha256 == version.text_sha256
        if is_same_text and entry.sha256 and store.has_blob(entry.sha256) and store.head_of(entry.run):
            yield entry


def own_entries(store: Queries, version: Version, last_seq: int | None) -> list[LogEntry]:
    """The log of a version's URL, less the fetches of other accounts than its own: their bytes may show more."""
    wanted = LogFilter(url=version.url, before=last_seq and last_seq + 1)
    entries = list(store.log(wanted, None, newest_first=False, removed=False))
    accounts = {_account(entry) for entry in entries if (entry.event, entry.snapshot) == ("fetch", version.snapshot)}
    own = min(accounts, default="")
    return [entry for entry in entries if _account(entry) == own or (entry.event != "fetch" and not _account(entry))]


def _account(entry: LogEntry) -> str:
    """The message of an audience's entry starts with "as LABEL". The ordinary account has no name."""
    start = (entry.message or "").partition(";")[0]
    return start if start.startswith("as ") else ""


def evidence_of(store: Queries, snapshot: int, extraction: int | None, config: Config) -> Evidence:
    with store.errors():
        stored = store.snapshot(snapshot)
        url = store.document_url(snapshot, stored.url)
        if extraction is None:
            return Evidence(stored, None, Content([]), [], Options(limits=config.limits), url)
        extracted = store.extraction(extraction)
        if not store.is_extraction_of(extraction, snapshot, stored.url):
            raise UsageError(f"extraction {extraction} was not made from snapshot {snapshot}")
        if retention.erased_by(store, snapshot):  # a copy at another URL may keep the very same row
            extracted = replace(extracted, reason=Reason.ERASED, title=None, content=None, removed=None)
        # The stored options leave out those that come from the config as a whole.
        shared = rule_for(config, stored.url).options
        options = replace(
            msgspec.json.decode(extracted.options, type=Options), limits=shared.limits, panels=shared.panels
        )
        return Evidence(stored, extracted, store.content(extracted), store.removals(extracted), options, url)


def source_of(store: Queries, snapshot_id: int) -> Source:
    snapshot = store.snapshot(snapshot_id)
    if why := retention.why_missing(store, snapshot_id):
        raise UsageError(f"{snapshot.url}: {why}")
    source = store.source(snapshot)
    if sha256(source.data) != snapshot.sha256:
        raise StoreError(f"the stored bytes of {snapshot.url} do not match their hash; run `portal-extract verify`")
    return source
