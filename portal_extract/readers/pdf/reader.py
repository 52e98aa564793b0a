"""Reading a whole PDF: its embedded text first, then whatever must be repaired or recognised."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct

from portal_extract.errors import DocumentError
from portal_extract.extraction.workers import report_progress
from portal_extract.model import Box, Options, Reading
from portal_extract.readers.ocr import tesseract
from portal_extract.readers.pdf.content.file import PdfFile
from portal_extract.readers.pdf.content.page_content import Drawing
from portal_extract.readers.pdf.content.visibility import INVISIBLE_MODE
from portal_extract.readers.pdf.fonts import repair
from portal_extract.readers.pdf.fonts.census import FontCensus
from portal_extract.readers.pdf.geometry import box_of, union
from portal_extract.readers.pdf.layout.document import condense, lay_out
from portal_extract.readers.pdf.page import PdfPage, Unit, UnreadArea
from portal_extract.readers.pdf.page_text import PageText
from portal_extract.readers.pdf.parallel import map_pages
from portal_extract.readers.pdf.pictures.content import Print, find_print
from portal_extract.readers.pdf.pictures.merging import merge, text_layer
from portal_extract.readers.pdf.pictures.regions import Region, find_regions, is_page_sized, mark_covers, mark_repeated
from portal_extract.readers.pdf.scanned import recognise_pdf_page, refuse_if_illegible
from portal_extract.reasons import Reason


class _Result(Struct):
    text: PageText
    regions: list[Region] = []  # of its pictures and drawings, until they are accounted for


def read_file(file: PdfFile, options: Options) -> Reading:
    results = _read_embedded(file)
    _read_pictures(file, results, options)
    reading = lay_out([result.text for result in results], file.limits, file.producer)
    reading.title, reading.language, reading.updated, reading.created = file.metadata()
    reading = refuse_if_illegible(reading)
    reading.problem = repair.unknown_fonts_problem(reading) or reading.problem
    return reading


def _read_embedded(file: PdfFile) -> list[_Result]:
    results: dict[int, _Result] = {}
    done = 0
    for index, result in repair.read_with_repairs(_embedded_page, file):
        done += index not in results and not _may_be_scan(result)
        results[index] = result
        report_progress(done, len(file.pages))
    return [results[index] for index in range(len(file.pages))]


def _embedded_page(file: PdfFile, index: int) -> tuple[_Result, FontCensus]:
    drawing, census = Drawing(file, index), FontCensus()
    page = drawing.page()
    census.add(file.fonts, page)
    text = condense(page)
    return _Result(text, find_regions(drawing.canvas, text)), census


def _may_be_scan(result: _Result) -> bool:
    return any(is_page_sized(region, result.text) for region in result.regions)


def _read_pictures(file: PdfFile, results: list[_Result], options: Options) -> None:
    """Account for every picture and drawing: as recognised text, as a logged ornament or as an unread area."""
    pages = [(result.text, result.regions) for result in results]
    mark_repeated(pages)
    mark_covers(pages)
    pending: dict[int, list[Region]] = {}
    for index, result in enumerate(results):
        if all(region.ornament for region in result.regions):
            page = result.text.page
            page.removed += [page.removal("ornament", region.ornament, "", region.box) for region in result.regions]
        else:
            pending[index] = result.regions
    scanned = sum(_may_be_scan(results[index]) for index in pending)
    job = partial(_page_with_pictures, options, pending)
    done = len(results) - scanned
    for result in map_pages(job, file, list(pending), slow=scanned > 1):
        index = result.text.page.number - 1
        report_progress(done := done + _may_be_scan(results[index]), len(results))
        results[index] = result


def _page_with_pictures(options: Options, regions: dict[int, list[Region]], file: PdfFile, index: int) -> _Result:
    drawing = Drawing(file, index)
    text = condense(drawing.page())
    if not (wanted := find_print(drawing, text, regions[index])):
        return _Result(text)
    layer = text_layer(drawing, wanted)
    # Without the recogniser, a scanner's own reading is the only one, and nothing confirms its numbers.
    layer_alone = [] if tesseract.is_installed() else layer
    for unit in layer_alone:
        unit.doubtful = any(map(str.isdigit, unit.text))
    page = drawing.page(layer_alone)
    page.removed += [found for found in text.page.removed if found.kind == "ornament"]
    page.unread = text.page.unread
    if not layer_alone:
        _log_text_layer(page, layer)
        page = _with_recognised(page, wanted, partial(recognise_pdf_page, file.data, index, options, layer=layer))
    return _Result(condense(page))


def _with_recognised(page: PdfPage, wanted: list[Print], recognise: Callable[[Box | None], PdfPage]) -> PdfPage:
    """A scan is read once as a whole, and other pictures one by one."""
    is_whole = any(region.is_scan or region.box == (0, 0, page.width, page.height) for region in wanted)
    for part in [wanted] if is_whole else [[region] for region in wanted]:
        try:
            recognised = recognise(None if is_whole else page.displayed(part[0].box))
        except DocumentError as error:
            if error.reason != Reason.OCR_UNAVAILABLE or any(region.is_scan and region.is_content for region in part):
                raise
            page.unread += [UnreadArea(region.box, "a picture of text, and OCR is not installed") for region in part]
        else:
            page = merge(page, recognised, part)
    return page


def _log_text_layer(page: PdfPage, layer: list[Unit]) -> None:
    """As one removal, and not one for each of its words."""
    if not layer:
        return
    words = " ".join(found.text for found in page.removed if found.why == INVISIBLE_MODE)
    page.removed = [found for found in page.removed if found.why != INVISIBLE_MODE]
    page.removed.append(page.removal("hidden", "the scanner's own OCR layer", words, union(map(box_of, layer))))
