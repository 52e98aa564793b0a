"""The text operators, which turn strings into units on the canvas."""

import math
import re
from functools import lru_cache
from itertools import accumulate
from typing import Any

from portal_extract.errors import over_limit
from portal_extract.model import MEGABYTE
from portal_extract.readers.pdf.characters import TATWEEL, WORD_GAP, fold
from portal_extract.readers.pdf.content import syntax
from portal_extract.readers.pdf.content.canvas import Canvas, Colour, Ink, Marking, State
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.content.objects import Dictionary, dictionary, stream_bytes
from portal_extract.readers.pdf.content.syntax import floats, names
from portal_extract.readers.pdf.content.visibility import CLIPPED, INVISIBLE_MODE, MASKED, TRANSPARENT
from portal_extract.readers.pdf.fonts.font import Font, TextPiece
from portal_extract.readers.pdf.geometry import IDENTITY, multiply, rotation
from portal_extract.readers.pdf.page import NO_CODE, UNKNOWN, Unit
from portal_extract.text.bidi import RIGHT_TO_LEFT

ASCENT, DESCENT = 0.8, 0.2  # fonts declare theirs too loosely to be of use
_INVISIBLE, _TRANSLUCENT = 0.02, 0.65  # opacity
_LIGHT, _WHITE = 0.6, 0.97  # from black at 0
_COLUMN_GAP = 0.7  # in ems
_WIDEST_KERN = 0.2  # in ems: a longer step back starts another run
_SPACED_LETTERS, _SPACED_WORDS = 0.1, 0.4  # in ems: with more spacing, only each glyph's place shows the words
_SKEW = 4  # degrees
_FORM_COST = 8192  # charged for each use, so that small forms cannot call each other without end
_LONGEST_WORD, _LONGEST_LIGATURE = 30, 3  # in glyphs
_Span = tuple[str, float, float]  # text, start and end in ems
# Letter-spaced text, columns made of spaces, accents set by backing up, and unknown glyphs need each glyph's place.
_NEEDS_GLYPHS = re.compile(rf"   |^(?:\S ){{3}}\S(?!\w)|^\w \w \w?$|[{UNKNOWN}´`¨ˆ˜¸]")


class PageContext:
    """What all the streams of one page share."""

    def __init__(self, file: PdfFile, canvas: Canvas, glyphs: bool) -> None:
        self.file = file
        self.canvas = canvas
        self.glyphs = glyphs
        self.open_forms: list[Dictionary] = []
        self._spent = 0
        self.objects_left = file.limits.page_objects

    def spend(self, objects: int) -> None:
        self.objects_left -= objects
        if self.objects_left < len(self.canvas.units):
            raise over_limit("page_objects", self.file.limits.page_objects, "a page draws more glyphs and shapes")

    def read(self, stream: Any) -> bytes:
        data, limit = stream_bytes(stream, self.file.limits), self.file.limits.unzipped_mb
        self._spent += len(data) + _FORM_COST
        if self._spent > limit * MEGABYTE:
            raise over_limit("unzipped_mb", limit, f"a page draws over {self._spent // MEGABYTE:,} MB of content")
        return data


