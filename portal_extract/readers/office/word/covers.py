"""Text under a floating shape.

A Word file stores no line positions. They are estimated from the paragraph to which the shape is anchored, once with
the tightest and once with the loosest line spacing that fonts have. Text is covered only if both estimates agree.
"""

import math
from collections.abc import Iterator

from msgspec import Struct

from portal_extract.readers.office.drawing.covers import THICKEST_RULE, CoverKind
from portal_extract.readers.office.drawing.frames import Frame
from portal_extract.readers.office.ooxml.markup import TWIPS_PER_POINT, Node, W, attribute, contains, integer
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.word.floats import FLOAT_TAGS, FloatingShape, floats_in
from portal_extract.readers.office.word.layout import Layout
from portal_extract.readers.office.word.shapes import SHAPE_HOLDERS, is_inline
from portal_extract.readers.office.word.styles import ParagraphLook, WordStyles, properties

COVERED = "covered by a shape"
PARTLY_COVERED = "partly covered by a shape"  # a mask lies on it, but on which words is not known
# In ems, the smallest and largest values among common fonts.
_LINE_HEIGHTS = (1.12, 1.35)
_ARABIC_LINE_HEIGHTS = (1.12, 1.75)
_LETTER_WIDTHS = (0.36, 0.5)
_SLACK = 0.45  # ems of leading and descenders that may show while the text cannot be read
_ABOVE_LETTERS, _BELOW_LETTERS = 0.35, 0.25  # ems of a line's height: a rule there is an overline or an underline
_SINGLE_SPACING = 240
_TAB_SPACES = 12
_FURTHEST_STOP = 1584  # points: the widest page that Word offers
_SPACE_WIDTH = 0.25  # ems
_LONGEST_STRIKE = 1.5  # times the length of the words: a longer line divides the page


class _AnchoredCover(Struct):
    kind: CoverKind
    # By each estimate, in points from the left of the column and the top of the present paragraph.
    frames: list[Frame]


class _TextExtent(Struct):
    frame: Frame
    advance: float  # to the top of the next paragraph
    size: float


class Covers:
    """The shapes that reach down to the present paragraph of one story."""

    def __init__(self, styles: WordStyles, layout: Layout, part: Part) -> None:
        self._part = part
        self._styles = styles
        self._layout = layout
        self._covers: list[_AnchoredCover] = []
        self._previous: tuple[Node, ParagraphLook] | None = None

    def clear(self) -> list[CoverKind]:
        """Call this where the flow is broken, since the estimates then end. It gives the boxes that reach further."""
        covers, self._covers, self._previous = self._covers, [], None
        reaching = (cover.kind for cover in covers if min(frame.bottom for frame in cover.frames) > THICKEST_RULE)
        return [kind for kind in dict.fromkeys(reaching) if kind is not CoverKind.LINE]

    def over(self, paragraph: Node, look: ParagraphLook, cell_width: float) -> tuple[str, list[CoverKind]]:
        """Why its text is dropped, or else the shapes to warn of. Call it for each paragraph, in order."""
        if look.starts_page:
            self.clear()
        previous, self._previous = self._previous, (paragraph, look)
        if not (self._covers or contains(paragraph, *FLOAT_TAGS)):
            return "", []
        width = cell_width or self._layout.section.text_width  # `cell_width` is 0 outside tables
        estimates, doubts = self._estimates(paragraph, look, width), []
        for shape in floats_in(paragraph, self._part, self._layout, cell_width, look.is_rtl):
            if _may_lie_elsewhere(shape, estimates):
                doubts.append(shape.kind)
            if shape.left is not None and shape.top is not None:
                frame = Frame(shape.left, shape.top, shape.left + shape.width, shape.top + shape.height)
                self._covers.append(cover := _AnchoredCover(shape.kind, [frame, frame]))
                if shape.top < 0 and previous and _reaches_up(cover, self._estimates(*previous, width)):
                    doubts.append(shape.kind)
        why = _why_covered(self._covers, estimates)
        doubts += [cover.kind for cover in self._covers if all(_touches(cover, estimates))]
        doubts += self._move_past(_runs_of(paragraph), look, estimates)
        return why, [] if why else list(dict.fromkeys(doubts))

    def _move_past(self, runs: list[Node], look: ParagraphLook, estimates: list[_TextExtent]) -> list[CoverKind]:
        """Go on to the next paragraph. A mask on a picture is returned, since recognition would read what it hides."""
        if any(is_inline(holder) for run in runs for holder in run.iterchildren(*SHAPE_HOLDERS)):
            return [kind for kind in self.clear() if kind is CoverKind.MASK]
        for cover in self._covers:
            cover.frames = [frame.lowered(-text.advance) for frame, text in zip(cover.frames, estimates, strict=True)]
        self._covers = [cover for cover in self._covers if cover.frames[0].bottom > 0]
        if look.ends_section or any(attribute(run, W + "br", W + "type") in ("page", "column") for run in runs):
            self.clear()
        return []

    def _estimates(self, paragraph: Node, look: ParagraphLook, width: float) -> list[_TextExtent]:
        return [self._estimate(paragraph, look, width, loose) for loose in (False, True)]

    def _estimate(self, paragraph: Node, look: ParagraphLook, width: float, loose: bool) -> _TextExtent:
        runs = _runs_of(paragraph)
        looks = [self._styles.run(properties(run.find(W + "rPr")), look.style, "") for run in runs]
        texts = ["" if each.hidden else _typed(run) for run, each in zip(runs, looks, strict=True)]
        mark = self._styles.run(properties(paragraph.find(f"{W}pPr/{W}rPr")), look.style, "")
        size = max((each.size for each, text in zip(looks, texts, strict=True) if text), default=mark.size)

        def setting(tag: str, name: str, default: int = 0) -> int:
            return integer(self._styles.paragraph_setting(paragraph, look.style, tag, name), default)

        line_height = size * (_ARABIC_LINE_HEIGHTS if look.is_rtl else _LINE_HEIGHTS)[loose]
        spacing = setting("spacing", "line", _SINGLE_SPACING)
        fixed = {"exact": spacing / TWIPS_PER_POINT, "atLeast": max(spacing / TWIPS_PER_POINT, line_height)}
        rule = self._styles.paragraph_setting(paragraph, look.style, "spacing", "lineRule")
        pitch = fixed.get(rule, line_height * spacing / _SINGLE_SPACING)
        indent = (setting("ind", "left") or setting("ind", "start")) / TWIPS_PER_POINT
        room = max(width - indent, size)
        typed = _with_tabs_as_spaces("".join(texts), paragraph, size)
        lengths = [_length(line, loose) * size for line in typed.split("\n")]
        lines, length = sum(max(math.ceil(each / room), 1) for each in lengths), min(max(lengths), room)
        start = indent + (room - length) * {"center": 0.5, "right": 1, "end": 1}.get(look.alignment, 0)
        if lines == 1 or typed.isspace():  # typists push words along with spaces, to leave room for a shape
            blank = min(_length(typed.removesuffix(typed.lstrip()), loose) * size, length)
            start, length = start + blank, length - blank
        left = width - start - length if look.is_rtl else start
        top = setting("spacing", "before") / TWIPS_PER_POINT
        advance = top + lines * pitch + setting("spacing", "after") / TWIPS_PER_POINT
        bottom = top + (lines - 1) * pitch + min(line_height, pitch)
        return _TextExtent(Frame(left, top, left + length, bottom), advance, size)


