"""Which documents are forms of one another: a page, its Word file and its PDF."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from msgspec import Struct

from portal_extract.model import Document
from portal_extract.publish.quoting import Wording
from portal_extract.readers import formats
from portal_extract.store.database import Database
from portal_extract.store.records import labels_in
from portal_extract.text.normalize import normalize

# The form whose rows are the originals: a page has anchors, and a PDF's text is the least sure.
_PREFERENCE = {formats.HTML: 0, formats.PDF: 2}
_LARGEST_FAMILY = 8  # more documents than this share a title or a linking page by chance
_SHARED_TEXT = 0.5  # of the shorter of two forms
_SHARED_TEXT_OF_OTHER_TITLE = 0.9  # two regulations from one template share much, but not this much
_BULLET = re.compile(r"^[•◦▪▫■□●○‣⁃·*–—-] ", re.M)

Clue = tuple[str, str]  # a title, a file name or a page, which several forms of a document have in common


class Form(Struct, frozen=True, gc=False):
    """One publication of a document, as far as it can be known without opening its text."""

    publication: int
    run: int
    url: str
    is_removed: bool
    labels: tuple[str, ...]
    media_type: str
    clues: tuple[Clue, ...]

    @property
    def rank(self) -> tuple[int, str]:
        return _PREFERENCE.get(self.media_type, 1), self.media_type


class Families:
    """Which documents may be forms of one another, after any run up to the given one."""

    def __init__(self, store: Database, run: int, *, relate: bool) -> None:
        self._forms: defaultdict[str, list[Form]] = defaultdict(list)
        self._members: defaultdict[Clue, set[str]] = defaultdict(set)
        self._family, self._runs = cache(self._family_at), cache(self._runs_with)
        listed = store.publications_up_to(run)
        linking_pages = cache(lambda blob: store.referrers_in(blob).linked_from)
        has_forms = relate and len({media_type for *_, media_type, _, _, _ in listed}) > 1
        for number, since, url, change, label, media_type, title, referrers, audiences in listed:
            labels = labels_in(label, audiences)
            clues: list[Clue] = []
            if has_forms and change != "removed":
                pages = [url] if media_type == formats.HTML else []
                if referrers:
                    pages += linking_pages(referrers)
                clues = [("title", normalize(title or "")), ("name", _stem(url)), *(("page", page) for page in pages)]
                clues = [clue for clue in clues if clue[1]]
            self._forms[url].append(Form(number, since, url, change == "removed", labels, media_type, tuple(clues)))
            for clue in clues:
                self._members[clue].add(url)

    def urls(self) -> list[str]:
        return list(self._forms)

    def form(self, url: str, run: int) -> Form | None:
        forms = self._forms[url]
        place = bisect_right(forms, run, key=lambda form: form.run)
        return forms[place - 1] if place else None

    def originals(self, form: Form, run: int) -> list[Form]:
        """The forms that this one may duplicate, the preferred first."""
        found = {
            other
            for clue in form.clues
            if len(self._members[clue]) > 1
            for other in self._family(clue, run)
            if other.rank < form.rank and other.labels == form.labels
        }
        return sorted(found, key=lambda other: (other.rank, other.url))

    def _family_at(self, clue: Clue, run: int) -> list[Form]:
        forms = [form for url in self._members[clue] if (form := self.form(url, run)) and clue in form.clues]
        return forms if len(forms) <= _LARGEST_FAMILY else []

    def relatives(self, urls: Iterable[str]) -> set[str]:
        """These, and every document whose rows a change in them can touch."""
        urls = set(urls)
        return urls.union(*(self._members[clue] for clue in set().union(*map(self._clues, urls))))

    def runs_of(self, url: str) -> set[int]:
        """The runs that published anything about it or about a relative."""
        return {form.run for form in self._forms[url]}.union(*map(self._runs, self._clues(url)))

    def _runs_with(self, clue: Clue) -> set[int]:
        return {form.run for member in self._members[clue] for form in self._forms[member]}

    def _clues(self, url: str) -> set[Clue]:
        return {clue for form in self._forms[url] for clue in form.clues}


def _stem(url: str) -> str:
    """The file's name without its extension. It is asked of every URL in the store, and pathlib is too slow."""
    name = unquote(url.partition("?")[0].replace("#", "/").rstrip("/").rpartition("/")[2])
    return (name.rpartition(".")[0] or name).casefold().replace("_", "-").replace(" ", "-")


def is_same_document(one: Document, other: Document) -> bool:
    """Two regulations share "This text takes effect on publication". Two forms of one share most of their text."""
    shorter, longer = sorted((Wording(each.text.split("\n")) for each in (one, other)), key=lambda each: each.size)
    shared = shorter.share_in(longer)
    title, other_title = normalize(one.title or ""), normalize(other.title or "")
    return shared >= (_SHARED_TEXT if title in other_title or other_title in title else _SHARED_TEXT_OF_OTHER_TITLE)


def sentences(text: str) -> set[str]:
    """Sentences, since a note mark or a paragraph break that one form lacks should spoil little."""
    return {sentence.rstrip(".") for line in text.split("\n") for sentence in wording(line).split(". ")}


def wording(text: str) -> str:
    """Only files write their bullets into the text."""
    return normalize(_BULLET.sub("", text))
