"""Bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(data: bytes, content_type: str = "") -> str:
    """Decode by the byte order mark, else the header's charset, else the declared one, else a detected one."""
    return html_to_unicode(content_type, data, auto_detect_fun=_detect)[1]


def _detect(data: bytes) -> str | None:
    from charset_normalizer import detect

    return detect(data)["encoding"]