def _with_tabs_as_spaces(text: str, paragraph: Node, size: float) -> str:
    """The tabs before the first word go to the paragraph's own stops."""
    stops = paragraph.findall(f"{W}pPr/{W}tabs/{W}tab")
    lead = text[: text.removesuffix(text.lstrip()).rfind("\t") + 1]
    if 0 < (tabs := lead.count("\t")) <= len(stops):
        stop = min(integer(stops[tabs - 1].get(W + "pos")) / TWIPS_PER_POINT, _FURTHEST_STOP)
        text = " " * int(stop / size / _SPACE_WIDTH) + text.removeprefix(lead)
    return text.replace("\t", " " * _TAB_SPACES)


def _length(line: str, loose: bool) -> float:
    """In ems. Spaces in a row are narrower than letters, and those at the end take no room."""
    words = " ".join(line.split())
    return len(words) * _LETTER_WIDTHS[loose] + (len(line.rstrip() or line) - len(words)) * _SPACE_WIDTH


def _runs_of(paragraph: Node) -> list[Node]:
    """Without those of its text boxes."""
    return [run for run in paragraph.iter(W + "r") if next(run.iterancestors(W + "p")) is paragraph]


def _typed(run: Node) -> str:
    pieces = run.iterchildren(W + "t", W + "br", W + "tab")
    return "".join({W + "br": "\n", W + "tab": "\t"}.get(str(piece.tag), piece.text or "") for piece in pieces)


def _may_lie_elsewhere(shape: FloatingShape, estimates: list[_TextExtent]) -> bool:
    """Whether a shape whose place cannot be followed may be on text. Word anchors it to the nearest paragraph."""
    text, loose = (each.frame for each in estimates)
    is_unplaced = shape.left is None or shape.top is None
    if shape.kind is CoverKind.MASK:
        return is_unplaced or (shape.top or 0) < -THICKEST_RULE
    if shape.kind is CoverKind.LINE and shape.width > _LONGEST_STRIKE * loose.width:
        return False
    is_beside = shape.left is not None and (shape.left >= text.right or shape.left + shape.width <= text.left)
    return is_unplaced and text.width > 0 and not is_beside


def _touches(cover: _AnchoredCover, estimates: list[_TextExtent]) -> Iterator[bool]:
    """Whether it lies on a letter, by each estimate."""
    for frame, text in zip(cover.frames, estimates, strict=True):
        top, bottom, size, slack = text.frame.top, text.frame.bottom, text.size, _SLACK * text.size
        if cover.kind is CoverKind.LINE:
            is_level = frame.bottom > top + _ABOVE_LETTERS * size and frame.top < bottom - _BELOW_LETTERS * size
        else:
            is_level = min(frame.bottom, bottom) - max(frame.top, top) > size - slack
        yield is_level and frame.shared_width(text.frame) > slack


def _reaches_up(cover: _AnchoredCover, above: list[_TextExtent]) -> bool:
    """Whether it lies on the paragraph before its anchor."""
    return all(_touches(_AnchoredCover(cover.kind, [cover.frames[0].lowered(text.advance) for text in above]), above))


def _hides(cover: _AnchoredCover, estimates: list[_TextExtent]) -> bool:
    """Whether it lies on all of the text, by both estimates."""
    return all(frame.holds(text.frame, _SLACK * text.size) for frame, text in zip(cover.frames, estimates, strict=True))


def _why_covered(covers: list[_AnchoredCover], estimates: list[_TextExtent]) -> str:
    if not estimates[0].frame.width:
        return ""
    if any(cover.kind is not CoverKind.LINE and _hides(cover, estimates) for cover in covers):
        return COVERED
    is_masked = any(cover.kind is CoverKind.MASK and any(_touches(cover, estimates)) for cover in covers)
    return PARTLY_COVERED if is_masked else ""
