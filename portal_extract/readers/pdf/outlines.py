"""The shapes in an embedded font, which tell a kashida from the letter that its code claims to be."""

from collections.abc import Mapping
from functools import cached_property
from io import BytesIO
from typing import Any

from fontTools.ttLib import TTFont
from playa.font import CIDFont, Font


class Outlines:
    def __init__(self, program: bytes, font: Font) -> None:
        self._program = program
        self._font = font

    def is_kashida(self, cid: int, width: float) -> bool:
        """A flat bar on the baseline that fills its advance. Dashes lie higher and underscores lower."""
        try:
            left, bottom, right, top = self._bounds(cid)
        except Exception:  # fontTools raises all kinds on a damaged or unusual font, whose text may still be sound
            return False
        flat = -0.06 < bottom < 0.06 and 0.03 < top < 0.2 and top - bottom < 0.17
        return flat and width > 0 and left <= 0.005 and right >= width - 0.005

    def _bounds(self, cid: int) -> list[float]:
        """In ems."""
        if self._program[:1] == b"\x01":
            strings = self._compact.CharStrings
            return [edge / 1000 for edge in strings[self._compact_name(cid)].calcBounds(strings)]
        glyph = self._truetype["glyf"].glyphs[self._truetype.getGlyphName(self._indexes[cid])]
        edges = [int.from_bytes(glyph.data[at : at + 2], signed=True) for at in (2, 4, 6, 8)]
        return [edge / self._truetype["head"].unitsPerEm for edge in edges]

    @cached_property
    def _truetype(self) -> Any:
        font = TTFont(BytesIO(self._program))
        # Subsets often lack the tables that names come from.
        font.setGlyphOrder([str(index) for index in range(font["maxp"].numGlyphs)])
        return font

    @cached_property
    def _indexes(self) -> Mapping[int, int]:
        if isinstance(self._font, CIDFont):
            return self._font.cid2gid or {}
        tables = [table.cmap for table in self._truetype["cmap"].tables if table.platformID == 1 or table.isSymbol()]
        return {code & 255: int(glyph) for table in tables for code, glyph in table.items()}

    @cached_property
    def _compact(self) -> Any:
        from fontTools.cffLib import CFFFontSet

        fonts = CFFFontSet()
        fonts.decompile(BytesIO(self._program), None)
        return fonts.topDictIndex[0]

    def _compact_name(self, cid: int) -> str:
        if not isinstance(self._font, CIDFont):
            return self._font.encoding[cid]
        return f"cid{cid:05}" if hasattr(self._compact, "ROS") else str(self._compact.charset[cid])