class TextOperators:
    """The part of the interpreter that places and shows text (ISO 32000-1, 9.4)."""

    def __init__(self, job: PageContext, resources: Dictionary, state: State, marking: Marking) -> None:
        self.job = job
        self.canvas = job.canvas
        self.resources = resources
        self.state = state
        self.markings = [marking]
        self._fonts: dict[bytes, tuple[Font | None, float]] = {}
        self._line_matrix = IDENTITY
        self._advance = 0.0  # along the line since its start, in text space

    def resource(self, kind: str, key: str) -> Any:
        return dictionary(self.resources.get(kind)).get(key)

    def begin_text(self, _: bytes) -> None:
        self._line_matrix, self._advance = IDENTITY, 0.0

    def set_font(self, operands: bytes) -> None:
        if operands not in self._fonts:
            reference = self.resource("Font", names(operands)[0])
            font = self.job.file.font(reference) if dictionary(reference) else None
            self._fonts[operands] = font, floats(operands)[-1]
        self.state.font, self.state.size = self._fonts[operands]

    def set_text_matrix(self, operands: bytes) -> None:
        self._line_matrix, self._advance = tuple(floats(operands)[-6:]), 0.0

    def _move_line(self, x: float, y: float) -> None:
        a, b, c, d, e, f = self._line_matrix
        self._line_matrix, self._advance = (a, b, c, d, a * x + c * y + e, b * x + d * y + f), 0.0

    def move_text(self, operands: bytes) -> None:
        self._move_line(*floats(operands)[-2:])

    def move_text_with_leading(self, operands: bytes) -> None:
        x, y = floats(operands)[-2:]
        self.state.leading = -y
        self._move_line(x, y)

    def next_line(self, _: bytes) -> None:
        self._move_line(0, -self.state.leading)

    def show(self, operands: bytes) -> None:
        if len(operands) > self.job.objects_left:  # each byte may be a glyph
            self.job.spend(len(operands))
        self._show(self._font().pieces(operands))

    def show_on_next_line(self, operands: bytes) -> None:
        spacings = re.split(rb"[(<]", operands, maxsplit=1)[0]
        if spacings.strip():
            self.state.word_spacing, self.state.character_spacing = floats(spacings)
        self.next_line(b"")
        self.show(operands[len(spacings) :])

    def show_steps(self, operands: bytes) -> None:
        """A series of moves, each followed by a string. Those that stay on one line are shown together."""
        state = self.state
        line: list[tuple[float, bytes]] = []
        for x, y, kind, string in syntax.STEP.findall(operands):
            if kind == b"D":
                state.leading = -float(y)
            if y != b"0" or not line:
                self._show_line(line)
                self._move_line(float(x), float(y))
                line = [(0.0, string)]
            else:
                line.append((float(x), string))
        self._show_line(line)

    def _show_line(self, steps: list[tuple[float, bytes]]) -> None:
        if not steps:
            return
        state, font = self.state, self._font()
        pieces = [font[string] for _, string in steps]
        if len(steps) == 1:
            self._show(pieces)
            return
        starts = list(accumulate([step for step, _ in steps]))
        em = state.size * state.stretch or 1
        if font.by_glyph:
            self._show(pieces, [start / em for start in starts])
        else:
            letter, word = state.character_spacing / (state.size or 1), state.word_spacing / (state.size or 1)
            pieces[:-1] = [
                TextPiece(text, width, step / em - width - length * letter - blanks * word, length, blanks, glyphs)
                for (text, width, _, length, blanks, glyphs), (step, _) in zip(pieces, steps[1:], strict=False)
            ]
            self._show(pieces)
        end = self._advance
        self._move_line(starts[-1], 0)
        self._advance = end - starts[-1]

    def _font(self) -> Font:
        if self.state.font is None:
            raise ValueError("text is shown in a font that the file lacks")
        return self.state.font

    def _show(self, pieces: list[TextPiece], starts: list[float] | None = None) -> None:
        """`starts` gives the place of each piece, in ems, if they do not simply follow each other.

        This runs for every few glyphs of a file, so it multiplies in place and passes arguments by position:
        keywords would make each unit three times as slow to build.
        """
        state, canvas, marking = self.state, self.canvas, self.markings[-1]
        font, size = state.font, state.size
        if font is None or not size:
            return
        ta, tb, tc, td, tx, ty = self._line_matrix
        ma, mb, mc, md, mx, my = state.matrix
        tx, ty = tx + ta * self._advance, ty + tb * self._advance
        a, b, c, d = ta * ma + tb * mc, ta * mb + tb * md, tc * ma + td * mc, tc * mb + td * md
        x, y = tx * ma + ty * mc + mx, tx * mb + ty * md + my
        along, angle = size * state.stretch, 0
        if b or a * along < 0:
            angle = round(math.degrees(math.atan2(b * along, a * along))) % 360
            if angle < _SKEW or angle > 360 - _SKEW:  # the slope of a text layer over a skewed scan
                angle = 0
            else:
                a, b, c, d, x, y = multiply((a, b, c, d, x, y), rotation(-angle))
        x, y, scale, height = x + c * state.rise, y + d * state.rise, a * along, abs(d * size) * font.em
        top, bottom = y - ASCENT * height, y + DESCENT * height
        key, bold, monospace, tag = font.key, font.bold or state.mode == 2, font.monospace, marking.tag
        letter, word = state.character_spacing / size, state.word_spacing / size
        units, doubtful = canvas.units, font.doubtful
        first = order = len(units)

        by_glyph = font.by_glyph or self.job.glyphs or abs(letter) > _SPACED_LETTERS or word > _SPACED_WORDS
        if not by_glyph and (runs := _run_spans(pieces, letter, word, font)):
            spans, pen = runs
            for text, start, end in spans:
                order += 1
                left, right = x + start * scale, x + end * scale
                units.append(Unit(
                    text, left, top, right, bottom, y, height, key, NO_CODE, bold, monospace,
                    None, False, tag, True, order,
                ))  # fmt: skip
        else:
            pen = 0.0
            for index, (_, _, shift, _, _, glyphs) in enumerate(pieces):
                if starts:
                    pen = starts[index]
                for code, text, width, blank, extent in glyphs:
                    order += 1
                    left, right = x + pen * scale, x + (pen + extent) * scale
                    units.append(Unit(
                        text, left, top, right, bottom, y, height, key, code, bold, monospace,
                        None, code in doubtful, tag, False, order,
                    ))  # fmt: skip
                    pen += width + letter + word if blank else width + letter
                pen += shift
        if not math.isfinite(x + y + height + scale * pen):
            raise ValueError("text is placed at infinity")
        canvas.inks += [_ink(state, marking, len(canvas.shapes), angle)] * (order - first)
        self._advance += pen * along
        if order > self.job.objects_left:
            self.job.spend(0)


