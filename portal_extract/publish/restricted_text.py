"""The wording of the restricted documents, and the documents that share it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from portal_extract.publish.addresses import Addresses
from portal_extract.publish.link_places import LinkPlaces, Place
from portal_extract.publish.quoting import Run, Wording, has_any
from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import body_of, flat
from portal_extract.text.openers import is_article_heading

# Regulations that follow one template share up to about half of their wording. A copy or a revision shares more.
_COPY_SHARE = 0.7
_AMENDED_SHARE = 0.5  # of a text that has the document's heading too
_FEW_DOCUMENTS = 3  # a sentence or a heading that more documents have is a standard one
_MOST_HOLDERS = 20  # of one sentence in the index, so that a standard clause costs no more than any other
_CACHED = 512


class Version(NamedTuple):
    url: str
    extraction: int


class Quoted(NamedTuple):
    """The indexed versions that have a sentence which begins in a text, and is no standard clause."""

    in_body: list[Version]  # those with the most such sentences
    anywhere: set[Version]  # also in a heading
    lines: list[int]  # of the text: those that share a run of words with any of them


class RestrictedText:
    def __init__(self, run: OpenRun, addresses: Addresses, open_text_of: Callable[[str], int | None]) -> None:
        """`open_text_of` gives the extraction of a URL, unless a rule or a mark restricts it."""
        self._run, self._texts, self._addresses, self._open_text_of = run, run.texts, addresses, open_text_of
        self._by_url: defaultdict[str, set[Version]] = defaultdict(set)
        self._by_hash: defaultdict[str | None, set[str]] = defaultdict(set)
        self._by_opening: dict[Run, list[Version]] = {}
        self._by_heading: defaultdict[str, list[Version]] = defaultdict(list)
        self._family: dict[Version, int] = {}  # copies and revisions of one text share their longest sentence
        self.quoted_in = cache(self._quoted_in)  # until the index grows
        self.wording = lru_cache(_CACHED)(lambda extraction: Wording(body_of(self._texts.lines(extraction))))
        self.own_wording = lru_cache(_CACHED)(self._own_wording)
        self.places = lru_cache(_CACHED)(self._places)

    def add(self, url: str, extractions: Iterable[int]) -> None:
        """Index these versions of a restricted document."""
        self.quoted_in.cache_clear()
        for version in sorted({Version(url, extraction) for extraction in extractions} - self._by_url[url]):
            wording = self.wording(version.extraction)
            self._by_url[url].add(version)
            self._by_hash[self._texts.text_hash(version.extraction)].add(url)
            self._by_heading[self._heading(version.extraction)].append(version)
            self._family[version] = hash(max(wording.passages, key=len, default=""))
            for opening in set(wording.openings()):
                holders = self._by_opening.setdefault(opening, [])
                if len(holders) < _MOST_HOLDERS:
                    holders.append(version)

    def __contains__(self, url: str) -> bool:
        return url in self._by_url

    def __bool__(self) -> bool:
        return bool(self._by_url)

    def versions_of(self, url: str) -> list[Version]:
        return sorted(self._by_url.get(url, ()))

    def _heading(self, extraction: int) -> str:
        """The first heading, without a remark such as "(2027)" or "(print)"."""
        for first in self._texts.content(extraction).elements[:1]:
            if first.type == "Title" and not is_article_heading(first.text):
                return flat(first.text.partition("(")[0])
        return ""

    def _places(self, version: Version) -> LinkPlaces:
        """The links are those of the URL's latest bytes, unless this version is the published one."""
        page, before = self._run.pages[version.url], self._run.published.get(version.url)
        is_published = before and before.extraction == version.extraction != page.extraction
        snapshot = before.snapshot if before and is_published else page.snapshot
        anchors = self._texts.anchors(snapshot, version.extraction)
        links = ((self._addresses.end(each.target).url, each.text) for each in anchors if each.is_in_content)
        return LinkPlaces(self._texts.lines(version.extraction), links)

    def credit(self, version: Version, other: str, line: Wording) -> Place:
        """How plainly a document shows some wording as another's. A link up to a listing or home credits nothing."""
        if other in self._addresses.homes or version.url.startswith(other.rstrip("/") + "/"):
            return Place.APART
        places = self.places(version)
        near = places.near(other).items()
        return max((p for n, p in near if line.share_in(Wording([places.lines[n].text]))), default=Place.APART)

    def _own_wording(self, version: Version) -> Wording:
        """A document's wording, without what it quotes from the open pages that it links to."""
        places, borrowed = self.places(version), set[Run]()
        for target in places.names:
            if not (extraction := self._open_text_of(target)):
                continue
            for number in places.near(target):
                line, theirs = Wording([places.lines[number].text]), self.wording(extraction)
                other = Version(target, extraction)
                if line.share_in(theirs) and self.credit(version, target, line) > self.credit(other, version.url, line):
                    borrowed |= line.runs & theirs.runs
        return self.wording(version.extraction).without(borrowed)

    def with_same_text(self, extraction: int) -> set[str]:
        return self._by_hash.get(self._texts.text_hash(extraction), set())

    def _quoted_in(self, extraction: int) -> Quoted:
        """Copies and teasers are both sought in every text. This spares cutting it into runs a second time."""
        lines = self._texts.lines(extraction)
        in_body = self._holders(self.wording(extraction))
        headings = Wording(line.text for line in lines if line.type in ("Title", "Gap"))
        anywhere = in_body.keys() | self._holders(headings).keys()
        runs = self.wording(extraction).runs | headings.runs
        shared = set[Run]().union(*(runs & self.wording(version.extraction).runs for version in anywhere))
        numbers = [number for number, line in enumerate(lines) if has_any(line.text, shared)] if shared else []
        return Quoted([version for version, _ in in_body.most_common(_MOST_HOLDERS)], anywhere, numbers)

    def _holders(self, wording: Wording) -> Counter[Version]:
        found = Counter[Version]()
        for holders in filter(None, map(self._by_opening.get, wording.runs)):
            if len({self._family[version] for version in holders}) <= _FEW_DOCUMENTS:
                found.update(holders)
        return found

    def copied_by(self, extraction: int) -> Iterator[str]:
        """The restricted documents that make up most of this text."""
        wording, heading = self.wording(extraction), self._heading(extraction)
        namesakes = self._by_heading.get(heading, []) if heading else []
        if len(namesakes) > _MOST_HOLDERS or len({version.url for version in namesakes}) > _FEW_DOCUMENTS:
            namesakes = []
        for version in {*namesakes, *self.quoted_in(extraction).in_body}:
            least = _AMENDED_SHARE if version in namesakes else _COPY_SHARE
            # The first test spares most documents the parse that the second needs.
            if wording.share_in(self.wording(version.extraction)) < least:
                continue
            if wording.share_in(self.own_wording(version)) >= least:
                yield version.url

    def was_open_first(self, url: str, source: str, wording: Wording) -> bool:
        """Whether a document had all of this wording in the export before the restricted `source` was first seen."""
        store = self._run.store
        source_since = store.first_run_with(source) or self._run.id
        earlier = [each for each in store.publications_of(url).values() if each.run < source_since]
        return bool(earlier) and wording.runs <= self.wording(earlier[-1].extraction).runs
