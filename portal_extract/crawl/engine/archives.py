"""Listing and unpacking the documents of a ZIP archive."""

import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from portal_extract.errors import over_limit, refusal
from portal_extract.model import MEGABYTE, Limits
from portal_extract.readers import formats
from portal_extract.readers.containers import ZIP_SIGNATURE
from portal_extract.reasons import Reason

_UNSUPPORTED = (b"Rar!\x1a\x07", b"7z\xbc\xaf\x27\x1c")
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flag bits (APPNOTE.TXT, 4.4.4)


def is_archive(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, *_UNSUPPORTED))


def documents_in(path: Path) -> dict[str, zipfile.ZipInfo]:
    """By their paths in the archive, escaped for a URL."""
    with path.open("rb") as file:
        if file.read(8).startswith(_UNSUPPORTED):
            raise refusal(Reason.UNSUPPORTED_FORMAT, "it is a RAR or 7z archive, and only ZIP archives are opened")
    try:
        with zipfile.ZipFile(path) as archive:
            return {quote(_name(info)).lstrip("/"): info for info in archive.infolist() if _is_document(info)}
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise refusal(Reason.CORRUPT, f"the ZIP archive does not open: {error}") from None


def unpack(path: Path, info: zipfile.ZipInfo, limits: Limits) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise refusal(Reason.ENCRYPTED, "the archive needs a password")
    # zipfile stops at the declared size only for these two methods.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise refusal(Reason.UNSUPPORTED_FORMAT, "it is packed by another method than Deflate")
    if info.file_size > limits.download_mb * MEGABYTE:
        raise over_limit("download_mb", limits.download_mb, "the file unpacks to more MB")
    try:
        with zipfile.ZipFile(path) as archive, archive.open(info) as member:
            return member.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError) as error:
        raise refusal(Reason.CORRUPT, f"it does not unpack: {error}") from None


def _name(info: zipfile.ZipInfo) -> str | bytes:
    """A name that is not marked as UTF-8 is in some code page. It keeps its bytes, as a URL from that server would."""
    name = info.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name if info.flag_bits & _UTF8_NAME else name.encode("cp437")
    return name


def _is_document(info: zipfile.ZipInfo) -> bool:
    name = info.filename.replace("\\", "/").lower()
    is_litter = name.startswith("__macosx/") or name.rpartition("/")[2].startswith(("._", "~$"))
    return formats.named_like_a_document(name) and not is_litter
