"""The text of each code of one font, from the PDF's map, the font's own tables and the glyph's outline."""

import re
from functools import cached_property
from typing import NamedTuple

from playa.encodingdb import name2unicode
from playa.font import CIDFont, Font, Type3Font

from portal_extract.readers.pdf.characters import ISOLATED_FORMS, SUPERSCRIPT, TATWEEL, ZWNJ, fold, is_mark
from portal_extract.readers.pdf.fonts import digit_shapes, font_tables, glyph_shapes, letter_parts
from portal_extract.readers.pdf.fonts.font_tables import ARABIC, MEANINGLESS, FontTables
from portal_extract.readers.pdf.fonts.ligatures import mended
from portal_extract.readers.pdf.fonts.program import Bounds, FontProgram
from portal_extract.readers.pdf.page import UNKNOWN
from portal_extract.text.bidi import RIGHT_TO_LEFT
from portal_extract.text.normalize import ascii_digits
from portal_extract.text.symbols import symbols

_PERSIAN_LETTERS = frozenset("پچژگکی")
_ARABIC_LETTER = re.compile("[ء-ي]")
_EASTERN_DIGITS = frozenset("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹")
_MEANINGFUL_DINGBAT = re.compile("[☐☒☑✓✗①-⑩⓪⓿❶-❿]")  # the others serve as bullets
# LibreOffice draws the signs of both Symbol and Wingdings with OpenSymbol, and gives the code of either. These codes
# are bullets in Wingdings, which are wider than what Symbol has there: Greek letters, ♣, ♦ and parts of brackets.
_WINGDINGS_BULLETS = frozenset([*range(0x6C, 0x79), 0xA1, 0xA8, 0xD8, 0xE8, *range(0xFB, 0xFF)])
_SMALL_SQUARE, _WIDEST_GREEK = 0xA7, 0.72  # a code, and a width in ems
# What playa leaves out of WinAnsiEncoding (ISO 32000-1, D.2, notes 3 and 5).
_WIN_ANSI_EXTRAS = {(0x7F, ""): "•", (0xAD, "space"): "-"}
_TEX_SIZE = re.compile(r"(?:[Bb]igg?|display|text|wide(?:r|st)?)$")
_TEX_SIGNS = {
    "prime": "′",
    "negationslash": "\u0338",
    "circlecopyrt": "○",
    "bardbl": "‖",
    "lscript": "ℓ",
    "mapsto": "",
    "floorleft": "⌊",
    "floorright": "⌋",
    "ceilingleft": "⌈",
    "ceilingright": "⌉",
    "epsilon1": "ε",
    "hat": "ˆ",
    "angbracketleft": "⟨",
    "angbracketright": "⟩",
    "arrowhookleft": "",
    "arrowhookright": "",
    "vextendsingle": "|",
}
_MOST_LISTED = 1000  # codes of a map that are looked at in advance: a longer map lists the whole font, used or not
_DOT_SYMBOLS = frozenset(map(chr, range(0xFBB2, 0xFBBA)))
_LONGEST_LIGATURE = 6  # characters, marks included
_NARROWEST_LAM_ALEF = 0.3  # in ems
_NO_WIDTH, _TAKES_ROOM, _NARROWEST_LETTER = 0.02, 0.1, 0.15  # in ems
_ON_BASELINE, _TALLEST_KASHIDA = 0.1, 0.3  # in ems


class Meaning(NamedTuple):
    text: str  # U+FFFD if nothing tells
    certain: bool = False  # the font itself bears it out, so the words need not


