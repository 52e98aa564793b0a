"""What the codes of a font mean, and how wide they are."""

import math
import re
import struct
from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

from playa.cmapdb import IdentityCMap
from playa.document import Document
from playa.font import CIDFont, Type3Font
from playa.font import Font as PlayaFont
from playa.pdftypes import LIT, resolve1

from portal_extract.model import Limits
from portal_extract.readers.pdf.content import syntax
from portal_extract.readers.pdf.content.objects import Dictionary, array, dictionary, name, number, stream_bytes
from portal_extract.readers.pdf.fonts import glyph_shapes, letter_parts
from portal_extract.readers.pdf.fonts.meanings import GlyphMeanings
from portal_extract.readers.pdf.fonts.program import Bounds, Contour, FontProgram
from portal_extract.readers.pdf.fonts.type3 import Type3Program
from portal_extract.readers.pdf.page import UNKNOWN
from portal_extract.text.bidi import RIGHT_TO_LEFT

GlyphId = tuple[str, int]  # a font's key, and a code of that font


class Repair(NamedTuple):
    text: str
    doubtful: bool = False  # the evidence for it is weak


Repairs = Mapping[GlyphId, Repair]
_PROGRAMS = ("FontFile", "FontFile2", "FontFile3")
_STANDARD = ("Helvetica", "Times", "Courier", "Arial")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|titr", re.I)
_MONOSPACE = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|cmtt|sftt|txtt|t1xtt", re.I)
_PICTURES = re.compile("awesome|icon|emoji|symbol|dings|math|cm(?:mi|sy|ex)|ms[ab]m", re.I)
_CALLIGRAPHIC = re.compile("nasta|shekasteh|diwani|thuluth|besmellah|basmala", re.I)
_FORCE_BOLD, _MEDIUM_WEIGHT = 1 << 18, 550
_ALPHABET = 26  # glyphs: fewer of one width may be only the digits
_RANGES = re.compile(rb"begin(?:bf|cid)range([^r]*+)")
_RANGE = re.compile(rb"<(\w+)>\s*<(\w+)>\s*(?:<\w*>|\[[^\]]*+\]|\d+)")
_FEW_REPAIRS = 5  # as for its ligatures: with more, the glyphs that were not yet seen are in doubt too
_IDLE_SPACE = 0.2  # in ems
_SHORT_OPERANDS = 40  # bytes
_MOST_REMEMBERED = 50_000
_MOST_CODES = 500_000
_PIECE = re.compile(rb"(?:%s)[^<(]*+|[-+.\d][^<(]*+" % syntax.STRING, re.S)
_STRING = re.compile(syntax.STRING, re.S)


def _is_drawn_by_name(spec: Dictionary) -> bool:
    """A standard font that is not embedded: a viewer picks each glyph by the very name that gives its text."""
    is_embedded = any(kind in dictionary(spec.get("FontDescriptor")) for kind in _PROGRAMS)
    has_map = "ToUnicode" in spec or "DescendantFonts" in spec
    return not (is_embedded or has_map) and name(spec.get("BaseFont")).startswith(_STANDARD)


def _is_bold(font_name: str, descriptor: Dictionary) -> bool:
    is_forced = int(number(descriptor.get("Flags"))) & _FORCE_BOLD
    return bool(_BOLD.search(font_name) or is_forced or number(descriptor.get("FontWeight")) > _MEDIUM_WEIGHT)


def _even_width(font: PlayaFont) -> float:
    """The width of every glyph of a simple font, if they all have the same. Otherwise 0."""
    widths = [] if isinstance(font, CIDFont) else list(filter(None, font.widths.values()))
    return widths[0] if len(widths) >= _ALPHABET and len(set(widths)) == 1 else 0


class Glyph(NamedTuple):
    code: int
    text: str
    width: float  # in ems
    blank: bool  # the one-byte code 32, to which word spacing applies
    extent: float  # the width of its box, where the font's widths are of no use


