"""Fonts whose maps cannot be believed."""

from portal_extract.errors import refusal
from portal_extract.model import Options
from portal_extract.readers.pdf.file import PdfFile
from portal_extract.readers.pdf.fonts import Repairs
from portal_extract.readers.pdf.page import UNKNOWN, Page
from portal_extract.reasons import Reason


class Census:
    """The fonts that have glyphs of no known meaning."""

    def __init__(self) -> None:
        self.fonts: set[str] = set()

    def add(self, page: Page) -> None:
        self.fonts.update(unit.font for unit in page.units if UNKNOWN in unit.text)

    def merge(self, other: "Census") -> None:
        self.fonts |= other.fonts


def repair(file: PdfFile, census: Census, options: Options) -> Repairs:
    if census.fonts:
        raise refusal(Reason.BROKEN_FONT_MAP, f"the font {min(census.fonts)} does not say what its glyphs mean")
    return {}
