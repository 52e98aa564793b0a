"""The key under which an extraction is stored: a digest of all that decides its result, and of nothing else."""

import hashlib
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from portal_extract import __version__
from portal_extract.model import Options
from portal_extract.readers import containers, formats

if TYPE_CHECKING:
    from portal_extract.store.records import Snapshot

Family = Literal["markup", "pages", "office"]
_SHARED_CODE = ("model.py", "extraction/extract.py", "text")  # and the modules at the top of readers/
# An Office file may hold scans and web pages.
_READERS: dict[Family, tuple[str, ...]] = {"markup": ("html",), "pages": ("pdf", "ocr"), "office": ("office",)}
# NumPy, Pillow, OpenCV and ONNX Runtime only compute, so an upgrade of them is not worth recognising every scan again.
_LIBRARIES: dict[Family, tuple[str, ...]] = {
    "markup": ("selectolax", "tinycss2", "ada-url", "w3lib", "hijridate", "jdatetime"),
    "pages": (
        "playa-pdf",
        "pypdfium2",
        "fonttools",
        "python-bidi",
        "tesserocr",
        "hijridate",
        "jdatetime",
    ),
    "office": ("lxml", "olefile"),
}
_STRING = rb'"""(?s:.*?)"""|"(?:[^"\\\n]|\\.)*"|' rb"'(?:[^'\\\n]|\\.)*'"
# A docstring opens the file or follows a line that ends in a colon. Parsing the code would add a second to a crawl.
_DOCSTRING_OR_COMMENT = re.compile(rb'(?:\A|(?<=:)\n *)"""(?s:.*?)"""|(' + _STRING + rb")| *#.*")
_BLANK_LINES = re.compile(rb"\n\n+")


def extraction_key(snapshot: "Snapshot", options: Options) -> str:
    """Equal keys give equal extractions. A file's key is the same at any URL."""
    inputs: list[object] = [_digest(_family(snapshot.media_type)), snapshot.sha256, snapshot.media_type]
    if snapshot.media_type in (formats.HTML, formats.TEXT, containers.WORD_HTML):  # the header names their encoding
        sheets = [(url, s.url, s.sha256, s.content_type, s.problem) for url, s in sorted(snapshot.sheets.items())]
        inputs += [snapshot.url, snapshot.content_type, sheets]
    if snapshot.has_pictures:
        inputs += [_digest("pages"), options.languages]
    return hashlib.sha256(msgspec.json.encode([*inputs, options_text(snapshot.media_type, options)])).hexdigest()


def options_text(media_type: str, options: Options) -> str:
    """The options that can alter this type's text, so that a new selector does not cost a scan its OCR."""
    keys = ("main", "drop", "keep", "title", "date") if media_type == formats.HTML else ("languages",)
    return msgspec.json.encode({key: getattr(options, key) for key in keys if getattr(options, key)}).decode()


def extractor_version(media_type: str) -> str:
    """The release, and a digest of the code, libraries and data that read this type."""
    return f"{__version__}+{_digest(_family(media_type))[:8]}"


def _family(media_type: str) -> Family:
    if media_type == formats.HTML:
        return "markup"
    return "pages" if media_type in (formats.PDF, *formats.IMAGES) else "office"


@cache
def _digest(family: Family) -> str:
    package = files("portal_extract")
    code = [package.joinpath(*name.split("/")) for name in _SHARED_CODE]
    code += [item for item in _children(package / "readers") if item.name in _READERS[family] or item.is_file()]
    found = hashlib.sha256(repr([sys.version_info[:2], *map(_version, _LIBRARIES[family])]).encode())
    for item in code:
        for content in _contents(item):
            found.update(content)
    if family == "pages":
        found.update(_tesseract_data())
    elif family == "office":
        found.update(_libreoffice_build() + _digest("markup").encode() + _digest("pages").encode())
    return found.hexdigest()


def _children(folder: Traversable) -> list[Traversable]:
    return sorted((item for item in folder.iterdir() if item.name != "__pycache__"), key=lambda item: item.name)


def _contents(item: Traversable) -> Iterator[bytes]:
    if item.is_dir():
        for child in _children(item):
            yield from _contents(child)
    else:
        yield code_alone(item.read_bytes()) if item.name.endswith(".py") else item.read_bytes()


def code_alone(source: bytes) -> bytes:
    """Python source without its comments, docstrings and blank lines."""
    bare = _DOCSTRING_OR_COMMENT.sub(lambda match: match[1] or b"", source.replace(b"\r\n", b"\n"))
    return _BLANK_LINES.sub(b"\n", bare).strip()


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:  # an extra that is not installed
        return None


def _tesseract_data() -> bytes:
    """Each model by its name and size. Hashing them would take longer than a refresh."""
    from portal_extract.readers.ocr.tesseract import model_files

    return repr(sorted((file.name, file.stat().st_size) for file in model_files())).encode()


def _libreoffice_build() -> bytes:
    """Its version file, which lies beside the program or, on macOS, under Resources. Asking it takes a second."""
    from portal_extract.readers.office.legacy.convert import find_libreoffice

    if (program := find_libreoffice()) is None:
        return b""
    folder = Path(program).resolve().parent
    places = (folder / "versionrc", folder / "version.ini", folder.parent / "Resources" / "versionrc")
    return next((place.read_bytes() for place in places if place.is_file()), program.encode())
