"""Crawl the bundled sample portal, amend it, and crawl it again."""

import shlex
import shutil
import sys
import sysconfig
from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal_extract.api import crawl
from portal_extract.audit.store import Store
from portal_extract.cli.common import show
from portal_extract.cli.layout import counted, indented, show_changes, styled
from portal_extract.demo.folder import start_afresh
from portal_extract.demo.server import LOANS, sample_portal
from portal_extract.errors import RunError
from portal_extract.publish.report import RunReport
from portal_extract.utils import urls

EXAMPLE = "portal-extract demo"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--store", metavar="DIR", type=Path, default="demo-store", help="default: ./demo-store")


def run(args: Namespace) -> int:
    with sample_portal() as portal:
        config_path = start_afresh(args.store, portal.origin)
        _step(f"1. Crawling a sample portal at {portal.origin}/ into {args.store}")
        first = crawl(config_path, args.store)
        with Store(args.store) as store:
            _show_outcome(store, first, portal.origin)
            _step(f"2. What a reader sees of {LOANS}, and nothing else")
            _show_page(store, LOANS)
            _step("3. The portal amends two regulations, and a visit counter moves on a third. Refreshing")
            portal.amend()
            _show_refresh(store, crawl(config_path, args.store))
    _step("Next")
    _show_commands(args.store, config_path)
    return 0


def _step(title: str) -> None:
    print(f"\n{styled(title, 'bold')}\n", flush=True)


def _show_outcome(store: Store, report: RunReport, origin: str) -> None:
    def path(url: str) -> str:
        return urls.readable(url.removeprefix(origin))

    # The address comes last, since a terminal may reorder whatever follows right-to-left text.
    for listed in store.documents():
        show(f"  {'ok':<14} {path(listed.url)}")
    for case in report.cases:
        show(f"  {case.reason:<14} {path(case.url)}")
    show(
        f"\n{counted(report.counts.new, 'document')} delivered. {counted(len(report.cases), 'other')} gave no text: "
        "where the content is not certain, nothing is guessed."
    )


def _show_page(store: Store, path: str) -> None:
    shown = store.show(path)
    if not (shown.document and shown.version):
        raise RunError(f"the sample page {path} gave no text: {shown.latest and shown.latest.message}")
    show(indented(shown.document.text.expandtabs(20), "  | "))
    show("\nDropped, and kept in the log as evidence:")
    for removal in store.evidence(shown.version.snapshot, shown.version.extraction).removed:
        show(f'  "{removal.text}"\n      {removal.kind}: {removal.why}')


def _show_refresh(store: Store, report: RunReport) -> None:
    for diff in store.diffs(report.run - 1):
        show_changes(diff.change, diff.url, diff.notes, diff.sections)
    show(f"{report.counts.changed} changed, {report.counts.unchanged} unchanged: a counter is no amendment.")


def _show_commands(folder: Path, config_path: Path) -> None:
    store, config = shlex.join(["--store", str(folder)]), shlex.join(["--config", str(config_path)])
    commands = {
        "See each source beside its text, in a browser:": [f"serve {store} {config}"],
        "Get the rules that settle the open cases, search, export, and check the log:": [
            f"review {store} {config}",
            f'search "reserved tools" {store}',
            f"export --by section {store}",
            f"verify {store}",
        ],
        "Start on your own portal:": ["init https://intranet.example/regulations/", "crawl"],
    }
    program = _program()
    for purpose, lines in commands.items():
        show("\n".join([purpose, *(f"  {program} {line}" for line in lines)]))


def _program() -> str:
    """As it must be typed here: after `make demo` it is not on the PATH."""
    installed = shutil.which("portal-extract", path=sysconfig.get_path("scripts"))
    if not installed:
        return shlex.join([sys.executable, "-m", "portal_extract"])
    if installed == shutil.which("portal-extract"):
        return "portal-extract"
    path = Path(installed)
    return shlex.quote(str(path.relative_to(Path.cwd()) if Path.cwd() in path.parent.parents else path))
