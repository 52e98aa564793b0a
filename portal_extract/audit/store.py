"""The one library layer under the command line, the Python API and the audit site."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from portal_extract.audit import arguments, history, log, status
from portal_extract.audit.chunk_size import Measure, chunk_size
from portal_extract.audit.export import Export, Unit
from portal_extract.audit.history import Day, Evidence, ShownDocument
from portal_extract.audit.reading import Changes, changes, read
from portal_extract.audit.restrictions import RestrictedCopy, apply_restrictions, check_labels, has_new_restrictions
from portal_extract.audit.rows import Excerpt
from portal_extract.audit.sample import Sample, sample
from portal_extract.audit.search import Hit, search
from portal_extract.config import Config, load_config
from portal_extract.config.rules import default_label
from portal_extract.errors import RunError, UsageError
from portal_extract.model import Source
from portal_extract.store import chain, retention, search_index
from portal_extract.store.integrity import Verdict, check
from portal_extract.store.queries import Queries
from portal_extract.store.records import Case
from portal_extract.store.search_index import Progress, no_progress
from portal_extract.store.views import LogEntry, LogFilter, Version
from portal_extract.store.writer import Writer
from portal_extract.text.normalize import normalize
from portal_extract.utils import urls

# These are slow to import, so the methods that use them do it: each command must start quickly.
if TYPE_CHECKING:
    from portal_extract.audit.bundle.writer import Bundle
    from portal_extract.audit.diff import Diff, HeldDiff
    from portal_extract.audit.erase import ErasureReport
    from portal_extract.audit.replay import Replay
    from portal_extract.audit.review import Group
    from portal_extract.audit.rule_preview import RulePreview

_EVERYTHING = LogFilter()


def _listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _matching(documents: list[Version], text: str) -> list[Version]:
    if not (sought := normalize(urls.readable(text))):
        return documents
    return [each for each in documents if sought in normalize(f"{urls.readable(each.url)} {each.title or ''}")]


class Store:
    """A store, open for reading, also during a crawl. Opening is cheap: give each thread its own.

    A `url` may be decoded, or a bare path. `access` keeps only documents with those labels. Without a `config`,
    the rules recorded with the latest crawl or replay apply.
    """

    def __init__(
        self, folder: str | Path = "portal-store", config: Config | None = None, *, read_only: bool = False
    ) -> None:
        """The new restrictions of `config` hold for exports. The default is the portal.toml beside `folder`.

        With `read_only` they are never written to the store.
        """
        self._config, self._is_read_only = config, read_only
        self._readers = [Queries(folder)]
        self._copy: RestrictedCopy | None = None
        self.folder = self._db.folder

    @property
    def _db(self) -> Queries:
        """A reader of an earlier format would not see what an upgrade adds. It stays open, for exports under way."""
        if self._readers[-1].was_upgraded():
            self._readers.append(Queries(self._readers[-1].folder))
        return self._readers[-1]

    def close(self) -> None:
        for reader in self._readers:
            reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def config(self) -> Config:
        """The rules that made the current texts. They hold nothing of [auth]."""
        return arguments.recorded_config(self._db)

    def apply_restrictions(self) -> int | None:
        """Give the store the config's new labels and exclusions, as a run. None if no run was written.

        If the store cannot be written, `export`, `search` and `sample` read a temporary copy that has them.
        """
        beside = self.folder.absolute().parent / "portal.toml"
        config = self._config or (load_config(beside) if beside.is_file() else None)
        copy, self._copy = self._copy, None
        if config is None or not has_new_restrictions(self._db, config):
            return None
        if not self._is_read_only:
            with suppress(RunError):
                return apply_restrictions(self._db, config)
        if not copy or copy.copied_run != arguments.finished_run(self._db) or has_new_restrictions(copy, config):
            copy = RestrictedCopy(self._db, config)
            self._readers.insert(0, copy)  # it stays open, for exports under way
        self._copy = copy
        return None

    def _restricted(self) -> Queries:
        self.apply_restrictions()
        return self._copy or self._db

    def check_labels(self, access: Sequence[str], *, replaces_output: bool = False) -> None:
        """Raises UsageError for a mistyped label. With `replaces_output`, for any label that is unknown."""
        check_labels(self._copy or self._db, _listed(access), replaces_output=replaces_output)

    def status(self, runs: int = 10) -> status.StoreStatus:
        return status.status_of(self._db, runs)

    def labels(self) -> set[str]:
        """Every access label that a document has or had."""
        return (self._copy or self._db).labels()

    def default_label(self) -> str:
        """The label of a document that nothing restricts."""
        return default_label(arguments.recorded_config(self._restricted()))

    def documents(self, matching: str = "", *, removed: bool = False) -> list[Version]:
        """What the export holds, or what has left it, by URL. `matching` is sought in URLs and titles."""
        found = [each for each in self._db.latest_versions() if (each.change == "removed") == removed]
        return _matching(found, matching)

    def is_doubtful(self, document: Version) -> bool:
        """Whether a number or word should be checked against the page. Searching the JSON spares decoding it."""
        content = self._db.extraction(document.extraction).content
        return content is not None and b'"doubtful":["' in self._db.blob(content)

    def published_in(self, run: int, change: str, matching: str = "") -> list[Version]:
        """The documents that a run counts as "new", "changed", "removed" or "unchanged"."""
        return _matching(self._db.published_in(run, change), matching)

    def export(
        self,
        by: Unit = "document",
        since: int | str | None = None,
        access: Sequence[str] = (),
        progress: Progress = no_progress,
        *,
        max_chars: int | None = None,
        complete: bool = False,
        max_length: int | None = None,
        length: Measure | None = None,
    ) -> Export:
        """The current records. With `since`, those that changed after that cursor or run, and tombstones.

        `max_chars` is the size of a chunk; or give `max_length`, and a function `length` that measures a text.
        `complete` leaves out the documents that have a gap.
        """
        store = self._restricted()
        self.check_labels(access)
        size = chunk_size(max_chars, max_length, length)
        return Export(store, by, since, _listed(access), progress, size=size, complete=complete)

    def log(
        self,
        wanted: LogFilter = _EVERYTHING,
        limit: int | None = None,
        *,
        newest_first: bool = False,
        removed: bool = True,
    ) -> Iterator[LogEntry]:
        """Leaving out the `removed` fragments is quicker."""
        return self._db.log(log.checked(self._db, wanted), limit, newest_first=newest_first, removed=removed)

    def entry(self, seq: int) -> LogEntry:
        for entry in self.log(LogFilter(after=seq - 1, before=seq + 1)):
            return entry
        raise UsageError(f"the log has no entry {seq}")

    def history(self, url: str) -> list[Version]:
        """Each state that a document has had in the export, oldest first, also at the addresses it moved from."""
        return self._db.history(arguments.stored_url(self._db, url))

    def show(self, url: str, run: int | None = None, at: str | None = None) -> ShownDocument:
        """A document now, after a run, or at a time. A date means the end of that day in UTC."""
        return history.show(self._db, url, run, at)

    def versions_on(self, url: str, day: str) -> Day:
        """Each text that a document had during a day in UTC. The date may be Gregorian, Hijri or Jalali."""
        return history.versions_on(self._db, url, day)

    def latest_evidence(self, url: str, run: int | None = None) -> Version | LogEntry:
        """The last stored bytes of the text that is current, or was after `run`."""
        return history.latest_evidence(self._db, url, run)

    def evidence(self, snapshot: int, extraction: int | None) -> Evidence:
        """What was kept and dropped. Versions, log entries, cases, hits and samples carry these two ids."""
        return history.evidence_of(self._db, snapshot, extraction, self.config())

    def source(self, snapshot: int) -> Source:
        """The original bytes, with their stylesheets."""
        return history.source_of(self._db, snapshot)

    def diff(self, url: str, old: int | None = None, new: int | None = None) -> "Diff":
        """Between the states after two runs; by default the last two versions."""
        from portal_extract.audit.diff import diff_of

        return diff_of(self._db, url, old, new)

    def held_diff(self, url: str, run: int | None = None) -> "HeldDiff | None":
        """Between the delivered text and the last that a run, or any run, read and did not publish."""
        from portal_extract.audit.diff import held_diff

        return held_diff(self._db, url, run)

    def diffs(self, since: int, until: int | None = None) -> "Iterator[Diff]":
        from portal_extract.audit.diff import diffs_since

        return diffs_since(self._db, since, until)

    def search(self, query: str, access: Sequence[str] = (), limit: int = 20, offset: int = 0) -> list[Hit]:
        """The best sections for a question or keywords. Quotes make a phrase, and a final * a prefix."""
        return search(self._restricted(), query, _listed(access), limit, offset)

    def read(
        self, url: str, article: str | None = None, access: Sequence[str] = (), *, max_chars: int | None = None
    ) -> list[Excerpt]:
        """A current document or one article, by section or in chunks. Another label's document counts as missing."""
        return read(self._restricted(), url, article, _listed(access), chunk_size(max_chars, None, None))

    def changes(self, since: int | str, access: Sequence[str] = ()) -> Changes:
        """The sections that are new, amended, obsolete or gone: after a cursor or a run, or from a date on."""
        return changes(self._restricted(), since, _listed(access))

    def reindex(self, progress: Progress = no_progress) -> None:
        from portal_extract.store.lock import write_lock

        with write_lock(self.folder), Writer(self.folder) as writer, writer.transaction(durable=True):
            search_index.refill(writer, progress)

    def sample(
        self, count: int = 5, seed: int | None = None, access: Sequence[str] = (), run: int | None = None
    ) -> list[Sample]:
        store = self._restricted()
        return sample(store, count, seed, _listed(access), None if run == store.copied_run else run)

    def verify(self, head: str | None = None, progress: Progress = no_progress) -> Verdict:
        """`head` is one that a run printed and that was kept outside the store."""
        return check(self._db, None if head is None else chain.checked_head(head), progress)

    def bundle(self, url: str, run: int | None = None, at: str | None = None, section: str | None = None) -> "Bundle":
        """One version's proof, as the bytes of a ZIP file that `verify_bundle` checks with no store."""
        from portal_extract.audit.bundle.writer import make_bundle

        return make_bundle(self._db, url, run, at, section)

    def why_missing(self, snapshot: int) -> str | None:
        """Why `source` has no bytes for a snapshot, if they were erased or only their hash was kept."""
        with self._db.errors():
            return retention.why_missing(self._db, snapshot)

    def preview_erasure(self, url: str, progress: Progress = no_progress) -> "ErasureReport":
        """What `erase` would destroy, and which other documents quote it."""
        from portal_extract.audit.erase import preview

        return preview(self._db, url, progress)

    def erase(
        self, url: str, note: str, progress: Progress = no_progress, *, previewed: "ErasureReport | None" = None
    ) -> "ErasureReport":
        """Destroy every version's bytes and text, and withhold the URL. `previewed` spares a second search."""
        from portal_extract.audit.erase import erase

        return erase(self._db, url, note, progress, previewed)

    def lift_erasure(self, url: str, note: str = "") -> int:
        """Let the next crawl store an erased URL again, and give the run that logs this."""
        from portal_extract.audit.erase import lift

        return lift(self._db, url, note)

    def replay(
        self,
        config: Config | None = None,
        patterns: Sequence[str] = (),
        *,
        apply: bool = False,
        progress: Progress = no_progress,
    ) -> "Replay":
        """Extract the latest snapshots again, offline. With `apply`, store and publish the outcome as a run."""
        from portal_extract.audit.replay import outside_any_loop, replay

        return outside_any_loop(lambda: replay(self._db, config, _listed(patterns), apply, progress))

    def preview(self, before: Config, after: Config, pattern: str = "*") -> "RulePreview":
        """What a change of selectors would do to the stored pages that match `pattern`."""
        from portal_extract.audit.rule_preview import RulePreview

        return RulePreview(self._db, before, after, pattern)

    def cases(self) -> list[Case]:
        """What needs a person, by URL."""
        return self._db.open_cases()

    def review(self, config: Config | None = None, url: str | None = None, *, suggest: bool = True) -> "list[Group]":
        """Open cases and hints in groups. A URL gives the groups that hold it, and a glob the cases that match."""
        from portal_extract.audit.review import review

        return review(self._db, arguments.effective_config(self._db, config), url, suggest=suggest)

    def dismiss(self, url: str, note: str = "", sha256: str | None = None, *, shown: str | None = None) -> int:
        """Close a case until the bytes change, and give the run that logs it.

        It is refused unless the case still has the bytes `sha256`, and the digest `shown` (see `decisions.digest_of`).
        """
        from portal_extract.audit.decisions import dismiss

        return dismiss(self._db, url, note, sha256, shown)

    def can_dismiss(self, case: Case) -> bool:
        """A held removal or version cannot be dismissed while its old text is exported."""
        from portal_extract.audit.decisions import can_dismiss

        return can_dismiss(self._db, case)

    def reopen(self, url: str, note: str = "") -> int:
        """Undo a dismissal, and give the run that logs it."""
        from portal_extract.audit.decisions import reopen

        return reopen(self._db, url, note)

    def dismissed(self) -> list[Case]:
        """The cases that are dismissed, by URL."""
        return list(self._db.dismissed_cases())

    def accept(self, url: str, note: str = "", sha256: str | None = None, *, shown: str | None = None) -> int:
        """Let a doubtful scan, a held text or removal, or a wider label through, and give the run."""
        from portal_extract.audit.decisions import accept
        from portal_extract.audit.replay import outside_any_loop

        return outside_any_loop(lambda: accept(self._db, url, note, sha256, shown))
