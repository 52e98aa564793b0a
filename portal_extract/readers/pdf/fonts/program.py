"""An embedded font program: its outlines, and what its own tables say about each glyph.

Subsets are often incomplete or damaged while their text is sound, and fontTools raises all kinds of errors on them.
So a table or a glyph that cannot be read counts as absent.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from io import BytesIO
from itertools import chain, pairwise
from typing import Any

from playa.encodingdb import name2unicode
from playa.encodings import MAC_ROMAN_ENCODING
from playa.font import CIDFont, Font

Contour = list[tuple[float, float]]  # in ems
Bounds = tuple[float, float, float, float]  # left, bottom, right and top, in ems
Substitution = tuple[int, tuple[int, ...]]  # a glyph, and the glyphs that it replaces; none if it is only a part
_SFNT = (b"\0\1\0\0", b"true", b"OTTO")
_SYMBOLIC = 1 << 2
_MAC_CODES = {glyph_name: code for code, glyph_name in MAC_ROMAN_ENCODING.items()}


class FontProgram:
    """TrueType, OpenType or CFF. A `glyph` is an index in the program. In a simple font, a `cid` is the code."""

    def __init__(self, data: bytes, font: Font) -> None:
        self._data = data
        self._font = font
        self._contours: dict[int, list[Contour] | None] = {}
        self.is_embedded = bool(data)
        self.is_sfnt = data[:4] in _SFNT

    def index(self, cid: int) -> int | None:
        """The glyph that a viewer draws (ISO 32000-1, 9.6.6.4 and 9.7.4.2)."""
        with suppress(Exception):
            if not isinstance(self._font, CIDFont):
                return self._cff_indexes[self._font.encoding[cid]] if self._cff else self._simple_index(cid)
            if self._cff:
                return self._cff_indexes[f"cid{cid:05}"] if hasattr(self._cff, "ROS") else cid
            if self.is_sfnt:
                return cid if self._cid_indexes is None else self._cid_indexes[cid]
        return None

    @cached_property
    def _cid_indexes(self) -> Mapping[int, int] | None:
        """playa works this out anew each time."""
        return self._font.cid2gid if isinstance(self._font, CIDFont) else None

    def _simple_index(self, code: int) -> int | None:
        windows, symbol, mac = (self._cmaps.get(kind, {}) for kind in ((3, 1), (3, 0), (1, 0)))
        glyph_name = self._font.encoding.get(code, "")
        by_name = windows.get(ord(name2unicode(glyph_name)[:1] or "\0")) or mac.get(_MAC_CODES.get(glyph_name, -1))
        by_code = symbol.get(0xF000 + code) or symbol.get(code) or mac.get(code)
        return (by_code or by_name) if self._font.flags & _SYMBOLIC else (by_name or by_code)

    @cached_property
    def characters(self) -> dict[int, list[str]]:
        """The characters that the font's Unicode `cmap` gives to each glyph."""
        found: defaultdict[int, list[str]] = defaultdict(list)
        kinds = [kind for kind in ((3, 10), (3, 1), (0, 4), (0, 3), (0, 1), (0, 0)) if kind in self._cmaps]
        for point, glyph in sorted(self._cmaps[kinds[0]].items()) if kinds else ():
            if glyph and point < 0x110000:
                found[glyph].append(chr(point))
        return dict(found)

    def name(self, glyph: int) -> str:
        return self._names[glyph] if glyph < len(self._names) else ""

    @cached_property
    def substitutions(self) -> dict[int, list[tuple[int, ...]]]:
        """For each glyph that `GSUB` can put in, the sequences of glyphs that it may replace."""
        found: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
        try:
            for lookup in self._sfnt["GSUB"].table.LookupList.Lookup:
                for table in lookup.SubTable if lookup.LookupType in (1, 2, 3, 4, 7) else ():
                    for glyph, sources in _substitutions(getattr(table, "ExtSubTable", table)):
                        found[glyph].append(sources)
        except Exception:
            return {}
        return dict(found)

    def bounds(self, cid: int) -> Bounds | None:
        """None for a glyph with no ink. A TrueType glyph's header gives them, which saves unpacking its outline."""
        if not self.is_sfnt or self._cff:
            return bounds_of(*contours) if (contours := self.contours(cid)) else None
        if (glyph := self.index(cid)) is not None:
            with suppress(Exception):
                left, bottom, right, top = struct.unpack_from(">2x4h", self._record(glyph))
                if right > left and top > bottom:
                    return left / self._em, bottom / self._em, right / self._em, top / self._em
        return None

    def contours(self, cid: int) -> list[Contour] | None:
        return None if (glyph := self.index(cid)) is None else self.glyph_contours(glyph)

    def glyph_contours(self, glyph: int) -> list[Contour] | None:
        """The points of each, with curves as a few straight steps. None if the outline cannot be read, as in Type 1.

        A hole runs against the largest contour, and all ink runs with it.
        """
        if glyph not in self._contours:
            self._contours[glyph] = None
            with suppress(Exception):
                if (contours := self._outline(glyph)) is not None:
                    self._contours[glyph] = _oriented([contour for contour in contours if len(contour) > 2])
        return self._contours[glyph]

    def _outline(self, glyph: int) -> list[Contour] | None:
        return self._cff_contours(glyph) if self._cff else self._truetype_contours(glyph)

    def _record(self, glyph: int) -> bytes:
        outlines, offsets = self._glyf
        return outlines[offsets[glyph] : offsets[glyph + 1]]

    def _truetype_contours(self, glyph: int) -> list[Contour]:
        from fontTools.ttLib.tables._g_l_y_f import Glyph

        if not (record := self._record(glyph)):
            return []
        if record[0] & 0x80:  # made of other glyphs, for which the whole table is needed
            table = self._sfnt["glyf"]
            coordinates, ends, flags = table[str(glyph)].getCoordinates(table)
        else:
            outline = Glyph(record)
            outline.expand(None)
            coordinates, ends, flags = outline.getCoordinates(None)
        values = [value / self._em for value in coordinates.array]
        points = list(zip(values[::2], values[1::2], flags, strict=True))
        return [_quadratic_steps(points[start + 1 : end + 1]) for start, end in pairwise([-1, *ends])]

    def _cff_contours(self, glyph: int) -> list[Contour]:
        from fontTools.pens.recordingPen import DecomposingRecordingPen

        pen = DecomposingRecordingPen(self._cff.CharStrings)
        self._cff.CharStrings[self._cff.charset[glyph]].draw(pen)
        scale = self._cff.FontMatrix[0] if self._cff.FontMatrix[0] < 0.01 else 0.001
        contours: list[Contour] = []
        for operator, given in pen.value:
            points = [(x * scale, y * scale) for x, y in given]
            if operator == "moveTo":
                contours.append([])
            contours[-1] += cubic_steps([contours[-1][-1], *points]) if operator == "curveTo" else points
        return contours

    @cached_property
    def _sfnt(self) -> Any:
        if self.is_sfnt:
            from fontTools.ttLib import TTFont

            with suppress(Exception):
                font = TTFont(BytesIO(self._data), lazy=True)
                # Subsets often lack the tables that names come from, so each glyph is named by its index.
                font.setGlyphOrder(list(map(str, range(font["maxp"].numGlyphs))))
                return font
        return None

    @cached_property
    def _em(self) -> int:
        return int.from_bytes(self._sfnt.reader["head"][18:20])

    @cached_property
    def _glyf(self) -> tuple[bytes, tuple[int, ...] | list[int]]:
        """Read directly: fontTools would make an object for each of thousands of empty glyphs."""
        table, is_long = self._sfnt.reader["loca"], any(self._sfnt.reader["head"][50:52])
        offsets = struct.unpack_from(f">{len(table) // 4}L" if is_long else f">{len(table) // 2}H", table)
        return self._sfnt.reader["glyf"], offsets if is_long else [2 * offset for offset in offsets]

    @cached_property
    def _cmaps(self) -> dict[tuple[int, int], dict[int, int]]:
        found = {}
        with suppress(Exception):
            for table in self._sfnt["cmap"].tables:
                with suppress(Exception):
                    glyphs = {point: _number(glyph) for point, glyph in table.cmap.items()}
                    found[table.platformID, table.platEncID] = glyphs
        return found

    @cached_property
    def _names(self) -> list[str]:
        with suppress(Exception):
            if self._cff:
                return [] if hasattr(self._cff, "ROS") else list(self._cff.charset)
            if self._sfnt.reader["post"][:2] == b"\0\2":  # the only version that holds names of its own
                return list(self._sfnt["post"].glyphOrder)
        return []

    @cached_property
    def _cff(self) -> Any:
        with suppress(Exception):
            data = self._data if self._data[:1] == b"\1" else self._sfnt.reader["CFF "]
            from fontTools.cffLib import CFFFontSet

            fonts = CFFFontSet()
            fonts.decompile(BytesIO(data), None)
            return fonts.topDictIndex[0]
        return None

    @cached_property
    def _cff_indexes(self) -> dict[str, int]:
        return {glyph_name: index for index, glyph_name in enumerate(self._cff.charset)}


