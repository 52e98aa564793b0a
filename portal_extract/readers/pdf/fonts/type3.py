"""The outlines of a Type 3 font, whose glyphs are small content streams (ISO 32000-1, 9.6.5)."""

import statistics

from playa.font import Type3Font

from portal_extract.model import Limits
from portal_extract.readers.pdf.content import syntax
from portal_extract.readers.pdf.content.objects import stream_bytes
from portal_extract.readers.pdf.fonts.program import Contour, FontProgram, cubic_steps
from portal_extract.readers.pdf.geometry import Matrix, multiply

_NARROWEST_USUAL, _WIDEST_USUAL = 0.15, 1.5  # ems: the median width in a font that is drawn at its nominal size
_PAINTS_OTHERWISE = frozenset({b"ID", b"Do", b"sh", b"Tj", b"TJ", b"S", b"s"})


class Type3Program(FontProgram):
    """Glyphs go by their codes."""

    def __init__(self, font: Type3Font, limits: Limits) -> None:
        super().__init__(b"", font)
        self.is_embedded = True
        self._procedures = font.charprocs
        # It may be drawn at any scale, so its size shows only in the widths of its glyphs.
        usual = abs(statistics.median([width for width in font.widths.values() if width] or [0]) * font.matrix[0])
        self.em = 1.0 if not usual or _NARROWEST_USUAL < usual < _WIDEST_USUAL else usual * 2
        self._matrix = tuple(value / self.em for value in font.matrix)
        self._limits = limits

    def index(self, cid: int) -> int | None:
        return cid if self._font.encoding.get(cid) in self._procedures else None

    def _outline(self, glyph: int) -> list[Contour] | None:
        return _contours(stream_bytes(self._procedures[self._font.encoding[glyph]], self._limits), self._matrix)


def _contours(procedure: bytes, matrix: Matrix) -> list[Contour] | None:
    """None if the glyph is a bitmap, or is otherwise no filled path."""
    found: list[Contour] = []
    saved: list[Matrix] = []
    for operands, operator in syntax.operations(procedure):
        if operator in _PAINTS_OTHERWISE:
            return None
        if operator == b"q":
            saved.append(matrix)
        elif operator == b"Q" and saved:
            matrix = saved.pop()
        elif operator == b"cm":
            matrix = multiply(tuple(syntax.floats(operands)[-6:]), matrix)
        elif operator in (b"m", b"l", b"c", b"v", b"y", b"re"):
            values = syntax.floats(operands)
            if operator == b"re":
                x, y, width, height = values[-4:]
                values = [x, y, x + width, y, x + width, y + height, x, y + height]
            elif operator == b"m":
                values = values[-2:]  # the operator d1 before it leaves its 1 among the operands
            if operator in (b"m", b"re") or not found:
                found.append([])
            a, b, c, d, e, f = matrix
            pairs = zip(values[::2], values[1::2], strict=False)
            points = [(a * x + c * y + e, b * x + d * y + f) for x, y in pairs]
            is_curve = operator == b"c" and found[-1] and len(points) == 3
            found[-1] += cubic_steps([found[-1][-1], *points]) if is_curve else points
    return found
