"""The visible text of a paragraph."""

import re
from collections.abc import Callable

from msgspec import Struct

from portal_extract.model import Element
from portal_extract.readers.office.ooxml.characters import after, after_struck, note_reference
from portal_extract.readers.office.ooxml.colours import blends, camouflaged
from portal_extract.readers.office.ooxml.equations import equation, unshown_terms
from portal_extract.readers.office.ooxml.findings import OMISSION, STRUCK, Findings
from portal_extract.readers.office.ooxml.markup import WP, M, Node, W, all_text, is_on, is_true
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.word.fields import Fields, symbol_of
from portal_extract.readers.office.word.floats import position_of
from portal_extract.readers.office.word.layout import Layout
from portal_extract.readers.office.word.notes import Notes
from portal_extract.readers.office.word.numbering import Numbering
from portal_extract.readers.office.word.shapes import (
    SHAPE_HOLDERS,
    extent_of,
    is_hidden_shape,
    is_inline,
    shape_content,
)
from portal_extract.readers.office.word.styles import ParagraphLook, RunLook, WordStyles, properties
from portal_extract.readers.office.word.tick_boxes import EMPTY, LARGEST_BOX, tick_mark, with_boxes
from portal_extract.text.locales import ARABIC_LETTERS, ARABIC_MARKS, TATWEEL, ZWNJ
from portal_extract.text.symbols import symbols

_RUN, _TEXT, _RUN_PROPERTIES, _PARAGRAPH_PROPERTIES = W + "r", W + "t", W + "rPr", W + "pPr"
_TRACKED = {W + "del": "tracked deletion", W + "moveFrom": "tracked move, read at its new place"}
_CHARACTERS = {W + "tab": "\t", W + "ptab": " ", W + "cr": "\n", W + "noBreakHyphen": "-"}
_TINY = "text too small to read"
_FIRST_LINE = 12  # points: a box that starts further from the top of its paragraph belongs to another line
_SUBDOCUMENT_LENGTH = 2000  # characters: a guess of one page
_ARABIC_LETTER = re.compile(f"[{ARABIC_LETTERS}{ARABIC_MARKS}{TATWEEL}]")
_REFERENCES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}


class WordDocument(Struct):
    """What all the stories of a file share."""

    findings: Findings
    styles: WordStyles
    numbering: Numbering
    layout: Layout
    notes: dict[str, Notes]
    paragraphs: int = 0  # read so far
    tables: int = 0


class ParagraphContext(Struct, frozen=True):
    """What surrounds a paragraph."""

    table_style: str = ""
    fill: str = ""
    cell_width: float = 0  # in points, if known


class Aside(Struct):
    """A note or text box, read after the paragraph that holds it."""

    blocks: list[Node]
    part: Part
    note_mark: str | None = None
    fill: str = ""
    where: str = ""  # of a note


class ParagraphText(Struct):
    """The text of one element. A paragraph whose mark is deleted or hidden is joined to the next."""

    pieces: list[str] = []
    attached: list[Aside | Element] = []
    page: int | None = None
    anchor: str | None = None
    where: str = ""
    has_struck_text: bool = False
    is_bold: bool = True  # all of its text so far
    is_underlined: bool = True  # the same
    size: float = 0  # of its longest run
    longest_run: int = 0


def unshown(node: Node) -> str:
    """Why a wrapper of runs, paragraphs, rows or cells is not read, if it is not."""
    if node.tag == W + "sdt":
        is_empty = is_on(node.find(f"{W}sdtPr/{W}showingPlcHdr"))
        # A control around other controls keeps this flag while they are filled in.
        return "prompt of an empty content control" if is_empty and node.find(f".//{W}sdt") is None else ""
    return _TRACKED.get(str(node.tag), "")


