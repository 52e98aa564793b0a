"""Extraction: a pure function of the bytes, their stylesheets and the options."""

import hashlib
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from portal_extract import readers
from portal_extract.errors import DocumentError
from portal_extract.model import (
    MAX_UNREAD_SHARE,
    Content,
    Document,
    Options,
    Passage,
    Problem,
    Reading,
    Removal,
    Source,
)
from portal_extract.readers import formats
from portal_extract.reasons import Reason, Status
from portal_extract.text.compose import compose
from portal_extract.text.render import markdown, plain_text
from portal_extract.text.repeal import notice_of

if TYPE_CHECKING:
    from portal_extract.readers.html.dom.landmarks import ParsedPage


class Extraction(Struct):
    content: Content  # with a problem: evidence for review only
    removed: list[Removal] = []
    selector: str | None = None
    hidden_links: list[str] = []
    problem: Problem | None = None
    left_out: list[Passage] = []


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def unreadable_type(url: str, content_type: str = "") -> Problem:
    """Why bytes of no known type give no text."""
    if formats.named_like_a_file(url, content_type):
        return Problem(Reason.CORRUPT, "it is named like a PDF or Office file, but its bytes are neither")
    return Problem(Reason.UNSUPPORTED_FORMAT, "it is not HTML, PDF, a picture, plain text, an e-mail or an Office file")


def _read(source: Source, media_type: str, options: Options, parsed: "ParsedPage | None") -> Reading:
    if not formats.is_document(media_type):
        return Reading(problem=unreadable_type(source.url, source.content_type))
    try:
        return readers.read(source, media_type, options, parsed)
    except DocumentError as error:
        return Reading(problem=error.problem)
    except Exception as error:  # one bad document never ends a run
        return Reading(problem=Problem(Reason.READER_ERROR, f"{type(error).__name__}: {error}"))


def extract_source(source: Source, media_type: str, options: Options, parsed: "ParsedPage | None" = None) -> Extraction:
    reading = _read(source, media_type, options, parsed)
    content, problem = compose(reading), reading.problem
    if (
        not problem
        and reading.gaps
        and (reading.unread_share > MAX_UNREAD_SHARE or all(e.type == "Gap" for e in content.elements))
    ):
        problem = Problem(Reason.UNREADABLE_CONTENT, f"over a quarter of it cannot be read: {reading.gaps[0].reason}")
    if not problem and not content.elements:
        problem = Problem(
            Reason.EMPTY_MAIN if media_type == formats.HTML else Reason.EMPTY_DOCUMENT, "it shows no text"
        )
    return Extraction(content, reading.removed, reading.selector, reading.hidden_links, problem, reading.left_out)


def extract_despite_sheets(source: Source, options: Options) -> Extraction:
    """What a page gives with the stylesheets that could be had. It is for trials, and is never delivered."""
    sheets = {url: replace(sheet, problem=None) for url, sheet in source.sheets.items()}
    return extract_source(replace(source, sheets=sheets), formats.HTML, options)


def deliver(document: Document, content: Content, last_modified: str | None = None) -> None:
    """Put accepted content into a document's record."""
    document.status = Status.OK
    document.title, document.language = content.title, content.language
    document.updated_at = content.updated_at or last_modified
    document.updated_from = content.updated_from if content.updated_at else last_modified and "last_modified"
    document.elements, document.gaps, document.complete = content.elements, content.gaps, not content.gaps
    document.obsolete = notice[0] if (notice := notice_of(content)) else None
    document.text = plain_text(content.elements)
    document.markdown = markdown(content.elements)
    document.text_sha256 = sha256(document.text.encode())
