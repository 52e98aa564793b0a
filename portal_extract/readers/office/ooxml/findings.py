"""What the reading of one file has found so far."""

from collections.abc import Callable

from msgspec import Struct

from portal_extract.model import Element, Gap, Limits, Options, Problem, Reading, Removal, RemovalKind
from portal_extract.readers.office.ooxml.budget import Budget
from portal_extract.readers.office.ooxml.markup import VML, A, all_text, contains
from portal_extract.readers.office.ooxml.own_pictures import OriginalFile
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.transcript import SourcePiece, Transcript, removed_piece
from portal_extract.text.symbols import UNKNOWN

STRUCK = "struck out"
# Stands for unread content inside a sentence or a table cell. The Gap element follows the paragraph or table.
OMISSION = "[…]"
PICTURE_TAGS = (A + "blip", VML + "imagedata")
# To weigh a gap against the text, this many square points count as one character. An A4 page then holds 2,000.
_AREA_PER_CHARACTER = 160
_SMALLEST_GAP = 5  # characters: a number or a sign


class Findings(Struct, eq=False):
    options: Options
    budget: Budget
    transcript: Transcript
    original: OriginalFile | None  # the file as it came, if LibreOffice converted it
    read_merged: Callable[[Part], Reading | None]  # reads a file inside this one
    number_styles: dict[str, str] = {}  # what the formats of list numbers stand for, where conversion changed them
    page: int | None = None  # being read
    elements: list[Element] = []
    removed: list[Removal] = []
    gaps: list[Gap] = []
    problem: Problem | None = None
    title: str | None = None  # that only its running header gives
    picture_count: int = 0
    picture_readings: dict[tuple[object, ...], Reading] = {}
    _unread: float = 0  # characters

    @property
    def limits(self) -> Limits:
        return self.options.limits

    @property
    def converted(self) -> bool:
        """LibreOffice then put today's date into date fields."""
        return self.original is not None

    def hide(self, where: str, why: str, text: str) -> None:
        self.drop("struck" if why == STRUCK else "hidden", where, why, text)

    def furniture(self, where: str, why: str, text: str) -> None:
        self.drop("furniture", where, why, text)

    def drop(self, kind: RemovalKind, where: str, why: str, text: str) -> None:
        """Log a removal, and mark it at the present place of the transcript."""
        if (removal := self.log(kind, where, why, text)) and self.transcript.enabled:
            self.transcript.add_piece(removed_piece(removal, text))

    def log(self, kind: RemovalKind, where: str, why: str, text: str) -> Removal | None:
        """Log a removal that the caller marks. Only an ornament may have no text."""
        if not (text := text.strip()) and kind != "ornament":
            return None
        self.budget.spend(len(text), "the dropped text")
        self.removed.append(Removal(kind, where, why, text, self.page))
        return self.removed[-1]

    def furniture_parts(self, owner: Part, why: str, *kinds: str) -> None:
        """Log the text and pictures of related parts that are not the document's own, such as comments."""
        for part in owner.related(*kinds):
            if part.exists:
                root = part.xml()
                for node in list(root.iter("{*}comment", "{*}cm", "{*}threadedComment")) or [root]:
                    self.furniture(part.name, why, all_text(node))
                if contains(root, *PICTURE_TAGS):
                    self.drop("ornament", part.name, f"picture in a {why}", "")

    def gap(self, what: str, where: str, *, area: float = 0, characters: int = 0) -> Element:
        """Content that a reader sees and we cannot read. The caller puts the element where the content was."""
        # The place is named without the page, since Word's page numbers may turn out to be unknown.
        self.gaps.append(Gap(what, where=where))
        self._unread += max(area / _AREA_PER_CHARACTER, characters, _SMALLEST_GAP)
        element = self.gaps[-1].element()
        element.page = self.page
        if self.transcript.enabled:
            self.transcript.add_piece(SourcePiece(element.text, "gap", where))
        return element

    def mark_unknown_signs(self) -> None:
        """Put a gap after each element with a sign that could not be read: it may be a tick, a digit or a ≤."""
        elements, self.elements = self.elements, []
        for element in elements:
            self.elements.append(element)
            if UNKNOWN in element.text:
                self.page = element.page
                signs = element.text.count(UNKNOWN)
                self.elements.append(self.gap("an unknown sign", element.where or "", characters=signs))

    def unread_share(self) -> float:
        if not self.gaps:
            return 0
        return self._unread / (self._unread + sum(len(e.text) for e in self.elements if e.type != "Gap"))

    def merged_document(self, part: Part, where: str) -> list[Element]:
        """The elements of a document that Word merges in as it opens the file."""
        reading = self.read_merged(part)
        if reading is None:
            return [self.gap("a merged document of an unknown type", where, characters=len(part.data()))]
        self.problem = self.problem or reading.problem
        for element in reading.elements:
            element.page, element.where = self.page, part.name
        self.gaps += [Gap(gap.reason, where=part.name) for gap in reading.gaps]
        self._unread += reading.unread_share * sum(len(element.text) for element in reading.elements)
        self.transcript.add_elements("merged document", reading.elements)
        for removal in reading.removed:
            self.drop(removal.kind, f"{part.name}: {removal.where}", removal.why, removal.text)
        return reading.elements
