"""Fonts whose maps cannot be believed: checked against what the page shows, and repaired."""

from typing import NamedTuple

from portal_extract.errors import DocumentError, refusal
from portal_extract.model import Options, Problem
from portal_extract.readers.pdf.file import PdfFile
from portal_extract.readers.pdf.fonts import Repairs
from portal_extract.readers.pdf.ocr import scans
from portal_extract.readers.pdf.ocr.census import Census
from portal_extract.readers.pdf.page import Page
from portal_extract.reasons import Reason


class Outcome(NamedTuple):
    repairs: Repairs  # the right text of each code that a map gets wrong
    beyond_repair: dict[int, str]  # the pages that must be recognised whole, by index, each with the font to blame


def repair(file: PdfFile, census: Census, options: Options) -> Outcome:
    """A file that shows no sign of a wrong map is never recognised."""
    odd = {font for font, evidence in census.fonts.items() if evidence.is_odd}
    suspects = odd | {font for font, evidence in census.fonts.items() if evidence.unknown}
    if not suspects:
        return Outcome({}, {})
    try:
        scans.require_engine(options)
        return _repair(file, census, options, odd, suspects)
    except DocumentError as error:
        if error.reason != Reason.OCR_UNAVAILABLE:
            raise
        raise refusal(error.reason, f"the map of the font {_name(min(suspects))} looks wrong; {error}") from None


def _repair(file: PdfFile, census: Census, options: Options, odd: set[str], suspects: set[str]) -> Outcome:
    from portal_extract.readers.pdf.ocr.corrections import Corrections
    from portal_extract.readers.pdf.ocr.sightings import Survey

    survey = Survey(file, options)
    survey.look(_pages(census, suspects), odd, unknown_in=suspects)
    corrections = Corrections(survey)
    if corrections.broken:  # a producer that spoilt one map has seldom spared the others
        survey.look(_pages(census, set(census.fonts)), set(census.fonts), unknown_in=suspects)
        corrections = Corrections(survey)
    unsettled = {index: _name(code[0]) for code in sorted(corrections.unsettled()) for index in survey.pages[code]}
    return Outcome(corrections.repairs(), unsettled)


def verdict(recognised: Page, font: str) -> Problem | None:
    """Why a page that was beyond repair cannot be delivered as recognised either, if it cannot."""
    problem = scans.verdict([recognised])
    if recognised.units and not problem:
        return None
    why = problem.message if problem else f"nothing was recognised on page {recognised.number}"
    return Problem(Reason.BROKEN_FONT_MAP, f"the map of the font {font} is wrong, and {why}")


def _pages(census: Census, fonts: set[str]) -> list[int]:
    return sorted({index for font in fonts for index in census.fonts[font].pages})


def _name(font: str) -> str:
    return font.partition("#")[0].rpartition("+")[2][:60] or "with no name"
