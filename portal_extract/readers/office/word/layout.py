"""What is known of a document's pages: sections, page breaks, and what lies behind the text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from portal_extract.readers.office.drawing.paint import Palette
from portal_extract.readers.office.ooxml.colours import UNKNOWN_FILL, WHITE, blends, rgb, theme_colours
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import TWIPS_PER_POINT, VML, WP, Node, W, attribute, integer, is_true
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.word.numbering import number_style
from portal_extract.readers.office.word.shapes import extent_of
from portal_extract.readers.office.word.styles import VAL

_NOTE_STYLES = {"footnote": "decimal", "endnote": "lowerRoman"}
_VML_SHAPES = tuple(VML + name for name in ("shape", "rect", "roundrect", "oval", "group", "image"))
_BEHIND = re.compile(r"z-index:\s*-")
# Any page holds at least this many lines of this length. Each paragraph or table row counts one extra line.
_SURE_LINES, _LINE_LENGTH = 35, 70
_BLOCKS_ON_A_PAGE = 60  # at most: a shape stays on the page of its anchor, so it lies behind no text further away
_MARGIN_HEIGHT = 110  # points: a header's picture that is lower than this stays out of the text
# A run of nothing but text, as Word writes it. Such runs are most of a file, and the second pass needs none of them.
_PLAIN_RUN = re.compile(rb"<w:r(?: [^>]*+)?>(?:<w:rPr>(?:<w:[^>]*+(?<=/)>)*+</w:rPr>)?<w:t[ >][^<]*+</w:t></w:r>")
_A4_WIDTH, _USUAL_MARGIN = 11_906, 1440  # twips


class NoteRule(Struct):
    style: str
    start: int
    restart: str


class PageSection(Struct):
    start: str
    notes: dict[str, NoteRule]
    left_margin: float  # in points
    text_width: float  # of one column


class Layout:
    """Tracks the page. A section's settings are stored at its end, so asking for them costs a second pass."""

    def __init__(self, document: Part, findings: Findings) -> None:
        self._document = document
        self._findings = findings
        self.is_converted = findings.converted
        self.section_index = 0
        self.page = 1
        self.has_content = False  # on this page
        self._is_rendered = False
        self._block = 0  # the index of the body's paragraph or table that is being read
        self._paper = WHITE
        findings.page = 1

    @property
    def section(self) -> PageSection:
        sections = self._scan[0]
        return sections[min(self.section_index, len(sections) - 1)]

    def blocks(self) -> Iterator[Node]:
        """The paragraphs and tables of the body."""
        for index, block in enumerate(self._document.stream(W + "body")):
            if not index and (background := block.getroottree().find(W + "background")) is not None:
                colour = background.get(W + "color", "auto")
                self._paper = UNKNOWN_FILL if len(background) else WHITE if colour == "auto" else rgb(colour)
            self._block = index
            yield block

    def behind(self, ink: str) -> str:
        """The colour behind unshaded text. Shapes are looked for only if the text could not be seen without one."""
        if not blends(ink, self._paper):
            return self._paper
        backdrops = self._scan[1]
        if backdrops is None:
            return UNKNOWN_FILL
        nearest = bisect_left(backdrops, self._block - _BLOCKS_ON_A_PAGE)
        is_near = nearest < len(backdrops) and backdrops[nearest] <= self._block + _BLOCKS_ON_A_PAGE
        return UNKNOWN_FILL if is_near else self._paper

    def behind_text_box(self, content: Node) -> str:
        """The colour of the shape that holds a w:txbxContent."""
        shape = next(content.iterancestors("{*}wsp"), None)
        return self.palette.solid(None if shape is None else shape.find("{*}spPr"))

    @cached_property
    def palette(self) -> Palette:
        return Palette(theme_colours(self._document.related_xml("theme")))

    @property
    def position(self) -> tuple[int, bool]:
        return self.page, self.has_content

    def move_to(self, page: int, has_content: bool) -> None:
        self.page = self._findings.page = page
        self.has_content = has_content

    def break_page(self) -> None:
        self.move_to(self.page + 1, False)

    def start_page(self) -> None:
        if self.has_content:
            self.break_page()

    def rendered_break(self) -> None:
        """Where a page began when Word last saved the file; after a typed break, that is the same page."""
        self._is_rendered = True
        self.start_page()

    def end_section(self) -> None:
        self.section_index += 1
        start = self.section.start
        if start not in ("continuous", "nextColumn"):
            self.start_page()
        if start == ("evenPage" if self.page % 2 else "oddPage"):
            self.break_page()

    def settle_pages(self) -> None:
        """Clear the page numbers if they rest on typed breaks alone and some page may have overflowed."""
        findings = self._findings
        if self._is_rendered:
            return
        if self.page > 1 and not findings.picture_count:
            lines: Counter[int | None] = Counter()
            for element in findings.elements:
                lines[element.page] += len(element.text) // _LINE_LENGTH + element.text.count("\n") + 1
            if max(lines.values(), default=0) <= _SURE_LINES:
                return
        for group in (findings.elements, findings.removed):
            for item in group:
                item.page = None

    @cached_property
    def _scan(self) -> tuple[list[PageSection], list[int] | None]:
        """The sections, and the blocks that anchor a shape behind the text: None if every page has such a shape."""
        sections, backdrops = [], []
        for index, block in enumerate(self._document.stream(W + "body", without=_PLAIN_RUN)):
            for node in block.iter(W + "sectPr", WP + "anchor", W + "pict"):
                if node.tag != W + "sectPr":
                    backdrops += [index for _ in _backdrops(node)]
                elif next(node.iterancestors(W + "sectPrChange", W + "pPrChange"), None) is None:
                    sections.append(self._section(node))
        margins = [part.xml() for part in self._document.related("header", "footer") if part.exists]
        heights = [extent_of(shape).height for margin in margins for shape in _backdrops(margin)]
        is_everywhere = any(not 0 < height < _MARGIN_HEIGHT for height in heights)
        return sections or [self._section(None)], None if is_everywhere else backdrops

    def _section(self, node: Node | None) -> PageSection:
        notes = {}
        for kind, default in _NOTE_STYLES.items():
            rule = None if node is None else node.find(f"{W}{kind}Pr")
            start, restart = integer(attribute(rule, W + "numStart", VAL), 1), attribute(rule, W + "numRestart", VAL)
            notes[kind] = NoteRule(number_style(rule, default, self._findings.number_styles), start, restart)
        left, right = (integer(attribute(node, W + "pgMar", W + side), _USUAL_MARGIN) for side in ("left", "right"))
        width = integer(attribute(node, W + "pgSz", W + "w"), _A4_WIDTH) - left - right
        column_width = width / max(integer(attribute(node, W + "cols", W + "num")), 1) / TWIPS_PER_POINT
        return PageSection(attribute(node, W + "type", VAL), notes, left / TWIPS_PER_POINT, column_width)


def _backdrops(node: Node) -> list[Node]:
    """The shapes and pictures that lie behind the text. A watermark in letters makes no text readable."""
    return [anchor for anchor in node.iter(WP + "anchor") if is_true(anchor.get("behindDoc"))] + [
        shape
        for shape in node.iter(*_VML_SHAPES)
        if _BEHIND.search(shape.get("style", "")) and shape.find(VML + "textpath") is None
    ]
