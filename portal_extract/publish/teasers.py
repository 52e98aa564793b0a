"""Dropping the lines in which a page quotes a document that has a narrower label.

Open regulations share standard clauses with restricted ones, and must keep them. So shared wording alone is not
enough: a teaser stands beside a link to its document, or is particular to that document on a page without articles.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from portal_extract.config.schema import Rule
from portal_extract.model import Content, Element, Removal
from portal_extract.publish.addresses import Addresses
from portal_extract.publish.labels import Labels
from portal_extract.publish.link_graph import LinkGraph
from portal_extract.publish.restricted_text import RestrictedVersion, passages_of
from portal_extract.publish.run import OpenRun
from portal_extract.publish.texts import DERIVED
from portal_extract.publish.wording import TextLine, flat, lines_of, word_count
from portal_extract.readers import formats
from portal_extract.store import chain, packing
from portal_extract.store.records import Page, Publication
from portal_extract.text.openers import is_article_heading
from portal_extract.text.render import plain_text
from portal_extract.text.sections import SEPARATOR
from portal_extract.utils import urls

_NEAR = 3  # lines between a teaser and its link: a date and an author may stand there
_SHORTEST_EXCERPT = 4  # words of a passage that is not a whole sentence
_PARTICULAR = 6  # words; a shorter sentence, such as "See the annex", may be in two documents by chance
_LARGE_SHARE = 0.25  # of a short document; such a sentence is particular to it at any length
_MANY_OPEN = 3  # a sentence that so many open documents have is a standard clause
_EMBEDDED = 8  # words; a shorter sentence may be a part of another by chance
_WHOLE_SHARE = 0.9  # a page with so much of a document's text shows that document, as a printed book does
_ELLIPSIS = re.compile(r"…|\.\.\.")


class _Quote(NamedTuple):
    line: int
    passage: str
    is_elided: bool  # its line has an ellipsis, which marks an excerpt
    is_loose: bool = False  # only a few words agree, so it counts only beside a link


class Teasers:
    def __init__(
        self,
        run: OpenRun,
        addresses: Addresses,
        graph: LinkGraph,
        labels: Labels,
        text_of: Callable[[str], int | None],
    ) -> None:
        self._run, self._addresses, self._graph, self._text_of = run, addresses, graph, text_of
        self._labels, self._text = labels, labels.text

    def without(self, url: str, version: Page | Publication, rule: Rule | None) -> int | None:
        """The extraction to publish for a version: the whole text, or one without teasers. None if nothing is left.

        `rule` is the one that labels the page. If it names this page alone, a person has chosen to show all of it.
        """
        assert version.extraction
        texts = self._run.texts
        whole = texts.as_read(version.extraction)
        is_chosen = rule is not None and "*" not in rule.match
        found = self._find(url, version, is_named=rule is not None) if self._text and not is_chosen else {}
        if not found:
            is_derived = texts.is_derived(version.extraction)
            return self._run.store.add_extraction(packing.Packed(whole)) if is_derived else version.extraction
        content, dropped = _cut(texts.content(version.extraction), found)
        if not content.elements:
            return None
        key = f"{whole.key}{DERIVED}{chain.digest(sorted(found.items()))[:16]}"
        removed = [*self._run.store.removals(whole), *dropped]
        return self._run.store.add_extraction(packing.repack(replace(whole, key=key), content, removed))

    def _find(self, url: str, version: Page | Publication, *, is_named: bool) -> dict[int, str]:
        """The lines to drop, by number, each with the document that it quotes."""
        assert version.snapshot and version.extraction
        page = self._run.pages[url]
        if page.media_type != formats.HTML:
            return {}
        content = self._run.texts.content(version.extraction)
        lines, own = lines_of(content), self._labels.restricted(url)
        ends = (self._addresses.end(link).url for link in self._graph.links(url))
        linked = set(filter(self._text.versions_of, ends))  # the restricted documents that it links to
        exempt = {url, *self._labels.released_from(page)}
        if is_named:  # a whole copy has the label that a rule gives it
            exempt |= self._text.with_same_text(version.extraction) | (
                self._text.copied_by(version.extraction) - linked
            )
        found = self._under_unread(url, version, lines, (linked & self._unread) - exempt)
        for source, quotes in sorted(self._quotes(lines, linked).items()):
            if source.url in exempt or self._labels.restricted(source.url) <= own:
                continue
            anchors = self._run.texts.anchors(version.snapshot, version.extraction) if source.url in linked else []
            names = {
                flat(a.text) for a in anchors if a.is_in_content and self._addresses.end(a.target).url == source.url
            }
            chosen = self._beside_link(content, lines, source, quotes, names - {""})
            if names or not self._cites(source.url, url):  # else it is the restricted document that quotes this one
                chosen |= self._particular(url, content, lines, source, quotes)
            found |= dict.fromkeys(self._with_headings(lines, source, chosen, quotes), source.url)
        return found

    @cached_property
    def _unread(self) -> set[str]:
        """The restricted documents whose latest text this run could not read."""
        run = self._run
        restricted = (url for url in run.published if self._labels.restricted(url) and self._text_of(url))
        return {url for url in restricted if run.pages[url].reason or self._text_of(url) != run.pages[url].extraction}

    def _under_unread(
        self, url: str, version: Page | Publication, lines: list[TextLine], unread: set[str]
    ) -> dict[int, str]:
        """New paragraphs under a heading that links to such a document. They may quote a text that is not known yet."""
        assert version.snapshot
        own, store, before = self._labels.restricted(url), self._run.store, self._run.published.get(url)
        if not (narrower := {source for source in unread if not self._labels.restricted(source) <= own}):
            return {}
        anchors = (each for each in self._run.texts.anchors(version.snapshot, version.extraction) if each.is_in_content)
        sources = {each.text: end for each in anchors if (end := self._addresses.end(each.target).url) in narrower}
        exported = store.content(self._run.texts.extraction(before.extraction)) if before else Content([])
        known, found, source = {line.text for line in lines_of(exported)}, {}, None
        for number, line in enumerate(lines):
            if line.type != "NarrativeText":
                source = sources.get(line.text) if line.type == "Title" else None
            elif source and line.text not in known:
                found[number] = source
        return found

    def _quotes(self, lines: list[TextLine], linked: set[str]) -> dict[RestrictedVersion, list[_Quote]]:
        quotes: defaultdict[RestrictedVersion, list[_Quote]] = defaultdict(list)
        for number, line in enumerate(lines):
            passages = passages_of(line.text)
            is_elided = bool(_ELLIPSIS.search(line.text))
            for place, passage in enumerate(passages, 1):
                sources = self._text.with_sentence(passage)
                if sources and self._text.is_standard(passage):
                    continue
                if not sources and word_count(passage) >= _SHORTEST_EXCERPT:
                    if is_elided or (place == len(passages) and line.text[-1].isalnum()):
                        sources = self._text.with_start(passage)
                    if is_elided and not sources:  # an excerpt may start anywhere, and run over headings
                        versions = (version for url in linked for version in self._text.versions_of(url))
                        sources = {each for each in versions if passage in self._text.flat_text(each.extraction)}
                for source in sources:
                    quotes[source].append(_Quote(number, passage, is_elided))
                # A title, a date or "read more" may be joined to a teaser, with no punctuation between them.
                for sentence, is_whole in () if sources else self._text.begun_in(passage):
                    is_loose = not is_whole or word_count(sentence) < _EMBEDDED
                    for source in () if self._text.is_standard(sentence) else self._text.with_sentence(sentence):
                        if source.url in linked or not is_loose:
                            quotes[source].append(_Quote(number, sentence, is_elided, is_loose))
        return quotes

    def _beside_link(
        self, content: Content, lines: list[TextLine], source: RestrictedVersion, quotes: list[_Quote], names: set[str]
    ) -> set[int]:
        """A link at the start or end of a line introduces a teaser. One inside a sentence is a citation."""
        opening = next(iter(self._text.body(source.extraction)), "")
        chosen = set()
        for quote in quotes if names else ():
            near = (f" {flat(line.text)} " for line in lines[max(0, quote.line - _NEAR) : quote.line + _NEAR + 1])
            has_link = any(text.startswith(f" {n} ") or text.endswith(f" {n} ") for text in near for n in names)
            is_opening = not quote.is_loose and (opening.startswith(quote.passage) or opening in quote.passage)
            if has_link and (is_opening or not _is_in_article(content.elements[lines[quote.line].element])):
                chosen.add(quote.line)
        return chosen

    def _cites(self, source: str, url: str) -> bool:
        """Whether a document's text links to a page. A link back to a listing or the home page is no citation."""
        page = self._run.pages[source]
        if not page.snapshot or url in self._labels.homes or source.startswith(url.rstrip("/") + "/"):
            return False
        anchors = self._run.texts.anchors(page.snapshot, page.extraction)
        return any(each.is_in_content and self._addresses.end(each.target).url == url for each in anchors)

    def _particular(
        self, url: str, content: Content, lines: list[TextLine], source: RestrictedVersion, quotes: list[_Quote]
    ) -> set[int]:
        quoted = {lines[quote.line].element for quote in quotes}
        own = (each for index, each in enumerate(content.elements) if index not in quoted and each.type != "Title")
        body, quotes = self._text.body(source.extraction), [quote for quote in quotes if not quote.is_loose]
        size, shown = sum(body.values()), {quote.passage for quote in quotes} & body.keys()
        is_whole = len(shown) > 1 and sum(map(body.__getitem__, shown)) >= _WHOLE_SHARE * size
        if not is_whole and any(map(_is_in_article, own)):
            return set()
        return {
            quote.line
            for quote in quotes
            if (quote.is_elided or word_count(quote.passage) >= min(_PARTICULAR, size * _LARGE_SHARE))
            and self._open_uses[quote.passage] < _MANY_OPEN
            and not self._text.was_open_first(url, source.url, [quote.passage])
        }

    @cached_property
    def _open_uses(self) -> Counter[str]:
        """How many open documents have each restricted sentence. Those that link to its document may be listings."""
        uses: Counter[str] = Counter()
        for url in self._run.pages:
            if (extraction := self._text_of(url)) and not self._labels.restricted(url):
                known = filter(self._text.with_sentence, self._text.body(extraction))
                shared = [sentence for sentence in known if not self._text.is_standard(sentence)]
                page = self._run.pages[url]
                anchors = self._run.texts.anchors(page.snapshot, extraction) if shared and page.snapshot else []
                cited = {self._addresses.end(anchor.target).url for anchor in anchors if anchor.is_in_content}
                uses.update(s for s in shared if cited.isdisjoint(each.url for each in self._text.with_sentence(s)))
        return uses

    def _with_headings(
        self, lines: list[TextLine], source: RestrictedVersion, chosen: set[int], quotes: list[_Quote]
    ) -> set[int]:
        """Extend each teaser over the neighbouring lines that are also the document's: its headings and later text."""
        if not chosen:
            return chosen
        theirs = {flat(line.text) for line in lines_of(self._run.texts.content(source.extraction))}
        quoted = {quote.line for quote in quotes if not quote.is_loose}
        stack, extended = list(chosen), set(chosen)
        while stack:
            number = stack.pop()
            for near in (number - 1, number + 1):
                is_new = 0 <= near < len(lines) and near not in extended
                if is_new and (near in quoted or flat(lines[near].text) in theirs):
                    extended.add(near)
                    stack.append(near)
        return extended


