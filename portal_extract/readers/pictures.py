"""A picture as a document: a circular that was scanned or photographed. Any other picture is an ornament."""

from functools import lru_cache

from portal_extract.model import Limits, Options, Problem, Reading
from portal_extract.reasons import Reason

NO_PRINT = Problem(Reason.NOT_A_DOCUMENT, "it is a picture that shows no text to speak of")
SMALLEST_PICTURE = (200, 40)  # pixels: narrower or lower, it cannot hold a table or a clause
_FEWEST_WORDS = 12  # a slogan, a sign in a photograph or the label of a button has fewer


def may_show_print(data: bytes, limits: Limits) -> bool:
    """A quick look, with no recognition. A picture that is cut short or too large is left to the reader, to say so."""
    import io

    from PIL import Image

    from portal_extract.readers.ocr.triage import may_hold_text

    try:
        picture = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "GIF"))
    except (OSError, SyntaxError, ValueError):  # no browser shows it either
        return False
    except Image.DecompressionBombError:
        return True
    try:
        if picture.width < SMALLEST_PICTURE[0] or picture.height < SMALLEST_PICTURE[1]:
            return False
        if picture.width * picture.height / 1e6 > limits.page_megapixels:
            return True
        picture.draft("L", (900, 900))  # a JPEG decodes many times faster at a fraction of its size
        return may_hold_text(picture)
    except (OSError, SyntaxError, ValueError):
        return True


@lru_cache(maxsize=8)  # a page is read again for each level of its panels, and pages share pictures
def read_picture_file(data: bytes, languages: tuple[str, ...], limits: Limits) -> Reading:
    """Its problem is NO_PRINT if it is an ornament. Raises DocumentError if it cannot be read."""
    from portal_extract.readers.pdf.scanned import read_image_file

    if not may_show_print(data, limits):
        return Reading(problem=NO_PRINT)
    reading = read_image_file(data, Options(languages=languages, limits=limits))
    words = sum(len(element.text.split()) for element in reading.elements if element.type != "Gap")
    return reading if words >= _FEWEST_WORDS else Reading(problem=NO_PRINT)
