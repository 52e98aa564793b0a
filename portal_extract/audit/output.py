"""Writing a file so that a reader finds the old one or the new one, never a part."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from portal_extract.errors import RunError, UsageError
from portal_extract.store.database import FILE_NAME


def write_file(path: str | Path, chunks: Iterable[bytes]) -> None:
    """A new file is private to its owner, as the store is. One that is replaced keeps its mode and group."""
    path = Path(path)
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file")
    if path.resolve().name.startswith(FILE_NAME):
        raise UsageError(f"{path} is named like a store's own file; choose another name")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as stream:
                stream.writelines(chunks)
        else:
            _replace(path.resolve(), chunks)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from None


def _replace(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(prefix=".portal-extract-", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(handle)
        if path.exists():
            with suppress(OSError):  # if the group cannot be kept, the file stays private
                if (group := path.stat().st_gid) != os.stat(draft).st_gid:
                    shutil.chown(draft, group=group)
                shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
