"""The language of a document: Arabic, Persian, French or English by its text, any other as declared."""

import re
from collections import Counter
from collections.abc import Sequence

from portal_extract.model import Element
from portal_extract.text.locales import ARABIC_LETTERS, ARABIC_MARKS, TATWEEL

_SAMPLE_ELEMENTS = 24
_SAMPLE_CHARACTERS = 2400
# Common words that the neighbouring languages lack. Arabic script is listed with Arabic yeh and kaf.
_COMMON_WORDS = {
    "ar": "في على إلى الى عن أن أو التي الذي هذه هذا لا كل مع خلال بعد إذا يجب يجوز المادة ذلك عند كان من",
    "fa": "در به از كه را اين است با براي مي شود بايد هاي ها آن يك هر تا خود شده پس ماده يا نيز",
    "fr": "le les des du et est une dans pour par sur au aux qui pas sont être à ou cette ces doit peut avec",
    "en": "the of and to is are be for with that shall must this by from not or any may at it which you",
    "other": "der die und das ist nicht mit von den zu el los las del una por para che di não em het een van bir",
}
_LANGUAGE_OF = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}
# For texts too short to hold common words.
_OWN_LETTERS = {"ar": "ةىإأ", "fa": "پچژگکی", "fr": "éèêàçœ", "en": ""}
_ARABIC_SCRIPT = re.compile(f"[{ARABIC_LETTERS}{ARABIC_MARKS}{TATWEEL}]+")
_LATIN_SCRIPT = re.compile("[a-zà-ÿœ]+")
_WRITTEN_IN_ARABIC_SCRIPT = frozenset({"ar", "fa", "ur", "ps", "ckb", "ku", "sd", "ug", "prs"})
_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_CONVINCING_SHARE = 0.1
_CLEAR_LEAD = 1.5  # times the common words of the other language
_PLENTY_OF_WORDS = 50


def detect_language(elements: Sequence[Element], declared: str | None = None) -> str | None:
    """A two- or three-letter code, or None when neither the text nor the declaration tells."""
    tag = _TAG.match((declared or "").lower())
    claimed = tag[1] if tag and tag[1] not in ("und", "zxx", "mul") else None
    sample = _sample(elements).lower()
    arabic = [] if sample.isascii() else _ARABIC_SCRIPT.findall(sample.replace("ی", "ي").replace("ک", "ك"))
    latin = _LATIN_SCRIPT.findall(sample)
    # Arabic-script documents quote Latin names and commands far more often than the reverse.
    in_arabic_script = 2 * len(arabic) > len(latin)
    words, pair = (arabic, ("ar", "fa")) if in_arabic_script else (latin, ("en", "fr"))
    if 2 * len(words) < len(sample.split()) - len(arabic) - len(latin):
        return claimed  # another script, or only figures
    return _choose(words, pair, claimed, sample)


def _choose(words: list[str], pair: tuple[str, str], claimed: str | None, sample: str) -> str | None:
    """By the common words of the script's two languages, then by the declaration, then by their own letters."""
    hits = Counter(map(_LANGUAGE_OF.get, words))
    best, other = sorted(pair, key=hits.__getitem__, reverse=True)
    is_latin = "en" in pair
    if is_latin and hits["other"] > max(2, hits[best]):
        return None if claimed in pair else claimed  # such as German that quotes some English
    if hits[best] >= max(2, _CONVINCING_SHARE * len(words), _CLEAR_LEAD * hits[other]):
        return best
    if claimed and claimed not in pair and (not words or (claimed in _WRITTEN_IN_ARABIC_SCRIPT) != is_latin):
        return claimed
    if is_latin and claimed in pair and _CLEAR_LEAD * hits[claimed] >= hits[best]:
        return claimed
    if is_latin and len(words) > _PLENTY_OF_WORDS and hits[best] < _CONVINCING_SHARE / 2 * len(words):
        return None  # they are of some other language
    first, second = (3 * hits[language] + sum(map(sample.count, _OWN_LETTERS[language])) for language in pair)
    if first == second:
        return claimed if claimed in pair else None
    return pair[0] if first > second else pair[1]


def _sample(elements: Sequence[Element]) -> str:
    """Passages from all over the document, since a cover page or an abstract may be in another language."""
    spread = elements[:: len(elements) // _SAMPLE_ELEMENTS + 1]
    texts = [element.text for element in spread if element.type != "CodeSnippet"]
    return " ".join([text[: _SAMPLE_CHARACTERS // len(texts)] for text in texts])
