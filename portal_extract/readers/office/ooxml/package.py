"""The parts of an OOXML package, found through relationships."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

from portal_extract.errors import refusal
from portal_extract.readers.office.ooxml.budget import Budget
from portal_extract.readers.office.ooxml.markup import Node
from portal_extract.readers.office.ooxml.parsing import XmlStream
from portal_extract.reasons import Reason

_CHUNK = 256 * 1024
_OPTIONAL_PARTS = ("tableStyles", "core-properties", "theme")  # these hold no text, so a file may lack them
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@contextmanager
def _unzipping(what: str) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise refusal(Reason.CORRUPT, f"{what} cannot be unzipped: {error}") from None


class Package:
    """A zip file whose entries have been checked against the limits."""

    def __init__(self, data: bytes, budget: Budget) -> None:
        if data.rfind(b"PK\x05\x06", -70_000) < 0:
            raise refusal(Reason.TRUNCATED, "the file ends before its zip directory")
        with _unzipping("the file"):
            self._archive = zipfile.ZipFile(io.BytesIO(data))
        self.data = data
        self.budget = budget
        self.entries = {_key(entry.filename): entry for entry in self._archive.infolist()}
        if len(self.entries) < len(self._archive.infolist()):
            raise refusal(Reason.CORRUPT, "two parts have the same name, so programs differ on what the file shows")
        if any(entry.flag_bits & 1 for entry in self.entries.values()):
            raise refusal(Reason.ENCRYPTED, "the file needs a password")
        budget.check(sum(entry.file_size for entry in self.entries.values()), "unzipped, the file")

    def main_part(self) -> "Part":
        if not (parts := Part(self).related("officeDocument")):
            raise refusal(Reason.CORRUPT, "the file does not name its main part")
        return parts[0]

    def chunks(self, name: str) -> Iterator[bytes]:
        entry = self.entries.get(_key(name))
        if entry is None:
            raise refusal(Reason.CORRUPT, f"the part {name} is missing")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise refusal(Reason.CORRUPT, f"{name} is compressed in a way that Office does not read")
        self.budget.spend(entry.file_size, "unzipped, the file")  # zipfile reads no more than the declared size
        with _unzipping(name), self._archive.open(entry) as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk


def zipped(parts: Iterable[tuple[str, Node | bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts:
            archive.writestr(name, content if isinstance(content, bytes) else etree.tostring(content, with_tail=False))
    return buffer.getvalue()


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


class Part:
    """One file in the package. A part with an empty name is the package's root."""

    def __init__(self, package: Package, name: str = "") -> None:
        self.package = package
        self.name = name

    @property
    def exists(self) -> bool:
        return _key(self.name) in self.package.entries

    def data(self) -> bytes:
        return b"".join(self.package.chunks(self.name))

    def xml(self) -> Node:
        return self.stream(None).finish()

    def stream(self, parent_tag: str | None, without: re.Pattern[bytes] | None = None) -> XmlStream:
        """`without` matches whole elements that need not be parsed. One that lies across two chunks stays."""
        chunks = self.package.chunks(self.name)
        if without:
            chunks = (without.sub(b"", chunk) for chunk in chunks)
        return XmlStream(self.name, chunks, parent_tag, self.package.budget)

    def related(self, *kinds: str) -> list["Part"]:
        """The parts that this one points to with a relationship whose type ends in one of `kinds`."""
        names = dict.fromkeys(name for kind, name in self._relationships.values() if kind in kinds)
        return [Part(self.package, name) for name in names]

    def related_xml(self, kind: str) -> Node:
        """The first such part; where there is none, an empty element."""
        parts = [part for part in self.related(kind) if part.exists or kind not in _OPTIONAL_PARTS]
        return parts[0].xml() if parts else etree.Element("absent")

    def target(self, identifier: str | None) -> "Part":
        """The part behind a relationship id. For an external link, `exists` is false."""
        _, name = self._relationships.get(identifier or "", ("", f"{identifier} of {self.name}"))
        return Part(self.package, name)

    @cached_property
    def _relationships(self) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(self.name)
        listing = Part(self.package, posixpath.join(folder, "_rels", name + ".rels"))
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, link.get("Target", "").replace("\\", "/"))).lstrip("/"),
            )
            for link in (listing.xml() if listing.exists else ())
            if link.get("TargetMode") != "External"
        }
