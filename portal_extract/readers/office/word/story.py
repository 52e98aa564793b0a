"""A story is a flow of paragraphs and tables: the body, a note or a text box."""

import re
from collections.abc import Iterable
from functools import lru_cache

from portal_extract.model import Element, Problem, TextStyle
from portal_extract.readers.office.drawing.covers import CoverKind
from portal_extract.readers.office.ooxml.characters import tidy
from portal_extract.readers.office.ooxml.findings import OMISSION, STRUCK
from portal_extract.readers.office.ooxml.markup import Node, R, W, all_text, is_true
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.pictures import note_recognition
from portal_extract.readers.office.transcript import SourceParagraph, SourcePiece
from portal_extract.readers.office.word.covers import PARTLY_COVERED, Covers
from portal_extract.readers.office.word.numbering import Label
from portal_extract.readers.office.word.runs import (
    Aside,
    ParagraphContext,
    ParagraphText,
    RunReader,
    WordDocument,
    unshown,
)
from portal_extract.readers.office.word.styles import ParagraphLook, properties
from portal_extract.readers.office.word.tables import read_table
from portal_extract.reasons import Reason
from portal_extract.text.symbols import UNKNOWN

_PARAGRAPH, _PROPERTIES, _MARK = W + "p", W + "pPr", W + "rPr"
_UNKNOWN_LETTERS = re.compile(f"{UNKNOWN}+")
_text_style = lru_cache(maxsize=256)(TextStyle)
_CLOSERS = tuple(".:,)/-–—،")


