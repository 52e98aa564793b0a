import sys
from argparse import ArgumentParser, Namespace

from msgspec.structs import asdict, replace

from portal_extract.audit.history import ShownDocument
from portal_extract.audit.reading import only_article
from portal_extract.audit.store import Store
from portal_extract.cli.common import NEEDS_A_PERSON, describe_removals, show, write_jsonl
from portal_extract.cli.layout import indented, show_fields
from portal_extract.cli.options import add_format, add_version, open_store, write_output
from portal_extract.errors import UsageError
from portal_extract.store.views import LogEntry, Version
from portal_extract.text.render import plain_text
from portal_extract.utils import urls

EXAMPLE = """portal-extract show /regulations/loans --at 2026-03-03
portal-extract show https://intranet.example/regulations/loans --explain
portal-extract show /regulations/leave --article 12
portal-extract show /files/leave.pdf --run 12 --original --output leave.pdf"""


def configure(parser: ArgumentParser) -> None:
    add_version(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--explain", action="store_true", help="also each dropped fragment, and any text held for review")
    what.add_argument("--article", metavar="N", help="only this article, such as 12 or '5 bis'")
    what.add_argument("--history", action="store_true", help="list its versions instead")
    what.add_argument("--original", action="store_true", help="write the bytes that the text came from instead")
    what.add_argument("--fetched", action="store_true", help="as --original, but the latest bytes, delivered or not")
    parser.add_argument("--output", "-o", metavar="FILE", help="for the bytes")
    add_format(parser, "markdown")


def _write_bytes(store: Store, shown: ShownDocument, args: Namespace) -> None:
    if shown.erased_by and not shown.fetch:
        raise UsageError(f"{args.url} was erased by run {shown.erased_by}")
    holder = shown.version if args.original and shown.version else shown.fetch
    if holder is None or holder.snapshot is None:
        raise UsageError(f"no bytes of {args.url} had been stored by then")
    if not args.output and sys.stdout.isatty():
        raise UsageError("the original bytes could upset a terminal; add --output FILE")
    write_output(args.output, [store.source(holder.snapshot).data])


def _list_versions(versions: list[Version]) -> None:
    for version in versions:
        change = f"{version.change or 'flags'}{f' ({version.cause})' if version.cause else ''}"
        flags = ", ".join([version.access_level, *["stale"] * version.stale, *["unlinked"] * (not version.linked)])
        show(f"run {version.run:<4}  {version.published_at}  {change:<19}  text {version.text_sha256[:12]}  {flags}")


def _attempt(entry: LogEntry) -> str:
    outcome = ", ".join(filter(None, (entry.status, entry.reason, entry.change, entry.message)))
    return f"log entry {entry.seq}, run {entry.run}, {entry.fetched_at}: {outcome}"


def _describe(shown: ShownDocument, form: str) -> None:
    version, document = shown.version, shown.document
    if version and document:
        flags = ["in the export", *["stale"] * document.stale, *["no longer linked"] * (not document.linked)]
        flags += [document.obsolete] if document.obsolete else []
        state = f"{', '.join(flags)}; published by run {version.run} at {version.published_at}"
    elif shown.erased_by:
        state = f"erased by run {shown.erased_by}; only its log entries and hashes are kept"
    elif version:
        state = f"removed by run {version.run}; `--run {version.run - 1}` shows its last text"
    else:
        state = "no text delivered" if shown.latest else "not yet fetched"
    show_fields(
        [("source", urls.readable(shown.url)), ("state", state), ("latest", shown.latest and _attempt(shown.latest))]
    )
    if document:
        keys = ("title", "access_level", "updated_at", "fetched_at", "sha256", "text_sha256", "rule", "selector")
        show_fields((key, getattr(document, key)) for key in keys)
        show(f"\n{document.markdown if form == 'markdown' else document.text}")
    elif shown.latest and shown.latest.reason:
        show_fields([("advice", shown.latest.reason.advice)])


def _explain(store: Store, shown: ShownDocument) -> None:
    version = None if shown.erased_by else shown.version
    delivered = store.evidence(version.snapshot, version.extraction) if version else None
    if delivered:
        show(f"\n--- Dropped from this version ---\n{describe_removals(delivered.removed)}")
    if not shown.fetch or not shown.fetch.snapshot:
        return
    latest, seq = store.evidence(shown.fetch.snapshot, shown.fetch.extraction), shown.fetch.seq
    if shown.fetch.reason and latest.content.elements:
        show(f"\n--- Read at log entry {seq} (sha256 {latest.snapshot.sha256}), and NOT delivered ---")
        show(indented(plain_text(latest.content.elements)))
        if doubtful := [number for element in latest.content.elements for number in element.doubtful]:
            show(f"doubtful numbers: {', '.join(doubtful)}")
    if not delivered or latest.removed != delivered.removed:
        show(f"\n--- Dropped at log entry {seq} ---\n{describe_removals(latest.removed)}")


def _record(store: Store, shown: ShownDocument, *, explain: bool) -> dict[str, object]:
    latest = shown.latest
    undelivered = {"source": shown.url} | {
        key: latest and getattr(latest, key) for key in ("status", "reason", "message")
    }
    if shown.erased_by:
        undelivered |= {"status": "skipped", "reason": "erased", "message": f"erased by run {shown.erased_by}"}
    record = asdict(shown.document) if shown.document else undelivered
    record["run"] = shown.version and shown.version.run
    if explain:
        holder = shown.version if shown.document else shown.fetch
        evidence = store.evidence(holder.snapshot, holder.extraction) if holder and holder.snapshot else None
        record |= {"removed": evidence.removed if evidence else [], "latest": latest and store.entry(latest.seq)}
    return record


def run(args: Namespace) -> int:
    if args.output and not (args.original or args.fetched):
        raise UsageError("--output goes with --original or --fetched")
    with open_store(args) as store:
        if args.history:
            (write_jsonl if args.format == "jsonl" else _list_versions)(store.history(args.url))
            return 0
        shown = store.show(args.url, args.run_number, args.at)
        if args.original or args.fetched:
            _write_bytes(store, shown, args)
            return 0
        if args.article is not None and shown.document:
            shown = replace(shown, document=only_article(shown.document, args.article))
        if args.format == "jsonl":
            write_jsonl([_record(store, shown, explain=args.explain)])
        else:
            _describe(shown, args.format)
            if args.explain:
                _explain(store, shown)
    return NEEDS_A_PERSON if not shown.document and shown.latest and shown.latest.status != "skipped" else 0