class TextPiece(NamedTuple):
    """A string of a text operator with the adjustment that follows it. Lengths are in ems."""

    text: str
    width: float
    shift: float
    length: int
    blanks: int
    glyphs: tuple[Glyph, ...]


class Font(dict[bytes, TextPiece]):
    """Maps the source text of a piece to its meaning, and remembers it: documents repeat their syllables."""

    def __init__(self, document: Document, spec: Dictionary, key: str, repairs: Repairs, limits: Limits) -> None:
        self.key = key
        self._repairs = {code: repair for (font, code), repair in repairs.items() if font == key}
        inner = dictionary([*array(spec.get("DescendantFonts")), spec][0])
        descriptor = dictionary(inner.get("FontDescriptor"))
        programs = [stream_bytes(descriptor[kind], limits) for kind in _PROGRAMS if dictionary(descriptor.get(kind))]
        self._font = document.get_font(0, _vetted(spec, inner, limits))
        self._two_bytes = isinstance(self._font, CIDFont) and type(self._font.cmap) is IdentityCMap
        self.glyphs: dict[int, Glyph] = {}  # of the codes met so far
        self.uncertain: set[int] = set()  # those of them whose text the font itself does not bear out
        self.doubtful = {code for code, repair in self._repairs.items() if repair.doubtful}
        self.has_letter_parts = False  # among the codes met so far
        self._short: dict[bytes, list[TextPiece]] = {}  # the pieces of operands that are a glyph or a word
        self._cids: dict[int, int] = {}
        self._dots: dict[int, glyph_shapes.Dots | None] = {}
        font_name = name(spec.get("BaseFont")) or self._font.fontname
        self.em, self.program = 1.0, FontProgram(b"".join(programs[:1]), self._font)
        if isinstance(self._font, Type3Font):
            self.program = Type3Program(self._font, limits)
            self.em = self.program.em
        identity_map = name(spec.get("ToUnicode")).startswith("Identity")
        self.meanings = GlyphMeanings(self._font, font_name, self.program, identity_map=identity_map)
        self.bold = _is_bold(font_name, descriptor)
        even_width = _even_width(self._font)
        # Distiller gives each glyph of a Type 3 font the width of an em, and then places each by itself.
        self._has_idle_widths = isinstance(self._font, Type3Font) and even_width * self._font.matrix[0] == 1
        self.monospace = (even_width != 0 and not self._has_idle_widths) or bool(_MONOSPACE.search(font_name))
        repaired = "".join(repair.text for repair in self._repairs.values())
        self.repair_count = len(self._repairs)
        self.right_to_left = self.meanings.right_to_left or bool(RIGHT_TO_LEFT.search(repaired))
        # Nothing can be checked in a font of signs, and nothing need be in one that is drawn by name.
        self.is_trusted = _is_drawn_by_name(spec) or bool(_PICTURES.search(font_name))
        self.is_calligraphic = bool(_CALLIGRAPHIC.search(font_name))  # the recogniser cannot read these
        # Whether its text comes as one unit for each glyph, and not in runs.
        is_suspect = bool(self.doubtful) or self.repair_count > _FEW_REPAIRS or self.meanings.has_strays
        self.by_glyph = self.right_to_left or is_suspect or self._has_idle_widths
        self.space = self.meanings.space_width

    def pieces(self, operands: bytes) -> list[TextPiece]:
        if len(operands) > _SHORT_OPERANDS:
            return list(map(self.__getitem__, _PIECE.findall(operands)))
        if (found := self._short.get(operands)) is None:
            found = list(map(self.__getitem__, _PIECE.findall(operands)))
            if len(self._short) < _MOST_REMEMBERED:
                self._short[operands] = found
        return found

    def __missing__(self, token: bytes) -> TextPiece:
        string = _STRING.match(token)
        shift = -math.fsum(map(float, syntax.NUMBER.findall(token, string.end() if string else 0))) / 1000
        text, width, _, length, blanks, glyphs = self._unshifted(string[0] if string else b"()")
        piece = TextPiece(text, width, shift, length, blanks, glyphs)
        if len(self) < _MOST_REMEMBERED:
            self[token] = piece
        return piece

    def _unshifted(self, string: bytes) -> TextPiece:
        """One string recurs with many adjustments, and is decoded once."""
        if known := self.get(string):
            return known
        data = syntax.string_bytes(string)
        met = self.glyphs
        if not isinstance(self._font, CIDFont):
            glyphs = tuple([met.get(code) or self._glyph(code, code, code == 32) for code in data])
        elif self._two_bytes:
            codes = struct.unpack_from(f">{len(data) // 2}H", data)
            glyphs = tuple([met.get(code) or self._glyph(code, code, False) for code in codes])
        else:
            decoded = self._font.cmap.decode(data)
            glyphs = tuple([self._glyph(int.from_bytes(code), cid, code == b" ") for code, cid in decoded])
        _, texts, widths, blanks, _ = zip(*glyphs, strict=True) if glyphs else ((),) * 5
        piece = TextPiece("".join(texts), math.fsum(widths), 0, len(glyphs), sum(blanks), glyphs)
        if len(self) < _MOST_REMEMBERED:
            self[string] = piece
        return piece

    def learn(self, code: int) -> bool:
        """Work out the glyph of a code that another process met. False if only its bytes can tell its CID."""
        if isinstance(self._font, CIDFont) and not self._two_bytes:
            return False
        self._glyph(code, code, code == 32 and not self._two_bytes)
        return True

    def bounds(self, code: int) -> Bounds | None:
        return self.program.bounds(self._cids[code])

    def contours(self, code: int) -> list[Contour] | None:
        return self.program.contours(self._cids[code])

    def dots(self, code: int) -> glyph_shapes.Dots | None:
        if code not in self._dots:
            self._dots[code] = glyph_shapes.dots(self.contours(code) or [])
        return self._dots[code]

    def _glyph(self, code: int, cid: int, blank: bool) -> Glyph:
        if code not in self.glyphs:
            repair = self._repairs.get(code)
            text, certain = self.meanings.meaning(code, cid, repair.text if repair else None)
            extent = width = self._font.hdisp(cid)
            if self._has_idle_widths and width:
                bounds = self.program.bounds(cid)
                extent = bounds[2] + max(bounds[0], 0) if bounds else _IDLE_SPACE
            # Word's map is seldom right for the many shapes of a Nastaliq letter, and nothing here can check them.
            if not certain and self.is_calligraphic and self.program.characters and UNKNOWN not in text:
                self.doubtful.add(code)
            if (not certain or code in self.doubtful) and not self.is_trusted:
                self.uncertain.add(code)
            self.has_letter_parts |= letter_parts.is_part(text, width)
            self._cids[code] = cid
            self.glyphs[code] = Glyph(code, text, width, blank, extent)
        return self.glyphs[code]


def _vetted(spec: Dictionary, inner: Dictionary, limits: Limits) -> Dictionary:
    """playa would inflate a bomb, spell out ranges of any length, and skip widths that are given by reference."""
    codes = 0
    for reference in (spec.get("ToUnicode"), spec.get("Encoding"), inner.get("CIDToGIDMap")):
        if "Length" in dictionary(reference):
            blocks = _RANGES.findall(stream_bytes(reference, limits))
            codes += sum(abs(int(last, 16) - int(first, 16)) for b in blocks for first, last in _RANGE.findall(b))
    widths: list[Any] = [resolve1(item) for item in array(inner.get("W"))]
    for series in (list(items) for listed, items in groupby(widths, lambda item: isinstance(item, list)) if not listed):
        codes += sum(abs(last - first) for first, last in zip(series[::3], series[1::3], strict=False))
    if codes > _MOST_CODES:
        raise ValueError("a font's ranges hold more codes than any font has")
    if inner is spec:
        return spec
    # Where there is no map, playa would make one from the font's cmap and take glyph indexes for codes.
    return {"ToUnicode": LIT("None")} | spec | {"DescendantFonts": [inner | {"W": widths, "W2": []}]}
