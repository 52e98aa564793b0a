import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from portal_extract.audit.log import LogFilter, csv_lines
from portal_extract.cli.common import json_line, say
from portal_extract.cli.layout import one_line
from portal_extract.cli.options import number, open_store, write_output
from portal_extract.cli.progress import ProgressLine
from portal_extract.store.views import LogEntry
from portal_extract.text.cleaning import printable
from portal_extract.utils import urls

EXAMPLE = """portal-extract log --url '/regulations/hr/*' --change changed
portal-extract log --status needs_review --status failed --last 20
portal-extract log --since 2026-03-01 --until 2026-03-31 --format csv --output march.csv"""

_ROW = "{:>7}  {:>4}  {:<20}  {:<4}  {:<12}  {:<22}  {:<12}  {}\n"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("url_given_first", nargs="?", metavar="URL", help="the same as --url")
    parser.add_argument("--url", help="a URL, a path, a glob, or any part of a URL")
    parser.add_argument("--run", dest="run_number", type=number, metavar="RUN")
    for name in ("status", "reason", "change"):
        parser.add_argument(f"--{name}", action="append", default=[], help="repeatable")
    parser.add_argument("--since", metavar="TIME", help="an ISO date or time; UTC unless it has an offset")
    parser.add_argument("--until", metavar="TIME", help="a date counts to its end")
    parser.add_argument("--last", type=number, metavar="N", help="only the latest N entries that match")
    parser.add_argument("--format", choices=("table", "jsonl", "csv"), default="table")
    parser.add_argument("--delimiter", choices=(",", ";"), default=",", help="of CSV; a French Excel expects ;")
    parser.add_argument("--output", "-o", metavar="FILE")


def _table(entries: Iterable[LogEntry]) -> Iterator[str]:
    yield _ROW.format("seq", "run", "fetched (UTC)", "http", "status", "reason or change", "sha256", "url")
    for entry in entries:
        outcome = ", ".join(filter(None, (entry.reason, entry.change)))
        event = "" if entry.event == "fetch" else f"  [{entry.event}]"
        message = f"  ({one_line(entry.message)})" if entry.message else ""
        start = (entry.seq, entry.run, entry.fetched_at, entry.http_status or "", entry.status, outcome)
        yield printable(_ROW.format(*start, (entry.sha256 or "")[:12], urls.readable(entry.url) + event + message))


def _counting(entries: Iterable[LogEntry], progress: ProgressLine) -> Iterator[LogEntry]:
    for done, entry in enumerate(entries, 1):
        if not done % 10_000:
            progress("log entries", done, 0)
        yield entry


def run(args: Namespace) -> int:
    names: dict[str, Any] = {name: tuple(getattr(args, name)) for name in ("status", "reason", "change")}
    url = args.url or args.url_given_first
    wanted = LogFilter(url=url, run=args.run_number, since=args.since, until=args.until, **names)
    with open_store(args) as store, ProgressLine() as progress:
        removed = args.format != "table"
        if args.last is None:
            found = store.log(wanted, removed=removed)
        else:
            found = reversed(list(store.log(wanted, args.last, newest_first=True, removed=removed)))
        if (first := next(found, None)) is None:
            say("no log entry matches")
        entries: Iterator[LogEntry] = chain([first] if first else [], found)
        if args.output or not sys.stdout.isatty():
            entries = _counting(entries, progress)
        if args.format == "jsonl":
            chunks = map(json_line, entries)
        else:
            chunks = map(str.encode, csv_lines(entries, args.delimiter) if args.format == "csv" else _table(entries))
        write_output(args.output, chunks)
    return 0