class GlyphMeanings:
    def __init__(self, font: Font, font_name: str, program: FontProgram, *, identity_map: bool) -> None:
        self._font = font
        self._name = font_name.lower()
        self._identity_map = identity_map
        self._is_composite = isinstance(font, CIDFont)
        mapped = getattr(font, "tounicode", None)
        pairs = mapped.bytes2unicode.items() if mapped else ()
        self._map: dict[int, str] = {int.from_bytes(code): mended(text) for code, text in pairs}
        self.program = program
        self._tables = FontTables(self.program, is_composite=self._is_composite)
        claims = [*self._map.values(), *map(name2unicode, getattr(font, "encoding", {}).values())]
        self._claimed = fold("".join(claims))
        # A simple Latin font is drawn by the very names that give its text, so its tables have nothing to add.
        self._asks_tables = program.is_embedded and (
            isinstance(font, CIDFont | Type3Font) or program.is_sfnt or bool(RIGHT_TO_LEFT.search(self._claimed))
        )
        # With neither a map nor an encoding, the codes are taken for Windows-1252 until the words say otherwise.
        self.is_guessed = program.is_sfnt and not self._is_composite and not claims
        # A font's own superscripts, which Typst uses for note marks, claim the same text as its plain digits.
        self._twin_digits = {digit for digit in "0123456789" if self._is_composite and claims.count(digit) > 1}

    @cached_property
    def right_to_left(self) -> bool:
        if RIGHT_TO_LEFT.search(self._claimed):
            return True
        if not self._asks_tables or not self._tables.has_arabic:
            return False
        return not self._listed or any(ARABIC.search("".join(found)) for found in self._listed.values())

    @cached_property
    def has_strays(self) -> bool:
        """Whether the font's tables explain most of the mapped glyphs, but not some letter or unmapped one."""
        strays = [self._map[code] for code, found in self._listed.items() if not found]
        return 2 * len(strays) < len(self._listed) and any(len(text) < 2 and not text.isdigit() for text in strays)

    @property
    def has_false_map(self) -> bool:
        return self.false_claims > 0

    @cached_property
    def false_claims(self) -> int:
        """How many Arabic letters and digits the font's tables show the map to be wrong about."""
        return sum(
            bool(ARABIC.match(found[0]))
            and fold(found[0]).isalnum()
            and len(fold(found[0])) == 1
            and not any(font_tables.is_same(ascii_digits(self._map[code]), ascii_digits(text)) for text in found)
            for code, found in self._listed.items()
            if found
        )

    @cached_property
    def odd_digits(self) -> frozenset[str]:
        """The digits that are claimed for a glyph which looks like another one."""
        claims = self._map or ({ord(digit): digit for digit in "0123456789"} if self.is_guessed else {})
        names = getattr(self._font, "encoding", {})
        return frozenset(
            text
            for code, text in claims.items()
            if len(text) == 1
            and text.isdecimal()
            and (self.program.is_sfnt or name2unicode(names.get(code, "")) != text)
            and not self._checked_claim(code, code, 1).certain
            and digit_shapes.rules_out(self.program.contours(code), text)
        )

    @cached_property
    def space_width(self) -> float:
        code = next((code for code, text in self._map.items() if text == " "), None if self._is_composite else 32)
        width = 0.0 if code is None else self._font.hdisp(code)
        return width if 0 < width < 0.7 else 0.25

    def meaning(self, code: int, cid: int, repair: str | None) -> Meaning:
        width = self._font.hdisp(cid)
        found = self._checked_claim(code, cid, width) if repair is None else Meaning(repair, UNKNOWN not in repair)
        # One glyph serves for a half-space and a space, and the room that it is given tells them apart.
        text = " " if found.text == ZWNJ and width > _TAKES_ROOM else found.text
        if drawn := self._by_outline(cid, width, text):
            return Meaning(drawn, True)
        if text == "لً" and width > _NARROWEST_LAM_ALEF and not found.certain and not self._joins_next(cid):
            text = "لاً"  # Word leaves the alef out. No word ends in a lam with this mark.
        elif len(text) == 1 and text > "\u0620":
            text = self._in_own_set(text) if "٠" <= text <= "٩" else self._with_form(text, cid)
        return Meaning(text, found.certain)

    def _by_outline(self, cid: int, width: float, text: str) -> str:
        """A kashida, a part of a letter or a raised digit. An empty string for any other glyph."""
        if self._is_kashida(cid, width, text):
            return TATWEEL
        if text == UNKNOWN or text in _DOT_SYMBOLS:
            bounds = self.program.bounds(cid) if self.right_to_left else None
            if bounds and glyph_shapes.is_small(bounds):
                return letter_parts.dots_symbol(bounds, self.program.contours(cid) or [])
        elif letter_parts.is_part(text, width):
            return text
        elif text in self._twin_digits and (bounds := self.program.bounds(cid)) and glyph_shapes.is_raised(bounds):
            return text.translate(SUPERSCRIPT)
        return ""

    def _in_own_set(self, digit: str) -> str:
        """Noto draws the Persian 6 with the glyph of the Arabic one. In the Maghreb, those glyphs are Western."""
        western = (self.program.index(code) or 0 for code, text in self._map.items() if "0" <= text <= "9")
        if any(self.program.name(glyph).startswith("arabicindic") for glyph in western):
            return ascii_digits(digit)
        persian = chr(ord("۰") + int(digit))
        return persian if self._has_persian_digits and persian not in self._claimed else digit

    def is_declared_void(self, code: int) -> bool:
        """Whether the map says in so many words that the glyph has no text of its own."""
        return self._map.get(code) == UNKNOWN

    def _checked_claim(self, code: int, cid: int, width: float) -> Meaning:
        """What the map claims, corrected by the font's own tables, and unknown if the glyph's size rules it out."""
        claim = self._legible(self._claim(code, cid), width)
        glyph = self.program.index(cid) if self._asks_tables and not self._is_symbolic else None
        if glyph is None:
            if claim == UNKNOWN and width >= _NO_WIDTH and self.program.contours(cid) == []:
                return Meaning(" ", True)
            return Meaning(
                "-" if claim == "\xad" and width > _TAKES_ROOM else claim, _is_filler(claim) or self._is_symbolic
            )
        bounds = self.program.bounds(cid)
        if bounds is None and self.program.contours(cid) == []:
            return Meaning(self._blank(claim, width, self._tables.readings(glyph)), True)
        readings = self._tables.readings(glyph)
        if readings and (found := self._by_tables(claim, readings, glyph)):
            return found
        if code not in self._map and self._has_invented_encoding and not self.program.name(glyph):
            return Meaning(UNKNOWN)
        return self._by_size(claim, bounds, width)

    def _by_size(self, claim: str, bounds: Bounds | None, width: float) -> Meaning:
        """A space has no ink, and a letter has a width. `bounds` are those of the ink."""
        if bounds and claim == "\xad":
            return Meaning("-", True)
        is_letter = len(fold(claim)) == 1 and bool(ARABIC.match(claim)) and fold(claim).isalpha()
        is_misplaced = (is_letter and width < _NO_WIDTH) or len(claim) > _LONGEST_LIGATURE
        if bounds and (claim == " " or (is_misplaced and self.has_false_map)):
            return Meaning(UNKNOWN)
        if _is_filler(claim):
            return Meaning(UNKNOWN) if bounds and _is_letter_shaped(claim, bounds, width) else Meaning(claim, True)
        return Meaning(claim)

    def _blank(self, claim: str, width: float, readings: list[str]) -> str:
        """The text of a glyph that draws nothing."""
        if not claim.isprintable() or claim.isspace():
            return claim if claim != "\xad" or width < _NO_WIDTH else " "
        if readings and not readings[0].isprintable() and not readings[0].isspace():
            return readings[0]
        if width >= _NO_WIDTH and (readings or UNKNOWN in claim):
            return " "
        # Some fonts draw a whole ligature with one glyph and leave the glyphs of its other letters blank.
        return "" if UNKNOWN in claim else claim

    def _by_tables(self, claim: str, readings: list[str], glyph: int) -> Meaning | None:
        """What the font's tables make of the map's claim, if they settle it."""
        if len(readings) > 1 and "0" <= readings[0] <= "9" and _EASTERN_DIGITS.issuperset(readings[1:]):
            # One glyph serves for the Western digit and the Eastern one, so it is the Eastern one that is drawn.
            is_persian = readings[-1] >= "۰" and (self._is_persian or not _ARABIC_LETTER.search(self._claimed))
            return Meaning(readings[-1] if is_persian else readings[1], True)
        if any(font_tables.is_same(claim, text) for text in readings):
            is_plain = len(claim) == 1 and not font_tables.form_of(claim)
            return Meaning("-" if claim == "\xad" else font_tables.shaped(claim, readings) if is_plain else claim, True)
        return self._overruled(claim, readings, glyph)

    def _overruled(self, claim: str, readings: list[str], glyph: int) -> Meaning | None:
        """The tables' own text, where they contradict the map and deserve more trust than it does."""
        is_direct, is_void = self._tables.is_direct(glyph), not claim.strip() or UNKNOWN in claim
        has_same_body = font_tables.body_of(claim) in map(font_tables.body_of, readings)
        if font_tables.is_dotless(readings) or (has_same_body and self._draws_dots_apart):
            return None
        if not is_void and not is_direct and (len(fold(claim)) > 1 or not self.has_false_map):
            return None
        text = font_tables.choose(readings, persian=self._prefers_persian, persian_digits=self._has_persian_digits)
        if text is None or text.isspace():
            return None
        if not is_void and not ARABIC.search(text) and self._has_borrowed_slots:
            return None
        if not claim.isascii() and claim.isdecimal() and ascii_digits(text) == ascii_digits(claim):
            return Meaning(claim, True)  # fonts draw one set of digits in the slots of another
        return Meaning(font_tables.shaped(text, readings), is_direct or not self._tables.is_ligature_slot(glyph))

    @cached_property
    def _listed(self) -> dict[int, list[str]]:
        """The readings of the glyphs that the map lists."""
        if not self._asks_tables or len(self._map) > _MOST_LISTED:
            return {}
        glyphs = {code: self.program.index(code) for code in self._map}
        return {code: self._tables.readings(glyph) for code, glyph in glyphs.items() if glyph}

    @cached_property
    def _has_invented_encoding(self) -> bool:
        """Quartz numbers the glyphs of an Arabic subset as if they were Latin, and leaves ligatures out of the map."""
        return self.program.is_sfnt and not self._is_composite and bool(ARABIC.search("".join(self._map.values())))

    @cached_property
    def _draws_dots_apart(self) -> bool:
        return any(map(font_tables.is_dotless, self._listed.values()))

    @cached_property
    def _has_borrowed_slots(self) -> bool:
        """A font from before Unicode keeps other letters in the Latin slots. Then only the map can be right."""
        if self._tables.has_arabic or ARABIC.search("".join(map("".join, self._listed.values()))):
            return False
        letters = [text for code, text in self._map.items() if self._listed.get(code) and text.isalpha()]
        return 2 * sum(text > "\u036f" for text in letters) > len(letters)

    @cached_property
    def _prefers_persian(self) -> bool:
        """Whether the text was typed with the Persian yeh and kaf, which share most glyphs with the Arabic ones."""
        persian, arabic = (sum(map(self._claimed.count, letters)) for letters in ("یک", "يك"))
        return persian > arabic if persian + arabic else self._is_persian

    @cached_property
    def _is_persian(self) -> bool:
        return not _PERSIAN_LETTERS.isdisjoint(self._claimed or fold("".join(map("".join, self._listed.values()))))

    @cached_property
    def _has_persian_digits(self) -> bool:
        """In most fonts the two sets share all their glyphs but those of 4, 5 and 6."""
        own = {found[0] for found in self._listed.values() if len(found) == 1}
        persian, arabic = len(own & set("۰۱۲۳۴۵۶۷۸۹")), len(own & set("٠١٢٣٤٥٦٧٨٩"))
        return persian > arabic if persian != arabic else self._is_persian

    @cached_property
    def _is_symbolic(self) -> bool:
        return "dings" in self._name or "symbol" in self._name

    def _is_kashida(self, cid: int, width: float, text: str) -> bool:
        """Cairo moves a kashida that claims a Latin character to a Latin subset, so those are looked at too."""
        if not self.program.is_embedded or text == TATWEEL or text == "_" or is_mark(text):
            return False
        if not self.right_to_left and not (self._map and self.program.is_sfnt and text < "\x7f" and text != "-"):
            return False
        bounds = self.program.bounds(cid)
        if not bounds or not glyph_shapes.may_be_bar(bounds, width):
            return False
        return glyph_shapes.is_kashida(self.program.contours(cid) or [], width, text)

    def _joins_next(self, cid: int) -> bool:
        bounds = self.program.bounds(cid)
        return not bounds or glyph_shapes.reaches_next(bounds)

    def _with_form(self, text: str, cid: int) -> str:
        """Some producers draw nothing for a Persian ZWNJ, so only the shape of the letter before it tells."""
        form, letter = font_tables.form_of(text), fold(text)
        if letter not in ISOLATED_FORMS or not (bounds := self.program.bounds(cid)):
            return text
        if form in ("ISOLATED", "FINAL"):  # fonts and maps name a glyph so, and then use it inside words too
            return letter if glyph_shapes.reaches_next(bounds) and bounds[1] > -0.1 else text
        # Nastaliq letters join at any height and distance, which leaves nothing to tell by.
        if not form and self._is_persian and "nasta" not in self._name and glyph_shapes.ends_word(bounds, letter):
            return ISOLATED_FORMS[letter]
        return text

    def _claim(self, code: int, cid: int) -> str:
        """What the PDF says, as in ISO 32000-1, 9.10.2."""
        if code in self._map:
            return self._map[code]
        if self.is_guessed:
            return bytes([code]).decode("cp1252", "replace") if code >= 32 else UNKNOWN
        if not isinstance(self._font, CIDFont):
            glyph_name = getattr(self._font, "encoding", {}).get(code, "")
            if glyph_name == f"a{code}" and isinstance(self._font, Type3Font) and bytes([code]).isalpha():
                return chr(code)  # pdfTeX names the glyphs of a bitmap font by their codes
            return _WIN_ANSI_EXTRAS.get((code, glyph_name)) or _named(glyph_name)
        if self._font.unicode_map:
            return self._font.unicode_map.get_unichr(cid)
        return chr(code) if self._identity_map else UNKNOWN

    def _legible(self, text: str, width: float) -> str:
        """Symbol fonts keep their signs, list bullets above all, in the private use area."""
        private = len(text) == 1 and "\uf020" <= text <= "\uf0ff"
        if text.isspace():
            return text if text in "\xa0\u202f" else " "
        is_dingbat = "dings" in self._name and (text < "\u0100" or private)
        if is_dingbat or (private and "opensymbol" in self._name and _is_wingdings_bullet(ord(text) & 255, width)):
            return _dingbat(text, self._name) if len(text) == 1 else text
        if "symbol" in self._name and MEANINGLESS.match(text):
            return symbols(text, "symbol").replace(UNKNOWN, "•") if private else "•"
        return MEANINGLESS.sub(UNKNOWN, text)


