"""Knowing a file by its bytes."""

import codecs
import re
from urllib.parse import urlsplit

from portal_extract.readers.containers import container_type, text_document_type

HTML = "text/html"
PDF = "application/pdf"
TIFF = "image/tiff"
_PICTURE_SIGNATURES = {
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.S),
    "image/gif": re.compile(rb"GIF8[79]a"),
}
PICTURES = tuple(_PICTURE_SIGNATURES)  # each is a document only if it shows print
IMAGES = (TIFF, *PICTURES)
TEXT = "text/plain"
XML = "application/xml"
OTHER = "application/octet-stream"
# A zip, OLE or RTF container: the Office reader looks inside to name the type.
CONTAINER_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"{\\rtf")

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PROLOGUE = re.compile(rb"(?:\s+|<\?.*?>|<!--.*?-->)*+", re.S)
_HTML_START = re.compile(
    rb"<(?:!doctype\s+html|html|head|body|meta|title|link|base|style|script|main|header|nav|article|section"
    rb"|div|span|p|h[1-6]|table|form|ul|ol|a|b|br|font|center|frameset|iframe)[\s/>]",
    re.I,
)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_HEAD = 16384  # bytes that are looked at
_MOST_CONTROLS = 4  # in the first kilobyte of a text file
_HTML_TYPES = (HTML, "application/xhtml+xml")
_PROGRAM_SUFFIXES = re.compile(r"\.(css|m?js|json|map|py|sh|php|java|c|h|sql|ya?ml|toml|ini|svg|ics|vcf|pem|asc)$")
_FILE_SUFFIX = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|tiff?)$", re.I)
# The names of files that may be documents or hold some.
DOWNLOAD_SUFFIXES = "pdf|do[ct][xm]?|xls[xmb]?|pp[ts]x?|od[tsp]|rtf|txt|tiff?|zip|eml"
DOWNLOAD_SUFFIX = re.compile(rf"\.(?:{DOWNLOAD_SUFFIXES})$", re.I)
PICTURE_SUFFIX = re.compile(r"\.(?:jpe?g|png|webp|gif)(?:[?#]|$)", re.I)
_FILE_TYPE = re.compile(r"pdf|ms-?word|ms-excel|ms-powerpoint|officedocument|opendocument", re.I)


def named_like_a_file(url: str, content_type: str = "") -> bool:
    """Whether the name or header promises a PDF or Office file. A hint only: the bytes decide."""
    return bool(_FILE_SUFFIX.search(urlsplit(url).path) or _FILE_TYPE.search(content_type))


def named_like_a_document(name: str) -> bool:
    return bool(DOWNLOAD_SUFFIX.search(name) or PICTURE_SUFFIX.search(name))


def is_document(media_type: str) -> bool:
    return media_type not in (XML, OTHER)


def media_type(data: bytes, content_type: str = "", url: str = "") -> str:
    """The type of these bytes. The header and the URL only tell apart kinds of text, which have no signature."""
    if data.startswith(CONTAINER_SIGNATURES):
        return container_type(data) or OTHER
    if data.startswith(_TIFF_SIGNATURES):
        return TIFF
    if picture := next((kind for kind, signature in _PICTURE_SIGNATURES.items() if signature.match(data)), None):
        return picture
    return _text_type(data, content_type, url)


def _text_type(data: bytes, content_type: str, url: str) -> str:
    """For a file that does not start with a signature."""
    head = data[:_HEAD]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        head = head.decode("utf-16", "replace").encode()
    head = head.removeprefix(codecs.BOM_UTF8)
    prologue = _PROLOGUE.match(head)
    start = head[prologue.end() if prologue else 0 :]
    if word_type := text_document_type(start, is_named_doc=named_like_a_file(url, content_type)):
        return word_type
    is_html = _HTML_START.match(start)
    # A download script may print a warning in HTML before the file. Viewers look this far for the file's start.
    if re.search(rb"%PDF-\d", head[:1024]) and (not is_html or b"startxref" in data[-1024:]):
        return PDF
    return HTML if is_html else _declared_type(head, start, content_type, url)


def _declared_type(head: bytes, start: bytes, content_type: str, url: str) -> str:
    """For bytes that do not say what they are. `start` is the `head` past any prologue."""
    declared = content_type.partition(";")[0].strip().lower()
    path = urlsplit(url).path.lower()
    if len(_BINARY.findall(head[:1024])) > _MOST_CONTROLS or (named_like_a_file(url) and b"<" not in head):
        return OTHER
    if declared in _HTML_TYPES or (not declared and path.endswith((".html", ".htm", ".xhtml"))):
        return HTML
    if start.startswith(b"<"):
        return XML
    if _PROGRAM_SUFFIXES.search(path):
        return OTHER
    return TEXT if declared in ("", TEXT, "text/markdown", "text/csv") or path.endswith(".txt") else OTHER
