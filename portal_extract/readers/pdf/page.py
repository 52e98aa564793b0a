"""The page that layout consumes, whether its text was embedded or recognised.

Lengths are points from the top left corner of the page, turned so that its text is upright.
"""

from typing import Literal

from msgspec import Struct

from portal_extract.model import Box, Removal, RemovalKind
from portal_extract.readers.pdf.geometry import Matrix, transform, turning

NO_CODE = -1
UNKNOWN = "\ufffd"
OMITTED = "\x1f"  # holds the place of a glyph that adds no text, such as a struck-out one. It is white space.


class Tag(Struct, frozen=True, gc=False):
    """A place in the structure tree. Elements go by their object numbers, and 0 is none."""

    block: int = 0
    role: Literal["", "Title", "ListItem", "Footnote"] = ""
    level: int = 0
    table: int = 0
    row: int = 0
    spans: tuple[int, int] = (1, 1)  # the rows and columns of its cell
    artifact: bool = False  # marked by the producer as no part of the content
    pagination: bool = False  # an artifact that is marked as a header or footer
    field: bool = False  # the value of a form's field


UNTAGGED = Tag()


class Unit(Struct, gc=False):
    """Text that is never reordered inside: a glyph, a ligature, a run of Latin glyphs, or a recognised word."""

    text: str  # in logical order; U+FFFD where the font does not say what a glyph means
    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    size: float  # of the font; the same for all the words of a recognised line
    font: str = ""  # names one font of the file, the same on every page
    code: int = NO_CODE  # of a single glyph in that font
    bold: bool = False
    monospace: bool = False
    confidence: float | None = None  # 0 to 1; set on recognised words, which layout parts with spaces
    doubtful: bool = False  # a recognised number that a second reading did not confirm
    tag: Tag = UNTAGGED
    is_run: bool = False  # several left-to-right glyphs, in the order in which they stand
    order: int = 0  # grows as the page is drawn, which is mostly in reading order; 0 if unknown
    colour: tuple[float, ...] = ()  # red, green and blue from 0 to 1; empty if unknown


class RulingLine(Struct, gc=False):
    """A horizontal or vertical line, such as the border of a cell."""

    horizontal: bool
    at: float  # its y if horizontal, else its x
    start: float
    end: float

    @property
    def box(self) -> Box:
        return (self.start, self.at, self.end, self.at) if self.horizontal else (self.at, self.start, self.at, self.end)


class UnreadArea(Struct, gc=False):
    """Content that the page shows and that could not be read. Layout puts a Gap in its place."""

    box: Box
    reason: str  # what it is, as in "a picture that may hold text"
    density: float = 1  # how much of it is print, from 0 to 1, for the share of the document that is unread


class PdfPage(Struct):
    number: int  # from 1
    width: float
    height: float
    units: list[Unit] = []  # as drawn, or in any order if recognised
    rules: list[RulingLine] = []
    has_column_rule: bool = False  # layout keeps only this of the vertical rules
    shades: list[Box] = []  # filled rectangles, such as the background of a cell
    removed: list[Removal] = []
    unread: list[UnreadArea] = []
    turns: int = 0  # clockwise quarter turns that took the displayed page to this upright one
    slanted: dict[int, list[Unit]] = {}  # text at other angles, by clockwise degrees, each in its own turned frame

    def displayed(self, box: Box) -> Box:
        """A box of the upright page, as it lies on the page that a viewer shows."""
        if self.turns:
            box = transform(box, turning(-self.turns, self.width, self.height))
        return round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1)

    def add_slanted(self, angle: int, units: list[Unit], to_page: Matrix) -> None:
        """Slanted text is kept in a frame that differs from the page's by a rotation alone, so the units are moved."""
        a, b, c, d, e, f = to_page
        x, y = a * e + b * f, c * e + d * f
        for unit in units:
            unit.left, unit.right = unit.left + x, unit.right + x
            unit.top, unit.bottom, unit.baseline = unit.top + y, unit.bottom + y, unit.baseline + y
        self.slanted.setdefault(angle % 360, []).extend(units)

    def removal(self, kind: RemovalKind, why: str, text: str, box: Box) -> Removal:
        return Removal(kind, f"page {self.number}", why, text, self.number, self.displayed(box))
