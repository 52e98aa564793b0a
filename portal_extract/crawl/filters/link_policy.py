"""Which links a crawl that only reads may follow, and in what spelling."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from selectolax.lexbor import LexborHTMLParser

from portal_extract.crawl.filters.action_links import action_of, described, is_logout_label, names_a_page
from portal_extract.presets import Preset
from portal_extract.readers.formats import DOWNLOAD_SUFFIX
from portal_extract.readers.html.dom.links import Links

LOGOUT = "a logout link"
STATE_CHANGING = frozenset(map(described, ("logout", "login", "edit", "delete", "watch")))
_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk)_(?:source|medium|campaign|term|content|id|name|kwd|keyword|cid)|utm_\w+"
    r"|[dg]clid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi"
    r"|phpsessid|jsessionid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|sectok|skin)(?:=|$)"
    # A short value may well number a council's session.
    r"|(?:sid|sess|sessid|session|session_?id)=(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}$",
    re.I,
)
# Another order of the same list. "order=12" may be Order No. 12, and "dir=hr" a folder.
_SORTING = re.compile(
    r"(?:(?:sort|sort_?by|sort_?(?:order|field|key|col|column|dir|direction)|order_?by|order_?dir|orderby(?:col|type))"
    r"=(?!\d{2})[^&]*|(?:order|dir|direction|tri|ordre)=(?:asc|desc|title|name|date|created|modified|titre|nom)"
    r"|(?:asc|desc)=[01]|C=[NMSD](?:;|%3B)O(?:=|%3D)[AD])$",  # the last is Apache's folder index
    re.I,
)
# A time, a hash or a random number after a file's name, which only keeps caches from answering. Other values may
# choose the file, so those URLs are fetched, and become aliases if they give the same text.
_CACHE_BUSTER = re.compile(
    r"(?:v|ver|t|ts|time|timestamp|mtime|cb|cache|nocache|rand|rnd|sfvrsn|_)="
    r"(?:\d{8,}|0\.\d{6,}|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{6,}(?:_\d+)?)",
    re.I,
)
_GENERIC_NAME = re.compile(
    r"/(?:download|file|get|getfile|document|view|export)\.\w+$", re.I
)  # its query names the file
_SESSION_IN_PATH = re.compile(r"(?:;|%3B)(?:jsessionid|phpsessid)(?:=|%3D)[^/;]*|/\((?:[ASF]\(\w{20,}\))+\)(?=/)", re.I)
_LOGOUT_STEMS = ("out", "off", "conne", "خروج")
_MAYBE_LOGOUT = ":is(a, a > *, a > * > *):is({})".format(
    ",".join(f':lexbor-contains("{stem}" i),[title*="{stem}" i],[aria-label*="{stem}" i]' for stem in _LOGOUT_STEMS)
)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)", re.I)


def without_cache_buster(url: str) -> str:
    address, _, query = url.partition("?")
    if not query or not DOWNLOAD_SUFFIX.search(address) or _GENERIC_NAME.search(address):
        return url
    kept = "&".join(pair for pair in query.split("&") if not _CACHE_BUSTER.fullmatch(pair))
    return f"{address}?{kept}" if kept else address


def logout_links(tree: LexborHTMLParser, page_url: str) -> list[str]:
    """The page's links that say "sign out", whatever their address says."""
    hrefs = []
    for node in tree.css(_MAYBE_LOGOUT):
        link = node
        while link.tag != "a" and link.parent is not None:
            link = link.parent
        href = link.attrs.sget("href")
        labels = (link.text(), link.attrs.sget("title"), link.attrs.sget("aria-label"))
        if "#" not in href and any(map(is_logout_label, labels)):
            hrefs.append(href)
    found = Links(tree, page_url).web(hrefs) if hrefs else []
    return [url for url in found if url != page_url and not names_a_page(unquote(url))]


class LinkPolicy:
    def __init__(self, preset: Preset) -> None:
        self._titles_in_paths = preset.titles_in_paths
        self._strip = frozenset(preset.strip)
        self._rewrites = [(re.compile(pattern), replacement) for pattern, replacement in preset.rewrite]
        self._documents = _any_of(preset.documents)
        self._actions = {kind: _any_of(patterns) for kind, patterns in preset.actions.items()}

    def clean(self, url: str) -> str:
        """The URL without tracking and session ids and sort orders; all else keeps its order and spelling."""
        address, _, query = url.partition("#")[0].partition("?")
        url = _SESSION_IN_PATH.sub("", address)
        if kept := [pair for pair in query.split("&") if pair and not self._is_noise(pair)]:
            url += "?" + "&".join(kept)
        for pattern, replacement in self._rewrites:
            url = pattern.sub(replacement, url)
        return url

    def refusal(self, url: str) -> str | None:
        """Why the link is not followed, or None."""
        kind = self._kind(url)
        return kind and described(kind)

    def changes_state(self, url: str) -> bool:
        """Whether asking for it may change something. Other refused links only give no document."""
        parts = urlsplit(url)
        query = parse_qsl(parts.query, keep_blank_values=True)
        # A preset's "tool" may cover a logout that it does not name.
        kinds = (self._kind(url), action_of(unquote(parts.path), query, titles_in_paths=True))
        return any(kind and described(kind) in STATE_CHANGING for kind in kinds)

    def _is_noise(self, pair: str) -> bool:
        return pair.partition("=")[0] in self._strip or bool(_TRACKING.match(pair) or _SORTING.match(pair))

    def _kind(self, url: str) -> str | None:
        parts = urlsplit(url)
        path = unquote(parts.path)
        address = f"{path}?{unquote_plus(parts.query)}" if parts.query else path
        if self._documents.search(address):
            return None
        for kind, pattern in self._actions.items():
            if pattern.search(address):
                return kind
        return action_of(path, parse_qsl(parts.query, keep_blank_values=True), titles_in_paths=self._titles_in_paths)
