"""Annotations that show on the page itself: form fields, free text, stamps and shapes. Comments do not."""

from typing import Any

from portal_extract.model import Box, Removal
from portal_extract.readers.pdf.content import layers
from portal_extract.readers.pdf.content.canvas import BLACK, Bar, Ink
from portal_extract.readers.pdf.content.interpreter import Interpreter
from portal_extract.readers.pdf.content.objects import Dictionary, array, dictionary, name, number, numbers, string
from portal_extract.readers.pdf.geometry import IDENTITY, area, multiply, transform
from portal_extract.readers.pdf.page import Tag, Unit

_DRAWN = frozenset({"Widget", "FreeText", "Stamp", "Watermark", "Square", "Circle", "Polygon", "Ink", "Line"})
_HIDDEN, _NO_VIEW = 2, 32
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_FIELD_SIZE = 10.0


def draw_annotations(page: Dictionary, interpreter: Interpreter) -> list[Removal]:
    """Paint them with an interpreter in the page's initial state, and return those that held unseen text."""
    removed = []
    for annotation in map(dictionary, array(page.get("Annots"))):
        kind = name(annotation.get("Subtype"))
        text = _field_value(annotation) if kind == "Widget" else string(annotation.get("Contents"))
        shown = layers.is_shown(annotation.get("OC"), interpreter.job.file.catalog)
        if not shown or int(number(annotation.get("F"))) & (_HIDDEN | _NO_VIEW):
            why = "an annotation that is not shown"
        elif kind in _DRAWN:
            interpreter.markings[-1].tag = Tag(field=kind == "Widget")
            _draw(annotation, text if kind in ("Widget", "FreeText") else "", interpreter)
            continue
        else:
            why = "a comment"
            if kind == "StrikeOut":
                _strike_out(annotation, interpreter)
        if text.strip() and kind not in ("Link", "Popup"):
            box = transform(numbers(annotation.get("Rect"), (0, 0, 0, 0)), interpreter.state.matrix)
            removed.append(Removal("hidden", f"{kind} annotation", why, text, box=box))
    return removed


def _strike_out(annotation: Dictionary, interpreter: Interpreter) -> None:
    """Each quadrilateral encloses a stretch of a line, and viewers draw the strike through its middle."""
    points = tuple(map(number, array(annotation.get("QuadPoints"))))
    quads = [points[start : start + 8] for start in range(0, len(points) - 7, 8)]
    canvas = interpreter.canvas
    for quad in quads or [numbers(annotation.get("Rect"), (0, 0, 0, 0))]:
        left, top, right, bottom = transform(quad, interpreter.state.matrix)
        canvas.bars.append(Bar(left, right, (top + bottom) / 2, 0, BLACK, len(canvas.shapes)))


def _draw(annotation: Dictionary, text: str, interpreter: Interpreter) -> None:
    rectangle = transform(numbers(annotation.get("Rect"), (0, 0, 0, 0)), IDENTITY)
    box = transform(rectangle, interpreter.state.matrix)
    if not area(box) or int(number(_inherited(annotation, "Ff"))) & _PUSH_BUTTON:
        return
    if name(_inherited(annotation, "FT")) == "Btn":
        is_off = name(annotation.get("AS") or _inherited(annotation, "V")) in ("", "Off")
        _write("☐" if is_off else "☑", box, interpreter)
        return
    canvas = interpreter.canvas
    units, rules = len(canvas.units), len(canvas.rules)
    appearance = dictionary(annotation.get("AP")).get("N")
    if "BBox" not in dictionary(appearance):
        appearance = dictionary(appearance).get(name(annotation.get("AS")))
    form = dictionary(appearance)
    bounds = transform(numbers(form.get("BBox"), (0, 0, 0, 0)), numbers(form.get("Matrix"), IDENTITY))
    if area(bounds):
        across = (rectangle[2] - rectangle[0]) / (bounds[2] - bounds[0])
        up = (rectangle[3] - rectangle[1]) / (bounds[3] - bounds[1])
        fitting = (across, 0, 0, up, rectangle[0] - bounds[0] * across, rectangle[1] - bounds[1] * up)
        interpreter.draw_form(appearance, multiply(fitting, interpreter.state.matrix))
    del canvas.rules[rules:]  # the frame of a field is no table
    if len(canvas.units) == units and text.strip():  # viewers then draw the value themselves
        _write(" ".join(text.split()), box, interpreter)


def _write(text: str, box: Box, interpreter: Interpreter) -> None:
    left, top, right, bottom = box
    size, canvas = min(_FIELD_SIZE, bottom - top), interpreter.canvas
    baseline = (top + bottom) / 2 + 0.3 * size
    place = left + 2, baseline - 0.8 * size, right - 2, baseline + 0.2 * size
    canvas.units.append(Unit(text, *place, baseline, size, tag=interpreter.markings[-1].tag))
    canvas.inks.append(Ink(BLACK, interpreter.state.clip, len(canvas.shapes), 0, "", False))


def _field_value(widget: Dictionary) -> str:
    if int(number(_inherited(widget, "Ff"))) & _PASSWORD:
        return ""
    options = map(array, array(_inherited(widget, "Opt")))
    labels = {string(option[0]): string(option[-1]) for option in options if option}
    return ", ".join(labels.get(value, value) for value in map(string, array(_inherited(widget, "V"))))


def _inherited(field: Dictionary, key: str) -> Any:
    for _ in range(32):  # parents may form a loop
        if key in field or not field:
            break
        field = dictionary(field.get("Parent"))
    return field.get(key)
