"""Arguments and output that the audit commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from typing import TypeVar

from portal_extract.audit.output import write_file
from portal_extract.audit.store import Store
from portal_extract.cli.common import config_of, config_path, say, write_jsonl
from portal_extract.config import Config

T = TypeVar("T")


def number(text: str, largest: int = 10**15) -> int:
    if not text.strip().isdecimal() or int(text) > largest:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {largest:,}")
    return int(text)


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=("text", "jsonl", *others), default="text")


def show_records(args: Namespace, records: Iterable[T], describe: Callable[[T], None]) -> None:
    """In the form that `add_format` lets a person choose."""
    if args.format == "jsonl":
        write_jsonl(records)
    else:
        for record in records:
            describe(record)


def add_version(parser: ArgumentParser) -> None:
    """A document, and the time or run that chooses one of its versions."""
    parser.add_argument("url", metavar="URL", help="or a path on the portal")
    when = parser.add_mutually_exclusive_group()
    when.add_argument("--at", metavar="TIME", help="an ISO time, or a date for the end of that day in UTC")
    when.add_argument("--run", dest="run_number", type=number, metavar="RUN", help="as it stood after this run")


def add_access(parser: ArgumentParser, effect: str = "only documents with this label") -> None:
    parser.add_argument("--access", action="append", default=[], metavar="LABEL", help=f"{effect}; repeatable")


def open_store(args: Namespace) -> Store:
    if not hasattr(args, "access"):
        return Store(args.store)
    store = Store(args.store, given_config(args))
    if run := store.apply_restrictions():
        say(f"run {run} has applied the config's new labels and exclusions")
    store.check_labels(args.access, replaces_output=getattr(args, "output", None) not in (None, "-"))
    known = store.labels() if args.access else set()
    for label in sorted(set(args.access) - known):
        say(f"warning: no document has ever had the label {label!r}; the labels are {', '.join(sorted(known))}")
    return store


def given_config(args: Namespace) -> Config | None:
    """None leaves it to the rules that the store has recorded."""
    return config_of(args) if config_path(args) else None


def write_output(path: str | None, chunks: Iterable[bytes]) -> None:
    """To the file that --output names, or else to stdout."""
    if path:
        write_file(path, chunks)
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
