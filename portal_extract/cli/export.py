from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from portal_extract.audit.export import Export
from portal_extract.audit.folder import with_front_matter, write_folder
from portal_extract.cli.common import json_line, say
from portal_extract.cli.layout import counted
from portal_extract.cli.options import add_access, number, open_store, write_output
from portal_extract.cli.progress import ProgressLine
from portal_extract.errors import UsageError
from portal_extract.publish.documents import StoredDocument
from portal_extract.text.cleaning import printable

EXAMPLE = """portal-extract export --by chunk --output chunks.jsonl
portal-extract export --by section --since 41-9f86d081884c7d65 --access internal
portal-extract export --format markdown --output ./regulations"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--by", choices=("document", "section", "chunk", "element"), default="document")
    parser.add_argument(
        "--max-chars", type=number, metavar="N", help="the longest embedding_text of a chunk; default: 1500"
    )
    parser.add_argument("--since", metavar="CURSOR", help="only what changed after this cursor or run, with tombstones")
    parser.add_argument("--complete", action="store_true", help="leave out the documents that have a gap")
    add_access(parser)
    parser.add_argument("--format", choices=("jsonl", "markdown"), default="jsonl")
    parser.add_argument("--output", "-o", metavar="PATH", help="a file for JSONL, a folder for Markdown")


def _write(export: Export, form: str, output: str | None) -> int:
    if form == "markdown" and output:
        return write_folder(export, output)
    if form == "markdown" and (export.by != "document" or export.since is not None):
        raise UsageError("Markdown is exported by document, and with --since into the folder that --output names")
    count = 0

    def chunks() -> Iterator[bytes]:
        nonlocal count
        for record in export:
            count += 1
            if form == "markdown" and isinstance(record, StoredDocument):
                yield printable(with_front_matter(record) + "\n").encode()
            else:
                yield json_line(record)

    write_output(output, chunks())
    return count


def run(args: Namespace) -> int:
    with open_store(args) as store, ProgressLine() as progress:
        export = store.export(
            args.by, args.since, args.access, progress, max_chars=args.max_chars, complete=args.complete
        )
        count = _write(export, args.format, None if args.output == "-" else args.output)
    say(f"{counted(count, 'record')} as of run {export.run}; `--since {export.cursor}` will give what follows")
    return 0
