"""The end of a run, for people: the counts, then the problems by cause, each with what to do."""

from collections import Counter
from collections.abc import Iterator

from portal_extract.cli.layout import abridged
from portal_extract.publish.report import DELIVERED, Amendment, RunReport
from portal_extract.store.records import Case
from portal_extract.utils.urls import readable

_EXAMPLES = 3
_AMENDMENTS = 10
_CAUSES = {"rule": " (by a changed rule)", "extractor": " (by a new extractor)"}


def describe_run(report: RunReport, store: str, *, with_cases: bool = True) -> str:
    counts = report.counts
    figures = [f"{counts.new:,} new", f"{counts.changed:,} changed", f"{counts.unchanged:,} unchanged"]
    others = {
        "removed": counts.removed,
        "relabelled": counts.relabelled,
        "held": counts.held_removals,
        "to review": counts.needs_review,
        "failed": counts.failed,
    }
    figures += [f"{number:,} {name}" for name, number in others.items() if number]
    lines = [f"Run {report.run} {report.outcome}: {', '.join(figures)}."]
    if with_cases:
        lines += [f"  {report.message}"] if report.message else []
        lines += [*_changes(report), *_cases(report.urgent_cases), *_coverage(report)]
        if pages := len(report.with_new_volatile_lines):
            lines += [f"\nPages with lines that move by themselves, left out from now on: {pages:,} (see `review`)."]
        if waiting := sum(case.url in report.waiting for case in report.cases):
            lines += [f"\nFailed or unlinked for the first time, and left to the next crawl: {waiting:,}."]
        if older := len(report.cases) - len(report.urgent_cases) - waiting:
            lines += [f"\nOlder cases that hold nothing back: {older:,} (`portal-extract review`)."]
        lines += [
            f'warning: the rule for "{match}" matches no URL, or a narrower rule wins, so it labels none'
            for match in report.idle_labels
        ]
    lines += ["", f"Store: {store}", f"Head of the log: {report.head}"]
    return "\n".join(lines)


def _changes(report: RunReport) -> Iterator[str]:
    arrived = {each.moved_to for each in report.amendments}
    lists_new = report.counts.new <= _AMENDMENTS
    amended = [each for each in report.amendments if each.change != "new" or (lists_new and each.url not in arrived)]
    labels = [f"  {'label':8}{readable(each.url)}: from {each.before} to {each.after}" for each in report.relabelled]
    for lines in (list(map(_amendment, amended)), labels):
        yield from abridged(lines, _AMENDMENTS, f": `portal-extract diff --since {report.run - 1}`")
    if pages := report.with_teasers:
        others = f" and {len(pages) - 1:,} more" * (len(pages) > 1)
        yield f"  Quotations of restricted documents are dropped from {readable(pages[0])}{others}."


def _amendment(amendment: Amendment) -> str:
    if amendment.moved_to:
        return f"  {'moved':8}{readable(amendment.url)} to {readable(amendment.moved_to)}"
    return f"  {amendment.change:8}{readable(amendment.url)}{_CAUSES.get(amendment.cause or '', '')}"


def _cases(cases: list[Case]) -> Iterator[str]:
    for reason, count in Counter(case.reason for case in cases).most_common():
        yield f"\n{reason} ({count:,}). {reason.advice}"
        lines = [f"  {readable(case.url)}: {case.message}" for case in cases if case.reason == reason]
        yield from abridged(lines, _EXAMPLES, ": `portal-extract review`")


def _coverage(report: RunReport) -> Iterator[str]:
    left_out = report.coverage
    delivered = left_out.pop(DELIVERED, 0)
    if left_out:
        total = sum(left_out.values())
        yield f"\nFound {delivered + total:,} addresses: {delivered:,} delivered, {total:,} left out."
        yield from (f"  {number:7,} {cause}" for cause, number in left_out.items())
        yield "To see them: `portal-extract log --reason REASON`."
