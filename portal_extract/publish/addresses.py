"""Which URLs are other names of a document: redirects, aliases, other spellings and renewed tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from portal_extract.publish import volatile
from portal_extract.publish.run import OpenRun
from portal_extract.readers.formats import DOWNLOAD_SUFFIXES
from portal_extract.reasons import Reason
from portal_extract.store.records import Page

TEMPORARY_REDIRECTS = (302, 303, 307)
_REFUSALS = (Reason.ACTION_LINK, Reason.EXCLUDED, Reason.ROBOTS, Reason.OTHER_ORIGIN)
_INDEX_PAGE = re.compile(r"/(?:index|default)\.\w{3,5}$|\.s?html?$")
_FILE = re.compile(rf"\.(?:{DOWNLOAD_SUFFIXES})(?:#|$)|/[-~]/media/")  # the last is Sitecore's
_MAX_COMPARED = 50  # documents with one text at one path, such as view?id=N during an outage


class _Spelling(NamedTuple):
    path: str  # with the origin
    query: frozenset[str]


def _steps(moves: Mapping[str, str], url: str) -> dict[str, str]:
    """The moves on the way from a URL, in order."""
    steps: dict[str, str] = {}
    while url in moves and url not in steps:
        steps[url] = moves[url]
        url = moves[url]
    return steps


def follow(moves: Mapping[str, str], url: str) -> str:
    """Where redirects and aliases end. A loop ends at a URL that is itself in `moves`."""
    return list(_steps(moves, url).values())[-1] if url in moves else url


class Addresses:
    def __init__(self, run: OpenRun) -> None:
        self._pages, redirects = run.pages, run.redirects()
        aliases = _aliases(run, redirects)
        # These are forgotten once nothing links to them, since a portal may make new ones every night.
        self.passing_names = {url: page.renews for url, page in run.pages.items() if page.renews}
        self.passing_names |= _other_spellings(run, redirects | aliases | self.passing_names)
        self.moves = redirects | aliases | self.passing_names  # each URL that leads on, with the next one
        self.homes = {follow(self.moves, url) for url in run.starts}  # where the start URLs end

    def end(self, url: str) -> Page:
        """The page that a URL leads to, which may be its own."""
        end = follow(self.moves, url)
        return self._pages.get(end) or Page(end)

    def has_left(self, url: str) -> bool:
        """Whether a URL is no document any more. One that fails, or that leads to a failure, may still be one."""
        if self.is_loop(url) or self.is_diverted(url):
            return False
        end = self.end(url)
        return end.is_gone or (end.url != url and not end.reason)

    def is_loop(self, url: str) -> bool:
        return follow(self.moves, url) in self.moves

    def is_diverted(self, url: str) -> bool:
        """Whether a temporary redirect leads to an address that is not fetched, which says nothing of the document."""
        end = self.end(url)
        # No state is kept for most refused addresses.
        return end.url != url and (end.url not in self._pages or end.reason in _REFUSALS) and self.is_temporary(url)

    def is_temporary(self, url: str) -> bool:
        """Whether any redirect on the way from a URL is a temporary one."""
        return any(self._pages[each].http_status in TEMPORARY_REDIRECTS for each in _steps(self.moves, url))


def _aliases(run: OpenRun, redirects: Mapping[str, str]) -> dict[str, str]:
    """Pages whose canonical link names a document with the same text."""
    aliases: dict[str, str] = {}
    for url, page in sorted(run.pages.items(), reverse=True):
        if not (page.canonical and page.has_text):
            continue
        target = follow(redirects, page.canonical)
        theirs = run.pages.get(target)
        if theirs is None or theirs.is_gone or follow(aliases, target) == url:
            continue
        text = run.standing_text(target)
        is_same = text and run.texts.text_hash(text) == run.texts.text_hash(page.extraction)
        if is_same or (text and _differs_only_by_itself(run, theirs, page)):
            aliases[url] = target
    return aliases


def _differs_only_by_itself(run: OpenRun, known: Page, copy: Page) -> bool:
    """Whether a copy differs only in the lines that a page has learned, as it does until it has learned them too."""
    if not known.watched:
        return False
    text, lines = run.texts.content(known.watched.extraction), known.watched.lines
    theirs = volatile.plain_lines(run.texts.content(copy.extraction))
    watch = volatile.Watch(volatile.as_fetched(text, lines), lines, theirs, ages=False)
    return watch.is_all_that_differs(volatile.plain_lines(text))


def _other_spellings(run: OpenRun, moves: Mapping[str, str]) -> dict[str, str]:
    """Each URL that only spells another document's address differently, with that document's URL.

    Such are /rules/ and /Rules/index.html, or the same with a parameter that changes nothing. The addresses alone
    prove nothing, so they must also give the same text.
    """
    by_text: defaultdict[str | None, list[str]] = defaultdict(list)
    for url, page in run.pages.items():
        if not page.is_gone and url not in moves and (text := run.standing_text(url)):
            by_text[run.texts.text_hash(text)].append(url)
    return dict(pair for group in by_text.values() if len(group) > 1 for pair in _in_group(run, group))


def _in_group(run: OpenRun, group: list[str]) -> Iterator[tuple[str, str]]:
    """A published URL keeps its place, so that a document's history goes on. Otherwise the shortest is chosen."""
    spellings = {url: _spelling(url) for url in group}
    documents: defaultdict[str, list[tuple[_Spelling, str]]] = defaultdict(list)

    def rank(url: str) -> tuple[bool, bool, int, int, bool, str]:
        return url not in run.published, "#" in url, len(spellings[url].query), len(url), url != url.lower(), url

    for url in sorted(group, key=rank):
        own = spellings[url]
        near = (each for path in _related_paths(own.path) for each in documents.get(path, ())[:_MAX_COMPARED])
        document = next(
            (other for theirs, other in near if own.query <= theirs.query or theirs.query <= own.query), None
        )
        if document and _may_yield(run, url):
            yield url, document
        else:
            documents[own.path].append((own, url))
            documents[_file_name(own.path)].append((own, url))


def _may_yield(run: OpenRun, url: str) -> bool:
    """Published documents that all turn into one text are an outage, which is judged elsewhere."""
    page, before = run.pages[url], run.published.get(url)
    return page.has_text and (before is None or run.texts.is_same(before, page))


def _spelling(url: str) -> _Spelling:
    address, mark, member = url.partition("#")
    path, _, query = address.partition("?")
    path = _INDEX_PAGE.sub("", unquote(path).casefold()).rstrip("/") + mark + unquote(member).casefold()
    # A file's query is there for caches. Had it chosen the file, the texts would differ.
    return _Spelling(path, frozenset() if _FILE.search(path) else frozenset(filter(None, query.split("&"))))


def _file_name(path: str) -> str:
    return re.split("[/#]", path)[-1]


def _related_paths(path: str) -> Iterator[str]:
    """The path and those of its folders: a folder's address often shows its home page, as /wiki does /wiki/Start."""
    yield path
    if "#" in path:  # "all circulars" in a ZIP archive, beside a link to each
        yield _file_name(path)
    while path.count("/") > 2 and not _FILE.search(path):
        path = path.rpartition("/")[0]
        yield path
