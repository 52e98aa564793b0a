"""Pictures and embedded objects. Each is read, logged as an ornament, or marked as a gap."""

import io
import re
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from portal_extract.errors import DocumentError
from portal_extract.extraction.workers import report_progress
from portal_extract.model import MAX_UNREAD_SHARE, Element, Gap, Reading, Removal
from portal_extract.readers.office.drawing.images import (
    crop_of,
    is_ruled_table,
    metafile_draws_text,
    shown_part,
    tallest_band,
)
from portal_extract.readers.office.ooxml.findings import Findings
from portal_extract.readers.office.ooxml.markup import Node, R
from portal_extract.readers.office.ooxml.package import Part
from portal_extract.readers.office.transcript import SourcePicture
from portal_extract.reasons import Reason

if TYPE_CHECKING:
    from PIL.Image import Image

# Where a picture stands. At the top of a document it may be a letterhead. In a later table it is data, however small.
Standing = Literal["top", "cell", "flow"]

_PAGE_AREA = 150_000  # square points: three tenths of an A4 page
_TYPED_BESIDE_A_SCAN = 10  # elements: a file with more is a typed document, and its pictures are illustrations
_LOGO_SIDE = 130  # points: logos and stamps are at most this wide and high
_WIDEST_LOGO = 2 * _LOGO_SIDE  # with a name beside it
_LINE_HEIGHT = 24  # points: a lower picture can stand for a word or a number in a sentence
_NARROWEST_TABLE = 50  # points: two columns of print need more
_WORD_SHAPE = 1.5  # width to height; an icon is squarer
_NAME_WORDS = 12  # at most, in the name of an organisation in two languages
_SURE, _PHRASE = 0.9, 3  # the confidence and the words of a passage that stands by itself
_NUMBER = re.compile(r"\d[\d.,٫٬]*")
_RULE_HEIGHT = 8  # points: no line of text fits in less
_THUMBNAIL_SIDE = 900  # pixels
# Objects of these programs are pictures, so their preview shows all that they hold.
_PICTURE_PROGRAMS = ("pbrush", "paint.", "msphotoed", "photoshop", "coreldraw", "ms_clipart", "soundrec", "staticdib")
_OBJECT_NAMES = {"equation": "equation", "excel": "worksheet", "word": "document", "visio": "diagram"}


class Extent(NamedTuple):
    """The size at which something is shown, in points. Zero if the file does not say."""

    width: float = 0
    height: float = 0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def is_logo_sized(self) -> bool:
        """Small, and not so low and wide that it may be a word."""
        return 0 < max(self) <= _LOGO_SIDE and (self.height > _LINE_HEIGHT or self.width < _WORD_SHAPE * self.height)


def is_picture_object(program: str) -> bool:
    return program.lower().startswith(_PICTURE_PROGRAMS)


def object_gap(program: str, where: str, extent: Extent, findings: Findings, *, is_icon: bool) -> Element:
    """An object that another program draws, such as an old equation."""
    if is_icon:
        return findings.gap("an attached file", where)
    name = _OBJECT_NAMES.get(program.partition(".")[0].lower(), "object")
    return findings.gap(f"an embedded {name}", where, area=extent.area)


def read_picture(
    image: Node, owner: Part, where: str, extent: Extent, findings: Findings, standing: Standing = "flow"
) -> list[Element]:
    """The elements that stand for an a:blip or a v:imagedata."""
    part, crop = owner.target(image.get(R + "embed") or image.get(R + "id")), crop_of(image)
    findings.picture_count += 1
    where = f"{where}, picture {findings.picture_count}"
    if findings.transcript.enabled:
        # Recognition is slow, and the evidence view has its stored result under this `where`.
        findings.transcript.add(SourcePicture(where, _thumbnail(part, crop, findings)))
        return []
    key = (part.name, crop)
    is_repeat = key in findings.picture_readings
    if not is_repeat:
        findings.picture_readings[key] = _read(part, crop, extent, findings, standing)
        report_progress(findings.picture_count, findings.picture_count + 1)
    reading = findings.picture_readings[key]
    if is_repeat and extent.area >= _PAGE_AREA:
        findings.log("ornament", where, "a page-sized picture that repeats, such as a letterhead", "")
        return []
    for removal in reading.removed:
        findings.log(removal.kind, where, removal.why, removal.text)
    gaps, area = iter(reading.gaps), extent.area * reading.unread_share / max(len(reading.gaps), 1)
    elements = [
        findings.gap(next(gaps).reason, where, area=area)
        if element.type == "Gap"
        else replace(element, page=findings.page, box=None, boxes=(), where=where)
        for element in reading.elements
    ]
    typed = (element for element in findings.elements if element.confidence is None)
    if extent.area < _PAGE_AREA or next(islice(typed, _TYPED_BESIDE_A_SCAN, None), None):
        for element in elements:  # the large labels of a diagram are not headings of the document
            element.style = UNSET
            if element.type == "Title":
                element.type, element.level = "NarrativeText", 0
    return elements


