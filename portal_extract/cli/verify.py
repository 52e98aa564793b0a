from argparse import ArgumentParser, Namespace
from functools import partial

from msgspec.structs import asdict

from portal_extract.audit.bundle.verifier import BundleVerdict, verify_bundle
from portal_extract.cli.common import show, write_jsonl
from portal_extract.cli.layout import counted, one_line
from portal_extract.cli.options import add_format, open_store
from portal_extract.cli.progress import ProgressLine
from portal_extract.store.integrity import Verdict
from portal_extract.utils import urls

EXAMPLE = """portal-extract verify
portal-extract verify --head 3f1c9a60b7d2e845
portal-extract verify loans.zip --head 3f1c9a60b7d2e845"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", nargs="?", metavar="FILE.zip", help="check this file of evidence, with no store")
    parser.add_argument(
        "--head", metavar="HASH", help="a head that a run printed; proves that nothing up to it is gone"
    )
    add_format(parser)


def _describe(verdict: Verdict) -> None:
    for fault in verdict.faults:
        url = f" ({urls.readable(fault.url)})" if fault.url else ""
        entry = "" if fault.seq is None else f"log entry {fault.seq}{url}: "
        show(one_line(f"FAULT: {entry}{fault.message}"))
    if not verdict.ok:
        listed = f", of which the first {len(verdict.faults)} are listed" * (verdict.fault_count > len(verdict.faults))
        show(f"The store is not intact: {counted(verdict.fault_count, 'fault')}{listed}.")
        return
    checked = [counted(verdict.entries, "log entry", "log entries"), counted(verdict.snapshots, "snapshot")]
    checked += [counted(verdict.extractions, "extraction"), counted(verdict.publications, "publication")]
    show(f"The store is intact: {', '.join(checked)} and the search index.")
    if verdict.erased:
        show(f"Only the hashes are kept of {counted(verdict.erased, 'erased URL')}; see `log --reason erased`.")
    if verdict.head:
        show(f"Head after run {verdict.run}: {verdict.head}")
    if verdict.anchored_run is not None:
        show(f"The head you gave is that of run {verdict.anchored_run}: nothing up to it was cut or rewritten.")


def _describe_bundle(verdict: BundleVerdict) -> None:
    for fault in verdict.faults:
        show(one_line(f"FAULT: {fault}"))
    if not verdict.ok:
        show("The bundle proves nothing.")
        return
    version = f"{urls.readable(verdict.url or '')}, as run {verdict.run} published it at {verdict.published_at}"
    show(one_line(f"The bundle is intact: {version}."))
    show(f"SHA-256 of the original: {verdict.sha256}\nSHA-256 of the text:     {verdict.text_sha256}")
    if verdict.anchored:
        show("It leads to the head that you gave.")
        for seq in verdict.later_entries:
            show(f"Log entry {seq} on its page came after that head, and is NOT proved; a later head would prove it.")
    else:
        show(f"It leads to the head {verdict.head}.")
        show("Anyone can make an intact bundle. It is proof only against a head that you trust: give one with --head.")


def run(args: Namespace) -> int:
    verdict: Verdict | BundleVerdict
    if args.bundle:
        verdict = verify_bundle(args.bundle, args.head)
        describe = partial(_describe_bundle, verdict)
    else:
        with open_store(args) as store, ProgressLine() as progress:
            verdict = store.verify(args.head, progress)
        describe = partial(_describe, verdict)
    if args.format == "jsonl":
        write_jsonl([{"ok": verdict.ok, **asdict(verdict)}])
    else:
        describe()
    return 0 if verdict.ok else 1
