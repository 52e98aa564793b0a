from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal_extract.cli.common import config_of, say, show, write_jsonl
from portal_extract.config import with_start_urls
from portal_extract.diagnose.checks import Check
from portal_extract.diagnose.machine import check_machine
from portal_extract.diagnose.readers import check_audiences
from portal_extract.diagnose.route import check_route

EXAMPLE = "portal-extract doctor\nportal-extract doctor https://intranet.example/ --format jsonl"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("urls", metavar="URL", nargs="*", help="default: start_urls of the config")
    parser.add_argument("--format", choices=("table", "jsonl"), default="table", help="default: table")


def run(args: Namespace) -> int:
    config = with_start_urls(config_of(args), args.urls)
    failed = []

    def report(check: Check) -> None:
        if args.format == "jsonl":
            write_jsonl([check._asdict()])
        else:
            show(f"{check.status:8} {check.step:12} {check.detail}")
        if check.status == "failed":
            failed.append(check)

    if config.start_urls:
        check_route(config, report)
        for check in () if failed else check_audiences(config):
            report(check)
    else:
        report(Check("portal", "warning", "not checked: give a URL, or write a config with `portal-extract init URL`"))
    for check in check_machine(config, Path(args.store)):
        report(check)
    for check in failed:
        say(f"error: the {check.step} step failed: {check.detail}")
    return 1 if failed else 0
