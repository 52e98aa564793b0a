"""Links and controls that may lead to documents and were not followed. Each pattern of them is a review case."""

from collections import defaultdict
from collections.abc import Iterable

from portal_extract.crawl.filters.action_links import described, is_marked_view, subject_of
from portal_extract.crawl.filters.url_patterns import glob_of
from portal_extract.utils.urls import readable

# A document may have such an address. No document is a logout, and wikis link to "edit" for pages that do not exist.
_DOUBTFUL = frozenset(map(described, ("old revision", "history", "print", "search")))
_EXAMPLES = 3
CAUSES = {
    "pager": "the page has a pager that has no address, so its later pages were not read",
    "side pager": "the page has a list beside its main, whose later pages were not read",
    "download": "the page has a download button that has no address",
    "postback": "the page has links that post a form and have no address",
    "web part": "the page has a web part whose content only a script can draw",
    "empty table": "the page has an empty table, which a script may fill; if so, set render = true in a [[rule]]",
    "routes": "the page links to routes after a #, which only a browser can open; set render = true in a [[rule]]",
    "script": "the page has links whose address only a script knows",
    "versions": "the page links to other versions of itself, which were taken for old revisions",
    "old notice": "the page is left out, since it says that it is an old version; if it is current, set index = true",
    "language": "the portal keeps its language in a cookie, so one language was crawled; to get another, crawl into a "
    "second store with such a link as the start URL",
    "drafts": "the account sees drafts that readers cannot, so those documents are left out; use a reader's",
}


class NotFollowed:
    def __init__(self) -> None:
        self._refused: dict[str, str] = {}
        self._groups: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def note_refusal(self, url: str, why: str) -> None:
        if why in _DOUBTFUL and not is_marked_view(url):
            self._refused[url] = why

    def note(self, url: str, why: str, kind: str = "") -> None:
        """Each `kind` of cause has cases of its own."""
        self._groups[f"{glob_of(url)}#{kind.replace(' ', '-')}" if kind else glob_of(url)][url] = why

    def note_controls(self, page: str, kinds: Iterable[str]) -> None:
        for kind in kinds:
            self.note(page, CAUSES[kind], kind)

    def cases(self, crawled: Iterable[str]) -> dict[str, str]:
        """A message for each pattern. A link such as /leave?rev=2 is no case if /leave was crawled."""
        groups = defaultdict(dict, {pattern: dict(group) for pattern, group in self._groups.items()})
        subjects = _SubjectIndex(url for url in crawled if url not in self._refused) if self._refused else None
        for url, why in self._refused.items():
            if subjects and not subjects.covers(subject_of(url)):
                groups[glob_of(url)][url] = f"it looks like {why}, but not of any page that was crawled"
        return {readable(pattern): _message(group) for pattern, group in groups.items()}


class _SubjectIndex:
    def __init__(self, urls: Iterable[str]) -> None:
        self._by_word: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
        for subject in set(map(subject_of, urls)):
            for word in subject:
                self._by_word[word].append(subject)

    def covers(self, subject: frozenset[str]) -> bool:
        candidates = min((self._by_word[word] for word in subject), key=len, default=[subject])
        return any(subject <= each for each in candidates)


def _message(group: dict[str, str]) -> str:
    examples = sorted(group)[:_EXAMPLES]
    more = f" and {len(group) - _EXAMPLES:,} more" if len(group) > _EXAMPLES else ""
    return f"{group[examples[0]]}: {', '.join(map(readable, examples))}{more}"
