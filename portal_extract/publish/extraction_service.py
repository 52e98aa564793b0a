"""Extracting a visit's snapshot in a worker, unless that has been done, and judging the result."""

import asyncio
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from portal_extract.config import Config, rule_for
from portal_extract.config.marks import Marks, find_marks
from portal_extract.errors import DocumentError
from portal_extract.extraction.cache_key import extraction_key, extractor_version, options_text
from portal_extract.extraction.inputs import gather_sheets
from portal_extract.extraction.workers import Progress, WorkerPool, cores
from portal_extract.model import Options, Problem, Sheet
from portal_extract.publish.expectations import misses
from portal_extract.publish.texts import Texts
from portal_extract.publish.visit import Visit
from portal_extract.publish.volatile import Watch, plain_lines
from portal_extract.publish.volatile_filter import VolatileFilter
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store import chain, packing
from portal_extract.store.database import Database
from portal_extract.store.packing import Packed
from portal_extract.store.records import KIND_NAMES, Cause, Decision, Extracted, Publication, Snapshot
from portal_extract.utils import urls

# These depend on the machine or on the limits rather than on the bytes, so they are tried again.
_TRANSIENT = (
    Reason.TIMEOUT,
    Reason.WORKER_DIED,
    Reason.READER_ERROR,
    Reason.LIMIT_EXCEEDED,
    Reason.OCR_UNAVAILABLE,
    Reason.CONVERTER_UNAVAILABLE,
)