def _is_in_article(element: Element) -> bool:
    return any(map(is_article_heading, element.section.split(SEPARATOR)))


def _cut(content: Content, found: dict[int, str]) -> tuple[Content, list[Removal]]:
    """The content without these lines, and the removals that log them."""
    lines = lines_of(content)
    kept: defaultdict[int, list[bool]] = defaultdict(list)
    for number, line in enumerate(lines):
        kept[line.element].append(number not in found)
    dropped = {flat(lines[number].text) for number in found}  # a title and a section lose their punctuation
    elements = [
        _with_lines(element, kept[index], dropped) for index, element in enumerate(content.elements) if any(kept[index])
    ]
    removals = []
    for number, source in sorted(found.items()):
        element = content.elements[lines[number].element]
        why = f"it quotes {urls.readable(source)}, which has a narrower label"
        removals.append(Removal("teaser", element.where or element.section, why, lines[number].text))
    title = None if flat(content.title or "") in dropped else content.title
    return replace(content, elements=elements if plain_text(elements).strip() else [], title=title), removals


def _with_lines(element: Element, kept: list[bool], dropped: set[str]) -> Element:
    """A table has one line of text for each row."""
    text = "\n".join(line for line, keep in zip(element.text.split("\n"), kept, strict=True) if keep)
    rows = element.rows and [row for row, keep in zip(element.rows, kept, strict=False) if keep]
    section = SEPARATOR.join(heading for heading in element.section.split(SEPARATOR) if flat(heading) not in dropped)
    return replace(element, text=text, rows=rows, header_rows=sum(kept[: element.header_rows]), section=section)
