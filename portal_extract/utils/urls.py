"""One spelling for each URL, and the patterns that match URLs."""

import hashlib
import re
import string
import unicodedata
from functools import cache, lru_cache
from urllib.parse import quote, unquote, urlsplit, urlunsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
# Canonical as it is. The escapes are those of letters beyond ASCII, and of a space, colon or slash.
_PLAIN = re.compile(
    r"https?://[a-z0-9.-]+(?::(?!80/|443/)(?:[1-9][0-9]{0,3}|[1-5][0-9]{4}))?/"
    r"(?:[\w./~=&+,:;@?-]++|%(?:[89A-F][0-9A-F]|20|3A|2F))*+(?<!\?)",
    re.ASCII,
)
MASK = "***"
_TOKEN_NAME = (
    r"(?:[\w.-]*(?:token|nonce|secret|passw(?:or)?d|signature|credential|api[_-]?key|session[_-]?id)"
    r"|pwd|sig|auth|jwt|ticket|sesskey|phpsessid|tempauth)"
)
_TOKEN = re.compile(rf"([?&;]{_TOKEN_NAME}=)(?!\*\*\*)([^&;?#]+)", re.I)
_FEED_KEY = re.compile(r"(\.(?:atom|rss|ics)\?(?:[^#]*&)?key=)[^&#]+")  # it signs a feed reader in
_DIGEST = re.compile(r"=\*\*\*[0-9a-f]{8}")
_NAMES_ITS_DOCUMENT = re.compile(
    r"^[^?]*\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|tiff?|txt|html?|css)[?;]|^[^?]*/\d+/?[?;]"
    r"|[?&](?:id|name|path|title|(?:file|doc|document|attachment)(?:[_-]?(?:id|name))?)=",
    re.I,
)
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")
_LOOK_ALIKES = str.maketrans("يىك٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹’", "ییک01234567890123456789'", "\u0640\u200c\u200d\u200e\u200f")


def origin(url: str) -> str:
    """Scheme, host and port, without a default port. Raises ValueError for a malformed URL."""
    return _origin("/".join(url.split("/", 3)[:3]))


@lru_cache(maxsize=4096)
def _origin(url: str) -> str:
    parts = urlsplit(url)
    host = parts.hostname or ""
    host = f"[{host}]" if ":" in host else host if host.isascii() else _punycode(host)
    port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def _punycode(host: str) -> str:
    """As browsers do it (UTS 46). Python's own codec turns faß.example into fass.example, which is another host."""
    from ada_url import URL

    return URL(f"http://{host}/").hostname


def normal_escapes(text: str) -> str:
    def normal(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character in _UNRESERVED else escape[0].upper()

    return _ESCAPE.sub(normal, quote(text, safe="%/:?@!$&'()*+,;=[]", errors="surrogateescape"))


def canonical(url: str) -> str:
    """The spelling of RFC 3986 section 6.2.2, without userinfo or fragment. The query keeps its order."""
    if _PLAIN.fullmatch(url):
        return url
    parts = urlsplit(url.strip())
    query = f"?{normal_escapes(parts.query)}" if parts.query else ""
    return f"{origin(url.strip())}{normal_escapes(parts.path) or '/'}{query}"


def route_of(url: str) -> str:
    """A fragment that begins with / or !, with its #. An application keeps its pages at these. Else empty."""
    _, mark, fragment = url.partition("#")
    return mark + fragment if fragment.startswith(("/", "!")) else ""


def is_member(key: str) -> bool:
    """Whether it names a file inside an archive, a PDF or an e-mail, or behind a button of a page."""
    return "#" in key and not route_of(key)


def readable(url: str) -> str:
    """The URL with its letters decoded, for people. Escapes of syntax and of control characters stay."""

    def letters(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        return text if text.replace("\u200c", "").isprintable() and "\ufffd" not in text else escapes[0]

    return _NON_ASCII_ESCAPES.sub(letters, url)


def masked(url: str) -> str:
    """The URL with the values of token parameters hidden: the name under which it is stored.

    Where the token may be all that tells two documents apart, a short digest of it stays.
    """
    if "=" not in url:
        return url
    url = _FEED_KEY.sub(rf"\1{MASK}", url) if "key=" in url else url
    if _NAMES_ITS_DOCUMENT.search(url):
        return _TOKEN.sub(rf"\1{MASK}", url)
    return _TOKEN.sub(lambda token: token[1] + MASK + hashlib.sha256(token[2].encode()).hexdigest()[:8], url)


def shown(url: str) -> str:
    """For a message: readable, and without its tokens."""
    return readable(masked(url))


def is_masked(url: str) -> bool:
    return f"={MASK}" in url


def without_digests(url: str) -> str:
    """A masked URL as it would be with any token."""
    return _DIGEST.sub(f"={MASK}", url)


def _as_seen(url: str) -> str:
    """Decoded, with one spelling of what looks the same: composed accents, yeh, kaf, digits, and no invisible marks."""
    text = unquote(url)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)


@cache
def _glob(pattern: str) -> re.Pattern[str]:
    # Only * is special, since ? and [ are common in URLs. Atomic groups keep matching linear.
    def expression(glob: str) -> str:
        first, *rest = (re.escape(_as_seen(part)) for part in glob.split("*"))
        middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
        return first + middle + (f".*{rest[-1]}" if rest else "")

    whole = expression(pattern)
    if pattern.endswith("/*") and "*" not in (area := pattern.removesuffix("/*")):
        whole += rf"|{expression(area)}(?:\?.*)?"  # /hr/* takes in the area's own page, /hr
    elif "*" not in pattern and "?" not in pattern:
        whole = expression(pattern.removesuffix("/")) + "/?"
    return re.compile(whole, re.S | re.I)


def matches(patterns: tuple[str, ...], url: str) -> bool:
    """Match globs on the decoded path and query, or on the whole URL if they start with a scheme."""
    if not patterns:
        return False
    parts = urlsplit(url)
    whole, local = _as_seen(url), _as_seen(urlunsplit(("", "", parts.path, parts.query, "")))
    if "#" in url and matches(patterns, url.partition("#")[0]):  # as the page or the file that it is a part of
        return True
    if route := route_of(url):
        local += _as_seen(route)
    return any(_glob(p).fullmatch(whole if p.startswith(("http://", "https://")) else local) for p in patterns)
