"""Word, Excel and PowerPoint files, and those that LibreOffice can turn into them."""

from portal_extract.model import Options, Reading, Source
from portal_extract.readers.office.containers import container_type

__all__ = ["container_type", "read_office"]


def read_office(source: Source, media_type: str, options: Options) -> Reading:
    """Read a file of a type that `container_type` gave."""
    from portal_extract.readers.office.reader import read_file  # lxml is not needed to name a type

    return read_file(source, media_type, options)