class Story:
    def __init__(self, document: WordDocument, part: Part) -> None:
        self._document = document
        self._part = part
        self._runs = RunReader(document, part)
        self._line = ParagraphText()
        self._covers = Covers(document.styles, document.layout, part)
        self._transcript = document.findings.transcript
        self._opening: tuple[ParagraphLook, Label | None] | None = None  # of a line that a hidden mark left open

    def read(self, blocks: Iterable[Node], setting: ParagraphContext, elements: list[Element]) -> None:
        """Add the elements of `blocks` to `elements`."""
        self._read_flow(blocks, setting, elements)
        if self._runs.fields.muted:
            message = f"a field code in {self._part.name} never ends, and hides what follows"
            self._document.findings.problem = Problem(Reason.UNREADABLE_CONTENT, message)

    def _read_flow(self, blocks: Iterable[Node], setting: ParagraphContext, elements: list[Element]) -> None:
        self._blocks(blocks, setting, elements)
        self._end_open_line(elements)
        if CoverKind.MASK in self._covers.clear() and setting.cell_width:  # it reaches into the next row
            elements.append(self._document.findings.gap(CoverKind.MASK.value, self._runs.where))

    def _blocks(self, blocks: Iterable[Node], setting: ParagraphContext, elements: list[Element]) -> None:
        for node in blocks:
            if node.tag == _PARAGRAPH:
                self._paragraph(node, setting, elements)
            elif node.tag == W + "tbl":
                self._end_open_line(elements)
                reaching, where = self._covers.clear(), f"after {self._runs.where}"
                elements += (self._document.findings.gap(kind.value, where) for kind in reaching)
                elements += read_table(node, self._document, setting, self._read_flow)
            elif node.tag == W + "altChunk":
                part = self._part.target(node.get(R + "id"))
                elements += self._document.findings.merged_document(part, f"after {self._runs.where}")
            elif node.tag == W + "bookmarkStart":
                self._line.anchor = self._line.anchor or node.get(W + "name")
            elif why := unshown(node):
                self._document.findings.hide(f"after {self._runs.where}", why, all_text(node))
            else:
                self._blocks(node, setting, elements)

    def _paragraph(self, node: Node, setting: ParagraphContext, elements: list[Element]) -> None:
        document = self._document
        document.paragraphs += 1
        own = next(node.iterchildren(_PROPERTIES), None)
        mark_node = None if own is None else next(own.iterchildren(_MARK), None)
        look, mark = document.styles.paragraph(properties(own)), properties(mark_node)
        if look.starts_page:
            document.layout.start_page()
        self._transcript.start_paragraph()
        cover, doubts = self._covers.over(node, look, setting.cell_width)
        self._runs.read(node, look, setting, self._line, cover)
        findings, where = document.findings, self._runs.where
        if cover == PARTLY_COVERED:
            gap = findings.gap("text that a shape partly covers", where, characters=len(all_text(node)))
            self._line.attached.append(gap)
        self._line.attached += (findings.gap(kind.value, where) for kind in doubts)
        # Without its mark, a paragraph is the start of the next one.
        is_deleted = "del" in mark or "moveFrom" in mark or self._has_lost_deleted_mark(node)
        if not (is_deleted or look.is_drop_cap or self._runs.fields.muted):
            mark_look = document.styles.run(mark, look.style, setting.table_style)
            is_mark_hidden = is_true(mark.get("specVanish")) or bool(mark_look.hidden)
            why_dropped = cover or (STRUCK if self._line.has_struck_text or mark_look.is_struck else "")
            label = self._label(look, mark_node, why_dropped, is_mark_hidden) if look.list_id else None
            self._end_paragraph(look, label, is_mark_hidden, elements)
        self._transcript.end_paragraph()
        if look.ends_section:
            document.layout.end_section()

    def _has_lost_deleted_mark(self, node: Node) -> bool:
        """LibreOffice converts a deleted paragraph to deleted text before a live mark, which would take a number."""
        return self._document.findings.converted and not self._line.pieces and node.find(W + "del") is not None

    def _label(self, look: ParagraphLook, mark: Node | None, why_dropped: str, is_mark_hidden: bool) -> Label | None:
        """Its number or bullet, if that shows. One that goes with its dropped or hidden text still counts."""
        is_bare_break = look.ends_section and not self._line.pieces
        if is_bare_break or not (label := self._document.numbering.next_label(look, mark)):
            return None
        has_text = self._line.page is not None
        why = "" if has_text else why_dropped
        if not (why or label.is_hidden or (is_mark_hidden and not has_text)):
            return label
        self._document.findings.hide(self._runs.where, why or "hidden number", "" if label.is_bullet else label.text)
        return None

    def _end_paragraph(
        self, look: ParagraphLook, label: Label | None, is_mark_hidden: bool, elements: list[Element]
    ) -> None:
        has_text = self._line.page is not None
        if not is_mark_hidden or (look.heading and has_text):  # a run-in heading stays a heading of its own
            self._end_line(*(self._opening or (look, label)), elements)
        elif has_text:
            self._opening = self._opening or (look, label)

    def _end_open_line(self, elements: list[Element]) -> None:
        if self._line.pieces or self._line.attached:
            self._end_line(*(self._opening or (self._document.styles.paragraph({}), None)), elements)

    def _end_line(self, look: ParagraphLook, label: Label | None, elements: list[Element]) -> None:
        line, self._line, self._opening = self._line, ParagraphText(), None
        typed = "".join(line.pieces)
        if line.attached:  # at either end it tells nothing, since what it stands for comes right after the paragraph
            typed = _without_outer_omissions(line.pieces)
        text, marker = tidy(typed), ""
        if label and (text or not label.is_bullet):
            marker = label.text
            self._document.findings.budget.spend(len(marker), "the text of the list numbers")
            if UNKNOWN in marker:
                marker = _UNKNOWN_LETTERS.sub(OMISSION, marker)
                line.attached.insert(0, self._document.findings.gap("a number in an unknown format", self._runs.where))
            # Before a word, the indent makes the gap that the number lacks.
            is_joined = label.is_joined and not label.is_bullet and typed.startswith(_CLOSERS)
            text = marker + text if is_joined else f"{marker} {text}".strip()
        if text:
            element = Element("NarrativeText", text, line.page or self._document.layout.page, "", line.anchor)
            if look.heading:
                element.type, element.level = "Title", look.heading
            elif label and marker:
                element.type, element.level = "ListItem", label.depth
            elif look.contents_level:
                element.type, element.level = "ListItem", look.contents_level
            element.marker, element.where = marker, line.where
            is_bold, is_underlined = line.is_bold and line.size > 0, line.is_underlined and line.size > 0
            element.style = _text_style(is_bold, line.size, look.alignment == "center", underlined=is_underlined)
            elements.append(element)
        self._transcript.end_paragraph(line.where, marker, look.heading)
        for item in line.attached:
            elements += [item] if isinstance(item, Element) else self._aside(item, line.page)

    def _aside(self, aside: Aside, page: int | None) -> list[Element]:
        layout, elements = self._document.layout, list[Element]()
        position = layout.position
        layout.move_to(page or layout.page, False)
        label = aside.where.partition(" ")[0] or "text box"
        with self._transcript.group(label, aside.where) as group:
            Story(self._document, aside.part).read(aside.blocks, ParagraphContext(fill=aside.fill), elements)
        layout.move_to(*position)  # its page breaks are not the body's
        gaps, read = ([item for item in elements if (item.type == "Gap") == wanted] for wanted in (True, False))
        if aside.note_mark is None or not read:
            return elements
        if group.blocks and isinstance(first := group.blocks[0], SourceParagraph):
            first.pieces.insert(0, SourcePiece(aside.note_mark + " ", "kept", aside.where))
        text = f"{aside.note_mark} " + "\n".join(element.text.replace("\t", " ") for element in read)
        note = Element("Footnote", text.strip(), read[0].page, marker=aside.note_mark, where=aside.where)
        note_recognition(note, read)
        return [note, *gaps]


def _without_outer_omissions(pieces: list[str]) -> str:
    shown = [index for index, piece in enumerate(pieces) if piece != OMISSION and not piece.isspace()]
    return "".join(pieces[shown[0] : shown[-1] + 1]) if shown else ""
