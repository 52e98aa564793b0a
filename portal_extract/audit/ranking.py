"""Which sections answer a query, and in what order."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from portal_extract.audit.query import SearchQuery, Term, Words
from portal_extract.store.packing import BARE_KEY, REPEALED_KEY, SECTION_BITS, article_key
from portal_extract.store.search_reader import SearchReader, any_of

_RELATED_WEIGHT = 0.85  # of a synonym, against the word itself
_BARE_WEIGHT = 0.5  # of a heading with no text under it, which BM25 would favour for being short
_LINK_TEXT_FREQUENCY = 0.6  # about what BM25 gives a word that is only in the title
# Past this many sections, common words only reorder those that were found.
_MOST_CANDIDATES = 1500
# A hit under this share of the best score is left out, or the obsolete hits would come after hundreds of them.
_WEAKEST_SHARE = 0.35
_FEWEST_KEPT = 5  # of the hits in force, however weak
# What a word counts for in naming a document, by where the document has it. In the title or a heading it counts 1.
_IN_OPENING, _ELSEWHERE = 0.7, 0.25
_OPENING_SECTIONS = 2
_WEAKEST_NAME = 0.8  # of the best: a document that is named less well is another document


class Match(NamedTuple):
    publication: int
    section: int


def ranked(index: SearchReader, query: SearchQuery, wanted: int) -> list[Match]:
    """What is in force, then what is obsolete. Each starts with the article that was asked for, then the best."""
    ranking = _Ranking(index, max(wanted, _MOST_CANDIDATES))
    # That an article of a document in force is repealed is the answer to a question about that article.
    articles, obsolete_articles = ranking.by_force(ranking.articles(query), repealed=set())
    sections, obsolete = ranking.by_force(ranking.sections(query), ranking.repealed)
    if obsolete_articles and not articles:  # what was asked for must still be seen
        del sections[_FEWEST_KEPT - 1 :]
    return list(dict.fromkeys(articles + sections + obsolete_articles + obsolete))


class _Ranking:
    def __init__(self, index: SearchReader, most: int) -> None:
        self._index, self._most = index, most
        self.repealed = index.matching(any_of([REPEALED_KEY]))
        self._link_texts = {
            blob: Words(holder.link_text)
            for blob, holders in index.holders.items()
            for holder in holders
            if holder.link_text
        }

    def sections(self, query: SearchQuery) -> list[int]:
        scores, complete = self._scores(query.terms, None)
        for rowid in self._index.matching(any_of([BARE_KEY]), scores):
            scores[rowid] *= _BARE_WEIGHT
        # A word of the title counts, but cannot bring up each section of its document by itself.
        forms = {form for term in query.terms for form in term.forms | term.related}
        found = self._index.matching(any_of(forms, "text stems"), scores) if scores else set()
        first = complete if query.is_keywords else set()
        weakest = _WEAKEST_SHARE * max((scores[rowid] for rowid in found), default=0)
        ordered = sorted(found, key=lambda rowid: (rowid not in first, -scores[rowid], rowid))
        strong = [rowid for rowid in ordered if rowid in first or scores[rowid] >= weakest]
        in_force = (rowid for rowid in ordered if self.by_force([rowid], self.repealed)[0])
        return list(dict.fromkeys([*strong, *islice(in_force, _FEWEST_KEPT)]))

    def articles(self, query: SearchQuery) -> list[int]:
        """The articles with the number that was asked for, in the documents that the other words name best."""
        if query.article is None:
            return []
        found = self._index.matching(any_of([article_key(query.article)]))
        if query.article_word:
            found = self._index.matching(any_of([query.article_word], "context"), found)
        if not found:
            return []
        scores, _ = self._scores(query.naming_terms, found)
        if any(term.is_quoted for term in query.naming_terms):
            found &= scores.keys()
        names, best = self._names(query.naming_terms, found)
        if query.naming_terms and not best:
            return []
        named = [rowid for rowid in found if names[rowid] >= _WEAKEST_NAME * best]
        return sorted(named, key=lambda rowid: (-names[rowid], -scores.get(rowid, 0), rowid))

    def _names(self, terms: list[Term], sections: set[int]) -> tuple[dict[int, float], float]:
        """How well the terms name the document of each section; and the best-named document, which may have none."""
        index = self._index
        names, documents = dict.fromkeys(sections, 0.0), dict.fromkeys(index.holders, 0.0)
        for term in terms:
            places = {
                blob: _IN_OPENING if first < _OPENING_SECTIONS else _ELSEWHERE
                for blob, first in index.first_sections(any_of(term.forms)).items()
                if blob in documents
            } | dict.fromkeys(self._in_link_texts(term), 1.0)
            weight = math.log(1 + len(documents) / (len(places) or 1))
            in_headings = index.matching(any_of(term.forms, "context"), sections)
            for blob, place in places.items():
                documents[blob] += weight * place
            for rowid in sections:
                names[rowid] += weight * (1 if rowid in in_headings else places.get(rowid >> SECTION_BITS, 0))
        return names, max([*names.values(), *documents.values()], default=0)

    def _scores(self, terms: list[Term], among: Collection[int] | None) -> tuple[dict[int, float], set[int]]:
        """The BM25 score of each section that has any term and every quoted one; and the sections that have all."""
        index = self._index
        for term in terms:
            if term.is_quoted:
                among = index.matching(_expression(term, *term.forms), among)
        counts = {term: sum(index.count(_expression(term, form)) for form in term.forms) for term in terms}
        gains: dict[Term, dict[int, float]] = {term: {} for term in terms}  # by the best form that a section has
        holding: dict[Term, set[int]] = {term: set() for term in terms}  # the sections that have the term itself
        for term, form, frequencies in self._frequencies(counts, among):
            weight = index.rarity(counts[term])
            if form in term.forms:
                holding[term].update(frequencies)
            else:  # a rare synonym of a common word says no more than that word
                weight = _RELATED_WEIGHT * min(weight, index.rarity(index.count(_expression(term, form))))
            best = gains[term]
            for rowid, frequency in frequencies.items():
                best[rowid] = max(best.get(rowid, 0), weight * frequency)
        found = {rowid for of_term in gains.values() for rowid in of_term}
        for term in terms:
            titled = self._in_link_texts(term)
            for rowid in found - holding[term] if titled else ():
                if rowid >> SECTION_BITS in titled:
                    gains[term][rowid] = index.rarity(counts[term]) * _LINK_TEXT_FREQUENCY
                    holding[term].add(rowid)
        return _summed(gains.values()), found.intersection(*holding.values())

    def _frequencies(
        self, counts: dict[Term, int], among: Collection[int] | None
    ) -> Iterator[tuple[Term, str, dict[int, float]]]:
        """Each form of each term, from the rarest on, with the sections that have it. Common ones add no sections."""
        if not counts:
            return
        index, found = self._index, set[int]()
        # The sections that have every term must be among those found. They all have the rarest.
        rarest = min(counts, key=counts.__getitem__)
        if among is None and counts[rarest] > self._most:
            found = index.best(" AND ".join(any_of(term.forms) for term in counts), self._most)
        elif among is None:
            found = index.matching(any_of(rarest.forms))
        forms = [
            (index.count(_expression(term, form)), form, term) for term in counts for form in term.forms | term.related
        ]
        for count, form, term in sorted(forms, key=lambda each: each[:2]):
            expression = _expression(term, form)
            if among is None and len(found) + count > self._most:
                among = found if len(found) >= _FEWEST_KEPT else found | index.best(expression, self._most)
            frequencies = index.frequencies(expression, among)
            found.update(frequencies)
            yield term, form, frequencies

    def _in_link_texts(self, term: Term) -> set[int]:
        return {blob for blob, words in self._link_texts.items() if term.is_in(words)}

    def by_force(self, rowids: Iterable[int], repealed: set[int]) -> tuple[list[Match], list[Match]]:
        """A match for each document that has one of these sections: where it is in force, and where it is obsolete."""
        in_force: list[Match] = []
        obsolete: list[Match] = []
        for rowid in rowids:
            blob, section = divmod(rowid, 1 << SECTION_BITS)
            for holder in self._index.holders[blob]:
                is_obsolete = holder.is_obsolete or rowid in repealed or section in holder.superseded
                (obsolete if is_obsolete else in_force).append(Match(holder.publication, section))
        return in_force, obsolete


def _expression(term: Term, form: str) -> str:
    """A quoted word is sought as it is written, and not among the stems."""
    return any_of([form], "text context" if term.is_quoted else "")


def _summed(gains: Iterable[dict[int, float]]) -> dict[int, float]:
    """Having many of the terms says more than having one rare term, which may be the asker's own word."""
    parts: defaultdict[int, list[float]] = defaultdict(list)
    for of_term in gains:
        for rowid, gain in of_term.items():
            parts[rowid].append(gain)
    return {rowid: sum(each) * math.sqrt(len(each)) for rowid, each in parts.items()}
