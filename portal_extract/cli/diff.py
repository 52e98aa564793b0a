from argparse import ArgumentParser, Namespace

from portal_extract.audit.diff import Diff
from portal_extract.cli.common import say
from portal_extract.cli.layout import show_changes
from portal_extract.cli.options import add_format, number, open_store, show_records
from portal_extract.errors import UsageError

EXAMPLE = """portal-extract diff /regulations/loans
portal-extract diff /regulations/loans --since 3 --until 12
portal-extract diff --since 41"""

_CAUSES = {"portal": "on the portal", "rule": "by a new rule, not on the portal", "extractor": "by a new extractor"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="default: every document that changed after --since")
    parser.add_argument("--since", type=number, metavar="RUN", help="default: just before the URL's last change")
    parser.add_argument("--until", type=number, metavar="RUN", help="default: the latest run")
    add_format(parser)


def _describe(diff: Diff) -> None:
    cause = f" {_CAUSES[diff.cause]}" if diff.cause else ""
    dates = " to ".join(f"run {version.run} ({version.fetched_at})" for version in (diff.old, diff.new) if version)
    when = f"; last seen in {dates}" if diff.change == "removed" else f"; {dates}"
    show_changes(f"{diff.change}{cause}{when if dates else ''}", diff.url, diff.notes, diff.sections)


def run(args: Namespace) -> int:
    if args.url is None and args.since is None:
        raise UsageError("give a URL, or --since RUN for every document; `portal-extract status` lists the runs")
    found = False
    with open_store(args) as store:
        diffs = (
            store.diffs(args.since, args.until) if args.url is None else [store.diff(args.url, args.since, args.until)]
        )
        for diff in diffs:
            found = True
            show_records(args, [diff], _describe)
    if not found:
        say(f"nothing changed after run {args.since}")
    return 0
