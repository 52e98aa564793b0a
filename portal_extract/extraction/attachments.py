"""The files inside a PDF or an e-mail. A crawl makes a document of each, and `extract` adds them to their holder."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from portal_extract.errors import DocumentError, over_limit, refusal
from portal_extract.extraction.extract import Extraction, extract_source
from portal_extract.model import MEGABYTE, Content, Element, Gap, Limits, Options, Removal, Source
from portal_extract.readers import containers, formats
from portal_extract.readers.pictures import NO_PRINT
from portal_extract.reasons import Reason
from portal_extract.text.sections import SEPARATOR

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


def extract_with_attachments(source: Source, media_type: str, options: Options, level: int = 0) -> Extraction:
    """The file's own text, then each attachment's under its name. One that cannot be read is a gap."""
    whole = extract_source(source, media_type, options)
    if not may_have_attachments(source.data, media_type):
        return whole
    try:
        found = attachments_of(source.data, media_type, options.limits, level)
    except DocumentError as error:
        return replace(whole, problem=error.problem)
    own = Extraction(Content([])) if found.is_portfolio else whole
    for name, data in found.files.items():
        if (kind := member_type(data, name)) != formats.OTHER or formats.DOWNLOAD_SUFFIX.search(name):
            _append(
                own, name, extract_with_attachments(Source(f"file:///{quote(name)}", data), kind, options, level + 1)
            )
    return own if any(element.type != "Gap" for element in own.content.elements) else whole


def _append(whole: Extraction, name: str, attached: Extraction) -> None:
    def place(page: int | None, where: str | None) -> str:
        """Its pages are not the holder's."""
        return ", ".join(filter(None, (name, f"page {page}" if page else where)))

    if attached.problem == NO_PRINT:
        whole.removed.append(Removal("ornament", name, "an attached picture", ""))
        return
    if attached.problem:
        gaps = [Gap(f"an attachment ({attached.problem.reason})", where=name)]
        elements = [gaps[0].element()]
    else:
        gaps = [Gap(gap.reason, where=place(gap.page, gap.where)) for gap in attached.content.gaps]
        elements = [Element("Title", name, level=1), *attached.content.elements]
    whole.content.gaps = [*whole.content.gaps, *gaps]
    for each in elements:
        section = SEPARATOR.join(filter(None, (name, each.section)))
        where = each.where if attached.problem else place(each.page, each.where)
        whole.content.elements.append(replace(each, page=None, box=None, boxes=(), where=where, section=section))
    whole.removed += (
        replace(each, page=None, box=None, where=place(each.page, each.where)) for each in attached.removed
    )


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
