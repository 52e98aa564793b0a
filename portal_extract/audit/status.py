"""Recent runs, and what the store holds now."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec import Struct

from portal_extract.audit.cursor import cursor_of
from portal_extract.reasons import Reason
from portal_extract.store.queries import Queries
from portal_extract.store.records import Counts, Outcome, Run, RunKind


class RunSummary(Struct):
    run: int
    kind: RunKind
    started_at: str
    finished_at: str | None
    outcome: Outcome | None  # None while it runs, or if it was killed and no run has followed
    message: str | None
    counts: Counts
    head: str | None


class StoreStatus(Struct):
    run: int  # the latest that has ended, or 0
    cursor: str  # for `export --since`; it names this store as well as the run
    head: str | None
    documents: int
    stale: int
    unlinked: int
    labels: dict[str, int]  # a document with several audiences counts for each
    cases: dict[Reason, int]
    last_good: RunSummary | None  # the latest complete crawl
    runs: list[RunSummary]  # newest first

    @property
    def age(self) -> timedelta | None:
        """How long ago the last complete crawl ended. Negative if its clock was ahead of this one."""
        ended = self.last_good and self.last_good.finished_at
        return datetime.now(UTC) - datetime.fromisoformat(ended) if ended else None


def summary_of(run: Run) -> RunSummary:
    counts = msgspec.json.decode(run.counts or "{}", type=Counts)
    return RunSummary(run.id, run.kind, run.started_at, run.finished_at, run.outcome, run.message, counts, run.head)


def status_of(store: Queries, runs: int) -> StoreStatus:
    with store.reading():
        tally, last, good = store.tally(), store.last_finished_run(), store.last_complete_crawl()
        by_label = Counter[str]()
        for labels, count, _, _ in tally:
            by_label.update(dict.fromkeys(labels, count))
        return StoreStatus(
            run=last.id if last else 0,
            cursor=cursor_of(store, last.id if last else 0),
            head=last.head if last else None,
            documents=sum(count for _, count, _, _ in tally),
            stale=sum(stale for _, _, stale, _ in tally),
            unlinked=sum(unlinked for _, _, _, unlinked in tally),
            labels=dict(by_label),
            cases=dict(Counter(case.reason for case in store.open_cases()).most_common()),
            last_good=summary_of(good) if good else None,
            runs=[summary_of(run) for run in store.runs(runs)],
        )
