"""Documents that are HTML inside: MHTML, which Word and Confluence save as .doc, and Word's own HTML."""

import email
import email.policy
import re
from codecs import BOM_UTF8
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from urllib.parse import quote, urljoin

from portal_extract.errors import refusal
from portal_extract.model import Options, Sheet, Source
from portal_extract.readers import containers
from portal_extract.reasons import Reason

_BASE = "http://archive.invalid/"  # for parts with no address; nothing is ever fetched from it


class _ArchivedSheets(dict[str, Sheet]):
    """A saved file opens without the sheets that it does not hold, so they count as missing and not as unreadable."""

    def get(self, url: str, default: object = None, /) -> Sheet:
        return super().get(url) or Sheet(url)


def as_page(source: Source, media_type: str, options: Options) -> tuple[Source, Options]:
    """The page and the options to read it with."""
    if media_type != containers.MHTML:
        return Source(_BASE, source.data, source.content_type, _ArchivedSheets()), _whole_body(options)
    archive = parse_mime(source.data)
    page = next((part for part in archive.walk() if part.get_content_type() == "text/html"), None)
    if page is None:
        raise refusal(Reason.CORRUPT, "the web archive holds no page")
    return page_of(archive, page, options)


def _whole_body(options: Options) -> Options:
    """A file has no portal around it, so its body is its main."""
    return Options(main="body", languages=options.languages, limits=options.limits)


def parse_mime(data: bytes) -> EmailMessage:
    message = email.message_from_bytes(data.removeprefix(BOM_UTF8), EmailMessage, policy=email.policy.default)
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        raise refusal(Reason.TRUNCATED, "it ends before its last part is closed")
    return message


def page_of(message: EmailMessage, page: EmailMessage, options: Options) -> tuple[Source, Options]:
    """A part that is a page, with the sheets and pictures that the message holds for it (RFC 2557)."""
    location = _location(page)
    url = location if location.startswith(("http:", "https:", "file:")) else _BASE
    sheets, markup = _ArchivedSheets(), content_of(page)
    for number, part in enumerate(message.walk()):
        if part.get_content_type() == "text/css" or part.get_content_maintype() == "image":
            address = urljoin(url, _location(part) or f"part{number}")
            if content_id := str(part.get("Content-ID", "")).strip("<> "):
                markup = re.sub(
                    rb"cid:%s(?![\w@.-])" % re.escape(content_id.encode()), quote(address, ":/%?&=").encode(), markup
                )
            sheets[address] = Sheet(address, content_of(part), str(part["Content-Type"]))
    return Source(url, markup, str(page["Content-Type"]), sheets), _whole_body(options)


def _location(part: EmailMessage) -> str:
    return "".join(str(part.get("Content-Location", "")).split())


def content_of(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
