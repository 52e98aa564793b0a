"""What the forms of a word have in common, for search. All words here are normalised.

The search index holds these stems, so a change here needs `search --reindex`, and after a release a new store format.
"""

import re
from functools import lru_cache

WORD = re.compile(r"[^\W_]+")
_SHORTEST_STEM = 3
# Arabic writes "the", "and", "with" and "for" as part of the next word.
_ARTICLE = re.compile(r"^(?:[وف]?[بك]?ال|و?لل)(?=..)|^و(?=....)")
# Plurals, the feminine, and "his" or "their", in Arabic and in Persian. A word may have two.
_ARABIC_ENDINGS = ("هايي", "هاي", "گان", "هما", "ها", "ان", "ات", "ون", "ين", "هم", "ته", "ه", "ي", "ا")
_LATIN_PLURALS = (("ies", "y"), ("ied", "y"), ("aux", "al"), ("ss", "ss"), ("s", ""), ("ux", "u"))
_LATIN_ENDINGS = ("issement", "ement", "ation", "ment", "ing", "ion", "ant", "ent", "eur", "ee", "ed", "er", "ir", "e")
_SHORTEST_LATIN_STEM = 4


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The word without its article and its endings."""
    if not word.isalpha():
        return word
    return _latin_stem(word) if word.isascii() else _arabic_script_stem(word)


def _arabic_script_stem(word: str) -> str:
    if word.startswith("اال"):  # text that was copied from a PDF has the two letters of "لا" in reverse
        word = "الا" + word[3:]
    word = _ARTICLE.sub("", word, count=1)
    for ending in _ARABIC_ENDINGS if word.endswith(_ARABIC_ENDINGS) else ():
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            word = word.removesuffix(ending)
    return word


def _latin_stem(word: str) -> str:
    for plural, singular in _LATIN_PLURALS:
        if word.endswith(plural) and len(word) > _SHORTEST_STEM:
            word = word.removesuffix(plural) + singular
            break
    for ending in _LATIN_ENDINGS if word.endswith(_LATIN_ENDINGS) else ():
        shortest = _SHORTEST_STEM if ending == "e" else _SHORTEST_LATIN_STEM
        if word.endswith(ending) and len(word) - len(ending) >= shortest:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > _SHORTEST_LATIN_STEM and word[-1] == word[-2] else word
