"""Bytes in, elements and removals out. No network, store or Scrapy."""

from copy import deepcopy
from typing import TYPE_CHECKING

from portal_extract.model import Options, Reading, Source
from portal_extract.readers import containers, formats

if TYPE_CHECKING:
    from portal_extract.readers.html.dom.landmarks import ParsedPage


def read(source: Source, media_type: str, options: Options, parsed: "ParsedPage | None" = None) -> Reading:
    """Run the reader for a type. Each is imported on demand, since start-up time counts."""
    match media_type:
        case formats.HTML:
            from portal_extract.readers.html import read_html

            return read_html(source, options, parsed)
        case formats.PDF:
            from portal_extract.readers.pdf import read_pdf

            return read_pdf(source, options)
        case formats.TIFF:
            from portal_extract.readers.pdf import read_tiff

            return read_tiff(source, options)
        case picture if picture in formats.PICTURES:
            from portal_extract.readers.pictures import read_picture_file

            return deepcopy(read_picture_file(source.data, options.languages, options.limits))
        case containers.MAIL:
            from portal_extract.readers.office.mail import read_mail

            return read_mail(source, options)
        case formats.TEXT:
            from portal_extract.readers.office.plain import read_plain

            return read_plain(source, options)
        case _:
            from portal_extract.readers.office.reader import read_office

            return read_office(source, media_type, options)
