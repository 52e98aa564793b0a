"""Runs of text gathered into typed elements."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec import Struct
from selectolax.lexbor import LexborNode

from portal_extract.model import Element, ElementType, TextStyle
from portal_extract.readers.html.content.trace import Trace

# Marks among the runs. The parser lets no NUL into a text node, and noncharacters are never delivered.
BREAK = "\0"
GAP = "\uffff"  # room left by a margin: a space where two words would otherwise join
EDGE = "\ufffe"  # where raised or lowered text starts or ends: a space where two numbers would otherwise join

_NUMBER_GAP = re.compile(rf"(?<=\d){EDGE}+(?=\d)")
_WORD_GAP = re.compile(rf"(?<=[^\s{GAP}(\[«“‘'’/-]){GAP}+(?=[\w(«“])")
_LETTER = re.compile(r"[^\W\d_]")
_UNKNOWN_FONT = TextStyle()
_LONGEST_HEADING = 200  # characters; the fonts of a longer paragraph need not be weighed
Piece = tuple[str, TextStyle]


class Item(Struct, gc=False):
    """The list item that is being read."""

    level: int
    marker: str  # until it is written
    element: Element | None = None
    started: bool = False


def joined(runs: list[str]) -> str:
    text = "".join(runs)
    if EDGE in text:
        text = _NUMBER_GAP.sub(" ", text).replace(EDGE, "")
    return _WORD_GAP.sub(" ", text).replace(GAP, "") if GAP in text else text


class Blocks:
    def __init__(self, trace: Trace | None = None) -> None:
        self.elements: list[Element] = []
        self.runs: list[str] = []  # of the block that is open
        self.anchor: str | None = None  # for the next element
        self.item: Item | None = None
        self.type: ElementType = "NarrativeText"
        self.level = 0
        self.whole = False  # a heading, a note or code is one element, whatever blocks it holds
        # Text in this font needs no call of `set_font`. With a trace it stays None, so that all text is reported.
        self.font: TextStyle | None = None
        self.trace = trace
        self._first_font = _UNKNOWN_FONT  # of the open block
        self._later_fonts: list[tuple[int, TextStyle]] = []  # each with the index of its first run

    def set_font(self, font: TextStyle, text: str, node: LexborNode | None = None) -> None:
        """To be called before `text` is added to the runs. `node` is its text node, if it has one."""
        if not self.runs:
            self._first_font = font
        elif font is not (self._later_fonts[-1][1] if self._later_fonts else self._first_font):
            self._later_fonts.append((len(self.runs), font))
        if self.trace is None:
            self.font = font
        else:
            self.trace.add(node, text)

    def write(self, text: str, font: TextStyle) -> None:
        """Add text that is in no text node."""
        self.set_font(font, text)
        self.runs.append(text)

    def clear(self) -> None:
        """Forget the open block."""
        self.runs.clear()
        if self._later_fonts:
            self._first_font = self._later_fonts[-1][1]
            self._later_fonts.clear()
        if self.trace:
            self.trace.end_block()

    def boundary(self) -> None:
        """A block starts or ends."""
        runs = self.runs
        if self.whole:
            if runs and not runs[-1].endswith((BREAK, "\n") if self.type == "CodeSnippet" else BREAK):
                runs.append(BREAK if self.type == "CodeSnippet" else " ")
            return
        text = "".join(runs)
        if GAP in text or EDGE in text:
            text = joined([text])
        if BREAK in text:
            self._add_paragraphs(text)
        elif words := text.split():
            text = " ".join(words)
            self._add(text, self._font_of_block(text) if self._later_fonts else self._first_font)
        if self._later_fonts or self.trace:
            self.clear()
        else:
            runs.clear()

    def _add_paragraphs(self, text: str) -> None:
        """An empty line parts two paragraphs."""
        lines = zip((" ".join(line.split()) for line in text.split(BREAK)), self._lines(), strict=True)
        for has_text, group in groupby(lines, lambda line: bool(line[0])):
            if has_text:
                texts, pieces = zip(*group, strict=True)
                self._add("\n".join(texts), _font_of([piece for line in pieces for piece in line]))

    def _pieces(self) -> list[Piece]:
        starts = [(0, self._first_font), *self._later_fonts, (len(self.runs), _UNKNOWN_FONT)]
        return [("".join(self.runs[start:end]), font) for (start, font), (end, _) in pairwise(starts)]

    def _lines(self) -> Iterator[list[Piece]]:
        line: list[Piece] = []
        for text, font in self._pieces():
            *ended, rest = text.split(BREAK)
            for part in ended:
                yield [*line, (part, font)]
                line = []
            line.append((rest, font))
        yield line

    def _font_of_block(self, text: str) -> TextStyle:
        if len(text) <= _LONGEST_HEADING:
            return _font_of(self._pieces())
        last = self._later_fonts[-1][1]  # a long paragraph may open with a bold label, but it ends as body text
        return TextStyle(False, last.size, last.centred) if last.bold else last

    def is_bold(self) -> bool:
        """Whether all of the open block is."""
        return bool(self.runs) and _font_of(self._pieces()).bold

    def end_whole(self) -> None:
        text = joined(self.runs)
        self.whole = False
        if self.type == "CodeSnippet":
            if text.replace(BREAK, "").strip():
                self._add(text.replace(BREAK, "\n").lstrip("\n").rstrip(), _UNKNOWN_FONT)
        elif text := "\n".join(filter(None, [" ".join(line.split()) for line in text.split(BREAK)])):
            self._add(text, self._font_of_block(text) if self._later_fonts else self._first_font)
        self.clear()

    def write_marker(self) -> None:
        """Give a list item's number a line of its own, when no text of the item comes first."""
        if self.item and self.item.marker:
            self._add("", _UNKNOWN_FONT)

    def add_element(self, element: Element, node: LexborNode) -> None:
        """Add a finished element, such as a gap, after the text so far."""
        self.boundary()
        self.write_marker()
        self.elements.append(element)
        if self.trace:
            self.trace.start(element)
            self.trace.add(node, element.text)
            self.clear()

    def _add(self, text: str, font: TextStyle) -> None:
        item = self.item
        if item is not None and self.type == "NarrativeText" and self.elements and self.elements[-1] is item.element:
            item.element.text += f"\n{text}"
        else:
            element = Element(self.type, text, None, "", self.anchor, self.level)  # keywords take twice as long
            element.style = font
            if item is not None and not item.started:
                self._start_item(item, element)
            self.elements.append(element)
            if self.trace:
                self.trace.start(element)
        self.anchor = None

    def _start_item(self, item: Item, element: Element) -> None:
        if item.marker:
            element.marker, element.text = item.marker, f"{item.marker} {element.text}".strip()
        if self.type == "NarrativeText":
            element.type, element.level, item.element = "ListItem", item.level, element
        item.started, item.marker = True, ""


def _font_of(pieces: list[Piece]) -> TextStyle:
    """That of the longest piece. It is bold only if all letters are."""
    main = max(pieces, key=lambda piece: len(piece[0].strip()))[1]
    if main.bold and any(not font.bold and _LETTER.search(text) for text, font in pieces):
        return TextStyle(False, main.size, main.centred)
    return main