def bounds_of(*contours: Contour) -> Bounds:
    xs, ys = zip(*chain(*contours), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def signed_area(contour: Contour) -> float:
    return math.fsum([x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise([*contour, contour[0]])]) / 2


def crossings(contour: Contour, y: float) -> list[tuple[float, int]]:
    """Where a contour crosses a level, each with whether it goes up or down there."""
    return [
        (x0 + (x1 - x0) * (y - y0) / (y1 - y0), 1 if y1 > y0 else -1)
        for (x0, y0), (x1, y1) in pairwise([*contour, contour[0]])
        if (y0 <= y) != (y1 <= y)
    ]


def _oriented(contours: list[Contour]) -> list[Contour]:
    """A dot that stands apart is ink whichever way it runs, as when it is a mirrored component."""
    if len(contours) < 2:
        return contours
    areas = list(map(signed_area, contours))
    largest = max(areas, key=abs)
    inked = [contour for contour, area in zip(contours, areas, strict=True) if area * largest > 0]

    def is_inside(x: float, y: float) -> bool:
        return any(sum(turn for at, turn in crossings(contour, y) if at < x) for contour in inked)

    return [
        contour[::-1] if area * largest < 0 and not is_inside(*contour[0]) else contour
        for contour, area in zip(contours, areas, strict=True)
    ]


def _quadratic_steps(points: list[tuple[float, float, int]]) -> Contour:
    """A point lies on the curve if its flag is odd. Between two that do not, one lies halfway."""
    steps: Contour = []
    for at, (x, y, flag) in enumerate(points):
        if flag & 1:
            steps.append((x, y))
            continue
        (x0, y0, flag0), (x1, y1, flag1) = points[at - 1], points[(at + 1) % len(points)]
        if not flag0 & 1:
            x0, y0 = (x0 + x) / 2, (y0 + y) / 2
            steps.append((x0, y0))
        if not flag1 & 1:
            x1, y1 = (x1 + x) / 2, (y1 + y) / 2
        steps.append(((x0 + 2 * x + x1) / 4, (y0 + 2 * y + y1) / 4))
    return steps


def cubic_steps(points: Contour) -> Contour:
    """Three points along a Bézier curve, and its end."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = points
    weights = [(27, 27, 9, 1), (8, 24, 24, 8), (1, 9, 27, 27), (0, 0, 0, 64)]
    return [
        ((a * x0 + b * x1 + c * x2 + d * x3) / 64, (a * y0 + b * y1 + c * y2 + d * y3) / 64) for a, b, c, d in weights
    ]


def _number(glyph_name: str) -> int:
    """fontTools names a glyph past the end of the font like "glyph00123"."""
    return int(glyph_name.removeprefix("glyph"))


def _substitutions(table: Any) -> Iterator[Substitution]:
    if table.LookupType in (1, 2):
        for source, given in table.mapping.items():
            parts = [given] if isinstance(given, str) else given
            yield from ((_number(part), (_number(source),) if len(parts) == 1 else ()) for part in parts)
    elif table.LookupType == 3:
        for source, alternates in table.alternates.items():
            yield from ((_number(alternate), (_number(source),)) for alternate in alternates)
    elif table.LookupType == 4:
        for first, ligatures in table.ligatures.items():
            for ligature in ligatures:
                yield _number(ligature.LigGlyph), tuple(map(_number, [first, *ligature.Component]))