def _run_spans(pieces: list[TextPiece], letter: float, word: float, font: Font) -> tuple[list[_Span], float] | None:
    """Whole runs of left-to-right text, cut only where a gap may be more than a space. None if runs will not do."""
    if len(pieces) == 1 and pieces[0].text == " ":  # as between the words of right-to-left text
        advance = pieces[0].width + letter + pieces[0].blanks * word
        return [(" ", 0.0, font.space + letter + word)], advance + pieces[0].shift
    runs, run, start, x = [], "", 0.0, 0.0
    spaced = letter or word
    for text, width, shift, length, blanks, _ in pieces:
        run += text
        x += width + length * letter + blanks * word if spaced else width
        if shift > WORD_GAP or shift < -_WIDEST_KERN:
            if 0 < shift < _COLUMN_GAP and run and run[-1] != " ":
                run += " "
            else:
                runs.append((run, start, x))
                run, start = "", x + shift
        x += shift
    if run and WORD_GAP < shift < _COLUMN_GAP and text[-1:] != " ":
        runs.append((run[:-1], start, x - shift))
    elif run:
        runs.append((run, start, x - shift))
    spans = _without_outer_spaces(runs, font.space + letter + word, font.monospace)
    return None if spans is None else (spans, x)


def _without_outer_spaces(runs: list[_Span], space: float, is_monospace: bool) -> list[_Span] | None:
    """A space at either end of a run becomes a span of its own. None if a run needs the place of each glyph."""
    spans: list[_Span] = []
    for run, start, end in runs:
        if _NEEDS_GLYPHS.search(run) or (is_monospace and "  " in run):
            return None
        run = run.replace("  ", " ")
        if run[:1] == " ":
            spans.append((" ", start, start + space))
            run, start = run[1:], start + space
        if run[-1:] == " ":
            spans.append((" ", end - space, end))
            run, end = run[:-1], end - space
        if run:
            spans.append((run, start, end))
    return spans


