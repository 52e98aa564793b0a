"""A picture as a document: a circular that was scanned or photographed. Any other picture is an ornament."""

import io
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from portal_extract.model import Limits, Options, Problem, Reading
from portal_extract.reasons import Reason

NO_PRINT = Problem(Reason.NOT_A_DOCUMENT, "it is a picture that shows no text to speak of")
_ILLEGIBLE = Problem(Reason.LOW_CONFIDENCE, "it is a picture of a page whose writing cannot be read")
_DRAFT_SIZE = (900, 900)  # a JPEG decodes many times faster at a fraction of its size
SMALLEST_PICTURE = (200, 40)  # pixels: narrower or lower, it cannot hold a table or a clause
_FEWEST_WORDS = 12  # a slogan, a sign in a photograph or the label of a button has fewer
_FEWEST_PIECES = 16  # of print: about two lines. Seven in eight photographs have fewer, and are not recognised.
_PIECES_OF_A_PAGE = 60  # with so many on a blank ground it is a document, also if none can be read

Look = Literal["ornament", "may be print", "page"]


def may_show_print(data: bytes, limits: Limits) -> bool:
    return _first_look(data, limits) != "ornament"


def _first_look(data: bytes, limits: Limits) -> Look:
    """With no recognition. A picture that is cut short or too large is left to the reader, to say so."""
    from PIL import Image

    from portal_extract.readers.ocr import triage

    try:
        picture = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "GIF"))
    except (OSError, SyntaxError, ValueError):  # no browser shows it either
        return "ornament"
    except Image.DecompressionBombError:
        return "may be print"
    if picture.width < SMALLEST_PICTURE[0] or picture.height < SMALLEST_PICTURE[1]:
        return "ornament"
    if picture.width * picture.height / 1e6 > limits.page_megapixels:
        return "may be print"
    try:
        picture.draft("L", _DRAFT_SIZE)
        pieces = triage.pieces_of_print(picture)
    except (OSError, SyntaxError, ValueError):
        return "may be print"
    if pieces < _FEWEST_PIECES:
        return "ornament"
    return "page" if pieces >= _PIECES_OF_A_PAGE and triage.is_mostly_blank(picture) else "may be print"


@lru_cache(maxsize=8)  # a page is read again for each level of its panels, and pages share pictures
def read_picture_file(data: bytes, languages: tuple[str, ...], limits: Limits) -> Reading:
    """Its problem is NO_PRINT if it is an ornament. Raises DocumentError if it cannot be read."""
    if (look := _first_look(data, limits)) == "ornament":
        return Reading(problem=NO_PRINT)
    from portal_extract.readers.pdf.scanned import read_image_file  # slow to load, and most pictures are ornaments

    reading = read_image_file(data, Options(languages=languages, limits=limits))
    if sum(len(element.text.split()) for element in reading.elements if element.type != "Gap") >= _FEWEST_WORDS:
        return reading
    return replace(reading, problem=reading.problem or _ILLEGIBLE) if look == "page" else Reading(problem=NO_PRINT)