class RunReader:
    """Reads the paragraphs of one story, in order."""

    def __init__(self, document: WordDocument, part: Part) -> None:
        self._document = document
        self._part = part
        self.fields = Fields(document.findings)
        self._line = ParagraphText()
        self._style = self._table_style = self._fill = ""
        self._script = ""  # whether the last run was raised or lowered
        self._cover = ""  # why the whole paragraph cannot be seen, if it cannot
        self._transcript = document.findings.transcript
        self._dropping = ""
        self._dropped: list[str] = []
        self._small_floats: list[tuple[Node, str]] = []  # of this paragraph, each with its sign if it is a tick box
        self._handlers: dict[object, Callable[[Node, RunLook, str], None]] = {
            W + "fldChar": self._field_character,
            W + "br": self._break,
            W + "sym": self._symbol,
            W + "softHyphen": self._optional_hyphen,
            W + "ruby": self._ruby,
            **dict.fromkeys(SHAPE_HOLDERS, self._shape),
            **dict.fromkeys(_REFERENCES, self._reference),
        }

    @property
    def where(self) -> str:
        return f"paragraph {self._document.paragraphs}"

    def read(
        self, paragraph: Node, look: ParagraphLook, setting: ParagraphContext, line: ParagraphText, cover: str
    ) -> None:
        """`cover` is the reason to drop all of its text, if there is one."""
        self._cover = cover
        if not line.pieces:
            line.where = self.where
        self._line, self._style, self._table_style = line, look.style, setting.table_style
        self._fill = look.fill or setting.fill
        self._children(paragraph)
        if self._small_floats:
            self._place_boxes(look.is_rtl)
        if self._dropped:
            self._record_drop()

    def _children(self, parent: Node) -> None:
        for node in parent:
            tag = node.tag
            if tag == _RUN:
                self._run(node)
            elif tag == _PARAGRAPH_PROPERTIES:
                continue
            elif tag == W + "bookmarkStart":
                if self._line.anchor is None and node.get(W + "name") != "_GoBack":
                    self._line.anchor = node.get(W + "name")
            elif tag in (M + "oMath", M + "oMathPara"):
                self._equation(node)
            elif tag == W + "fldSimple":
                self._simple_field(node)
            elif tag == W + "subDoc":
                self._gap("a subdocument that is kept in another file", _SUBDOCUMENT_LENGTH)
            elif why := unshown(node):
                self._drop(why, "".join([piece.text or "" for piece in node.iter("{*}t", W + "delText")]))
            else:  # links, insertions, content controls, smart tags and the like
                self._children(node)

    def _run(self, run: Node) -> None:
        children = run[:]
        own = children.pop(0) if children and children[0].tag == _RUN_PROPERTIES else None
        look = self._document.styles.run(properties(own), self._style, self._table_style)
        hidden = look.hidden or self._cover or (_TINY if look.is_tiny else look.colour and self._camouflage(look))
        hidden = hidden or (STRUCK if look.is_struck else "")
        for node in children:
            tag = node.tag
            if tag == _TEXT:
                if text := node.text:
                    if not hidden:
                        self._note_look(look, text)
                    self._add(symbols(text, look.font), look.script, hidden)
            elif tag in _CHARACTERS:
                self._add(_CHARACTERS[tag], "", hidden)
            elif tag == W + "instrText":
                self.fields.add_code(node.text or "")
            elif tag == W + "lastRenderedPageBreak":
                self._document.layout.rendered_break()
            elif tag == W + "delText":
                self._drop(_TRACKED[W + "del"], node.text or "")
            elif handler := self._handlers.get(tag):
                handler(node, look, hidden)

    def _note_look(self, look: RunLook, text: str) -> None:
        """Gather the paragraph's style from a visible run."""
        line = self._line
        if len(text) > line.longest_run:
            line.longest_run, line.size = len(text), look.size
        if line.is_bold and not look.is_bold and any(map(str.isalpha, text)):
            line.is_bold = False
        if line.is_underlined and not look.is_underlined and any(map(str.isalpha, text)):
            line.is_underlined = False

    def _camouflage(self, look: RunLook) -> str:
        behind = look.fill or self._fill or self._document.layout.behind(look.colour)
        return camouflaged(behind) if blends(look.colour, behind) else ""

    def _add(self, text: str, script: str, hidden: str) -> None:
        line = self._line
        if self.fields.muted:
            self.fields.add_code(text)
        elif hidden:
            self._drop(hidden, text)
            if hidden == STRUCK:
                line.has_struck_text = True
                if text == "\n":
                    line.pieces.append(text)
            elif not hidden.startswith("hidden"):  # text that is only invisible still takes up room
                line.pieces.append(" ")
        else:
            if self._dropped:
                if self._dropping == STRUCK:
                    text = after_struck("".join(line.pieces[-1:]), "".join(self._dropped), text)
                self._record_drop()
            if line.page is None and not text.isspace():
                line.page = self._document.layout.page
            self._document.layout.has_content = True
            if script or self._script:
                text, self._script = after(line.pieces, text, script, self._script), script
            line.pieces.append(text)
            if self._transcript.enabled:
                self._transcript.keep(text, line.where)

    def _gap(self, what: str, characters: int = 0) -> None:
        self._record_drop()
        self._line.pieces.append(OMISSION)
        self._line.attached.append(self._document.findings.gap(what, self.where, characters=characters))

    def _drop(self, why: str, text: str) -> None:
        """Runs that are dropped one after another, for one reason, are one removal."""
        if why != self._dropping:
            self._record_drop()
        self._dropping = why
        self._dropped.append(text)

    def _record_drop(self) -> None:
        self._document.findings.hide(self.where, self._dropping, "".join(self._dropped).replace("\t", " "))
        self._dropping, self._dropped = "", []

    def _field_character(self, node: Node, look: RunLook, hidden: str) -> None:
        match node.get(W + "fldCharType"):
            case "begin":
                self.fields.begin(node.find(W + "ffData"))
            case "separate":
                self.fields.separate()
            case "end":
                self._end_field(hidden)

    def _simple_field(self, node: Node) -> None:
        self.fields.begin(None)
        self.fields.add_code(node.get(W + "instr", ""))
        if node.find(f".//{_TEXT}") is not None:
            self.fields.separate()
        self._children(node)
        self._end_field("")

    def _end_field(self, hidden: str) -> None:
        drawn = self.fields.end(self.where, is_hidden=bool(hidden) and hidden != STRUCK)
        if drawn is None and not hidden:
            self._gap("a field whose result the file does not store")
        elif drawn:
            self._add(drawn, "", hidden)

    def _break(self, node: Node, look: RunLook, hidden: str) -> None:
        self._add("\n", "", hidden)
        if node.get(W + "type") == "page" and not look.hidden:
            self._document.layout.break_page()

    def _symbol(self, node: Node, look: RunLook, hidden: str) -> None:
        self._add(symbol_of(node), look.script, hidden)

    def _optional_hyphen(self, node: Node, look: RunLook, hidden: str) -> None:
        """Word joins no letters across one, so Persian typists use it as the half-space."""
        if not hidden and self._line.pieces and _ARABIC_LETTER.match(self._line.pieces[-1][-1:]):
            self._add(ZWNJ, "", "")

    def _ruby(self, node: Node, look: RunLook, hidden: str) -> None:
        """The words, and the small print above them."""
        if hidden:
            self._drop(hidden, all_text(node))
        else:
            self._children(node)

    def _equation(self, node: Node) -> None:
        look = self._document.styles.run({}, self._style, self._table_style)
        self._add(equation(node), "", look.hidden or self._cover)
        for why, text in unshown_terms(node):
            self._drop(why, text)

    def _shape(self, node: Node, look: RunLook, hidden: str) -> None:
        if look.hidden:
            self._drop(look.hidden, all_text(node))
        elif not self.fields.muted and not self._read_tick_box(node):
            self._document.layout.has_content = True
            self._record_drop()
            needs_omission = node.tag == W + "object" or node.find(WP + "inline") is not None
            for item in shape_content(node, self._part, self._document.findings, self.where):
                if isinstance(item, Element):
                    self._line.pieces += [OMISSION] if needs_omission else []
                    needs_omission = False
                    self._line.attached.append(item)
                else:
                    fill = self._document.layout.behind_text_box(item)
                    self._line.attached.append(Aside(list(item), self._part, fill=fill))

    def _read_tick_box(self, holder: Node) -> bool:
        """Tell whether the shape is one. One that floats waits for the end of the paragraph."""
        if not len(holder) or is_hidden_shape(shape := holder[-1]) or not 0 < max(extent_of(shape)) <= LARGEST_BOX:
            return False
        mark = tick_mark(shape, self._document.layout.palette)
        if not is_inline(holder):
            self._small_floats.append((shape, mark))
        elif mark:
            self._add(mark, "", self._cover)
        return bool(mark)

    def _place_boxes(self, is_rtl: bool) -> None:
        floats, self._small_floats = self._small_floats, []
        findings, line = self._document.findings, self._line
        # Offsets count from the left, except in what LibreOffice converts: there, from where the line starts.
        floats.sort(key=lambda item: position_of(item[0])[0].offset or 0, reverse=is_rtl and not findings.converted)
        marks = [mark for _, mark in floats]
        if not any(marks):
            return
        tops = [position_of(shape)[1].in_paragraph for shape, _ in floats]
        is_on_first_line = all(top is not None and abs(top) < _FIRST_LINE for top in tops)
        # Another small shape may be a tick that is drawn over a box.
        is_sure = all(marks) and is_on_first_line and not self._cover
        if is_sure and (text := with_boxes("".join(line.pieces), marks)):
            line.pieces, line.page = [text], line.page or self._document.layout.page
            self._transcript.keep(" ".join(marks), line.where)
        elif set(marks) == {EMPTY}:
            findings.drop("ornament", self.where, "empty tick boxes whose words are not known", " ".join(marks))
        else:
            line.attached.append(findings.gap("tick boxes, of which some may be ticked", self.where))

    def _reference(self, node: Node, look: RunLook, hidden: str) -> None:
        notes = self._document.notes[_REFERENCES[str(node.tag)]]
        # A custom mark is ordinary text, both after the reference and at the start of the note.
        mark = "" if is_true(node.get(W + "customMarkFollows")) else notes.next_number()
        if look.hidden or self.fields.muted:
            return
        blocks, where = notes.take(node.get(W + "id")), f"{notes.kind} {node.get(W + 'id')}"
        if hidden == STRUCK:  # the note belongs to wording that is not in force
            self._record_drop()
            self._document.findings.hide(where, STRUCK, " ".join(map(all_text, blocks)))
        else:
            self._add(note_reference(self._line.pieces, mark), "", "")
            self._line.attached.append(Aside(blocks, notes.part, mark, where=where))
