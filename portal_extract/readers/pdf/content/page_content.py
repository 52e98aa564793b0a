"""One page of a PDF, read into the model that layout consumes."""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec.structs import replace
from playa.pdftypes import resolve1

from portal_extract.model import RemovalKind
from portal_extract.readers.pdf.content.annotations import draw_annotations
from portal_extract.readers.pdf.content.canvas import WHITE, Canvas, Marking, State
from portal_extract.readers.pdf.content.file import PdfFile, refusing_damage
from portal_extract.readers.pdf.content.interpreter import Interpreter
from portal_extract.readers.pdf.content.objects import array, dictionary, identity, number, numbers
from portal_extract.readers.pdf.content.strikeout import STRUCK, mark_struck
from portal_extract.readers.pdf.content.text_operators import PageContext
from portal_extract.readers.pdf.content.vector_bullets import drawn_characters
from portal_extract.readers.pdf.content.visibility import (
    COVERED,
    INVISIBLE_MODE,
    TRANSPARENT,
    PartlyHiddenError,
    reasons_hidden,
)
from portal_extract.readers.pdf.content.watermarks import set_watermarks_apart
from portal_extract.readers.pdf.geometry import IDENTITY, area, intersection, multiply, transform, turning
from portal_extract.readers.pdf.lines.segments import find_segments, removal, slanted_segments
from portal_extract.readers.pdf.page import NO_CODE, OMITTED, PdfPage, Unit
from portal_extract.readers.pdf.tables.shading import rules_between_shades

if TYPE_CHECKING:
    from portal_extract.readers.pdf.content.rendering import Rendering

_LETTER = (0.0, 0.0, 612.0, 792.0)
_WATERMARK = "marked as a watermark"
_REMOVAL_KINDS: dict[str, RemovalKind] = {_WATERMARK: "furniture", STRUCK: "struck"}


def read_page(file: PdfFile, index: int, *, glyphs: bool = False) -> PdfPage:
    """The visible embedded text of a page. With `glyphs`, Latin text too comes as one unit for each glyph."""
    return Drawing(file, index, glyphs=glyphs).page()


def _has_interleaved_runs(units: list[Unit]) -> bool:
    """Glyphs of a fallback font are drawn separately, into the gaps that a run leaves for them."""
    rows = {round(unit.baseline) for unit in units if unit.is_run and len(unit.text) > 1}
    level = [unit for unit in units if round(unit.baseline) in rows and unit.text != " "] if rows else []
    spans = sorted([(round(u.baseline), u.left, u.right - 0.3 * u.size, u.is_run) for u in level])
    return any(a[3] and a[0] == b[0] and a[1] + 1 < b[1] < a[2] for a, b in pairwise(spans))


class Drawing:
    """A page as painted, turned so that most of its text is upright."""

    def __init__(self, file: PdfFile, index: int, *, glyphs: bool = False) -> None:
        self.file = file
        self.index = index
        self.turns = 0
        with refusing_damage(f"page {index + 1}"):
            self._paint(glyphs)
            self.turns = self._upright_turns()
            if self.turns:
                self._paint(glyphs)
            if not glyphs and _has_interleaved_runs(self.canvas.units):
                self._paint(glyphs=True)
            with suppress(PartlyHiddenError):
                self._judge()
                return
            self._paint(glyphs=True)
            self._judge()

    def _judge(self) -> None:
        self._reasons = reasons_hidden(self.canvas, lambda: self.rendering)
        mark_struck(self.canvas, self._reasons)

    def _paint(self, glyphs: bool) -> None:
        spec = self.file.pages[self.index]
        media = transform(numbers(spec.get("MediaBox"), _LETTER), IDENTITY)
        crop = intersection(media, transform(numbers(spec.get("CropBox"), media), IDENTITY))
        left, bottom, right, top = crop if area(crop) else media if area(media) else _LETTER
        unit = number(spec.get("UserUnit"), 1) or 1
        width, height = (right - left) * unit, (top - bottom) * unit
        turns = int(number(spec.get("Rotate"))) // 90 + self.turns
        matrix = multiply((unit, 0, 0, -unit, -left * unit, top * unit), turning(turns, width, height))
        if turns % 2:
            width, height = height, width
        self.canvas = Canvas(width, height)
        job = PageContext(self.file, self.canvas, glyphs)

        def interpreter() -> Interpreter:
            state = State(matrix, (0, 0, width, height))
            return Interpreter(job, spec, dictionary(spec.get("Resources")), state, Marking())

        contents = spec.get("Contents")
        streams = [contents] if identity(contents) and resolve1(contents) is None else array(contents)
        interpreter().run(b"\n".join(map(job.read, streams)))  # a reference to nothing is refused there
        self._annotations = draw_annotations(spec, interpreter())

    def _upright_turns(self) -> int:
        if not any(ink.angle for ink in self.canvas.inks):
            return 0
        letters: Counter[int] = Counter()
        for unit, ink in zip(self.canvas.units, self.canvas.inks, strict=True):
            if ink.angle % 90 == 0:
                letters[ink.angle] += len(unit.text)
        return -max(letters, key=letters.__getitem__, default=0) // 90 % 4

    @cached_property
    def rendering(self) -> "Rendering":
        from portal_extract.readers.pdf.content.rendering import Rendering

        return Rendering(self.file, self.index, self.turns, self.canvas)

    def unseen_text(self) -> list[Unit]:
        """The text that may be a scan's own OCR layer: invisible, or beneath the picture."""
        painted = zip(self.canvas.units, self.canvas.inks, self._reasons, strict=True)
        return [unit for unit, ink, why in painted if why in (INVISIBLE_MODE, TRANSPARENT, COVERED) and not ink.angle]

    def page(self, revealed: list[Unit] | None = None) -> PdfPage:
        """What a reader sees, and the `revealed` units besides."""
        canvas = self.canvas
        page = PdfPage(self.index + 1, canvas.width, canvas.height, turns=self.turns)
        page.shades = [shape.box for shape in canvas.shapes if shape.solid and shape.colour not in (WHITE, ())]
        page.rules = canvas.rules + rules_between_shades(canvas.white_rules, page.shades)
        faint: list[Unit] = []
        shown = set(map(id, revealed or ()))
        dropped: defaultdict[tuple[str, int], list[Unit]] = defaultdict(list)
        for unit, ink, why in zip(canvas.units, canvas.inks, self._reasons, strict=True):
            if (why and id(unit) not in shown) or ink.watermark:
                dropped[why or _WATERMARK, ink.angle].append(unit)
                if why == STRUCK and unit.text.strip():
                    page.units.append(replace(unit, text=OMITTED, code=NO_CODE, is_run=False))
            elif ink.angle:
                page.slanted.setdefault(ink.angle, []).append(unit)
            else:
                unit.colour = ink.colour
                page.units.append(unit)
                if ink.faint:
                    faint.append(unit)
        set_watermarks_apart(page, faint)
        page.units += drawn_characters(canvas, page.units)
        for (why, angle), units in dropped.items():
            for segment in slanted_segments(units, angle) if angle else find_segments(units):
                page.removed.append(removal(page, segment, _REMOVAL_KINDS.get(why, "hidden"), why))
        for found in self._annotations:
            where, box = f"page {page.number}, {found.where}", found.box and page.displayed(found.box)
            page.removed.append(replace(found, where=where, page=page.number, box=box))
        return page
