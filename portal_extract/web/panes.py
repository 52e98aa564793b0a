"""What the two panes of the evidence view show."""

from collections.abc import Callable
from typing import NamedTuple

from flask import url_for

from portal_extract.audit.history import Evidence
from portal_extract.audit.query import SearchQuery
from portal_extract.errors import DocumentError
from portal_extract.extraction.cache_key import extractor_version
from portal_extract.model import Content, Element, Problem, Removal
from portal_extract.readers import containers, formats
from portal_extract.web import pictures, portions
from portal_extract.web.context import in_worker, number_argument, store, text_argument
from portal_extract.web.typesetting import jpeg_address

PAGE_TYPES = (formats.HTML, *containers.WEB_DOCUMENTS)
_LISTED_DROPS = 400


class ShownPage(NamedTuple):
    address: str
    width: float
    height: float


class Selection(NamedTuple):
    """What the address selects. Each counts from 1."""

    element: int | None
    row: int | None
    drop: int | None


class Panes(NamedTuple):
    snapshot: int
    media_type: str
    language: str | None
    problem: Problem | None
    blocks: list[portions.ShownBlock]
    drops: list[tuple[int, Removal]]  # each with its number, from 1
    number: int  # of the portion or the page, from 1
    portions: int
    selected: Selection
    kept: int
    dropped: int
    kinds: set[str]  # of the marks that the source has
    find_words: Callable[[str], list[tuple[int, int]]]  # of the search that led here
    frame: str | None = None  # the address of the marked source
    image: ShownPage | None = None
    remark: str | None = None  # about the source pane
    has_bytes: bool = True

    @property
    def is_page(self) -> bool:
        return self.media_type in PAGE_TYPES


def stored_panes(snapshot: int, extraction: int | None, evidence: Evidence) -> Panes:
    media_type, extracted = evidence.snapshot.media_type, evidence.extracted
    problem = extracted.problem if extracted else None
    panes = text_panes(snapshot, media_type, evidence.content, evidence.removed, problem)
    if why := store().why_missing(snapshot):
        return panes._replace(remark=f"The source cannot be shown: {why}.", has_bytes=False)
    if media_type in pictures.DRAWN_TYPES:
        return _with_image(panes, evidence)
    if media_type == formats.OTHER:
        return panes._replace(remark="This type of file cannot be shown here. Download it to compare.")
    if not extracted and formats.is_document(media_type) and media_type != "text/css":
        panes = panes._replace(remark="No text was taken from this. The marks show what would be, with no rule.")
    elif extracted and extracted.extractor != extractor_version(media_type):
        remark = "Another release read this. The marks in the source are this release's, and may differ from the text."
        panes = panes._replace(remark=remark)
    shown = {} if panes.is_page else _first_shown(panes)._asdict()
    return panes._replace(frame=url_for("evidence.source", snapshot=snapshot, extraction=extraction, **shown))


def _first_shown(panes: Panes) -> Selection:
    if any(panes.selected) or not panes.blocks or panes.number == 1:
        return panes.selected
    first = panes.blocks[0]
    return Selection(first.number, first.rows[0] + 1 if first.rows else None, None)


def text_panes(
    snapshot: int, media_type: str, content: Content, removed: list[Removal], problem: Problem | None
) -> Panes:
    """With the portion that the request asks for, and no source yet."""
    elements, query = content.elements, text_argument("q")
    parts, selected = portions.by_length(elements), _selected(elements, removed)
    holding = (
        number
        for number, part in enumerate(parts, 1)
        for block in part
        if block.number == selected.element and (not selected.row or selected.row - 1 in block.rows)
    )
    number = min(number_argument("part", least=1) or next(holding, 1), len(parts))
    first_drop = ((selected.drop or 1) - 1) // _LISTED_DROPS * _LISTED_DROPS
    return Panes(
        snapshot=snapshot,
        media_type=media_type,
        language=content.language,
        problem=problem,
        blocks=parts[number - 1],
        drops=list(enumerate(removed[first_drop : first_drop + _LISTED_DROPS], first_drop + 1)),
        number=number,
        portions=len(parts),
        selected=selected,
        kept=len(elements),
        dropped=len(removed),
        kinds={*(removal.kind for removal in removed), *["gap"] * bool(content.gaps)},
        find_words=SearchQuery(query).marks if query else lambda text: [],
    )


def _selected(elements: list[Element], removed: list[Removal]) -> Selection:
    """A link names an element, a dropped fragment, or a section and the page that it means."""
    if (drop := number_argument("drop", least=1)) and drop <= len(removed):
        return Selection(None, None, drop)
    if (number := number_argument("element", least=1)) and number <= len(elements):
        row = number_argument("row", least=1)
        return Selection(number, row if row and row <= len(elements[number - 1].rows or ()) else None, None)
    section, near = text_argument("section"), number_argument("near")
    within = [number for number, element in enumerate(elements, 1) if section and element.section == section]
    number = next((number for number in within if elements[number - 1].page == near), within[0] if within else None)
    return Selection(number, None, None)


def _selected_page(panes: Panes, evidence: Evidence) -> int | None:
    number, row, drop = panes.selected
    if drop:
        return evidence.removed[drop - 1].page
    if not number:
        return None
    element = evidence.content.elements[number - 1]
    if row and row <= len(element.boxes):
        return element.boxes[row - 1].page
    pages = {piece.page for piece in element.boxes}
    return near if (near := number_argument("near")) in pages else element.page


def _with_image(panes: Panes, evidence: Evidence) -> Panes:
    page = number_argument("part", least=1) or _selected_page(panes, evidence) or 1
    data = store().source(panes.snapshot).data
    try:
        picture = in_worker(pictures.page_picture, data, panes.media_type, page, evidence.options.limits)
    except DocumentError as error:
        return panes._replace(remark=f"It cannot be shown here: {error}")
    page = min(page, picture.pages)
    return panes._replace(
        blocks=portions.of_page(evidence.content.elements, page),
        drops=[(number, removal) for number, removal in enumerate(evidence.removed, 1) if (removal.page or 1) == page],
        number=page,
        portions=picture.pages,
        image=ShownPage(jpeg_address(picture.jpeg), picture.width, picture.height),
    )
