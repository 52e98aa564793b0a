"""Which links a crawl that only reads may follow, and in what spelling."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from portal_extract.crawl.guards.actions import action_of, is_logout_label
from portal_extract.presets import Preset

_TRACKING = re.compile(
    r"(?:(?:utm|mtm|pk)_(?:source|medium|campaign|term|content|id|name|kwd|keyword|cid)|utm_\w+"
    r"|[dg]clid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi"
    r"|phpsessid|jsessionid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|sectok)(?:=|$)"
    # A short value may well number a council's session.
    r"|(?:sid|sess|sessid|session|session_?id)=(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}$",
    re.I,
)
_SESSION_IN_PATH = re.compile(r"(?:;|%3B)(?:jsessionid|phpsessid)(?:=|%3D)[^/;]*|/\((?:[ASF]\(\w{20,}\))+\)(?=/)", re.I)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)", re.I)


class LinkPolicy:
    def __init__(self, preset: Preset) -> None:
        self._titles_in_paths = preset.titles_in_paths
        self._strip = frozenset(preset.strip)
        self._rewrites = [(re.compile(pattern), replacement) for pattern, replacement in preset.rewrite]
        self._documents = _any_of(preset.documents)
        self._actions = {kind: _any_of(patterns) for kind, patterns in preset.actions.items()}

    def clean(self, url: str) -> str:
        """The URL without tracking and session ids; all else keeps its order and spelling."""
        address, _, query = url.partition("#")[0].partition("?")
        url = _SESSION_IN_PATH.sub("", address)
        if kept := [pair for pair in query.split("&") if pair and not self._is_noise(pair)]:
            url += "?" + "&".join(kept)
        for pattern, replacement in self._rewrites:
            url = pattern.sub(replacement, url)
        return url

    def refusal(self, url: str, label: str = "") -> str | None:
        """Why the link is not followed, or None. `label` is the link's text, which can give away a logout."""
        kind = self._kind(url) or ("logout" if is_logout_label(label) else None)
        return kind and f"{'an' if kind[0] in 'aeio' else 'a'} {kind} link"

    def _is_noise(self, pair: str) -> bool:
        return pair.partition("=")[0] in self._strip or bool(_TRACKING.match(pair))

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
