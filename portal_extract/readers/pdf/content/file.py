"""An open PDF: its pages, fonts, layers and metadata."""

import logging
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from playa.document import Document
from playa.exceptions import PDFEncryptionError, PDFException
from playa.pdftypes import int_value, resolve1

from portal_extract.errors import over_limit, refusal
from portal_extract.model import Limits
from portal_extract.readers.pdf.content.objects import (
    Dictionary,
    array,
    check_inflated_size,
    dictionary,
    identity,
    name,
    string,
)
from portal_extract.readers.pdf.content.structure_tree import Structure
from portal_extract.readers.pdf.content.syntax import STRING
from portal_extract.readers.pdf.fonts.font import Font, Repairs
from portal_extract.reasons import Reason

_INHERITED = ("Resources", "MediaBox", "CropBox", "Rotate")
_INDEX_STREAM = re.compile(rb"/(?:ObjStm|XRef)\b.{0,1000}?stream\r?\n", re.S)
_STREAM_START = re.compile(rb">>[\s\0]*+stream[\r\n]")
_STRING_OR_NUL = re.compile(STRING + rb"|\0", re.S)
_PLACEHOLDER_TITLE = re.compile(r"untitled|\(?anonymous\)?|about:blank|Microsoft \w+ - .*|.*\.[a-z]{3,4}", re.I)
# What playa and the interpreter raise on objects that are not what the format says.
_MALFORMED = (PDFException, ValueError, TypeError, LookupError, ArithmeticError, AssertionError, AttributeError)

for _library in ("playa", "fontTools"):  # they warn of every oddity that they overcome
    logging.getLogger(_library).setLevel(logging.CRITICAL)


@contextmanager
def refusing_damage(part: str) -> Iterator[None]:
    try:
        yield
    except PDFEncryptionError as error:
        raise refusal(Reason.ENCRYPTED, "the PDF needs a password or a certificate to open") from error
    except (*_MALFORMED, RuntimeError, StopIteration, struct.error) as error:
        raise refusal(Reason.CORRUPT, f"{part} is damaged ({type(error).__name__}: {error!s:.80})") from error


class _Document(Document):
    def _initialize_password(self, password: str = "") -> None:
        """playa takes permissions of 0 for a negative number, and overflows. So they are always given as one."""
        if self.encryption and "P" in (settings := self.encryption[1]):
            settings["P"] = int_value(settings["P"]) % 2**32 - 2**32
        super()._initialize_password(password)


