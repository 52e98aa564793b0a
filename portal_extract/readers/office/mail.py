"""An e-mail, as a mail program saves it (RFC 5322 and RFC 2046): its subject, its text and its attachments."""

import mimetypes
from collections.abc import Iterator
from email.message import EmailMessage
from typing import cast

from portal_extract.errors import DocumentError
from portal_extract.model import Element, Options, Reading, Removal, Source
from portal_extract.readers.office.plain import read_plain
from portal_extract.readers.office.web_archive import content_of, page_of, parse_mime
from portal_extract.reasons import Reason

_ENVELOPE = ("From", "To", "Cc", "Date")


def read_mail(source: Source, options: Options) -> Reading:
    message, reading = parse_mime(source.data), Reading()
    for part in _texts(message):
        own = _read_part(message, part, options)
        reading.elements += own.elements
        reading.removed += own.removed
        reading.gaps += own.gaps
        reading.unread_share = max(reading.unread_share, own.unread_share)
        reading.language, reading.problem = reading.language or own.language, reading.problem or own.problem
    reading.title = " ".join(str(message.get("Subject", "")).split()) or None
    if reading.title and not (reading.elements and reading.elements[0].text == reading.title):
        reading.elements.insert(0, Element("Title", reading.title, level=1, where="Subject"))
    envelope = ((name, str(message[name])) for name in _ENVELOPE if name in message)
    reading.removed += (Removal("furniture", name, "a header of the e-mail", value) for name, value in envelope)
    sent = getattr(message["Date"], "datetime", None)
    reading.updated = sent.isoformat() if sent else None
    return reading


def attachments(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each attached file with its name. The pictures that the text shows in place are a part of the text."""
    message = parse_mime(data)
    texts = _texts(message)
    markup = b"".join(map(content_of, texts))
    for part in _leaves(message):
        content_id = str(part.get("Content-ID", "")).strip("<> ")
        is_shown = bool(content_id) and f"cid:{content_id}".encode() in markup
        if is_shown or (_is_text(part) and not part.get_filename()) or any(part is text for text in texts):
            continue
        if part.get_content_type() == "message/rfc822":
            yield part.get_filename() or "message.eml", cast(EmailMessage, part.get_payload(0)).as_bytes()
        else:
            suffix = mimetypes.guess_extension(part.get_content_type()) or ""
            yield part.get_filename() or f"attachment{suffix}", content_of(part)


def _children(part: EmailMessage) -> list[EmailMessage]:
    return cast(list[EmailMessage], list(part.iter_parts())) if part.get_content_maintype() == "multipart" else []


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    if part.get_content_maintype() != "multipart":
        yield part
    for child in _children(part):
        yield from _leaves(child)


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment()


def _texts(part: EmailMessage) -> list[EmailMessage]:
    """The parts that a reader sees, in order. Of alternatives that is the last which can be shown (RFC 2046, 5.1.4)."""
    found = [texts for child in _children(part) if (texts := _texts(child))]
    if part.get_content_subtype() == "alternative":
        return found[-1] if found else []
    if part.get_content_subtype() == "related":  # the first is the text, and the others serve it (RFC 2387)
        return found[0] if found else []
    return [part] if _is_text(part) else [text for texts in found for text in texts]


def _read_part(message: EmailMessage, part: EmailMessage, options: Options) -> Reading:
    if part.get_content_type() == "text/plain":
        return read_plain(Source("file:///message", _unwrapped(part), str(part["Content-Type"] or "")), options)
    from portal_extract.readers.html import read_html

    try:
        reading = read_html(*page_of(message, part, options))
    except DocumentError as error:
        reading = Reading(problem=error.problem)
    is_blank = reading.problem and reading.problem.reason == Reason.EMPTY_MAIN  # it only carries attachments
    return Reading() if is_blank else reading


def _unwrapped(part: EmailMessage) -> bytes:
    """In flowed text, a line that ends in a space goes on in the next (RFC 3676)."""
    data = content_of(part).replace(b"\r\n", b"\n")
    if str(part.get_param("format")).lower() != "flowed":
        return data
    return data.replace(b" \n", b"" if str(part.get_param("delsp")).lower() == "yes" else b" ")
