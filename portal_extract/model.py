"""The records that pass between the layers."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from portal_extract.reasons import Obsolete, Reason, Status

ElementType = Literal["Title", "NarrativeText", "ListItem", "Table", "CodeSnippet", "Footnote", "Gap"]
RemovalKind = Literal["hidden", "furniture", "rule", "struck", "ornament", "teaser", "volatile"]
# Text outside the main, in furniture, or dropped by a rule; in either of the first two, a few words with no figure or
# with one; an unread picture.
PassageKind = Literal["outside", "aside", "rule", "label", "figure", "picture"]
# Left, top, right, bottom, in points from the top left corner of the page as displayed.
Box = tuple[float, float, float, float]
Positive = Annotated[int, Meta(gt=0)]
MEGABYTE = 1024 * 1024
# With more than this unread, the rest would mislead as the text of the document.
MAX_UNREAD_SHARE = 0.25


class PageBox(Struct, frozen=True, gc=False):
    """Where one piece of an element, or one row of a table, stands."""

    page: int
    box: Box
    start: int = 0  # where the piece or row begins in the element's `text`


class Gap(Struct, frozen=True, gc=False):
    """Content that a reader sees and that could not be read."""

    reason: str  # what it is, as in "a picture that may hold text"
    page: int | None = None
    box: Box | None = None
    where: str | None = None  # its place in a document that has no fixed pages

    def element(self) -> "Element":
        """The element that stands where the content was."""
        place = f"page {self.page}" if self.page else self.where
        boxes = (PageBox(self.page, self.box),) if self.page and self.box else ()
        text = f"[unread: {self.reason}, {place}]" if place else f"[unread: {self.reason}]"
        return Element("Gap", text, self.page, box=self.box, boxes=boxes, where=self.where)


class TextStyle(Struct, frozen=True, gc=False):
    """How a paragraph is set. It tells a heading from body text where the author used no heading style."""

    bold: bool = False  # all of its letters
    size: float = 0  # of its main text, in points; 0 if unknown
    centred: bool = False
    coloured: bool = False  # all of it, in a colour that is no shade of grey
    underlined: bool = False  # all of it


class Element(Struct, gc=False):
    """One block of text, in reading order."""

    type: ElementType
    text: str  # as displayed, with its marker; a Table's is made from its rows
    page: int | None = None
    section: str = ""
    anchor: str | None = None
    level: int = 0  # a Title's rank or a ListItem's depth, from 1
    marker: str = ""  # the list marker or number that `text` starts with
    rows: list[list[str]] | None = None  # rectangular, first-read cell first
    header_rows: int = 0
    box: Box | None = None
    confidence: float | None = None  # 0 to 1, for recognised text
    doubtful: tuple[str, ...] = ()  # numbers and words that may be wrong: check them against the page
    boxes: tuple[PageBox, ...] = ()  # of each piece, or of each row of a table; `page` and `box` are the first
    where: str | None = None  # its place where there are no boxes: a CSS path, "paragraph 12", "Fees!A3:C9"
    division: str | None = None  # the kind of numbered division that it opens, such as "chapter" or "article"
    number: str | None = None  # of that division, in plain digits however it is written: "109", "5 bis", "4.2"
    article: str | None = None  # the number of the article that holds it
    # These go from a reader to `compose`, which unsets them: they are in no record.
    style: TextStyle | UnsetType = UNSET
    from_layout: bool | UnsetType = UNSET  # a reader put it together from lines on a page

    @property
    def authored(self) -> bool:
        """Whether its type and its bounds are the author's own, as in HTML and Word, and no reader's inference."""
        return not self.from_layout


class Removal(Struct, gc=False):
    """A dropped fragment that held text."""

    kind: RemovalKind
    where: str
    why: str
    text: str
    page: int | None = None
    box: Box | None = None


class Passage(Struct, frozen=True, gc=False):
    """Text that a page shows and does not deliver."""

    kind: PassageKind
    where: str  # a selector: the rule's own, if a rule drops it
    text: str
    is_exception: bool = False  # it opens like one, and nothing says that its loss is meant


class Problem(Struct, frozen=True):
    reason: Reason
    message: str


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """Sizes past which input is refused, set above what portals hold."""

    download_mb: Positive = 200  # also after HTTP decompression
    unzipped_mb: Positive = 1000
    html_mb: Positive = 50
    nesting: Positive = 400
    stylesheet_mb: Positive = 10
    import_depth: Positive = 16
    table_span: Positive = 1000
    table_cells: Positive = 5_000_000
    pdf_pages: Positive = 5000
    page_objects: Positive = 2_000_000  # the glyphs and drawing instructions of one PDF page
    page_megapixels: Positive = 150
    seconds: Positive = 180  # per document; each finished page of a PDF or scan restarts the clock
    url_length: Positive = 16_384


class Options(Struct, frozen=True):
    """All of the config that extraction reads."""

    main: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    panels: tuple[str, ...] = ()  # a preset's keep: shown if their ancestors are, unlike what a rule keeps
    platform_drop: tuple[str, ...] = ()  # those of `drop` that are a preset's: what they take is no lost prose
    title: str | None = None  # selector of a heading that the platform puts outside the main
    date: str | None = None  # selector of the element that holds the date of the last update
    languages: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)


class Sheet(Struct, frozen=True):
    """A page's stylesheet or picture, as fetched. With no data and no problem it is skipped, as a missing one is."""

    url: str  # after redirects: the base of its imports
    data: bytes | None = None
    content_type: str = ""
    sha256: str = ""
    problem: str | None = None  # why it cannot be read, with the config line that would mend it

    @property
    def is_picture(self) -> bool:
        return self.content_type.startswith("image/")