def _ink(state: State, marking: Marking, shapes_below: int, angle: int) -> Ink:
    colour, alpha, unseen = state.fill, state.fill_alpha, ""
    if state.mode:
        painting = state.mode % 4
        if painting == 1 or (painting == 2 and alpha < _INVISIBLE):
            colour, alpha = state.stroke, state.stroke_alpha
        elif painting == 2 and state.stroke != colour:
            colour = ()
        elif state.mode == 3:
            unseen = INVISIBLE_MODE
    if marking.layer_off:
        unseen = "in a layer that is off"
    elif alpha * state.group_alpha < _INVISIBLE:
        unseen = unseen or TRANSPARENT
    doubt = MASKED if state.masked else "" if state.clip_is_box else CLIPPED
    faint = alpha * state.group_alpha < _TRANSLUCENT or _is_light(colour)
    return Ink(colour, state.clip, shapes_below, angle, unseen, marking.watermark, doubt, state.mode == 7, faint)


@lru_cache(1024)
def _is_light(colour: Colour) -> bool:
    """Lighter than any print on white paper, and not the white of print on a dark ground."""
    return bool(colour) and _LIGHT < math.fsum(colour) / len(colour) < _WHITE


def apply_actual_text(canvas: Canvas, first: int, text: str) -> None:
    """Make one unit of the glyphs that an ActualText span stands for."""
    units = canvas.units[first:]
    if UNKNOWN in text:  # InDesign gives one character for each glyph, and this one where it has nothing to say
        for unit, character in zip(units, text, strict=True) if len(units) == len(text) else ():
            if character != UNKNOWN and not unit.is_run:
                unit.text, unit.code = character, NO_CODE
        return
    if not units or _is_void(units, text):
        return
    unit = units[0]
    if len(units) > 1 or len(unit.text) > _LONGEST_LIGATURE:
        unit = max(units, key=lambda part: part.right - part.left)
        if _spell_own_words(units, unit, text):
            return
        wide = [part for part in units if part.right > part.left] or units
        unit.left, unit.right = min(part.left for part in wide), max(part.right for part in wide)
        canvas.units[first:] = [unit]
        del canvas.inks[first + 1 :]
    own = fold(unit.text)
    unit.text, unit.code, unit.is_run, unit.doubtful = text, NO_CODE, False, False
    if len(units) == 1 and own != text:
        _undo_shift(canvas.overruled, unit, own)


def _is_void(units: list[Unit], text: str) -> bool:
    """Whether an ActualText is ignored, since the glyphs are only spaces or kashidas."""
    if not text:  # a kashida that stands for no text must still bridge its gap
        return all(unit.text == TATWEEL for unit in units)
    # A reader sees nothing here, as where InDesign repeats the number of a list item on a space.
    return text.isascii() and not text.isspace() and all(unit.text.isspace() for unit in units)


def _spell_own_words(units: list[Unit], widest: Unit, text: str) -> bool:
    """Whether the glyphs are more than a ligature or a word's shapes. Then they, and not `text`, are what is seen."""
    drawn = "".join(unit.text for unit in units)
    several_lines = any(abs(unit.baseline - widest.baseline) > widest.size for unit in units if unit.right > unit.left)
    is_latin_word = len(drawn) > _LONGEST_LIGATURE and not RIGHT_TO_LEFT.search(text + drawn)
    return UNKNOWN not in drawn and (several_lines or is_latin_word)


def _undo_shift(overruled: list[tuple[Unit, str]], unit: Unit, own: str) -> None:
    """Chromium may give each glyph of an Arabic word the text of its neighbour. The glyphs are what a reader sees."""
    if overruled and (unit.order - overruled[-1][0].order > 2 or len(overruled) > _LONGEST_WORD):
        overruled.clear()
    overruled.append((unit, own))
    given, drawn = [glyph.text for glyph, _ in overruled], [text for _, text in overruled]
    if len(given) > 2 and given[1:] + given[:1] == drawn and RIGHT_TO_LEFT.search("".join(drawn)):
        for glyph, text in overruled:
            glyph.text = text
        overruled.clear()
