"""Runs content streams onto a canvas (ISO 32000, chapters 8 and 9)."""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from portal_extract.errors import over_limit
from portal_extract.model import Box
from portal_extract.readers.pdf.content import layers, syntax
from portal_extract.readers.pdf.content.canvas import (
    BLACK,
    WHITE,
    Colour,
    Marking,
    PaintedShape,
    State,
    Subpath,
    clip_to,
)
from portal_extract.readers.pdf.content.objects import Dictionary, array, dictionary, name, number, numbers, string
from portal_extract.readers.pdf.content.syntax import floats, names
from portal_extract.readers.pdf.content.text_operators import PageContext, TextOperators, apply_actual_text
from portal_extract.readers.pdf.fonts import letter_parts
from portal_extract.readers.pdf.geometry import IDENTITY, Matrix, intersection, multiply, transform
from portal_extract.readers.pdf.page import Tag

_ACTUAL_TEXT = re.compile(rb"/ActualText\s*(%s)" % syntax.STRING, re.S)
_MCID = re.compile(rb"/MCID\s+(\d{1,9})")
_ARTIFACT, _PAGINATION = Tag(artifact=True), Tag(artifact=True, pagination=True)
_MASKS = frozenset({"SMask", "Mask", "ImageMask", "SMaskInData"})
_MAX_DEPTH = 100  # each form costs stack frames, whatever limits.nesting allows
_EVERYWHERE = (-1e6, -1e6, 1e6, 1e6)
_DIRECT_SPACES = ("Device", "Cal", "ICCBased")
_Handler = Callable[["Interpreter", bytes], None]


