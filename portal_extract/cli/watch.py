"""Refresh on a cron expression until stopped."""

from argparse import ArgumentParser, Namespace

from portal_extract.cli.common import say
from portal_extract.cli.schedule import add_schedule_options, job_of
from portal_extract.operate.watcher import Watcher
from portal_extract.utils.clock import stamp

EXAMPLE = 'portal-extract watch --now --cron "0 4 * * *" --timezone Africa/Casablanca'


def configure(parser: ArgumentParser) -> None:
    add_schedule_options(parser)
    parser.add_argument("--now", action="store_true", help="also crawl once at the start")


def run(args: Namespace) -> int:
    Watcher(job_of(args), lambda message: say(f"{stamp()} {message}")).run(at_once=args.now)
    return 0