class ExtractionService:
    def __init__(
        self,
        store: Database,
        config: Config,
        published: Mapping[str, Publication],
        progress: Callable[[str], Progress] | None = None,
        *,
        reuse: bool = True,
        workers: WorkerPool | None = None,
    ) -> None:
        """A replay turns `reuse` off, since it must show that the stored extractions can be reproduced."""
        self._reuse = reuse
        self._store, self._config, self._published, self._progress = store, config, published, progress
        self._decisions = store.decisions()
        # Pages and files have separate pools, so that pages do not wait behind a long scan.
        self._page_workers = workers or WorkerPool()
        self._file_workers = WorkerPool(min(cores(), 4))
        self._under_way: dict[str, asyncio.Future[Packed]] = {}
        self._volatile = VolatileFilter(store, Texts(store, config.limits), published, self._extract)

    def close(self) -> None:
        self._page_workers.close()
        self._file_workers.close()

    async def examine(self, visit: Visit) -> None:
        """Set the visit's rule, extraction, cause of change and problem."""
        if visit.problem or visit.snapshot is None:
            return
        early, visit.early = visit.early, None
        rule = rule_for(self._config, visit.url, self._marks(visit, visit.snapshot))
        visit.rule = rule.name
        unindexed = bool(visit.navigation and visit.navigation.unindexed)
        if rule.index is False or (rule.index is None and unindexed):
            kind = visit.navigation.kind if visit.navigation and rule.index is None else None
            visit.problem = Problem(Reason.NOT_INDEXED, KIND_NAMES[kind] if kind else "only its links are read")
            if visit.navigation and visit.navigation.links:
                visit.packed = await self._links_alone(visit.snapshot, visit.data, rule.options, early)
            return
        packed = self._known_reading(visit, rule.options) or await self._extract(
            visit.snapshot, visit.data, rule.options, early
        )
        visit.packed = packed
        visit.problem = packed.record.problem
        if (
            visit.problem
            and Decision("accept", visit.url, visit.snapshot.sha256, visit.problem.reason) in self._decisions
        ):
            visit.problem = None
        watch = await self._volatile.apply(visit, rule.options)
        visit.problem = visit.problem or self._unmet_expectation(visit.url, visit.packed)
        if not visit.problem and (before := self._published.get(visit.url)):
            visit.cause = await self._cause(before, visit, watch, rule.options)

    def _marks(self, visit: Visit, snapshot: Snapshot) -> Marks | None:
        """They are kept with the page's links, so that a page which answers 304 is not parsed again."""
        if visit.navigation is None or snapshot.media_type != formats.HTML:
            return None

        def read() -> tuple[bytes, str]:
            return visit.data or self._store.blob(snapshot.sha256), snapshot.content_type

        visit.navigation.marks = find_marks(self._config, visit.url, visit.navigation.marks, read)
        return visit.navigation.marks

    def _known_reading(self, visit: Visit, options: Options) -> Packed | None:
        """The page's last extraction, if no more than its tokens has changed since."""
        old, new, known = visit.reads_as, visit.snapshot, visit.known
        if not (old and new and known and known.extraction) or known.watched:
            return None
        record = self._store.extraction(known.extraction)
        if (record.extractor, record.options) != (extractor_version(formats.HTML), options_text(formats.HTML, options)):
            return None
        return Packed(record) if (old.sheets, old.content_type) == (new.sheets, new.content_type) else None

    async def _extract(
        self, snapshot: Snapshot, data: bytes | None, options: Options, early: Packed | Problem | None = None
    ) -> Packed:
        key = extraction_key(snapshot, options)
        known = self._store.extraction_by_key(key) if self._reuse else None
        if known and known.reason not in _TRANSIENT:
            return Packed(known)
        if isinstance(early, Problem):
            return packing.pack_failure(key, snapshot.media_type, options, early)
        if early and early.record.key == key:
            return early
        if key not in self._under_way:
            is_quick = snapshot.media_type in (formats.HTML, formats.TEXT) and not snapshot.has_pictures
            workers = self._page_workers if is_quick else self._file_workers
            task = (
                key,
                extractor_version(snapshot.media_type),
                self._store.source(snapshot, data),
                snapshot.media_type,
                options,
            )
            listener = self._progress(urls.readable(snapshot.url)) if self._progress else None
            future = workers.submit(packing.extract_and_pack, *task, seconds=options.limits.seconds, progress=listener)
            self._under_way[key] = asyncio.wrap_future(future)
        try:
            return await self._under_way[key]
        except DocumentError as error:
            return packing.pack_failure(key, snapshot.media_type, options, error.problem)
        finally:
            self._under_way.pop(key, None)

    async def _links_alone(
        self, snapshot: Snapshot, data: bytes | None, options: Options, early: Packed | Problem | None
    ) -> Packed | None:
        """Which of a page's links are hidden, with none of its text."""
        key = chain.digest([extraction_key(snapshot, options), "links"])
        if self._reuse and (known := self._store.extraction_by_key(key)):
            return Packed(known)
        read = (await self._extract(snapshot, data, options, early)).record
        links = Extracted(key, read.extractor, read.options, hidden_links=read.hidden_links)
        return None if read.reason in _TRANSIENT else Packed(links)

    def text(self, packed: Packed) -> str:
        if packed.content:
            return packing.text_in(packing.decompress(packed.content.compressed))
        return packing.text_in(self._store.blob(packed.record.content)) if packed.record.content else ""

    def _unmet_expectation(self, url: str, packed: Packed) -> Problem | None:
        expectations = [expect for expect in self._config.expect if urls.matches((expect.match,), url)]
        found = "; ".join(misses(expectations, self._store.content(packed).elements)) if expectations else ""
        return Problem(Reason.EXPECTATION_FAILED, found) if found else None

    async def _cause(self, before: Publication, visit: Visit, watch: Watch | None, options: Options) -> Cause | None:
        """Why the content differs. If the old bytes, read as they are today, give it too, the portal did not change."""
        assert visit.packed
        old, new = self._store.extraction(before.extraction), visit.packed.record
        if old.identity == new.identity:
            return None
        if watch and watch.has_released:
            return "portal"
        if visit.watched and visit.watched.is_all_that_changed:
            return "rule"
        old_snapshot = self.under_current_config(self._store.snapshot(before.snapshot))
        if extraction_key(old_snapshot, options) != new.key:
            today = await self._extract(old_snapshot, None, options)
            is_noise = watch and watch.left_out and watch.is_all_that_differs(plain_lines(self._store.content(today)))
            if today.record.identity != new.identity and not is_noise:
                return "portal"
        return "extractor" if old.extractor != new.extractor and old.options == new.options else "rule"

    def under_current_config(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot with today's ignore_stylesheets and limits applied to its stored sheets."""
        if not snapshot.sheets:
            return snapshot

        def stored(url: str) -> Sheet:
            return self._store.with_data(
                snapshot.sheets.get(url) or Sheet(url, problem="it was not stored; crawl again")
            )

        pictures = {url: sheet for url, sheet in snapshot.sheets.items() if sheet.is_picture}
        sheets = gather_sheets([url for url in snapshot.sheets if url not in pictures], self._config, stored)
        return replace(snapshot, sheets={url: replace(sheet, data=None) for url, sheet in sheets.items()} | pictures)
