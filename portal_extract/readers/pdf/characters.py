"""Facts about characters that fonts, text operators and layout all need."""

import re
import unicodedata
from functools import lru_cache

from portal_extract.text import locales

TATWEEL, ZWNJ = locales.TATWEEL, locales.ZWNJ
WORD_GAP = 0.14  # in ems: a wider gap between two glyphs is a space
_PRESENTATION_FORM = re.compile(
    "[اوي\ufb50-\ufdf2\ufe70-\ufefc][\u0653-\u0655]|[\ufb00-\ufb06\ufb50-\ufdf2\ufe70-\ufefc\U0001d400-\U0001d7ff]"
)
DUAL_JOINING = frozenset("ئبتثجحخسشصضطظعغفقكلمنهىيپچکگیڤھہ" + TATWEEL)
JOINS_BACK = DUAL_JOINING | frozenset("آأؤإاةدذرزوژۀ")
ISOLATED_FORMS = {
    unicodedata.normalize("NFKC", form): form
    for form in map(chr, [*range(0xFB56, 0xFBFD), *range(0xFE80, 0xFEF2)])
    if unicodedata.decomposition(form).startswith("<isolated>") and unicodedata.normalize("NFKC", form) in DUAL_JOINING
}
SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@lru_cache(4096)
def fold(text: str) -> str:
    """As plain letters: presentation forms, ligatures, the styled letters of formulas, and a hamza with its seat."""
    return _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]).lstrip(" " + TATWEEL), text)


@lru_cache(4096)
def is_mark(text: str) -> bool:
    return bool(text) and all(unicodedata.category(character) == "Mn" for character in fold(text))
