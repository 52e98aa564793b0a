"""An export as a folder of Markdown files."""

import hashlib
import json
import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from portal_extract.audit.export import Export, Tombstone
from portal_extract.errors import RunError, UsageError
from portal_extract.publish.documents import StoredDocument

_FRONT_MATTER = (
    *("source", "title", "language", "updated_at", "access_level", "audiences", "stale", "linked"),
    *("complete", "changed_at", "stale_since", "stale_reason", "linked_from", "obsolete"),
    *("media_type", "fetched_at", "sha256", "text_sha256"),
)
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|-(?=--)")
_OWN_START = re.compile(rb'---\nsource: (".*")\n')
_NAME_BYTES = 100


def file_name(url: str) -> str:
    """Letters and digits of the path, then a digest of the URL: the same on every system and in every export."""
    parts = urlsplit(url)
    # NFKC and casefold give a name that no file system respells or confuses with another.
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", unquote(f"{parts.path} {parts.query}").casefold()))
    stem = "-".join(words).encode()[-_NAME_BYTES:].decode(errors="ignore").strip("-")
    return f"{stem or 'index'}-{hashlib.sha256(url.encode()).hexdigest()[:16]}.md"


def with_front_matter(document: StoredDocument) -> str:
    lines = [f"{key}: {_scalar(getattr(document, key))}\n" for key in _FRONT_MATTER]
    return f"---\n{''.join(lines)}---\n\n{document.markdown}\n"


def _scalar(value: object) -> str:
    """JSON is YAML, bar a few characters. Three hyphens go too, since simple parsers split on them."""
    return _UNSAFE_IN_YAML.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", json.dumps(value, ensure_ascii=False))


def write_folder(export: Export, folder: str | Path) -> int:
    """Bring a folder up to date and count its records. It is untouched until every file has been prepared."""
    folder = Path(folder)
    if export.by != "document":
        raise UsageError("a Markdown export has a file for each document; leave out --by, or export JSONL")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; a Markdown export needs a folder")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _staging_in(folder) as staging:
            current, deleted = _stage(export, folder, staging)
            outdated = deleted if export.since is not None else {path.name for path in folder.glob("*.md")} - current
            for path in filter(_is_exported, (folder / name for name in outdated)):
                path.unlink()
            for path in list(staging.iterdir()):
                path.replace(folder / path.name)
    except OSError as error:
        raise RunError(f"cannot write to {folder}: {error.strerror}") from None
    return len(current) + len(deleted)


@contextmanager
def _staging_in(folder: Path) -> Iterator[Path]:
    """An ordinary subfolder. On Windows, files would keep the private permissions of a temporary one when moved."""
    (staging := folder / f".portal-extract-{secrets.token_hex(8)}").mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _stage(records: Iterable[object], folder: Path, staging: Path) -> tuple[set[str], set[str]]:
    current, deleted = set(), set()
    for record in records:
        if isinstance(record, Tombstone):
            deleted.add(file_name(record.source))
        elif isinstance(record, StoredDocument):
            name, data = file_name(record.source), with_front_matter(record).encode()
            current.add(name)
            # An unchanged file keeps its time, so that tools which watch the folder leave it alone.
            if not (folder / name).is_file() or (folder / name).read_bytes() != data:
                (staging / name).write_bytes(data)
    return current, deleted


def _is_exported(path: Path) -> bool:
    """Only a file whose name follows from its own front matter is ever deleted."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = _OWN_START.match((file.readline(8) + file.readline()).replace(b"\r\n", b"\n"))
    try:
        return start is not None and file_name(json.loads(start[1])) == path.name
    except ValueError:
        return False
