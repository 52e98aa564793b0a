"""Soft 404s: pages that say "not found" under HTTP 200."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from portal_extract.presets import Preset
from portal_extract.text.fingerprint import fold, wording, words

_PROBE = "portal-extract-no-such-page"
_SHORT = 60  # words: a notice, where a page about such notices is longer
_NOT_FOUND = fold(
    "(?:was |is )?not found|(?:could not|couldn t|cannot|can t|can not) be found|(?:does not|doesn t) exist"
    "|no longer exists|(?:est )?introuvable|non trouvée?|inexistante?|n existe (?:pas|plus)|n a pas été trouvée?"
    "|غير موجودة?|(?:یافت|پیدا) نشد|وجود ندارد"
)
_PAGE = fold(
    "(?:(?:the|this|that|la|le|cette|ce|هذه|این) )?(?:requested )?"
    "(?:page|document|file|fichier|content|contenu|الصفحة|صفحة|المستند|الملف|صفحه|صفحهای|سند)"
    "(?: (?:you requested|you are looking for|demandée?|المطلوبة?|مورد ?نظر(?: شما)?|درخواستی))?"
)
_PREFACE = fold("(?:(?:404|۴۰۴|٤٠٤|http|error|erreur|خطأ|خطای|sorry|oops|désolée?|oups|عذرا|عفوا|متاسفانه) ?)*")
_NOTICE = re.compile(
    f"{_PREFACE}(?:(?:{_PAGE}) (?:{_NOT_FOUND})|not found|{fold('(?:لم يتم|تعذر) العثور على')} (?:{_PAGE})) ?{_PREFACE}"
)
_HINT = re.compile(rf"\b(?:{_NOT_FOUND}|404|no such|(?:not|t) find|{fold('العثور|لا توجد|لا يوجد')})\b")
_TITLE_PARTS = re.compile(r"\s[-–—·»:]+\s|\|")
_HOME = re.compile(r"/(?:[a-z]{2}/?)?(?:(?:index|home|default|accueil)(?:\.\w+|/)?)?", re.I)
_UNREAD = frozenset(["script", "style", "noscript", "template", "nav", "footer", "aside"])


@dataclass(frozen=True)
class _Gist:
    """A page's content, roughly: enough to compare two pages, never delivered."""

    url: str
    text: str
    targets: frozenset[str]  # of its links and frames
    embeds: bool

    def is_like(self, other: "_Gist") -> bool:
        echoed = wording(unquote(f"{self.url} {other.url}"))  # a notice may quote the address
        mine = wording(self.text) - echoed
        return bool(mine) and mine == wording(other.text) - echoed and not self.embeds


@dataclass
class _Answer:
    """What an origin shows for an address that cannot exist."""

    gist: _Gist
    title: set[str]
    is_notice: bool
    is_home: bool = False


class MissingPages:
    def __init__(self, preset: Preset) -> None:
        self._marker = preset.missing
        self._main = preset.main or "main, [role=main]"
        self._starts: set[str] = set()
        self._answers: dict[str, _Answer] = {}

    def probe_url(self, start_url: str) -> str:
        self._starts.add(start_url)
        return urljoin(start_url, _PROBE)

    def learn(self, url: str, status: int, tree: LexborHTMLParser | None) -> None:
        """Take note of the answer to a probe; `url` is where its redirects ended."""
        if status != 200 or tree is None or tree.css_first("input[type=password]"):
            return
        gist = self._gist(url, tree)
        found = words(gist.text)
        says_so = _HINT.search(" ".join(words(_title(tree)) + found))
        is_notice = bool(says_so) and len(found) <= 3 * _SHORT
        self._answers[urlsplit(url).netloc] = _Answer(gist, wording(_title(tree)), is_notice)

    def is_missing(self, url: str, tree: LexborHTMLParser) -> bool:
        if self._marker and tree.css_first(self._marker):
            return True
        return self._is_like_probe(url, tree) or self._is_titled_missing(url, tree)

    def _is_like_probe(self, url: str, tree: LexborHTMLParser) -> bool:
        parts = urlsplit(url)
        answer = self._answers.get(parts.netloc)
        if answer is None or (wording(_title(tree)) ^ answer.title) - wording(unquote(f"{url} {answer.gist.url}")):
            return False
        gist = self._gist(url, tree)
        if not gist.is_like(answer.gist):
            return False
        if url in self._starts or (not parts.query and _HOME.fullmatch(parts.path)):
            answer.is_home, answer.is_notice = True, False  # the portal falls back on a real page, or on one shell
            return False
        # Copies of the home page go, since its text is kept. Shells and maintenance pages have no such links.
        is_copy = gist.text == answer.gist.text and gist.targets == answer.gist.targets and url != answer.gist.url
        return answer.is_notice or (answer.is_home and is_copy and len(gist.targets) > 1)

    def _is_titled_missing(self, url: str, tree: LexborHTMLParser) -> bool:
        headings = [heading.text(separator=" ") for heading in tree.css("h1")]
        if not any(map(_is_notice, [*_TITLE_PARTS.split(_title(tree)), *headings])):
            return False
        if _NOTICE.search(" ".join(words(unquote(urlsplit(url).path)))):  # a page that is named for the notice
            return False
        gist = self._gist(url, tree)
        opening = gist.text.partition("\n")[0]
        is_shown = _is_notice(opening) or (len(headings) < 2 and bool(_HINT.search(" ".join(words(gist.text)))))
        return is_shown and len(words(gist.text)) <= _SHORT and not gist.embeds

    def _gist(self, url: str, tree: LexborHTMLParser) -> _Gist:
        root = tree.css_first(self._main) or tree.body
        nodes = list(_shown(root)) if root else []
        lines = (line for node in nodes if node.is_text_node and (line := (node.text_content or "").strip()))
        targets = frozenset(node.attributes.get("href") or "" for node in nodes if node.tag == "a")
        return _Gist(url, "\n".join(lines), targets, any(node.tag in ("iframe", "embed", "object") for node in nodes))


def _title(tree: LexborHTMLParser) -> str:
    title = tree.css_first("title")
    return title.text() if title else ""


def _is_notice(text: str) -> bool:
    return len(text) < 120 and bool(_NOTICE.fullmatch(" ".join(words(text))))


def _shown(root: LexborNode) -> Iterator[LexborNode]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_element_node and (node.tag in _UNREAD or "hidden" in node.attributes):
            continue
        yield node
        stack.extend(reversed(list(node.iter(include_text=True))))
