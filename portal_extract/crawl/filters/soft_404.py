"""Soft 404s: pages that say "not found" under HTTP 200."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.publish.error_pages import has_not_found_notice, hints_at_not_found, is_not_found_notice
from portal_extract.readers.html.dom.landmarks import MAINS
from portal_extract.text.fingerprint import wording, words

PROBE = "portal-extract-no-such-page"
_SHORT = 60  # words: a notice, where a page about such notices is longer
_TITLE_PARTS = re.compile(r"\s[-–—·»:]+\s|\|")
_HOME = re.compile(
    r"/(?:[a-z]{2}/?)?(?:(?:index|home|default|welcome|main|start|portal|accueil|الرئيسية|خانه)(?:\.\w+|/)?)?", re.I
)
_EMBEDS = frozenset(["iframe", "embed", "object"])
_UNREAD = frozenset(["script", "style", "noscript", "template", "nav", "footer", "aside"])


@dataclass(frozen=True)
class _PageSummary:
    """A page's content, roughly: enough to compare two pages, never delivered."""

    url: str
    text: str
    targets: frozenset[str]  # of its links
    headings: int
    embeds: bool

    def is_like(self, other: "_PageSummary") -> bool:
        echoed = wording(unquote(f"{self.url} {other.url}"))  # a notice may quote the address
        mine = wording(self.text) - echoed
        return bool(mine) and mine == wording(other.text) - echoed and not self.embeds


@dataclass
class _ProbeResult:
    """What an origin returns for an address that cannot exist."""

    summary: _PageSummary
    title: set[str]
    is_notice: bool
    is_start: bool | None = None  # whether the start page or the home page is the same; None until one is seen

    def marks_missing(self, summary: _PageSummary) -> bool:
        """Whether a page that is like this answer is missing."""
        if self.is_notice and not self.is_start:
            return True
        if summary.url == self.summary.url:  # the real page that the probe was sent on to
            return False
        if self.is_start:
            # Copies of the home page are dropped. Script shells and maintenance pages have no such links.
            return len(summary.targets) > 1 and (summary.text, summary.targets) == (
                self.summary.text,
                self.summary.targets,
            )
        # A notice in words of its own: more than "Loading", less than a home page.
        return self.is_start is False and len(summary.targets) <= 1 and 5 < len(words(summary.text)) <= _SHORT


class Soft404Detector:
    def __init__(self, main: str | None = None) -> None:
        self._main = main or MAINS
        # Both are replaced and never changed, since another thread may be sending them to a worker.
        self.starts: frozenset[str] = frozenset()  # the start pages, where their redirects end
        self._probes: dict[str, _ProbeResult] = {}

    def learn(self, url: str, status: int, tree: LexborHTMLParser | None) -> None:
        """Take note of the answer to a probe; `url` is where its redirects ended."""
        if status != 200 or tree is None or tree.css_first("input[type=password]"):
            return
        summary = self._summary(url, tree)
        is_notice = len(words(summary.text)) <= 3 * _SHORT and hints_at_not_found(f"{_title(tree)} {summary.text}")
        self._probes = self._probes | {urlsplit(url).netloc: _ProbeResult(summary, wording(_title(tree)), is_notice)}

    def is_missing(self, url: str, tree: LexborHTMLParser) -> bool:
        probe = None if self._is_home(url) else self._probes.get(urlsplit(url).netloc)
        if probe and (summary := self._summary_if_like(probe, url, tree)) and probe.marks_missing(summary):
            return True
        return self._is_titled_missing(url, tree)

    def compare_home(self, url: str, tree: LexborHTMLParser) -> bool | None:
        """Whether a start or home page is like the answer to the probe. None for any other page, or with no answer."""
        probe = self._probes.get(urlsplit(url).netloc)
        return self._summary_if_like(probe, url, tree) is not None if probe and self._is_home(url) else None

    def learn_from_home(self, url: str, is_like_probe: bool) -> None:
        probe = self._probes[urlsplit(url).netloc]
        probe.is_start = probe.is_start or is_like_probe

    def _is_home(self, url: str) -> bool:
        parts = urlsplit(url)
        return url in self.starts or bool(not parts.query and _HOME.fullmatch(unquote(parts.path)))

    def _summary_if_like(self, probe: _ProbeResult, url: str, tree: LexborHTMLParser) -> _PageSummary | None:
        other_title = (wording(_title(tree)) ^ probe.title) - wording(unquote(f"{url} {probe.summary.url}"))
        return summary if not other_title and (summary := self._summary(url, tree)).is_like(probe.summary) else None

    def _is_titled_missing(self, url: str, tree: LexborHTMLParser) -> bool:
        headings = [heading.text(separator=" ") for heading in tree.css("h1")]
        if not any(map(is_not_found_notice, [*_TITLE_PARTS.split(_title(tree)), *headings])):
            return False
        if has_not_found_notice(unquote(urlsplit(url).path)):  # a page that is named for the notice
            return False
        summary = self._summary(url, tree)
        if summary.headings > 1:  # the notice is one state of a template, and a stylesheet may hide it
            return False
        is_shown = hints_at_not_found(summary.text)
        return is_shown and len(words(summary.text)) <= _SHORT and not summary.embeds

    def _summary(self, url: str, tree: LexborHTMLParser) -> _PageSummary:
        root = tree.css_first(self._main) or tree.body
        nodes = list(_shown(root)) if root else []
        lines = (line for node in nodes if node.is_text_node and (line := (node.text_content or "").strip()))
        targets = frozenset(node.attributes.get("href") or "" for node in nodes if node.tag == "a")
        tags = [node.tag for node in nodes]
        return _PageSummary(url, "\n".join(lines), targets, tags.count("h1"), not _EMBEDS.isdisjoint(tags))


def _title(tree: LexborHTMLParser) -> str:
    title = tree.css_first("title")
    return title.text() if title else ""


def _shown(root: LexborNode) -> Iterator[LexborNode]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_element_node and (node.tag in _UNREAD or "hidden" in node.attributes):
            continue
        yield node
        stack.extend(reversed(list(node.iter(include_text=True))))
