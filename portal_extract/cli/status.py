from argparse import ArgumentParser, Namespace
from datetime import timedelta

from portal_extract.audit.arguments import duration
from portal_extract.audit.status import StoreStatus
from portal_extract.cli.common import say, show
from portal_extract.cli.layout import one_line, show_fields
from portal_extract.cli.options import add_format, number, open_store, show_records

EXAMPLE = """portal-extract status
portal-extract status --max-age 36h --format jsonl"""

_CLOCK_SKEW = timedelta(minutes=5)  # the crawl may have run on another machine
_ROW = "{:>5}  {:<6}  {:<20}  {:<10}  {:>6}  {:>7}  {:>9}  {:>7}  {:>5}  {:>6}  {:>6}  {}"
_HEADINGS = ("run", "kind", "started (UTC)", "outcome", "new", "changed", "unchanged", "removed", "held", "review")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--max-age", metavar="AGE", help="exit 1 unless a crawl completed within 90m, 36h, 7d, ...")
    parser.add_argument("--runs", type=number, default=10, metavar="N", help="how many to list; default: 10")
    add_format(parser)


def _describe(status: StoreStatus) -> None:
    show(_ROW.format(*_HEADINGS, "failed", "").rstrip())
    for run in reversed(status.runs):
        counts = run.counts
        changes = (counts.new, counts.changed, counts.unchanged, counts.removed)
        problems = (counts.held_removals, counts.needs_review, counts.failed, one_line(run.message or ""))
        show(_ROW.format(run.run, run.kind, run.started_at, run.outcome or "unfinished", *changes, *problems).rstrip())
    show()
    labels = ", ".join(f"{count:,} {label}" for label, count in status.labels.items()) or "none"
    cases = ", ".join(f"{count:,} {reason}" for reason, count in status.cases.items())
    good = status.last_good
    show_fields(
        [
            ("documents", f"{labels}; {status.stale:,} stale, {status.unlinked:,} no longer linked"),
            ("open cases", f"{cases}; see `portal-extract review`" if cases else "none"),
            ("last good", f"run {good.run}, ended {good.finished_at}" if good else "no crawl has completed"),
            ("cursor", status.cursor),
            ("head", status.head),
        ]
    )


def run(args: Namespace) -> int:
    max_age = None if args.max_age is None else duration(args.max_age)
    with open_store(args) as store:
        status = store.status(args.runs)
    show_records(args, [status], _describe)
    if max_age is not None and status.last_good and (status.age or timedelta()) < -_CLOCK_SKEW:
        say(f"error: the last complete crawl is dated {status.last_good.finished_at}, in the future; check the clock")
        return 1
    if max_age is not None and (status.age is None or status.age > max_age):
        say(f"error: no crawl has completed in the last {args.max_age}")
        return 1
    return 0