class Interpreter(TextOperators):
    """Runs one page or form."""

    def __init__(
        self, job: PageContext, owner: Dictionary, resources: Dictionary, state: State, marking: Marking
    ) -> None:
        super().__init__(job, resources, state, marking)
        self.elements = job.file.structure.elements(owner)
        self.saved: list[State] = []
        self._clips: dict[tuple[bytes, Matrix, Box], tuple[Box, bool]] = {}
        self.path: list[Subpath] = []
        self.curved = self.clipping = False

    def run(self, content: bytes) -> None:
        job = self.job
        handlers = _HANDLERS
        for batch in syntax.batches(content):
            job.spend(len(batch) + sum(map(len, map(itemgetter(0), batch))) // 8)
            for operands, operator in batch:
                if operator in handlers:
                    handlers[operator](self, operands)
        job.spend(0)
        if not job.open_forms and any(font.has_letter_parts for font in job.file.fonts.values()):
            letter_parts.join(self.canvas.units, lambda unit: job.file.fonts[unit.font].bounds(unit.code))

    def save(self, _: bytes) -> None:
        self.saved.append(replace(self.state))

    def restore(self, _: bytes) -> None:
        if self.saved:
            self.state = self.saved.pop()

    def concatenate(self, operands: bytes) -> None:
        self.state.matrix = multiply(tuple(floats(operands)[-6:]), self.state.matrix)

    def set_parameters(self, operands: bytes) -> None:
        state, given = self.state, dictionary(self.resource("ExtGState", names(operands)[-1]))
        state.fill_alpha = number(given.get("ca"), state.fill_alpha)
        state.stroke_alpha = number(given.get("CA"), state.stroke_alpha)
        state.line_width = number(given.get("LW"), state.line_width)
        if "BM" in given:
            state.blended = name(given["BM"]) not in ("Normal", "Compatible")
        if "SMask" in given:
            state.masked = bool(dictionary(given["SMask"]))
        if len(font := array(given.get("Font"))) == 2:
            state.font, state.size = self.job.file.font(font[0]), number(font[1])

    def _space(self, operands: bytes) -> str:
        key = names(operands)[-1]
        return name([*array(self.resource("ColorSpace", key)), None][0]) or key

    def set_fill_space(self, operands: bytes) -> None:
        self.state.fill_space, self.state.fill = self._space(operands), BLACK

    def set_stroke_space(self, operands: bytes) -> None:
        self.state.stroke_space, self.state.stroke = self._space(operands), BLACK

    def set_fill(self, operands: bytes) -> None:
        self.state.fill = _colour(operands, self.state.fill_space)

    def set_stroke(self, operands: bytes) -> None:
        self.state.stroke = _colour(operands, self.state.stroke_space)

    def set_device_fill(self, operands: bytes) -> None:
        self.state.fill_space, self.state.fill = "Device", _colour(operands, "Device")

    def set_device_stroke(self, operands: bytes) -> None:
        self.state.stroke_space, self.state.stroke = "Device", _colour(operands, "Device")

    def _points(self, values: list[float]) -> Subpath:
        a, b, c, d, e, f = self.state.matrix
        return [(a * x + c * y + e, b * x + d * y + f) for x, y in zip(values[::2], values[1::2], strict=False)]

    def move(self, operands: bytes) -> None:
        if points := self._points(floats(operands)):
            self.path.append(points)

    def line(self, operands: bytes) -> None:
        if self.path:
            self.path[-1] += self._points(floats(operands))

    def curve(self, operands: bytes) -> None:
        self.curved = True
        self.line(operands)

    def rectangle(self, operands: bytes) -> None:
        x, y, width, height = floats(operands)[-4:]
        self.path.append(self._points([x, y, x + width, y, x + width, y + height, x, y + height, x, y]))

    def close(self, _: bytes) -> None:
        if self.path:
            self.path[-1].append(self.path[-1][0])

    def clip(self, _: bytes) -> None:
        self.clipping = True

    def clip_to_rectangle(self, operands: bytes) -> None:
        state = self.state
        key = operands, state.matrix, state.clip
        if self.path or key not in self._clips:
            was_box, state.clip_is_box, is_alone = state.clip_is_box, True, not self.path
            self.rectangle(operands)
            self.clipping = True
            self.paint(fill=False, stroke=False, close=False)
            if is_alone:
                self._clips[key] = state.clip, state.clip_is_box
            state.clip_is_box &= was_box
        else:
            state.clip, is_box = self._clips[key]
            state.clip_is_box &= is_box

    def paint(self, fill: bool, stroke: bool, close: bool) -> None:
        state = self.state
        if close:
            self.close(b"")
        if len(self.path) > 1:  # Distiller ends each rectangle with a move that draws nothing
            self.path = [points for points in self.path if len(set(points)) > 1]
        fill, stroke = fill and state.fill_alpha > 0, stroke and state.stroke_alpha > 0
        if self.path and (fill or stroke) and not self.markings[-1].layer_off:
            inked = fill and state.fill != WHITE
            is_bullet = (inked or stroke) and self.canvas.add_bullet(self.path, self.curved, inked, state)
            if fill:
                self.canvas.add_fill(self.path, self.curved, state)
            if stroke and not is_bullet:
                self.canvas.add_stroke(self.path, state)
        if self.clipping and self.path:
            clip_to(self.path, self.curved, state)
        self.path, self.curved, self.clipping = [], False, False

    def shade(self, _: bytes) -> None:
        self.canvas.shapes.append(PaintedShape(self.state.clip, (), False))

    def inline_image(self, _: bytes) -> None:
        self._image(0, opaque=False)

    def _image(self, checksum: int, *, opaque: bool) -> None:
        if not self.markings[-1].layer_off:
            self.canvas.add_picture(self.state, checksum, opaque=opaque)

    def draw_object(self, operands: bytes) -> None:
        reference = self.resource("XObject", names(operands)[-1])
        spec = dictionary(reference)
        if name(spec.get("Subtype")) != "Image":
            if reference is not None:
                self.draw_form(reference, self.state.matrix)
        elif layers.is_shown(spec.get("OC"), self.job.file.catalog):
            self._image(self.job.file.image_checksum(reference), opaque=_MASKS.isdisjoint(spec))

    def draw_form(self, reference: Any, matrix: Matrix) -> None:
        job, form = self.job, dictionary(reference)
        if any(form is other for other in job.open_forms):
            return
        if len(job.open_forms) >= (deepest := min(job.file.limits.nesting, _MAX_DEPTH)):
            raise over_limit("nesting", deepest, f"forms are nested over {deepest} deep")
        state = replace(self.state, matrix=multiply(numbers(form.get("Matrix"), IDENTITY), matrix))
        bounds = transform(numbers(form.get("BBox"), _EVERYWHERE), state.matrix)
        state.clip = intersection(state.clip, bounds)
        if "Group" in form:
            state.group_alpha *= state.fill_alpha
            state.fill_alpha = state.stroke_alpha = 1
        marking = replace(self.markings[-1], actual_text=None)
        marking.layer_off |= not layers.is_shown(form.get("OC"), job.file.catalog)
        job.open_forms.append(form)
        resources = dictionary(form.get("Resources")) or self.resources
        Interpreter(job, form, resources, state, marking).run(job.read(reference))
        job.open_forms.pop()

    def begin_marking(self, operands: bytes) -> None:
        outer = self.markings[-1]
        marking = Marking(outer.tag, outer.layer_off, outer.watermark, None, len(self.canvas.units))
        self.markings.append(marking)
        kind, reference = operands.lstrip(), None
        if b"<<" in operands:
            if actual := _ACTUAL_TEXT.search(operands):
                marking.actual_text = string(syntax.string_bytes(actual[1]))
            index = int(found[1]) if self.elements and (found := _MCID.search(operands)) else -1
        else:
            reference = self.resource("Properties", ["", *names(operands)][-1])
            properties = dictionary(reference)
            if "ActualText" in properties:
                marking.actual_text = string(properties["ActualText"])
            index = int(number(properties.get("MCID"), -1))
        if kind.startswith(b"/Artifact"):
            marking.tag = _PAGINATION if b"/Pagination" in operands else _ARTIFACT
            marking.watermark |= b"/Watermark" in operands
        elif kind.startswith(b"/OC"):
            marking.layer_off |= not layers.is_shown(reference, self.job.file.catalog)
        elif 0 <= index < len(self.elements):
            marking.tag = self.job.file.structure.tag(self.elements[index])

    def end_marking(self, _: bytes) -> None:
        if len(self.markings) > 1 and (marking := self.markings.pop()).actual_text is not None:
            apply_actual_text(self.canvas, marking.first_unit, marking.actual_text)


@lru_cache(1024)
def _colour(operands: bytes, space: str) -> Colour:
    values = floats(operands)
    if not space.startswith(_DIRECT_SPACES):
        return WHITE if space in ("Separation", "DeviceN") and not any(values) else ()
    if len(values) == 4:
        return tuple((1 - ink) * (1 - values[3]) for ink in values[:3])
    return tuple(values * 3 if len(values) == 1 else values if len(values) == 3 else ())


def _setting(field: str, unit: float = 1) -> _Handler:
    return lambda self, operands: setattr(self.state, field, _last_number(operands) * unit)


@lru_cache(1024)
def _last_number(operands: bytes) -> float:
    return floats(operands)[-1]


def _painting(fill: bool = False, stroke: bool = False, close: bool = False) -> _Handler:
    return lambda self, _: self.paint(fill, stroke, close)


_OPERATORS: dict[bytes, _Handler] = {
    b"q": Interpreter.save,
    b"Q": Interpreter.restore,
    b"cm": Interpreter.concatenate,
    b"gs": Interpreter.set_parameters,
    b"cs": Interpreter.set_fill_space,
    b"CS": Interpreter.set_stroke_space,
    b"sc scn": Interpreter.set_fill,
    b"SC SCN": Interpreter.set_stroke,
    b"g rg k": Interpreter.set_device_fill,
    b"G RG K": Interpreter.set_device_stroke,
    b"m": Interpreter.move,
    b"l": Interpreter.line,
    b"c v y": Interpreter.curve,
    b"re": Interpreter.rectangle,
    b"h": Interpreter.close,
    b"W W*": Interpreter.clip,
    b"n": _painting(),
    b"f F f*": _painting(fill=True),
    b"S": _painting(stroke=True),
    b"s": _painting(stroke=True, close=True),
    b"B B*": _painting(fill=True, stroke=True),
    b"b b*": _painting(fill=True, stroke=True, close=True),
    b"sh": Interpreter.shade,
    b"ID": Interpreter.inline_image,
    b"Do": Interpreter.draw_object,
    b"BMC BDC": Interpreter.begin_marking,
    b"EMC": Interpreter.end_marking,
    b"BT": Interpreter.begin_text,
    b"Tf": Interpreter.set_font,
    b"w": _setting("line_width"),
    b"Tc": _setting("character_spacing"),
    b"Tw": _setting("word_spacing"),
    b"Tz": _setting("stretch", 0.01),
    b"TL": _setting("leading"),
    b"Ts": _setting("rise"),
    b"Tr": _setting("mode"),
    b"Tm": Interpreter.set_text_matrix,
    b"Td": Interpreter.move_text,
    b"TD": Interpreter.move_text_with_leading,
    b"T*": Interpreter.next_line,
    b"Tj TJ": Interpreter.show,
    b"' \"": Interpreter.show_on_next_line,
}
_HANDLERS = {operator: handler for group, handler in _OPERATORS.items() for operator in group.split()}
_HANDLERS[syntax.STEPS] = Interpreter.show_steps
_HANDLERS.update(dict.fromkeys(syntax.CLIP_RECTANGLE, Interpreter.clip_to_rectangle))
