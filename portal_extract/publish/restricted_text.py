"""The sentences of the restricted documents, so that their copies and quotations can be found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from portal_extract.publish.run import OpenRun
from portal_extract.publish.wording import flat, lines_of, sentences, word_count
from portal_extract.text.openers import is_article_heading

SHORTEST_SENTENCE = 3  # words; a shorter one, such as "Article 5", belongs to no document in particular
_OPENING_WORDS = 4  # by which a sentence is found when a teaser cuts it short
# Regulations that follow one template share up to about half of their sentences. A copy or a revision shares more.
_COPY_SHARE = 0.7
_SAME_WORDING = 0.6  # the share of its word pairs that an amended copy keeps
_SHORTEST_START = 5  # words of a sentence's start that make an excerpt
_MOST_OPENINGS = 50  # more sentences that start alike follow a template
_FEW_DOCUMENTS = 3  # a sentence that more restricted documents have is a standard clause
_CACHED = 4096


class RestrictedVersion(NamedTuple):
    url: str
    extraction: int


class RestrictedText:
    def __init__(self, run: OpenRun) -> None:
        self._run, self._texts = run, run.texts
        self._added: set[RestrictedVersion] = set()
        self._by_hash: defaultdict[str | None, set[str]] = defaultdict(set)
        self._by_sentence: defaultdict[str, set[RestrictedVersion]] = defaultdict(set)
        self._by_opening: defaultdict[str, set[str]] = defaultdict(set)  # the sentences that start so
        self._by_heading: defaultdict[str, set[RestrictedVersion]] = defaultdict(set)
        self._by_url: defaultdict[str, list[RestrictedVersion]] = defaultdict(list)
        self.is_standard = lru_cache(_CACHED)(self._is_standard)
        self.body = lru_cache(_CACHED)(self._body)
        self.flat_text = lru_cache(_CACHED)(self._flat_text)

    def __bool__(self) -> bool:
        return bool(self._added)

    def add(self, url: str, extractions: Iterable[int]) -> bool:
        """Index these versions of a restricted document, and say whether any of them was new."""
        versions = {RestrictedVersion(url, extraction) for extraction in extractions} - self._added
        for version in versions:
            self._by_hash[self._texts.as_read(version.extraction).text_sha256].add(url)
            self._by_url[url].append(version)
            if heading := self._heading(version.extraction):
                self._by_heading[heading].add(version)
            for sentence in self.body(version.extraction):
                self._by_sentence[sentence].add(version)
                if word_count(sentence) > _OPENING_WORDS:
                    self._by_opening[_opening(sentence)].add(sentence)
        self._added |= versions
        if versions:
            self.is_standard.cache_clear()
        return bool(versions)

    def _body(self, extraction: int) -> dict[str, int]:
        """The sentences outside headings, in order, each with its number of words."""
        lines = (line.text for line in lines_of(self._texts.content(extraction)) if line.type not in ("Title", "Gap"))
        found = (sentence for text in lines for sentence in passages_of(text))
        return {sentence: size for sentence in found if (size := word_count(sentence)) >= SHORTEST_SENTENCE}

    def _heading(self, extraction: int) -> str:
        """The first heading, without a remark such as "(2027)" or "(print)"."""
        first = next(iter(self._texts.content(extraction).elements), None)
        is_heading = first is not None and first.type == "Title" and not is_article_heading(first.text)
        return flat(first.text.partition("(")[0]) if first and is_heading else ""

    def _word_pairs(self, extraction: int) -> set[tuple[str, str]]:
        return set(pairwise(" ".join(self.body(extraction)).split(" ")))

    def amended_by(self, extraction: int) -> set[str]:
        """The restricted documents that have this text's heading and most of its wording, if in no whole sentence."""
        namesakes = self._by_heading.get(self._heading(extraction), set())
        if not 0 < len({version.url for version in namesakes}) <= _FEW_DOCUMENTS:
            return set()
        pairs = self._word_pairs(extraction)
        least = max(1, _SAME_WORDING * len(pairs))
        return {version.url for version in namesakes if len(pairs & self._word_pairs(version.extraction)) >= least}

    def _flat_text(self, extraction: int) -> str:
        lines = lines_of(self._texts.content(extraction))
        return " ".join(sentence for line in lines for sentence in sentences(line.text))

    def versions_of(self, url: str) -> list[RestrictedVersion]:
        return self._by_url.get(url, [])

    def with_same_text(self, extraction: int) -> set[str]:
        return self._by_hash.get(self._texts.as_read(extraction).text_sha256, set())

    def copied_by(self, extraction: int) -> set[str]:
        """The restricted documents that make up most of this text."""
        body = self.body(extraction)
        known = [sentence for sentence in body if sentence in self._by_sentence]
        least = _COPY_SHARE * sum(body.values())
        if sum(body[sentence] for sentence in known) < least:
            return set()
        shared: Counter[RestrictedVersion] = Counter()
        for sentence in known:
            shared.update(dict.fromkeys(self._by_sentence[sentence], body[sentence]))
        return {version.url for version, size in shared.items() if size >= least}

    def with_sentence(self, sentence: str) -> set[RestrictedVersion]:
        return self._by_sentence.get(sentence, set())

    def _is_standard(self, sentence: str) -> bool:
        """Whether many different restricted documents have a sentence. Copies and revisions of one count once."""
        documents = set()
        for version in self.with_sentence(sentence):
            documents.add(max(self.body(version.extraction), key=len))  # copies share their longest sentence
            if len(documents) > _FEW_DOCUMENTS:
                return True
        return False

    def with_start(self, passage: str) -> set[RestrictedVersion]:
        """The versions in which a sentence starts with this passage."""
        started = (each for each in self._by_opening.get(_opening(passage), ()) if each.startswith(passage))
        return {version for sentence in started for version in self._by_sentence[sentence]}

    def begun_in(self, passage: str) -> Iterator[tuple[str, bool]]:
        """The sentences that begin anywhere in a passage, each with whether all of it is there."""
        words = passage.split(" ")
        for start in range(len(words) - _SHORTEST_START + 1):
            candidates = self._by_opening.get(" ".join(words[start : start + _OPENING_WORDS]), ())
            if 0 < len(candidates) <= _MOST_OPENINGS:
                begun, rest = (" ".join(words[start:end]) + " " for end in (start + _SHORTEST_START, None))
                yield from ((each, rest.startswith(f"{each} ")) for each in candidates if f"{each} ".startswith(begun))

    def was_open_first(self, url: str, source: str, passages: Iterable[str]) -> bool:
        """Whether a document had all of these passages in the export before the restricted `source` was first seen."""
        store = self._run.store
        source_since = store.first_run_with(source) or self._run.id
        earlier = [each for each in store.publications_of(url).values() if each.run < source_since]
        return bool(earlier) and all(passage in self.flat_text(earlier[-1].extraction) for passage in passages)


def passages_of(line: str) -> list[str]:
    """Its sentences. A line of short parts only, such as a table's row or "Bonus: 9000", counts as one."""
    parts = sentences(line)
    return parts if len(parts) < 2 or max(map(word_count, parts)) >= SHORTEST_SENTENCE else [" ".join(parts)]


def _opening(sentence: str) -> str:
    return " ".join(sentence.split(" ", _OPENING_WORDS)[:_OPENING_WORDS])