class PdfFile:
    def __init__(
        self, data: bytes, limits: Limits, repairs: Repairs | None = None, *, for_its_pages: bool = True
    ) -> None:
        self.data = data
        self.limits = limits
        self.repairs = repairs or {}
        self.fonts: dict[str, Font] = {}  # those met so far, by their keys
        self._checksums: dict[int, int] = {}
        _check_complete(data)
        for match in _INDEX_STREAM.finditer(data):  # playa inflates these itself, without a limit
            check_inflated_size(memoryview(data)[match.end() :], limits)
        with refusing_damage("the PDF"):
            self.document = _Document(_without_nul_spaces(data))
            self.catalog = self.document.catalog
            self.pages = list(self._walk_pages())
        if for_its_pages:
            self._check_pages()

    def _check_pages(self) -> None:
        if not self.pages:
            raise refusal(Reason.CORRUPT, "the PDF has no pages")
        # The pages of these only ask for another viewer.
        if resolve1(self.catalog.get("NeedsRendering")) is True:
            raise refusal(Reason.UNREADABLE_CONTENT, "it is an XFA form, which only some viewers draw; print it to PDF")
        if "Collection" in self.catalog:
            raise refusal(Reason.UNREADABLE_CONTENT, "it is a portfolio, whose own pages only stand for its files")

    def _walk_pages(self) -> Iterator[Dictionary]:
        pending: list[tuple[Any, Dictionary]] = [(self.catalog.get("Pages"), {})]
        branches: set[int] = set()
        count = 0
        while pending:
            reference, inherited = pending.pop()
            node = dictionary(reference)
            if not node or id(node) in branches:
                raise refusal(Reason.CORRUPT, f"the PDF's list of pages is damaged after page {count}")
            if "Kids" in node:
                branches.add(id(node))
                inherited = inherited | {key: node[key] for key in _INHERITED if key in node}
                pending += [(kid, inherited) for kid in reversed(array(node["Kids"]))]
                continue
            if "Contents" not in node and name(node.get("Type")) != "Page":  # it would pass for a blank page
                raise refusal(Reason.CORRUPT, f"page {count + 1} of the PDF is damaged")
            count += 1
            if count > self.limits.pdf_pages:
                found = f"the PDF has {count + len(pending):,} pages or more"
                raise over_limit("pdf_pages", self.limits.pdf_pages, found)
            yield inherited | node

    def use_repairs(self, repairs: Repairs) -> None:
        """The fonts that they change are loaded again when they are next met."""
        for key in {glyph[0] for glyph, repair in repairs.items() if self.repairs.get(glyph) != repair}:
            self.fonts.pop(key, None)
        self.repairs = repairs

    def font(self, reference: Any) -> Font:
        spec = dictionary(reference)
        key = f"{name(spec.get('BaseFont'))}#{identity(reference) or identity(spec.get('ToUnicode')) or spec}"
        if key not in self.fonts:
            self.fonts[key] = Font(self.document, spec, key, self.repairs, self.limits)
        return self.fonts[key]

    def image_checksum(self, reference: Any) -> int:
        """The same for each copy of a picture: a file that was merged from others holds its logo many times."""
        key = identity(reference)
        if not key or key not in self._checksums:
            spec = dictionary(reference)  # Word draws text with effects as one colour, shaped by a mask
            streams = (resolve1(part) for part in (reference, spec.get("SMask"), spec.get("Mask")))
            self._checksums[key] = sum(zlib.crc32(getattr(stream, "rawdata", None) or b"") for stream in streams)
        return self._checksums[key]

    @cached_property
    def structure(self) -> Structure:
        return Structure(dictionary(self.catalog.get("StructTreeRoot")))

    @cached_property
    def producer(self) -> str:
        with refusing_damage("the PDF's metadata"):
            return string(dictionary(self.document.trailer.get("Info")).get("Producer"))

    def metadata(self) -> tuple[str | None, str | None, str | None, str | None]:
        """The title, the language, and the dates of the last change and of the making, as declared."""
        with refusing_damage("the PDF's metadata"):
            info = dictionary(self.document.trailer.get("Info"))
            title = " ".join(string(info.get("Title")).replace("\0", "").split())
            changed, made = string(info.get("ModDate")), string(info.get("CreationDate"))
            language = string(self.catalog.get("Lang"))
        declared = "" if _PLACEHOLDER_TITLE.fullmatch(title) else title
        return declared or None, language or None, changed or None, made or None


def _without_nul_spaces(data: bytes) -> bytes:
    """NUL is white space (ISO 32000, 7.2.3), but playa takes it for a keyword and misreads the object that holds it."""
    patched, start = None, 0
    while start >= 0:
        stream = _STREAM_START.search(data, start)
        end = stream.end() if stream else len(data)
        if data.find(b"\0", start, end) >= 0:
            spaced = _STRING_OR_NUL.sub(lambda found: b" " if found[0] == b"\0" else found[0], data[start:end])
            if spaced != data[start:end]:
                patched = patched or bytearray(data)
                patched[start:end] = spaced
        start = data.find(b"endstream", end) if stream else -1
    return bytes(patched) if patched else data


def _check_complete(data: bytes) -> None:
    """An end marker with objects after it closes only an earlier revision, or the first page."""
    end = data.rfind(b"startxref")
    if end < 0:
        end = data.rfind(b"%%EOF")
    if end < 0 or re.search(rb"\d\s+obj\b", data[end:]):
        raise refusal(Reason.TRUNCATED, f"the PDF stops after {len(data):,} bytes, before its end marker")
