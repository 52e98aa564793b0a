"""The HTML reader: what a browser would show of a page's main content."""

from typing import TYPE_CHECKING

from portal_extract.model import Options, Reading, Source

if TYPE_CHECKING:
    from portal_extract.readers.html.dom.landmarks import ParsedPage


def read_html(source: Source, options: Options, parsed: "ParsedPage | None" = None) -> Reading:
    # Imported here so that the spider can use `outline` and `sheets` without loading the cascade.
    from portal_extract.readers.html.parts import has_parts, read_parts
    from portal_extract.readers.html.reader import read_page

    return read_parts(source, options, read_page) if has_parts(source.data) else read_page(source, options, parsed)
