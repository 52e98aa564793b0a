"""The manifest of public files: finding each by its hash, downloading it, and reading it."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

import msgspec
import pypdfium2

from portal_extract.config import Config, with_main
from portal_extract.extraction.batch import document_alone, extract_all
from portal_extract.extraction.inputs import from_bytes
from portal_extract.model import Document, Source

ROOT = Path(__file__).resolve().parents[2]
MANIFEST = ROOT / "corpus" / "manifest.jsonl"
CACHE = Path(os.environ.get("PORTAL_EXTRACT_CORPUS") or Path.home() / ".cache" / "portal-extract-corpus")
FOLDERS = (ROOT.parent / "shared" / "cases", CACHE / "files")
GITHUB = "https://raw.githubusercontent.com"
DOWNLOAD_SECONDS = 60


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str  # its set and a file name, as in "pdf/x26.pdf"
    repo: str
    path: str
    blob: str  # Git's hash of the public file
    commit: str = "HEAD"
    pages: str = ""  # those that are read, as in "1,7-10"; all if empty
    copy: str = ""  # Git's hash of a copy that serves as well: those pages alone, or a web page without its scripts
    main: str = ""  # the selector of a web page's content

    @property
    def set_name(self) -> str:
        return self.name.partition("/")[0]


def blob_hash(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def read_manifest(manifest: Path = MANIFEST, patterns: Iterable[str] = ("*",)) -> list[Entry]:
    """A pattern matches an entry's whole name, or the file name in it."""
    entries = msgspec.json.Decoder(Entry).decode_lines(manifest.read_bytes())
    return [e for e in entries if any(fnmatch(e.name, each) or fnmatch(e.name, f"*/{each}") for each in patterns)]


def files_by_hash(folders: Iterable[Path]) -> dict[str, Path]:
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {blob_hash(path.read_bytes()): path for path in paths}


def bytes_of(entry: Entry, at_hand: dict[str, Path]) -> bytes | None:
    if entry.copy in at_hand:
        return at_hand[entry.copy].read_bytes()
    if entry.blob not in at_hand:
        return None
    data = at_hand[entry.blob].read_bytes()
    return only_pages(data, entry.pages) if entry.pages else data


def only_pages(data: bytes, pages: str) -> bytes:
    """The others are deleted, since pages that are copied to a new file lose their tags and the file's metadata."""
    ranges = [[int(number) for number in part.split("-")] for part in pages.split(",")]
    excerpt, saved = pypdfium2.PdfDocument(data), io.BytesIO()
    for number in range(len(excerpt), 0, -1):
        if not any(ends[0] <= number <= ends[-1] for ends in ranges):
            excerpt.del_page(number - 1)
    excerpt.save(saved)
    return saved.getvalue()


def download(entry: Entry, folder: Path, host: str = GITHUB) -> Path:
    """Raises OSError if the file cannot be had, or is no longer the one in the manifest."""
    with urlopen(f"{host}/{entry.repo}/{entry.commit}/{quote(entry.path)}", timeout=DOWNLOAD_SECONDS) as answer:
        data = answer.read()
    if blob_hash(data) != entry.blob:
        raise OSError("the repository now holds other bytes at that path")
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / entry.blob).write_bytes(data)
    return path


def read_all(files: dict[Entry, bytes]) -> Iterator[tuple[Entry, Document]]:
    """As `extract` reads each, with no config but its `main`, and with no stylesheet."""
    for main in sorted({entry.main for entry in files}):
        config = msgspec.structs.replace(with_main(Config(), main or None), ignore_stylesheets=("*",))
        entries = [entry for entry in files if entry.main == main]
        inputs = (from_bytes(Source(f"file:///{entry.name}", files[entry]), config, {}) for entry in entries)
        yield from zip(entries, extract_all(inputs, config, document_alone), strict=True)
