"""The command line: parse, call, print. Only the module of the chosen command is imported."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from portal_extract import __version__
from portal_extract.utils import gc_tuning


class Command(NamedTuple):
    summary: str
    uses_config: bool = True
    uses_store: bool = True


COMMANDS = {
    "demo": Command("crawl a bundled sample portal and show the outcome", False, False),
    "init": Command("look at a portal and write a commented portal.toml", uses_store=False),
    "doctor": Command("check the connection, sign-in and optional programs"),
    "extract": Command("print the text of files, folders or URLs, with no store", uses_store=False),
    "crawl": Command("crawl the portal into the store, or refresh it"),
    "watch": Command("refresh on a cron expression until stopped"),
    "schedule": Command("print a systemd timer or a crontab line"),
    "export": Command("write the current documents, sections or elements"),
    "status": Command("show recent runs and what needs a person"),
    "review": Command("list open cases, with the rule that would settle each"),
    "log": Command("list the extraction log"),
    "show": Command("show a document as it stood at any run or date"),
    "diff": Command("show what changed, by section and word"),
    "search": Command("search the current documents"),
    "sample": Command("pick paragraphs at random for a spot check"),
    "evidence": Command("write one version's proof as a ZIP file, to hand over"),
    "verify": Command("check that a store, or a ZIP file of evidence, is unaltered"),
    "erase": Command("destroy every stored version of a document that was published by mistake"),
    "replay": Command("extract the stored snapshots again under the current rules"),
    "serve": Command("open the local audit site"),
    "mcp": Command("let an assistant search and read the store, as an MCP server"),
    "normalize": Command("fold text as the search index does", False, False),
}


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="portal-extract",
        description="Crawl a regulations portal into the text a reader sees, with an audit trail.",
        epilog="Start with `portal-extract demo`. `portal-extract COMMAND --help` gives options and an example.",
    )
    parser.add_argument("--version", action="version", version=f"portal-extract {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.summary,
            description=command.summary,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name != chosen:
            continue
        module = import_module(f"{__name__}.{name}")
        module.configure(subparser)
        subparser.epilog = "example:\n" + "\n".join(f"  {line}" for line in module.EXAMPLE.splitlines())
        subparser.set_defaults(run=module.run)
        if command.uses_config:
            subparser.add_argument("--config", metavar="FILE", help="default: ./portal.toml, if it exists")
        if command.uses_store:
            subparser.add_argument("--store", metavar="DIR", default="portal-store", help="default: ./portal-store")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    gc_tuning.collect_less_often()
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(build_parser(arguments[0] if arguments else None).parse_args(arguments))
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130


def _run(args: argparse.Namespace) -> int:
    from portal_extract.cli.common import say
    from portal_extract.errors import PortalExtractError

    try:
        code: int = args.run(args)
        sys.stdout.flush()
    except PortalExtractError as error:
        say(f"error: {error}")
        return error.exit_code
    except BrokenPipeError:  # as in `portal-extract log | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        say(f"error: {error}")
        return 1
    return code
