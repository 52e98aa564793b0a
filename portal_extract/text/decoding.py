"""Bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(data: bytes, content_type: str = "") -> str:
    """Decode as a browser does: by the byte order mark, the header's charset, the declared one, or a detected one."""
    return html_to_unicode(content_type, data)[1]
