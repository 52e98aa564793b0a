import sys
from argparse import ArgumentParser, Namespace

from portal_extract.audit.erase import ErasureReport
from portal_extract.cli.common import NEEDS_A_PERSON, say, write_jsonl
from portal_extract.cli.layout import abridged, counted, one_line
from portal_extract.cli.options import add_format, open_store
from portal_extract.cli.progress import ProgressLine
from portal_extract.errors import UsageError
from portal_extract.utils import urls

EXAMPLE = """portal-extract erase /hr/sick-leave --note "published by mistake"
portal-extract erase --lift /hr/sick-leave"""
_LISTED_QUOTATIONS = 30


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="or a path on the portal")
    parser.add_argument("--note", default="", metavar="TEXT", help="why; it stays in the log, so quote nothing private")
    parser.add_argument("--yes", action="store_true", help="do not ask; an erasure cannot be undone")
    parser.add_argument("--lift", action="store_true", help="let the next crawl store this URL again")
    add_format(parser)


def _describe(report: ErasureReport) -> None:
    say(f"{counted(report.versions, 'version')} and {counted(report.snapshots, 'snapshot')} of:")
    for url in report.urls:
        say(f"  {one_line(urls.readable(url))}")
    groups = {
        "These feeds quote it, so their stored bytes go too:": report.feeds,
        "These copies leave the export, and stay stored until you erase them too:": report.copies,
        "Only it links to these files. They leave the export, and stay stored until you erase them too:": report.files,
        "These leave the export too, and stay stored; `review` or `log` says why:": report.others,
    }
    for heading, listed in groups.items():
        if listed:
            say("\n  ".join([heading, *(one_line(urls.readable(url)) for url in listed)]))
    if report.quoted_by:
        say("These documents quote it, or once did. Their teasers leave the export, and they stay stored:")
        lines = [one_line(f'- {urls.readable(each.url)}: "{each.shared}"') for each in report.quoted_by]
        say("\n".join(abridged(lines, _LISTED_QUOTATIONS, "; --format jsonl lists them all")))
    if report.kept_messages:
        say(f"Log entries of store format 1 keep their messages: {', '.join(map(str, report.kept_messages))}.")


def _is_confirmed() -> bool:
    if not sys.stdin.isatty():
        raise UsageError("nothing was erased; add --yes to go ahead")
    say("This cannot be undone. Type erase to go ahead:")
    return sys.stdin.readline().strip().lower() == "erase"


def run(args: Namespace) -> int:
    with open_store(args) as store:
        if args.lift:
            lifted_by = store.lift_erasure(args.url, args.note)
            say(f"Lifted by run {lifted_by}. The next crawl stores what the portal serves.")
            return 0
        if not args.note.strip():
            raise UsageError("say why with --note TEXT")
        with ProgressLine() as progress:
            report = store.preview_erasure(args.url, progress)
        _describe(report)
        if not (args.yes or _is_confirmed()):
            say("Nothing was erased.")
            return 1
        with ProgressLine() as progress:
            report = store.erase(args.url, args.note, progress, previewed=report)
    if args.format == "jsonl":
        write_jsonl([report])
    say(f"Erased by run {report.run}, and published again by the next. Head: {report.head}")
    say("Apply the next `export --since` to your index. Backups, earlier exports and bundles still hold the text.")
    return NEEDS_A_PERSON if report.copies or report.files or report.others or report.quoted_by else 0
