from argparse import ArgumentParser, Namespace

from portal_extract.audit.replay import Replay, Replayed
from portal_extract.cli.common import NEEDS_A_PERSON, say
from portal_extract.cli.layout import counted, show_changes
from portal_extract.cli.options import add_format, given_config, open_store, show_records
from portal_extract.cli.progress import ProgressLine
from portal_extract.config import with_main

EXAMPLE = """portal-extract replay
portal-extract replay '/regulations/hr/*' --main '#content'
portal-extract replay --apply"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="only URLs that match; not with --apply")
    parser.add_argument("--apply", action="store_true", help="store and publish the outcome as a new run")
    parser.add_argument("--main", metavar="SELECTOR", help="the element that holds each page's content")
    add_format(parser)


def _heading(change: Replayed) -> str:
    if change.reason == change.reason_before:
        return "reads otherwise"
    message = f": {change.message}" if change.message else ""
    return f"was {change.reason_before or 'ok'}, now {change.reason or 'ok'}{message}"


def _summarise(replay: Replay) -> None:
    say(f"{counted(replay.replayed, 'snapshot')} replayed: {replay.reproduced:,} the same, {len(replay.changes):,} not")
    if replay.passed_over:
        say(f"{counted(replay.passed_over, 'stale document')} passed over: the latest fetch gave no bytes to read")
    if report := replay.report:
        counts = report.counts
        say(f"run {report.run}: {counts.new:,} new, {counts.changed:,} changed, {counts.removed:,} removed")
        say(f"head of the log: {report.head}")
        if report.cases:
            say(f"{counted(len(report.cases), 'case')} open; see `portal-extract review`")
    elif replay.changes:
        say("nothing was stored; `portal-extract replay --apply` stores it")


def run(args: Namespace) -> int:
    with open_store(args) as store, ProgressLine() as progress:
        config = with_main(given_config(args) or store.config(), args.main)
        replay = store.replay(config, args.patterns, apply=args.apply, progress=progress)
    show_records(args, replay.changes, lambda each: show_changes(_heading(each), each.url, each.notes, each.sections))
    _summarise(replay)
    return NEEDS_A_PERSON if replay.report and replay.report.needs_a_person else 0
