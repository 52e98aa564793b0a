"""Naming the Office document inside a zip, OLE, RTF, XML or MIME container."""

import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import zipfile

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
DOC = "application/msword"
XLS = "application/vnd.ms-excel"
PPT = "application/vnd.ms-powerpoint"
XLSB = "application/vnd.ms-excel.sheet.binary.macroEnabled.12"
RTF = "application/rtf"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"
ODG = "application/vnd.oasis.opendocument.graphics"
VISIO = "application/vnd.visio"
WORD_XML = "application/vnd.ms-wordml"  # Word 2003 XML, or the flat XML of later versions
MHTML = "application/x-mimearchive"
WORD_HTML = "application/x-msword-html"  # a page that Word wrote, published as a .doc file
MAIL = "message/rfc822"
WEB_DOCUMENTS = (MHTML, WORD_HTML)
# Office files whose kind cannot be told, being damaged or encrypted.
SOME_OOXML = "application/x-ooxml"
SOME_OLE = "application/x-ole-storage"

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_OPEN_DOCUMENT = re.compile(rb"application/vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation|graphics)")
# Content types of the main part, with the macro-enabled, template and slide show variants.
_MAIN_PARTS = {
    DOCX: rb"(?:wordprocessingml|ms-word)\.[\w.]+\.main\+xml",
    XLSX: rb"(?:spreadsheetml|ms-excel)\.[\w.]+\.main\+xml",
    PPTX: rb"(?:presentationml|ms-powerpoint)\.[\w.]+\.main\+xml",
    XLSB: rb"ms-excel\.sheet\.binary\.macroEnabled\.main",
    VISIO: rb"ms-visio\.drawing",
}
_FOLDERS = {"word": DOCX, "xl": XLSX, "ppt": PPTX}
_FIRST_ENTRY = re.compile(rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|(?:_rels|docProps|customXml|word|xl|ppt)/)", re.S)
_ENTRY_FOLDER = re.compile(rb"PK\x03\x04.{26}(word|xl|ppt)/", re.S)
_STREAMS = {
    "WordDocument": DOC,
    "Workbook": XLS,
    "Book": XLS,
    "PowerPoint Document": PPT,
    "VisioDocument": VISIO,
    "EncryptedPackage": SOME_OOXML,
}
_PEEK = 1 << 20
_WORD_XML = re.compile(
    rb"<(?:\w+:)?wordDocument\s[^>]*office/word/2003/wordml|<(?:\w+:)?package\s[^>]*office/2006/xmlPackage.*/word/",
    re.S,
)
_MIME_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_ARCHIVE_TYPE = re.compile(rb"^content-type:\s*(?:multipart/related|text/html)", re.I | re.M)
_MBOX_LINE = re.compile(rb"From \S+ .*\n")  # which some programs put before the headers (RFC 4155)
# A web archive has a From or a Message-ID too, but was never sent. A typed memo has a To, but no MIME.
_MAIL_HEADERS = (
    re.compile(rb"^(?:to|cc|bcc|received|delivered-to):|(?s:^from:.*^message-id:|^message-id:.*^from:)", re.I | re.M),
    re.compile(rb"^(?:mime-version|content-type|received|message-id):", re.I | re.M),
)
_WRITTEN_BY_WORD = re.compile(rb"urn:schemas-microsoft-com:office:word|content=.?Word\.Document", re.I)


def text_document_type(start: bytes, *, is_named_doc: bool) -> str | None:
    """The type of an e-mail, or of a Word document stored as text. `start` is its first bytes, past any prologue."""
    if _WORD_XML.match(start):
        return WORD_XML
    mbox_line = _MBOX_LINE.match(start)
    headers = _MIME_HEADERS.match(start, mbox_line.end() if mbox_line else 0)
    if headers and all(each.search(headers[0]) for each in _MAIL_HEADERS):
        return MAIL
    if headers and b"mime-version:" in headers[0].lower():
        return MHTML if _ARCHIVE_TYPE.search(headers[0]) else MAIL  # a draft has no addressee yet
    # Other HTML under such a name is usually the portal's login or error page.
    return WORD_HTML if is_named_doc and _WRITTEN_BY_WORD.search(start, 0, 2048) else None


def container_type(data: bytes) -> str | None:
    """The media type of an Office file, also a damaged one, or None for another kind of container."""
    if data.startswith(b"{\\rtf"):
        return RTF
    is_zip = data.startswith(ZIP_SIGNATURE)
    try:
        return _zip_type(data) if is_zip else _ole_type(data)
    except Exception:  # damage raises a dozen kinds of error in either library, and the reader will name it
        return _damaged_zip_type(data) if is_zip else SOME_OLE


def _zip_type(data: bytes) -> str | None:
    import zipfile  # here and below on demand, since every command imports this module

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "mimetype" in names and (found := _OPEN_DOCUMENT.match(_peek(archive, names["mimetype"]))):
            return found[0].decode()
        if "[content_types].xml" in names:
            declared = _peek(archive, names["[content_types].xml"])
            for media_type, pattern in _MAIN_PARTS.items():
                if re.search(pattern, declared, re.I):
                    return media_type
    if "_rels/.rels" not in names and "[content_types].xml" not in names:
        return None
    return next((_FOLDERS[folder] for name in names if (folder := name.partition("/")[0]) in _FOLDERS), None)


def _peek(archive: "zipfile.ZipFile", name: str) -> bytes:
    import zipfile

    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return b""  # zipfile does not bound the output of the other methods
    with archive.open(name) as entry:
        return entry.read(_PEEK)


def _damaged_zip_type(data: bytes) -> str | None:
    """Judge by the names in the entries' own headers, since the directory is at the end."""
    if data.startswith(b"mimetype", 30) and (found := _OPEN_DOCUMENT.search(data, 38, 200)):
        return found[0].decode()
    if not _FIRST_ENTRY.match(data):
        return None
    folder = _ENTRY_FOLDER.search(data)
    return _FOLDERS[folder[1].decode()] if folder else SOME_OOXML


def _ole_type(data: bytes) -> str | None:
    import olefile

    with olefile.OleFileIO(io.BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as storage:
        return next((media_type for stream, media_type in _STREAMS.items() if storage.exists(stream)), None)
