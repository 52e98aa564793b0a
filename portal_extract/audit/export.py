"""The current records, or what must be applied to an earlier export to bring it up to date."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from portal_extract.audit.arguments import finished_run
from portal_extract.audit.change_times import ChangeTimes, Times
from portal_extract.audit.chunk_size import ChunkSize
from portal_extract.audit.cursor import cursor_of, run_of
from portal_extract.audit.duplicates import OriginalRows
from portal_extract.audit.passages import Passage, RowUnit
from portal_extract.audit.rows import PublishedVersion, SectionRow
from portal_extract.errors import UsageError
from portal_extract.publish.documents import StoredDocument
from portal_extract.publish.forms import Families, Form, is_same_document
from portal_extract.store.queries import Queries
from portal_extract.store.search_index import Progress

Unit = Literal["document", "section", "chunk", "element"]
_OPEN_VERSIONS = 16  # kept in memory: the forms of one document, which lie close together by URL


class Tombstone(Struct, kw_only=True):
    id: str | UnsetType = UNSET  # of a section, a chunk or an element
    source: str
    deleted: Literal[True] = True


Record = StoredDocument | SectionRow | Tombstone


class _State(Struct, frozen=True):
    """All that a document's records depend on."""

    form: Form
    originals: tuple[int, ...]  # the publications that its rows may duplicate


class Export:
    """An iterable of records as they stood after `run`, whatever a crawl publishes meanwhile."""

    def __init__(
        self,
        store: Queries,
        by: Unit,
        since: int | str | None,
        access: Sequence[str],
        progress: Progress,
        *,
        size: ChunkSize | None = None,
        complete: bool = False,
    ) -> None:
        if by not in ("document", "section", "chunk", "element"):
            raise UsageError(f"cannot export by {by!r}; choose document, section, chunk or element")
        if size is not None and by != "chunk":
            raise UsageError("--max-chars is the size of a chunk; add --by chunk")
        self.by, self.since = by, None if since is None else run_of(store, since)
        self._latest = finished_run(store)
        self.run = store.copied_run or self._latest  # a temporary copy's own run must not start the next delta
        # The release that wrote that run gave rows fewer fields and another `search_text`, so every row comes again.
        self._is_upgrade = self.since is not None and store.is_of_earlier_format(self.since)
        self.cursor = cursor_of(store, self.run)
        self._store, self._access, self._progress = store, access, progress
        self._size, self._complete = size or ChunkSize(), complete
        self._open = lru_cache(_OPEN_VERSIONS)(lambda number: PublishedVersion(store, store.publication(number)))
        self._passages = lru_cache(_OPEN_VERSIONS)(self._cut)

    def __iter__(self) -> Iterator[Record]:
        touched = None if self.since is None or self._is_upgrade else self._store.touched(self.since, self._latest)
        if touched == []:
            return
        families = Families(self._store, self._latest, relate=self.by != "document")
        urls = sorted(families.urls() if touched is None else families.relatives(touched))
        for done, url in enumerate(urls):
            self._progress("documents", done, len(urls))
            if self.since is not None:
                yield from self._delta(url, self.since, families)
            elif state := self._state(url, self._latest, families):
                yield from self._records(state, self._change_times(url)).values()

    def _state(self, url: str, run: int, families: Families) -> _State | None:
        """None if the export did not have the document after that run."""
        form = families.form(url, run)
        if form is None or form.is_removed or (self._access and set(form.labels).isdisjoint(self._access)):
            return None
        return _State(form, tuple(each.publication for each in families.originals(form, run)))

    def _delta(self, url: str, since: int, families: Families) -> Iterator[Record]:
        """What differs from any state since that run, so that deltas may overlap or be applied twice."""
        runs = [since, *sorted(run for run in families.runs_of(url) if run > since)]
        states = [self._state(url, run, families) for run in runs]
        latest = states[-1]
        earlier = [state for state in dict.fromkeys(states) if state != latest]
        if not earlier and not self._is_upgrade:
            return
        now = self._records(latest, self._change_times(url)) if latest else {}
        outdated = set(now if self._is_upgrade else ())
        times = self._change_times(url)
        for state in earlier:
            if state is None:
                outdated.update(now)
            elif (erased := self._store.erased_row_ids(state.form.publication, self.by)) is not None:
                outdated.update(erased, now)
            else:
                then = self._records(state, times)
                outdated.update(key for key in then.keys() | now.keys() if then.get(key) != now.get(key))
                if any(self._store.erased_row_ids(original, self.by) is not None for original in state.originals):
                    outdated.update(now)  # which of its rows were duplicates can no longer be told
        for key in sorted(outdated - now.keys()):
            yield Tombstone(source=url) if self.by == "document" else Tombstone(id=key, source=url)
        yield from (record for key, record in now.items() if key in outdated)

    def _records(self, state: _State, times: ChangeTimes) -> dict[str, Record]:
        version = self._open(state.form.publication)
        if self._complete and not version.document.complete:
            return {}
        if self.by == "document":
            return {version.document.source: version.document}
        passages = self._passages(state.form.publication)
        originals = self._original_rows(version, state.originals).match(passages)
        changed = times.after(state.form.publication)
        records: dict[str, Record] = {}
        previous = None
        for passage in passages:
            records[passage.id] = version.row(
                self.by,
                passage,
                previous=previous,
                changed_at=changed.get((passage.heading, passage.text), version.document.changed_at),
                duplicate_of=originals.get(passage.id),
            )
            previous = passage.id
        return records

    def _original_rows(self, version: PublishedVersion, originals: tuple[int, ...]) -> OriginalRows:
        """Only a form that this export holds can be an original, and a repealed text is none of a text in force."""
        rows = OriginalRows()
        for number in originals:
            original = self._open(number)
            is_exported = original.document.complete or not self._complete
            is_as_valid = original.publication.obsolete == version.publication.obsolete
            if is_exported and is_as_valid and is_same_document(version.document, original.document):
                rows.add(self._passages(number))
        return rows

    def _cut(self, publication: int) -> list[Passage]:
        unit: RowUnit = "section" if self.by == "document" else self.by
        return self._open(publication).passages(unit, self._size)

    def _change_times(self, url: str) -> ChangeTimes:
        return ChangeTimes([] if self.by == "document" else self._store.history(url), self._texts)

    def _texts(self, publication: int) -> Times:
        """The heading and text of each row of a version, with the time at which that version was first seen."""
        texts = [(passage.heading, passage.text) for passage in self._passages(publication)]
        return dict.fromkeys(texts, self._open(publication).document.changed_at)
