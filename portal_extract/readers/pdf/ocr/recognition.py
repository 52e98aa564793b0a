"""One image of a page in, its words and ruling lines out."""

import numpy as np
from msgspec.structs import replace

from portal_extract.readers.pdf.ocr import lines, pixels, segments
from portal_extract.readers.pdf.ocr.engine import Tesseract
from portal_extract.readers.pdf.ocr.languages import Languages
from portal_extract.readers.pdf.ocr.pixels import DPI, Image
from portal_extract.readers.pdf.ocr.symbols import Kind
from portal_extract.readers.pdf.ocr.words import LineReader
from portal_extract.readers.pdf.page import Page, Rule, Unit

_POINTS = 72 / DPI


def _turned(ink: Image, turns: int) -> Image:
    return np.ascontiguousarray(np.rot90(ink, -turns))


def _is_upside_down(found: list[lines.Line]) -> bool:
    longest = sorted(found, key=lambda line: -line.width)[:12]
    return sum(line.frames.amount(Kind.UPSIDE_DOWN) - line.arabic - line.latin for line in longest) > 0


def _in_points(unit: Unit) -> Unit:
    lengths = ("left", "top", "right", "bottom", "baseline", "size")
    return replace(unit, **{name: round(getattr(unit, name) * _POINTS, 2) for name in lengths})


def recognise(grey: Image, number: int, configured: tuple[str, ...]) -> Page:
    """Read a page that was scanned or rendered at 300 dpi."""
    ink = pixels.ink(pixels.level(grey, pixels.skew(grey)))
    turns = int(segments.runs_down(ink))
    cut = segments.cut(_turned(ink, turns))
    found = lines.measure(cut.segments)
    if _is_upside_down(found):
        turns += 2
        cut = segments.cut(_turned(ink, turns))
        found = lines.measure(cut.segments)
    tesseract = Tesseract()
    languages = Languages(found, configured, tesseract)
    units = [_in_points(unit) for line in found for unit in LineReader(line, languages, tesseract).read()]
    rules = [Rule(rule.horizontal, rule.at * _POINTS, rule.start * _POINTS, rule.end * _POINTS) for rule in cut.rules]
    height, width = np.rot90(ink, turns).shape
    return Page(number, width * _POINTS, height * _POINTS, units, rules, turns=turns)
