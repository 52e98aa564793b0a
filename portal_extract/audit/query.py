"""A search as it was typed: its terms, the article that it asks for, and where a text has its words."""

import re
from functools import cache, cached_property
from itertools import pairwise

from msgspec import Struct

from portal_extract.errors import UsageError
from portal_extract.text.normalize import normalize
from portal_extract.text.openers import DivisionKind, Opener, may_open, read_opener_or_citation
from portal_extract.text.stems import WORD, stem
from portal_extract.text.word_forms import FUNCTION_WORDS, compound, related, spellings, synonyms, with_articles

_QUOTED = re.compile(r'["“”«]([^"“”»]*)["“”»]')
# A number keeps its parts together, as in 1,500 or 22-18.
_LOOSE = re.compile(r"\d+(?:[.,:/-]\d+)+|[^\W_]+\*?")
_KEYWORD_START = re.compile(r"§|\b\w|ماد[ةه]")  # the last one also after a joined preposition
_SMALL_ROMAN = re.compile(r"(?<= )[ivx]{2,6}\b")
_JOINED = re.compile(r"\w+$")
_TYPED_WORD = re.compile(r"\S+")
_MOST_WORDS = 64
_MOST_KEYWORDS = 4  # more words than this are a sentence, of which no text has every word
_SNIPPET_WORDS = 40
_LEADING_WORDS = 10

Marks = list[tuple[int, int]]


class Term(Struct, frozen=True, dict=True):
    """One word or phrase. Each form is a stem, or words parted by spaces, or a prefix that ends in *."""

    forms: frozenset[str]
    related: frozenset[str] = frozenset()  # forms of words that may mean the same
    is_quoted: bool = False

    def is_in(self, text: "Words") -> bool:
        if self.is_quoted:
            return any(f" {form} " in text.line for form in self.forms)
        if not (text.forms.isdisjoint(self.forms) and text.forms.isdisjoint(self.related)):
            return True
        return any(f" {start}" in text.line for start in self._starts)

    @cached_property
    def _starts(self) -> list[str]:
        """The prefixes and the phrases."""
        return [form.removesuffix("*") for form in self.forms | self.related if not form.isalnum()]


class Words:
    """A text, folded to be compared with terms."""

    def __init__(self, text: str) -> None:
        words = WORD.findall(normalize(text))
        self.line = f" {' '.join(words)} "
        self.forms = {*words, *map(stem, words)}


class SearchQuery:
    def __init__(self, query: str) -> None:
        count = len(WORD.findall(normalize(query)))
        if not 0 < count <= _MOST_WORDS:
            raise UsageError(f"a search takes 1 to {_MOST_WORDS} words or numbers, and this has {count}")
        phrases = [" ".join(words) for quoted in _QUOTED.findall(query) if (words := WORD.findall(normalize(quoted)))]
        quoted = [Term(frozenset([phrase]), is_quoted=True) for phrase in phrases]
        loose = _QUOTED.sub(" ", query)
        # The text is folded before it is split, as folding joins a Persian word to its affixes.
        words = _LOOSE.findall(normalize(loose))
        self.terms = quoted + (_terms(words, FUNCTION_WORDS) or ([] if quoted else _terms(words, frozenset())))
        self.is_keywords = len(self.terms) <= _MOST_KEYWORDS
        # In "Article 5 of the labour law", the other words name the document.
        opener, naming = _split_article(loose)
        self.article = opener.plain_number if opener else None
        # A فصل is an article in some countries, and a chapter or a semester elsewhere: the heading must use that word.
        self.article_word = "فصل" if opener and opener.kind is DivisionKind.CHAPTER else None
        self.naming_terms = quoted + _terms(_LOOSE.findall(normalize(naming)), FUNCTION_WORDS)
        self._marked = [*self.terms, *(Term(frozenset(phrase.split())) for phrase in phrases)]
        self._is_marked = cache(self._has_a_term)

    def _has_a_term(self, text: str) -> bool:
        words = Words(text)
        return any(term.is_in(words) for term in self._marked)

    def terms_in(self, text: str) -> int:
        words = Words(text)
        return sum(term.is_in(words) for term in self.terms)

    def marks(self, text: str) -> Marks:
        """Where a text, in its author's spelling, has the words that were sought."""
        typed = list(_TYPED_WORD.finditer(text))
        is_marked = [self._is_marked(word[0]) for word in typed]
        if not any(is_marked):  # the match may be a compound or a synonym that is written with a space
            for place, (one, other) in enumerate(pairwise(typed)):
                if self._is_marked(f"{one[0]} {other[0]}"):
                    is_marked[place : place + 2] = True, True
        return [word.span() for word, marked in zip(typed, is_marked, strict=True) if marked]

    def snippet(self, line: str) -> tuple[str, int]:
        """The words around the first match, and where that match is in the line."""
        words = list(_TYPED_WORD.finditer(line))
        first = next((place for place, word in enumerate(words) if self._is_marked(word[0])), 0)
        start = max(0, min(first - _LEADING_WORDS, len(words) - _SNIPPET_WORDS))
        shown = [word[0] for word in words[start : start + _SNIPPET_WORDS]]
        snippet = " ".join(["…"] * (start > 0) + shown + ["…"] * (start + _SNIPPET_WORDS < len(words)))
        return snippet, words[first].start() if words else 0


def _terms(words: list[str], left_out: frozenset[str]) -> list[Term]:
    terms = []
    for place, word in enumerate(words):
        if word in left_out:
            continue
        if word.endswith("*"):
            terms.append(Term(frozenset(f"{start}*" for start in with_articles(word[:-1]))))
        elif not word.isalnum():
            terms.append(Term(frozenset([" ".join(WORD.findall(word))])))
        else:
            forms, others = spellings(word), related(word)
            for first, second in pairwise(words[max(place - 1, 0) : place + 2]):
                forms |= compound(first, second)
            for size in (2, 3):
                others |= synonyms(" ".join(map(stem, words[place : place + size])))
            terms.append(Term(frozenset(forms), frozenset(others - forms)))
    return list(dict.fromkeys(terms))


def _split_article(text: str) -> tuple[Opener | None, str]:
    """The article that a text names, and the text's other words."""
    found: list[tuple[int, Opener]] = []
    for keyword in _KEYWORD_START.finditer(text):
        rest = _SMALL_ROMAN.sub(lambda typed: typed[0].upper(), text[keyword.start() :])
        rest = rest[0].upper() + rest[1:]
        if may_open(rest) and (opener := read_opener_or_citation(rest)) and opener.number and opener.may_be_article:
            found.append((keyword.start(), opener))
    if not found:
        return None, text
    start, opener = min(found, key=lambda each: each[1].kind is not DivisionKind.ARTICLE)
    return opener, f"{_JOINED.sub('', text[:start])} {opener.rest}"


def article_number(typed: str) -> str:
    """The plain number of an article that is given as "5", "٥ مكرر", "Article V" or "الخامسة"."""
    if opener := _split_article(typed)[0] or _split_article(f"Article {typed.strip()}")[0]:
        return opener.plain_number
    raise UsageError(f"{typed!r} is not the number of an article, such as 12 or '5 bis'")
