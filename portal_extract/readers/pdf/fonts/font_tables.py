"""What a font's own tables say that a glyph means, and whether that overrules the PDF's ToUnicode map.

The font's designer wrote its `cmap`, `GSUB` and glyph names. The producer only guessed the map, and Word often
guesses wrong: it gives each glyph the character that stood at the same position the first time that it was drawn.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice, product

from playa.encodingdb import name2unicode

from portal_extract.readers.pdf.characters import TATWEEL, fold, is_mark
from portal_extract.readers.pdf.fonts.program import FontProgram
from portal_extract.text.locales import ARABIC_BLOCK, ARABIC_PRESENTATION_FORMS

ARABIC = re.compile(f"[{ARABIC_BLOCK}{ARABIC_PRESENTATION_FORMS}]")
MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd-\uffff]")
# Designers park ligatures of their own in the slots of other ones.
_LIGATURE_SLOT = re.compile("[\ufbea-\ufbfb\ufc00-\ufc5d\ufc64-\ufdef]")
# The body of a letter, in fonts that draw its dots as another glyph.
_DOTLESS = frozenset("\u066e\u066f\u06a1\u06ba")
_SAME_BODY = str.maketrans("بتثنيیىئپںجخچذزژشضظغفقڡڤٯةۀأإآؤگک", "ٮٮٮٮٮٮٮٮٮٮحححدررسصطعڡڡڡڡڡههاااوكك")
# Characters that share a glyph in most fonts. The Persian yeh has dots inside a word and none at its end.
_AS_PERSIAN = str.maketrans("يىك", "ییک")
_ALIKE = str.maketrans("کھہە\xa0\u202f\xad‐‑−", "كههه  ----")
_FORM_SUFFIX = re.compile(r"\.(isol|fina|init|medi)$")
_FORM_NAMES = {"isol": "ISOLATED", "fina": "FINAL", "init": "INITIAL", "medi": "MEDIAL"}
_MOST_READINGS = 8  # of one glyph: more mean that GSUB uses it for many letters
_LONGEST_CHAIN = 6  # of substitutions


class FontTables:
    def __init__(self, program: FontProgram, *, is_composite: bool) -> None:
        self._program = program
        self._is_composite = is_composite
        self._derived: dict[int, set[str] | None] = {}

    @cached_property
    def has_arabic(self) -> bool:
        return bool(ARABIC.search("".join(map("".join, self._program.characters.values()))))

    @cached_property
    def are_original(self) -> bool:
        """A simple font is drawn through its `cmap` or its names, so producers invent Latin ones for their subsets."""
        return self._is_composite or self.has_arabic

    def readings(self, glyph: int) -> list[str]:
        """All that the glyph may stand for, with presentation forms where the font gives them."""
        found = self._own(glyph)
        if not found and self._program.characters:
            found = sorted(self._substituted(glyph, _LONGEST_CHAIN) or ())
        # No producer invents an Arabic letter, or the name of a ligature such as f_f.
        return [text for text in found if self.are_original or ARABIC.search(text) or len(text) > 1]

    def _own(self, glyph: int) -> list[str]:
        mapped = [text for text in self._program.characters.get(glyph, ()) if not MEANINGLESS.match(text)]
        return mapped or ([text] if (text := _name_text(self._program.name(glyph))) else [])

    def _substituted(self, glyph: int, depth: int) -> set[str] | None:
        """The texts that GSUB turns into this glyph. None if it is no whole letter, or too many."""
        if own := self._own(glyph):
            return set(map(fold, own))
        if glyph not in self._derived:
            self._derived[glyph] = set()  # a rule that leads back here adds nothing
            self._derived[glyph] = self._replaced_texts(glyph, depth)
        return self._derived[glyph]

    def _replaced_texts(self, glyph: int, depth: int) -> set[str] | None:
        texts: set[str] = set()
        rules = self._program.substitutions.get(glyph, [])
        if not depth or not rules or () in rules:
            return None
        for sources in rules:
            # A subset's cmap lists only the characters that the document uses, so unknown sources do not occur.
            parts = [sorted(self._substituted(source, depth - 1) or ()) for source in sources]
            texts.update(map("".join, islice(product(*parts), _MOST_READINGS + 1)))
        return texts if 0 < len(texts) <= _MOST_READINGS else None

    def is_direct(self, glyph: int) -> bool:
        """Whether the `cmap` or a name speaks of the glyph itself, in a slot that designers do not misuse."""
        return bool(self._own(glyph)) and not self.is_ligature_slot(glyph)

    def is_ligature_slot(self, glyph: int) -> bool:
        own = self._own(glyph)
        return bool(own) and all(map(_LIGATURE_SLOT.match, own))


@lru_cache(4096)
def _name_text(glyph_name: str) -> str:
    """As in the Adobe Glyph List Specification. A suffix such as ".fina" gives the form of an Arabic letter."""
    text = name2unicode(glyph_name) if glyph_name else ""
    if MEANINGLESS.search(text) or not all(map(name2unicode, glyph_name.partition(".")[0].split("_"))):
        return ""
    if len(text) == 1 and (suffix := _FORM_SUFFIX.search(glyph_name)):
        return in_form(text, _FORM_NAMES[suffix[1]])
    return text


@lru_cache(1024)
def in_form(letter: str, form: str) -> str:
    try:
        return unicodedata.lookup(f"{unicodedata.name(letter)} {form} FORM")
    except (KeyError, ValueError):
        return letter


@lru_cache(4096)
def form_of(text: str) -> str:
    """ISOLATED, FINAL, INITIAL or MEDIAL for a presentation form, or else an empty string."""
    kind = unicodedata.decomposition(text[:1]).partition(">")[0][1:].upper() if len(text) == 1 else ""
    return kind if kind in _FORM_NAMES.values() else ""


def is_same(one: str, other: str) -> bool:
    """Whether one glyph may well serve for both texts."""
    one, other = (unicodedata.normalize("NFKC", fold(text)).translate(_ALIKE) for text in (one, other))
    if "ی" in one + other:
        one, other = one.translate(_AS_PERSIAN), other.translate(_AS_PERSIAN)
    return one == other or (is_mark(one) and sorted(one) == sorted(other))


def body_of(text: str) -> str:
    """The letters without their dots and hamzas."""
    return fold(text).translate(_SAME_BODY)


def is_dotless(readings: Iterable[str]) -> bool:
    return any(not _DOTLESS.isdisjoint(fold(text)) for text in readings)


def choose(readings: list[str], *, persian: bool, persian_digits: bool) -> str | None:
    """The one text that the readings come to, or None if they differ."""
    texts = sorted({fold(text) for text in readings}, key=_rarity)
    best = texts[0]
    if best.isdecimal() and len(best) == 1:
        eastern = [text for text in texts if ARABIC.match(text) and text.isdecimal()] or [best]
        values = {int(text) for text in texts if text.isdecimal()}
        if len(values) > 1:
            return None
        return chr(ord("۰") + int(best)) if persian_digits and not eastern[0].isascii() else min(eastern)
    if best.isalpha() and not all(is_same(best, text) or _rarity(text)[0] or "ی" in texts for text in texts):
        return None
    return best.translate(_AS_PERSIAN) if persian else best


def _rarity(text: str) -> tuple[bool, bool, str]:
    """Letters of Arabic and Persian come before those of other languages, and printed signs before control codes."""
    is_rare = any(c > "\xff" and not ("\u0621" <= c <= "\u0652" or c in "پچژکگیۀ" or c.isdecimal()) for c in text)
    return is_rare, not text.isprintable(), text


def shaped(letters: str, readings: list[str]) -> str:
    """The presentation form of a letter, if the font uses its glyph for one form only."""
    forms = {form_of(text) or "ISOLATED" for text in readings}
    if len(letters) != 1 or letters == TATWEEL or len(forms) != 1 or not any(map(form_of, readings)):
        return letters
    return in_form(letters, forms.pop())
