import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from portal_extract.cli.common import say
from portal_extract.config import load_config
from portal_extract.diagnose.draft import draft, notes_on
from portal_extract.diagnose.findings import PortalFindings
from portal_extract.diagnose.preview import preview
from portal_extract.diagnose.readers import Readers
from portal_extract.diagnose.survey import survey
from portal_extract.errors import UsageError

EXAMPLE = """portal-extract init https://intranet.example/regulations/
portal-extract init https://intranet.example/ --username reader --audience HR=hr-reader
portal-extract init https://wiki.example/ --username service --ca-file corporate-ca.pem --label '/hr/*=HR'"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the page to start from")
    parser.add_argument("--username", metavar="NAME", help="sign in to look, with the password in PORTAL_PASSWORD")
    parser.add_argument("--ca-file", metavar="FILE", type=Path, help="your own certificate authority")
    parser.add_argument("--client-cert", metavar="FILE", type=Path, help="a client certificate, with its key")
    parser.add_argument("--proxy", metavar="URL", help="default: the environment's")
    parser.add_argument("--ordinary-account", action="store_true", help="it reads only what all staff may read")
    parser.add_argument(
        "--audience",
        metavar="LABEL=USER",
        type=_audience,
        action="append",
        default=[],
        help="one more account; what only it reaches gets the label; repeatable",
    )
    parser.add_argument(
        "--label",
        metavar="PATTERN=LABEL",
        type=_label,
        action="append",
        default=[],
        help="restrict an area, for an account that reads more than staff; repeatable",
    )
    parser.add_argument("--preview", metavar="N", type=int, default=50, help="pages of the trial crawl; 0 for none")
    parser.add_argument("--force", action="store_true", help="replace an existing config, and keep it as FILE.bak")


def _label(text: str) -> tuple[str, str]:
    pattern, _, label = map(str.strip, text.rpartition("="))
    if not (label and pattern.startswith(("/", "*", "http://", "https://"))):
        raise ArgumentTypeError(f"{text!r} is not a URL pattern and a label, such as '/regulations/hr/*=HR'")
    return pattern, label


def _audience(text: str) -> tuple[str, str]:
    label, _, user = map(str.strip, text.partition("="))
    if not (label and user) or label.startswith("/") or label == "internal":
        raise ArgumentTypeError(f"{text!r} is not a restricted label and a user name, such as HR=hr-reader")
    return label, user


def _ask_for_readers(*, is_signed_in: bool) -> Readers:
    if is_signed_in:
        say("Is this an ordinary account, which reads only what all staff may read? Type yes or no.")
        if (answer := sys.stdin.readline().strip().lower()) in ("no", "n"):
            say("Which pages may only some staff read? Type a pattern and a label, such as /regulations/hr/*=HR.")
            return Readers(labels=_ask_for_list(_label))
        if answer not in ("yes", "y"):
            return Readers()
    say("Do some people read more? For each such audience, type a label and its user name, such as HR=hr-reader.")
    return Readers(is_signed_in, _ask_for_list(_audience))


def _ask_for_list(parse: Callable[[str], tuple[str, str]]) -> dict[str, str]:
    say("An empty line ends the list.")
    found: dict[str, str] = {}
    while answer := sys.stdin.readline().strip().strip("'\""):
        try:
            found.update([parse(answer)])
        except ArgumentTypeError as error:
            say(str(error))
    return found


def run(args: Namespace) -> int:
    path = Path(args.config or "portal.toml")
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file with --config")
    if path.exists() and not args.force:
        raise UsageError(f"{path} exists; replace it with --force, or name another file with --config")
    found = survey(args.url if "://" in args.url else f"https://{args.url}", args.username, _fetch_keys(args), say)
    found.preset = found.preset or (found.scheme and found.scheme.preset)
    readers = Readers(args.ordinary_account, dict(args.audience), dict(args.label))
    if not readers and sys.stdin.isatty() and sys.stderr.isatty():
        readers = _ask_for_readers(is_signed_in=found.scheme is not None)
    found.notes += notes_on(readers, found)

    path.parent.mkdir(parents=True, exist_ok=True)
    if args.force and path.exists():
        say(f"The old config is now {path.replace(_unused_backup(path))}.")
    with path.open("x", encoding="utf-8") as file:
        file.write(draft(found, readers))
    _summarise(found)
    if args.preview > 0 and found.pages and not found.is_slow:
        for line in preview(replace(load_config(path), audience=()), args.preview):
            say(line)
    for note in found.notes:
        say(f"To do: {note}.")
    say(f"Wrote {path}. Read it through, check it with `portal-extract doctor`, then run `portal-extract crawl`.")
    return 0


def _fetch_keys(args: Namespace) -> dict[str, str]:
    files = {"ca_file": args.ca_file, "client_cert": args.client_cert}
    keys = {key: str(file.expanduser().absolute()) for key, file in files.items() if file}
    return keys if args.proxy is None else keys | {"proxy": args.proxy}


def _unused_backup(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
    return next(name for name in names if not name.exists())


def _summarise(found: PortalFindings) -> None:
    say(f"Platform:            {found.preset or 'none recognised'}")
    say(f"Sign-in:             {f'{found.scheme.kind}, since {found.scheme.evidence}' if found.scheme else 'none'}")
    say(f"Pages read:          {found.pages}")
    if found.pages:
        say(f"Outside stylesheets: {', '.join(sorted(found.stylesheet_origins)) or 'none'}")
