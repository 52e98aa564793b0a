"""What the commands share: the config, and output that is safe on a terminal."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from portal_extract.model import Removal
from portal_extract.text.cleaning import printable

if TYPE_CHECKING:
    from portal_extract.config import Config

NEEDS_A_PERSON = 3


def config_path(args: Namespace) -> Path | None:
    """The file that --config names, else ./portal.toml if it exists."""
    default = Path("portal.toml")
    return Path(args.config) if args.config else default if default.exists() else None


def config_of(args: Namespace) -> "Config":
    from portal_extract.config import Config, load_config

    path = config_path(args)
    return load_config(path) if path else Config()


def show(text: str = "") -> None:
    """Data for people, to stdout."""
    print(printable(text))


def say(text: str = "") -> None:
    """A message, to stderr."""
    print(printable(text), file=sys.stderr, flush=True)


def json_line(record: object) -> bytes:
    # JSON allows these three raw, but many readers split lines on them.
    line = msgspec.json.encode(record)
    for separator in ("\u0085", "\u2028", "\u2029"):
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def write_jsonl(records: Iterable[object]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(map(json_line, records))


def describe_removals(removed: Iterable[Removal]) -> str:
    """The text of --explain."""
    lines = []
    for removal in removed:
        page = f"page {removal.page}"
        where = f"{page}, {removal.where}" if removal.page and not removal.where.startswith(page) else removal.where
        lines += [f"dropped ({removal.kind}) at {where}", f"  why:  {removal.why}"]
        if removal.text:  # a picture has none
            lines.append(f"  text: {removal.text}")
    return "\n".join(lines) or "nothing was dropped"
