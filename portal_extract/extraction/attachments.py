"""The files inside a PDF or an e-mail. Each is a document, named by its holder's address, a #, and its own name."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec import Struct

from portal_extract.errors import DocumentError, over_limit, refusal
from portal_extract.model import MEGABYTE, Limits
from portal_extract.readers import containers, formats
from portal_extract.reasons import Reason

MOST_LEVELS = 3  # a portfolio in a message that was forwarded in another
# A stream's own dictionary is never compressed, and that of an embedded file has a Type or Params. Old PDFs with
# neither show the EF that points to it.
_PDF_SIGNS = (b"/EmbeddedFile", b"/Params", b"/EF<<", b"/EF ")


class Attachments(Struct):
    files: dict[str, bytes]
    is_portfolio: bool = False  # its own pages only ask for another viewer


def may_have_attachments(data: bytes, media_type: str) -> bool:
    """A quick look, which spares nearly every PDF a second parse."""
    if media_type != formats.PDF:
        return media_type == containers.MAIL
    return any(sign in data for sign in _PDF_SIGNS)


def attachments_of(data: bytes, media_type: str, limits: Limits, level: int) -> Attachments:
    """It runs in a worker. Raises DocumentError if an attachment is damaged, or lies too deep."""
    found = _attachments(data, media_type, limits)
    if found.files and level >= MOST_LEVELS:
        raise refusal(Reason.UNSUPPORTED_FORMAT, f"its attachments lie more than {MOST_LEVELS} files deep")
    return found


def member_type(data: bytes, name: str) -> str:
    """A page has no stylesheets here, and other text than .txt or .csv is such as the settings that Distiller adds."""
    media_type = formats.media_type(data, "", f"/{name}")
    is_other_text = media_type == formats.TEXT and not name.lower().endswith((".txt", ".csv"))
    return formats.OTHER if is_other_text or media_type in (formats.HTML, formats.XML) else media_type


def _attachments(data: bytes, media_type: str, limits: Limits) -> Attachments:
    if media_type == containers.MAIL:
        from portal_extract.readers.office.mail import attachments

        return Attachments(_by_name(attachments(data), limits))
    from portal_extract.readers.pdf.attachments import PdfAttachments

    try:
        found = PdfAttachments(data, limits)
    except DocumentError:  # its reader says why
        return Attachments({})
    return Attachments(_by_name(found, limits), found.is_portfolio)


def _by_name(files: Iterable[tuple[str, bytes]], limits: Limits) -> dict[str, bytes]:
    named: dict[str, bytes] = {}
    room = limits.unzipped_mb * MEGABYTE
    for written, data in files:
        if (room := room - len(data)) < 0:
            raise over_limit("unzipped_mb", limits.unzipped_mb, "its attachments unpack to more MB")
        path = PurePosixPath(
            written.replace("\\", "/").replace("\0", "").rpartition("/")[2].strip(". ") or "attachment"
        )
        is_taken = named.get(path.name, data) != data
        named[f"{path.stem} ({len(named) + 1}){path.suffix}" if is_taken else path.name] = data
    return named
