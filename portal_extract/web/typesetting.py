"""Template filters that set mixed right-to-left and left-to-right text. Whatever they are given stays text."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from markupsafe import Markup, escape

from portal_extract.text.direction import RTL_LETTERS, direction
from portal_extract.text.sections import SEPARATOR
from portal_extract.utils import urls

_RTL_RUN = re.compile(rf"([{RTL_LETTERS}](?:[{RTL_LETTERS}\d \u200c\u200d_،؛؟:—…-]*[{RTL_LETTERS}\d])?)")
_CODE_OR_QUOTE = re.compile(r'(`[^`]+`|"[^"]+")')
_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")
# Characters that would reorder the text around them, or that no font draws.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_END_LENGTH = 1500
_END_WORDS = 20
_CONTEXT_LENGTH = 300  # characters beside a change: a few lines, so that the change is on the first screen


def revealed(text: str) -> str:
    return _UNSEEN.sub(lambda unseen: f"‹U+{ord(unseen[0]):04X}›", text)


def isolated(text: str | None) -> Markup:
    """Left-to-right text, such as a path or a message, in which each right-to-left phrase keeps its place."""
    decoded = _ESCAPES.sub(lambda escapes: urls.readable(escapes[0]), text or "")
    return code(decoded)


def code(text: str) -> Markup:
    """As `isolated`, for text that is copied and so must keep its spelling."""
    pieces = _RTL_RUN.split(revealed(text))
    return Markup().join(Markup("<bdi>{}</bdi>").format(p) if n % 2 else escape(p) for n, p in enumerate(pieces))


def address(url: str) -> Markup:
    """A URL for people: its letters decoded, and its origin set apart from its path."""
    origin = ""
    if is_web(url):
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
    template = Markup('<span class="url" dir="ltr"><span class="origin">{}</span>{}</span>')
    return template.format(origin, isolated(url.removeprefix(origin)))


def is_web(url: str) -> bool:
    """Whether it is safe to link to. The log also holds links that were refused, of any scheme and shape."""
    try:
        return urlsplit(url).scheme in ("http", "https")
    except ValueError:
        return False


def phrase(text: str | None) -> Markup:
    """Portal text inside a line of the site's own."""
    return Markup('<bdi dir="{}">{}</bdi>').format(direction(text), revealed(text or ""))


def heading_path(section: str) -> Markup:
    steps = Markup(' <span class="step">›</span> ').join(map(phrase, section.split(SEPARATOR)))
    return Markup('<span class="path" dir="{}">{}</span>').format(direction(section), steps)


def marked(text: str, marks: Iterable[tuple[int, int]]) -> Markup:
    pieces, position = [], 0
    for start, end in marks:
        pieces += [text[position:start], Markup("<mark>{}</mark>").format(text[start:end])]
        position = end
    return Markup().join([*pieces, text[position:]])


def advice(text: str) -> Markup:
    """The product's own messages, in which code stands between backticks and portal text between quotes."""
    return Markup().join(map(_message_piece, _CODE_OR_QUOTE.split(text)))


def _message_piece(piece: str) -> Markup:
    if not _CODE_OR_QUOTE.fullmatch(piece):
        return isolated(piece)
    if piece[0] == "`":
        return Markup("<code>{}</code>").format(isolated(piece[1:-1]))
    is_prose = " " in piece and direction(piece) == "rtl"
    return phrase(piece) if is_prose else isolated(piece)


def moment(stamp: str | None) -> Markup:
    if not stamp:
        return Markup()
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(stamp, stamp[:16].replace("T", " "))


def abridged(text: str, start: int = _END_LENGTH, end: int = _END_LENGTH) -> Markup:
    """A very long passage, such as a whole table, by its two ends and a note of what lies between."""
    if (between := len(text) - start - end) < max(start, end):
        return escape(text)
    note = Markup('<span class="omitted" dir="ltr">{} more, in the evidence</span>').format(
        counted(between, "character")
    )
    return Markup().join([text[:start], note, text[len(text) - end :]])


def beside_changes(text: str, is_first: bool, is_last: bool) -> Markup:
    """Unchanged text, by the ends that touch a change."""
    if is_first and is_last:
        return abridged(text)
    return abridged(text, 0 if is_first else _CONTEXT_LENGTH, 0 if is_last else _CONTEXT_LENGTH)


def two_ends(text: str) -> str:
    words = text.split()
    return " ".join(words if len(words) <= 2 * _END_WORDS else [*words[:_END_WORDS], "…", *words[-_END_WORDS:]])


def jpeg_address(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


FILTERS: tuple[Callable[..., object], ...] = (
    abridged,
    address,
    advice,
    beside_changes,
    code,
    counted,
    direction,
    heading_path,
    isolated,
    jpeg_address,
    marked,
    moment,
    phrase,
    revealed,
    two_ends,
)
