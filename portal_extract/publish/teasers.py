"""Lines in which a page shows the text of a document that the page's own readers may not read.

A teaser stands beside a link to its document, and is dropped. Other shared wording may be the page's own, so it is
never cut: a standard clause stays, and for the rest the page is held until a person has looked.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property

from msgspec.structs import replace

from portal_extract.model import Content, Problem, Removal
from portal_extract.publish.cutting import with_lines_replaced
from portal_extract.publish.labels import Labels
from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.link_places import LinkPlaces, Place
from portal_extract.publish.quoting import RUN, Wording
from portal_extract.publish.restricted_text import Version
from portal_extract.publish.run import OpenRun
from portal_extract.publish.texts import DERIVED
from portal_extract.publish.withholding import ErasedText
from portal_extract.publish.wording import TextLine, flat, lines_of, word_count
from portal_extract.readers import formats
from portal_extract.reasons import Reason
from portal_extract.store import chain, packing
from portal_extract.store.records import Page, Publication
from portal_extract.text.openers import is_article_heading
from portal_extract.text.render import plain_text
from portal_extract.text.sections import SEPARATOR
from portal_extract.text.sentences import ends_sentence
from portal_extract.utils import urls

_QUOTED_SHARE = 0.5  # of a line's words; a line with fewer quoted words is the page's own
_PARTICULAR = 8  # words; two documents may share fewer by chance, unless they are a whole line
_LONG_LINE = 12  # words; a date, an author and a category take fewer
_MANY_OPEN = 3  # a line that so many open pages have is a standard one
_WHOLE_SHARE = 0.9  # a page with so much of a document's text shows that document, as a printed book does
_ELLIPSIS = re.compile(r"…|\.\.\.")


@dataclass
class _Findings:
    """Lines by number, each with the document that it shows."""

    dropped: dict[int, str] = field(default_factory=dict)
    unclear: dict[int, str] = field(default_factory=dict)
    shared: dict[int, str] = field(default_factory=dict)  # unclear, unless many open pages have them
    erased_names: set[str] = field(default_factory=set)  # the texts of links to erased documents


class Teasers:
    def __init__(self, run: OpenRun, graph: LinkGraph, labels: Labels, text_of: Callable[[str], int | None]) -> None:
        self._run, self._texts, self._graph, self._text_of = run, run.texts, graph, text_of
        self._labels, self._text, self.erased = labels, labels.text, ErasedText(run.store)
        has_rules = any(rule.access_level for rule in run.config.rule)
        self._is_needed = bool(has_rules or self._text or self.erased.urls)
        self._origins = {urls.origin(url) for url in graph.addresses.homes}
        self._findings = cache(self._find)
        self._verdicts: dict[tuple[str, tuple[str, ...]], bool] = {}  # menus repeat their links on every page

    def doubt(self, url: str) -> Problem | None:
        """Why a page waits for a person."""
        extraction = self._text_of(url)
        if not (extraction and (unclear := self._unclear(Version(url, extraction)))):
            return None
        number, source = min(unclear.items())
        line = self._texts.lines(extraction)[number].text
        shown = "one of its lines" if source in self.erased.urls else f'"{" ".join(line.split()[:_LONG_LINE])}"'
        return Problem(Reason.UNCLEAR_QUOTATION, f"{shown} may be its own text, or that of {urls.readable(source)}")

    def without(self, url: str, version: Page | Publication) -> int | None:
        """The extraction to publish for a version: the whole text, or one without teasers. None if there is none."""
        assert version.extraction
        texts, shown = self._texts, Version(url, version.extraction)
        if self._unclear(shown):
            return None
        whole = texts.as_read(version.extraction)
        found, names = self._findings(shown).dropped, sorted(self._findings(shown).erased_names)
        is_derived = texts.is_derived(version.extraction)
        if is_derived and self._labels.is_observed and self._text_of(url) == version.extraction:
            # It is a stale copy, perhaps a privileged account's. Its teasers are no longer sought, and must stay out.
            if not (found or names):
                return version.extraction
            kept = {line.text for n, line in enumerate(self._texts.lines(shown.extraction)) if n not in found}
            if any(each.text in kept for each in self._teasers_in(version.extraction)):
                return None
        if not (found or names):
            return self._run.store.add_extraction(packing.Packed(whole)) if is_derived else version.extraction
        content, dropped = _cut(texts.content(version.extraction), found, names, self.erased.urls)
        if not plain_text(content.elements).strip():
            return None
        key = f"{whole.key}{DERIVED}{chain.digest([*sorted(found.items()), *names])[:16]}"
        removed = [*self._run.store.removals(whole), *dropped]
        return self._run.store.add_extraction(packing.repack(replace(whole, key=key), content, removed))

    def _unclear(self, version: Version) -> dict[int, str]:
        found = self._findings(version)
        if not (found.unclear or found.shared):
            return {}
        lines = self._texts.lines(version.extraction)
        unclear = {n: source for n, source in found.shared.items() if self._uses[flat(lines[n].text)] < _MANY_OPEN}
        unclear = {n: source for n, source in (unclear | found.unclear).items() if n not in found.dropped}
        for source in unclear.values():
            self._labels.note_quotation(version.url, source)
        released = self._labels.released_from(self._run.pages[version.url])
        return {number: source for number, source in unclear.items() if source not in released}

    @cached_property
    def _uses(self) -> Counter[str]:
        """How many pages have each line that is shared with a restricted document."""
        uses = Counter[str]()
        for url in self._run.pages:
            if (extraction := self._text_of(url)) and (shared := self._findings(Version(url, extraction)).shared):
                lines = self._texts.lines(extraction)
                uses.update({flat(lines[number].text) for number in shared})
        return uses

    def _is_closed(self, source: str, url: str) -> bool:
        """Whether some readers of a page may not read `source`. The ordinary account's copy shows what they may."""
        labels = self._labels
        if source in self.erased.urls:
            return True
        if source == url or (labels.is_observed and not labels.is_wide(url)):
            return False
        if (key := (source, labels.audiences(url))) not in self._verdicts:
            self._verdicts[key] = urls.origin(source) in self._origins and not labels.may_show(source, url)
        return self._verdicts[key]

    def _find(self, version: Version) -> _Findings:
        url, found = version.url, _Findings()
        page = self._run.pages[url]
        if not self._is_needed or page.media_type != formats.HTML:
            return found
        links = {*self._graph.links(url), *self._run.store.navigation(page).links}
        closed = {end for link in links if self._is_closed(end := self._graph.addresses.end(link).url, url)}
        # A rule that names this page alone says that its readers may see all of it.
        is_chosen = self._labels.is_named_alone(url) and not self._labels.is_wide(url)
        for source in sorted(closed & self.erased.urls if is_chosen else closed):
            self._beside_link(version, source, found)
        if not is_chosen:
            self._apart_from_links(version, closed, found)
        if self.erased.urls:
            for number, line in enumerate(self._texts.lines(version.extraction)):
                if (erased := self.erased.quoted_in(line.text)) and not _is_in_article(line):
                    found.unclear[number] = erased
            found.dropped = self._dropped_before_erasure(version, found.erased_names) | found.dropped
        return found

    def _teasers_in(self, extraction: int) -> list[Removal]:
        removals = self._run.store.removals(self._texts.extraction(extraction))
        return [each for each in removals if each.kind == "teaser"]

    def _dropped_before_erasure(self, version: Version, names: set[str]) -> dict[int, str]:
        """An erased text can no longer be compared, so the lines that were dropped as its teasers stay out."""
        texts, before = self._texts, self._run.published.get(version.url)
        teasers = [(each, self._erased_source(each)) for each in self._teasers_in(before.extraction)] if before else []
        if not (before and (source := next((source for _, source in teasers if source), None))):
            return {}
        # The log does not repeat the words of an erased text, so they are known by their absence.
        gone = {line.text for line in self._texts.lines(before.extraction)}
        gone -= {line.text for line in lines_of(self._run.store.content(texts.extraction(before.extraction)))}
        gone = {text for text in gone if not any(name in text for name in names)}  # those were only masked
        gone -= {each.text for each, erased in teasers if not erased}
        return {n: source for n, line in enumerate(self._texts.lines(version.extraction)) if line.text in gone}

    def _erased_source(self, teaser: Removal) -> str | None:
        return next((url for url in sorted(self.erased.urls) if teaser.why.startswith(_quotes(url))), None)

    def _versions_of(self, source: str) -> list[Version]:
        current = self._text_of(source) if source in self._run.pages else None
        return self._text.versions_of(source) or ([Version(source, current)] if current else [])

    def _beside_link(self, version: Version, source: str, found: _Findings) -> None:
        places = self._text.places(version)
        near = places.near(source)
        teaser: set[int] = set()
        for theirs in self._versions_of(source) if near else ():
            quoted = {n for n, place in near.items() if self._judge(version, n, place, theirs, found)}
            teaser |= self._with_headings(places, quoted, theirs)
        if source in self.erased.urls:
            teaser |= self._teaser_of_erased(places, source)
            # One word, such as "Annex", names no document in particular.
            found.erased_names.update(name for name in places.names.get(source, ()) if " " in name)
        found.dropped |= dict.fromkeys(teaser, source)
        if teaser.isdisjoint(near):
            self._by_place_alone(places, source, found)

    def _teaser_of_erased(self, places: LinkPlaces, source: str) -> set[int]:
        """The links to it, and its sentences under them."""
        headed = (number for number, place in places.near(source).items() if place is Place.HEADED)
        quoted = {number for number in headed if self.erased.quoted_in(places.lines[number].text) == source}
        return quoted | {number for number, target in places.link_lines.items() if target == source}

    def _by_place_alone(self, places: LinkPlaces, source: str, found: _Findings) -> None:
        """No wording is shared, so the address decides. Its text may be unknown, or a line may be a summary of it."""
        page, near = self._run.pages.get(source), places.near(source)
        if page and self._run.store.navigation(page).kind == "listing":
            return
        is_unknown = page is None or not self._text_of(source)
        least = Place.FOLLOWING if is_unknown else Place.HEADED
        prose = [n for n in sorted(near) if near[n] >= least and _is_prose(places.lines[n])]
        if prose and is_unknown and near[prose[0]] is Place.HEADED:
            found.dropped[prose.pop(0)] = source
        found.unclear |= dict.fromkeys(prose, source)

    def _judge(self, version: Version, number: int, place: Place, theirs: Version, found: _Findings) -> bool:
        """Whether a line beside a link is a teaser. Of two pages with a line, the one that credits the other quotes."""
        shown = self._text.places(version).lines[number]
        line, wording = Wording([shown.text]), self._text.wording(theirs.extraction)
        if not (shared := line.words_in(wording)):
            return False
        is_opening = wording.openings()[0] in line.runs
        if _is_in_article(shown) and not (is_opening and place >= Place.FOLLOWING):
            return False
        credit = self._text.credit(theirs, version.url, line)
        is_excerpt = shared >= _QUOTED_SHARE * line.size or (place is Place.HEADED and is_opening)
        if place > credit and is_excerpt:
            return True
        if place >= credit and (is_excerpt or shared >= _PARTICULAR):
            found.unclear[number] = theirs.url
        return False

    def _with_headings(self, places: LinkPlaces, teaser: set[int], theirs: Version) -> set[int]:
        """Extend a teaser over the neighbouring lines that the document has too: its headings and later text."""
        if not teaser:
            return teaser
        known = {flat(line.text) for line in self._texts.lines(theirs.extraction)}
        stack, extended = list(teaser), set(teaser)
        while stack:
            number = stack.pop()
            for near in (number - 1, number + 1):
                if 0 <= near < len(places.lines) and near not in extended and flat(places.lines[near].text) in known:
                    extended.add(near)
                    stack.append(near)
        return extended

    def _apart_from_links(self, version: Version, linked: set[str], found: _Findings) -> None:
        if not self._text:
            return
        quoted = self._text.quoted_in(version.extraction)
        excerpted = self._excerpted_by(version, linked)
        if not (sources := excerpted | {each for each in quoted.anywhere if self._is_closed(each.url, version.url)}):
            return
        lines = self._texts.lines(version.extraction)
        repeats = Counter(line.text for line in lines)  # a line that each entry of a list has is a byline
        numbers = range(len(lines)) if excerpted else quoted.lines
        own = [n for n in numbers if n not in found.dropped and repeats[lines[n].text] < _MANY_OPEN]
        wordings = {number: Wording([lines[number].text]) for number in own}
        for theirs in sorted(sources):
            self._compare(version, wordings, theirs, found)

    def _compare(self, version: Version, wordings: dict[int, Wording], theirs: Version, found: _Findings) -> None:
        """`wordings` are those of the page's lines, by number."""
        lines, wording = self._texts.lines(version.extraction), self._text.own_wording(theirs)
        shows_all = cache(lambda: wording.share_in(self._text.wording(version.extraction)) >= _WHOLE_SHARE)
        for number, line in wordings.items():
            shared = line.words_in(wording) if not line.runs.isdisjoint(wording.runs) else 0
            is_particular = shared >= _PARTICULAR or (shared >= RUN and shared == line.size)
            if shared >= max(RUN, _QUOTED_SHARE * line.size) and _ELLIPSIS.search(lines[number].text):
                found.dropped[number] = theirs.url  # it says itself that it is an excerpt
            elif not is_particular or self._text.was_open_first(version.url, theirs.url, line):
                continue
            elif not _is_in_article(lines[number]) or (len(wording.passages) > 1 and shows_all()):
                found.shared[number] = theirs.url

    def _excerpted_by(self, version: Version, linked: set[str]) -> set[Version]:
        """An excerpt may start inside a sentence, where the index does not look. A search page links to its source."""
        texts = (line.text for line in self._texts.lines(version.extraction)) if linked else ()
        excerpts = Wording(filter(_ELLIPSIS.search, texts)).runs
        versions = (each for source in linked for each in self._versions_of(source)) if excerpts else ()
        return {each for each in versions if not excerpts.isdisjoint(self._text.wording(each.extraction).runs)}


def _is_in_article(line: TextLine) -> bool:
    return any(map(is_article_heading, line.section.split(SEPARATOR)))


def _is_prose(line: TextLine) -> bool:
    """Whether a line is a sentence that stands outside the page's articles."""
    size = word_count(flat(line.text))
    return (size >= _LONG_LINE or (size > 2 and ends_sentence(line.text))) and not _is_in_article(line)


def _quotes(source: str) -> str:
    return f"it quotes {urls.readable(source)}, which"


def _cut(content: Content, found: dict[int, str], names: list[str], erased: set[str]) -> tuple[Content, list[Removal]]:
    """The content without these lines and link texts, and the removals that log the lines."""
    lines, removals = lines_of(content), []
    # A link's text is often the title of its document.
    name = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    masked = {n: name.sub("[erased]", line.text) for n, line in enumerate(lines) if names and name.search(line.text)}
    for number, source in sorted(found.items()):
        element = content.elements[lines[number].element]
        state, text = ("was erased", "") if source in erased else ("has a narrower label", lines[number].text)
        why = f"{_quotes(source)} {state}"
        removals.append(Removal("teaser", element.where or element.section, why, text))
    return with_lines_replaced(content, masked | dict.fromkeys(found, "")), removals
