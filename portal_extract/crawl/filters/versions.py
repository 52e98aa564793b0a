"""Numbered versions and other formats of one address. Which of them to fetch is known once all links have been seen."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from portal_extract.crawl.filters.page_views import OLD_REVISION, OTHER_FORMAT
from portal_extract.readers.formats import named_like_a_file
from portal_extract.reasons import Reason, Status
from portal_extract.store.records import Page

_NUMBER = r"v?(\d{1,4}(?:\.\d{1,4}){0,3})"
_OF_ANY = re.compile(rf"(?<=[?&])(?:version|version_?id|revision_?id)={_NUMBER}(?:&|$)", re.I)
_OF_A_FILE = re.compile(rf"(?<=[?&])(?:v|ver|rev|revision)={_NUMBER}(?:&|$)", re.I)
_IN_PATH = re.compile(r"/(\d{1,4})/?$")
_VIEW_IN_PATH = re.compile(r"/\+[^/?]+(?=/[^?])")  # /+meta/Leave and /+show/+5f3a/Leave are views of /Leave
# A page's source shows its comments and hidden text. PDF and Word are not here: a summary may so link to the full text.
_SOURCE_FORMAT = re.compile(
    r"(?<=[?&])(?:(?:format|output|export|action|do|view|as)=(?:raw|te?xt|plain|source|md|markdown|wiki|json|xml|csv|tab"
    r"|sql|ics|ical)|raw(?:=1|=true)?)(?:&|$)",
    re.I,
)


class _Version(NamedTuple):
    plain: str  # the address without the number or format
    number: tuple[int, ...]  # empty for a format or a view
    in_path: bool  # /page/3 may as well be item 3 of a list


class Choice(NamedTuple):
    url: str
    why_not: str | None = None  # None if it is to be fetched
    current: str | None = None  # the document that a link to it counts for


def _version_of(url: str, *, from_stream: bool) -> _Version | None:
    """Activity streams link to each edit, and some wikis number those in the path."""
    if "/+" in url and _VIEW_IN_PATH.search(url) and not named_like_a_file(url):
        return _Version(_VIEW_IN_PATH.sub("", url).partition("?")[0], (), in_path=True)
    in_query = "?" in url and (
        _SOURCE_FORMAT.search(url) or _OF_ANY.search(url) or (named_like_a_file(url) and _OF_A_FILE.search(url))
    )
    match = in_query or (from_stream and _IN_PATH.search(url))
    if not match:
        return None
    number = tuple(map(int, match[1].split("."))) if match.lastindex else ()
    return _Version((url[: match.start()] + url[match.end() :]).rstrip("?&"), number, in_path=not in_query)


def is_version(url: str) -> bool:
    return _version_of(url, from_stream=False) is not None


class VersionFilter:
    def __init__(self, ever_published: set[str]) -> None:
        self._ever_published = ever_published
        self._waiting: dict[str, _Version] = {}
        self._tried: set[str] = set()  # plain addresses that were fetched with no link to them
        self._newest: defaultdict[str, tuple[int, ...]] = defaultdict(tuple)

    def holds_back(self, url: str, *, from_stream: bool = False) -> bool:
        if version := _version_of(url, from_stream=from_stream):
            self._waiting[url] = version
            self._newest[version.plain] = max(self._newest[version.plain], version.number)
        return version is not None

    def decide(self, page_at: Callable[[str], Page | None]) -> Iterator[Choice]:
        """What to do with each URL that was held back. `page_at` gives the page that a URL led to."""
        waiting, self._waiting = self._waiting, {}
        for url, version in waiting.items():
            page = page_at(version.plain) or page_at(f"{version.plain}/")
            # A failure counts too: an old revision must not stand in for the current one.
            is_document = page is not None and (page.reason is None or page.reason.status != Status.SKIPPED)
            is_page = is_document or (page is not None and page.reason == Reason.NOT_INDEXED)
            if not version.number:
                yield Choice(url, OTHER_FORMAT if is_page else None)
            elif version.in_path:
                yield Choice(url, OLD_REVISION if is_document else None)
            elif page is None and _OF_ANY.search(url) and version.plain not in self._tried:
                # Nothing links to the plain address, but it may show a later version than any that is linked.
                self._waiting[url] = version
            else:
                yield self._numbered(url, version, page if is_document else None)
        untried = sorted({version.plain for version in self._waiting.values()})
        self._tried.update(untried)
        yield from map(Choice, untried)

    def _numbered(self, url: str, version: _Version, plain: Page | None) -> Choice:
        # The revisions of a withdrawn document may still answer.
        was_document = version.plain in self._ever_published
        # Without a number an address may be no document's at all, so its failure says nothing.
        is_unproven = plain and plain.reason and plain.reason.status == Status.FAILED and version.plain in self._tried
        if plain and (was_document or not is_unproven):
            return Choice(url, OLD_REVISION, plain.url)
        return Choice(url, OLD_REVISION if was_document or version.number < self._newest[version.plain] else None)
