"""Compare today's reading of real files with the recorded one. Exits 1 if any differs."""

import argparse
import json
import platform
import shutil
import sys
from pathlib import Path

from benchmarks.corpus import files
from benchmarks.corpus.snapshots import RECOGNISED, differences, snapshot_of, texts_of
from portal_extract.model import Document

SNAPSHOTS = files.ROOT / "corpus" / "snapshots"


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser("python -m benchmarks.corpus", description=__doc__)
    add = options.add_argument
    add("--only", nargs="+", default=["*"], metavar="GLOB", help="such as 'laws/*' or 'y2*'")
    add("--accept", action="store_true", help="record today's reading")
    add("--download", action="store_true", help="first download the files that are not at hand")
    add("--lines", type=int, default=20, help="how many differences to print for each file (default: %(default)s)")
    add("--snapshots", type=Path, default=SNAPSHOTS, help="a baseline of your own; it starts as a copy")
    add("--manifest", type=Path, default=files.MANIFEST)
    add("--folders", type=Path, nargs="+", default=files.FOLDERS, help="where to look; downloads go to the last")
    add("--host", default=files.GITHUB, help="where to download from")
    return options


def gather(entries: list[files.Entry], arguments: argparse.Namespace) -> dict[files.Entry, bytes]:
    at_hand, found = files.files_by_hash(arguments.folders), {}
    for entry in entries:
        if arguments.download and not at_hand.keys() & {entry.blob, entry.copy}:
            try:
                at_hand[entry.blob] = files.download(entry, arguments.folders[-1], arguments.host)
            except OSError as error:
                print(f"{entry.name}: cannot download it: {error}")
        if (data := files.bytes_of(entry, at_hand)) is not None:
            found[entry] = data
    return found


def known_texts(name: str, document: Document) -> dict[str, str]:
    """Today's texts and those of earlier runs on this machine, so that a difference can show both sides."""
    kept = files.CACHE / "texts" / f"{name}.json"
    texts = (json.loads(kept.read_bytes()) if kept.exists() else {}) | texts_of(document)
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_text(json.dumps(texts))
    return texts


def compare(name: str, document: Document, arguments: argparse.Namespace) -> bool:
    """Print how the reading differs from the recorded one, and say whether that fails the check."""
    path = arguments.snapshots / f"{name}.txt"
    processor, *recorded = path.read_text().splitlines() if path.exists() else [platform.machine()]
    today, texts = snapshot_of(document), known_texts(name, document)
    if today == recorded:
        return False
    found = list(differences(recorded, today, texts))
    print(f"{name}: {len(found)} lines differ", *found[: arguments.lines], sep="\n  ")
    if arguments.accept:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([platform.machine(), *today, ""]))
    elif processor != platform.machine() and any(RECOGNISED in line for line in recorded):
        # Each kind of processor has its own integer kernels for the recogniser, and they round differently.
        print(f"  Not counted: it holds recognised text, and was recorded on {processor}.")
        return False
    return True


def main(argv: list[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    entries = files.read_manifest(arguments.manifest, arguments.only)
    if not entries:
        parser().error("no file of the manifest matches --only")
    found = gather(entries, arguments)
    if not found:
        print(f"Skipped: none of the {len(entries)} files is at hand. `make corpus ARGS=--download` gets them.")
        return 0
    if not arguments.snapshots.exists():
        shutil.copytree(SNAPSHOTS, arguments.snapshots)
    changed = sum(compare(entry.name, document, arguments) for entry, document in files.read_all(found))
    print(f"Real files: {len(found)} read, {changed} changed, {len(entries) - len(found)} not at hand.")
    if changed and not arguments.accept:
        print("If each difference is right, record it with `make corpus ARGS=--accept`.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