class Source(Struct, frozen=True):
    """All the bytes that extraction reads."""

    url: str  # http(s) or file
    data: bytes
    content_type: str = ""  # the header; trusted for the charset, never over the bytes
    sheets: dict[str, Sheet] = {}  # by the URL that the page or an @import names


class Reading(Struct):
    """What a reader found. With a `problem` its elements are evidence for review, never delivered."""

    elements: list[Element] = []
    removed: list[Removal] = []
    title: str | None = None  # as declared: the window's title, or a file's properties
    language: str | None = None  # as declared
    updated: str | None = None  # the date as the document gives it, in any calendar or spelling
    updated_from: Literal["metadata", "selector"] = "metadata"
    created: str | None = None  # when the file was made, by its metadata
    selector: str | None = None  # of the main that was read
    hidden_links: list[str] = []  # absolute URLs that only hidden content inside the main links to
    left_out: list[Passage] = []
    problem: Problem | None = None
    gaps: list[Gap] = []  # each also stands in `elements`
    unread_share: float = 0.0  # the reader's estimate of how much of the content lies in gaps, from 0 to 1


class Content(Struct):
    """The deliverable part of an extraction."""

    elements: list[Element]
    title: str | None = None
    language: str | None = None
    updated_at: str | None = None
    updated_from: str | None = None
    gaps: list[Gap] = []
    # By path, what a section's id is made from: numbers rather than wording. Format 1 has none, and uses the path.
    section_keys: dict[str, str] = {}


class Document(Struct):
    """The public record of one page or file."""

    source: str
    status: Status
    reason: Reason | None = None
    message: str | None = None
    media_type: str | None = None
    title: str | None = None
    language: str | None = None
    updated_at: str | None = None
    updated_from: str | None = None
    access_level: str | None = None
    fetched_at: str | None = None
    sha256: str | None = None
    text_sha256: str | None = None
    rule: str | None = None
    selector: str | None = None
    obsolete: Obsolete | None = None  # why it is no longer in force
    complete: bool = True  # false when there are gaps
    gaps: list[Gap] = []
    text: str = ""
    markdown: str = ""
    elements: list[Element] = []