def _dingbat(code: str, font_name: str) -> str:
    """The fonts of this family each keep their ticks and boxes at other codes."""
    sequel = re.search("wingdings[ _-]?([23])", font_name)
    sign = symbols(code, "webdings" if "webdings" in font_name else f"wingdings {sequel[1]}" if sequel else "wingdings")
    return sign if _MEANINGFUL_DINGBAT.match(sign) else "•"


def _is_wingdings_bullet(code: int, width: float) -> bool:
    return code == _SMALL_SQUARE or (code in _WINGDINGS_BULLETS and width > _WIDEST_GREEK)


def _is_filler(text: str) -> bool:
    """What is no part of the spelling of a word, so that words cannot check it."""
    return text.isspace() or text == TATWEEL or is_mark(text)


def _is_letter_shaped(claim: str, bounds: Bounds, width: float) -> bool:
    """Whether a glyph that claims to be a mark or a kashida takes a letter's room on the baseline."""
    _, bottom, _, top = bounds
    if width < _NARROWEST_LETTER or bottom > _ON_BASELINE:
        return False
    # A low letter, such as a meem, is no taller than a kashida with its joins. But a mark keeps off the baseline.
    return top - bottom > _TALLEST_KASHIDA or (is_mark(claim) and top > _ON_BASELINE)


def _named(glyph_name: str) -> str:
    """The glyph list lacks the names that TeX gives to its signs, and to their larger sizes."""
    if text := name2unicode(glyph_name):
        return text
    plain = _TEX_SIZE.sub("", glyph_name)
    return _TEX_SIGNS.get(plain, name2unicode(plain) or UNKNOWN)