def note_recognition(whole: Element, parts: list[Element]) -> None:
    """A table or note that takes in recognised text also takes its lowest confidence and its doubtful numbers."""
    whole.confidence = min((part.confidence for part in parts if part.confidence is not None), default=None)
    whole.doubtful = tuple(number for part in parts for number in part.doubtful)


def _unread(what: str) -> Reading:
    gap = Gap(what)
    return Reading([gap.element()], gaps=[gap], unread_share=1)


def _ornament(why: str, text: str = "") -> Reading:
    return Reading(removed=[Removal("ornament", "", why, text)])


def _read(part: Part, crop: tuple[float, ...], extent: Extent, findings: Findings, standing: Standing) -> Reading:
    if 0 < min(extent) < _RULE_HEIGHT:
        return _ornament("a rule or a bullet")
    data = part.data() if part.exists else b""
    picture = shown_part(data, crop, part.name, findings.limits)
    if picture is None:
        if 0 < max(extent) <= _LOGO_SIDE and not metafile_draws_text(data):
            return _ornament("a small picture, such as a logo")
        return _unread("a drawing that may hold text" if data else "a picture that is linked from outside the file")
    reading = _judged(_recognise(picture, extent, findings), picture, extent, standing)
    has_text = any(item.text for items in (reading.elements, reading.removed) for item in items)
    if has_text and findings.original and not findings.original.holds(data):
        return _unread("a picture that may be linked from outside the file")
    return reading


def _recognise(picture: "Image", extent: Extent, findings: Findings) -> Reading:
    from portal_extract.readers.pdf.scanned import read_picture as recognise

    if extent.width:
        picture.info["dpi"] = (72 * picture.width / extent.width,) * 2
    try:
        return recognise(picture, findings.options)
    except DocumentError as error:
        if error.problem.reason != Reason.OCR_UNAVAILABLE or extent.area >= _PAGE_AREA:
            raise
        return _unread("a picture that may hold text, and OCR is not installed")


def _judged(reading: Reading, picture: "Image", extent: Extent, standing: Standing) -> Reading:
    """What was recognised, unless the picture is an ornament or too little of it is legible."""
    text = " ".join(element.text for element in reading.elements if element.type != "Gap")
    is_table = not 0 < extent.width < _NARROWEST_TABLE and is_ruled_table(picture)
    is_data = is_table or (standing == "cell" and bool(text))
    is_logo = not is_data and _may_be_logo(text, extent, standing, is_legible=not reading.gaps)
    if reading.elements and is_logo:
        return _ornament("a logo, stamp or letterhead", text)
    if reading.unread_share > MAX_UNREAD_SHARE or 2 * len(reading.gaps) > len(reading.elements):
        return _legible_part(reading) if text else _unread(reading.gaps[0].reason)
    if reading.elements:
        return reading
    if is_table or _may_hold_missed_text(picture, extent, standing, is_logo=is_logo):
        return _unread("a picture that may hold text")
    return _ornament("a picture in which no text was found")


def _legible_part(reading: Reading) -> Reading:
    """One gap, and the passages that are sure. The scraps of a diagram or a blurred picture would mislead."""
    found = _unread("a picture whose text is partly illegible")
    for element in (element for element in reading.elements if element.type != "Gap"):
        if (element.confidence or 0) >= _SURE and len(element.text.split()) >= _PHRASE and not element.rows:
            found.elements.append(element)
        else:
            why = "recognised in a partly illegible picture, and not trusted"
            found.removed.append(Removal("furniture", "", why, element.text))
    return found


def _may_be_logo(text: str, extent: Extent, standing: Standing, *, is_legible: bool) -> bool:
    is_name = len(text.split()) <= _NAME_WORDS and len(_NUMBER.findall(text)) <= 1  # a logo may show one year
    is_wide_logo = is_legible and extent.width <= _WIDEST_LOGO
    is_banner = _LINE_HEIGHT < extent.height <= _LOGO_SIDE and (standing == "top" or is_wide_logo)
    return is_name and (extent.is_logo_sized or is_banner)


def _may_hold_missed_text(picture: "Image", extent: Extent, standing: Standing, *, is_logo: bool) -> bool:
    from portal_extract.readers.ocr.triage import may_hold_text

    if not extent.is_logo_sized and 0 < extent.width <= _WIDEST_LOGO and extent.height <= _LINE_HEIGHT:
        return True  # one short number is too little for the recogniser, and for its quick test for print
    # In a cell even a small picture may be a figure, unless its ink is too tall for a line: then it is clip art.
    may_be_figure = standing == "cell" and tallest_band(picture) * extent.height <= _LINE_HEIGHT
    return (may_be_figure or not is_logo) and may_hold_text(picture)


def _thumbnail(part: Part, crop: tuple[float, ...], findings: Findings) -> bytes | None:
    data = part.data() if part.exists else b""
    picture = shown_part(data, crop, part.name, findings.limits)
    if picture is None or (findings.original and not findings.original.holds(data)):
        return None
    picture.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    written = io.BytesIO()
    picture.save(written, "JPEG", quality=80)
    return written.getvalue()
