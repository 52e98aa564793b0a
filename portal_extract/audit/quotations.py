"""Finding the other stored documents that quote a text."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from portal_extract.errors import DocumentError
from portal_extract.model import Limits
from portal_extract.publish.quoting import runs_of
from portal_extract.publish.wording import flat
from portal_extract.readers import formats
from portal_extract.readers.html.dom.parsing import parse
from portal_extract.store.queries import Queries
from portal_extract.store.search_index import Progress
from portal_extract.text.normalize import normalize
from portal_extract.text.render import plain_text

_WORDS_IN_A_QUOTATION = 6  # shorter runs recur by chance in legal wording
_WORDS_IN_A_NAME = 2  # of a title or a link's text; one word, such as "Annex", names no document in particular
_LONG_NUMBER = re.compile(r"\d{7,}")  # identity, account and telephone numbers; dates and fees have separators
_GROUPED_NUMBERS = [re.compile(rf"(?<!\d)\d+(?:[{separator}]\d+)+") for separator in " ./-"]
_DIGITS_IN_GROUPS = 9  # a date has at most eight
_MAX_HOLDERS = 20  # a phrase that more documents have is a formula of the portal, and quotes nothing
_WORDED_ATTRIBUTES = ("title", "alt", "content", "value", "aria-label")
Phrase = tuple[str, ...]  # one long number, or several words


class Quotation(Struct):
    url: str
    shared: str  # a long number that both have, or else a title or the first of the phrases; folded as for search
    phrases: int


def quotations(store: Queries, urls: Collection[str], ignored: Collection[str], progress: Progress) -> list[Quotation]:
    """Of any version of `urls`. Those that share a long number come first, then those that share the most."""
    order = {phrase: place for place, phrase in enumerate(dict.fromkeys(_own_phrases(store, urls)))}
    sought, shared = set(order), dict[str, set[Phrase]]()
    lengths = {len(phrase) for phrase in sought} - {1}
    for url, text in _other_texts(store, {*urls, *ignored}, progress) if sought else ():
        if found := sought.intersection(_phrases(text, lengths)):
            shared.setdefault(url, set()).update(found)
    holders = Counter(phrase for found in shared.values() for phrase in found)
    ranked = []
    for url, found in shared.items():
        if telling := [phrase for phrase in found if len(phrase) == 1 or holders[phrase] <= _MAX_HOLDERS]:
            first = min(telling, key=lambda phrase: (len(phrase), order[phrase]))
            ranked.append((len(first) > 1, -len(telling), url, " ".join(first)))
    return [Quotation(url, words, -count) for _, count, url, words in sorted(ranked)]


def _phrases(text: str, lengths: Iterable[int]) -> Iterator[Phrase]:
    folded = normalize(text)
    yield from ((number,) for number in _LONG_NUMBER.findall(folded))
    grouped = (number for pattern in _GROUPED_NUMBERS for number in pattern.findall(folded))
    joined = ("".join(filter(str.isdecimal, number)) for number in grouped)
    yield from ((number,) for number in joined if len(number) >= _DIGITS_IN_GROUPS)
    words = flat(folded).split()
    for length in lengths:
        yield from runs_of(words, length)


def _own_phrases(store: Queries, urls: Collection[str]) -> Iterator[Phrase]:
    for name in _names_of(store, urls):
        yield from _phrases(name, [_WORDS_IN_A_QUOTATION])
        if _WORDS_IN_A_NAME <= len(words := flat(normalize(name)).split()) < _WORDS_IN_A_QUOTATION:
            yield tuple(words)
    for url, snapshot, extraction in store.stored_evidence():
        if url in urls:
            # A page's whole markup would bring its menu, which every page has. A listing has nothing else.
            text = _extracted_text(store, extraction) or _markup_text(store, snapshot)
            yield from _phrases(text, [_WORDS_IN_A_QUOTATION])


def _names_of(store: Queries, urls: Collection[str]) -> Iterator[str]:
    """Their titles and opening headings, and the link texts that they gave to files or took from pages."""
    for url, _, extraction in store.stored_evidence():
        if url in urls and extraction:
            content = store.content(store.extraction(extraction))
            yield content.title or ""
            yield "".join(element.text for element in content.elements[:1] if element.type == "Title")
    for url, referrers in store.stored_referrers():
        if url in urls or any(page in urls for page in referrers.linked_from):
            yield referrers.link_text or ""


def _other_texts(store: Queries, own_urls: Collection[str], progress: Progress) -> Iterator[tuple[str, str]]:
    """All the wording that the store holds for each other URL, whether or not it is delivered."""
    others = [row for row in store.stored_evidence() if row[0] not in own_urls]
    for done, (url, snapshot, extraction) in enumerate(others):
        progress("other documents", done, len(others))
        yield url, f"{_extracted_text(store, extraction)}\n{_markup_text(store, snapshot)}"
    # A link text that the erased page gave to a file is destroyed with it.
    kept = ((url, each) for url, each in store.stored_referrers() if {*each.linked_from}.isdisjoint(own_urls))
    link_texts = ((url, referrers.link_text or "") for url, referrers in kept)
    yield from (each for each in (*link_texts, *store.stored_messages()) if each[0] not in own_urls)


def _extracted_text(store: Queries, extraction: int | None) -> str:
    if extraction is None:
        return ""
    record = store.extraction(extraction)
    content = store.content(record)
    texts = [content.title, plain_text(content.elements), *(removal.text for removal in store.removals(record))]
    return "\n".join(filter(None, texts))


def _markup_text(store: Queries, snapshot_id: int) -> str:
    snapshot = store.snapshot(snapshot_id)
    if snapshot.media_type not in (formats.HTML, formats.XML) or not store.has_blob(snapshot.sha256):
        return ""
    try:
        tree = parse(store.blob(snapshot.sha256), snapshot.content_type, Limits())
    except DocumentError:  # past the limits, so it never gave a text either
        return ""
    values = (node.attrs.sget(name) for name in _WORDED_ATTRIBUTES for node in tree.css(f"[{name}]"))
    return "\n".join([tree.root.text(separator=" ") if tree.root else "", *values])
